"""The bridge between the papers, for any levels.

The bridge is the hedging paper's tail transfer (15), with 𝒰 ⊗ P_F as the reference law. Under that law the query is
independent of S, and so V has the law π. V and the threshold U are in steps.
"""

from collections.abc import Callable

from verify.proofs.asf import near_misses
from verify.proofs.asf.chain import CHAINS, Chain, with_its_shares
from verify.proofs.asf.chain_steps import (
    law_sums_to_one,
    nonnegative_sum,
    pi_sums_to_one,
    queries_sum_to_one,
    share_of_the_vectors,
    shares_sum_to_one,
)
from verify.proofs.asf.master import SHARES
from verify.proofs.asf.notation import Vector, exchanged, summed

from verify import REALS, Function, Proof, Statement, Term, claim, named
from verify.claims.writing import in_reals
from verify.exact.binders import wrapped
from verify.exact.trees import tree
from verify.kernel.theorem import Theorem
from verify.lemmas.any_generator import ANY_GENERATOR, Convex, bracketed
from verify.lemmas.convexity import cite_finite, pooling, pooling_shares
from verify.lemmas.indicators import indicator

BRIDGE = ("asf:5.2", "hedging:15")


def blind_success(chain: Chain, pi: Vector, U: Term) -> Term:
    return named("π(V ≥ U)", chain.levels.sum(lambda v: indicator(v >= U) * pi(v)), latex=r"\pi(V \ge U)")


def budget(chain: Chain, f: Convex) -> Term:
    divergence = chain.over_cells(lambda t, r: f.perspective(chain.P(t, r), chain.reference(r)))
    return named("D_f(P‖𝒰⊗P_F)", divergence, latex=r"D_f(P \| \mathcal{U} \otimes P_F)")


@claim(
    *BRIDGE,
    expect="proved",
    examples=4,
    where=lambda chain, pi: chain.has_the_shares(pi),
    f=ANY_GENERATOR,
    chain=CHAINS,
    pi=SHARES,
    U=REALS,
)
def bridge(f: Convex, chain: Chain, pi: Function, U: Term) -> Statement:
    """For any generator and any levels, d_f(Pr(V ≥ u) ‖ π(V ≥ u)) ≤ D_f(P_SF ‖ 𝒰 ⊗ P_F). It needs no H(V|X).

    For KL the right side is I(S;F) + D_KL(𝒟‖𝒰).

    The proof uses that the entries are levels to split each cell in two. It cites the pooling lemma, which asks for
    f(1) = 0 and the bound f′(∞) on the slopes. Without any one of these we know no counterexample.
    """
    return f.binary(chain.success(U), blind_success(chain, pi, U)) <= budget(chain, f)


bridge.example(lambda draw: with_its_shares(draw) | {"U": draw.randint(1, 2)})
bridge.near_misses(near_misses.of_the_bridge)


@bridge.proof
def _(proof: Proof, f: Convex, chain: Chain, pi: Function, U: Term) -> None:
    proof.by_name()
    tau, F, g = chain.tau, chain.F, f.real
    success, blind = chain.success(U), blind_success(chain, pi, U)
    finite_budget = wrapped(in_reals(tree(budget(chain, f))))
    wholes = law_sums_to_one(proof, chain), pi_sums_to_one(proof, chain, pi)
    with proof.suppose(F.all(lambda r: tau.all(lambda t: f.is_finite(chain.P(t, r), chain.reference(r))))):
        reached = _pooled(proof, f, chain, pi, lambda v: indicator(v >= U))
        missed = _pooled(proof, f, chain, pi, lambda v: 1 - indicator(v >= U))
        for law, chance in ((chain.law, success), (pi, blind)):
            rest = chain.levels.sum(lambda v, law=law: bracketed(1 - indicator(v >= U)) * law(v))
            missed = proof.rewrite(missed, proof.add(rest == 1 - chance, *wholes))
        with proof.fix(F) as r, proof.fix(tau) as t:
            proof.scale(shares_sum_to_one(proof, chain, t, r), g.perspective(chain.P(t, r), chain.reference(r)))
        parts = proof.parts(reached), proof.parts(missed)
        bounded = proof.add(g.binary(success, blind) <= finite_budget, proof.sum(), parts[0][-1], parts[1][-1])
        proof.say(
            "Pooling the part of each cell (t, f) that reaches U, where under 𝒰 ⊗ P_F the level has the law π",
            parts[0][-1],
        )
        proof.say("Pooling the rest", parts[1][-1])
        proof.say("The two parts of a cell add up to it", bounded)
        proof.note(bounded, *parts[0], *parts[1])
        proof.have(
            [
                f.is_finite(success, blind),
                f.is_finite(1 - success, 1 - blind),
                g.binary(success, blind) <= finite_budget,
            ]
        )
    proof.note(proof.calculate(bridge.function(f, chain, pi, U), proof.last))


def _pooled(proof: Proof, f: Convex, chain: Chain, pi: Vector, event: Vector) -> Theorem:
    """Pool what each cell (t, f) sends to an event about V. The pool's masses are the event's under the law and π."""
    tau, F, P, g = chain.tau, chain.F, chain.P, f.real
    outcomes, cells = [chain.Omega, chain.levels], [F, tau]

    def sent(t: Term, r: Term) -> Term:
        return summed(outcomes, lambda x, v: event(v) * chain.share(t, r, x, v))

    def joint(r: Term) -> Term:
        return tau.sum(lambda t: sent(t, r) * P(t, r))

    def product(r: Term) -> Term:
        return tau.sum(lambda t: sent(t, r) * chain.reference(r))

    def cost(r: Term) -> Term:
        return tau.sum(lambda t: sent(t, r) * g.perspective(P(t, r), chain.reference(r)))

    with proof.fix(F) as r:
        resource = nonnegative_sum(proof, proof.have(tau.all(lambda t: P(t, r) >= 0)))
        with proof.fix(tau) as t:
            with proof.fix(chain.Omega) as x, proof.fix(chain.levels) as v:
                part = event(v) * chain.share(t, r, x, v)
                proof.calculate([part >= 0, part <= chain.share(t, r, x, v)], proof.have(chain.query(r, x) >= 0))
            facts = *map(proof.sum, proof.parts(proof.last)), shares_sum_to_one(proof, chain, t, r)
            ends = proof.add(sent(t, r) >= 0, *facts), proof.add(sent(t, r) <= 1, *facts)
            signs = [chain.reference(r) >= 0, sent(t, r) * P(t, r) >= 0, sent(t, r) * chain.reference(r) >= 0]
            proof.calculate(
                [*signs, sent(t, r) >= 0, sent(t, r) <= 1], *ends, resource, proof.have([P(t, r) >= 0, tau.size > 0])
            )
        references, *masses, above, below = proof.parts(proof.last)
        with proof.fix(tau) as t:
            proof.calculate([sent(t, r) >= 0, sent(t, r) <= 1], proof.use(above, t), proof.use(below, t))
        proof.note(proof.last, references)
        row = {"p": lambda t: P(t, r), "q": lambda _: chain.reference(r), "share": lambda t: sent(t, r)}
        pooled = cite_finite(proof, pooling_shares, S=tau, **row)
        proof.note(*(nonnegative_sum(proof, each) for each in masses), *proof.parts(pooled))
        proof.have(
            [
                joint(r) >= 0,
                product(r) >= 0,
                f.is_finite(joint(r), product(r)),
                g.perspective(joint(r), product(r)) <= cost(r),
            ]
        )
    joints, products, *finite, by_row = proof.parts(proof.last)
    with proof.fix(F) as r:
        proof.note(*(proof.use(each, r) for each in finite))
        proof.have(f.is_finite(joint(r), product(r)))
    proof.note(joints, products, proof.last)
    *finite, pooled = proof.parts(cite_finite(proof, pooling, S=F, p=joint, q=product))
    proof.note(
        *finite, proof.add(g.perspective(F.sum(joint), F.sum(product)) <= F.sum(cost), pooled, proof.sum(by_row))
    )
    pooled = proof.have(
        [f.is_finite(F.sum(joint), F.sum(product)), g.perspective(F.sum(joint), F.sum(product)) <= F.sum(cost)]
    )

    def swapped(mass: Callable[[Term, Term], Term]) -> Theorem:
        return exchanged(outcomes, cells, lambda x, v, r, t: event(v) * chain.share(t, r, x, v) * mass(t, r))

    by_level = exchanged([chain.Omega], [chain.levels], lambda x, v: event(v) * chain.outcome(x, v))
    seen = proof.add(
        F.sum(joint) == chain.levels.sum(lambda v: bracketed(event(v)) * chain.law(v)), swapped(P), by_level
    )
    blind = chain.levels.sum(lambda v: bracketed(event(v)) * pi(v))
    with proof.fix(chain.Omega) as x, proof.fix(chain.levels) as v:
        queried = F.sum(lambda r: chain.query(r, x) * chain.resource(r))
        proof.scale(share_of_the_vectors(proof, chain, pi, x, v), event(v) * queried)
    facts = proof.sum(), swapped(lambda _, r: chain.reference(r)), proof.scale(queries_sum_to_one(proof, chain), blind)
    return proof.rewrite(pooled, seen, proof.add(F.sum(product) == blind, *facts))
