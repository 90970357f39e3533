"""The counts N(n, K) are log-concave in K, for any n and any cap M. The repaired Theorems 5.2 and 5.3 rest on this."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from verify.proofs.asf import near_misses
from verify.proofs.asf.notation import counted, from_zero

from verify import (
    INTEGERS,
    Function,
    Proof,
    Statement,
    Term,
    cases,
    claim,
    for_all,
    implies,
    indices,
    integers,
    is_integer,
    named,
)
from verify.claims.symbols import Symbolic
from verify.exact.binders import function_tree
from verify.kernel.syntax import Node
from verify.kernel.theorem import Theorem
from verify.lemmas.indicators import indicator


@dataclass(frozen=True)
class Counts(Symbolic):
    """A value is given as a table, with N(m, k) in row m and column k, both from 0."""

    def describe(self, name: str) -> str:
        return f"{name}: any function with {name}(m, k) = 0 for k < 0"

    def symbolic(self, name: str, earlier: Mapping[str, Any]) -> tuple[Function, list[Statement]]:
        return Function(name, 2), [no_negative_totals(Function(name, 2))]

    def values(self, name: str, given: Any) -> dict[str, Node]:
        if callable(given):
            return {name: function_tree(given, 2)}
        table = from_zero(given, 2)
        return {name: function_tree(lambda m, k: cases((k < 0, lambda: 0), otherwise=lambda: table(m, k)), 2)}

    def drawn(self, draw: random.Random, earlier: Mapping[str, Any]) -> list[list[int]]:
        return counted(earlier["n"], earlier["K"], earlier["M"])


COUNTS = Counts()


def no_negative_totals(N: Function) -> Statement:
    return for_all(lambda m: for_all(lambda k: implies(k < 0, N(m, k) == 0)))


def by_last_element(N: Function, M: Term, m: Term, k: Term) -> Term:
    """Σₜ N(m, k − t), over the levels t of one more element."""
    total = named("", k)  # keeps k − t from merging with a sum in k
    return indices(0, M).sum(lambda t: N(m, total - t))


def recursion(N: Function, n: Term, K: Term, M: Term) -> list[Statement]:
    """What defines N(m, k) for m ≤ n and k ≤ K: the vectors of m integers in 0 … M that sum to k."""
    totals = indices(0, K)
    return [
        totals.all(lambda k: N(0, k) == indicator(k == 0)),
        indices(1, n).all(lambda m: totals.all(lambda k: N(m, k) == by_last_element(N, M, m - 1, k))),
    ]


def spreading_lowers(N: Function, m: Term | int, i: Term, j: Term, d: Any = 1) -> Statement:
    return N(m, i - d) * N(m, j + d) <= N(m, i) * N(m, j)


@claim(
    "asf:5.2",
    "asf:5.3",
    expect="proved",
    examples=12,
    where=lambda n, K, M, N, i, j: [*recursion(N, n, K, M), i <= j, j < K],
    n=integers(0),
    K=INTEGERS,
    M=integers(0),
    N=COUNTS,
    i=INTEGERS,
    j=INTEGERS,
)
def counts_are_log_concave(n: Term, K: Term, M: Term, N: Function, i: Term, j: Term) -> Statement:
    """N(n, i−1)·N(n, j+1) ≤ N(n, i)·N(n, j) for all i ≤ j, with any n and any cap M. At i = j this is log-concavity.

    This form allows zeros. K only says how far the recursion is assumed, and may be as large as one likes. The
    sums over the levels telescope by induction on M, which needs M ≥ 0.
    """
    return spreading_lowers(N, n, i, j)


@counts_are_log_concave.example
def _(draw: random.Random) -> dict[str, Any]:
    i, j = sorted(draw.randint(0, 4) for _ in range(2))
    return {"n": draw.randint(1, 4), "K": j + 1, "M": draw.randint(1, 3), "i": i, "j": j}


counts_are_log_concave.near_misses(near_misses.of_log_concavity)


@counts_are_log_concave.proof
def _(proof: Proof, n: Term, K: Term, M: Term, N: Function, i: Term, j: Term) -> None:
    proof.by_name()
    first_row, next_row = map(proof.have, recursion(N, n, K, M))
    vanishes = proof.have(no_negative_totals(N))

    def in_order(i: Term, j: Term) -> list[Statement]:
        return [is_integer(i), is_integer(j), i <= j, j < K]

    def log_concave(m: Term) -> Statement:
        return for_all(lambda i: for_all(lambda j: implies(in_order(i, j), spreading_lowers(N, m, i, j))))

    with proof.fix() as k, proof.suppose(is_integer(k), k <= K):
        with proof.suppose(k < 0):
            proof.use(vanishes, 0, k)
        below = proof.last
        with proof.suppose(k >= 0):
            proof.use(first_row, k)
        proof.have(N(0, k) == indicator(k == 0), below, proof.last, only=True, cases=[k < 0])
    at_zero = proof.last
    with proof.suppose(n >= 0), proof.fix() as a, proof.fix() as b, proof.suppose(*in_order(a, b)):
        entries = [proof.use(at_zero, k) for k in (a - 1, a, b, b + 1)]
        proof.have(spreading_lowers(N, 0, a, b), *entries, proof.have(a <= b), only=True)
    proof.know(proof.last)
    proof.say("Row 0 has one entry that is not 0")

    with proof.induction(lambda m: implies(m <= n, log_concave(m)), 0) as (m, hypothesis), proof.suppose(m + 1 <= n):
        inner_pair = _spread(proof, N, m, K, proof.use(hypothesis))
        proof.say(
            "By induction on the distance, of two pairs with one sum the inner has the larger product", inner_pair
        )
        with proof.fix() as k, proof.suppose(is_integer(k), k <= K):
            with proof.suppose(k < 0):
                with proof.fix(indices(0, M)) as t:
                    proof.use(vanishes, m, named("", k) - t)
                proof.have(N(m + 1, k) == by_last_element(N, M, m, k), proof.sum(), proof.use(vanishes, m + 1, k))
            below = proof.last
            with proof.suppose(k >= 0):
                proof.rewrite(proof.use(next_row, m + 1, k), named("", m + 1) - 1 == m)
            proof.have(N(m + 1, k) == by_last_element(N, M, m, k), below, proof.last, only=True, cases=[k < 0])
        recurs = proof.last
        with proof.fix() as a, proof.fix() as b, proof.suppose(*in_order(a, b)):
            # Each of the two differences of the new row telescopes, and the rest is two pairs at each level t.
            with proof.fix(indices(0, M)) as t:
                pairs = proof.use(inner_pair, a - 1 - t, a, b - t), proof.use(inner_pair, a - M - 1, a - 1 - t, b - M)
                left = N(m, named("", a - 1) - t) * (N(m, b + 1) - N(m, b - M))
                proof.have(left <= N(m, b - t) * (N(m, a) - N(m, a - M - 1)), *pairs, only=True)
                proof.say("By two such pairs")
            summed = proof.sum()
            rows = [proof.use(recurs, k) for k in (a - 1, a, b, b + 1)]
            differences = _telescoped(proof, N, M, m, a - 1, a), _telescoped(proof, N, M, m, b, b + 1)
            proof.have(spreading_lowers(N, m + 1, a, b), *rows, *differences, summed, only=True)
            proof.say("Summing over the levels, as the differences of the new row telescope")
    proof.use(proof.last, n, i, j)


def _spread(proof: Proof, N: Function, m: Term, K: Term, log_concave: Theorem) -> Theorem:
    """In a log-concave row, of two pairs with one sum, the inner has the larger product."""

    def spread(i: Term, j: Term, d: Term) -> Statement:
        return implies(j + d <= K, spreading_lowers(N, m, i, j, d))

    with (
        proof.fix() as i,
        proof.fix() as j,
        proof.suppose(is_integer(i), is_integer(j), i <= j),
        proof.induction(lambda d: spread(i, j, d), 0) as (d, hypothesis),
        proof.suppose(j + d + 1 <= K),
    ):
        further = proof.use(log_concave, i - d, j + d)
        proof.have(spreading_lowers(N, m, i, j, d + 1), proof.use(hypothesis), further, only=True)
    by_distance = proof.last
    with (
        proof.fix() as low,
        proof.fix() as u,
        proof.fix() as w,
        proof.suppose(*map(is_integer, (low, u, w)), low <= u, low <= w, u + w - low <= K),
    ):
        lowered, orders = N(m, low) * N(m, u + w - low) <= N(m, u) * N(m, w), []
        for first, second in ((u, w), (w, u)):
            with proof.suppose(first <= second):
                proof.have(lowered, proof.use(by_distance, first, second, first - low), only=True)
            orders.append(proof.last)
        proof.have(lowered, *orders, only=True, cases=[u <= w])
    return proof.last


def _telescoped(proof: Proof, N: Function, M: Term, m: Term, k: Term, following: Term) -> Theorem:
    """The sum for the total k + 1 gains one term over that for k, and loses one."""

    def telescopes(cap: Term) -> Statement:
        gained = by_last_element(N, cap, m, following) - by_last_element(N, cap, m, k)
        return gained == N(m, following) - N(m, k - cap)

    with proof.induction(telescopes, 0) as (cap, hypothesis):
        last_terms = [
            proof.law("sum_splits", 0, cap + 1, cap, lambda t, total=total: N(m, named("", total) - t))
            for total in (k, following)
        ]
        proof.have(telescopes(cap + 1), hypothesis, *last_terms)
    return proof.use(proof.last, M)
