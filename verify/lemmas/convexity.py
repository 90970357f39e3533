"""What holds for every f-divergence, zero masses included: the tangent inequality, pooling and data processing.

A divergence may be infinite, so A ≤ B says: if B's cells are finite, then so are A's, and the numbers compare.
"""

from typing import Any

from verify.claims.domains import distributions
from verify.claims.intervals import NONNEGATIVE, POSITIVE, UNIT
from verify.claims.model import Claim, claim
from verify.claims.symbols import SETS, vectors
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices, implies
from verify.exact.terms import Statement, Term
from verify.kernel.theorem import Theorem
from verify.lemmas.any_generator import ANY_GENERATOR, Convex

MASSES = vectors(NONNEGATIVE, over="S")


def cite_finite(proof: Proof, lemma: Claim, **values: Any) -> Theorem:
    """Cite a lemma that speaks of finite cells, and show that they are finite here. What is left is about numbers."""
    cited = proof.cite(lemma, **values)
    return proof.use(proof.parts(cited)[-1] if cited.conclusion.op == "and" else cited)


@claim(expect="proved", f=ANY_GENERATOR, p=NONNEGATIVE, q=NONNEGATIVE, x=POSITIVE, examples=8)
def perspective_lies_above_its_tangents(f: Convex, p: Term, q: Term, x: Term) -> Statement:
    """q·f(p/q) ≥ ψ(x)·q + f′(x)·p for every x > 0, also where a mass is zero."""
    return f.perspective(p, q) >= f.psi(x) * q + f.slope(x) * p


@perspective_lies_above_its_tangents.proof
def _(proof: Proof, f: Convex, p: Term, q: Term, x: Term) -> None:
    at_x = proof.use(f.tangents, x)
    with proof.suppose(p > 0, q > 0):
        proof.use(proof.parts(at_x)[0], p / q)
        proof.have(f.real.perspective(p, q) >= f.psi(x) * q + f.slope(x) * p)


@claim(expect="proved", f=ANY_GENERATOR, p=NONNEGATIVE, q=NONNEGATIVE, c=POSITIVE, examples=8)
def perspective_is_homogeneous(f: Convex, p: Term, q: Term, c: Term) -> Statement:
    """Scaling both masses of a cell scales its term."""
    return f.perspective(c * p, c * q) == c * f.perspective(p, q)


@claim(expect="proved", f=ANY_GENERATOR, S=SETS, p=MASSES, q=MASSES, examples=8)
def pooling(f: Convex, S: Indices, p: Function, q: Function) -> Statement:
    """Pooling cells into one never raises a divergence. For KL this is the log-sum inequality."""
    return f.perspective(S.sum(p), S.sum(q)) <= f.divergence(S, p, q)


@pooling.proof
def _(proof: Proof, f: Convex, S: Indices, p: Function, q: Function) -> None:
    proof.by_name()
    P, Q, g = S.sum(p), S.sum(q), f.real
    pooled = f.is_finite(P, Q) & (g.perspective(P, Q) <= g.divergence(S, p, q))

    def on_an_edge(empty: Function, other: Function, constant: Term, finite: Statement) -> Theorem:
        """If one total is zero, every cell is on that edge, where φ is linear."""
        with proof.suppose(S.sum(empty) == 0):
            with proof.fix(S) as i:
                proof.have(empty(i) == 0, proof.law("sum_exceeds_a_term", 1, S.size, empty, i))
            proof.know(proof.last)
            linear = proof.sum_each(S, lambda i: g.perspective(p(i), q(i)) == constant * other(i))
            proof.say("Every cell is then on that edge, where φ is linear")
            with proof.suppose(~finite):
                proof.sum_each(S, lambda i: other(i) == 0)
            proof.have(pooled, linear, proof.last, cases=[finite])
        return proof.last

    with proof.suppose(S.all(lambda i: f.is_finite(p(i), q(i)))):
        with proof.suppose(P > 0, Q > 0):
            with proof.fix(S) as i:
                cite_finite(proof, perspective_lies_above_its_tangents, p=p(i), q=q(i), x=P / Q)
                proof.say("By the tangent at the pooled ratio")
            proof.have(pooled, proof.sum())
            proof.say("Summing")
        inside = proof.last
        edges = on_an_edge(p, q, f(0), f.finite_at_zero), on_an_edge(q, p, f.limit, f.bounded)
        proof.have(pooled, inside, *edges, cases=[P > 0, Q > 0])


@claim(expect="proved", f=ANY_GENERATOR, p=NONNEGATIVE, q=NONNEGATIVE, share=UNIT, examples=8)
def splitting_a_cell(f: Convex, p: Term, q: Term, share: Term) -> Statement:
    """A share of a finite cell is finite, and carries that share of its term."""
    part = f.real.perspective(share * p, share * q) == share * f.real.perspective(p, q)
    return implies(f.is_finite(p, q), [f.is_finite(share * p, share * q), part])


@claim(expect="proved", f=ANY_GENERATOR, S=SETS, p=MASSES, q=MASSES, share=vectors(UNIT, over="S"), examples=8)
def pooling_shares(f: Convex, S: Indices, p: Function, q: Function, share: Function) -> Statement:
    """Pool a share of each cell of a finite divergence. The pool's term is at most those shares of the cells' terms."""
    P, Q, g = S.sum(lambda i: share(i) * p(i)), S.sum(lambda i: share(i) * q(i)), f.real
    pooled = g.perspective(P, Q) <= S.sum(lambda i: share(i) * g.perspective(p(i), q(i)))
    return implies(S.all(lambda i: f.is_finite(p(i), q(i))), [f.is_finite(P, Q), pooled])


@pooling_shares.proof
def _(proof: Proof, f: Convex, S: Indices, p: Function, q: Function, share: Function) -> None:
    proof.by_name()
    with proof.suppose(S.all(lambda i: f.is_finite(p(i), q(i)))):
        with proof.fix(S) as i:
            cite_finite(proof, splitting_a_cell, p=p(i), q=q(i), share=share(i))
        *finite, scaled = proof.parts(proof.last)
        proof.know(*finite)
        pooled = cite_finite(proof, pooling, p=lambda i: share(i) * p(i), q=lambda i: share(i) * q(i))
        P, Q, g = S.sum(lambda i: share(i) * p(i)), S.sum(lambda i: share(i) * q(i)), f.real
        shares = S.sum(lambda i: share(i) * g.perspective(p(i), q(i)))
        proof.have([f.is_finite(P, Q), g.perspective(P, Q) <= shares], pooled, proof.sum(scaled))


LAWS = distributions(over="S")


@claim(expect="proved", f=ANY_GENERATOR, S=SETS, p=LAWS, q=LAWS, event=vectors(UNIT, over="S"), examples=8)
def data_processing_onto_an_event(f: Convex, S: Indices, p: Function, q: Function, event: Function) -> Statement:
    """An event's probabilities under two laws are no further apart than the laws. It may hold shares of outcomes."""
    P, Q = S.sum(lambda i: event(i) * p(i)), S.sum(lambda i: event(i) * q(i))
    return f.binary(P, Q) <= f.divergence(S, p, q)


@data_processing_onto_an_event.proof
def _(proof: Proof, f: Convex, S: Indices, p: Function, q: Function, event: Function) -> None:
    proof.by_name()
    P, Q, g = S.sum(lambda i: event(i) * p(i)), S.sum(lambda i: event(i) * q(i)), f.real
    with proof.suppose(S.all(lambda i: f.is_finite(p(i), q(i)))):
        inside = cite_finite(proof, pooling_shares, share=event)
        outside = cite_finite(proof, pooling_shares, share=lambda i: 1 - event(i))
        outside = proof.rewrite(
            outside, S.sum(lambda i: (1 - event(i)) * p(i)) == 1 - P, S.sum(lambda i: (1 - event(i)) * q(i)) == 1 - Q
        )
        proof.have(
            [f.is_finite(P, Q), f.is_finite(1 - P, 1 - Q), g.binary(P, Q) <= g.divergence(S, p, q)], inside, outside
        )


@claim(expect="proved", f=ANY_GENERATOR, S=SETS, p=LAWS, q=LAWS, examples=8)
def divergence_is_nonnegative(f: Convex, S: Indices, p: Function, q: Function) -> Statement:
    """No f-divergence between two laws is negative."""
    return f.divergence(S, p, q) >= 0


@divergence_is_nonnegative.proof
def _(proof: Proof, f: Convex, S: Indices, p: Function, q: Function) -> None:
    proof.by_name()
    with proof.suppose(S.all(lambda i: f.is_finite(p(i), q(i)))):
        with proof.fix(S) as i:
            cite_finite(proof, perspective_lies_above_its_tangents, p=p(i), q=q(i), x=1)
        proof.have(f.real.divergence(S, p, q) >= 0, proof.sum())


@claim(expect="proved", f=ANY_GENERATOR, p=NONNEGATIVE, q=NONNEGATIVE, share=UNIT, examples=8)
def mixing_the_masses(f: Convex, p: Term, q: Term, share: Term) -> Statement:
    """Move q towards p, so that a share of their difference is left. At most that share of the cell's term is left."""
    mixed, g = share * q + (1 - share) * p, f.real
    return implies(f.is_finite(p, q), [f.is_finite(p, mixed), g.perspective(p, mixed) <= share * g.perspective(p, q)])


@mixing_the_masses.proof
def _(proof: Proof, f: Convex, p: Term, q: Term, share: Term) -> None:
    proof.by_name()
    mixed, g = share * q + (1 - share) * p, f.real
    lowered = [f.is_finite(p, mixed), g.perspective(p, mixed) <= share * g.perspective(p, q)]
    with proof.suppose(f.is_finite(p, q)):
        with proof.suppose(p > 0, mixed > 0):
            x = p / mixed
            at_the_cell = cite_finite(proof, perspective_lies_above_its_tangents, x=x)
            at_one = proof.use(proof.parts(proof.use(f.tangents, x))[0], 1)
            weighted = proof.scale(at_the_cell, share), proof.scale(at_one, (1 - share) * p)
            proof.have(lowered, *weighted)
        proof.have(lowered, proof.last, cases=[p == 0, share == 1, q == 0, share == 0])


@claim(
    expect="proved",
    where=lambda q, bound, P: [q <= bound, bound <= P],
    f=ANY_GENERATOR,
    q=UNIT,
    bound=UNIT,
    P=UNIT,
    examples=8,
)
def binary_divergence_falls_towards_its_first_argument(f: Convex, q: Term, bound: Term, P: Term) -> Statement:
    """For q ≤ q̄ ≤ P, d_f(P‖q̄) ≤ d_f(P‖q): mixing both coins with the first moves q to q̄, and keeps P."""
    return f.binary(P, bound) <= f.binary(P, q)


@binary_divergence_falls_towards_its_first_argument.proof
def _(proof: Proof, f: Convex, q: Term, bound: Term, P: Term) -> None:
    proof.by_name()
    g, share = f.real, (P - bound) / (P - q)
    falls = [f.is_finite(P, bound), f.is_finite(1 - P, 1 - bound), g.binary(P, bound) <= g.binary(P, q)]
    with proof.suppose(f.is_finite(P, q) & f.is_finite(1 - P, 1 - q)):
        with proof.suppose(q < P):
            mixed, tangents = [], []
            for mass, old, new in ((P, q, bound), (1 - P, 1 - q, 1 - bound)):
                lowered = cite_finite(proof, mixing_the_masses, p=mass, q=old, share=share)
                mixed.append(proof.rewrite(lowered, share * old + (1 - share) * mass == new))
                proof.say("Mixing this outcome's masses", mixed[-1])
                tangents.append(cite_finite(proof, perspective_lies_above_its_tangents, p=mass, q=old, x=1))
            nonnegative = proof.have(g.binary(P, q) >= 0, *tangents)
            proof.say("By the tangent at 1")
            proof.have(falls, *mixed, proof.scale(nonnegative, 1 - share))
        apart = proof.last
        with proof.suppose(q >= P):
            proof.have(falls)
        proof.have(falls, apart, proof.last, cases=[q < P])


@claim(
    expect="proved",
    where=lambda f, r, x: [f.finite_at_zero, r <= x],
    f=ANY_GENERATOR,
    r=NONNEGATIVE,
    x=POSITIVE,
    examples=8,
)
def chord_from_zero(f: Convex, r: Term, x: Term) -> Statement:
    """Up to x, f rises from a finite f(0) no faster than f′(x)."""
    return f(r) <= f(0) + r * f.slope(x)


@chord_from_zero.proof
def _(proof: Proof, f: Convex, r: Term, x: Term) -> None:
    proof.by_name()
    with proof.suppose(r > 0, r < x):
        at_r, at_x = proof.use(f.tangents, r), proof.use(f.tangents, x)
        tangents = proof.use(proof.parts(at_r)[0], x), proof.use(proof.parts(at_x)[0], r)
        slopes = proof.have(f.slope(r) <= f.slope(x), proof.have((x - r) * (f.slope(x) - f.slope(r)) >= 0, *tangents))
        proof.have(f(r) <= f(0) + r * f.slope(x), at_r, proof.scale(slopes, r))
    proof.have(f(r) <= f(0) + r * f.slope(x), proof.last, proof.use(f.tangents, x), cases=[r > 0, r < x])
