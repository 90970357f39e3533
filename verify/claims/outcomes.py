"""What checking finds: a verdict, with its scope and its evidence."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from verify.claims.trusts import PYTHON
from verify.exact.display import html_table, mathml
from verify.kernel.verdict import Verdict as Checked
from verify.notation import certificate
from verify.notation.prose import Formula, Line

Verdict: TypeAlias = Literal["proved", "certified", "tested", "refuted", "undecided"]

# A claim over several cases gets the first of these that any case has.
WEAKEST_FIRST: tuple[Verdict, ...] = ("refuted", "undecided", "tested", "certified", "proved")

MEANINGS: dict[Verdict, str] = {
    "proved": "true for every value in its scope, by symbolic steps",
    "certified": "true on its scope, by exact arithmetic or rigorous enclosures",
    "tested": "held on every example tried, which is not a proof",
    "refuted": "false at an exact witness",
    "undecided": "none of these",
}

_LONGEST_LINE = 110


@dataclass(frozen=True)
class Finding:
    """The result for one case of a claim. `reason` is the evidence of a refutation, or why there is no proof."""

    verdict: Verdict
    reason: str = ""
    witness: Mapping[str, Any] | None = None
    steps: tuple[str, ...] = ()
    examples: int = 0
    to_digits: bool = False
    trusts: tuple[str, ...] = (PYTHON,)  # what it rests on beyond the kernel
    checked: Checked | None = None


class Proofs:
    """The kernel's verdicts on the cases of a claim. Between processes they travel as a certificate."""

    def __init__(self, verdicts: Sequence[Checked] = (), data: dict[str, Any] | None = None) -> None:
        self._verdicts, self._data = tuple(verdicts), data

    def certificate(self) -> dict[str, Any]:
        return self._data or certificate.written(self._verdicts)

    def verdicts(self) -> Sequence[Checked]:
        return self._verdicts or certificate.rechecked(self.certificate())

    def __reduce__(self) -> tuple[Any, ...]:
        return Proofs, ((), self.certificate())


def witness_text(witness: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {_value_text(value)}" for name, value in witness.items())


def _value_text(value: Any) -> str:
    """A long run of equal entries is given once."""
    if isinstance(value, dict):
        return f"{{{witness_text(value)}}}"
    if not isinstance(value, list):
        return str(value)
    runs = [(entry, len(list(run))) for entry, run in itertools.groupby(map(_value_text, value))]
    parts = (f"{entry} ({count:,} times)" if count > 4 else ", ".join([entry] * count) for entry, count in runs)
    return f"({', '.join(parts)})"


@dataclass(frozen=True)
class Outcome:
    """A claim and its verdict. `extent` is the scope without the number of examples, which varies between runs."""

    id: str
    covers: tuple[str, ...]
    origin: str
    verdict: Verdict
    expected: str
    extent: str
    witness: Mapping[str, Any] | None
    witness_is_pinned: bool
    reason: str
    examples: int
    steps: tuple[str, ...]
    summary: str
    statement: str
    latex: str
    hypotheses: tuple[str, ...]
    notes: tuple[str, ...] = ()
    conditions: tuple[str | Formula, ...] = field(default=(), compare=False)  # the hypotheses, to be typeset
    names: tuple[Formula, ...] = ()  # what the labels in the statement stand for
    lines: tuple[Line, ...] = field(default=(), compare=False)  # the steps, with their formulas apart
    trusts: list[str] | None = field(default=None, hash=False)  # None if it is only tested, or undecided
    proofs: Proofs | None = field(default=None, compare=False)  # if the kernel gave a verdict on every case
    line: int | None = None  # of its relation sign, if it is from a paper
    label: str | None = None
    coq: str | None = None  # the file that states it, if it was exported

    @property
    def ok(self) -> bool:
        """Whether the verdict meets the expectation."""
        if "refuted" in (self.verdict, self.expected):
            return self.verdict == self.expected
        return WEAKEST_FIRST.index(self.verdict) >= WEAKEST_FIRST.index(self.expected)

    @property
    def scope(self) -> str:
        if not self.examples or self.verdict in ("refuted", "undecided"):
            return self.extent
        count = f"{self.examples:,} distinct example{'s' * (self.examples != 1)}"
        return f"{self.extent}; {'on' if self.verdict == 'tested' else 'also tested on'} {count}"

    @property
    def witness_text(self) -> str:
        return witness_text(self.witness or {})

    def fields(self) -> list[tuple[str, str]]:
        """What a person is shown, as labels and values."""
        where, scope = "; ".join(self.hypotheses), self.scope
        trusted = "; ".join(["the kernel", *self.trusts]) if self.trusts else "the kernel alone"
        is_long = len(where) > _LONGEST_LINE
        fields = [
            ("statement", self.statement),
            *(("where", part) for part in (self.hypotheses if is_long else [where])),
            *(("with", name.text) for name in self.names),
            ("verdict", f"{self.verdict}: {MEANINGS[self.verdict]}" if self.verdict != "undecided" else self.verdict),
            ("scope", scope.replace(where, "as above") if is_long else scope),
            ("trusts", "" if self.trusts is None else trusted),
            ("witness", self.witness_text),
            ("evidence" if self.verdict == "refuted" else "why", self.reason),
            ("coq", self.coq or ""),
            *(("note", note) for note in self.notes),
        ]
        return [(label, value) for label, value in fields if value]

    def to_json(self) -> dict[str, Any]:
        names = "id covers origin verdict expected ok scope witness reason summary statement latex hypotheses steps"
        in_paper = () if self.line is None else ("line", "label")
        return {name: getattr(self, name) for name in (*names.split(), "notes", "trusts", "coq", *in_paper)}

    def __repr__(self) -> str:
        return f"<{self.id}: {self.verdict}; {self.witness_text or self.scope}>"

    def _repr_html_(self) -> str:
        typeset = f"<p>{mathml(self.latex)}</p>" if self.latex else ""
        return typeset + html_table([self.id, self.summary], self.fields())
