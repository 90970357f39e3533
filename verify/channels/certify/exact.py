"""Optima that are found and checked in rational arithmetic: a single action, and any linear program."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import ctx, fmpq, fmpq_mat

from verify.channels.certify.guesses import Guess
from verify.channels.certify.polygon import Polygon
from verify.channels.certify.reduction import ExactPair, Optimum, Reduced
from verify.channels.program.arrays import Array, elementwise, nearest_rational, to_balls, to_fmpq
from verify.channels.program.dual import PathPoint
from verify.errors import Undecided
from verify.limits import MAX_LINEAR_SYSTEM_ENTRIES


def prove_single_action(reduced: Reduced, point: PathPoint) -> Optimum | None:
    """The constant channel on the one action that has mass, if every other action has a negative excess.

    With y(s) a subgradient of f at 1, λ = c + y − Eₛ y and μ = Eₛ y, the action's own excess is exactly zero, and
    Σ pλ is its mean cost. No optimal channel can use an action whose excess is negative.
    """
    (action,), prior = np.flatnonzero(point.masses > 0), reduced.prior
    if reduced.forbidden[:, action].any():
        return None
    y = np.full(len(prior), fmpq(), dtype=object)
    ends = [reduced.generator.derivative(1, side).ball() for side in ("left", "right")]
    if ends[0] < ends[1]:
        guessed = (
            elementwise(nearest_rational, 2)(point.multipliers + point.offsets[action], ctx.prec)
            - reduced.cost[:, action]
        )
        y = np.where((to_balls(guessed) >= ends[0]) & (to_balls(guessed) <= ends[1]), guessed, y)
    multipliers, idle = reduced.cost[:, action] + y - prior @ y, np.delete(np.arange(len(point.masses)), action)
    offsets = np.full(len(point.masses), prior @ y, dtype=object)
    if len(idle):
        others, centre = reduced.program().restricted(idle), to_balls(multipliers)
        found, excess = others.excess_bounds(centre, point.offsets[idle], 0)
        if not (excess < 0).all():
            return None
        offsets[idle] = elementwise(nearest_rational, 2)(found, ctx.prec)
        if not (others.excess_at(centre, to_balls(offsets[idle])) < 0).all():
            return None
    channel = np.full(reduced.cost.shape, fmpq(), dtype=object)
    channel[:, action] = fmpq(1)
    loss, pair = reduced.base + prior @ reduced.regret[:, action], ExactPair(channel, multipliers, offsets)
    return Optimum(loss, loss, fmpq(), channel, multipliers, offsets, True, ctx.prec, lambda: pair)


def prove_linear(reduced: Reduced, polygon: Polygon, guess: Guess) -> Optimum | None:
    """Read the optimal face off a point near its centre, move onto it exactly, and check it.

    A cell of a used action is *free* if y is the slope of a piece, and its ratio may then lie anywhere on that piece.
    Otherwise its ratio is a corner. The checks are complementary slackness, with every inequality strict. So the
    optimal channels near this one are exactly the solutions of the linear system, and there is one if and only if
    that system has full column rank. `loss` is None if L varies over them.
    """
    prior, point = reduced.prior, guess.point
    active, places = np.flatnonzero(point.masses > 0), guess.depth + reduced.spread + 16
    scale = to_fmpq(Fraction(reduced.floats.scale)) / (1 << guess.depth // 2)
    dual = elementwise(nearest_rational, 2)(
        np.concatenate([point.multipliers, point.offsets[active]]), places - int(np.log2(reduced.floats.scale))
    )
    cost, forbidden = reduced.cost[:, active], reduced.forbidden[:, active]
    y = dual[: len(prior), None] - cost + dual[len(prior) :]
    piece = np.where(forbidden, 0, np.minimum(polygon.piece_at(y - scale), len(polygon.slopes) - 1))
    free = ~forbidden & (y + scale >= polygon.slopes[piece])
    face = _Face(reduced, polygon, active, piece, free)
    if (found := face.dual_point(dual, point)) is None:
        return None
    start = np.concatenate([point.masses[active], to_balls(guess.channel[:, active][free])])
    if (primal := face.channel(elementwise(nearest_rational, 2)(start, places))) is None:
        return None
    channel, unique, one_loss = primal
    value, spent = prior @ found[0], prior @ (channel * reduced.cost).sum(axis=1)
    figures = reduced.base + value / reduced.beta, reduced.base + spent / reduced.beta, value - spent
    pair = ExactPair(channel, *found)
    optimum = Optimum(*figures, channel, *found, unique, ctx.prec, lambda: pair)
    if not one_loss:
        optimum.loss = optimum.information = None
    return optimum


def prove_vertex(reduced: Reduced, polygon: Polygon, pair: ExactPair) -> Optimum | None:
    """Check that a channel and a dual point are feasible and of one value, so that both are optimal.

    Every optimal channel is complementary to that dual point, and so solves the linear system of its face. The optimum
    is unique if that has one solution. `loss` is None unless L is the same on all its solutions.
    """
    prior, channel, forbidden = reduced.prior, pair.channel, reduced.forbidden
    if (channel < 0).any() or (channel[forbidden] != 0).any() or (channel.sum(axis=1) != 1).any():
        return None
    y = pair.multipliers[:, None] - reduced.cost + pair.offsets
    piece = np.where(forbidden, 0, polygon.piece_at(y))
    if (piece == len(polygon.slopes)).any():
        return None
    excess = prior @ (polygon.corners[piece] * y - polygon.heights[piece]) - pair.offsets
    marginal = prior @ channel
    used = marginal > 0
    information = prior @ polygon.f(channel[:, used] / marginal[used]) @ marginal[used]
    value, spent = prior @ pair.multipliers, prior @ (channel * reduced.cost).sum(axis=1)
    if (excess > 0).any() or spent + information != value:
        return None
    active, free = np.flatnonzero(excess == 0), (y == polygon.slopes[piece]) & ~forbidden
    face = _Face(reduced, polygon, active, piece[:, active], free[:, active])
    if (found := face.solution_near(np.concatenate([marginal[active], channel[:, active][face.free]]))) is None:
        return None
    _, unique, one_loss = found
    figures = reduced.base + spent / reduced.beta if one_loss else None, information if one_loss else None
    arrays = channel, pair.multipliers, pair.offsets
    return Optimum(reduced.base + value / reduced.beta, *figures, *arrays, unique or None, ctx.prec, lambda: pair)


@dataclass(frozen=True)
class _Face:
    reduced: Reduced
    polygon: Polygon
    active: np.ndarray
    piece: np.ndarray
    free: np.ndarray

    def dual_point(self, start: Array, point: PathPoint) -> tuple[Array, Array] | None:
        """λ and μ with y on the slope of each free cell, and with the excess zero for each used action."""
        reduced, polygon, stimuli = self.reduced, self.polygon, len(self.reduced.prior)
        cost, corners = reduced.cost[:, self.active], polygon.corners[self.piece]
        equations = [
            ({s: 1, stimuli + a: 1}, cost[s, a] + polygon.slopes[self.piece[s, a]]) for s, a in np.argwhere(self.free)
        ]
        constants = reduced.prior @ (corners * cost + polygon.heights[self.piece])
        for a, (gradient, constant) in enumerate(zip(corners.T * reduced.prior, constants, strict=True)):
            equations.append(({**dict(enumerate(gradient)), stimuli + a: gradient.sum() - 1}, constant))
        if (solution := _solution_near(equations, start)) is None:
            return None
        multipliers, offsets = solution[0][:stimuli], elementwise(nearest_rational, 2)(point.offsets, ctx.prec)
        gains = multipliers[:, None] - reduced.cost
        ceilings = [
            polygon.slopes[-1] - max(column[~out]) for column, out in zip(gains.T, reduced.forbidden.T, strict=True)
        ]
        offsets = np.minimum(offsets, np.array(ceilings, dtype=object))
        offsets[self.active] = solution[0][stimuli:]
        y = gains + offsets
        piece = np.where(reduced.forbidden, 0, polygon.piece_at(y))
        if (piece[:, self.active] != self.piece).any():
            return None
        on_slope = ((y == polygon.slopes[piece]) & ~reduced.forbidden)[:, self.active]
        excess = reduced.prior @ (polygon.corners[piece] * y - polygon.heights[piece]) - offsets
        return (
            (multipliers, offsets)
            if (on_slope == self.free).all() and (np.delete(excess, self.active) < 0).all()
            else None
        )

    @property
    def _pinned(self) -> Array:
        return np.where(self.free, fmpq(), self.polygon.corners[self.piece])

    def solution_near(self, start: Array) -> tuple[Array, bool, bool] | None:
        """Masses and free cells at which rows sum to 1 and columns to their mass, as `_solution_near` gives them."""
        reduced, pinned, cost = self.reduced, self._pinned, self.reduced.cost[:, self.active]
        rows = [dict(enumerate(ratios)) for ratios in pinned]
        columns = [{a: mean - 1} for a, mean in enumerate(reduced.prior @ pinned)]
        spending = list(reduced.prior @ (pinned * cost))
        for index, (s, a) in enumerate(np.argwhere(self.free), len(self.active)):
            rows[s][index], columns[a][index] = 1, reduced.prior[s]
            spending.append(reduced.prior[s] * cost[s, a])
        equations = [(equation, 1) for equation in rows] + [(equation, 0) for equation in columns]
        return _solution_near(equations, start, spending)

    def channel(self, start: Array) -> tuple[Array, bool, bool] | None:
        """A channel inside the face, whether it is the only one, and whether all have the same loss."""
        reduced, count, cells = self.reduced, len(self.active), np.argwhere(self.free)
        if (solution := self.solution_near(start)) is None:
            return None
        x, unique, one_loss = solution
        masses, corners = x[:count], self.polygon.corners
        for entry, (s, a) in zip(x[count:], cells, strict=True):
            ends = corners[self.piece[s, a] :][:2] * masses[a]
            if not entry > ends[0] or (len(ends) > 1 and not entry < ends[1]):
                return None
        part, channel = self._pinned * masses, np.full(reduced.cost.shape, fmpq(), dtype=object)
        part[self.free] = x[count:]
        channel[:, self.active] = part
        return (channel, unique, one_loss) if (masses > 0).all() else None


def _solution_near(equations: list, start: Array, objective: list | None = None) -> tuple[Array, bool, bool] | None:
    """A solution that keeps the unknowns without a pivot at `start`; whether it is the only one; and whether a linear
    objective is the same on all. An equation is its coefficients by unknown, and its right side.
    """
    size = len(start)
    if len(equations) * size > MAX_LINEAR_SYSTEM_ENTRIES:
        raise Undecided(f"the exact linear system has over {MAX_LINEAR_SYSTEM_ENTRIES:,} entries; use the fast solver")
    matrix = fmpq_mat(len(equations), size + 1)
    for row, (coefficients, constant) in enumerate(equations):
        for column, entry in (*coefficients.items(), (size, constant)):
            matrix[row, int(column)] = entry
    echelon, rank = matrix.rref()
    pivots: list[int] = []
    for column in range(size + 1):
        if len(pivots) < rank and echelon[len(pivots), column] != 0:
            pivots.append(column)
    if size in pivots:
        return None
    x, level = np.empty(size, dtype=object), True
    x[pivots] = [echelon[row, size] for row in range(rank)]
    for column in sorted(set(range(size)) - set(pivots)):
        direction = np.array([echelon[row, column] for row in range(rank)], dtype=object)
        x[column] = start[column]
        x[pivots] -= direction * start[column]
        level = level and (
            objective is None or objective[column] == direction @ np.array(objective, dtype=object)[pivots]
        )
    return x, rank == size, level
