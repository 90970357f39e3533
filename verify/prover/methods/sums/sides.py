"""Goals about sums that come down to other inequalities about them."""

import itertools
from contextlib import suppress

from flint import fmpq

from verify.kernel.syntax import ZERO, Node, eq, in_range, le, lt, make, mapped, range_of
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, sums
from verify.prover.core.atom_signs import logarithm_tangent
from verify.prover.core.batches import Unsupported
from verify.prover.core.evidence import NONNEGATIVE, NONZERO, NULL, Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.samples import fits, leaves, samples
from verify.prover.core.solving import replaced
from verify.prover.methods.sums.cells import Cells, cells_of, is_refuted
from verify.prover.methods.sums.isolating import at_bound, at_bounds
from verify.prover.methods.sums.naming import sums_in

_HAIR = fmpq(1, 10)
_EXTREMES = (fmpq(10**30), fmpq(-(10**30)), fmpq(1, 10**30), fmpq(100), fmpq(-100))


def at_extreme_sums(goal: Goal) -> None:
    """If the goal fails where one sum is far from the others, the methods for real numbers need not try it."""
    totals = sums_in(goal.polynomial.node) if goal.is_inequality else []
    if not totals or goal.seems_false():
        return
    for sample, total, factor in itertools.product(samples(goal.context)[:2], totals, _EXTREMES):
        moved = sample.moved(total, sample.value(total) * factor)
        if moved.sign(goal.polynomial.node) == -1 and fits(goal.context, moved):
            goal.add_sample(moved)
            return


def by_each_side(goal: Goal) -> Theorem | None:
    """An equation by two inequalities, and a ≠ by the strict inequality that the samples suggest."""
    value = goal.polynomial.node
    if goal.signs not in (NULL, NONZERO) or (cells := cells_of(goal.context, value)) is None:
        return None
    with suppress(Unsupported, OverflowError):
        if goal.signs == NONZERO:
            side = next((it for it in (lt(0, value), lt(value, 0)) if cells.seems_true(it)), None)
            found = goal.prove(side) if side else None
            return found and goal.by(Evidence(value, (found,)))
        if cells.seems_true(goal.reduced) or not cells.draws.faithful:
            below = goal.prove(le(value, 0))
            above = below and goal.prove(le(0, value))
            return goal.by(Evidence(value, (below, above))) if below and above else None
    return None


def by_dropping_slack(goal: Goal) -> Theorem | None:
    """A hair on the larger side only hides where the rest is tight."""
    if not goal.is_inequality or not sums_in(goal.polynomial.node):
        return None
    slack = sums.Ring().polynomial(logic.gap(goal.formula)).terms.get((), 0)
    tight = le(goal.formula.args[0] + slack, goal.formula.args[1])
    found = goal.prove(tight) if 0 < slack <= _HAIR and not is_refuted(goal.context, tight) else None
    return found and logic.algebra(goal.formula, logic.gap(found) + slack, [found])


def by_dropping_a_sum(goal: Goal, cells: Cells) -> Theorem | None:
    """A sum about vectors of its own, such as a second entropy, may help by its sign alone."""
    totals = cells.over_range(sums_in(goal.polynomial.node))
    for total in totals if len(totals) > 1 else ():
        rest, *slope = goal.polynomial.coefficients(total)
        own = set(cells.entries(cells.summand(total)))
        if len(slope) != 1 or slope[0].value is None:
            continue
        if not all(own.isdisjoint(cells.entries(cells.summand(it))) for it in totals if it is not total):
            continue
        parts = le(0, (goal.polynomial - rest).node), make(goal.formula.op, 0, rest.node)
        if all(map(cells.seems_true, parts)) and (sign := goal.prove(parts[0])) and (found := goal.prove(parts[1])):
            return goal.by(Evidence.of(sign) + Evidence.of(found))
    return None


def by_outer_tangents(goal: Goal, _: Cells) -> Theorem | None:
    """log S ≤ S − 1 and 1 + S ≤ exp S, as in bounds on a moment generating function."""
    for atom in (it for it in goal.polynomial.atoms if it.op in ("log", "exp") and sums_in(it)):
        positive = atom.op == "log" and goal.context.check(lt(0, atom.args[0]))
        tangent = logarithm_tangent(atom.args[0], positive) if positive else logic.law("exp_tangent", atom.args[0])
        if (positive or atom.op == "exp") and (found := at_bound(atom, tangent, (), goal)):
            return found
    return None


def by_inner_tangents(goal: Goal, cells: Cells) -> Theorem | None:
    """log u ≤ u − 1 at each outcome, which takes KL to Pearson's divergence."""
    for total in cells.over_range(sums_in(goal.polynomial.node)):
        summand = cells.summand(total)
        tangent = mapped(summand, lambda it, _: not it.free, _logarithm_as_tangent)
        if tangent is summand or not cells.seems_pointwise(le(summand, tangent)):
            continue
        upper = goal.context.normal(cells.total(tangent)).node
        if is_refuted(goal.context, replaced(goal.reduced, total, upper)):
            continue
        if pointwise := cells.proved(goal, le(summand, tangent)):
            bound = goal.context.conclude(le(total, upper), Evidence.of(cells.summed(pointwise)))
            return at_bounds(goal, [(total, bound)])
    return None


def _logarithm_as_tangent(node: Node, args: tuple[Node, ...], _: int) -> Node | None:
    return args[0] - 1 if node.op == "log" else None


def by_vanishing_factor(goal: Goal, _: Cells) -> Theorem | None:
    """−b² ≥ 0 says that b = 0."""
    content, factors = goal.polynomial.factors
    if goal.strict or content > 0 or len(factors) != 1 or factors[0][1] % 2:
        return None
    vanishes = goal.prove(eq(0, factors[0][0].node))
    return vanishes and goal.by(Evidence.of(vanishes) ** factors[0][1] * content)


def by_first_outcome(goal: Goal) -> Theorem | None:
    """The bounds on a vector, as in a ≤ x ≤ b, say something of its real variables, since there is an outcome."""
    context, reals = goal.context, goal.formula.free
    if context.indices or not reals or any(arity for _, arity in reals):
        return None
    bounds = (it.conclusion for it in context.universals if it.conclusion.free & reals)
    bounds = (it for it in bounds if any(arity for _, arity in it.free))
    ranges = (ends for it in bounds if (ends := range_of(it)) and not reals <= ends[0].free | ends[1].free)
    return goal.using(*filter(None, (context.check(in_range(low, low, high)) for low, high in dict.fromkeys(ranges))))


def by_summing_bounds(goal: Goal) -> Theorem | None:
    """A bound on each term of a known total bounds the total: p ≤ c gives 1 ≤ c·size(p)."""
    context, reals = goal.context, goal.formula.free
    if context.indices or any(arity for _, arity in reals):
        return None
    found = []
    for total in (it for it in context.solved if it.op == "sum"):
        if cells := cells_of(context, total):
            summand = cells.summand(total)
            bounds = (it for it in cells.facts if it.conclusion.op in ("le", "lt") and summand in it.conclusion.args)
            bounds = (it for it in bounds if ZERO not in it.conclusion.args)
            found += [cells.summed(it) for it in bounds if reals & (it.conclusion.free | cells.high.free)]
    return goal.using(*found)


def by_bounding_sums(goal: Goal, _: Cells) -> Theorem | None:
    """Where a variable of the goal is assumed to bound some sums, as in KL(p‖q) ≤ ε, put them in its place."""
    context = goal.context
    for variable in (it for it in leaves(goal.polynomial.node) if it.op == "var" and not it.args):
        for fact in context.facts:
            excess = fact.quotient.top
            if fact.signs <= NONNEGATIVE and not fact.quotient.bottom and excess.degree(variable) == 1:
                rest, slope = excess.coefficients(variable)
                if slope.value and sums_in(rest.node) and not variable.free <= rest.free:
                    value = (rest * (-1 / slope.value)).node
                    order = le(value, variable) if slope.value > 0 else le(variable, value)
                    bound = context.conclude(order, Evidence.of(fact.theorem) * (1 / abs(slope.value)))
                    if found := at_bounds(goal, [(variable, bound)]):
                        return found
    return None
