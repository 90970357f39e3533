"""The limit of a formula at an end of its last variable's interval: by continuity, or else by Gruntz's method.

The end is moved to +∞. The formula is expanded in powers of its fastest part ω → 0, with coefficients that vary more
slowly than any power of ω, and the leading coefficient is treated likewise.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

from verify.errors import Undecided, Undefined
from verify.exact.numbers import Extended
from verify.prover.cells import elementary
from verify.prover.cells.formulas import Formula
from verify.prover.cells.model import Cell, Value
from verify.prover.cells.polynomials import Atom, Polynomial

_LENGTHS = (1, 2, 4, 8, 14)
_ZERO, _ONE = Formula.of(0), Formula.of(1)


def limit(value: Formula, cell: Cell, end: Value, inward: int) -> Value:
    """As the variable tends to `end`: from above if `inward` is 1, and from below if it is −1."""
    x, z = cell.variable, Formula.of(cell.variable)
    if value.level < cell.level:
        return value
    if isinstance(end, float):
        return _at_infinity(elementary.evaluated(value, x, z * -inward, cell.germ), cell.germ)

    def image(atom: Atom) -> Formula | None:
        if atom.level < cell.level or atom is x:
            return end if atom is x else Formula.of(atom)
        return _ZERO if atom.kind == "exp" and limit(atom.argument, cell, end, inward) == -math.inf else None

    try:
        top = elementary.substituted(Formula(value.top), image, cell.base)
        bottoms = [elementary.substituted(Formula(factor), image, cell.base) for factor in value.bottom]
        if all(cell.base.sign(bottom) for bottom in bottoms):
            return math.prod((b**-n for b, n in zip(bottoms, value.bottom.values(), strict=True)), start=top)
        if sign := cell.base.sign(top):
            return math.inf * sign * cell.sign(value / Formula(value.top))
    except Undefined:
        pass
    return _at_infinity(elementary.evaluated(value, x, end + z**-1 * inward, cell.germ), cell.germ)


def eventual_sign(polynomial: Polynomial, germ: Cell) -> int:
    return germ.sign(_leading(Formula(polynomial), germ)[1])


def _at_infinity(value: Formula, germ: Cell) -> Value:
    if value.level < germ.level:
        return value
    if value not in germ.limits:
        with germ.workspace.recording([]):
            power, coefficient = _leading(value, germ)
            if power:
                germ.limits[value] = _ZERO if power > 0 else math.inf * germ.sign(coefficient)
            else:
                germ.limits[value] = _at_infinity(coefficient, germ)
    return germ.limits[value]


def _leading(value: Formula, germ: Cell) -> tuple[Fraction, Formula]:
    """The least power of ω, and its coefficient, which is not zero."""
    rate = _fastest_rate(value, germ)
    for length in _LENGTHS:
        expansion = _Expansion(germ, rate, length)
        try:
            power, coefficient = expansion.lead(expansion.of_polynomial(value.top))
            for factor, times in value.bottom.items():
                other_power, other = expansion.lead(expansion.of_polynomial(factor))
                power, coefficient = power - times * other_power, coefficient * other**-times
        except _TooShort:
            continue
        return power, coefficient
    raise Undecided("a limit could not be found")


def _fastest_rate(value: Formula, germ: Cell) -> Formula | None:
    """The g → +∞ for which ω = exp(−g), or None if no exponential outruns the powers of the variable."""
    rate = None
    for atom in value.closure():
        if atom.kind == "exp" and atom.level == germ.level:
            slower = elementary.log(Formula.of(germ.variable), germ) if rate is None else rate
            if isinstance(ratio := _at_infinity(atom.argument / slower, germ), float):
                rate = atom.argument if ratio > 0 else -atom.argument
    return rate


class _TooShort(Exception):
    """Every term that was kept has cancelled."""


@dataclass(frozen=True)
class _Series:
    """Σ coefficient·ω^power, up to an error of ω^order times something slow."""

    terms: dict[Fraction, Formula]
    order: Extended = math.inf

    @staticmethod
    def of(coefficient: Formula, power: Fraction | int = 0) -> _Series:
        return _Series({} if coefficient.is_zero else {Fraction(power): coefficient})

    @property
    def start(self) -> Extended:
        return min(self.terms, default=self.order)

    def __add__(self, other: _Series) -> _Series:
        return _collected([*self.terms.items(), *other.terms.items()], min(self.order, other.order))

    def __mul__(self, other: _Series) -> _Series:
        order = min(self.start + other.order, other.start + self.order)
        pairs = [(m + n, a * b) for m, a in self.terms.items() for n, b in other.terms.items() if m + n < order]
        return _collected(pairs, order)


def _collected(pairs: list[tuple[Fraction, Formula]], order: Extended) -> _Series:
    terms: dict[Fraction, Formula] = {}
    for power, coefficient in pairs:
        if power < order:
            terms[power] = terms.get(power, _ZERO) + coefficient
    return _Series({power: terms[power] for power in sorted(terms) if not terms[power].is_zero}, order)


@dataclass
class _Expansion:
    """Without a `rate`, ω = 1/z; z then stands for log z in the coefficients, which tends to +∞ just as well."""

    germ: Cell
    rate: Formula | None
    length: int
    known: dict[Atom, _Series] = field(default_factory=dict)

    @property
    def minus_log_omega(self) -> Formula:
        return Formula.of(self.germ.variable) if self.rate is None else self.rate

    def lead(self, series: _Series) -> tuple[Fraction, Formula]:
        for power, coefficient in series.terms.items():
            if self.germ.sign(coefficient):
                return power, coefficient
        raise _TooShort

    def of_polynomial(self, polynomial: Polynomial) -> _Series:
        atom = next((atom for atom in polynomial.atoms if atom.level == self.germ.level), None)
        if atom is None:
            return _Series.of(Formula(polynomial))
        if atom not in self.known:
            self.known[atom] = self.of_atom(atom)
        parts, result = polynomial.coefficients(atom), _Series({})
        polynomial.spend(max(parts) // 8)
        for power in range(max(parts), -1, -1):
            result = result * self.known[atom]
            result = result + self.of_polynomial(parts[power]) if power in parts else result
        return result

    def of_formula(self, value: Formula) -> _Series:
        factors = (self.power(self.of_polynomial(factor), Fraction(-times)) for factor, times in value.bottom.items())
        return math.prod(factors, start=self.of_polynomial(value.top))

    def of_atom(self, atom: Atom) -> _Series:
        match atom.kind:
            case "variable":
                return _Series.of(_ONE, -1) if self.rate is None else _Series.of(Formula.of(atom))
            case "root":
                return self.power(self.of_formula(atom.argument), Fraction(1, atom.order))
            case "log":
                power, coefficient, small = self.split(self.of_formula(atom.argument))
                constant = elementary.log(coefficient, self.germ) - self.minus_log_omega * power
                return _Series.of(constant) + self.composed(lambda n: Fraction((-1) ** (n + 1), n) if n else 0, small)
            case "exp":
                return self.exp(self.of_formula(atom.argument))
        raise Undecided("a limit of Lambert's W could not be found")

    def split(self, series: _Series) -> tuple[Fraction, Formula, _Series]:
        """As coefficient·ω^power·(1 + small)."""
        power, coefficient = self.lead(series)
        small = {later - power: other / coefficient for later, other in series.terms.items() if later > power}
        return power, coefficient, _Series(small, series.order - power)

    def power(self, series: _Series, exponent: Fraction) -> _Series:
        power, coefficient, small = self.split(series)
        binomial = self.composed(lambda n: math.prod((exponent - k) / (k + 1) for k in range(n)), small)
        return _Series.of(elementary.power(coefficient, exponent, self.germ), power * exponent) * binomial

    def exp(self, series: _Series) -> _Series:
        if series.order <= 0:
            raise _TooShort
        constant = series.terms.get(Fraction(0), _ZERO)
        ratio = _at_infinity(constant / self.minus_log_omega, self.germ)
        if series.start < 0 or isinstance(ratio, float) or (power := ratio.rational) is None:
            raise Undecided("two rates of growth have a ratio that is not rational")
        rest = constant - self.minus_log_omega * power
        # Split into one exponential for each term, x·log(x + 2) − x·log(x) would be as fast as before.
        whole = len(rest.top) > 1 and any(
            atom.kind != "variable" and atom.level == self.germ.level for atom in rest.top.atoms
        )
        slow = self.germ.workspace.applied("exp", rest) if whole else elementary.exp(rest, self.germ)
        small = series + _Series.of(-constant)
        return _Series.of(slow, -power) * self.composed(lambda n: Fraction(1, math.factorial(n)), small)

    def composed(self, coefficient: Callable[[int], Fraction | int], small: _Series) -> _Series:
        """A power series, at a series that tends to zero."""
        result, power = _Series({}, (self.length + 1) * small.start), _Series.of(_ONE)
        for n in range(self.length + 1):
            result += power * _Series.of(Formula.of(coefficient(n)))
            power = power * small + _Series({}, result.order) if n < self.length else power
        return result
