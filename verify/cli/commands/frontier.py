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
from verify.errors import InputError
from verify.limits import DEFAULT_DIGITS

if TYPE_CHECKING:
    from verify.channels.frontier.targets import Target
    from verify.channels.frontier.tracing import Frontier, FrontierPoint
    from verify.generators.model import Generator

commands = typer.Typer()

_ROWS_SHOWN = 12
_ROUNDING_NOISE, _VERTEX_NOISE = 1e-15, 1e-9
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
        str | None,
        typer.Option("--information", "--info", metavar="NUMBER", help="Enclose the least loss within this."),
    ] = None,
    loss: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="Enclose the least information that reaches this loss.")
    ] = None,
    utility: Annotated[str | None, typer.Option(metavar="NUMBER", help="As --loss, for --maximize.")] = None,
    points: Annotated[int, typer.Option(metavar="N", help="How many values of β to sample.")] = 60,
    beta_min: Annotated[str | None, typer.Option(metavar="NUMBER", help="The least β; chosen by default.")] = None,
    beta_max: Annotated[str | None, typer.Option(metavar="NUMBER", help="The greatest β; chosen by default.")] = None,
    transitions: Annotated[
        bool | None, typer.Option(help="Enclose each β at which the support changes. Default: on small problems.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="OUT", help="Write a .png, .pdf or .svg.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="OUT", help="Write every point.")] = None,
    maximize: options.Maximize = False,
    unit: options.Unit = None,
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
    from verify.channels.frontier.tracing import Trace
    from verify.exact.numbers import extended
    from verify.files.problems import read_problem
    from verify.generators.reading import in_unit

    _check_outputs(file, plot, csv)
    budget = None if information is None else extended(information, "--information")
    ceiling = _ceiling(loss, utility, maximize)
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
    chosen = dict.fromkeys(in_unit(spec, unit) for spec in generator or ["kl"])
    traces = [Trace(problem, each, None if plane is None else in_unit(plane, unit), transitions) for each in chosen]
    curves: list[tuple[Frontier, dict[str, Target]]] = []
    for trace in traces:
        trace.sample(points, beta_min, beta_max)
        curve = trace.frontier()
        targets = {} if budget is None else {"information": curve.least_loss(budget, digits)}
        targets |= {} if ceiling is None else {_mean(curve): curve.least_information(ceiling, digits)}
        curves.append((curve, targets))
    if not as_json:
        print(f"read as: {problem.read_as}\n\n" if problem.read_as else "", end="")
        for curve, targets in curves:
            _print_curve(curve, targets)
        sys.stdout.flush()
    for trace in traces:
        trace.seek_transitions()
    traced = [(trace.frontier(), targets) for trace, (_, targets) in zip(traces, curves, strict=True)]
    frontiers = [found for found, _ in traced]
    written = _write(frontiers, plot, csv)
    notes = list(dict.fromkeys(note for found in frontiers for note in found.notes))
    if as_json:
        print_json(_fields(traced) | {"read_as": problem.read_as, "notes": notes, "written": written})
    else:
        for found in frontiers:
            _print_transitions(found)
        print(*(f"note: {note}\n" for note in notes), *(f"wrote {path}\n" for path in written), sep="", end="")
    exit_unless_reached(end for _, targets in traced for it in targets.values() for end in (it.loss, it.information))
    if not all(found.reached for found in frontiers):
        print("undecided: part of the frontier fell short of its digits; see the notes", file=sys.stderr)
        raise typer.Exit(3)


def _ceiling(loss: str | None, utility: str | None, maximize: bool) -> Any:
    """The most loss that a target allows."""
    from verify.exact.numbers import extended

    if (loss if maximize else utility) is not None:
        raise InputError("with --maximize the target is --utility; without it, --loss")
    if utility is not None:
        return -extended(utility, "--utility")
    return None if loss is None else extended(loss, "--loss")


def _mean(found: "Frontier") -> str:
    return "utility" if found.problem.maximize else "loss"


def _check_outputs(file: Path, plot: Path | None, csv: Path | None) -> None:
    """Refuse before the work what would fail, or destroy the problem, after it."""
    from verify.files.writing import check_outputs

    if plot:
        from verify.report.plots.style import image_format

        image_format(plot)
    check_outputs(file, plot, csv)


def _write(frontiers: list["Frontier"], plot: Path | None, csv: Path | None) -> list[str]:
    if csv:
        from verify.files.csv_output import write_csv

        rows = (_point(it, point) | {"support": "; ".join(point.support)} for it in frontiers for point in it.points)
        columns = [_mean(frontiers[0]) if column == "loss" else column for column in _COLUMNS]
        columns += ["assumed_convex"] * any(found.assumed_convex for found in frontiers)
        write_csv(csv, columns, ([row[column] for column in columns] for row in rows))
    if plot:
        from verify.report.plots.frontiers import plot_frontiers
        from verify.report.plots.style import save_figure

        save_figure(plot_frontiers(frontiers), plot)
    return [str(path) for path in (csv, plot) if path]


def _name(generator: "Generator") -> str:
    from verify.generators.reading import IN_BITS

    return generator.name.removesuffix(IN_BITS)


def _point(found: "Frontier", point: "FrontierPoint") -> dict[str, Any]:
    fields = {name: "inf" if value == math.inf else value for name, value in asdict(point).items()}
    about = {"generator": _name(found.generator), "plane": _name(found.plane), "unit": found.plane.unit}
    return about | fields | {_mean(found): getattr(point, _mean(found)), "assumed_convex": found.assumed_convex}


def _fields(traced: list[tuple["Frontier", dict[str, "Target"]]]) -> dict[str, Any]:
    units = {found.plane.unit for found, _ in traced}
    return {
        "unit": units.pop() if len(units) == 1 else None,
        "maximize": traced[0][0].problem.maximize,
        "assumed_convex": any(found.assumed_convex for found, _ in traced),
        "points": [_point(found, point) for found, _ in traced for point in found.points],
        "transitions": [
            {"generator": _name(found.generator), **vars(it)}
            | {"before": _point(found, it.before), "after": _point(found, it.after)}
            for found, _ in traced
            for it in found.transitions or ()
        ],
        "transitions_complete": all(found.transitions_complete for found, _ in traced),
        "targets": [
            {"generator": _name(found.generator), "given": given, **vars(target)}
            | {_mean(found): getattr(target, _mean(found))}
            for found, targets in traced
            for given, target in targets.items()
        ],
    }


def _print_curve(found: "Frontier", targets: dict[str, "Target"]) -> None:
    from verify.exact.caveats import assumed

    points, plane, mean = found.points, found.plane, _mean(found)
    shown = sorted({round(row * (len(points) - 1) / (_ROWS_SHOWN - 1)) for row in range(_ROWS_SHOWN)})
    measure = [f"in {plane.unit}"] * bool(plane.unit) + [f"measured with {_name(plane)}"] * (plane != found.generator)
    about = f"; information {', '.join(measure)}" * bool(measure)
    if assumption := assumed(found.generator.assumptions | plane.assumptions):
        about += f"; {assumption}"
    print(f"{_name(found.generator)}: {len(shown)} of {len(points)} points{about}\n")
    numbers = ("beta", "information", mean, "certificate")
    # The vertex of a polygon is known only to the fast solver's gap, until the corners are found.
    noise = _VERTEX_NOISE if found.generator.piecewise_linear else _ROUNDING_NOISE
    values = {name: [getattr(points[row], name) for row in shown] for name in numbers}
    columns = [_without_noise(values[name], 0 if name == "beta" else noise) for name in numbers]
    print_table(
        ["β", *numbers[1:], "actions used"], zip(*columns, (len(points[row].support) for row in shown), strict=True)
    )
    for given, target in targets.items():
        print()
        print_fields(_target_rows(found, given, target))
    print()


def _without_noise(values: list[float], share: float) -> list[str]:
    """A value below this share of its column's largest is shown as 0."""
    noise = share * max((abs(value) for value in values if math.isfinite(value)), default=0)
    return [f"{value:.6g}" if abs(value) > noise else "0" for value in values]


def _target_rows(found: "Frontier", given: str, target: "Target") -> list[tuple[str, object]]:
    unit = f" {found.generator.unit}" * bool(found.generator.unit)
    information = f"{target.information}{unit}" + f" of {_name(found.generator)}" * (found.plane != found.generator)
    bound, best = ("utility at least", "most utility") if found.problem.maximize else ("loss at most", "least loss")
    mean = getattr(target, _mean(found))
    if given == "information":
        rows = [("information at most", information), (best, mean)]
    else:
        rows = [(bound, mean), ("least information", information)]
    return [*rows, *([("at about β", f"{target.beta:.6g}")] if target.beta else [])]


def _print_transitions(found: "Frontier") -> None:
    name, first, last = _name(found.generator), found.points[0].beta, found.points[-1].beta
    if found.transitions:
        print_table(
            [f"transition of {name} at β", "kind", "support"],
            ([it.beta, "jump" if it.jump else "continuous", it.description] for it in found.transitions),
        )
        print()
    elif found.transitions is not None:
        print(f"No transition was found for {name} from β = {first:.6g} to {last:.6g}.\n")
