"""Claims with one deliberate fault each, to see whether the verifier can be fooled."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from verify.claims.domains import Interval
from verify.claims.model import Claim
from verify.exact.terms import Junction, Relation, Statement, Term

NUDGE = Fraction(1, 10**40)
_REVERSED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "==": "<", "!=": "=="}


@dataclass(frozen=True)
class Mutant:
    """`if_true` explains the mutant should it hold. `contradicts` says whether it is false if the original holds."""

    change: str
    claim: Claim
    if_true: str
    contradicts: Callable[[Relation], bool] = lambda _: False


def mutants_of(claim: Claim) -> list[Mutant]:
    return [*_of_relations(claim), *_of_hypotheses(claim), *_of_arguments(claim)]


def leading_relation(statement: Statement) -> Relation | None:
    """The relation that is mutated, if the statement needs it to hold."""
    while isinstance(statement, Junction) and (statement.op == "and" or len(statement.parts) == 1):
        statement = statement.parts[0]
    return statement if isinstance(statement, Relation) else None


def _of_relations(claim: Claim) -> Iterator[Mutant]:
    def changed(change: Callable[[Relation], Relation]) -> Claim:
        def function(**arguments: Any) -> Statement:
            statement = claim.statement_of(arguments)
            first = statement.relations()[0]
            return statement.map(lambda relation: change(relation) if relation is first else relation)

        return replace(claim, function=function)

    yield Mutant(
        "flip the relation",
        changed(lambda it: Relation(it.left, _REVERSED[it.op], it.right)),
        "the two sides are equal throughout, or another alternative holds",
        lambda it: it.op not in ("<=", ">="),
    )
    yield Mutant(
        "move the right side by 1e-40",
        changed(lambda it: Relation(it.left, it.op, it.right + (-NUDGE if "<" in it.op else NUDGE))),
        "the relation has more slack than that",
        lambda it: it.op == "==" and not it.right.infinite,
    )
    yield Mutant(
        "move a constant by 1e-40",
        changed(_with_a_constant_moved),
        "the constant moved the way that weakens the relation, or the relation has slack",
    )


def _with_a_constant_moved(relation: Relation) -> Relation:
    """Move the first constant that was written in the relation, exponents apart; failing that, scale the left side."""

    def moved(term: Term) -> Term | None:
        if term.op == "number" and not term.infinite:
            return term + NUDGE
        for index, arg in enumerate(() if term.op == "named" else term.args[: 1 if term.op == "pow" else None]):
            if (new := moved(arg)) is not None:
                return Term(term.op, (*term.args[:index], new, *term.args[index + 1 :]), term.data)
        return None

    if (right := moved(relation.right)) is not None:
        return Relation(relation.left, relation.op, right)
    left = moved(relation.left)
    return Relation(relation.left * (1 + NUDGE) if left is None else left, relation.op, relation.right)


def _of_hypotheses(claim: Claim) -> Iterator[Mutant]:
    unneeded = "the statement holds without that hypothesis"
    if claim.where is not None:
        yield Mutant("drop the hypotheses", replace(claim, where=None), unneeded)
    for name, domain in claim.domains.items():
        if isinstance(domain, Interval) and (domain.low, domain.high) != (-math.inf, math.inf):
            bounded_above = domain.high != math.inf
            wider = (
                replace(domain, high=math.inf, high_open=True)
                if bounded_above
                else replace(domain, low=-math.inf, low_open=True)
            )
            change = f"drop the {'upper' if bounded_above else 'lower'} bound on {name}"
            yield Mutant(change, replace(claim, domains={**claim.domains, name: wider}), unneeded)
            return


def _of_arguments(claim: Claim) -> Iterator[Mutant]:
    """Swap two real variables on the left of the relation only: swapping them throughout might just rename them."""
    reals = [name for name, domain in claim.domains.items() if isinstance(domain, Interval)]
    for one, other in itertools.islice(itertools.combinations(reals, 2), 1):

        def function(one: str = one, other: str = other, /, **arguments: Any) -> Statement:
            statement = claim.statement_of(arguments)
            swapped = claim.statement_of({**arguments, one: arguments[other], other: arguments[one]})
            first, left = statement.relations()[0], swapped.relations()[0].left
            return statement.map(lambda it: Relation(left, it.op, it.right) if it is first else it)

        explanation = "the left side is symmetric in them, or the relation holds either way"
        yield Mutant(f"swap {one} and {other}", replace(claim, function=function), explanation)
