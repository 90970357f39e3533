"""`verify plot`: figures of generators, their contours, their tail bounds and the hedge."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verify.cli import options
from verify.cli.options import EXPRESSION_ARGUMENT, Json
from verify.cli.output import print_json
from verify.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from verify.generators.model import Generator

commands = typer.Typer()
plots = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
commands.add_typer(plots, name="plot", help="Draw generators, their contours, their tail bounds or a hedge.")

_USUAL = ["kl", "pearson", "hellinger", "reverse-kl", "total-variation", "jensen-shannon"]

Names = Annotated[
    list[str] | None,
    typer.Argument(metavar="[GENERATOR]...", help="Names or expressions in r. Left out, six usual ones."),
]
Out = Annotated[Path, typer.Option(metavar="FILE", help="The file to write: .png, .pdf or .svg.")]


@plots.command(context_settings=EXPRESSION_ARGUMENT)
def generators(out: Out, names: Names = None, as_json: Json = False) -> None:
    """Draw f, its derivative and its conjugate."""
    from verify.report.plots.generators import plot_generators

    _draw(plot_generators, names, out, as_json)


@plots.command(context_settings=EXPRESSION_ARGUMENT)
def simplex(
    out: Out,
    names: Names = None,
    q: Annotated[str, typer.Option(metavar="Q1,Q2,Q3", help="The reference distribution.")] = "1/3,1/3,1/3",
    as_json: Json = False,
) -> None:
    """Draw the contours of the divergence from a distribution on three outcomes."""
    from verify.exact.numbers import rational
    from verify.report.plots.generators import plot_simplex

    reference = [rational(mass, "--q") for mass in q.split(",")]
    _draw(lambda chosen: plot_simplex(chosen, reference), names, out, as_json)


@plots.command(context_settings=EXPRESSION_ARGUMENT)
def tails(
    out: Out,
    names: Names = None,
    q: Annotated[str, typer.Option(metavar="NUMBER", help="The product probability of the left panel.")] = "0.1",
    info: Annotated[str, typer.Option(metavar="NATS", help="The information of the right panel.")] = "0.1",
    as_json: Json = False,
) -> None:
    """Draw the upper and lower tail bounds."""
    from verify.exact.numbers import rational
    from verify.report.plots.generators import plot_tails

    _draw(lambda chosen: plot_tails(chosen, rational(q, "--q"), rational(info, "--info")), names, out, as_json)


@plots.command()
def hedge(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A problem, as a table or JSON.")],
    beta: Annotated[str, typer.Option(metavar="NUMBER", help="The inverse price of information.")],
    out: Out,
    generator: Annotated[str, typer.Option(metavar="G", help="A name, or an expression in r.")] = "kl",
    maximize: options.Maximize = False,
    unit: options.Unit = None,
    sheet: options.Sheet = None,
    stimuli: options.StimuliColumn = None,
    prior: options.PriorColumn = None,
    action: options.ActionColumns = None,
    drop: options.DropColumns = None,
    drop_row: options.DropRows = None,
    keep_rows: options.KeepRows = False,
    as_json: Json = False,
) -> None:
    """Draw a problem's loss, optimal channel, hedge and effective loss."""
    from verify.channels.fast import solve_fast
    from verify.files.problems import read_problem
    from verify.files.writing import check_outputs
    from verify.report.plots.hedge import hedge_notes, plot_hedge
    from verify.report.plots.style import image_format

    image_format(out)
    check_outputs(file, out)
    problem = read_problem(
        file,
        sheet=sheet,
        stimuli=stimuli,
        prior=prior,
        actions=action or (),
        drop=drop or (),
        drop_rows=drop_row or (),
        keep_rows=keep_rows,
        maximize=maximize,
    )
    solution = solve_fast(problem, generator, beta, unit=unit)
    title, notes = f"β = {beta}, {solution.generator.name}", (*problem.notes, *hedge_notes(solution))
    _draw(lambda _: plot_hedge(problem, solution, title), [generator], out, as_json, notes, problem.read_as)


def _draw(
    plot: Callable[[list["Generator"]], "Figure"],
    names: list[str] | None,
    out: Path,
    as_json: bool,
    notes: tuple[str, ...] = (),
    read_as: str | None = None,
) -> None:
    from verify.generators.reading import generator
    from verify.report.plots.style import PALETTE, image_format, save_figure

    image_format(out)
    if names and len(names) > 2 * len(PALETTE):
        raise InputError(f"a plot takes at most {2 * len(PALETTE)} generators")
    chosen = [generator(name) for name in names or _USUAL]
    save_figure(plot(chosen), out)
    notes += tuple(note for each in chosen for note in each.notes)
    if as_json:
        print_json({"written": str(out), "read_as": read_as, "notes": notes})
    else:
        if read_as:
            print(f"read as: {read_as}")
        print(*(f"note: {note}" for note in notes), f"wrote {out}", sep="\n")
