"""Lemma 5.4 and Theorem 5.5: what is lost by rounding a satisfaction to a binary target."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from verify.asf.results import Result, distribution
from verify.errors import InputError
from verify.exact.functions import number, sqrt
from verify.exact.numbers import rational
from verify.exact.quantity import Quantity, enclose
from verify.generators.reading import generator
from verify.limits import DEFAULT_DIGITS


@dataclass(frozen=True, repr=False)
class Rounding(Result):
    """`shift` is |(s − t)ᵀP̄ₛ|, which `lemma_5_4` bounds by r = max(g, 1−g).

    `gap` is |q(s) − q(t)|. `theorem_5_5` bounds it by |T|·√(D_KL/2) + r, with the divergence in nats, and `sharpened`
    by r + (1−r)·TV(P̄ₛ, P̄ₜ). The bounds are None unless s and g are in [0, 1].
    """

    target: tuple[int, ...]
    shift: Quantity
    lemma_5_4: Quantity | None
    gap: Quantity
    theorem_5_5: Quantity | None
    sharpened: Quantity | None
    notes: tuple[str, ...]

    def fields(self) -> list[tuple[str, object]]:
        return [
            ("|(s − t)·P̄ₛ|", self.shift),
            ("Lemma 5.4", self.lemma_5_4),
            ("|q(s) − q(t)|", self.gap),
            ("Theorem 5.5", self.theorem_5_5),
            ("Theorem 5.5 sharpened", self.sharpened),
        ]


def rounding(
    satisfaction: Iterable[object],
    cutoff: object,
    continuous: Iterable[object],
    binary: Iterable[object] | None = None,
    digits: int = DEFAULT_DIGITS,
) -> Rounding:
    """Round s to the target T = {s ≥ cutoff}. The search's P̄_F is `continuous` under s, and `binary` under T.

    Left out, `binary` is the same as `continuous`.
    """
    values, g = [rational(value, "satisfaction") for value in satisfaction], rational(cutoff, "cutoff")
    before = distribution(continuous, "the continuous distribution")
    after = before if binary is None else distribution(binary, "the binary distribution")
    if not len(values) == len(before) == len(after):
        raise InputError(f"each distribution must have {len(values)} entries, as the satisfaction has")
    target = tuple(int(value >= g) for value in values)
    q = _dot(values, before)
    shift, gap = (enclose(abs(q - _dot(target, masses)), digits) for masses in (before, after))
    if not all(0 <= value <= 1 for value in [*values, g]):
        note = "Lemma 5.4 and Theorem 5.5 do not apply: they are for satisfactions and a cutoff in [0, 1]."
        return Rounding(target, shift, None, gap, None, None, (note,))
    r, variation = max(g, 1 - g), sum(abs(p - other) for p, other in zip(before, after, strict=True)) / 2
    printed = number(r)
    if any(target) and variation:
        divergence = generator("kl").divergence([*map(number, before)], [*map(number, after)])
        printed = number(math.inf) if divergence.infinite else sum(target) * sqrt(divergence / 2) + r
    notes = ("Theorem 5.5 is vacuous: the gap cannot pass 1 anyway.",) if printed >= 1 else ()
    lemma, theorem, sharpened = (enclose(term, digits) for term in (r, printed, r + (1 - r) * variation))
    return Rounding(target, shift, lemma, gap, theorem, sharpened, notes)


def _dot(values: Iterable[Fraction | int], masses: Iterable[Fraction]) -> Fraction:
    return sum((value * mass for value, mass in zip(values, masses, strict=True)), Fraction(0))
