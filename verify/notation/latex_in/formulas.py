"""From atoms to a formula of the text language: relations, memberships and declarations, with `and` and `or`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from verify.notation.latex_in.atoms import Atom, Atoms, has, split
from verify.notation.latex_in.expressions import expression
from verify.notation.latex_in.information import independence, is_dashed_chain, random_variables
from verify.notation.latex_in.names import lone_name, subscript_text
from verify.notation.latex_in.scope import Scope
from verify.notation.latex_in.tokens import Token, Unreadable, two_readings
from verify.notation.latex_in.vocabulary import DECLARATIONS, RELATIONS
from verify.notation.tokens import is_name

_CONNECTIVES = ("and", "or", ";")


def is_formula(atoms: Atoms) -> bool:
    is_declaration = any(atom.kind == "function" and atom.text in DECLARATIONS for atom in atoms)
    return is_declaration or has(atoms, "relation", "in", "->", "perp") or any(map(_is_bracketed_formula, atoms))


def _is_bracketed_formula(atom: Atom) -> bool:
    return atom.is_bracket and not atom.has_scripts and is_formula(atom.parts[0])


def could_list(before: Atoms, runs: Sequence[Atoms]) -> bool:
    """Whether the comma between these stands among names that lie between two bounds, as in 0 < p, q < 1."""
    ends = split(before, ("relation", ","))[0][-1], split(runs[0], ("relation",))[0][0]
    earlier, later = ([it.text[0] for run in side for it in run if it.kind == "relation"] for side in ([before], runs))
    return all(map(lone_name, ends)) and earlier[-1:] + later[:1] in (["<", "<"], [">", ">"])


def formula(atoms: Atoms, scope: Scope, place: Token) -> str:
    r"""The text is empty if nothing is assumed, as by x \in \mathbb R."""
    scope = replace(scope, free_indices=set(), plain_letters=set())
    (main, *quantified), quantifiers = split(atoms, ("for", "entries"))
    clauses, connectives = split(main, _CONNECTIVES)
    places = [place, *(atom.place for atom in connectives)]
    texts = [_clause(clause, scope, at) for clause, at in zip(clauses, places, strict=True)]
    if index := min(scope.free_indices & scope.plain_letters, default=None):
        raise Unreadable(place, f"{index} is an entry's index here, so it can only mark vectors; declare each of them")
    words = ["", *(" or " if atom.kind == "or" else " and " for atom in connectives)]
    if " or " in words and any(map(_has_two_parts, split(main, ("or",))[0])):
        raise two_readings(place, "an 'or' of all that is here", "an 'or' of one part")
    if " or " in words and not all(texts):
        raise Unreadable(place, "one side of this 'or' always holds")
    text = "".join(word + it for word, it in zip(words, texts, strict=True) if it).removeprefix(" and ")
    if not quantifiers:
        return text
    is_every_entry = quantifiers[0].kind == "entries" or lone_name(quantified[0]) in scope.free_indices
    if len(quantifiers) > 1 or not is_every_entry:
        raise Unreadable(quantifiers[0].place, "only the index of an entry can be quantified here, as in p_i > 0")
    return f"{text} for every entry"


def _has_two_parts(atoms: Atoms) -> bool:
    return sum(map(is_formula, split(atoms, (",", ";"))[0])) > 1


def _clause(atoms: Atoms, scope: Scope, place: Token) -> str:
    """Commas are left for the text language to read, but for those beside a membership or a wide space."""
    if has(atoms, "->"):
        return random_variables(atoms, scope)
    if has(atoms, "perp"):
        return independence(atoms, scope)
    if is_dashed_chain(atoms):
        return random_variables([replace(it, kind="->") if it.kind == "-" else it for it in atoms], scope)
    runs, commas = split(atoms, (",",))
    if not any(map(is_formula, runs)):
        raise Unreadable(atoms[0].place if atoms else place, r"a statement compares expressions, as with \le or =")
    parts: list[list[str]] = [[]]
    waiting: list[Atoms] = []
    for index, run in enumerate(runs):
        if index and not waiting and any(map(is_formula, runs[index:])):
            if commas[index - 1].text == "break":
                parts.append([])
            elif run and run[0].spaced and could_list(runs[index - 1], runs[index:]):
                advice = r"drop the space, or write \text{ and }"
                raise two_readings(commas[index - 1].place, "names between two bounds", "two relations", advice)
        if has(run, "in"):
            parts += [[_membership(waiting, run, scope)], []]
        elif is_formula(run):
            parts[-1] += [_chain(it, scope, place) for it in (*waiting, run)]
        else:
            waiting.append(run)
            continue
        waiting = []
    parts[-1] += [_chain(it, scope, place) for it in waiting]
    return " and ".join(filter(None, (", ".join(filter(None, part)) for part in parts)))


def _chain(atoms: Atoms, scope: Scope, place: Token) -> str:
    match atoms:
        case [Atom(kind="function") as word, Atom(kind="fence", text="(") as bracket] if word.text in DECLARATIONS:
            return f"{word.text}({_declared(word, bracket, scope)})"
        case [atom] if _is_bracketed_formula(atom):
            inner = formula(atom.parts[0], scope, atom.place)
            return inner and f"({inner})"
    sides, signs = split(atoms, ("relation",))
    if marked := next((sign for sign in signs if sign.has_scripts), None):
        raise Unreadable(marked.place, "a relation with a script is outside the statement language")
    text = expression(sides[0], scope, signs[0].place if signs else place).text
    for sign, side in zip(signs, sides[1:], strict=True):
        text += f" {sign.text} {expression(side, scope, sign.place).text}"
    return text


def _declared(word: Atom, bracket: Atom, scope: Scope) -> str:
    if word.text == "independent":
        return random_variables(bracket.parts[0], scope)
    items = split(bracket.parts[0], (",",))[0]
    if word.text == "integer":
        return ", ".join(expression(item, scope, bracket.place).text for item in items)
    names = [lone_name(item) for item in items]
    if not all(names):
        raise Unreadable(bracket.place, f"{word.text} takes names, as in {word.text}(p)")
    return ", ".join(scope.spelt(name) for name in names if name)


def _membership(earlier: list[Atoms], atoms: Atoms, scope: Scope) -> str:
    (last, *sets), (sign, *_) = split(atoms, ("in",))
    if len(sets) != 1 or len(sets[0]) != 1:
        raise Unreadable(sign.place, r"\in takes an interval, a list in braces, \mathbb{R} or \mathbb{Z}")
    members = [expression(member, scope, sign.place).text for member in (*earlier, last)]
    return " and ".join(filter(None, (_within(member, sets[0][0], scope) for member in members)))


def _within(member: str, collection: Atom, scope: Scope) -> str:
    # A variable is real already. Of anything else, that says that it is defined and finite.
    is_real = is_name(member) and member != "inf" and member not in scope.survey.constants
    if not collection.is_bracket or collection.has_scripts:
        return _within_numbers(member, collection, is_real)
    items = [expression(run, scope, collection.place).text for run in split(collection.parts[0], (",",))[0]]
    if collection.text == "{":
        return "(" + " or ".join(f"{member} == {item}" for item in items) + ")"
    if len(items) != 2:
        raise Unreadable(collection.place, "an interval has two ends, with a comma between them")
    low = f"{items[0]} {'<=' if collection.text in ('[', '[)') else '<'} " * (items[0] != "-inf" or not is_real)
    high = f" {'<=' if collection.text in ('[', '(]') else '<'} {items[1]}" * (items[1] != "inf" or not is_real)
    return low + member + high if low or high else ""


def _within_numbers(member: str, collection: Atom, is_real: bool) -> str:
    script = subscript_text(collection) + collection.marks + "".join(it.text or it.kind for it in collection.sup or ())
    script = re.sub(r"\\[a-z]+", lambda command: RELATIONS.get(command[0], command[0]), script)
    letter = collection.text.removesuffix("_bb") if collection.text.endswith("_bb") else ""
    if letter == "N":
        script = {"0": ">=0", "+": ">=1", "*": ">=1", "": ">=1" if member.startswith("size(") else "+"}.get(
            script, script
        )
    if letter in ("N", "Z", "R") and script == "+":
        raise two_readings(collection.place, f"{member} > 0", f"{member} >= 0", r"write _{>0} or _{\ge 0} on the set")
    bound = re.fullmatch(r"([<>]=?)(\d+)", script)
    is_doubtful = (collection.sub and collection.sup) or (letter == "N" and script.startswith("<"))
    if letter not in ("N", "Z", "R") or (script and not bound) or is_doubtful:
        raise Unreadable(collection.place, "this set is not known; give inequalities, or distribution(p) or vector(x)")
    kind = [f"integer({member})"] if letter != "R" else [f"-inf < {member} < inf"] * (not is_real)
    return " and ".join([*kind, *([f"{member} {bound[1]} {bound[2]}"] if bound else [])])
