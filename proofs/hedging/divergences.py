"""§2: f-divergences and native information, equations (4) and (5)."""

from fractions import Fraction
from typing import Any

from hypothesis import strategies as st
from verify.proofs.hedging.inputs import CHANNELS, GENERATORS, POSITIVE_CHANNELS, SHARES, weights

from verify import (
    NONNEGATIVE,
    POSITIVE,
    REALS,
    Channel,
    Generator,
    Statement,
    Term,
    claim,
    each,
    generator,
    log,
    named,
    number,
    sampled,
    sqrt,
    total,
)

BOUNDED = each(it for it in GENERATORS.values if not (it.at_zero.infinite or it.slope_at_infinity.infinite))


@claim("hedging:4", origin="reconstructed", expect="proved", generator=GENERATORS, r=NONNEGATIVE)
def generator_is_in_canonical_form(generator: Generator, r: Term) -> list[Statement]:
    """Each generator is zero at r = 1 and nowhere negative, so no divergence is negative."""
    return [generator.f(1) == 0, generator.f(r) >= 0]


@claim("hedging:4", origin="reconstructed", expect="proved", p=POSITIVE, q=POSITIVE, examples=40)
def divergences_have_their_usual_forms(p: Term, q: Term) -> list[Statement]:
    """Each term q·f(p/q) is that of the textbook KL, Pearson, Hellinger or total variation divergence.

    The multiples of p − q add up to zero over any two distributions.
    """
    return [
        generator("kl").divergence([p], [q]) == p * log(p / q) - (p - q),
        generator("pearson").divergence([p], [q]) == (p - q) ** 2 / q,
        generator("hellinger").divergence([p], [q]) == (sqrt(p) - sqrt(q)) ** 2,
        generator("total-variation").divergence([p], [q]) == abs(p - q) / 2,
    ]


@claim(
    "hedging:5",
    origin="reconstructed",
    only_tested="it restates a definition, at any size; the examples check the conventions at zero masses",
    generator=GENERATORS,
    channel=CHANNELS,
)
def information_is_the_mean_divergence(generator: Generator, channel: Channel) -> list[Statement]:
    """I = E⊗ f(r) is the mean divergence of the rows from the marginal, and that of the joint law from the product."""
    joint = [p * w for p, row in zip(channel.prior, channel.rows, strict=True) for w in row]
    product = [p * m for p in channel.prior for m in channel.marginal]
    mean_divergence = channel.prior_mean([generator.divergence(row, channel.marginal) for row in channel.rows])
    information = channel.information(generator)
    return [information == mean_divergence, information == generator.divergence(joint, product)]


@claim("hedging:5", origin="reconstructed", expect="proved", channel=POSITIVE_CHANNELS, examples=40)
def kl_gives_shannon_information(channel: Channel) -> list[Statement]:
    """For KL, native information is Shannon's mutual information ⟨ln r⟩."""
    shannon = named("⟨ln r⟩", channel.joint_mean(channel.cells(log)), latex=r"\langle\ln r\rangle")
    with_gauge = channel.product_mean(lambda r: r * log(r) - (r - 1))
    return [channel.information("kl") == with_gauge, with_gauge == shannon]


@claim(
    "hedging:5",
    "hedging:9",
    origin="reconstructed",
    expect="proved",
    generator=GENERATORS,
    channel=POSITIVE_CHANNELS,
    c=REALS,
)
def affine_gauge_changes_nothing(generator: Generator, channel: Channel, c: Term) -> list[Statement]:
    """Adding c(r − 1) to f changes neither the information nor the hedge."""

    def f(r: Term) -> Term:
        return generator.f(r) + c * (r - 1)

    def slope(r: Term) -> Term:
        return generator.derivative(r) + c

    def correction(ratios: Any) -> Term:
        return channel.prior_mean([f(r) - r * slope(r) for r in ratios])

    def canonical_correction(ratios: Any) -> Term:
        return channel.prior_mean([generator.f(r) - r * generator.derivative(r) for r in ratios])

    hedges = [
        slope(r) + correction(ratios) == generator.derivative(r) + canonical_correction(ratios)
        for ratios in zip(*channel.ratios, strict=True)
        for r in ratios[:1]
    ]
    return [channel.product_mean(f) == channel.information(generator), *hedges]


@claim(
    "hedging:5",
    "hedging:A.5",
    expect="proved",
    generator=GENERATORS,
    channel=POSITIVE_CHANNELS,
    share=SHARES,
    x=POSITIVE,
)
def pooled_cells_lie_above_every_tangent(
    generator: Generator, channel: Channel, share: Any, x: Term
) -> list[Statement]:
    """The step behind data processing: cells pooled to masses P and Q carry at least ψ(x)·Q + f′(x)·P of I.

    At x = P/Q the right side is Q·f(P/Q), the pool's term in the coarser divergence.
    """
    psi, slope = generator.psi(x), generator.derivative(x)
    joint, product = channel.joint_mean(share), channel.product_mean(lambda r, part: part, share)
    tangent = channel.product_mean(lambda r, part: part * (psi + slope * r), share)
    return [
        channel.product_mean(lambda r, part: part * generator.f(r), share) >= tangent,
        tangent == psi * named("Q", product) + slope * named("P", joint),
    ]


@claim(
    "hedging:5",
    "hedging:A.5",
    origin="reconstructed",
    only_tested="it is the sum, over the outputs, of pooled_cells_lie_above_every_tangent, which is proved",
    generator=GENERATORS,
    channel=CHANNELS,
    garbling=sampled(lambda channel: st.tuples(*[weights(3)] * len(channel.marginal)), "a channel to 3 outputs"),
)
def data_processing(generator: Generator, channel: Channel, garbling: list[list[Fraction]]) -> Statement:
    """Passing the action through a further channel never adds information."""
    columns = list(zip(*garbling, strict=True))
    rows = [[total(w * k for w, k in zip(row, column, strict=True)) for column in columns] for row in channel.rows]
    return Channel(channel.prior, rows).information(generator) <= channel.information(generator)


@claim("hedging:5", "hedging:finding-j", expect="proved", generator=BOUNDED, channel=POSITIVE_CHANNELS)
def bounded_generators_saturate(generator: Generator, channel: Channel) -> list[Statement]:
    """No channel has more information than f(0) + f′(∞)."""
    chord = channel.product_mean(lambda r: generator.at_zero + generator.slope_at_infinity * r)
    return [channel.information(generator) <= chord, chord == generator.at_zero + generator.slope_at_infinity]


def _copy_of_fair_bits(n: int) -> Channel:
    words = range(2**n)
    return Channel([Fraction(1, 2**n) for _ in words], [[int(s == a) for a in words] for s in words])


@claim("hedging:27", "hedging:finding-k", expect="certified", n=each(range(1, 6)))
def information_in_copying_bits(n: int) -> list[Statement]:
    """Copying n fair bits takes n·ln 2 of KL information, but 2ⁿ − 1 of Pearson information."""
    copy = _copy_of_fair_bits(n)
    return [copy.information("kl") == n * log(2), copy.information("pearson") == number(2) ** n - 1]


@claim(
    "hedging:27",
    "hedging:finding-k",
    expect="refuted",
    witness={"generator": generator("pearson"), "n": 2},
    generator=GENERATORS,
    n=each(range(1, 6)),
)
def information_per_observation_is_a_rate(generator: Generator, n: int) -> Statement:
    """For n independent copies, I/n is the information of one. This holds for KL only."""
    return _copy_of_fair_bits(n).information(generator) / n == _copy_of_fair_bits(1).information(generator)
