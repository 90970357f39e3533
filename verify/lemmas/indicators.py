"""Indicators, and the step that picks one term out of a sum."""

from collections.abc import Callable
from typing import Any

from verify.claims.writing import Proof
from verify.exact.binders import Indices, implies
from verify.exact.functions import cases
from verify.exact.terms import Statement, Term
from verify.kernel.theorem import Theorem


def indicator(condition: Statement) -> Term:
    return cases((condition, lambda: 1), otherwise=lambda: 0)


def picked_out(proof: Proof, over: Indices, member: Term, amount: Callable[[Term], Any]) -> Theorem:
    """Σᵢ [member = i]·amount(i) = amount(member)."""

    def entry(i: Term) -> Term:
        return indicator(member == i) * amount(i)

    proof.note(proof.calculate(over.all(lambda i: implies(i != member, entry(i) == 0))))
    return proof.calculate(
        over.sum(entry) == amount(member), proof.law("sum_of_one_term", over.low, over.high, entry, member)
    )
