"""Recovering the certificate (23) and β (24) from behaviour alone. L(t) is the original loss of the optimum for tℓ."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from operator import mul

from verify.proofs.hedging.inputs import GENERATORS, SMOOTH
from verify.proofs.hedging.problems import (
    FIFTY_DIGITS,
    UNEVEN,
    UNEVEN_BETA,
    Decision,
    free_energy,
    optimal_channel,
    optimum,
    uniform_hamming,
)

from verify import (
    NONNEGATIVE,
    POSITIVE,
    REALS,
    Generator,
    Statement,
    Term,
    claim,
    derivative,
    each,
    generator,
    log,
    minimum,
    named,
    number,
    total,
)

KL, TOTAL_VARIATION = generator("kl"), generator("total-variation")

# A central difference with this step is right to 50 digits, if its ends are known to 90.
STEP, FINE_DIGITS = Fraction(1, 10**30), 90


def loss_at_scale(problem: Decision, generator: Generator, beta: Fraction, scale: Fraction) -> Term:
    return named("L", optimal_channel(problem.scaled(scale), generator, beta).joint_mean(problem.loss), scale)


@claim(
    "hedging:23",
    "hedging:A.3",
    "hedging:finding-f",
    origin="reconstructed",
    expect="proved",
    where=lambda s, t, Ls, Lt, Cs, Ct: [s < t, s * Ls + Cs <= s * Lt + Ct, t * Lt + Ct <= t * Ls + Cs],
    s=NONNEGATIVE,
    t=POSITIVE,
    Ls=REALS,
    Lt=REALS,
    Cs=NONNEGATIVE,
    Ct=NONNEGATIVE,
    examples=10,
)
def riemann_sums_bracket_the_certificate(s: Term, t: Term, Ls: Term, Lt: Term, Cs: Term, Ct: Term) -> list[Statement]:
    """From the scale s to t, the least of tL + I/β grows by between (t − s)·L(t) and (t − s)·L(s).

    C stands for I/β. Added over a partition of [0, 1], this puts L_adv between the right and left Riemann sums of L(t),
    which never rises. So L_adv is its integral, across jumps too, for every generator.
    """
    growth = (t * Lt + Ct) - (s * Ls + Cs)
    return [(t - s) * Lt <= growth, growth <= (t - s) * Ls, Lt <= Ls]


@claim("hedging:23", "hedging:A.3", origin="reconstructed", expect="certified", generator=GENERATORS)
def solved_path_brackets_the_certificate(generator: Generator) -> list[Statement]:
    """The solver's L(t) at t = 1/3, 2/3 and 1, after L(0+), gives Riemann sums on both sides of L_adv.

    L(0+) is the least mean loss of a single action. The problem is one of 3 × 3, at β = 3.
    """
    blind = minimum(*(total(map(mul, UNEVEN.prior, losses)) for losses in zip(*UNEVEN.loss, strict=True)))
    path = [named("L(0+)", blind), *(loss_at_scale(UNEVEN, generator, UNEVEN_BETA, Fraction(k, 3)) for k in (1, 2, 3))]
    certificate = free_energy(UNEVEN, generator, UNEVEN_BETA)
    return [total(path[1:]) / 3 <= certificate, certificate <= total(path[:-1]) / 3]


@claim(
    "hedging:23",
    "hedging:A.3",
    "hedging:24",
    "hedging:A.4",
    origin="reconstructed",
    expect="certified",
    generator=SMOOTH,
)
def slope_of_the_certificate_gives_loss_and_beta(generator: Generator) -> Iterator[Statement]:
    """L(t) is the slope in t of the least tL + I/β, and −dL_adv/(L_adv − L) is d ln β.

    Both are checked to 50 digits, as central differences with a step of 1e-30, on one problem of 3 × 3 at β = 3.
    """
    below, above = (free_energy(UNEVEN.scaled(1 + it), generator, UNEVEN_BETA, FINE_DIGITS) for it in (-STEP, STEP))
    loss = loss_at_scale(UNEVEN, generator, UNEVEN_BETA, Fraction(1))
    yield abs(named("slope", (above - below) / (2 * STEP)) - loss) < FIFTY_DIGITS
    # Scaling the loss by t is scaling β by t, and then the certificate by t.
    change = named("dL_adv", above / (1 + STEP) - below / (1 - STEP))
    gap = free_energy(UNEVEN, generator, UNEVEN_BETA) - loss
    yield abs(-change / gap / named("d ln β", log((1 + STEP) / (1 - STEP))) - 1) < FIFTY_DIGITS


@claim("hedging:23", "hedging:A.3", "hedging:finding-f", expect="certified")
def integral_holds_across_a_jump() -> Iterator[Statement]:
    """For total variation on a fair bit at β = 2, L(t) falls from ½ to 0 at t = ½, and its integral ¼ is L_adv.

    L(t) never rises, so its values 1e-30 inside the ends of each half fix it between them.
    """
    problem, beta = uniform_hamming(2), Fraction(2)
    halves = []
    for start, end in pairwise(Fraction(k, 2) for k in range(3)):
        first, last = (loss_at_scale(problem, TOTAL_VARIATION, beta, t) for t in (start + STEP, end - STEP))
        yield first == last
        halves.append(first * (end - start))
    yield total(halves) == free_energy(problem, TOTAL_VARIATION, beta)
    yield total(halves) == "1/4"


# Each stimulus has one allowed action, so the channel must copy the bit, and L(t) is 1 at every scale.
FORCED = Decision((Fraction(1, 2), Fraction(1, 2)), ((1, math.inf), (math.inf, 1)))


@claim("hedging:23", "hedging:A.3", expect="certified", beta=each([Fraction(1, 2), Fraction(3)]))
def forbidden_pairs_add_the_least_information(beta: Fraction) -> Statement:
    """With infinite losses, L_adv is the integral of L(t) plus the least feasible I/β: here 1 + ln 2/β for KL."""
    integral = named("∫L", number(optimum(FORCED, KL, beta).loss), latex=r"\int L")
    return free_energy(FORCED, KL, beta) == integral + log(2) / beta


@claim(
    "hedging:24",
    "hedging:A.4",
    origin="reconstructed",
    expect="proved",
    beta=POSITIVE,
    loss=REALS,
    information=POSITIVE,
    d_beta=REALS,
    d_loss=REALS,
    examples=20,
)
def beta_follows_from_the_two_curves(
    beta: Term, loss: Term, information: Term, d_beta: Term, d_loss: Term
) -> list[Statement]:
    """Along a smooth path of optima with I > 0, d ln β = −dL_adv/(L_adv − L), and I = β(L_adv − L).

    An optimum is stationary among its neighbours on the path, so dI = −β·dL. Nothing else is used.
    """

    def certificate(step: Term) -> Term:
        return loss + step * d_loss + (information - step * beta * d_loss) / (beta + step * d_beta)

    gap = named("L_adv", certificate(number(0))) - loss
    return [d_beta / beta == -named("dL_adv", derivative(certificate, 0)) / gap, information == beta * gap]
