"""Polynomials and rational functions with rational coefficients, in atoms that are kernel terms."""

from __future__ import annotations

import functools
import weakref
import zlib
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from verify.caching import cached_property
from verify.kernel.syntax import ONE, ZERO, Node, make, number

Rational: TypeAlias = fmpq | fmpz | int
Monomial: TypeAlias = tuple[tuple[Node, int], ...]

_MAX_TERMS = 2_000_000
_MAX_TERMS_OF_A_POWER = 20_000
_MAX_FACTORED_TERMS = 600
_MAX_FACTORED_DEGREE = 200

_ranks: weakref.WeakKeyDictionary[Node, tuple[int, int, str, int]] = weakref.WeakKeyDictionary()


class TooLarge(Exception):
    """A polynomial has grown past what is worth working with."""


def rank(node: Node) -> tuple[int, int, str, int]:
    """Orders terms from simple to complex, in the same way on every run."""
    if (known := _ranks.get(node)) is None:
        label = f"{node.op} {node.data}"
        digest = hash((zlib.crc32(label.encode()), *(rank(arg)[3] for arg in node.args)))
        known = _ranks[node] = node.depth, node.size, label, digest
    return known


@functools.cache
def _ring(count: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("x", count or 1), "lex")


def sum_of(terms: Iterable[Node]) -> Node:
    parts = [part for part in terms if part is not ZERO]
    return make("add", *parts) if len(parts) > 1 else parts[0] if parts else ZERO


def product_of(factors: Iterable[Node]) -> Node:
    parts = [part for part in factors if part is not ONE]
    return make("mul", *parts) if len(parts) > 1 else parts[0] if parts else ONE


def power_of(base: Node, exponent: int) -> Node:
    return base if exponent == 1 else ONE if exponent == 0 else base**exponent


def scaled(coefficient: Rational, node: Node) -> Node:
    if node is ONE:
        return number(coefficient)
    return node if coefficient == 1 else -node if coefficient == -1 else number(coefficient) * node


def monomial_node(monomial: Monomial) -> Node:
    return product_of(power_of(atom, exponent) for atom, exponent in reversed(monomial))


class Polynomial:
    """`atoms` are exactly those that occur, the most complex first; they are the variables of `poly`, in order."""

    def __init__(self, atoms: tuple[Node, ...], poly: fmpq_mpoly) -> None:
        used = [index for index, degree in enumerate(poly.degrees()) if degree > 0]
        if len(used) < len(atoms):
            mapping = {old: new for new, old in enumerate(used)}
            atoms, poly = tuple(atoms[index] for index in used), _moved(poly, len(used), mapping)
        self.atoms, self.poly = atoms, poly

    @staticmethod
    def constant(value: Rational | Fraction) -> Polynomial:
        return Polynomial((), _ring(0).constant(fmpq(*value.as_integer_ratio()) if type(value) is Fraction else value))

    @staticmethod
    def atom(node: Node) -> Polynomial:
        return Polynomial((node,), _ring(1).gen(0))

    @staticmethod
    def of_terms(terms: Mapping[Monomial, fmpq]) -> Polynomial:
        atoms = tuple(sorted({atom for monomial in terms for atom, _ in monomial}, key=rank, reverse=True))
        vectors = {tuple(dict(it).get(atom, 0) for atom in atoms) or (0,): value for it, value in terms.items()}
        return Polynomial(atoms, _ring(len(atoms)).from_dict(vectors))

    @cached_property
    def terms(self) -> dict[Monomial, fmpq]:
        """From the leading term down."""
        return {
            tuple((atom, int(power)) for atom, power in zip(self.atoms, vector, strict=False) if power): coefficient
            for vector, coefficient in self.poly.terms()
        }

    @cached_property
    def node(self) -> Node:
        """The one term that stands for this polynomial."""
        ordered = sorted(self.terms.items(), key=lambda item: item[1] < 0)
        return sum_of(scaled(coefficient, monomial_node(monomial)) for monomial, coefficient in ordered)

    @property
    def value(self) -> fmpq | None:
        """The number, if it is a constant."""
        return None if self.atoms else self.poly.leading_coefficient() if self else fmpq(0)

    @property
    def free(self) -> frozenset[tuple[str, int]]:
        return frozenset().union(*(atom.free for atom in self.atoms))

    def degree(self, atom: Node | None = None) -> int:
        if atom is None:
            return int(self.poly.total_degree())
        return int(self.poly.degrees()[self.atoms.index(atom)]) if atom in self.atoms else 0

    def coefficients(self, atom: Node) -> list[Polynomial]:
        """Those of atom⁰, atom¹, and so on."""
        if atom not in self.atoms:
            return [self]
        generator, rest, found = self.poly.context().gen(self.atoms.index(atom)), self.poly, []
        while not rest.is_zero():
            rest, low = divmod(rest, generator)
            found.append(Polynomial(self.atoms, low))
        return found

    def at(self, atom: Node, value: Polynomial) -> Polynomial:
        return functools.reduce(lambda result, low: result * value + low, reversed(self.coefficients(atom)))

    def derivative(self, atom: Node) -> Polynomial:
        if atom not in self.atoms:
            return Polynomial.constant(0)
        return Polynomial(self.atoms, self.poly.derivative(self.atoms.index(atom)))

    @cached_property
    def primitive(self) -> tuple[fmpq, Polynomial]:
        """A number, times a polynomial with coprime whole coefficients of which the first is positive."""
        if not self:
            return fmpq(1), self
        content = functools.reduce(fmpq.gcd, self.poly.coeffs(), fmpq(0))
        content = -content if self.poly.leading_coefficient() < 0 else content
        return content, self if content == 1 else self * (1 / content)

    @cached_property
    def factors(self) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
        """A number, and primitive factors with their exponents. They are irreducible unless the whole is very large."""
        if not self.atoms:
            return self.value, []
        content, whole = self.primitive
        if self.degree() == 1 or len(self.poly) > _MAX_FACTORED_TERMS or self.degree() > _MAX_FACTORED_DEGREE:
            return content, [(whole, 1)]
        found = [(Polynomial(self.atoms, factor).primitive[1], int(power)) for factor, power in whole.poly.factor()[1]]
        return content, sorted(found, key=lambda item: rank(item[0].node))

    def divided(self, other: Polynomial) -> tuple[Polynomial, Polynomial]:
        """Quotient and remainder."""
        atoms, left, right = self._aligned(other)
        quotient, remainder = divmod(left, right)
        return Polynomial(atoms, quotient), Polynomial(atoms, remainder)

    def _aligned(self, other: Polynomial) -> tuple[tuple[Node, ...], fmpq_mpoly, fmpq_mpoly]:
        if self.atoms == other.atoms:
            return self.atoms, self.poly, other.poly
        atoms = tuple(sorted({*self.atoms, *other.atoms}, key=rank, reverse=True))
        return atoms, self._over(atoms), other._over(atoms)

    def _over(self, atoms: tuple[Node, ...]) -> fmpq_mpoly:
        if len(atoms) == len(self.atoms):
            return self.poly
        return _moved(self.poly, len(atoms), {index: atoms.index(atom) for index, atom in enumerate(self.atoms)})

    def __add__(self, other: Polynomial | Rational) -> Polynomial:
        if not isinstance(other, Polynomial):
            return Polynomial(self.atoms, self.poly + other)
        atoms, left, right = self._aligned(other)
        return Polynomial(atoms, left + right)

    def __neg__(self) -> Polynomial:
        return Polynomial(self.atoms, -self.poly)

    def __sub__(self, other: Polynomial | Rational) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial | Rational) -> Polynomial:
        if not isinstance(other, Polynomial):
            return Polynomial(self.atoms, self.poly * other)
        if not other.atoms or not self.atoms:
            return other * self.value if other.atoms else self * other.value
        if len(self.poly) * len(other.poly) > _MAX_TERMS:
            raise TooLarge
        atoms, left, right = self._aligned(other)
        return Polynomial(atoms, left * right)

    def __pow__(self, exponent: int) -> Polynomial:
        if len(self.poly) <= 1:
            return Polynomial(self.atoms, self.poly**exponent)
        result = UNIT
        for _ in range(exponent):
            if len(result := result * self) > _MAX_TERMS_OF_A_POWER:
                raise TooLarge
        return result

    def __bool__(self) -> bool:
        return not self.poly.is_zero()

    def __len__(self) -> int:
        return len(self.poly)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.atoms == other.atoms and self.poly == other.poly

    def __hash__(self) -> int:
        return hash((self.atoms, len(self.poly)))

    def __repr__(self) -> str:
        return repr(self.node)


def _moved(poly: fmpq_mpoly, count: int, mapping: dict[int, int]) -> fmpq_mpoly:
    if not mapping:
        return _ring(count).constant(0 if poly.is_zero() else poly.leading_coefficient())
    width = poly.context().nvars()
    vectors = {}
    if count == width:
        return poly
    if count > width:
        return poly.project_to_context(_ring(count), mapping=mapping)
    for vector, coefficient in poly.terms():
        vectors[tuple(vector[old] for old in mapping)] = coefficient
    return _ring(count).from_dict(vectors)


UNIT = Polynomial.constant(1)


def weighted_sum(weights: Iterable[fmpq], parts: Iterable[Polynomial]) -> Polynomial:
    return sum((it * weight for weight, it in zip(weights, parts, strict=True) if weight), Polynomial.constant(0))


class Quotient:
    """A polynomial over a product of primitive factors, none of which divides it."""

    def __init__(self, top: Polynomial, bottom: Mapping[Polynomial, int] | None = None) -> None:
        self.top, self.bottom = top, dict[Polynomial, int]()
        for factor, power in (bottom or {}).items() if top else ():
            while power and set(factor.atoms) <= set(self.top.atoms):
                quotient, remainder = self.top.divided(factor)
                if remainder:
                    break
                self.top, power = quotient, power - 1
            if power:
                self.bottom[factor] = power

    @property
    def atoms(self) -> list[Node]:
        return list(dict.fromkeys(atom for part in (self.top, *self.bottom) for atom in part.atoms))

    @property
    def value(self) -> fmpq | None:
        return None if self.bottom else self.top.value

    @cached_property
    def node(self) -> Node:
        factors = sorted((power_of(factor.node, power) for factor, power in self.bottom.items()), key=rank)
        return self.top.node / product_of(factors) if factors else self.top.node

    def over(self, bottom: Mapping[Polynomial, int]) -> Polynomial:
        """The top, when the bottom is this multiple of its own."""
        result = self.top
        for factor, power in bottom.items():
            if missing := power - self.bottom.get(factor, 0):
                result = result * factor**missing
        return result

    def inverse(self) -> Quotient:
        content, factors = self.top.factors
        return Quotient(Quotient(UNIT).over(self.bottom) * (1 / content), dict(factors))

    def __add__(self, other: Quotient) -> Quotient:
        bottom = common_bottom([self, other])
        return Quotient(self.over(bottom) + other.over(bottom), bottom)

    def __neg__(self) -> Quotient:
        return self * -1

    def __sub__(self, other: Quotient) -> Quotient:
        return self + -other

    def __mul__(self, other: Quotient | Rational) -> Quotient:
        if not isinstance(other, Quotient):
            result = Quotient(self.top * other)
            result.bottom = self.bottom if other != 0 else {}
            return result
        bottom = {it: self.bottom.get(it, 0) + other.bottom.get(it, 0) for it in (*self.bottom, *other.bottom)}
        return Quotient(self.top * other.top, bottom)

    def __pow__(self, exponent: int) -> Quotient:
        if exponent < 0:
            return self.inverse() ** -exponent
        return Quotient(self.top**exponent, {factor: power * exponent for factor, power in self.bottom.items()})

    def __repr__(self) -> str:
        return repr(self.node)


def common_bottom(quotients: Iterable[Quotient]) -> dict[Polynomial, int]:
    bottom: dict[Polynomial, int] = {}
    for quotient in quotients:
        for factor, power in quotient.bottom.items():
            bottom[factor] = max(power, bottom.get(factor, 0))
    return bottom
