"""The bridge between the papers, and the sharp bounds on success and on the mean. They hold for any levels.

The bridge is the hedging paper's tail transfer (15), with 𝒰 ⊗ P_F as the reference law. Under that law the query is
independent of S, and so V has the law π. V and the threshold U are in steps.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from verify.proofs.asf import near_misses
from verify.proofs.asf.chain import (
    CHAINS,
    Chain,
    law_sums_to_one,
    nonnegative_sum,
    pi_sums_to_one,
    queries_sum_to_one,
    share_is_nonnegative,
    share_of_the_vectors,
    shares_sum_to_one,
    with_its_shares,
)
from verify.proofs.asf.master import SHARES, change_of_measure, is_positive_if_found
from verify.proofs.asf.notation import Vector, as_a_hypothesis, exchanged, has_a_value, indicator, summed, weighted

from verify import OPEN_UNIT, POSITIVE, REALS, Function, Proof, Statement, Term, claim, exp, implies, log, named
from verify.claims.writing import in_reals
from verify.exact.binders import wrapped
from verify.exact.trees import tree
from verify.kernel.meaning import holds
from verify.kernel.theorem import Theorem
from verify.lemmas.any_generator import ANY_GENERATOR, Convex, bracketed
from verify.lemmas.convexity import cite_finite, pooling, pooling_shares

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


@claim(
    *BRIDGE,
    expect="proved",
    examples=4,
    where=lambda chain, pi, U, b: [chain.has_the_shares(pi), *past_the_budget(chain, pi, U, b)],
    chain=CHAINS,
    pi=SHARES,
    U=REALS,
    b=OPEN_UNIT,
)
def sharp_success_bound(chain: Chain, pi: Function, U: Term, b: Term) -> Statement:
    """For any levels, Pr(V ≥ u) ≤ b if 0 < π(V ≥ u) < b < 1 and d_KL(b ‖ π(V ≥ u)) ≥ I(S;F) + D_KL(𝒟‖𝒰).

    This is the bridge for KL, solved for the probability. The least such b is the sharp bound.
    """
    return chain.success(U) <= b


def past_the_budget(chain: Chain, pi: Vector, U: Term, b: Term) -> list[Statement]:
    blind = blind_success(chain, pi, U)
    divergence = b * log(b / blind) + (1 - b) * log((1 - b) / (1 - blind))
    return [blind > 0, blind < b, chain.budget <= named("d_KL", divergence, b, blind)]


sharp_success_bound.example(lambda draw: with_its_shares(draw) | {"U": 2, "b": 1 - Fraction(1, draw.randint(9, 99))})


@sharp_success_bound.proof
def _(proof: Proof, chain: Chain, pi: Function, U: Term, b: Term) -> None:
    proof.by_name()
    success, blind = chain.success(U), blind_success(chain, pi, U)
    raised, lowered = b / blind, (1 - b) / (1 - blind)
    *between, beyond = map(proof.have, past_the_budget(chain, pi, U, b))
    signs = proof.calculate([blind > 0, blind < b, b < 1], *between, proof.have(b < 1))

    def on_the_event(v: Term, inside: Term, outside: Term) -> Term:
        return indicator(v >= U) * inside + (1 - indicator(v >= U)) * outside

    facts = (
        proof.scale(pi_sums_to_one(proof, chain, pi), lowered),
        proof.calculate(blind * raised + (1 - blind) * lowered == 1, signs),
    )
    mean = _changed_measure(
        proof,
        chain,
        pi,
        lambda v: on_the_event(v, raised, lowered),
        lambda v: on_the_event(v, log(raised), log(lowered)),
        signs,
        facts,
    )
    proof.say("By change_of_measure, to the law that has the mass b from U up and is otherwise like π", mean)
    facts = mean, proof.scale(law_sums_to_one(proof, chain), log(lowered)), beyond
    odds = log(raised) - log(lowered)
    scaled = proof.add(success * odds <= b * odds, *facts)
    proof.say("As d_KL(b ‖ π(V ≥ U)) is at least the budget")
    apart = proof.calculate(odds > 0, proof.calculate([log(raised) > 0, log(lowered) < 0], signs))
    proof.say("As b is above π(V ≥ U)")
    proof.note(proof.calculate(success <= b, scaled, apart))


def _changed_measure(
    proof: Proof, chain: Chain, pi: Vector, score: Vector, logarithm: Vector, signs: Theorem, totals: Sequence[Theorem]
) -> Theorem:
    """The change of measure for a positive score of the level alone: the mean of its logarithm is at most the budget.

    `signs` shows that it is positive and has that logarithm, and the `totals` add up to its mean of 1 under π.
    """
    Omega, levels = chain.Omega, chain.levels

    def g(_: Term, v: Term) -> Term:
        return score(v)

    with proof.fix(Omega) as x, proof.fix(levels) as v:
        proof.calculate([score(v) >= 0, score(v) > 0, log(score(v)) == logarithm(v)], signs)
    nonnegative, positive, logarithms = proof.parts(proof.last)
    proof.note(nonnegative)
    with proof.fix(Omega) as x, proof.fix(levels) as v:
        found = is_positive_if_found(chain, g, x, v)
        as_a_hypothesis(proof, found, chain.outcome(x, v), proof.use(positive, x, v))
    proof.note(proof.last)
    with proof.fix(Omega) as x:
        at_most_one = levels.sum(lambda v: pi(v) * g(x, v)) <= 1
        as_a_hypothesis(proof, at_most_one, levels.sum(pi), proof.add(at_most_one, *totals))
    proof.note(proof.last)
    *in_the_domain, gibbs = proof.parts(proof.cite(change_of_measure, g=g))
    proof.note(*in_the_domain)
    with proof.fix(Omega) as x, proof.fix(levels) as v:
        J = chain.outcome(x, v)
        proof.calculate(weighted(J, log(g(x, v))) == J * logarithm(v), proof.use(logarithms, x, v), cases=[J == 0])
    swapped = exchanged([Omega], [levels], lambda x, v: chain.outcome(x, v) * logarithm(v))
    return proof.add(levels.sum(lambda v: chain.law(v) * logarithm(v)) <= chain.budget, gibbs, proof.sum(), swapped)


@claim(
    "asf:5.3",
    expect="proved",
    examples=4,
    where=lambda chain, pi: chain.has_the_shares(pi),
    chain=CHAINS,
    pi=SHARES,
    c=POSITIVE,
    theta=POSITIVE,
)
def sharp_mean_bound(chain: Chain, pi: Function, c: Term, theta: Term) -> list[Statement]:
    """For any levels, q is at most the mean of an exponential tilt of π whose divergence is B = I(S;F) + D_KL(𝒟‖𝒰).

    The tilt π_θ is proportional to π(v)·exp(θcv), with the total Z. For every θ > 0, q ≤ (B + log Z)/θ. That is at most
    the tilt's mean if its divergence is B or more. The proof uses c > 0 only to see that Z ≥ 1.
    """
    tilt = Tilt(chain, pi, c, theta)
    return [
        chain.mean(c) <= (chain.budget + log(tilt.total)) / theta,
        implies(chain.budget <= tilt.divergence, chain.mean(c) <= tilt.mean),
    ]


@dataclass(frozen=True, eq=False)
class Tilt:
    chain: Chain
    pi: Vector
    c: Term
    theta: Term

    def growth(self, v: Term) -> Term:
        return exp(self.theta * self.c * v)

    @property
    def total(self) -> Term:
        return named("Z", self.chain.levels.sum(lambda v: self.pi(v) * self.growth(v)), self.theta)

    def mass(self, v: Term) -> Term:
        return named("π_θ", self.pi(v) * self.growth(v) / self.total, v, latex=r"\pi_\theta")

    def cell(self, v: Term) -> Term:
        return weighted(self.mass(v), log(self.mass(v) / self.pi(v)))

    @property
    def divergence(self) -> Term:
        return named("D(π_θ‖π)", self.chain.levels.sum(self.cell), latex=r"D(\pi_\theta \| \pi)")

    @property
    def mean(self) -> Term:
        mean = self.c * self.chain.levels.sum(lambda v: v * self.mass(v))
        return named("mean of π_θ", mean, latex=r"\text{mean of } \pi_\theta")


sharp_mean_bound.example(with_its_shares)
sharp_mean_bound.near_misses(near_misses.of_the_sharp_mean)


@sharp_mean_bound.proof
def _(proof: Proof, chain: Chain, pi: Function, c: Term, theta: Term) -> None:
    proof.by_name()
    levels, tilt = chain.levels, Tilt(chain, pi, c, theta)
    Z = tilt.total

    with proof.fix(levels) as v:
        share_is_nonnegative(proof, chain, pi, v)
    shares = proof.last
    with proof.fix(levels) as v:
        rate = proof.have(theta * c * v >= 0), proof.law("exp_tangent", theta * c * v)
        grows = proof.add(tilt.growth(v) >= 1, *rate)
        proof.calculate(pi(v) * tilt.growth(v) >= pi(v), grows, proof.use(shares, v))
    positive = proof.add(Z > 0, proof.sum(), pi_sums_to_one(proof, chain, pi))
    normalised = proof.calculate(Z / Z == 1, positive)

    mean = _changed_measure(
        proof, chain, pi, lambda v: tilt.growth(v) / Z, lambda v: theta * c * v - log(Z), positive, [normalised]
    )
    proof.say("By change_of_measure to the tilt, which is Donsker and Varadhan's inequality", mean)
    facts = mean, proof.scale(law_sums_to_one(proof, chain), log(Z))
    bounded = proof.add(theta * chain.mean(c) <= chain.budget + log(Z), *facts)
    proof.say("That is")

    with proof.fix(levels) as v:
        proof.calculate(
            tilt.cell(v) == tilt.mass(v) * (theta * c * v - log(Z)), positive, proof.use(shares, v), cases=[pi(v) == 0]
        )
    divergence = proof.add(tilt.divergence == theta * tilt.mean - log(Z), proof.sum(), proof.scale(normalised, log(Z)))
    proof.say("The same holds with equality for the tilt itself")

    proof.note(positive, has_a_value(proof, [levels], tilt.cell, lambda v: [positive, proof.use(shares, v)]))
    facts = bounded, divergence, positive, proof.have(theta > 0), *proof.context.integers
    for statement in sharp_mean_bound.function(chain, pi, c, theta):
        proof.note(proof.calculate(holds(tree(statement)).args[-1], *facts))
