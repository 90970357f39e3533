"""Bounded vectors: a summand that is convex in one lies below its chord, and one that is monotone, between its ends."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from verify.kernel.syntax import ONE, Node, eq, function, le, lt, make, substituted, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, solving
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.methods.citing import citing
from verify.prover.methods.sums.cells import Cells, is_refuted
from verify.prover.methods.sums.isolating import at_bounds, provided
from verify.prover.methods.sums.naming import derivative, sums_in
from verify.prover.methods.sums.scalar_step import scalar_step

_MAX_BOUNDED_SUMS = 8


def by_chords(goal: Goal, cells: Cells) -> Theorem | None:
    entries = [
        it for total in cells.over_range(sums_in(goal.polynomial.node)) for it in cells.entries(cells.summand(total))
    ]
    intervals = {entry: ends for entry in entries if (ends := interval(cells, entry))}
    if not intervals:
        return None
    widths = list(dict.fromkeys(lt(*ends) for ends in intervals.values()))
    return provided(goal, widths, lambda it: _within_chords(it, cells.under(it.context), intervals))


def by_total_variation(goal: Goal, cells: Cells) -> Theorem | None:
    """Two means of a bounded vector differ by at most its range times the total variation."""
    context, present = goal.context, sums_in(goal.polynomial.node)
    laws = [cells.summand(it) for it in cells.totals]
    entries = dict.fromkeys(entry for it in cells.over_range(present) for entry in cells.entries(cells.summand(it)))
    for x, (p, q) in itertools.product(entries, itertools.permutations(laws, 2)):
        if x in laws or (ends := interval(cells, x)) is None:
            continue
        mean, other = (context.normal(cells.total(it * x)).node for it in (p, q))
        if mean not in present or other not in present:
            continue
        low, high = ends
        apart = (high - low) / 2 * make("abs", p - q)
        if pointwise := cells.proved(goal, le((p - q) * (x - (low + high) / 2), apart)):
            summed = cells.summed(pointwise)
            upper = context.normal(logic.gap(summed) + mean).node
            if found := at_bounds(goal, [(mean, context.conclude(le(mean, upper), Evidence.of(summed)))]):
                return found
    return None


def by_hoeffding(goal: Goal, cells: Cells) -> Theorem | None:
    """The mean of the exponential of a bounded vector, where the goal has room for a Gaussian's."""
    laws = [cells.summand(it) for it in cells.totals]
    for total in cells.over_range(sums_in(goal.polynomial.node)):
        entries = cells.entries(summand := cells.summand(total))
        if len(entries) == 2 and any(it.op == "exp" for it in subtrees(summand)):
            for p, x in itertools.permutations(entries):
                if p in laws and p.op == "var" and (ends := interval(cells, x)):
                    return _as_generating_function(goal, cells, total, p, x, ends)
    return None


def _as_generating_function(
    goal: Goal, cells: Cells, total: Node, p: Node, x: Node, ends: tuple[Node, Node]
) -> Theorem | None:
    """The summand should be a multiple of p·exp(t·x)."""
    context, names, summand = goal.context, cells.names, cells.summand(total)
    named, interior = names.of(summand), cells.interior(summand)
    rate = interior.normal(derivative(named, names.of(x))[0] / named).node
    scale = interior.normal(named / names.of(p * make("exp", rate * x))).node
    t, scale = names.restored(rate), names.restored(scale)
    if cells.index.free <= t.free | scale.free or cells.low is not ONE or not (positive := context.check(lt(0, scale))):
        return None
    if (same := cells.proved(goal, eq(summand, scale * (p * make("exp", t * x))))) is None:
        return None

    def use(bound: Theorem) -> Theorem | None:
        upper = context.normal(scale * bound.conclusion.args[1]).node
        at_upper = solving.replaced(goal.reduced, total, upper)
        if is_refuted(context, at_upper):
            return None
        evidence = Evidence.of(cells.summed(same)) + Evidence.of(positive) * Evidence.of(bound)
        return at_bounds(goal, [(total, context.conclude(le(total, upper), evidence))])

    vectors = {"p": function(cells.index, p), "x": function(cells.index, x)}
    return citing(goal, "hoeffding", use, S=cells.high, a=ends[0], b=ends[1], t=t, **vectors)


def interval(cells: Cells, entry: Node) -> tuple[Node, Node] | None:
    ends: dict[int, Node] = {}
    for formula in (fact.conclusion for fact in cells.facts if fact.conclusion.op in ("le", "lt")):
        for place, side in enumerate(formula.args):
            other = formula.args[1 - place]
            if not cells.index.free <= other.free and side is entry:
                ends.setdefault(1 - place, other)
            elif not cells.index.free <= other.free and side.op == "abs" and side.args[0] is entry and not place:
                ends = {0: -other, 1: other}
    return (ends[0], ends[1]) if len(ends) == 2 else None


def _within_chords(goal: Goal, cells: Cells, intervals: dict[Node, tuple[Node, Node]]) -> Theorem | None:
    context, totals = goal.context, cells.over_range(sums_in(goal.polynomial.node))
    facts, bounds = list[Theorem](), list[tuple[Node, Theorem]]()
    for total in totals:  # the list grows by the sums that the bounds bring in
        summand, chords = cells.summand(total), 0
        for bound, is_chord in _bounds(cells, summand, intervals):
            formulas = [it for it in (le(summand, bound), le(bound, summand)) if cells.seems_pointwise(it)]
            if len(formulas) != 1 or (chords and not is_chord):
                continue
            with context.search.share(0.4):
                pointwise = cells.proved(goal, formulas[0])
            if pointwise:
                summed = cells.summed(pointwise)
                sides = [
                    total if it is summand else context.normal(whole).node
                    for it, whole in zip(formulas[0].args, summed.conclusion.args, strict=True)
                ]
                theorem = context.conclude(le(*sides), Evidence.of(summed))
                bounds += [(total, theorem)] * is_chord
                facts += [theorem] * (not is_chord)
                chords += is_chord
                totals += [it for it in sums_in(*sides) if it not in totals][: _MAX_BOUNDED_SUMS - len(totals)]
    if not bounds and not facts:
        return None
    return scalar_step(goal, cells, facts, lambda: bounds)


def _bounds(cells: Cells, summand: Node, intervals: dict[Node, tuple[Node, Node]]) -> Iterator[tuple[Node, bool]]:
    """Terms that may lie on one side of the summand, and whether each is a chord."""
    names = cells.names
    bounded = [(entry, *intervals[entry]) for entry in cells.entries(summand) if entry in intervals]

    def at(node: Node, entry: Node, end: Node) -> Node:
        return names.restored(substituted(names.of(node), {(names.of(entry).data, 0): end}))

    for entry, low, high in bounded:
        first, last = at(summand, entry, low), at(summand, entry, high)
        yield first + (last - first) * (entry - low) / (high - low), True
        yield from ((first, False), (last, False))
    if len(bounded) == 2:  # the planes through three corners, which for a product are McCormick's bounds
        (x, *xs), (y, *ys) = bounded
        for a, b in ((a, b) for a in xs for b in ys):
            yield at(summand, x, a) + at(summand, y, b) - at(at(summand, x, a), y, b), False
