"""The exponential tilt of π: the largest mean that a budget buys, and the least budget that a mean needs.

Any tilt θ > 0 bounds the answer on both sides: on one by Donsker and Varadhan's inequality, and on the other by a law
that is feasible. So the search for θ needs no trusting.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, arb_poly, ctx

from verify.asf.space import Satisfactions
from verify.asf.units import surely
from verify.errors import Undecided
from verify.exact import balls
from verify.exact.functions import computed, log, number
from verify.exact.terms import Term
from verify.generators.roots import enclose_root

_GUARD_BITS = 64


def largest_mean(space: Satisfactions, budget: Term) -> Term:
    """The largest E V over the laws within a KL divergence of π of `budget` nats."""
    if not budget.closed:  # a computed value is a constant, so it would hide the variable
        raise Undecided("the largest mean takes a number, not a variable")
    blind = space.total / space.size
    if space.highest == blind or budget.exact == 0:
        return number(blind)
    if surely(budget >= -log(space.tail(space.highest))):
        return number(space.highest)

    def enclosure() -> arb:
        bits, mean = ctx.prec, balls.ball(blind)
        by_pinsker = balls.ball(space.highest) * (budget.ball().abs_upper() / 2).sqrt()
        if not budget.ball() > 0 or by_pinsker < mean * arb(2) ** -bits:
            return mean.union(mean + by_pinsker)
        with balls.precision(bits + 2 * _GUARD_BITS + _leading_zeros(budget.ball())):
            family, allowed, mean = _Family(space), budget.ball(), balls.ball(blind)
            tilt = family.solve(lambda tilt: tilt.divergence - allowed, bits)
            # The divergence is convex, so this mixture of the tilt and π is within the budget.
            share = allowed / tilt.divergence.max(allowed)
            return (mean + share * (tilt.mean - mean)).union((allowed + tilt.log_norm) / tilt.theta)

    return computed(enclosure)


def least_budget(space: Satisfactions, mean: Fraction) -> Term:
    """The least KL divergence from π, in nats, of a law with at least this mean."""
    blind = space.total / space.size
    if mean <= blind:
        return number(0)
    if mean > space.highest:
        return number(math.inf)
    certainty = -log(space.tail(space.highest))
    if mean == space.highest:
        return certainty

    def enclosure() -> arb:
        bits = ctx.prec
        lost = sum(_leading_zeros(balls.ball(gap / space.highest)) for gap in (mean - blind, space.highest - mean))
        with balls.precision(bits + 2 * _GUARD_BITS + 2 * lost):
            wanted = balls.ball(mean)
            tilt = _Family(space).solve(lambda tilt: tilt.mean - wanted, bits)
            # A tilt that falls short is mixed with the highest level.
            share = (wanted - tilt.mean).max(arb(0)) / (balls.ball(space.highest) - tilt.mean.min(wanted))
            return (tilt.theta * wanted - tilt.log_norm).union((1 - share) * tilt.divergence + share * certainty.ball())

    return computed(enclosure)


@dataclass(frozen=True)
class _Tilt:
    """The law proportional to π(v)·exp(θv)."""

    theta: arb
    log_norm: arb
    mean: arb

    @property
    def divergence(self) -> arb:
        return self.theta * self.mean - self.log_norm


class _Family:
    """The tilts of π at the precision at which it is made. The normaliser is a polynomial in exp(θ·spacing)."""

    def __init__(self, space: Satisfactions) -> None:
        masses = space.law_balls()
        lowest, highest = min(masses), max(masses)
        spacing = math.gcd(*(steps - lowest for steps in masses))
        self._norm = arb_poly([masses.get(steps, 0) for steps in range(lowest, highest + 1, spacing)])
        self._slope = self._norm.derivative()
        self._spacing, self._lowest = balls.ball(spacing * space.step), balls.ball(lowest * space.step)
        self._bits = ctx.prec

    def solve(self, excess: Callable[[_Tilt], arb], bits: int) -> _Tilt:
        """A tilt, θ ≥ 0, near the root of an increasing function."""

        def at_rate(rate: arb) -> arb:
            with balls.precision(self._bits):
                return excess(self._at(rate.mid()))

        with balls.precision(bits + _GUARD_BITS // 2):
            root = enclose_root(at_rate, lambda: arb(0), lambda: arb("inf"))
        return self._at(root.mid() if root.is_finite() else arb(self._bits))

    def _at(self, rate: arb) -> _Tilt:
        theta, growth = rate / self._spacing, rate.exp()
        norm = self._norm(growth)
        mean = self._lowest + self._spacing * growth * self._slope(growth) / norm
        return _Tilt(theta, norm.log() + theta * self._lowest, mean)


def _leading_zeros(positive: arb) -> int:
    mantissa, exponent = positive.mid().man_exp()
    return max(0, -int(exponent) - int(mantissa).bit_length())
