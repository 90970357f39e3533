"""§7: three consequences of the margin identity. Our copy has lost the paper's numbers, so the examples are ours."""

from fractions import Fraction
from typing import Any

from verify.proofs.hedging.inputs import ACTION_VALUES, GENERATORS, MATRICES, POSITIVE_CHANNELS
from verify.proofs.hedging.learning import GUESS_THE_COIN, distortion, expected_losses, margin

from verify import Channel, Statement, Term, claim, each, interval, named, number
from verify.learning import LearningProblem

TWO_TOSSES = LearningProblem([1, 1], GUESS_THE_COIN, 2)


@claim(
    "hedging:section-7",
    origin="reconstructed",
    expect="proved",
    channel=POSITIVE_CHANNELS,
    loss=MATRICES,
    hedge=MATRICES,
    deployed=ACTION_VALUES,
    examples=20,
)
def hedge_deficits_add_up_to_the_failure_of_the_certificate(
    channel: Channel, loss: Any, hedge: Any, deployed: Any
) -> Statement:
    """A sample's hedge deficit is E_W[Δ − C*], and the mean deficit is minus the margin."""
    mean_deficit = channel.product_mean(lambda r, it, c: r * (it - c), distortion(channel, loss, deployed), hedge)
    return mean_deficit == -margin(channel, loss, hedge, deployed)


@claim("hedging:section-7", expect="certified")
def easiest_sample_is_the_most_dangerous() -> list[Statement]:
    """Guessing a fair coin (n = 2, KL, β = 1), two heads have the lesser loss and the greater deficit."""
    solution = TWO_TOSSES.solve("kl", 1)
    (heads, mixed, _), losses = solution.optimum.channel, TWO_TOSSES.problem.loss
    easy, hard = (
        sum(number(w) * cost for w, cost in zip(*pair, strict=True))
        for pair in ((heads, losses[0]), (mixed, losses[1]))
    )
    return [
        named("loss_HH", easy) < named("loss_HT", hard),
        named("deficit_HH", number(solution.deficits[0])) > named("deficit_HT", number(solution.deficits[1])),
    ]


@claim("hedging:section-7", "hedging:finding-i", expect="refuted", witness={"k": Fraction(1, 4)}, k=interval(-1, 1))
def order_of_the_deficits_is_fixed_by_behaviour(k: Term) -> Statement:
    """Does behaviour fix which sample is worst? Add k to the hedge of equal tosses, and −k to that of mixed ones."""
    equal, mixed, _ = map(number, TWO_TOSSES.solve("kl", 1).deficits)
    return named("deficit_HH", equal) - k > named("deficit_HT", mixed) + k


@claim(
    "hedging:section-7",
    origin="reconstructed",
    expect="proved",
    channel=POSITIVE_CHANNELS,
    loss=MATRICES,
    shift=MATRICES,
    examples=20,
)
def centred_shift_moves_the_margin_by_its_alignment(channel: Channel, loss: Any, shift: Any) -> list[Statement]:
    """Add to Δ a shift η with Eₛ η = 0. The margin ⟨C* − Δ⟩ moves by −⟨η⟩, which is −E⊗[(r − 1)η]."""
    eta = channel.cells(lambda r, it, mean: it - mean, shift, [expected_losses(channel, shift)] * len(shift))
    delta = distortion(channel, loss, expected_losses(channel, loss))
    change = channel.joint_mean(delta) - channel.joint_mean(channel.cells(lambda r, it, e: it + e, delta, eta))
    return [change == -channel.joint_mean(eta), change == -channel.product_mean(lambda r, e: (r - 1) * e, eta)]


@claim("hedging:section-7", expect="certified", sign=each([1, -1]))
def equal_shifts_have_opposite_effects(sign: int) -> list[Statement]:
    """A learner follows a fair bit 4 times in 5. The shifts ±1/10, with and against it, move the margin by ∓3/50."""
    channel, size = Channel(["1/2", "1/2"], [["4/5", "1/5"], ["1/5", "4/5"]]), sign * number("1/10")
    eta = [[size, -size], [-size, size]]
    change = named("change", -channel.joint_mean(eta), latex=r"\mathrm{change}")
    return [*(mean == 0 for mean in expected_losses(channel, eta)), change == -sign * number("3/50")]


@claim("hedging:section-7", expect="certified")
def less_information_can_generalise_worse() -> list[Statement]:
    """Guess a coin of bias 3/4 from three tosses, by their majority, or by that with a random guess half of the time.

    The noisy learner has less information, by any generator, and a greater population loss: 53/128 against 21/64.
    """
    learning = LearningProblem([3, 1], GUESS_THE_COIN, 3)
    majority, noisy = (
        Channel(learning.problem.prior, [[trust, 1 - trust]] * 2 + [[1 - trust, trust]] * 2)
        for trust in (Fraction(1), Fraction(3, 4))
    )
    worse, better = (named("L_pop", it.marginal_mean(learning.population_losses)) for it in (noisy, majority))
    less = [noisy.information(generator) < majority.information(generator) for generator in GENERATORS.values]
    return [*less, worse == "53/128", better == "21/64"]
