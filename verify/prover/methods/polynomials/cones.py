"""Cutting the domain into simplicial cones, in whose coordinates the polynomial has no negative coefficient.

The coordinates are linear forms that are not negative on the cone, and one of them starts as the constant 1, which
homogenises. A cut compares two coordinates, u ≥ v or v ≥ u, and puts their difference in place of the larger: so
ordering the variables is the first few cuts, and every rational tie is a vertex in the end.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verify.kernel.syntax import Node
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.evidence import NONZERO, POSITIVE, Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import UNIT, Polynomial, weighted_sum
from verify.prover.methods.polynomials import squares

_MAX_ATOMS, _MAX_DEGREE, _MAX_TERMS = 7, 60, 20_000
_MAX_CUTS_IN_A_ROW = 40
_SQUARES_UP_TO_CUT = 3
_FEW_STEPS = 300
_MARGIN = fmpq(1, 1 << 20)


@dataclass(frozen=True)
class Cone:
    coordinates: tuple[Polynomial, ...]
    evidence: tuple[Evidence | None, ...]  # None for a coordinate that has no sign yet
    edges: tuple[tuple[float, ...], ...]  # the direction along which each coordinate grows; it only guides the cuts
    target: fmpq_mpoly
    walls: tuple[tuple[fmpq_mpoly, Evidence], ...]  # the linear facts, in these coordinates
    cuts: int = 0

    def with_coordinate(self, place: int, weights: Sequence[fmpq], evidence: Evidence) -> Cone:
        """With Σ weight·coordinate in place of one coordinate, whose own weight is not zero."""
        ring, own = self.target.context(), weights[place]
        others = [(at, weight) for at, weight in enumerate(weights) if weight and at != place]
        images = list(ring.gens())
        images[place] = (ring.gen(place) - sum(weight * ring.gen(at) for at, weight in others)) / own
        edges = list(self.edges)
        edges[place] = tuple(entry / float(own) for entry in edges[place])
        for at, weight in others:
            edges[at] = tuple(a - float(weight) * b for a, b in zip(edges[at], edges[place], strict=True))
        return Cone(
            _with(self.coordinates, place, self.linear_form(weights)),
            _with(self.evidence, place, evidence),
            tuple(edges),
            self.target.compose(*images),
            tuple((wall.compose(*images), reason) for wall, reason in self.walls),
            self.cuts,
        )

    def linear_form(self, weights: Sequence[fmpq]) -> Polynomial:
        return weighted_sum(weights, self.coordinates)

    def weights_of(self, wall: fmpq_mpoly) -> list[fmpq]:
        return [wall.derivative(at).leading_coefficient() if wall.degrees()[at] > 0 else fmpq(0) for at in self.places]

    @property
    def places(self) -> range:
        return range(len(self.coordinates))

    @property
    def negative_terms(self) -> list[tuple[int, ...]]:
        return [powers for powers, coefficient in self.target.terms() if coefficient < 0]


def _with(items: tuple, place: int, item: object) -> tuple:
    return (*items[:place], item, *items[place + 1 :])


@dataclass(frozen=True)
class Cut:
    """Where the form is not negative, and where it is negative."""

    form: Polynomial
    sides: tuple[Plan, ...]


# A cone is covered by a cut, or by evidence for the polynomial, whose theorem is made only if the whole plan works out.
Plan = Cut | tuple[Cone, list[squares.Square]]


def by_few_cones(goal: Goal) -> Theorem | None:
    with goal.context.search.share(at_most=_FEW_STEPS):
        return by_cones(goal)


def by_cones(goal: Goal) -> Theorem | None:
    context, polynomial = goal.context, in_roots(goal.context, goal.polynomial)
    if (
        not goal.is_inequality
        or not 1 < len(polynomial.atoms) <= _MAX_ATOMS
        or not 1 < polynomial.degree() <= _MAX_DEGREE
    ):
        return None
    if not all(is_independent(context, atom) for atom in polynomial.atoms):
        return None
    cone = _whole_domain(context, polynomial)
    margin = _margin(cone) if goal.strict else None
    if margin is not None:
        cone = replace(cone, target=cone.target - margin[0])
    plan = _planned(context, cone)
    return _proved(goal, plan, margin[1] if margin else None) if plan else None


def is_independent(context: Context, atom: Node) -> bool:
    """Whether it is worth taking as a free number, since the facts say little more about it than its sign."""
    return bool(atom.free) and (atom.op in ("var", "sum", "slope", "exp", "abs") or _is_root_of_a_leaf(context, atom))


def _is_root_of_a_leaf(context: Context, atom: Node) -> bool:
    return atom.op == "pow" and context.relation(atom) is not None and is_independent(context, atom.args[0])


def in_roots(context: Context, polynomial: Polynomial) -> Polynomial:
    """With x written as (√x)², wherever √x occurs."""
    for atom in reversed(polynomial.atoms):
        if _is_root_of_a_leaf(context, atom):
            polynomial = polynomial.at(atom.args[0], Polynomial.atom(atom) ** int(atom.args[1].data.q))
    return polynomial


def _whole_domain(context: Context, polynomial: Polynomial) -> Cone:
    atoms = polynomial.atoms
    ring = fmpq_mpoly_ctx.get(("y", len(atoms) + 1), "lex")

    def homogenised(part: Polynomial) -> fmpq_mpoly:
        vectors = ([dict(monomial).get(atom, 0) for atom in atoms] for monomial in part.terms)
        return ring.from_dict(
            {(*it, part.degree() - sum(it)): c for it, c in zip(vectors, part.terms.values(), strict=True)}
        )

    facts = [it for it in context.signed if it.polynomial.degree() == 1 and set(it.polynomial.atoms) <= set(atoms)]
    walls = [(fact.polynomial, fact.evidence()) for fact in facts if fact.signs != NONZERO]
    for atom in map(Polynomial.atom, atoms):
        if direction := (evidence := context.sign_of(atom)).direction:
            walls.append((atom * direction, evidence * direction))
    walls = sorted(dict(walls).items(), key=lambda wall: len(wall[0]))
    edges = tuple(tuple(float(row == column) for column in range(len(atoms) + 1)) for row in range(len(atoms) + 1))
    coordinates, signs = (*map(Polynomial.atom, atoms), UNIT), (*[None] * len(atoms), Evidence.plain(1))
    return Cone(coordinates, signs, edges, homogenised(polynomial), tuple((homogenised(it), why) for it, why in walls))


def _margin(cone: Cone) -> tuple[fmpq_mpoly, Evidence] | None:
    """A small positive term that can be spared, so that a weak inequality for the rest gives the strict one."""
    ring, degree = cone.target.context(), int(cone.target.total_degree())
    strict = {
        wall.degrees().index(1): reason
        for wall, reason in cone.walls
        if len(wall) == 1 and reason.signs == POSITIVE and wall.leading_coefficient() == 1
    }
    strict[len(cone.coordinates) - 1] = Evidence.plain(1)
    for powers, coefficient in reversed(list(cone.target.terms())):
        if coefficient > 0 and all(at in strict for at, power in enumerate(powers) if power):
            evidence = Evidence.product(strict[at] ** int(power) for at, power in enumerate(powers) if power)
            return ring.from_dict({powers: coefficient * _MARGIN}), evidence * (coefficient * _MARGIN)
    return ring.gen(len(cone.coordinates) - 1) ** degree * _MARGIN, Evidence.plain(_MARGIN)


def _planned(context: Context, cone: Cone) -> Plan | None:
    context.search.spend(2 + len(cone.target) / 25)
    if context.search.exhausted or len(cone.target) > _MAX_TERMS or cone.cuts > _MAX_CUTS_IN_A_ROW:
        return None
    if None in cone.evidence:
        return _signed_first(context, cone)
    if not (negative := cone.negative_terms):
        return cone, []
    for wall, reason in cone.walls:
        weights = cone.weights_of(wall)
        above, below = ([at for at in cone.places if weights[at] * side > 0] for side in (1, -1))
        if below and len(above) == 1:
            return _planned(context, cone.with_coordinate(above[0], weights, reason))
        if below and above:
            return _cut(context, cone, [weight * (at in (above[0], below[0])) for at, weight in enumerate(weights)])
    if any(sum(map(bool, powers)) == 1 for powers in negative) or sum(cone.target.coeffs()) < 0:
        return None  # it is negative along an edge, or at the centre
    if cone.cuts <= _SQUARES_UP_TO_CUT and (found := squares.binomial_squares(context.search, cone.target)) is not None:
        return cone, found
    return _cut(context, replace(cone, cuts=cone.cuts + 1), _best_pair(context, cone, negative))


def _signed_first(context: Context, cone: Cone) -> Plan | None:
    """Give one more coordinate a sign: by a fact if there is one, and otherwise by cases."""
    unsigned = [at for at in cone.places if cone.evidence[at] is None]
    for wall, reason in cone.walls:
        weights = cone.weights_of(wall)
        if (place := next((at for at in unsigned if weights[at]), None)) is not None:
            return _planned(context, cone.with_coordinate(place, weights, reason))
    return _cut(context, cone, [fmpq(at == unsigned[0]) for at in cone.places])


def _sides(cone: Cone, weights: Sequence[fmpq]) -> list[Cone]:
    """Each side has the form, or its negative, in place of the coordinate that makes it positive."""
    found, cases = [], logic.law("order", 0, cone.linear_form(weights).node).conclusion.args
    for direction, case in zip((1, -1), cases, strict=True):
        turned = [direction * weight for weight in weights]
        place = max(cone.places, key=lambda at: (turned[at] > 0, turned[at] != 0))
        found.append(cone.with_coordinate(place, turned, Evidence.of(logic.assume(case))))
    return found


def _cut(context: Context, cone: Cone, weights: Sequence[fmpq]) -> Plan | None:
    plans = []
    for side in _sides(cone, weights):
        if (plan := _planned(context, side)) is None:
            return None
        plans.append(plan)
    return Cut(cone.linear_form(weights), tuple(plans))


def _best_pair(context: Context, cone: Cone, negative: list[tuple[int, ...]]) -> list[fmpq]:
    """Of the pairs that meet in a negative term: one whose cut settles a side at once, or else the widest."""
    ring = cone.target.context()

    def merit(pair: tuple[int, int]) -> tuple[int, float]:
        context.search.spend(1 + len(cone.target) / 40)
        settled = 0
        for larger, smaller in (pair, pair[::-1]):
            images = _with(tuple(ring.gens()), larger, ring.gen(larger) + ring.gen(smaller))
            settled += min(cone.target.compose(*images).coeffs()) > 0
        first, second = (cone.edges[at] for at in pair)
        cosine = sum(a * b for a, b in zip(first, second, strict=True)) / (math.hypot(*first) * math.hypot(*second))
        return settled * (settled == 2 or cone.cuts % 3 > 0), -round(cosine, 9)

    pairs = [(u, v) for u, v in itertools.combinations(cone.places, 2) if any(it[u] and it[v] for it in negative)]
    u, v = max(pairs, key=merit)
    return [fmpq((at == u) - (at == v)) for at in cone.places]


def _proved(goal: Goal, plan: Plan, margin: Evidence | None) -> Theorem | None:
    if isinstance(plan, Cut):
        branches = [_proved(goal, side, margin) for side in plan.sides]
        return None if None in branches else logic.cases(logic.law("order", 0, plan.form.node), *filter(None, branches))
    cone, found = plan
    evidence = squares.evidence_for(cone.target, found, list(filter(None, cone.evidence)))
    return goal.by(evidence if margin is None else evidence + margin)
