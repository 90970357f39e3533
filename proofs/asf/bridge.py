"""The bridge between the papers: d_f(Pr(V ≥ u) ‖ π(V ≥ u)) ≤ B, where B = D_f(P_SF ‖ 𝒰 ⊗ P_F).

It is the hedging paper's tail transfer (15), as reconstructed from its prose, with 𝒰 ⊗ P_F as the reference law.

1. For KL, B is I(S;F) + D_KL(𝒟‖𝒰), cell by cell.
2. Drawing X from F multiplies both laws by the same factor, which leaves the divergence as it is.
3. Merging cells, down to the event V ≥ u and its complement, never raises it.
4. Under the reference law X is independent of S, so the event has the probability π(V ≥ u).
5. d rises with its first argument past the second, so the inequality can be solved for Pr(V ≥ u).

Merging only down to (X, V) in step 3 gives B ≥ D_KL(P_V|X ‖ π), and adding H(V|X) to it gives the master inequality.
"""

from fractions import Fraction
from typing import Any

from verify.proofs.asf.inputs import ANY_LEVELS, FUZZED, LEVEL, LISTABLE, query_first
from verify.proofs.hedging.inputs import GENERATORS

from verify import (
    OPEN_UNIT,
    POSITIVE,
    REALS,
    UNIT,
    Generator,
    Statement,
    Term,
    claim,
    derivative,
    each,
    exp,
    log,
    named,
    number,
)
from verify.asf import Experiment, Resource, Satisfactions, bound

BRIDGE = ("asf:5.2", "hedging:15")
EXAMPLES = each(
    [Satisfactions(3, 3, cap=2), Satisfactions(4, 3), Satisfactions(3, 6, levels=[0, 1, 4, 5])],
    "(n, K) = (3, 3) with M = 2, (4, 3) with no cap, and (3, 6) with the levels {0, 1, 4, 5}",
)


@claim(*BRIDGE, expect="proved", examples=30, p=POSITIVE, prior=POSITIVE, uniform=POSITIVE, resource=POSITIVE)
def bridge_1_budget_splits(p: Term, prior: Term, uniform: Term, resource: Term) -> Statement:
    """In each cell (s, f), the term of B is the term of I(S;F) plus that of D_KL(𝒟‖𝒰)."""
    return p * log(p / (uniform * resource)) == p * log(p / (prior * resource)) + p * log(prior / uniform)


@claim(*BRIDGE, expect="proved", examples=20, p=POSITIVE, q=POSITIVE, w=OPEN_UNIT, f=REALS)
def bridge_2_a_shared_draw_is_free(p: Term, q: Term, w: Term, f: Term) -> list[Statement]:
    """Splitting a cell in the same shares under both laws keeps its ratio, and so its value f, and its term q·f."""
    return [(w * p) / (w * q) == p / q, w * q * f + (1 - w) * q * f == q * f]


@claim(
    *BRIDGE,
    expect="proved",
    examples=30,
    where=lambda w, r1, r2, f1, f2, f, slope: [
        f_r >= f + slope * (r - (w * r1 + (1 - w) * r2)) for r, f_r in ((r1, f1), (r2, f2))
    ],
    w=UNIT,
    r1=POSITIVE,
    r2=POSITIVE,
    f1=POSITIVE,
    f2=POSITIVE,
    f=POSITIVE,
    slope=REALS,
)
def bridge_3_merging_never_raises_a_divergence(
    w: Term, r1: Term, r2: Term, f1: Term, f2: Term, f: Term, slope: Term
) -> Statement:
    """For any generator that lies above a line through its value f at the merged ratio, as a convex one does.

    The two cells have the reference shares w and 1 − w, the ratios r1 and r2, and the generator's values f1 and f2.
    """
    return w * f1 + (1 - w) * f2 >= f


@claim(*BRIDGE, expect="proved", examples=30, r=POSITIVE, merged=POSITIVE)
def bridge_3_kl_lies_above_its_tangent(r: Term, merged: Term) -> Statement:
    """For KL, that line is Gibbs's inequality."""
    return r * log(r / merged) >= r - merged


@claim(*BRIDGE, expect="certified", space=LISTABLE)
def bridge_4_a_blind_query_has_the_law_pi(space: Satisfactions) -> list[Statement]:
    """Whichever element is queried, N(n−1, K−v) of the vectors hold v there."""
    vectors = list(space)
    return [
        number(Fraction(sum(s[x] == v for s in vectors), len(vectors))) == mass
        for x in range(space.size)
        for v, mass in space.law().items()
    ]


@claim(*BRIDGE, expect="proved", examples=30, where=lambda p, q: p >= q, p=OPEN_UNIT, q=OPEN_UNIT)
def bridge_5_the_divergence_rises_past_the_blind_chance(p: Term, q: Term) -> list[Statement]:
    """The slope of the KL divergence d(p‖q) in p is log(p/q) − log((1−p)/(1−q)), and neither part is negative."""
    slope = derivative(lambda t: t * log(t / q) + (1 - t) * log((1 - t) / (1 - q)), p)
    return [slope == log(p / q) - log((1 - p) / (1 - q)), p / q >= 1, (1 - p) / (1 - q) <= 1]


@claim("asf:5.2", "asf:5.3", expect="proved", examples=30, p=POSITIVE, pi=POSITIVE)
def master_inequality_from_the_bridge(p: Term, pi: Term) -> Statement:
    """At each x and v, the term of D_KL(P_V|X ‖ π) plus that of H(V|X) is the term of the master inequality."""
    return p * log(p / pi) + p * log(1 / p) == p * log(1 / pi)


@claim(*BRIDGE, only_tested=FUZZED, examples=110, g=GENERATORS, experiment=ANY_LEVELS, u=LEVEL)
def bridge(g: Generator, experiment: Experiment, u: Fraction) -> Statement:
    """For any generator and any levels, d_f(Pr(V ≥ u) ‖ π(V ≥ u)) ≤ B. It needs no H(V|X)."""
    return g.binary(experiment.success(u), experiment.space.tail(u)) <= experiment.budget(g)


def reweighted(space: Satisfactions, weight: Any) -> Experiment:
    """F is constant, the search queries the first element, and the prior is proportional to `weight` of that."""
    whole = sum(weight(s[0]) for s in space)
    return Experiment(space, [(Fraction(weight(s[0]), whole), s, Resource()) for s in space], query_first)


@claim(*BRIDGE, expect="certified", g=GENERATORS, space=EXAMPLES)
def bridge_is_attained(g: Generator, space: Satisfactions) -> Statement:
    """Equality holds if the prior favours, by one factor, the vectors whose first element reaches u."""
    experiment = reweighted(space, lambda v: 5 if v >= 2 else 1)
    return g.binary(experiment.success(2), space.tail(2)) == experiment.budget(g)


@claim(*BRIDGE, expect="certified", space=EXAMPLES, factor=each((2, 5, 100)))
def sharp_bound_is_attained(space: Satisfactions, factor: int) -> Statement:
    """At that prior, the sharp bound from I(S;F) + D_KL(𝒟‖𝒰) is the true probability."""
    found = reweighted(space, lambda v: factor if v >= 2 else 1).compare(2, digits=60)
    return named("sharp", number(found.bounds.sharp)) == named(
        "Pr(V ≥ u)", number(found.success), latex=r"\Pr(V \ge u)"
    )


@claim("asf:5.3", expect="proved", examples=30, r=POSITIVE, y=REALS)
def tilt_step(r: Term, y: Term) -> Statement:
    """With y = θv − log Z(θ) and r = Pr(V = v)/π(v), the mean of this under π is θq − log Z(θ) ≤ B."""
    return r * y <= r * log(r) - r + exp(y)


@claim("asf:5.3", only_tested=FUZZED, examples=30, experiment=ANY_LEVELS)
def sharp_mean_bound(experiment: Experiment) -> Statement:
    """For any levels, q is at most the mean of the exponential tilt of π whose divergence is B."""
    budget = experiment.information + experiment.divergence
    return experiment.mean <= number(bound(experiment.space, info=budget, unit="nats", digits=60).sharp_mean)


@claim("asf:5.3", expect="certified", space=EXAMPLES, base=each((2, 10)))
def sharp_mean_bound_is_attained(space: Satisfactions, base: int) -> Statement:
    """Equality holds if the prior is tilted exponentially in the first element."""
    experiment = reweighted(space, lambda v: base ** int(v))
    found = bound(space, info=experiment.divergence, unit="nats", digits=60)
    return named("sharp", number(found.sharp_mean)) == experiment.mean
