"""Relative entropy on a set of any size, zero masses included. A divergence may be infinite."""

from verify.claims.intervals import NONNEGATIVE, POSITIVE, REALS
from verify.claims.model import as_a_tree, claim
from verify.claims.symbols import SETS
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices, notation
from verify.exact.functions import exp, log
from verify.exact.terms import Statement, Term
from verify.lemmas.sums import INFINITY, LAWS, VECTORS, above_tangent, finite, relative_entropy
from verify.notation import definitions


def divergence(S: Indices, p: Function, q: Function) -> Term:
    return notation(definitions.kl_divergence, p, q, S.low, S.high)


def total_variation(S: Indices, p: Function, q: Function) -> Term:
    return notation(definitions.total_variation, p, q, S.low, S.high)


@claim(expect="proved", S=SETS, p=LAWS, q=LAWS, examples=20)
def gibbs(S: Indices, p: Function, q: Function) -> Statement:
    """Relative entropy is never negative."""
    return divergence(S, p, q) >= 0


@gibbs.proof
def _(proof: Proof, S: Indices, p: Function, q: Function) -> None:
    with proof.suppose(divergence(S, p, q) < INFINITY):
        with proof.fix(S) as i:
            above_tangent(proof, p(i), q(i), 1)
        proof.have(finite(divergence(S, p, q)) >= 0, proof.sum())


@claim(expect="proved", r=POSITIVE, examples=20)
def relative_entropy_exceeds_a_quadratic(r: Term) -> Statement:
    """r·log r − r + 1 ≥ 3(r − 1)²/(2r + 4)."""
    return r * log(r) - r + 1 >= 3 * (r - 1) ** 2 / (2 * r + 4)


@as_a_tree
@claim(expect="proved", p=NONNEGATIVE, q=NONNEGATIVE, v=REALS, examples=20)
def pinsker_in_one_cell(p: Term, q: Term, v: Term) -> Statement:
    """p·log(p/q) − p + q ≥ 2v·|p − q| − 2v²·(p + 2q)/3 for every v, also where a mass is zero."""
    return relative_entropy(p, q) - p + q >= 2 * v * abs(p - q) - 2 * v**2 * (p + 2 * q) / 3


@pinsker_in_one_cell.proof
def _(proof: Proof, p: Term, q: Term, v: Term) -> None:
    line, quadratic = 2 * v * abs(p - q) - 2 * v**2 * (p + 2 * q) / 3, 3 * (p - q) ** 2 / (2 * p + 4 * q)
    with proof.suppose(p > 0, q > 0):
        proof.scale(proof.parts(proof.cite(relative_entropy_exceeds_a_quadratic, r=p / q))[-1], q)
        proof.have(quadratic >= line, cases=[p >= q])
        proof.have(p * log(p / q) - p + q >= line)


@claim(expect="proved", S=SETS, p=LAWS, q=LAWS, examples=20)
def pinsker(S: Indices, p: Function, q: Function) -> Statement:
    """KL(p‖q) ≥ 2·TV(p,q)²."""
    return divergence(S, p, q) >= 2 * total_variation(S, p, q) ** 2


@pinsker.proof
def _(proof: Proof, S: Indices, p: Function, q: Function) -> None:
    distance = total_variation(S, p, q)
    with proof.suppose(divergence(S, p, q) < INFINITY):
        with proof.fix(S) as i:
            proof.use(proof.parts(proof.cite(pinsker_in_one_cell, p=p(i), q=q(i), v=distance))[-1])
        proof.have(finite(divergence(S, p, q)) >= 2 * distance**2, proof.sum())


@claim(expect="proved", S=SETS, p=LAWS, q=LAWS, x=VECTORS, examples=20)
def donsker_varadhan(S: Indices, p: Function, q: Function, x: Function) -> Statement:
    """The mean of x under p is at most KL(p‖q) + log Σ q·exp(x)."""
    return S.sum(lambda i: p(i) * x(i)) <= divergence(S, p, q) + log(S.sum(lambda i: q(i) * exp(x(i))))


@donsker_varadhan.proof
def _(proof: Proof, S: Indices, p: Function, q: Function, x: Function) -> None:
    mean, partition = S.sum(lambda i: p(i) * x(i)), S.sum(lambda i: q(i) * exp(x(i)))
    proof.have(partition > 0)
    with proof.suppose(divergence(S, p, q) < INFINITY):
        with proof.fix(S) as i:
            above_tangent(proof, p(i), q(i), exp(x(i)) / partition)
            bound = p(i) * (x(i) - log(partition) + 1) - q(i) * exp(x(i)) / partition
            proof.have(finite(relative_entropy(p(i), q(i))) >= bound)
        proof.have(mean <= finite(divergence(S, p, q)) + log(partition), proof.sum())


@claim(expect="proved", S=SETS, p=LAWS, examples=20)
def uniform_law_has_most_entropy(S: Indices, p: Function) -> Statement:
    """H(p) is at most the logarithm of the number of outcomes."""
    return notation(definitions.entropy, p, S.low, S.high) <= log(S.size)
