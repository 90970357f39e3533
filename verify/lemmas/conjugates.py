"""Any generator with its conjugate f*(y), the supremum over r ≥ 0 of r·y − f(r)."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from verify.claims.intervals import NONNEGATIVE, POSITIVE, REALS
from verify.claims.model import claim
from verify.claims.writing import Proof
from verify.exact.binders import Function, for_all, function_tree, implies
from verify.exact.functions import maximum, named
from verify.exact.terms import Operand, Statement, Term
from verify.kernel.syntax import Node
from verify.lemmas.any_generator import (
    ANY_GENERATOR,
    PEARSON,
    TOTAL_VARIATION,
    Convex,
    Formula,
    Generators,
    bracketed,
    either,
)


@dataclass(frozen=True, eq=False)
class Conjugated(Convex):
    """f*(y) is `supremum(y)` where `conjugate_flag(y)` is 1, and infinite elsewhere.

    It is the least bound on r·y − f(r), in that each c below it is beaten, at the ratio `beating(y, c)`.
    """

    supremum: Formula
    conjugate_flag: Formula
    beating: Callable[[Term, Term], Operand]

    def conjugate(self, y: Operand) -> Term:
        """f*(y), where it is finite."""
        return bracketed(self.supremum(bracketed(y)))

    def conjugate_is_finite(self, y: Operand) -> Statement:
        return named("[f* < ∞]", self.conjugate_flag(bracketed(y)), y, latex=r"[f^{*} < \infty]") == 1

    def is_slope(self, y: Operand, r: Term) -> Statement:
        """That f is finite at r, and y is one of its slopes there. At r = 0 these are all the y up to f′(0)."""
        above = for_all(lambda t: implies([t >= 0, self.finite_at(t)], self(t) >= self(r) + y * (t - r)))
        return self.finite_at(r) & above

    def bounds(self, y: Term, r: Term) -> Statement:
        """r·y − f(r) ≤ f*(y), where both are finite."""
        return implies([self.conjugate_is_finite(y), r >= 0, self.finite_at(r)], r * y - self(r) <= self.conjugate(y))

    def exceeds(self, y: Term, c: Term) -> Statement:
        """c < f*(y), which may be infinite."""
        return ~self.conjugate_is_finite(y) | (c < self.conjugate(y))

    def is_beaten(self, y: Term, c: Term) -> Statement:
        """If c < f*(y), then c < r·y − f(r) at some r."""
        r = bracketed(self.beating(y, c))
        return implies(self.exceeds(y, c), [r >= 0, self.finite_at(r), c < r * y - self(r)])

    @property
    def fenchel_young(self) -> Statement:
        """To `use` at y and r."""
        return for_all(lambda y: for_all(lambda r: self.bounds(y, r)))

    @property
    def is_least(self) -> Statement:
        """To `use` at y and c."""
        return for_all(lambda y: for_all(lambda c: self.is_beaten(y, c)))

    def conditions(self) -> list[Statement]:
        return [*super().conditions(), self.fenchel_young, self.is_least]


def conjugated(f: Convex, supremum: Formula, flag: Formula, beating: Callable[[Term, Term], Operand]) -> Conjugated:
    return Conjugated(**vars(f), supremum=supremum, conjugate_flag=flag, beating=beating)


CONJUGATED_PEARSON = conjugated(
    PEARSON, lambda y: either(y > -2, y + y**2 / 4, -1), lambda y: 1, lambda y, c: either(y > -2, 1 + y / 2, 0)
)
CONJUGATED_TOTAL_VARIATION = conjugated(
    TOTAL_VARIATION,
    lambda y: maximum(y, "-1/2"),
    lambda y: either(2 * y <= 1, 1, 0),
    lambda y, c: either(2 * y <= 1, either(2 * y <= -1, 0, 1), 1 + 2 * abs(c) / (2 * y - 1)),
)


@dataclass(frozen=True)
class GeneratorsWithConjugates(Generators):
    examples: tuple[Convex, ...] = (CONJUGATED_PEARSON, CONJUGATED_TOTAL_VARIATION)

    def describe(self, name: str) -> str:
        return f"{super().describe(name)}, as may its conjugate {name}*"

    def symbolic(self, name: str, earlier: Mapping[str, Any]) -> tuple[Conjugated, list[Statement]]:
        symbols = Function(f"{name}#conjugate", 1), Function(f"{name}#domain", 1), Function(f"{name}#beating", 2)
        f = conjugated(super().symbolic(name, earlier)[0], *symbols)
        return f, f.conditions()

    def values(self, name: str, given: Any) -> dict[str, Node]:
        return super().values(name, given) | {
            f"{name}#conjugate": function_tree(given.supremum, 1),
            f"{name}#domain": function_tree(given.conjugate_flag, 1),
            f"{name}#beating": function_tree(given.beating, 2),
        }


WITH_CONJUGATE = GeneratorsWithConjugates()


@claim(expect="proved", where=lambda f, r, y: f.is_slope(y, r), f=WITH_CONJUGATE, r=NONNEGATIVE, y=REALS, examples=4)
def conjugate_at_a_slope(f: Conjugated, r: Term, y: Term) -> list[Statement]:
    """If y is a slope of f at r, f*(y) is reached at r. So f* is flat below f′(0), and linear at a kink."""
    return [f.conjugate_is_finite(y), f.conjugate(y) == r * y - f(r)]


@conjugate_at_a_slope.example
def _(draw: Any) -> dict[str, Any]:
    r = draw.randrange(5)
    return {"f": CONJUGATED_PEARSON, "r": r, "y": 2 * (r - 1)}


@conjugate_at_a_slope.proof
def _(proof: Proof, f: Conjugated, r: Term, y: Term) -> None:
    proof.by_name()
    value = r * y - f(r)
    with proof.suppose(f.exceeds(y, value)):
        proof.know(proof.use(f.is_least, y, value))
        proof.have(value < value, proof.use(proof.parts(proof.have(f.is_slope(y, r)))[-1], f.beating(y, value)))
    proof.know(proof.have([f.conjugate_is_finite(y), value >= f.conjugate(y)], proof.last))
    proof.use(f.fenchel_young, y, r)


@claim(
    expect="proved",
    where=lambda f, u, y: [u <= y, f.conjugate_is_finite(y)],
    f=WITH_CONJUGATE,
    u=REALS,
    y=REALS,
    examples=4,
)
def conjugate_never_falls(f: Conjugated, u: Term, y: Term) -> list[Statement]:
    """f* never falls, as its ratios are not negative."""
    return [f.conjugate_is_finite(u), f.conjugate(u) <= f.conjugate(y)]


@conjugate_never_falls.proof
def _(proof: Proof, f: Conjugated, u: Term, y: Term) -> None:
    proof.by_name()
    r = f.beating(u, f.conjugate(y))
    with proof.suppose(f.exceeds(u, f.conjugate(y))):
        proof.know(proof.use(f.is_least, u, f.conjugate(y)))
        proof.know(proof.use(f.fenchel_young, y, r))
        proof.scale(proof.have(u <= y), r)
        proof.have(f.conjugate(y) < f.conjugate(y), proof.last)


def past_the_edge(f: Convex, y: Term, c: Term) -> Term:
    """For y > f′(∞): a ratio at which r·y − f(r) exceeds c."""
    return bracketed(1 + (abs(c - y) + 1) / (y - f.limit))


@claim(expect="proved", where=lambda f, y: [f.bounded, y > f.limit], f=ANY_GENERATOR, y=REALS, c=REALS, examples=4)
def conjugate_is_infinite_past_the_edge(f: Convex, y: Term, c: Term) -> list[Statement]:
    """For y > f′(∞), no c bounds r·y − f(r)."""
    r = past_the_edge(f, y, c)
    return [r > 0, c < r * y - f(r)]


@conjugate_is_infinite_past_the_edge.example
def _(draw: Any) -> dict[str, Any]:
    return {"f": TOTAL_VARIATION, "y": draw.randint(1, 4)}


@conjugate_is_infinite_past_the_edge.proof
def _(proof: Proof, f: Convex, y: Term, c: Term) -> None:
    r = past_the_edge(f, y, c)
    proof.have(r > 1)
    proof.use(proof.parts(proof.use(f.tangents, r))[0], 1)
    proof.scale(proof.have(f.slope(r) <= f.limit), r - 1)
    proof.have(r * y - f(r) >= y + abs(c - y) + 1)


@claim(
    expect="proved",
    where=lambda f, x, y: f.slope(x) == y,
    f=ANY_GENERATOR,
    x=POSITIVE,
    y=REALS,
    r=NONNEGATIVE,
    examples=4,
)
def tangent_bounds_the_conjugate(f: Convex, x: Term, y: Term, r: Term) -> Statement:
    """If f has the slope y at x, then r·y − f(r) is largest at r = x."""
    return implies(f.finite_at(r), r * y - f(r) <= x * y - f(x))


@tangent_bounds_the_conjugate.example
def _(draw: Any) -> dict[str, Any]:
    x = draw.randint(1, 5)
    return {"f": PEARSON, "x": x, "y": 2 * (x - 1)}


@tangent_bounds_the_conjugate.proof
def _(proof: Proof, f: Convex, x: Term, y: Term, r: Term) -> None:
    at_x = proof.use(f.tangents, x)
    with proof.suppose(r > 0):
        proof.use(proof.parts(at_x)[0], r)
