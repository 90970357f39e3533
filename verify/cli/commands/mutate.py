"""`mutate`."""

from typing import Annotated

import typer

from verify.cli.options import Jobs, Json, Seed, Selectors
from verify.cli.output import print_json, print_table

commands = typer.Typer()


@commands.command()
def mutate(
    selectors: Selectors = None,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Check only so many, drawn by the seed.")
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Put one fault into each claim, and see that it is noticed.

    Exits with 1 if a false mutant is proved or certified.
    """
    from dataclasses import asdict

    from verify.claims.collecting import select
    from verify.claims.mutation import mutate_all
    from verify.claims.settings import Settings

    results = mutate_all(select(selectors or []), Settings(seed=seed), sample, jobs)
    score = {fate: sum(result.fate == fate for result in results) for fate in ("killed", "survived", "fooled")}
    if as_json:
        print_json({"ok": not score["fooled"], **score, "mutants": [asdict(result) for result in results]})
    else:
        if alive := [(it.claim, it.change, it.verdict, it.explanation) for it in results if it.fate != "killed"]:
            print_table(["claim", "mutation", "verdict", "why it was not killed"], alive)
        unexplained = [
            (it.claim, it.change, it.verdict)
            for it in results
            if it.fate == "killed" and it.verdict != "refuted" and it.change.startswith("drop")
        ]
        if unexplained:
            print("\nWithout these hypotheses the proof fails, but no counterexample was found:")
            print_table(["claim", "mutation", "verdict"], unexplained)
        print(f"\nKilled {score['killed']} of {len(results)} mutants; {score['survived']} survived.")
        print(f"False mutants proved or certified: {score['fooled']}")
    raise typer.Exit(1 if score["fooled"] else 0)
