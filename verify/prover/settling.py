"""From a statement to the kernel's verdict: the searches for a witness and for a proof take turns."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from verify.errors import Undecided
from verify.kernel.guards import Rejected
from verify.kernel.meaning import holds
from verify.kernel.syntax import FALSE
from verify.kernel.theorem import Theorem
from verify.kernel.verdict import Point, Statement, Verdict
from verify.prover import strategy
from verify.prover.budget import DEFAULT_EFFORT
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.polynomials import TooLarge
from verify.prover.core.search import Lemma, Search
from verify.prover.witnesses.plainer import make_plainer
from verify.prover.witnesses.trial import Trial
from verify.timing import OutOfTime, time_limit

# The methods watch the clock themselves. The alarm is for a long call into a library.
_GRACE_SECONDS = 0.25
_STEPS_FOR_A_PLAINER_WITNESS = 1500

# Given the context of the hypotheses, it returns a larger one, from which the goal is then to be proved.
Preparation = Callable[[Context], Context]


@dataclass(frozen=True)
class Settlement:
    """Without a verdict, `reason` says why. `proof` is kept if only an example of the hypotheses is missing."""

    verdict: Verdict | None
    reason: str = ""
    proof: Theorem | None = None
    undefined_at: Point | None = None
    empty: bool = False  # whether the hypotheses were shown to contradict each other
    timed_out: bool = False
    steps: float = 0
    failed_step: bool = False  # whether the reason is a step of a written proof
    known: tuple[str, ...] = ()  # what was found out on the way, for a person to read


def settle(
    statement: Statement,
    *,
    effort: float = DEFAULT_EFFORT,
    seconds: float | None = None,
    lemmas: Sequence[Lemma] = (),
    prepare: Preparation | None = None,
    points: Sequence[Point] = (),
    hopeful: bool = False,
) -> Settlement:
    """`effort` is in steps, the same on every machine. The `points` are tried first, as witnesses and as examples.

    If the caller is `hopeful`, and one of them is an example, then `prepare` goes before any search for a witness.
    """
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    attempt = _Attempt(statement, Search(strategy.METHODS, lemmas, effort, deadline))
    try:
        with time_limit(None if seconds is None else seconds + _GRACE_SECONDS):
            attempt.run(attempt.at_once(prepare, points) if hopeful and prepare else prepare, points)
            attempt.tidy()
    except OutOfTime:
        if time.monotonic() < deadline:
            raise  # the limit is the caller's
        return attempt.settlement(f"the time limit of {seconds:g} s ran out")
    return attempt.settlement()


def _fail(failure: Exception, _: Context) -> Context:
    raise failure


class _Attempt:
    def __init__(self, statement: Statement, search: Search) -> None:
        self.statement, self.search, self.trial = statement, search, Trial(statement, search)
        self.proof: Theorem | None = None
        self.empty = False

    def at_once(self, prepare: Preparation, points: Sequence[Point]) -> Preparation:
        """Returns what to prepare with later. A step that failed is reported only if no witness is found."""
        for point in points:
            if self.trial.example is None:
                self.trial.examine(dict(point))
        try:
            if self.trial.example and not self.trial.settled:
                with suppress(Rejected, TooLarge, RecursionError):
                    self._prove(prepare(self.trial.domain), self.search.limit - self.search.steps)
        except Undecided as failure:
            return partial(_fail, failure)
        return prepare

    def run(self, prepare: Preparation | None, points: Sequence[Point]) -> None:
        if self.proof:
            return
        search, trial, effort = self.search, self.trial, self.search.limit
        for point in points:
            trial.examine(dict(point))
        context = None
        for finders, proof_steps in strategy.rounds(effort):
            self._look(finders)
            if trial.refutation or (self.proof and trial.example):
                return
            if trial.undefined_at is None and not self.empty:
                with suppress(Rejected, TooLarge, RecursionError):
                    context = context or (prepare(self.trial.domain) if prepare else self.trial.domain)
                    self._prove(context, min(proof_steps, search.limit - search.steps))
            if self.empty or (self.proof and trial.example):
                return

    def tidy(self) -> None:
        with self.search.allowing(_STEPS_FOR_A_PLAINER_WITNESS), suppress(Rejected, TooLarge, RecursionError):
            make_plainer(self.trial)

    def _look(self, finders: Sequence[tuple[strategy.Finder, float]]) -> None:
        for find, steps in finders:
            if not self.trial.refutation and not (self.proof and self.trial.example):
                with self.search.allowing(steps), suppress(Rejected, TooLarge, RecursionError):
                    find(self.trial)

    def _prove(self, context: Context, steps: float) -> None:
        if self.proof is None and (found := strategy.within(context, holds(self.statement.goal), steps)):
            self.proof = logic.discharge(self.statement.assumption(), found)
        if self.trial.example is None:
            self.empty = strategy.within(self.trial.domain, FALSE, steps / 10) is not None

    def settlement(self, timed_out: str = "") -> Settlement:
        trial, steps = self.trial, self.search.steps
        if trial.refutation:
            return Settlement(trial.refutation, undefined_at=trial.undefined_at, steps=steps)
        if self.proof and trial.example:
            return Settlement(Verdict(self.statement, self.proof, *trial.example), proof=self.proof, steps=steps)
        if trial.undefined_at is not None:
            reason = "the statement is undefined at a point where the hypotheses hold"
        elif self.empty:
            reason = "no point satisfies the hypotheses"
        elif trial.example is None and not timed_out:
            reason = "no point could be shown to satisfy the hypotheses"
        else:
            reason = timed_out or "neither a proof nor a counterexample was found"
        return Settlement(
            None,
            reason,
            self.proof,
            trial.undefined_at,
            self.empty,
            bool(timed_out),
            steps,
            known=(*self.search.known,),
        )
