"""§3 and A.5: from a tail bound under the product law to one under the joint law, equation (15)."""

from fractions import Fraction

from verify.proofs.hedging import near_misses
from verify.proofs.hedging.divergences import cells_are_perspectives
from verify.proofs.hedging.duality import penalty, penalty_is_finite
from verify.proofs.hedging.forms import FORMS
from verify.proofs.hedging.inputs import GENERATORS
from verify.proofs.hedging.notation import (
    CHANNEL,
    MATRIX,
    Joint,
    Matrix,
    called,
    of_channel,
)

from verify import (
    NONNEGATIVE,
    OPEN_UNIT,
    POSITIVE,
    REALS,
    UNIT,
    Generator,
    Statement,
    Term,
    claim,
    each,
    exp,
    generator,
    interval,
    minimum,
    named,
    number,
    sqrt,
    vectors,
)
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices, implies
from verify.kernel.theorem import Theorem
from verify.lemmas.any_generator import ANY_GENERATOR, Convex, bracketed, either
from verify.lemmas.conjugates import (
    WITH_CONJUGATE,
    Conjugated,
    conjugate_never_falls,
)
from verify.lemmas.convexity import (
    binary_divergence_falls_towards_its_first_argument,
    cite_finite,
    pooling,
    pooling_shares,
)
from verify.prover.core import logic

WITH_CLOSED_TAIL = each(it for it in GENERATORS.values if FORMS[it.name].upper_tail)
PROBABILITIES = each(map(Fraction, ["1e-300", "1/1000", "1/3", "1/2", "99/100"]))
BUDGETS = each(map(Fraction, ["1e-40", "1/200", "1/3", "4"]))


def tabulated_tail(generator: Generator, q: Term, info: Term) -> Term:
    formula = FORMS[generator.name].upper_tail
    assert formula is not None
    return named("tabulated", formula(q, info), q, info)


def _probabilities(channel: Joint, event: Matrix) -> tuple[Term, Term]:
    """An event's joint probability P and its product probability q. It may hold any share of a cell."""
    return called("P", channel.mean(event)), called("q", channel.product_mean(event))


@claim(
    "hedging:15",
    "hedging:A.5",
    origin="reconstructed",
    expect="proved",
    where=of_channel(lambda channel, event, bound: _probabilities(channel, event)[1] <= bound),
    f=ANY_GENERATOR,
    **CHANNEL,
    event=vectors(UNIT, over=("S", "A")),
    bound=UNIT,
    examples=8,
)
def tail_transfer(
    f: Convex, S: Indices, A: Indices, p: Function, W: Function, event: Function, bound: Term
) -> Statement:
    """An event of product probability at most q̄ has joint probability P ≤ q̄ or d_f(P‖q̄) ≤ I. Here q̄ is `bound`."""
    channel = Joint(S, A, p, W)
    P, _ = _probabilities(channel, event)
    return (bound >= P) | (f.binary(P, bound) <= channel.information(f))


tail_transfer.near_misses(near_misses.of_the_tail_transfer)


def _pooled(proof: Proof, f: Convex, channel: Joint, share: Matrix, P: Term, q: Term) -> Theorem:
    """Pool a share of each cell, first in each column and then across them, to the masses P and q."""
    S, A, p, W, m, g = channel.S, channel.A, channel.p, channel.W, channel.m, f.real

    def joint(a: Term) -> Term:
        return S.sum(lambda s: bracketed(share(s, a)) * bracketed(p(s) * W(s, a)))

    def product(a: Term) -> Term:
        return S.sum(lambda s: bracketed(share(s, a)) * bracketed(p(s) * m(a)))

    with proof.fix(A, name="a") as a:
        column = {"p": lambda s: p(s) * W(s, a), "q": lambda s: p(s) * m(a), "share": lambda s: share(s, a)}
        masses = (
            proof.sum_each(S, lambda s, mass=column[it]: bracketed(share(s, a)) * bracketed(mass(s)) >= 0)
            for it in "pq"
        )
        proof.both(
            proof.have([joint(a) >= 0, product(a) >= 0], *masses, only=True),
            cite_finite(proof, pooling_shares, **column),
        )
    signs, pooled = proof.parts(proof.last)
    *finite, columns = proof.parts(pooled)
    with proof.given(*proof.parts(signs), *finite):
        whole = cite_finite(proof, pooling, S=A, p=joint, q=product)
    *finite, whole = proof.parts(proof.rewrite(whole, A.sum(joint) == P, A.sum(product) == q))
    shares = channel.total(lambda s, a: share(s, a) * g.perspective(p(s) * W(s, a), p(s) * m(a)))
    return proof.both(*finite, proof.have(g.perspective(P, q) <= shares, whole, proof.sum(columns), only=True))


@tail_transfer.proof
def _(proof: Proof, f: Convex, S: Indices, A: Indices, p: Function, W: Function, event: Function, bound: Term) -> None:
    proof.by_name()
    channel, g = Joint(S, A, p, W), f.real
    (P, q), finite = _probabilities(channel, event), channel.is_finite(f)
    with proof.suppose(bound < P, finite):
        whole = proof.have(channel.mean(lambda s, a: 1) == 1), proof.have(channel.product_mean(lambda s, a: 1) == 1)
        *cells_finite, cells = cells_are_perspectives(proof, f, channel)
        with proof.given(*cells_finite, *whole):
            inside = _pooled(proof, f, channel, event, P, q)
            outside = _pooled(proof, f, channel, lambda s, a: 1 - event(s, a), 1 - P, 1 - q)
        parts = proof.parts(inside)[-1], proof.parts(outside)[-1]
        proof.say("Pooling the cells inside the event", parts[0])
        proof.say("Pooling those outside it", parts[1])
        processed = proof.have(g.binary(P, q) <= channel.information(g), *parts, proof.sum(cells), only=True)
        proof.say("Adding the two")
        at_most_one = proof.sum_each((A, S), lambda a, s: p(s) * W(s, a) * event(s, a) <= p(s) * W(s, a))
        with proof.given(
            proof.have(P <= 1, at_most_one, whole[0], only=True),
            proof.have(q >= 0),
            *proof.parts(inside)[:-1],
            *proof.parts(outside)[:-1],
        ):
            *still_finite, falls = proof.parts(
                cite_finite(proof, binary_divergence_falls_towards_its_first_argument, q=q, P=P)
            )
        proof.say("Moving q towards P only lowers the divergence", falls)
        proof.both(*still_finite, proof.have(g.binary(P, bound) <= channel.information(g), falls, processed, only=True))
    proof.have(
        (bound >= P) | (f.binary(P, bound) <= channel.information(f)), proof.last, only=True, cases=[bound >= P, finite]
    )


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


@claim(
    "hedging:A.5",
    origin="reconstructed",
    expect="proved",
    where=of_channel(lambda f, channel, y: [f.finite_at_zero, penalty_is_finite(f, channel, y)]),
    f=WITH_CONJUGATE,
    **CHANNEL,
    y=MATRIX,
    level=REALS,
    examples=8,
)
def product_law_step(
    f: Conjugated, S: Indices, A: Indices, p: Function, W: Function, y: Function, level: Term
) -> list[Statement]:
    """Pr⊗(βC ≥ βu)·(f*(βu) + f(0)) ≤ Φ + f(0), if f(0) and Φ = E⊗ f*(βC) are finite. Here βC is y, and βu the level.

    Where f*(βu) is infinite, the probability is 0.
    """
    channel, finite = Joint(S, A, p, W), f.conjugate_is_finite(level)
    probability = called("Pr⊗(y ≥ level)", channel.product_mean(lambda s, a: either(y(s, a) >= level, 1, 0)))
    markov = probability * (f.conjugate(level) + f(0)) <= penalty(f, channel, y) + f(0)
    return [implies(finite, markov), implies(~finite, probability == 0)]


product_law_step.near_misses(near_misses.of_the_product_law_step)


@product_law_step.proof
def _(proof: Proof, f: Conjugated, S: Indices, A: Indices, p: Function, W: Function, y: Function, level: Term) -> None:
    """Markov's inequality for f* + f(0), which is never negative and never falls."""
    proof.by_name()
    channel, finite = Joint(S, A, p, W), f.conjugate_is_finite(level)
    with channel.cell(proof) as (s, a):
        weight, reached = p(s) * channel.m(a), either(y(s, a) >= level, 1, 0)
        markov = weight * reached * (f.conjugate(level) + f(0)) <= weight * (f.conjugate(y(s, a)) + f(0))
        cell = [markov, implies(~finite, weight * reached == 0)]
        with proof.suppose(p(s) > 0, channel.m(a) > 0):
            proof.know(proof.have(f.conjugate_is_finite(y(s, a))))
            nonnegative = proof.scale(proof.use(f.fenchel_young, y(s, a), 0), weight)
            proof.say("By Fenchel–Young at r = 0")
            with proof.suppose(y(s, a) >= level):
                finite_too, rises = proof.parts(proof.cite(conjugate_never_falls, u=level, y=y(s, a)))
                proof.say("f* never falls", rises)
                proof.both(finite_too, proof.scale(rises, weight))
            proof.have(cell, proof.last, nonnegative, cases=[y(s, a) >= level])
        proof.have(cell, proof.last, cases=channel.zeros(s, a)[:2])
    weights, unreached = proof.parts(proof.last)
    with proof.suppose(~finite):
        proof.sum_each((A, S), lambda a, s: p(s) * channel.m(a) * either(y(s, a) >= level, 1, 0) == 0, unreached)
    never, markov_sum = proof.last, proof.sum(weights)
    proof.say("Summing gives Markov's inequality for f* + f(0)")
    proof.know(never, markov_sum, proof.have(channel.product_mean(lambda s, a: 1) == 1))


@claim("hedging:A.5", origin="reconstructed", expect="proved", Phi=NONNEGATIVE, level=POSITIVE, examples=60)
def product_law_step_for_the_three_main_generators(Phi: Term, level: Term) -> list[Statement]:
    """That bound is (Φ+1)·exp(−βu) for KL, (Φ+1)/(1 + βu/2)² for Pearson, and (Φ+1)(1 − βu) for Hellinger if βu < 1."""
    below_one = level / (1 + level)
    return [
        generator("kl").product_tail(Phi, level) == (Phi + 1) * exp(-level),
        generator("pearson").product_tail(Phi, level) == (Phi + 1) / (1 + level / 2) ** 2,
        generator("hellinger").product_tail(Phi, below_one) == (Phi + 1) * (1 - below_one),
    ]
