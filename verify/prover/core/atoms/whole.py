"""Atoms at whole numbers: factorials, floors, powers of a base that may not be positive, and sums with shifted ends."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from flint import fmpq

from verify.exact import balls
from verify.kernel.evaluation import Evaluator, Unknown, exact_value
from verify.kernel.syntax import Node, eq, integer, le, lt, make, ne, number, var
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, sums
from verify.prover.core.atoms.step import Step, by_law, through, waiting_for
from verify.prover.core.polynomials import Polynomial, Quotient, monomial_node

if TYPE_CHECKING:
    from verify.prover.core.context import Context

_MAX_SHIFT = 8
_BITS = 256


def _offset(context: Context, node: Node) -> int | None:
    """The constant term, if it is a small integer."""
    whole = context.normal(node)
    constant = fmpq(0) if whole.bottom else whole.top.terms.get((), fmpq(0))
    return int(constant) if constant.q == 1 and abs(constant) <= _MAX_SHIFT else None


def factorial(context: Context, node: Node) -> Step:
    """(n + 1)! and (n − 1)! are written with n!."""
    argument = node.args[0]
    if argument.op == "number":
        value = exact_value(node.op, [argument.data])
        return Step(None if value is None else logic.evaluate(eq(node, value)))
    if not (offset := _offset(context, argument)) or not context.check(integer(argument)):
        return Step()
    lower = context.normal(argument - 1).node if offset > 0 else argument
    if (recurrence := by_law(context, "next_factorial", lower)) is None:
        return waiting_for(context, le(0, lower))
    if offset > 0:
        return Step(through(context, node, recurrence))
    return Step(_divided(recurrence, node, lower + 1, logic.sure(context.check(lt(0, lower + 1)))))


def _divided(recurrence: Theorem, atom: Node, factor: Node, nonzero: Theorem) -> Theorem:
    """From next = atom·factor, that atom = next/factor."""
    return logic.algebra(eq(atom, recurrence.conclusion.args[0] / factor), 0, [nonzero], [recurrence])


def whole_power(context: Context, node: Node) -> Step:
    """For a whole exponent: factors of known sign leave the base, and constants leave the exponent."""
    base, exponent = node.args
    whole = context.check(integer(exponent))
    if whole and (factor := _plain_factor(context, base)):
        rest = (context.normal(base) * context.normal(factor).inverse()).node
        return Step(
            through(context, node, logic.apply(logic.law("whole_power_of_product", factor, rest, exponent), whole))
        )
    if whole and (shifted := _shifted_power(context, node)):
        return Step(shifted)
    if whole and base is number(-1):
        return _alternating(context, node, whole)
    return waiting_for(context, lt(0, base), lt(base, 0))


def _shifted_power(context: Context, node: Node) -> Theorem | None:
    """A base that may be zero cannot be divided by, so there xⁿ meets xⁿ⁻¹ by going down to it."""
    base, exponent = node.args
    if (offset := _offset(context, exponent)) is None:
        return None
    nonzero = context.check(ne(base, 0))
    if offset < 0:
        return nonzero and _divided(logic.sure(by_law(context, "next_power", base, exponent)), node, base, nonzero)
    if offset == 0 and (nonzero or not context.check(le(1, exponent))):
        return None
    recurrence = by_law(context, "next_power", base, context.normal(exponent - 1).node)
    return recurrence and through(context, node, recurrence)


def _plain_factor(context: Context, base: Node) -> Node | None:
    if base is number(-1):
        return None
    if context.check(lt(base, 0)):
        return number(-1)
    whole = context.normal(base)
    for factor, power in (*whole.top.factors[1], *((it, -power) for it, power in whole.bottom.items())):
        if (evidence := context.sign_of(factor)).strict:
            return (Quotient(factor * evidence.direction) ** power).node
    return None


def _alternating(context: Context, node: Node, whole: Theorem) -> Step:
    """(−1)ⁿ has the square 1."""
    exponent = node.args[1]
    product = logic.symmetric(logic.apply(logic.law("whole_power_of_product", -1, -1, exponent), whole))
    is_one = context.conclude(eq(product.conclusion.args[1], 1))
    return Step(power=logic.chained(logic.algebra(eq(node**2, node * node)), product, is_one))


def floor(context: Context, node: Node) -> Step:
    """Whole terms leave a floor."""
    argument = context.normal(node.args[0])
    if not node.free:
        return Step(_floor_of_constant(node))
    if argument.bottom:
        return Step()
    terms = {monomial: fmpq(weight.floor()) for monomial, weight in argument.top.terms.items()}
    part = Polynomial.of_terms(
        {it: weight for it, weight in terms.items() if weight and context.check(integer(monomial_node(it)))}
    )
    if not part or (whole := context.check(integer(part.node))) is None:
        return Step()
    rest = (argument.top - part).node
    shifted = logic.apply(logic.instance(_floor_shifts(), rest, part.node), whole)
    return Step(through(context, node, shifted))


def _floor_of_constant(node: Node) -> Theorem | None:
    try:
        with balls.precision(_BITS):
            value = Evaluator({}).value(node)
    except Unknown:
        return None
    return logic.evaluate(eq(node, value), _BITS) if isinstance(value, fmpq) else None


def floor_is(value: Node, whole: Theorem, below: Theorem, above: Theorem) -> Theorem:
    """That the floor of the value is the integer m, from m ≤ value and value < m + 1."""
    rounded, m = make("floor", value), whole.conclusion.args[0]
    under, over = logic.parts(logic.law("floor", value))
    wholes = {rounded: Theorem("whole", rounded, ()), m: whole}

    def at_most(low: Node, high: Node, *facts: Theorem) -> Theorem:
        within_one = logic.algebra(lt(low, high + 1), logic.gap(facts[0]) + logic.gap(facts[1]), facts)
        following = Theorem("whole", high + 1, (wholes[high],))
        return logic.apply(logic.law("integers_are_apart", low, high + 1), wholes[low], following, within_one)

    up, down = at_most(rounded, m, under, above), at_most(m, rounded, below, over)
    sides = (
        logic.algebra(le(0, m - rounded), logic.gap(up), [up]),
        logic.algebra(le(m - rounded, 0), logic.gap(down), [down]),
    )
    return logic.algebra(eq(rounded, m), m - rounded, sides)


@functools.cache
def _floor_shifts() -> Theorem:
    x, m = var("x"), var("m")
    value, whole = make("floor", x) + m, logic.assume(integer(m))
    under, over = logic.parts(logic.law("floor", x))
    below = logic.algebra(le(value, x + m), logic.gap(under), [under])
    above = logic.algebra(lt(x + m, value + 1), logic.gap(over), [over])
    shifted = logic.discharge(integer(m), floor_is(x + m, Theorem("whole", value, (whole,)), below, above))
    return Theorem("lemma", "an integer leaves a floor", logic.generalize(x, logic.generalize(m, shifted)))


def shifted_sum(context: Context, node: Node) -> Step:
    """A sum whose ends are near those of the first sum of this summand is that sum, give or take a few terms."""
    low, high, summand = node.args
    earlier = context.search.sum_ends.setdefault(summand, [])
    for ends in earlier:
        below, above = (sums.Ring().polynomial(new - old).value for new, old in zip((low, high), ends, strict=True))
        if all(it is not None and it.q == 1 and abs(it) <= _MAX_SHIFT for it in (below, above)):
            return _nearer(context, node, below, above)
    earlier.append((low, high))
    return Step()


def _nearer(context: Context, node: Node, below: fmpq, above: fmpq) -> Step:
    """Move one end by one. The sum grows before it shrinks, so that it is not emptied on the way."""
    low, high, summand = node.args
    if below > 0:
        first, cut, last = low - 1, low - 1, high
    elif above < 0:
        first, cut, last = low, high, high + 1
    elif above > 0:
        first, cut, last = low, high - 1, high
    elif below < 0:
        first, cut, last = low, low, high
    else:
        return Step()
    if (split := by_law(context, "sum_splits", first, last, cut, summand)) is None:
        return waiting_for(context, le(first, last))
    whole, (head, tail) = split.conclusion.args[0], split.conclusion.args[1].args
    if whole is node:
        return Step(split)
    part, other = (tail, head) if below > 0 else (head, tail)
    return Step(through(context, node, logic.algebra(eq(part, whole - other), rewrites=[split])))
