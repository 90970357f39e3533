"""Generators with their conjugates, hedges and tail branches, all derived from f."""

from collections.abc import Sequence

from verify.generators.describing import PARTS, Case, Description
from verify.generators.descriptions import describe
from verify.generators.families import FAMILIES
from verify.generators.printing import Formula
from verify.generators.reading import NAMED
from verify.report.table import Cell, Math, Table

_RECONSTRUCTED = "Numbers cite Ortega, arXiv:2605.15340, whose formulas are reconstructed here from its prose."
_HEDGE = "The hedge is (9) and (10), for the ratio r = W(a|s)/m(a); G(a) is the mean of ψ(r) over the prior."
_TAILS = (
    "The upper tail is the largest P with d(P‖q) ≤ I, as in (15), and the lower tail the smallest, for 0 < q < 1 and "
    "I in the units of d. A closed form holds only below saturation. In the product-law step of A.5, "
    "Φ = E⊗ f*(βC) and u > 0."
)


def tables() -> list[Table]:
    described = [describe(name) for name in (*NAMED, *FAMILIES)]

    def table(name: str, title: str, caption: str, keys: Sequence[str]) -> Table:
        rows: list[list[Cell]] = [[it.name, *(_lines(it.parts[key]) for key in keys)] for it in described]
        columns = ["generator", *(PARTS[key].text for key in keys)]
        ranges = " ".join(f"The family {it.name} is {note}." for it in described for note in it.notes)
        return Table(name, title, f"{caption} {ranges} {_RECONSTRUCTED}", columns, rows)

    conjugates = "The conjugate f*(y) is the supremum over r ≥ 0 of ry − f(r)."
    return [
        table(
            "generators", "Generators and conjugates", conjugates, ["f", "at_zero", "slope_at_infinity", "conjugate"]
        ),
        table("hedges", "Hedges", _HEDGE, ["derivative", "psi", "correction", "hedge"]),
        table("tails", "Tail branches", _TAILS, ["binary", "tail", "lower_tail", "product_tail"]),
    ]


def derivation_table(description: Description, extra_rows: Sequence[Sequence[str]] = ()) -> Table:
    """All that is derived for one generator, a case on each row."""
    rows = [
        [_math(PARTS[key]) if index == 0 else "", _math(case.value), _math(case.when)]
        for key, cases in description.parts.items()
        for index, case in enumerate(cases)
    ]
    caption = " ".join([*(f"Note: {note}." for note in description.notes), _HEDGE, _TAILS, _RECONSTRUCTED])
    title = f"The generator {description.name}"
    return Table("derivation", title, caption, ["", "value", "when"], [*rows, *extra_rows])


def _lines(cases: Sequence[Case]) -> tuple[str | Math, ...]:
    return tuple(
        Math(
            f"{case.value.text}  if {case.when.text}",
            rf"{case.value.latex} \quad\allowbreak \text{{if }} {case.when.latex}",
        )
        if case.when.text
        else _math(case.value)
        for case in cases
    )


def _math(formula: Formula) -> str | Math:
    return Math(formula.text, formula.latex) if formula.text else ""
