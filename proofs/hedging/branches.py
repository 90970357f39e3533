"""A.5: the tail branches that invert d_f, in closed form or as roots, and where they saturate."""

from fractions import Fraction

from verify.proofs.hedging.forms import FORMS
from verify.proofs.hedging.inputs import GENERATORS

from verify import (
    OPEN_UNIT,
    POSITIVE,
    Generator,
    Statement,
    Term,
    claim,
    each,
    generator,
    interval,
    minimum,
    named,
    number,
    sqrt,
)
from verify.claims.writing import Proof
from verify.lemmas.any_generator import bracketed
from verify.prover.core import logic

WITH_CLOSED_TAIL = each(it for it in GENERATORS.values if FORMS[it.name].upper_tail)
PROBABILITIES = each(map(Fraction, ["1e-300", "1/1000", "1/3", "1/2", "99/100"]))
BUDGETS = each(map(Fraction, ["1e-40", "1/200", "1/3", "4"]))


def tabulated_tail(generator: Generator, q: Term, info: Term) -> Term:
    formula = FORMS[generator.name].upper_tail
    assert formula is not None
    return named("tabulated", formula(q, info), q, info)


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


@closed_tails_invert_the_binary_divergence.proof
def _(proof: Proof, generator: Generator, q: Term, p: Term) -> None:
    """Only Hellinger's needs help. With √p = sin α and √q = sin γ, 1 − I/2 is cos(α − γ)."""
    if generator.name != "hellinger":
        return
    proof.by_name()
    info, sine = bracketed(generator.binary(p, q)), sqrt(p) * sqrt(1 - q) - sqrt(q) * sqrt(1 - p)
    root, radicand = sine * sqrt(1 - q), (info - info**2 / 4) * (1 - q)
    positive = proof.scale(proof.have(sine >= 0), sqrt(1 - q))
    square = proof.have(radicand == root**2)
    with proof.fix(name="u") as u, proof.fix(name="v") as v, proof.suppose(v >= 0, u == v**2):
        proof.have([u >= 0, sqrt(u) == v])
    with proof.given(positive, square):
        nonnegative, is_the_root = proof.parts(proof.use(proof.last, radicand, root))
    proof.say("The root in the branch is √(1 − q) times the sine of the angle between the coins", is_the_root)
    plain = proof.have(((1 - info / 2) * sqrt(q) + bracketed(root)) ** 2 == p)
    proof.note(nonnegative, proof.rewrite(plain, logic.symmetric(is_the_root)))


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
