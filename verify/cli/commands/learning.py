"""Testing a real learner: `recover`, `audit` and `appendix-c`."""

import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from verify.cli.options import DropColumns, DropRows, Jobs, Json, KeepRows, Scheduler, Seed, Sheet
from verify.cli.output import print_json, print_table

if TYPE_CHECKING:
    from verify.learning.auditing import Audit
    from verify.learning.recovery import Recovery

commands = typer.Typer()

Plot = Annotated[Path | None, typer.Option(metavar="OUT", help="Write a plot, as .png, .pdf or .svg.")]
Replicates = Annotated[int, typer.Option(metavar="N", help="Training sets to draw.")]

_INTERVALS = "Square brackets hold 95% bootstrap intervals."
_RECONSTRUCTED = "The formulas are reconstructed from the prose of Ortega's hedging paper"


@commands.command()
def recover(
    runs: Annotated[Path, typer.Argument(metavar="RUNS.csv", help="Columns: setting, scale, loss, maybe replicate.")],
    sheet: Sheet = None,
    setting: Annotated[str, typer.Option(metavar="COLUMN", help="The column of settings.")] = "setting",
    scale: Annotated[str, typer.Option(metavar="COLUMN", help="The column of scales.")] = "scale",
    loss: Annotated[str, typer.Option(metavar="COLUMN", help="The column of losses.")] = "loss",
    replicate: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of replicates.")] = None,
    plot: Plot = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Recover a learner's certificate from runs on scaled losses.

    At each setting of a control, train on your loss times a scale from 0 to 1, and record the original training loss.
    """
    from verify.files.runs import read_runs
    from verify.learning.recovery import recover as recover_path

    _check_plot(plot, runs)
    table = read_runs(runs, sheet, setting, scale, loss, replicate)
    recovery = recover_path(table.runs, seed)
    recovery = replace(recovery, notes=[*recovery.notes, *(f"Of the file: {note}." for note in table.notes)])
    with _plotting(plot, "recovery_figure", recovery):
        if json:
            print_json(recovery.to_json())
        else:
            print(f"read as: {table.read_as}\n")
            _print_path(recovery)
            resampled = any(it.loss_interval for it in recovery.settings)
            _print_paragraph(
                "The certificate is the area under a setting's loss-scaling curve, and the gap is what it adds to the "
                "loss. β is relative to its first value, so the information is in an arbitrary unit, neither nats nor "
                f"bits. {f'{_INTERVALS} ' * resampled}{_RECONSTRUCTED}: (23) and (24)."
            )


@commands.command()
def audit(
    data: Annotated[Path, typer.Argument(metavar="DATA.csv", help="A table with a row for each observation.")],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict, under squared error.")],
    learner: Annotated[
        str, typer.Option(metavar="NAME", help="ridge, kernel-ridge, mlp, mlp-adam, or module:callable.")
    ] = "ridge",
    settings: Annotated[
        str | None,
        typer.Option(metavar="A,B,…", help="Values of the control: penalties, steps, or your learner's own."),
    ] = None,
    scales: Annotated[str | None, typer.Option(metavar="A,B,…", help="Scales of the loss, besides 0 and 1.")] = None,
    sheet: Sheet = None,
    drop: DropColumns = None,
    categories: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column holds classes, not amounts. Repeatable.")
    ] = None,
    drop_row: DropRows = None,
    keep_rows: KeepRows = False,
    replicates: Replicates = 20,
    training_rows: Annotated[
        int | None, typer.Option(metavar="N", help="Rows in a training set; half the table, up to 500, by default.")
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """Does a learner's certificate cover its held-out loss?

    Your own learner is a function train(X, y, setting, scale, seed) that trains on scale times its loss and returns a
    fitted model. If the sweep is interrupted, the same command resumes it.
    """
    from verify.files.datasets import read_dataset
    from verify.learning.auditing import audit_dataset
    from verify.learning.learners import choose_learner
    from verify.learning.sweep import Sweeper

    _check_plot(plot, data)
    chosen = choose_learner(learner, _listed(settings), _listed(scales))
    dataset = read_dataset(
        data,
        target,
        drop or (),
        sheet_name=sheet,
        categories=categories or (),
        drop_rows=drop_row or (),
        keep_rows=keep_rows,
    )
    result = audit_dataset(dataset, chosen, Sweeper(seed, jobs, scheduler), replicates, training_rows)
    with _plotting(plot, "audit_figure", result):
        if json:
            print_json(result.to_json())
        else:
            print(f"read as: {dataset.read_as}")
            print(f"{learner} on {replicates} training sets of {result.training_rows:,} rows, in mean squared error\n")
            _print_path(result)
            _print_dangers(result)
            _print_paragraph(
                "The certificate is the training loss plus what the learner hedges, and the margin is the certificate "
                f"less the held-out loss. {_INTERVALS} They are over splits of this table, and leave out the luck "
                f"of the table itself. {_RECONSTRUCTED}: (23) and (34)."
            )


@commands.command("appendix-c")
def appendix_c(
    plot: Plot = None,
    replicates: Replicates = 20,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Rerun the hedging paper's Appendix C. The constants are our own. It takes a minute or two."""
    from verify.learning.experiment import run_experiment
    from verify.learning.sweep import Sweeper

    _check_plot(plot)
    experiment = run_experiment(Sweeper(seed, jobs, scheduler), replicates)
    with _plotting(plot, "experiment_figure", experiment):
        if json:
            print_json(experiment.to_json())
        else:
            for result in experiment.learners:
                print(f"{result.learner}\n")
                print_table(*result.table())
                _print_paragraph(f"Verdict: {result.verdict}")
                print()
            notes = dict.fromkeys(note for result in experiment.learners for note in result.notes)
            _print_notes([*experiment.notes, *notes, f"{_INTERVALS} {_RECONSTRUCTED}: (23), (24) and (34)."])
            if plot is None:
                _print_paragraph("Add --plot appendix-c.png to draw the figure.")


def _listed(text: str | None) -> list[Any] | None:
    """Values between commas: whole numbers, other numbers, or else text."""

    def value(item: str) -> int | float | str:
        for kind in (int, float):
            with suppress(ValueError):
                return kind(item)
        return item

    return None if text is None else [value(item.strip()) for item in text.split(",") if item.strip()]


def _check_plot(path: Path | None, source: Path | None = None) -> None:
    """Refuse now what would be refused after the sweep."""
    if path is not None:
        from verify.files.writing import check_outputs
        from verify.report.plots.style import image_format

        image_format(path)
        check_outputs(source, path)


@contextmanager
def _plotting(path: Path | None, figure: str, result: object) -> Iterator[None]:
    """Write the plot after the text, so that a failed write loses no result."""
    yield
    if path is not None:
        from verify.report.plots import learning, style

        style.save_figure(getattr(learning, figure)(result), path)


def _print_path(recovery: "Recovery") -> None:
    print_table(*recovery.table())
    _print_paragraph(f"Verdict: {recovery.verdict}")
    if recovery.notes:
        print()
        _print_notes(recovery.notes)


def _print_dangers(result: "Audit") -> None:
    if result.dangerous_samples:
        samples = ", ".join(f"{it.sample} ({it.deficit:.4g})" for it in result.dangerous_samples)
        rows = ", ".join(f"{it.row} ({it.deficit:.4g})" for it in result.dangerous_rows)
        print(f"\nMost dangerous at setting {result.best.setting}, with their hedge deficits:")
        print(f"  training sets     {samples}\n  rows of the file  {rows or 'none was both trained on and held out'}")
        _print_paragraph(f"This order rests on a convention. {result.convention} --json lists each set's rows.")


def _print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(textwrap.fill(note, 110, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False))


def _print_paragraph(text: str) -> None:
    print("\n" + textwrap.fill(text, 110, break_on_hyphens=False))
