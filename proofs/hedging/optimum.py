"""The optimal channel: its objective (1)–(3), its indifference condition (11), and the minimax reading of §3."""

from collections.abc import Iterator
from fractions import Fraction

from hypothesis import strategies as st
from verify.proofs.hedging.inputs import GENERATORS, KINKED, SMOOTH, weights
from verify.proofs.hedging.problems import (
    BY_SOLVER,
    FIFTY_DIGITS,
    PROBLEMS,
    RATES,
    Decision,
    free_energy,
    hamming,
    is_unique,
    optimal_channel,
    optimum,
)

from verify import (
    POSITIVE,
    REALS,
    Channel,
    Generator,
    Statement,
    Term,
    claim,
    exp,
    generator,
    maximum,
    minimum,
    named,
    number,
    sampled,
    total,
)

KL, PEARSON = generator("kl"), generator("pearson")

RIVALS = sampled(
    lambda problem: st.tuples(*[weights(len(problem.loss[0]))] * len(problem.prior)),
    "any channel of that shape",
    admits=lambda rows: all(min(row) >= 0 and sum(row) == 1 for row in rows),
)
REFERENCES = sampled(
    lambda problem: weights(len(problem.loss[0]), 1),
    "any positive distribution of the actions",
    admits=lambda masses: min(masses) > 0 and sum(masses) == 1,
)


@claim(
    *(f"hedging:{equation}" for equation in (1, 2, 3, 17, 20, 22)),
    origin="reconstructed",
    only_tested=BY_SOLVER,
    examples=8,
    generator=GENERATORS,
    problem=PROBLEMS,
    beta=RATES,
    rival=RIVALS,
)
def optimum_has_the_least_free_energy(
    generator: Generator, problem: Decision, beta: Fraction, rival: list[list[Fraction]]
) -> Iterator[Statement]:
    """F is L + I/β at the optimal channel, with I taken against its own marginal, and no channel has less."""
    best, other = optimal_channel(problem, generator, beta), Channel(problem.prior, rival)
    least = free_energy(problem, generator, beta)
    yield least == best.joint_mean(problem.loss) + best.information(generator) / beta
    yield least <= other.joint_mean(problem.loss) + other.information(generator) / beta


@claim(
    "hedging:11",
    "hedging:25",
    origin="reconstructed",
    only_tested=BY_SOLVER,
    where=is_unique,
    examples=8,
    generator=SMOOTH,
    problem=PROBLEMS,
    beta=RATES,
)
def effective_loss_is_level(generator: Generator, problem: Decision, beta: Fraction) -> Iterator[Statement]:
    """At the optimum, ℓ + C* is λ(s) wherever W > 0, and at least λ(s) wherever W = 0 < m."""
    solution = optimum(problem, generator, beta)
    channel = Channel(problem.prior, solution.channel)
    rows = zip(channel.rows, problem.loss, channel.hedge(generator, beta), solution.multipliers, strict=True)
    for masses, losses, hedges, level in rows:
        for mass, loss, hedge in zip(masses, losses, hedges, strict=True):
            if hedge is not None:
                yield loss + hedge >= level if mass.exact == 0 else loss + hedge == level


@claim(
    "hedging:11",
    "hedging:25",
    origin="reconstructed",
    only_tested=BY_SOLVER,
    examples=20,
    generator=KINKED,
    problem=PROBLEMS,
    beta=RATES,
)
def effective_loss_is_level_at_kinks(generator: Generator, problem: Decision, beta: Fraction) -> Iterator[Statement]:
    """At a kink f′ is an interval. Some choice in it makes ℓ + C* equal to λ(s) wherever W > 0.

    For each used action, one G must put every β(λ − ℓ) − G in the interval of f′(r), and be Eₛ ψ(r) for that choice.
    """
    channel, levels = optimal_channel(problem, generator, beta), optimum(problem, generator, beta).multipliers
    for ratios, losses in zip(zip(*channel.ratios, strict=True), zip(*problem.loss, strict=True), strict=True):
        if ratios[0] is not None:
            cells = [(r, beta * (number(level) - loss)) for r, level, loss in zip(ratios, levels, losses, strict=True)]
            least = maximum(*(gain - generator.derivative(r, "right") for r, gain in cells))
            yield least <= minimum(*(gain - generator.derivative(r, "left") for r, gain in cells if r > 0))
            yield channel.prior_mean([generator.f(r) - r * gain for r, gain in cells]) == 0


@claim("hedging:11", "hedging:25", expect="proved", generator=SMOOTH, r=POSITIVE, t=POSITIVE, G=REALS, examples=45)
def level_effective_loss_is_enough(generator: Generator, r: Term, t: Term, G: Term) -> Statement:
    """Among the actions that it uses, a channel that meets (11) is optimal.

    Where its ratio is r, (11) gives β(ℓ − λ) = −f′(r) − G. Let a rival have the ratio t there. The mean over s of the
    right side is G − G = 0, so the rival's βL + I is at least βEₛλ, which is the channel's own.
    """
    return t * named("β(ℓ − λ)", -generator.derivative(r) - G) + generator.f(t) >= generator.psi(r) - t * G


@claim("hedging:21", origin="reconstructed", expect="proved", beta=POSITIVE, level=REALS, loss=REALS, examples=30)
def kl_indifference_is_the_softmax(beta: Term, level: Term, loss: Term) -> Statement:
    """For KL, where G = 0, the ratio that meets (11) is exp(β(λ − ℓ))."""
    return loss + KL.derivative(exp(beta * (level - loss))) / beta == level


@claim("hedging:21", origin="reconstructed", only_tested=BY_SOLVER, examples=12, problem=PROBLEMS, beta=RATES)
def kl_optimum_tilts_its_marginal(problem: Decision, beta: Fraction) -> Iterator[Statement]:
    """For KL, the optimal W(a|s) is proportional to m(a)·exp(−βℓ(s,a))."""
    channel = optimal_channel(problem, KL, beta)
    for row, losses in zip(channel.rows, problem.loss, strict=True):
        tilted = [mass * exp(-beta * loss) for mass, loss in zip(channel.marginal, losses, strict=True)]
        yield from (entry == weight / total(tilted) for entry, weight in zip(row, tilted, strict=True))


@claim("hedging:section-3", only_tested=BY_SOLVER, examples=8, generator=GENERATORS, problem=PROBLEMS, beta=RATES)
def minimum_and_maximum_commute(generator: Generator, problem: Decision, beta: Fraction) -> Iterator[Statement]:
    """The least over channels and the greatest over covered C of ⟨ℓ + C⟩ may be taken in either order.

    With the channel first, the value is F, by (12). With C first it can only be less, but C = λ − ℓ holds every channel
    to Eₛλ = F, and it is covered: for each action, used or not, some μ has Eₛ f*(βC + μ) ≤ μ.
    """
    levels, shifts = optimum(problem, generator, beta).dual_point
    mean = Channel(problem.prior, [[1]] * len(problem.prior)).prior_mean
    excesses = [
        mean([generator.conjugate(level - beta * loss + shift) for level, loss in zip(levels, losses, strict=True)])
        - shift
        for losses, shift in zip(zip(*problem.loss, strict=True), shifts, strict=True)
    ]
    # The solver's λ is rounded. Lowering it by the largest excess makes C covered exactly.
    guaranteed = named("max min", (mean(levels) - maximum(*excesses)) / beta)
    yield abs(guaranteed - free_energy(problem, generator, beta)) < FIFTY_DIGITS


def _against_reference(
    generator: Generator, problem: Decision, beta: Fraction, rival: list[list[Fraction]], reference: list[Fraction]
) -> Statement:
    channel = Channel(problem.prior, rival)
    cost = named("Eₛ D_f(W‖q)", channel.prior_mean([generator.divergence(row, reference) for row in rival]))
    return free_energy(problem, generator, beta) <= named("L", channel.joint_mean(problem.loss)) + cost / beta


@claim(
    "hedging:2",
    "hedging:finding-d",
    only_tested=BY_SOLVER,
    examples=12,
    problem=PROBLEMS,
    beta=RATES,
    rival=RIVALS,
    reference=REFERENCES,
)
def kl_reference_may_be_free(
    problem: Decision, beta: Fraction, rival: list[list[Fraction]], reference: list[Fraction]
) -> Statement:
    """For KL, no reference q in place of the marginal gives less than F. Blahut–Arimoto rests on this."""
    return _against_reference(KL, problem, beta, rival, reference)


@claim(
    "hedging:2",
    "hedging:finding-d",
    expect="refuted",
    witness={
        "problem": hamming(Fraction(3, 10), Fraction(7, 10)),
        "beta": Fraction(3),
        "rival": ((Fraction(17, 32), Fraction(15, 32)), (Fraction(0), Fraction(1))),
        "reference": (Fraction(1, 4), Fraction(3, 4)),
    },
    problem=PROBLEMS,
    beta=RATES,
    rival=RIVALS,
    reference=REFERENCES,
)
def pearson_reference_may_be_free(
    problem: Decision, beta: Fraction, rival: list[list[Fraction]], reference: list[Fraction]
) -> Statement:
    """As for KL, no free reference q in place of the marginal gives less than F. Here the generator is Pearson.

    Beyond KL that is another problem. At the witness βF is 0.83702, and the free reference reaches 0.78177. The paper
    rightly uses the marginal.
    """
    return _against_reference(PEARSON, problem, beta, rival, reference)
