"""§3: the class of perturbations that the hedge covers, equation (12).

The prose leaves its formula open. Ours: C is covered if, for each action, some μ has μ + Eₛ f*(βC − μ) ≤ 0. Two
simpler readings bound the penalty Φ(C) = E⊗ f*(βC), by 0 or by Φ(C*); beyond KL both fail.
"""

from fractions import Fraction
from typing import Any

from verify.proofs.hedging.inputs import ACTION_VALUES, GENERATORS, POSITIVE_CHANNELS, SLOPES, below_the_edge

from verify import (
    POSITIVE,
    Channel,
    Generator,
    Statement,
    Term,
    claim,
    each,
    generator,
    interval,
    named,
    number,
    sqrt,
)

PEARSON = generator("pearson")
NOISY_BIT = Channel(["1/2", "1/2"], [["3/4", "1/4"], ["1/4", "3/4"]])
COSTS = interval(-3, 2)
CURVED = interval(-2, ends="()")


def penalty(generator: Generator, channel: Channel, scaled_cost: Any, label: str = "Φ(C)") -> Term:
    """Φ(C), given βC."""
    value = channel.product_mean(lambda r, y: generator.conjugate(y), scaled_cost)
    return named(label, value, latex=label.replace("Φ", r"\Phi").replace("*", "^*"))


def penalty_of_the_hedge(generator: Generator, channel: Channel) -> Term:
    return penalty(generator, channel, channel.hedge(generator, 1), "Φ(C*)")


def symmetric(match: Term, miss: Term) -> list[list[Term]]:
    return [[match, miss], [miss, match]]


def mean_cost(scaled_cost: Any) -> Term:
    return named("β⟨C⟩", NOISY_BIT.joint_mean(scaled_cost), latex=r"\beta\langle C\rangle")


@claim("hedging:12", expect="proved", generator=GENERATORS, channel=POSITIVE_CHANNELS, beta=POSITIVE)
def hedge_is_covered(generator: Generator, channel: Channel, beta: Term) -> list[Statement]:
    """C* is in our class: with μ = G(a), the mean of f*(βC* − μ) is exactly −μ."""
    relations: list[Statement] = []
    for action, correction in enumerate(channel.correction(generator)):
        hedges = [row[action] for row in channel.hedge(generator, beta)]
        paid = channel.prior_mean([generator.conjugate(beta * hedge - correction) for hedge in hedges])
        refund = channel.prior_mean([-generator.psi(row[action]) for row in channel.ratios])
        relations += [paid == refund, number(correction) + refund == 0]
    return relations


@claim(
    "hedging:12",
    "hedging:13",
    expect="proved",
    where=below_the_edge,
    generator=GENERATORS,
    channel=POSITIVE_CHANNELS,
    y=SLOPES,
    mu=ACTION_VALUES,
)
def covered_perturbations_cost_at_most_the_certificate(
    generator: Generator, channel: Channel, y: Any, mu: Any
) -> list[Statement]:
    """With βC = y + μ(a), β⟨C⟩ exceeds I by at most the mean of μ + Eₛ f*(y), which is ≤ 0 if C is covered."""
    shift = [mu] * len(y)
    excess = channel.product_mean(lambda r, it, level: level + generator.conjugate(it), y, shift)
    gain = channel.product_mean(lambda r, it: r * it - generator.conjugate(it), y)
    cost = channel.joint_mean(channel.cells(lambda r, it, level: it + level, y, shift))
    return [cost - excess == gain, gain <= channel.information(generator)]


@claim("hedging:12", expect="proved", channel=POSITIVE_CHANNELS, examples=40)
def readings_agree_for_kl(channel: Channel) -> list[Statement]:
    """For KL, Φ(C*) = 0, so the two simpler readings are one, and hold the hedge."""
    centred = channel.product_mean(lambda r: r - 1)
    return [penalty_of_the_hedge(generator("kl"), channel) == centred, centred == 0]


@claim(
    "hedging:12",
    expect="refuted",
    witness={"generator": PEARSON, "channel": NOISY_BIT},
    generator=GENERATORS,
    channel=POSITIVE_CHANNELS,
)
def zero_penalty_reading_holds_the_hedge(generator: Generator, channel: Channel) -> Statement:
    """A rejected reading of (12): the class Φ(C) ≤ 0 holds the hedge."""
    return penalty_of_the_hedge(generator, channel) <= 0


@claim(
    "hedging:12",
    expect="refuted",
    where=lambda match, miss: (
        penalty(PEARSON, NOISY_BIT, symmetric(match, miss)) <= penalty_of_the_hedge(PEARSON, NOISY_BIT)
    ),
    witness={"match": Fraction(703, 1000), "miss": Fraction(-11, 10)},
    match=COSTS,
    miss=COSTS,
)
def matched_penalty_reading_gives_the_certificate(match: Term, miss: Term) -> Statement:
    """A rejected reading of (12): Φ(C) ≤ Φ(C*) keeps β⟨C⟩ within I. Pearson, for a fair bit flipped with chance ¼."""
    return mean_cost(symmetric(match, miss)) <= NOISY_BIT.information(PEARSON)


def _rejected_readings() -> list[tuple[Term, Term]]:
    """Each reading's bound on Φ(C), with the supremum of β⟨C⟩ under it."""
    return [(number(0), sqrt(5) - 2), (penalty_of_the_hedge(PEARSON, NOISY_BIT), 5 * sqrt(13) / 8 - 2)]


@claim("hedging:12", expect="proved", a=CURVED, b=CURVED, c=CURVED, d=CURVED, examples=30)
def suprema_of_the_rejected_readings(a: Term, b: Term, c: Term, d: Term) -> list[Statement]:
    """On that bit, the two readings keep β⟨C⟩ within √5 − 2 and 5√13/8 − 2, where βC has the entries a, b, c, d.

    Below −2 the conjugate is flat, so a lower entry costs the same and gains less.
    """
    cost = [[a, b], [c, d]]
    return [
        (penalty(PEARSON, NOISY_BIT, cost) > level) | (mean_cost(cost) <= supremum)
        for level, supremum in _rejected_readings()
    ]


@claim("hedging:12", expect="certified", reading=each([0, 1], "Φ(C) ≤ 0 and Φ(C) ≤ Φ(C*)"))
def rejected_readings_reach_their_suprema(reading: int) -> list[Statement]:
    """Both suprema are reached. Neither is I = ¼, and Φ(C*) is 1/64, not 0."""
    level, supremum = _rejected_readings()[reading]
    best = NOISY_BIT.cells(lambda r: 4 * (supremum + 2) / 5 * r - 2)
    reached = [penalty(PEARSON, NOISY_BIT, best) == level, mean_cost(best) == supremum]
    return [*reached, NOISY_BIT.information(PEARSON) == "1/4", penalty_of_the_hedge(PEARSON, NOISY_BIT) == "1/64"]
