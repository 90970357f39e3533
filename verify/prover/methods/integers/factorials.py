"""Products of factorials and powers are compared by their logarithms, and then by Stirling's formula."""

from collections.abc import Sequence

from verify.kernel.syntax import Node, le, make, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.methods import splitting
from verify.prover.methods.analysis import scaling, unwrapping
from verify.prover.methods.citing import citing
from verify.prover.methods.integers import eliminating

_EVALUATED = 32  # up to here a factorial is computed, if Stirling's formula is too coarse


def by_logarithms_of_powers(goal: Goal) -> Theorem | None:
    """Once induction has failed, nothing else deals with an integer in an exponent."""
    has_sums = any(it.op == "sum" for it in subtrees(*goal.polynomial.atoms))
    return unwrapping.by_logarithms(goal) if goal.context.integers and not has_sums else None


def by_proportions(goal: Goal) -> Theorem | None:
    """The logarithm of a bound on a count is often n times a function of k/n."""
    return scaling.by_scaling(goal) if len(goal.context.integers) > 1 else None


def by_stirling(goal: Goal) -> Theorem | None:
    context, factorials = goal.context, eliminating.factorials(goal)
    if not goal.is_inequality or not factorials:
        return None
    if any(goal.polynomial.degree(make("log", it)) != 1 or it in goal.polynomial.atoms for it in factorials):
        return None
    arguments = [it.args[0] for it in factorials]
    if small := next((it for it in arguments if not context.check(le(1, it))), None):
        return splitting.on(goal, le(1, small))
    variable, *others = dict.fromkeys(atom for it in arguments for atom in context.normal(it).atoms)
    for coarse in (True, False) if others else (False,):
        with context.search.share(0.7):
            if found := _bounded(goal, factorials, [], coarse):
                return found
    is_late = others or context.check(le(_EVALUATED, variable)) or (variable, 1) in context.bounds
    return None if is_late else splitting.on(goal, le(_EVALUATED, variable))


def _bounded(goal: Goal, factorials: Sequence[Node], used: list[Evidence], coarse: bool) -> Theorem | None:
    """Each factorial is put at its bound on the side that the goal needs. A `coarse` one has a constant error."""
    context = goal.context
    if not factorials:
        rest = context.normal(goal.polynomial.node - Evidence.sum(used).form).node
        shown = goal.prove(make(goal.formula.op, 0, rest))
        return shown and goal.by(Evidence.sum([*used, Evidence.of(shown)]))
    first, *others = factorials
    weight = context.sign_of(goal.polynomial.coefficients(make("log", first))[1])
    if not weight.direction:
        return None

    def use(bound: Theorem) -> Theorem | None:
        n, margin = first.args[0], Evidence.of(bound)
        if coarse:
            margin += context.sign(1 / (12 * n + 1) if weight.direction > 0 else (n - 1) / (12 * n))
        return _bounded(goal, others, [*used, margin * weight * weight.direction], coarse)

    return citing(goal, "stirling_below" if weight.direction > 0 else "stirling_above", use, n=first.args[0])
