"""What the proofs of Theorems 5.2 and 5.3 use about N(n, k) = |τ_k|, for n = |Ω|, the step c = 1 and the cap m."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import product
from math import comb

from verify.proofs.asf.inputs import SMALL

from verify import Statement, Term, claim, each, named
from verify.asf import Satisfactions

SIZES, TOTALS, CAPS = each(range(1, 7)), each(range(9)), each(range(1, 5))


def count(n: int, k: int, m: int, total: str = "k") -> Term:
    return named(
        f"|τ_{total}|" if total == "k" else f"|τ_({total})|",
        Satisfactions(n, k, cap=m).count,
        latex=rf"|\tau_{{{total}}}|",
    )


def binomial(n: int, k: int) -> Term:
    return named("C(|Ω|+k−1, k)", comb(n + k - 1, k), latex=r"\binom{|\Omega| + k - 1}{k}")


@claim("asf:5.2", origin="printed", expect="refuted", witness={"n": 2, "k": 2, "m": 1}, n=SIZES, k=TOTALS, m=CAPS)
def count_is_a_binomial_as_printed(n: int, k: int, m: int) -> Statement:
    """In the proof of Theorem 5.2: |τ_k| = C(|Ω| + k/c − 1, k/c). Here c = 1, and the levels are 0, …, m."""
    return count(n, k, m) == binomial(n, k)


@claim("asf:5.2", expect="certified", where=lambda k, m: m >= k, n=SIZES, k=TOTALS, m=CAPS)
def count_is_a_binomial_without_a_cap(n: int, k: int, m: int) -> Statement:
    """|τ_k| = C(|Ω| + k − 1, k) if c = 1 and the top level m is at least k, by enumeration for |Ω| ≤ 6 and m ≤ 4."""
    return named("|τ_k|", sum(1 for _ in Satisfactions(n, k, cap=m)), latex=r"|\tau_k|") == binomial(n, k)


@claim("asf:5.2", expect="certified", n=SIZES, m=CAPS)
def count_is_a_coefficient(n: int, m: int) -> list[Statement]:
    """For c = 1 and n = |Ω|, |τ_k| is the coefficient of xᵏ in (1 + x + … + xᵐ)ⁿ. Checked for n ≤ 6 and m ≤ 4."""
    return [
        count(n, k, m, str(k)) == named("coefficient", ways, k)
        for k, ways in Counter(map(sum, product(range(m + 1), repeat=n))).items()
    ]


@cache
def by_the_recursion(n: int, k: int, levels: Sequence[int]) -> int:
    return sum(by_the_recursion(n - 1, k - level, levels) for level in levels) if n else int(k == 0)


@claim(
    "asf:5.2",
    "asf:5.3",
    expect="certified",
    n=each(range(1, 5)),
    levels=each([(0, 1), (0, 1, 2), (0, 1, 2, 3), (0, 1, 2, 3, 4), (1, 2, 3), (0, 1, 4, 5)]),
)
def tau_k_has_the_counts(n: int, levels: Sequence[int]) -> list[Statement]:
    """The theorems' counting hypothesis, by enumeration for |Ω| ≤ 4: N(n−1, k−v) vectors of τ_k hold v at an element.

    N is worked out by its recursion, and the vectors are listed one by one, for every total, element and level of six
    sets of levels.
    """
    holding = Counter((sum(s), x, s[x]) for s in product(levels, repeat=n) for x in range(n))
    places = product(range(n * max(levels) + 1), range(n), levels)

    def N(k: int) -> Term:
        return named("N", by_the_recursion(n - 1, k, levels), n - 1, k)

    return [named("count", holding[k, x, v], k, x + 1, v) == N(k - v) for k, x, v in places]


@claim(
    "asf:5.2",
    origin="printed",
    expect="refuted",
    witness={"n": 2, "k": 1, "m": 1},
    where=lambda n, k, m: n * m > k,
    n=SIZES,
    k=TOTALS,
    m=CAPS,
)
def entropy_increases_with_the_total_as_printed(n: int, k: int, m: int) -> Statement:
    """In the proof of Theorem 5.2: the entropy log |τ_k| increases with k. Here c = 1, and the levels are 0, …, m."""
    return count(n, k, m) <= count(n, k + 1, m, "k+1")


@claim("asf:5.2", expect="certified", where=lambda space: 0 < 2 * space.total <= space.size * space.cap, space=SMALL)
def entropy_increases_up_to_half_the_largest_total(space: Satisfactions) -> Statement:
    """|τ_k| does not fall as k rises to half the largest total, in every case with |Ω| ≤ 8 and m ≤ 4."""
    n, k, m = space.size, int(space.total), int(space.cap)
    return count(n, k - 1, m, "k-1") <= count(n, k, m)
