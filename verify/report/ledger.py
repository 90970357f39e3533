"""The ledger: every claim with its source, origin, verdict and scope."""

from collections.abc import Sequence

from verify.claims.outcomes import MEANINGS, Outcome
from verify.report.table import Cell, Math, Table, breakable

RECONSTRUCTED = "Formulas marked reconstructed were rebuilt from the paper's prose; they are not its printed formulas."


def ledger(outcomes: Sequence[Outcome]) -> Table:
    """Nothing in it depends on the random draws: it has no example counts, and only pinned witnesses."""
    meanings = "; ".join(f"{verdict}: {meaning}" for verdict, meaning in MEANINGS.items())
    caveat = f" {RECONSTRUCTED}" * any(outcome.origin == "reconstructed" for outcome in outcomes)
    columns = ["source", "claim", "origin", "verdict", "trusts", "scope", "witness, or why there is no proof"]
    return Table("ledger", "The ledger of claims", f"Verdicts are {meanings}.{caveat}", columns, [*map(_row, outcomes)])


def _row(outcome: Outcome) -> list[Cell]:
    # One whose cases read differently, or that is very long, is not typeset.
    shown = Math(outcome.statement, breakable(outcome.latex)) if outcome.latex else outcome.statement
    statement = (shown,) if outcome.statement else ()
    verdict = outcome.verdict if outcome.ok else f"{outcome.verdict} (expected {outcome.expected})"
    if outcome.verdict != "refuted":
        note = outcome.reason
    elif outcome.witness_is_pinned:
        note = outcome.witness_text or outcome.reason
    else:
        note = "found by search; pin it with witness= to have it listed"
    trusts = "" if outcome.trusts is None else tuple(outcome.trusts) or "the kernel alone"
    claim = (outcome.id, outcome.summary, *statement, *outcome.notes)
    return [outcome.covers, claim, outcome.origin, verdict, trusts, outcome.extent, note]
