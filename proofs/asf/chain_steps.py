"""Steps about a chain S → F → X that several proofs take."""

from collections.abc import Callable

from verify.proofs.asf.chain import Cell, Chain
from verify.proofs.asf.notation import Vector, assumed, exchanged, summed, within_its_sum

from verify import (
    Proof,
    Statement,
    Term,
    number,
)
from verify.exact.binders import wrapped
from verify.kernel.theorem import Theorem
from verify.lemmas.indicators import picked_out


def in_each_cell(proof: Proof, chain: Chain, statement: Callable[[Term, Term], Statement]) -> Theorem:
    return proof.have(chain.F.all(lambda f: chain.tau.all(lambda t: statement(t, f))))


def within_the_resource(proof: Proof, chain: Chain, t: Term, f: Term) -> Theorem:
    """P(t, f) ≤ P_F(f)."""
    return within_its_sum(proof, proof.have(chain.tau.all(lambda t: chain.P(t, f) >= 0)), t)


def shared_out(proof: Proof, chain: Chain, amount: Cell) -> Theorem:
    """Share an amount in each cell (t, f) among the outcomes (x, v). The outcomes then hold it all."""

    def part(x: Term, v: Term, f: Term, t: Term) -> Term:
        return amount(t, f) * chain.share(t, f, x, v)

    outcomes, cells = [chain.Omega, chain.levels], [chain.F, chain.tau]
    with proof.fix(chain.F) as f, proof.fix(chain.tau) as t:
        proof.scale(shares_sum_to_one(proof, chain, t, f), amount(t, f))
    whole = summed([*outcomes, *cells], part) == chain.over_cells(amount)
    return proof.add(whole, proof.sum(), exchanged(outcomes, cells, part))


def shares_sum_to_one(proof: Proof, chain: Chain, t: Term, f: Term) -> Theorem:
    with proof.fix(chain.Omega) as x:
        proof.scale(picked_out(proof, chain.levels, chain.s(t, x), lambda _: 1), chain.query(f, x))
    whole = summed([chain.Omega, chain.levels], lambda x, v: chain.share(t, f, x, v))
    return proof.add(whole == 1, proof.sum(), proof.have(chain.Omega.sum(lambda x: chain.query(f, x)) == 1))


def nonnegative_sum(proof: Proof, nonnegative: Theorem) -> Theorem:
    """From "0 ≤ a for each index", that 0 ≤ Σa."""
    total = proof.sum(nonnegative)
    return proof.add(wrapped(total.conclusion.args[1]) >= 0, total)


def masses_are_nonnegative(proof: Proof, chain: Chain, x: Term, v: Term) -> Theorem:
    """Those of (t, f, x, v), for each f and t."""
    return in_each_cell(proof, chain, lambda t, f: chain.P(t, f) * chain.share(t, f, x, v) >= 0)


def outcomes_are_nonnegative(proof: Proof, chain: Chain) -> Theorem:
    with proof.fix(chain.Omega) as x, proof.fix(chain.levels) as v:
        nonnegative_sum(proof, masses_are_nonnegative(proof, chain, x, v))
    return proof.last


def share_is_nonnegative(proof: Proof, chain: Chain, pi: Vector, v: Term) -> Theorem:
    first = number(1)
    counted = assumed(proof, chain.has_the_shares(pi), first, v), proof.have(chain.tau.size > 0)
    vectors = proof.calculate(chain.tau.all(lambda t: chain.holds(t, first, v) >= 0))
    return proof.calculate(pi(v) >= 0, *counted, nonnegative_sum(proof, vectors))


def outcomes_are_possible(proof: Proof, chain: Chain, pi: Vector) -> Theorem:
    """No query finds a level that no vector holds."""
    with proof.fix(chain.Omega) as x, proof.fix(chain.levels) as v:
        counted = assumed(proof, chain.has_the_shares(pi), x, v)
        vectors = proof.calculate(chain.tau.all(lambda t: chain.holds(t, x, v) >= 0))
        with proof.suppose(pi(v) == 0):
            with proof.fix(chain.F) as f, proof.fix(chain.tau) as t:
                facts = within_its_sum(proof, vectors, t), counted, proof.have(pi(v) == 0)
                proof.calculate(chain.P(t, f) * chain.share(t, f, x, v) == 0, *facts, cases=[chain.s(t, x) == v])
            proof.add(chain.outcome(x, v) == 0, proof.sum())
        signs = proof.last, share_is_nonnegative(proof, chain, pi, v)
        proof.calculate((chain.outcome(x, v) == 0) | (pi(v) > 0), *signs, cases=[pi(v) == 0])
    return proof.last


def law_is_nonnegative(proof: Proof, chain: Chain) -> Theorem:
    with proof.fix(chain.levels) as v:
        with proof.fix(chain.Omega) as x:
            nonnegative_sum(proof, masses_are_nonnegative(proof, chain, x, v))
        nonnegative_sum(proof, proof.last)
    return proof.last


def law_sums_to_one(proof: Proof, chain: Chain) -> Theorem:
    swapped = exchanged([chain.Omega], [chain.levels], chain.outcome)
    facts = shared_out(proof, chain, chain.P), proof.have(chain.over_cells(chain.P) == 1)
    return proof.add(chain.levels.sum(chain.law) == 1, swapped, *facts)


def queries_sum_to_one(proof: Proof, chain: Chain) -> Theorem:
    """Σₓ Σ_f query(f, x)·P_F(f) = 1."""

    def mass(x: Term, f: Term) -> Term:
        return chain.query(f, x) * chain.resource(f)

    with proof.fix(chain.F) as f:
        proof.scale(proof.have(chain.Omega.sum(lambda x: chain.query(f, x)) == 1), chain.resource(f))
    facts = proof.sum(), exchanged([chain.Omega], [chain.F], mass), proof.have(chain.over_cells(chain.P) == 1)
    return proof.add(summed([chain.Omega, chain.F], mass) == 1, *facts)


def share_of_the_vectors(proof: Proof, chain: Chain, pi: Vector, x: Term, v: Term) -> Theorem:
    counted = assumed(proof, chain.has_the_shares(pi), x, v), proof.have(chain.tau.size > 0)
    return proof.calculate(chain.holding(x, v) / chain.tau.size == pi(v), *counted)


def pi_sums_to_one(proof: Proof, chain: Chain, pi: Vector) -> Theorem:
    tau, first = chain.tau, number(1)
    with proof.fix(chain.levels) as v:
        assumed(proof, chain.has_the_shares(pi), first, v)
    counted = proof.sum(proof.last)
    with proof.fix(tau) as t:
        proof.know(proof.use(tau.all(lambda t: chain.Omega.all(lambda x: chain.levels.has(chain.s(t, x)))), t, first))
        picked_out(proof, chain.levels, chain.s(t, first), lambda _: 1)
    facts = proof.sum(), proof.law("sum_of_ones", 1, tau.size), counted
    swapped = exchanged([tau], [chain.levels], lambda t, v: chain.holds(t, first, v))
    whole = proof.add(chain.levels.sum(pi) * tau.size == tau.size, *facts, swapped)
    return proof.calculate(chain.levels.sum(pi) == 1, whole, proof.have(tau.size > 0))
