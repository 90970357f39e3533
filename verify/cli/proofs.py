"""What `verify recheck` prints for a certificate that holds proofs."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import typer

from verify.cli.output import print_fields, print_json
from verify.errors import InputError
from verify.rechecking import ProofRecheck, recheck_proof


def recheck_and_print(path: Path, content: dict[str, Any], as_json: bool) -> None:
    try:
        result = recheck_proof(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if as_json:
        print_json(asdict(result))
    else:
        print_fields(_fields(result))
    if not result.ok:
        raise typer.Exit(3 if result.open_steps else 1)


def _fields(result: ProofRecheck) -> Iterator[tuple[str, object]]:
    refusal = "incomplete" if result.open_steps else "rejected"
    yield "certificate", "accepted" if result.ok else f"{refusal}: {result.reason}"
    for case in result.cases:
        yield case.verdict, case.statement
        if case.point and case.verdict != "undecided":
            values = ", ".join(f"{name} = {value}" for name, value in case.point.items())
            yield "witness" if case.verdict == "refuted" else "example", values
    if result.lemmas:
        yield "lemmas", "; ".join(name.removesuffix(".") for name in result.lemmas)
    if result.trusts is not None:
        yield "trusts", ", ".join(result.trusts) if result.trusts else "the kernel alone"
    for step in result.open_steps:
        yield f"open step {step.step}", f"{step.statement}  (by {step.oracle})"
