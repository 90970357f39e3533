"""`verify frontier`: trace what information buys in a problem."""

import math
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from verify.cli import options
from verify.cli.options import Digits, Json
from verify.cli.output import exit_unless_reached, print_fields, print_json, print_table
from verify.limits import DEFAULT_DIGITS

if TYPE_CHECKING:
    from verify.channels.frontier.targets import Target
    from verify.channels.frontier.tracing import Frontier, FrontierPoint

commands = typer.Typer()

_ROWS_SHOWN = 12
_COLUMNS = ("generator", "plane", "beta", "loss", "information", "certificate", "native_information", "support")


@commands.command()
def frontier(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A problem, as a table or JSON; see `verify example`.")],
    generator: Annotated[
        list[str] | None,
        typer.Option(metavar="G", help="A name or an expression in r; kl by default. Repeat for more."),
    ] = None,
    plane: Annotated[str | None, typer.Option(metavar="G", help="Measure information with this generator.")] = None,
    information: Annotated[
        str | None, typer.Option("--information", "--info", metavar="NATS", help="Enclose the least loss within this.")
    ] = None,
    loss: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="Enclose the least information that reaches this loss.")
    ] = None,
    points: Annotated[int, typer.Option(metavar="N", help="How many values of β to sample.")] = 60,
    beta_min: Annotated[str | None, typer.Option(metavar="NUMBER", help="The least β; chosen by default.")] = None,
    beta_max: Annotated[str | None, typer.Option(metavar="NUMBER", help="The greatest β; chosen by default.")] = None,
    transitions: Annotated[
        bool | None, typer.Option(help="Enclose each β at which the support changes. Default: on small problems.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="OUT", help="Write a .png, .pdf or .svg.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="OUT", help="Write every point.")] = None,
    sheet: options.Sheet = None,
    stimuli: options.StimuliColumn = None,
    prior: options.PriorColumn = None,
    action: options.ActionColumns = None,
    drop: options.DropColumns = None,
    drop_row: options.DropRows = None,
    keep_rows: options.KeepRows = False,
    digits: Digits = DEFAULT_DIGITS,
    as_json: Json = False,
) -> None:
    """Trace the least loss for each amount of information."""
    from verify.channels.frontier.tracing import frontier as trace
    from verify.exact.numbers import extended
    from verify.files.problems import read_problem
    from verify.generators.reading import generator as read_generator

    _check_outputs(file, plot, csv)
    budget = None if information is None else extended(information, "--information")
    ceiling = None if loss is None else extended(loss, "--loss")
    problem = read_problem(
        file,
        sheet=sheet,
        stimuli=stimuli,
        prior=prior,
        actions=action or (),
        drop=drop or (),
        drop_rows=drop_row or (),
        keep_rows=keep_rows,
    )
    chosen = dict.fromkeys(map(read_generator, generator or ["kl"]))
    traced: list[tuple[Frontier, dict[str, Target]]] = []
    for each in chosen:
        found = trace(
            problem, each, plane=plane, points=points, beta_min=beta_min, beta_max=beta_max, transitions=transitions
        )
        targets = {} if budget is None else {"information": found.least_loss(budget, digits)}
        targets |= {} if ceiling is None else {"loss": found.least_information(ceiling, digits)}
        traced.append((found, targets))
    frontiers = [found for found, _ in traced]
    written = _write(frontiers, plot, csv)
    notes = list(dict.fromkeys(note for found in frontiers for note in found.notes))
    if as_json:
        print_json(_fields(traced) | {"read_as": problem.read_as, "notes": notes, "written": written})
    else:
        if problem.read_as:
            print(f"read as: {problem.read_as}\n")
        for found, targets in traced:
            _print(found, targets)
        print(*(f"note: {note}\n" for note in notes), *(f"wrote {path}\n" for path in written), sep="", end="")
    exit_unless_reached(end for _, targets in traced for it in targets.values() for end in (it.loss, it.information))
    if not all(found.reached for found in frontiers):
        print("undecided: part of the frontier fell short of its digits; see the notes", file=sys.stderr)
        raise typer.Exit(3)


def _check_outputs(file: Path, plot: Path | None, csv: Path | None) -> None:
    """Refuse before the work what would fail, or destroy the problem, after it."""
    from verify.files.writing import check_outputs

    if plot:
        from verify.report.plots.style import image_format

        image_format(plot)
    check_outputs(file, plot, csv)


def _write(frontiers: list["Frontier"], plot: Path | None, csv: Path | None) -> list[str]:
    if csv:
        from verify.files.spreadsheet import write_csv

        rows = (_point(it, point) | {"support": "; ".join(point.support)} for it in frontiers for point in it.points)
        write_csv(csv, _COLUMNS, ([row[column] for column in _COLUMNS] for row in rows))
    if plot:
        from verify.report.plots.frontiers import plot_frontiers
        from verify.report.plots.style import save_figure

        save_figure(plot_frontiers(frontiers), plot)
    return [str(path) for path in (csv, plot) if path]


def _point(found: "Frontier", point: "FrontierPoint") -> dict[str, Any]:
    fields = {name: "inf" if value == math.inf else value for name, value in asdict(point).items()}
    return {"generator": found.generator.name, "plane": found.plane.name, **fields}


def _fields(traced: list[tuple["Frontier", dict[str, "Target"]]]) -> dict[str, Any]:
    return {
        "unit": "nats",
        "points": [_point(found, point) for found, _ in traced for point in found.points],
        "transitions": [
            {"generator": found.generator.name, **vars(it)}
            | {"before": _point(found, it.before), "after": _point(found, it.after)}
            for found, _ in traced
            for it in found.transitions or ()
        ],
        "targets": [
            {"generator": found.generator.name, "given": given, **vars(target)}
            for found, targets in traced
            for given, target in targets.items()
        ],
    }


def _print(found: "Frontier", targets: dict[str, "Target"]) -> None:
    points, projected = found.points, found.plane != found.generator
    shown = sorted({round(row * (len(points) - 1) / (_ROWS_SHOWN - 1)) for row in range(_ROWS_SHOWN)})
    measure = f", measured with {found.plane}" * projected
    print(f"{found.generator}: {len(shown)} of {len(points)} points; information in nats{measure}\n")
    numbers = ("beta", "information", "loss", "certificate")
    print_table(
        ["β", *numbers[1:], "actions used"],
        ([*(f"{getattr(points[row], name):.6g}" for name in numbers), len(points[row].support)] for row in shown),
    )
    if found.transitions:
        print()
        print_table(
            ["transition at β", "kind", "support"],
            ([it.beta, "jump" if it.jump else "continuous", it.description] for it in found.transitions),
        )
    elif found.transitions is not None:
        print(f"\nNo transition was found from β = {points[0].beta:.6g} to {points[-1].beta:.6g}.")
    for given, target in targets.items():
        sought, own = "information" if given == "loss" else "loss", f" of {found.generator}" * projected
        unit = {"information": f" nats{own}", "loss": ""}
        print()
        print_fields(
            [
                (f"{given} at most", f"{getattr(target, given)}{unit[given]}"),
                (f"least {sought}", f"{getattr(target, sought)}{unit[sought]}"),
                *([("at about β", f"{target.beta:.6g}")] if target.beta else []),
            ]
        )
    print()
