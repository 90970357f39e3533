"""An integer with few values: all of them are evaluated at once, or the range is halved."""

from verify.kernel.evaluation import decided
from verify.kernel.syntax import Node, for_each, in_range, le, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.goals import Goal
from verify.prover.methods import splitting
from verify.prover.methods.integers.generalising import integer_variables

MAX_EVALUATED = 400
_MAX_CASES = 32
_BITS = 128


def is_discrete(node: Node, variable: Node) -> bool:
    """Whether the variable stands in the end of a sum, in a factorial, in a floor or in an exponent."""
    places = {"sum": slice(2), "factorial": slice(1), "floor": slice(1), "exp": slice(1), "pow": slice(1, 2)}
    return any(variable.free <= arg.free for it in subtrees(node) if it.op in places for arg in it.args[places[it.op]])


def by_listing(goal: Goal) -> Theorem | None:
    context = goal.context
    for variable in integer_variables(goal):
        low, high = (context.bounds.get((variable, side)) for side in (-1, 1))
        if not (low and high and 0 <= high.value - low.value <= MAX_EVALUATED):
            continue
        if variable.data.startswith("#") or not is_discrete(goal.polynomial.node, variable):
            continue
        first, last = low.value.ceil(), high.value.floor()
        member = context.check(in_range(variable, first, last))
        if member and goal.formula.free == variable.free:
            each = for_each(variable, first, last, goal.formula)
            context.search.spend(int(last - first + 1) * (1 + goal.formula.size / 10))
            if (truth := decided(each, _BITS)) is not None:
                return logic.apply(logic.instance(logic.evaluate(each, _BITS), variable), member) if truth else None
        if first < last and (last - first <= _MAX_CASES or goal.formula.free == variable.free):
            return splitting.on(goal, le(variable, (first + last) // 2))
    return None
