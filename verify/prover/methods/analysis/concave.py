"""A term that rises and then falls, as a concave one does, is least at one of the two ends."""

from collections.abc import Callable, Iterator, Sequence

from flint import fmpq

from verify.kernel.syntax import Node, le, lt
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, solving
from verify.prover.core.context import Context
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.numeric import Numeric, sign
from verify.prover.core.samples import samples
from verify.prover.methods.analysis import anchors, forgetting, mean_value, monotone
from verify.prover.methods.analysis.forms import Form, forms
from verify.prover.methods.analysis.monotone import Anchor, Plan

_ACROSS = (fmpq(1, 50), fmpq(1, 4), fmpq(1, 2), fmpq(3, 4), fmpq(49, 50))

Reason = Callable[[Context, Node], Evidence | None]


def by_ends(goal: Goal) -> Theorem | None:
    """Where the derivative is positive it was so before, and the term has risen from the lower end; and likewise."""
    for leaf in monotone.leaves_among_several(goal):
        ends = list(monotone.usable(goal, leaf, solving.limits(goal.context, leaf)))
        below, above = ([it for it in ends if goal.context.sign(it.node - leaf).direction == side] for side in (-1, 1))
        for low, high in ((low, high) for low in below[:2] for high in above[:2]):
            humped = list(_humped_forms(goal, leaf, low, high))
            concave = [it for it in humped if not goal.strict and _bends_down(goal, leaf, it, low, high)]
            for form in sorted(concave, key=lambda it: _longest_factor(goal.context, _curvature(it, leaf)))[:1]:
                with goal.context.search.share(0.7):
                    if found := _by_curvature(goal, leaf, form, low, high):
                        return found
            if humped:
                return _from_both_ends(goal, leaf, humped[0], low, high)
    return None


def _humped_forms(goal: Goal, leaf: Node, low: Anchor, high: Anchor) -> Iterator[Form]:
    for form in forms(goal.context, goal.polynomial, leaf):
        slope, crossings = Numeric(goal.context.search, solving.slope_of(form.value, leaf)), 0
        for sample, start, end in zip(samples(goal.context), low.positions, high.positions, strict=True):
            signs = [sign(slope.at(sample, {leaf: start + share * (end - start)})) for share in _ACROSS]
            if signs != sorted(signs, reverse=True) or not all(
                slope.at(sample, {leaf: it}).is_finite() for it in (start, end)
            ):
                break
            crossings += signs[0] != signs[-1]
        else:
            if crossings:
                yield form


def _curvature(form: Form, leaf: Node) -> Node:
    return solving.slope_of(solving.slope_of(form.value, leaf), leaf)


def _longest_factor(context: Context, node: Node) -> int:
    return max((len(factor) for factor, _ in context.normal(node).top.factors[1]), default=0)


def _bends_down(goal: Goal, leaf: Node, form: Form, low: Anchor, high: Anchor) -> bool:
    curvature = Numeric(goal.context.search, _curvature(form, leaf))
    lines = zip(samples(goal.context), low.positions, high.positions, strict=True)
    return not any(curvature.at(it, {leaf: a + share * (b - a)}) > 0 for it, a, b in lines for share in _ACROSS)


def _by_curvature(goal: Goal, leaf: Node, form: Form, low: Anchor, high: Anchor) -> Theorem | None:
    """The same where the derivative falls all the way, which leaves one goal with no more variables than this one."""
    context, s = goal.context, goal.context.fresh(goal.formula, stem="s")
    slope = context.normal(solving.slope_of(form.value, leaf)).node
    bending = solving.replaced(-solving.slope_of(slope, leaf), leaf, s)
    within = [logic.assume(lt(low.node, s)), logic.assume(lt(s, high.node))]
    if (bends := goal.prove(le(0, bending), forgetting.without(context, leaf, within))) is None:
        return None
    for assumption in reversed(within):
        bends = logic.discharge(assumption.conclusion, bends)
    concave = logic.generalize(s, bends)

    def bent(inside: Context, point: Node) -> Evidence | None:
        above, below = (inside.check(solving.replaced(it.conclusion, s, point)) for it in within)
        return Evidence.of(logic.apply(logic.instance(concave, point), above, below)) if above and below else None

    def in_case(case: Theorem) -> Theorem | None:
        side, end = (1, low) if case.conclusion.op == "le" else (-1, high)

        def steep(inside: Context, point: Node) -> Evidence | None:
            flatter = _grows(goal, inside, -slope, leaf, (point, leaf)[::side], bent)
            return flatter and flatter + Evidence.of(case)

        growth = _grows(goal, context, side * form.value, leaf, (end.node, leaf)[::side], steep)
        start = goal.prove(le(0, solving.replaced(form.value, leaf, end.node))) if growth else None
        return goal.by((growth + Evidence.of(start)) * form.divisor) if growth and start else None

    return logic.by_cases(logic.law("order", 0, slope), in_case)


def _grows(goal: Goal, context: Context, value: Node, leaf: Node, ends: Sequence[Node], why: Reason) -> Evidence | None:
    """That the value is no less at the second end, given a reason for its derivative's sign at a point between."""
    if (order := context.check(le(*ends))) is None:
        return None
    t = context.fresh(goal.formula, value, stem="t")
    closed, inside = (context.assuming(mean_value.between(t, order.conclusion, closed=it)) for it in (True, False))

    def rising(formula: Node) -> Theorem | None:
        return inside.conclude(formula, evidence) if (evidence := why(inside, t)) else None

    found = mean_value.compared(t, solving.replaced(value, leaf, t), order, lambda it: goal.prove(it, closed), rising)
    return Evidence.of(found) if found else None


def _from_both_ends(goal: Goal, leaf: Node, form: Form, low: Anchor, high: Anchor) -> Theorem | None:
    slope = goal.context.cleared(solving.slope_of(form.value, leaf))[0].node

    def in_case(case: Theorem) -> Theorem | None:
        end, context = low if case.conclusion.op == "le" else high, goal.context.given(case)
        part = Goal(context, goal.formula, goal.depth + 1)
        return context.check(goal.formula) or monotone.from_anchor(
            part, Plan(leaf, form, end.node, end.tie), forget=False
        )

    return logic.by_cases(logic.law("order", 0, slope), in_case)


def _is_level(goal: Goal, leaf: Node, point: Node) -> bool:
    search = goal.context.search
    slope, position = Numeric(search, solving.slope_of(goal.polynomial.node, leaf)), Numeric(search, point)
    values = (slope.at(it, {leaf: position.at(it)}) for it in samples(goal.context))
    return all(value.is_finite() and not sign(value) for value in values)


def by_turning_points(goal: Goal) -> Theorem | None:
    """Split at a tie or a turning point that the variable may be on either side of."""
    context = goal.context
    for leaf in monotone.leaves_among_several(goal):
        candidates = anchors.near(goal, leaf) + anchors.far(goal, leaf)
        ties = [it.node for it in monotone.usable(goal, leaf, candidates) if it.tie]
        turning = [it for it in candidates if it.free and it not in ties and _is_level(goal, leaf, it)]
        mirrored = [context.normal(2 * centre - tie).node for centre in turning[:3] for tie in ties[:2]]
        ties += [it.node for it in monotone.usable(goal, leaf, mirrored) if it.tie]
        if len(ties) > 1:
            ties += turning
        for point in ties if len(ties) > 1 or any(it.free for it in ties) else ():
            position = Numeric(context.search, point)
            if {sign(position.at(it) - it.value(leaf)) for it in samples(context)} >= {-1, 1}:
                return goal.by_cases(logic.law("order", leaf, point))
    return None
