"""The order in which the methods are tried, and the verdict."""

import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias

from verify.errors import Undecided
from verify.exact.terms import Statement
from verify.prover.budget import DEFAULT_EFFORT, Budget, OutOfSteps, OutOfTime, time_limit
from verify.prover.cells.proof import prove_by_cells, show_defined
from verify.prover.question import Point, Question, point_text
from verify.prover.sampling import try_plain_points

Verdict: TypeAlias = Literal["proved", "certified", "refuted", "undecided"]
# A method returns the steps of a proof that the statement is defined and holds on the whole domain, or None.
Method: TypeAlias = Callable[[Question, Budget], Sequence[str] | None]

# The methods watch the clock themselves. The alarm is for a long call into a library.
_GRACE_SECONDS = 0.25


@dataclass(frozen=True)
class Decision:
    """`defined` and `empty` are True only where they were shown. `reason` says why a verdict is undecided."""

    verdict: Verdict
    steps: tuple[str, ...] = ()
    witness: Point | None = None
    reason: str = ""
    defined: bool = False
    undefined_at: Point | None = None
    empty: bool = False
    timed_out: bool = False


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
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    try:
        with time_limit(None if seconds is None else seconds + _GRACE_SECONDS):
            return _search(question, effort, deadline)
    except OutOfTime:
        return _without_proof(question, f"the time limit of {seconds:g} s ran out", timed_out=True)


def _search(question: Question, effort: int, deadline: float) -> Decision:
    reason = "no method applies"
    for method, share, verdict in _plan(question):
        try:
            steps = method(question, Budget(math.ceil(share * effort), deadline))
        except (OutOfSteps, Undecided, RecursionError) as e:
            steps = None
            import os

            if os.environ.get("PD"):
                print("   !", getattr(method, "keywords", method.__class__), repr(e)[:300])
        if question.settled:
            break
        if steps is not None and question.member is not None:
            inhabited = [f"The domain is not empty: it holds {point_text(question.member)}."] * bool(question.member)
            return Decision(verdict, (*steps, *inhabited), defined=True)
    return _without_proof(question, reason)


def _plan(question: Question) -> Iterator[tuple[Method, float, Verdict]]:
    """Each method, with its share of the effort and the verdict that its proof earns."""
    orders = _orders(question.variables)
    yield try_plain_points, 0.002, "undecided"
    yield partial(prove_by_cells, order=orders[0]), 0.3, "proved"
    yield _prove_by_algebra, 0.1, "proved"
    for order in orders[1:]:
        yield partial(prove_by_cells, order=order), 0.3 / min(2, len(orders) - 1), "proved"
    yield try_plain_points, 0.03, "undecided"
    yield partial(show_defined, order=orders[0]), 0.1, "undecided"


def _orders(names: list[str]) -> list[Sequence[str]]:
    return list(itertools.permutations(names)) if len(names) <= 3 else [names, names[::-1]]


def _prove_by_algebra(question: Question, budget: Budget) -> list[str] | None:
    from verify.prover.algebra import prove_by_algebra  # Z3 loads only when it is needed

    return prove_by_algebra(question, budget)


def _without_proof(question: Question, reason: str, *, timed_out: bool = False) -> Decision:
    if question.witness is not None:
        place = f"At {point_text(question.witness)} the hypotheses hold and the" if question.witness else "The"
        steps = (f"{place} statement is false, by exact arithmetic or by enclosures.",)
        return Decision("refuted", steps, question.witness, "", question.defined, question.undefined_at)
    if question.undefined_at is not None:
        reason = f"the statement is undefined at {point_text(question.undefined_at)}: {question.why_undefined}"
    elif question.empty:
        reason = "no point satisfies the hypotheses"
    return Decision("undecided", (), None, reason, question.defined, question.undefined_at, question.empty, timed_out)
