"""§6: generalisation as hedging against sample distortion, equations (26) to (35)."""

import random
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from verify.proofs.hedging import near_misses
from verify.proofs.hedging.examples import pearson_example
from verify.proofs.hedging.hedge import average_hedge_with_zero_masses
from verify.proofs.hedging.notation import CHANNEL, MATRIX, PER_ACTION, SETS, Joint, Matrix, called, of_channel

from verify import (
    POSITIVE,
    Channel,
    Problem,
    Statement,
    Term,
    claim,
    distributions,
    each,
    named,
    number,
    solve,
    vectors,
)
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices
from verify.learning import LearningProblem
from verify.lemmas.any_generator import ANY_GENERATOR, Convex, Vector
from verify.lemmas.indicators import indicator, picked_out

GUESS_THE_COIN = [[0, 1], [1, 0]]


def population_loss(channel: Joint, loss: Matrix) -> Vector:
    """Eₛ ℓ̂(s,a), which is the population loss of a if the sample is drawn from the population."""
    return lambda a: called("L_pop", channel.prior_mean(lambda s: loss(s, a)), a)


def distortion(loss: Matrix, deployed: Vector) -> Matrix:
    """Δ(s,a) = L_pop(a) − ℓ̂(s,a), equation (28)."""
    return lambda s, a: called("Δ", deployed(a) - loss(s, a), s, a)


def deployed_loss(channel: Joint, deployed: Vector) -> Term:
    """The learner's population loss."""
    return called("L_pop", channel.A.sum(lambda a: channel.m(a) * deployed(a)))


def margin(channel: Joint, loss: Matrix, hedge: Matrix, deployed: Vector) -> Term:
    """L_adv − L_pop, where L_adv = L + ⟨C*⟩."""
    return called("L_adv", channel.loss(loss) + channel.mean(hedge)) - deployed_loss(channel, deployed)


def _draws_follow_the_population(
    S: Indices, X: Indices, n: Indices, p: Function, population: Function, draw: Function
) -> list[Statement]:
    def has_its_law(i: Term) -> Statement:
        return X.all(lambda x: S.sum(lambda s: p(s) * indicator(draw(s, i) == x)) == population(x))

    return [n.all(lambda i: S.all(lambda s: X.has(draw(s, i)))), n.all(has_its_law)]


@claim(
    "hedging:26",
    "hedging:28",
    "hedging:29",
    origin="reconstructed",
    expect="proved",
    where=_draws_follow_the_population,
    S=SETS,
    X=SETS,
    n=SETS,
    p=distributions(over="S"),
    population=distributions(over="X"),
    draw=vectors(over=("S", "n")),
    loss=vectors(over="X"),
    examples=10,
)
def distortion_of_independent_draws_is_centred(
    S: Indices, X: Indices, n: Indices, p: Function, population: Function, draw: Function, loss: Function
) -> Statement:
    """A predictor's sample distortion Δ = L_pop − ℓ̂ has mean zero, if each of the n draws has the population's law.

    The sample s has probability p(s), and its i-th outcome is draw(s,i). Independent draws are such a law, and their
    independence is not needed.

    It is linearity alone. That p and the population are laws gives the terms their meaning, and makes a draw outside X
    impossible; the proof needs each draw to be in X to group the samples by it.
    """
    true = called("L_pop", X.sum(lambda x: population(x) * loss(x)))

    def empirical(s: Term) -> Term:
        return called("ℓ̂", n.sum(lambda i: loss(draw(s, i))) / n.size, s)

    return S.sum(lambda s: p(s) * (true - empirical(s))) == 0


distortion_of_independent_draws_is_centred.near_misses(near_misses.of_the_centred_distortion)


@distortion_of_independent_draws_is_centred.example
def _(draw: random.Random) -> dict[str, Any]:
    bias, size = Fraction(draw.randint(0, 7), 7), draw.randint(1, 3)
    coin, samples = [bias, 1 - bias], list(product((1, 2), repeat=size))
    law = [prod(coin[toss - 1] for toss in sample) for sample in samples]
    return {"S": len(samples), "X": 2, "n": size, "p": law, "population": coin, "draw": samples}


@distortion_of_independent_draws_is_centred.proof
def _(
    proof: Proof, S: Indices, X: Indices, n: Indices, p: Function, population: Function, draw: Function, loss: Function
) -> None:
    proof.by_name()
    true = X.sum(lambda x: population(x) * loss(x))
    with proof.fix(n, name="i") as i:
        with proof.fix(S, name="s") as s:
            proof.scale(picked_out(proof, X, draw(s, i), loss), p(s))
        by_sample = proof.sum()
        with proof.fix(X, name="x") as x:
            proof.scale(proof.have(S.sum(lambda s: p(s) * indicator(draw(s, i) == x)) == population(x)), loss(x))
        by_outcome = proof.sum()
        exchanged = proof.law(
            "sums_commute", 1, S.size, 1, X.size, lambda s, x: p(s) * indicator(draw(s, i) == x) * loss(x)
        )
        proof.have(S.sum(lambda s: p(s) * loss(draw(s, i))) == true, by_sample, by_outcome, exchanged, only=True)
        proof.say("Grouping the samples by the outcome of this draw")
    over_the_draws = proof.sum()
    proof.say("Summing over the draws")
    exchanged = proof.law("sums_commute", 1, S.size, 1, n.size, lambda s, i: p(s) * loss(draw(s, i)))
    proof.say("Exchanging the sums")
    proof.know(over_the_draws, exchanged)


@claim("hedging:27", expect="certified", generator=each(["kl", "pearson", "hellinger"]))
def grouping_samples_by_their_counts_loses_nothing(generator: str) -> Statement:
    """The least L + I/(βn) is the same over the 8 sequences of three tosses as over their 4 counts. Here β = 2."""
    coin, sequences = [Fraction(2, 5), Fraction(3, 5)], list(product((0, 1), repeat=3))
    ordered = Problem(
        [prod(coin[toss] for toss in tosses) for tosses in sequences],
        [[Fraction(sum(toss != guess for toss in tosses), 3) for guess in (0, 1)] for tosses in sequences],
    )
    grouped = LearningProblem(coin, GUESS_THE_COIN, 3).solve(generator, 2, digits=70)
    return named("F", number(solve(ordered, generator, 2 * 3, digits=70).free_energy)) == named(
        "L_adv", number(grouped.certificate)
    )


@claim(
    "hedging:28",
    "hedging:29",
    "hedging:30",
    "hedging:31",
    origin="reconstructed",
    expect="proved",
    **CHANNEL,
    loss=MATRIX,
    examples=8,
)
def overfitting_is_distortion_amplified_by_dependence(
    S: Indices, A: Indices, p: Function, W: Function, loss: Function
) -> list[Statement]:
    """Δ has mean zero under the product law, so L_pop − L = ⟨Δ⟩ = E⊗[(r − 1)Δ]."""
    channel = Joint(S, A, p, W)
    true = population_loss(channel, loss)
    delta = distortion(loss, true)
    mean = called("⟨Δ⟩", channel.mean(delta))
    return [
        called("E⊗Δ", channel.product_mean(delta)) == 0,
        deployed_loss(channel, true) == channel.loss(loss) + mean,
        mean == called("E⊗[(r − 1)Δ]", channel.product_mean(lambda s, a: (channel.r(s, a) - 1) * delta(s, a))),
    ]


@overfitting_is_distortion_amplified_by_dependence.proof
def _(proof: Proof, S: Indices, A: Indices, p: Function, W: Function, loss: Function) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)
    delta = distortion(loss, population_loss(channel, loss))
    proof.know(proof.have(channel.product_mean(delta) == 0), channel.change_of_law(proof, delta))


@claim(
    "hedging:34",
    "hedging:35",
    "hedging:30",
    origin="reconstructed",
    expect="proved",
    **CHANNEL,
    loss=MATRIX,
    hedge=MATRIX,
    deployed=PER_ACTION,
    examples=10,
)
def margin_is_the_mean_surplus_of_the_hedge(
    S: Indices, A: Indices, p: Function, W: Function, loss: Function, hedge: Function, deployed: Function
) -> Statement:
    """L_adv − L_pop = ⟨C* − Δ⟩, so the certificate holds just when that is ≥ 0.

    The population losses `deployed` are arbitrary: nothing is centred, so this holds under distribution shift.
    """
    channel, delta = Joint(S, A, p, W), distortion(loss, deployed)
    return margin(channel, loss, hedge, deployed) == called(
        "⟨C* − Δ⟩", channel.mean(lambda s, a: hedge(s, a) - delta(s, a))
    )


@claim("hedging:29", "hedging:34", expect="certified")
def shift_uncentres_the_distortion_and_can_make_the_margin_positive() -> list[Statement]:
    """Trained on a coin of bias 3/5 and deployed on one of 9/10, with n = 1, Pearson and β = 2.

    E⊗Δ is not zero, (34) still holds, and the optimal learner's margin is positive.
    """
    learning = LearningProblem(["3/5", "2/5"], GUESS_THE_COIN, 1, deployment=["9/10", "1/10"])
    solution = learning.solve("pearson", 2, digits=70)
    channel = Channel(learning.problem.prior, solution.optimum.channel)
    surplus = channel.cells(lambda r, c, it: c - it, channel.hedge("pearson", 2), learning.distortion)
    return [
        named("E⊗Δ", channel.product_mean(lambda r, it: it, learning.distortion), latex=r"E_\otimes\Delta") < 0,
        named("margin", number(solution.margin), latex=r"\mathrm{margin}") == channel.joint_mean(surplus),
        named("margin", number(solution.margin), latex=r"\mathrm{margin}") > 0,
    ]


@claim(
    "hedging:34",
    "hedging:finding-a",
    expect="proved",
    where=of_channel(lambda f, channel, loss, beta: channel.is_optimal(f, loss, beta)),
    f=ANY_GENERATOR,
    **CHANNEL,
    loss=MATRIX,
    beta=POSITIVE,
    examples=4,
)
def margin_of_an_exact_optimiser_is_never_positive(
    f: Convex, S: Indices, A: Indices, p: Function, W: Function, loss: Function, beta: Term
) -> Statement:
    """If the samples are drawn from the population, an optimal learner has L_adv ≤ L_pop. Here β stands for βn.

    A learner that ignores its sample and draws from the same marginal has no information, and the loss L_pop.
    """
    channel = Joint(S, A, p, W)
    return margin(channel, loss, channel.hedge(f, beta), population_loss(channel, loss)) <= 0


@margin_of_an_exact_optimiser_is_never_positive.example
def _(draw: random.Random) -> dict[str, Any]:
    return pearson_example(draw, "beta", "loss")


@margin_of_an_exact_optimiser_is_never_positive.proof
def _(proof: Proof, f: Convex, S: Indices, A: Indices, p: Function, W: Function, loss: Function, beta: Term) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)
    blind = channel.rival(lambda s, a: channel.m(a))
    is_a_law = proof.have(A.all(lambda a: channel.m(a) >= 0)), proof.have(A.sum(channel.m) == 1)
    with proof.given(*is_a_law):
        with proof.fix(A, name="a") as a, proof.fix(S, name="s") as s:
            proof.have(
                [blind.cell_is_finite(f, s, a), p(s) * blind.m(a) * f(blind.r(s, a)) == 0], cases=[channel.m(a) == 0]
            )
        finite, cells = proof.parts(proof.last)
        with proof.given(finite):
            no_worse = channel.is_no_worse(proof, f, loss, beta, blind.W)
            proof.say("The learner W′ that draws from m and ignores its sample is a rival", no_worse)
    steps = (
        no_worse,
        proof.sum(cells),
        proof.cite(average_hedge_with_zero_masses),
        proof.have([beta > 0, channel.is_finite(f)]),
    )
    proof.say("It has no information", steps[1])
    proof.say("The certificate is the free energy", steps[2])
    proof.have(margin(channel, loss, channel.hedge(f, beta), population_loss(channel, loss)) <= 0, *steps, only=True)


@claim(
    "hedging:finding-a",
    expect="certified",
    generator=each(["kl", "pearson", "triangular", "total-variation"]),
    n=each([2, 5]),
)
def no_certificate_beats_ignoring_the_sample(generator: str, n: int) -> list[Statement]:
    """L_adv ≤ minₐ L_pop(a) ≤ L_pop, also where the channel has zeros: here for a coin of bias 3/5 and β = 3."""
    learning = LearningProblem(["3/5", "2/5"], GUESS_THE_COIN, n)
    solution, least = learning.solve(generator, 3), named("L_min", min(learning.population_losses))
    return [
        named("L_adv", number(solution.certificate)) <= least,
        least <= named("L_pop", number(solution.population_loss)),
    ]


@claim("hedging:35", "hedging:finding-a", expect="refuted", witness={"beta": 1}, beta=each([1]))
def certificate_of_an_exact_optimiser_covers_its_population_loss(beta: int) -> Statement:
    """Does an optimum meet the condition (35)? Guessing a fair coin from one toss, Pearson certifies 7/16 < 1/2."""
    solution = LearningProblem([1, 1], GUESS_THE_COIN, 1).solve("pearson", beta)
    return named("L_pop", number(solution.population_loss)) <= named("L_adv", number(solution.certificate))
