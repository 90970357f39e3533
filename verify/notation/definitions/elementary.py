"""Functions of real numbers and of integers."""

from fractions import Fraction

from verify.kernel.syntax import INF, PI, Node, Operand, eq, integer, le, make, term
from verify.notation.definitions.registry import named, notation, provided


def log(x: Operand) -> Node:
    return make("log", x)


def exp(x: Operand) -> Node:
    return make("exp", x)


def sqrt(x: Operand) -> Node:
    return term(x) ** Fraction(1, 2)


def factorial(n: Operand) -> Node:
    return make("factorial", n)


def in_bits(nats: Node) -> Node:
    return nats / log(2)


@notation("log")
def log_to_base(x: Node, base: Node) -> Node:
    return named("log", log(x) / log(base), x, base)


@notation("log2")
def log2(x: Node) -> Node:
    return named("log2", log(x) / log(2), x)


@notation("log10")
def log10(x: Node) -> Node:
    return named("log10", log(x) / log(10), x)


@notation("sinh")
def sinh(x: Node) -> Node:
    return named("sinh", (exp(x) - exp(-x)) / 2, x)


@notation("cosh")
def cosh(x: Node) -> Node:
    return named("cosh", (exp(x) + exp(-x)) / 2, x)


@notation("tanh")
def tanh(x: Node) -> Node:
    return named("tanh", (exp(x) - exp(-x)) / (exp(x) + exp(-x)), x)


@notation("tan")
def tan(x: Node) -> Node:
    return named("tan", make("sin", x) / make("cos", x), x)


@notation("asin")
def asin(x: Node) -> Node:
    # The half-angle formula holds at both ends too.
    return named("asin", provided(2 * make("atan", x / (1 + sqrt(1 - x**2))), le(-1, x), le(x, 1)), x)


@notation("acos")
def acos(x: Node) -> Node:
    return named("acos", PI / 2 - asin(x), x)


@notation("ceil")
def ceil(x: Node) -> Node:
    return named("ceil", -make("floor", -x), x)


@notation("binomial")
def binomial(n: Node, k: Node) -> Node:
    """For integers with n ≥ 0. Authors differ on a negative n, so there it is undefined."""
    count = make("if", make("and", le(0, k), le(k, n)), factorial(n) / (factorial(k) * factorial(n - k)), 0)
    return named("binomial", provided(count, integer(n), integer(k), le(0, n)), n, k)


def entropy_cell(p: Node) -> Node:
    """p·log p, which is 0 at 0."""
    return make("if", eq(p, 0), 0, p * log(p))


def kl_cell(p: Node, q: Node) -> Node:
    """p·log(p/q), which is 0 at p = 0, and otherwise ∞ at q = 0."""
    return make("if", eq(p, 0), 0, make("if", eq(q, 0), INF, p * log(p / q)))


@notation("h")
def binary_entropy(p: Node) -> Node:
    return named("h", -(entropy_cell(p) + entropy_cell(1 - p)), p)


@notation("kl")
def binary_kl(p: Node, q: Node) -> Node:
    return named("kl", provided(kl_cell(p, q) + kl_cell(1 - p, 1 - q), le(0, p), le(p, 1), le(0, q), le(q, 1)), p, q)
