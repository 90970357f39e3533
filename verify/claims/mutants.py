"""Claims with one deliberate fault each, to see whether the verifier can be fooled."""

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from verify.claims.clauses import alone, clauses, replaced
from verify.claims.domains import Interval
from verify.claims.formal import Excluded, Formal, on_symbols
from verify.claims.model import Claim
from verify.exact.terms import Junction, Relation, Statement, Term
from verify.kernel import verdict
from verify.kernel.syntax import TRUE, Node, make
from verify.notation import text
from verify.notation.definitions import alphabet

NUDGE = Fraction(1, 10**40)
_REVERSED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "==": "<", "!=": "=="}
_REVERSED_IN_TREES = {"le": "ge", "lt": "gt", "ge": "le", "gt": "lt", "eq": "lt", "ne": "eq"}
_LONGEST_HYPOTHESIS = 120

_FLIP, _MOVE = "flip the relation", "move the right side by 1e-40"
_IF_FLIPPED = "the two sides are equal throughout, or another alternative holds"
_IF_MOVED = "the relation has more slack than that"
_IF_DROPPED = "the statement holds without that hypothesis"


@dataclass(frozen=True)
class Mutant:
    """`if_true` explains the mutant should it hold. `contradicts` says whether it is false if the original holds.

    `dropped` is the one hypothesis that it lacks, if it is such a mutant of a tree.
    """

    change: str
    claim: Claim
    if_true: str
    contradicts: Callable[[Relation], bool] = lambda _: False
    dropped: Node | None = None


def mutants_of(claim: Claim) -> list[Mutant]:
    if claim.on_trees and claim.reading is None:
        return [mutant for formal in itertools.islice(formal_cases(claim), 1) for mutant in _of_tree(formal)]
    return [*_of_relations(claim), *_of_hypotheses(claim), *_of_arguments(claim)]


def formal_cases(claim: Claim) -> Iterator[Formal]:
    for case in claim.cases():
        with suppress(Excluded):
            yield on_symbols(claim, case)


def _of_tree(formal: Formal) -> Iterator[Mutant]:
    """Each relation of the conclusion is changed in turn, and each clause of the hypotheses is dropped in turn."""
    claim, statement = formal.claim, formal.statement
    relations = [at for at, (_, it) in enumerate(clauses(statement.goal)) if it.op in _REVERSED_IN_TREES]
    for count, position in enumerate(relations, 1):
        for change, fault, if_true in ((_FLIP, _flipped, _IF_FLIPPED), (_MOVE, _moved, _IF_MOVED)):
            faulty = replace(claim, fault=partial(_with_a_conclusion, fault, position))
            yield Mutant(change if count == 1 else f"{change}, in conclusion {count}", faulty, if_true)
    if claim.expected == "refuted":
        return  # it is as false with fewer hypotheses
    hypotheses = make("and", *statement.hypotheses)
    for position, (path, _) in enumerate(clauses(hypotheses)):
        if not _declares_a_type(dropped := alone(hypotheses, path)):
            faulty = replace(claim, fault=partial(_without_a_hypothesis, position))
            change = f"drop {text(dropped, typed=True, limit=_LONGEST_HYPOTHESIS)}"
            yield Mutant(change, faulty, _IF_DROPPED, dropped=dropped)


def _declares_a_type(hypothesis: Node) -> bool:
    """That a variable is an integer, or the size of a set."""
    variables = [Node("var", (), name) for name, arity in hypothesis.free if not arity]
    return any(hypothesis in (make("integer", it), alphabet(it)) for it in variables)


def _flipped(relation: Node) -> Node:
    return make(_REVERSED_IN_TREES[relation.op], *relation.args)


def _moved(relation: Node) -> Node:
    left, right = relation.args
    return make(relation.op, left, right + (-NUDGE if relation.op in ("le", "lt") else NUDGE))


def _with_a_conclusion(fault: Callable[[Node], Node], position: int, statement: verdict.Statement) -> verdict.Statement:
    path, relation = list(clauses(statement.goal))[position]
    return replace(statement, goal=replaced(statement.goal, path, fault(relation)))


def _without_a_hypothesis(position: int, statement: verdict.Statement) -> verdict.Statement:
    hypotheses = make("and", *statement.hypotheses)
    path, _ = list(clauses(hypotheses))[position]
    return replace(statement, hypotheses=replaced(hypotheses, path, TRUE).args)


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
        _FLIP,
        changed(lambda it: Relation(it.left, _REVERSED[it.op], it.right)),
        _IF_FLIPPED,
        lambda it: it.op not in ("<=", ">="),
    )
    yield Mutant(
        _MOVE,
        changed(lambda it: Relation(it.left, it.op, it.right + (-NUDGE if "<" in it.op else NUDGE))),
        _IF_MOVED,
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
    if claim.where is not None:
        yield Mutant("drop the hypotheses", replace(claim, where=None), _IF_DROPPED)
    for name, domain in claim.domains.items():
        if isinstance(domain, Interval) and (domain.low, domain.high) != (-math.inf, math.inf):
            bounded_above = domain.high != math.inf
            wider = (
                replace(domain, high=math.inf, high_open=True)
                if bounded_above
                else replace(domain, low=-math.inf, low_open=True)
            )
            change = f"drop the {'upper' if bounded_above else 'lower'} bound on {name}"
            yield Mutant(change, replace(claim, domains={**claim.domains, name: wider}), _IF_DROPPED)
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
