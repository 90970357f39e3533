"""Definitions 4.1 to 4.4: satisfaction, the search problem, and the expected per-query satisfaction q."""

import random
from typing import Any

from verify.proofs.asf import near_misses
from verify.proofs.asf.notation import Described, dot

from verify import (
    NONNEGATIVE,
    SETS,
    Function,
    Indices,
    Proof,
    Statement,
    Term,
    claim,
    distributions,
    indices,
    minimum,
    named,
    total,
    vectors,
)
from verify.kernel.theorem import Theorem

# Definition 4.1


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
    examples=20,
    where=lambda Omega, s: Omega.sum(s) > 0,
    Omega=SETS,
    s=vectors(NONNEGATIVE, over="Omega"),
)
def dividing_by_the_total_normalises(Omega: Indices, s: Function) -> list[Statement]:
    """s/Σs sums to 1, and lies in [0, 1]."""
    whole = named("Σs", Omega.sum(s), latex=r"\textstyle\sum s")
    return [Omega.sum(lambda x: s(x) / whole) == 1, Omega.all(lambda x: [s(x) / whole >= 0, s(x) / whole <= 1])]


@dividing_by_the_total_normalises.proof
def _(proof: Proof, Omega: Indices, s: Function) -> None:
    with proof.fix(Omega) as x:
        proof.law("sum_exceeds_a_term", 1, Omega.size, s, x)


# Definitions 4.2 to 4.4

RUNS = Described(SETS, "any finite set of runs of the algorithm, given F")


@claim(
    "asf:4.2",
    "asf:4.3",
    "asf:4.4",
    "asf:1",
    origin="printed",
    expect="proved",
    examples=12,
    where=lambda runs, steps, length: runs.all(lambda r: steps.has(length(r))),
    Omega=SETS,
    runs=RUNS,
    steps=SETS,
    s=vectors(over="Omega"),
    chance=distributions(over="runs"),
    length=vectors(over="runs"),
    P=distributions(over="Omega", given=("runs", "steps")),
)
def per_query_satisfaction_decomposes(
    Omega: Indices, runs: Indices, steps: Indices, s: Function, chance: Function, length: Function, P: Function
) -> list[Statement]:
    """Equation (1): q, the expected mean of sᵀPᵢ over a run of any length, is sᵀP̄_F, and P̄_F is a distribution.

    The run r has the distribution P(r, i, ·) at its step i. The steps past its length play no part. A mean
    over its steps has a value only at a whole length.
    """

    def averaged(x: Term) -> Term:
        return named("P̄", per_query(runs, chance, length, lambda r, i: P(r, i, x)), x)

    q = named("q", per_query(runs, chance, length, lambda r, i: dot(Omega, s, lambda x: P(r, i, x))))
    return [q == dot(Omega, s, averaged), Omega.sum(averaged) == 1, Omega.all(lambda x: averaged(x) >= 0)]


def per_query(runs: Indices, chance: Function, length: Any, value: Any) -> Term:
    """The expectation over the runs of the mean of a value over a run's steps."""
    return runs.sum(lambda r: chance(r) * (indices(1, length(r)).sum(lambda i: value(r, i)) / length(r)))


per_query_satisfaction_decomposes.near_misses(near_misses.of_the_decomposition)


@per_query_satisfaction_decomposes.proof
def _(
    proof: Proof,
    Omega: Indices,
    runs: Indices,
    steps: Indices,
    s: Function,
    chance: Function,
    length: Function,
    P: Function,
) -> None:
    proof.by_name()

    def of_a_run(r: Term, x: Term) -> Term:
        return chance(r) * (indices(1, length(r)).sum(lambda i: P(r, i, x)) / length(r))

    def decomposed(values: Any) -> Theorem:
        with proof.fix(runs) as r:
            exchanged = proof.law("sums_commute", 1, Omega.size, 1, length(r), lambda x, i: values(x) * P(r, i, x))
            proof.scale(exchanged, chance(r) / length(r))
        by_run = proof.sum()
        exchanged = proof.law("sums_commute", 1, Omega.size, 1, runs.size, lambda x, r: values(x) * of_a_run(r, x))
        mean = per_query(runs, chance, length, lambda r, i: dot(Omega, values, lambda x: P(r, i, x)))
        inner = dot(Omega, values, lambda x: runs.sum(lambda r: of_a_run(r, x)))
        return proof.have(mean == inner, by_run, exchanged, only=True)

    with proof.fix(runs) as r:
        with proof.fix(indices(1, length(r))) as i:
            proof.know(proof.have(steps.has(i)))
            proof.have(Omega.sum(lambda x: P(r, i, x)) == 1)
        mass = indices(1, length(r)).sum(lambda i: Omega.sum(lambda x: P(r, i, x)))
        proof.have(chance(r) * (mass / length(r)) == chance(r), proof.sum())
    whole = proof.sum()
    with proof.fix(Omega) as x:
        with proof.fix(runs) as r:
            with proof.fix(indices(1, length(r))) as i:
                proof.have(P(r, i, x) >= 0, proof.have(steps.has(i)))
            proof.have(of_a_run(r, x) >= 0, proof.sum())
        proof.have(runs.sum(lambda r: of_a_run(r, x)) >= 0, proof.sum())
    nonnegative, of_s, of_one = proof.last, decomposed(s), decomposed(lambda _: 1)
    proof.say("Exchanging the sum over Ω with those over the steps and the runs", of_s)
    proof.say("The same with 1 in place of s", of_one)
    proof.say("Each step's law sums to 1, so the left side is 1", whole)
    proof.know(nonnegative, whole, of_s, of_one)


@per_query_satisfaction_decomposes.example
def _(draw: random.Random) -> dict[str, Any]:
    runs, steps = draw.randint(1, 3), draw.randint(1, 3)
    return {"runs": runs, "steps": steps, "length": [draw.randint(1, steps) for _ in range(runs)]}
