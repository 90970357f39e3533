"""Printing results, for people and as JSON."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import typer

from verify.cli.streams import GuardedStream, inert

if TYPE_CHECKING:
    from verify.exact.quantity import Quantity


def print_json(fields: Mapping[str, Any]) -> None:
    """Print one object. Anything inside it that has `to_json`, as a quantity does, is converted."""
    print(json.dumps(fields, indent=2, allow_nan=False, default=lambda item: item.to_json()))


def print_fields(fields: Iterable[tuple[str, object]]) -> None:
    """Labels and values in two columns. Values are never wrapped, so that long numbers can be copied."""
    rows = list(fields)
    width = max(len(label) for label, _ in rows)
    for label, value in rows:
        print(f"{label:<{width}}  {value}".rstrip())


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """An aligned table. Cells are plain text, never markup, and are folded rather than cut."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    headers = (Column(Text(inert(column)), overflow="fold") for column in columns)
    table = Table(*headers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(inert(str(cell))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 200)
    with console.capture() as drawn:
        console.print(table)
    _write_styled(drawn.get())


def print_coloured(word: str, colour: str, rest: str) -> None:
    """A line whose first word is in colour on a terminal."""
    _write_styled(typer.style(inert(word), colour) if sys.stdout.isatty() else inert(word))
    print(rest)


def _write_styled(text: str) -> None:
    (sys.stdout.write_styled if isinstance(sys.stdout, GuardedStream) else sys.stdout.write)(text)


def exit_unless_reached(quantities: Iterable["Quantity | None"]) -> None:
    """Exit with 3 if an enclosure that was printed is wider than asked."""
    if any(quantity is not None and not quantity.reached for quantity in quantities):
        print("undecided: the digits were not reached; the enclosure that was reached is printed", file=sys.stderr)
        raise typer.Exit(3)
