"""§6: generalisation as hedging against sample distortion, equations (26) to (35)."""

from fractions import Fraction
from itertools import product
from math import comb, prod
from typing import Any

from hypothesis import strategies as st
from verify.proofs.hedging.inputs import ACTION_VALUES, GENERATORS, MATRICES, POSITIVE_CHANNELS, weights

from verify import (
    OPEN_UNIT,
    POSITIVE,
    REALS,
    Channel,
    Generator,
    Problem,
    Statement,
    Term,
    claim,
    each,
    interval,
    named,
    number,
    sampled,
    solve,
    total,
)
from verify.learning import LearningProblem

GUESS_THE_COIN = [[0, 1], [1, 0]]
SAMPLE_SIZES = interval(1)
_LOSS_ROWS = st.lists(st.integers(0, 9), min_size=2, max_size=2)
SMALL_TASKS = sampled(
    st.tuples(weights(3), st.lists(_LOSS_ROWS, min_size=3, max_size=3), st.integers(1, 3)),
    "a population of 3 outcomes, the losses of 2 predictors, and n ≤ 3",
)


def expected_losses(channel: Channel, loss: Any) -> list[Term]:
    """Eₛ ℓ̂(s,a), which is the population loss of a if the sample is drawn from the population."""
    return [channel.prior_mean(column) for column in zip(*loss, strict=True)]


def distortion(channel: Channel, loss: Any, population_losses: Any) -> Any:
    """Δ(s,a) = L_pop(a) − ℓ̂(s,a), equation (28)."""
    return channel.cells(lambda r, true, seen: named("Δ", true - seen), [population_losses] * len(loss), loss)


def margin(channel: Channel, loss: Any, hedge: Any, population_losses: Any) -> Term:
    """L_adv − L_pop, where L_adv = L + ⟨C*⟩."""
    certificate = named("L_adv", channel.joint_mean(loss) + channel.joint_mean(hedge))
    return certificate - named("L_pop", channel.marginal_mean(population_losses))


@claim(
    "hedging:26",
    origin="reconstructed",
    expect="proved",
    n=each(range(1, 6)),
    p=OPEN_UNIT,
    x=REALS,
    y=REALS,
    examples=18,
)
def empirical_loss_is_unbiased(n: int, p: Term, x: Term, y: Term) -> Statement:
    """On n tosses of a coin, with the losses x and y, the expected empirical loss is the population loss."""
    terms = (comb(n, k) * p**k * (1 - p) ** (n - k) * (k * x + (n - k) * y) / n for k in range(n + 1))
    return named("Eℓ̂", total(terms), latex=r"E\hat\ell") == p * x + (1 - p) * y


@claim(
    "hedging:26",
    "hedging:28",
    "hedging:29",
    origin="reconstructed",
    only_tested="it checks how LearningProblem counts samples; empirical_loss_is_unbiased is the proof, for a coin",
    task=SMALL_TASKS,
    examples=40,
)
def distortion_of_independent_draws_is_centred(task: tuple[Any, Any, int]) -> list[Statement]:
    """For each predictor, the sample distortion Δ has mean zero over the samples."""
    learning = LearningProblem(*task)
    means = (
        total(p * it for p, it in zip(learning.problem.prior, column, strict=True))
        for column in zip(*learning.distortion, strict=True)
    )
    return [named("EΔ", mean, latex=r"E\Delta") == 0 for mean in means]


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
    channel=POSITIVE_CHANNELS,
    loss=MATRICES,
    examples=30,
)
def overfitting_is_distortion_amplified_by_dependence(channel: Channel, loss: Any) -> list[Statement]:
    """Δ has mean zero under the product law, so L_pop − L = ⟨Δ⟩ = E⊗[(r − 1)Δ]."""
    population_losses = expected_losses(channel, loss)
    delta = distortion(channel, loss, population_losses)
    return [
        channel.product_mean(lambda r, it: it, delta) == 0,
        channel.marginal_mean(population_losses) == channel.joint_mean(loss) + channel.joint_mean(delta),
        channel.joint_mean(delta) == channel.product_mean(lambda r, it: (r - 1) * it, delta),
    ]


@claim(
    "hedging:32",
    "hedging:33",
    "hedging:27",
    origin="reconstructed",
    expect="proved",
    generator=GENERATORS,
    channel=POSITIVE_CHANNELS,
    beta=POSITIVE,
    n=SAMPLE_SIZES,
    examples=22,
)
def learning_hedge_costs_the_information_rate(
    generator: Generator, channel: Channel, beta: Term, n: Term
) -> list[Statement]:
    """With βn for β, the mean hedge is (I/n)/β; so the certificate is the learning objective itself."""
    mean_hedge = named("⟨C*⟩", channel.joint_mean(channel.hedge(generator, beta * n)), latex=r"\langle C^* \rangle")
    both_parts = channel.product_mean(lambda r: r * generator.derivative(r) + generator.psi(r))
    return [mean_hedge == both_parts / n / beta, both_parts == channel.information(generator)]


@claim(
    "hedging:34",
    "hedging:35",
    "hedging:30",
    origin="reconstructed",
    expect="proved",
    channel=POSITIVE_CHANNELS,
    loss=MATRICES,
    hedge=MATRICES,
    deployed=ACTION_VALUES,
    examples=20,
)
def margin_is_the_mean_surplus_of_the_hedge(channel: Channel, loss: Any, hedge: Any, deployed: Any) -> Statement:
    """L_adv − L_pop = ⟨C* − Δ⟩, so the certificate holds just when that is ≥ 0.

    The population losses `deployed` are arbitrary: nothing is centred, so this holds under distribution shift.
    """
    surplus = channel.cells(lambda r, c, delta: c - delta, hedge, distortion(channel, loss, deployed))
    return margin(channel, loss, hedge, deployed) == channel.joint_mean(surplus)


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
    generator=GENERATORS,
    channel=POSITIVE_CHANNELS,
    rate=POSITIVE,
    examples=22,
)
def margin_of_an_exact_optimiser_is_never_positive(
    generator: Generator, channel: Channel, rate: Term
) -> list[Statement]:
    """With i.i.d. samples, an optimum's margin is E⊗[f(r) − (r − 1)f′(r)]/(βn), and convexity makes that ≤ 0.

    By (11), an optimal channel's loss is λ(s) − C*(s,a). The constants λ(s) add the same to L_adv and to L_pop
    (constants_per_sample_leave_no_trace), so they are left out. The `rate` is βn.
    """
    hedge = channel.hedge(generator, rate)
    loss = channel.cells(lambda r, c: -c, hedge)
    tangents_at_one = channel.product_mean(lambda r: generator.derivative(r) + generator.psi(r))
    return [
        margin(channel, loss, hedge, expected_losses(channel, loss)) == tangents_at_one / rate,
        tangents_at_one <= channel.product_mean(lambda r: generator.f(1)),
    ]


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
