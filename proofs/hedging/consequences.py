"""§7: three consequences of the margin identity. Our copy has lost the paper's numbers, so the examples are ours."""

import random
from fractions import Fraction
from typing import Any

from verify.proofs.hedging.inputs import GENERATORS
from verify.proofs.hedging.learning import GUESS_THE_COIN, distortion, margin
from verify.proofs.hedging.notation import (
    CHANNEL,
    MATRIX,
    PER_ACTION,
    Joint,
    called,
    of_channel,
)

from verify import REALS, Channel, Statement, Term, claim, interval, named, number
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices
from verify.learning import LearningProblem

TWO_TOSSES = LearningProblem([1, 1], GUESS_THE_COIN, 2)


@claim(
    "hedging:section-7",
    origin="reconstructed",
    expect="proved",
    **CHANNEL,
    loss=MATRIX,
    hedge=MATRIX,
    deployed=PER_ACTION,
    examples=10,
)
def hedge_deficits_add_up_to_the_failure_of_the_certificate(
    S: Indices, A: Indices, p: Function, W: Function, loss: Function, hedge: Function, deployed: Function
) -> Statement:
    """A sample's hedge deficit is E_W[Δ − C*], and the mean deficit is minus the margin."""
    channel, delta = Joint(S, A, p, W), distortion(loss, deployed)

    def deficit(s: Term) -> Term:
        return named("deficit", A.sum(lambda a: W(s, a) * (delta(s, a) - hedge(s, a))), s)

    return channel.prior_mean(deficit) == -margin(channel, loss, hedge, deployed)


@hedge_deficits_add_up_to_the_failure_of_the_certificate.proof
def _(
    proof: Proof, S: Indices, A: Indices, p: Function, W: Function, loss: Function, hedge: Function, deployed: Function
) -> None:
    delta = distortion(loss, deployed)
    Joint(S, A, p, W).by_stimulus(proof, lambda s, a: p(s) * W(s, a) * (delta(s, a) - hedge(s, a)))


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
    where=of_channel(lambda channel, eta: channel.A.all(lambda a: channel.prior_mean(lambda s: eta(s, a)) == 0)),
    **CHANNEL,
    hedge=MATRIX,
    delta=MATRIX,
    eta=MATRIX,
    size=REALS,
    examples=10,
)
def centred_shift_moves_the_margin_by_its_alignment(
    S: Indices, A: Indices, p: Function, W: Function, hedge: Function, delta: Function, eta: Function, size: Term
) -> Statement:
    """Add to Δ a multiple of a shift η with Eₛ η = 0. The margin ⟨C* − Δ⟩ falls by that multiple of E⊗[(r − 1)η].

    So two shifts of one size, with and against the learner's dependence on its sample, have opposite effects.
    """
    channel = Joint(S, A, p, W)
    before = called("⟨C* − Δ⟩", channel.mean(lambda s, a: hedge(s, a) - delta(s, a)))
    after = called("⟨C* − Δ′⟩", channel.mean(lambda s, a: hedge(s, a) - (delta(s, a) + size * eta(s, a))))
    return after == before - size * called(
        "E⊗[(r − 1)η]", channel.product_mean(lambda s, a: (channel.r(s, a) - 1) * eta(s, a))
    )


@centred_shift_moves_the_margin_by_its_alignment.example
def _(draw: random.Random) -> dict[str, Any]:
    share, sizes = Fraction(draw.randint(0, 5), 5), [draw.randint(-3, 3) for _ in range(2)]
    eta = [[weight * size for size in sizes] for weight in (1 - share, -share)]
    return {"S": 2, "A": 2, "p": [share, 1 - share], "eta": eta}


@centred_shift_moves_the_margin_by_its_alignment.proof
def _(proof: Proof, S: Indices, A: Indices, p: Function, W: Function, eta: Function) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)
    centred = proof.sum_each(A, lambda a: channel.m(a) * channel.prior_mean(lambda s: eta(s, a)) == 0)
    proof.know(centred, channel.change_of_law(proof, eta))


@claim("hedging:section-7", expect="certified")
def less_information_can_generalise_worse() -> list[Statement]:
    """Guess a coin of bias 3/4 from three tosses, by their majority, or by that with a random guess half of the time.

    The noisy learner has less information by each named generator, and more population loss: 53/128 against 21/64.
    That is not so for every generator: neither learner has any by hockey-stick:10.
    """
    learning = LearningProblem([3, 1], GUESS_THE_COIN, 3)
    majority, noisy = (
        Channel(learning.problem.prior, [[trust, 1 - trust]] * 2 + [[1 - trust, trust]] * 2)
        for trust in (Fraction(1), Fraction(3, 4))
    )
    worse, better = (named("L_pop", it.marginal_mean(learning.population_losses)) for it in (noisy, majority))
    less = [noisy.information(generator) < majority.information(generator) for generator in GENERATORS.values]
    return [*less, worse == "53/128", better == "21/64"]
