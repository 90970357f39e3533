"""The capacity of a channel, enclosed by the bounds of its certificate, and the input that attains it."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx

from verify.channels.capacity.search import Rows, best_weights, first_weights
from verify.channels.certificate.capacity import Witness
from verify.channels.display import imported_pandas
from verify.channels.noisy import NoisyChannel
from verify.channels.program.arrays import (
    Array,
    Singular,
    elementwise,
    few_threads,
    finite,
    midpoints,
    nearest_rational,
    product,
    solved,
    to_balls,
    to_fraction,
    within,
)
from verify.errors import InputError
from verify.exact import balls
from verify.exact.display import html_table
from verify.exact.quantity import Quantity
from verify.generators.units import checked_unit
from verify.limits import DEFAULT_DIGITS, check_certified_digits, checked_digits

DUPLICATE_NOTE = "the best input is not unique: inputs with the same row may share their mass, shown on the first"
UNPROVED_NOTE = "the best input was not proved unique: the one shown has an information that lies in the enclosure"

_MAX_DOUBLINGS = 4
_FLOAT_AIM = 1e-13
_SHOWN = 12


@dataclass(frozen=True, repr=False)
class Capacity:
    """The most mutual information that a channel carries, and a probability for each input that attains it.

    `unique` is True or False where that was proved, and None otherwise; `notes` then say what `input` is.
    """

    capacity: Quantity
    input: tuple[Quantity, ...]
    unit: str
    unique: bool | None
    notes: tuple[str, ...]
    _witness: Witness

    @property
    def inputs(self) -> tuple[str, ...]:
        return self._witness.channel.inputs

    @property
    def reached(self) -> bool:
        return all(quantity.reached for quantity in (self.capacity, *self.input))

    def certificate(self) -> dict[str, Any]:
        """A JSON object that proves the enclosure of the capacity to `verify.recheck`."""
        return self._witness.certificate(self.unit, self.capacity.digits)

    def to_pandas(self) -> Any:
        """The input, as a labelled series of floats."""
        return imported_pandas().Series(list(map(float, self.input)), list(self.inputs), name="input")

    def __repr__(self) -> str:
        return f"Capacity({self.capacity} {self.unit})"

    def _repr_html_(self) -> str:
        used = [(f"p({name})", mass) for name, mass in zip(self.inputs, self.input, strict=True) if mass.upper > 0]
        notes = (*self.notes, *[f"the first {_SHOWN} of {len(used)} inputs in use"] * (len(used) > _SHOWN))
        rows = [(f"capacity ({self.unit})", self.capacity), *used[:_SHOWN]]
        return html_table(["quantity", "value"], rows, "; ".join(notes))


def capacity(channel: Any, digits: int = DEFAULT_DIGITS, *, unit: str = "nats") -> Capacity:
    """Shannon's capacity, enclosed to so many digits. `channel` has a row of probabilities for each input."""
    channel, unit = _noisy(channel), checked_unit(unit)
    check_certified_digits(checked_digits(digits), channel.shape[0] * channel.shape[1])
    with np.errstate(all="ignore"), few_threads(0):
        distinct = _Distinct(channel)
        weights = distinct.float_weights()
        for doublings in range(_MAX_DOUBLINGS + 1):
            with balls.precision((balls.bits_for(digits) * 3 // 2) << doublings):
                rows = Rows.of(elementwise(balls.ball)(distinct.rows))
                weights = best_weights(rows, to_balls(weights), arb(2) ** (-3 * ctx.prec // 4))
                found = distinct.result(rows, weights, unit, digits)
            if found.reached:
                break
    return found


def _noisy(channel: Any) -> NoisyChannel:
    if isinstance(channel, NoisyChannel):
        return channel
    if not hasattr(channel, "rows") or not hasattr(channel, "stimuli"):
        return NoisyChannel(channel)
    rows = [[entry.exact for entry in row] for row in channel.rows]
    if any(None in row for row in rows):
        raise InputError("the capacity needs a channel whose probabilities are rational numbers")
    return NoisyChannel(rows, channel.stimuli, channel.actions)


class _Distinct:
    """The channel with equal rows merged, and without the outputs that never occur."""

    def __init__(self, channel: NoisyChannel) -> None:
        twins: dict[tuple[Fraction, ...], list[int]] = {}
        for x, row in enumerate(channel.rows):
            twins.setdefault(row, []).append(x)
        self.channel, self.groups, table = channel, list(twins.values()), np.array(list(twins), dtype=object)
        self.columns = np.flatnonzero((table != 0).any(axis=0))
        self.rows = table[:, self.columns]

    def float_weights(self) -> np.ndarray:
        rows = Rows.of(self.rows.astype(float))
        return best_weights(rows, first_weights(rows), _FLOAT_AIM)

    def result(self, rows: Rows, weights: Array, unit: str, digits: int) -> Capacity:
        witness, zero = self._witness(rows, weights), Quantity.of_exact(0, digits)
        if len(self.groups) == 1:
            masses, unique = [Quantity.of_exact(1, digits)], True
        elif (box := _enclosed_weights(rows, weights)) is not None:
            masses, unique = [zero if it.is_zero() else Quantity.of_ball(it / box.sum(), digits) for it in box], True
        else:
            shown = (witness.input[group[0]] for group in self.groups)
            masses, unique = [Quantity.of_ball(balls.ball(mass), digits) if mass else zero for mass in shown], None
        shared = any(len(group) > 1 and mass.lower > 0 for group, mass in zip(self.groups, masses, strict=True))
        notes = (*self.channel.notes, *[UNPROVED_NOTE] * (not unique), *[DUPLICATE_NOTE] * bool(unique and shared))
        input_ = tuple(self._over_inputs(masses, zero))
        return Capacity(witness.enclosure(unit, digits), input_, unit, unique and not shared, notes, witness)

    def _witness(self, rows: Rows, weights: Array) -> Witness:
        # The lower bound does not miss a mass that is only the search's noise. The upper one may need its outputs.
        noise = arb(2) ** (-3 * ctx.prec // 4)
        input_ = self._over_inputs(_rounded(np.where(weights > noise, weights, arb(0))), Fraction(0))
        if len(self.groups) == 1:
            return Witness(self.channel, input_, list(self.channel.rows[0]))
        output = np.full(self.channel.shape[1], Fraction(0))
        output[self.columns] = _rounded(rows.output(weights))
        return Witness(self.channel, input_, list(output))

    def _over_inputs(self, values: list[Any], otherwise: Any) -> list[Any]:
        known = {group[0]: value for group, value in zip(self.groups, values, strict=True)}
        return [known.get(x, otherwise) for x in range(self.channel.shape[0])]


def _rounded(weights: Array) -> list[Fraction]:
    """An exact distribution. Its largest mass takes up the rounding."""
    masses = [to_fraction(nearest_rational(mass, ctx.prec + 32)) for mass in weights / weights.sum()]
    masses[masses.index(max(masses))] += 1 - sum(masses)
    return masses


def _enclosed_weights(rows: Rows, weights: Array) -> Array | None:
    """Balls around the only optimal weights, by the interval Newton test on D = 0 for the inputs in use.

    If the weights in the box are positive and every other input has D < 0, the root is optimal. The optimal output is
    unique, so every optimal input uses only these rows; and they are independent, as the Jacobian is regular.
    """
    used = weights > 0
    reached = ~elementwise(arb.is_zero)(rows.masses[used]).astype(bool).all(axis=0)
    if not reached.all():
        return None
    part, centre = rows.masses[used], weights[used]

    def divergences(masses: Array) -> tuple[Array, Array]:
        output = product(masses[None, :], part)[0]
        return rows.negentropies - product(rows.masses, np.log(output)[:, None])[:, 0], output

    residual, output = divergences(centre)
    try:
        guess = solved(midpoints(product(part / output, part.T)), midpoints(residual[used, None]))
        radius = (abs(guess).max() * 16 + arb(2) ** (-3 * ctx.prec // 4)).upper()
        output = divergences(centre + within(np.full(len(centre), radius)))[1]
        step = solved(product(part / output, part.T), residual[used, None], rigorous=True)[:, 0]
    except Singular:
        return None
    root = centre + step
    if not (finite(step).all() and (abs(step) < radius).all() and (root > 0).all()):
        return None
    box = np.full(len(weights), arb(0))
    box[used] = root
    return box if (divergences(root)[0][~used] < 0).all() else None
