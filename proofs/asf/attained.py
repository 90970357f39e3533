"""The sharp bounds cannot be lowered: on three sets τ_k, a prior and a search that attain each."""

from fractions import Fraction
from typing import Any

from verify.proofs.asf.inputs import query_first

from verify import Generator, Statement, claim, each, generator, named, number
from verify.asf import Experiment, Resource, Satisfactions, bound

BRIDGE = ("asf:5.2", "hedging:15")
EXAMPLES = each(
    [Satisfactions(3, 3, cap=2), Satisfactions(4, 3), Satisfactions(3, 6, levels=[0, 1, 4, 5])],
    "(n, K) = (3, 3) with M = 2, (4, 3) with no cap, and (3, 6) with the levels {0, 1, 4, 5}",
)
GENERATORS = each(
    map(
        generator,
        (
            "kl",
            "pearson",
            "hellinger",
            "reverse-kl",
            "neyman",
            "jensen-shannon",
            "triangular",
            "alpha:1/3",
            "alpha:3",
            "total-variation",
            "hockey-stick:3/2",
        ),
    )
)


def reweighted(space: Satisfactions, weight: Any) -> Experiment:
    """F is constant, the search queries the first element, and the prior is proportional to `weight` of that."""
    whole = sum(weight(s[0]) for s in space)
    return Experiment(space, [(Fraction(weight(s[0]), whole), s, Resource()) for s in space], query_first)


@claim(*BRIDGE, expect="certified", g=GENERATORS, space=EXAMPLES)
def bridge_is_attained(g: Generator, space: Satisfactions) -> Statement:
    """On three sets τ_k, the bridge is an equality at a prior that favours success at one element."""
    experiment = reweighted(space, lambda v: 5 if v >= 2 else 1)
    return g.binary(experiment.success(2), space.tail(2)) == experiment.budget(g)


@claim(*BRIDGE, expect="certified", space=EXAMPLES, factor=each((2, 5, 100)))
def sharp_bound_is_attained(space: Satisfactions, factor: int) -> Statement:
    """On three sets τ_k, the sharp bound is the true probability at a prior that favours success at one element."""
    found = reweighted(space, lambda v: factor if v >= 2 else 1).compare(2, digits=60)
    return named("sharp", number(found.bounds.sharp)) == named(
        "Pr(V ≥ u)", number(found.success), latex=r"\Pr(V \ge u)"
    )


@claim("asf:5.3", expect="certified", space=EXAMPLES, base=each((2, 10)))
def sharp_mean_bound_is_attained(space: Satisfactions, base: int) -> Statement:
    """On three sets τ_k, the sharp bound is the true mean at a prior that is tilted exponentially in one element."""
    experiment = reweighted(space, lambda v: base ** int(v))
    found = bound(space, info=experiment.divergence, unit="nats", digits=60)
    return named("sharp", number(found.sharp_mean)) == experiment.mean
