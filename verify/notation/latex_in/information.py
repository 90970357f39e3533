"""Entropies, informations and divergences, in the ways in which papers write them."""

from collections.abc import Callable
from dataclasses import replace

from verify.notation.latex_in.atoms import Atom, Atoms, everything_in, has, split
from verify.notation.latex_in.layout import lay_out
from verify.notation.latex_in.names import name_of, name_or_stem, subscript_letters, subscript_text
from verify.notation.latex_in.scope import Scope
from verify.notation.latex_in.tokens import Token, Unreadable, spelling, two_readings
from verify.notation.latex_in.written import Written, call, times

Read = Callable[[Atoms, Token], Written]

_SEPARATORS = {",": ",", ";": ";", "|": "|", "mid": "|", "->": " -> "}


def random_variables(atoms: Atoms, scope: Scope) -> str:
    """Lists of names with their separators. XY is the pair of X and Y."""
    runs, separators = split(atoms, _SEPARATORS)
    text = _tuple(runs[0], scope)
    for separator, run in zip(separators, runs[1:], strict=True):
        text += _SEPARATORS[separator.kind] + _tuple(run, scope)
    _check_conditions(atoms)
    scope.survey.has_random_variables = True
    return text


def _tuple(atoms: Atoms, scope: Scope) -> str:
    if bracket := next((atom for atom in atoms[1:] if atom.is_bracket), None):
        raise Unreadable(bracket.place, r"name a function of a random variable, as Y with H(Y \mid X) = 0")
    text = ",".join(_random_variable(atom, scope) for atom in atoms)
    return f"({text})" if len(atoms) > 1 else text


def _random_variable(atom: Atom, scope: Scope) -> str:
    if {name_or_stem(atom), *subscript_letters(atom)} & {*scope.counters, *scope.alphabet_indices}:
        raise Unreadable(atom.place, "a random variable cannot be, or vary with, the index of a sum")
    if atom.is_bracket and not atom.has_scripts:
        return f"({random_variables(atom.parts[0], scope)})"
    if atom.kind != "name" or atom.sup is not None:
        raise Unreadable(atom.place, r"expected random variables, as in I(X;Y \mid Z); the binary entropy is h(p)")
    if atom.text in ("p", "q", "P"):
        advice = f"the binary entropy is h({atom.text}), and a distribution needs distribution({name_of(atom)})"
        raise two_readings(atom.place, "a probability", "a random variable", advice)
    scope.plain_letters.update(subscript_letters(atom))
    return name_of(atom)


def _check_conditions(atoms: Atoms) -> None:
    """Among capitals, the y of H(X|y) is one value of Y."""
    subject, *conditions = split(atoms, ("|", "mid"))[0]
    if any(atom.text.isupper() for atom in subject):
        for atom in (it for condition in conditions for it in everything_in(condition)):
            if len(atom.text) == 1 and atom.text.islower():
                advice = "only the second is known; write it as a capital"
                raise two_readings(atom.place, f"one value {atom.text}", "a random variable", advice)


def independence(atoms: Atoms, scope: Scope) -> str:
    r"""X \perp Y \mid Z."""
    sides, signs = split(atoms, ("perp",))
    if len(signs) > 1 or signs[0].has_scripts or has(sides[0], "|", "mid"):
        raise Unreadable(signs[-1].place, r"write one independence, as X \perp Y \mid Z, or write independent(X,Y,Z)")
    return f"independent({random_variables([*sides[0], replace(signs[0], kind=';'), *sides[1]], scope)})"


def is_dashed_chain(atoms: Atoms) -> bool:
    """X - Y - Z, which can be no other statement."""
    links, _ = split(atoms, ("-",))
    are_capitals = all(it.kind in ("-", ",") or it.is_bracket or it.text[:1].isupper() for it in everything_in(atoms))
    return len(links) > 2 and all(links) and are_capitals


def entropy_or_information(head: Atom, bracket: Atom, scope: Scope, read_vector: Read) -> Written:
    inside = bracket.parts[0]
    names = {it for atom in everything_in(inside) if atom.kind == "name" for it in (atom.text, name_or_stem(atom))}
    is_of_vectors = head.text == "H" and bool(names & {*scope.survey.vectors, *scope.parameters})
    if head.text == "H" and has(inside, ",") and (head.sup or names & {*scope.survey.vectors}):
        advice = r"write D_{\mathrm{hellinger}}, or a \sum"
        raise two_readings(head.place, "Hellinger's distance", "a joint or cross entropy", advice)
    if is_of_vectors:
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


def inner_product(fence: Atom, read_vector: Read) -> Written:
    sides, _ = split(fence.parts[0], (",",))
    if len(sides) != 2:
        raise Unreadable(fence.place, r"angle brackets take two vectors, as in \langle x, y \rangle")
    return call("sum", times(*(read_vector(side, fence.place) for side in sides)))


def bernoulli_means(bracket: Atom) -> list[Atoms]:
    r"""The p and q of (\mathrm{Ber}(p) \| \mathrm{Ber}(q)), or nothing."""
    means = []
    for side in split(bracket.parts[0], ("||", ","))[0]:
        match side:
            case [Atom(text="Ber" | "Bern" | "Bernoulli", has_scripts=False), Atom(text="(", has_scripts=False) as it]:
                means.append(it.parts[0])
            case _:
                return []
    return means
