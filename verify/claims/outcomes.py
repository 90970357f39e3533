"""What checking finds: a verdict, with its scope and its evidence."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from verify.exact.display import html_table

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


@dataclass(frozen=True)
class Finding:
    """The result for one case of a claim. `reason` is the evidence of a refutation, or why there is no proof."""

    verdict: Verdict
    reason: str = ""
    witness: Mapping[str, str] | None = None
    steps: tuple[str, ...] = ()
    examples: int = 0
    to_digits: bool = False


@dataclass(frozen=True)
class Outcome:
    """A claim and its verdict. `extent` is the scope without the number of examples, which varies between runs."""

    id: str
    covers: tuple[str, ...]
    origin: str
    verdict: Verdict
    expected: str
    extent: str
    witness: Mapping[str, str] | None
    witness_is_pinned: bool
    reason: str
    examples: int
    steps: tuple[str, ...]
    summary: str
    statement: str
    latex: str
    hypotheses: tuple[str, ...]
    notes: tuple[str, ...] = ()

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
        return ", ".join(f"{name} = {value}" for name, value in (self.witness or {}).items())

    def fields(self) -> list[tuple[str, str]]:
        """What a person is shown, as labels and values."""
        fields = [
            ("statement", self.statement),
            ("where", "; ".join(self.hypotheses)),
            ("verdict", f"{self.verdict}: {MEANINGS[self.verdict]}" if self.verdict != "undecided" else self.verdict),
            ("scope", self.scope),
            ("witness", self.witness_text),
            ("evidence" if self.verdict == "refuted" else "why", self.reason),
            *(("note", note) for note in self.notes),
        ]
        return [(label, value) for label, value in fields if value]

    def to_json(self) -> dict[str, Any]:
        names = "id covers origin verdict expected ok scope witness reason summary statement latex hypotheses steps"
        return {name: getattr(self, name) for name in (*names.split(), "notes")}

    def __repr__(self) -> str:
        return f"<{self.id}: {self.verdict}; {self.witness_text or self.scope}>"

    def _repr_html_(self) -> str:
        return html_table([self.id, self.summary], self.fields())
