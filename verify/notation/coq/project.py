"""The files of a Coq project: the fixed library, a replay of each proof, and each theorem as a person reads it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources

from verify.kernel.guards import Rejected
from verify.kernel.syntax import ZERO, Node, Symbol, substituted
from verify.kernel.theorem import Theorem
from verify.kernel.verdict import Verdict
from verify.notation.coq import instances
from verify.notation.coq.abbreviations import Abbreviations
from verify.notation.coq.replay import Proofs, citation
from verify.notation.coq.script import Script, call
from verify.notation.coq.statements import Statements, comment, identifier
from verify.notation.printing import text

MAX_STATEMENT_SIZE = 200_000  # nodes, with its side conditions and the definitions of its notations
THEOREM_LIST = "theorems.mk"

_PART_LENGTH = 500_000  # characters
_MACHINE_MADE = "(* Written by a program, for Coq alone to read. *)"
_NO_MORE = "Coq confirms the theorems below as they stand. What the kernel does not check, Coq does not check either."


@dataclass
class Project:
    """Paths are relative to the project's folder. Each name that was given is in `theorems` or in `left_out`."""

    files: dict[str, str] = field(default_factory=dict)
    theorems: dict[str, str] = field(default_factory=dict)  # the path of the file that states them
    left_out: dict[str, str] = field(default_factory=dict)  # why


def project(claims: Mapping[str, Sequence[Verdict]], remarks: Mapping[str, Sequence[str]] | None = None) -> Project:
    """A project that `make` compiles. A claim gets a file with a theorem for each case, or is left out whole.

    A claim's `remarks` are the paragraphs of a comment at the head of its file.
    """
    result, proofs = Project(_library()), Proofs()
    modules: dict[str, list[_Case]] = {}
    names = {}
    for name, verdicts in claims.items():
        module = identifier(name.lower(), modules, letters="a-z")
        try:
            modules[module] = [
                _Case(verdict, module, f"_{serial}" if len(verdicts) > 1 else "")
                for serial, verdict in enumerate(verdicts, 1)
            ]
        except Rejected as reason:
            result.left_out[name] = str(reason)
        except RecursionError:
            result.left_out[name] = "the statement is nested too deeply"
        else:
            names[module] = name
            proofs.add(*(theorem for case in modules[module] for theorem in case.theorems))

    shared, rules = Script(), []
    proofs.replay(shared, proofs.shared)
    result.files["Proofs/Shared.v"] = _lines(_MACHINE_MADE, "From Hedgeproof Require Export Replay.", *shared.sentences)
    for serial, (script, members) in enumerate(_parts(modules, proofs, shared), 1):
        part = f"Part{serial}"
        result.files[f"Proofs/{part}.v"] = _lines(
            _MACHINE_MADE, "From Hedgeproof Require Import Shared.", *script.sentences
        )
        rules += [f"Proofs/{part}.vo: Proofs/Shared.vo", f"assumptions.txt: Proofs/{part}.vo"]
        for module in members:
            path = result.theorems[names[module]] = f"Theorems/{module}.v"
            result.files[path] = _theorem_file(
                names[module], (remarks or {}).get(names[module], ()), part, modules[module]
            )
            rules.append(f"assumptions.txt: {path}")
    result.files[THEOREM_LIST] = _lines(*rules)
    result.files["Assumptions.v"] = _assumptions(modules)
    return result


def _parts(
    modules: Mapping[str, Sequence["_Case"]], proofs: Proofs, shared: Script
) -> Iterator[tuple[Script, list[str]]]:
    """The proofs, with short ones put together, since Coq takes a second to begin a file."""
    script, members = shared.continued(), []
    for module, cases in modules.items():
        proofs.replay(script, [theorem for case in cases for theorem in case.theorems])
        for case in cases:
            case.conclude(script)
        members.append(module)
        if sum(map(len, script.sentences)) > _PART_LENGTH:
            yield script, members
            script, members = shared.continued(), []
    if members:
        yield script, members


class _Case:
    """A verdict as two theorems: the claim or its denial, and what holds at the point."""

    def __init__(self, verdict: Verdict, module: str, suffix: str) -> None:
        if verdict.trusts:
            raise Rejected(f"it rests on {' and '.join(verdict.trusts)}")
        self._statement, self._refuted = verdict.statement, verdict.proof is None
        self._claim = instances.claim(self._statement)
        self._instance = self._statement.failure() if self._refuted else self._statement.assumption()
        abbreviations = Abbreviations(self._statement)
        self._short_claim, self._short_instance = map(abbreviations.shortened, (self._claim, self._instance))
        self._definitions = abbreviations.definitions
        if (
            sum(it.size for it in (self._short_claim, self._short_instance, *self._definitions.values()))
            > MAX_STATEMENT_SIZE
        ):
            raise Rejected(f"written out, the statement has more than {MAX_STATEMENT_SIZE:,} symbols")
        point = "witness" if self._refuted else "example"
        general, at_point = instances.in_general(verdict), instances.at_the_point(verdict)
        if general is None or at_point is None:
            raise Rejected(f"its {point} could not be restated in the theorem's own terms")
        self.names = f"theorem{suffix}", f"{point}{suffix}"
        self._module = module
        self.theorems: tuple[Theorem, Theorem] = general, at_point
        self._symbols = self._claim.free | self._instance.free
        given = instances.values_at(verdict)
        self._values = {symbol: _closed(given.get(symbol) or _zero(symbol)) for symbol in self._symbols}
        self._plain, self._abstract = self._statements(abstract=False), self._statements(abstract=True)

    def _statements(self, *, abstract: bool) -> tuple[str, str]:
        statements = Statements(self._symbols, self._definitions, abstract=abstract)
        claim = statements.universal(self._short_claim)
        return f"  ~ (\n{claim})" if self._refuted else claim, statements.at(self._values, self._short_instance)

    def stated(self, part: str) -> list[str]:
        goal, hypotheses = text(self._statement.goal), [f"where {text(it)}" for it in self._statement.hypotheses]
        if self._refuted:
            comments = comment(f"It is false that {goal}", *hypotheses), comment("It is defined and false here.")
        else:
            comments = comment(goal, *hypotheses), comment("The hypotheses can be met.")
        return [
            f"\n{remark}\nTheorem {name} :\n{statement}.\nProof. exact {part}.{self._module}__{name}. Qed."
            for remark, name, statement in zip(comments, self.names, self._plain, strict=True)
        ]

    def conclude(self, script: Script) -> None:
        order = Statements(self._symbols).order
        general, at_point = (citation(script, theorem) for theorem in self.theorems)
        if order:
            general = f"(fun {' '.join(map(script.binder, order))} => {general})"
        if self._refuted:
            values = script.terms(self._values[symbol] for symbol in order)
            general = f"(fun claim => {call(general, *values, at_point, call('claim', *values))})"
        script.sentences += [
            f"Definition {self._module}__{name} :=\n"
            f"  as_usually_written (fun pow sqrt negative_ratio =>\n{statement})\n  {proof}."
            for name, statement, proof in zip(self.names, self._abstract, (general, at_point), strict=True)
        ]


def _zero(symbol: Symbol) -> Node:
    return Node("lambda", (_zero((symbol[0], symbol[1] - 1)),)) if symbol[1] else ZERO


def _closed(value: Node) -> Node:
    """A symbol that the point leaves open is 0, as it is in the replay."""
    return substituted(value, {symbol: _zero(symbol) for symbol in value.free})


def _library() -> dict[str, str]:
    entries = sorted(resources.files(__package__).joinpath("library").iterdir(), key=lambda it: it.name)
    return {f"Library/{it.name}" if it.name.endswith(".v") else it.name: it.read_text("utf-8") for it in entries}


def _theorem_file(name: str, remarks: Sequence[str], part: str, cases: Sequence[_Case]) -> str:
    imports = "From Hedgeproof Require Import Definitions.", f"From Hedgeproof Require {part}."
    heading = comment(name, *remarks, _NO_MORE) if remarks else comment(name)
    return _lines(heading, "", *imports, *(theorem for case in cases for theorem in case.stated(part)))


def _assumptions(modules: Mapping[str, Sequence[_Case]]) -> str:
    """One run of Coq reads all the theorems, since each run takes a second to begin."""
    lines = [comment("This checks each theorem. The Makefile compares what it prints with axioms.txt.")]
    for module, cases in modules.items():
        names = [f"{module}.{name}" for case in cases for name in case.names]
        lines += ["", f'Module {module}. Load "./Theorems/{module}.v". End {module}.']
        lines.append(f"Definition All_of_{module} := {_mentioning(names)}.")
    everything = _mentioning([f"All_of_{module}" for module in modules])
    return _lines(*lines, "", f"Definition Everything := {everything}.", "Print Assumptions Everything.")


def _mentioning(names: Sequence[str]) -> str:
    return "".join(f"\n  let _ := {name} in" for name in names) + " I"


def _lines(*lines: str) -> str:
    return "".join(f"{line}\n" for line in lines)
