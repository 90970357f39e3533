"""Logarithms, exponentials and powers.

What stays is the logarithm or a prime root of one irreducible factor, and the exponential of one term.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from flint import fmpq, fmpz

from verify.kernel.algebra import MAX_EXPONENT
from verify.kernel.syntax import ONE, ZERO, Node, eq, le, lt, make, ne, number
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.atoms.step import Step, by_law, through, waiting_for
from verify.prover.core.atoms.whole import whole_power
from verify.prover.core.polynomials import Polynomial, Quotient, power_of, scaled

if TYPE_CHECKING:
    from verify.prover.core.context import Context

_MAX_ROOT = 16
_MAX_NUMERATOR = 48
_MAX_FACTORED_BITS = 256
_SMALL_PRIME_BITS = 14


def is_small(exponent: fmpq) -> bool:
    """Whether a power is written with roots, and not with exp and log."""
    return exponent.q <= _MAX_ROOT and abs(exponent.p) <= (_MAX_NUMERATOR if exponent.q > 1 else MAX_EXPONENT)


def logarithm(context: Context, node: Node) -> Step:
    argument = node.args[0]
    if argument is ONE:
        return Step(logic.evaluate(eq(node, 0)))
    if argument.op == "exp":
        return Step(logic.law("log_of_exp", *argument.args))
    if not context.check(lt(0, argument)):
        return waiting_for(context, lt(0, argument))
    if argument.op == "lambertw" and (facts := by_law(context, "lambertw", *argument.args)):
        return Step(_logarithm_of_lambert(context, argument, logic.parts(facts)[1]))
    if argument.op == "pow" and (step := by_law(context, "log_of_power", *argument.args)):
        return Step(step)
    for base, exponent, rest in _splittings(context, argument, strict=True):
        if rest is ONE:
            step = by_law(context, "log_of_power", base, exponent)
        else:
            step = by_law(context, "log_of_product", power_of(base, exponent), rest)
        if step:
            return Step(through(context, node, step))
    return _waiting_for_factors(context, argument)


def _logarithm_of_lambert(context: Context, value: Node, product: Theorem) -> Theorem:
    """log W(x) = log x − W(x)."""
    same = logic.congruence(make("log", value.args[0]), [logic.symmetric(product)])
    positive = logic.algebra(lt(0, make("exp", value)), make("exp", value))
    law = logic.law("log_of_product", value, make("exp", value))
    split = logic.apply(law, logic.sure(context.check(lt(0, value))), positive)
    goal = eq(make("log", value), make("log", value.args[0]) - value)
    return logic.algebra(goal, rewrites=[same, split, logic.law("log_of_exp", value)])


def exponential(context: Context, node: Node) -> Step:
    if node.args[0] is ZERO:
        return Step(logic.evaluate(eq(node, 1)))
    if node.args[0].op == "lambertw":
        step = _of_lambert(context, node.args[0])
        return Step(step) if step else waiting_for(context, lt(0, *node.args[0].args))
    whole = context.normal(node.args[0])
    first = first_term(whole)
    if rest := (whole - first).top and whole - first:
        return Step(through(context, node, logic.law("exp_of_sum", first.node, rest.node)))
    coefficient, primitive = first.top.primitive
    argument = Quotient(primitive, first.bottom).node
    if (
        argument.op == "log"
        and is_small(coefficient)
        and (step := by_law(context, "power", *argument.args, coefficient))
    ):
        return Step(through(context, node, logic.symmetric(step)))
    unit = _unit(context, argument, coefficient)
    if unit == coefficient:
        return Step(questions=context.questions([argument]) if argument.op == "log" else ())
    return Step(through(context, node, logic.law("exp_of_multiple", scaled(unit, argument), coefficient / unit)))


def _of_lambert(context: Context, value: Node) -> Theorem | None:
    """exp W(x) = x/W(x)."""
    positive, facts = context.check(lt(0, value)), by_law(context, "lambertw", *value.args)
    if not positive or not facts:
        return None
    product = logic.parts(facts)[1]
    return logic.algebra(eq(make("exp", value), value.args[0] / value), logic.gap(product) / value, [product, positive])


def first_term(whole: Quotient) -> Quotient:
    """A polynomial part goes term by term. What is left over a bottom that is not a monomial stays in one piece."""
    top, bottom = whole.top, whole.bottom
    if any(len(factor) > 1 for factor in bottom):
        top, bottom = top.divided(Quotient(Polynomial.constant(1)).over(bottom))[0], {}
        if not top:
            return whole
    return Quotient(Polynomial.of_terms(dict([next(iter(top.terms.items()))])), bottom)


def _unit(context: Context, argument: Node, coefficient: fmpq) -> fmpq:
    units = context.search.exponent_units.setdefault(argument, [])
    for unit in units:
        if is_small(coefficient / unit) and abs(coefficient / unit) <= _MAX_NUMERATOR:
            return unit
    units.append(fmpq(1) if coefficient.q == 1 and abs(coefficient) <= _MAX_ROOT else abs(coefficient))
    return units[-1]


def power(context: Context, node: Node) -> Step:
    base, exponent = node.args
    if base is ZERO:
        step = by_law(context, "power_of_zero", exponent)
        return Step(step) if step else waiting_for(context, ne(exponent, 0))
    if exponent.op == "number" and is_small(exponent.data):
        nonnegative = context.check(le(0, base))
        return _root(context, node, nonnegative) if nonnegative else waiting_for(context, le(0, base))
    step = by_law(context, "power", base, exponent)
    return Step(step) if step else whole_power(context, node)


def _root(context: Context, node: Node, nonnegative: Theorem) -> Step:
    """A fractional power of a base that is not negative."""
    base, exponent = node.args[0], node.args[1].data
    if base is ONE:
        return Step(logic.evaluate(eq(node, 1)))
    degree = exponent.q.factor()[0][0]
    inverse = number(fmpq(1, degree))
    for factor, multiplicity, rest in _splittings(context, base, strict=False):
        if rest is ONE:
            step = by_law(context, "power_of_power", factor, multiplicity, exponent)
        else:
            step = by_law(context, "power_of_product", power_of(factor, multiplicity), rest, exponent)
        if step:
            return Step(through(context, node, step))
    if node.args[1] is not inverse:
        step = by_law(context, "power_of_power", base, inverse, exponent * degree)
        return Step(step and through(context, node, logic.symmetric(step)))
    raised = logic.apply(logic.law("power_of_power", base, inverse, degree), nonnegative)
    undone = logic.congruence(raised.conclusion.args[1], [None, logic.algebra(eq(inverse * degree, 1))])
    relation = logic.chained(raised, undone, logic.algebra(eq(base**1, base)))
    return Step(questions=_waiting_for_factors(context, base).questions, power=relation)


def _splittings(context: Context, node: Node, *, strict: bool) -> Iterator[tuple[Node, int, Node]]:
    """Ways to write a term as baseᵉ·rest, with a base that is plainly positive, or not negative."""
    whole = context.normal(node)
    content, factors = whole.top.factors
    pieces = [(Polynomial.constant(prime), power) for prime, power in _primes(abs(content))[:1]]
    for factor, exponent in (*pieces, *factors, *((factor, -power) for factor, power in whole.bottom.items())):
        evidence = context.sign_of(factor)
        if evidence.strict or (evidence.direction and not strict):
            base = factor * evidence.direction
            rest = whole * Quotient(base) ** -exponent
            if (rest.value != 1 or exponent != 1) and abs(exponent) <= MAX_EXPONENT:
                yield base.node, exponent, rest.node


def _primes(value: fmpq) -> list[tuple[fmpz, int]]:
    def of(whole: fmpz) -> list[tuple[fmpz, int]]:
        return whole.factor_smooth(_SMALL_PRIME_BITS) if whole.bit_length() <= _MAX_FACTORED_BITS else [(whole, 1)]

    return [*of(value.p), *((prime, -power) for prime, power in of(value.q))]


def _waiting_for_factors(context: Context, node: Node) -> Step:
    whole = context.normal(node)
    factors = [*whole.top.factors[1], *whole.bottom.items()]
    if len(factors) == 1 and factors[0][1] == 1 and not whole.bottom:
        return Step()
    return waiting_for(context, *(make("le", 0, factor.node) for factor, _ in factors))
