"""Polynomials in an index, and Gosper's algorithm for the antidifference of a hypergeometric term.

Petkovšek, Wilf and Zeilberger, *A = B* (1996), chapter 5. Nothing here is trusted.
"""

import itertools
from collections.abc import Sequence

from verify.kernel.syntax import Node
from verify.prover.core.polynomials import UNIT, Polynomial, Quotient

_MAX_SHIFT = 8
_MAX_DEGREE = 24
_NOTHING = Polynomial.constant(0)


def shifted(polynomial: Polynomial, index: Node, by: int) -> Polynomial:
    return polynomial.at(index, Polynomial.atom(index) + by)


def is_polynomial_in(polynomial: Polynomial, index: Node) -> bool:
    return all(atom is index or not index.free <= atom.free for atom in polynomial.atoms)


def combination(target: Polynomial, parts: Sequence[Polynomial], index: Node) -> list[Quotient] | None:
    """Weights that are free of the index, with which the parts add up to the target. By elimination, on degrees."""
    pivots: dict[int, tuple[Quotient, list[Quotient]]] = {}

    def leading(value: Quotient) -> Quotient:
        return Quotient(value.top.coefficients(index)[-1], value.bottom)

    def reduced(value: Quotient, weights: list[Quotient]) -> tuple[Quotient, list[Quotient]]:
        while value.top and value.top.degree(index) in pivots:
            pivot, used = pivots[value.top.degree(index)]
            multiple = leading(value) * leading(pivot).inverse()
            value, weights = value - pivot * multiple, [a - b * multiple for a, b in zip(weights, used, strict=True)]
        return value, weights

    for place, part in enumerate(parts):
        value, weights = reduced(Quotient(part), [Quotient(UNIT * int(it == place)) for it in range(len(parts))])
        if value.top:
            pivots[value.top.degree(index)] = value, weights
    rest, weights = reduced(Quotient(target), [Quotient(_NOTHING)] * len(parts))
    return None if rest.top else [-weight for weight in weights]


def differences(above: Polynomial, below: Polynomial, index: Node, count: int) -> list[Polynomial]:
    """above·(k + 1)ʲ − below·kʲ, for the first few j."""
    k = Polynomial.atom(index)
    return [above * (k + 1) ** power - below * k**power for power in range(count)]


def with_coefficients(weights: Sequence[Quotient], index: Node) -> Quotient:
    terms = (weight * Quotient(Polynomial.atom(index) ** power) for power, weight in enumerate(weights))
    return sum(terms, Quotient(_NOTHING))


def gosper(ratio: Quotient, index: Node) -> Quotient | None:
    """For a term with t(k + 1)/t(k) = ratio: a rational R such that R·t has the differences t."""
    a, b, c = ratio.top, Quotient(UNIT).over(ratio.bottom), UNIT
    if not (is_polynomial_in(a, index) and is_polynomial_in(b, index)):
        return None
    factors = [factor for factor, power in a.factors[1] for _ in range(power) if index in factor.atoms]
    for shift, factor in itertools.product(range(1, _MAX_SHIFT + 1), factors):
        (top, left), (bottom, right) = a.divided(factor), b.divided(shifted(factor, index, -shift))
        if not left and not right:
            a, b = top, bottom
            for step in range(1, shift + 1):
                c = c * shifted(factor, index, -step)
    b = shifted(b, index, -1)
    cancels = a.degree(index) > 0 and (a - b).degree(index) < a.degree(index)
    count = c.degree(index) + 2 + _MAX_SHIFT * cancels
    if count > _MAX_DEGREE or (weights := combination(c, differences(a, b, index, count), index)) is None:
        return None
    return with_coefficients(weights, index) * Quotient(b) * Quotient(c).inverse()
