"""Hamming loss, where a wrong guess costs 1 and the optimum has closed forms."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache

from verify.proofs.hedging.inputs import GENERATORS
from verify.proofs.hedging.problems import free_energy, hamming, optimum, uniform_hamming

from verify import (
    OPEN_UNIT,
    POSITIVE,
    Channel,
    Generator,
    Problem,
    Statement,
    Term,
    cases,
    claim,
    each,
    exp,
    frontier,
    generator,
    interval,
    log,
    minimum,
    named,
    number,
    sqrt,
)

KL = generator("kl")


def _reverse_kl(beta: Term) -> Term:
    root = sqrt(1 + beta**2)
    return (beta + 1 - root + log((1 + root) / 2)) / (2 * beta)


# F for a fair bit, as a function of β.
FAIR_BIT: dict[Generator, Callable[[Term], Term]] = {
    KL: lambda beta: log(2 / (1 + exp(-beta))) / beta,
    generator("pearson"): lambda beta: cases((beta <= 4, lambda: (8 - beta) / 16), otherwise=lambda: 1 / beta),
    generator("reverse-kl"): _reverse_kl,
    generator("total-variation"): lambda beta: minimum(1, 1 / beta) / 2,
}


def entropy(p: Term) -> Term:
    return named("H", -p * log(p) - (1 - p) * log(1 - p), p)


@claim("hedging:3", expect="certified", generator=each(FAIR_BIT), beta=each([Fraction(1, 3), Fraction(2), Fraction(7)]))
def fair_bit_has_closed_forms(generator: Generator, beta: Fraction) -> Statement:
    """On a fair bit, βF is ln(2/(1 + e^−β)) for KL, β/2 − β²/16 up to β = 4 for Pearson, and min(β, 1)/2 for total
    variation; reverse KL has a closed form too."""
    return free_energy(uniform_hamming(2), generator, beta) == FAIR_BIT[generator](number(beta))


@claim(
    "hedging:3",
    expect="proved",
    generator=each(map(generator, ["pearson", "total-variation"])),
    beta=POSITIVE,
    u=OPEN_UNIT,
    v=OPEN_UNIT,
    examples=20,
)
def no_channel_beats_the_closed_form(generator: Generator, beta: Term, u: Term, v: Term) -> Statement:
    """On a fair bit, no channel, whatever its two error rates u and v, has L + I/β below the closed form."""
    channel = Channel(["1/2", "1/2"], [[1 - u, u], [v, 1 - v]])
    return (u + v) / 2 + channel.information(generator) / beta >= FAIR_BIT[generator](beta)


@claim("hedging:11", "hedging:21", expect="proved", p=OPEN_UNIT, error=interval(0, "1/2", "()"), examples=30)
def shannons_test_channel_is_level(p: Term, error: Term) -> Statement:
    """A channel whose guesses are each wrong with probability D meets (11) for KL at β = ln((1 − D)/D).

    Its ratios at a stimulus of probability p are (1 − D)/p and D/p.
    """
    beta = named("β", log((1 - error) / error))
    return KL.derivative((1 - error) / p) / beta == 1 + KL.derivative(error / p) / beta


@claim(
    "hedging:16",
    "hedging:21",
    expect="certified",
    p=each([Fraction(1, 5), Fraction(3, 10)]),
    beta=each([Fraction(1, 2), Fraction(7, 5), Fraction(5)]),
)
def biased_bit_follows_shannons_curve(p: Fraction, beta: Fraction) -> Iterator[Statement]:
    """For KL on a bit of bias p ≤ ½, L = min(p, 1/(1 + e^β)) and I = H(p) − H(L)."""
    solution, error = optimum(hamming(p, 1 - p), KL, beta), minimum(p, 1 / (1 + exp(beta)))
    yield named("L", number(solution.loss)) == error
    yield named("I", number(solution.information)) + entropy(error) == entropy(number(p))


@claim("hedging:16", expect="certified", generator=GENERATORS)
def uniform_guessing_needs_the_binary_divergence(generator: Generator) -> Statement:
    """Guessing one of n equally likely stimuli with an error rate D takes the information d_f(1 − D‖1/n).

    This is Fano's bound for any generator, and it is met. Here n = 3 and D = 1/5.
    """
    return named("I", _least_information(generator)) == generator.binary("4/5", "1/3")


@cache
def _least_information(generator: Generator) -> Term:
    traced = frontier(Problem(*uniform_hamming(3)), generator, points=2, beta_min=1, beta_max=2, transitions=False)
    return number(traced.least_information("1/5", 52).information)
