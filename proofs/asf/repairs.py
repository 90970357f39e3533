"""Theorems 5.2 and 5.3, repaired: they hold if the levels are exactly 0, c, …, Mc and the denominator is positive.

With k = Kc and u = Uc, a(v) = N(n−1, K−v) vectors hold v steps at a given element, and Δ(u) = log a(0)/a(U). By the
master inequality, each theorem follows from a comparison of the a(v), which log-concavity gives.
"""

import random
from dataclasses import dataclass
from typing import Any

from verify.proofs.asf import near_misses
from verify.proofs.asf.chain import CHAINS, Chain, drawn_chain
from verify.proofs.asf.chain_steps import law_is_nonnegative, nonnegative_sum
from verify.proofs.asf.log_concavity import COUNTS, counts_are_log_concave, recursion
from verify.proofs.asf.master import master_inequality, surprise
from verify.proofs.asf.notation import Described, Vector, as_a_hypothesis, assumed, at, counted

from verify import (
    INTEGERS,
    POSITIVE,
    Function,
    Proof,
    Statement,
    Term,
    cases,
    claim,
    implies,
    integers,
    log,
    named,
    number,
)
from verify.asf import Satisfactions
from verify.kernel.theorem import Theorem
from verify.lemmas.indicators import indicator

REGULAR = {
    "chain": CHAINS,
    "K": INTEGERS,
    "N": Described(
        COUNTS,
        "given by its recursion, and 0 at a negative total. That it counts the vectors of τ_k, as assumed, is not"
        " checked by the kernel; tau_k_has_the_counts certifies it at small sizes",
    ),
}


@dataclass(frozen=True, eq=False)
class Counted:
    """A chain on τ_k."""

    chain: Chain
    K: Term
    N: Function

    @property
    def others(self) -> Term:
        return named("n", self.chain.Omega.size) - 1

    def a(self, v: Any) -> Term:
        return self.N(self.others, self.K if isinstance(v, int) and v == 0 else self.K - v)

    def pi(self, v: Term) -> Term:
        return named("π", self.a(v) / self.chain.tau.size, v, latex=r"\pi")

    def denominator(self, U: Any) -> Term:
        """It is infinite if no vector holds U, and the bounds are then 0."""
        value = cases((self.a(U) == 0, lambda: "inf"), otherwise=lambda: log(self.a(0) / self.a(U)))
        return named("Δ", value, U)

    @property
    def counting(self) -> Statement:
        chain = self.chain
        return chain.Omega.all(lambda x: chain.levels.all(lambda v: chain.holding(x, v) == self.a(v)))

    def hypotheses(self, U: Any) -> list[Statement]:
        """The last says that Δ(U) > 0."""
        M = self.chain.M
        return [*recursion(self.N, self.others, self.K, M), self.counting, M >= U, self.a(U) < self.a(0)]


def on_tau_k(draw: random.Random) -> dict[str, Any]:
    n, K, M = draw.choice([(3, 1, 1), (3, 1, 2), (3, 2, 2), (4, 1, 1), (2, 0, 1)])
    return {"chain": drawn_chain(draw, Satisfactions(n, K, cap=M)), "K": K, "N": counted(n - 1, K, M)}


# Theorem 5.2


@claim(
    "asf:5.2",
    expect="proved",
    examples=4,
    where=lambda chain, K, N, U: Counted(chain, K, N).hypotheses(U),
    **REGULAR,
    U=integers(1),
)
def success_bound_repaired(chain: Chain, K: Term, N: Function, U: Term) -> Statement:
    """Theorem 5.2 holds if the levels are exactly 0, c, …, Mc, u is one of them, and its denominator is positive.

    Here k = Kc and u = Uc. The denominator is Δ(U) = log N(n−1, K) − log N(n−1, K−U). It may be infinite, and then no
    query reaches u.

    The proof uses U ≤ M to read N(n−1, K−U) as a count. That the entries are levels, and that P sums to 1, is asked by
    master_inequality. Without any one of these we know no counterexample.
    """
    return chain.success(U) <= chain.numerator / Counted(chain, K, N).denominator(U)


success_bound_repaired.example(lambda draw: on_tau_k(draw) | {"U": draw.randint(1, 2)})
success_bound_repaired.near_misses(near_misses.of_theorem_5_2)


@success_bound_repaired.proof
def _(proof: Proof, chain: Chain, K: Term, N: Function, U: Term) -> None:
    proof.by_name()
    space, M = Counted(chain, K, N), chain.M
    a, counts = space.a, _counts_lie_between_none_and_all(proof, space)

    # Past U the counts fall.
    with proof.induction(lambda v: implies(v <= M, a(v) <= a(U)), U) as (v, so_far), proof.suppose(v + 1 <= M):
        with proof.suppose(a(v) < a(v + 1)):
            with proof.induction(lambda w: implies(w <= U, a(0) <= a(w)), 0) as (w, risen), proof.suppose(w + 1 <= U):
                signs = proof.use(counts, v), proof.use(counts, w + 1), proof.have(a(v) < a(v + 1))
                rises = proof.calculate(a(w) <= a(w + 1), _ratios_fall(proof, space, w, v), *signs)
                proof.calculate(a(0) <= a(w + 1), proof.use(risen), rises)
            risen = proof.use(proof.last, U)
            proof.say(
                "By counts_are_log_concave the counts rise at every earlier level too, which contradicts Δ(U) > 0"
            )
            proof.calculate(a(v + 1) <= a(v), risen, proof.have(a(U) < a(0)))
        proof.calculate(a(v + 1) <= a(U), proof.last, proof.use(so_far), cases=[a(v) < a(v + 1)])
        proof.say("So the counts do not rise")
    falls = proof.last

    def reaches(v: Term) -> Term:
        return indicator(v >= U)

    with proof.fix(chain.levels) as v:
        with proof.suppose(v >= U):
            proof.use(falls, v)
        facts = proof.last, proof.use(counts, v), proof.use(counts, 0), proof.have(a(U) < a(0))
        tangents = [proof.law("exp_tangent", log(ratio)) for ratio in (a(v) / a(U), a(0) / chain.tau.size, space.pi(v))]
        proof.calculate(_pays_for(space, U, reaches, v), *facts, *tangents, cases=[v >= U, a(v) > 0])
        proof.say("No count exceeds |τ|, so a level from U up costs at least Δ(U)")
    bounded = _by_the_master_inequality(proof, space, U, reaches, proof.last, counts)
    proof.note(proof.calculate(success_bound_repaired.function(chain, K, N, U), *bounded, cases=[a(U) == 0]))


# Theorem 5.3


def with_a_positive_denominator(chain: Chain, K: Term, N: Function) -> list[Statement]:
    return Counted(chain, K, N).hypotheses(1)


@claim("asf:5.3", expect="proved", examples=4, where=with_a_positive_denominator, **REGULAR, c=POSITIVE)
def mean_bound_sharpened(chain: Chain, K: Term, N: Function, c: Term) -> Statement:
    """In the repaired Theorem 5.3 the step c can replace the cap Mc, which is M times sharper.

    The proof uses M ≥ 1 to read N(n−1, K−1) as a count. That the entries are levels, and that P sums to 1, is asked by
    master_inequality. Without any one of these we know no counterexample.
    """
    return chain.mean(c) <= c * chain.numerator / Counted(chain, K, N).denominator(1)


mean_bound_sharpened.example(on_tau_k)
mean_bound_sharpened.near_misses(near_misses.of_theorem_5_3)


@mean_bound_sharpened.proof
def _(proof: Proof, chain: Chain, K: Term, N: Function, c: Term) -> None:
    proof.by_name()
    space, M = Counted(chain, K, N), chain.M
    a, counts = space.a, _counts_lie_between_none_and_all(proof, space)
    grows = proof.have(a(1) < a(0)), proof.use(counts, 0), proof.use(counts, 1)

    def decays(v: Term) -> Statement:
        """a(v) ≤ a(0)·(a(1)/a(0))ᵛ."""
        return implies(a(v) > 0, (v == 0) | ((a(1) > 0) & (v * log(a(0) / a(1)) <= log(a(0) / a(v)))))

    with proof.induction(lambda v: implies(v <= M, decays(v)), 0) as (v, so_far), proof.suppose(v + 1 <= M):
        facts = *grows, proof.use(counts, v), _ratios_fall(proof, space, number(0), v)
        with proof.suppose(a(v + 1) > 0):
            positive = proof.calculate([a(v) > 0, a(1) > 0, a(0) > 0, a(v + 1) > 0], *facts, proof.have(a(v + 1) > 0))
            ratio = a(v + 1) * a(0) / (a(v) * a(1))
            shrinks = proof.calculate(ratio <= 1, positive, facts[-1])
            proof.say("By counts_are_log_concave")
            lower = proof.add(log(ratio) <= 0, shrinks, logarithm_below_its_tangent(proof, ratio, positive))
            proof.calculate(decays(v + 1), positive, lower, at(proof, so_far), cases=[v == 0])
        proof.calculate(decays(v + 1), proof.last, cases=[a(v + 1) > 0])
        proof.say("So the counts fall at least geometrically")
    decaying = proof.last

    with proof.fix(chain.levels) as v:
        facts = *grows, proof.use(counts, v), at(proof, decaying, v, premises=2)
        tangents = [proof.law("exp_tangent", log(space.pi(level))) for level in (number(0), v)]
        proof.calculate(_pays_for(space, 1, lambda v: v, v), *facts, *tangents, cases=[a(v) > 0, v == 0])
        proof.say("No count exceeds |τ|, so each step of a level costs at least Δ(1)")
    bounded = _by_the_master_inequality(proof, space, 1, lambda v: v, proof.last, counts)
    goal = mean_bound_sharpened.function(chain, K, N, c)
    proof.note(proof.calculate(goal, *bounded, proof.have(c > 0), cases=[a(1) == 0]))


def logarithm_below_its_tangent(proof: Proof, ratio: Term, positive: Theorem) -> Theorem:
    return proof.calculate(log(ratio) <= ratio - 1, positive, proof.law("exp_tangent", log(ratio)))


@claim("asf:5.3", expect="proved", examples=4, where=with_a_positive_denominator, **REGULAR, c=POSITIVE)
def mean_bound_repaired(chain: Chain, K: Term, N: Function, c: Term) -> Statement:
    """Theorem 5.3 holds if the levels are exactly 0, c, …, Mc and its denominator is positive.

    Here k = Kc. The denominator is Δ(1)/(Mc), with Δ(1) = log N(n−1, K) − log N(n−1, K−1). It may be infinite.

    It has a value only for M ≥ 1. That the entries are levels, and that P sums to 1, is asked by master_inequality;
    without either we know no counterexample.
    """
    return chain.mean(c) <= chain.numerator / (Counted(chain, K, N).denominator(1) / (chain.M * c))


mean_bound_repaired.example(on_tau_k)
mean_bound_repaired.near_misses(near_misses.of_theorem_5_3)


@mean_bound_repaired.proof
def _(proof: Proof, chain: Chain, K: Term, N: Function, c: Term) -> None:
    proof.by_name()
    space = Counted(chain, K, N)
    *in_the_domain, sharpened = proof.parts(proof.cite(mean_bound_sharpened))
    proof.say("The step c is enough")
    nonnegative = law_is_nonnegative(proof, chain)
    with proof.fix(chain.levels) as v:
        proof.calculate(v * chain.law(v) >= 0, proof.use(nonnegative, v), proof.have(v >= 0))
    mean = nonnegative_sum(proof, proof.last)
    proof.know(proof.use(_counts_lie_between_none_and_all(proof, space), 1))
    signs = proof.have([c > 0, chain.M >= 1, space.a(1) >= 0, space.a(1) < space.a(0)])
    capped = proof.scale(sharpened, chain.M)
    spare = proof.scale(mean, c * (chain.M - 1))
    proof.say("As M ≥ 1 and q ≥ 0, the factor M only adds")
    goal = mean_bound_repaired.function(chain, K, N, c)
    proof.note(*in_the_domain, proof.calculate(goal, capped, spare, signs, cases=[space.a(1) == 0]))


# The steps that the two theorems share.


def _counts_lie_between_none_and_all(proof: Proof, space: Counted) -> Theorem:
    """0 ≤ a(v) ≤ |τ| at each level."""
    chain, first = space.chain, number(1)
    ones = proof.law("sum_of_ones", 1, chain.tau.size)
    with proof.fix(chain.levels) as v:
        each = proof.calculate(chain.tau.all(lambda t: [chain.holds(t, first, v) >= 0, chain.holds(t, first, v) <= 1]))
        facts = *map(proof.sum, proof.parts(each)), ones, assumed(proof, space.counting, first, v)
        proof.calculate(
            [space.a(v) >= 0, space.a(v) <= chain.tau.size],
            proof.add(space.a(v) >= 0, *facts),
            proof.add(space.a(v) <= chain.tau.size, *facts),
        )
    return proof.last


def _ratios_fall(proof: Proof, space: Counted, w: Term, v: Term) -> Theorem:
    """a(v+1)/a(v) ≤ a(w+1)/a(w) for 0 ≤ w ≤ v, with no division."""
    a, K = space.a, space.K
    with proof.suppose(w < v):
        proof.cite(counts_are_log_concave, n=space.others, M=space.chain.M, i=K - v, j=K - w - 1)
    return proof.calculate(a(v + 1) * a(w) <= a(v) * a(w + 1), proof.last, proof.have(w <= v), cases=[w < v])


def _pays_for(space: Counted, U: Any, worth: Vector, v: Term) -> Statement:
    """If the level v occurs, then log 1/π(v) ≥ worth(v)·Δ(U). Where Δ is infinite, the worth is 0."""
    a = space.a
    finite = implies(a(U) > 0, worth(v) * log(a(0) / a(U)) <= log(1 / space.pi(v)))
    return implies(a(v) > 0, [implies(a(U) == 0, worth(v) == 0), finite])


def _by_the_master_inequality(
    proof: Proof, space: Counted, U: Any, worth: Vector, paid: Theorem, counts: Theorem
) -> list[Theorem]:
    """If each level pays for its worth, then the mean worth is at most the numerator over Δ(U)."""
    chain, a = space.chain, space.a
    with proof.fix(chain.Omega) as x, proof.fix(chain.levels) as v:
        facts = assumed(proof, space.counting, x, v), proof.have(chain.tau.size > 0)
        as_a_hypothesis(proof, chain.holding(x, v) == space.pi(v) * chain.tau.size, chain.holding(x, v), *facts)
    proof.note(proof.last)
    *in_the_domain, occurs, master = proof.parts(proof.cite(master_inequality, pi=space.pi))
    proof.say("With π(v) = N(n−1, K−v)/|τ|")
    nonnegative = law_is_nonnegative(proof, chain)
    mean = chain.levels.sum(lambda v: worth(v) * chain.law(v))

    def at_each_level(case: Statement, comparison: Any) -> Theorem:
        with proof.fix(chain.levels) as v:
            facts = [at(proof, each, v) for each in (nonnegative, occurs, paid)]
            given = proof.have([case, chain.tau.size > 0, a(U) < a(0)])
            proof.calculate(comparison(v), *facts, given, cases=[chain.law(v) == 0])
        return proof.sum()

    with proof.suppose(a(U) == 0):
        proof.add(mean == 0, at_each_level(a(U) == 0, lambda v: worth(v) * chain.law(v) == 0))
        proof.say("Δ is infinite, and no vector holds such a level")
    infinite = proof.last
    with proof.suppose(a(U) > 0):
        delta = log(a(0) / a(U))
        paying = at_each_level(a(U) > 0, lambda v: worth(v) * chain.law(v) * delta <= surprise(chain, space.pi, v))
        proof.add(mean * delta <= chain.numerator, paying, master)
        proof.say("Weighting each level by its probability")
    finite = proof.last
    proof.know(proof.use(counts, U))
    proof.note(*in_the_domain)
    return [infinite, finite, proof.have([a(U) >= 0, a(U) < a(0)])]
