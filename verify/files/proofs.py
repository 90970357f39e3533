"""Writing the kernel's verdicts as certificates, and as a Coq project."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verify.claims.outcomes import Outcome
from verify.files.writing import write_whole
from verify.notation import coq


def with_certificate(outcome: Outcome, path: Path) -> Outcome:
    """Write its certificate. If it has none, the outcome that is returned says why."""
    if outcome.proofs is None or outcome.trusts is None:
        return replace(outcome, notes=(*outcome.notes, f"no certificate was written, since {_why_unchecked(outcome)}"))
    write_whole(path, json.dumps(outcome.proofs.certificate(), separators=(",", ":")) + "\n")
    return outcome


def with_coq(outcomes: Sequence[Outcome], folder: Path) -> list[Outcome]:
    """Write one Coq project. Each outcome that is returned has its theorem's file, or says why it has none."""
    verdicts = {it.id: it.proofs.verdicts() for it in outcomes if it.proofs and it.trusts == []}
    exported = coq.project(verdicts, {it.id: _remarks(it) for it in outcomes})
    coq.write_project(folder, exported)

    def marked(outcome: Outcome) -> Outcome:
        if outcome.id in exported.theorems:
            return replace(outcome, coq=str(folder / exported.theorems[outcome.id]))
        why = exported.left_out.get(outcome.id) or _why_unchecked(outcome)
        return replace(outcome, notes=(*outcome.notes, f"it was not exported to Coq, since {why}"))

    return list(map(marked, outcomes))


def _remarks(outcome: Outcome) -> list[str]:
    """The scope says what a symbol stands for in a paper, and which steps to the paper's words are not checked."""
    labelled = [("Summary", outcome.summary), ("Scope", outcome.extent), *(("Note", note) for note in outcome.notes)]
    return [f"{label}: {words}" for label, words in labelled if words]


def _why_unchecked(outcome: Outcome) -> str:
    return f"it rests on {' and '.join(outcome.trusts)}" if outcome.trusts else f"it is {outcome.verdict}"
