"""The verdict on one case of a claim that Python can run on numbers. What may be called what is decided here."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from verify.claims import fallback, on_trees, trusts
from verify.claims.domains import value_text
from verify.claims.evenness import treats_cells_alike
from verify.claims.formal import Excluded, Formal, on_symbols
from verify.claims.fuzzing import Trial, admissible, failure_text, fuzz, point_text
from verify.claims.intervals import Interval
from verify.claims.judging import Judgement, Standing, judge
from verify.claims.membership import why_outside
from verify.claims.model import Claim, Point
from verify.claims.outcomes import Finding
from verify.claims.settings import Allowance, Settings
from verify.claims.unknowns import UNEVEN
from verify.errors import InputError, Undecided
from verify.exact import trees
from verify.exact.caveats import Caveat, assumed
from verify.exact.functions import number, substitute
from verify.exact.terms import Term
from verify.exact.translation import NoFormula
from verify.kernel.syntax import subtrees
from verify.kernel.verdict import Point as KernelPoint
from verify.kernel.verdict import Statement as KernelStatement
from verify.limits import MAX_EXTRA_BITS
from verify.prover.budget import DEFAULT_EFFORT
from verify.prover.settling import Settlement, settle

_FIRST_EFFORT = 5_000
# A proved claim is still run on some examples, since its code might treat numbers otherwise than symbols.
_SHARE_OF_EXAMPLES_AFTER_A_PROOF = 5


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
            return _confirmed(claim, case, Finding("certified" if case else "proved", steps=steps))
        case Standing.ENCLOSED:
            steps = ("The enclosures of the two sides are apart, in the order claimed.",)
            return _confirmed(claim, case, Finding("certified", steps=steps))
        case Standing.AGREES:
            steps = (f"The enclosures of the two sides agree to {settings.digits} digits.",)
            return Finding("certified", steps=steps, to_digits=True, trusts=(trusts.ENCLOSURES,))
        case Standing.CLOSE:
            return Finding("tested", "the sides agree to the digits asked, but were not shown to be equal", examples=1)
    return Finding("undecided", failure_text(Undecided("the two sides could not be told apart"), point_text(case)))


def _confirmed(claim: Claim, point: Point, finding: Finding) -> Finding:
    """What Python found about a closed statement, with the kernel's word on it where that is worth having."""
    statement = claim.statement(point)
    computed = (trusts.ENCLOSURES,) * any(side.rests_on_computed() for side in statement.terms())
    if claim.domains or computed:
        by_python = (trusts.ENUMERATION if claim.closed and finding.verdict != "refuted" else trusts.PYTHON,)
        return replace(finding, trusts=by_python * bool(claim.domains) + computed)
    with suppress(InputError):
        tree = claim.reading.statement if claim.reading else KernelStatement((), trees.tree(statement))
        settlement = settle(tree, effort=_FIRST_EFFORT)
        if (verdict := settlement.verdict) is None and settlement.undefined_at is not None:
            return Finding("undecided", "the statement is undefined")
        if verdict and (verdict.proof is None) != (finding.verdict == "refuted"):
            return Finding("undecided", "the kernel and the enclosures disagree about it")
        if verdict:
            # A label on a bare number hides how Python came by it.
            labelled = any(node.op == "named" and node.args[0].op == "number" for node in subtrees(tree.goal))
            return replace(finding, trusts=(*verdict.trusts, *[trusts.PYTHON] * labelled), checked=verdict)
    return replace(finding, trusts=(trusts.TERMS if claim.reading else trusts.PYTHON,))


def on_open_case(claim: Claim, case: Point, settings: Settings, allowance: Allowance) -> Finding | None:
    """For a case with free variables. None if the hypotheses exclude it.

    A short search for a proof comes first, then the examples, a long search, and the cell prover. A typed statement
    has no code to be faulty, so its long search comes at once.
    """
    try:
        formal, obstacle = _formal(claim, case), ""
    except Excluded:
        if _excludes(claim, case):
            return None
        formal, obstacle = None, "a hypothesis is false on symbols"
    except Undecided as error:
        formal, obstacle = None, str(error)
    effort, share = (DEFAULT_EFFORT, 0.8) if claim.reading else (_FIRST_EFFORT, 0.3)
    settlement = formal and _settled(formal, effort, allowance.seconds(share))
    if formal and settlement and (found := _from_kernel(formal, settlement, settings, allowance)):
        return found
    if settlement and settlement.empty and case:
        return None
    trial = fuzz(claim, case, settings.digits, allowance.examples, settings.seed, allowance.deadline)
    if formal and settlement and settlement.undefined_at is not None:
        _examine(trial, formal, _terms_of(settlement.undefined_at))
    if trial.counterexample:
        return _refuted(claim, *trial.counterexample)
    if trial.failure:
        return Finding("undecided", trial.failure)
    if formal is None:
        return _tested(trial, allowance.examples, obstacle)
    if settlement and not settlement.failed_step and effort < DEFAULT_EFFORT:
        settlement = _settled(formal, DEFAULT_EFFORT, allowance.seconds(0.6))
        if settlement and (found := _from_kernel(formal, settlement, settings, allowance, trial)):
            return found
    if settlement and settlement.undefined_at is not None:
        return on_trees.undecided(formal, settlement)
    if settlement and (settlement.failed_step or not fallback.applies_to(formal)):
        return _tested(trial, allowance.examples, f"no proof was found: {settlement.reason}")
    return _by_fallback(formal, trial, allowance)


def _formal(claim: Claim, case: Point) -> Formal:
    if claim.only_tested:
        raise Undecided(claim.only_tested)
    try:
        formal = on_symbols(claim, case)
    except Excluded:
        raise
    except Exception as error:
        cause = error if isinstance(error, (Undecided, InputError)) else f"{type(error).__name__}: {error}"
        raise Undecided(f"the claim cannot be run on symbols: {cause}") from None
    if formal.unknowns.indices and not treats_cells_alike(formal):
        raise Undecided(UNEVEN)
    return formal


def _excludes(claim: Claim, case: Point) -> bool:
    """Whether it is the case itself that a hypothesis is false of, and not some property of a symbol."""
    if not case or claim.where is None:
        return False
    free = {name: domain for name, domain in claim.domains.items() if name not in case}
    if free.keys().isdisjoint(inspect.signature(claim.where).parameters):
        return True
    return all(isinstance(domain, Interval) for domain in free.values())


def _settled(formal: Formal, effort: float, seconds: float | None) -> Settlement | None:
    """None if the claim has no tree."""
    try:
        formal.statement  # noqa: B018
    except (NoFormula, InputError):
        return None
    return on_trees.settled(formal, effort, seconds)


def _from_kernel(
    formal: Formal, settlement: Settlement, settings: Settings, allowance: Allowance, trial: Trial | None = None
) -> Finding | None:
    claim, verdict = formal.claim, settlement.verdict
    if verdict is None:
        return None
    if verdict.proof is None:
        # It counts only if the claim itself, run at that point, confirms it.
        witness = Trial(claim, settings.digits)
        _examine(witness, formal, _terms_of(verdict.point))
        if witness.counterexample:
            return replace(_evidenced(claim, *witness.counterexample), trusts=tuple(verdict.trusts), checked=verdict)
        return on_trees.of_verdict(formal, verdict) if claim.reading else None
    if trial is None and claim.reading is None:
        examples = -(-allowance.examples // _SHARE_OF_EXAMPLES_AFTER_A_PROOF)
        trial = fuzz(claim, formal.case, settings.digits, examples, settings.seed, allowance.deadline)
    if trial and trial.counterexample:
        return _refuted(claim, *trial.counterexample)
    if trial and trial.failure:
        return Finding("undecided", trial.failure)
    evenness = [trusts.EVENNESS] * bool(formal.unknowns.indices)
    return on_trees.of_verdict(formal, verdict, trial.passed if trial else 0, evenness)


def _by_fallback(formal: Formal, trial: Trial, allowance: Allowance) -> Finding | None:
    claim, decision = formal.claim, fallback.decided(formal, allowance.seconds(0.9))
    if decision.verdict in ("proved", "certified"):
        computed = any(side.rests_on_computed() for side in formal.goal.terms())
        trusted = (trusts.CELLS, *[trusts.ENCLOSURES] * computed)
        return Finding(decision.verdict, steps=decision.steps, examples=trial.passed, trusts=trusted)
    for values in (decision.witness, decision.undefined_at):
        _examine(trial, formal, values)
    if trial.counterexample:
        return _refuted(claim, *trial.counterexample)
    if decision.empty and formal.case:
        return None
    if trial.failure or decision.empty:
        return Finding("undecided", trial.failure or decision.reason)
    if decision.timed_out:
        return _tested(trial, allowance.examples, "time ran out before a proof was found")
    if all(isinstance(claim.domains[name], Interval) for name in formal.point if name not in formal.case):
        if decision.witness is not None or decision.undefined_at is not None:
            return Finding("undecided", "the prover found a point at which it fails, which could not be confirmed")
        if not decision.defined and not trial.unsettled:
            return Finding("undecided", "it held on the examples, but was not shown to be defined on its whole domain")
    return _tested(trial, allowance.examples, f"no proof was found: {decision.reason or 'no method applies'}")


def _terms_of(point: KernelPoint) -> dict[str, Term] | None:
    with suppress(InputError, Undecided):
        if all(value.sort == "t" for _, value in point):
            return {name: trees.term(value) for name, value in point}
    return None


def _examine(trial: Trial, formal: Formal, values: Mapping[str, Term] | None) -> None:
    """Run the claim at these values of its symbols, if its own variables are plain enough to be rebuilt."""
    if values is not None and not formal.unknowns.indices:
        with suppress(Undecided, ValueError):
            point = {name: _substituted(value, values) for name, value in formal.point.items()}
            trial.examine(point, MAX_EXTRA_BITS)


def _substituted(value: Any, values: Mapping[str, Term]) -> Any:
    if isinstance(value, (list, tuple)):
        return type(value)(_substituted(item, values) for item in value)
    if not isinstance(value, Term):
        return value
    return substitute(value, dict.fromkeys(value.variables(), number(1)) | dict(values))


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
    """With the kernel's word on the witness, if the claim's variables are real."""
    finding = _evidenced(claim, point, judgement)
    case = {name: point[name] for name in next(claim.cases())}
    reals = [name for name in claim.domains if name not in case]
    if reals and all(isinstance(claim.domains[name], Interval) for name in reals):
        with suppress(Exception):
            witness = {name: trees.tree(number(point[name])) for name in reals}
            if verdict := on_trees.refutation(on_symbols(claim, case), witness):
                return replace(finding, trusts=tuple(verdict.trusts), checked=verdict)
    return _confirmed(claim, point, finding)


def _evidenced(claim: Claim, point: Point, judgement: Judgement) -> Finding:
    return Finding("refuted", judgement.evidence(), {name: value_text(point[name]) for name in claim.domains})
