"""Testing one case of a claim on exact examples: its landmarks first, then Hypothesis, aimed at the slack."""

import itertools
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import hypothesis
from hypothesis import strategies as st

from verify.claims.domains import Interval, Sampled, value_text
from verify.claims.judging import Judgement, Standing, judge
from verify.claims.model import Claim, Point, call_by_name
from verify.claims.searching import Found, search
from verify.errors import InputError, Undecided, Undefined

_MAX_LANDMARKS = 27
_ROUNDS = 4
_EXTRA_BITS = 1 << 13


@dataclass
class Trial:
    """What the examples showed. A `failure` is an error in the claim; `unsettled` is an example too hard to judge."""

    claim: Claim
    digits: int
    passed: int = 0
    counterexample: tuple[Point, Judgement] | None = None
    failure: str = ""
    unsettled: str = ""
    _seen: dict[str, Judgement | None] = field(default_factory=dict)

    def examine(self, point: Point, extra_bits: int = _EXTRA_BITS) -> Judgement | None:
        """The judgement at a point, or None where there is none. A point that recurs counts once."""
        key = point_text(point)
        if key not in self._seen or extra_bits > _EXTRA_BITS:
            self._seen[key] = self._judged(point, key, extra_bits)
        judgement = self._seen[key]
        if judgement and judgement.standing is Standing.FALSE:
            self.counterexample = point, judgement
        return judgement

    def _judged(self, point: Point, place: str, extra_bits: int) -> Judgement | None:
        try:
            if not admissible(self.claim, point):
                return None
            judgement = judge(self.claim.statement(point), self.digits, extra_bits, prove_equalities=False)
            if judgement.standing is Standing.UNKNOWN:
                raise Undecided("the two sides could not be told apart")
        except Undecided as error:
            self.unsettled = self.unsettled or failure_text(error, place)
            return None
        except Exception as error:
            self.failure = self.failure or failure_text(error, place)
            return None
        self.passed += judgement.standing is not Standing.FALSE
        return judgement


def admissible(claim: Claim, point: Point) -> bool:
    """Whether the hypotheses hold. Where one is undefined, it does not."""
    try:
        return all(claim.hypotheses(point))
    except Undefined:
        return False


def point_text(point: Point) -> str:
    return ", ".join(f"{name} = {value_text(value)}" for name, value in point.items())


def failure_text(error: Exception, place: str) -> str:
    at = f" at {place}" if place else ""
    if isinstance(error, Undefined):
        return f"the statement is undefined{at}: {error}"
    if isinstance(error, Undecided):
        return f"{error}{at}"
    return f"the claim failed{at}: {error if isinstance(error, InputError) else f'{type(error).__name__}: {error}'}"


def fuzz(claim: Claim, case: Point, digits: int, examples: int, seed: int, deadline: float) -> Trial:
    trial = Trial(claim, digits)
    free = {name: domain for name, domain in claim.domains.items() if name not in case}
    landmarks = [domain.landmarks() if isinstance(domain, Interval) else [] for domain in free.values()]
    for values in itertools.islice(itertools.product(*landmarks), _MAX_LANDMARKS):
        trial.examine({**case, **dict(zip(free, values, strict=True))})
        if trial.counterexample:
            return trial
    try:
        with suppress(_Late):
            # Hypothesis counts a repeated point as an example, so one round may leave too few distinct ones.
            for round_number in range(_ROUNDS):
                _search(trial, _points(case, free), examples, seed * _ROUNDS + round_number, deadline)
                if 4 * trial.passed >= 3 * examples or trial.failure or trial.counterexample:
                    break
    except Exception as error:
        trial.failure = trial.failure or f"drawing an example failed: {type(error).__name__}: {error}"
    return trial


class _Late(BaseException):
    """Stops Hypothesis, which would take an ordinary exception for a failure."""


def _search(trial: Trial, points: st.SearchStrategy[Point], examples: int, seed: int, deadline: float) -> None:
    def holds(point: Point) -> None:
        if time.monotonic() > deadline:
            trial.unsettled = "time ran out"
            raise _Late
        judgement = trial.examine(point)
        if judgement and judgement.standing is Standing.FALSE:
            raise Found
        if judgement is None:
            hypothesis.reject()
        hypothesis.target(-judgement.slack)

    search(points, holds, examples, seed)


@st.composite
def _points(draw: st.DrawFn, case: Point, free: dict[str, Any]) -> Point:
    point = dict(case)
    for name, domain in free.items():
        point[name] = draw(strategy_of(domain, point))
    return point


def strategy_of(domain: Interval | Sampled, earlier: Point) -> st.SearchStrategy[Any]:
    strategy = domain.strategy
    return strategy if isinstance(strategy, st.SearchStrategy) else call_by_name(strategy, earlier)
