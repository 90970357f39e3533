"""§3 and A.5: from a tail bound under the product law to one under the joint law, equation (15)."""

import random
from fractions import Fraction
from typing import Any

from verify.proofs.hedging import near_misses
from verify.proofs.hedging.divergences import cells_are_perspectives
from verify.proofs.hedging.duality import penalty, penalty_is_finite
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
    POSITIVE,
    REALS,
    UNIT,
    Generator,
    Statement,
    Term,
    claim,
    exp,
    generator,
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
    bound=REALS,
    examples=8,
)
def tail_transfer(
    f: Convex, S: Indices, A: Indices, p: Function, W: Function, event: Function, bound: Term
) -> Statement:
    """An event of product probability at most q̄ has joint probability P ≤ q̄ or d_f(P‖q̄) ≤ I. Here q̄ is `bound`.

    The proof needs f(1) = 0 so that d_f is not negative; a constant added to f would move both sides alike. No cell has
    joint mass without product mass, so f′(∞) never counts; the lemma on pooling, which allows such cells, asks for it.
    """
    channel = Joint(S, A, p, W)
    P, _ = _probabilities(channel, event)
    return (bound >= P) | (f.binary(P, bound) <= channel.information(f))


@tail_transfer.example
def _(draw: random.Random) -> dict[str, Any]:
    return {"bound": Fraction(draw.randint(1, 9), 10)}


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

    Only f* is used: what makes f a generator gives it its meaning. The proof needs f(0) to be finite to shift f* by it,
    Φ to be finite to apply Fenchel–Young in each cell, and the ratios in the supremum to be in the domain of f so that
    f* never falls.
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
