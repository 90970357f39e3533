"""Running a claim on symbols, and putting the result to the prover."""

from dataclasses import dataclass, replace
from typing import Any

from verify.claims.domains import Interval, Sampled
from verify.claims.grids import UNEVEN, Form, Grid
from verify.claims.model import Claim, Point
from verify.claims.requirements import requirements
from verify.claims.unknowns import Unknowns
from verify.errors import Undecided
from verify.exact.functions import substitute
from verify.exact.printing import text
from verify.exact.terms import Junction, Relation, Statement, Term
from verify.prover import Decision, decide

# Along the first index; each later one is longer by one, so that rows cannot pass for columns.
_GRID_SIZE = 4


@dataclass(frozen=True)
class Symbolic:
    """One case of a claim, with a symbol, or a value made of symbols, for each variable that is not fixed."""

    claim: Claim
    case: Point
    point: Point
    statement: Statement
    stated_hypotheses: list[Statement]
    unknowns: Unknowns

    def decide(self, seconds: float | None) -> Decision:
        if self.unknowns.indices and not self._treats_cells_alike():
            return Decision("undecided", reason=UNEVEN)
        hypotheses = [*self.unknowns.hypotheses, *self.stated_hypotheses]
        decision = self._decided(hypotheses, seconds)
        if decision.verdict in ("proved", "certified"):
            for requirement, conditions in requirements([self.statement, *self.unknowns.obligations]):
                met = _met(requirement, [*hypotheses, *conditions], seconds)
                if met.verdict not in ("proved", "certified") and not met.empty:
                    reason = f"it was not shown that {text(requirement)}, without which it is undefined"
                    return Decision("undecided", reason=reason, undefined_at=met.witness, timed_out=met.timed_out)
        return decision

    def _treats_cells_alike(self) -> bool:
        indices = sorted(self.unknowns.indices)
        one = Grid(sizes=dict.fromkeys(indices, 1))
        grid = Grid(sizes={index: _GRID_SIZE + k for k, index in enumerate(indices)}, numbers=one.numbers)
        try:
            (shown, assumed), (wanted, given) = (self._forms_on(it) for it in (one, grid))
        except Undecided:
            return False
        # A hypothesis on the one cell is used at all of them, so all of them must have it.
        needed, covered = ({it for form in forms for it in grid.everywhere(form)} for forms in (assumed, shown))
        return needed <= given and wanted <= covered

    def _forms_on(self, grid: Grid) -> tuple[set[Form], set[Form]]:
        run = on_symbols(self.claim, self.case, grid)
        hypotheses = [part for it in (*grid.hypotheses, *run.stated_hypotheses) for part in _conjuncts(it)]
        return grid.forms(_conjuncts(run.statement)), grid.forms(hypotheses)

    def _decided(self, hypotheses: list[Statement], seconds: float | None) -> Decision:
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
        if self.unknowns.indices:  # one cell is not a whole array
            return None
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


def on_symbols(claim: Claim, case: Point, unknowns: Unknowns | None = None) -> Symbolic:
    """Raises `Undecided` if the claim cannot be run on symbols, as when it branches on a value."""
    unknowns, point = unknowns or Unknowns(), dict(case)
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
        return Symbolic(claim, case, point, claim.statement(point), hypotheses, unknowns)
    except Exception as error:
        raise Undecided(f"the claim cannot be run on symbols: {error}") from None


def _met(requirement: Statement, hypotheses: list[Statement], seconds: float | None) -> Decision:
    """Most requirements follow at once from the hypotheses on their own variables."""
    few = _bearing_on(requirement, hypotheses)
    if len(few) < len(hypotheses) and (decision := decide(requirement, few, seconds=seconds)).verdict == "proved":
        return decision
    return decide(requirement, hypotheses, seconds=seconds)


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
