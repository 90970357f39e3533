"""Polynomials in one variable: cut between the real roots, until the Bernstein coefficients on each piece agree."""

import math

from flint import fmpq, fmpq_poly

from verify.kernel.syntax import FALSE, Node, number
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, scanning
from verify.prover.core.context import Bound
from verify.prover.core.evidence import NONZERO, NULL, Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import Polynomial
from verify.prover.core.samples import Sample, is_leaf
from verify.prover.methods.analysis import order

_MAX_DEGREE = 150
_MAX_DEPTH = 150


def by_bernstein(goal: Goal) -> Theorem | None:
    """The facts in the same variable are used too: a piece may be closed by showing that one of them fails."""
    atoms = goal.polynomial.atoms
    if goal.formula is FALSE:
        atoms = next((it.polynomial.atoms for it in goal.context.signed if it.polynomial.degree() > 1), ())
    if len(atoms) != 1 or not atoms[0].free or goal.signs == NULL or goal.polynomial.degree() > _MAX_DEGREE:
        return None
    cutter, ends = _Cutter(goal, atoms[0]), [goal.context.bound(atoms[0], side) for side in (-1, 1)]
    if not cutter.facts and goal.polynomial.degree() < 2:
        return None
    if any(end and not end.evidence.strict and cutter.fails_at(end.value) for end in ends):
        return None
    return cutter.proved(ends[0], ends[1], 0)


def _dense(polynomial: Polynomial, atom: Node) -> fmpq_poly:
    return fmpq_poly([it.value for it in polynomial.coefficients(atom)])


class _Cutter:
    def __init__(self, goal: Goal, atom: Node) -> None:
        self.goal, self.atom, self.target = goal, atom, _dense(goal.polynomial, atom)
        facts = (it for it in goal.context.signed if it.polynomial.atoms == (atom,))
        self.facts = [(it, _dense(it.polynomial, atom)) for it in facts if 1 < it.polynomial.degree() <= _MAX_DEGREE]

    def proved(self, low: Bound | None, high: Bound | None, depth: int) -> Theorem | None:
        goal = self.goal
        if found := self._closed(low, high):
            return found
        point = _cut(low and low.value, high and high.value)
        if point is None or depth > _MAX_DEPTH or goal.context.search.exhausted or self.fails_at(point):
            return None
        cover = order.either_way(self.atom, number(point))
        below, above = (Bound(point, Evidence.of(logic.assume(it))) for it in cover.conclusion.args)
        first = self.proved(low, below, depth + 1)
        second = first and self.proved(above, high, depth + 1)
        return first and second and logic.cases(cover, first, second)

    def fails_at(self, point: fmpq) -> bool:
        if any(poly(point) < 0 or (fact.signs == NULL) != (poly(point) == 0) for fact, poly in self.facts):
            return False
        if (self.target(point) > 0) - (self.target(point) < 0) in self.goal.signs:
            return False
        if is_leaf(self.atom):
            self.goal.add_sample(Sample({self.atom: point}))
        return True

    def _closed(self, low: Bound | None, high: Bound | None) -> Theorem | None:
        goal = self.goal
        goal.context.search.spend(1 + (self.target.degree() + sum(it.degree() for _, it in self.facts)) / 4)
        for direction in (1, -1) if goal.signs == NONZERO else (1,):
            shown = _positive(self.target * direction, low, high)
            if shown and (found := goal.by(shown * direction)):
                return found
        for fact, poly in self.facts:
            for direction in (1, -1) if fact.signs == NULL else (1,):
                shown = _positive(poly * -direction, low, high)
                if shown and (zero := shown + fact.evidence() * direction).strict:
                    return logic.from_contradiction(goal.formula, goal.context.conclude(FALSE, zero))
        return None


def _cut(low: fmpq | None, high: fmpq | None) -> fmpq | None:
    if low is not None and high is not None:
        if low >= 1 and high > 16 * low:
            return fmpq((low * high).floor().isqrt())
        return scanning.middle(low, high) if low < high else None
    if low is None:
        return fmpq(0) if high is None else -_cut_above(-high)
    return _cut_above(low)


def _cut_above(low: fmpq) -> fmpq:
    return fmpq(0) if low < 0 else fmpq((low * low).floor() + 1 if low < 1 or low > 2 else 4)


def _positive(poly: fmpq_poly, low: Bound | None, high: Bound | None) -> Evidence | None:
    """As a sum of products of the distances to the ends."""
    degree = poly.degree()
    if low and high and low.value < high.value:
        width = high.value - low.value
        scaled = poly(fmpq_poly([low.value, width])).coeffs()
        weights = fmpq_poly(scaled[::-1])(fmpq_poly([1, 1])).coeffs()
        weights = (weights + [fmpq(0)] * (degree + 1 - len(weights)))[::-1]
        least = min((weight / math.comb(degree, power) for power, weight in enumerate(weights)), default=fmpq(-1))
        if least < 0:
            return None
        spare = ((power, weight - least * math.comb(degree, power)) for power, weight in enumerate(weights))
        terms = (
            low.evidence**it * high.evidence ** (degree - it) * (weight / width**degree)
            for it, weight in spare
            if weight
        )
        return Evidence.sum([Evidence.plain(least), *terms])
    if (end := low or high) is None:
        return None
    weights = poly(fmpq_poly([end.value, 1 if low else -1])).coeffs()
    if not weights or min(weights) < 0:
        return None
    return Evidence.sum(end.evidence**power * weight for power, weight in enumerate(weights) if weight)
