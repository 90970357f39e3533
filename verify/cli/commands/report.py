"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from verify.cli.options import Jobs, Json, Selectors
from verify.cli.output import print_json

commands = typer.Typer()


@commands.command()
def report(
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")],
    selectors: Selectors = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Write one HTML page: the ledger, errata, tables and plots.

    Given a file or a selector, the page has only those claims.
    """
    from verify.claims.collecting import check_all
    from verify.claims.settings import Settings
    from verify.files.selecting import select
    from verify.files.writing import check_writable, write_whole
    from verify.report.catalogue import derived_tables
    from verify.report.gallery import gallery
    from verify.report.page import report_page

    check_writable(out)
    selection = select(selectors or [])
    selection.require_all_read()
    outcomes = check_all(selection.addresses, Settings(), jobs)
    if selectors:
        page = report_page(f"Claims of {', '.join(Path(each).name for each in selectors)}", outcomes, [], [])
    else:
        page = report_page("What information can buy: two papers, checked", outcomes, derived_tables(jobs), gallery())
    write_whole(out, page)
    missed = [outcome.id for outcome in outcomes if not outcome.ok]
    if as_json:
        print_json({"written": str(out), "missed": missed})
    else:
        print(f"Wrote {out}.", *([f"These claims missed their expectation: {', '.join(missed)}"] if missed else []))
    raise typer.Exit(1 if missed else 0)
