"""How far a sum reaches, and how it is written in the text language."""

from collections.abc import Callable
from dataclasses import replace

from verify.notation.latex_in.atoms import Atom, Atoms, everything_in, has, lists_in
from verify.notation.latex_in.names import lone_name, name_or_stem
from verify.notation.latex_in.scope import Scope
from verify.notation.latex_in.sums import Range, mentions, range_of, sums_in, vectors_in
from verify.notation.latex_in.tokens import Token, Unreadable, two_readings
from verify.notation.latex_in.written import Written, call

Reader = Callable[[Atoms, Scope, Token], Written]


def check_reach_of_sums(factors: Atoms, later_terms: Atoms, scope: Scope) -> None:
    for place, atom in enumerate(factors):
        if atom.kind == "sum":
            index = range_of(atom, factors[place + 1 :]).index
            if index not in (*scope.counters, *scope.alphabet_indices) and mentions(later_terms, index):
                raise two_readings(atom.place, "sum(a + b)", f"sum(a) + b, with another {index} in b")


def body_of_sum(rest: Atoms, index: str) -> Atoms:
    r"""The rest of the term, but for a later sum that does not depend on this one, as in \sum_i x_i \sum_i y_i."""
    for place, atom in enumerate(rest):
        if atom.kind == "sum":
            while place and rest[place - 1].kind in ("function", "*", "/"):
                place -= 1
            if place and rest[place - 1].ends_operand and not mentions(rest[place:], index):
                return rest[:place] if not has(rest[:place], "sum") else rest
    return rest


def written_sum(sign: Atom, span: Range, body: Atoms, scope: Scope, expression: Reader) -> Written:
    index, survey = span.index, scope.survey
    if span.high and not vectors_in(body, span, survey.vectors, survey.functions):
        outer = tuple(it for it in scope.alphabet_indices if it != index)
        inner = replace(scope, counters=(*scope.counters, index), alphabet_indices=outer)
        ends = (expression(end, scope, sign.place) for end in (span.low, span.high))
        return call("sum", expression(body, inner, sign.place), Written(scope.spelt(index)), *ends)
    if span.alphabet and survey.alphabets - {span.alphabet}:
        raise Unreadable(sign.place, "all sums without ends run over one alphabet, but this one names another")
    survey.alphabets |= {span.alphabet} - {""}
    is_number = bool(span.high) and any(lone_name([atom]) == index for inner in lists_in(body) for atom in inner)
    in_inner_sum = any(it.index != index and mentions(reach, index) for _, it, reach in sums_in(body))
    # A definition would take a vector's bare name for the whole vector.
    in_definition = any(name_or_stem(atom) in survey.summing for atom in everything_in(body))
    is_silent = not (is_number or in_inner_sum or in_definition)
    inner = replace(
        scope,
        counters=(*(it for it in scope.counters if it != index), *[index] * is_number),
        alphabet_indices=(*scope.alphabet_indices, index),
        silent_index=index if is_silent else None,
        takes_vectors=False,
    )
    summand = expression(body, inner, sign.place)
    if is_silent:
        return call("sum", summand)
    if not survey.vectors:
        raise Unreadable(sign.place, "there is no alphabet to sum over; declare a vector or a distribution")
    return call("sum", summand, Written(scope.spelt(index)), Written("1"), Written(scope.size()))
