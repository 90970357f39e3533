"""The commands `derive`, `divergence` and `tail`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from verify.cli.options import EXPRESSION_ARGUMENT, Digits, Json, Unit
from verify.cli.output import exit_unless_reached, print_fields, print_json
from verify.errors import InputError
from verify.limits import DEFAULT_DIGITS

if TYPE_CHECKING:
    from verify.exact.terms import Term
    from verify.generators.describing import Description
    from verify.generators.model import Generator

commands = typer.Typer()

Spec = Annotated[
    str,
    typer.Argument(
        metavar="GENERATOR",
        help="kl, pearson (chi2), hellinger, reverse-kl, neyman, total-variation (tv), jensen-shannon (js), "
        "triangular, jeffreys, hockey-stick:GAMMA, alpha:ALPHA, or a convex expression such as '(r-1)*log(r)'.",
    ),
]


@commands.command(context_settings=EXPRESSION_ARGUMENT)
def derive(
    spec: Spec,
    at: Annotated[str | None, typer.Option(metavar="Y", help="Also enclose the conjugate f*(Y).")] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="HYPOTHESIS", help='The range of a typed parameter, such as "a > 1".')
    ] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print a table to paste into a LaTeX paper.")] = False,
    digits: Digits = DEFAULT_DIGITS,
    json: Json = False,
) -> None:
    """Derive the conjugate, the hedge and the tail bounds from f.

    Give alpha or hockey-stick with no value, or a formula with --where, to keep a parameter as a symbol.
    """
    from verify.exact.quantity import enclose
    from verify.generators.descriptions import describe
    from verify.generators.reading import generator

    if where and at is not None:
        raise InputError("--at needs one generator; put a value in place of the parameter")
    y = None if at is None else _number(at, "--at")
    value = None if y is None else enclose(generator(spec).conjugate(y), digits)
    description = describe(spec, where or ())
    at_rows = [] if value is None else [(f"f*({y})", str(value))]
    if json:
        extra = {"latex": _latex(description, at_rows)} if latex else {}
        print_json(_about(description) | description.parts | extra | ({"conjugate_at": value} if value else {}))
    elif latex:
        print(_latex(description, at_rows), end="")
    else:
        _print_description(description, at_rows)
    exit_unless_reached([value])


@commands.command(context_settings=EXPRESSION_ARGUMENT)
def divergence(
    spec: Spec,
    p: Annotated[str, typer.Option("--p", metavar="P1,P2,…", help="A distribution, such as 1/2,1/2,0.")],
    q: Annotated[str, typer.Option("--q", metavar="Q1,Q2,…", help="The reference distribution.")],
    unit: Unit = None,
    digits: Digits = DEFAULT_DIGITS,
    json: Json = False,
) -> None:
    """Enclose the f-divergence D(P‖Q)."""
    from verify.exact.quantity import enclose
    from verify.generators.divergences import distribution
    from verify.generators.reading import in_unit

    masses = [distribution(_entries(text), name) for text, name in ((p, "--p"), (q, "--q"))]
    found = in_unit(spec, unit)
    value = enclose(found.divergence(*masses), digits)
    if json:
        print_json(_about(found) | {"divergence": value, "unit": found.unit})
    else:
        print_fields([("generator", found.name), ("divergence", _with_unit(value, found)), *_note_rows(found)])
    exit_unless_reached([value])


@commands.command(context_settings=EXPRESSION_ARGUMENT)
def tail(
    spec: Spec,
    q: Annotated[str, typer.Option("--q", metavar="Q", help="The event's probability under the reference law.")],
    info: Annotated[str, typer.Option(metavar="I", help="The information; it may be inf.")],
    lower: Annotated[bool, typer.Option("--lower", help="Give the smallest P instead.")] = False,
    unit: Unit = None,
    digits: Digits = DEFAULT_DIGITS,
    json: Json = False,
) -> None:
    """Enclose the largest probability P with d(P‖Q) ≤ I."""
    from verify.exact.quantity import enclose
    from verify.generators.reading import in_unit
    from verify.generators.tail_terms import tail_branch
    from verify.generators.tails import enclose_probability

    point = _number(q, "--q"), _number(info, "--info")
    found = in_unit(spec, unit)
    bound, branch = enclose_probability(found.tail(*point, lower), digits), tail_branch(found, *point, lower)
    saturation = enclose(found.saturation(point[0], lower), digits)
    if json:
        print_json(_about(found) | {"bound": bound, "branch": branch, "saturation": saturation, "unit": found.unit})
    else:
        explained = "root (no closed form found)" if branch == "root" else branch
        rows = [("lower tail" if lower else "upper tail", str(bound)), ("branch", explained)]
        print_fields(
            [
                ("generator", found.name),
                *rows,
                ("saturates at", f"I = {_with_unit(saturation, found)}"),
                *_note_rows(found),
            ]
        )
    exit_unless_reached([bound])


def _number(text: str, option: str) -> "Term":
    """A number, or a constant expression such as log(20)/100 or 2^-1070."""
    from verify.exact.functions import number
    from verify.exact.parsing import parse_expression

    try:
        return number(text)
    except InputError as error:
        if not any(sign in text for sign in "(^*") and text.strip() != "pi":
            raise InputError(f"{option}: {error}") from None
    try:
        if (term := parse_expression(text)).closed:
            return term
        raise InputError(f"expected a number, but it has the variable {term.variables()[0]}")
    except InputError as error:
        raise InputError(f"{option}: {error}") from None


def _with_unit(amount: object, generator: "Generator") -> str:
    return f"{amount} {generator.unit}" if generator.unit else str(amount)


def _entries(text: str) -> list[str]:
    inner = text.strip().removeprefix("[").removesuffix("]")
    return inner.split(",") if "," in inner else inner.split()


def _about(source: "Generator | Description") -> dict[str, Any]:
    convexity = "assumed" if source.assumed_convex else "proved"
    return {"generator": source.name, "convexity": convexity, "notes": list(source.notes)}


def _note_rows(source: "Generator | Description") -> list[tuple[str, str]]:
    return [("note", note) for note in source.notes]


def _latex(description: "Description", at_rows: list[tuple[str, str]]) -> str:
    from verify.report.formats import latex
    from verify.report.sheets.generators import derivation_table

    return latex(derivation_table(description, [(*row, "") for row in at_rows]))


def _print_description(description: "Description", at_rows: list[tuple[str, str]]) -> None:
    from verify.generators.describing import PARTS

    rows = [("generator", description.name), ("convexity", _about(description)["convexity"])]
    for key, cases in description.parts.items():
        for index, case in enumerate(cases):
            when = f"   if {case.when.text}" if case.when.text else ""
            rows.append((PARTS[key].text if index == 0 else "", case.value.text + when))
    legend = [
        ("where", "E_s is the mean over the prior, Phi = E⊗ f*(βC), and 0 < q < 1"),
        ("source", "the hedging paper's formulas are reconstructed from its prose"),
    ]
    print_fields([*rows, *at_rows, *_note_rows(description), *legend])
