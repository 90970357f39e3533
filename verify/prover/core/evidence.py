"""A reason for a sign, which the kernel's rule of algebra can read: a form of the term, and facts about its parts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from verify.caching import cached_property
from verify.kernel.algebra import ANY_SIGN, SignReader, Signs
from verify.kernel.syntax import ZERO, Node, Operand, eq, le, lt, ne, term
from verify.kernel.theorem import Theorem
from verify.prover.core.logic import gap
from verify.prover.core.polynomials import Rational, power_of, product_of, scaled, sum_of

POSITIVE, NEGATIVE, NULL = frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONPOSITIVE, NONZERO = ANY_SIGN - NEGATIVE, ANY_SIGN - POSITIVE, ANY_SIGN - NULL


def flipped(signs: Signs) -> Signs:
    return frozenset(-sign for sign in signs)


def signing(value: Operand, signs: Signs) -> Node:
    """The formula that says that a term has one of these signs."""
    if signs in (POSITIVE, NONNEGATIVE, NULL):
        return {POSITIVE: lt, NONNEGATIVE: le, NULL: eq}[signs](ZERO, value)
    return ne(ZERO, value) if signs == NONZERO else (lt if signs == NEGATIVE else le)(value, ZERO)


@dataclass(frozen=True, eq=False)
class Evidence:
    form: Node
    facts: tuple[Theorem, ...] = ()

    @staticmethod
    def of(comparison: Theorem) -> Evidence:
        """For the sign of right − left."""
        formula = comparison.conclusion
        left, right = (formula.args[0] if formula.op == "implies" else formula).args
        return Evidence(right if left is ZERO else -left if right is ZERO else gap(formula), (comparison,))

    @staticmethod
    def plain(value: Operand) -> Evidence:
        """With no facts: for a number, a square, or a term whose sign does not matter."""
        return Evidence(term(value))

    @staticmethod
    def sum(parts: Iterable[Evidence]) -> Evidence:
        listed = list(parts)
        return Evidence(sum_of(part.form for part in listed), _facts(listed))

    @staticmethod
    def product(parts: Iterable[Evidence]) -> Evidence:
        listed = list(parts)
        return Evidence(product_of(part.form for part in listed), _facts(listed))

    @cached_property
    def signs(self) -> Signs:
        return SignReader(fact.conclusion for fact in self.facts).of(self.form)

    @property
    def direction(self) -> int:
        """1 if it is not negative, −1 if it is not positive, and otherwise 0."""
        return 1 if self.signs <= NONNEGATIVE else -1 if self.signs <= NONPOSITIVE else 0

    @property
    def strict(self) -> bool:
        """Whether it is positive, or negative."""
        return self.signs in (POSITIVE, NEGATIVE)

    def __add__(self, other: Evidence) -> Evidence:
        return Evidence.sum([self, other])

    def __neg__(self) -> Evidence:
        # A fact may sign −x itself, and then says nothing of x as the kernel reads it.
        if self.form.op == "neg" and (bare := Evidence(self.form.args[0], self.facts)).signs == flipped(self.signs):
            return bare
        return Evidence(-self.form, self.facts)

    def __mul__(self, other: Evidence | Rational) -> Evidence:
        if isinstance(other, Evidence):
            return Evidence.product([self, other])
        return self if other == 1 else Evidence(scaled(other, self.form), self.facts)

    def __truediv__(self, other: Evidence) -> Evidence:
        return self if other.form is term(1) else Evidence(self.form / other.form, _facts([self, other]))

    def __pow__(self, exponent: int) -> Evidence:
        return Evidence(power_of(self.form, exponent), self.facts)


def _facts(parts: Iterable[Evidence]) -> tuple[Theorem, ...]:
    return tuple(dict.fromkeys(fact for part in parts for fact in part.facts))
