"""Hoeffding's lemma: a bounded vector has the moment generating function of a Gaussian at most."""

from verify.claims.intervals import REALS, UNIT
from verify.claims.model import claim
from verify.claims.symbols import SETS
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices
from verify.exact.functions import exp, log
from verify.exact.terms import Statement, Term
from verify.kernel.syntax import make
from verify.lemmas.sums import LAWS, VECTORS
from verify.prover.core import logic
from verify.prover.methods.analysis import order


@claim(expect="proved", y=UNIT, u=REALS, examples=20)
def exp_lies_below_its_chord(y: Term, u: Term) -> Statement:
    """exp(u·y) ≤ 1 − y + y·exp(u) for y from 0 to 1."""
    return exp(u * y) <= 1 - y + y * exp(u)


@exp_lies_below_its_chord.proof
def _(proof: Proof, y: Term, u: Term) -> None:
    tangents = [
        proof.scale(proof.law("exp_tangent", end - u * y), weight * exp(u * y)) for end, weight in ((0, 1 - y), (u, y))
    ]
    proof.have(exp(u * y) <= 1 - y + y * exp(u), *tangents)


@claim(expect="proved", y=UNIT, u=REALS, examples=20)
def hoeffding_for_a_coin(y: Term, u: Term) -> Statement:
    """Hoeffding's lemma for a coin with the bias y."""
    return 1 - y + y * exp(u) <= exp(y * u + u**2 / 8)


@hoeffding_for_a_coin.proof
def _(proof: Proof, y: Term, u: Term) -> None:
    proof.by_name()
    mixture = 1 - y + y * exp(u)
    logarithms = proof.have(log(mixture) <= y * u + u**2 / 8)
    raised = logic.sure(order.kept(proof.context, make("exp", logarithms.conclusion.args[0]), logarithms))
    proof.add(mixture <= exp(y * u + u**2 / 8), raised, proof.law("exp_of_log", mixture))


def _is_bounded(S: Indices, x: Function, a: Term, b: Term) -> Statement:
    return S.all(lambda i: (a <= x(i)) & (x(i) <= b))


@claim(expect="proved", S=SETS, p=LAWS, x=VECTORS, a=REALS, b=REALS, t=REALS, where=_is_bounded, examples=20)
def hoeffding(S: Indices, p: Function, x: Function, a: Term, b: Term, t: Term) -> Statement:
    """If x lies from a to b, the mean of exp(t·x) is at most exp(t·mean(x) + t²·(b − a)²/8)."""
    bound = exp(t * S.sum(lambda i: p(i) * x(i)) + t**2 * (b - a) ** 2 / 8)
    return S.sum(lambda i: p(i) * exp(t * x(i))) <= bound


@hoeffding.proof
def _(proof: Proof, S: Indices, p: Function, x: Function, a: Term, b: Term, t: Term) -> None:
    mean, generating, u = S.sum(lambda i: p(i) * x(i)), S.sum(lambda i: p(i) * exp(t * x(i))), t * (b - a)
    goal = generating <= exp(t * mean + t**2 * (b - a) ** 2 / 8)
    proof.by_name()
    above, below = (
        proof.sum_each(S, lambda i: p(i) * a <= p(i) * x(i)),
        proof.sum_each(S, lambda i: p(i) * x(i) <= p(i) * b),
    )
    above, below = proof.have(a <= mean, above), proof.have(mean <= b, below)
    with proof.suppose(b <= a):
        with proof.fix(S) as i:
            proof.have(p(i) * exp(t * x(i)) == p(i) * exp(t * a), proof.have(x(i) == a))
        proof.have(goal, proof.sum(), proof.have(mean == a, above, below), proof.have(b == a, above, below))
    degenerate = proof.last
    with proof.suppose(a < b):
        with proof.fix(S) as i:
            y = (x(i) - a) / (b - a)
            chord = proof.scale(proof.cite(exp_lies_below_its_chord, y=y, u=u), p(i) * exp(t * a))
            proof.have(p(i) * exp(t * x(i)) <= p(i) * exp(t * a) * (1 - y + y * exp(u)), chord)
        summed, y = proof.sum(), (mean - a) / (b - a)
        with proof.given(above, below):
            coin = proof.scale(proof.cite(hoeffding_for_a_coin, y=y, u=u), exp(t * a))
        proof.have(goal, summed, coin)
    proof.have(goal, degenerate, proof.last, cases=[a < b])
