"""The `verify` command: its subcommands, and how errors become exit codes."""

import io
import sys
from typing import Annotated

import typer

from verify.cli.commands import (
    asf,
    claims,
    example,
    frontier,
    generators,
    learning,
    mutate,
    plot,
    report,
    solve,
    tables,
)
from verify.errors import InputError, Undecided

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
for module in (claims, tables, report, mutate, generators, solve, frontier, plot, example, asf, learning):
    app.add_typer(module.commands)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"hedgeproof {version('hedgeproof')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Is this formula true, and how do we know?

    Exit codes: 0 done; 1 refuted, stale or rejected; 2 bad input; 3 undecided, or the digits were not reached.
    """


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="verify")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except Undecided as error:
        print(f"undecided: {error}", file=sys.stderr)
        sys.exit(3)
