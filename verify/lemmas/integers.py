"""The binomial and exponential series, and tilting: a part of a series is at most the whole, weighted in its favour."""

from typing import Any

from verify.claims.intervals import POSITIVE, REALS
from verify.claims.model import claim
from verify.claims.symbols import INTEGERS, functions, integers
from verify.claims.writing import Proof
from verify.exact.binders import Function, built, implies, indices
from verify.exact.functions import exp, log
from verify.exact.terms import Statement, Term
from verify.lemmas.steps import derivative, rises
from verify.notation.definitions import elementary
from verify.prover.core import logic
from verify.prover.methods.integers.telescoping import telescope


def binomial_term(n: Term, x: Term, y: Term, k: Term) -> Term:
    return built(lambda n, x, y, k: elementary.binomial(n, k) * x**k * y ** (n - k), n, x, y, k)


@claim(expect="proved", n=integers(0), x=REALS, y=REALS, examples=20)
def binomial_theorem(n: Term, x: Term, y: Term) -> Statement:
    """The binomial theorem, for any real x and y."""
    return indices(0, n).sum(lambda k: binomial_term(n, x, y, k)) == (x + y) ** n


@binomial_theorem.proof
def _(proof: Proof, n: Term, x: Term, y: Term) -> None:
    def whole(m: Term) -> Term:
        return indices(0, m).sum(lambda k: binomial_term(m, x, y, k))

    with proof.induction(lambda m: whole(m) == (x + y) ** m, 0) as (m, hypothesis):

        def carried(k: Term) -> Term:
            """Pascal's rule: what the row m + 1 takes, at k, from the term before it in the row m."""
            return k / (m + 1) * binomial_term(m + 1, x, y, k)

        proof.by_name()
        with proof.fix(indices(0, m)) as k:
            difference = binomial_term(m + 1, x, y, k) - (x + y) * binomial_term(m, x, y, k)
            proof.have(difference == carried(k) - carried(k + 1))
        pascal = proof.sum()
        telescoped = proof.use(telescope(), lambda k: -carried(k), 0, m)
        step = proof.have(whole(m + 1) == (x + y) * whole(m), pascal, telescoped)
        proof.rewrite(step, hypothesis, (x + y) * (x + y) ** m == (x + y) ** (m + 1))
    proof.use(proof.last, n)


def _is_favoured(n: Term, low: Term, high: Term, k: Term, t: Term) -> list[Statement]:
    """The part from low to high lies on the side of k on which t^(j − k) is at least 1."""
    return [low >= 0, low <= high, high <= n, (t - 1) * (low - k) >= 0, (t - 1) * (high - k) >= 0]


_TILT: dict[str, Any] = {"n": integers(0), "low": INTEGERS, "high": INTEGERS, "k": REALS, "t": POSITIVE}


@claim(expect="proved", where=_is_favoured, f=functions(), **_TILT, examples=20)
def tilting(f: Function, n: Term, low: Term, high: Term, k: Term, t: Term) -> Statement:
    """A part of a nonnegative series is at most the whole of it, with weights that are at least 1 on that part."""
    series = indices(0, n)
    tilted = series.sum(lambda j: f(j) * t ** (j - k))
    return implies(series.all(lambda j: f(j) >= 0), indices(low, high).sum(f) <= tilted)


@tilting.proof
def _(proof: Proof, f: Function, n: Term, low: Term, high: Term, k: Term, t: Term) -> None:
    def tilted(j: Term) -> Term:
        return f(j) * t ** (j - k)

    nonnegative = indices(0, n).all(lambda j: f(j) >= 0)
    with proof.suppose(nonnegative):
        proof.by_name()
        with proof.fix(indices(low, high)) as j:
            favoured = proof.have((j - k) * log(t) >= 0, cases=[t <= 1, t >= 1])
            weight = proof.have(t ** (j - k) >= 1, favoured, proof.law("exp_tangent", (j - k) * log(t)))
            proof.have(f(j) <= tilted(j), weight, proof.use(nonnegative, j))
        steps = [proof.sum()]
        for outside in (indices(0, low - 1), indices(high + 1, n)):
            with proof.fix(outside) as j:
                proof.have(tilted(j) >= 0, proof.use(nonnegative, j))
            steps.append(proof.sum())
        steps += [proof.law("sum_splits", 0, n, low - 1, tilted), proof.law("sum_splits", low, n, high, tilted)]
        proof.have(indices(low, high).sum(f) <= indices(0, n).sum(tilted), *steps)


@claim(expect="proved", where=_is_favoured, x=POSITIVE, y=POSITIVE, **_TILT, examples=20)
def binomial_tail(n: Term, x: Term, y: Term, low: Term, high: Term, k: Term, t: Term) -> Statement:
    """Chernoff's bound on a part of a binomial sum, at any tilt."""
    return indices(low, high).sum(lambda j: binomial_term(n, x, y, j)) <= (x * t + y) ** n / t**k


@binomial_tail.proof
def _(proof: Proof, n: Term, x: Term, y: Term, low: Term, high: Term, k: Term, t: Term) -> None:
    proof.by_name()
    part = proof.use(proof.cite(tilting, f=lambda j: binomial_term(n, x, y, j)))
    same = proof.sum_each(
        indices(0, n), lambda j: binomial_term(n, x, y, j) * t ** (j - k) == binomial_term(n, x * t, y, j) / t**k
    )
    whole = proof.parts(proof.cite(binomial_theorem, x=x * t))[-1]
    tail = indices(low, high).sum(lambda j: binomial_term(n, x, y, j))
    proof.have(tail <= (x * t + y) ** n / t**k, part, same, whole)


def exponential_term(x: Term, k: Term) -> Term:
    return built(lambda x, k: x**k / elementary.factorial(k), x, k)


@claim(expect="proved", n=integers(0), x=POSITIVE, examples=20)
def exponential_series(n: Term, x: Term) -> Statement:
    """No partial sum of the exponential series exceeds its limit."""
    return indices(0, n).sum(lambda k: exponential_term(x, k)) <= exp(x)


@exponential_series.proof
def _(proof: Proof, n: Term, x: Term) -> None:
    def partial(t: Term) -> Term:
        return indices(0, n).sum(lambda k: exponential_term(t, k))

    def deficit(t: Term) -> Term:
        return 1 - partial(t) * exp(-t)

    proof.by_name()
    # The deficit rises, and is nearly 0 near 0. There a power has no derivative by the rules, so start just beyond.
    with proof.fix(name="s") as start, proof.suppose(start > 0, start < 1, start <= x):
        with proof.fix(name="t") as t, proof.suppose(t > 0):
            smooth, calculated, slope = derivative(proof, deficit, t)
            telescoped = proof.have(slope * exp(t) == exponential_term(t, n))
            proof.both(smooth, logic.chained(proof.have(slope >= 0, telescoped), logic.symmetric(calculated)))
        rising = rises(proof, deficit, start, x, proof.last)
        geometric = proof.sum_each(indices(0, n), lambda k: exponential_term(start, k) <= start**k)
        bounded = proof.add(
            partial(start) <= 1 / (1 - start),
            geometric,
            proof.have(indices(0, n).sum(lambda k: start**k) <= 1 / (1 - start)),
        )
        damped = proof.scale(proof.have(exp(-start) <= 1), partial(start))
        proof.add(1 - deficit(x) <= 1 / (1 - start), rising, damped, bounded)
    nearly, excess = proof.last, -deficit(x)
    with proof.suppose(excess > 0):
        is_positive, start = proof.have(excess > 0), excess * x / ((1 + excess) * (1 + x))
        proof.calculate(excess <= 0, is_positive, proof.have(x > 0), proof.use(nearly, start))
    proof.have(partial(x) <= exp(x), proof.have(excess <= 0, proof.last, cases=[excess > 0]))


@claim(expect="proved", where=_is_favoured, x=POSITIVE, **_TILT, examples=20)
def poisson_tail(n: Term, x: Term, low: Term, high: Term, k: Term, t: Term) -> Statement:
    """Chernoff's bound on a part of the exponential series, at any tilt."""
    return indices(low, high).sum(lambda j: exponential_term(x, j)) <= exp(x * t) / t**k


@poisson_tail.proof
def _(proof: Proof, n: Term, x: Term, low: Term, high: Term, k: Term, t: Term) -> None:
    proof.by_name()
    part = proof.use(proof.cite(tilting, f=lambda j: exponential_term(x, j)))
    same = proof.sum_each(
        indices(0, n), lambda j: exponential_term(x, j) * t ** (j - k) == exponential_term(x * t, j) / t**k
    )
    whole = proof.scale(proof.parts(proof.cite(exponential_series, x=x * t))[-1], 1 / t**k)
    proof.have(indices(low, high).sum(lambda j: exponential_term(x, j)) <= exp(x * t) / t**k, part, same, whole)
