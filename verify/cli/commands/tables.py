"""`tables`."""

from pathlib import Path
from typing import Annotated

import typer

from verify.cli.options import Jobs, Json, Selectors
from verify.cli.output import print_json

commands = typer.Typer()


@commands.command()
def tables(
    selectors: Selectors = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder of the tables.")] = Path("tables"),
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit with 1 if a table is stale.")] = False,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Write the tables as Markdown, LaTeX and JSON.

    The claims are checked first, for the ledger. Given a file or a selector, only the ledger of its claims is written.
    """
    from verify.claims.collecting import check_all
    from verify.claims.settings import Settings
    from verify.files.selecting import select
    from verify.report.catalogue import regenerate, tables_for

    selection = select(selectors or [])
    selection.require_all_read()
    outcomes = check_all(selection.addresses, Settings(), jobs)
    result = regenerate(tables_for(outcomes, bundled=not selectors, jobs=jobs), out, only_check=check)
    missed = [outcome.id for outcome in outcomes if not outcome.ok]
    if as_json:
        print_json({"written": result.written, "stale": result.stale, "missed": missed})
    else:
        if not check:
            print(f"Wrote {len(result.written)} files to {out}.")
        else:
            print(f"Stale in {out}: {', '.join(result.stale)}" if result.stale else f"The tables in {out} are current.")
        if missed:
            print(f"These claims missed their expectation: {', '.join(missed)}")
    raise typer.Exit(1 if result.stale or missed else 0)
