"""The order in which the methods are tried, and the verdict."""

import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias

from verify.errors import Undecided
from verify.exact.functions import number
from verify.exact.terms import Statement
from verify.prover.boxes import prove_by_boxes
from verify.prover.budget import DEFAULT_EFFORT, Budget, OutOfSteps
from verify.prover.cells.proof import prove_by_cells, search_lines, show_defined
from verify.prover.question import Point, Proof, Question, conjuncts, point_text
from verify.prover.sampling import try_plain_points
from verify.timing import OutOfTime, time_limit

Verdict: TypeAlias = Literal["proved", "certified", "refuted", "undecided"]
Method: TypeAlias = Callable[[Question, Budget], Proof | None]

# The methods watch the clock themselves. The alarm is for a long call into a library.
_GRACE_SECONDS = 0.25
_MAX_PERMUTED_VARIABLES = 3
MAX_VARIABLES = 60


@dataclass(frozen=True)
class Decision:
    """`defined` and `empty` are True only where they were shown. `reason` says why a verdict is undecided.

    `seems_false` is True if the statement fails on a cell of the domain, though perhaps at no point with a formula.
    """

    verdict: Verdict
    steps: tuple[str, ...] = ()
    witness: Point | None = None
    reason: str = ""
    defined: bool = False
    undefined_at: Point | None = None
    empty: bool = False
    timed_out: bool = False
    seems_false: bool = False


def decide(
    statement: Statement,
    hypotheses: Sequence[Statement] = (),
    *,
    effort: int = DEFAULT_EFFORT,
    seconds: float | None = None,
) -> Decision:
    """Decide the statement for all real values of its variables at which the hypotheses have a value and hold.

    `effort` bounds the work in steps, the same on every machine. `seconds` bounds it by the clock as well.
    """
    question = Question(statement, hypotheses)
    if len(question.variables) > MAX_VARIABLES:
        return _without_proof(question, f"the prover takes at most {MAX_VARIABLES} variables")
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    try:
        with time_limit(None if seconds is None else seconds + _GRACE_SECONDS):
            proof = _search(question, Budget(effort, deadline))
    except OutOfTime:
        if time.monotonic() < deadline:
            raise  # the limit is the caller's
        return _without_proof(question, f"the time limit of {seconds:g} s ran out", timed_out=True)
    if question.member is None:
        return _without_proof(question, "no point could be shown to satisfy the hypotheses")
    if proof is None:
        return _without_proof(question, "neither a proof nor a counterexample was found")
    inhabited = [f"The domain is not empty: it holds {point_text(question.member)}."]
    return Decision(proof.verdict, (*proof.steps, *inhabited * bool(hypotheses and question.member)), defined=True)


def _search(question: Question, budget: Budget) -> Proof | None:
    finished: list[Method] = []
    for method, share in _plan(question):
        if method in finished:
            continue
        proof = None
        with suppress(OutOfSteps):  # then it may be tried again, with more
            with suppress(Undecided, RecursionError):
                proof = method(question, Budget(share * budget.steps, budget.deadline))
            finished.append(method)
        if question.settled:
            return None
        if proof is not None and question.member is not None:
            return proof
    return None


def _plan(question: Question) -> Iterator[tuple[Method, float]]:
    """Each method, with its share of the effort. Cheap attempts go first."""
    names = question.variables
    orders = itertools.permutations(names) if len(names) <= _MAX_PERMUTED_VARIABLES else [names, names[::-1]]
    by_cells = [partial(prove_by_cells, order=order) for order in orders]
    yield partial(try_plain_points, few=True), 0.001
    if not names and any(side.exact is None for side in question.statement.terms()):
        yield prove_by_boxes, 0.01
    yield by_cells[0], 0.05
    if len(conjuncts(question.statement)) > 1:
        yield _prove_each_part, 1
    else:
        if len(names) > _MAX_PERMUTED_VARIABLES:
            yield from ((_prove_by_algebra, 0.05), (by_cells[0], 0.25))  # the other methods rarely help then
        yield from ((method, 0.05 / min(2, len(by_cells) - 1)) for method in by_cells[1:])
        yield _prove_by_algebra, 0.05
        yield try_plain_points, 0.02
        yield search_lines, 0.1
        yield prove_by_boxes, 0.15
        yield from ((method, 0.4 / min(2, len(by_cells))) for method in by_cells[:2])
    yield partial(show_defined, order=names), 0.1


def _prove_by_algebra(question: Question, budget: Budget) -> Proof | None:
    from verify.prover.algebra import prove_by_algebra  # Z3 loads only when it is needed

    return prove_by_algebra(question, budget)


def _prove_each_part(question: Question, budget: Budget) -> Proof | None:
    """The parts of a conjunction may need different methods. After one has failed, the rest get little effort."""
    steps, verdicts, defined = list[str](), set[str](), True
    for part in conjuncts(question.statement):
        own = Question(part, question.hypotheses)
        proof = _search(own, Budget(budget.steps / (10 if "undecided" in verdicts else 1), budget.deadline))
        for point in (own.witness, own.undefined_at, own.member):
            if point is not None:
                question.examine(dict.fromkeys(question.variables, number(1)) | point)
        question.seems_false |= own.seems_false
        question.empty, defined = own.empty, defined and (own.defined or proof is not None)
        if question.settled:
            return None
        verdicts.add(proof.verdict if proof else "undecided")
        steps += [f"To show: {part!r}.", *(proof.steps if proof else ())]
    question.defined = defined
    return None if "undecided" in verdicts else Proof("certified" if "certified" in verdicts else "proved", steps)


def _without_proof(question: Question, reason: str, *, timed_out: bool = False) -> Decision:
    if question.witness is not None:
        place = f"At {point_text(question.witness)} the hypotheses hold and the" if question.witness else "The"
        steps = (f"{place} statement is false, by exact arithmetic or by enclosures.",)
        return Decision("refuted", steps, question.witness, "", question.defined, question.undefined_at)
    if question.undefined_at is not None:
        reason = f"the statement is undefined at {point_text(question.undefined_at)}: {question.why_undefined}"
    elif question.empty:
        reason = "no point satisfies the hypotheses"
    elif question.seems_false:
        reason = "it seems to fail, but at no exact point that could be confirmed"
    found = question.defined, question.undefined_at, question.empty
    return Decision("undecided", (), None, reason, *found, timed_out, question.seems_false)
