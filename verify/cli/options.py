"""Options that several commands share."""

from typing import Annotated

import typer

from verify.limits import MAX_DIGITS

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else.")]
Digits = Annotated[int, typer.Option(min=1, max=MAX_DIGITS, metavar="D", help="Significant digits to enclose.")]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Seed of the random draws.")]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Worker processes; one for each core by default.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")]
Examples = Annotated[int, typer.Option(min=1, metavar="N", help="Random examples for each claim.")]
Selectors = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[SELECTOR or FILE.py]...",
        help="Your own claims file; a claim's id; what it covers, as hedging:13 or asf; or a pattern with *.",
    ),
]

# For a command whose argument may start with a minus sign, as "-log(r)" does.
EXPRESSION_ARGUMENT = {"ignore_unknown_options": True}
