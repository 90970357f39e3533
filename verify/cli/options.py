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
        metavar="[SELECTOR or FILE]...",
        help="Your own .py or .tex file; a claim's id; what it covers, as hedging:13 or asf; or a pattern with *.",
    ),
]

Unit = Annotated[
    str | None, typer.Option(metavar="nats|bits", help="The unit of information, for a generator measured in nats.")
]
Maximize = Annotated[bool, typer.Option("--maximize", help="The table holds utilities; -inf forbids a pair.")]

# How a table is read.
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of an .xlsx or .ods; the first by default.")]
StimuliColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that names the stimuli.")]
PriorColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that holds the prior.")]
ActionColumns = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="A column is an action, whatever it looks like. Repeatable.")
]
DropColumns = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Leave a column out. Repeatable.")]
DropRows = Annotated[list[int] | None, typer.Option(metavar="N", help="Leave the file's row N out. Repeatable.")]
KeepRows = Annotated[bool, typer.Option("--keep-rows", help="A row that looks like totals is data.")]

# For a command whose argument may start with a minus sign, as "-log(r)" does.
EXPRESSION_ARGUMENT = {"ignore_unknown_options": True}
