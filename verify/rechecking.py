"""Checking a certificate of any kind, and what there is to say of one that holds proofs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from verify.kernel.guards import Rejected, limited
from verify.kernel.syntax import Node
from verify.kernel.verdict import Verdict
from verify.notation import text
from verify.notation.certificate import MAX_WORK, Replay, is_proof, replayed

if TYPE_CHECKING:
    from verify.channels.certificate.capacity import CapacityRecheck
    from verify.channels.certificate.free_energy import Recheck


@dataclass(frozen=True)
class Case:
    """`point` is the witness of a refutation, or an example that meets the hypotheses of a proof."""

    verdict: str
    statement: str
    point: dict[str, str]


@dataclass(frozen=True)
class OpenStep:
    """A step that an oracle gave, and that nothing in the file shows."""

    step: int
    oracle: str
    statement: str


@dataclass(frozen=True)
class ProofRecheck:
    """`verdict` is "proved" if every case is, "refuted" if one is, "undecided" if a step is open, None if rejected."""

    ok: bool
    reason: str | None
    verdict: str | None = None
    statement: str | None = None
    trusts: list[str] | None = None
    cases: tuple[Case, ...] = ()
    lemmas: tuple[str, ...] = ()
    open_steps: tuple[OpenStep, ...] = ()

    def __bool__(self) -> bool:
        return self.ok


def recheck(certificate: Mapping[str, Any]) -> Recheck | CapacityRecheck | ProofRecheck:
    """Check a certificate, given as the object that its JSON spells. Raises `InputError` if it is malformed."""
    if is_proof(certificate):
        return recheck_proof(certificate)
    from verify.channels.certificate import checking  # it loads sympy, which no proof needs

    return checking.recheck(certificate)


def recheck_proof(certificate: Mapping[str, Any]) -> ProofRecheck:
    try:
        with limited(MAX_WORK):
            return _described(replayed(certificate), tuple(certificate["lemmas"]))
    except Rejected as rejection:
        return ProofRecheck(ok=False, reason=str(rejection))


def _described(replay: Replay, lemmas: tuple[str, ...]) -> ProofRecheck:
    cases = tuple(map(_case, replay.verdicts))
    open_steps = tuple(
        OpenStep(position, step.arguments[0], _implication([it.conclusion for it in step.premises], step.conclusion))
        for position, step in enumerate(replay.steps)
        if step.rule == "oracle"
    )
    refuted = [case for case in cases if case.verdict == "refuted"]
    statement = "; ".join(case.statement for case in refuted or cases)
    return ProofRecheck(
        ok=not open_steps,
        reason="it rests on steps that the kernel cannot check" if open_steps else None,
        verdict="undecided" if open_steps else "refuted" if refuted else "proved",
        statement=statement,
        trusts=sorted({step.oracle for step in open_steps}),
        cases=cases,
        lemmas=lemmas,
        open_steps=open_steps,
    )


def _case(verdict: Verdict) -> Case:
    outcome = "undecided" if verdict.trusts else "refuted" if verdict.proof is None else "proved"
    names = {name for name, _ in verdict.statement.free}
    point = {name: text(value, labels=False) for name, value in verdict.point if name in names}
    return Case(outcome, _implication(list(verdict.statement.hypotheses), verdict.statement.goal), point)


def _implication(hypotheses: list[Node], goal: Node) -> str:
    """Printed as one tree, so that no bound variable takes a name that is free elsewhere in it."""
    return text(Node("implies", (Node("and", tuple(hypotheses)), goal)) if hypotheses else goal, labels=False)
