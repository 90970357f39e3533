"""The mean value theorem: a term is compared at two values of one leaf, by the sign of its derivative between them."""

from collections.abc import Callable

from verify.kernel.syntax import Node, function, le, lt, make
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.goals import Goal
from verify.prover.core.solving import replaced
from verify.prover.methods.analysis.forgetting import carried, without

Prover = Callable[[Node], Theorem | None]


def between(t: Node, order: Node, *, closed: bool) -> Node:
    """That t lies between the two sides of a comparison."""
    op = le if closed else lt
    return make("and", op(order.args[0], t), op(t, order.args[1]))


def compared(t: Node, value: Node, order: Theorem, smooth: Prover, rising: Prover) -> Theorem | None:
    """From a ≤ b, that the value at t = a is at most that at t = b; from a < b, the same with <.

    `smooth` is asked for the derivative's side conditions, and `rising` for its sign. They may assume `between`.
    """
    strict, curve = order.conclusion.op == "lt", function(t, value)
    closed, inside = (between(t, order.conclusion, closed=it) for it in (True, False))
    rule = Theorem("derivative", curve, t)
    if (conditions := smooth(rule.conclusion.args[0])) is None:
        return None
    differentiable, slope = logic.parts(logic.apply(rule, conditions))
    if (signed := rising((lt if strict else le)(0, slope.conclusion.args[1]))) is None:
        return None
    signed = logic.rewritten(signed, logic.symmetric(slope), lambda it: (lt if strict else le)(0, it))
    if closed in signed.hypotheses:
        ends = logic.parts(logic.assume(inside))
        weakened = logic.both(*(logic.algebra(le(*end.conclusion.args), logic.gap(end), [end]) for end in ends))
        signed = logic.apply(logic.discharge(closed, signed), weakened)
    law = logic.law("rises_strictly" if strict else "rises", *order.conclusion.args, curve)
    premises = (logic.generalize(t, logic.discharge(*it)) for it in ((closed, differentiable), (inside, signed)))
    return logic.apply(law, order, *premises)


def rises(goal: Goal, value: Node, leaf: Node, order: Theorem, *, forget: bool = True) -> Theorem | None:
    """The same for a term in a leaf, which is one side of the order. Its derivative is signed by a search.

    If `forget`, that search knows nothing of the leaf, and so has no more variables than the goal.
    """
    t = goal.context.fresh(value, goal.formula, order.conclusion, stem="t")
    closed = goal.context.assuming(between(t, order.conclusion, closed=True))

    def rising(formula: Node) -> Theorem | None:
        inside = logic.assume(between(t, order.conclusion, closed=False))
        if not forget:
            return goal.prove(formula, goal.context.given(inside))
        beyond_anchor = logic.parts(inside)[order.conclusion.args[0] is leaf]
        return goal.prove(formula, without(goal.context, leaf, [beyond_anchor, *carried(goal, closed, leaf, t)]))

    return compared(t, replaced(value, leaf, t), order, lambda formula: goal.prove(formula, closed), rising)
