"""A piecewise-linear generator, in rationals."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from verify.channels.program.arrays import Array, elementwise, to_fmpq
from verify.generators.model import Generator


@dataclass(frozen=True)
class Polygon:
    """A piecewise-linear f: piece j starts at the ratio `corners[j]`, with the value `heights[j]` and `slopes[j]`."""

    corners: Array
    heights: Array
    slopes: Array

    @classmethod
    def of(cls, generator: Generator) -> Polygon | None:
        """None unless f is piecewise linear with rational corners."""
        if not generator.piecewise_linear:
            return None
        corners: list[Any] = [Fraction(0), *(kink.exact for kink in generator.kinks)]
        if None in corners:
            return None
        columns = (
            corners,
            [generator.f(r).exact for r in corners],
            [generator.derivative(r, "right").exact for r in corners],
        )
        if None in itertools.chain(*columns):
            return None
        return cls(*(elementwise(to_fmpq)(np.array(column, dtype=object)) for column in columns))

    def piece_at(self, y: Array) -> Array:
        """The first piece whose slope is at least y; its corner attains f*(y). It is past the last if f*(y) = ∞."""
        return sum((y > slope).astype(int) for slope in self.slopes)

    def f(self, ratios: Array) -> Array:
        piece = sum(((ratios > corner).astype(int) for corner in self.corners[1:]), np.zeros(ratios.shape, dtype=int))
        return self.heights[piece] + self.slopes[piece] * (ratios - self.corners[piece])
