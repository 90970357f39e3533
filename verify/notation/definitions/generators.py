"""Convex functions, generators and their divergences."""

from typing import NamedTuple

from verify.kernel.syntax import (
    INF,
    ONE,
    Node,
    Rejected,
    applied,
    eq,
    forall,
    fresh,
    implies,
    le,
    lt,
    make,
    symbol,
    total,
    var,
)
from verify.notation.definitions.distributions import SIZE
from verify.notation.definitions.registry import named, notation, provided, symbol_name


class GeneratorTrees(NamedTuple):
    """A generator as data: a function on r > 0, and the terms f(0) and f′(∞), either of which may be `INF`."""

    f: Node
    at_zero: Node
    slope_at_infinity: Node


def slope_of(f: Node) -> Node:
    """The symbol for a slope of the function symbol f: any subgradient at a kink."""
    return symbol(f"{_name(f)}#slope", 1)


def slope_limit(f: Node) -> Node:
    """The variable for f′(∞), which counts only where `has_bounded_slope` holds."""
    return var(f"{_name(f)}#limit")


def has_bounded_slope(f: Node) -> Node:
    return eq(var(f"{_name(f)}#bounded"), 1)


def _name(f: Node) -> str:
    if (name := symbol_name(f)) is None:
        raise Rejected("this is not a function symbol")
    return name


def _above_tangent(f: Node, x: Node, r: Node) -> Node:
    return le(applied(f, x) + applied(slope_of(f), x) * (r - x), applied(f, r))


@notation("convex")
def convex(f: Node) -> Node:
    """The function symbol f is convex on all the reals."""
    x, r = var("#x"), var("#r")
    return named("convex", forall(x, forall(r, _above_tangent(f, x, r))), f)


@notation("generator")
def generator(f: Node) -> Node:
    """The function symbol f is convex on r ≥ 0 with f(1) = 0, and f′(∞) is the least upper bound of its slopes."""
    x, r, bound = var("#x"), var("#r"), var("#bound")

    def bounds_slopes(top: Node) -> Node:
        return forall(x, implies(lt(0, x), le(applied(slope_of(f), x), top)))

    tangents = forall(x, forall(r, implies(make("and", lt(0, x), le(0, r)), _above_tangent(f, x, r))))
    upper = implies(has_bounded_slope(f), bounds_slopes(slope_limit(f)))
    least = forall(bound, implies(bounds_slopes(bound), make("and", has_bounded_slope(f), le(slope_limit(f), bound))))
    return named("generator", make("and", eq(applied(f, 1), 0), tangents, upper, least), f)


@notation("generator at")
def generator_at(f: Node, r: Node) -> Node:
    """f(r), which is undefined below 0."""
    return named("generator at", provided(var(_name(f), r), le(0, r)), f, r)


def perspective(trees: GeneratorTrees, p: Node, q: Node) -> Node:
    """q·f(p/q), with q·f(0) at p = 0, p·f′(∞) at q = 0, and 0 at both."""

    def scaled(mass: Node, constant: Node) -> Node:
        return INF if constant is INF else mass * constant

    unmatched = make("if", eq(p, 0), 0, scaled(p, trees.slope_at_infinity))
    return make("if", eq(q, 0), unmatched, make("if", eq(p, 0), scaled(q, trees.at_zero), q * applied(trees.f, p / q)))


def symbolic_perspective(f: Node, p: Node, q: Node) -> Node:
    """The same for a symbol of which `generator` holds. Its f(0) is finite, and needs no case."""
    unmatched = make("if", eq(p, 0), 0, make("if", has_bounded_slope(f), p * slope_limit(f), INF))
    return make("if", eq(q, 0), unmatched, q * applied(f, p / q))


@notation("D")
def divergence(
    f: Node, at_zero: Node, slope_at_infinity: Node, p: Node, q: Node, low: Node = ONE, high: Node = SIZE
) -> Node:
    """D_f(p‖q), for the three parts of `GeneratorTrees`."""
    trees = GeneratorTrees(f, at_zero, slope_at_infinity)
    index = fresh(*trees, p, q, low, high)
    cell = perspective(trees, applied(p, index), applied(q, index))
    return named("D", total(index, low, high, cell), *trees, p, q, low, high)


@notation("D[f]")
def symbolic_divergence(f: Node, p: Node, q: Node, low: Node = ONE, high: Node = SIZE) -> Node:
    """D_f(p‖q), for a symbol of which `generator` holds."""
    index = fresh(f, p, q, low, high)
    cell = symbolic_perspective(f, applied(p, index), applied(q, index))
    return named("D[f]", total(index, low, high, cell), f, p, q, low, high)
