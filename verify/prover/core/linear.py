"""Showing a sign by a linear combination of facts, with every monomial taken as an unknown of its own."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from flint import fmpq

from verify.kernel.algebra import Signs
from verify.prover.core.evidence import NONZERO, NULL, POSITIVE, Evidence
from verify.prover.core.polynomials import UNIT, Monomial, Polynomial
from verify.prover.core.simplex import Vector, nonnegative_weights

_STRICTNESS = "strict"


class Signed(NamedTuple):
    """A polynomial that is positive, nonnegative, zero or nonzero. The evidence is worked out only if it is used."""

    polynomial: Polynomial
    signs: Signs
    evidence: Callable[[], Evidence]


ONE_IS_POSITIVE = Signed(UNIT, POSITIVE, lambda: Evidence.plain(1))


def signed(polynomial: Polynomial, evidence: Evidence) -> Signed:
    """With the polynomial turned, if need be, so that it is not negative."""
    if evidence.direction < 0:
        polynomial, evidence = -polynomial, -evidence
    return Signed(polynomial, evidence.signs, lambda: evidence)


def connected(monomials: Iterable[Monomial], facts: Sequence[Signed]) -> list[Signed]:
    """The facts that can be reached from the monomials through shared ones."""
    reached, found, rest = set(monomials) - {()}, [], [fact for fact in facts if fact.signs != NONZERO]
    while near := [fact for fact in rest if not reached.isdisjoint(fact.polynomial.terms)]:
        rest = [fact for fact in rest if reached.isdisjoint(fact.polynomial.terms)]
        reached.update(monomial for fact in near for monomial in fact.polynomial.terms if monomial)
        found += near
    return found


def combination(target: Polynomial, facts: Sequence[Signed], *, strict: bool) -> Evidence | None:
    """Evidence that the target is nonnegative, or positive. A positive target of 0 is a contradiction."""
    used = [ONE_IS_POSITIVE, *facts]
    weights = multipliers(target.terms, [(fact.polynomial.terms, fact.signs) for fact in used], strict=strict)
    return None if weights is None else Evidence.sum(used[at].evidence() * weight for at, weight in weights.items())


def multipliers(target: Vector, facts: Sequence[tuple[Vector, Signs]], *, strict: bool) -> dict[int, fmpq] | None:
    """The weights behind a `combination`, by the place of each fact."""
    used = [(place, 1) for place, (_, signs) in enumerate(facts) if signs != NONZERO]
    used += [(place, -1) for place, (_, signs) in enumerate(facts) if signs == NULL]
    columns: list[dict[Hashable, fmpq]] = []
    for place, direction in used:
        columns.append({key: fmpq(direction * value) for key, value in facts[place][0].items()})
        if strict and facts[place][1] == POSITIVE:
            columns[-1][_STRICTNESS] = fmpq(1)
    if strict:  # some multiple of the target takes a whole unit of the strict facts
        opposite = {key: -value for key, value in target.items()}
        weights = nonnegative_weights({_STRICTNESS: fmpq(1)}, [*columns, opposite])
    else:
        weights = nonnegative_weights(target, columns)
    if weights is None:
        return None
    multiple = weights.pop(len(columns), None) if strict and target else fmpq(1)
    if multiple is None:
        return None  # the facts contradict each other, which a target of 0 will show
    found: dict[int, fmpq] = {}
    for index, (place, direction) in enumerate(used):
        if index in weights:
            found[place] = found.get(place, 0) + direction * weights[index] / multiple
    return found
