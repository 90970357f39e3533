"""§3 and A.5: from a tail bound under the product law to one under the joint law, equation (15)."""

from fractions import Fraction
from typing import Any

from verify.proofs.hedging.forms import FORMS
from verify.proofs.hedging.inputs import CHANNELS, GENERATORS, KINKED, SHARES, SLOPES, SMOOTH, WITH_FINITE_F0

from verify import (
    NONNEGATIVE,
    OPEN_UNIT,
    POSITIVE,
    REALS,
    UNIT,
    Channel,
    Generator,
    Statement,
    Term,
    claim,
    derivative,
    each,
    exp,
    generator,
    interval,
    minimum,
    named,
    number,
)

WITH_CLOSED_TAIL = each(it for it in GENERATORS.values if FORMS[it.name].upper_tail)
PROBABILITIES = each(map(Fraction, ["1e-300", "1/1000", "1/3", "1/2", "99/100"]))
BUDGETS = each(map(Fraction, ["1e-40", "1/200", "1/3", "4"]))


def tabulated_tail(generator: Generator, q: Term, info: Term) -> Term:
    formula = FORMS[generator.name].upper_tail
    assert formula is not None
    return named("tabulated", formula(q, info), q, info)


@claim(
    "hedging:15",
    "hedging:A.5",
    origin="reconstructed",
    only_tested="it follows at any size from data processing and the monotonicity of d_f, whose steps are proved",
    generator=GENERATORS,
    channel=CHANNELS,
    event=SHARES,
    slack=UNIT,
)
def tail_transfer(generator: Generator, channel: Channel, event: Any, slack: Term) -> Statement:
    """An event of product probability at most q̄ has joint probability P ≤ q̄ or d_f(P‖q̄) ≤ I."""
    joint, product = channel.joint_mean(event), channel.product_mean(lambda r, share: share, event)
    bound, information = product + slack * (1 - product), channel.information(generator)
    return (joint <= bound) | (generator.binary(joint, bound) <= information)


@claim("hedging:15", origin="reconstructed", expect="proved", generator=SMOOTH, p=OPEN_UNIT, q=OPEN_UNIT)
def binary_divergence_grows_with_distance(generator: Generator, p: Term, q: Term) -> list[Statement]:
    """d_f(p‖q) falls as q rises towards p, and rises as p moves away from q."""
    in_q, in_p = derivative(lambda t: generator.binary(p, t), q), derivative(lambda t: generator.binary(t, q), p)
    return [(p - q) * in_q <= 0, (p - q) * in_p >= 0]


@claim(
    "hedging:15",
    origin="reconstructed",
    expect="proved",
    where=lambda p, q, between: [q <= between, between <= p],
    generator=KINKED,
    p=UNIT,
    q=UNIT,
    between=UNIT,
    examples=60,
)
def kinked_binary_divergence_grows_with_distance(generator: Generator, p: Term, q: Term, between: Term) -> Statement:
    """With kinks too, moving either argument of d_f(p‖q) towards the other never raises it."""
    whole = generator.binary(p, q)
    return (generator.binary(p, between) <= whole) & (generator.binary(between, q) <= whole)


@claim(
    "hedging:15",
    "hedging:finding-e",
    expect="refuted",
    where=lambda q, bound: q <= bound,
    witness={"generator": generator("kl"), "p": 0, "q": 0, "bound": Fraction(1, 2)},
    generator=GENERATORS,
    p=UNIT,
    q=UNIT,
    bound=UNIT,
)
def tail_transfer_without_its_side_condition(generator: Generator, p: Term, q: Term, bound: Term) -> Statement:
    """Without the condition P ≥ q̄: d_f(P‖q̄) ≤ d_f(P‖q) whenever q ≤ q̄."""
    return generator.binary(p, bound) <= generator.binary(p, q)


@claim(
    "hedging:A.5",
    origin="reconstructed",
    expect="proved",
    where=lambda generator, q, p: [q < p, generator.binary(p, q) > 0],
    generator=WITH_CLOSED_TAIL,
    q=OPEN_UNIT,
    p=OPEN_UNIT,
)
def closed_tails_invert_the_binary_divergence(generator: Generator, q: Term, p: Term) -> Statement:
    """Each tabulated upper branch returns the P > q that it is given the divergence of."""
    return tabulated_tail(generator, q, generator.binary(p, q)) == p


@claim(
    "hedging:A.5",
    origin="reconstructed",
    expect="proved",
    where=lambda generator, q, info: info < generator.saturation(q),
    generator=WITH_CLOSED_TAIL,
    q=OPEN_UNIT,
    info=POSITIVE,
)
def derived_upper_tails_are_the_tabulated_ones(generator: Generator, q: Term, info: Term) -> Statement:
    """Below saturation, the upper branch that sympy derives is the tabulated one."""
    return named("derived", number(generator.tail_formula(q, info)), q, info) == tabulated_tail(generator, q, info)


@claim(
    "hedging:A.5",
    expect="proved",
    where=lambda generator, q, info: info < generator.saturation(q, lower=True),
    generator=WITH_CLOSED_TAIL,
    q=OPEN_UNIT,
    info=POSITIVE,
)
def derived_lower_tails_mirror_the_upper(generator: Generator, q: Term, info: Term) -> Statement:
    """Below saturation, the lower branch is the upper branch of the complementary event."""
    lower = named("derived", number(generator.tail_formula(q, info, lower=True)), q, info)
    return lower == 1 - tabulated_tail(generator, 1 - q, info)


@claim("hedging:A.5", expect="proved", generator=GENERATORS, q=OPEN_UNIT)
def saturation_points(generator: Generator, q: Term) -> list[Statement]:
    """The upper tail reaches 1, and the lower tail 0, at the tabulated information."""
    tabulated = FORMS[generator.name].saturation
    return [
        generator.saturation(q) == named("tabulated", tabulated(q), q),
        generator.saturation(q, lower=True) == named("tabulated", tabulated(1 - q), 1 - q),
    ]


@claim("hedging:A.5", expect="certified", generator=GENERATORS, q=PROBABILITIES, info=BUDGETS)
def tails_spend_the_information(generator: Generator, q: Fraction, info: Fraction) -> list[Statement]:
    """Closed form or root, each tail has d_f = I, or is at the end of [0, 1] with information to spare."""
    upper, lower = generator.tail(q, info), generator.tail(q, info, lower=True)
    return [
        upper == 1 if generator.binary(1, q) <= info else (upper > q) & (generator.binary(upper, q) == info),
        lower == 0 if generator.binary(0, q) <= info else (lower < q) & (generator.binary(lower, q) == info),
    ]


@claim(
    "hedging:A.5",
    expect="refuted",
    witness={"q": Fraction(1, 2), "info": 1},
    q=OPEN_UNIT,
    info=interval(0, 2),
)
def clipping_a_closed_form_is_sound(q: Term, info: Term) -> Statement:
    """Clipping Hellinger's closed form at 1 gives an upper tail. Past saturation the form turns back down."""
    hellinger = generator("hellinger")
    return hellinger.tail(q, info) <= minimum(1, tabulated_tail(hellinger, q, info))


@claim(
    "hedging:A.5",
    origin="reconstructed",
    expect="proved",
    where=lambda y, level: level <= y,
    generator=WITH_FINITE_F0,
    y=REALS,
    level=REALS,
)
def shifted_conjugate_is_a_markov_weight(generator: Generator, y: Term, level: Term) -> list[Statement]:
    """f* + f(0) is never negative and never falls, which is what Markov's inequality needs."""
    return [generator.conjugate(y) + generator.at_zero >= 0, generator.conjugate(level) <= generator.conjugate(y)]


@claim(
    "hedging:A.5",
    origin="reconstructed",
    where=lambda generator, level: level < generator.slope_at_infinity,
    only_tested="it is Markov's inequality for shifted_conjugate_is_a_markov_weight, which is proved",
    generator=WITH_FINITE_F0,
    channel=CHANNELS,
    y=SLOPES,
    level=interval(0, "1/2", "(]"),
)
def product_law_step(generator: Generator, channel: Channel, y: Any, level: Term) -> Statement:
    """Pr⊗(βC ≥ βu) ≤ (Φ + f(0))/(f*(βu) + f(0)), where Φ = E⊗ f*(βC)."""
    penalty = channel.product_mean(lambda r, it: generator.conjugate(it), y)
    return channel.product_mean(lambda r, it: int(bool(it >= level)), y) <= generator.product_tail(penalty, level)


@claim("hedging:A.5", origin="reconstructed", expect="proved", Phi=NONNEGATIVE, level=POSITIVE, examples=60)
def product_law_step_for_the_three_main_generators(Phi: Term, level: Term) -> list[Statement]:
    """That bound is (Φ+1)·exp(−βu) for KL, (Φ+1)/(1 + βu/2)² for Pearson, and (Φ+1)(1 − βu) for Hellinger if βu < 1."""
    below_one = level / (1 + level)
    return [
        generator("kl").product_tail(Phi, level) == (Phi + 1) * exp(-level),
        generator("pearson").product_tail(Phi, level) == (Phi + 1) / (1 + level / 2) ** 2,
        generator("hellinger").product_tail(Phi, below_one) == (Phi + 1) * (1 - below_one),
    ]
