"""What the results share: how they show, and how a distribution is read."""

from collections.abc import Iterable
from fractions import Fraction

from verify.errors import InputError
from verify.exact.display import html_table
from verify.exact.masses import without_rounding
from verify.exact.numbers import rational, short_text


class Result:
    """Labelled values, with notes. A value is None where it does not apply, and a note then says why."""

    notes: tuple[str, ...] = ()

    def fields(self) -> list[tuple[str, object]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(f"{label}: {value}" for label, value in with_notes(self.fields(), self.notes))

    def _repr_html_(self) -> str:
        return html_table(["quantity", "value"], with_notes(self.fields(), self.notes))


def with_notes(fields: Iterable[tuple[str, object]], notes: Iterable[str]) -> list[tuple[str, object]]:
    values = [(label, "does not apply" if value is None else value) for label, value in fields]
    return values + [("note", note) for note in notes]


def distribution(masses: Iterable[object], what: str) -> list[Fraction]:
    """Probabilities, read exactly. They must sum to 1, floats within their rounding."""
    exact = [rational(mass, f"entry {index} of {what}") for index, mass in enumerate(without_rounding(masses), 1)]
    for index, mass in enumerate(exact, 1):
        if mass < 0:
            raise InputError(f"entry {index} of {what} is negative")
    if (whole := sum(exact, Fraction(0))) != 1:
        raise InputError(f"{what} must sum to 1, not {short_text(whole)}")
    return exact
