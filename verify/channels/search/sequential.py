"""Sequential quadratic programming on the dual program, for a smooth, strictly convex f. It needs no trust.

Near an optimum it takes a few steps where a barrier takes a dozen, and an action that joins late costs only one or two
more. Far from one it may fail, and then says so.

With G = p·(r − 1) and H as in the Newton system, a step maximises h·m − mᵀQm/2 over the marginals, where Q = GᵀH⁻¹G.
Then dλ = −H⁻¹G·m.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from verify.channels.program.arrays import Singular, solved_definite
from verify.channels.program.dual import Columns, PathPoint, Program
from verify.channels.search.bounds import AIMED_GAP, Estimate, lower_bound, upper_bound
from verify.channels.search.quadratic import bounded_step

_MAX_STEPS = 14
_RIDGE = 1e-13
# A row that sums to this much more than 1 shows that the start was too far away.
_LARGEST_SURPLUS = 10
# Below this error, the bounds are worth computing.
_NEARLY = 1e-11


def newton_point(program: Program, start: PathPoint, enough: float) -> PathPoint | None:
    """The first iterate whose error is at most `enough`. Its barrier stands for that error."""
    return next((point for point, _ in _iterates(program, start) if point.barrier <= enough), None)


def newton_estimate(program: Program, start: PathPoint) -> Estimate | None:
    """None unless the gap that is aimed for is reached."""
    for point, ratios in _iterates(program, start):
        if point.barrier < _NEARLY * program.scale:
            found = Estimate(upper_bound(program, point, ratios * point.masses), lower_bound(program, point))
            if found.distance <= AIMED_GAP * program.scale:
                return found
    return None


def _iterates(program: Program, start: PathPoint) -> Iterator[tuple[PathPoint, np.ndarray]]:
    prior, multipliers, offsets, masses = program.prior, start.multipliers, start.offsets, start.masses
    error = program.scale / 100
    for _ in range(_MAX_STEPS):
        columns = program.columns(multipliers, offsets, min(error, error**1.5) / 100)
        ratios, slopes = columns.cells.ratio, columns.cells.slope
        surplus = ratios @ masses - 1
        error = abs(columns.excess.max() - masses @ columns.excess) + prior @ surplus**2
        if not (np.isfinite(error) and surplus.max() < _LARGEST_SURPLUS):
            return
        yield PathPoint(multipliers, columns.offsets, masses, error), ratios
        try:
            move, masses = _step(program, columns, masses)
        except Singular:
            return
        shift = -((prior * move) @ slopes) / (prior @ slopes + _RIDGE**2)
        # A row's sum is far from linear in its λ, and a rare row's most of all.
        move -= (program.bend(surplus) - 1) * surplus / (slopes @ masses + _RIDGE)
        multipliers = np.minimum(multipliers + move, program.short_of_pole(multipliers, columns.offsets, shift))
        offsets = columns.offsets + shift


def _step(program: Program, columns: Columns, masses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The change of λ, and the new masses. H is diagonal less a part of low rank, so Woodbury's rule inverts it."""
    prior, cells, level = program.prior, columns.cells, masses @ columns.excess
    used = np.flatnonzero(masses)
    chosen = np.flatnonzero((masses > 0) | (columns.excess > 2 * level - columns.excess.max()))
    pulls = cells.slope @ masses
    scales = np.sqrt(prior / (pulls + _RIDGE))[:, None]
    stiffness = prior @ cells.slope[:, used]
    coupling = np.hstack([cells.slope[:, used] * np.sqrt(masses[used] / stiffness), cells.ratio[:, chosen] - 1])
    coupling *= scales
    gram, count = coupling.T @ coupling, len(used)
    # A constant added to λ changes nothing, so that direction is fixed arbitrarily.
    constant = np.sqrt(masses[used] * stiffness / (masses[used] @ stiffness))
    capacitance = (1 + _RIDGE) * np.eye(count) - gram[:count, :count] + np.outer(constant, constant)
    responses = solved_definite(capacitance, gram[:count, count:])
    hessian = gram[count:, count:] + gram[count:, :count] @ responses
    gradient = columns.excess[chosen] - hessian @ masses[chosen]
    # A penalty on the total mass stands for its constraint, and vanishes at the optimum.
    step = bounded_step(hessian + hessian.diagonal().mean(), gradient - masses[chosen] @ gradient, masses[chosen])
    moved = np.zeros(len(masses))
    moved[chosen] = np.maximum(masses[chosen] + step, 0)
    moved /= moved.sum()
    move = -(coupling @ np.concatenate([responses @ moved[chosen], moved[chosen]])) * scales[:, 0] / prior
    return move, moved
