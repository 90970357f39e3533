"""The `verify` command: its subcommands, and how errors become exit codes."""

import sys
import traceback
from typing import Annotated

import typer

from verify.cli.commands import (
    asf,
    capacity,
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
from verify.cli.streams import guarded_streams, inert
from verify.errors import InputError, Undecided

_OUR_FAULT = 70  # EX_SOFTWARE
_CLOSED_PIPE = 141  # as a shell reports death by SIGPIPE

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
for module in (claims, tables, report, mutate, generators, solve, frontier, capacity, plot, example, asf, learning):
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
    with guarded_streams() as output:
        code = _run(arguments)
        output.flush()
        if isinstance(output.failure, BrokenPipeError):
            code = _CLOSED_PIPE
        elif output.failure:
            code = _complain(2, f"error: cannot write the output: {output.failure.strerror}")
    sys.exit(code)


def _run(arguments: list[str] | None) -> int | str | None:
    """The exit code. Python's own for any exception is 1, which here would mean "refuted"."""
    try:
        return app(arguments, prog_name="verify")
    except SystemExit as stop:
        return stop.code
    except InputError as error:
        return _complain(2, f"error: {error}")
    except OSError as error:
        return _complain(2, f"error: {f'{error.filename}: ' * bool(error.filename)}{error.strerror or error}")
    except Undecided as error:
        return _complain(3, f"undecided: {error}")
    except MemoryError:
        return _complain(3, "undecided: the memory ran out")
    except Exception:
        return _complain(_OUR_FAULT, f"{traceback.format_exc()}error: this is a fault in hedgeproof, and no verdict")


def _complain(code: int, message: str) -> int:
    print(inert(message), file=sys.stderr)
    return code
