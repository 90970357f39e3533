"""Stirling's formula, with Robbins's bounds on its error. The constant comes from Wallis's product."""

from verify.claims.intervals import POSITIVE
from verify.claims.model import claim
from verify.claims.symbols import integers
from verify.claims.writing import Proof
from verify.exact.binders import built, conjunction, is_integer
from verify.exact.functions import PI, log, number
from verify.exact.terms import Statement, Term
from verify.exact.trees import tree
from verify.kernel.syntax import make
from verify.lemmas.steps import cited
from verify.lemmas.wallis import central, wallis
from verify.notation.definitions import elementary
from verify.prover.core import logic
from verify.prover.core.atom_signs import logarithm_tangent
from verify.prover.methods.analysis import order


def _log_factorial(n: Term) -> Term:
    return log(built(elementary.factorial, n))


def _approximation(n: Term) -> Term:
    return (n + 1 / number(2)) * log(n) - n + log(2 * PI) / 2


def error(n: Term) -> Term:
    return _log_factorial(n) - _approximation(n)


def _later(m: Term, n: Term) -> Statement:
    return m <= n


@claim(expect="proved", m=integers(1), n=integers(1), where=_later, examples=20)
def error_falls(m: Term, n: Term) -> list[Statement]:
    """The error of Stirling's formula falls faster than 1/(12n + 1), and more slowly than 1/(12n)."""
    fall = error(m) - error(n)
    return [fall >= 1 / (12 * m + 1) - 1 / (12 * n + 1), fall <= 1 / (12 * m) - 1 / (12 * n)]


@error_falls.proof
def _(proof: Proof, m: Term, n: Term) -> None:
    proof.by_name()
    with proof.induction(lambda k: conjunction(error_falls.function(m, k)), m) as (k, hypothesis):
        step, is_positive = (k + 1 / number(2)) * log(1 + 1 / k) - 1, proof.have(k >= 1)
        facts = [
            proof.have(error(k) - error(k + 1) == step),
            proof.have(step >= 1 / (12 * k + 1) - 1 / (12 * (k + 1) + 1), is_positive, only=True),
            proof.have(step <= 1 / (12 * k) - 1 / (12 * (k + 1)), is_positive, only=True),
        ]
        proof.both(*(proof.add(it, *facts, *proof.parts(hypothesis)) for it in error_falls.function(m, k + 1)))
    proof.use(proof.last, n)


@claim(expect="proved", n=integers(4), examples=20)
def error_vanishes(n: Term) -> list[Statement]:
    """The error of Stirling's formula is within 2/n of 0."""
    return [error(n) >= -2 / n, error(n) <= 2 / n]


@error_vanishes.proof
def _(proof: Proof, n: Term) -> None:
    proof.by_name()
    product = PI * n * central(n) ** 2
    below, above = cited(proof, wallis, n=n)
    falls, slowly = cited(proof, error_falls, m=n, n=2 * n)
    same = proof.have(log(product) == 2 * error(2 * n) - 4 * error(n))
    logarithms = [
        logarithm_tangent(tree(product), proof.have(product > 0)),
        proof.have(log(1 - 2 / n) >= -4 / n),
        logic.sure(order.kept(proof.context, tree(log(1 - 2 / n)), below)),
    ]
    fall = error(n) - error(2 * n)
    bounded = proof.have(fall >= 0, falls), proof.have(fall <= 1 / n, slowly)
    proof.both(
        proof.add(error(n) >= -2 / n, same, logarithms[0], above, *bounded),
        proof.add(error(n) <= 2 / n, same, *logarithms[1:], *bounded),
    )


@claim(expect="proved", x=POSITIVE, n=integers(1), examples=20)
def archimedes(x: Term, n: Term) -> list[Statement]:
    """A positive number exceeds 3/m at an integer m beyond any other."""
    return [_beyond(x, n) >= n + 3, x > 3 / _beyond(x, n)]


def _beyond(x: Term, n: Term) -> Term:
    return n + 3 + built(lambda it: make("floor", it), 3 / x)


def _in_the_limit(proof: Proof, n: Term, excess: Term) -> None:
    """The excess is at most 3/m for every later m, and so it is not positive."""
    proof.by_name()
    with proof.fix(name="m") as m, proof.suppose(is_integer(m), m >= n + 3):
        falls, slowly = cited(proof, error_falls, m=n, n=m)
        below, above = cited(proof, error_vanishes, n=m)
        margins = [proof.have(it) for it in (1 / (12 * m + 1) <= 1 / m, 1 / (12 * m) >= 0, 1 / m >= 0)]
        proof.add(excess <= 3 / m, falls, slowly, below, above, *margins)
    bounded = proof.last
    with proof.suppose(excess > 0):
        late, exceeds = cited(proof, archimedes, x=excess, n=n)
        proof.note(late)
        proof.have(excess <= 0, exceeds, proof.use(bounded, _beyond(excess, n)))
    proof.have(excess <= 0, proof.last, cases=[excess > 0])


@claim(expect="proved", n=integers(1), examples=20)
def stirling_below(n: Term) -> Statement:
    """n! ≥ √(2πn)·(n/e)ⁿ·exp(1/(12n + 1)), in logarithms."""
    return _log_factorial(n) >= _approximation(n) + 1 / (12 * n + 1)


@stirling_below.proof
def _(proof: Proof, n: Term) -> None:
    _in_the_limit(proof, n, 1 / (12 * n + 1) - error(n))


@claim(expect="proved", n=integers(1), examples=20)
def stirling_above(n: Term) -> Statement:
    """n! ≤ √(2πn)·(n/e)ⁿ·exp(1/(12n)), in logarithms."""
    return _log_factorial(n) <= _approximation(n) + 1 / (12 * n)


@stirling_above.proof
def _(proof: Proof, n: Term) -> None:
    _in_the_limit(proof, n, error(n) - 1 / (12 * n))
