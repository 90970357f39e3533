"""Writing the kernel's verdicts as certificates."""

import json
from dataclasses import replace
from pathlib import Path

from verify.claims.outcomes import Outcome
from verify.files.writing import write_whole


def with_certificate(outcome: Outcome, path: Path) -> Outcome:
    """Write its certificate. If it has none, the outcome that is returned says why."""
    if outcome.proofs is None or outcome.trusts is None:
        why = f"it rests on {' and '.join(outcome.trusts)}" if outcome.trusts else f"it is {outcome.verdict}"
        return replace(outcome, notes=(*outcome.notes, f"no certificate was written, since {why}"))
    write_whole(path, json.dumps(outcome.proofs.certificate(), separators=(",", ":")) + "\n")
    return outcome
