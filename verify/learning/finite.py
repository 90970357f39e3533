"""Learning from a finite population as a channel problem, solved exactly: the reconstructed equations (26) to (35)."""

from __future__ import annotations

import math
import numbers
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any

from verify.channels.certify.solving import solve
from verify.channels.problem import Problem
from verify.errors import InputError
from verify.exact.display import html_table
from verify.exact.functions import number, total
from verify.exact.numbers import rational
from verify.exact.quantity import Quantity, enclose
from verify.exact.terms import Term
from verify.limits import DEFAULT_DIGITS, checked_digits

if TYPE_CHECKING:
    from verify.channels.certify.solution import Solution
    from verify.generators.model import Generator

MAX_SAMPLE_SIZE = 1_000
MAX_CELLS = 100_000

# The margin is a difference of numbers that may be far larger, so the solver is asked for more digits until it shows.
_EXTRA_DIGITS = (10, 60, 250)


@dataclass(frozen=True, repr=False)
class LearningSolution:
    """The optimal learner. `information` is I in nats for the whole sample, and `certificate` is L + I/(βn).

    `margin` is the certificate less `population_loss`. `deficits` holds E_W[Δ − C*] for each sample, with the hedge
    of (32); their mean is −margin. `reached` is False if some enclosure is wider than asked, as where the optimum is
    not unique. `optimum` is the solution of the channel problem.
    """

    loss: Quantity
    information: Quantity
    certificate: Quantity
    population_loss: Quantity
    mean_distortion: Quantity
    margin: Quantity
    deficits: tuple[Quantity, ...]
    optimum: Solution

    @property
    def hedge(self) -> Any:
        """C*(s, a), with None for a predictor that is never chosen."""
        return self.optimum.hedge

    @property
    def reached(self) -> bool:
        return all(quantity.reached for quantity in (*self._figures().values(), *self.deficits))

    def _figures(self) -> dict[str, Quantity]:
        return {
            "training loss L": self.loss,
            "information I (nats)": self.information,
            "certificate": self.certificate,
            "population loss": self.population_loss,
            "mean distortion ⟨Δ⟩": self.mean_distortion,
            "margin": self.margin,
        }

    def __repr__(self) -> str:
        return "\n".join(f"{label:<22}{quantity}" for label, quantity in self._figures().items())

    def _repr_html_(self) -> str:
        return html_table(["quantity", "value"], self._figures().items())


class LearningProblem:
    """`size` independent draws from a `population` of outcomes, and a `loss` for each outcome (row) and predictor.

    The stimuli of `problem` are `samples`: the counts of each outcome, as the order of the draws changes no loss.
    `deployment` is the population on which predictors are judged, if it is not the one that they are trained on.
    """

    def __init__(
        self,
        population: Iterable[Any],
        loss: Iterable[Iterable[Any]],
        size: int,
        deployment: Iterable[Any] | None = None,
    ) -> None:
        if not (isinstance(size, numbers.Integral) and 1 <= size <= MAX_SAMPLE_SIZE):
            raise InputError(f"the sample size must be a whole number from 1 to {MAX_SAMPLE_SIZE:,}, not {size}")
        self.size: int = int(size)
        one_draw = Problem(population, loss)
        possible = [outcome for outcome, mass in enumerate(one_draw.prior) if mass]
        if math.comb(self.size + len(possible) - 1, self.size) * max(one_draw.shape) > MAX_CELLS:
            raise InputError(
                f"the samples of size {size}, times the outcomes or the predictors, are past the limit of {MAX_CELLS:,}"
            )
        losses = [[rational(cell, "a loss") for cell in row] for row in one_draw.loss]
        judged_on = one_draw.prior if deployment is None else Problem(deployment, losses).prior
        self.samples: tuple[tuple[int, ...], ...] = tuple(_counts(possible, len(losses), self.size))
        self.population_losses: tuple[Fraction, ...] = _mean_losses(judged_on, losses)
        self.problem: Problem = Problem(
            [_multinomial(counts, one_draw.prior) for counts in self.samples],
            [_mean_losses([Fraction(count, self.size) for count in counts], losses) for counts in self.samples],
            stimuli=map(str, self.samples),
        )

    @property
    def distortion(self) -> tuple[tuple[Fraction, ...], ...]:
        """Δ(s, a): the predictor's population loss, less its loss on the sample."""
        return tuple(
            tuple(true - Fraction(seen) for true, seen in zip(self.population_losses, row, strict=True))
            for row in self.problem.loss
        )

    def solve(self, generator: str | Generator, beta: object, digits: int = DEFAULT_DIGITS) -> LearningSolution:
        """Minimise L + I/(βn) with the certified solver."""
        digits, rate = checked_digits(digits), rational(beta, "β") * self.size
        for extra in _EXTRA_DIGITS:
            optimum = solve(self.problem, generator, rate, digits=digits + extra)
            solution = self._judged(optimum, digits)
            differences = (solution.margin, solution.mean_distortion, *solution.deficits)
            if not optimum.reached or all(map(_is_resolved, differences)):
                break
        return solution

    def _judged(self, optimum: Solution, digits: int) -> LearningSolution:
        def judged(masses: Sequence[Quantity]) -> Term:
            return total(number(mass) * loss for mass, loss in zip(masses, self.population_losses, strict=True))

        loss, certificate, population_loss = number(optimum.loss), number(optimum.free_energy), judged(optimum.marginal)
        # Wherever the channel has mass, ℓ + C* is the multiplier λ(s), so Δ − C* is L_pop(a) − λ(s).
        deficits = (judged(row) - number(it) for row, it in zip(optimum.channel, optimum.multipliers, strict=True))
        return LearningSolution(
            loss=enclose(loss, digits),
            information=enclose(optimum.information, digits),
            certificate=enclose(certificate, digits),
            population_loss=enclose(population_loss, digits),
            mean_distortion=enclose(population_loss - loss, digits),
            margin=enclose(certificate - population_loss, digits),
            deficits=tuple(enclose(deficit, digits) for deficit in deficits),
            optimum=optimum,
        )

    def __repr__(self) -> str:
        return f"LearningProblem({len(self.samples)} samples of size {self.size}, {self.problem.shape[1]} predictors)"


def _is_resolved(quantity: Quantity) -> bool:
    """Whether it is known exactly, or to its digits and apart from zero."""
    return quantity.exact is not None or (quantity.reached and not quantity.lower <= 0 <= quantity.upper)


def _counts(possible: Sequence[int], outcomes: int, size: int) -> Iterator[tuple[int, ...]]:
    for draws in map(Counter, combinations_with_replacement(possible, size)):
        yield tuple(draws[outcome] for outcome in range(outcomes))


def _multinomial(counts: Sequence[int], masses: Sequence[Fraction]) -> Fraction:
    terms = (mass**count / math.factorial(count) for mass, count in zip(masses, counts, strict=True))
    return math.prod(terms, start=Fraction(math.factorial(sum(counts))))


def _mean_losses(masses: Sequence[Fraction], losses: Sequence[Sequence[Fraction]]) -> tuple[Fraction, ...]:
    rows = [[mass * loss for loss in row] for mass, row in zip(masses, losses, strict=True) if mass]
    return tuple(sum(column, Fraction()) for column in zip(*rows, strict=True))
