"""The files of a Coq project: the fixed library, a replay of each proof, and each theorem as a person reads it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import resources

from verify.kernel.guards import Rejected
from verify.kernel.syntax import ZERO, Node, Symbol, substituted
from verify.kernel.theorem import Theorem
from verify.kernel.verdict import Statement, Verdict
from verify.notation.coq import instances
from verify.notation.coq.replay import Proofs, citation
from verify.notation.coq.script import Script, call
from verify.notation.coq.statements import Statements, comment, identifier
from verify.notation.printing import text

MAX_STATEMENT_SIZE = 200_000  # nodes, with its side conditions and its notations written out

THEOREM_LIST = "theorems.mk"

_MACHINE_MADE = "(* Written by a program, for Coq alone to read. *)"


@dataclass
class Project:
    """Paths are relative to the project's folder. Each name that was given is in `theorems` or in `left_out`."""

    files: dict[str, str] = field(default_factory=dict)
    theorems: dict[str, str] = field(default_factory=dict)  # the path of each theorem's file
    left_out: dict[str, str] = field(default_factory=dict)  # why not


def project(verdicts: Mapping[str, Verdict]) -> Project:
    """A project that `make` compiles, with a theorem for each verdict that the kernel checked in full."""
    result, proofs, exports = Project(), Proofs(), []
    taken: set[str] = set()
    for name, verdict in verdicts.items():
        try:
            export = _Export(name, identifier(name.lower(), taken, letters="a-z"), verdict)
        except Rejected as reason:
            result.left_out[name] = str(reason)
            continue
        taken.add(export.module)
        proofs.add(export.general, export.at_point)
        exports.append(export)

    shared = Script()
    proofs.replay(shared, proofs.shared)
    result.files = _library() | {
        "Proofs/Shared.v": _lines(_MACHINE_MADE, "From Hedgeproof Require Export Replay.", *shared.sentences)
    }
    for export in exports:
        theorem, proof = theorem_paths(export.module)
        result.theorems[export.name] = theorem
        result.files[theorem] = export.theorem_file()
        result.files[proof] = export.proof_file(proofs, shared.continued())
    result.files[THEOREM_LIST] = _lines(*(f"THEOREMS += {export.module}" for export in exports))
    result.files["Assumptions.v"] = _assumptions(exports)
    return result


def theorem_paths(module: str) -> tuple[str, str]:
    """The file with the statement, and the one with its proof."""
    return f"Theorems/{module}.v", f"Proofs/{module}_proof.v"


class _Export:
    """`general` is the proof, or for a refutation the step from a witness to a contradiction."""

    def __init__(self, name: str, module: str, verdict: Verdict) -> None:
        self.name, self.module, self._verdict, statement = name, module, verdict, verdict.statement
        if verdict.trusts:
            raise Rejected(f"the proof has steps that are taken on trust ({', '.join(verdict.trusts)})")
        self._claim, self._refuted = instances.claim(statement), verdict.proof is None
        self._instance = statement.failure() if self._refuted else statement.assumption()
        self.instance_name = "witness" if self._refuted else "example"
        if self._claim.size + self._instance.size > MAX_STATEMENT_SIZE:
            raise Rejected(f"written out, the statement has more than {MAX_STATEMENT_SIZE:,} symbols")
        general, at_point = instances.in_general(verdict), instances.at_the_point(verdict)
        if general is None or at_point is None:
            raise Rejected(f"the {self.instance_name} could not be restated in the theorem's own terms")
        self.general: Theorem = general
        self.at_point: Theorem = at_point
        self._symbols = self._claim.free | self._instance.free
        given = instances.values_at(verdict)
        self._values = {symbol: _closed(given.get(symbol) or _zero(symbol)) for symbol in self._symbols}

    def _statements(self, *, abstract: bool) -> tuple[str, str]:
        statements = Statements(self._symbols, abstract=abstract)
        claim = statements.universal(self._claim)
        return f"  ~ (\n{claim})" if self._refuted else claim, statements.at(self._values, self._instance)

    def theorem_file(self) -> str:
        claim, instance = self._statements(abstract=False)
        verdict = "this is false" if self._refuted else "this is true"
        purpose = (
            "Here the hypotheses hold, and the goal is defined and false."
            if self._refuted
            else "The hypotheses can be met."
        )
        return _lines(
            comment(f"{self.name}: {verdict}.", "", *_as_written(self._verdict.statement)),
            "",
            "From Hedgeproof Require Import Definitions.",
            f"From Hedgeproof Require {self.module}_proof.",
            "",
            f"Theorem theorem :\n{claim}.",
            f"Proof. exact {self.module}_proof.theorem. Qed.",
            "",
            comment(purpose),
            f"Theorem {self.instance_name} :\n{instance}.",
            f"Proof. exact {self.module}_proof.{self.instance_name}. Qed.",
        )

    def proof_file(self, proofs: Proofs, script: Script) -> str:
        proofs.replay(script, [self.general, self.at_point])
        order = Statements(self._symbols).order
        general, at_point = citation(script, self.general), citation(script, self.at_point)
        if order:
            general = f"(fun {' '.join(map(script.binder, order))} => {general})"
        if self._refuted:
            values = script.terms(self._values[symbol] for symbol in order)
            general = f"(fun claim => {call(general, *values, at_point, call('claim', *values))})"
        endings = [
            f"Definition {name} := as_usually_written (fun pow sqrt negative_ratio =>\n{statement})\n  {proof}."
            for name, statement, proof in zip(
                ("theorem", self.instance_name), self._statements(abstract=True), (general, at_point), strict=True
            )
        ]
        return _lines(_MACHINE_MADE, "From Hedgeproof Require Import Shared.", *script.sentences, *endings)


def _zero(symbol: Symbol) -> Node:
    return Node("lambda", (_zero((symbol[0], symbol[1] - 1)),)) if symbol[1] else ZERO


def _closed(value: Node) -> Node:
    """A symbol that the point leaves open is 0, as it is in the replay."""
    return substituted(value, {symbol: _zero(symbol) for symbol in value.free})


def _as_written(statement: Statement) -> list[str]:
    return [text(statement.goal), *(f"where {text(hypothesis)}" for hypothesis in statement.hypotheses)]


def _library() -> dict[str, str]:
    entries = sorted(resources.files(__package__).joinpath("library").iterdir(), key=lambda it: it.name)
    return {f"Library/{it.name}" if it.name.endswith(".v") else it.name: it.read_text("utf-8") for it in entries}


def _assumptions(exports: list[_Export]) -> str:
    names = [f"Hedgeproof.Theorems.{it.module}.{name}" for it in exports for name in ("theorem", it.instance_name)]
    return _lines(
        comment("The Makefile compares what this file prints with axioms.txt."),
        "",
        *(f"Require Hedgeproof.Theorems.{it.module}." for it in exports),
        "",
        "Definition every_theorem :=",
        *(f"  let _ := {name} in" for name in names),
        "  I.",
        "",
        "Print Assumptions every_theorem.",
    )


def _lines(*lines: str) -> str:
    return "".join(f"{line}\n" for line in lines)
