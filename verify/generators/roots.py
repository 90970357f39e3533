"""Enclosing the one point at which a function changes sign. Only rigorous signs move the bracket."""

from collections.abc import Callable

from flint import arb, ctx

from verify.exact import balls
from verify.limits import MAX_EXTRA_BITS

_GUARD_BITS = 32
_DIRECT_BITS = 2048
_MAX_STEPS = 2_000


def enclose_root(function: Callable[[arb], arb], low: Callable[[], arb], high: Callable[[], arb]) -> arb:
    """A ball, at the working precision, around the point of [low, high] where `function` turns from − to +.

    `low` is at least 0 and `high` may be infinite. All three callables are run at whatever precision is needed.
    """
    return _Search(function, low, high).run(ctx.prec)


class _Search:
    """Secant steps inside a bracket, in a coordinate s that is logarithmic toward both ends of the interval.

    So a root such as exp(−10³⁰⁰), or one within 10⁻³⁰⁰ of an end, takes few steps.
    """

    def __init__(self, function: Callable[[arb], arb], low: Callable[[], arb], high: Callable[[], arb]) -> None:
        self.function, self.low, self.high = function, low, high
        self.goal = self.bits = 0
        self.resolution = arb(1)
        self.left: arb | None = None
        self.right: arb | None = None
        self.visited: list[tuple[arb, arb]] = []

    def run(self, goal: int) -> arb:
        """Many bits are reached by way of half as many, so that few steps are taken at the full precision."""
        if goal > _DIRECT_BITS:
            self.run(goal // 2 + 8)
        self.goal, self.bits = goal, self.bits + goal - self.goal if self.goal else goal + _GUARD_BITS
        self.resolution = arb(2) ** -(goal + 2)
        with balls.precision(self.working_bits()):
            self.visited = [(s, self.function(self.point(s)).mid()) for s in (self.left, self.right) if s is not None]
        for _ in range(_MAX_STEPS):
            with balls.precision(self.working_bits()):
                if self.finished():
                    break
                trial = self.next_trial().mid()
            if not self.probe(trial):
                break
        with balls.precision(self.working_bits()):
            return self.bracket()

    def working_bits(self, *more: arb) -> int:
        sizes = [_bit_length(s) for s in (self.left, self.right, *more) if s is not None]
        return self.bits + min(max(sizes, default=0), MAX_EXTRA_BITS)

    def point(self, s: arb) -> arb:
        low, high = self.low(), self.high()
        return low + (high - low) / (1 + (-s).exp()) if high.is_finite() else low + s.exp()

    def bracket(self) -> arb:
        lower = self.low() if self.left is None else self.point(self.left)
        return lower.union(self.high() if self.right is None else self.point(self.right))

    def finished(self) -> bool:
        if self.left is not None and self.right is not None and self.right - self.left < 4 * self.resolution:
            return True
        bracket = self.bracket()
        return bool(bracket > 0) and bracket.rel_accuracy_bits() >= self.goal

    def next_trial(self) -> arb:
        left, right = self.left, self.right
        if left is None:
            return arb(0) if right is None else right - _stride(right)
        if right is None:
            return left + _stride(left)
        if left > 0 and right > 4 * left + 4:
            return (left * right).sqrt()
        if right < 0 and left < 4 * right - 4:
            return -(left * right).sqrt()
        (before, before_value), (last, last_value) = self.visited[-2:]
        step = (last_value * (before - last) / (last_value - before_value)).mid()
        if abs(step) < self.resolution:
            step = self.resolution if last == left else -self.resolution
        converging = len(self.visited) < 3 or 2 * abs(step) < abs(before - self.visited[-3][0])
        return last + step if converging and left < last + step < right else (left + right) / 2

    def probe(self, s: arb) -> bool:
        """Move the bracket to s, or to its neighbours if s is the root itself. False if no sign can be had."""
        previous = balls.NAN
        while self.resolution < 1:
            with balls.precision(self.working_bits(s)):
                value = self.function(self.point(s))
                if self.record(s, value):
                    return True
                neighbours = [(s + side * self.resolution).mid() for side in (-1, 1)]
                moved = [self.record(t, self.function(self.point(t))) for t in neighbours if self.holds(t)]
                if any(moved):
                    return True
            stalled = previous.is_finite() and value.is_finite() and 2 * value.rad() >= previous.rad()
            if stalled:  # the function rests on a number that is itself known only roughly
                self.resolution *= 256
            elif self.bits > 2 * self.goal + MAX_EXTRA_BITS:
                break
            else:
                previous, self.bits = value, 2 * self.bits
        return False

    def holds(self, s: arb) -> bool:
        return (self.left is None or s > self.left) and (self.right is None or s < self.right)

    def record(self, s: arb, value: arb) -> bool:
        if not (sign := balls.sign(value)):
            return False
        self.left, self.right = (s, self.right) if sign < 0 else (self.left, s)
        self.visited.append((s, value.mid()))
        return True


def _stride(s: arb) -> arb:
    """How far to look past s for the other side of the root: doubling at first, then squaring."""
    return abs(s) + 1 if abs(s) < 1 << 20 else s * s


def _bit_length(point: arb) -> int:
    mantissa, exponent = point.man_exp()
    return max(0, int(mantissa.bit_length() + exponent))
