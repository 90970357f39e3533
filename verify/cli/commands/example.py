"""`verify example`: decision problems and a paper to start from."""

from pathlib import Path
from typing import Annotated

import typer

from verify.cli.options import Json
from verify.cli.output import print_fields, print_json
from verify.errors import InputError
from verify.examples import DESCRIPTIONS, example_text, file_name
from verify.files.writing import write_whole

commands = typer.Typer()


@commands.command()
def example(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Left out, the examples are listed.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Write the example to this new file, or into this directory.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the examples, or print or write one."""
    if name is None:
        if out is not None:
            raise InputError(f"name the example to write: {', '.join(DESCRIPTIONS)}")
        if as_json:
            print_json({"examples": DESCRIPTIONS})
        else:
            print_fields(DESCRIPTIONS.items())
        return
    text = example_text(name)
    if out is not None:
        out = out / file_name(name) if out.is_dir() else out
        if out.is_file() and out.read_bytes() != text.encode():
            raise InputError(f"{out} exists already; choose another name")
        write_whole(out, text)
    if as_json:
        print_json({"name": file_name(name), "text": text, "written": out and str(out)})
    else:
        print(text.rstrip() if out is None else f"wrote {out}")
