"""What both solvers check in their arguments, and what both tell the user."""

from fractions import Fraction
from typing import Any

import numpy as np

from verify.channels.problem import Problem
from verify.errors import InputError
from verify.exact.numbers import rational
from verify.limits import MAX_BETA

UNSEEN_NOTE = "any row is optimal for a stimulus of probability zero; it is given its best action"
KINK_NOTE = "f has a kink, at which the hedge and λ are intervals; a single value is one choice that satisfies (11)"
NO_CHANNEL_NOTE = "every channel has an infinite loss or infinite information, so F is infinite"


def checked_problem(problem: Problem) -> Problem:
    if not isinstance(problem, Problem):
        raise InputError(f"expected a Problem, not {type(problem).__name__}: write verify.Problem(prior, loss)")
    return problem


def checked_beta(beta: object) -> Fraction:
    value = rational(beta, "β")
    if value <= 0:
        raise InputError("β must be positive")
    if not Fraction(1, MAX_BETA) <= value <= MAX_BETA:
        raise InputError(f"β must lie between {1 / MAX_BETA:g} and {MAX_BETA:g}")
    return value


def start_multipliers(start: Any, problem: Problem) -> np.ndarray | None:
    """The λ of an earlier solution, from either solver, with NaN where it has none."""
    if start is None:
        return None
    if not hasattr(start, "multipliers") or start.problem.shape != problem.shape:
        raise InputError("start must be an earlier solution of a problem of the same shape")
    return np.array([np.nan if value is None else float(value) for value in start.multipliers]) * start.problem.sign
