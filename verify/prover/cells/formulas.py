"""Formulas: quotients of polynomials in atoms, with their derivatives, enclosures and terms.

A formula is only ever used on a cell where it is analytic: no factor of its bottom vanishes there, and the argument of
each logarithm, root and Lambert's W is positive.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache, reduce

from flint import arb, fmpq

from verify.exact import balls
from verify.exact.functions import number, total
from verify.exact.terms import Term
from verify.prover.cells.polynomials import ONE, ZERO, Atom, Polynomial


class Formula:
    """top / Π factor^power. Dividing checks nothing: the caller has shown that the divisor has no zero."""

    def __init__(self, top: Polynomial, bottom: Mapping[Polynomial, int] | None = None) -> None:
        top, remaining = top.reduced(), dict[Polynomial, int]()
        for factor, power in bottom.items() if bottom and top else ():
            while power and (quotient := top.divided(factor)) is not None:
                top, power = quotient, power - 1
            if power:
                remaining[factor] = power
        self.top, self.bottom = top, remaining
        self.level: int = max(part.level for part in (top, *remaining))

    @staticmethod
    def of(value: Formula | Atom | Fraction | int) -> Formula:
        if isinstance(value, Formula):
            return value
        return Formula(Polynomial.of(value)) if isinstance(value, Atom) else _constant(*value.as_integer_ratio())

    def __hash__(self) -> int:
        return hash((self.top, frozenset(self.bottom.items())))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.top == other.top and self.bottom == other.bottom

    @property
    def is_zero(self) -> bool:
        return not self.top

    @property
    def rational(self) -> Fraction | None:
        return None if self.bottom or (value := self.top.rational) is None else as_fraction(value)

    def closure(self) -> list[Atom]:
        """Its atoms at any depth, earliest first."""
        atoms = {atom for part in (self.top, *self.bottom) for atom in part.atoms}
        return sorted(atoms.union(*(atom.below for atom in atoms)), key=lambda atom: atom.serial)

    @cached_property
    def factors(self) -> list[tuple[Polynomial, int]]:
        """It is `content` times these factors, each to its power."""
        return [*self.top.factors[1], *((factor, -power) for factor, power in self.bottom.items())]

    @cached_property
    def content(self) -> Fraction:
        return as_fraction(self.top.factors[0])

    def __add__(self, other: Formula | Fraction | int) -> Formula:
        other = Formula.of(other)
        if self.is_zero or other.is_zero:
            return other if self.is_zero else self
        if self.bottom == other.bottom:
            return Formula(self.top + other.top, self.bottom)
        bottom = self.bottom | {f: max(power, self.bottom.get(f, 0)) for f, power in other.bottom.items()}
        return Formula(self._top_over(bottom) + other._top_over(bottom), bottom)

    def _top_over(self, bottom: Mapping[Polynomial, int]) -> Polynomial:
        missing = (f**extra for f, power in bottom.items() if (extra := power - self.bottom.get(f, 0)))
        return math.prod(missing, start=self.top)

    def __neg__(self) -> Formula:
        return Formula(self.top.scaled(-1), self.bottom)

    def __sub__(self, other: Formula | Fraction | int) -> Formula:
        return self + -other

    def __mul__(self, other: Formula | Fraction | int) -> Formula:
        other = Formula.of(other)
        if not (self.bottom or other.bottom):
            return Formula(self.top * other.top)
        bottom = self.bottom | {f: power + self.bottom.get(f, 0) for f, power in other.bottom.items()}
        return Formula(self.top * other.top, bottom)

    def __truediv__(self, other: Formula | Fraction | int) -> Formula:
        return self * Formula.of(other) ** -1

    def __pow__(self, exponent: int) -> Formula:
        if exponent < 0:
            return self._inverse() ** -exponent
        return Formula(self.top**exponent, {factor: power * exponent for factor, power in self.bottom.items()})

    def _inverse(self) -> Formula:
        content, factors = self.top.factors
        top = math.prod((factor**power for factor, power in self.bottom.items()), start=Polynomial.of(1 / content))
        result = Formula(top, {f: power for f, power in factors if not (f.atom and f.atom.kind == "root")})
        for factor, power in factors:
            if (root := factor.atom) and root.kind == "root":
                result *= (Formula(factor ** (root.order - 1)) / root.argument) ** power
        return result

    def derivative(self, variable: Atom) -> Formula:
        result = _derivative(self.top, variable) * Formula(ONE, self.bottom)
        for factor, power in self.bottom.items():
            result -= self * _derivative(factor, variable) * Formula(Polynomial.of(power), {factor: 1})
        return result

    def ball(self, known: dict[Atom, arb]) -> arb:
        """An enclosure, from those of the variables. Those of other atoms are added to `known`."""
        value = _ball(self.top, known)
        for factor, power in self.bottom.items():
            value /= balls.power(_ball(factor, known), power)
        return value

    def term(self) -> Term:
        bottom = _product(1, ((polynomial_term(factor), power) for factor, power in self.bottom.items()))
        return polynomial_term(self.top) / bottom if self.bottom else polynomial_term(self.top)

    def factored_term(self, name: Callable[[Polynomial], Term | None] = lambda _: None) -> Term:
        """For reading. `name` may stand a short term in for a factor."""
        content, powers = self.content, []
        for factor, power in self.factors:
            if (term := name(factor)) is None:
                turned = content < 0 and power % 2 and any(value < 0 for value, _ in factor.terms)
                content, term = -content if turned else content, polynomial_term(factor.scaled(-1 if turned else 1))
            powers.append((term, power))
        top = _product(abs(content.numerator), ((term, power) for term, power in powers if power > 0))
        bottom = _product(content.denominator, ((term, -power) for term, power in powers if power < 0))
        size = top / bottom if self.bottom or content.denominator > 1 else top
        return -size if content < 0 else size

    def __str__(self) -> str:
        return repr(self.factored_term())


@lru_cache(maxsize=256)
def _constant(numerator: int, denominator: int) -> Formula:
    return Formula(Polynomial.of(fmpq(numerator, denominator)))


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def add_up(formulas: Iterable[Formula]) -> Formula:
    return sum(formulas, Formula(ZERO))


def _derivative(polynomial: Polynomial, variable: Atom) -> Formula:
    moving = [atom for atom in polynomial.atoms if atom is variable or variable in atom.below]
    return add_up(Formula(polynomial.partial(atom)) * _atom_derivative(atom, variable) for atom in moving)


def _atom_derivative(atom: Atom, variable: Atom) -> Formula:
    if atom is variable:
        return Formula(ONE)
    if variable not in atom.derivatives:
        value, inner = Formula.of(atom), atom.argument.derivative(variable)
        match atom.kind:
            case "exp":
                slope = value * inner
            case "log":
                slope = inner / atom.argument
            case "root":
                slope = value * inner / atom.argument / atom.order
            case _:
                slope = value * inner / atom.argument / (value + 1)
        atom.derivatives[variable] = slope
    return atom.derivatives[variable]


def _ball(polynomial: Polynomial, known: dict[Atom, arb]) -> arb:
    polynomial.spend(1 + len(polynomial) // 8)
    for atom in polynomial.atoms:
        if atom not in known:
            known[atom] = _atom_ball(atom, known)
    value = arb(0)
    for coefficient, powers in polynomial.terms:
        value += math.prod(
            (known[a] if n == 1 else balls.power(known[a], n) for a, n in powers), start=arb(coefficient)
        )
    return value


def _atom_ball(atom: Atom, known: dict[Atom, arb]) -> arb:
    if atom.term is not None:
        return atom.term.ball()
    inner = atom.argument.ball(known)
    if not inner.is_finite():
        return balls.NAN
    return balls.power(inner, Fraction(1, atom.order)) if atom.kind == "root" else getattr(inner, atom.kind)()


def polynomial_term(polynomial: Polynomial) -> Term:
    atoms = {atom: _atom_term(atom) for atom in polynomial.atoms}
    parts = []
    for value, powers in sorted(polynomial.terms, key=lambda term: term[0] < 0):
        part = _product(abs(int(value.p)), ((atoms[atom], power) for atom, power in reversed(powers)))
        part = number(abs(as_fraction(value))) if not powers else part / int(value.q) if value.q > 1 else part
        parts.append(-part if value < 0 else part)
    return parts[0] if len(parts) == 1 else total(parts)


def _atom_term(atom: Atom) -> Term:
    if atom.term is not None:
        return atom.term
    inner = atom.argument.term()
    return inner ** Fraction(1, atom.order) if atom.kind == "root" else Term(atom.kind, (inner,))


def _product(coefficient: int, powers: Iterable[tuple[Term, int]]) -> Term:
    factors = [base if power == 1 else base**power for base, power in powers]
    return reduce(operator.mul, factors if coefficient == 1 and factors else [number(coefficient), *factors])
