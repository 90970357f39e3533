"""Interval arithmetic on boxes, which are halved until the goal holds on each, or a fact fails there."""

import functools
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from verify.exact import balls
from verify.kernel.evaluation import Evaluator, Unknown, decided
from verify.kernel.syntax import FALSE, Node, implies, le, make, number, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, scanning, solving
from verify.prover.core.context import Context
from verify.prover.core.evidence import NULL, Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.numeric import Numeric
from verify.prover.core.samples import Sample, leaves
from verify.prover.methods.analysis import order, taylor
from verify.prover.methods.analysis.forgetting import essentials

Box: TypeAlias = dict[Node, tuple[fmpq, fmpq]]

_MAX_LEAVES = 10
_FEW = 12
_BEFORE_TAYLOR = 40
_MAX_BOXES = 20_000
_MAX_HALVINGS = 120
_ORDERS = ((3, 16), (7, 600), (12, 3000))  # of Taylor's formula, with the boxes that each may take


class Cut(NamedTuple):
    leaf: Node
    point: fmpq
    below: "Tree"
    above: "Tree"


# A box that is not cut has None if evaluation settles it, and otherwise a bound for Taylor's remainder.
Tree: TypeAlias = Cut | fmpq | None
Bounds: TypeAlias = dict[Node, tuple[Theorem, Theorem]]


class _GiveUp(Exception):
    def __init__(self, *, for_good: bool = False) -> None:
        self.for_good = for_good


def by_few_boxes(goal: Goal) -> Theorem | None:
    return by_boxes(goal, _FEW)


def by_boxes(goal: Goal, most: int = _MAX_BOXES) -> Theorem | None:
    if goal.signs == NULL or (goal.formula is not FALSE and not goal.is_comparison):
        return None
    if goal.context.memo.get(("boxes", goal.formula), 0) >= most or (problem := _Problem.of(goal)) is None:
        return None
    if problem.is_tight_at_a_corner():
        return None
    can_expand = len(problem.bounds) == 1 and goal.is_inequality and most > _FEW
    for degree, limit in ((0, _BEFORE_TAYLOR), *_ORDERS, (0, most)) if can_expand else ((0, most),):
        try:
            expansion = taylor.Expansion.of(goal, degree, *next(iter(problem.bounds.items()))) if degree else None
            if not degree or expansion:
                return problem.proved(expansion, limit)
        except _GiveUp as failure:
            if failure.for_good:
                break
        if goal.context.search.exhausted:
            return None
    goal.context.memo["boxes", goal.formula] = most
    return None


def _box(bounds: Bounds) -> Box:
    return {leaf: (low.conclusion.args[0].data, high.conclusion.args[1].data) for leaf, (low, high) in bounds.items()}


def _bits(box: Box) -> int:
    return 64 + 3 * max(
        (max(0, (high - low).q.bit_length() - (high - low).p.bit_length()) for low, high in box.values())
    )


def enclosure(node: Node, box: Box) -> tuple[arb, arb] | None:
    with balls.precision(_bits(box) if box else 64):
        try:
            found = Evaluator(box).value(node)
        except Unknown:
            return None
        return (arb(found).lower(), arb(found).upper()) if isinstance(found, fmpq) else found


def _bounds(goal: Goal, variables: list[Node]) -> Bounds:
    """Numbers below and above as many of the variables as can be had, if need be through the bounds of others."""
    context, found = goal.context, Bounds()
    for _ in range(2):
        for leaf in variables:
            if leaf not in found and (low := _bound(goal, leaf, -1, found)) and (high := _bound(goal, leaf, 1, found)):
                found[leaf] = low, high
    context.search.spend(len(variables))
    return found


def _bound(goal: Goal, leaf: Node, side: int, others: Bounds) -> Theorem | None:
    context = goal.context

    def formula(value: fmpq) -> Node:
        return le(leaf, value) if side > 0 else le(value, leaf)

    known = context.bound(leaf, side)
    for value in sorted(_guesses(context, leaf, side, _box(others)), key=lambda it: it * side):
        if known and (value - known.value) * side >= 0:
            break
        if context.sign(value - leaf).direction == side:
            return context.check(formula(value))
    return known and (context.known.get(formula(known.value)) or context.conclude(formula(known.value), known.evidence))


def _guesses(context: Context, leaf: Node, side: int, box: Box) -> Iterator[fmpq]:
    for limit in solving.limits(context, leaf):
        if limit.op == "number" or not (ends := enclosure(limit, box)):
            continue
        if (value := scanning.rational(ends[side > 0])) is not None:
            yield scanning.plain_between(*sorted((value, value + side * (abs(value) + fmpq(1, 10**6)) / 1000)))
    for other, ends_of_other in context.bounds.items():
        if other[1] == side and other[0] in solving.limits(context, leaf):
            yield ends_of_other.value


def _is_curved(context: Context, fact: Theorem) -> bool:
    """Whether it says more than a bound on one variable."""
    top = context.normal(logic.gap(fact)).top
    return fact.conclusion.op != "implies" and (top.degree() > 1 or [*top.atoms] != leaves(top.node)[:1])


class _Problem:
    def __init__(self, goal: Goal, bounds: Bounds, premises: list[Theorem]) -> None:
        self.goal, self.bounds, self.premises, self.search = goal, bounds, premises, goal.context.search
        self.conclusion = self._tighter_form() if goal.is_comparison else FALSE
        self.premise = make("and", *(it.conclusion for it in premises))
        self.formula = implies(self.premise, self.conclusion) if premises else self.conclusion
        self.cost = 1 + len(list(subtrees(self.formula))) / 15
        self._left = 0

    @staticmethod
    def of(goal: Goal) -> "_Problem | None":
        context, needed = goal.context, leaves(*goal.polynomial.atoms)
        if not context.facts or len(needed) > _MAX_LEAVES:
            return None
        curved = [it for it in essentials(context) if _is_curved(context, it)]
        related = leaves(
            *needed, *(it.conclusion for it in curved if not needed or it.conclusion.free & goal.polynomial.free)
        )
        if not related or len(related) > _MAX_LEAVES:
            return None
        bounds = _bounds(goal, related)
        if not bounds or not all(leaf in bounds for leaf in needed):
            return None
        premises = [it for it in curved if all(leaf in bounds for leaf in leaves(it.conclusion))]
        used = leaves(*needed, *(it.conclusion for it in premises))
        return _Problem(goal, {leaf: bounds[leaf] for leaf in used}, premises) if used else None

    def is_tight_at_a_corner(self) -> bool:
        """Or undefined there. No halving would help."""
        box = _box(self.bounds)
        truth = Numeric(self.search, self.formula, list(box))
        return not all(truth(*corner) for corner in zip(*box.values(), strict=True))

    def _tighter_form(self) -> Node:
        """The goal as it was written, or its normal form: whichever intervals suit better."""
        box = _box(self.bounds)
        box = {leaf: (low + (high - low) * fmpq(3, 8), low + (high - low) / 2) for leaf, (low, high) in box.items()}

        def looseness(formula: Node) -> arb:
            ends = enclosure(logic.gap(formula), box)
            scale = abs(Sample({leaf: low for leaf, (low, _) in box.items()}).at(logic.gap(formula)))
            return ((ends[1] - ends[0]) / scale).mid() if ends and scale > 0 else arb("inf")

        return min((self.goal.formula, self.goal.reduced), key=looseness)

    def proved(self, expansion: taylor.Expansion | None, most: int) -> Theorem | None:
        self._left = most
        return self._theorem(self._searched(_box(self.bounds), expansion, 0), self.bounds, expansion)

    def _searched(self, box: Box, expansion: taylor.Expansion | None, depth: int) -> Tree:
        self._left -= 1
        self.search.spend(self.cost)
        if self._left < 0 or self.search.exhausted:
            raise _GiveUp
        if truth := decided(self.formula, _bits(box), box):
            return None
        if truth is False or depth > _MAX_HALVINGS:
            raise _GiveUp(for_good=self._fails_in(box))
        if expansion and (remainder := expansion.remainder(*box[expansion.leaf], _bits(box))) is not None:
            return remainder
        if depth % 4 == 3 and self._fails_in(box):
            raise _GiveUp(for_good=True)
        leaf = self._widest(box)
        low, high = box[leaf]
        if low == high:
            raise _GiveUp(for_good=True)
        point = scanning.middle(low, high)
        halves = (box | {leaf: ends} for ends in ((low, point), (point, high)))
        return Cut(leaf, point, *(self._searched(half, expansion, depth + 1) for half in halves))

    def _fails_in(self, box: Box) -> bool:
        self.search.spend(self.cost)
        centre = Sample({leaf: scanning.middle(*ends) if ends[0] < ends[1] else ends[0] for leaf, ends in box.items()})
        if centre.holds(self.formula):
            return False
        self.goal.add_sample(centre)
        return True

    def _widest(self, box: Box) -> Node:
        """The variable whose width costs most."""
        whole = _box(self.bounds)
        shares = {leaf: (high - low) / (whole[leaf][1] - whole[leaf][0] or 1) for leaf, (low, high) in box.items()}
        widest = max(box, key=shares.__getitem__)
        if len(box) == 1 or self.premises or self.conclusion is FALSE:
            return widest

        def least(leaf: Node) -> arb:
            self.search.spend(self.cost)
            low, high = box[leaf]
            ends = enclosure(logic.gap(self.conclusion), box | {leaf: ((low + high) / 2,) * 2})
            return (ends[0] - ends[1]).mid() if ends else arb("-inf")

        return max((leaf for leaf in box if shares[leaf] * 1000 >= shares[widest]), key=least)

    def _theorem(self, tree: Tree, bounds: Bounds, expansion: taylor.Expansion | None) -> Theorem:
        self.search.spend(2)
        if isinstance(tree, Cut):
            cover = order.either_way(tree.leaf, number(tree.point))
            below, above = map(logic.assume, cover.conclusion.args)
            low, high = bounds[tree.leaf]
            halves = ((tree.below, (low, below)), (tree.above, (above, high)))
            return logic.cases(
                cover, *(self._theorem(it, bounds | {tree.leaf: ends}, expansion) for it, ends in halves)
            )
        self.search.spend(self.cost)
        bits = _bits(_box(bounds))
        if tree is not None and expansion:
            return self._as_conclusion(expansion.theorem(*bounds[expansion.leaf], tree, bits))
        theorem = Theorem("evaluate", self.formula, bits, *zip(*bounds.values(), strict=True))
        return logic.apply(theorem, logic.both(*self.premises)) if self.premises else theorem

    def _as_conclusion(self, reduced: Theorem) -> Theorem:
        if reduced.conclusion is self.conclusion:
            return reduced
        return logic.apply(self._reduction, reduced)

    @functools.cached_property
    def _reduction(self) -> Theorem:
        """That the goal follows from its normal form."""
        reduced = logic.assume(self.goal.reduced)
        return logic.discharge(self.goal.reduced, logic.sure(self.goal.by(Evidence.of(reduced))))
