"""Weighted AM–GM, as a sum of monomials times squares of binomials, found by a linear program."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from verify.prover.core.evidence import Evidence
from verify.prover.core.search import Search
from verify.prover.core.simplex import nonnegative_weights

Powers = tuple[int, ...]

_MAX_POINTS = 130
_MAX_TERMS = 80


class Square(NamedTuple):
    """weight · (x^first − 2·x^middle + x^last), where the middle is halfway between the other two."""

    weight: fmpq
    first: Powers
    last: Powers

    @property
    def middle(self) -> Powers:
        return tuple((a + b) // 2 for a, b in zip(self.first, self.last, strict=True))


def binomial_squares(search: Search, target: fmpq_mpoly) -> list[Square] | None:
    """Squares that leave a homogeneous polynomial with no negative coefficient."""
    if len(target) > _MAX_TERMS:
        return None
    terms = {tuple(map(int, powers)): coefficient for powers, coefficient in target.terms()}
    points = _lattice_points(list(terms))
    if len(points) > _MAX_POINTS:
        points = list(terms)
    by_parity: dict[Powers, list[Powers]] = {}
    for point in points:
        by_parity.setdefault(tuple(power % 2 for power in point), []).append(point)
    found = [Square(fmpq(1), *pair) for group in by_parity.values() for pair in itertools.combinations(group, 2)]
    search.spend(10 + len(found) / 3)
    columns = [{it.first: fmpq(1), it.middle: fmpq(-2), it.last: fmpq(1)} for it in found]
    weights = nonnegative_weights(terms, [*columns, *({point: fmpq(1)} for point in points)])
    return weights and [found[at]._replace(weight=weight) for at, weight in sorted(weights.items()) if at < len(found)]  # type: ignore[return-value]


def _lattice_points(support: list[Powers]) -> list[Powers]:
    """Those of the same degree within the support's bounding box, or a few too many if there are many."""
    degree, ranges = sum(support[0]), [range(min(column), max(column) + 1) for column in zip(*support, strict=True)]
    heads = itertools.islice(itertools.product(*ranges[:-1]), 50 * _MAX_POINTS)
    points = [(*head, degree - sum(head)) for head in heads if degree - sum(head) in ranges[-1]]
    return list(dict.fromkeys([*support, *points]))


def evidence_for(target: fmpq_mpoly, found: Sequence[Square], coordinates: Sequence[Evidence]) -> Evidence:
    def monomial(powers: Sequence[int]) -> Evidence:
        return Evidence.product(it ** int(power) for it, power in zip(coordinates, powers, strict=True) if power)

    parts, ring = [], target.context()
    for square in found:
        common = [min(pair) for pair in zip(square.first, square.last, strict=True)]
        one, other = ([(a - b) // 2 for a, b in zip(end, common, strict=True)] for end in (square.first, square.last))
        parts.append(monomial(common) * (monomial(one) + -monomial(other)) ** 2 * square.weight)
        target -= square.weight * ring.from_dict({square.first: 1, square.middle: -2, square.last: 1})
    return Evidence.sum([*parts, *(monomial(powers) * coefficient for powers, coefficient in target.terms())])
