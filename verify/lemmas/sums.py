"""Sums over a set of any size: the inequalities of Jensen, of Cauchy and Schwarz, and the log-sum inequality."""

from verify.claims.domains import distributions
from verify.claims.intervals import NONNEGATIVE, POSITIVE, REALS
from verify.claims.model import as_a_tree, claim
from verify.claims.symbols import SETS, vectors
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices, built
from verify.exact.functions import exp, log, number
from verify.exact.terms import Operand, Statement, Term
from verify.kernel.meaning import value
from verify.notation.definitions import kl_cell

INFINITY = number("inf")
VECTORS, MASSES, LAWS = vectors(REALS, over="S"), vectors(NONNEGATIVE, over="S"), distributions(over="S")


def relative_entropy(p: Operand, q: Operand) -> Term:
    """p·log(p/q), which is 0 at p = 0, and otherwise ∞ at q = 0."""
    return built(kl_cell, p, q)


def finite(term: Term) -> Term:
    """The same number where the term is finite. Steps of a proof speak of this."""
    return built(lambda node: value(node).real, term)


@as_a_tree
@claim(expect="proved", p=NONNEGATIVE, q=NONNEGATIVE, ratio=POSITIVE, examples=20)
def relative_entropy_lies_above_its_tangents(p: Term, q: Term, ratio: Term) -> Statement:
    """p·log(p/q) ≥ p·log(ratio) + p − ratio·q, also where a mass is zero."""
    return relative_entropy(p, q) >= p * log(ratio) + p - ratio * q


@relative_entropy_lies_above_its_tangents.proof
def _(proof: Proof, p: Term, q: Term, ratio: Term) -> None:
    with proof.suppose(p > 0, q > 0):
        proof.scale(proof.have(log(ratio * q / p) <= ratio * q / p - 1), p)
        proof.say("The logarithm lies below its tangent at 1")
        proof.have(p * log(p / q) >= p * log(ratio) + p - ratio * q)
    proof.have(relative_entropy(p, q) >= p * log(ratio) + p - ratio * q, cases=[p == 0, q == 0])


def above_tangent(proof: Proof, p: Term, q: Term, ratio: Operand) -> None:
    """Cite that lemma for a cell that is finite."""
    cited = proof.cite(relative_entropy_lies_above_its_tangents, p=p, q=q, ratio=ratio)
    proof.use(proof.parts(cited)[-1])


@claim(expect="proved", S=SETS, a=MASSES, b=MASSES, examples=20)
def log_sum(S: Indices, a: Function, b: Function) -> Statement:
    """Σ a·log(a/b) ≥ (Σa)·log(Σa/Σb), with the usual conventions at zero masses."""
    return S.sum(lambda i: relative_entropy(a(i), b(i))) >= relative_entropy(S.sum(a), S.sum(b))


@log_sum.proof
def _(proof: Proof, S: Indices, a: Function, b: Function) -> None:
    A, B, divergence = S.sum(a), S.sum(b), S.sum(lambda i: relative_entropy(a(i), b(i)))
    pooled = (relative_entropy(A, B) < INFINITY) & (finite(relative_entropy(A, B)) <= finite(divergence))
    with proof.suppose(divergence < INFINITY):
        with proof.suppose(A <= 0):
            with proof.fix(S) as i:
                proof.have(a(i) == 0, proof.law("sum_exceeds_a_term", 1, S.size, a, i))
            proof.sum_each(S, lambda i: finite(relative_entropy(a(i), b(i))) == 0)
            proof.have(pooled)
        with proof.suppose(B <= 0):
            with proof.fix(S) as i:
                proof.have(b(i) == 0, proof.law("sum_exceeds_a_term", 1, S.size, b, i))
                proof.have(a(i) <= 0)
            proof.have(A <= 0, proof.sum())
        with proof.suppose(A > 0, B > 0):
            with proof.fix(S) as i:
                above_tangent(proof, a(i), b(i), A / B)
            proof.have(pooled, proof.sum())
        proof.have(pooled, cases=[A <= 0, B <= 0])


@claim(expect="proved", S=SETS, p=LAWS, x=VECTORS, examples=20)
def jensen_for_exp(S: Indices, p: Function, x: Function) -> Statement:
    """The exponential of a mean is at most the mean of the exponentials."""
    return exp(S.sum(lambda i: p(i) * x(i))) <= S.sum(lambda i: p(i) * exp(x(i)))


@jensen_for_exp.proof
def _(proof: Proof, S: Indices, p: Function, x: Function) -> None:
    mean = S.sum(lambda i: p(i) * x(i))
    with proof.fix(S) as i:
        proof.have(p(i) * exp(mean) * (1 + x(i) - mean) <= p(i) * exp(x(i)), proof.law("exp_tangent", x(i) - mean))
    proof.sum()


@claim(expect="proved", S=SETS, x=VECTORS, y=VECTORS, examples=20)
def cauchy_schwarz(S: Indices, x: Function, y: Function) -> Statement:
    """(Σxy)² ≤ Σx²·Σy²."""
    return S.sum(lambda i: x(i) * y(i)) ** 2 <= S.sum(lambda i: x(i) ** 2) * S.sum(lambda i: y(i) ** 2)


@cauchy_schwarz.proof
def _(proof: Proof, S: Indices, x: Function, y: Function) -> None:
    with proof.fix(S) as i, proof.fix(S) as j:
        proof.have((x(i) * y(j) - x(j) * y(i)) ** 2 >= 0)
    proof.sum()
