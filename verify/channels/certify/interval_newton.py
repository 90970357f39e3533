"""The usual proof of an optimum: Newton's method on the actions in use, confirmed by the interval Newton test.

For a set A of actions, and r = (f*)′(λ − c + μ), the conditions of optimality are the square system

    Σₐ m(a) r(s,a) = 1 for each s,    Eₛ r(s,a) = 1 and Eₛ f*(λ − c + μ) = μ(a) for each a in A,

with m > 0 on A and hₐ(λ) ≤ 0 off it. Then W = m·r is a channel whose value is Σ pλ, and λ is feasible, so both are
optimal. Let X be a box around a point x, and J hold every slope matrix of the system on X. If each matrix of J is
regular and x − J⁻¹·residual(x) lies inside X, the system has a root there (Brouwer).

If moreover hₐ < 0 off A, that optimum is the only one. Any optimal channel is complementary to this dual point, so
it uses only A and has these ratios; its marginal then solves r·m = 1, and r has full column rank as J is regular.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from flint import arb, ctx, fmpq

from verify.channels.certify.reduction import ExactPair, Optimum, Reduced
from verify.channels.program.arrays import (
    Array,
    Singular,
    elementwise,
    finite,
    full,
    midpoints,
    product,
    solved,
    to_balls,
    within,
)
from verify.channels.program.conjugate import ConjugateValues
from verify.channels.program.dual import PathPoint, Program
from verify.exact import balls

_MAX_EXCHANGES = 4
_MAX_FLOAT_STEPS = 5
# The interval step squares the error, so Newton's method need only bring a little over half of the bits.
_SHARE_OF_BITS = 0.52


class Tie(Exception):
    """A mass or an excess cannot be told from zero, or the root sits on a corner of f*."""


@dataclass(frozen=True)
class Root:
    """An approximate root x = (λ, μ, m) of the system on the `active` actions, with its residual and its next step."""

    program: Program
    active: np.ndarray
    x: Array
    residual: Array
    error: arb
    offsets: Array  # of every action

    def parts(self, x: Array) -> list[Array]:
        return _parts(self.program, x)

    def spread_out(self, x: Array) -> tuple[PathPoint, Array]:
        """The point and the channel over all the actions."""
        multipliers, own_offsets, own_masses = self.parts(x)
        offsets, masses = self.offsets.copy(), full(self.offsets, 0)
        channel = np.full((len(multipliers), len(offsets)), arb(0), dtype=object)
        offsets[self.active], masses[self.active] = own_offsets, own_masses
        channel[:, self.active] = _cells(self.program, x).ratio * own_masses
        return PathPoint(multipliers, offsets, masses, 0), channel


def settle(reduced: Reduced, point: PathPoint, finish: Callable[[Root], Array]) -> tuple[Root, Array, bool] | None:
    """A root with no mass and no slack that is plainly negative, after a few exchanges of actions.

    `finish` turns a root into the final x. The result has that x, and whether every sign is strict.
    """
    program, active = reduced.program(), np.flatnonzero(point.masses > 0)
    multipliers, offsets, masses = point.multipliers, point.offsets.copy(), point.masses.copy()
    for _ in range(_MAX_EXCHANGES):
        if len(active) > len(multipliers):
            return None
        part = program.restricted(active)
        found = _newton(part, midpoints(np.concatenate([multipliers, offsets[active], masses[active]])))
        if found is None:
            return None
        root = Root(part, active, *found, offsets)
        multipliers, offsets[active], masses[active] = root.parts(root.x)
        doubt = root.error * 1024
        if min(masses[active]) < -doubt:
            active = np.delete(active, np.argmin(masses[active]))
            continue
        x, idle = finish(root), np.setdiff1d(np.arange(len(offsets)), active)
        strict = bool((root.parts(x)[2] > 0).all())
        if not len(idle):
            return root, x, strict
        offsets[idle], excess = program.restricted(idle).excess_bounds(root.parts(x)[0], offsets[idle], 0)
        if not finite(excess).all():
            return None
        if not max(midpoints(excess)) > doubt:
            return root, x, strict and bool((excess < 0).all())
        entering = idle[np.argmax(midpoints(excess))]
        active, masses[entering] = np.sort(np.append(active, entering)), arb(0)
    return None


def prove_by_newton(reduced: Reduced, point: PathPoint) -> Optimum | None:
    """At the working precision. None if the guess leads nowhere. Raises `Tie` if it leads to a degenerate optimum."""
    if (settled := settle(reduced, point, _enclosed)) is None:
        return None
    root, box, strict = settled
    point, channel = root.spread_out(box)
    if not strict or not finite(channel).all():
        raise Tie
    prior, active = root.program.prior, root.active
    value, cost = prior @ point.multipliers, prior @ (channel[:, active] * root.program.cost).sum(axis=1)
    figures = reduced.base + value / reduced.beta, reduced.base + cost / reduced.beta, value - cost
    pair = partial(_pair, reduced, point, channel, ctx.prec)
    zero = elementwise(arb.is_zero)(channel).astype(bool)
    exact = np.where(zero, fmpq(), np.where((~zero).sum(axis=1, keepdims=True) == 1, fmpq(1), channel))
    return Optimum(*figures, exact, point.multipliers, point.offsets, True, ctx.prec, pair)


def _pair(reduced: Reduced, point: PathPoint, channel: Array, bits: int) -> ExactPair | None:
    with balls.precision(bits):
        return ExactPair.near(reduced, point, channel)


def _enclosed(root: Root) -> Array:
    """A box that holds a root of the system: the interval Newton test."""
    radius = (root.error * 16).upper()
    box = root.x + within(full(root.x, radius))
    for bits in dict.fromkeys((max(128, ctx.prec // 2), ctx.prec)):
        cells = _cells(root.program, box)
        try:
            with balls.precision(bits):
                step = _step(root.program.prior, cells.ratio, cells.slope, root.parts(box)[2], root.residual, True)
        except Singular:
            continue
        if (abs(step) < radius).all():
            return root.x - step
    raise Tie


def _newton(program: Program, start: Array) -> tuple[Array, Array, arb] | None:
    """x, its residual and a guess at its error. The Jacobian is in float64 for as long as that gains many bits."""
    tolerance, prior = arb(2) ** -int(ctx.prec * _SHARE_OF_BITS), program.prior
    x, previous, quick, setbacks = start, None, _MAX_FLOAT_STEPS, 0
    for _ in range(_MAX_FLOAT_STEPS + 12 + ctx.prec.bit_length()):
        cells, (_, offsets, masses) = _cells(program, x), _parts(program, x)
        residual = np.concatenate([cells.ratio @ masses - 1, prior @ cells.ratio - 1, prior @ cells.value - offsets])
        if not finite(residual).all():
            error, step = None, None
        else:
            error, step = _sized_step(prior, cells, masses, residual, quick > 0)
        if quick and (error is None or (previous is not None and not error < max(previous / 1000, tolerance))):
            x, previous, quick = start, None, 0
            continue
        setbacks += error is None or (previous is not None and not error < previous * 0.9)
        if error is None or setbacks > 1:
            return None
        if error < tolerance:
            return x, residual, tolerance if error < tolerance**1.5 else error
        x, previous, quick = midpoints(x - step), error, max(quick - 1, 0)
    return None


@np.errstate(all="ignore")
def _sized_step(
    prior: Array, cells: ConjugateValues, masses: Array, residual: Array, quick: bool
) -> tuple[arb | None, Array]:
    data = prior, cells.ratio, cells.slope, masses, residual
    try:
        step = (
            to_balls(_step(*(part.astype(float) for part in data)))
            if quick
            else midpoints(_step(*map(midpoints, data)))
        )
    except Singular:
        return None, None
    return (abs(step).max().mid(), step) if finite(step).all() else (None, None)


def _step(prior: Array, ratios: Array, slopes: Array, masses: Array, residual: Array, rigorous: bool = False) -> Array:
    """J⁻¹·residual. The block of λ is diagonal, and is eliminated."""
    stimuli, count = ratios.shape
    pulls = slopes * masses
    degrees = pulls.sum(axis=1)
    if not (degrees > 0).all():
        raise Singular
    left = np.hstack([slopes, ratios]).T * (prior / degrees)
    right = np.hstack([pulls, ratios, residual[:stimuli, None]])
    system, own = -product(left, right), np.arange(count)
    system[own, own] += prior @ slopes
    system[own + count, own] += prior @ ratios - 1
    rest = solved(system[:, :-1], system[:, -1:] + residual[stimuli:, None], rigorous)[:, 0]
    return np.concatenate([(residual[:stimuli] - right[:, :-1] @ rest) / degrees, rest])


def _parts(program: Program, x: Array) -> list[Array]:
    stimuli, count = program.cost.shape
    return [x[:stimuli], x[stimuli : stimuli + count], x[stimuli + count :]]


def _cells(program: Program, x: Array) -> ConjugateValues:
    multipliers, offsets, _ = _parts(program, x)
    return program.cells(multipliers[:, None] - program.cost + offsets)
