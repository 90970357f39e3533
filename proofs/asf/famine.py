"""Theorem 5.1, the famine of favourable satisfactions. The total is 1 without loss, so that t = q_min/k."""

import random
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from math import comb, prod
from typing import Any

from hypothesis import strategies as st
from verify.proofs.asf import near_misses
from verify.proofs.asf.inputs import distribution, is_distribution
from verify.proofs.asf.notation import Described, dot, drawn_law

from verify import (
    NONNEGATIVE,
    POSITIVE,
    REALS,
    SETS,
    Function,
    Indices,
    Proof,
    Statement,
    Term,
    claim,
    distributions,
    each,
    interval,
    maximum,
    named,
    number,
    sampled,
    total,
    vectors,
)
from verify.asf import famine
from verify.lemmas.indicators import indicator

Weights = Sequence[Fraction]

WEIGHTS = sampled(st.integers(2, 7).flatmap(distribution), "P̄ on 2 to 7 elements", admits=is_distribution)
DISTINCT = each(
    (tuple(Fraction(x, sum(it)) for x in it) for n in (2, 3, 4, 5) for it in combinations((0, 1, 2, 3, 5, 8), n)),
    "P̄ on 2 to 5 elements, in proportion to distinct numbers among 0, 1, 2, 3, 5 and 8",
)
# The largest proportions are near the laws that are uniform on a subset, which plain draws would seldom reach.
NEARLY_FLAT = sampled(
    st.lists(st.sampled_from([0, 0, 1, 20, 20, 20, 19, 21, 10]), min_size=2, max_size=8)
    .filter(any)
    .map(lambda it: [Fraction(x, sum(it)) for x in sorted(it)]),
    "P̄ on 2 to 8 elements, mostly near a uniform law on a subset",
)
ABOVE_BLIND = sampled(
    lambda weights: st.integers(1, 60).map(lambda i: 1 - (1 - Fraction(1, len(weights))) * (1 - Fraction(i, 61) ** 2)),
    "1/n < t < 1",
)
_NO_VOLUME = (
    "its proof needs the volume of a part of the simplex, which is an integral, and the kernel has finite sums alone"
)


def proportion(weights: Weights, t: Any, k: Any = 1) -> Term:
    k, t = (number(value).exact for value in (k, t))
    return named("proportion", famine(weights, k, t).proportion.term())


@claim(
    "asf:5.1",
    origin="printed",
    expect="refuted",
    witness={"P": (1, 0), "q_min": 2, "d": 3},
    P=WEIGHTS,
    q_min=POSITIVE,
    d=NONNEGATIVE,
)
def famine_without_a_sign_condition(P: Weights, q_min: Term, d: Term) -> Statement:
    """Theorem 5.1 with τ_k as written, which allows negative satisfactions, on its part s ≥ −d.

    Here k = 1. The whole of that τ_k has infinite measure, so the theorem's ratio has a value only on a bounded part.
    """
    n = len(P)
    return proportion(P, q_min + d, 1 + n * d) <= named("p", Fraction(1, n)) / q_min


SIMPLEX = Described(
    vectors(NONNEGATIVE, over="tau"),
    "any masses on tau, such as a law. The paper's law, uniform on the simplex, has the means and the proportion of a"
    " law on two vectors, its means inside and outside the favourable set; that step is not checked by the kernel",
)


@claim(
    "asf:5.1",
    expect="proved",
    examples=20,
    where=lambda Omega, tau, s, mu, k: Omega.all(lambda x: coordinate_mean(tau, s, mu, x) == k / Omega.size),
    Omega=SETS,
    tau=SETS,
    s=vectors(NONNEGATIVE, over=("tau", "Omega")),
    mu=SIMPLEX,
    P=distributions(over="Omega"),
    k=REALS,
    q_min=POSITIVE,
)
def famine_of_favourable_satisfactions(
    Omega: Indices, tau: Indices, s: Function, mu: Function, P: Function, k: Term, q_min: Term
) -> Statement:
    """Theorem 5.1 holds for vectors s ≥ 0, under any finite law μ that gives each coordinate the mean p = k/|Ω|."""
    favourable = tau.sum(lambda i: mu(i) * indicator(dot(Omega, lambda x: s(i, x), P) >= q_min))
    return (
        named("μ(sᵀP ≥ q_min)", favourable, latex=r"\mu(s^\top P \ge q_{\min})") <= named("p", k / Omega.size) / q_min
    )


def coordinate_mean(tau: Indices, s: Function, mu: Function, x: Term) -> Term:
    return named("E s", tau.sum(lambda i: mu(i) * s(i, x)), x, latex=r"\mathbb{E}\,s")


famine_of_favourable_satisfactions.near_misses(near_misses.of_the_famine)


@famine_of_favourable_satisfactions.proof
def _(proof: Proof, Omega: Indices, tau: Indices, s: Function, mu: Function, P: Function, k: Term, q_min: Term) -> None:
    proof.by_name()

    def phi(i: Term) -> Term:
        return dot(Omega, lambda x: s(i, x), P)

    with proof.fix(tau) as i:
        proof.scale(proof.have(q_min * indicator(phi(i) >= q_min) <= phi(i), proof.have(phi(i) >= 0)), mu(i))
    markov = proof.sum()
    proof.say("Markov's inequality")
    exchanged = proof.law("sums_commute", 1, Omega.size, 1, tau.size, lambda x, i: mu(i) * s(i, x) * P(x))
    means = proof.sum_each(Omega, lambda x: coordinate_mean(tau, s, mu, x) * P(x) == k / Omega.size * P(x))
    proof.say("The right side is p, as each coordinate has that mean and P sums to 1")
    proof.know(markov, exchanged, means)


@famine_of_favourable_satisfactions.example
def _(draw: random.Random) -> dict[str, Any]:
    """The rotations of one vector, all alike in mass."""
    n, k = draw.randint(1, 4), draw.randint(1, 3)
    first = [k * mass for mass in drawn_law(draw, n)]
    rotations = [first[i:] + first[:i] for i in range(n)]
    return {"Omega": n, "tau": n, "s": rotations, "mu": [Fraction(1, n)] * n, "k": k}


@claim("asf:5.1", expect="certified", weights=DISTINCT, t=each(Fraction(i, 11) for i in (1, 3, 5, 8)))
def exact_proportion_is_a_spline(weights: Weights, t: Fraction) -> Statement:
    """On a grid of distinct weights, the proportion by Varsi's recursion is that of the divided-difference formula."""
    return proportion(weights, t) == total(
        maximum(w - t, 0) ** (len(weights) - 1) / prod(w - other for other in weights if other != w) for w in weights
    )


@claim("asf:5.1", expect="certified", j=each(range(1, 6)), zeros=each(range(1, 5)), tenths=each((1, 3, 7, 9)))
def exact_proportion_with_repeated_weights(j: int, zeros: int, tenths: int) -> Statement:
    """For P̄ uniform on j of n ≤ 9 elements, the proportion is Pr[Binomial(n−1, jt) ≤ j−1], at four values of jt."""
    t = Fraction(tenths, 10 * j)
    return proportion([Fraction(1, j)] * j + [Fraction(0)] * zeros, t) == named("binomial", _flat(j + zeros, j, t))


@claim("asf:5.1", only_tested=_NO_VOLUME, examples=50, weights=WEIGHTS, t=ABOVE_BLIND)
def famine_is_exponential(weights: Weights, t: Fraction) -> Statement:
    """For t > 1/n the proportion is at most nt·(n(1−t)/(n−1))ⁿ⁻¹, whatever P̄ is."""
    n = len(weights)
    return proportion(weights, t) <= n * t * (n * (1 - t) / (n - 1)) ** (n - 1)


@claim(
    "asf:5.1",
    only_tested=_NO_VOLUME,
    examples=50,
    where=lambda weights, t: len(weights) * t > 1,
    weights=WEIGHTS,
    t=interval("1/2", 1),
)
def famine_above_one_half(weights: Weights, t: Term) -> list[Statement]:
    """For t > 1/n and t ≥ ½ the proportion is at most (1−t)ⁿ⁻¹, which is its value at a point mass."""
    bound, point_mass = (1 - t) ** (len(weights) - 1), [Fraction(1)] + [Fraction(0)] * (len(weights) - 1)
    return [proportion(weights, t) <= bound, proportion(point_mass, t) == bound]


@claim("asf:5.1", only_tested="it is a conjecture: no proof is known", weights=NEARLY_FLAT, t=ABOVE_BLIND)
def conjecture_flat_searches_are_worst(weights: Weights, t: Fraction) -> Statement:
    """Conjecture: for t > 1/n the proportion is at most the largest Pr[Binomial(n−1, jt) ≤ j−1] with jt ≤ 1."""
    n = len(weights)
    return proportion(weights, t) <= max(_flat(n, j, t) for j in range(1, n) if j * t <= 1)


def _flat(n: int, j: int, t: Fraction) -> Fraction:
    return sum((comb(n - 1, i) * (j * t) ** i * (1 - j * t) ** (n - 1 - i) for i in range(j)), Fraction(0))
