"""The decision problems over which the claims about optimal channels range, and their solutions."""

from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from hypothesis import strategies as st

from verify import Channel, Generator, Problem, Term, named, number, sampled, solve

# The claims are judged to 50 digits, and a hedge loses a few to cancellation.
DIGITS = 60
FIFTY_DIGITS = Fraction(1, 10**50)


class Decision(NamedTuple):
    """A problem that prints in full, as a witness must."""

    prior: tuple[Fraction, ...]
    loss: tuple[tuple[Any, ...], ...]

    def scaled(self, factor: Fraction) -> "Decision":
        return Decision(self.prior, tuple(tuple(factor * cell for cell in row) for row in self.loss))


def hamming(*prior: Fraction) -> Decision:
    return Decision(prior, tuple(tuple(int(s != a) for a in range(len(prior))) for s in range(len(prior))))


def uniform_hamming(size: int) -> Decision:
    return hamming(*[Fraction(1, size)] * size)


# Berger, Rate Distortion Theory (1971): a bit that may be guessed, or left unanswered at a smaller loss.
ERASURE = Decision((Fraction(2, 5), Fraction(3, 5)), ((1, 0, Fraction(3, 10)), (0, 1, Fraction(3, 10))))

# At β = 3 every smooth generator uses more than one action here, and none yet copies the stimulus.
UNEVEN = Decision(
    (Fraction(1, 2), Fraction(3, 10), Fraction(1, 5)),
    ((0, Fraction(4, 5), Fraction(3, 5)), (1, 0, Fraction(1, 2)), (Fraction(7, 5), Fraction(9, 10), Fraction(-1, 10))),
)
UNEVEN_BETA = Fraction(3)


@lru_cache(maxsize=256)
def optimum(problem: Decision, generator: Generator | str, beta: Fraction, digits: int = DIGITS) -> Any:
    return solve(Problem(*problem), generator, beta, digits=digits)


def free_energy(problem: Decision, generator: Generator | str, beta: Fraction, digits: int = DIGITS) -> Term:
    return named("F", number(optimum(problem, generator, beta, digits).free_energy))


def optimal_channel(problem: Decision, generator: Generator | str, beta: Fraction) -> Channel:
    """The solver's enclosed channel, from which `Channel` recomputes everything without the solver."""
    return Channel(problem.prior, optimum(problem, generator, beta).channel)


def is_unique(problem: Decision, generator: Generator, beta: Fraction) -> bool:
    return bool(optimum(problem, generator, beta).unique)


def _decisions(stimuli: int, actions: int) -> st.SearchStrategy[Decision]:
    """Each stimulus favours another action, so that information is worth buying even in the simplest draws."""

    def build(counts: list[int], cells: list[int]) -> Decision:
        loss = [
            [Fraction(cells[s * actions + a], 7) + (s != a) * Fraction(3 + s - a, 3) for a in range(actions)]
            for s in range(stimuli)
        ]
        return Decision(tuple(Fraction(count, sum(counts)) for count in counts), tuple(map(tuple, loss)))

    counts = st.lists(st.integers(2, 9), min_size=stimuli, max_size=stimuli)
    return st.builds(
        build, counts, st.lists(st.integers(-3, 5), min_size=stimuli * actions, max_size=stimuli * actions)
    )


PROBLEMS = sampled(
    st.one_of([_decisions(stimuli, actions) for stimuli in (3, 2) for actions in (3, 2)]),
    "2 or 3 stimuli and actions",
    admits=lambda problem: {len(problem.prior), *map(len, problem.loss)} <= {2, 3},
)
RATES = sampled(
    st.sampled_from([Fraction(k, 13) for k in (31, 17, 53, 9, 89, 4, 149)]),
    "from 0.3 to 12",
    admits=lambda beta: Fraction(3, 10) <= beta <= 12,
)
