"""Which actions the optimum uses. (11) is silent on an unused action; our test for one is hₐ ≤ 0, where

hₐ = min over μ of Eₛ f*(βλ − βℓ(s,a) + μ) − μ.
"""

from collections.abc import Iterator
from fractions import Fraction

from verify.proofs.hedging.problems import ERASURE, Decision, free_energy

from verify import (
    POSITIVE,
    REALS,
    Channel,
    Generator,
    Problem,
    Statement,
    Term,
    claim,
    each,
    exp,
    frontier,
    generator,
    interval,
    log,
    named,
    number,
    sqrt,
)
from verify.claims.writing import Proof

KL, PEARSON = generator("kl"), generator("pearson")

# The first action has the losses (0, 1) and the second (2, 0). With the first alone, C* = 0 and so λ = (0, 1).
TWO_ACTIONS = Decision((Fraction(1, 2), Fraction(1, 2)), ((0, 2), (1, 0)))
THRESHOLDS = {PEARSON: number("8/9"), KL: log((1 + sqrt(5)) / 2)}
TWENTY_DIGITS = Fraction(1, 10**20)


def second_action_test(generator: Generator, beta: Term, shift: Term) -> Term:
    return named("h", (generator.conjugate(shift - 2 * beta) + generator.conjugate(shift + beta)) / 2 - shift, shift)


@claim("hedging:11", "hedging:finding-c", expect="refuted", witness={"beta": 1}, beta=each([1]))
def indifference_alone_gives_the_optimum(beta: int) -> Statement:
    """Meeting (11) is enough to make a channel optimal, even one that always takes the same action."""
    constant = Channel(TWO_ACTIONS.prior, [[1, 0], [1, 0]])
    return free_energy(TWO_ACTIONS, PEARSON, Fraction(beta)) == named("L", constant.joint_mean(TWO_ACTIONS.loss))


@claim("hedging:11", "hedging:finding-c", expect="proved", beta=interval(0, "4/3", "(]"), shift=REALS, examples=30)
def pearson_test_changes_sign_at_eight_ninths(beta: Term, shift: Term) -> list[Statement]:
    """For Pearson, the action losses (0, 1) and (2, 0) and β ≤ 4/3, the unused action passes the test until β = 8/9.

    No μ is better than β/2, at which the ratios 1 ± 3β/4 average 1.
    """
    least = 9 * beta * (beta - THRESHOLDS[PEARSON]) / 16
    return [second_action_test(PEARSON, beta, shift) >= least, second_action_test(PEARSON, beta, beta / 2) == least]


@claim("hedging:11", "hedging:finding-c", expect="proved", beta=POSITIVE, shift=REALS, examples=30)
def kl_test_changes_sign_at_the_golden_ratio(beta: Term, shift: Term) -> list[Statement]:
    """For KL and the same losses, the second action passes the test until e^β is the golden ratio.

    The test's least value over μ is ln M, where M = Eₛ exp(βλ − βℓ); and M − 1 has the sign of e^β less that ratio.
    """
    x, golden, mean = exp(beta), (1 + sqrt(5)) / 2, _tilted_mean(beta)
    return [
        second_action_test(KL, beta, shift) >= log(mean),
        second_action_test(KL, beta, -log(mean)) == log(mean),
        mean - 1 == (x - golden) * (x - 1) * (x + golden - 1) / (2 * x**2),
    ]


def _tilted_mean(beta: Term) -> Term:
    return named("M", (exp(-2 * beta) + exp(beta)) / 2)


@kl_test_changes_sign_at_the_golden_ratio.proof
def _(proof: Proof, beta: Term, shift: Term) -> None:
    proof.law("exp_tangent", shift + log(_tilted_mean(beta)))


@claim("hedging:11", "hedging:finding-c", expect="certified", generator=each(THRESHOLDS))
def second_action_enters_where_the_test_says(generator: Generator) -> Iterator[Statement]:
    """The frontier's transition is at β = 8/9 for Pearson, and at ln((1 + √5)/2) for KL, to 20 digits."""
    (transition,) = frontier(Problem(*TWO_ACTIONS), generator, points=2, transitions=True).transitions or ()
    yield abs(named("β", number(transition.beta)) - THRESHOLDS[generator]) < TWENTY_DIGITS


@claim("hedging:11", "hedging:21", expect="certified")
def erasure_channel_jumps_where_three_actions_tie() -> Iterator[Statement]:
    """In Berger's erasure problem, the KL optimum drops the erasure where 2·exp(−3β/10) = 1 + exp(−β), to 20 digits.

    That is where all three actions have hₐ = 0.
    """
    traced = frontier(Problem(*ERASURE), KL, points=2, beta_min="1.7", beta_max=2, transitions=True)
    (transition,) = traced.transitions or ()
    beta = named("β", number(transition.beta))
    for shift, sign in ((-TWENTY_DIGITS, 1), (TWENTY_DIGITS, -1)):
        yield sign * (2 * exp(-3 * (beta + shift) / 10) - 1 - exp(-(beta + shift))) > 0
