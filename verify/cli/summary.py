"""Verdicts, printed for people."""

import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Sequence

from verify.claims.outcomes import MEANINGS, Outcome
from verify.cli.output import print_coloured, print_fields
from verify.report.ledger import RECONSTRUCTED

_COLOURS = {"proved": "green", "certified": "green", "tested": "cyan", "refuted": "magenta", "undecided": "yellow"}


def print_outcome(outcome: Outcome, *, with_source: bool) -> None:
    source = [("claim", outcome.id), ("says", outcome.summary), ("covers", ", ".join(outcome.covers))]
    source += [("origin", outcome.origin), ("expected", outcome.expected)]
    print_fields([*(field for field in source if with_source and field[1]), *outcome.fields()])
    if outcome.steps:
        print("\nsteps", *(f"  {step}" for step in outcome.steps), sep="\n")
    if outcome.origin == "reconstructed":
        print(f"\n{RECONSTRUCTED}")


def print_summary(outcomes: Sequence[Outcome]) -> None:
    width = max(len(_source(outcome)) for outcome in outcomes)
    indent = " " * (len("certified") + width + 4)
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else 120

    def wrapped(text: str) -> str:
        return textwrap.fill(text, max(columns, 60), initial_indent=indent, subsequent_indent=indent)

    for outcome in outcomes:
        rest = f"  {_source(outcome):<{width}}  {wrapped(outcome.summary or outcome.id).lstrip()}"
        print_coloured(f"{outcome.verdict:<9}", _COLOURS[outcome.verdict] if outcome.ok else "red", rest)
        if outcome.witness:
            print(wrapped(f"witness: {outcome.witness_text}"))
        if not outcome.ok:
            print(
                wrapped(
                    f"MISSED: {outcome.id} was expected to be {outcome.expected}; {outcome.reason or outcome.scope}"
                )
            )
    counts = Counter(outcome.verdict for outcome in outcomes)
    print()
    print_fields(
        (f"{counts[verdict]:>3} {verdict}", meaning) for verdict, meaning in MEANINGS.items() if counts[verdict]
    )
    if any(outcome.origin == "reconstructed" for outcome in outcomes):
        print("\nThe hedging paper's formulas are reconstructed from its prose, so no refutation here is its erratum.")
    missed = sum(not outcome.ok for outcome in outcomes)
    print(
        f"\n{missed} of {len(outcomes)} claims missed their expectation."
        if missed
        else "\nEvery claim came out as expected."
    )


def print_paper_summary(outcomes: Sequence[Outcome], skipped: Sequence[object], unread: int) -> None:
    """Each link starts with its file and line, as a compiler's message does, and is shown as it was read."""
    for outcome in outcomes:
        colour = _COLOURS[outcome.verdict] if outcome.ok else "red"
        remark = ", as expected" if outcome.verdict == "refuted" else ""
        if not outcome.ok:
            remark = "" if outcome.expected == "tested" else f", but expected to be {outcome.expected}"
        label = f"  [{outcome.label}]" if outcome.label else ""
        print_coloured(f"{_source(outcome)}: {outcome.verdict}{remark}", colour, f": {outcome.statement}{label}")
        hidden = ("statement", "verdict", "scope", "trusts")
        for name, value in outcome.fields():
            if name not in hidden:
                print(f"    {name}: {value}")
    if skipped:
        print(f"\nSkipped, with no '% verify:' comment: {', '.join(map(str, skipped))}")
    counts = Counter(outcome.verdict for outcome in outcomes)
    totals = [f"{counts[verdict]} {verdict}" for verdict in MEANINGS if counts[verdict]]
    totals += [f"{unread} not read"] * bool(unread)
    print(f"\n{', '.join(totals)}; {sum(not outcome.ok for outcome in outcomes)} not as expected.")


def _source(outcome: Outcome) -> str:
    return outcome.covers[0] if outcome.covers else ""
