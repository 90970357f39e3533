"""A certified solution, in the terms of the original problem."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from verify.caching import cached_property
from verify.channels.arguments import KINK_NOTE, NO_CHANNEL_NOTE, UNSEEN_NOTE
from verify.channels.certificate.free_energy import certificate_of
from verify.channels.certify.reduction import ExactPair, Optimum, Reduced
from verify.channels.display import Presented, figures_text, signed, solution_html
from verify.channels.problem import Problem
from verify.channels.program.arrays import to_fraction
from verify.channels.program.dual import unseen_choice
from verify.errors import Undecided
from verify.exact import balls
from verify.exact.quantity import Quantity

DUPLICATE_NOTE = "the optimum is not unique: duplicate actions may share their mass, which is shown on the first"
FACE_NOTE = "the optimum is not unique: the channel shown is one of the optimal ones"


class DualPoint(NamedTuple):
    """λ for each stimulus and μ for each action, in units of βℓ, with Eₛ f*(λ − βℓ + μ) ≤ μ for every action."""

    multipliers: tuple[Fraction, ...]
    offsets: tuple[Fraction, ...]


class Solution(Presented):
    """The least F = L + I/β, or the most U − I/β for utilities. Each number is a `Quantity`, or None if undefined.

    `unique` is True or False where that was proved, and None otherwise; `notes` then say what the channel is.
    `support` holds the indices of the actions whose marginal is shown to be positive. Where the optimum jumps, L and I
    are intervals, and `loss_ends` and `information_ends` hold their exact ends.
    """

    def __init__(
        self, problem: Problem, beta: Fraction, digits: int, reduced: Reduced, optimum: Optimum | None
    ) -> None:
        self.problem, self.generator, self.beta, self.digits = problem, reduced.generator, beta, digits
        self._reduced, self._optimum = reduced, optimum
        self._columns = [group[0] for group in reduced.groups]
        self.free_energy = signed(Quantity.of_exact(math.inf, digits), problem)
        self.loss_ends: tuple[Quantity, ...] | None = None
        self.information_ends: tuple[Quantity, ...] | None = None
        self.loss: Any = None
        self.information: Any = None
        self.support: tuple[int, ...] = ()
        self.unique_if_convex: bool | None = None
        self.notes: tuple[str, ...] = (*self.generator.notes, NO_CHANNEL_NOTE)
        if optimum is None:
            return
        with balls.precision(optimum.bits):
            figures = optimum.free_energy, optimum.loss, optimum.information
            self.free_energy, self.loss, self.information = map(self._quantity, figures)
            self.free_energy = signed(self.free_energy, problem)
            if optimum.jumps:
                self.loss_ends, self.information_ends = (tuple(map(self._quantity, ends)) for ends in figures[1:])
            self._marginal = reduced.prior @ optimum.channel
        self._used = np.flatnonzero(self._marginal > 0)
        self.support = tuple(self._columns[a] for a in self._used)
        shared = any(len(reduced.groups[a]) > 1 for a in self._used)
        may_share = any(
            len(group) > 1 and not arb(mass).is_zero()
            for group, mass in zip(reduced.groups, self._marginal, strict=True)
        )
        unseen = len(reduced.rows) < problem.shape[0]
        self.unique_if_convex = None if may_share and optimum.unique else optimum.unique
        if (shared and optimum.unique is not None) or (unseen and problem.shape[1] > 1):
            self.unique_if_convex = False
        remarks = {FACE_NOTE: optimum.unique is False, DUPLICATE_NOTE: shared, UNSEEN_NOTE: unseen}
        remarks[KINK_NOTE] = not self.generator.smooth
        self.notes = (*self.generator.notes, *optimum.notes, *(note for note, applies in remarks.items() if applies))

    @property
    def certified(self) -> bool:
        """False if the enclosures hold only on the assumption that the generator is convex."""
        return not self.generator.assumed_convex

    @property
    def unique(self) -> bool | None:
        return self.unique_if_convex if self.certified else None

    @cached_property
    def reached(self) -> bool:
        """Whether F, L, I, the marginal and the channel are as narrow as `digits` asked, or as a jump lets them be."""
        if self._optimum is None or self._optimum.jumps:
            return True
        bits = balls.bits_for(self.digits) - 56
        entries = (entry for entry in (*self._marginal, *self._optimum.channel.flat) if isinstance(entry, arb))
        doubtful = (self._quantity(entry) for entry in entries if entry.rel_accuracy_bits() < bits)
        return all(figure.reached for figure in (self.free_energy, self.loss, self.information, *doubtful))

    @property
    def has_doubtful_zero(self) -> bool:
        """Whether F, L or I could not be told from zero."""
        figures = self.free_energy, self.loss, self.information
        return any(
            figure is not None and figure.exact is None and figure.lower <= 0 <= figure.upper for figure in figures
        )

    @cached_property
    def marginal(self) -> Any:
        """m(a), for each action."""
        return None if self._optimum is None else self._over_actions(map(self._quantity, self._marginal), self._zero)

    @cached_property
    def channel(self) -> Any:
        """W(a|s), with a row for each stimulus."""
        if self._optimum is None:
            return None
        return self._as_channel(self._optimum.channel, self._quantity, self._zero, Quantity.of_exact(1, self.digits))

    @cached_property
    def multipliers(self) -> Any:
        """The λ(s) of (11), in the units of the table: ℓ + C*, or u − C*, wherever W > 0."""
        if self._optimum is None:
            return None
        multipliers = (signed(self._quantity(value), self.problem) for value in self._multipliers)
        return self._over_stimuli(multipliers, lambda _: None)

    @cached_property
    def hedge(self) -> Any:
        """C*(s,a) = (f′(r) + G(a))/β of (9). That is λ − ℓ where r > 0, and the larger (f′(0) − μ)/β where r = 0."""
        if (optimum := self._optimum) is None:
            return None
        reduced, slope_at_zero = self._reduced, self.generator.slope_at_zero

        def entry(s: int, a: int) -> Quantity | None:
            if not self._marginal[a] > 0:
                return None
            interior = (optimum.multipliers[s] - reduced.cost[s, a]) / reduced.beta
            if slope_at_zero.infinite:
                return (
                    Quantity.of_exact(-math.inf, self.digits) if reduced.forbidden[s, a] else self._quantity(interior)
                )
            slope = (
                slope_at_zero.ball() if slope_at_zero.exact is None else fmpq(*slope_at_zero.exact.as_integer_ratio())
            )
            at_zero = (slope - optimum.offsets[a]) / reduced.beta
            if reduced.forbidden[s, a] or at_zero >= interior:
                return self._quantity(at_zero)
            return self._quantity(interior if interior >= at_zero else balls.maximum(arb(interior), arb(at_zero)))

        with balls.precision(optimum.bits):
            actions = range(len(self._columns))
            rows = [self._over_actions((entry(s, a) for a in actions), None) for s in range(len(reduced.rows))]
        return self._over_stimuli(rows, lambda _: (None,) * self.problem.shape[1])

    @cached_property
    def feasible_channel(self) -> Any:
        """Rows of Fractions that sum to exactly 1. Their L + I/β is the upper bound of the certificate."""
        return (
            None
            if self._optimum is None
            else self._as_channel(self._pair.channel, to_fraction, Fraction(0), Fraction(1))
        )

    @cached_property
    def dual_point(self) -> DualPoint | None:
        """Its Σ pλ/β is the lower bound of the certificate."""
        if self._optimum is None:
            return None
        reduced, offsets = self._reduced, [Fraction(0)] * self.problem.shape[1]
        for group, offset in zip(reduced.groups, self._pair.offsets, strict=True):
            for action in group:
                offsets[action] = to_fraction(offset)
        multipliers = map(to_fraction, self._pair.multipliers + reduced.least * reduced.beta)
        return DualPoint(self._over_stimuli(multipliers, lambda _: Fraction(0)), tuple(offsets))

    def certificate(self) -> dict[str, Any]:
        """A JSON object that proves an enclosure of F to `verify.recheck`."""
        return certificate_of(
            self.problem, self.generator, self.beta, self.feasible_channel, self.dual_point, self.digits
        )

    def __repr__(self) -> str:
        return f"Solution({figures_text(self)}, support={self.support})"

    def _repr_html_(self) -> str:
        return solution_html(self)

    @cached_property
    def _pair(self) -> ExactPair:
        assert self._optimum is not None
        if (pair := self._optimum.pair()) is None:
            raise Undecided("the optimum could not be rounded to an exact dual point")
        return pair

    @property
    def _multipliers(self) -> Any:
        assert self._optimum is not None
        with balls.precision(self._optimum.bits):
            return self._optimum.multipliers / self._reduced.beta + self._reduced.least

    @cached_property
    def _zero(self) -> Quantity:
        return Quantity.of_exact(0, self.digits)

    def _quantity(self, number: Any) -> Quantity:
        plain = self._plain_quantity(number)
        return plain if self.certified else replace(plain, caveats=self.generator.assumptions)

    def _plain_quantity(self, number: Any) -> Quantity:
        if isinstance(number, tuple):
            lower, upper = map(self._plain_quantity, number)
            return Quantity(lower.lower, upper.upper, self.digits)
        if isinstance(number, arb):
            return Quantity.of_ball(number, self.digits)
        return Quantity.of_exact(to_fraction(number), self.digits) if number else self._zero

    def _over_actions(self, values: Any, otherwise: Any) -> tuple[Any, ...]:
        known = dict(zip(self._columns, values, strict=True))
        return tuple(known.get(action, otherwise) for action in range(self.problem.shape[1]))

    def _over_stimuli(self, values: Any, otherwise: Any) -> tuple[Any, ...]:
        known = dict(zip(self._reduced.rows, values, strict=True))
        return tuple(known[row] if row in known else otherwise(row) for row in range(self.problem.shape[0]))

    def _as_channel(self, rows: Any, convert: Any, zero: Any, one: Any) -> tuple[Any, ...]:
        def unseen_row(row: int) -> tuple[Any, ...]:
            choice = unseen_choice(self.problem.loss[row], self.support)
            return tuple(one if action == choice else zero for action in range(self.problem.shape[1]))

        return self._over_stimuli((self._over_actions(map(convert, row), zero) for row in rows), unseen_row)
