"""`verify capacity`: the most information that a noisy channel carries."""

import json
from pathlib import Path
from typing import Annotated

import typer

from verify.cli.options import Digits, Json, Sheet
from verify.cli.output import exit_unless_reached, print_fields, print_json, print_table
from verify.limits import DEFAULT_DIGITS

commands = typer.Typer()

_MOST_ROWS = 40


@commands.command()
def capacity(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table or JSON: probabilities, a row for each input.")],
    unit: Annotated[str, typer.Option(metavar="nats|bits", help="The unit of the capacity.")] = "nats",
    digits: Digits = DEFAULT_DIGITS,
    certificate: Annotated[Path | None, typer.Option(metavar="OUT", help="Write a proof for `verify recheck`.")] = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Enclose a channel's capacity, and the input that attains it."""
    import verify
    from verify.files.channels import read_channel
    from verify.files.writing import check_outputs, write_whole

    check_outputs(file, certificate)
    channel = read_channel(file, sheet)
    found = verify.capacity(channel, digits, unit=unit)
    if certificate:
        write_whole(certificate, json.dumps(found.certificate(), indent=1) + "\n")
    if as_json:
        names = ("capacity", "unit", "inputs", "input", "unique", "reached", "notes")
        print_json({name: getattr(found, name) for name in names} | {"read_as": channel.read_as})
    else:
        used = [(name, mass) for name, mass in zip(found.inputs, found.input, strict=True) if mass.upper > 0]
        fields = [("read as", channel.read_as)] if channel.read_as else []
        fields += [("capacity", f"{found.capacity} {found.unit}")]
        fields += [("inputs used", f"{len(used)} of {len(found.inputs)}"), *(("note", note) for note in found.notes)]
        print_fields(fields)
        print()
        print_table(["input", "probability"], used[:_MOST_ROWS])
        if len(used) > _MOST_ROWS:
            print(f"\nThe table shows {_MOST_ROWS} inputs; --json has everything.")
    exit_unless_reached([found.capacity, *found.input])
