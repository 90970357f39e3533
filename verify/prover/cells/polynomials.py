"""Polynomials over the rationals in atoms: variables, and logarithms, exponentials and roots of earlier formulas."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from flint.utils.flint_exceptions import DomainError

from verify.errors import Undecided
from verify.exact.terms import Term
from verify.prover.budget import Budget

if TYPE_CHECKING:
    from verify.prover.cells.formulas import Formula

Kind: TypeAlias = Literal["variable", "constant", "log", "exp", "root", "lambertw"]

CONSTANT_LEVEL = -1
_MAX_TERMS = 100_000
_MAX_FACTORED_TERMS = 2_000
_MAX_FACTORED_DEGREE = 400
_PRODUCTS_PER_STEP = 250
# A call into FLINT cannot be interrupted, and ends the process if memory runs out. These keep each one short.
_MAX_HEIGHT = 1 << 21
_MAX_PRODUCT_BITS = 1 << 29
_MAX_FACTORING_WORK = 1 << 25
_MAX_DIVIDED_DEGREE = 10_000


@dataclass(eq=False)
class Atom:
    """A real function that the algebra treats as an unknown, but for root^order = argument.

    `serial` is above that of every atom in the argument. `level` is the place of the last variable on which it
    depends. Variables and constants have a `term`; the rest have an argument.
    """

    kind: Kind
    serial: int
    level: int
    budget: Budget
    term: Term | None = None
    _argument: Formula | None = None
    order: int = 1
    derivatives: dict[Atom, Formula] = field(default_factory=dict)

    @property
    def argument(self) -> Formula:
        assert self._argument is not None
        return self._argument

    @cached_property
    def below(self) -> frozenset[Atom]:
        return frozenset() if self._argument is None else frozenset(self._argument.closure())


@cache
def _ring(size: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("x", size), "lex")


class Polynomial:
    """FLINT slows with each unused variable, so a polynomial lives in the ring of its own atoms, latest first."""

    def __init__(self, atoms: tuple[Atom, ...], raw: fmpq_mpoly) -> None:
        self.degrees = {atom: n for atom, n in zip(atoms, map(int, raw.degrees()), strict=True) if n > 0}
        if len(self.degrees) < len(atoms):
            raw = _moved(raw, {atoms.index(atom): new for new, atom in enumerate(self.degrees)}, len(self.degrees))
        self.atoms, self.raw = tuple(self.degrees), raw
        self.level = max([CONSTANT_LEVEL, *[atom.level for atom in self.atoms]])

    @staticmethod
    def of(value: Atom | fmpq | int) -> Polynomial:
        if isinstance(value, Atom):
            return Polynomial((value,), _ring(1).gen(0))
        return Polynomial((), _ring(0).constant(value))

    @cached_property
    def _key(self) -> tuple[tuple[int, ...], str]:
        return tuple(atom.serial for atom in self.atoms), str(self.raw)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.atoms == other.atoms and self.raw == other.raw

    def __len__(self) -> int:
        return len(self.raw)

    @property
    def rational(self) -> fmpq | None:
        return None if self.atoms else self.raw.leading_coefficient() if self else fmpq(0)

    @property
    def atom(self) -> Atom | None:
        """The atom, if the polynomial is nothing else."""
        return self.atoms[0] if len(self.atoms) == 1 and self.raw == _ring(1).gen(0) else None

    @cached_property
    def terms(self) -> list[tuple[fmpq, list[tuple[Atom, int]]]]:
        self.spend(len(self) * len(self.atoms) // 16)
        return [
            (coefficient, [(atom, int(power)) for atom, power in zip(self.atoms, powers, strict=True) if power])
            for powers, coefficient in self.raw.terms()
        ]

    @cached_property
    def height(self) -> int:
        """The length of its longest numerator or denominator, in bits."""
        return max(map(fmpq.height_bits, self.raw.coeffs()), default=0)

    @property
    def can_be_factored(self) -> bool:
        degree = self.raw.total_degree()
        short = len(self) <= _MAX_FACTORED_TERMS and degree <= _MAX_FACTORED_DEGREE
        return short and degree**2 * self.height <= _MAX_FACTORING_WORK

    def spend(self, steps: int) -> None:
        if self.atoms:
            self.atoms[0].budget.spend(steps)

    def _beside(self, other: Polynomial) -> tuple[tuple[Atom, ...], fmpq_mpoly, fmpq_mpoly]:
        self.spend(1 + (len(self) + len(other)) * (len(self.atoms) + len(other.atoms)) // 200)
        if self.atoms == other.atoms:
            return self.atoms, self.raw, other.raw
        atoms = tuple(sorted({*self.atoms, *other.atoms}, key=lambda atom: -atom.serial))
        return atoms, self._within(atoms), other._within(atoms)

    def _within(self, atoms: tuple[Atom, ...]) -> fmpq_mpoly:
        if len(atoms) == len(self.atoms):
            return self.raw
        return _moved(self.raw, {old: atoms.index(atom) for old, atom in enumerate(self.atoms)}, len(atoms))

    def __add__(self, other: Polynomial) -> Polynomial:
        atoms, left, right = self._beside(other)
        return Polynomial(atoms, left + right)

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + other.scaled(-1)

    def scaled(self, factor: fmpq | int) -> Polynomial:
        return self if factor == 1 else Polynomial(self.atoms, self.raw * factor)

    def __mul__(self, other: Polynomial) -> Polynomial:
        _require_moderate(len(self) * len(other), self.height + other.height)
        for first, second in ((self, other), (other, self)):
            if (factor := first.rational) is not None:
                return second.scaled(factor)
        self.spend(len(self) * len(other) // _PRODUCTS_PER_STEP)
        atoms, left, right = self._beside(other)
        if len(product := left * right) > _MAX_TERMS:
            raise Undecided("a formula grew too long")
        self.spend(product.leading_coefficient().height_bits() * len(product) // 100_000)
        return Polynomial(atoms, product)

    def __pow__(self, exponent: int) -> Polynomial:
        if exponent < 2:
            return self if exponent else ONE
        half = self ** (exponent // 2)
        square = (half * half).reduced()  # at once, as a high power of a root may stand for a huge polynomial
        return square * self if exponent % 2 else square

    def divided(self, divisor: Polynomial) -> Polynomial | None:
        """The quotient, if the division is exact. One of huge degree is not tried."""
        if len(divisor) > 1 and self.raw.total_degree() > _MAX_DIVIDED_DEGREE:
            return None
        if any(self.degrees.get(atom, 0) < degree for atom, degree in divisor.degrees.items()):
            return None
        atoms, left, right = self._beside(divisor)
        try:
            return Polynomial(atoms, left / right)
        except DomainError:
            return None

    def reduced(self) -> Polynomial:
        """With each root below its order."""
        result = self
        while root := next((a for a, n in result.degrees.items() if a.kind == "root" and n >= a.order), None):
            atoms, left, right = result._beside(_relation(root))
            result = Polynomial(atoms, left % right)  # root^order leads, as the root is later than its argument
        return result

    def norm(self, root: Atom) -> Polynomial:
        """The product of its conjugates in a root: a multiple of it that is free of that root."""
        if root.order == 2:
            parts = self.coefficients(root)
            return (parts.get(0, ZERO) ** 2 - parts[1] ** 2 * root.argument.top).reduced()
        _require_moderate(len(self) * root.order, self.height * root.order + root.argument.top.height * root.order)
        self.spend(len(self) ** min(root.order, 6) // _PRODUCTS_PER_STEP)
        atoms, left, right = self._beside(_relation(root))
        return Polynomial(atoms, left.resultant(right, atoms.index(root))).reduced()

    def partial(self, atom: Atom) -> Polynomial:
        return Polynomial(self.atoms, self.raw.derivative(self.atoms.index(atom)))

    def coefficients(self, atom: Atom) -> dict[int, Polynomial]:
        """The coefficients that are not zero, by power of the atom."""
        if atom not in self.degrees:
            return {0: self}
        self.spend(1 + len(self) * len(self.atoms) // 40)
        index, groups = self.atoms.index(atom), dict[int, dict[tuple[int, ...], fmpq]]()
        for powers, coefficient in self.raw.terms():
            groups.setdefault(int(powers[index]), {})[*powers[:index], 0, *powers[index + 1 :]] = coefficient
        ring = self.raw.context()
        return {power: Polynomial(self.atoms, ring.from_dict(groups[power])) for power in sorted(groups)}

    def monomials(self) -> Iterator[tuple[fmpq, Polynomial]]:
        self.spend(len(self))
        ring = self.raw.context()
        return ((value, Polynomial(self.atoms, ring.from_dict({powers: 1}))) for powers, value in self.raw.terms())

    @cached_property
    def factors(self) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
        """A rational and the irreducible factors, with their powers. A huge polynomial is left whole."""
        if (value := self.rational) is not None:
            return value, []
        if self.atom or not self.can_be_factored:
            return fmpq(1), [(self, 1)]
        self.spend(2 + len(self) * len(self.atoms) // 8)
        content, factors = self.raw.factor()
        return content, [(Polynomial(self.atoms, factor), int(power)) for factor, power in factors]


def _require_moderate(products: int, height: int) -> None:
    if products > 50 * _MAX_TERMS or height > _MAX_HEIGHT or products * height > _MAX_PRODUCT_BITS:
        raise Undecided("a formula grew too long")


def _moved(raw: fmpq_mpoly, places: dict[int, int], size: int) -> fmpq_mpoly:
    if not places:
        return _ring(size).constant(raw.leading_coefficient() if len(raw) else 0)
    return raw.project_to_context(_ring(size), mapping=places)


def _relation(root: Atom) -> Polynomial:
    return Polynomial((root,), _ring(1).gen(0) ** root.order) - root.argument.top


ZERO, ONE = Polynomial.of(0), Polynomial.of(1)
