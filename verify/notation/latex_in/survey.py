"""What each letter of a statement stands for. That depends on the whole of it, with its hypotheses and definitions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from verify.notation.latex_in.atoms import Atom, Atoms, everything_in, lists_in, split
from verify.notation.latex_in.layout import lay_out
from verify.notation.latex_in.names import lone_name, name_of, name_or_stem, stem_of, subscript_letters
from verify.notation.latex_in.sums import Range, sums_in, vectors_in
from verify.notation.latex_in.tokens import Token, Unreadable, two_readings
from verify.notation.latex_in.vocabulary import DECLARATIONS


class Definition(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    body: Atoms


def definition_in(atoms: Atoms, place: Token) -> Definition:
    runs, signs = split(atoms, ("relation",))
    if [sign.text for sign in signs] == ["=="] and runs[1]:
        match runs[0]:
            case [Atom(kind="name" | "function", sup=None) as head]:
                return Definition(name_of(head), (), runs[1])
            case [Atom(kind="name" | "function", sup=None) as head, Atom(kind="fence", text="(", sup=None) as bracket]:
                parameters = [lone_name(run) for run in split(bracket.parts[0], (",", ";", "||"))[0]]
                if all(parameters):
                    return Definition(name_of(head), tuple(filter(None, parameters)), runs[1])
    raise Unreadable(place, "write a definition as d(p,q) = …, or as c = …")


def occurrences(atoms: Atoms) -> Iterator[tuple[Atom, bool]]:
    """Each name, and whether a bracket follows it."""
    sums = [part for _, span, _ in sums_in(atoms) for part in (span.low, span.high)]
    for whole in (atoms, *sums):
        for inner in lists_in(whole):
            for atom, after in zip(inner, [*inner[1:], None], strict=False):
                if atom.kind == "name":
                    yield atom, after is not None and after.is_bracket


def names_in(atoms: Atoms) -> set[str]:
    return {name_or_stem(atom) for atom, _ in occurrences(atoms)}


def letters_in(atoms: Atoms) -> set[str]:
    r"""The names; their stems, since p_i may be an entry of p; the functions; and the b of \log_b and f of D_f."""
    found = {name for atom, _ in occurrences(atoms) for name in (name_or_stem(atom), stem_of(atom))}
    limits = [part for _, span, _ in sums_in(atoms) for part in (span.low, span.high)]
    for atom in (atom for whole in (atoms, *limits) for atom in everything_in(whole)):
        if atom.kind == "function":
            found |= {atom.text, *(letters_in(lay_out(atom.sub)) if atom.sub else ())}
        elif atom.text == "D" and len(subscript_letters(atom)) == 1:
            found |= subscript_letters(atom)
    return found


def declared(hypotheses: Sequence[Atoms], *kinds: str) -> list[str]:
    calls = (pair for hypothesis in hypotheses for pair in pairwise(hypothesis))
    lists = (bracket.parts[0] for word, bracket in calls if word.text in kinds and bracket.is_bracket)
    return [name for inside in lists for run in split(inside, (",",))[0] if (name := lone_name(run))]


@dataclass
class Survey:
    functions: set[str] = field(default_factory=set)  # defined with parameters, or declared convex
    constants: set[str] = field(default_factory=set)  # defined without parameters
    summing: set[str] = field(default_factory=set)  # the functions that may put an argument under a sum
    factors: set[str] = field(default_factory=set)  # seen with no bracket after them
    variables: set[str] = field(default_factory=set)  # declared to be integers, or compared with something
    hypothesised: set[str] = field(default_factory=set)
    vectors: list[str] = field(default_factory=list)
    undeclared_vectors: list[str] = field(default_factory=list)
    sizes: set[str] = field(default_factory=set)  # the n of a sum of entries from 1 to n
    alphabets: set[str] = field(default_factory=set)
    has_higher_root: bool = False
    has_random_variables: bool = False
    e_is_variable: bool = False
    pi_is_variable: bool = False


def survey_of(claims: Sequence[Atoms], hypotheses: Sequence[Atoms], definitions: Sequence[Definition]) -> Survey:
    survey = Survey()
    survey.functions = {it.name for it in definitions if it.parameters} | {*declared(hypotheses, "generator", "convex")}
    survey.constants = {it.name for it in definitions if not it.parameters}
    survey.vectors = declared(hypotheses, "distribution", "vector")
    survey.hypothesised = {name for hypothesis in hypotheses for name in names_in(hypothesis)}
    sides = (side for hypothesis in hypotheses for side in split(hypothesis, ("relation", "in", ",", "and", "or"))[0])
    survey.variables = {*declared(hypotheses, "integer"), *filter(None, map(lone_name, sides))}
    survey.e_is_variable = "e" in survey.hypothesised | survey.constants | survey.functions
    survey.pi_is_variable = "pi" in survey.constants | survey.functions or any(map(_is_about_pi, hypotheses))
    for atoms, parameters in [*((it, ()) for it in (*claims, *hypotheses)), *((it.body, it[1]) for it in definitions)]:
        survey.factors |= {name_or_stem(atom) for atom, bracketed in occurrences(atoms) if not bracketed}
        for sign, span, body in sums_in(atoms):
            _note_sum(survey, sign, span, body, parameters, _indices_around(sign, atoms))
    survey.summing = _summing(definitions, survey.vectors)
    for name, _, body in definitions:
        stem, _, subscript = name.rpartition("_")
        if stem in survey.vectors and len(subscript) == 1:
            advice = f"{stem} is a vector, whose entries cannot be defined; define a function {stem}(k)"
            raise Unreadable(body[0].place, advice)
    _check_fonts(claims)
    return survey


def _indices_around(sign: Atom, atoms: Atoms) -> list[str]:
    return [span.index for _, span, body in sums_in(atoms) if any(it is sign for it in everything_in(body))]


def _summing(definitions: Sequence[Definition], vectors: Sequence[str]) -> set[str]:
    letters = {it.name: letters_in(it.body) for it in definitions if it.parameters}
    found = {it.name for it in definitions if it.parameters and _may_sum(it.body)}
    while more := {name for name, used in letters.items() if used & {*found, *vectors}} - found:
        found |= more
    return found


def _may_sum(atoms: Atoms) -> bool:
    """Whether they hold a sum, or a norm, divergence or entropy, which is one."""
    has_fence = any(it.kind == "fence" and it.text in ("||", "<") for it in everything_in(atoms))
    called = {head.text for inner in lists_in(atoms) for head, after in pairwise(inner) if after.is_bracket}
    return any(sums_in(atoms)) or has_fence or bool(called & {"H", "D", "d", "chi", "KL", "TV", "renyi", "size"})


def _check_fonts(claims: Sequence[Atoms]) -> None:
    fonts: dict[str, str] = {}
    for atom, _ in (it for claim in claims for it in occurrences(claim)):
        if fonts.setdefault(name_or_stem(atom), atom.font) != atom.font:
            raise two_readings(atom.place, "one letter in two fonts", "two variables", "use one font, or two letters")


def _is_about_pi(hypothesis: Atoms) -> bool:
    r"""Whether it declares π, or compares it with numbers alone, as 0 < \pi < 1 and 0 < \pi, q < 1 do."""
    for part in split(hypothesis, ("and", "or"))[0]:
        if names_in(part) == {"pi"}:
            return True
        named = [side for side in split(part, ("relation", "in"))[0] if names_in(side)]
        if len(named) == 1 and "pi" in map(lone_name, split(named[0], (",",))[0]):
            return True
    return "pi" in declared([hypothesis], *DECLARATIONS)


def _note_sum(
    survey: Survey, sign: Atom, span: Range, body: Atoms, parameters: Sequence[str], outer: Sequence[str]
) -> None:
    survey.factors.add(span.index)
    vectors = vectors_in(body, span, survey.vectors, survey.functions)
    if not vectors:
        return
    if span.high:
        size = lone_name(span.high)
        if [atom.text for atom in span.low] == ["1"] and size and size not in (*parameters, *outer, *survey.constants):
            survey.sizes.add(size)
        elif not _is_whole_alphabet(span):
            whole = rf"\sum_{span.index} or \sum_{{{span.index}=1}}^n"
            raise Unreadable(sign.place, f"the entries of {vectors[0]} can be summed only as a whole, with {whole}")
    survey.alphabets |= {span.alphabet} - {""}
    if len(survey.sizes) > 1 or len(survey.alphabets) > 1:
        both = " and ".join(sorted(survey.sizes if len(survey.sizes) > 1 else survey.alphabets))
        raise Unreadable(sign.place, f"all vectors share one alphabet, but these sums run over {both}")
    for name in vectors:
        if name not in survey.vectors and name not in parameters:
            survey.vectors.append(name)
            survey.undeclared_vectors.append(name)


def _is_whole_alphabet(span: Range) -> bool:
    return [atom.text for atom in (*span.low, *span.high)] == ["1", "size", "("]
