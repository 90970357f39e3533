"""Values of a variable at which an inequality may be tight, or from which it may be proved."""

from collections.abc import Iterable

from verify.kernel.syntax import ONE, ZERO, Node
from verify.prover.core import solving
from verify.prover.core.goals import Goal
from verify.prover.methods.analysis.forms import complexity, forms

_MAX_ANCHORS = 14
_MAX_DERIVATIVES = 3


def near(goal: Goal, leaf: Node) -> list[Node]:
    """The ends of the domain, and the points that the statement itself singles out."""
    context = goal.context
    marked = solving.landmarks(context, (*context.landmarks, *goal.polynomial.atoms), leaf)
    return _first_distinct([*solving.limits(context, leaf), ZERO, ONE, *marked])


def far(goal: Goal, leaf: Node) -> list[Node]:
    """The further points at which the goal or one of its first derivatives vanishes."""
    context, polynomial = goal.context, goal.polynomial
    found = solving.zeros(context, polynomial.node, leaf)[:]
    derivative = polynomial.node
    for _ in range(_MAX_DERIVATIVES):
        if context.search.exhausted or not solving.moving_atoms(polynomial, leaf):
            break
        slopes = [solving.slope_of(form.value, leaf) for form in forms(context, polynomial, leaf)[:2]]
        derivative = context.normal(solving.slope_of(derivative, leaf)).node
        found += [zero for slope in (derivative, *slopes) for zero in solving.zeros(context, slope, leaf)]
        polynomial = min((context.normal(it).top for it in slopes), key=lambda it: complexity(it, leaf))
    known = near(goal, leaf)
    return _first_distinct(it for it in found if it not in known)


def _first_distinct(anchors: Iterable[Node]) -> list[Node]:
    return list(dict.fromkeys(anchors))[:_MAX_ANCHORS]
