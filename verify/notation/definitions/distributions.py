"""Vectors and distributions. Each is a function on the integers from `low` to `high`: by default, the alphabet."""

from collections.abc import Callable

from verify.kernel.meaning import value
from verify.kernel.syntax import (
    INF,
    ONE,
    TRUE,
    Node,
    applied,
    eq,
    for_each,
    fresh,
    integer,
    le,
    lt,
    make,
    require,
    total,
    var,
)
from verify.notation.definitions.elementary import entropy_cell, kl_cell, log
from verify.notation.definitions.registry import is_genuine, named, notation, provided

SIZE = var("#size")


def _summed(cell: Callable[..., Node], *vectors: Node, low: Node = ONE, high: Node = SIZE) -> Node:
    index = fresh(*vectors, low, high)
    return total(index, low, high, cell(*(applied(vector, index) for vector in vectors)))


@notation("alphabet")
def alphabet(size: Node = SIZE) -> Node:
    return named("alphabet", make("and", integer(size), le(1, size)), size)


@notation("vector")
def vector(x: Node) -> Node:
    """A declaration, which assumes nothing."""
    require(x.sort == "1", "a vector is a function of one index")
    return named("vector", TRUE, x)


@notation("size")
def size(x: Node) -> Node:
    require(x.sort == "1", "a vector is a function of one index")
    return named("size", SIZE, x)


@notation("distribution")
def distribution(p: Node, low: Node = ONE, high: Node = SIZE) -> Node:
    index = fresh(p, low, high)
    mass = applied(p, index)
    laws = for_each(index, low, high, le(0, mass)), eq(total(index, low, high, mass), 1)
    return named("distribution", make("and", *laws), p, low, high)


@notation("of distributions")
def of_distributions(quantity: Node, *arguments: Node) -> Node:
    """A quantity such as KL(p‖(p+q)/2), which is undefined unless these arguments of it are distributions."""
    require(is_genuine(quantity, "H", "KL", "TV", "renyi", "D", "D[f]"), "this is no quantity of distributions")
    start = {"renyi": 2, "D[f]": 2, "D": 4}.get(quantity.data, 1)
    require(arguments and set(arguments) <= set(quantity.args[start:-2]), "these are not the quantity's arguments")
    return named("of distributions", provided(quantity, *map(distribution, arguments)), quantity, *arguments)


@notation("H")
def entropy(p: Node, low: Node = ONE, high: Node = SIZE) -> Node:
    return named("H", -_summed(entropy_cell, p, low=low, high=high), p, low, high)


@notation("KL")
def kl_divergence(p: Node, q: Node, low: Node = ONE, high: Node = SIZE) -> Node:
    return named("KL", _summed(kl_cell, p, q, low=low, high=high), p, q, low, high)


@notation("TV")
def total_variation(p: Node, q: Node, low: Node = ONE, high: Node = SIZE) -> Node:
    return named("TV", _summed(lambda a, b: make("abs", a - b), p, q, low=low, high=high) / 2, p, q, low, high)


@notation("renyi")
def renyi(order: Node, p: Node, q: Node, low: Node = ONE, high: Node = SIZE) -> Node:
    """log(Σ p^α·q^(1−α))/(α − 1) for a finite order α ≥ 0, and KL at α = 1.

    It is ∞ below order 1 if the supports do not meet, and above it if p has mass where q has none.
    """
    index = fresh(order, p, q, low, high)
    a, b = applied(p, index), applied(q, index)

    def moment(unmatched: Node | int) -> Node:
        cell = make("if", eq(a, 0), 0, make("if", eq(b, 0), unmatched, a**order * b ** (1 - order)))
        return total(index, low, high, cell)

    below = make("if", eq(moment(0), 0), INF, log(moment(0)) / (order - 1))
    at_one, above = kl_divergence(p, q, low, high), log(moment(INF)) / (order - 1)
    known = value(order)
    if known.real.op == "number" and known.defined is TRUE and known.finite is TRUE and known.real.data >= 0:
        expansion = below if known.real.data < 1 else above if known.real.data > 1 else at_one
    else:
        by_order = make("cases", lt(order, 1), below, eq(order, 1), at_one, above)
        expansion = provided(by_order, le(0, order), lt(order, INF))
    return named("renyi", expansion, order, p, q, low, high)
