"""The exact frontier of a piecewise-linear generator, which is a polygon.

βF is then the least of finitely many lines, one for each vertex. Where the lines of two vertices cross, either F lies
on them, and the vertices are neighbours, or it lies below, and there is a new vertex. So none is missed.
"""

from collections.abc import Iterator
from fractions import Fraction

from verify.channels.certify.solving import Solution, solve
from verify.channels.frontier.transitions import TRANSITION_DIGITS, Change, Probe, crossing
from verify.channels.problem import Problem
from verify.errors import Undecided
from verify.exact.quantity import Quantity
from verify.generators.model import Generator

_NUDGES = 8


def corners(problem: Problem, generator: Generator, lowest: Fraction, highest: Fraction) -> Iterator[Change]:
    """Every β between the two at which the optimum moves from one vertex to the next, in order."""
    low = _vertex(problem, generator, lowest, highest)
    pending = [_vertex(problem, generator, highest, low.beta)]
    while pending:
        high = pending[-1]
        if (beta := crossing(low, high)) is not None:
            solution = solve(problem, generator, beta, digits=TRANSITION_DIGITS)
            if solution.free_energy.exact != low.loss + low.information / beta:
                pending.append(_vertex(problem, generator, beta, high.beta, solution))
                continue
            yield Change(Quantity.of_exact(beta, TRANSITION_DIGITS), low, high)
        low = pending.pop()


def _vertex(
    problem: Problem, generator: Generator, beta: Fraction, towards: Fraction, solution: Solution | None = None
) -> Probe:
    """The optimum at β or, if a whole edge is optimal there, just beside it."""
    for _ in range(_NUDGES):
        solution = solution or solve(problem, generator, beta, digits=TRANSITION_DIGITS)
        if solution.loss.exact is not None and solution.information.exact is not None:
            return Probe.of(beta, solution)
        beta, solution = beta + min(max(towards - beta, -beta), beta) / 10**6, None
    raise Undecided(f"the optimum near β = {float(beta):.6g} was not found exactly")
