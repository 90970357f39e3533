"""`verify asf`: counts and bounds for a search problem with continuous satisfactions."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from verify.cli.options import Digits, Json, Seed
from verify.cli.output import exit_unless_reached, print_fields, print_json, print_table
from verify.errors import InputError
from verify.limits import DEFAULT_DIGITS

if TYPE_CHECKING:
    from verify.asf import Satisfactions

commands = typer.Typer()
asf = typer.Typer(no_args_is_help=True, help="Counts and bounds for search with continuous targets.")
commands.add_typer(asf, name="asf")

Size = Annotated[str, typer.Option(metavar="N", help="The number of elements in the search space.")]
Total = Annotated[str, typer.Option(metavar="K", help="The sum of the satisfactions.")]
Step = Annotated[str, typer.Option(metavar="C", help="Satisfactions are multiples of this, from 0.")]
Cap = Annotated[str | None, typer.Option(metavar="S", help="The largest satisfaction; none unless given.")]
Levels = Annotated[str | None, typer.Option(metavar="A,B,…", help="Any set of levels, in place of a step and a cap.")]
Unit = Annotated[str, typer.Option(metavar="bits|nats", help="The unit of information, given and printed.")]


@asf.command()
def count(
    size: Size,
    total: Total,
    step: Step = "1",
    cap: Cap = None,
    levels: Levels = None,
    unit: Unit = "bits",
    digits: Digits = DEFAULT_DIGITS,
    json: Json = False,
) -> None:
    """Count the satisfaction vectors with this total, exactly, and give the entropy of the uniform law on them."""
    from verify.exact.numbers import exact_text

    space, notes = _space(size, total, step, cap, levels)
    entropy = space.entropy(unit, digits)
    if entropy is None:
        notes.append("No vector has this total, so there is no entropy.")
    fields = {"count": exact_text(space.count), "entropy": entropy, "unit": unit}
    shown = [("problem", space), ("count", fields["count"]), (f"entropy ({unit})", entropy or "undefined")]
    _print(fields, shown, notes, json)


@asf.command()
def bound(
    size: Size,
    total: Total,
    step: Step = "1",
    cap: Cap = None,
    levels: Levels = None,
    threshold: Annotated[str | None, typer.Option(metavar="U", help="A query succeeds at this satisfaction.")] = None,
    info: Annotated[str | None, typer.Option(metavar="I", help="I(S;F): what the resource tells.")] = None,
    divergence: Annotated[str, typer.Option(metavar="D", help="The prior's KL divergence from uniform.")] = "0",
    entropy: Annotated[str | None, typer.Option(metavar="H", help="H(S(X)|X); its maximum unless given.")] = None,
    success: Annotated[str | None, typer.Option(metavar="P", help="Find the least I for this probability.")] = None,
    mean: Annotated[str | None, typer.Option(metavar="Q", help="Find the least I for this mean.")] = None,
    unit: Unit = "bits",
    plot: Annotated[Path | None, typer.Option(metavar="OUT", help="Plot the bounds against information.")] = None,
    digits: Digits = DEFAULT_DIGITS,
    json: Json = False,
) -> None:
    """Bound a search's success from its information, or find the information that a wanted success needs.

    Theorems 5.2 and 5.3 are given only where their hypotheses hold. The sharp bounds always hold.
    """
    from verify import asf
    from verify.asf.ceilings import ceiling_below

    if info is None and success is None and mean is None:
        raise InputError("give --info for the bounds, or --success or --mean for the information that it needs")
    if info is None and entropy is not None:
        raise InputError("--entropy is used only with --info")
    if plot:
        from verify.files.writing import check_writable
        from verify.report.plots.asf import plot_bounds
        from verify.report.plots.style import image_format, save_figure

        image_format(plot)
        check_writable(plot)
    space, notes = _space(size, total, step, cap, levels)
    common: dict[str, Any] = {"divergence": divergence, "unit": unit, "digits": digits}
    fields: dict[str, Any] = {"unit": unit}
    shown: list[tuple[str, object]] = [("problem", space)]
    if info is not None:
        bounds = asf.bound(space, threshold, info=info, entropy=entropy, **common)
        names = "theorem_5_2 theorem_5_3 sharpened_5_3 sharp sharp_mean blind blind_mean budget entropy denominator"
        fields |= {name: getattr(bounds, name) for name in [*names.split(), "ceiling", "ceiling_mean"]}
        shown, notes = bounds.fields(), [*notes, *bounds.notes]
        if threshold is None:
            notes.append("Give --threshold for the bounds on the probability of success.")
    for name, goal, wanted in (("least_info", "success", success), ("least_info_mean", "mean", mean)):
        if wanted is not None:
            options: dict[str, Any] = common | {goal: wanted}
            fields[name] = needed = asf.least_information(space, threshold, **options)
            shown.append((f"that {goal} needs I ≥ ({unit})", needed))
            if needed.lower == float("inf"):
                notes.append(f"No search reaches that {goal}, whatever its information.")
            elif (ceiling := ceiling_below(space, threshold, goal, wanted, divergence, unit)) is not None:
                notes.append(
                    f"No search reaches that {goal} under a prior with this divergence, whatever its information: "
                    f"the ceiling is {ceiling.text()}."
                )
    if unit == "bits" and any(re.search(r"\b(log|ln)\s*\(", text or "") for text in (info, divergence, entropy)):
        notes.append("log is the natural logarithm, and its value was taken as bits. For nats, give --unit nats.")
    if plot:
        save_figure(plot_bounds(space, threshold, info=info, divergence=divergence, unit=unit), plot)
    _print(fields, shown, notes, json)


@asf.command()
def famine(
    weights: Annotated[str, typer.Option(metavar="P,P,…", help="The search's averaged distribution; it sums to 1.")],
    total: Total,
    threshold: Annotated[str, typer.Option(metavar="Q", help="The least acceptable per-query satisfaction.")],
    digits: Digits = DEFAULT_DIGITS,
    json: Json = False,
) -> None:
    """The exact proportion of satisfaction vectors that favour a search, beside Theorem 5.1's bound on it."""
    from verify import asf

    found = asf.famine(weights.split(","), total, threshold, digits)
    _print({"proportion": found.proportion, "theorem_5_1": found.theorem_5_1}, found.fields(), [*found.notes], json)


@asf.command()
def table(seed: Seed = 0, digits: Digits = 6, json: Json = False) -> None:
    """Recompute the paper's Table 2 in each of its readings, and rerun the regression of its section 6."""
    from verify.asf.table import COLUMNS, table_2

    found = table_2(seed, digits)
    if json:
        cells = [{name: value for name, value in vars(cell).items() if name != "space"} for cell in found.cells]
        print_json({"cells": cells, "seed": seed, "notes": found.notes})
    else:
        print_table(COLUMNS, found.rows(digits))
        print("", *found.notes, sep="\n")


def _space(size: str, total: str, step: str, cap: str | None, levels: str | None) -> tuple["Satisfactions", list[str]]:
    from verify.asf import Satisfactions
    from verify.asf.units import exact_or_infinite
    from verify.exact.numbers import short_text

    space = Satisfactions(size, total, step, cap, None if levels is None else levels.split(","))
    if cap is None or exact_or_infinite(cap, "cap") in (space.cap, float("inf")):
        return space, []
    return space, [f"The cap is not a multiple of the step: the top level is {short_text(space.cap)}."]


def _print(fields: dict[str, Any], shown: list[Any], notes: list[str], json: bool) -> None:
    from verify.asf.results import with_notes
    from verify.exact.quantity import Quantity

    if json:
        print_json(fields | {"notes": notes})
    else:
        print_fields(with_notes(shown, notes))
    exit_unless_reached(value for value in fields.values() if isinstance(value, Quantity))
