"""`verify solve` and `verify recheck`."""

from __future__ import annotations

import json
import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from verify.cli import options
from verify.cli.options import Digits, Json
from verify.cli.output import print_fields, print_json, print_table
from verify.errors import InputError, Undecided
from verify.limits import DEFAULT_DIGITS

if TYPE_CHECKING:
    from verify.channels.certify.solution import Solution
    from verify.channels.fast import FastSolution

commands = typer.Typer()

_MOST_ROWS, _MOST_COLUMNS = 40, 8


@commands.command()
def solve(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A problem, as a table or JSON. Try `verify example`.")],
    beta: Annotated[str, typer.Option(metavar="B", help="The inverse price of information, such as 2 or 7/5.")],
    generator: Annotated[str, typer.Option(metavar="G", help="A name, or an expression in r.")] = "kl",
    digits: Digits = DEFAULT_DIGITS,
    fast: Annotated[bool, typer.Option("--fast", help="Use float64, and report the duality gap.")] = False,
    certificate: Annotated[Path | None, typer.Option(metavar="OUT", help="Write a proof for `verify recheck`.")] = None,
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
    """Find the channel that minimises F = L + I/β, with certified digits."""
    import verify
    from verify.files.problems import read_problem
    from verify.files.writing import check_outputs, write_whole

    if fast and certificate:
        raise InputError("--fast proves nothing, so it cannot write a --certificate; leave one of them out")
    check_outputs(file, certificate)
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
    solver: Any = verify.solve_fast if fast else partial(verify.solve, digits=digits)
    solution = solver(problem, generator, beta, unit=unit)
    if certificate:
        write_whole(certificate, json.dumps(solution.certificate(), indent=1) + "\n")
    if as_json:
        print_json(_fields(solution, fast))
    else:
        _print_solution(solution, fast)
    if not solution.reached:
        missed = "the duality gap is wider than promised" if fast else "the digits were not reached"
        raise Undecided(f"{missed}; what was reached is printed")


@commands.command()
def recheck(
    certificate: Annotated[Path, typer.Argument(metavar="CERTIFICATE", help="A file that `--certificate` wrote.")],
    as_json: Json = False,
) -> None:
    """Check a certificate, with no solver."""
    from verify.cli.proofs import recheck_and_print
    from verify.files.exact_json import read_json
    from verify.notation.certificate import is_proof

    content = read_json(certificate)
    if is_proof(content):
        recheck_and_print(certificate, content, as_json)
        return
    from verify.channels.certificate import checking

    try:
        result = checking.recheck(content)
    except InputError as error:
        raise InputError(f"{certificate}: {error}") from None
    if as_json:
        print_json(vars(result))
    elif result.ok:
        print_fields(_accepted(content, result))
    else:
        print_fields([("certificate", f"rejected: {result.reason}")])
    if not result.ok:
        raise typer.Exit(1)


def _accepted(content: Any, result: Any) -> list[tuple[str, object]]:
    from verify.channels.display import bare

    if "kind" in content:
        return [("certificate", "accepted"), ("capacity", f"{result.capacity} {result.unit}")]
    about = [(name, " ".join(content[name].split())) for name in ("generator", "beta")]
    notes = [("note", note) for note in result.notes]
    return [("certificate", result.outcome), *about, ("free energy F", bare(result.free_energy)), *notes]


def _fields(solution: Any, fast: bool) -> dict[str, Any]:
    from verify.exact.numbers import exact_text
    from verify.generators.reading import IN_BITS

    problem = solution.problem
    names: tuple[str, ...] = ("free_energy", "loss", "information", "marginal", "channel", "hedge", "multipliers")
    names += ("utility",) * problem.maximize + ("loss_ends", "information_ends") * (not fast)
    numbers = {name: getattr(solution, name) for name in names}
    if fast:
        numbers = {name: _as_quantities(value) for name, value in numbers.items()}
        if math.isfinite(value := solution.free_energy):
            reach = solution.gap + math.ulp(value)
            numbers["free_energy"] |= {"lower": repr(value - reach), "upper": repr(value + reach)}
    return {
        "generator": solution.generator.name.removesuffix(IN_BITS),
        "beta": exact_text(solution.beta),
        "unit": solution.unit,
        "maximize": problem.maximize,
        "read_as": problem.read_as,
        "stimuli": problem.stimuli,
        "actions": problem.actions,
        **numbers,
        "support": solution.support,
        "certified": not fast and solution.certified,
        "assumed_convex": solution.generator.assumed_convex,
        **({"gap": solution.gap if math.isfinite(solution.gap) else None} if fast else {"unique": solution.unique}),
        "reached": solution.reached,
        "notes": [*problem.notes, *solution.notes],
    }


def _as_quantities(value: Any) -> Any:
    """Floats in the shape of quantities, so that one reader serves both solvers."""
    if not isinstance(value, float):
        return [_as_quantities(item) for item in value]
    return None if math.isnan(value) else dict.fromkeys(("value", "lower", "upper"), repr(float(value)))


def _print_solution(solution: Solution | FastSolution, fast: bool) -> None:
    from verify.channels.display import TABLE_DIGITS, bare, cell_text, mean_row, shown_cells, with_unit
    from verify.exact.numbers import short_text

    problem, support = solution.problem, solution.support
    fields: list[tuple[str, object]] = [("generator", solution.generator.name), ("beta", short_text(solution.beta))]
    if problem.read_as:
        fields.insert(0, ("read as", problem.read_as))
    fields.append(("free energy F", solution.free_energy))
    if support:
        label, mean = mean_row(solution)
        fields += [(label, bare(mean)), ("information I", with_unit(solution.information, solution.generator))]
        if fast:
            fields.append(("duality gap", f"{solution.gap:.1e} (float64, not certified)"))  # type: ignore[union-attr]
        names = ", ".join(problem.actions[a] for a in support[:_MOST_ROWS]) + ", …" * (len(support) > _MOST_ROWS)
        fields.append(("support", f"{names} ({len(support)} of {problem.shape[1]} actions)"))
    print_fields([*fields, *(("note", note) for note in (*problem.notes, *solution.notes))])
    if not support:
        return
    rows, columns, whole = shown_cells(solution, _MOST_ROWS, _MOST_COLUMNS)
    actions = [problem.actions[a] for a in columns]

    def line(label: str, values: Any, *more: Any) -> list[str]:
        return [label, *map(cell_text, (*(values[a] for a in columns), *more))]

    print()
    channel = [line(problem.stimuli[s], solution.channel[s]) for s in rows]
    print_table(["channel W", *actions], [*channel, line("marginal m", solution.marginal)])
    print()
    hedge = [line(problem.stimuli[s], solution.hedge[s], solution.multipliers[s]) for s in rows]
    print_table(["hedge C*", *actions, "λ"], hedge)
    cut = f", {len(rows)} stimuli and {len(columns)} actions" * (not whole)
    print(f"\nThe tables show at most {TABLE_DIGITS} digits{cut}; --json has everything.")
