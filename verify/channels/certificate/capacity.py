"""Certificates of a channel's capacity, and their check. No solver code is used here.

The capacity C is the most mutual information I(p) = Σ p(x)·KL(Wₓ‖pW) over the inputs p, so any p bounds it from below.
For any distribution q on the outputs, I(p) = Σ p(x)·KL(Wₓ‖q) − KL(pW‖q), so the largest KL(Wₓ‖q) bounds it from above.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb

from verify.channels.certificate.format import FORMAT, checked_format, json_numbers, json_object, stated_quantity
from verify.channels.noisy import NoisyChannel
from verify.channels.problem import check_denominators
from verify.errors import InputError
from verify.exact import balls
from verify.exact.display import html_table
from verify.exact.numbers import Extended, exact_text
from verify.exact.quantity import Quantity
from verify.limits import MAX_CERTIFIED_FIGURES, MAX_DENOMINATOR_BITS, MAX_EXACT_BITS

KIND = "capacity"

_FIELDS = {"format", "kind", "channel", "unit", "input", "output", "capacity"}
_MOST_EXTRA_BITS = 1 << 15


@dataclass(frozen=True)
class CapacityRecheck:
    """`capacity` is the enclosure that the certificate proves, if any. `reason` says why it is not `ok`."""

    ok: bool
    capacity: Quantity | None
    unit: str
    reason: str | None

    def __bool__(self) -> bool:
        return self.ok

    def _repr_html_(self) -> str:
        verdict = "accepted" if self.ok else f"rejected: {self.reason}"
        return html_table(["certificate", ""], [("verdict", verdict), (f"capacity ({self.unit})", self.capacity)])


@dataclass(frozen=True)
class Witness:
    """A distribution on a channel's inputs, and one on its outputs."""

    channel: NoisyChannel
    input: Sequence[Fraction]
    output: Sequence[Fraction]

    def bounds(self, unit: str, digits: int) -> tuple[arb, arb]:
        """A lower and an upper bound on the capacity, as exact points. The upper is infinite if q misses an output."""
        rows, used = self.channel.rows, [(x, p) for x, p in enumerate(self.input) if p]
        finest = max(mass.denominator.bit_length() for mass in (*self.input, *self.output))
        with balls.precision(balls.bits_for(digits) + min(finest, _MOST_EXTRA_BITS)):
            induced = [sum(balls.ball(p * rows[x][y]) for x, p in used) for y in range(self.channel.shape[1])]
            output = list(map(balls.ball, self.output))
            lower = sum((balls.ball(p) * _divergence(rows[x], induced) for x, p in used), arb(0))
            upper = balls.maximum(*(arb(0) if list(row) == self.output else _divergence(row, output) for row in rows))
            if not upper.is_finite():
                return arb(0), arb("inf")
            per_unit = arb(2).log() if unit == "bits" else 1
            return (lower / per_unit).lower().max(0), (upper / per_unit).upper()

    def enclosure(self, unit: str, digits: int) -> Quantity:
        lower, upper = self.bounds(unit, digits)
        return Quantity.of_exact(0, digits) if upper.is_zero() else Quantity.between(lower, upper, digits)

    def certificate(self, unit: str, digits: int) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "kind": KIND,
            "channel": self.channel.to_json(),
            "unit": unit,
            "digits": digits,
            "input": list(map(exact_text, self.input)),
            "output": list(map(exact_text, self.output)),
            "capacity": self.enclosure(unit, digits).to_json(),
        }


def recheck(certificate: Mapping[str, Any]) -> CapacityRecheck:
    """Raises `InputError` if the certificate is malformed."""
    witness, unit, digits, stated = _parsed(certificate)
    for name, masses in (("input", witness.input), ("output", witness.output)):
        if min(masses) < 0 or sum(masses) != 1:
            return CapacityRecheck(False, None, unit, f"its {name} is not a distribution")
    lower, upper = witness.bounds(unit, digits)
    if not upper.is_finite():
        return CapacityRecheck(False, None, unit, "its output gives no mass to an output that can occur")
    reason = _fault(stated, balls.fraction(lower), balls.fraction(upper))
    return CapacityRecheck(reason is None, witness.enclosure(unit, digits), unit, reason)


def _fault(stated: Mapping[str, Extended], lower: Fraction, upper: Fraction) -> str | None:
    if not (stated["lower"] <= lower and upper <= stated["upper"]):
        return "its input and output do not prove the enclosure that it states"
    if not stated["lower"] <= stated["value"] <= stated["upper"]:
        return "the value that it states lies outside its enclosure"
    if "exact" in stated and not lower == stated["exact"] == upper:
        return "its input and output do not prove the exact value that it states"
    return None


def _divergence(row: Sequence[Fraction], output: Sequence[arb]) -> arb:
    pairs = ((balls.ball(mass), q) for mass, q in zip(row, output, strict=True) if mass)
    return sum((mass * (mass / q).log() for mass, q in pairs), arb(0))


def _parsed(content: Mapping[str, Any]) -> tuple[Witness, str, int, dict[str, Extended]]:
    digits = checked_format(content, _FIELDS, set())
    given = json_object(content["channel"], "channel", {"rows"}, {"inputs", "outputs"})
    channel = NoisyChannel(given["rows"], given.get("inputs"), given.get("outputs"))
    inputs, outputs = channel.shape
    if inputs * outputs * digits > MAX_CERTIFIED_FIGURES:
        raise InputError(f"the certificate is past the limit of {MAX_CERTIFIED_FIGURES:,} cells × digits")
    if content["unit"] not in ("nats", "bits"):
        raise InputError("unit must be nats or bits")
    masses = json_numbers(content["input"], inputs, "input"), json_numbers(content["output"], outputs, "output")
    check_denominators(masses, min(MAX_DENOMINATOR_BITS, MAX_EXACT_BITS // (inputs * outputs)), "the certificate")
    return Witness(channel, *masses), content["unit"], digits, stated_quantity(content, "capacity")
