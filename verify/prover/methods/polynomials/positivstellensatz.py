"""A polynomial as a sum of squares, each times a product of the facts, and of multiples of the equations."""

import functools
import itertools
import math
import operator
from collections.abc import Iterator, Sequence

from verify.kernel.syntax import Node
from verify.kernel.theorem import Theorem
from verify.prover.core import linear
from verify.prover.core.evidence import NONZERO, NULL, Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.linear import Signed
from verify.prover.core.polynomials import UNIT, Polynomial
from verify.prover.core.samples import is_leaf
from verify.prover.methods.polynomials.constraints import by_degree
from verify.prover.methods.polynomials.gram import Block, decomposition
from verify.prover.methods.products import product

_MAX_ATOMS, _MAX_FACTS, _MAX_FACTORS = 8, 8, 3
_MAX_MONOMIALS = 130  # before those that cannot occur are dropped
_MAX_BASIS = 45


def by_sums_of_squares(goal: Goal) -> Theorem | None:
    atoms = goal.polynomial.atoms
    if not goal.is_inequality or not 1 < len(atoms) <= _MAX_ATOMS or not all(map(is_leaf, atoms)):
        return None
    usable = (it for it in goal.context.signed if it.signs != NONZERO and {*it.polynomial.atoms} <= {*atoms})
    facts = list({it.polynomial.primitive[1]: it for it in usable if it.polynomial.atoms}.values())[:_MAX_FACTS]
    if facts and (found := goal.by(_as_squares(goal, goal.polynomial, [], goal.polynomial.degree()))):
        return found
    for positive, degree in _attempts(goal, facts):
        evidence = _as_squares(goal, goal.polynomial * positive.polynomial, facts, degree)
        if evidence and (found := goal.by(evidence / positive.evidence())):
            return found
    return None


def _attempts(goal: Goal, facts: Sequence[Signed]) -> Iterator[tuple[Signed, int]]:
    """A positive factor for the goal, and the degree of the terms."""
    target, one = goal.polynomial, linear.ONE_IS_POSITIVE
    degree = target.degree()
    if _is_homogeneous(target, facts):
        yield one, degree
        linear_facts = [it for it in facts if it.polynomial.degree() == 1 and it.signs != NULL]
        total = Evidence.sum(it.evidence() for it in linear_facts)
        if total.strict:
            yield linear.signed(goal.context.normal(total.form).top, total), degree + 1
        return
    degree += degree % 2
    yield one, degree
    norm = Evidence.sum([Evidence.plain(1), *(Evidence.plain(it) ** 2 for it in target.atoms)])
    yield one if facts else linear.signed(goal.context.normal(norm.form).top, norm), degree + 2


def _is_homogeneous(target: Polynomial, facts: Sequence[Signed]) -> bool:
    polynomials = (target, *(it.polynomial for it in facts))
    return all(len(by_degree(it)) <= 1 for it in polynomials)


def _as_squares(goal: Goal, target: Polynomial, facts: Sequence[Signed], degree: int) -> Evidence | None:
    atoms, homogeneous = target.atoms, _is_homogeneous(target, facts)
    if math.comb(len(atoms) - homogeneous + degree // 2, degree // 2) > _MAX_MONOMIALS:
        return None

    def cofactors(fact: Signed, power: int) -> list[Polynomial]:
        """The monomials whose power, times the fact, has a degree that is wanted. The constant comes last."""
        most, spare = divmod(degree - fact.polynomial.degree(), power)
        degrees = [most] * (most >= 0 and not spare) if homogeneous else range(most, -1, -1)
        return [monomial for it in degrees for monomial in _monomials(atoms, it)]

    multipliers = _products([it for it in facts if it.signs != NULL])
    multiples = [(fact, it) for fact in facts if fact.signs == NULL for it in cofactors(fact, 1)]
    free = [fact.polynomial * it for fact, it in multiples]
    blocks = [Block(it.polynomial, cofactors(it, 2)) for it in multipliers]
    if not facts:
        blocks = [Block(UNIT, _pruned(blocks[0].basis, target))]
    if not 0 < max(len(it.basis) for it in blocks) <= _MAX_BASIS:
        return None
    scale = max(map(abs, target.terms.values()))
    if (found := decomposition(goal.context.search, target * (1 / scale), blocks, free)) is None:
        return None
    parts = [
        multiplier.evidence() * _square(base) * (scale * weight * base.primitive[0] ** 2)
        for multiplier, squares in zip(multipliers, found.squares, strict=True)
        for weight, base in squares
    ]
    for (fact, monomial), weight in zip(multiples, found.weights, strict=True):
        parts += [fact.evidence() * Evidence.plain((monomial * (scale * weight)).node)] * bool(weight)
    return Evidence.sum(parts)


def _square(base: Polynomial) -> Evidence:
    return Evidence.plain(base.primitive[1].node) ** 2 if base.atoms else Evidence.plain(1)


def _products(facts: Sequence[Signed]) -> list[Signed]:
    chosen = (it for count in range(1, _MAX_FACTORS + 1) for it in itertools.combinations(facts, count))
    return [linear.ONE_IS_POSITIVE, *itertools.starmap(product, chosen)]


def _monomials(atoms: Sequence[Node], degree: int) -> Iterator[Polynomial]:
    for chosen in itertools.combinations_with_replacement(map(Polynomial.atom, atoms), degree):
        yield functools.reduce(operator.mul, chosen, UNIT)


def _pruned(basis: Sequence[Polynomial], target: Polynomial) -> Sequence[Polynomial]:
    """Without the monomials whose square is not in the target, and could not be cancelled."""
    mixed = {it for a, b in itertools.combinations(basis, 2) for it in (a * b).terms}
    kept = [it for it in basis if all(square in target.terms or square in mixed for square in (it * it).terms)]
    return basis if len(kept) == len(basis) else _pruned(kept, target)
