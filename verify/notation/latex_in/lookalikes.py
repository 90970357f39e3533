r"""Notations of papers that would pass for arithmetic on real variables, such as \mathrm{Var}\,X. Each is refused."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verify.notation.latex_in.atoms import Atom, Atoms, everything_in, has, lists_in
from verify.notation.latex_in.names import lone_name, name_or_stem, stem_of
from verify.notation.latex_in.survey import Survey
from verify.notation.latex_in.tokens import Unreadable, two_readings
from verify.notation.latex_in.vocabulary import ACCENTS, LETTERS

_BOLD = "_bold"
_EXPECTATIONS = {"E_bold", "P_bold", "E_cal"}
_OPERATORS = (
    r"sgn|sign|tr|trace|rank|det|diag|var|cov|ent|med|median|pr|prob|re|im|mod|vol|diam|erfc?|logit|sigmoid|relu|sinc"
    r"|lg|log2|log10|(a|ar|arc)(sin|cos|tan|cot)h?"
)


class _Place(NamedTuple):
    atom: Atom
    before: Atoms
    after: Atoms


def refuse_lookalikes(formulas: Sequence[Atoms], survey: Survey, parameters: set[str]) -> None:
    places = [it for formula in formulas for it in _places(formula)]
    names = [it for it in places if it.atom.kind == "name"]
    introduced = {*survey.variables, *survey.constants, *survey.functions, *parameters}
    standing_alone = {name_or_stem(it.atom) for it in names if not (it.after and it.after[0].starts_operand)}
    letters = {it.atom.text for it in names}
    entrywise = {id(it) for place in places if _takes_vectors(place) for it in everything_in([place.atom])}
    for place in names:
        if (name := name_or_stem(place.atom)) not in introduced:
            if name not in survey.hypothesised:
                _check_bar(place.atom, letters)
            if name not in standing_alone:
                _check_operator(place)
        if id(place.atom) not in entrywise:
            _check_product(place, survey, introduced)
        _check_bold(place.atom, survey)
        _check_binary_entropy(place, survey, introduced)
    for place in places:
        if (place.atom.kind, place.atom.text) == ("fence", "|") and id(place.atom) not in entrywise:
            _check_bars(place.atom, survey, introduced)
        elif place.atom.kind == "lattice":
            _check_lattice(place)
        elif place.atom.is_bracket:
            _check_tag(place)


def _places(formula: Atoms) -> Iterator[_Place]:
    """Each atom with its nearest neighbours, or for a ∧ with all of them."""
    for atoms in lists_in(formula):
        for index, atom in enumerate(atoms):
            reach = len(atoms) if atom.kind == "lattice" else 3
            yield _Place(atom, atoms[max(0, index - reach) : index], atoms[index + 1 : index + 1 + reach])


def _takes_vectors(place: _Place) -> bool:
    """Whether this is a norm, or a divergence's bracket, within which all is done entry by entry."""
    atom = place.atom
    return atom.kind == "fence" and (atom.text in ("||", "<") or has(atom.parts[0], "||"))


def _is_capital(name: str | None) -> bool:
    return re.fullmatch(r"[A-Z](_[A-Za-z\d])?'*", name or "") is not None


def _check_bar(atom: Atom, letters: set[str]) -> None:
    marked = unicodedata.normalize("NFD", atom.text)
    if (plain := marked.replace(ACCENTS[r"\bar"], "")) != marked and LETTERS.get(plain, plain) in letters:
        advice = r"define it, or declare it with \in \mathbb{R}"
        raise two_readings(atom.place, f"the mean or complement of {plain}", "a variable of its own", advice)


def _check_operator(place: _Place) -> None:
    """The name occurs only before an operand."""
    atom, operand = place.atom, place.after[0]
    is_word = atom.place.text == r"\operatorname" or re.fullmatch(_OPERATORS, atom.text.lower()) is not None
    is_expectation = atom.text in _EXPECTATIONS or (atom.text in ("E", "P") and bool(atom.font))
    is_expectation |= atom.text == "E" and _is_capital(operand.text)
    is_special_function = atom.text in ("Gamma", "Phi") and operand.is_bracket
    # A word that touches its bracket is read, or refused, as a function.
    is_call = is_word and operand.is_bracket and not operand.spaced and atom.sup is None
    if (is_word and not is_call) or is_expectation or is_special_function:
        advice = r"define the function, or write a product with \cdot"
        raise two_readings(atom.place, f"an operator {atom.text.partition('_')[0]}", "a factor", advice)


def _starts_with_vector(atoms: Atoms, survey: Survey, introduced: set[str]) -> bool:
    """A whole one, and not an entry. A bold letter is taken for one, unless it is bounded or defined as a number."""
    if not has(atoms[:1], "name") or any(it.is_bracket and lone_name(it.parts[0]) for it in atoms[1:2]):
        return False
    atom = atoms[0]
    is_bold = atom.text.endswith(_BOLD) and introduced.isdisjoint((name_or_stem(atom), stem_of(atom)))
    return name_or_stem(atom) in survey.vectors or (is_bold and stem_of(atom) not in survey.vectors)


def _check_bold(atom: Atom, survey: Survey) -> None:
    if (plain := atom.text.removesuffix(_BOLD)) != atom.text and plain in survey.undeclared_vectors:
        raise Unreadable(atom.place, f"the bold {plain} would have no tie to the entries of {plain}; use one font")


def _check_product(place: _Place, survey: Survey, introduced: set[str]) -> None:
    atom, bold = place.atom, place.atom.text.endswith(_BOLD)
    is_dotted = bool(place.after) and place.after[0].place.text in (r"\cdot", "·", "⋅")
    other = place.after[is_dotted:]
    if (is_dotted or bold) and all(_starts_with_vector(it, survey, introduced) for it in ([atom], other)):
        advice = r"write \langle x, y \rangle, or give each entry its index"
        raise two_readings(atom.place, "a product of vectors or matrices", "one of numbers", advice)


def _check_binary_entropy(place: _Place, survey: Survey, introduced: set[str]) -> None:
    atom = place.atom
    if name_or_stem(atom) != "h" or "h" in (*survey.functions, *survey.vectors) or not place.after:
        return
    inside = place.after[0].parts[0] if place.after[0].is_bracket else ()
    for it in everything_in(inside):
        if it.kind == "name" and it.text in ("X", "Y", "Z") and name_or_stem(it) not in introduced:
            advice = f"only the second is known; bound {it.text} in a hypothesis"
            raise two_readings(atom.place, "a differential entropy", "the binary entropy", advice)
        if it.place.text in ("*", r"\ast"):
            raise two_readings(it.place, "the convolution a(1-b) + b(1-a)", "a product", r"write it out, or use \cdot")


def _check_bars(fence: Atom, survey: Survey, introduced: set[str]) -> None:
    inside = fence.parts[0]
    if any(_starts_with_vector(inside[start : start + 2], survey, introduced) for start in range(len(inside))):
        advice = r"write \|x\|_2, or give the entry its index"
        raise two_readings(fence.place, "a norm", "the absolute value of an entry", advice)
    name = lone_name(inside)
    if survey.vectors and _is_capital(name) and name not in {*survey.variables, *survey.constants, *survey.alphabets}:
        raise two_readings(fence.place, "the size of a set", "an absolute value", r"write |\mathcal{X}| for the first")


def _check_lattice(place: _Place) -> None:
    if has(place.before, "relation", "in") and has(place.after, "relation", "in"):
        value, word = ("a minimum", "and") if place.atom.text == "min" else ("a maximum", "or")
        raise two_readings(place.atom.place, value, f"'{word}'", rf"add brackets, or write \text{{ {word} }}")


def _check_tag(place: _Place) -> None:
    r"""The (a) of x \le y \;(a)."""
    atom, inside = place.atom, place.atom.parts[0]
    is_last = not place.after or place.after[0].kind in ("relation", ",", ";")
    is_label = len(inside) == 1 and inside[0].kind in ("name", "number") and not inside[0].has_scripts
    if atom.spaced and is_last and is_label and not atom.has_scripts and place.before and place.before[-1].ends_operand:
        raise two_readings(atom.place, "a label or an argument", "a factor", r"write \tag, or drop the space")
