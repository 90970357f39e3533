"""§3: the conjugate, and information as the price of an adversary, equations (6) to (8)."""

from typing import Any

from verify.proofs.hedging.inputs import (
    GENERATORS,
    KINKED,
    MATRICES,
    POSITIVE_CHANNELS,
    SLOPES,
    below_the_edge,
)

from verify import NONNEGATIVE, POSITIVE, REALS, Channel, Generator, Statement, Term, claim, derivative, each, named


@claim(
    "hedging:6",
    "hedging:9",
    expect="proved",
    where=lambda generator, r: [r != kink for kink in generator.kinks],
    generator=GENERATORS,
    r=POSITIVE,
)
def derived_slope_is_the_derivative(generator: Generator, r: Term) -> Statement:
    """Away from kinks, the f′ that sympy derives is the derivative of f, taken by another route."""
    return generator.derivative(r) == derivative(generator.f, r)


@claim("hedging:6", expect="proved", generator=GENERATORS, r=NONNEGATIVE, x=POSITIVE)
def generator_lies_above_its_tangents(generator: Generator, r: Term, x: Term) -> Statement:
    """f′(x) is a subgradient of f, at a kink too."""
    return generator.f(r) >= generator.f(x) + generator.derivative(x) * (r - x)


@claim("hedging:6", origin="reconstructed", expect="proved", generator=GENERATORS, r=POSITIVE, y=REALS)
def fenchel_young(generator: Generator, r: Term, y: Term) -> Statement:
    """Fenchel–Young: no r·y − f(r) exceeds f*(y)."""
    return r * y - generator.f(r) <= generator.conjugate(y)


@claim("hedging:6", origin="reconstructed", expect="proved", generator=GENERATORS, r=POSITIVE)
def biconjugate_is_the_generator(generator: Generator, r: Term) -> Statement:
    """f** = f: Fenchel–Young is an equality at y = f′(r)."""
    slope = generator.derivative(r)
    return r * slope - generator.conjugate(slope) == generator.f(r)


@claim(
    "hedging:6",
    expect="proved",
    generator=each(it for it in GENERATORS.values if not it.slope_at_zero.infinite),
    depth=NONNEGATIVE,
)
def conjugate_is_flat_below_the_first_slope(generator: Generator, depth: Term) -> Statement:
    """Below f′(0) the supremum is at r = 0, so f* is −f(0)."""
    return generator.conjugate(generator.slope_at_zero - depth) == -generator.f(0)


@claim(
    "hedging:6",
    expect="proved",
    where=lambda generator, y: [
        generator.derivative(generator.kinks[0], "left") <= y,
        y <= generator.derivative(generator.kinks[0], "right"),
    ],
    generator=KINKED,
    y=REALS,
    examples=40,
)
def conjugate_is_linear_at_a_kink(generator: Generator, y: Term) -> Statement:
    """Between the two slopes at a kink, the supremum is at the kink."""
    (kink,) = generator.kinks
    return generator.conjugate(y) == named("kink", kink) * y - generator.f(named("kink", kink))


@claim(
    "hedging:6",
    origin="reconstructed",
    expect="proved",
    where=below_the_edge,
    generator=GENERATORS,
    channel=POSITIVE_CHANNELS,
    y=SLOPES,
)
def divergence_is_the_best_penalised_perturbation(generator: Generator, channel: Channel, y: Any) -> list[Statement]:
    """For each stimulus, D_f(W‖m) is the largest E_W y − E_m f*(y), where y = βC. It is reached at y = f′(r)."""
    relations: list[Statement] = []
    for ratios, given in zip(channel.ratios, y, strict=True):
        divergence = channel.marginal_mean([generator.f(r) for r in ratios])
        gain, best_gain = (
            channel.marginal_mean([r * it - generator.conjugate(it) for r, it in zip(ratios, slopes, strict=True)])
            for slopes in (given, map(generator.derivative, ratios))
        )
        relations += [gain <= divergence, best_gain == divergence]
    return relations


@claim(
    "hedging:7",
    "hedging:8",
    origin="reconstructed",
    expect="proved",
    where=below_the_edge,
    generator=GENERATORS,
    channel=POSITIVE_CHANNELS,
    loss=MATRICES,
    y=SLOPES,
    beta=POSITIVE,
)
def free_energy_is_the_worst_effective_loss(
    generator: Generator, channel: Channel, loss: Any, y: Any, beta: Term
) -> list[Statement]:
    """L + I/β is the largest ⟨ℓ + C⟩ − E⊗ f*(βC)/β: an adversary adds C to the loss, and pays for it."""
    mean_loss, information = named("L", channel.joint_mean(loss)), channel.information(generator)

    def gain(slopes: Any) -> Term:
        return channel.product_mean(lambda r, it: r * it - generator.conjugate(it), slopes)

    effective_loss = channel.joint_mean(channel.cells(lambda r, cost, it: cost + it / beta, loss, y))
    penalty = channel.product_mean(lambda r, it: generator.conjugate(it), y)
    return [
        effective_loss - penalty / beta == mean_loss + gain(y) / beta,
        gain(y) <= information,
        gain(channel.cells(generator.derivative)) == information,
    ]
