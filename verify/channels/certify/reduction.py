"""The exact problem that the certified solver works on, and exact primal–dual pairs for it.

Stimuli of probability zero and useless actions are dropped, and duplicate actions are merged. None of this changes
F, L or I at an optimum: merging two actions of equal loss keeps L, and by convexity does not raise I. Each row's
least loss is subtracted, so that the program's value is Φ = β·(F − Σ p·least).
"""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from verify.channels.problem import Problem
from verify.channels.program.arrays import Array, elementwise, finite, midpoints, nearest_rational, to_balls, to_fmpq
from verify.channels.program.conjugate import conjugate_of
from verify.channels.program.dual import PathPoint, Program, float_program, usable_actions
from verify.generators.model import Generator

LEAST_FLOAT_WEIGHT = 1e-100


class Reduced:
    """Numbers are `fmpq`. `groups` lists, for each action that is left, the original actions that it stands for."""

    def __init__(self, problem: Problem, generator: Generator, beta: Fraction) -> None:
        self.generator, self.conjugate, self.beta = generator, conjugate_of(generator), to_fmpq(beta)
        self.rows = [row for row, weight in enumerate(problem.prior) if weight]
        self.prior = elementwise(to_fmpq)(np.array([problem.prior[row] for row in self.rows], dtype=object))
        forbidden = np.isinf(problem.loss_array[self.rows])
        twins: dict[tuple[Any, ...], list[int]] = {}
        for action in usable_actions(forbidden, generator):
            column = tuple(problem.loss[row][action].as_integer_ratio() if allowed else None
                           for row, allowed in zip(self.rows, ~forbidden[:, action], strict=True))  # fmt: skip
            twins.setdefault(column, []).append(int(action))
        self.groups: list[list[int]] = list(twins.values())
        self.forbidden = forbidden[:, [group[0] for group in self.groups]]
        self.feasible = not self.forbidden.all(axis=1).any()
        if not self.feasible:
            return
        loss = [[None if cell is None else fmpq(*cell) for cell in row] for row in zip(*twins, strict=True)]
        self.least = np.array([min(cell for cell in row if cell is not None) for row in loss], dtype=object)
        self.regret = np.array(
            [[fmpq() if x is None else x - least for x in row] for row, least in zip(loss, self.least, strict=True)],
            dtype=object,
        )
        self.base = self.prior @ self.least
        self._set_costs()

    def at(self, beta: fmpq) -> Reduced:
        other = copy.copy(self)
        other.beta = beta
        other._set_costs()
        return other

    def _set_costs(self) -> None:
        self.cost = self.regret * self.beta
        self._programs: dict[int, Program] = {}
        cost = np.where(self.forbidden, np.inf, self.cost.astype(float))
        prior = np.maximum(self.prior.astype(float), LEAST_FLOAT_WEIGHT)
        self.floats = float_program(prior, cost, self.generator, 1.0)
        # How many bits lie between the largest and the smallest numbers that matter.
        self.spread = math.ceil(_bits_below_one(min(self.prior)) - math.log2(self.floats.scale))
        self.cost_bits = math.ceil(math.log2(1 + self.floats.cost.max()))

    def program(self) -> Program:
        """In balls that hold the exact data, at the working precision."""
        if ctx.prec not in self._programs:
            floats = self.floats
            program = Program(to_balls(self.prior), to_balls(self.cost), floats.forbidden, self.conjugate, floats.scale)
            self._programs = {ctx.prec: program}
        return self._programs[ctx.prec]


@dataclass(frozen=True)
class ExactPair:
    """A channel whose rows sum to exactly 1, and a dual point (λ, μ) with every Eₛ f*(λ − c + μ) − μ ≤ 0."""

    channel: Array
    multipliers: Array
    offsets: Array

    @classmethod
    def near(cls, reduced: Reduced, point: PathPoint, rough: Array) -> ExactPair | None:
        """Round a point and a channel in balls, at the working precision."""
        places = ctx.prec - 8
        multipliers = elementwise(nearest_rational, 2)(point.multipliers, places)
        offsets, _ = reduced.program().excess_bounds(to_balls(multipliers), point.offsets, arb(2) ** (24 - places))
        if not finite(offsets).all():
            return None
        offsets = elementwise(nearest_rational, 2)(offsets, places)
        excess = reduced.program().excess_at(to_balls(multipliers), to_balls(offsets))
        if not finite(excess).all() or not finite(rough).all():
            return None
        # Lowering λ and raising μ by the same amount leaves each y as it is, and lowers each excess by that amount.
        level = nearest_rational(max(ball.upper() for ball in excess), places) + fmpq(4, 1 << places)
        return cls(_rounded_channel(reduced, midpoints(rough), places), multipliers - level, offsets + level)

    def bounds(self, reduced: Reduced) -> tuple[arb, arb]:
        """Balls around a lower and an upper bound on Φ: Σ pλ by weak duality, and the channel's own value."""
        prior, marginal = reduced.prior, reduced.prior @ self.channel
        used = np.flatnonzero(marginal != 0)
        penalties = elementwise(reduced.generator.balls.f)(to_balls(self.channel[:, used] / marginal[used]))
        cost = prior @ (self.channel * reduced.cost).sum(axis=1)
        return arb(prior @ self.multipliers), to_balls(prior) @ penalties @ to_balls(marginal[used]) + cost


@dataclass
class Optimum:
    """What was proved about the reduced problem. A number is an `fmpq`, a ball, or a pair of ends.

    `multipliers` and `offsets` are λ and μ = −G in units of cost. `pair` makes the exact pair behind it all.
    `jumps` says that L and I are pairs of exact ends, each of which an optimal channel attains.
    """

    free_energy: Any
    loss: Any
    information: Any
    channel: Array
    multipliers: Array
    offsets: Array
    unique: bool | None
    bits: int
    pair: Any
    notes: list[str] = field(default_factory=list)
    jumps: bool = False


def _rounded_channel(reduced: Reduced, rough: Array, places: int) -> Array:
    """Where f(0) = ∞, every entry of a used action stays positive. The largest entry of a row takes up the rest."""
    keep = reduced.conjugate.at_zero.infinite
    places += 2 * (reduced.spread + reduced.cost_bits) if keep else 0
    rough = np.where((rough > 0) & ~reduced.forbidden, rough, arb(0))
    used = (rough > 0).any(axis=0)
    channel = np.full(rough.shape, fmpq(), dtype=object)
    for row, entries, forbidden in zip(channel, rough, reduced.forbidden, strict=True):
        if (total := entries.sum()) > 0:
            row[used] = [
                max(nearest_rational(entry / total, places), fmpq(int(keep), 1 << places)) for entry in entries[used]
            ]
        row[np.argmax(np.where(forbidden, fmpq(-1), row))] += 1 - row.sum()
    return channel


def _bits_below_one(number: fmpq) -> int:
    return number.q.bit_length() - number.p.bit_length() + 1
