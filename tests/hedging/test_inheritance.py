"""A named generator inherits a theorem about any generator: the kernel accepts that it meets the hypotheses on f."""

import pytest
from verify.proofs.hedging import conjugates, generators

from verify import POSITIVE, claim, generator
from verify.claims.formal import as_lemma
from verify.claims.model import as_a_tree
from verify.exact.trees import tree
from verify.kernel.syntax import eq
from verify.lemmas import conjugates as lemmas
from verify.lemmas import convexity
from verify.lemmas.any_generator import ANY_GENERATOR, convex
from verify.prover.core import logic


def is_accepted(steps):
    """Whether the kernel accepts these steps, for any x > 0."""
    setting = as_a_tree(claim(x=POSITIVE)(lambda x: x > 0))
    setting.proof(steps)
    return as_lemma(setting, {}).theorem() is not None


@pytest.mark.parametrize("name", ["kl", "neyman", "total-variation"])
def test_it_is_a_generator(name):
    def steps(proof, x):
        proof.cite(generators.named_generators_meet_the_hypotheses, generator=generator(name))
        proof.cite(convexity.perspective_lies_above_its_tangents, f=name, p=x, q=0)

    assert is_accepted(steps)


def test_it_has_its_conjugate():
    def steps(proof, x):
        proof.cite(generators.named_generators_meet_the_hypotheses, generator=generator("kl"))
        with proof.fix(name="y") as y, proof.fix(name="c") as c, proof.fix(name="r") as r:
            proof.cite(conjugates.derived_conjugate_is_the_supremum, generator=generator("kl"), y=y, c=c, r=abs(r))
        proof.cite(lemmas.conjugate_never_falls, f=conjugates.with_conjugate(generator("kl")), u=0, y=x)

    assert is_accepted(steps)


@pytest.mark.parametrize("name", ["kl", "hellinger"])
def test_it_is_differentiable(name):
    def steps(proof):
        proof.cite(generators.named_generators_meet_the_hypotheses, generator=generator(name))
        with proof.fix(name="r") as r, proof.suppose(r > 0):
            proof.derivative(convex(name), r)
            differentiable, formula = proof.parts(proof.last)
            is_the_slope = proof.have(eq(formula.conclusion.args[1], tree(convex(name).slope(r))))
            proof.both(differentiable, logic.chained(formula, is_the_slope))
        proof.cite(claim(where=lambda f: f.differentiable, f=ANY_GENERATOR)(lambda f: f(1) == 0), f=name)

    assert is_accepted(steps)
