"""The frontier (16), its two curves (18), projections (19), and how the optimum moves with β (§5)."""

from collections.abc import Iterator
from itertools import pairwise

from verify.proofs.hedging.inputs import GENERATORS
from verify.proofs.hedging.problems import (
    DIGITS,
    FIFTY_DIGITS,
    UNEVEN,
    UNEVEN_BETA,
    free_energy,
    optimal_channel,
    optimum,
)

from verify import (
    NONNEGATIVE,
    POSITIVE,
    REALS,
    Generator,
    Problem,
    Proof,
    Statement,
    Term,
    claim,
    each,
    frontier,
    generator,
    named,
    number,
)


@claim(
    "hedging:16",
    origin="reconstructed",
    expect="proved",
    where=lambda beta, L, R, rival_L, rival_I: [L + R / beta <= rival_L + rival_I / beta, rival_I <= R],
    beta=POSITIVE,
    L=REALS,
    R=NONNEGATIVE,
    rival_L=REALS,
    rival_I=NONNEGATIVE,
    examples=10,
)
def optimum_lies_on_the_frontier(beta: Term, L: Term, R: Term, rival_L: Term, rival_I: Term) -> Statement:
    """If the optimum at β has the information R, no channel with I ≤ R has less loss."""
    return rival_L >= L


@claim("hedging:16", origin="reconstructed", expect="certified", generator=each(map(generator, ["kl", "pearson"])))
def frontier_is_the_same_both_ways(generator: Generator) -> Iterator[Statement]:
    """Asked for the information of the optimum at β = 3, the frontier gives its loss, and the other way round.

    Each is asked to 60 digits and agrees to 50, on one problem of 3 × 3.
    """
    solution = optimum(UNEVEN, generator, UNEVEN_BETA)
    traced = frontier(Problem(*UNEVEN), generator, points=2, beta_min=1, beta_max=2, transitions=False)
    loss = traced.least_loss(solution.information.text(), DIGITS).loss
    information = traced.least_information(solution.loss.text(), DIGITS).information
    yield abs(named("least L", number(loss)) - named("L", solution.loss)) < FIFTY_DIGITS
    yield abs(named("least I", number(information)) - named("I", solution.information)) < FIFTY_DIGITS


@claim(
    "hedging:section-5",
    "hedging:18",
    origin="reconstructed",
    expect="proved",
    where=lambda b1, b2, L1, L2, I1, I2: [b1 < b2, L1 + I1 / b1 <= L2 + I2 / b1, L2 + I2 / b2 <= L1 + I1 / b2],
    b1=POSITIVE,
    b2=POSITIVE,
    L1=REALS,
    L2=REALS,
    I1=NONNEGATIVE,
    I2=NONNEGATIVE,
    examples=10,
)
def optimum_moves_one_way(b1: Term, b2: Term, L1: Term, L2: Term, I1: Term, I2: Term) -> list[Statement]:
    """As β grows, I never falls, and neither L nor the certificate ever rises.

    All that is used is that each optimum is as good as the other at its own β, so this holds for every generator.
    """
    return [I1 <= I2, L2 <= L1, L2 + I2 / b2 <= L1 + I1 / b1]


@optimum_moves_one_way.proof
def _(proof: Proof, b1: Term, b2: Term, L1: Term, L2: Term, I1: Term, I2: Term) -> None:
    saving = proof.have(1 / b1 - 1 / b2 > 0)
    added = proof.have((I2 - I1) * (1 / b1 - 1 / b2) >= 0)
    proof.say("Adding the two hypotheses")
    more = proof.have(I1 <= I2, added, saving, proof.have([b1 > 0, b2 > 0]), only=True)
    proof.say("As b1 < b2")
    proof.scale(more, 1 / b2)
    proof.scale(proof.have(I1 >= 0), 1 / b1 - 1 / b2)


@claim("hedging:section-5", "hedging:18", origin="reconstructed", expect="certified", generator=GENERATORS)
def solved_curves_move_one_way(generator: Generator) -> Iterator[Statement]:
    """The solver's optima at β = 1, 2 and 3 are in that order on both curves, on one problem of 3 × 3."""
    for low, high in pairwise(optimum(UNEVEN, generator, UNEVEN_BETA * k / 3) for k in (1, 2, 3)):
        yield number(low.information) <= high.information
        yield number(high.loss) <= low.loss
        yield number(high.free_energy) <= low.free_energy


@claim(
    "hedging:19",
    origin="reconstructed",
    expect="certified",
    where=lambda native, plane: native != plane,
    native=GENERATORS,
    plane=GENERATORS,
)
def projection_is_never_below_the_planes_frontier(native: Generator, plane: Generator) -> Statement:
    """An optimum of f, with its information recomputed by g, lies on or above a tangent of g's own frontier.

    The tangent is that of the same β = 3, on one problem of 3 × 3.
    """
    channel = optimal_channel(UNEVEN, native, UNEVEN_BETA)
    projected = named("L", channel.joint_mean(UNEVEN.loss)) + channel.information(plane) / UNEVEN_BETA
    return projected >= free_energy(UNEVEN, plane, UNEVEN_BETA)
