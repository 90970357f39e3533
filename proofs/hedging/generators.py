"""§2: the named generators are generators, so they inherit the theorems about any f."""

from verify.proofs.hedging.inputs import GENERATORS, SMOOTH

from verify import (
    NONNEGATIVE,
    POSITIVE,
    Generator,
    Statement,
    Term,
    claim,
    generator,
    log,
    sqrt,
)
from verify.claims.model import as_a_tree
from verify.claims.writing import Proof
from verify.lemmas.any_generator import convex


@as_a_tree
@claim("hedging:4", "hedging:6", expect="proved", generator=GENERATORS)
def named_generators_meet_the_hypotheses(generator: Generator) -> list[Statement]:
    """Each named generator has f(1) = 0 and lies above its tangents, so it inherits every theorem for any convex f."""
    return convex(generator).conditions()


@named_generators_meet_the_hypotheses.proof
def _(proof: Proof, generator: Generator) -> None:
    proof.have(convex(generator).tangents)


@as_a_tree
@claim("hedging:4", "hedging:9", expect="proved", generator=SMOOTH)
def smooth_generators_are_differentiable(generator: Generator) -> Statement:
    """Each named generator with no kink is differentiable at every r > 0, so it inherits the gradient and (11) too."""
    return convex(generator).differentiable


@claim("hedging:4", origin="reconstructed", expect="proved", generator=GENERATORS, r=NONNEGATIVE)
def generator_is_in_canonical_form(generator: Generator, r: Term) -> list[Statement]:
    """Each generator is zero at r = 1 and nowhere negative."""
    return [generator.f(1) == 0, generator.f(r) >= 0]


@claim("hedging:4", origin="reconstructed", expect="proved", p=POSITIVE, q=POSITIVE, examples=40)
def divergences_have_their_usual_forms(p: Term, q: Term) -> list[Statement]:
    """Each term q·f(p/q) is that of the textbook KL, Pearson, Hellinger or total variation divergence.

    The multiples of p − q add up to zero over any two distributions.
    """
    return [
        generator("kl").divergence([p], [q]) == p * log(p / q) - (p - q),
        generator("pearson").divergence([p], [q]) == (p - q) ** 2 / q,
        generator("hellinger").divergence([p], [q]) == (sqrt(p) - sqrt(q)) ** 2,
        generator("total-variation").divergence([p], [q]) == abs(p - q) / 2,
    ]
