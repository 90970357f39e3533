"""Enclosing the one zero of a function of one variable between two rationals at which its signs differ."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from flint import arb, ctx

from verify.errors import Undecided
from verify.exact import balls
from verify.prover.cells.formulas import Formula
from verify.prover.cells.model import Cell
from verify.prover.rationals import bounds_of, simplest_between

_GUARD_BITS = 64
_RECOGNITION_BITS = 320


@dataclass
class Bracket:
    """The function is continuous from `near` to `far`, and has one zero between them, where its sign changes."""

    function: Formula
    cell: Cell
    near: Fraction
    far: Fraction

    @staticmethod
    def around_zero(function: Formula, cell: Cell, toward: int) -> Bracket:
        """Walk from the sample toward one end, by binary orders of magnitude."""
        bracket = Bracket(function, cell, cell.sample, cell.sample)
        start = bracket.sign(cell.sample)
        inside, outside = 0, 1
        while start and (found := bracket.sign(bracket.step(toward, outside))) != -start:
            inside, outside = outside if found else inside, 2 * outside
            if outside > 2 * cell.workspace.max_bits:
                start = 0
        if not start:
            raise Undecided("a zero could not be located")
        while outside - inside > 1 and (found := bracket.sign(bracket.step(toward, middle := (inside + outside) // 2))):
            inside, outside = (middle, outside) if found == start else (inside, middle)
        bracket.near, bracket.far = bracket.step(toward, inside), bracket.step(toward, outside)
        return bracket

    def step(self, toward: int, size: int) -> Fraction:
        """2^size from the sample toward an infinite end, or 2^−size of the way back from a finite one."""
        start, end = self.cell.sample, self.cell.upper if toward > 0 else self.cell.lower
        if isinstance(end, float) or not size:
            return start + toward * (2**size - 1)
        with balls.precision(size + 4 * _GUARD_BITS + start.denominator.bit_length()):
            inner = self.cell.base.range_of(end)[toward < 0]
        if isinstance(inner, float) or (inner - start) * toward <= 0:
            raise Undecided("a zero could not be located")
        return inner + (start - inner) / 2**size

    def value(self, at: Fraction, accuracy: int = 1) -> arb:
        """The function's value, to so many bits if it can be told from zero."""
        bits = _GUARD_BITS + accuracy + at.denominator.bit_length()
        for extra in (0, 4 * bits, self.cell.workspace.max_bits):
            self.cell.workspace.budget.spend(1 + (bits + extra) // 512)
            with balls.precision(bits + extra):
                value = self.function.ball({self.cell.variable: balls.ball(at)})
            if balls.sign(value) and value.rel_accuracy_bits() >= accuracy:
                break
        return value

    def sign(self, at: Fraction) -> int:
        """Zero if it is not known."""
        return balls.sign(self.value(at)) or 0

    def narrow(self, bits: int) -> None:
        """Abbott's quadratic refinement: a secant step that the signs confirm, or else a bisection."""
        near_sign, gain = self.sign(self.near), 2
        if not near_sign:
            raise Undecided("a zero could not be enclosed")
        while abs(width := self.far - self.near) * 2**bits > max(abs(self.near), abs(self.far), Fraction(1, 2**bits)):
            with balls.precision(gain + _GUARD_BITS):
                first, last = self.value(self.near, gain + 4), self.value(self.far, gain + 4)
                share = bounds_of(first / (first - last) * 2**gain)[0]
            # Odd numerators keep off a zero at a plain dyadic point.
            middle = 2 * round(share) if 0 <= share <= 2**gain else 2**gain
            for point in [self.near + width * (middle + side) / 2 ** (gain + 1) for side in (-1, 1)]:
                self.move_to(point, near_sign)
            if abs(self.far - self.near) * 2**gain <= abs(width):
                gain = min(2 * gain, bits)
                continue
            gain = max(2, gain // 2)
            if not any(self.move_to(self.near + (self.far - self.near) * k / 8, near_sign) for k in (4, 3)):
                raise Undecided("a zero could not be enclosed")

    def move_to(self, point: Fraction, near_sign: int) -> bool:
        sign = self.sign(point) if (point - self.near) * (self.far - point) > 0 else 0
        if sign == near_sign:
            self.near = point
        elif sign:
            self.far = point
        return bool(sign)

    def simplest(self) -> Fraction:
        """The zero itself, if that is a rational of moderate height."""
        self.narrow(_RECOGNITION_BITS)
        return simplest_between(*sorted((self.near, self.far)))

    def ball(self) -> arb:
        self.narrow(ctx.prec)
        return balls.ball(self.near).union(balls.ball(self.far))
