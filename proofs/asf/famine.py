"""Theorem 5.1, the famine of favourable satisfactions. The total is 1 without loss, so that t = q_min/k."""

from collections.abc import Sequence
from fractions import Fraction
from math import comb, prod
from typing import Any

from hypothesis import strategies as st
from verify.proofs.asf.inputs import distribution, is_distribution

from verify import (
    NONNEGATIVE,
    OPEN_UNIT,
    POSITIVE,
    Statement,
    Term,
    cases,
    claim,
    each,
    interval,
    maximum,
    named,
    number,
    sampled,
    total,
)
from verify.asf import famine

Weights = Sequence[Fraction]

WEIGHTS = sampled(st.integers(2, 7).flatmap(distribution), "P̄ on 2 to 7 elements", admits=is_distribution)
DISTINCT = sampled(
    st.sets(st.integers(0, 40), min_size=2, max_size=7).map(lambda it: [Fraction(x, sum(it)) for x in sorted(it)]),
    "P̄ on 2 to 7 elements, with distinct weights",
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
_ANY_SIZE = "it ranges over every size and every P̄"


def proportion(weights: Weights, t: Any, k: Any = 1) -> Term:
    k, t = (number(value).exact for value in (k, t))
    return named("proportion", famine(weights, k, t).proportion.term())


@claim(
    "asf:5.1",
    origin="printed",
    expect="refuted",
    witness={"weights": (1, 0), "q_min": 2, "depth": 3},
    weights=WEIGHTS,
    q_min=POSITIVE,
    depth=NONNEGATIVE,
)
def famine_without_a_sign_condition(weights: Weights, q_min: Term, depth: Term) -> Statement:
    """Theorem 5.1 with τ_k as written, which allows negative satisfactions, on its part s ≥ −depth.

    The whole of that τ_k has infinite measure, so the theorem's ratio has a value only on a bounded part.
    """
    n = len(weights)
    return proportion(weights, q_min + depth, 1 + n * depth) <= named("p", Fraction(1, n)) / q_min


@claim("asf:5.1", only_tested=_ANY_SIZE, examples=50, weights=WEIGHTS, t=interval(0, 1, "(]"))
def famine_of_favourable_satisfactions(weights: Weights, t: Term) -> Statement:
    """Theorem 5.1 with s ≥ 0: the proportion is at most p/q_min."""
    return proportion(weights, t) <= named("p", Fraction(1, len(weights))) / t


@claim("asf:5.1", expect="proved", examples=30, phi=NONNEGATIVE, q_min=POSITIVE)
def famine_markov_step(phi: Term, q_min: Term) -> Statement:
    """The step of the proof that needs s ≥ 0: the indicator of φ ≥ q_min is at most φ/q_min."""
    return cases((phi >= q_min, lambda: 1), otherwise=lambda: 0) <= phi / q_min


@claim("asf:5.1", only_tested=_ANY_SIZE, examples=40, weights=DISTINCT, t=OPEN_UNIT)
def exact_proportion_is_a_spline(weights: Weights, t: Term) -> Statement:
    """Varsi's recursion gives the proportion: for distinct weights it agrees with the divided-difference formula."""
    return proportion(weights, t) == total(
        maximum(w - t, 0) ** (len(weights) - 1) / prod(w - other for other in weights if other != w) for w in weights
    )


@claim("asf:5.1", expect="certified", j=each(range(1, 6)), zeros=each(range(1, 5)), tenths=each((1, 3, 7, 9)))
def exact_proportion_with_repeated_weights(j: int, zeros: int, tenths: int) -> Statement:
    """For P̄ uniform on j of the n elements, the proportion is Pr[Binomial(n−1, jt) ≤ j−1]."""
    t = Fraction(tenths, 10 * j)
    return proportion([Fraction(1, j)] * j + [Fraction(0)] * zeros, t) == named("binomial", _flat(j + zeros, j, t))


@claim("asf:5.1", only_tested=_ANY_SIZE, examples=50, weights=WEIGHTS, t=ABOVE_BLIND)
def famine_is_exponential(weights: Weights, t: Fraction) -> Statement:
    """For t > 1/n the proportion is at most nt·(n(1−t)/(n−1))ⁿ⁻¹, whatever P̄ is."""
    n = len(weights)
    return proportion(weights, t) <= n * t * (n * (1 - t) / (n - 1)) ** (n - 1)


@claim(
    "asf:5.1",
    only_tested=_ANY_SIZE,
    examples=50,
    where=lambda weights, t: len(weights) * t > 1,
    weights=WEIGHTS,
    t=interval("1/2", 1),
)
def famine_above_one_half(weights: Weights, t: Term) -> Statement:
    """For t > 1/n and t ≥ ½ the proportion is at most (1−t)ⁿ⁻¹, which a point mass attains."""
    return proportion(weights, t) <= (1 - t) ** (len(weights) - 1)


@claim("asf:5.1", only_tested="it is a conjecture", weights=NEARLY_FLAT, t=ABOVE_BLIND)
def conjecture_flat_searches_are_worst(weights: Weights, t: Fraction) -> Statement:
    """Conjecture: for t > 1/n the proportion is at most the largest Pr[Binomial(n−1, jt) ≤ j−1] with jt ≤ 1."""
    n = len(weights)
    return proportion(weights, t) <= max(_flat(n, j, t) for j in range(1, n) if j * t <= 1)


def _flat(n: int, j: int, t: Fraction) -> Fraction:
    return sum((comb(n - 1, i) * (j * t) ** i * (1 - j * t) ** (n - 1 - i) for i in range(j)), Fraction(0))
