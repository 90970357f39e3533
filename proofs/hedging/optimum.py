"""The solver's optima against the objective (1)–(3) and the condition (11), and against a free reference."""

from collections.abc import Iterator
from fractions import Fraction

from hypothesis import strategies as st
from verify.proofs.hedging.inputs import GENERATORS, KINKED, weights
from verify.proofs.hedging.problems import (
    PROBLEMS,
    RATES,
    Decision,
    free_energy,
    hamming,
    optimal_channel,
    optimum,
)

from verify import (
    Channel,
    Generator,
    Statement,
    claim,
    generator,
    maximum,
    minimum,
    named,
    number,
    sampled,
)

PEARSON = generator("pearson")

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
    only_tested="it is about the solver, which takes numbers and not symbols; each answer has a certificate of its own",
    examples=8,
    generator=GENERATORS,
    problem=PROBLEMS,
    beta=RATES,
    rival=RIVALS,
)
def optimum_has_the_least_free_energy(
    generator: Generator, problem: Decision, beta: Fraction, rival: list[list[Fraction]]
) -> Iterator[Statement]:
    """The solver's F is L + I/β at its channel, with I taken against its own marginal, and no channel has less."""
    best, other = optimal_channel(problem, generator, beta), Channel(problem.prior, rival)
    least = free_energy(problem, generator, beta)
    yield least == best.joint_mean(problem.loss) + best.information(generator) / beta
    yield least <= other.joint_mean(problem.loss) + other.information(generator) / beta


@claim(
    "hedging:11",
    "hedging:25",
    origin="reconstructed",
    only_tested="choosing the slopes of all cells at once needs a separating hyperplane, which the kernel lacks",
    examples=20,
    generator=KINKED,
    problem=PROBLEMS,
    beta=RATES,
)
def effective_loss_is_level_at_kinks(generator: Generator, problem: Decision, beta: Fraction) -> Iterator[Statement]:
    """At a kink f′ is an interval. Some choice in it makes ℓ + C* equal to λ(s) wherever W > 0.

    For each used action, one G must put every β(λ − ℓ) − G in the interval of f′(r), and be Eₛ ψ(r) for that choice.
    It is tried on the solver's optima. The converse is proved for any generator, in level_effective_loss_is_enough.
    """
    channel, levels = optimal_channel(problem, generator, beta), optimum(problem, generator, beta).multipliers
    for ratios, losses in zip(zip(*channel.ratios, strict=True), zip(*problem.loss, strict=True), strict=True):
        if ratios[0] is not None:
            cells = [(r, beta * (number(level) - loss)) for r, level, loss in zip(ratios, levels, losses, strict=True)]
            least = maximum(*(gain - generator.derivative(r, "right") for r, gain in cells))
            yield least <= minimum(*(gain - generator.derivative(r, "left") for r, gain in cells if r > 0))
            yield channel.prior_mean([generator.f(r) - r * gain for r, gain in cells]) == 0


def _against_reference(
    generator: Generator, problem: Decision, beta: Fraction, rival: list[list[Fraction]], reference: list[Fraction]
) -> Statement:
    channel = Channel(problem.prior, rival)
    cost = named("Eₛ D_f(W‖q)", channel.prior_mean([generator.divergence(row, reference) for row in rival]))
    return free_energy(problem, generator, beta) <= named("L", channel.joint_mean(problem.loss)) + cost / beta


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
