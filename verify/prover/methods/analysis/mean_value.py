"""The mean value theorem: a term is compared at two values of one leaf, by the sign of its derivative between them."""

from collections.abc import Iterator

from verify.kernel.calculus import Slopes
from verify.kernel.syntax import Node, fresh, function, le, lt, make
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.evidence import NONNEGATIVE, NULL, POSITIVE, Evidence, signing
from verify.prover.core.goals import Goal
from verify.prover.core.samples import leaves, sampled_signs
from verify.prover.core.solving import depends, replaced

_STEPS_FOR_A_FACT = 150


def slope_of(value: Node, leaf: Node) -> Node:
    """The derivative, as the kernel writes it."""
    if leaf.op == "var" and not leaf.args and all(it is leaf or not leaf.free <= it.free for it in leaves(value)):
        return Slopes((leaf.data, 0)).of(value)[0]
    moving = fresh(value, stem="t")
    return replaced(Slopes((moving.data, 0)).of(replaced(value, leaf, moving))[0], moving, leaf)


def rises(goal: Goal, value: Node, leaf: Node, order: Theorem) -> Theorem | None:
    """From a ≤ b, that value(a) ≤ value(b); from a < b, the same with <. One of a and b is the leaf."""
    low, high = order.conclusion.args
    strict = order.conclusion.op == "lt"
    t = goal.context.fresh(value, goal.formula, order.conclusion, stem="t")
    curve = function(t, replaced(value, leaf, t))
    closed, inside = (make("and", op(low, t), op(t, high)) for op in (le, lt))
    between = goal.context.assuming(closed)

    rule = Theorem("derivative", curve, t)
    if (smooth := goal.prove(rule.conclusion.args[0], between)) is None:
        return None
    differentiable, slope = logic.parts(logic.apply(rule, smooth))

    ends = logic.parts(logic.assume(inside))
    beyond_anchor = ends[0] if high is leaf else ends[1]
    apart = without(goal.context, leaf, [beyond_anchor, *_carried(goal, between, leaf, t)])
    order_of_slopes = lt if strict else le
    if (signed := goal.prove(order_of_slopes(0, slope.conclusion.args[1]), apart)) is None:
        return None
    signed = logic.rewritten(signed, logic.symmetric(slope), lambda it: order_of_slopes(0, it))
    weakened = logic.both(*(logic.algebra(le(*end.conclusion.args), logic.gap(end), [end]) for end in ends))
    signed = logic.apply(logic.discharge(closed, signed), weakened)

    law = logic.law("rises_strictly" if strict else "rises", low, high, curve)
    premises = (logic.generalize(t, logic.discharge(*it)) for it in ((closed, differentiable), (inside, signed)))
    return logic.apply(law, order, *premises)


def without(context: Context, leaf: Node, theorems: list[Theorem]) -> Context:
    """A context that knows nothing of the leaf, and has these theorems instead."""
    kept = [*context.universals, *context.indices]
    kept += [it for it in context.integers if not depends(it.conclusion, leaf)]
    for fact in context.facts:
        if not depends(fact.quotient.node, leaf):
            kept.append(restated(context, fact.theorem))
    apart = context.only([*kept, *theorems])
    apart.landmarks = ()
    return apart


def restated(context: Context, comparison: Theorem) -> Theorem:
    """In normal form, unless that has the same leaves."""
    value = context.normal(logic.gap(comparison)).node
    if leaves(value) == leaves(comparison.conclusion):
        return comparison
    evidence = Evidence.of(comparison)
    return context.conclude(signing(value, evidence.signs), evidence)


def _carried(goal: Goal, between: Context, leaf: Node, t: Node) -> Iterator[Theorem]:
    """The facts about the leaf that also hold of t, if need be in a weaker form."""
    for fact in goal.context.facts:
        if fact.signs <= NONNEGATIVE and fact.signs != NULL and depends(fact.quotient.node, leaf):
            value = replaced(fact.quotient.node, leaf, t)
            evidence = between.sign(value)
            if evidence.signs <= NONNEGATIVE:
                yield between.signing(value, evidence)
            elif fact.quotient.top.degree() > 1 and sampled_signs(between, value) == POSITIVE:
                with between.search.share(0.2, at_most=_STEPS_FOR_A_FACT):
                    found = goal.prove(le(0, value), between)
                yield from filter(None, [found])
