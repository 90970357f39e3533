"""Any generator, as symbols: all that is known of it is that f(1) = 0 and that it lies above its tangents."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from verify.claims.symbols import Symbolic
from verify.claims.writing import in_reals
from verify.exact.binders import Function, Indices, built, conjunction, for_all, function_tree, implies
from verify.exact.functions import cases, named, number, variable
from verify.exact.terms import Compound, Operand, Statement, Term, as_term
from verify.exact.trees import tree
from verify.generators.model import Generator
from verify.generators.reading import generator
from verify.kernel.syntax import Node, applied, lt, make, var
from verify.notation import definitions, text
from verify.notation.pieces import symbol_latex

Vector = Callable[[Term], Term]
Formula = Callable[[Term], Operand]


def either(condition: Statement, then: Operand, otherwise: Operand) -> Term:
    return cases((condition, lambda: then), otherwise=lambda: otherwise)


def bracketed(value: Operand) -> Term:
    """Not merged into a product or a sum around it, so that a formula is the very tree that a citation gives."""
    return built(lambda node: node, value)


def in_the_reals(value: Operand) -> Term:
    """With 0 for each infinite branch. It is for a place at which none of those is taken."""
    return built(in_reals, value)


def said_as(words: str, statement: Statement | list[Statement]) -> Statement:
    """The same statement, printed as these words. They are explained below a claim, as every label is."""
    typeset = (rf"\text{{{it}}}" if it.isascii() and "_" not in it else symbol_latex(it) for it in words.split())
    return Compound(partial(definitions.named, words, latex=r"\ ".join(typeset)), (conjunction(statement),))


def derivative_at(function: Formula, at: Operand) -> Term:
    return built(partial(make, "derivative", function_tree(function, 1)), at)


@dataclass(frozen=True, eq=False)
class Convex:
    """A generator in a statement. `f(0)` counts only if it is `finite_at_zero`, and `limit`, f′(∞), if it is `bounded`.

    Its divergences may be infinite. Those of `f.real` are the same numbers where they are finite, and suit the steps of
    a proof.
    """

    formula: Formula
    subgradient: Formula
    zero_flag: Term  # 1 if f(0) is finite
    limit: Term
    limit_flag: Term  # 1 if f′(∞) is finite
    extended: bool = field(default=True, kw_only=True)

    def __call__(self, r: Operand) -> Term:
        return bracketed(self.formula(bracketed(r)))

    def slope(self, r: Operand) -> Term:
        """f′(r) for r > 0: any slope at a kink."""
        return bracketed(self.subgradient(bracketed(r)))

    def psi(self, r: Operand) -> Term:
        """ψ(r) = f(r) − r·f′(r), which is f(0) at 0."""
        return named("ψ", self(r) - r * self.slope(r), r)

    @property
    def real(self) -> Convex:
        return replace(self, extended=False)

    @property
    def finite_at_zero(self) -> Statement:
        return self.zero_flag == 1

    @property
    def bounded(self) -> Statement:
        return self.limit_flag == 1

    def finite_at(self, r: Term) -> Statement:
        """For r ≥ 0."""
        return (r > 0) | self.finite_at_zero

    def is_finite(self, p: Term, q: Term) -> Statement:
        """That a cell with these masses needs no infinite constant."""
        return ((p > 0) | (q == 0) | self.finite_at_zero) & ((q > 0) | (p == 0) | self.bounded)

    def infinite_unless(self, finite: Statement, value: Term) -> Term:
        return value + either(finite, 0, "inf") if self.extended else value

    def perspective(self, p: Operand, q: Operand) -> Term:
        """φ(p,q) = q·f(p/q), with q·f(0) at p = 0, p·f′(∞) at q = 0, and 0 at both."""
        p, q = bracketed(p), bracketed(q)
        value = cases((q == 0, lambda: p * self.limit), otherwise=lambda: q * self(p / q))
        return named("φ", self.infinite_unless(self.is_finite(p, q), value), p, q, latex=r"\varphi")

    def divergence(self, over: Indices, p: Vector, q: Vector) -> Term:
        """D_f(p‖q). The masses need not sum to 1."""
        return over.sum(lambda i: self.perspective(p(i), q(i)))

    def binary(self, p: Operand, q: Operand) -> Term:
        """d_f(p‖q), the divergence between coins of these biases."""
        p, q = bracketed(p), bracketed(q)
        return named("d_f", self.perspective(p, q) + self.perspective(1 - p, 1 - q), p, q)

    def conditions(self) -> list[Statement]:
        """What makes it a generator. f(0) and f′(∞) may be the limits, or anything larger."""

        def under_the_graph(x: Term) -> list[Statement]:
            return [
                for_all(lambda r: implies(r > 0, self(r) >= self(x) + self.slope(x) * (r - x))),
                implies(self.finite_at_zero, self(0) >= self.psi(x)),
                implies(self.bounded, self.slope(x) <= self.limit),
            ]

        return [self(1) == 0, for_all(lambda x: implies(x > 0, under_the_graph(x)))]

    @property
    def differentiable(self) -> Statement:
        """That f′ is the derivative of f at every r > 0."""
        return said_as(
            "f is differentiable", for_all(lambda r: implies(r > 0, derivative_at(self, r) == self.slope(r)))
        )

    @property
    def tangents(self) -> Statement:
        """The condition to `use` at a point x > 0."""
        return self.conditions()[1]


def _concrete(formula: Formula, slope: Formula, at_zero: Operand, slope_at_zero: Operand, limit: Operand) -> Convex:
    """A symbol has a value everywhere, so 0 stands in for one that does not count."""
    ends = [as_term(end) for end in (at_zero, slope_at_zero, limit)]
    at_zero, slope_at_zero, limit = (number(0) if end.infinite else end for end in ends)
    zero_flag, _, limit_flag = (number(int(not end.infinite)) for end in ends)
    return Convex(
        lambda r: either(r > 0, in_the_reals(formula(r)), at_zero),
        lambda r: either(r > 0, in_the_reals(slope(r)), slope_at_zero),
        zero_flag,
        limit,
        limit_flag,
    )


def convex(given: Convex | Generator | str) -> Convex:
    """A named or typed generator in this form."""
    if isinstance(given, Convex):
        return given
    known = generator(given)
    return _concrete(known.f, known.derivative, known.at_zero, known.slope_at_zero, known.slope_at_infinity)


# Examples are drawn from these. Their values are rational, so that a tie is decided by arithmetic.
PEARSON = _concrete(lambda r: (r - 1) ** 2, lambda r: 2 * (r - 1), 1, -2, "inf")
NEYMAN = _concrete(lambda r: (r - 1) ** 2 / r, lambda r: 1 - 1 / r**2, "inf", "-inf", 1)
TOTAL_VARIATION = _concrete(lambda r: abs(r - 1) / 2, lambda r: either(r < 1, "-1/2", "1/2"), "1/2", "-1/2", "1/2")
STEEP_AT_BOTH_ENDS = _concrete(lambda r: r**2 + 1 / r - 2, lambda r: 2 * r - 1 / r**2, "inf", "-inf", "inf")


@dataclass(frozen=True)
class Generators(Symbolic):
    examples: tuple[Convex, ...] = (PEARSON, NEYMAN, TOTAL_VARIATION, STEEP_AT_BOTH_ENDS)

    def describe(self, name: str) -> str:
        return f"{name}: any convex function with {name}(1) = 0, where {name}(0) and {name}′(∞) may be infinite"

    def symbolic(self, name: str, earlier: Mapping[str, Any]) -> tuple[Convex, list[Statement]]:
        zero_flag = named(f"[{name}(0) < ∞]", variable(f"{name}#finite"), latex=rf"[{name}(0) < \infty]")
        limit_flag = named(f"[{name}′(∞) < ∞]", variable(f"{name}#bounded"), latex=rf"[{name}'(\infty) < \infty]")
        f = Convex(Function(name, 1), Function(f"{name}#slope", 1), zero_flag, variable(f"{name}#limit"), limit_flag)
        return f, f.conditions()

    def values(self, name: str, given: Any) -> dict[str, Node]:
        f = convex(given)
        return {
            name: function_tree(f, 1),
            f"{name}#slope": function_tree(f.slope, 1),
            f"{name}#finite": tree(f.zero_flag),
            f"{name}#limit": tree(f.limit),
            f"{name}#bounded": tree(f.limit_flag),
        }

    def drawn(self, draw: random.Random, earlier: Mapping[str, Any]) -> Convex:
        return draw.choice(self.examples)

    def shown(self, name: str, point: Mapping[str, Node]) -> Any:
        if name not in point:
            return None
        formula = applied(point[name], var("r"))
        return text(formula.args[1] if formula.op == "if" and formula.args[0] is lt(0, var("r")) else formula)


ANY_GENERATOR = Generators()
