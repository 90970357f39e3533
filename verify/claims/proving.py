"""Running a claim on symbols, and putting the result to the prover."""

from dataclasses import dataclass, replace
from typing import Any

from verify.claims.domains import Interval, Sampled
from verify.claims.model import Claim, Point
from verify.claims.unknowns import Unknowns
from verify.errors import Undecided
from verify.exact.functions import substitute
from verify.exact.printing import text
from verify.exact.terms import Junction, Relation, Statement, Term
from verify.prover import Decision, decide


@dataclass(frozen=True)
class Symbolic:
    """One case of a claim, with a symbol, or a value made of symbols, for each variable that is not fixed."""

    point: Point
    statement: Statement
    stated_hypotheses: list[Statement]
    unknowns: Unknowns

    def decide(self, seconds: float | None) -> Decision:
        hypotheses = [*self.unknowns.hypotheses, *self.stated_hypotheses]
        if not self.unknowns.obligations:
            return decide(self.statement, hypotheses, seconds=seconds)
        steps = ["Means over sets of any size are expanded by linearity, or compared term by term."]
        verdict = "proved"
        for routes in self._goals():
            for goal in routes:
                decision = decide(goal, _bearing_on(goal, hypotheses), seconds=seconds)
                if decision.verdict in ("proved", "certified"):
                    break
            else:
                # The unknown means are not independent, so a point at which the goal fails refutes nothing.
                return Decision(
                    "undecided", reason=decision.reason or "no method applies", timed_out=decision.timed_out
                )
            verdict = decision.verdict if verdict == "proved" else verdict
            steps += [f"To show: {text(goal)}.", *decision.steps]
        return replace(decision, verdict=verdict, steps=tuple(steps))  # type: ignore[arg-type]

    def at(self, values: dict[str, Term]) -> Point | None:
        """The claim's own variables at these values of the symbols, if they are plain enough to be rebuilt."""
        try:
            return {name: _substituted(value, values) for name, value in self.point.items()}
        except (Undecided, ValueError):
            return None

    def _goals(self) -> list[list[Statement]]:
        """What must be shown, each with the statements of which any one would show it."""
        goals: list[list[Statement]] = []
        for part in _conjuncts(self.statement):
            termwise = self.unknowns.termwise(part) if isinstance(part, Relation) else None
            goals.append([part] if termwise is None else [termwise, part])
        return [*goals, [Junction("and", tuple(self.unknowns.obligations))]]


def on_symbols(claim: Claim, case: Point) -> Symbolic:
    """Raises `Undecided` if the claim cannot be run on symbols, as when it branches on a value."""
    unknowns, point = Unknowns(), dict(case)
    # Real variables go first, so that they keep their own names.
    for name, domain in claim.domains.items():
        if isinstance(domain, Interval):
            point[name] = unknowns.real(name, domain)
    try:
        for name, domain in claim.domains.items():
            if isinstance(domain, Sampled):
                if domain.generic is None:
                    raise Undecided(f"{name} is sampled, and has no symbolic form")
                point[name] = domain.generic(unknowns)
        stated = [hypothesis for hypothesis in claim.hypotheses(point) if hypothesis is not True]
        hypotheses = [hypothesis for hypothesis in stated if isinstance(hypothesis, Statement)]
        if len(hypotheses) < len(stated):
            raise Undecided("a hypothesis is not a relation between terms")
        return Symbolic(point, claim.statement(point), hypotheses, unknowns)
    except Exception as error:
        raise Undecided(f"the claim cannot be run on symbols: {error}") from None


def _conjuncts(statement: Statement) -> list[Statement]:
    if isinstance(statement, Junction) and statement.op == "and":
        return [conjunct for part in statement.parts for conjunct in _conjuncts(part)]
    return [statement]


def _bearing_on(goal: Statement, hypotheses: list[Statement]) -> list[Statement]:
    """The hypotheses about the goal's variables alone. Leaving one out only makes the goal harder."""
    variables = set(goal.variables())
    return [hypothesis for hypothesis in hypotheses if set(hypothesis.variables()) <= variables]


def _substituted(value: Any, values: dict[str, Term]) -> Any:
    if isinstance(value, (list, tuple)):
        return type(value)(_substituted(item, values) for item in value)
    if not isinstance(value, Term):
        return value
    if not (result := substitute(value, values)).closed:
        raise Undecided("the witness leaves a symbol free")
    return result
