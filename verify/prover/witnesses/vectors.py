"""Points for statements about vectors: found in floats, on small alphabets or with repeated entries, and made exact."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from verify.kernel.meaning import reading
from verify.kernel.syntax import Node, Symbol, substituted, subtrees
from verify.notation.definitions import LAW
from verify.prover.core import convex
from verify.prover.core.batches import Array, Batch, Unsupported
from verify.prover.core.spaces import EDGE, Space, repeat_coordinates
from verify.prover.witnesses.rounding import DIGITS, FRACTIONS, Rounding, exact_point
from verify.prover.witnesses.trial import Trial

_PLAIN_COORDINATES = (-EDGE - 1, EDGE + 1, 0.0, 0.7, -0.7, 1.4)
_PLAIN_POINTS = 200
_POPULATION = 120
_INADMISSIBLE = 2.0
_TRIED_IN_A_BATCH = 2
_FEW_OUTCOMES = 8
_ROUND_NUMBERS = np.outer(10.0 ** np.arange(60), np.arange(1, 10)).ravel()


class Plan(NamedTuple):
    kinds: int  # of outcome
    most_repeats: float  # of each kind
    generations: int


# Four outcomes are enough to refute any false relation between two divergences.
_QUICK = (
    Plan(2, 1, 25),
    Plan(3, 1, 12),
    Plan(1, 2**12, 1),
    Plan(1, 2**200, 1),
    Plan(2, 2**7, 6),
    Plan(2, 2**14, 8),
    Plan(2, 2**60, 8),
)
_THOROUGH = (
    Plan(2, 1, 120),
    Plan(3, 1, 120),
    Plan(4, 1, 80),
    Plan(2, 2**5, 40),
    Plan(2, 2**11, 60),
    Plan(2, 2**60, 60),
    Plan(3, 2**9, 60),
    Plan(6, 1, 60),
)


class Hunt:
    """The search under one choice of the convex functions."""

    def __init__(self, trial: Trial, functions: dict[Symbol, Node]) -> None:
        self.trial, self.functions = trial, {name: value for (name, _), value in functions.items()}
        goal = reading(trial.statement.goal)
        self.defined, self.true = (substituted(it, functions) for it in (goal.defined, goal.true))
        assumption = substituted(trial.statement.assumption(), functions)
        self.space = Space(trial.search, [assumption], self.defined, self.true)
        self.draw = np.random.default_rng(0)

    @property
    def over(self) -> bool:
        return self.trial.settled or self.trial.search.exhausted

    def at_plain_points(self, kinds: int) -> None:
        """Here an exact tie counts against a strict inequality, and an undefined term is noticed."""
        places = self.draw.integers(len(_PLAIN_COORDINATES), size=(self.space.dimension(kinds), _PLAIN_POINTS))
        places = places[:, np.argsort(places.sum(axis=0), kind="stable")]
        places[:, 0] = _PLAIN_COORDINATES.index(0)
        batch = self.space.batch(np.take(_PLAIN_COORDINATES, places), kinds)
        admitted, defined = batch.truth(self.space.assumption), batch.truth(self.defined)
        for point in np.flatnonzero(admitted)[:_TRIED_IN_A_BATCH]:
            if self.trial.example is None:
                self._examine(batch, point, DIGITS[:2])
        for suspect in (defined & ~batch.truth(self.true), ~defined):
            for point in np.flatnonzero(admitted & suspect)[:_TRIED_IN_A_BATCH]:
                self._examine(batch, point, DIGITS[:2])

    def evolve(self, plan: Plan) -> tuple[float, Batch]:
        """Differential evolution on the goal's margin. Returns the least margin that it saw, and where."""
        population = self.space.drawn(self.draw, plan.kinds, 3 * _POPULATION)
        margins = self._judged(population, plan)
        fittest = np.argsort(margins, kind="stable")[:_POPULATION]
        population, margins = population[:, fittest], margins[fittest]
        for _ in range(plan.generations - 1):
            if margins.min() < 0 or self.over:
                break
            children = self._offspring(population, margins)
            theirs = self._judged(children, plan)
            population, margins = np.where(theirs < margins, children, population), np.minimum(theirs, margins)
        # Of the points that fail, the mildest is the easiest to read.
        mildness = abs(population).max(axis=0) + population[-plan.kinds :].sum(axis=0) * (plan.most_repeats > 1)
        order = np.argsort(np.where(margins < 0, mildness - 1e6, margins), kind="stable")[:_TRIED_IN_A_BATCH]
        if margins[order[0]] < 0 and plan.most_repeats > 1:
            population[:, order[0]] = self._with_fewer_repeats(population[:, order[0]], plan)
        best = self.space.batch(population[:, order], plan.kinds, plan.most_repeats)
        for point, margin in enumerate(margins[order]):
            if margin < 0 or (margin < _INADMISSIBLE and self.trial.example is None):
                self._examine(best, point, DIGITS if margin < 0 else DIGITS[:3])
        return float(margins.min()), best

    def _with_fewer_repeats(self, failing: Array, plan: Plan) -> Array:
        """For each kind of outcome in turn, the least round number of repeats at which the statement still fails."""
        counts = _ROUND_NUMBERS[plan.most_repeats >= _ROUND_NUMBERS]
        for kind in range(-plan.kinds, 0):
            trials = np.repeat(failing[:, None], len(counts), axis=1)
            trials[kind] = repeat_coordinates(counts, plan.most_repeats)
            if len(still := np.flatnonzero(self._judged(trials, plan) < 0)):
                failing = trials[:, still[0]]
        return failing

    def _judged(self, coordinates: Array, plan: Plan) -> Array:
        batch = self.space.batch(coordinates, plan.kinds, plan.most_repeats)
        margins = np.where(batch.truth(self.defined), batch.margin(self.true), 1)
        admitted = batch.truth(self.space.assumption)
        if admitted.all():
            return margins
        return np.where(admitted, margins, _INADMISSIBLE + abs(batch.margin(self.space.assumption)))

    def _offspring(self, population: Array, margins: Array) -> Array:
        draw, count = self.draw, len(margins)
        leaders = np.argsort(margins, kind="stable")[draw.integers(count // 6, size=count)]
        first, second = (population[:, draw.permutation(count)] for _ in range(2))
        children = population + draw.uniform(0.3, 1, count) * (population[:, leaders] - population + first - second)
        jolted = draw.random(population.shape) < 0.03
        return np.clip(children + jolted * draw.normal(0, 4, population.shape), -EDGE - 4, EDGE + 4)

    def _examine(self, batch: Batch, point: int, roundings: Sequence[Rounding]) -> None:
        size = batch.repeats[:, point].sum()
        for rounding in roundings if size > _FEW_OUTCOMES else (*FRACTIONS, *roundings):
            if not self.trial.refutation and (values := exact_point(self.space, batch, point, rounding)) is not None:
                self.trial.examine(values | self.functions)


def _hunts(trial: Trial) -> Iterator[Hunt]:
    symbols = trial.statement.free
    if any(arity for _, arity in symbols) and not LAW.free <= symbols:
        for functions in convex.choices(symbols):
            if not (trial.settled or trial.search.exhausted):
                yield Hunt(trial, functions)


def at_plain_vectors(trial: Trial) -> None:
    with suppress(Unsupported, OverflowError):
        for hunt, kinds in itertools.product(itertools.islice(_hunts(trial), 1), (1, 2)):
            if not hunt.over:
                hunt.at_plain_points(kinds)


def at_small_vectors(trial: Trial) -> None:
    with suppress(Unsupported, OverflowError):
        hunts = list(_hunts(trial))
        for hunt, kinds in itertools.product(hunts, (2, 3) if len(hunts) == 1 else (2,)):
            if not hunt.over:
                hunt.at_plain_points(kinds)
        _follow(hunts, _QUICK)


def near_ties(trial: Trial) -> None:
    with suppress(Unsupported, OverflowError):
        outcomes = _follow(list(_hunts(trial)), _THOROUGH)
        if outcomes and not trial.settled:
            _remark(trial, outcomes)


def _follow(hunts: Sequence[Hunt], plans: Sequence[Plan]) -> list[tuple[float, Batch]]:
    outcomes = []
    for plan, hunt in itertools.product(plans, hunts):
        if not hunt.over and (plan.most_repeats == 1 or hunt.space.repeatable):
            outcomes.append(hunt.evolve(plan._replace(generations=1 + plan.generations // len(hunts))))
    return outcomes


def _remark(trial: Trial, outcomes: list[tuple[float, Batch]]) -> None:
    small = [(margin, batch) for margin, batch in outcomes if batch.repeats.max() == 1 and margin < _INADMISSIBLE]
    if not small or not any(it.op == "sum" for it in subtrees(trial.statement.goal)):
        return
    margin, tightest = min(small, key=lambda it: round(it[0], 6))
    place = ", ".join(f"{name} = {_shown(value[..., 0])}" for name, value in tightest.values.items())
    if margin < 0:
        trial.search.known[f"in floating point it fails near {place}, which could not be confirmed"] = None
        return
    largest = max(len(batch.repeats) for _, batch in small)
    trial.search.known[f"a numerical search found no counterexample on alphabets of up to {largest} outcomes"] = None
    trial.search.known[f"the tightest case found is {place}, with a relative margin of {margin:.1g}"] = None


def _shown(value: Array) -> str:
    return f"({', '.join(map(_shown, value))})" if value.ndim else f"{value:.4g}"
