"""Tails for whole arrays, never on the unsafe side.

A closed form or Newton's method proposes each value, and floats with error bounds then certify it. What they cannot
certify is found again by bisection, and what still fails goes to Arb.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial

import numpy as np
import sympy
from numpy.typing import ArrayLike, NDArray

from verify.errors import InputError
from verify.exact.masks import has_mask, keeping_mask
from verify.exact.quantity import enclose
from verify.generators import reading
from verify.generators.algebra import R, term_of
from verify.generators.floats import Array, bisect, nearest_float, on_arrays
from verify.generators.model import Generator
from verify.generators.rounding import ROUNDOFF, UNDERFLOW
from verify.generators.sides import Side
from verify.generators.tail_formulas import INFO, Q

TOLERANCE = 1e-12

_MARGIN = 0.2 * TOLERANCE  # how far an estimate is moved toward safety
_WIDTH = 0.5 * TOLERANCE  # how far back the root must lie; the rest is left for the rounding of that check
_NEARLY_NULL = 1e-30  # stands in for a mass of 0 in an estimate
_BLOCK = 1 << 15  # small enough that the temporaries stay in the cache


def tail_fast(generator: str | Generator, q: ArrayLike, info: ArrayLike, lower: bool = False) -> Array:
    """`tail` for arrays that broadcast together, in float64: never below the upper tail, nor above the lower.

    The result is within 10⁻¹²·max(P, q) of the exact tail at inputs one float further toward safety. It is masked
    where `q` or `info` is.
    """
    if has_mask(q) or has_mask(info):
        return keeping_mask(partial(tail_fast, generator, lower=lower), q, info)
    found = reading.for_result(generator)
    q, info = _checked(q, info)
    # The tail is monotone in q and I, so this move makes it safe whether a float means its bits or its decimal.
    shape, q, info = q.shape, _next_float(q.ravel(), -1 if lower else 1, 1), _next_float(info.ravel(), 1, np.inf)
    result, pending = np.empty(q.shape), np.arange(q.size)
    with np.errstate(all="ignore"):
        # Each method takes only what those before it left, gathered again into full blocks.
        for method in _METHODS if _fits_floats(found) else [_Tails.by_enclosure]:
            left = [pending[:0]]
            for start in range(0, pending.size, _BLOCK):
                block = pending[start : start + _BLOCK]
                chosen = slice(start, start + _BLOCK) if pending.size == q.size else block  # a slice needs no copy
                result[chosen] = values = method(_Tails(found, q[chosen], info[chosen], bool(lower)))
                left.append(block[np.isnan(values).nonzero()[0]])
            pending = np.concatenate(left)
    return result.reshape(shape)[()]


def _checked(q: ArrayLike, info: ArrayLike) -> tuple[Array, Array]:
    try:
        if np.iscomplexobj(q) or np.iscomplexobj(info):
            raise TypeError("one is complex")
        q, info = np.broadcast_arrays(np.asarray(q, dtype=np.float64), np.asarray(info, dtype=np.float64))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"q and info must be arrays of real numbers that broadcast together: {error}") from None
    for name, values, top, rule in (("q", q, 1, "be from 0 to 1"), ("info", info, np.inf, "be 0 or more")):
        if not (valid := (values >= 0) & (values <= top)).all():
            place = np.unravel_index(np.argmin(valid), values.shape)
            raise InputError(f"{name} must {rule}, but {name}{[*map(int, place)] or ''} is {values[place]}")
    return q, info


def _next_float(x: Array, direction: int, top: float) -> Array:
    """The neighbouring floats, except that 0 and `top` stay."""
    return ((x + 0.0).view(np.int64) + direction * ((x > 0) & (x < top))).view(np.float64)


@lru_cache(maxsize=64)
def _fits_floats(generator: Generator) -> bool:
    """Whether every constant in f is far from overflow and underflow."""
    parts = [part for piece in generator.pieces for part in (piece.low, piece.f, piece.high_slope)]
    constants = {node for part in parts for node in sympy.preorder_traversal(part) if not node.has(R)}
    sizes = [abs(term_of(constant)) for constant in constants]
    return all(size.infinite or size.exact == 0 or 1e-100 < nearest_float(size) < 1e100 for size in sizes)


@lru_cache(maxsize=64)
def _sides(generator: Generator, lower: bool) -> tuple[Side, Side]:
    # A ratio near 0 needs its own digits only if P is near 0 with it.
    return Side(generator.pieces, 1, far=2.0**16), Side(generator.pieces, -1, far=2.0**-5 if lower else 0)


@lru_cache(maxsize=64)
def _closed_form(generator: Generator, lower: bool) -> Callable[..., Array] | None:
    formula = generator.tails[lower].value
    return None if formula is None else on_arrays(formula, Q, INFO)


class _Tails:
    """A block of problems. P moves a step of mass to the `gaining` outcome from the `losing` one.

    A method returns NaN for each problem that it has not settled.
    """

    def __init__(self, generator: Generator, q: Array, info: Array, lower: bool) -> None:
        self.generator, self.q, self.info, self.lower = generator, q, info, lower
        self.direction, self.end = (-1, 0.0) if lower else (1, 1.0)
        self.gaining, self.losing = (1 - q, q) if lower else (q, 1 - q)

    @property
    def above(self) -> Side:
        return _sides(self.generator, self.lower)[0]

    @property
    def below(self) -> Side:
        return _sides(self.generator, self.lower)[1]

    def at_ends(self) -> Array:
        saturated = (self.saturation() <= self.info) | (self.losing == 0) | (self.info == np.inf)
        result = self.end + 0.0 / saturated  # NaN where false, and much quicker than `np.where` on a ragged mask
        slope = self.generator.floats.slope_at_infinity
        if slope > 0 and not self.gaining.all():
            stuck = (self.gaining == 0) & ((self.info == 0) | (slope == np.inf)) & (self.info < np.inf)
            result[stuck] = 1 - self.end
        if self.generator.strictly_convex and not self.info.all():
            np.copyto(result, self.q, where=self.info == 0)
        return result

    def by_first_estimate(self) -> Array:
        closed_form = _closed_form(self.generator, self.lower)
        return self.certified(closed_form(self.q, self.info) if closed_form else self.newton(3, 1))

    def by_newton(self, steps: int) -> Array:
        return self.certified(self.newton(0, steps))

    def by_bisection(self) -> Array:
        end = np.full(self.q.shape, self.end)
        if self.lower:
            root, _ = bisect(lambda p: self.divergence(p) <= self.info, end, self.q)
        else:
            _, root = bisect(lambda p: ~(self.divergence(p) <= self.info), self.q, end)
        result, scale = np.full(root.shape, np.nan), np.maximum(root, self.q)
        for margin in (root * _MARGIN, root * 100 * _MARGIN, scale * _MARGIN, scale * 2 * _MARGIN):
            p = np.clip(root + self.direction * np.minimum(margin, scale * 2 * _MARGIN), 0, 1)
            result = np.where(np.isnan(result), self.accepted(p, self.is_safe(p), scale * _WIDTH), result)
        return result

    def by_enclosure(self) -> Array:
        bounds = []
        for q, info in zip(self.q.tolist(), self.info.tolist(), strict=True):
            tail = enclose(
                self.generator.tail(Fraction(q), "inf" if info == np.inf else Fraction(info), self.lower), 17
            )
            bound = float(tail.lower if self.lower else tail.upper)
            bounds.append(bound if tail.exact in (0, 1) else math.nextafter(bound, self.end))
        return _next_float(np.clip(bounds, 0, 1), self.direction, 1)

    def certified(self, estimate: Array) -> Array:
        p = np.clip(estimate * (1 + self.direction * _MARGIN), 0, 1)
        return self.accepted(p, self.is_safe(p), p * _WIDTH)

    def accepted(self, p: Array, safe: NDArray[np.bool_], width: Array) -> Array:
        """p, one float further out, where it is safe and the root is within `width` of it."""
        inner = p - self.direction * width
        close = (self.direction * (inner - self.q) <= 0) | (self.divergence(inner) <= self.info)
        result = _next_float(p, self.direction, 1)
        result[~(safe & close)] = np.nan
        return result

    def is_safe(self, p: Array) -> NDArray[np.bool_]:
        """Whether d_f(p‖q) > I is certain, so that the tail lies between q and p."""
        bound = self._total(p, Side.lower_bound) * (1 - 16 * ROUNDOFF) - UNDERFLOW
        return (bound > self.info) | (p == self.end)

    def saturation(self) -> Array:
        """The divergence at a P that is within the tolerance of its end."""
        nearly_empty = self.generator.floats.f(1e-290 if self.lower else 0.1 * _WIDTH)
        return self._gain(self.losing, Side.value) + self.losing * nearly_empty

    def divergence(self, p: Array) -> Array:
        return self._total(p, Side.value)

    def _total(self, p: Array, f: Callable[[Side, Array, Array], Array]) -> Array:
        step, left = (self.q - p, p) if self.lower else (p - self.q, 1 - p)
        return self._gain(step, f) + self.losing * f(self.below, step / self.losing, left / self.losing)

    def _gain(self, step: Array, f: Callable[[Side, Array, Array], Array]) -> Array:
        x = step / self.gaining
        gain = self.gaining * f(self.above, x, 1 + x)
        if self.gaining.all():
            return gain
        return np.where(self.gaining == 0, step * self.generator.floats.slope_at_infinity, gain)

    def newton(self, coarse_steps: int, steps: int) -> Array:
        """Newton's method on the log-odds of d/d_max against those of the step, which is nearly a line at both ends.

        The coarse steps are taken in single precision, at half the cost.
        """
        per_saturation = 1 / self.saturation()
        target = self.info / (1 - self.info * per_saturation)
        gaining = self.gaining if self.gaining.all() else np.where(self.gaining == 0, _NEARLY_NULL, self.gaining)
        problem = (gaining, self.losing, per_saturation, target)
        coarse = [array.astype(np.float32) for array in problem] if coarse_steps else list(problem)
        odds = self._first_odds(*coarse)
        for _ in range(coarse_steps):
            odds = self._newton_step(odds, *coarse)
        least = 0.1 * _MARGIN * self.q / self.losing
        for _ in range(steps):
            odds = self._newton_step(np.maximum(odds, least), *problem)
        return self.q / (1 + odds) if self.lower else self.q + self.losing * (odds / (1 + odds))

    def _first_odds(self, gaining: Array, losing: Array, _: Array, target: Array) -> Array:
        """As if f were its parabola at 1."""
        curvature = float(self.generator.floats.curvature(1.0))
        share = np.sqrt(target / losing) * np.sqrt(gaining * (2 / curvature if 0 < curvature < np.inf else 1))
        return share * (1 + share)

    def _newton_step(self, odds: Array, gaining: Array, losing: Array, per_saturation: Array, target: Array) -> Array:
        left = 1 / (1 + odds)
        share = odds * left
        step = share * losing
        x = step / gaining
        up, up_slope = self.above.value_and_slope(x, 1 + x)
        down, down_slope = self.below.value_and_slope(share, left)
        divergence = gaining * up + losing * down
        room = 1 - divergence * per_saturation
        change = np.log(target * room / divergence) * room * divergence / ((up_slope - down_slope) * step * left)
        # The cap also moves on from a flat stretch of f, where the change is NaN.
        return np.fmin(odds * np.exp(change), 4 + odds * (16 + odds))


_METHODS: tuple[Callable[[_Tails], Array], ...] = (
    _Tails.at_ends,
    _Tails.by_first_estimate,
    partial(_Tails.by_newton, steps=6),
    partial(_Tails.by_newton, steps=18),
    _Tails.by_bisection,
    _Tails.by_enclosure,
)
