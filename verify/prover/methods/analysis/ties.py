"""Leaving a tie of any order, by Taylor's formula: the first derivative that does not vanish there gives the sign."""

import math
from collections.abc import Callable

from flint import arb, fmpq

from verify.kernel.syntax import ZERO, Node, le, lt
from verify.kernel.theorem import Theorem
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.numeric import sign
from verify.prover.core.solving import replaced
from verify.prover.methods.analysis import mean_value, taylor

_MAX_ORDER = 16


def flat_derivatives(goal: Goal, leaf: Node, at_tie: Callable[[Node], arb]) -> list[Node] | None:
    """The goal's polynomial and its derivatives, up to the first that does not vanish at the tie."""
    found = []
    for derivative in taylor.derivatives(goal, leaf):
        found.append(derivative)
        if not (value := at_tie(derivative)).is_finite() or len(found) > _MAX_ORDER:
            return None
        if sign(value):
            return found if len(found) > 1 else None
    return None


def from_tie(goal: Goal, leaf: Node, derivatives: list[Node], tie: Node, reach: Node) -> Theorem | None:
    """The goal, where the leaf is known to lie between the tie and the reach.

    Taylor's polynomial about t is 0 if t is the tie, and the goal's own if t is the leaf. In between it moves one way.
    """
    context, power = goal.context, len(derivatives) - 2
    side, ordered = context.sign(reach - tie).direction, lt if goal.strict else le
    if (order := goal.prove(ordered(*(tie, leaf)[::side]))) is None:
        return None
    t = context.fresh(goal.formula, stem="t")
    closed = context.assuming(mean_value.between(t, order.conclusion, closed=True))
    inside = context.assuming(mean_value.between(t, order.conclusion, closed=False))
    low, high = (tie, reach)[::side]
    bounds = [inside.check(it) for it in (le(low, t), le(t, high))]
    last = replaced(derivatives[-1], leaf, t) * side ** (power + 1)
    if not all(bounds) or (signed := goal.prove(lt(0, last), context.only(filter(None, bounds)))) is None:
        return None

    def rising(formula: Node) -> Theorem:
        distance = inside.sign((leaf - t) * side) ** power
        return inside.conclude(formula, Evidence.of(signed) * distance * fmpq(1, math.factorial(power)))

    value = taylor.polynomial(derivatives[:-1], leaf, t, ZERO)
    growth = mean_value.compared(t, value * side, order, lambda formula: goal.prove(formula, closed), rising)
    start = growth and goal.prove(le(0, replaced(value, t, tie)))
    return growth and start and goal.by(Evidence.of(growth) + Evidence.of(start))
