"""Checking a claim: every case of it, and the one verdict and scope that they add up to."""

import math
import os
import time
from collections.abc import Iterator

from verify.claims import on_trees, verdicts
from verify.claims.domains import Sampled
from verify.claims.formal import Excluded, on_symbols
from verify.claims.fuzzing import failure_text, point_text
from verify.claims.model import Claim, Point
from verify.claims.outcomes import WEAKEST_FIRST, Finding, Outcome, Proofs
from verify.claims.settings import Allowance, Settings
from verify.claims.wording import Wording, wording_of
from verify.errors import InputError
from verify.exact import caveats
from verify.limits import DEFAULT_DIGITS, DEFAULT_EXAMPLES
from verify.notation.prose import Line, lines_of
from verify.timing import OutOfTime, time_limit

# The searches watch the clock themselves. The alarm is for a claim's own code.
_GRACE_SECONDS = 1.0
_BRIEF_CASES = 2

Findings = list[tuple[Point, Finding]]


def check(
    claim: Claim,
    *,
    digits: int = DEFAULT_DIGITS,
    examples: int = DEFAULT_EXAMPLES,
    seed: int = 0,
    seconds: float | None = None,
) -> Outcome:
    """Give a claim its verdict. If `seconds` run out, that is `undecided`."""
    if not isinstance(claim, Claim):
        raise InputError(f"check takes a function decorated with @claim(...), not {type(claim).__name__}")
    return outcome_of(claim, Settings(digits, examples, seed, seconds))


def outcome_of(claim: Claim, settings: Settings) -> Outcome:
    findings: Findings = []
    wording = Wording()
    met: set[caveats.Caveat] = set()
    try:
        with time_limit(settings.seconds and settings.seconds + _GRACE_SECONDS):
            with caveats.recorded() as met:
                found = list(_findings(claim, settings))
            findings = [(case, verdicts.under_assumptions(finding, met)) for case, finding in found]
            wording = wording_of(claim)
    except OutOfTime:
        findings = findings or [({}, Finding("undecided", "time ran out"))]
    findings = findings or [({}, Finding("undecided", "no case satisfies the hypotheses"))]
    case, weakest = min(findings, key=lambda pair: WEAKEST_FIRST.index(pair[1].verdict))
    place = point_text(case) if len(findings) > 1 else ""
    needs_place = place and weakest.verdict == "undecided" and not caveats.assumed(met) and place not in weakest.reason
    deciding = [weakest] if weakest.verdict == "refuted" else [finding for _, finding in findings]
    trusts = (
        None
        if weakest.verdict in ("tested", "undecided")
        else sorted({it for found in deciding for it in found.trusts})
    )
    checked = [finding.checked for finding in deciding if finding.checked]
    lines = () if settings.prose == "none" else _lines(findings, in_full=settings.prose == "full")
    domains = [domain.describe(name) for name, domain in claim.domains.items()]
    return Outcome(
        id=claim.id,
        covers=claim.covers,
        origin=claim.origin,
        verdict=weakest.verdict,
        expected=claim.expected,
        extent=_extent(claim, wording, weakest, findings, settings),
        witness=weakest.witness,
        witness_is_pinned=claim.witness is not None or claim.closed,
        reason=f"for {place}: {weakest.reason}" if needs_place else weakest.reason,
        examples=sum(finding.examples for _, finding in findings),
        steps=tuple(line.text for line in lines),
        lines=lines,
        summary=claim.summary,
        notes=claim.notes,
        statement=f"{wording.text} (for {wording.case}; other cases read differently)"
        if wording.case
        else wording.text,
        latex="" if wording.case else wording.latex,
        hypotheses=(*domains, *(hypothesis.text for hypothesis in wording.hypotheses)),
        conditions=(*domains, *wording.hypotheses),
        names=wording.names,
        trusts=trusts,
        proofs=Proofs(checked) if settings.keep_proofs and len(checked) == len(deciding) else None,
    )


def _findings(claim: Claim, settings: Settings) -> Iterator[tuple[Point, Finding]]:
    if claim.witness is not None and not claim.on_trees:
        yield {}, verdicts.at_pinned_witness(claim, claim.witness, settings)
        return
    deadline = time.monotonic() + (settings.seconds or math.inf)
    cases = list(claim.cases())
    if claim.witness is not None:
        cases = [case for case in cases if point_text(case) == point_text({name: claim.witness[name] for name in case})]
    examples = settings.examples_per_case(claim.examples, len(cases) or 1)
    for place, case in enumerate(cases):
        if finding := _finding(claim, case, settings, Allowance(examples, deadline, len(cases) - place)):
            yield case, finding
            if finding.verdict == "refuted":
                return


def _finding(claim: Claim, case: Point, settings: Settings, allowance: Allowance) -> Finding | None:
    """None if the hypotheses exclude the case."""
    if claim.closed:
        return verdicts.on_closed_case(claim, case, settings)
    if not claim.on_trees:
        return verdicts.on_open_case(claim, case, settings, allowance)
    try:
        return on_trees.finding(on_symbols(claim, case), settings, allowance)
    except Excluded:
        return None
    except Exception as error:
        if os.environ.get("VERIFY_DEBUG"):
            raise
        return Finding("undecided", failure_text(error, point_text(case)))


def _extent(claim: Claim, wording: Wording, weakest: Finding, findings: Findings, settings: Settings) -> str:
    if weakest.verdict == "refuted":
        return "at the witness" if claim.domains else "one closed statement"
    for_all = weakest.verdict in ("proved", "certified")
    parts = [
        f"{name}: {domain.generic_description}" if for_all and isinstance(domain, Sampled) else domain.describe(name)
        for name, domain in claim.domains.items()
    ] or ["one closed statement"]
    if claim.where is not None:
        parts += [hypothesis.text for hypothesis in wording.hypotheses] or ["under the hypotheses"]
    if claim.domains and claim.closed and for_all:
        parts.append(f"all {len(findings):,} cases" if len(findings) > 1 else "the one case")
    if weakest.verdict == "tested" or any(finding.to_digits for _, finding in findings):
        parts.append(f"to {settings.digits} digits")
    return "; ".join(parts)


def _lines(findings: Findings, *, in_full: bool) -> tuple[Line, ...]:
    """The proof of each case, given once for cases that share it. In brief, only the first few are given."""
    cases_of: dict[tuple[Line, ...], list[Point]] = {}
    shown = findings if in_full or not any(it.checked for _, it in findings) else findings[:_BRIEF_CASES]
    for case, finding in shown:
        lines = [Line(0, (step,)) for step in finding.steps]
        if lines := lines or (lines_of(finding.checked, in_full=in_full) if finding.checked else []):
            cases_of.setdefault(tuple(lines), []).append(case)
    if len(cases_of) == 1 and len(*cases_of.values()) == len(findings):
        return next(iter(cases_of))
    found: list[Line] = []
    for proof, cases in cases_of.items():
        more = f", and {len(cases) - 3:,} more cases" if len(cases) > 3 else ""
        found.append(Line(0, (f"For {'; '.join(map(point_text, cases[:3]))}{more}:",)))
        found += [line._replace(depth=line.depth + 1) for line in proof]
    rest = len(findings) - len(shown)
    return (*found, *[Line(0, (f"There are {rest:,} more cases, which --full prints.",))] * bool(rest))
