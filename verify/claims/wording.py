"""How a claim reads: its statement and hypotheses, printed from the very terms that are checked."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from verify.claims.formal import Excluded, on_symbols
from verify.claims.fuzzing import admissible, point_text
from verify.claims.model import Claim, Point
from verify.errors import InputError, Undecided
from verify.exact import printing
from verify.exact.terms import Statement
from verify.exact.trees import tree
from verify.kernel.syntax import Node, mapped, var
from verify.notation import latex, text
from verify.notation.definitions import is_genuine, label_of, named
from verify.notation.definitions.registry import strict_in
from verify.notation.labels import labels_in
from verify.notation.pieces import symbol_latex
from verify.notation.prose import Formula
from verify.notation.prose.tidying import Letters

_LONGEST_STATEMENT = 900
_LONGEST_DEFINITION = 300
_MOST_DEFINITIONS = 30
_COMPARED_CASES = 200
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class Wording:
    """`case` names the one case that is printed, where the cases read differently. `names` explains the labels."""

    text: str = ""
    latex: str = ""
    hypotheses: tuple[Formula, ...] = ()
    case: str = ""
    names: tuple[Formula, ...] = ()


def wording_of(claim: Claim) -> Wording:
    """No random example is used. A hypothesis that reads otherwise in another case would mislead, and is left out."""
    with suppress(Exception):
        if claim.witness is not None:
            return _in_case(claim, claim.witness) if claim.closed else _general(claim, claim.witness)
        first_case, first, same_text, same_hypotheses, same_names = None, Wording(), True, True, True
        for count, case in enumerate(claim.cases()):
            if count == _COMPARED_CASES or not (same_text or (same_hypotheses and first.hypotheses)):
                same_text = same_hypotheses = same_names = False
                break
            with suppress(Excluded):
                if not claim.closed or admissible(claim, case):
                    wording = _in_case(claim, case)
                    first_case, first = (case, wording) if first_case is None else (first_case, first)
                    same_text &= wording.text == first.text
                    same_hypotheses &= wording.hypotheses == first.hypotheses
                    same_names &= wording.names == first.names
        place = "" if same_text or not first.text else point_text(first_case or {})
        return Wording(first.text, first.latex, first.hypotheses * same_hypotheses, place, first.names * same_names)
    return Wording()


def _general(claim: Claim, witness: Point) -> Wording:
    """An erratum on symbols if it runs on them, and otherwise at its witness."""
    with suppress(Exception):
        return _in_case(claim, {name: witness[name] for name in next(claim.cases())})
    return _printed(claim.statement(witness), [])


def _in_case(claim: Claim, case: Point) -> Wording:
    if claim.closed:
        return _printed(claim.statement(case), [])
    formal = on_symbols(claim, case)
    return _printed(formal.goal, formal.stated_hypotheses)


def _printed(statement: Statement, hypotheses: Sequence[Statement]) -> Wording:
    try:
        trees = _told_apart([tree(part) for part in (statement, *hypotheses)])
        goal, *assumed = (Formula(text(node, typed=True, terse=True), latex(node)) for node in trees)
        names = _definitions(trees)
    except (Undecided, InputError):  # it has no tree, but it has an outline
        goal, *assumed = (Formula(printing.text(part), printing.latex(part)) for part in (statement, *hypotheses))
        names = ()
    if len(goal.text) > _LONGEST_STATEMENT:
        return Wording(f"{goal.text[:_LONGEST_DEFINITION]} … (it goes on)", "", tuple(assumed))
    return Wording(*goal, tuple(assumed), names=names)


def _labelled(trees: Iterable[Node]) -> list[Node]:
    """The labels that a reader sees, from the left."""
    found, seen, pending = [], set(), list(trees)[::-1]
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            found += [node] * (node.op == "named" and not is_genuine(node) and node.args[0].op != "var")
            pending += reversed(node.args[node.op == "named" :])
    return found


def _told_apart(trees: list[Node]) -> list[Node]:
    """Different things under one label, with the same arguments, are numbered."""
    alike: dict[tuple[object, ...], list[Node]] = {}
    for node in _labelled(trees):
        if not node.loose:
            alike.setdefault((node.data, *node.args[1:]), []).append(node)
    numbers = {node: place for nodes in alike.values() if len(nodes) > 1 for place, node in enumerate(nodes, 1)}

    def numbered(node: Node, args: tuple[Node, ...], _: int) -> Node | None:
        if node not in numbers:
            return None
        label, typeset = label_of(node)
        subscript = str(numbers[node])
        return named(
            label + subscript.translate(_SUBSCRIPTS),
            *args,
            latex=f"{{{typeset or symbol_latex(label)}}}_{{{subscript}}}",
        )

    return [mapped(node, lambda node, _: not node.written, numbered) for node in trees] if numbers else trees


def _definitions(trees: list[Node]) -> tuple[Formula, ...]:
    """What each label stands for, at its first use with each meaning. A label must never hide what was checked."""
    labels = [it for it in labels_in(*trees) if not is_genuine(it)]
    first: dict[tuple[str, Node], Node] = {}
    for node in labels:
        if node.args[0].op != "var" or label_of(node)[0] != node.args[0].data:
            first.setdefault((node.data, _meaning(node)), node)
    names = [name for root in trees for name, _ in root.free]
    said = [_definition(Letters(names, labels).put_into(it)) for it in list(first.values())[:_MOST_DEFINITIONS]]
    rest = f"{len(first) - len(said)} more labels, which its code defines"
    return (*said, *[Formula(rest, rf"\text{{{rest}}}")] * (len(first) > len(said)))


def _meaning(label: Node) -> Node:
    """The expansion, with a placeholder for each argument."""
    places = {it: var(f"#argument{place}") for place, it in enumerate(label.args[1:]) if it.sort == "t"}
    return mapped(label.args[0], lambda *_: not places, lambda part, *_: places.get(part))


def _definition(label: Node) -> Formula:
    expansion = label.args[0]
    if expansion.op == "provided" and expansion is strict_in(expansion.args[0], *label.args[1:]):
        expansion = expansion.args[0]  # that its arguments are defined goes without saying
    sides = label, expansion
    plain, typeset = (" = ", " = ") if label.sort == "t" else (" means ", r" \iff ")
    return Formula(
        plain.join(text(side, terse=True, limit=_LONGEST_STATEMENT) for side in sides), typeset.join(map(latex, sides))
    )
