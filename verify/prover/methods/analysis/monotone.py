"""An inequality holds at an anchor, and its two sides move apart as one variable moves away from there."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from flint import arb, fmpq

from verify.kernel.syntax import ONE, ZERO, Node, le, lt
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, solving
from verify.prover.core.context import Context
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.numeric import Numeric, sign
from verify.prover.core.samples import Sample, is_leaf, leaves, samples
from verify.prover.methods.analysis import mean_value
from verify.prover.methods.analysis.forms import Form, complexity, forms

_MAX_LEAVES = 5
_MAX_ANCHORS = 12
_MAX_PLANS = 3
_MAX_DERIVATIVES = 3
_ON_THE_WAY = (fmpq(1), fmpq(1, 2), fmpq(1, 40))
_DIFFERENTIABLE = ("exp", "log", "pow", "sin", "cos", "atan", "lambertw")


class Plan(NamedTuple):
    leaf: Node
    form: Form
    anchor: Node
    tie: bool  # whether the two sides seem to be equal at the anchor


def by_monotonicity(goal: Goal) -> Theorem | None:
    atoms = goal.polynomial.atoms
    if not goal.is_inequality or not any(atom.op in _DIFFERENTIABLE and atom.free for atom in atoms):
        return None
    if len(variables := leaves(*atoms)) > _MAX_LEAVES or not samples(goal.context):
        return None
    variables = [it for it in variables if all(map(_is_smooth, solving.moving_atoms(goal.polynomial, it)))]
    for anchors in (_near_anchors, _far_anchors):
        plans = [plan for leaf in variables for plan in _plans(goal, leaf, anchors(goal, leaf))]
        if len(plans) > 1:
            plans.sort(key=lambda plan: (not plan.tie, _difficulty(goal.context, plan)))
        for plan in plans[:_MAX_PLANS]:
            with goal.context.search.share(0.7):
                if found := from_anchor(goal, plan):
                    return found
            if goal.context.search.exhausted:
                return None
    return None


def _is_smooth(node: Node) -> bool:
    if is_leaf(node) or not node.free:
        return True
    return node.op in (*_DIFFERENTIABLE, "add", "mul", "neg", "div") and all(map(_is_smooth, node.args))


def _difficulty(context: Context, plan: Plan) -> tuple[int, ...]:
    return complexity(context, context.normal(mean_value.slope_of(plan.form.value, plan.leaf)).top, plan.leaf)


def _near_anchors(goal: Goal, leaf: Node) -> list[Node]:
    """The ends of the domain, and the points that the statement itself singles out."""
    context = goal.context
    marked = solving.landmarks(context, (*context.landmarks, goal.polynomial.node), leaf)
    return _first_distinct(itertools.chain(solving.limits(context, leaf), [ZERO, ONE], marked))


def _far_anchors(goal: Goal, leaf: Node) -> list[Node]:
    """Where a derivative vanishes."""
    context, found, polynomial = goal.context, list[Node](), goal.polynomial
    for _ in range(_MAX_DERIVATIVES):
        if context.search.exhausted or not solving.moving_atoms(polynomial, leaf):
            break
        values = [mean_value.slope_of(form.value, leaf) for form in forms(context, polynomial, leaf)[:2]]
        found += [zero for value in values for zero in solving.zeros(context, value, leaf)]
        polynomial = min((context.normal(it).top for it in values), key=lambda it: complexity(context, it, leaf))
    near = _near_anchors(goal, leaf)
    return _first_distinct(it for it in found if it not in near)


def _first_distinct(anchors: Iterable[Node]) -> list[Node]:
    return list(dict.fromkeys(anchors))[:_MAX_ANCHORS]


def _plans(goal: Goal, leaf: Node, anchors: list[Node]) -> Iterator[Plan]:
    """Those that the samples do not rule out."""
    context, search = goal.context, goal.context.search
    points, gap = samples(context), Numeric(search, goal.polynomial.node)
    usable = []
    for anchor in anchors:
        position, heights = Numeric(search, anchor), []
        for sample in points:
            heights.append(gap.at(sample, {leaf: position.at(sample)}))
            if not heights[-1].is_finite() or heights[-1] < 0:
                break
        else:
            usable.append((anchor, [position.at(sample) for sample in points], not any(map(sign, heights))))
    for form in forms(context, goal.polynomial, leaf) if usable else ():
        slope = Numeric(search, mean_value.slope_of(form.value, leaf))
        for anchor, positions, tie in usable:
            if all(_moves_away(slope, leaf, *pair) for pair in zip(points, positions, strict=True)):
                yield Plan(leaf, form, anchor, tie)


def _moves_away(slope: Numeric, leaf: Node, sample: Sample, anchor: arb) -> bool:
    distance = sample.value(leaf) - anchor
    for share in _ON_THE_WAY:
        value = slope.at(sample, {leaf: (anchor + share * distance).mid()})
        if not value.is_finite() or value * distance < 0:
            return False
    return slope.at(sample, {leaf: anchor}).is_finite()


def from_anchor(goal: Goal, plan: Plan) -> Theorem | None:
    """On each side of the anchor that the variable may be."""
    leaf, anchor = plan.leaf, plan.anchor
    strictly, signed = goal.strict and plan.tie, Node(goal.formula.op, (ZERO, plan.form.value))
    at_anchor = goal.prove(
        (le if strictly or not goal.strict else lt)(0, solving.replaced(plan.form.value, leaf, anchor))
    )
    if at_anchor is None:
        return None

    def on_one_side(context: Context) -> Theorem | None:
        if context.contradiction:
            return context.check(signed)
        side = Goal(context, goal.formula, goal.depth)
        is_above = context.sign(leaf - anchor).direction > 0
        order = side.prove((lt if strictly else le)(*((anchor, leaf) if is_above else (leaf, anchor))))
        growth = order and mean_value.rises(side, plan.form.value if is_above else -plan.form.value, leaf, order)
        if growth is None:
            return None
        total = Evidence.of(growth) + Evidence.of(at_anchor)
        return logic.algebra(signed, total.form, total.facts)

    if goal.context.sign(leaf - anchor).direction:
        found = on_one_side(goal.context)
    else:
        found = logic.by_cases(logic.law("order", leaf, anchor), lambda case: on_one_side(goal.context.given(case)))
    return found and goal.by(Evidence.of(found) * plan.form.divisor)
