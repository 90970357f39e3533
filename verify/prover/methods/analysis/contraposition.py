"""When a hypothesis is harder than the goal, deny the goal and refute the hypothesis."""

from verify.kernel.algebra import comparison
from verify.kernel.syntax import FALSE, TRUE, ne
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import Polynomial
from verify.prover.core.samples import is_leaf, sampled_signs, samples
from verify.prover.methods import splitting
from verify.prover.methods.analysis.forgetting import essentials
from verify.prover.methods.analysis.forms import is_algebraic

_MAX_TARGETS = 2
_TRANSCENDENTAL = 3
_TURNED = TRUE  # as the first landmark, it keeps a goal from being turned back


def _hardness(polynomial: Polynomial) -> int:
    atoms = [atom for atom in polynomial.atoms if atom.free]
    if not all(map(is_algebraic, atoms)):
        return _TRANSCENDENTAL
    if not all(map(is_leaf, atoms)):
        return 2
    return int(any(sum(power for atom, power in monomial if atom.free) > 1 for monomial in polynomial.terms))


def by_transcendental_fact(goal: Goal) -> Theorem | None:
    """For an algebraic goal that is seen to need such a fact."""
    if _hardness(goal.polynomial) == _TRANSCENDENTAL or not goal.is_inequality:
        return None
    if all(_hardness(fact.quotient.top) < _TRANSCENDENTAL for fact in goal.context.facts):
        return None
    return by_contraposition(goal, surely=True)


def by_contraposition(goal: Goal, *, surely: bool = False) -> Theorem | None:
    context = goal.context
    if not (goal.is_inequality or goal.formula is FALSE) or _has_been_turned(goal):
        return None
    least = _TRANSCENDENTAL if surely else max(1, _hardness(goal.polynomial))
    hardness = {it: _hardness(context.normal(logic.gap(it)).top) for it in essentials(context)}
    targets = [it for it in hardness if hardness[it] >= least and it.conclusion.op != "implies"]
    targets = [it for it in targets if goal.formula is FALSE or it.conclusion.free & goal.polynomial.free]
    targets = sorted(targets, key=lambda it: -hardness[it])[:_MAX_TARGETS]
    for fact in targets:
        with context.search.share(0.9 if fact is targets[-1] else 0.6):
            if absurd := _refuted(goal, fact, surely=surely):
                return absurd if goal.formula is FALSE else splitting.from_denial(goal.reduced, absurd)
    return None


def _has_been_turned(goal: Goal) -> bool:
    return bool(goal.context.landmarks) and goal.context.landmarks[0] is _TURNED


def _refuted(goal: Goal, known: Theorem, *, surely: bool) -> Theorem | None:
    context = goal.context
    kept = [it for it in essentials(context) if it is not known]
    denial = [] if goal.formula is FALSE else [logic.assume(logic.denial(goal.reduced))]
    rest = context.only([*context.universals, *context.indices, *context.integers, *kept, *denial])
    rest.landmarks = (_TURNED, *context.landmarks)
    if surely and not samples(rest):
        return None
    opposite = ne(*known.conclusion.args) if known.conclusion.op == "eq" else logic.denial(known.conclusion)
    if not sampled_signs(rest, rest.normal(logic.gap(opposite)).node) <= comparison(opposite)[2]:
        return None
    if (found := goal.prove(opposite, rest)) is None:
        return None
    if known.conclusion.op == "eq":
        return logic.apply(found, known)
    return logic.algebra(FALSE, logic.gap(found) + logic.gap(known), [found, known])
