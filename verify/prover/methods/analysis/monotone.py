"""An inequality holds at an anchor, and its two sides move apart as one variable moves away from there."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import arb, fmpq

from verify.kernel.syntax import FALSE, ZERO, Node, le, lt
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, solving
from verify.prover.core.context import Context
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.numeric import Numeric, sign
from verify.prover.core.samples import Sample, is_leaf, leaves, samples
from verify.prover.methods.analysis import anchors, forgetting, mean_value
from verify.prover.methods.analysis.forms import Form, complexity, difficulty, forms, is_algebraic

_MAX_LEAVES = 6
_MAX_PLANS = 3
_ON_THE_WAY = (fmpq(1), fmpq(1, 2), fmpq(1, 40))
_DIFFERENTIABLE = ("exp", "log", "pow", "sin", "cos", "atan", "lambertw")


class Plan(NamedTuple):
    leaf: Node
    form: Form
    anchor: Node
    tie: bool  # whether the two sides seem to be equal at the anchor


class Anchor(NamedTuple):
    """One at which the goal seems to hold, with its value at each sample."""

    node: Node
    positions: list[arb]
    tie: bool


def by_monotonicity(goal: Goal) -> Theorem | None:
    """With a derivative that is simpler than the goal."""
    return _by_plans(goal, simpler=True)


def by_any_derivative(goal: Goal) -> Theorem | None:
    return _by_plans(goal, simpler=False)


def _by_plans(goal: Goal, *, simpler: bool) -> Theorem | None:
    variables, memo = leaves_among_several(goal), goal.context.memo
    for find in (anchors.near, anchors.far) if variables else ():
        if (key := ("plans", goal.formula, find)) not in memo:
            memo[key] = [plan for leaf in variables for plan in _plans(goal, leaf, find(goal, leaf))]
        if (found := by_best_plan(goal, memo[key], simpler=simpler)) or goal.context.search.exhausted:
            return found
    return None


def by_hard_bound(goal: Goal) -> Theorem | None:
    """Move a variable of a polynomial goal to a bound that a fact gives in terms of a function, as in c ≥ kl(p, q)."""
    context = goal.context
    if is_transcendental(goal) or not any(
        it.op in _DIFFERENTIABLE for fact in context.facts for it in fact.quotient.atoms
    ):
        return None
    plans: list[Plan] = []
    for leaf in smooth_leaves(goal) if samples(context) else ():
        bounds = [it for it in solving.limits(context, leaf) if it.free and not is_algebraic(it)]
        plans += _plans(goal, leaf, [it for it in bounds if context.sign(leaf - it).direction])
    return by_best_plan(goal, plans, simpler=True)


def leaves_among_several(goal: Goal) -> list[Node]:
    """Those to differentiate in, unless there is just one with no parameter in its domain: `pieces` sees more there."""
    variables = smooth_leaves(goal) if is_transcendental(goal) and samples(goal.context) else []
    if not variables or len(leaves(*goal.polynomial.atoms, *solving.limits(goal.context, variables[0]))) == 1:
        return []
    return variables


def is_calculus(goal: Goal) -> bool:
    """Whether the goal compares a function's value with its own argument, and no fact helps with that value."""
    atoms = goal.polynomial.atoms
    functions = [
        it
        for it in atoms
        if it.op in _DIFFERENTIABLE and any(it.free & other.free for other in atoms if other is not it)
    ]
    stated = (
        {atom for it in forgetting.essentials(goal.context) for atom in goal.context.normal(logic.gap(it)).atoms}
        if functions
        else ()
    )
    return any(it not in stated and it.op != "pow" for it in functions)


def is_transcendental(goal: Goal) -> bool:
    return any(atom.op in _DIFFERENTIABLE and atom.free for atom in goal.polynomial.atoms)


def smooth_leaves(goal: Goal) -> list[Node]:
    """The variables in which an inequality may be differentiated."""
    variables = leaves(*goal.polynomial.atoms)
    if not goal.is_inequality or len(variables) > _MAX_LEAVES:
        return []
    return [leaf for leaf in variables if all(_is_smooth(atom, leaf) for atom in goal.polynomial.atoms)]


def _is_smooth(node: Node, leaf: Node) -> bool:
    if is_leaf(node) or not leaf.free <= node.free:
        return True
    return node.op in (*_DIFFERENTIABLE, "add", "mul", "neg", "div") and all(_is_smooth(it, leaf) for it in node.args)


def by_best_plan(goal: Goal, plans: list[Plan], *, simpler: bool) -> Theorem | None:
    """Among those whose derivative is simpler than the goal, or among the others."""
    context = goal.context
    ranked = [(not plan.tie, difficulty(context, plan.form, plan.leaf), place) for place, plan in enumerate(plans)]
    ranked = [it for it in sorted(ranked) if (it[1] < complexity(goal.polynomial, plans[it[2]].leaf)) == simpler]
    for plan in (plans[place] for *_, place in ranked[: _MAX_PLANS if simpler else 1]):
        with goal.context.search.share(0.85):
            found = from_anchor(goal, plan)
        if found or goal.context.search.exhausted:
            return found
    return None


def usable(goal: Goal, leaf: Node, candidates: Sequence[Node]) -> Iterator[Anchor]:
    points, gap = samples(goal.context), Numeric(goal.context.search, goal.polynomial.node)
    for anchor in candidates:
        position, positions, tie = Numeric(goal.context.search, anchor), [], True
        for sample in points:
            positions.append(position.at(sample))
            height = gap.at(sample, {leaf: positions[-1]})
            if not height.is_finite() or height < 0:
                break
            tie &= not sign(height)
        else:
            yield Anchor(anchor, positions, tie)


def _plans(goal: Goal, leaf: Node, candidates: list[Node]) -> Iterator[Plan]:
    """Those that the samples do not rule out."""
    context, found = goal.context, list(usable(goal, leaf, candidates))
    for form in forms(context, goal.polynomial, leaf) if found else ():
        slope = Numeric(context.search, solving.slope_of(form.value, leaf))
        for anchor in found:
            if all(_moves_away(slope, leaf, *it) for it in zip(samples(context), anchor.positions, strict=True)):
                yield Plan(leaf, form, anchor.node, anchor.tie)


def _moves_away(slope: Numeric, leaf: Node, sample: Sample, anchor: arb) -> bool:
    distance = sample.value(leaf) - anchor
    for share in _ON_THE_WAY:
        value = slope.at(sample, {leaf: (anchor + share * distance).mid()})
        if not value.is_finite() or value * distance < 0:
            return False
    return slope.at(sample, {leaf: anchor}).is_finite()


def from_anchor(goal: Goal, plan: Plan, *, forget: bool = True) -> Theorem | None:
    """On each side of the anchor that the variable may be."""
    if goal.strict and not plan.tie and goal.context.sign(plan.leaf - plan.anchor).strict:
        value = solving.replaced(plan.form.value, plan.leaf, plan.anchor)
        with goal.context.search.share(0.7):  # among parameters there may be a tie that no sample hits
            if value.free and (found := from_anchor(goal, plan._replace(tie=True), forget=forget)):
                return found
    if (at_anchor := _at_anchor(goal, plan)) is None:
        return None
    leaf, anchor, signed = plan.leaf, plan.anchor, Node(goal.formula.op, (ZERO, plan.form.value))
    ordered = lt if goal.strict and at_anchor.conclusion.op == "le" else le

    def on_one_side(context: Context) -> Theorem | None:
        side = Goal(context, goal.formula, goal.depth)
        if context.contradiction or (samples(goal.context) and not samples(context)):
            with context.search.share(0.5):
                if absurd := side.prove(FALSE):
                    return logic.from_contradiction(signed, absurd)
        is_above = context.sign(leaf - anchor).direction > 0
        order = side.prove(ordered(anchor, leaf) if is_above else ordered(leaf, anchor))
        value = plan.form.value if is_above else -plan.form.value
        if (growth := order and mean_value.rises(side, value, leaf, order, forget=forget)) is None:
            return None
        total = Evidence.of(growth) + Evidence.of(at_anchor)
        return logic.algebra(signed, total.form, total.facts)

    if goal.context.sign(leaf - anchor).direction:
        found = on_one_side(goal.context)
    else:
        found = logic.by_cases(logic.law("order", leaf, anchor), lambda case: on_one_side(goal.context.given(case)))
    return found and goal.by(Evidence.of(found) * plan.form.divisor)


def _at_anchor(goal: Goal, plan: Plan) -> Theorem | None:
    context, value = goal.context, solving.replaced(plan.form.value, plan.leaf, plan.anchor)
    wanted = lt(0, value) if goal.strict and not plan.tie else le(0, value)
    if found := (goal.strict and context.check(lt(0, value))) or context.check(wanted):
        return found
    if value.free and context.sign(plan.leaf - plan.anchor).direction:
        context = forgetting.without(context, plan.leaf, forgetting.carried(goal, context, plan.leaf, plan.anchor))
    return goal.prove(wanted, context)
