"""Finite sums by linearity alone, with no use of facts: splitting, exchanging, and summing a comparison."""

import functools
import operator
from collections.abc import Callable

from verify.kernel.algebra import whole_exponent
from verify.kernel.syntax import (
    ONE,
    ZERO,
    Node,
    Operand,
    applied,
    eq,
    fresh,
    function,
    in_range,
    le,
    lt,
    make,
    range_of,
    total,
)
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.polynomials import Monomial, Polynomial, monomial_node, sum_of

_MAX_EXPANDED_POWER = 4


class Ring:
    """Terms as polynomials, by the laws of a ring and the linearity of sums. 1/x is an atom, so nothing is assumed."""

    def __init__(self) -> None:
        self.rewrites: dict[Node, Theorem] = {}
        self._known: dict[Node, Polynomial] = {}

    def polynomial(self, node: Node) -> Polynomial:
        if node not in self._known:
            self._known[node] = self._worked_out(node)
        return self._known[node]

    def _worked_out(self, node: Node) -> Polynomial:
        match node.op, node.args:
            case "number", _:
                return Polynomial.constant(node.data)
            case "add" | "mul", args:
                return functools.reduce(getattr(operator, node.op), map(self.polynomial, args))
            case "neg", (x,):
                return -self.polynomial(x)
            case "div", (x, y) if y.op == "number" and y.data != 0:
                return self.polynomial(x) * (1 / y.data)
            case "div", (x, y) if x is not ONE:
                return self.polynomial(x) * self.polynomial(1 / y)
            case "pow", (x, _) if 0 <= (whole_exponent(node) or -1) <= _MAX_EXPANDED_POWER:
                return self.polynomial(x) ** (whole_exponent(node) or 0)
            case "sum", _ if (equation := expansion(node)) is not None:
                self.rewrites[node] = equation
                return self.polynomial(equation.conclusion.args[1])
        return Polynomial.atom(node)

    def algebra(self, goal: Node, form: Operand = 0, facts: tuple[Theorem, ...] = ()) -> Theorem:
        """The rule of algebra, with every sum expanded. The facts sign the form, and must not sign a divisor."""
        self.polynomial(logic.gap(goal) - form)
        return logic.algebra(goal, form, facts, self.rewrites.values())


def summand(node: Node, *avoided: Node) -> tuple[Node, Node]:
    """A fresh index, and the summand at it."""
    index = fresh(node, *avoided)
    return index, applied(node.args[2], index)


def for_all_indices(index: Node, low: Node, high: Node, theorem: Theorem) -> Theorem:
    return logic.generalize(index, logic.discharge(in_range(index, low, high), theorem))


def of_equals(index: Node, low: Node, high: Node, equation: Theorem) -> Theorem:
    """Σa = Σb, from a = b, which may assume that the index is in the range."""
    sides = (function(index, side) for side in equation.conclusion.args)
    return logic.apply(logic.law("sum_of_equals", low, high, *sides), for_all_indices(index, low, high, equation))


@functools.lru_cache(1 << 12)
def expansion(node: Node) -> Theorem | None:
    """That a sum is a linear combination of sums of monomials in its index, or None if it is such a sum already."""
    (low, high, _), (index, body), ring = node.args, summand(node), Ring()
    groups: dict[Monomial, dict[Monomial, object]] = {}
    for monomial, coefficient in ring.polynomial(body).terms.items():
        moving = tuple(part for part in monomial if index.free <= part[0].free)
        groups.setdefault(moving, {})[tuple(part for part in monomial if part not in moving)] = coefficient
    pieces = [(Polynomial.of_terms(constant).node, _product(moving, index)) for moving, constant in groups.items()]
    if pieces == [(ONE, body)]:
        return None
    rest, steps = ZERO, [logic.law("sum_of_zeros", low, high)]
    for constant, entry in pieces:
        steps.append(logic.law("sum_is_linear", low, high, constant, function(index, entry), function(index, rest)))
        rest = constant * entry + rest
    rearranged = of_equals(index, low, high, ring.algebra(eq(body, rest)))
    result = sum_of(c * total(index, low, high, m) if c is not ONE else total(index, low, high, m) for c, m in pieces)
    return logic.algebra(eq(node, result), 0, (), steps if rest is body else [rearranged, *steps])


def _product(monomial: Monomial, index: Node) -> Node:
    """The monomial, with its factors in an order that does not depend on the names of the indices."""
    factors = [monomial_node((part,)) for part in monomial]
    ordered = sorted(factors, key=lambda factor: (_shape(factor), _shape_with(index, factor)))
    return make("mul", *ordered) if len(ordered) > 1 else ordered[0] if ordered else ONE


@functools.lru_cache(1 << 14)
def _shape(node: Node) -> tuple[int, str, tuple[object, ...]]:
    """The tree, with its plain variables all alike."""
    label = "var" if node.op in ("var", "bound") and not node.args else f"{node.op} {node.data}"
    return node.size, label, tuple(map(_shape, node.args))


def _shape_with(index: Node, factor: Node) -> str:
    return repr(function(index, factor))


def exchanged(node: Node, outer: Node, factor: Node, inner: Node) -> Theorem:
    """That Σⱼ c(j)·Σₖ g(j,k) = Σₖ Σⱼ c(j)·g(j,k). At the index `outer`, the summand is `factor` times `inner`."""
    low, high, body = *node.args[:2], applied(node.args[2], outer)
    index, entry = summand(inner, node, outer)
    cell = factor * entry
    inside = of_equals(outer, low, high, Ring().algebra(eq(body, total(index, inner.args[0], inner.args[1], cell))))
    swap = logic.law("sums_commute", *inner.args[:2], low, high, function(index, function(outer, cell)))
    return logic.chained(inside, swap)


def summed(theorem: Theorem, nonempty: Callable[[Node], Theorem | None] | None = None) -> Theorem:
    """From "a ≤ b for each index", that Σa ≤ Σb; and so for =. A < stays strict if `nonempty` finds the first index."""
    ends = range_of(theorem.conclusion)
    if ends is None:
        raise ValueError("a statement about each index of a range is needed")
    index = fresh(theorem.conclusion, *theorem.hypotheses)
    at_index = logic.apply(logic.instance(theorem, index), logic.assume(in_range(index, *ends)))
    if at_index.conclusion.op == "forall":
        at_index = summed(at_index, nonempty)
    if at_index.conclusion.op == "eq":
        return of_equals(index, *ends, at_index)
    difference = logic.gap(at_index)
    sides = [total(index, *ends, side) for side in at_index.conclusion.args]
    each = for_all_indices(index, *ends, logic.algebra(le(0, difference), difference, [at_index]))
    arguments = (*ends, function(index, difference))
    if at_index.conclusion.op == "lt" and nonempty and (first := nonempty(in_range(ends[0], *ends))):
        exceeds = logic.apply(logic.law("sum_exceeds_a_term", *arguments, ends[0]), each, first)
        at_first = logic.apply(logic.instance(for_all_indices(index, *ends, at_index), ends[0]), first)
        whole = exceeds.conclusion.args[1]
        result = logic.algebra(lt(0, whole), logic.gap(exceeds) + logic.gap(at_first), [exceeds, at_first])
    else:
        result = logic.apply(logic.law("sum_is_nonnegative", *arguments), each)
    return Ring().algebra(make(result.conclusion.op, *sides), result.conclusion.args[1], (result,))
