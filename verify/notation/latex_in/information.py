"""Entropies, informations and divergences, in the ways in which papers write them."""

from collections.abc import Callable

from verify.notation.latex_in.atoms import Atom, Atoms, everything_in, has, split
from verify.notation.latex_in.layout import lay_out
from verify.notation.latex_in.names import name_of, name_or_stem, subscript_letters, subscript_text
from verify.notation.latex_in.scope import Scope
from verify.notation.latex_in.tokens import Token, Unreadable, spelling, two_readings
from verify.notation.latex_in.written import Written

Read = Callable[[Atoms, Token], Written]

_SEPARATORS = {",": ",", ";": ";", "|": "|", "mid": "|", "->": " -> "}


def random_variables(atoms: Atoms, scope: Scope) -> str:
    """Lists of names with their separators. XY is the pair of X and Y."""
    text = ""
    for before, atom in zip([None, *atoms], atoms, strict=False):
        if atom.kind in _SEPARATORS:
            text += _SEPARATORS[atom.kind]
            continue
        text += "," * bool(before and before.kind not in _SEPARATORS)
        if {name_or_stem(atom), *subscript_letters(atom)} & {*scope.counters, *scope.alphabet_indices}:
            raise Unreadable(atom.place, "a random variable cannot be, or vary with, the index of a sum")
        if atom.kind == "name" and atom.sup is None:
            text += name_of(atom)
            scope.plain_letters.update(subscript_letters(atom))
        elif atom.is_bracket and not atom.has_scripts:
            text += f"({random_variables(atom.parts[0], scope)})"
        else:
            raise Unreadable(atom.place, r"expected random variables, as in I(X;Y \mid Z); the binary entropy is h(p)")
    return text


def entropy_or_information(head: Atom, bracket: Atom, scope: Scope, read_vector: Read) -> Written:
    inside = bracket.parts[0]
    names = {it for atom in everything_in(inside) if atom.kind == "name" for it in (atom.text, name_or_stem(atom))}
    if head.text == "H" and names & {*scope.survey.vectors, *scope.parameters}:
        return Written(f"H({read_vector(inside, bracket.place).text})")
    return Written(f"{head.text}({random_variables(inside, scope)})")


def is_divergence(head: Atom, bracket: Atom) -> bool:
    has_two = has(bracket.parts[0], "||", ",")
    if head.kind == "function":
        return head.text in ("KL", "TV")
    is_pearson = head.text == "chi" and [atom.text for atom in head.sup or ()] == ["2"]
    is_named = head.text == "D" or (head.text == "d" and subscript_text(head).upper() in ("KL", "TV"))
    return has_two and not head.marks and (is_pearson or is_named)


def divergence_name(head: Atom, bracket: Atom, scope: Scope, read: Read) -> str:
    subscript, place = subscript_text(head), head.place
    if head.text == "chi" or subscript == "chi^2":
        return "D[pearson]"
    if head.kind == "function":
        return head.text
    if head.sub is None:
        if not has(bracket.parts[0], "||"):
            raise Unreadable(place, r"say which divergence D is, as in D_{\mathrm{KL}}(p \| q), or define it")
        return "KL"
    if subscript in ("KL", "TV"):
        return subscript
    if "\\" in subscript:
        return f"D[{read(lay_out(head.sub), place).text}]"
    if subscript in scope.survey.functions or subscript in ("f", "g") or not subscript_letters(head):
        return f"D[{subscript}]"
    order = lay_out(head.sub)
    if any(atom.text == "r" for atom in everything_in(order)):
        return f"D[{read(order, place).text}]"
    written = spelling(head.sub)
    advice = rf"write \mathrm{{renyi}}[{written}] for the first, or name a generator"
    raise two_readings(place, "Rényi's divergence of this order", "an f-divergence", advice)


def divergence(name: str, bracket: Atom, read_vector: Read) -> Written:
    sides, _ = split(bracket.parts[0], ("||", ","))
    if len(sides) != 2:
        raise Unreadable(bracket.place, r"a divergence takes two distributions, as in (p \| q)")
    p, q = (read_vector(side, bracket.place) for side in sides)
    return Written(f"{name}({p.text}||{q.text})")


def norm(fence: Atom, read_vector: Read) -> Written:
    inside, kind = fence.parts[0], subscript_text(fence)
    sides, signs = split(inside, ("+", "-"))
    if kind == "1":
        return Written(f"sum(abs({read_vector(inside, fence.place).text}))")
    if kind == "2":
        return Written(f"sqrt(sum(({read_vector(inside, fence.place).text})^2))")
    if kind == "TV" and [sign.kind for sign in signs] == ["-"]:
        p, q = (read_vector(side, fence.place) for side in sides)
        return Written(f"TV({p.text}||{q.text})")
    raise Unreadable(fence.place, r"say which norm this is: \|x\|_1, \|x\|_2 or \|p-q\|_{\mathrm{TV}}")
