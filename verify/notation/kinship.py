"""Names that look tied to a vector or a definition, but would be read as free variables. Each is refused."""

from collections.abc import Collection, Sequence

from verify.errors import InputError
from verify.kernel.syntax import Node
from verify.notation.glyphs import GREEK
from verify.notation.tokens import name_parts, tokens
from verify.notation.vocabulary import Scope


def refuse_false_kin(hypotheses: Sequence[Node], goal: Node, mentioned: Collection[str], scope: Scope) -> None:
    """The `mentioned` names are those that are typed in a hypothesis."""
    for name in _variables(goal):
        if name not in mentioned:
            _check_label(name, scope.vectors)
            _check_derived(name, scope)
    for member, definition in scope.defined.items():
        body = {it.text for it in tokens(definition.text)[definition.start :] if it.kind == "name"}
        for name in _variables(*hypotheses, goal) if body.intersection(name_parts(member)[1:]) else ():
            if name not in body:
                _check_member(name, member)


def _variables(*formulas: Node) -> list[str]:
    return sorted({name for formula in formulas for name, arity in formula.free if not arity})


def _check_label(name: str, vectors: Collection[str]) -> None:
    stem, *subscripts = name_parts(name)
    if subscripts and stem in vectors:
        raise InputError(
            f"{name} would be any number, with no tie to the vector {stem}; "
            f'say what it is in a hypothesis, such as "{stem} <= {name}"'
        )


def _check_derived(name: str, scope: Scope) -> None:
    """A derivative y', or a conjugate f^*."""
    functions = {it for it, definition in scope.defined.items() if definition.parameters}
    functions |= {it for it in scope.declared if not scope.is_vector(it)}
    primed, starred = name.rstrip("'′″"), name.removesuffix("_star")
    for base, known in ((primed, {*functions, *scope.defined}), (starred, functions)):
        if base != name and base in known:
            raise InputError(f"{name} would be any number, with no tie to {base}; define it, or choose another name")


def _check_member(name: str, member: str) -> None:
    """The a_n beside a definition of a_k in terms of k. A word, as in a_max, is a label."""
    (stem, *subscripts), (family, *indices) = name_parts(name), name_parts(member)
    is_word = all(len(it) > 2 and it.isalpha() and it not in GREEK.values() for it in subscripts)
    if stem == family and not is_word:
        raise InputError(
            f"the definition of {member} does not reach {name}, since a subscript is only part of a name; "
            f"define a function {family}({','.join(indices)})"
        )
