"""The exact optimum for a piecewise-linear generator, with the ends of L and I where it jumps."""

from __future__ import annotations

from collections.abc import Iterable

from flint import fmpq

from verify.caching import cached_property
from verify.channels.certify.exact import prove_linear, prove_vertex
from verify.channels.certify.guesses import Guess, Guesses
from verify.channels.certify.polygon import Polygon
from verify.channels.certify.reduction import Optimum
from verify.channels.certify.simplex import Simplex
from verify.exact import balls

JUMP_NOTE = "the optimum jumps at this β: L and I take every value in their intervals"

_DEEPEST = 5_000
# From this many cells, the simplex method beats following the path in balls, if its basis is no larger than this.
_SIMPLEX_CELLS, _SIMPLEX_STIMULI = 100, 150
# float64 cannot see the face that a stimulus rarer than this lies on.
_FAINTEST = 2.0**-24


class LinearProgram:
    def __init__(self, guesses: Guesses, polygon: Polygon) -> None:
        self.guesses, self.reduced, self.polygon = guesses, guesses.reduced, polygon

    def optimum(self) -> Optimum | None:
        found = self._solved(self.guesses)
        return self._with_ranges(found) if found and found.loss is None else found

    @cached_property
    def _simplex(self) -> Simplex:
        return Simplex(self.reduced, self.polygon)

    def _solved(self, guesses: Guesses) -> Optimum | None:
        """A guess near the centre of the optimal face tells more of uniqueness than a vertex does, so it is first."""
        reduced = guesses.reduced
        if reduced.cost.size >= _SIMPLEX_CELLS and len(reduced.prior) <= _SIMPLEX_STIMULI:
            if reduced.floats.prior.min() > _FAINTEST and (found := self._proved(guesses, guesses.in_floats())):
                return found
            if (pair := self._simplex.vertex(reduced)) and (found := prove_vertex(reduced, self.polygon, pair)):
                return found
        return self._proved(guesses, guesses.down_to(_DEEPEST))

    def _proved(self, guesses: Guesses, chosen: Iterable[Guess]) -> Optimum | None:
        for guess in chosen:
            with balls.precision(guesses.bits(guess.depth)):
                if found := prove_linear(guesses.reduced, self.polygon, guess):
                    return found
        return None

    def _with_ranges(self, optimum: Optimum) -> Optimum:
        """L over all the optimal channels."""
        least, most = (self._extreme_loss(optimum, side) for side in (1, -1))
        if least is None or most is None:
            least, most = self.reduced.base, optimum.free_energy
        elif least != most:
            optimum.notes.append(JUMP_NOTE)
            optimum.jumps, optimum.unique = True, False
        ends = [(optimum.free_energy - end) * self.reduced.beta for end in (most, least)]
        optimum.loss, optimum.information = (least, ends[0]) if least == most else ((least, most), tuple(ends))
        return optimum

    def _extreme_loss(self, optimum: Optimum, side: int) -> fmpq | None:
        """L never rises with β, so an optimal channel that is also optimal just to one side has an extreme L."""
        reduced = self.reduced
        # A rare stimulus puts corners as close together as its probability is small.
        rarity = 0 if reduced.floats.prior.min() > _FAINTEST else 2 * reduced.spread
        for places in (12, 48, 192, 768):
            near = self._solved(Guesses(reduced.at(reduced.beta * (1 + fmpq(side, 1 << places + rarity)))))
            if near and near.loss is not None and near.loss + near.information / reduced.beta == optimum.free_energy:
                return near.loss
        return None
