"""Certified optimal channels: guess in floats, then prove by the first argument that applies."""

from __future__ import annotations

import math
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from verify.channels.arguments import checked_beta, checked_problem, start_multipliers
from verify.channels.certify.duality_gap import prove_by_gap
from verify.channels.certify.exact import prove_single_action
from verify.channels.certify.guesses import Guesses
from verify.channels.certify.interval_newton import Tie, prove_by_newton
from verify.channels.certify.linear import LinearProgram
from verify.channels.certify.polygon import Polygon
from verify.channels.certify.reduction import Optimum, Reduced
from verify.channels.certify.solution import Solution
from verify.channels.problem import Problem, check_denominators
from verify.channels.program.arrays import few_threads, to_fmpq, to_fraction
from verify.channels.program.dual import PathPoint
from verify.errors import InputError
from verify.exact import balls
from verify.exact.functions import total
from verify.generators.model import Generator
from verify.generators.reading import in_unit
from verify.limits import (
    DEFAULT_DIGITS,
    LEAST_PROBABILITY,
    MAX_DENOMINATOR_BITS,
    MAX_EXACT_BITS,
    check_certified_digits,
    checked_digits,
)

# However few digits are asked, a tie is told from a near tie to this many.
_LEAST_DIGITS = 36
_MAX_DOUBLINGS = 4
_DEEPEST_NEWTON = 200


def solve(
    problem: Problem,
    generator: str | Generator,
    beta: object,
    digits: int = DEFAULT_DIGITS,
    start: Any = None,
    *,
    unit: str | None = None,
) -> Solution:
    """Minimise F = L + I/β over channels, with every number enclosed to so many digits. Check `reached`.

    `start` is an earlier solution of the same problem, from either solver, at a nearby β. With `unit="bits"`, I is
    in bits and β is per bit.
    """
    problem, generator, rate = checked_problem(problem), in_unit(generator, unit), checked_beta(beta)
    digits = checked_digits(digits)
    check_limits(problem, digits)
    return solve_within_limits(problem, generator, rate, digits, start)


def solve_within_limits(
    problem: Problem, generator: Generator, rate: Fraction, digits: int, start: Any = None
) -> Solution:
    """For a caller that has checked the limits on the digits that the user asked for, and may add some of its own."""
    reduced, earlier = Reduced(problem, generator, rate), start_multipliers(start, problem)
    if not reduced.feasible:
        return Solution(problem, rate, digits, reduced, None)
    warm = None if earlier is None else (earlier[reduced.rows] - reduced.least.astype(float)) * float(rate)
    with np.errstate(all="ignore"), few_threads(reduced.cost.size):
        return _Proof(problem, Guesses(reduced, warm), digits).run()


def check_limits(problem: Problem, digits: int) -> None:
    cells = math.prod(problem.shape)
    check_certified_digits(digits, cells, "the fast solver, or fewer digits")
    if any(0 < weight < LEAST_PROBABILITY for weight in problem.prior):
        raise InputError("a probability in the prior is below the limit of 1e-400; write it as 0")
    check_denominators(
        [problem.prior, *problem.loss], min(MAX_DENOMINATOR_BITS, MAX_EXACT_BITS // cells) // 2, "the problem"
    )


class _Proof:
    def __init__(self, problem: Problem, guesses: Guesses, digits: int) -> None:
        self.problem, self.guesses, self.reduced, self.digits = problem, guesses, guesses.reduced, digits
        self.bits = balls.bits_for(max(digits, _LEAST_DIGITS)) + 2 * self.reduced.spread + self.reduced.cost_bits

    def run(self) -> Solution:
        polygon = Polygon.of(self.reduced.generator)
        if polygon and (optimum := LinearProgram(self.guesses, polygon).optimum()):
            return self.solution(optimum)
        with suppress(Tie):
            if (point := self.guesses.on_working_set()) and (solution := self.by_newton(point, self.bits)):
                return solution
        try:
            for guess in self.guesses.down_to(_DEEPEST_NEWTON + 2 * self.reduced.spread):
                if solution := self.by_newton(guess.point, max(self.bits, self.guesses.bits(guess.depth))):
                    return solution
        except Tie:
            pass
        return self.by_gap()

    def solution(self, optimum: Optimum) -> Solution:
        return Solution(self.problem, to_fraction(self.reduced.beta), self.digits, self.reduced, optimum)

    def by_newton(self, point: PathPoint, first_bits: int) -> Solution | None:
        """Double the precision until the digits are there. A value that may be zero gets two more tries."""
        best = None
        if np.count_nonzero(point.masses > 0) == 1:
            with balls.precision(first_bits):
                if optimum := prove_single_action(self.reduced, point):
                    return self.solution(optimum)
        for doublings in range(_MAX_DOUBLINGS + 1):
            try:
                with balls.precision(first_bits << doublings):
                    optimum = prove_by_newton(self.reduced, point)
            except Tie:
                if doublings and best is None:
                    raise
                continue
            if optimum is None:
                break
            best = self.solution(_if_deterministic(self.reduced, optimum))
            if best.reached and (doublings >= 2 or not best.has_doubtful_zero):
                break
        return best

    def by_gap(self) -> Solution:
        """Half of the gap's bits show in the enclosures, or fewer where (f*)′ is steep."""
        depth, best = 2 * (self.bits - 40), None
        for _ in range(2):
            optimum = prove_by_gap(self.guesses, depth)
            best = self.solution(optimum)
            # Neither a jump nor a solver that has stalled is helped by a second try.
            if best.reached or not best.free_energy.reached or best.information.upper - best.information.lower > 1e-12:
                break
            depth *= 2
        assert best is not None
        return best


def _if_deterministic(reduced: Reduced, optimum: Optimum) -> Optimum:
    """A channel of zeros and ones has a rational L, and often a rational I."""
    if any(isinstance(entry, arb) for entry in optimum.channel.flat):
        return optimum
    optimum.loss = reduced.base + reduced.prior @ (optimum.channel * reduced.regret).sum(axis=1)
    f, masses = reduced.generator.f, [to_fraction(mass) for mass in reduced.prior @ optimum.channel if mass]
    information = total(mass * mass * f(1 / mass) + (mass * (1 - mass) * f(0) if mass < 1 else 0) for mass in masses)
    if isinstance(information.exact, Fraction):
        optimum.information = to_fmpq(information.exact)
        optimum.free_energy = optimum.loss + optimum.information / reduced.beta
    return optimum
