"""§3: the class of perturbations that the hedge covers, equation (12).

The prose leaves its formula open. Ours: C is covered if, for each action, some μ has μ + Eₛ f*(βC − μ) ≤ 0. Two
simpler readings bound the penalty Φ(C) = E⊗ f*(βC), by 0 or by Φ(C*); beyond KL both fail.
"""

import random
from fractions import Fraction
from itertools import chain
from typing import Any

from verify.proofs.hedging.duality import are_slopes, conjugate_in_a_cell, fenchel_young_in_the_mean
from verify.proofs.hedging.examples import pearson_example
from verify.proofs.hedging.notation import (
    CHANNEL,
    MATRIX,
    PER_ACTION,
    SETS,
    Joint,
    Matrix,
    called,
    of_channel,
)

from verify import (
    OPEN_UNIT,
    POSITIVE,
    REALS,
    Channel,
    Generator,
    Statement,
    Term,
    claim,
    distributions,
    each,
    exp,
    generator,
    interval,
    log,
    named,
    number,
    sqrt,
)
from verify.claims.model import as_a_tree
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices, implies
from verify.lemmas.any_generator import Vector, said_as
from verify.lemmas.conjugates import (
    WITH_CONJUGATE,
    Conjugated,
)

PEARSON = generator("pearson")
NOISY_BIT = Channel(["1/2", "1/2"], [["3/4", "1/4"], ["1/4", "3/4"]])
COSTS = interval(-3, 2)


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


def covers_action(f: Conjugated, channel: Joint, y: Vector, shift: Term) -> list[Statement]:
    """μ + Eₛ f*(y) ≤ 0, for one action's y = βC − μ."""
    finite = channel.S.all(lambda s: implies(channel.p(s) > 0, f.conjugate_is_finite(y(s))))
    return [finite, shift + channel.prior_mean(lambda s: f.conjugate(y(s))) <= 0]


def is_covered(f: Conjugated, channel: Joint, C: Matrix, beta: Term, shift: Vector, name: str = "C") -> Statement:
    """That C is in the class, as these μ(a) show."""
    each_action = channel.A.all(lambda a: covers_action(f, channel, lambda s: beta * C(s, a) - shift(a), shift(a)))
    return said_as(f"{name} is covered", each_action)


def correction_at(f: Conjugated, channel: Joint, y: Matrix, a: Term) -> Term:
    """G(a), for the slopes y."""
    return called("G", channel.prior_mean(lambda s: f(channel.r(s, a)) - channel.r(s, a) * y(s, a)), a)


@claim(
    "hedging:12",
    expect="proved",
    where=of_channel(lambda f, channel, y: are_slopes(f, channel, y)),
    f=WITH_CONJUGATE,
    **CHANNEL,
    y=MATRIX,
    examples=4,
)
def hedge_is_covered(f: Conjugated, S: Indices, A: Indices, p: Function, W: Function, y: Function) -> Statement:
    """C* is in our class, on each used action: with μ = G(a), βC* − μ is the slope y = f′(r), and μ + Eₛ f*(y) ≤ 0."""
    channel = Joint(S, A, p, W)
    return A.all(
        lambda a: implies(
            channel.m(a) > 0, covers_action(f, channel, lambda s: y(s, a), correction_at(f, channel, y, a))
        )
    )


@hedge_is_covered.example
def _(draw: random.Random) -> dict[str, Any]:
    return pearson_example(draw, "y")


@hedge_is_covered.proof
def _(proof: Proof, f: Conjugated, S: Indices, A: Indices, p: Function, W: Function, y: Function) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)
    with proof.fix(A, name="a") as a, proof.suppose(channel.m(a) > 0):
        with proof.fix(S, name="s") as s:
            conjugate_in_a_cell(proof, f, channel, y, s, a)
        finite, reached = proof.parts(proof.last)
        proof.have(
            covers_action(f, channel, lambda s: y(s, a), correction_at(f, channel, y, a)),
            finite,
            proof.sum(reached),
            only=True,
        )


@claim(
    "hedging:12",
    expect="proved",
    where=of_channel(lambda f, channel, C, beta, mu: [channel.is_finite(f), is_covered(f, channel, C, beta, mu)]),
    f=WITH_CONJUGATE,
    **CHANNEL,
    C=MATRIX,
    beta=POSITIVE,
    mu=PER_ACTION,
    examples=6,
)
def covered_perturbations_cost_at_most_the_certificate(
    f: Conjugated, S: Indices, A: Indices, p: Function, W: Function, C: Function, beta: Term, mu: Function
) -> Statement:
    """A covered perturbation adds at most I/β to the mean loss of any channel."""
    channel = Joint(S, A, p, W)
    return called("⟨C⟩", channel.mean(C)) <= channel.information(f.real) / beta


@covered_perturbations_cost_at_most_the_certificate.example
def _(draw: random.Random) -> dict[str, Any]:
    hedged = pearson_example(draw, "beta")
    channel = Channel(hedged["p"], hedged["W"])
    return hedged | {"C": channel.hedge(PEARSON, hedged["beta"]), "mu": channel.correction(PEARSON)}


@covered_perturbations_cost_at_most_the_certificate.proof
def _(
    proof: Proof, f: Conjugated, S: Indices, A: Indices, p: Function, W: Function, C: Function, beta: Term, mu: Function
) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)

    def y(s: Term, a: Term) -> Term:
        return beta * C(s, a) - mu(a)

    with proof.fix(A, name="a") as a:
        proof.scale(proof.have(mu(a) + channel.prior_mean(lambda s: f.conjugate(y(s, a))) <= 0), channel.m(a))
    paid, gained = proof.sum(), fenchel_young_in_the_mean(proof, f, channel, y)
    proof.say("Averaging the condition over the actions", paid)
    proof.say("By Fenchel–Young in each cell", gained)
    scaled = proof.have(beta * channel.mean(C) <= channel.information(f.real), paid, gained, only=True)
    proof.say("Adding the two, where the μ cancel")
    proof.have(
        channel.mean(C) <= channel.information(f.real) / beta,
        proof.scale(scaled, 1 / beta),
        proof.have(beta > 0),
        only=True,
    )


@claim(
    "hedging:12",
    expect="proved",
    S=SETS,
    A=SETS,
    p=distributions(over="S", positive=True),
    W=distributions(over="A", given="S", positive=True),
    examples=2,
)
def readings_agree_for_kl(S: Indices, A: Indices, p: Function, W: Function) -> Statement:
    """For KL and a positive channel, Φ(C*) = 0, so the two simpler readings are one, and hold the hedge.

    Here βC* = ln r, as G = 0, and f*(y) = eʸ − 1.
    """
    channel = Joint(S, A, p, W)
    return called("Φ(C*)", channel.product_mean(lambda s, a: exp(log(channel.r(s, a))) - 1)) == 0


@readings_agree_for_kl.proof
def _(proof: Proof, S: Indices, A: Indices, p: Function, W: Function) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)
    with channel.cell(proof) as (s, a):
        proof.know(proof.have(channel.m(a) > 0))
        proof.both(
            proof.have(channel.r(s, a) > 0),
            proof.have(p(s) * channel.m(a) * exp(log(channel.r(s, a))) == p(s) * W(s, a)),
        )
    positive, cells = proof.parts(proof.last)
    proof.know(positive, proof.sum(cells), channel.ratios_average_one(proof))


@claim("hedging:12", expect="refuted", witness={"flip": Fraction(1, 4)}, flip=OPEN_UNIT)
def zero_penalty_reading_holds_the_hedge(flip: Term) -> Statement:
    """A rejected reading of (12): the class Φ(C) ≤ 0 holds the hedge. Pearson, for a fair bit that may be flipped."""
    return penalty_of_the_hedge(PEARSON, Channel(["1/2", "1/2"], symmetric(1 - flip, flip))) <= 0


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


@as_a_tree
@claim("hedging:12", expect="proved", a=REALS, b=REALS, c=REALS, d=REALS, examples=30)
def suprema_of_the_rejected_readings(a: Term, b: Term, c: Term, d: Term) -> list[Statement]:
    """On that bit, the two readings keep β⟨C⟩ within √5 − 2 and 5√13/8 − 2, where βC has the entries a, b, c, d."""
    cost = [[a, b], [c, d]]
    return [
        implies(penalty(PEARSON, NOISY_BIT, cost) <= level, mean_cost(cost) <= supremum)
        for level, supremum in _rejected_readings()
    ]


def _best_cost(supremum: Term, r: Term) -> Term:
    return 4 * (supremum + 2) / 5 * r - 2


@suprema_of_the_rejected_readings.proof
def _(proof: Proof, a: Term, b: Term, c: Term, d: Term) -> None:
    proof.by_name()
    cost, bounds = [[a, b], [c, d]], []
    with proof.fix(name="y") as y, proof.fix(name="z") as z, proof.suppose(z >= -2):
        proof.have(PEARSON.conjugate(y) >= z + z**2 / 4 + (1 + z / 2) * (y - z), cases=[y <= -2])
    tangent = proof.last
    for level, supremum in _rejected_readings():
        cells = zip(chain(*cost), chain(*NOISY_BIT.ratios), strict=True)
        tangents = [proof.use(tangent, y, _best_cost(supremum, r)) for y, r in cells]
        spent, gain = penalty(PEARSON, NOISY_BIT, cost), 2 * (supremum + 2) / 5 * (mean_cost(cost) - supremum)
        excess = proof.have(gain <= spent - level, *tangents, only=True)
        proof.say("Averaging the tangents of f* at the best perturbation")
        with proof.suppose(spent <= level):
            none = proof.add(gain <= 0, excess, proof.have(spent <= level))
            proof.have(mean_cost(cost) <= supremum, proof.scale(none, supremum + 2), only=True)
        bounds.append(proof.last)
    proof.both(*bounds)


@claim("hedging:12", expect="certified", reading=each([0, 1], "Φ(C) ≤ 0 and Φ(C) ≤ Φ(C*)"))
def rejected_readings_reach_their_suprema(reading: int) -> list[Statement]:
    """Both suprema are reached. Neither is I = ¼, and Φ(C*) is 1/64, not 0."""
    level, supremum = _rejected_readings()[reading]
    best = NOISY_BIT.cells(lambda r: _best_cost(supremum, r))
    reached = [penalty(PEARSON, NOISY_BIT, best) == level, mean_cost(best) == supremum]
    return [*reached, NOISY_BIT.information(PEARSON) == "1/4", penalty_of_the_hedge(PEARSON, NOISY_BIT) == "1/64"]
