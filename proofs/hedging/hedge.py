"""§3, A.1 and A.2: the hedge is the gradient of the information cost, and averages to it. (9), (10), (13), (14)."""

import random
from fractions import Fraction
from typing import Any

from verify.proofs.hedging import near_misses
from verify.proofs.hedging.inputs import GENERATORS
from verify.proofs.hedging.notation import CHANNEL, MATRIX, SMOOTH_GENERATOR, Joint, Matrix, called, of_channel

from verify import POSITIVE, REALS, Generator, Statement, Term, claim, generator, named, number, sqrt
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices, implies, wrapped
from verify.kernel.theorem import Theorem
from verify.lemmas.any_generator import ANY_GENERATOR, Convex, Vector, convex, derivative_at, either


@claim("hedging:10", origin="reconstructed", expect="proved", generator=GENERATORS, r=POSITIVE)
def correction_integrand(generator: Generator, r: Term) -> list[Statement]:
    """The marginal correction averages ψ(r) = f(r) − r·f′(r), which is −f*(f′(r))."""
    slope = generator.derivative(r)
    return [generator.psi(r) == generator.f(r) - r * slope, generator.psi(r) == -generator.conjugate(slope)]


def moved(channel: Joint, D: Matrix, t: Term) -> Joint:
    """W + t·D."""
    return channel.rival(lambda s, a: channel.W(s, a) + t * D(s, a), "_t")


def smooth_cell(f: Convex, channel: Joint, D: Matrix, t: Term, s: Term, a: Term) -> Term:
    """A cell of the information of W + t·D, if it has joint mass just when it has under W."""
    path = moved(channel, D, t)
    value = either(channel.p(s) * channel.W(s, a) == 0, f(0), f(path.W(s, a) / path.m(a)))
    return channel.p(s) * path.m(a) * value


def smooth_information(f: Convex, channel: Joint, D: Matrix, t: Term) -> Term:
    return channel.total(lambda s, a: smooth_cell(f, channel, D, t, s, a))


def first_variation(proof: Proof, f: Convex, channel: Joint, D: Matrix) -> Theorem:
    """At t = 0: that each smooth cell is differentiable, that so is their sum, its slope's formula, and its value.

    A cell varies by f′(r) through the channel, and by ψ(r) through the marginal. As δm = Eₛ δW, the second part adds up
    to G(a)·δW.
    """
    p, W, r, start = channel.p, channel.W, channel.r, moved(channel, D, number(0))

    def through_the_channel(s: Term, a: Term) -> Term:
        return p(s) * either(W(s, a) == 0, 0, f.slope(r(s, a))) * D(s, a)

    with channel.cell(proof) as (s, a):
        ratio = start.W(s, a) / start.m(a)
        with proof.suppose(p(s) * W(s, a) != 0):
            proof.know(proof.have([W(s, a) > 0, channel.m(a) > 0], cases=channel.zeros(s, a)))
            proof.both(proof.have(start.m(a) != 0), proof.use(proof.hypothesis(f.differentiable), ratio))
        smooth = proof.know(proof.last)
        proof.derivative(lambda t: smooth_cell(f, channel, D, t, s, a), 0)
        varied = wrapped(proof.parts(proof.last)[1].conclusion.args[1])
        through_the_marginal = p(s) * channel.prior_mean(lambda u: D(u, a)) * f.psi(r(s, a))
        cell = proof.have(varied == through_the_channel(s, a) + through_the_marginal, cases=channel.zeros(s, a))
        proof.say("A cell varies by f′(r) through the channel, and by ψ(r) through the marginal")
        proof.both(smooth, cell)
    smooth, cells = proof.parts(proof.last)
    with proof.given(smooth):
        slope = proof.derivative(lambda t: smooth_information(f, channel, D, t), 0)
    differentiable, formula = proof.parts(proof.last)
    value = channel.total(lambda s, a: through_the_channel(s, a) + p(s) * channel.correction(f, a) * D(s, a))
    collected = proof.have(slope == value, formula, proof.sum(cells), only=True)
    proof.say("The marginal's part adds up to G(a)")
    return proof.both(smooth, differentiable, formula, collected)


def _keeps_the_zeros(channel: Joint, D: Matrix) -> Statement:
    return channel.everywhere(lambda s, a: implies(channel.W(s, a) == 0, D(s, a) == 0))


def _keeps_the_support(channel: Joint, D: Matrix, t: Term) -> Statement:
    return channel.everywhere(lambda s, a: implies(channel.W(s, a) > 0, channel.W(s, a) + t * D(s, a) > 0))


@claim(
    "hedging:9",
    "hedging:10",
    "hedging:36",
    "hedging:37",
    "hedging:38",
    "hedging:A.1",
    origin="reconstructed",
    expect="proved",
    where=of_channel(lambda f, channel, D: [f.differentiable, channel.is_finite(f), _keeps_the_zeros(channel, D)]),
    f=SMOOTH_GENERATOR,
    **CHANNEL,
    D=MATRIX,
    beta=POSITIVE,
    t=REALS,
    examples=5,
)
def hedge_is_the_gradient_of_the_information_cost(
    f: Convex, S: Indices, A: Indices, p: Function, W: Function, D: Function, beta: Term, t: Term
) -> list[Statement]:
    """As the channel moves to W + t·D, I/β changes at the rate Σ p(s)·C*(s,a)·D(s,a), if f is differentiable.

    The zeros of W stay zeros: at one of them f′ may be infinite. For every t small enough to keep the other entries
    positive, the information I_t is J(t), a sum with no case that depends on t; and J is what is differentiated.

    Without a derivative, or at β = 0, the rate is undefined. The proof needs p ≥ 0 so that an unused action has no
    joint mass. What makes f a generator, and the sums to 1, only give the terms their meaning.
    """
    channel = Joint(S, A, p, W)
    hedge = channel.hedge(f, beta)
    rate = derivative_at(lambda u: called("J", smooth_information(f, channel, D, u), u), 0)
    is_smooth = moved(channel, D, t).information(f) == called("J", smooth_information(f, channel, D, t), t)
    return [
        implies(_keeps_the_support(channel, D, t), is_smooth),
        rate / beta == channel.total(lambda s, a: p(s) * hedge(s, a) * D(s, a)),
    ]


hedge_is_the_gradient_of_the_information_cost.near_misses(near_misses.of_the_gradient)


@hedge_is_the_gradient_of_the_information_cost.example
def _(draw: random.Random) -> dict[str, Any]:
    rows: Any = draw.choice(
        [[["1/3", "2/3"], ["3/4", "1/4"]], [[1, 0], ["1/5", "4/5"]], [["1/2", "1/2"], ["1/7", "6/7"]]]
    )
    change = [[draw.randint(-3, 3) * (mass != 0) for mass in row] for row in rows]
    return {"S": 2, "A": 2, "W": rows, "D": change, "t": Fraction(draw.randint(-4, 4), 100)}


def stays_finite(proof: Proof, f: Convex, channel: Joint, D: Matrix, t: Term, a: Term) -> Theorem:
    """An unused action stays unused, given that p·D is zero in its column."""
    path = moved(channel, D, t)
    with proof.suppose(channel.m(a) == 0):
        with proof.fix(channel.S) as s:
            below = channel.below_the_marginal(proof, s, a)
            proof.have(channel.p(s) * D(s, a) == 0, below, cases=channel.zeros(s, a))
        proof.have(path.m(a) == 0, proof.sum())
    return proof.last


@hedge_is_the_gradient_of_the_information_cost.proof
def _(
    proof: Proof, f: Convex, S: Indices, A: Indices, p: Function, W: Function, D: Function, beta: Term, t: Term
) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)
    path = moved(channel, D, t)
    with proof.suppose(_keeps_the_support(channel, D, t)):
        with channel.cell(proof) as (s, a):
            proof.have(path.W(s, a) >= 0, cases=[W(s, a) == 0])
        proof.know(proof.last)
        with proof.fix(A, name="a") as a:
            unused = stays_finite(proof, f, channel, D, t, a)
            with proof.fix(S, name="s") as s:
                below = path.below_the_marginal(proof, s, a)
                same = p(s) * path.m(a) * f(path.r(s, a)) == smooth_cell(f, channel, D, t, s, a)
                with proof.suppose(p(s) > 0, W(s, a) > 0):
                    proof.know(proof.have(path.W(s, a) > 0))
                    proof.have([path.W(s, a) > 0, path.m(a) > 0], below)
                positive = proof.last
                known = proof.have(
                    [p(s) >= 0, W(s, a) >= 0, implies(W(s, a) == 0, D(s, a) == 0), channel.cell_is_finite(f, s, a)]
                )
                cases = [p(s) == 0, W(s, a) == 0, channel.m(a) == 0, path.m(a) == 0]
                proof.have(
                    [implies(p(s) * W(s, a) != 0, path.m(a) != 0), path.cell_is_finite(f, s, a), same],
                    unused,
                    positive,
                    known,
                    only=True,
                    cases=cases,
                )
        defined, finite, cells = proof.parts(proof.last)
        proof.both(
            defined,
            proof.have(
                path.information(f) == smooth_information(f, channel, D, t), finite, proof.sum(cells), only=True
            ),
        )
        proof.say("No cell gains or loses its joint mass")
    is_smooth = proof.last
    variation = first_variation(proof, f, channel, D)
    zeros = channel.sum_cells(
        proof,
        lambda s, a: (
            p(s) * either(W(s, a) == 0, 0, f.slope(channel.r(s, a))) * D(s, a)
            == p(s) * f.slope(channel.r(s, a)) * D(s, a)
        ),
    )
    proof.know(is_smooth, variation, zeros)


@claim(
    "hedging:13",
    "hedging:27",
    "hedging:32",
    "hedging:33",
    "hedging:A.2",
    origin="reconstructed",
    expect="proved",
    where=of_channel(lambda f, channel: channel.is_finite(f)),
    f=ANY_GENERATOR,
    **CHANNEL,
    beta=POSITIVE,
    examples=8,
)
def average_hedge_with_zero_masses(
    f: Convex, S: Indices, A: Indices, p: Function, W: Function, beta: Term
) -> Statement:
    """The hedge, averaged over the joint law, costs I/β if I is finite; so the certificate L + ⟨C*⟩ is L + I/β.

    In learning from samples of size n, β is βn, and the certificate is the learning objective itself: (32) and (33).

    It is an identity of algebra, for any β but 0. What makes f a generator, p a prior, W a channel and I finite only
    gives the terms their meaning.
    """
    channel = Joint(S, A, p, W)
    return called("⟨C*⟩", channel.mean(channel.hedge(f, beta))) == channel.information(f.real) / beta


@average_hedge_with_zero_masses.proof
def _(proof: Proof, f: Convex, S: Indices, A: Indices, p: Function, W: Function, beta: Term) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)
    slopes = channel.change_of_law(proof, lambda s, a: f.slope(channel.r(s, a)))
    proof.say("In each cell p·W = p·m·r, also where a mass is zero")
    proof.have(channel.mean(channel.hedge(f, beta)) == channel.information(f.real) / beta, slopes)
    proof.say("G(a) has the weight m(a), so it adds the mean of ψ(r) under p·m; and r·f′(r) + ψ(r) is f(r)")


_MAIN_CORRECTIONS: dict[str, Vector] = {"kl": lambda r: r, "pearson": lambda r: r**2, "hellinger": sqrt}


@claim("hedging:14", origin="reconstructed", expect="proved", **CHANNEL, examples=3)
def corrections_of_the_three_main_generators(S: Indices, A: Indices, p: Function, W: Function) -> Statement:
    """For each action in use, G is 0 for KL, 1 − Eₛ r² for Pearson, and 1 − Eₛ √r for Hellinger."""
    channel = Joint(S, A, p, W)
    return A.all(lambda a: implies(channel.m(a) > 0, _main_corrections(channel, a)))


def _main_corrections(channel: Joint, a: Term) -> list[Statement]:
    kl, pearson, hellinger = (named(f"G_{name}", channel.correction(convex(name), a), a) for name in _MAIN_CORRECTIONS)
    squares, roots = (
        channel.prior_mean(lambda s: channel.r(s, a) ** 2),
        channel.prior_mean(lambda s: sqrt(channel.r(s, a))),
    )
    return [kl == 0, pearson == 1 - called("Eₛ r²", squares, a), hellinger == 1 - called("Eₛ √r", roots, a)]


@corrections_of_the_three_main_generators.proof
def _(proof: Proof, S: Indices, A: Indices, p: Function, W: Function) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)
    with proof.fix(A) as a, proof.suppose(channel.m(a) > 0):
        with proof.fix(S) as s:
            r = channel.r(s, a)
            psi = [p(s) * convex(name).psi(r) == p(s) * (1 - power(r)) for name, power in _MAIN_CORRECTIONS.items()]
            proof.both(
                *(proof.have(it, cases=[W(s, a) == 0]) for it in (p(s) * r == p(s) * W(s, a) / channel.m(a), *psi))
            )
        proof.have(_main_corrections(channel, a), *map(proof.sum, proof.parts(proof.last)))


@claim("hedging:A.1", "hedging:finding-b", origin="reconstructed", expect="refuted", witness={"r": 2}, r=POSITIVE)
def kl_bracket_cancels_identically(r: Term) -> Statement:
    """Read pointwise, "the bracket cancels identically" for KL would mean ψ(r) = 0. It cancels in the mean, (14)."""
    return generator("kl").psi(r) == 0
