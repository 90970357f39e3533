"""The range of a sum, and the entries of vectors within it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from verify.notation.latex_in.atoms import Atom, Atoms, everything_in, has, lists_in, split, term_from
from verify.notation.latex_in.layout import lay_out
from verify.notation.latex_in.names import lone_name, name_or_stem, stem_of, subscript_letters, subscript_text
from verify.notation.latex_in.tokens import Unreadable, two_readings


@dataclass(frozen=True)
class Range:
    """A sum's index, with its two ends, or with the name of the alphabet that it runs over, or with neither."""

    index: str
    low: Atoms = ()
    high: Atoms = ()
    alphabet: str = ""


def range_of(sign: Atom, body: Atoms) -> Range:
    if sign.sub is None and sign.sup is None:
        return Range(_unwritten_index(sign, body))
    runs, signs = split(lay_out(sign.sub or ()), ("relation", "in"))
    names = [lone_name(run) for run in runs]
    match [it.text or it.kind for it in signs], names, sign.sup:
        case [], [str(index)], None:
            return Range(index)
        case ["in"], [str(index), str(alphabet)], None:
            if not (alphabet.endswith("_cal") or alphabet in ("Omega", "Sigma")):
                advice = rf"write \sum_{index} or \mathcal{{X}} for the whole; a part cannot be summed"
                raise two_readings(sign.place, f"{alphabet} as the whole alphabet", "as a part of it", advice)
            return Range(index, alphabet=alphabet)
        case ["in"], [str(index), None], None if high := _first_integers(runs[1]):
            return Range(index, [Atom("number", sign.place, "1")], high)
        case ["=="], [str(index), _], [_, *_] as high if runs[1]:
            if any(atom.kind == "infinity" for atom in everything_in([*runs[1], *high])):
                raise Unreadable(sign.place, "an infinite series is outside the statement language")
            return Range(index, runs[1], high)
        case ["<=", "<="], [_, str(index), _], None if runs[0] and runs[2]:
            return Range(index, runs[0], runs[2])
    raise Unreadable(sign.place, r"write the range of a sum as in \sum_{k=1}^n, or as in \sum_i for the whole alphabet")


def _first_integers(atoms: Atoms) -> Atoms:
    """The n of [n], which is the integers from 1 to n."""
    match atoms:
        case [Atom(kind="fence", text="[", has_scripts=False, parts=[inside])] if not has(inside, ",", "infinity"):
            return inside
    return ()


def _unwritten_index(sign: Atom, body: Atoms) -> str:
    subscripts = {subscript_text(atom) for atom in everything_in(body) if atom.kind == "name" and atom.sub}
    letters = {it for it in subscripts if len(it) == 1 and it.isalpha()}
    if len(letters) != 1:
        raise Unreadable(sign.place, r"say what this sum runs over, as in \sum_i")
    return letters.pop()


def entry_at(atoms: Atoms, place: int, index: str) -> tuple[str, int] | None:
    """If p_i, {p}_i or p(i) stands here: the vector's name, and the number of atoms that the entry takes."""
    atom = atoms[place]
    if atom.sub is not None and subscript_text(atom) == index and subscript_letters(atom):
        if atom.kind == "name":
            return stem_of(atom), 1
        if atom.kind == "group" and (name := lone_name(atom.parts[0])):
            return name, 1
    if atom.kind == "name" and place + 1 < len(atoms):
        after = atoms[place + 1]
        if after.kind == "fence" and after.text == "(" and lone_name(after.parts[0]) == index:
            return name_or_stem(atom), 2
    return None


def vectors_in(body: Atoms, span: Range, declared: Collection[str], functions: Collection[str]) -> list[str]:
    """The vectors whose entries a sum takes. Between two ends, an undeclared f(k) is a function and not an entry."""
    entries = (entry_at(inner, place, span.index) for inner in lists_in(body) for place in range(len(inner)))
    return [
        name
        for name, length in filter(None, entries)
        if name not in functions and (length == 1 or not span.high or name in declared)
    ]


def sums_in(atoms: Atoms) -> Iterator[tuple[Atom, Range, Atoms]]:
    """Each sum's sign, its range, and all that it could reach over."""
    for inner in lists_in(atoms):
        for place, atom in enumerate(inner):
            if atom.kind == "sum":
                body = term_from(inner, place + 1)
                yield atom, range_of(atom, body), body


def mentions(atoms: Atoms, index: str) -> bool:
    """Whether the index occurs in the atoms outside any sum that takes it as its own index."""
    place = 0
    while place < len(atoms):
        atom = atoms[place]
        place += 1
        inner = [*atom.parts, atom.sup or ()]
        if atom.kind == "sum":
            body = term_from(atoms, place)
            span = range_of(atom, body)
            inner = [span.low, span.high]
            place += len(body) * (span.index == index)
        elif (atom.kind == "name" and name_or_stem(atom) == index) or index in subscript_letters(atom):
            return True
        if any(mentions(part, index) for part in inner):
            return True
    return False
