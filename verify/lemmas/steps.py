"""Steps that the proofs of several lemmas share."""

from collections.abc import Callable

from verify.claims.model import Claim
from verify.claims.shortcuts import conjuncts
from verify.claims.writing import Proof
from verify.exact.binders import wrapped
from verify.exact.terms import Operand, Term
from verify.kernel.syntax import ZERO
from verify.kernel.theorem import Theorem


def cited(proof: Proof, lemma: Claim, **values: Term) -> list[Theorem]:
    """A lemma's inequalities, without the signs that make its terms defined."""
    parts = conjuncts([proof.cite(lemma, **values)])
    return [it for it in parts if it.conclusion.op in ("le", "lt") and it.conclusion.args[0] is not ZERO]


def derivative(proof: Proof, function: Callable[[Term], Term], at: Term) -> tuple[Theorem, Theorem, Term]:
    """That the function is differentiable, that its slope has a formula, and the formula."""
    with proof.given():
        proof.derivative(function, at)
    smooth, calculated = proof.parts(proof.last)
    return smooth, calculated, wrapped(calculated.conclusion.args[1])


def rises(proof: Proof, function: Callable[[Term], Term], start: Operand, end: Term, slopes: Theorem) -> Theorem:
    """`slopes` says that, at each point in between, the function is differentiable and its slope is not negative."""
    premises = []
    for part, between in enumerate((lambda t: (t >= start, t <= end), lambda t: (t > start, t < end))):
        with proof.fix(name="t") as t, proof.suppose(*between(t)):
            proof.note(proof.parts(proof.use(slopes, t))[part])
        premises.append(proof.last)
    proof.note(*premises)
    return proof.law("rises", start, end, function)
