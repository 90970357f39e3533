"""Lagrange multipliers: one inequality at each outcome, linear in the summands, whose sum is the goal.

The goal is solved for one of its sums, and the coefficients are then its slopes in the sums, so they may hold the sums
themselves. What is left over is shared among the known totals, such as Σp = 1.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

from verify.kernel.syntax import FALSE, ONE, Node, implies, le, lt, make
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import Polynomial
from verify.prover.methods.splitting import from_denial
from verify.prover.methods.sums.cells import Cells, cells_of
from verify.prover.methods.sums.isolating import isolated, provided
from verify.prover.methods.sums.lagrangian import Lagrangian
from verify.prover.methods.sums.naming import sums_in, within

_MAX_TRIES = 2


def by_constant_multipliers(goal: Goal, cells: Cells) -> Theorem | None:
    is_linear = all(_is_linear(goal.polynomial, it) for it in cells.over_range(sums_in(goal.polynomial.node)))
    return _by_slopes(within(goal, goal.context, goal.reduced)) if is_linear else None


def by_multipliers(goal: Goal, cells: Cells) -> Theorem | None:
    """The less that must be undone to solve for a sum, the sooner it is tried. None stands for the goal as it is."""
    polynomial, totals = goal.polynomial, cells.over_range(sums_in(goal.polynomial.node))
    if all(_is_linear(polynomial, it) for it in totals):
        return None
    pivots = sorted(totals, key=lambda it: (not _is_linear(polynomial, it), -it.size))
    plain, inner, powers = ([it for it in pivots if min(polynomial.degree(it), 2) == degree] for degree in (1, 0, 2))
    for pivot in (*plain, *inner, None, *powers):
        with goal.context.search.share(0.9):
            found = isolated(goal, pivot, _by_slopes) if pivot else _by_slopes(within(goal, goal.context, goal.reduced))
        if found or goal.context.search.exhausted:
            return found
    return None


def _is_linear(polynomial: Polynomial, total: Node) -> bool:
    """Whether the sum occurs with a coefficient that holds no sum, and nowhere else."""
    if polynomial.degree(total) != 1:
        return False
    rest, coefficient = polynomial.coefficients(total)
    return not sums_in(coefficient.node) and total not in sums_in(rest.node)


def by_relations(goal: Goal, cells: Cells) -> Theorem | None:
    """One sum may be a combination of the others, as Hellinger's distance is of Σ√(pq)."""
    if len(sums_in(goal.polynomial.node)) < 2:
        return None
    relation = next(_lagrangian(cells, goal.polynomial.node).relations(), None)
    pointwise = cells.proved(goal, make("eq", 0, relation)) if relation else None
    return pointwise and goal.using(cells.summed(pointwise))


def _lagrangian(cells: Cells, gap: Node) -> Lagrangian:
    if ("lagrangian", gap) not in cells.context.memo:
        cells.context.memo["lagrangian", gap] = Lagrangian(cells, gap)
    return cells.context.memo["lagrangian", gap]


def _by_slopes(goal: Goal) -> Theorem | None:
    gap = goal.context.normal(logic.gap(goal.formula)).node
    if (cells := cells_of(goal.context, gap)) is None:
        return goal.prove(goal.formula)
    lagrangian = _lagrangian(cells, gap)
    for summand, own in itertools.islice(promising(lagrangian), _MAX_TRIES):
        with goal.context.search.share(0.9):
            if found := provided(goal, lagrangian.conditions, functools.partial(_summing, cells, summand, own)):
                return found
    return None


def promising(lagrangian: Lagrangian) -> Iterator[tuple[Node, bool]]:
    """The summands that seem nonnegative, and whether that takes the fact that no term exceeds its sum."""
    seen = []
    for summand in lagrangian.summands():
        if summand not in seen:
            seen.append(summand)
            if lagrangian.cells.seems_pointwise(le(0, summand)):
                yield summand, False
    for summand in seen:
        if lagrangian.cells.seems_pointwise(le(0, summand), own=True):
            yield summand, True


def _summing(guide: Cells, summand: Node, own: bool, goal: Goal) -> Theorem | None:
    cells, context = guide.under(goal.context), goal.context
    given = terms_below_sums(goal, cells, summand) if own else []
    if own and not given:
        return None
    weights = [it for it in (ONE, *map(cells.summand, cells.totals)) if goal.strict]
    weight = next((it for it in weights if guide.sampled(summand + it, own=own).is_positive(summand, it)), None)
    nonzero = goal.strict and 0 not in context.sign(logic.gap(goal.formula)).signs
    if goal.strict and not (weight or nonzero):
        return None
    if (pointwise := cells.proved(goal, le(0, summand), *given)) is None:
        cells.remark_on(le(0, summand))
        return None
    if weight is None or nonzero:
        summed = cells.summed(pointwise)
        spare = context.sign(logic.gap(goal.formula) - logic.gap(summed))  # from outcomes that may be missing
        if spare.direction <= 0:
            return None
        weak = context.conclude(le(*goal.formula.args), Evidence.of(summed) + spare)
        return context.given(weak).check(goal.formula) if nonzero else weak
    # If the sum is not positive, then no term is; so no outcome has any weight.
    denied = context.assuming(logic.denial(goal.formula))
    below = cells.below_sum(pointwise)
    not_positive = denied.check(le(below.conclusion.args[1], 0))
    where_weighty = not_positive and cells.proved(goal, implies(lt(0, weight), lt(0, summand)), *given)
    if not where_weighty or not not_positive:
        return None
    positive = logic.apply(where_weighty, logic.assume(lt(0, weight)))
    evidence = Evidence.sum(map(Evidence.of, (positive, below, not_positive)))
    weightless = from_denial(le(weight, 0), logic.algebra(FALSE, evidence.form, evidence.facts))
    absurd = denied.absurd(cells.summed(weightless))
    return absurd and from_denial(goal.formula, absurd)


def terms_below_sums(goal: Goal, cells: Cells, about: Node) -> list[Theorem]:
    """For the totals and the sums in a term, where the summand is nonnegative."""
    found, entries = [], set(cells.entries(about))
    for total in dict.fromkeys([*cells.totals, *cells.over_range(sums_in(about))]):
        summand = cells.summand(total)
        if set(cells.entries(summand)) <= entries and cells.seems_pointwise(le(0, summand)):
            with goal.context.search.share(0.2):
                nonnegative = cells.proved(goal, le(0, summand))
            if nonnegative:
                value = cells.context.normal(total).node
                below = cells.below_sum(nonnegative)
                found.append(logic.chained(below, cells.context.conclude(make("eq", total, value))))
    return found
