"""Writing out a proof by cells, as sentences that a person can check."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from verify.exact import balls
from verify.exact.functions import variable
from verify.exact.terms import Relation, Statement, Term
from verify.prover.cells.formulas import Formula, polynomial_term
from verify.prover.cells.model import Cell, Fact, Value
from verify.prover.cells.polynomials import Polynomial
from verify.prover.cells.reading import Reading
from verify.prover.cells.signs import SIGN_WORDS

MAX_STEPS = 200
_MAX_UNNAMED_LENGTH = 36
_MAX_PRINTED_TERMS = 60
_MAX_PRINTED_RELATIONS = 6


def write_proof(statement: Statement, cases: Sequence[Reading]) -> list[str]:
    writer = _Writer(taken=" ".join(cases[0].levels))
    for index, case in enumerate(cases):
        if len(writer.steps) > MAX_STEPS:
            writer.steps.append(f"The other {len(cases) - index:,} cases go likewise, and are not printed.")
            break
        for fact in writer.unseen(case.facts):
            if fact.reason is not None:
                writer.say(fact.cell, fact.reason(writer.show))
        writer.say(case.cell, writer.conclusion(statement, case))
    with balls.precision(64):
        zeros = [
            f"Let {zero} be the zero of {function} near {zero.ball({}).str(12, radius=False)}."
            for zero, function in cases[0].cell.workspace.enclosed_zeros.items()
            if any(str(zero) in step for step in writer.steps)
        ]
    count = f"These {len(cases):,} cases cover" if len(cases) > 1 else "This covers"
    return [*zeros, *dict.fromkeys(writer.steps), f"{count} the domain, and the statement is defined throughout."]


@dataclass
class _Writer:
    """A long factor is given a name when it first appears."""

    taken: str
    steps: list[str] = field(default_factory=list)
    names: dict[Polynomial, Term] = field(default_factory=dict)
    seen: set[Fact] = field(default_factory=set)

    def unseen(self, facts: Sequence[Fact]) -> Iterator[Fact]:
        """Premises first."""
        for fact in facts:
            if fact not in self.seen:
                self.seen.add(fact)
                yield from self.unseen(fact.premises)
                yield fact

    def say(self, cell: Cell, sentence: str) -> None:
        self.steps.append(f"For {place}: {sentence}." if (place := str(cell)) else f"Always: {sentence}.")

    def show(self, value: Value | Polynomial) -> str:
        if isinstance(value, float):
            return "∞" if value > 0 else "-∞"
        return repr((Formula(value) if isinstance(value, Polynomial) else value).factored_term(self.name))

    def name(self, factor: Polynomial) -> Term | None:
        if factor not in self.names:
            long = len(factor) > _MAX_PRINTED_TERMS
            text = f"a formula of {len(factor):,} terms" if long else repr(polynomial_term(factor))
            if not long and len(text) <= _MAX_UNNAMED_LENGTH:
                return None
            letter = next((letter for letter in "FGHJK" if letter not in self.taken), "formula_")
            self.names[factor] = variable(f"{letter}{len(self.names) + 1}")
            self.steps.append(f"Let {self.names[factor]!r} {'be' if long else '='} {text}.")
        return self.names[factor]

    def conclusion(self, statement: Statement, reading: Reading) -> str:
        differences = list(dict.fromkeys(reading.difference(relation) for relation in statement.relations()))
        if differences == [Formula.of(0)]:
            return "the two sides reduce to the same value"
        if isinstance(statement, Relation):
            *others, sign = sorted(reading.signs[statement], key=abs)
            word = f"not {SIGN_WORDS[-sign]}" if others else SIGN_WORDS[sign]
            return f"left minus right is {self.show(differences[0])}, which is {word}; so the statement holds"
        shown = "; ".join(map(self.show, differences[:_MAX_PRINTED_RELATIONS]))
        more = "; …" if len(differences) > _MAX_PRINTED_RELATIONS else ""
        return f"left minus right is, in turn, {shown}{more}; so the statement holds"
