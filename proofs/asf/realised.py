"""Definition 4.3: when q is the mean satisfaction of the elements that a search queries."""

import itertools
import random
from typing import Any

from hypothesis import strategies as st
from verify.proofs.asf import near_misses
from verify.proofs.asf.definitions import RUNS, per_query
from verify.proofs.asf.inputs import ADAPTIVE, FIXED_LENGTH
from verify.proofs.asf.notation import dot, drawn_law

from verify import (
    SETS,
    Function,
    Indices,
    Proof,
    Statement,
    Term,
    claim,
    each,
    named,
    sampled,
    vectors,
)
from verify.asf import SearchProblem, StopOnSuccess, UniformSampling
from verify.lemmas.indicators import indicator, picked_out

_VALUES = st.fractions(0, 2, max_denominator=4)
PROBLEMS = sampled(
    st.integers(2, 4).flatmap(lambda n: st.builds(SearchProblem, *[st.tuples(*[_VALUES] * n)] * 2)),
    "2 to 4 elements, with any satisfactions and evaluations",
    admits=lambda problem: 2 <= problem.size <= 4,
)


@claim(
    "asf:4.3",
    expect="refuted",
    witness={"search": StopOnSuccess(UniformSampling(2), 1), "problem": SearchProblem([1, 0])},
    search=each(ADAPTIVE + FIXED_LENGTH, "adaptively stopping, uniform and greedy searches"),
    problem=PROBLEMS,
)
def q_is_the_mean_realised_satisfaction(search: Any, problem: SearchProblem) -> Statement:
    """A reading that the paper does not state: q is the expected mean satisfaction of the queried elements."""
    run = problem.run(search)
    return named("q", run.q) == named("realised", run.realised)


def drawn_from_the_history(
    Omega: Indices,
    runs: Indices,
    steps: Indices,
    histories: Indices,
    chance: Function,
    H: Function,
    X: Function,
    P: Function,
) -> list[Statement]:
    """The history and the query at step i have the joint law Pr(H = h)·P(i, h, x)."""

    def is_drawn(i: Term, h: Term, x: Term) -> Statement:
        reached = runs.sum(lambda r: chance(r) * indicator(H(r, i) == h))
        joint = runs.sum(lambda r: chance(r) * indicator(H(r, i) == h) * indicator(X(r, i) == x))
        return named("Pr[H, X]", joint, i, h, x) == named("Pr[H]", reached, i, h) * P(i, h, x)

    return [
        runs.all(lambda r: steps.all(lambda i: [histories.has(H(r, i)), Omega.has(X(r, i))])),
        steps.all(lambda i: histories.all(lambda h: Omega.all(lambda x: is_drawn(i, h, x)))),
    ]


@claim(
    "asf:4.3",
    expect="proved",
    examples=8,
    where=drawn_from_the_history,
    Omega=SETS,
    runs=RUNS,
    steps=SETS,
    histories=SETS,
    s=vectors(over="Omega"),
    chance=vectors(over="runs"),
    H=vectors(over=("runs", "steps")),
    X=vectors(over=("runs", "steps")),
    P=vectors(over=("steps", "histories", "Omega")),
)
def q_is_realised_at_a_fixed_length(
    Omega: Indices,
    runs: Indices,
    steps: Indices,
    histories: Indices,
    s: Function,
    chance: Function,
    H: Function,
    X: Function,
    P: Function,
) -> Statement:
    """q is the expected mean satisfaction of the queried elements if the number of queries is fixed.

    At step i the run r has the history H(r, i) and the query X(r, i). All that is assumed of the algorithm is that the
    query's law, given the history h, is P(i, h, ·).
    """
    q = per_query(runs, chance, lambda _: steps.size, lambda r, i: dot(Omega, s, lambda x: P(i, H(r, i), x)))
    realised = per_query(runs, chance, lambda _: steps.size, lambda r, i: s(X(r, i)))
    return named("q", q) == named("E[mean of s(Xᵢ)]", realised, latex=r"\mathbb{E}[\text{mean of } s(X_i)]")


q_is_realised_at_a_fixed_length.near_misses(near_misses.of_the_realised_mean)


@q_is_realised_at_a_fixed_length.proof
def _(
    proof: Proof,
    Omega: Indices,
    runs: Indices,
    steps: Indices,
    histories: Indices,
    s: Function,
    chance: Function,
    H: Function,
    X: Function,
    P: Function,
) -> None:
    proof.by_name()

    def surprise(r: Term, i: Term, h: Term) -> Term:
        """What the query of this run gets, less what is expected of it at the history h."""
        return chance(r) * (s(X(r, i)) - dot(Omega, s, lambda x: P(i, h, x)))

    with proof.fix(steps) as i:
        with proof.fix(histories) as h:

            def cell(x: Term, r: Term) -> Term:
                return s(x) * chance(r) * indicator(H(r, i) == h) * (indicator(X(r, i) == x) - P(i, h, x))

            by_query = proof.sum_each(Omega, lambda x: runs.sum(lambda r: cell(x, r)) == 0)
            exchanged = proof.law("sums_commute", 1, Omega.size, 1, runs.size, cell)
            with proof.fix(runs) as r:
                proof.scale(picked_out(proof, Omega, X(r, i), s), chance(r) * indicator(H(r, i) == h))
            cancelled = runs.sum(lambda r: indicator(H(r, i) == h) * surprise(r, i, h)) == 0
            proof.have(cancelled, by_query, exchanged, proof.sum(), only=True)
            proof.say("Among the runs with this history, the query has the law P")
        by_history = proof.sum()
        exchanged = proof.law(
            "sums_commute", 1, histories.size, 1, runs.size, lambda h, r: indicator(H(r, i) == h) * surprise(r, i, h)
        )
        with proof.fix(runs) as r:
            picked_out(proof, histories, H(r, i), lambda h: surprise(r, i, h))
        proof.have(runs.sum(lambda r: surprise(r, i, H(r, i))) == 0, by_history, exchanged, proof.sum(), only=True)
        proof.say("Each run has one history, so summing over them")
    by_step = proof.sum()
    proof.say("Summing over the steps")
    exchanged = proof.law("sums_commute", 1, steps.size, 1, runs.size, lambda i, r: surprise(r, i, H(r, i)))
    proof.know(by_step, exchanged)


@q_is_realised_at_a_fixed_length.example
def _(draw: random.Random) -> dict[str, Any]:
    """Two queries, the second with a law that depends on the first."""
    n = draw.randint(1, 3)
    P = [[drawn_law(draw, n) for _ in range(n)] for _ in range(2)]
    pairs = list(itertools.product(range(n), repeat=2))
    return {
        "Omega": n,
        "runs": len(pairs),
        "steps": 2,
        "histories": n,
        "chance": [P[0][0][first] * P[1][first][second] for first, second in pairs],
        "H": [[1, first + 1] for first, _ in pairs],
        "X": [[first + 1, second + 1] for first, second in pairs],
        "P": P,
    }
