"""§3, A.1 and A.2: the hedge is the gradient of the information cost, and averages to it. (9), (10), (13), (14)."""

from fractions import Fraction
from typing import Any

from hypothesis import strategies as st
from verify.proofs.hedging.inputs import CHANNELS, GENERATORS, MATRICES, POSITIVE_CHANNELS, SMOOTH, weights

from verify import (
    POSITIVE,
    REALS,
    Channel,
    Generator,
    Statement,
    Term,
    claim,
    derivative,
    generator,
    named,
    sampled,
    sqrt,
)


@claim("hedging:10", origin="reconstructed", expect="proved", generator=GENERATORS, r=POSITIVE)
def correction_integrand(generator: Generator, r: Term) -> list[Statement]:
    """The marginal correction averages ψ(r) = f(r) − r·f′(r), which is −f*(f′(r))."""
    slope = generator.derivative(r)
    return [generator.psi(r) == generator.f(r) - r * slope, generator.psi(r) == -generator.conjugate(slope)]


@claim(
    "hedging:9",
    "hedging:10",
    "hedging:37",
    "hedging:38",
    "hedging:A.1",
    origin="reconstructed",
    only_tested="it follows at any size from variation_of_one_cell and variations_consolidate, which are proved",
    generator=SMOOTH,
    channel=POSITIVE_CHANNELS,
    towards=sampled(
        lambda channel: st.tuples(*[weights(len(channel.marginal))] * len(channel.rows)), "any other channel"
    ),
    beta=POSITIVE,
    examples=90,
)
def hedge_is_the_gradient_of_the_information_cost(
    generator: Generator, channel: Channel, towards: list[list[Fraction]], beta: Term
) -> Statement:
    """As the channel moves by δW, I/β changes at the rate Σ p(s)·C*(s,a)·δW(a|s). Here I itself is differentiated."""
    step = channel.cells(lambda r, old, new: new - old, channel.rows, towards)

    def cost(t: Term) -> Term:
        moved = channel.cells(lambda r, old, change: old + t * change, channel.rows, step)
        return Channel(channel.prior, moved).information(generator) / beta

    changes = channel.cells(lambda r, hedge, change: hedge * change, channel.hedge(generator, beta), step)
    return derivative(cost, 0) == channel.prior_mean([sum(row) for row in changes])


@claim(
    "hedging:13",
    "hedging:A.2",
    origin="reconstructed",
    expect="proved",
    generator=GENERATORS,
    channel=POSITIVE_CHANNELS,
    beta=POSITIVE,
)
def average_hedge_is_the_information_cost(generator: Generator, channel: Channel, beta: Term) -> list[Statement]:
    """The hedge, averaged over the joint law, costs I/β; so the certificate L + ⟨C*⟩ is L + I/β."""
    mean_hedge = named("⟨C*⟩", channel.joint_mean(channel.hedge(generator, beta)), latex=r"\langle C^* \rangle")
    both_parts = channel.product_mean(lambda r: r * generator.derivative(r) + generator.psi(r))
    return [mean_hedge == both_parts / beta, both_parts == channel.information(generator)]


@claim(
    "hedging:13",
    "hedging:A.2",
    origin="reconstructed",
    where=lambda generator, channel: not channel.information(generator).infinite,
    only_tested="the proof above is for positive channels; the examples add zero masses",
    generator=GENERATORS,
    channel=CHANNELS,
    beta=POSITIVE,
)
def average_hedge_with_zero_masses(generator: Generator, channel: Channel, beta: Term) -> Statement:
    """⟨C*⟩ = I/β also with unused actions, impossible stimuli and zeros in the channel, if I is finite."""
    return channel.joint_mean(channel.hedge(generator, beta)) == channel.information(generator) / beta


@claim("hedging:14", origin="reconstructed", expect="proved", channel=POSITIVE_CHANNELS, examples=40)
def corrections_of_the_three_main_generators(channel: Channel) -> list[Statement]:
    """G is 0 for KL, 1 − Eₛ r² for Pearson, and 1 − Eₛ √r for Hellinger."""
    corrections = map(channel.correction, ("kl", "pearson", "hellinger"))
    return [
        (kl == 0)
        & (pearson == 1 - channel.prior_mean([r**2 for r in ratios]))
        & (hellinger == 1 - channel.prior_mean([sqrt(r) for r in ratios]))
        for ratios, kl, pearson, hellinger in zip(zip(*channel.ratios, strict=True), *corrections, strict=True)
    ]


@claim(
    "hedging:36",
    "hedging:A.1",
    origin="reconstructed",
    expect="proved",
    generator=SMOOTH,
    w=POSITIVE,
    m=POSITIVE,
    dw=REALS,
    dm=REALS,
)
def variation_of_one_cell(generator: Generator, w: Term, m: Term, dw: Term, dm: Term) -> Statement:
    """A cell m·f(W/m) of I varies by f′(r) through the channel, and by ψ(r) through the marginal."""
    variation = derivative(lambda t: (m + t * dm) * generator.f((w + t * dw) / (m + t * dm)), 0)
    return variation == generator.derivative(w / m) * dw + generator.psi(w / m) * dm


@claim(
    "hedging:36",
    "hedging:A.1",
    origin="reconstructed",
    expect="proved",
    generator=SMOOTH,
    channel=POSITIVE_CHANNELS,
    change=MATRICES,
)
def variations_consolidate(generator: Generator, channel: Channel, change: Any) -> Statement:
    """As δm = Eₛ δW, the cells' variations add up to one mean of (f′(r) + G(a))·δW. Here `change` is δW/m."""
    drift = [[channel.prior_mean(column) for column in zip(*change, strict=True)]] * len(change)
    by_cell = channel.product_mean(
        lambda r, dw, dm: generator.derivative(r) * dw + generator.psi(r) * dm, change, drift
    )
    by_hedge = channel.product_mean(lambda r, dw, hedge: hedge * dw, change, channel.hedge(generator, 1))
    return named("δI", by_cell, latex=r"\delta I") == by_hedge


@claim("hedging:A.1", "hedging:finding-b", origin="reconstructed", expect="refuted", witness={"r": 2}, r=POSITIVE)
def kl_bracket_cancels_identically(r: Term) -> Statement:
    """Read pointwise, "the bracket cancels identically" for KL would mean ψ(r) = 0. It cancels in the mean, (14)."""
    return generator("kl").psi(r) == 0
