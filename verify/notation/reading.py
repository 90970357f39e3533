"""Reading a typed statement, with its hypotheses and definitions."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from verify.errors import InputError
from verify.kernel.syntax import PI, Node, Rejected, subtrees, var
from verify.kernel.verdict import Point, Statement
from verify.notation import definitions
from verify.notation.cursor import Cursor
from verify.notation.definitions import is_genuine
from verify.notation.expressions import ExpressionReader
from verify.notation.formulas import FormulaReader
from verify.notation.kinship import refuse_false_kin
from verify.notation.latex_in import Translation, is_latex, translate
from verify.notation.literals import quoted
from verify.notation.points import shown_point
from verify.notation.shapes import operands
from verify.notation.tokens import TOO_DEEP, Token, complaint, tokens
from verify.notation.vocabulary import (
    CONSTANTS,
    DECLARATIONS,
    NEVER_VARIABLES,
    PREDICATES,
    Definition,
    Generators,
    Scope,
    bare_names,
    declarations,
)

MAX_HYPOTHESES = 1_000

_VECTORS = ("vector", "distribution")
_EULER = ("e", "E")


@dataclass(frozen=True)
class Reading:
    """`notes` go with any verdict, and `refutation_notes` with a refutation alone."""

    statement: Statement
    notes: tuple[str, ...] = ()
    refutation_notes: tuple[str, ...] = ()
    vectors: tuple[str, ...] = ()
    random_variables: tuple[str, ...] = ()

    @property
    def hypotheses(self) -> tuple[Node, ...]:
        """Those that were written: the statement also has the alphabet and the sample space, where it needs them."""
        return tuple(it for it in self.statement.hypotheses if not is_genuine(it, "alphabet", "sample space"))

    def shown_point(self, point: Point) -> dict[str, Any]:
        return shown_point(point, self.vectors, self.random_variables)


def read_statement(
    statement: str,
    where: str | Iterable[str] = (),
    define: str | Iterable[str] = (),
    unit: str = "nats",
    generators: Generators | None = None,
    *,
    variables: Collection[str] = (),
) -> Reading:
    """`generators` gives the meaning of the text in D[…]. The names in `variables`, such as π, are no constants."""
    if unit not in ("nats", "bits"):
        raise InputError(f"the unit must be nats or bits, not {quoted(str(unit))}")
    (statement,), where, define = _texts([statement]), _texts(where), _texts(define)
    if is_latex(statement, *where, *define):
        return read_translation(translate(statement, where, define), unit, generators)
    assumed = [tokens(text) for text in where]
    mentioned = {token.text for found in assumed for token in found if token.kind == "name"}
    bare = bare_names([tokens(statement), *assumed, *map(tokens, define)])
    declared = _declared(where, assumed)
    defined = _defined(define, declared)
    if misplaced := next(
        (it for _, it in declarations(tokens(statement)) if declared.get(it.text) not in _VECTORS), None
    ):
        raise complaint(statement, misplaced.start, "a declaration is a hypothesis; give it with --where")

    def read(euler: frozenset[str]) -> tuple[Scope, list[Node]]:
        scope = Scope(declared, bare, defined, euler, frozenset(variables), unit == "bits", generators)
        return scope, [_formula(text, scope) for text in (*where, statement)]

    scope, formulas = read(frozenset())
    if euler := raised_to_variable_power(formulas) - mentioned - set(variables):
        scope, formulas = read(euler)
    *typed, goal = formulas
    hypotheses = [part for formula in typed for part in operands("and", [formula])]
    _check_declarations(hypotheses)
    _check_random_variables(formulas, list(scope.random_variables))
    refuse_false_kin(hypotheses, goal, mentioned, scope)
    notes = [*scope.notes, *(f"{name} is read as Euler's number" for name in sorted(euler))]
    notes += _notes_on_pi(where, typed)
    implicit = [definitions.alphabet()] * bool(scope.vectors) + [definitions.sample_space()] * bool(
        scope.random_variables
    )
    with _within_limits(statement):
        whole = Statement((*implicit, *dict.fromkeys(hypotheses)), goal)
    doubts = _notes_on_e(whole)
    return Reading(whole, tuple(notes), doubts, tuple(scope.vectors), tuple(scope.random_variables))


def read_translation(translation: Translation, unit: str = "nats", generators: Generators | None = None) -> Reading:
    """A statement that was written in LaTeX."""
    texts = translation.statement, translation.where, translation.define
    reading = read_statement(*texts, unit, generators, variables=translation.variables)
    return replace(reading, notes=(*translation.notes, *reading.notes))


def read_expression(text: str, euler: Collection[str] = ()) -> Node:
    """One expression in real variables. The names in `euler` stand for Euler's number."""
    with _within_limits(text):
        reader = ExpressionReader(text, Scope(bare=bare_names([tokens(text)]), euler=frozenset(euler)))
        node = reader.sum()
        reader.cursor.close("end")
    return node


def read_formula(text: str, euler: Collection[str] = ()) -> Node:
    """The same for relations between expressions."""
    return _formula(text, Scope(bare=bare_names([tokens(text)]), euler=frozenset(euler)))


def raised_to_variable_power(nodes: Iterable[Node]) -> frozenset[str]:
    """Which of the variables e and E is raised to a power that depends on something else."""
    powers = (it.args for it in subtrees(*nodes) if it.op == "pow")
    return frozenset(
        base.data for base, power in powers if base in map(var, _EULER) and (power.free - base.free or power.loose)
    )


def _texts(given: str | Iterable[str]) -> list[str]:
    texts = [given] if isinstance(given, str) else list(given)
    if len(texts) > MAX_HYPOTHESES:
        raise InputError(f"a statement may have at most {MAX_HYPOTHESES:,} hypotheses, and as many definitions")
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"expected a statement as text, not {type(text).__name__}")
    return texts


@contextmanager
def _within_limits(text: str) -> Iterator[None]:
    try:
        yield
    except Rejected as error:
        raise InputError(f"cannot read {quoted(text)}: {error}") from None
    except RecursionError:
        raise InputError(f"cannot read {quoted(text)}: {TOO_DEEP}") from None


def _formula(text: str, scope: Scope) -> Node:
    with _within_limits(text):
        return FormulaReader(text, scope).whole()


def _declared(texts: Sequence[str], assumed: Sequence[Sequence[Token]]) -> dict[str, str]:
    declared: dict[str, str] = {}
    for text, found in zip(texts, assumed, strict=True):
        for kind, name in declarations(found):
            kinds = {kind, declared.get(name.text, kind)}
            if name.text in NEVER_VARIABLES | PREDICATES or name.text in ("pi", "inf"):
                raise complaint(text, name.start, f"{name.text} has a meaning of its own; choose another name")
            if len(kinds) > 1 and kinds != {"distribution", "vector"}:
                raise complaint(text, name.start, f"{name.text} is already declared by {declared[name.text]}(…)")
            declared[name.text] = "distribution" if "distribution" in kinds else kind
    return declared


def _defined(texts: Sequence[str], declared: Mapping[str, str]) -> dict[str, Definition]:
    defined: dict[str, Definition] = {}
    for text in texts:
        cursor, usage = Cursor(text), "write a definition as d(p,q) = …"
        name, parameters = cursor.expect("name", usage), []
        if cursor.accept("("):
            parameters = [it.text for it in cursor.separated(lambda: cursor.expect("name", usage))]  # noqa: B023
            cursor.expect(")", usage)
        cursor.expect("==", usage)
        if name.text in (*NEVER_VARIABLES, *PREDICATES, *CONSTANTS, *declared, *defined):
            raise cursor.error(f"{name.text} already has a meaning; choose another name", name)
        if len(set(parameters)) < len(parameters):
            raise cursor.error("two parameters have one name", name)
        if function := next((it for it in parameters if declared.get(it) in ("generator", "convex")), None):
            raise cursor.error(f"{function} is a function, and a parameter is a number or a vector", name)
        defined[name.text] = Definition(tuple(parameters), text, cursor.place)
    return defined


def _check_declarations(hypotheses: Sequence[Node]) -> None:
    """The reading of every name rests on its declaration, which so must hold in every case."""
    for part in subtrees(*(it for it in hypotheses if it.op != "named")):
        if part.op == "or" and any(is_genuine(it, *DECLARATIONS) for it in _clauses(part)):
            raise InputError("a declaration cannot be one side of an `or`; give it as a hypothesis of its own")


def _clauses(formula: Node) -> list[Node]:
    return [it for part in formula.args for it in _clauses(part)] if formula.op in ("and", "or") else [formula]


def _check_random_variables(formulas: Sequence[Node], names: Sequence[str]) -> None:
    for name in names:
        if any((name, 0) in formula.free for formula in formulas):
            raise InputError(
                f"{name} is used both as a random variable and as a number; "
                f'the binary entropy is h({name}), and a distribution is declared by "distribution({name})"'
            )
        parts = re.findall(r"[^\W\d_][\d_']*", name)
        if len(parts) > 1 and any(part in names for part in parts) and all(part[0].isupper() for part in parts):
            raise InputError(f"{name} would be one random variable; write {','.join(parts)}, or choose another name")


def _notes_on_pi(texts: Sequence[str], hypotheses: Sequence[Node]) -> list[str]:
    mentions = [
        (text, part)
        for text, it in zip(texts, hypotheses, strict=True)
        for part in operands("and", [it])
        if PI in subtrees(part)
    ]
    for text, part in mentions:
        if not part.free and any(token.text in ("pi", "π") for token in tokens(text)):
            raise InputError(
                f"{quoted(text)} is about pi alone, which is the constant 3.14159…; "
                "for a variable, use another name, such as p"
            )
    spelt = any(token.text in ("pi", "π") for text, _ in mentions for token in tokens(text))
    return ["pi is the constant 3.14159…, not a variable"] * spelt


def _notes_on_e(statement: Statement) -> tuple[str, ...]:
    doubtful = [name for name in _EULER if (name, 0) in statement.free]
    return tuple(f"{name} is read as a variable; write exp(1) for Euler's number" for name in doubtful)
