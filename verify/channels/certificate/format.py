"""Reading a certificate of format 1 as untrusted data. Whether it proves anything is for its checker to say."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verify.channels.problem import Problem, check_denominators
from verify.errors import InputError
from verify.exact.numbers import Extended, extended, quoted, rational
from verify.generators.model import Generator
from verify.generators.reading import generator
from verify.limits import (
    DEFAULT_DIGITS,
    MAX_CERTIFIED_CELLS,
    MAX_CERTIFIED_FIGURES,
    MAX_DENOMINATOR_BITS,
    MAX_DIGITS,
    MAX_EXACT_BITS,
)

FORMAT = 1

_FIELDS = {"format", "problem", "generator", "beta", "channel", "dual", "free_energy"}


@dataclass(frozen=True)
class Certificate:
    problem: Problem
    generator: Generator
    assumed_convex: bool
    beta: Fraction
    digits: int
    channel: list[list[Fraction]] | None
    dual: tuple[list[Fraction], list[Fraction]] | None
    free_energy: dict[str, Extended]


def parse_certificate(content: Any) -> Certificate:
    digits = checked_format(content, _FIELDS, {"assumed_convex"})
    maximize = isinstance(content["problem"], Mapping) and "utility" in content["problem"]
    table = "utility" if maximize else "loss"
    given = json_object(content["problem"], "problem", {"prior", table}, {"stimuli", "actions"})
    problem = Problem(given["prior"], given[table], given.get("stimuli"), given.get("actions"), maximize=maximize)
    stimuli, actions = problem.shape
    if stimuli * actions > MAX_CERTIFIED_CELLS:
        raise InputError(f"the problem has more than the limit of {MAX_CERTIFIED_CELLS:,} cells")
    if (beta := rational(content["beta"], "beta")) <= 0:
        raise InputError("beta must be positive")
    if stimuli * actions * digits > MAX_CERTIFIED_FIGURES:
        raise InputError(f"the certificate is past the limit of {MAX_CERTIFIED_FIGURES:,} cells × digits")
    if not isinstance(assumed := content.get("assumed_convex", False), bool):
        raise InputError("assumed_convex must be true or false")
    channel = dual = None
    if content["channel"] is not None or content["dual"] is not None:
        rows = _list(content["channel"], stimuli, "channel")
        channel = [json_numbers(row, actions, f"channel, row {index}") for index, row in enumerate(rows, 1)]
        point = json_object(content["dual"], "dual", {"lambda", "mu"}, set())
        dual = json_numbers(point["lambda"], stimuli, "dual, lambda"), json_numbers(point["mu"], actions, "dual, mu")
        bits = min(MAX_DENOMINATOR_BITS, MAX_EXACT_BITS // (stimuli * actions))
        check_denominators([*channel, *dual, *problem.loss, problem.prior], bits, "the certificate")
    free_energy = stated_quantity(content, "free_energy")
    return Certificate(problem, generator(content["generator"]), assumed, beta, digits, channel, dual, free_energy)


def checked_format(content: Any, required: set[str], optional: set[str]) -> int:
    """Check the format number and the names of the fields, and return the digits to print."""
    if not isinstance(content, Mapping) or "format" not in content:
        raise InputError("this is not a certificate: it must be a JSON object with a format number")
    if str(content["format"]) != str(FORMAT):
        raise InputError(f"the certificate has format {quoted(str(content['format']))}; this version reads {FORMAT}")
    json_object(content, "the certificate", required, {"digits", *optional})
    digits = rational(content.get("digits", DEFAULT_DIGITS), "digits")
    if digits.denominator != 1 or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS:,}")
    return int(digits)


def stated_quantity(content: Mapping[str, Any], field: str) -> dict[str, Extended]:
    stated = json_object(content[field], field, {"value", "lower", "upper"}, {"exact"})
    return {name: extended(value, f"{field}, {name}") for name, value in stated.items()}


def json_object(value: Any, what: str, required: set[str], optional: set[str]) -> Mapping[str, Any]:
    """An unknown field is refused, since it could state something that goes unchecked."""
    if not isinstance(value, Mapping):
        raise InputError(f"{what} must be a JSON object")
    if missing := required - value.keys():
        raise InputError(f"{what} has no field {quoted(min(missing))}")
    if unknown := value.keys() - required - optional:
        raise InputError(f"{what} has the unknown field {quoted(min(map(str, unknown)))}")
    return value


def _list(value: Any, length: int, what: str) -> Any:
    if not isinstance(value, (list, tuple)) or len(value) != length:
        raise InputError(f"{what} must be a list of {length} entries, to match the problem")
    return value


def json_numbers(value: Any, length: int, what: str) -> list[Fraction]:
    return [rational(cell, f"{what}, entry {index}") for index, cell in enumerate(_list(value, length, what), 1)]
