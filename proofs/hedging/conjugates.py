"""The conjugate that sympy derives for a named generator is the supremum that (6) asks for."""

import random
from fractions import Fraction
from typing import Any

from verify.proofs.hedging.forms import FORMS
from verify.proofs.hedging.generators import named_generators_meet_the_hypotheses
from verify.proofs.hedging.inputs import GENERATORS

from verify import NONNEGATIVE, REALS, Generator, Proof, Statement, Term, claim, exp, number
from verify.claims.model import as_a_tree
from verify.exact.trees import tree
from verify.kernel.meaning import holds
from verify.kernel.theorem import Theorem
from verify.lemmas.any_generator import bracketed, convex, either, in_the_reals
from verify.lemmas.conjugates import (
    Conjugated,
    conjugate_is_infinite_past_the_edge,
    conjugated,
    past_the_edge,
    tangent_bounds_the_conjugate,
)


def with_conjugate(generator: Generator) -> Conjugated:
    """A named generator with its derived f*. Up to f′(∞) the derived ratio attains the supremum."""
    f, edge, forms = convex(generator), generator.slope_at_infinity, FORMS[generator.name]

    def flag(y: Term) -> Term:
        if edge.infinite:
            return number(1)
        return either(y < edge if generator.conjugate(edge).infinite else y <= edge, 1, 0)

    def supremum(y: Term) -> Term:
        return either(flag(y) == 1, in_the_reals(generator.conjugate(y)), 0)

    def beating(y: Term, c: Term) -> Term:
        attained = in_the_reals(generator.ratio(y))
        if forms.at_the_edge is None:
            return attained
        return either(y < edge, attained, either(y == edge, forms.at_the_edge(c), past_the_edge(f, y, c)))

    return conjugated(f, supremum, flag, beating)


@as_a_tree
@claim(
    "hedging:6",
    "hedging:table-1",
    origin="reconstructed",
    expect="proved",
    generator=GENERATORS,
    r=NONNEGATIVE,
    y=REALS,
    c=REALS,
    examples=40,
)
def derived_conjugate_is_the_supremum(generator: Generator, r: Term, y: Term, c: Term) -> list[Statement]:
    """The derived f*(y) is the least bound on r·y − f(r), or infinite if there is none, at f′(∞) and past it too.

    No r exceeds it, which is Fenchel–Young, and every c below it is exceeded: short of f′(∞), at the derived ratio.
    So the named generators inherit the theorems that speak of a conjugate.
    """
    f = with_conjugate(generator)
    return [f.bounds(y, r), f.is_beaten(y, c)]


@derived_conjugate_is_the_supremum.example
def _(draw: random.Random, generator: Generator) -> dict[str, Any]:
    """Where f*(y) is finite, c is just below it."""
    y = Fraction(draw.randint(-14, 6), 4)
    supremum = generator.conjugate(y)
    return {"y": y, "c": draw.randint(0, 99) if supremum.infinite else supremum - Fraction(1, 1000)}


@derived_conjugate_is_the_supremum.proof
def _(proof: Proof, generator: Generator, r: Term, y: Term, c: Term) -> None:
    proof.by_name()
    f, edge, at_the_edge = with_conjugate(generator), generator.slope_at_infinity, FORMS[generator.name].at_the_edge
    goal = holds(tree(f.bounds(y, r) & f.is_beaten(y, c)))
    is_convex = proof.cite(named_generators_meet_the_hypotheses, generator=generator)
    if at_the_edge is None:
        proof.have(goal, *_at_the_derived_ratio(proof, generator, is_convex, r, y, c))
        return
    with proof.suppose(y < edge):
        proof.have(goal, *_at_the_derived_ratio(proof, generator, is_convex, r, y, c))
    within = proof.last
    with proof.suppose(y == edge):
        proof.have(
            goal, *[_at_the_edge(proof, f, is_convex, y, c, bracketed(at_the_edge(c)))] if generator.smooth else []
        )
    there = proof.last
    with proof.suppose(y > edge):
        with proof.given(is_convex):
            unbounded = proof.cite(conjugate_is_infinite_past_the_edge, f=f)
        proof.say("Past f′(∞) there is no bound", unbounded)
        proof.have(goal, unbounded)
    proof.have(goal, within, there, proof.last, only=True, cases=[y < edge, y > edge])


def _at_the_derived_ratio(
    proof: Proof, generator: Generator, is_convex: Theorem, r: Term, y: Term, c: Term
) -> list[Theorem]:
    """If f′(0) is −∞ the ratio is positive and has the slope y, and Fenchel–Young is the tangent there."""
    if not generator.slope_at_zero.infinite:
        return []
    f, ratio = with_conjugate(generator), in_the_reals(generator.ratio(y))
    if (edge := generator.slope_at_infinity).exact is None and not edge.infinite:  # it is a logarithm
        proof.know(proof.have(exp(2 * y) < exp(2 * edge)))
    positive = proof.have(ratio > 0)
    with proof.given(positive):
        slope = proof.have(f.slope(ratio) == y)
        proof.say("The derived ratio has the slope y")
        attained = proof.have(ratio * y - f(ratio) == f.conjugate(y))
        proof.say("It gives the derived value")
        with proof.given(is_convex, slope):
            tangent = proof.cite(tangent_bounds_the_conjugate, f=f, x=ratio)
        with proof.suppose(f.finite_at(r)):
            proof.add(r * y - f(r) <= f.conjugate(y), proof.use(tangent), attained)
        bounded = proof.last
    with proof.suppose(f.exceeds(y, c)):
        beaten = proof.add(c < ratio * y - f(ratio), proof.have(c < f.conjugate(y)), attained)
        proof.rewrite(proof.both(positive, beaten), ratio == f.beating(y, c))
    return [positive, bounded, proof.last]


def _at_the_edge(proof: Proof, f: Conjugated, is_convex: Theorem, y: Term, c: Term, r: Term) -> Theorem:
    """There r·y − f(r) is at least −ψ(r), as f′(r) ≤ y."""
    with proof.suppose(f.exceeds(y, c)):
        proof.know(proof.have(r > 0))
        with proof.given(is_convex):
            tangent = proof.use(f.tangents, r)
        steeper = proof.scale(proof.have(f.slope(r) <= f.limit, tangent), r)
        proof.both(proof.have(r > 0), proof.have(c < r * y - f(r), proof.have(c < -f.psi(r)), steeper))
    return proof.last
