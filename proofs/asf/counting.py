"""What the proofs of Theorems 5.2 and 5.3 use about N(n, K) = |τ_k|."""

from collections import Counter
from itertools import product
from math import comb

from verify.proofs.asf.inputs import SMALL

from verify import Statement, Term, claim, each, minimum, named, number
from verify.asf import Satisfactions

SIZES, TOTALS, CAPS = each(range(1, 7)), each(range(9)), each(range(1, 5))


def count(n: int, total: int, cap: int, label: str = "N(n,K)") -> Term:
    return named(label, Satisfactions(n, total, cap=cap).count)


@claim("asf:5.2", origin="printed", expect="refuted", witness={"n": 2, "K": 2, "M": 1}, n=SIZES, K=TOTALS, M=CAPS)
def count_is_a_binomial_as_printed(n: int, K: int, M: int) -> Statement:
    """In the proof of Theorem 5.2: |τ_k| = C(n+K−1, K)."""
    return count(n, K, M) == named("C(n+K-1,K)", comb(n + K - 1, K))


@claim("asf:5.2", expect="certified", where=lambda K, M: M >= K, n=SIZES, K=TOTALS, M=CAPS)
def count_is_a_binomial_without_a_cap(n: int, K: int, M: int) -> Statement:
    """|τ_k| = C(n+K−1, K) if the cap is at least the total. The left side is counted one vector at a time."""
    return named("N(n,K)", sum(1 for _ in Satisfactions(n, K, cap=M))) == named("C(n+K-1,K)", comb(n + K - 1, K))


@claim("asf:5.2", expect="certified", n=SIZES, M=CAPS)
def count_is_a_coefficient(n: int, M: int) -> list[Statement]:
    """With any cap, |τ_k| is the coefficient of xᴷ in (1 + x + … + x^M)ⁿ."""
    return [count(n, K, M) == ways for K, ways in Counter(map(sum, product(range(M + 1), repeat=n))).items()]


@claim(
    "asf:5.2",
    origin="printed",
    expect="refuted",
    witness={"n": 2, "K": 1, "M": 1},
    where=lambda n, K, M: n * M > K,
    n=SIZES,
    K=TOTALS,
    M=CAPS,
)
def entropy_increases_with_the_total_as_printed(n: int, K: int, M: int) -> Statement:
    """In the proof of Theorem 5.2: the entropy of the uniform law on τ_k increases with k, and so N(n,K) ≤ N(n,K+1)."""
    return count(n, K, M) <= count(n, K + 1, M, "N(n,K+1)")


@claim("asf:5.2", expect="certified", where=lambda space: 0 < 2 * space.total <= space.size * space.cap, space=SMALL)
def entropy_increases_up_to_half_the_largest_total(space: Satisfactions) -> Statement:
    """N(n, K) increases with K up to K = nM/2."""
    n, K, M = space.size, int(space.total), int(space.cap)
    return count(n, K - 1, M, "N(n,K-1)") <= count(n, K, M)


@claim("asf:5.2", "asf:5.3", expect="certified", n=each(range(1, 13)), M=each(range(2, 7)))
def counts_are_log_concave(n: int, M: int) -> Statement:
    """N(n, K)² ≥ N(n, K−1)·N(n, K+1) for every K. The repaired theorems rest on this."""
    row = [Satisfactions(n, K, cap=M).count for K in range(n * M + 1)]
    margins = (number(row[K] ** 2 - row[K - 1] * row[K + 1]) for K in range(1, n * M))
    return (
        named("min over K of N(n,K)² − N(n,K−1)·N(n,K+1)", minimum(*margins), latex=r"\min_K (N_K^2 - N_{K-1} N_{K+1})")
        >= 0
    )
