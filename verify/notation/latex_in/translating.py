"""A statement in LaTeX, with its hypotheses and definitions, as the same in the text language."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from verify.errors import InputError
from verify.limits import MAX_EXPRESSION_LENGTH
from verify.notation.latex_in.atoms import Atoms, split, unbroken
from verify.notation.latex_in.displays import cut, label_at, links_of, tidied
from verify.notation.latex_in.expressions import expression
from verify.notation.latex_in.formulas import formula, is_formula
from verify.notation.latex_in.layout import lay_out
from verify.notation.latex_in.lookalikes import refuse_lookalikes
from verify.notation.latex_in.names import lone_name
from verify.notation.latex_in.scope import VARIABLE_PI, Scope
from verify.notation.latex_in.survey import Definition, Survey, definition_in, letters_in, survey_of
from verify.notation.latex_in.tokens import Token, Unreadable, spelling, two_readings, typed
from verify.notation.literals import quoted

Tokens = Sequence[Token]

_DELIMITERS = (("$$", "$$"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)"))


@dataclass(frozen=True)
class Translation:
    """`variables` are the names that the text language would otherwise take for constants."""

    statement: str
    where: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class Link(NamedTuple):
    sign: Token
    label: str | None
    translation: Translation


def is_latex(*texts: str) -> bool:
    return any("\\" in text for text in texts)


def translate(statement: str, where: Sequence[str] = (), define: Sequence[str] = ()) -> Translation:
    tokens = _typed(statement)
    with _within_limits(tokens):
        whole = _Whole(lay_out(tokens), tokens[0], list(map(_typed, where)), list(map(_typed, define)))
        texts = [whole.formula(claim, tokens[0]) for claim in whole.display.claims]
        return whole.translation(" and ".join(texts))


def translate_expression(text: str) -> str:
    tokens = _typed(text)
    with _within_limits(tokens):
        atoms = tidied(lay_out(tokens))
        return expression(atoms, Scope(survey_of([atoms], [], [])), tokens[0]).text


def translate_display(
    tokens: Tokens, hypotheses: Sequence[Tokens], definitions: Sequence[Tokens], *, is_one_row: bool = False
) -> list[Link]:
    """Each link of each chain. In a display that is one row, such as a multline, a line break parts nothing."""
    with _within_limits(tokens):
        atoms = [atom for atom in lay_out(tokens) if not (is_one_row and (atom.kind, atom.text) == ("row", "outer"))]
        whole = _Whole(atoms, tokens[0], hypotheses, definitions)
        return [
            Link(sign.place, label_at(atoms, sign), whole.translation(whole.formula(link, sign.place)))
            for claim in whole.display.claims
            for sign, link in links_of(claim)
        ]


def letters_of(tokens: Tokens) -> set[str]:
    with _within_limits(tokens):
        atoms = lay_out(tokens)
        return letters_in(atoms)


def read_definition(tokens: Tokens) -> Definition:
    """`:=` may stand for `=`."""
    pairs = zip(tokens, [*(token.text for token in tokens[1:]), ""], strict=True)
    kept = [token for token, after in pairs if (token.text, after) != (":", "=")]
    plain = [token._replace(text="=") if token.text in (r"\coloneqq", r"\triangleq") else token for token in kept]
    with _within_limits(tokens):
        return definition_in(unbroken(tidied(lay_out(plain))), tokens[0])


def _typed(text: str) -> Tokens:
    """A formula's tokens, without the dollars or brackets that it may have been copied with."""
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise InputError(f"cannot read {quoted(text)}: a formula may have at most {MAX_EXPRESSION_LENGTH:,} characters")
    tokens = typed(text.strip())
    for opening, closing in _DELIMITERS:
        count = 1 + (opening == "$$")
        if len(tokens) > 2 * count and (spelling(tokens[:count]), spelling(tokens[-count:])) == (opening, closing):
            return tokens[count:-count]
    return tokens


@contextmanager
def _within_limits(tokens: Tokens) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise Unreadable(tokens[0], "this formula is nested too deeply") from None


class _Whole:
    """A display with its hypotheses and definitions, which settle together what each letter means."""

    def __init__(self, atoms: Atoms, place: Token, where: Sequence[Tokens], define: Sequence[Tokens]) -> None:
        self.display = display = cut(atoms, place)
        hypotheses = [(tidied(lay_out(tokens)), tokens[0]) for tokens in where]
        definitions = [(read_definition(tokens), tokens[0]) for tokens in define]
        if is_formula(display.conditions):
            hypotheses.append((display.conditions, display.conditions[0].place))
        elif display.conditions and not all(map(lone_name, split(display.conditions, (",",))[0])):
            raise Unreadable(display.conditions[0].place, "expected a condition, such as x > 0")
        self.survey = survey_of(display.claims, [it for it, _ in hypotheses], [it for it, _ in definitions])
        formulas = [*display.claims, *(it for it, _ in hypotheses), *(it.body for it, _ in definitions)]
        refuse_lookalikes(formulas, self.survey, {name for it, _ in definitions for name in it.parameters})
        scope = Scope(self.survey)
        declarations = [f"vector({scope.spelt(name)})" for name in self.survey.undeclared_vectors]
        assumed = [formula(hypothesis, scope, at) for hypothesis, at in hypotheses]
        self.where = tuple(dict.fromkeys(filter(None, [*declarations, *assumed])))
        self.define = tuple(_definition(definition, self.survey, at) for definition, at in definitions)
        for aside in display.asides:
            if (text := formula(aside, scope, place)) and not _conjuncts(text) <= _conjuncts(*self.where):
                advice = r"give it as a hypothesis too, or put \text{for} before it"
                raise two_readings(aside[0].place, f"{text} as a condition", "as a second claim", advice)

    def formula(self, atoms: Atoms, place: Token) -> str:
        if not (text := formula(atoms, Scope(self.survey), place)):
            raise Unreadable(place, "this states nothing")
        if self.survey.has_random_variables and self.survey.vectors:
            cause = f"the vector {self.survey.vectors[0]} and its alphabet would have no tie to the random variables"
            raise Unreadable(place, f"{cause}; use one kind alone, as in H(p)")
        return text

    def translation(self, statement: str) -> Translation:
        survey = self.survey
        notes = [f"{size} is read as the number of entries" for size in survey.sizes]
        notes += [f"{name.removesuffix('_cal')} is read as the whole alphabet" for name in survey.alphabets]
        if survey.has_higher_root:
            notes.append(r"\sqrt[n]{x} is read as x^(1/n), which has no value at a negative x")
        if survey.e_is_variable:
            notes.append(
                r"e is read as a variable, since it is in a hypothesis or defined; Euler's number is \mathrm{e}"
            )
        return Translation(statement, self.where, self.define, ("e", "E", VARIABLE_PI), tuple(notes))


def _conjuncts(*texts: str) -> set[str]:
    return {part for text in texts for part in ([text] if " or " in text else text.split(" and "))}


def _definition(definition: Definition, survey: Survey, place: Token) -> str:
    scope = Scope(survey, parameters=definition.parameters)
    head = scope.spelt(definition.name)
    if definition.parameters:
        head += f"({', '.join(map(scope.spelt, definition.parameters))})"
    body = expression(definition.body, scope, place).text
    if scope.free_indices:
        raise Unreadable(place, f"no sum runs over this {min(scope.free_indices)}; define a function of the entries")
    return f"{head} = {body}"
