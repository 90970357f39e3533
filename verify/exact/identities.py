"""Showing that an expression is zero, by a short list of rewrites that keep its value.

`sympy.simplify` is not among them: it is slow, and too large to trust. False means only "not shown".
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import sympy
from flint import fmpz_mpoly, fmpz_mpoly_ctx

from verify.errors import Undecided
from verify.exact.symbolic import ball_of, to_sympy

if TYPE_CHECKING:
    from verify.exact.terms import Term

_ROUNDS = 4
_MAX_MONOMIALS = 200_000
_MAX_REBUILT_MONOMIALS = 400
_MAX_FACTORED_OPERATIONS = 150
_MAX_ALGEBRAIC_DEGREE = 16


def term_vanishes(term: Term) -> bool:
    try:
        return vanishes(to_sympy(term))
    except (ArithmeticError, ValueError, RecursionError):  # ours, or sympy's on meeting inconsistent signs
        return False


def vanishes(expression: sympy.Expr) -> bool:
    """Whether the expression is shown to be zero wherever it is defined, given its symbols' assumptions."""
    if expression.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I):
        return False
    try:
        for _ in range(_ROUNDS):
            numerator = _numerator(expression)
            if numerator == 0:
                return True
            rewritten = _split_functions(expression if numerator is None else numerator)
            if rewritten == expression:
                break
            expression = rewritten
    except Undecided:
        return False
    return expression == 0 or _is_algebraic_zero(expression)


def _numerator(expression: sympy.Expr) -> sympy.Expr | None:
    """The numerator over a common denominator, with each function as an unknown; None if it is long.

    Rebuilding it lets sympy apply √x·√x = x and eˣ·eʸ = eˣ⁺ʸ for the next round.
    """
    unknowns = list(dict.fromkeys(_unknowns(expression, set())))
    if not unknowns:
        return expression
    ring = fmpz_mpoly_ctx.get(("x", len(unknowns)))
    one = ring.constant(1)
    known = {unknown: (gen, one) for unknown, gen in zip(unknowns, ring.gens(), strict=True)}

    def ratio(node: sympy.Expr) -> tuple[fmpz_mpoly, fmpz_mpoly]:
        if node in known:
            return known[node]
        if node.is_Rational:
            return ring.constant(int(node.p)), ring.constant(int(node.q))
        if node.is_Pow:
            top, bottom = (_power(part, abs(int(node.exp))) for part in ratio(node.base))
            top, bottom = (top, bottom) if node.exp > 0 else (bottom, top)
        else:
            top, bottom = ratio(node.args[0])
            for other_top, other_bottom in map(ratio, node.args[1:]):
                if node.is_Add:
                    shared = bottom.gcd(other_bottom)
                    other_bottom = other_bottom / shared
                    top = _product(top, other_bottom) + _product(other_top, bottom / shared)
                else:
                    top = _product(top, other_top)
                bottom = _product(bottom, other_bottom)
                common = top.gcd(bottom)
                top, bottom = top / common, bottom / common
        if bottom.is_zero():
            raise Undecided("a denominator is zero everywhere")
        known[node] = top, bottom
        return top, bottom

    numerator = ratio(expression)[0]
    if len(numerator) > _MAX_REBUILT_MONOMIALS:
        return None
    return sympy.Add(
        *(
            sympy.Mul(int(coefficient), *(u ** int(e) for u, e in zip(unknowns, exponents, strict=True) if e))
            for exponents, coefficient in numerator.terms()
        )
    )


def _unknowns(node: sympy.Expr, seen: set[sympy.Expr]) -> Iterable[sympy.Expr]:
    if node in seen:
        return
    seen.add(node)
    if node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
        for arg in node.args:
            yield from _unknowns(arg, seen)
    elif not node.is_Rational:
        yield node


def _product(left: fmpz_mpoly, right: fmpz_mpoly) -> fmpz_mpoly:
    if len(left) * len(right) > 50 * _MAX_MONOMIALS or len(product := left * right) > _MAX_MONOMIALS:
        raise Undecided("the expansion is too long")
    return product


def _power(base: fmpz_mpoly, exponent: int) -> fmpz_mpoly:
    if exponent == 1:
        return base
    half = _power(base, exponent // 2)
    square = _product(half, half)
    return _product(square, base) if exponent % 2 else square


def _split_functions(expression: sympy.Expr) -> sympy.Expr:
    """Bring equal logarithms, roots and exponentials to one spelling. Sympy splits off only factors of known sign."""

    def factored(argument: sympy.Expr) -> sympy.Expr:
        small = sympy.count_ops(argument) <= _MAX_FACTORED_OPERATIONS and not argument.is_number
        return sympy.factor(argument) if small and _low_degree(argument) else argument

    def split(node: sympy.Expr) -> sympy.Expr:
        if isinstance(node, sympy.log):
            return sympy.expand_log(sympy.log(factored(node.args[0])))
        if isinstance(node, sympy.exp):
            return sympy.expand_power_exp(sympy.exp(sympy.expand_mul(node.args[0])))
        if isinstance(node, sympy.Abs):
            return sympy.Abs(factored(node.args[0]))
        if node.is_Pow and not node.exp.is_Rational and node.base.is_positive:
            return split(sympy.exp(node.exp * split(sympy.log(node.base))))
        if node.is_Pow and not node.exp.is_Integer:
            return sympy.expand_power_base(factored(node.base) ** node.exp)
        return node

    return _over_coprime_logs(sympy.bottom_up(expression, split))


def _low_degree(expression: sympy.Expr) -> bool:
    exponents = [power.exp for power in expression.atoms(sympy.Pow) if power.exp.is_Rational]
    return math.prod(max(abs(exponent.p), exponent.q) for exponent in exponents if exponent != -1) <= 4096


def _over_coprime_logs(expression: sympy.Expr) -> sympy.Expr:
    """Write the logarithms of rationals over pairwise coprime integers, which needs no factoring."""
    logs = [node for node in expression.atoms(sympy.log) if node.args[0].is_Rational and node.args[0] > 0]
    pending = sorted(int(n) for node in logs for n in (node.args[0].p, node.args[0].q))
    basis: list[int] = []
    while pending:
        if (n := pending.pop()) == 1:
            continue
        partner = next((b for b in basis if math.gcd(b, n) > 1), None)
        if partner is None:
            basis.append(n)
        else:
            basis.remove(partner)
            common = math.gcd(partner, n)
            pending += [partner // common, n // common, common]

    def over_basis(n: int) -> sympy.Expr:
        return sympy.Add(*(sympy.multiplicity(b, n) * sympy.log(b) for b in basis if n % b == 0))

    return expression.xreplace({node: over_basis(node.args[0].p) - over_basis(node.args[0].q) for node in logs})


def _is_algebraic_zero(expression: sympy.Expr) -> bool:
    """Nested radicals, by a root separation bound (Burnikel, Fleischer, Mehlhorn and Schirra's, without division).

    A nonzero algebraic integer of degree ≤ d whose conjugates are at most u ≥ 1 in size is at least u^(1−d) in size.
    """
    radicals = {power for power in expression.atoms(sympy.Pow) if not power.exp.is_Integer}
    if not radicals or not all(power.exp.is_Rational for power in radicals):
        return False
    degree = math.prod(order for _, order in {(power.base, power.exp.q) for power in radicals})
    if degree > _MAX_ALGEBRAIC_DEGREE or (heights := _heights(expression)) is None:
        return False
    top, bottom = heights
    separation_bits = (degree - 1) * top + bottom
    if separation_bits > 1 << 16:
        return False
    for multiple in (1, 2, 4):
        enclosure = ball_of(expression, multiple * (separation_bits + 64))
        if enclosure.is_finite() and enclosure.abs_upper() * 2**separation_bits < 1:
            return True
    return False


def _heights(node: sympy.Expr) -> tuple[int, int] | None:
    """The node is U/L for algebraic integers U and L; upper bounds on log₂ of the size of their conjugates."""
    if node.is_Rational:
        return int(node.p).bit_length(), int(node.q).bit_length()
    if not (node.is_Add or node.is_Mul or node.is_Pow):
        return None
    parts = [_heights(arg) for arg in ([node.base] if node.is_Pow else node.args)]
    if None in parts:
        return None
    tops, bottoms = zip(*(part for part in parts if part), strict=True)
    if node.is_Pow:
        # (U/L)^(1/k) = (U·L^(k−1))^(1/k) / L
        order, power = int(node.exp.q), int(node.exp.p)
        top, bottom = -(-(tops[0] + (order - 1) * bottoms[0]) // order), bottoms[0]
        return (power * top, power * bottom) if power > 0 else (-power * bottom, -power * top)
    if node.is_Mul:
        return sum(tops), sum(bottoms)
    largest = max(top - bottom for top, bottom in zip(tops, bottoms, strict=True)) + sum(bottoms)
    return largest + len(tops).bit_length(), sum(bottoms)
