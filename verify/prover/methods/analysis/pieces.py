"""One variable: cut the line at ties and near hard ends. Each piece is monotone from an end, or has room to spare.

An end is hard if it is infinite, or if the inequality is tight or undefined there.
"""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from flint import arb, fmpq

from verify.kernel.syntax import Node, lt, make, number
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, scanning, solving
from verify.prover.core.goals import Goal
from verify.prover.core.numeric import Numeric, sign
from verify.prover.core.samples import Sample, leaves
from verify.prover.methods.analysis import anchors, boxes, extremes, monotone, substitution, ties
from verify.prover.methods.analysis.forms import Form, difficulty, forms, grouped
from verify.prover.methods.analysis.monotone import Plan

_BITS = 256
_MAX_DIPS = 4
_ENOUGH_POINTS = 3
_FEW_RATES = 2
_BRIEFLY = 600  # steps for a search by monotonicity, where Taylor's formula is the surer way
_NEARLY = fmpq(1, 10**30)
_FAR = (fmpq(10**8), fmpq(10**16))


class Mark(NamedTuple):
    """A number in closed form, with the goal's value there."""

    node: Node
    position: fmpq
    height: arb

    @property
    def tie(self) -> bool:
        return self.height.is_finite() and not sign(self.height)


def by_pieces(goal: Goal) -> Theorem | None:
    variables = leaves(*goal.polynomial.atoms)
    if len(variables) != 1 or len(goal.polynomial.atoms) == 1 == (goal.polynomial.atoms[0] is variables[0]):
        return None
    if not monotone.smooth_leaves(goal):
        return None
    return _Line(goal, variables[0]).proved()


class _Line:
    def __init__(self, goal: Goal, leaf: Node) -> None:
        self.goal, self.leaf, self.context = goal, leaf, goal.context
        self.gap = self._curve(goal.polynomial.node)
        self.ends = {side: self._end(side) for side in (-1, 1)}
        low, high = (end.position if end else None for end in self.ends.values())
        self.grid = scanning.grid(low, high)
        facts = [it.theorem.conclusion for it in self.context.facts if leaves(it.theorem.conclusion) == [leaf]]
        self.allowed = self._curve(make("and", *facts))
        self.heights = {point: self.gap(point) for point in self.grid}
        needs_facts = not all(it.is_finite() and not it < 0 for it in self.heights.values())
        self.points = [point for point in self.grid if not needs_facts or self.allowed(point) is not False]

    @property
    def _is_stubborn(self) -> bool:
        """Whether derivatives are slow to simplify it: it has waves, or many exponentials beside the leaf itself."""
        polynomial = self.goal.polynomial
        if extremes.waves(polynomial):
            return None not in self.ends.values()
        rates = grouped(polynomial, [it for it in polynomial.atoms if it.op == "exp" and it.free])
        return sum(it.degree(self.leaf) > 1 for it in rates.values()) > 1 and len(rates) > _FEW_RATES

    def _curve(self, node: Node) -> Callable[..., Any]:
        return functools.partial(Numeric(self.context.search, node, [self.leaf]), bits=_BITS)

    def _marks(self, nodes: list[Node]) -> list[Mark]:
        found = []
        for node in nodes:
            value = self._curve(node)(0) if not node.free else arb("nan")
            if (position := node.data if node.op == "number" else scanning.rational(value)) is not None:
                found.append(Mark(node, position, self.gap(value)))
        return found

    def _end(self, side: int) -> Mark | None:
        candidates = solving.limits(self.context, self.leaf)
        if any(it.free for it in candidates) or not candidates:
            candidates = [*candidates, number(0)]
        bounds = [it for it in self._marks(candidates) if self.context.sign(it.node - self.leaf).direction == side]
        return min(bounds, key=lambda it: side * it.position, default=None)

    def _is_inside(self, mark: Mark) -> bool:
        return all(end is None or side * (end.position - mark.position) > _NEARLY for side, end in self.ends.items())

    @functools.cached_property
    def slopes(self) -> list[tuple[Form, Callable[[fmpq | arb], arb]]]:
        """Each form with its derivative."""
        found = forms(self.context, self.goal.polynomial, self.leaf)
        return [(form, self._curve(solving.slope_of(form.value, self.leaf))) for form in found]

    def proved(self) -> Theorem | None:
        heights = [self.heights[point] for point in self.points]
        for point, height in zip(self.points, heights, strict=True):
            if height < 0:
                self._fails_at(point)
                return None
        if not self.points:
            return None
        marks = self._marks(anchors.near(self.goal, self.leaf))
        if not any(it.tie for it in marks) and not self._hard_sides():
            with self.context.search.share(0.3):
                if found := boxes.by_few_boxes(self.goal):
                    return found
        swings = bool(extremes.waves(self.goal.polynomial)) and None in self.ends.values()
        if swings and (self.goal.strict or not self._plans(marks)):
            return self._beyond_the_waves()
        if not (plans := self._plans(marks)):
            bottoms = self._bottoms(heights, marks)
            if (failure := next((it for it in bottoms if self.gap(it) < 0), None)) is not None:
                self._fails_at(failure)
                return None
            marks += self._closed_forms(bottoms)
            plans = self._plans(marks)
        is_roomy = not self._hard_sides() and not any(it.tie for it in marks)
        with self.context.search.share(0.8, at_most=_BRIEFLY if is_roomy or self._is_stubborn else math.inf):
            if found := monotone.by_best_plan(self.goal, plans, simpler=True):
                return found
        if self.context.search.exhausted:
            return None
        with self.context.search.share(0.8 if plans else 1):
            found = self._beyond_the_waves() if swings else self._by_cutting(marks)
        return found or monotone.by_best_plan(self.goal, plans, simpler=False)

    def _beyond_the_waves(self) -> Theorem | None:
        """Cut where the waves have become too small to matter, and leave the far side to their envelope."""
        side = 1 if self.ends[1] is None else -1
        far = self.context.assuming(lt(0, side * self.leaf))
        if (found := extremes.envelope(far, self.goal.polynomial)) is None:
            return None
        lower = self._curve(found[0].node)
        calm = list(itertools.takewhile(lambda it: it * side > 0 and not lower(it) <= 0, self.grid[::-side]))
        if len(calm) < _ENOUGH_POINTS or len(calm) == len(self.grid):
            return None
        return self._cut(number(side * (calm[-1] * side).ceil()))

    def _fails_at(self, point: fmpq) -> None:
        """Tell the other methods, and the search for a witness."""
        self.goal.add_sample(Sample({self.leaf: point}))

    def _plans(self, marks: list[Mark]) -> list[Plan]:
        plans = []
        for mark in marks:
            if not mark.height.is_finite() or mark.height < 0:
                continue
            on_the_way = [(mark.position * 3 + it) / 4 for it in (self.points[0], self.points[-1])]
            points = [*self.points[1::3], *self.points[2::3], *self.points[::3], *on_the_way]
            for form, slope in self.slopes:
                if any(slope(it) * (it - mark.position) < 0 for it in points):
                    continue
                if slope(self._curve(mark.node)(0)).is_finite():
                    plans.append(Plan(self.leaf, form, mark.node, mark.tie))
        return plans

    def _bottoms(self, heights: list[arb], marks: list[Mark]) -> list[fmpq]:
        """The local minima, other than the ties that are known."""
        slope, found = self._curve(solving.slope_of(self.goal.polynomial.node, self.leaf)), []
        for low, high in scanning.dips(self.points, heights)[:_MAX_DIPS]:
            if not any(it.tie and low <= it.position <= high for it in marks):
                found.append(scanning.zero_between(lambda point, _: slope(point), low, high))
        return [it for it in found if it is not None and self.allowed(it)]

    def _closed_forms(self, bottoms: list[fmpq]) -> list[Mark]:
        nodes = [number(it) for it in map(scanning.recognised, bottoms) if it is not None]
        if len(nodes) < len(bottoms):
            nodes += anchors.far(self.goal, self.leaf)
        return [
            it
            for it in self._marks(nodes)
            if any(abs(it.position - bottom) < 1e20 * arb(_NEARLY) for bottom in bottoms)
        ]

    def _hard_sides(self) -> list[int]:
        return [side for side, end in self.ends.items() if end is None or not end.height > 0]

    def _by_cutting(self, marks: list[Mark]) -> Theorem | None:
        if tie := next((it for it in marks if it.tie and self._is_inside(it)), None):
            return self._cut(tie.node)
        for side in self._hard_sides():
            outermost = self.points[-1 if side > 0 else 0]
            if beyond := [point for point in self.grid[::side] if (point - outermost) * side > 0]:
                return self._cut(
                    number(scanning.plain_between(*sorted(beyond[:2]))) if beyond[1:] else number(beyond[0])
                )
            ways = (self._near_end, self._near_tie)
            first, second = ways[::-1] if self._is_stubborn else ways
            with self.context.search.share(0.8):
                found = first(side)
            return found or second(side)
        return boxes.by_boxes(self.goal)

    def _cut(self, point: Node) -> Theorem | None:
        return self.goal.by_cases(logic.law("order", self.leaf, point))

    def _near_tie(self, side: int) -> Theorem | None:
        """By Taylor's formula, for as far as the first derivative that does not vanish keeps its sign."""
        end = self.ends[side]
        if end is None or not end.tie:
            return None
        position, points = self._curve(end.node)(0), self.points[::-side]
        if (derivatives := ties.flat_derivatives(self.goal, self.leaf, lambda it: self._curve(it)(position))) is None:
            return None
        last = self._curve(derivatives[-1])
        if (cut := self._reach([sign(last(it)) for it in points], points, (-side) ** (len(derivatives) - 1))) is None:
            return None
        return self._with_piece(side, cut, lambda it: ties.from_tie(it, self.leaf, derivatives, end.node, number(cut)))

    def _near_end(self, side: int) -> Theorem | None:
        """Towards a tie a form has to fall, and towards any other hard end it has to rise."""
        end = self.ends[side]
        tie = end if end and end.tie else None
        ranked = sorted(self.slopes, key=lambda it: difficulty(self.context, it[0], self.leaf))
        options = []
        for form, slope in ranked:
            points = self.points[::-side]
            cut = self._reach([sign(slope(it)) for it in points], points, -side if tie else side)
            if cut is not None and (tie is None or slope(self._curve(tie.node)(0)).is_finite()):
                options.append((form, cut))
        if end is None and (not options or options[0][0] is not ranked[0][0]) and self._levels_off(ranked[0][0], side):
            with self.context.search.share(0.9):
                if found := self._by_reciprocal(side):
                    return found
        for form, cut in options[:2]:
            plan = Plan(self.leaf, form, tie.node if tie else number(cut), tie is not None)
            with self.context.search.share(0.9):
                if found := self._with_piece(side, cut, functools.partial(monotone.from_anchor, plan=plan)):
                    return found
        return None

    def _reach(self, signs: list[int], points: list[fmpq], wanted: int) -> fmpq | None:
        """A plain point, well within the stretch from the first point on which the sign is the wanted one."""
        length = next((place for place, it in enumerate(signs) if it == -wanted), len(signs))
        if length < _ENOUGH_POINTS or wanted not in signs[:length]:
            return None
        last = min(length - 1, len(points) // 2 + 2)
        if (
            last == length - 1
            and 1 / fmpq(3) < abs((points[last] - points[last - 1]) / (points[last - 1] - points[last - 2])) < 3
        ):
            last -= 1
        return scanning.plain_between(*sorted((points[last], (points[last] * 3 + points[last - 1]) / 4)))

    def _with_piece(self, side: int, cut: fmpq, on_piece: Callable[[Goal], Theorem | None]) -> Theorem | None:
        goal = self.goal
        cover = logic.law("order", self.leaf, cut) if side < 0 else logic.law("order", cut, self.leaf)

        def in_case(case: Theorem) -> Theorem | None:
            if case.conclusion.op == "lt":
                return goal.using(case)
            piece = goal.context.given(case)
            return piece.check(goal.formula) or on_piece(Goal(piece, goal.formula, goal.depth + 1))

        return logic.by_cases(cover, in_case)

    def _levels_off(self, form: Form, side: int) -> bool:
        near, far = (self._curve(form.value)(side * it) for it in _FAR)
        return abs(far) < 1.5 * abs(near)

    def _by_reciprocal(self, side: int) -> Theorem | None:
        evidence = self.context.sign(self.leaf)
        if evidence.strict:
            return substitution.reciprocal(self.goal, self.leaf)
        return self._cut(number(side))
