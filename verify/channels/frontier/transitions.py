"""Enclosing the values of β at which the support of the optimal channel changes.

A transition is proved by two certified solutions, a hair apart, whose supports differ. How the two values of β were
guessed needs no trust.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

import mpmath
from mpmath import libmp

from verify.channels.certify.solving import Solution, solve
from verify.channels.problem import Problem
from verify.errors import Undecided
from verify.exact.quantity import Quantity
from verify.generators.model import Generator

TRANSITION_DIGITS = 20

# The two solutions are neighbours on a lattice, so every machine finds the same enclosure. The lattice is shifted off
# the round numbers, which transitions often are, and at which no support can be proved.
_LATTICE_DIGITS = TRANSITION_DIGITS + 2
_LATTICE_SHIFT = Fraction(37, 100)
_PROBE_DIGITS = 30
_GUESSES_BEFORE_BISECTING = 24


@dataclass(frozen=True)
class Probe:
    """A certified solution, with its support and the midpoints of its loss and information."""

    beta: Fraction
    solution: Solution
    support: frozenset[int]
    loss: Fraction
    information: Fraction

    @classmethod
    def of(cls, beta: Fraction, solution: Solution) -> "Probe":
        return cls(beta, solution, frozenset(solution.support), midpoint(solution.loss), midpoint(solution.information))


@dataclass(frozen=True)
class Change:
    """The optimum is `before` just below `beta`, and `after` just above."""

    beta: Quantity
    before: Probe
    after: Probe


def midpoint(quantity: Quantity) -> Fraction:
    return quantity.exact if quantity.exact is not None else _fraction(quantity.value)


def bounds(quantity: Quantity) -> tuple[Fraction, Fraction]:
    if quantity.exact is not None:
        return quantity.exact, quantity.exact
    return _fraction(quantity.lower), _fraction(quantity.upper)


def enclosure(lower: Fraction, upper: Fraction, digits: int) -> Quantity:
    if lower == upper:
        return Quantity.of_exact(lower, digits)
    return Quantity(Quantity.of_exact(lower, digits).lower, Quantity.of_exact(upper, digits).upper, digits)


def crossing(low: Probe, high: Probe) -> Fraction | None:
    """The β at which two channels have the same free energy."""
    saved = low.loss - high.loss
    return (high.information - low.information) / saved if saved > 0 else None


def proved_probe(problem: Problem, generator: Generator, beta: Fraction, start: Probe | None = None) -> Probe:
    """The optimum at β. Raises `Undecided` unless it is unique, and each action is proved to be used or unused."""
    solution = solve(problem, generator, beta, digits=_PROBE_DIGITS, start=start and start.solution)
    if not (solution.unique_if_convex and all(mass.exact == 0 or mass.lower > 0 for mass in solution.marginal)):
        raise Undecided(f"the support at β = {float(beta):.6g} was not proved")
    return Probe.of(beta, solution)


def changes_between(problem: Problem, generator: Generator, low: Probe, high: Probe) -> Iterator[Change]:
    """At least one change between two optima whose supports differ. A wide one is as far as the proof went."""
    below, above = [low], [high]
    for step in count():
        low, high = below[-1], above[-1]
        guess = None if step > _GUESSES_BEFORE_BISECTING else _guess(below, above)
        beta = _on_lattice(guess or (low.beta + high.beta) / 2, low.beta, high.beta)
        if beta is None:
            break
        try:
            probe = proved_probe(problem, generator, beta, low if beta - low.beta < high.beta - beta else high)
        except Undecided:
            break
        if probe.support not in (low.support, high.support):
            yield from changes_between(problem, generator, low, probe)
            yield from changes_between(problem, generator, probe, high)
            return
        (below if probe.support == low.support else above).append(probe)
    yield Change(enclosure(low.beta, high.beta, TRANSITION_DIGITS), low, high)


def _guess(below: list[Probe], above: list[Probe]) -> Fraction | None:
    """Where an action's mass is heading for zero, if that is in the bracket; or else where a jump would be."""
    low, high = below[-1], above[-1]
    guesses = [
        guess
        for side, other in ((below, high), (above, low))
        for action in side[-1].support - other.support
        if (guess := _short_of_vanishing(side, action)) is not None and low.beta < guess < high.beta
    ]
    return min(guesses, default=None) or crossing(low, high)


def _short_of_vanishing(side: list[Probe], action: int) -> Fraction | None:
    """The β at which the action's mass vanishes, moved by its likely error to the side where the mass can be seen."""
    masses = [midpoint(probe.solution.marginal[action]) for probe in side[-4:]]
    betas = [probe.beta for probe in side[-4:]]
    if len(masses) < 2 or len(set(masses)) < len(masses):
        return None
    root = _at_zero(masses, betas)
    distance = betas[-1] - root
    error = abs(root - _at_zero(masses[1:], betas[1:])) if len(masses) > 2 else abs(distance)
    return root + distance * min(Fraction(1, 8), error / abs(distance)) if distance else None


def _at_zero(xs: Sequence[Fraction], ys: Sequence[Fraction]) -> Fraction:
    """The polynomial through the points, at 0."""
    weights = (math.prod((other / (other - x) for other in xs if other != x), start=Fraction(1)) for x in xs)
    return sum((weight * y for weight, y in zip(weights, ys, strict=True)), Fraction(0))


def _on_lattice(guess: Fraction, low: Fraction, high: Fraction) -> Fraction | None:
    """The lattice point nearest to the guess and strictly between `low` and `high`, if there is one."""
    unit = Fraction(10) ** (math.floor(math.log10(min(max(guess, low), high)) + 1e-9) - _LATTICE_DIGITS)
    first, last = math.floor(low / unit - _LATTICE_SHIFT) + 1, math.ceil(high / unit - _LATTICE_SHIFT) - 1
    if first > last:
        return None
    return (min(max(round(guess / unit - _LATTICE_SHIFT), first), last) + _LATTICE_SHIFT) * unit


def _fraction(value: mpmath.mpf) -> Fraction:
    if not mpmath.isfinite(value):
        raise Undecided("the solver found no finite enclosure")
    return Fraction(*map(int, libmp.to_rational(value._mpf_)))
