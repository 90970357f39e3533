"""One inequality behind Theorems 5.2 and 5.3: the numerator is at least the mean of log 1/π(V).

π(v) is the share of the vectors that hold the level v at an element. On τ_k it is N(n−1, K−v)/N(n, K).
"""

import random
from typing import Any

from verify.proofs.asf import near_misses
from verify.proofs.asf.chain import CHAINS, Chain, with_its_shares
from verify.proofs.asf.chain_steps import (
    masses_are_nonnegative,
    nonnegative_sum,
    outcomes_are_nonnegative,
    outcomes_are_possible,
    queries_sum_to_one,
    share_of_the_vectors,
    shared_out,
    within_the_resource,
)
from verify.proofs.asf.notation import (
    Described,
    Vector,
    as_a_hypothesis,
    assumed,
    exchanged,
    has_a_value,
    summed,
    weighted,
    within_its_sum,
)

from verify import Function, Proof, Statement, Term, cases, claim, functions, implies, log, named
from verify.kernel.theorem import Theorem

SHARES = Described(
    functions(),
    "the share of tau that holds a level at an element. That τ_k has such shares is not checked by the kernel;"
    " tau_k_has_the_counts certifies it at small sizes",
)


@claim("asf:5.2", "asf:5.3", expect="proved", examples=4, chain=CHAINS)
def budget_is_a_divergence(chain: Chain) -> Statement:
    """I(S;F) + D_KL(𝒟‖𝒰) is the divergence of the joint law of S and F from 𝒰 ⊗ P_F."""
    joint = named("D(P‖𝒰⊗P_F)", chain.over_cells(chain.budget_cell), latex=r"D(P \| \mathcal{U} \otimes P_F)")
    return chain.budget == joint


@budget_is_a_divergence.proof
def _(proof: Proof, chain: Chain) -> None:
    proof.by_name()
    tau, F, P = chain.tau, chain.F, chain.P

    def from_uniform(t: Term) -> Term:
        return log(chain.prior(t) * tau.size)

    with proof.fix(F) as f, proof.fix(tau) as t:
        facts = (
            within_its_sum(proof, proof.have(F.all(lambda f: P(t, f) >= 0)), f),
            within_the_resource(proof, chain, t, f),
        )
        bounds = [P(t, f) >= 0, P(t, f) <= chain.prior(t), P(t, f) <= chain.resource(f), tau.size > 0]
        proof.calculate(bounds, *facts, proof.have([P(t, f) >= 0, tau.size > 0]))
    marginals = proof.last
    with proof.fix(F) as f, proof.fix(tau) as t:
        split = chain.information_cell(t, f) + P(t, f) * from_uniform(t)
        proof.calculate(chain.budget_cell(t, f) == split, proof.use(marginals, f, t), cases=[P(t, f) == 0])
        proof.say("The logarithm splits")
    by_cell = proof.last
    by_vector = proof.calculate(
        tau.all(lambda t: weighted(chain.prior(t), from_uniform(t)) == chain.prior(t) * from_uniform(t))
    )
    swapped = exchanged([F], [tau], lambda f, t: P(t, f) * from_uniform(t))
    equal = proof.add(
        chain.budget == chain.over_cells(chain.budget_cell), proof.sum(by_cell), proof.sum(by_vector), swapped
    )
    proof.say("Summing over the cells")
    for cell in (chain.information_cell, chain.budget_cell):
        proof.note(
            has_a_value(proof, [F, tau], lambda f, t, cell=cell: cell(t, f), lambda f, t: [proof.use(marginals, f, t)])
        )
    proof.note(equal)


def is_positive_if_found(chain: Chain, g: Any, x: Term, v: Term) -> Statement:
    return implies(chain.outcome(x, v) != 0, g(x, v) > 0)


def scores(chain: Chain, pi: Vector, g: Any) -> list[Statement]:
    """g(x, ·) has a mean of at most 1 under π, and is positive wherever the search can land."""
    Omega, levels = chain.Omega, chain.levels
    return [
        Omega.all(lambda x: levels.all(lambda v: g(x, v) >= 0)),
        Omega.all(lambda x: levels.all(lambda v: is_positive_if_found(chain, g, x, v))),
        Omega.all(lambda x: levels.sum(lambda v: pi(v) * g(x, v)) <= 1),
    ]


def mean_log(chain: Chain, g: Any) -> Term:
    mean = summed([chain.Omega, chain.levels], lambda x, v: weighted(chain.outcome(x, v), log(g(x, v))))
    return named("E log g(X, V)", mean, latex=r"\mathbb{E} \log g(X, V)")


@claim(
    "asf:5.2",
    "asf:5.3",
    expect="proved",
    examples=4,
    where=lambda chain, pi, g: [chain.has_the_shares(pi), *scores(chain, pi, g)],
    chain=CHAINS,
    pi=SHARES,
    g=functions(2),
)
def change_of_measure(chain: Chain, pi: Function, g: Function) -> Statement:
    """If g(x, V) has a mean of at most 1 for a blind search, then E log g(X, V) ≤ I(S;F) + D_KL(𝒟‖𝒰) for any search.

    This is Gibbs's inequality between the law of (S, F, X) and P_F·𝒰·query·g, whose total is at most 1.
    """
    return mean_log(chain, g) <= chain.budget


@change_of_measure.example
def _(draw: random.Random) -> dict[str, Any]:
    slope = draw.randint(1, 5)
    return with_its_shares(draw) | {"g": lambda x, v: (1 + slope * v) / (x + 3 * slope)}


@change_of_measure.proof
def _(proof: Proof, chain: Chain, pi: Function, g: Function) -> None:
    proof.by_name()
    Omega, F, P = chain.Omega, chain.F, chain.P
    *in_the_domain, budget = proof.parts(proof.cite(budget_is_a_divergence))

    def excess(t: Term, f: Term) -> Term:
        return chain.budget_cell(t, f) - P(t, f)

    def queried(x: Term) -> Term:
        return named("P_X", F.sum(lambda f: chain.query(f, x) * chain.resource(f)), x)

    with proof.fix(Omega) as x:
        with proof.fix(chain.levels) as v:
            positive = assumed(proof, scores(chain, pi, g)[1], x, v)
            by_cell = proof.sum(_gibbs_in_each_cell(proof, chain, x, v, g(x, v), positive))
            counted = proof.scale(share_of_the_vectors(proof, chain, pi, x, v), g(x, v) * queried(x))
            at_zero = proof.calculate(weighted(chain.outcome(x, v), log(g(x, v))) == chain.outcome(x, v) * log(g(x, v)))
            gained = chain.over_cells(lambda t, f: excess(t, f) * chain.share(t, f, x, v))
            bounded = weighted(chain.outcome(x, v), log(g(x, v))) <= gained + queried(x) * pi(v) * g(x, v)
            proof.add(bounded, by_cell, counted, at_zero)
            proof.say("By log y ≤ y − 1 in each cell (t, f), and the shares")
        by_level = proof.sum()
        blind = proof.scale(proof.have(chain.levels.sum(lambda v: pi(v) * g(x, v)) <= 1), queried(x))
        gained = chain.levels.sum(lambda v: chain.over_cells(lambda t, f: excess(t, f) * chain.share(t, f, x, v)))
        logs = chain.levels.sum(lambda v: weighted(chain.outcome(x, v), log(g(x, v))))
        proof.add(logs <= gained + queried(x), by_level, blind)
        proof.say("As g has a mean of at most 1")
    by_element = proof.sum()
    facts = (
        by_element,
        queries_sum_to_one(proof, chain),
        shared_out(proof, chain, excess),
        proof.have(chain.over_cells(P) == 1),
        budget,
    )
    bounded = proof.add(mean_log(chain, g) <= chain.budget, *facts)
    proof.say("Summing over Ω, where the masses 1 cancel")
    proof.note(*in_the_domain, bounded)


def _gibbs_in_each_cell(proof: Proof, chain: Chain, x: Term, v: Term, g: Term, positive: Theorem) -> Theorem:
    """log y ≤ y − 1 at y = g·𝒰·P_F/P, weighted by the mass of (t, f, x, v). Where g is 0, so is that mass."""
    masses = masses_are_nonnegative(proof, chain, x, v)
    with proof.fix(chain.F) as f:
        nonnegative_sum(proof, proof.use(masses, f))
    rows = proof.last
    with proof.fix(chain.F) as f, proof.fix(chain.tau) as t:
        p, share, r = chain.P(t, f), chain.share(t, f, x, v), chain.reference(f)
        facts = [
            proof.have([p >= 0, chain.query(f, x) >= 0, chain.tau.size > 0, g >= 0]),
            within_the_resource(proof, chain, t, f),
            within_its_sum(proof, proof.use(masses, f), t),
            within_its_sum(proof, rows, f),
            positive,
        ]
        gibbs = chain.budget_cell(t, f) - p + r * g - p * log(g) >= 0
        tangent = proof.law("exp_tangent", log(r * g / p))
        in_the_cell = proof.calculate(implies((p == 0) | (g > 0), gibbs), *facts[:2], tangent, cases=[p == 0, g > 0])
        weighed = p * share * log(g) <= share * (chain.budget_cell(t, f) - p + r * g)
        proof.calculate(weighed, *facts, in_the_cell, cases=[chain.s(t, x) == v, chain.query(f, x) == 0, p == 0, g > 0])
    return proof.last


def surprise(chain: Chain, pi: Vector, v: Term) -> Term:
    return weighted(chain.law(v), log(1 / pi(v)))


@claim(
    "asf:5.2",
    "asf:5.3",
    expect="proved",
    examples=4,
    where=lambda chain, pi: chain.has_the_shares(pi),
    chain=CHAINS,
    pi=SHARES,
)
def master_inequality(chain: Chain, pi: Function) -> Statement:
    """For any levels, prior, channel and search, I(S;F) + D_KL(𝒟‖𝒰) + H(V|X) ≥ Σᵥ Pr(V = v)·log 1/π(v).

    π(v) is the share of the vectors that hold the level v at an element. On τ_k it is N(n−1, K−v)/N(n, K).

    That P sums to 1 makes it a law, as the cited change_of_measure asks; both sides scale with P.
    """
    mean = named("E log 1/π(V)", chain.levels.sum(lambda v: surprise(chain, pi, v)), latex=r"\mathbb{E} \log 1/\pi(V)")
    return chain.numerator >= mean


master_inequality.example(with_its_shares)
master_inequality.near_misses(near_misses.of_the_master_inequality)


@master_inequality.proof
def _(proof: Proof, chain: Chain, pi: Function) -> None:
    proof.by_name()
    Omega, levels, J = chain.Omega, chain.levels, chain.outcome

    def g(x: Term, v: Term) -> Term:
        """Pr(V = v | X = x)/π(v)."""
        ratio = cases((J(x, v) == 0, lambda: 0), otherwise=lambda: J(x, v) / (chain.queried(x) * pi(v)))
        return named("g", ratio, x, v)

    nonnegative, possible = outcomes_are_nonnegative(proof, chain), outcomes_are_possible(proof, chain, pi)
    with proof.fix(Omega) as x, proof.fix(levels) as v:
        facts = (
            proof.use(nonnegative, x, v),
            proof.use(possible, x, v),
            within_its_sum(proof, proof.use(nonnegative, x), v),
        )
        steps = [
            g(x, v) >= 0,
            pi(v) * g(x, v) == J(x, v) / chain.queried(x),
            weighted(J(x, v), log(g(x, v))) == J(x, v) * log(1 / pi(v)) - chain.entropy_cell(x, v),
            (J(x, v) == 0) | ((J(x, v) > 0) & (chain.queried(x) > 0)),
        ]
        proof.calculate(steps, *facts, cases=[J(x, v) == 0])
    signs, masses, logs, ratios = proof.parts(proof.last)
    proof.say("Let g(x, v) be Pr(V = v | X = x)/π(v), or 0 where no query lands. Then", masses)
    with proof.fix(Omega) as x, proof.fix(levels) as v:
        as_a_hypothesis(
            proof, is_positive_if_found(chain, g, x, v), J(x, v), proof.use(ratios, x, v), proof.use(possible, x, v)
        )
    proof.note(signs, proof.last)
    with proof.fix(Omega) as x:
        mean = levels.sum(lambda v: pi(v) * g(x, v))
        whole = proof.add(mean == chain.queried(x) / chain.queried(x), proof.sum(proof.use(masses, x)))
        at_most_one = proof.calculate(mean <= 1, whole, cases=[chain.queried(x) == 0])
        proof.say("Summing over the levels")
        as_a_hypothesis(proof, mean <= 1, levels.sum(pi), at_most_one)
    proof.note(proof.last)
    *in_the_domain, gibbs = proof.parts(proof.cite(change_of_measure, g=g))
    proof.say("Gibbs's inequality")

    by_level = proof.calculate(levels.all(lambda v: surprise(chain, pi, v) == chain.law(v) * log(1 / pi(v))))
    swapped = exchanged([Omega], [levels], lambda x, v: J(x, v) * log(1 / pi(v)))
    mean = levels.sum(lambda v: surprise(chain, pi, v))
    bounded = proof.add(chain.numerator >= mean, gibbs, proof.sum(logs), swapped, proof.sum(by_level))
    proof.say("The left side is E log 1/π(V) − H(V|X), and so")

    proof.note(
        *in_the_domain, has_a_value(proof, [Omega, levels], chain.entropy_cell, lambda x, v: [proof.use(ratios, x, v)])
    )

    def occurs(v: Term) -> list[Theorem]:
        with proof.suppose(pi(v) <= 0):
            with proof.fix(Omega) as x:
                proof.calculate(J(x, v) == 0, proof.use(possible, x, v), proof.have(pi(v) <= 0))
            proof.add(chain.law(v) == 0, proof.sum())
        return [proof.last]

    proof.note(has_a_value(proof, [levels], lambda v: surprise(chain, pi, v), occurs))
    proof.note(bounded)
