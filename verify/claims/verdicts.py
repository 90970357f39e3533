"""The verdict on one case of a claim. Every rule about what may be called what is in this file."""

import math
import time
from dataclasses import dataclass

from verify.claims.domains import Interval, value_text
from verify.claims.fuzzing import Trial, admissible, failure_text, fuzz, point_text
from verify.claims.judging import Judgement, Standing, judge
from verify.claims.membership import why_outside
from verify.claims.model import Claim, Point
from verify.claims.outcomes import Finding
from verify.claims.proving import on_symbols
from verify.errors import InputError, Undecided
from verify.exact.caveats import Caveat, assumed
from verify.limits import DEFAULT_DIGITS, DEFAULT_EXAMPLES, MAX_EXTRA_BITS, checked_digits

MAX_EXAMPLES = 1_000_000
_LEAST_EXAMPLES_PER_CASE = 10


@dataclass(frozen=True)
class Settings:
    """`seconds` bounds each claim by the clock. Without it the work is bounded in steps, alike on every machine."""

    digits: int = DEFAULT_DIGITS
    examples: int = DEFAULT_EXAMPLES
    seed: int = 0
    seconds: float | None = None

    def __post_init__(self) -> None:
        checked_digits(self.digits)
        if not 1 <= self.examples <= MAX_EXAMPLES:
            raise InputError(f"examples must be between 1 and {MAX_EXAMPLES:,}, not {self.examples}")
        if self.seconds is not None and not self.seconds > 0:
            raise InputError(f"the time limit must be positive, not {self.seconds}")

    def examples_per_case(self, claim: Claim, cases: int) -> int:
        wanted = math.ceil(claim.examples * self.examples / DEFAULT_EXAMPLES)
        return max(math.ceil(wanted / cases), min(wanted, _LEAST_EXAMPLES_PER_CASE))


def at_pinned_witness(claim: Claim, point: Point, settings: Settings) -> Finding:
    try:
        if outside := why_outside(claim, point):
            return Finding("undecided", outside)
        if not admissible(claim, point):
            return Finding("undecided", "the pinned witness does not satisfy the hypotheses")
        judgement = judge(claim.statement(point), settings.digits, MAX_EXTRA_BITS, prove_equalities=True)
    except Exception as error:
        return Finding("undecided", failure_text(error, "the pinned witness"))
    if judgement.standing is Standing.FALSE:
        return _refuted(claim, point, judgement)
    return Finding("undecided", f"the pinned witness does not refute it: {judgement.evidence()}")


def on_closed_case(claim: Claim, case: Point, settings: Settings) -> Finding | None:
    """For a case with no free variable. None if the hypotheses exclude it."""
    try:
        if not admissible(claim, case):
            return None
        judgement = judge(claim.statement(case), settings.digits, MAX_EXTRA_BITS, prove_equalities=True)
    except Exception as error:
        return Finding("undecided", failure_text(error, point_text(case)))
    match judgement.standing:
        case Standing.FALSE:
            return _refuted(claim, case, judgement)
        case Standing.EXACT:
            steps = ("Settled in exact arithmetic, or by an exact identity.",)
            return Finding("certified" if case else "proved", steps=steps)
        case Standing.ENCLOSED:
            return Finding("certified", steps=("The enclosures of the two sides are apart, in the order claimed.",))
        case Standing.AGREES:
            steps = (f"The enclosures of the two sides agree to {settings.digits} digits.",)
            return Finding("certified", steps=steps, to_digits=True)
        case Standing.CLOSE:
            return Finding("tested", "the sides agree to the digits asked, but were not shown to be equal", examples=1)
    return Finding("undecided", failure_text(Undecided("the two sides could not be told apart"), point_text(case)))


def on_open_case(claim: Claim, case: Point, settings: Settings, examples: int, deadline: float) -> Finding:
    """For a case with free variables: test it, and then try to prove it."""
    trial = fuzz(claim, case, settings.digits, examples, settings.seed, deadline)
    if trial.counterexample:
        return _refuted(claim, *trial.counterexample)
    if trial.failure:
        return Finding("undecided", trial.failure)
    if claim.only_tested:
        return _tested(trial, examples, claim.only_tested)
    try:
        symbolic = on_symbols(claim, case)
    except Undecided as obstacle:
        return _tested(trial, examples, str(obstacle))
    decision = symbolic.decide(None if deadline == math.inf else max(deadline - time.monotonic(), 0.001))
    if decision.verdict in ("proved", "certified"):
        # Hypotheses that one cell can meet may be beyond any whole array, as r > 2 is where the mean of r is 1.
        if symbolic.unknowns.indices and not trial.passed:
            return Finding("undecided", trial.unsettled or "no example was found that satisfies the hypotheses")
        return Finding(decision.verdict, steps=decision.steps, examples=trial.passed)
    # What the prover found counts only if the claim itself, run at that point, confirms it.
    for values in (decision.witness, decision.undefined_at):
        if values is not None and (point := symbolic.at(values)) is not None:
            trial.examine(point, MAX_EXTRA_BITS)
    if trial.counterexample:
        return _refuted(claim, *trial.counterexample)
    if trial.failure or decision.empty or decision.timed_out:
        return Finding("undecided", trial.failure or ("time ran out" if decision.timed_out else decision.reason))
    if all(isinstance(claim.domains[name], Interval) for name in symbolic.point if name not in case):
        if decision.witness is not None or decision.undefined_at is not None:
            return Finding("undecided", "the prover found a point at which it fails, which could not be confirmed")
        if not decision.defined and not trial.unsettled:
            return Finding("undecided", "it held on the examples, but was not shown to be defined on its whole domain")
    return _tested(trial, examples, f"no proof was found: {decision.reason or 'no method applies'}")


def under_assumptions(finding: Finding, caveats: set[Caveat]) -> Finding:
    """No verdict stands on what was only assumed: from a false assumption, a statement and its opposite both follow."""
    if not (assumption := assumed(caveats)):
        return finding
    if finding.verdict == "undecided":
        return Finding("undecided", f"{finding.reason}; {assumption}")
    outcome = "fails" if finding.verdict == "refuted" else "held"
    return Finding("undecided", f"it {outcome} {assumption}, which could be neither shown nor ruled out")


def _tested(trial: Trial, wanted: int, why_no_proof: str) -> Finding:
    if trial.unsettled:
        return Finding("undecided", trial.unsettled)
    if 2 * trial.passed < wanted:
        return Finding("undecided", f"too few admissible examples: {trial.passed} of the {wanted} wanted")
    return Finding("tested", why_no_proof, examples=trial.passed)


def _refuted(claim: Claim, point: Point, judgement: Judgement) -> Finding:
    return Finding("refuted", judgement.evidence(), {name: value_text(point[name]) for name in claim.domains})
