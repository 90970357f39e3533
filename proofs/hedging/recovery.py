"""Recovering the certificate (23) and β (24) from behaviour alone. L(t) is the original loss of the optimum for tℓ."""

import random
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from operator import mul
from typing import Any

from verify.proofs.hedging.inputs import GENERATORS, SMOOTH
from verify.proofs.hedging.notation import (
    called,
)
from verify.proofs.hedging.problems import (
    FIFTY_DIGITS,
    UNEVEN,
    UNEVEN_BETA,
    Decision,
    free_energy,
    optimal_channel,
    uniform_hamming,
)

from verify import (
    POSITIVE,
    REALS,
    Generator,
    Statement,
    Term,
    claim,
    each,
    functions,
    generator,
    indices,
    integers,
    log,
    minimum,
    named,
    number,
    total,
)
from verify.claims.writing import Proof
from verify.exact.binders import Function, for_all, implies
from verify.lemmas.any_generator import Vector, bracketed, derivative_at

KL, TOTAL_VARIATION = generator("kl"), generator("total-variation")

# A central difference with this step is right to 50 digits, if its ends are known to 90.
STEP, FINE_DIGITS = Fraction(1, 10**30), 90


def loss_at_scale(problem: Decision, generator: Generator, beta: Fraction, scale: Fraction) -> Term:
    return named("L", optimal_channel(problem.scaled(scale), generator, beta).joint_mean(problem.loss), scale)


def _is_a_path_of_optima(n: Term, t: Function, L: Function, cost: Function) -> list[Statement]:
    """The scales rise from 0 to 1, and at its own scale each channel is no worse than its neighbours."""

    def neighbours(k: Term) -> list[Statement]:
        pairs = (k - 1, k), (k, k - 1)
        return [t(k - 1) < t(k), *(t(i) * L(i) + cost(i) <= t(i) * L(j) + cost(j) for i, j in pairs)]

    return [t(0) == 0, t(n) == 1, indices(1, n).all(neighbours)]


@claim(
    "hedging:23",
    "hedging:A.3",
    "hedging:finding-f",
    origin="reconstructed",
    expect="proved",
    where=_is_a_path_of_optima,
    n=integers(1),
    t=functions(),
    L=functions(),
    cost=functions(),
    examples=10,
)
def riemann_sums_bracket_the_certificate(n: Term, t: Function, L: Function, cost: Function) -> list[Statement]:
    """For any partition t of [0, 1], L_adv less the cost at t = 0 lies between the right and left Riemann sums of L(t).

    L(k) and cost(k) are the loss and I/β of an optimum for the loss t(k)·ℓ, under any generator. L never rises, so the
    sums close in on its integral, across jumps too. The cost at t = 0 is the least feasible I/β: zero, unless some
    pairs are forbidden.
    """
    steps, gain = indices(1, n), called("L_adv", L(n) + cost(n)) - cost(0)
    right = steps.sum(lambda k: (t(k) - t(k - 1)) * L(k))
    left = steps.sum(lambda k: (t(k) - t(k - 1)) * L(k - 1))
    return [right <= gain, gain <= left, steps.all(lambda k: L(k) <= L(k - 1))]


@riemann_sums_bracket_the_certificate.example
def _(draw: random.Random) -> dict[str, Any]:
    """Pearson on a fair bit, at β ≤ 4, with any cost at the start."""
    n, beta, start = draw.randint(1, 6), draw.randint(1, 4), draw.randint(0, 2)
    return {
        "n": n,
        "t": lambda k: k / n,
        "L": lambda k: (4 - beta * k / n) / 8,
        "cost": lambda k: start + beta * (k / n) ** 2 / 16,
    }


@riemann_sums_bracket_the_certificate.proof
def _(proof: Proof, n: Term, t: Function, L: Function, cost: Function) -> None:
    proof.by_name()

    def least(k: Term) -> Term:
        return t(k) * L(k) + cost(k)

    steps = indices(1, n)
    with proof.fix(steps) as k:
        growth, width = least(k) - least(k - 1), t(k) - t(k - 1)
        bounds = proof.have([width * L(k) <= growth, growth <= width * L(k - 1)])
        proof.say("Each channel is no worse than its neighbour at its own scale")
        proof.both(
            *proof.parts(bounds),
            proof.have(L(k) <= L(k - 1), proof.have(width * (L(k - 1) - L(k)) >= 0), proof.have(width > 0), only=True),
        )
    right, left, falls = proof.parts(proof.last)

    def telescopes(last: Term) -> Statement:
        return indices(1, last).sum(lambda k: least(k) - least(k - 1)) == least(last) - least(number(0))

    with proof.induction(telescopes) as (j, hypothesis):
        proof.have(telescopes(j + 1), hypothesis)
    whole = proof.use(proof.last, n)
    proof.say("These growths telescope")
    proof.know(whole, proof.sum(right), proof.sum(left), falls)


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


@claim("hedging:23", "hedging:A.3", "hedging:finding-f", expect="certified", beta=each([Fraction(2)]))
def integral_holds_across_a_jump(beta: Fraction) -> Iterator[Statement]:
    """For total variation on a fair bit at β = 2, L(t) falls from ½ to 0 at t = ½, and its integral ¼ is L_adv.

    L(t) never rises, so its values 1e-30 inside the ends of each half fix it between them.
    """
    problem = uniform_hamming(2)
    halves = []
    for start, end in pairwise(Fraction(k, 2) for k in range(3)):
        first, last = (loss_at_scale(problem, TOTAL_VARIATION, beta, t) for t in (start + STEP, end - STEP))
        yield first == last
        halves.append(first * (end - start))
    yield total(halves) == free_energy(problem, TOTAL_VARIATION, beta)
    yield total(halves) == "1/4"


def _is_a_smooth_optimum(L: Function, info: Function, beta: Term, dL: Term, dI: Term) -> list[Statement]:
    best = for_all(lambda b: implies(b > 0, L(beta) + info(beta) / beta <= L(b) + info(b) / beta))
    return [best, derivative_at(L, beta) == dL, derivative_at(info, beta) == dI, info(beta) > 0]


@claim(
    "hedging:24",
    "hedging:A.4",
    origin="reconstructed",
    expect="proved",
    where=_is_a_smooth_optimum,
    L=functions(),
    info=functions(),
    beta=POSITIVE,
    dL=REALS,
    dI=REALS,
    examples=4,
)
def beta_follows_from_the_two_curves(L: Function, info: Function, beta: Term, dL: Term, dI: Term) -> Statement:
    """Where the optimum's loss and information are differentiable in β, and I > 0, d ln β = −dL_adv/(L_adv − L).

    L(b) and info(b) are those of the optimum at b. All that is used is that none of them is better at β than β's own.
    """

    def certificate(b: Term) -> Term:
        return called("L_adv", L(b) + info(b) / b, b)

    return 1 / beta == -derivative_at(certificate, beta) / (certificate(beta) - L(beta))


@beta_follows_from_the_two_curves.example
def _(draw: random.Random) -> dict[str, Any]:
    """Pearson on a fair bit."""
    beta = Fraction(draw.randint(1, 7), 2)
    return {"L": lambda b: (4 - b) / 8, "info": lambda b: b**2 / 16, "beta": beta, "dL": "-1/8", "dI": beta / 8}


@beta_follows_from_the_two_curves.proof
def _(proof: Proof, L: Function, info: Function, beta: Term, dL: Term, dI: Term) -> None:
    """By Fermat's rule on each side, dL + dI/β = 0."""
    best = proof.hypothesis(_is_a_smooth_optimum(L, info, beta, dL, dI)[0])
    for moved in (bracketed, lambda u: bracketed(2 * beta) - u):

        def rival(u: Term, moved: Vector = moved) -> Term:
            return L(moved(u)) + info(moved(u)) / beta

        with proof.fix(name="u") as u, proof.suppose(u > beta, u < 2 * beta):
            proof.have(rival(beta) <= rival(u), proof.use(best, moved(u)))
        for curve, slope in ((L, dL), (info, dI)):
            differentiable = proof.parts(proof.hypothesis(derivative_at(curve, beta) == slope))[0]
            proof.rewrite(differentiable, *[beta == moved(beta)] * (moved is not bracketed))
        proof.derivative(rival, beta)
        proof.law("fermat", beta, 2 * beta, rival)
        proof.say("Moving β one way, by Fermat's rule")
    proof.derivative(lambda b: L(b) + info(b) / b, beta)
