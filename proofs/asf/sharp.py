"""The sharp bounds on success and on the mean, for any levels. Each is a change of measure from π."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from verify.proofs.asf import near_misses
from verify.proofs.asf.bridge import BRIDGE, blind_success
from verify.proofs.asf.chain import CHAINS, Chain, with_its_shares
from verify.proofs.asf.chain_steps import law_sums_to_one, pi_sums_to_one, share_is_nonnegative
from verify.proofs.asf.master import SHARES, change_of_measure, is_positive_if_found
from verify.proofs.asf.notation import Vector, as_a_hypothesis, exchanged, has_a_value, weighted

from verify import OPEN_UNIT, POSITIVE, REALS, Function, Proof, Statement, Term, claim, exp, implies, log, named
from verify.exact.trees import tree
from verify.kernel.meaning import holds
from verify.kernel.theorem import Theorem
from verify.lemmas.indicators import indicator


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
    whole = proof.scale(law_sums_to_one(proof, chain), log(lowered))
    odds = log(raised) - log(lowered)
    scaled = proof.add(success * odds <= b * odds, mean, whole, beyond)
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
    found = bounded, divergence, positive, proof.have(theta > 0), *proof.context.integers
    for statement in sharp_mean_bound.function(chain, pi, c, theta):
        proof.note(proof.calculate(holds(tree(statement)).args[-1], *found))
