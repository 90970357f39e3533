"""Guesses at a summand whose sum is a given function of sums, and which is nonnegative if that function is tight."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq

from verify.kernel.syntax import ONE, ZERO, Node, mapped, number, substituted
from verify.prover.core.context import Context
from verify.prover.core.polynomials import Polynomial, Quotient, common_bottom, product_of, sum_of
from verify.prover.core.simplex import Vector, nonnegative_weights
from verify.prover.methods.sums.cells import Cells
from verify.prover.methods.sums.naming import derivative, sums_in

_MAX_DENOMINATOR = 10**6


class Moment(NamedTuple):
    """A summand and its sum, in terms of the names."""

    summand: Node
    value: Node


class Lagrangian:
    def __init__(self, cells: Cells, gap: Node) -> None:
        self.cells, self.names, context = cells, cells.names, cells.context
        name, self.gap = self.names.of, self.names.of(gap)
        found = cells.over_range(sums_in(gap))
        self.moments = [Moment(name(cells.summand(it)), name(it)) for it in found]
        entries = {entry for it in found for entry in cells.entries(cells.summand(it))}
        known = [
            it for it in cells.totals if it not in found and not entries.isdisjoint(cells.entries(cells.summand(it)))
        ]
        known = [it for it in known if set(cells.entries(cells.summand(it))) <= entries] or known
        self.totals = [Moment(name(cells.summand(it)), name(context.normal(it).node)) for it in known]
        size = context.normal(cells.high + 1 - cells.low).node
        most = context.bounds.get((size, 1))  # a goal that does not hold the size is tightest where that is largest
        self.count = Moment(ONE, number(most.value) if most and not size.free <= self.gap.free else size)
        slopes = [derivative(self.gap, it.value) for it in self.moments]
        needed = list(dict.fromkeys(condition for _, conditions in slopes for condition in conditions))
        self.conditions = [self.names.restored(it) for it in needed]
        everything = self.names.restored(sum_of([self.gap, *(it.summand for it in (*self.moments, *self.totals))]))
        self.interior: Context = cells.interior(everything, *needed)
        self.slopes = [self._simplified(slope) for slope, _ in slopes]
        self.left_over = self._simplified(self.gap - _combined(self.slopes, [it.value for it in self.moments]))
        self.base = _combined(self.slopes, [it.summand for it in self.moments])

    def _simplified(self, node: Node) -> Node:
        return self.interior.normal(node).node

    def summands(self) -> Iterator[Node]:
        """The simplest first."""
        for guess in itertools.chain(
            self._plain(), self._stationary(), self._centred(), self._between_two(), self._factored()
        ):
            yield self.names.restored(guess)

    def _with(self, multipliers: Sequence[Node], totals: Sequence[Moment]) -> Node:
        return sum_of([self.base, _combined([*map(self._simplified, multipliers)], [it.summand for it in totals])])

    @functools.cached_property
    def _weights(self) -> list[Moment]:
        return [it for it in (*self.totals, self.count) if self.interior.sign(it.value).strict]

    def _plain(self) -> Iterator[Node]:
        """What is left over goes to one total."""
        for total in self._weights[:1] if self.left_over is ZERO else self._weights:
            yield self._with([self.left_over / total.value], [total])

    def _centred(self) -> Iterator[Node]:
        """A sum that is known to vanish, such as Σp·x, has the multiplier that makes the summand level at x = 0."""
        masses = [it.summand for it in self._weights]
        for total in (it for it in self.totals if it.value is ZERO):
            for entry in (it for it in self._entries(total.summand) if it not in masses):
                for start in self._plain():
                    slope = -derivative(start, entry)[0] / derivative(total.summand, entry)[0]
                    multiplier = self._simplified(substituted(slope, {(entry.data, 0): ZERO}))
                    if not self._entries(multiplier):
                        yield start + multiplier * total.summand

    def _factored(self) -> Iterator[Node]:
        """If what is left over is a multiple of a sum, it goes to that sum's terms: S² is then Σ S·term."""
        for moment in self.moments if self.left_over is not ZERO else ():
            left_over = self.interior.normal(self.left_over)
            multiple, rest = left_over.top.divided(Polynomial.atom(moment.value))
            if not rest:
                start = self._with([Quotient(multiple, left_over.bottom).node], [moment])
                yield start
                for first, second in itertools.combinations(self._weights[:3], 2):
                    step = second.summand / second.value - first.summand / first.value
                    level = itertools.islice(self._touching(start, step, (first, second)), 1)
                    yield from (start + amount * step for amount in (*self._fitted(start, step), *level))

    def _stationary(self) -> Iterator[Node]:
        """Where the goal is tight, every term is at its least; so scaling a vector leaves the sum at rest."""
        totals, tight = [*self.totals, self.count], self._where_tight()
        equations = [[*(it.value for it in totals), self.left_over]]
        for entry in dict.fromkeys(name for it in self.totals for name in self._entries(it.summand)):
            rates = [self._rate(it.summand, entry) for it in (*totals, *self.moments)]
            if all(rates):
                moved: list[Node] = [it for it in rates if it]
                row = [*moved[: len(totals)], -_combined(self.slopes, moved[len(totals) :])]
                equations.append([substituted(it, tight) for it in row])
        if len(equations) > 1:
            yield self._with(self._solved(equations), totals)

    def _entries(self, node: Node) -> list[Node]:
        terms = self.names.terms
        return [name for name in terms if name.free <= node.free and self.cells.index.free <= terms[name].free]

    def _where_tight(self) -> dict[tuple[str, int], Node]:
        """The value of a sum in which the goal is linear, at which it is an equation."""
        for slope, moment in sorted(zip(self.slopes, self.moments, strict=True), key=lambda it: -it[1].summand.size):
            if self.interior.sign(slope).strict and not any(moment.value.free <= it.free for it in self.slopes):
                return {(moment.value.data, 0): moment.value - self.gap / slope}
        return {}

    def _rate(self, summand: Node, entry: Node) -> Node | None:
        """How fast the sum grows as a vector is scaled, if that is a combination of the sums at hand."""
        moments, normal = [*self.moments, *self.totals, self.count], self.interior.normal
        rate = normal(entry * derivative(self._simplified(summand), entry)[0])
        if not rate.top:
            return ZERO
        forms = [normal(it.summand) for it in moments]
        for moment, form in zip(moments, forms, strict=True):
            if form.top and not self._entries((ratio := rate * form.inverse()).node):
                return ratio.node * moment.value
        return _as_combination(rate, forms, [it.value for it in moments])

    def relations(self) -> Iterator[Node]:
        """Combinations of the summands that vanish wherever no mass does."""
        moments = sorted(self.moments, key=lambda it: -it.summand.size) + self.totals + [self.count]
        summands = [it.summand for it in moments]
        forms = [self.interior.normal(it) for it in summands]
        for place in range(len(self.moments)):
            if rest := _as_combination(forms[place], forms[place + 1 :], summands[place + 1 :]):
                yield self.names.restored(summands[place] - rest)

    def _solved(self, equations: list[list[Node]]) -> list[Node]:
        """By elimination. An equation that adds nothing is dropped, and an unknown that is left free is 0."""
        pivots: dict[int, list[Node]] = {}

        def reduced(row: list[Node], column: int, by: list[Node]) -> list[Node]:
            return [self._simplified(x - row[column] * y) for x, y in zip(row, by, strict=True)]

        for row in equations:
            for column, pivot in pivots.items():
                row = reduced(row, column, pivot)
            column = next((at for at, it in enumerate(row[:-1]) if self.interior.sign(it).strict), -1)
            if column >= 0:
                row = [self._simplified(it / row[column]) for it in row]
                pivots = {at: reduced(pivot, column, row) for at, pivot in pivots.items()} | {column: row}
        return [pivots[column][-1] if column in pivots else ZERO for column in range(len(equations[0]) - 1)]

    def _between_two(self) -> Iterator[Node]:
        """Any multiple of p − q sums to 0."""
        for pair in itertools.combinations(self._weights[:3], 2):
            first, second = pair
            start = self._with([self.left_over / first.value], [first])
            step = second.summand / second.value - first.summand / first.value
            for amount in itertools.chain(self._fitted(start, step), self._touching(start, step, pair)):
                yield self._with([(self.left_over - amount) / first.value, amount / second.value], pair)

    def _fitted(self, start: Node, step: Node) -> Iterator[Node]:
        """The simplest rational multiple of 1, or of what is left over, that the samples allow."""
        restored = self.names.restored
        sampled = self.cells.sampled(restored(start + step + self.left_over))
        height, error = sampled.values(restored(start))
        for unit in dict.fromkeys([self.left_over, ONE]):
            slope, doubt = sampled.values(restored(unit * step))
            with np.errstate(all="ignore"):
                limits = -(height + 8 * error) / slope
            usable = np.isfinite(limits) & (abs(slope) > 1e6 * doubt)
            low, high = (limits[usable & (slope * side > 0)] for side in (1, -1))
            found = simplest_between(low.max(initial=-1e9), high.min(initial=1e9))
            if found is not None and unit is not ZERO:
                yield number(found) * unit

    def _touching(self, start: Node, step: Node, pair: Sequence[Moment]) -> Iterator[Node]:
        """The multiples at which the summand is level where p = q, or vanishes where one of them does."""
        p, q = (it.summand for it in pair)
        if p.op != "var" or q.op != "var" or set(self._entries(start)) - {p, q}:
            return
        smooth = mapped(self._simplified(start), lambda it, _: not it.free, _without_kink)
        level = -derivative(smooth, p)[0] / derivative(step, p)[0]
        for amount, values in ((level, (ONE, ONE)), (-start / step, (ONE, ZERO)), (-start / step, (ZERO, ONE))):
            yield substituted(amount, {(p.data, 0): values[0], (q.data, 0): values[1]})


def _as_combination(target: Quotient, forms: Sequence[Quotient], terms: Sequence[Node]) -> Node | None:
    """The combination of the terms that has the rational weights by which their forms make up the target."""
    bottom = common_bottom([target, *forms])
    columns: list[Vector] = [{**(form.over(bottom) * sign).terms} for form in forms for sign in (1, -1)]
    weights = nonnegative_weights({**target.over(bottom).terms}, columns)
    if weights is None:
        return None
    return sum_of(number(weight * (-1) ** at) * terms[at // 2] for at, weight in sorted(weights.items()))


def _without_kink(node: Node, args: tuple[Node, ...], _: int) -> Node | None:
    """At its kink, this has the mean of the two slopes."""
    return ZERO if node.op == "abs" else (args[0] + args[1]) / 2 if node.op in ("min", "max") else None


def _combined(coefficients: Sequence[Node], terms: Sequence[Node]) -> Node:
    return sum_of(product_of(pair) for pair in zip(coefficients, terms, strict=True) if pair[0] is not ZERO)


def simplest_between(low: float, high: float) -> fmpq | None:
    def simplest(low: Fraction, high: Fraction) -> Fraction:
        whole = math.floor(low)
        if whole == low or whole + 1 <= high:
            return Fraction(min(max(0, math.ceil(low)), math.floor(high)))
        return whole + 1 / simplest(1 / (high - whole), 1 / (low - whole))

    found = simplest(Fraction(low), Fraction(high)) if low <= high else None
    return None if found is None or found.denominator > _MAX_DENOMINATOR else fmpq(found.numerator, found.denominator)
