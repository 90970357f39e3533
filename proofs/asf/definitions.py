"""Definitions 4.1 to 4.4: satisfaction, the search problem, and the expected per-query satisfaction q."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st
from verify.proofs.asf.inputs import ADAPTIVE, FIXED_LENGTH

from verify import NONNEGATIVE, Statement, Term, claim, each, minimum, named, sampled, total
from verify.asf import History, SearchProblem, StopOnSuccess, UniformSampling

_VALUES = st.fractions(0, 2, max_denominator=4)
PROBLEMS = sampled(
    st.integers(2, 4).flatmap(lambda n: st.builds(SearchProblem, *[st.tuples(*[_VALUES] * n)] * 2)),
    "2 to 4 elements, with any satisfactions and evaluations",
    admits=lambda problem: 2 <= problem.size <= 4,
)
SEARCHES = each(ADAPTIVE + FIXED_LENGTH, "adaptively stopping, uniform and greedy searches")
_ANY_ALGORITHM = "it ranges over all algorithms"


@claim(
    "asf:4.1",
    origin="printed",
    expect="refuted",
    witness={"s1": 1, "s2": 2},
    where=lambda s1, s2: s1 + s2 > 0,
    s1=NONNEGATIVE,
    s2=NONNEGATIVE,
)
def footnote_normalises_as_printed(s1: Term, s2: Term) -> Statement:
    """Footnote 1, as bracketed: (s − min s)/(Σs − min s) sums to 1."""
    least = minimum(s1, s2)
    return total((s - least) / (s1 + s2 - least) for s in (s1, s2)) == 1


@claim(
    "asf:4.1",
    expect="proved",
    examples=30,
    where=lambda part, rest: part + rest > 0,
    part=NONNEGATIVE,
    rest=NONNEGATIVE,
)
def dividing_by_the_total_normalises(part: Term, rest: Term) -> list[Statement]:
    """s/Σs sums to 1, and lies in [0, 1].

    `part` is the satisfaction of any set of elements, and `rest` that of the others.
    """
    share = part / (part + rest)
    return [share + rest / (part + rest) == 1, share >= 0, share <= 1]


def runs(
    problem: SearchProblem, search: Any, history: History, chance: Fraction, steps: tuple[Any, ...]
) -> Iterator[Any]:
    """Each complete run, as its chance and its sequence of distributions P₁, P₂, …"""
    weights = search(history)
    if weights is None:
        yield chance, steps
        return
    weights = weights if isinstance(weights, dict) else dict(enumerate(map(int, weights)))
    masses = {element: Fraction(weight, sum(weights.values())) for element, weight in weights.items()}
    evaluations: Any = problem.resource.evaluations
    for element, mass in masses.items():
        longer = History(problem.size, None, (*history.queries, element), (*history.evaluations, evaluations[element]))
        yield from runs(problem, search, longer, chance * mass, (*steps, masses))


@claim(
    "asf:4.2",
    "asf:4.3",
    "asf:4.4",
    origin="printed",
    only_tested=_ANY_ALGORITHM,
    examples=60,
    search=SEARCHES,
    problem=PROBLEMS,
)
def per_query_satisfaction_decomposes(search: Any, problem: SearchProblem) -> Statement:
    """Equation (1): q, the expected mean of sᵀPᵢ over a run, is sᵀP̄_F."""
    s = problem.satisfaction
    by_definition = sum(
        chance * sum(s[element] * mass for step in steps for element, mass in step.items()) / len(steps)
        for chance, steps in runs(problem, search, History(problem.size, None), Fraction(1), ())
    )
    inner = sum(value * mass for value, mass in zip(s, problem.run(search).averaged, strict=True))
    return named("q", by_definition) == named("s·P̄", inner, latex=r"s^\top \bar P")


def _q_is_realised(search: Any, problem: SearchProblem) -> Statement:
    run = problem.run(search)
    return named("q", run.q) == named("realised", run.realised)


@claim(
    "asf:4.3",
    expect="refuted",
    witness={"search": StopOnSuccess(UniformSampling(2), 1), "problem": SearchProblem([1, 0])},
    search=SEARCHES,
    problem=PROBLEMS,
)
def q_is_the_mean_realised_satisfaction(search: Any, problem: SearchProblem) -> Statement:
    """A reading that the paper does not state: q is the expected mean satisfaction of the queried elements."""
    return _q_is_realised(search, problem)


@claim("asf:4.3", only_tested=_ANY_ALGORITHM, examples=40, search=each(FIXED_LENGTH), problem=PROBLEMS)
def q_is_realised_at_a_fixed_length(search: Any, problem: SearchProblem) -> Statement:
    """q is the expected mean satisfaction of the queried elements if the number of queries is fixed."""
    return _q_is_realised(search, problem)
