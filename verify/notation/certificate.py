"""Proofs and refutations as JSON data, and their replay through the kernel. docs/certificates.md gives the format.

Nothing here is trusted: whatever the data say, only the kernel can make the verdicts that come back.
"""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from flint import fmpq

from verify.errors import InputError
from verify.kernel.guards import Rejected, limited, require
from verify.kernel.syntax import SIGNATURES, WRITTEN_ONLY, Node
from verify.kernel.theorem import RULES, Theorem, steps
from verify.kernel.verdict import Statement, Verdict

KIND, FORMAT = "proof", 1
MAX_ROWS = 1_000_000  # in each table
MAX_NAME_LENGTH = 1000
MAX_NUMBER_LENGTH = 1_000_000
MAX_WORK = 600_000_000  # in all, in the kernel's units

_TABLES = ("nodes", "steps", "lemmas", "verdicts")
_VERDICT_FIELDS = {"hypotheses", "goal", "proof", "point", "at_point"}
_DATA_TYPES = {op: data_type for op, (_, _, data_type) in (SIGNATURES | WRITTEN_ONLY).items()}
_COUNT = re.compile(r"0|[1-9][0-9]{0,8}")
_RATIONAL = re.compile(r"0|-?[1-9][0-9]*(/[1-9][0-9]*)?")

_Row = TypeVar("_Row")


class Replay(NamedTuple):
    verdicts: list[Verdict]
    steps: list[Theorem]  # as the certificate numbers them


def is_proof(data: object) -> bool:
    return isinstance(data, Mapping) and data.get("kind") == KIND


def written(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    """One certificate for all the verdicts. Equal trees and equal steps are written once."""
    writer = _Writer()
    entries = [writer.verdict(verdict) for verdict in verdicts]
    tables = {"lemmas": sorted(writer.lemmas), "verdicts": entries, "nodes": writer.nodes, "steps": writer.steps}
    certificate = {"kind": KIND, "format": FORMAT, **tables}
    _check_outline(certificate)
    return certificate


def rechecked(data: Mapping[str, Any]) -> list[Verdict]:
    """Raises `InputError` unless this is a certificate within the limits, and `Rejected` at the first wrong row."""
    return replayed(data).verdicts


def replayed(data: Mapping[str, Any]) -> Replay:
    _check_outline(data)
    reader, verdicts = _Reader(), []
    with limited(MAX_WORK):
        for position, row in enumerate(data["nodes"]):
            with _blaming(f"node {position}"):
                reader.nodes.rows.append(reader.node(row))
        for position, row in enumerate(data["steps"]):
            with _blaming(f"step {position}"):
                reader.steps.rows.append(reader.step(row))
        for position, entry in enumerate(data["verdicts"]):
            with _blaming(f"verdict {position}"):
                verdicts.append(reader.verdict(entry))
    reader.steps.require_all_used()
    reader.nodes.require_all_used()
    _check_lemmas(data["lemmas"], reader.steps.rows)
    return Replay(verdicts, reader.steps.rows)


class _Writer:
    def __init__(self) -> None:
        self.nodes: list[list[Any]] = []
        self.steps: list[list[Any]] = []
        self.lemmas: dict[str, Node] = {}
        self._positions: dict[Node | Theorem, int] = {}
        self._equal_steps: dict[tuple[Any, ...], int] = {}

    def verdict(self, verdict: Verdict) -> dict[str, Any]:
        hypotheses, goal = self._cited(verdict.statement.hypotheses), self._cited(verdict.statement.goal)
        point = {name: self._cited(value) for name, value in sorted(verdict.point, key=lambda pair: pair[0])}
        for step in steps(*verdict.theorems):
            if step not in self._positions:
                self._add_step(step)
        proof, at_point = self._cited(verdict.proof), self._cited(verdict.at_point)
        return {"hypotheses": list(hypotheses), "goal": goal, "proof": proof, "point": point, "at_point": at_point}

    def _add_step(self, step: Theorem) -> None:
        arguments = self._cited(step.arguments)
        if step.rule == "lemma":
            arguments = self._lemma_name(step), *arguments[1:]
        position = self._positions[step] = self._equal_steps.setdefault((step.rule, arguments), len(self.steps))
        if position == len(self.steps):
            listed = [list(argument) if isinstance(argument, tuple) else argument for argument in arguments]
            self.steps.append([step.rule, listed, self._cited(step.conclusion)])

    def _lemma_name(self, step: Theorem) -> str:
        """Numbered, if another statement already has the name."""
        name, count = step.arguments[0], 1
        while self.lemmas.setdefault(name, step.conclusion) is not step.conclusion:
            count += 1
            name = f"{step.arguments[0]} ({count})"
        return name

    def _cited(self, item: Any) -> Any:
        """The item with each tree and theorem replaced by its position."""
        if isinstance(item, tuple):
            return tuple(map(self._cited, item))
        if isinstance(item, Node) and item not in self._positions:
            args = [self._cited(arg) for arg in item.args]
            data = [] if item.data is None else [str(item.data) if item.op == "number" else item.data]
            self._positions[item] = len(self.nodes)
            self.nodes.append([item.op, *data, *args])
        return self._positions[item] if isinstance(item, Node | Theorem) else item


class _Table(Generic[_Row]):
    """The rows read so far. A row can cite only these, so there is no cycle."""

    def __init__(self, noun: str) -> None:
        self.rows: list[_Row] = []
        self._noun = noun
        self._used: set[int] = set()

    def cited(self, reference: object) -> _Row:
        position = _count(reference)
        require(position < len(self.rows), f"it cites {self._noun} {position}, which does not come before it")
        self._used.add(position)
        return self.rows[position]

    def all_cited(self, references: object) -> tuple[_Row, ...]:
        return tuple(map(self.cited, _list(references)))

    def require_all_used(self) -> None:
        unused = max(set(range(len(self.rows))) - self._used, default=None)
        require(unused is None, f"{self._noun} {unused}: nothing uses it")


class _Reader:
    def __init__(self) -> None:
        self.nodes: _Table[Node] = _Table("node")
        self.steps: _Table[Theorem] = _Table("step")

    def node(self, row: object) -> Node:
        op, *rest = _list(row) or [""]
        require(_name(op) in _DATA_TYPES, "there is no such operation")
        read = {fmpq: _rational, str: _name, int: _count}.get(_DATA_TYPES[op])
        data = read(rest.pop(0)) if read and rest else None
        return Node(op, self.nodes.all_cited(rest), data)

    def step(self, row: object) -> Theorem:
        require(len(parts := _list(row)) == 3, "a step is a rule, its arguments and its conclusion")
        rule, arguments, conclusion = _name(parts[0]), _list(parts[1]), self.nodes.cited(parts[2])
        require(rule in RULES, "there is no such rule")
        _, kinds = RULES[rule]
        require(len(arguments) == len(kinds), f"the rule {rule} takes {', '.join(kinds)}")
        with _blaming(f"by {rule}"):
            theorem = Theorem(rule, *map(self._argument, kinds, arguments))
            require(theorem.conclusion is conclusion, "the conclusion is not the one that is stated")
        return theorem

    def _argument(self, kind: str, given: object) -> object:
        match kind:
            case "str":
                return _name(given)
            case "int":
                return _count(given)
            case "Theorem":
                return self.steps.cited(given)
            case "Theorems":
                return self.steps.all_cited(given)
            case "Values":
                return self.nodes.all_cited(given)
        return self.nodes.cited(given)

    def verdict(self, entry: Any) -> Verdict:
        fields = ", ".join(sorted(_VERDICT_FIELDS))
        require(isinstance(entry, Mapping) and set(entry) == _VERDICT_FIELDS, f"its fields must be {fields}")
        require(isinstance(entry["point"], Mapping), "its point must be an object")
        statement = Statement(self.nodes.all_cited(entry["hypotheses"]), self.nodes.cited(entry["goal"]))
        proof = None if entry["proof"] is None else self.steps.cited(entry["proof"])
        point = tuple((_name(name), self.nodes.cited(value)) for name, value in entry["point"].items())
        at_point = self.steps.cited(entry["at_point"])
        cited = f"step {entry['at_point']}" if proof is None else f"steps {entry['proof']} and {entry['at_point']}"
        with _blaming(f"from {cited}"):
            return Verdict(statement, proof, point, at_point)


def _check_outline(data: Mapping[str, Any]) -> None:
    if not is_proof(data):
        raise InputError(f'this is not a certificate of the kind "{KIND}"')
    if type(data.get("format")) not in (int, str) or data["format"] not in (FORMAT, str(FORMAT)):
        raise InputError(f"this release reads proofs of format {FORMAT} only")
    for field in data:
        if field not in ("kind", "format", *_TABLES):
            raise InputError(f"the field {str(field)[:40]!r} is unknown, and would go unchecked")
    for table in _TABLES:
        if not isinstance(data.get(table), list):
            raise InputError(f"the list {table!r} is missing")
        if len(data[table]) > MAX_ROWS:
            raise InputError(f"there are more {table} than the limit of {MAX_ROWS:,}")
    if not data["verdicts"]:
        raise InputError("a certificate needs at least one verdict")


def _check_lemmas(listed: list[Any], theorems: list[Theorem]) -> None:
    names = {name for name in listed if isinstance(name, str)}
    stated: dict[str, Node] = {}
    for position, step in enumerate(theorems):
        if step.rule == "lemma":
            name = step.arguments[0]
            with _blaming(f"step {position}"):
                require(name in names, f"the lemma {name!r} is not among those listed")
                require(stated.setdefault(name, step.conclusion) is step.conclusion, f"two lemmas are named {name!r}")
    require(len(listed) == len(stated), "lemmas: one is listed twice, or no step proves it")


@contextlib.contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except Rejected as rejection:
        raise Rejected(f"{place}: {rejection}") from None


def _list(given: Any) -> list[Any]:
    require(isinstance(given, list), "a list is needed")
    return given


def _name(given: Any) -> str:
    fits = type(given) is str and len(given) <= MAX_NAME_LENGTH and given.isprintable()
    require(fits, f"a name must be printable text of at most {MAX_NAME_LENGTH:,} characters")
    return given


def _count(given: Any) -> int:
    """It may come as text, from a reader of JSON that rounds nothing."""
    fits = _COUNT.fullmatch(given) if type(given) is str else type(given) is int and 0 <= given < 10**9
    require(fits, "a position or a count is needed")
    return int(given)


def _rational(given: Any) -> fmpq:
    fits = type(given) is str and len(given) <= MAX_NUMBER_LENGTH and _RATIONAL.fullmatch(given)
    require(fits, f'a number must be text such as "-22/7", of at most {MAX_NUMBER_LENGTH:,} characters')
    return fmpq(given)
