"""The verdict on a claim that is one tree: it is the kernel's, or there is none."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

from flint import arb, fmpq

from verify.claims.domains import value_text
from verify.claims.formal import Formal, lemmas_of, symbol_values
from verify.claims.intervals import Interval
from verify.claims.outcomes import Finding, witness_text
from verify.claims.settings import Allowance, Settings
from verify.claims.symbols import Symbolic
from verify.claims.writing import StepFailed, in_reals
from verify.exact import balls
from verify.exact.trees import tree
from verify.kernel.evaluation import Enclosure, Evaluator, Unknown, decided
from verify.kernel.guards import Rejected, limited
from verify.kernel.meaning import reading, value
from verify.kernel.syntax import INF, TRUE, Node, make, range_of, subtrees
from verify.kernel.verdict import Point, Statement, Verdict
from verify.notation import text
from verify.notation.points import shown_value
from verify.prover import strategy
from verify.prover.budget import DEFAULT_EFFORT
from verify.prover.core.search import Search
from verify.prover.settling import Settlement, settle
from verify.prover.witnesses.runs import shortened
from verify.prover.witnesses.trial import Trial

_BITS = 256
_POINTS_BEFORE_THE_PROOF = 8
_DRAWS_PER_EXAMPLE = 4
_EVIDENCE_DIGITS = 20


def settled(
    formal: Formal,
    effort: float,
    seconds: float | None,
    points: Iterable[Mapping[str, Node]] = (),
    *,
    hopeful: bool = False,
) -> Settlement:
    """A step of a written proof that fails is the reason for having no verdict."""
    written = formal.prepared if "proof" in formal.claim.attached else None
    given = [tuple(point.items()) for point in points]
    try:
        return settle(
            formal.statement,
            effort=effort,
            seconds=seconds,
            lemmas=lemmas_of(formal.claim),
            prepare=written,
            points=given,
            hopeful=hopeful,
        )
    except StepFailed as failure:
        return Settlement(None, str(failure), failed_step=True)


def finding(formal: Formal, settings: Settings, allowance: Allowance) -> Finding:
    claim = formal.claim
    if claim.witness is not None:
        if verdict := refutation(formal, symbol_values(claim, claim.witness)):
            return of_verdict(formal, verdict)
        return Finding("undecided", "the pinned witness was not shown to meet the hypotheses and to refute it")
    if claim.reading is not None:
        settlement = settled(formal, DEFAULT_EFFORT, allowance.seconds(1))
        return of_verdict(formal, settlement.verdict) if settlement.verdict else undecided(formal, settlement)
    # A proof needs an example of the hypotheses, however few examples were asked for.
    wanted = max(allowance.examples, min(claim.examples, _POINTS_BEFORE_THE_PROOF))
    passed, suspects, members = _fuzzed(formal, wanted, settings.seed)
    effort = 0 if claim.only_tested else DEFAULT_EFFORT
    hopeful = not (suspects or claim.fault or claim.only_tested)
    settlement = settled(formal, effort, allowance.seconds(0.9), [*suspects, *members], hopeful=hopeful)
    if settlement.verdict:
        return of_verdict(formal, settlement.verdict, passed)
    if settlement.undefined_at or settlement.empty:
        return undecided(formal, settlement)
    reason = claim.only_tested or f"no proof was found: {settlement.reason}"
    if suspects:
        return Finding("undecided", f"it seems to fail at {_point_text(formal, suspects[0])}; {reason}")
    if 2 * passed < allowance.examples:
        return Finding(
            "undecided", f"too few admissible examples: {passed} of the {allowance.examples} wanted; {reason}"
        )
    return Finding("tested", reason, examples=passed)


def refutation(formal: Formal, witness: Mapping[str, Node]) -> Verdict | None:
    trial = Trial(formal.statement, Search(strategy.METHODS, limit=DEFAULT_EFFORT))
    trial.examine({name: in_reals(value) for name, value in witness.items()})
    return trial.refutation


class _Thorough(Evaluator):
    """It tells a tie, which an example may pass on, from a part that was never evaluated, such as "for all"."""

    gave_up = False

    def truth(self, formula: Node, indices: tuple[fmpq, ...] = ()) -> bool | None:
        found = super().truth(formula, indices)
        if found is None and formula.op in ("forall", "differentiable"):
            self.gave_up |= range_of(formula) is None
        return found

    def value(self, node: Node, indices: tuple[fmpq, ...] = ()) -> Enclosure:
        try:
            return super().value(node, indices)
        except Unknown:
            self.gave_up = True
            raise


def _fuzzed(formal: Formal, wanted: int, seed: int) -> tuple[int, list[dict[str, Node]], list[dict[str, Node]]]:
    """How many examples passed; those that seem to fail; and the smallest that seem to meet the hypotheses.

    An example passes only if the goal was evaluated, and so were the hypotheses that the author stated. Those of the
    domains hold by the way that their values are drawn.
    """
    stated = Statement(tuple(map(tree, formal.stated_hypotheses)), TRUE)
    passed, seen = 0, set()
    suspects: list[dict[str, Node]] = []
    members: list[dict[str, Node]] = []
    for point in itertools.islice(formal.examples(seed), _DRAWS_PER_EXAMPLE * wanted):
        if (key := tuple(point.items())) in seen:
            continue
        seen.add(key)
        try:
            instance = formal.statement.at(point)
            if decided(instance.assumption(), _BITS) is False:
                continue
            goal = reading(instance.goal)
            with balls.precision(_BITS), limited():
                truth = (evaluator := _Thorough({})).truth(make("and", goal.defined, goal.true))
            held = truth or (truth is None and not evaluator.gave_up)
            admitted = held and decided(stated.at(point).assumption(), _BITS)
        except Rejected:
            continue
        (suspects if truth is False else members).append(point)
        passed += bool(admitted)
        if len(members) >= wanted or len(suspects) >= _POINTS_BEFORE_THE_PROOF:
            break
    members.sort(key=lambda point: sum(it.size for it in point.values()))
    return passed, suspects, members[:_POINTS_BEFORE_THE_PROOF]


def of_verdict(formal: Formal, verdict: Verdict, examples: int = 0, trusts: Iterable[str] = ()) -> Finding:
    trusted = (*verdict.trusts, *trusts)
    if verdict.proof:
        return Finding("proved", examples=examples, trusts=trusted, checked=verdict)
    evidence = _evidence(verdict.statement.at(verdict.point).goal, verdict.statement.goal)
    return Finding("refuted", evidence, shown_point(formal, dict(verdict.point)), trusts=trusted, checked=verdict)


def undecided(formal: Formal, settlement: Settlement) -> Finding:
    if settlement.undefined_at is None:
        return Finding("undecided", "; ".join(filter(None, [settlement.reason, *settlement.known])))
    place = _point_text(formal, dict(settlement.undefined_at))
    return Finding("undecided", f"the statement is undefined{' at ' * bool(place)}{place}{_hint_on_masses(formal)}")


def _hint_on_masses(formal: Formal) -> str:
    if not (formal.claim.reading and formal.claim.reading.vectors):
        return ""
    if INF in subtrees(formal.statement.goal):
        return "; say that the masses are positive, since log 0, ∞ − ∞ and 0·∞ have no value"
    return "; say p > 0, or write H(p) or KL(p||q)"


def shown_point(formal: Formal, point: Mapping[str, Node]) -> dict[str, Any]:
    if formal.claim.reading is not None:
        return formal.claim.reading.shown_point(tuple(point.items()))
    domains = formal.claim.domains.items()
    shown = {name: domain.shown(name, point) for name, domain in domains if isinstance(domain, Symbolic)}
    reals = {
        name: shown_value(point[name]) for name, domain in domains if isinstance(domain, Interval) and name in point
    }
    return {name: (shown | reals).get(name) or value_text(formal.case.get(name, 1)) for name, _ in domains}


def _point_text(formal: Formal, point: Mapping[str, Node] | Point) -> str:
    return witness_text(shown_point(formal, dict(point)))


def _evidence(instance: Node, written: Node) -> str:
    """The two sides of a relation that fails."""
    while instance.op == "named" or (instance.op == "and" and instance.args):
        failing = (
            at for at, part in enumerate(instance.args) if decided(shortened(reading(part).true), _BITS) is not True
        )
        place = 0 if instance.op == "named" else next(failing, 0)
        instance, written = instance.args[place], written.args[place]
    if instance.op not in ("le", "lt", "eq", "ge", "gt", "ne"):
        return "it is false there"
    left, right = instance.args
    sides = _number_text(left), _number_text(right)
    if None in sides:
        return "it is false there, by a proof: its sides are too long to evaluate"
    claimed = f"in {shown}, " if len(shown := text(written)) <= 160 else ""
    gap = f", and left − right is {found}" if (found := _number_text(left - right)) else ""
    return f"{claimed}the left side is {sides[0]}, the right side is {sides[1]}{gap}"


def _number_text(node: Node) -> str | None:
    meaning = value(node)
    if decided(shortened(meaning.defined), _BITS) is False:
        return ""
    for infinite, shown in ((meaning.plus, "∞"), (meaning.minus, "−∞")):
        if decided(shortened(infinite), _BITS):
            return shown
    with balls.precision(16 * _BITS):
        try:
            found = Evaluator({}).value(shortened(meaning.real))
        except (Unknown, Rejected):
            return None
        if isinstance(found, fmpq) and found.height_bits() <= 64:
            return str(found)
        ball = arb(found) if isinstance(found, fmpq) else found.low.union(found.high)
        return "0, within 1e-1000" if 0 in ball else str(ball.str(_EVIDENCE_DIGITS, radius=False))
