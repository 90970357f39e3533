"""`check`, `show` and `prove`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verify.cli.options import EXPRESSION_ARGUMENT, Digits, Examples, Jobs, Json, Scheduler, Seed, Selectors
from verify.cli.output import print_fields, print_json
from verify.files.writing import check_outputs, make_folder
from verify.limits import DEFAULT_DIGITS, DEFAULT_EXAMPLES, DEFAULT_PROOF_SECONDS

if TYPE_CHECKING:
    from verify.claims.outcomes import Outcome

commands = typer.Typer()

Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="Give up on a claim after so long: undecided.")]
Full = Annotated[bool, typer.Option("--full", help="Print every case and every reason of a proof.")]
Latex = Annotated[bool, typer.Option("--latex", help="Print a theorem and its proof as LaTeX.")]
Coq = Annotated[Path | None, typer.Option(metavar="DIR", help="Write a Coq project, which `make -C DIR` checks.")]


@commands.command()
def check(
    selectors: Selectors = None,
    digits: Digits = DEFAULT_DIGITS,
    examples: Examples = DEFAULT_EXAMPLES,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    tables: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write the tables to this folder.")] = None,
    certificates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each proof and refutation here, for `verify recheck`.")
    ] = None,
    coq: Coq = None,
    only_list: Annotated[bool, typer.Option("--list", help="List the claims without checking them.")] = False,
    as_json: Json = False,
) -> None:
    """Check the papers' claims, or those of your own claims file or LaTeX paper."""
    from verify.claims.collecting import check_all
    from verify.claims.settings import Settings
    from verify.cli.summary import print_paper_summary, print_summary
    from verify.files.proofs import with_certificate, with_coq
    from verify.files.selecting import select
    from verify.notation.coq import check_folder

    settings = Settings(digits, examples, seed, timeout, bool(certificates or coq), "brief" if as_json else "none")
    selection = select(selectors or [])
    addresses = selection.addresses
    if only_list:
        claims = [address.load() for address in addresses]
        if as_json:
            print_json({"claims": [{"id": it.id, "covers": it.covers, "summary": it.summary} for it in claims]})
        else:
            print_fields((claim.id, " ".join(claim.covers)) for claim in claims)
        selection.require_all_read()
        return
    if certificates is not None:
        make_folder(certificates)
    if coq is not None:
        check_folder(coq)
    outcomes = check_all(addresses, settings, jobs, scheduler)
    if coq is not None:
        outcomes = with_coq(outcomes, coq)
    if certificates is not None:
        outcomes = [with_certificate(it, certificates / f"{it.id}.json") for it in outcomes]
    ok = all(outcome.ok for outcome in outcomes) and not selection.unread
    if as_json:
        print_json({"ok": ok, "claims": outcomes} | selection.to_json())
    elif selection.skipped is None:
        print_summary(outcomes)
    else:
        print_paper_summary(outcomes, selection.skipped, len(selection.unread))
    if coq is not None and not as_json:
        count = sum(outcome.coq is not None for outcome in outcomes)
        print(f"Wrote {count} of {len(outcomes)} claims to {coq} for Coq; run `make` there.")
    selection.require_all_read()
    if tables is not None:
        from verify.report.catalogue import regenerate, tables_for

        written = regenerate(tables_for(outcomes, bundled=not selectors, jobs=jobs), tables).written
        if not as_json:
            print(f"Wrote {len(written)} files to {tables}; the scope of each verdict is in {tables / 'ledger.md'}.")
    raise typer.Exit(0 if ok else 1)


@commands.command()
def show(
    selectors: Annotated[
        list[str], typer.Argument(metavar="CLAIM", help="An id, or what it covers, after your own file, if any.")
    ],
    digits: Digits = DEFAULT_DIGITS,
    examples: Examples = DEFAULT_EXAMPLES,
    seed: Seed = 0,
    full: Full = False,
    as_latex: Latex = False,
    as_json: Json = False,
) -> None:
    """Show a claim with its proof. For a place such as "Theorem 5.2" or "eq. 13", show all the claims about it."""
    from verify.claims.collecting import check_all, names_a_place, reading_order
    from verify.claims.settings import Settings
    from verify.cli.summary import print_outcome
    from verify.files.selecting import select

    selection = select(selectors)
    if not selection.addresses:
        selection.require_all_read()
    addresses = selection.addresses
    if whole_place := next(filter(names_a_place, selectors), ""):
        addresses = sorted(addresses, key=lambda address: reading_order(address.load(), whole_place))
    settings = Settings(digits, examples, seed, keep_proofs=False, prose="full" if full else "brief")
    outcomes = check_all(addresses if whole_place else addresses[:1], settings)
    other_ids = [address.load().id for address in addresses[1:]]
    if as_json:
        rest = {"source": outcomes[0].covers, "other_matches": other_ids, "claims": outcomes}
        print_json(outcomes[0].to_json() | rest)
    elif as_latex:
        _print_latex(outcomes)
    else:
        for place, outcome in enumerate(outcomes):
            print(f"\n{'─' * 40}\n\n" * bool(place), end="")
            print_outcome(outcome, with_source=True)
        if other_ids and not whole_place:
            print("\nThese match too:", *(f"  {other}" for other in other_ids), sep="\n")
    raise typer.Exit(0 if all(outcome.ok for outcome in outcomes) else 1)


def _print_latex(outcomes: "list[Outcome]") -> None:
    from verify.report.theorems import PREAMBLE, theorem

    print(PREAMBLE, *map(theorem, outcomes), sep="\n")


@commands.command(context_settings=EXPRESSION_ARGUMENT)
def prove(
    statement: Annotated[str, typer.Argument(help='Such as "log(x) <= x - 1".')],
    where: Annotated[
        list[str] | None, typer.Option(metavar="HYPOTHESIS", help='Such as "0 < p < 1". Give it once for each.')
    ] = None,
    define: Annotated[
        list[str] | None, typer.Option(metavar="DEFINITION", help='Such as "d(p,q) = p*log(p/q)". Once for each.')
    ] = None,
    unit: Annotated[str, typer.Option(metavar="nats|bits", help="The unit of KL, kl, H, h, I and renyi.")] = "nats",
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the proof or the refutation, for `verify recheck`.")
    ] = None,
    coq: Coq = None,
    digits: Digits = DEFAULT_DIGITS,
    examples: Examples = DEFAULT_EXAMPLES,
    seed: Seed = 0,
    timeout: Timeout = DEFAULT_PROOF_SECONDS,
    full: Full = False,
    as_latex: Latex = False,
    as_json: Json = False,
) -> None:
    """Prove or refute a statement about reals, integers, distributions or random variables.

    A variable without a hypothesis is any real number. Exits with 1 if it is refuted, and 3 if it is undecided.
    """
    from verify import proving
    from verify.cli.summary import print_outcome

    check_outputs(None, certificate)
    if coq is not None:
        from verify.notation.coq import check_folder

        check_folder(coq)
    outcome = proving.prove(
        statement,
        where or [],
        define=define or [],
        unit=unit,
        digits=digits,
        examples=examples,
        seed=seed,
        seconds=timeout,
        full=full,
    )
    if certificate is not None:
        from verify.files.proofs import with_certificate

        outcome = with_certificate(outcome, certificate)
    if coq is not None:
        from verify.files.proofs import with_coq

        (outcome,) = with_coq([outcome], coq)
    if as_json:
        print_json(outcome.to_json())
    elif as_latex:
        _print_latex([outcome])
    else:
        print_outcome(outcome, with_source=False)
    raise typer.Exit({"refuted": 1, "undecided": 3}.get(outcome.verdict, 0))
