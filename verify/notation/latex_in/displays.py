"""Cutting a display into its statements, their links, and the conditions that follow them."""

from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from verify.notation.latex_in.atoms import BREAKS, Atom, Atoms, everything_in, has, split
from verify.notation.latex_in.formulas import could_list, is_formula
from verify.notation.latex_in.names import lone_name
from verify.notation.latex_in.tokens import Token, Unreadable, two_readings

_PARTING = (*BREAKS, "remark")


class Display(NamedTuple):
    claims: list[Atoms]
    conditions: Atoms  # what follows "for all", "if" or the like
    asides: list[Atoms]  # what follows a comma and looks like a condition, such as x > 0


def cut(atoms: Atoms, place: Token) -> Display:
    atoms = tidied(atoms)
    if atoms and atoms[0].kind == "for":
        atoms = _with_condition_last(atoms)
    start = next((index for index in range(len(atoms)) if _starts_conditions(atoms, index)), len(atoms))
    conditions = [it for it in atoms[start:] if it.kind != "for"][has(atoms[start : start + 1], ",", ";") :]
    (_, first), *others = _statements(_stripped(atoms[:start]))
    claims, asides = [first], list[Atoms]()
    for separator, statement in others:
        # "And" joins a claim to a claim, and a condition to a condition.
        is_claim = not _is_aside(statement) or (separator == "and" and not asides)
        (claims if is_claim else asides).append(statement)
    if not first:
        raise Unreadable(place, "there is no statement here")
    if conditions and (len(claims) > 1 or has(conditions, ";") or sum(it.kind == "for" for it in atoms) > 1):
        advice = "give each statement its own display, or give the condition as a hypothesis"
        raise two_readings(atoms[start].place, "a condition of all that is here", "a condition of a part", advice)
    return Display(claims, conditions, asides)


def _with_condition_last(atoms: Atoms) -> Atoms:
    r"""The condition of \forall x > 0, \quad … reaches to the one wide space."""
    breaks = [index for index, atom in enumerate(atoms) if atom.kind in (",", ";") and atom.text == "break"]
    condition = atoms[1 : breaks[0]] if len(breaks) == 1 else ()
    if not condition or (is_formula(condition) and not _is_aside(condition)):
        raise Unreadable(atoms[0].place, "put this condition after the statement, or give it as a hypothesis")
    return [*atoms[breaks[0] + 1 :], *atoms[: breaks[0]]]


def tidied(atoms: Atoms) -> Atoms:
    """Without labels, remarks and closing punctuation, and with a separator for each break that parts two things."""
    shown = [it for it in atoms if it.kind != "label"]
    runs = [list(run) for _, run in groupby(shown, lambda atom: atom.kind in (*_PARTING, ",", ";", "."))]
    done: list[Atom] = []
    row_start = 0
    for index, run in enumerate(runs):
        if run[0].kind not in (*_PARTING, ",", ";", "."):
            done += run
        elif done and index + 1 < len(runs):
            after = [atom for later in runs[index + 1 : index + 4] for atom in later]
            separator = _separator(done, run, after)
            if has(run, "row") and not separator:
                _check_continuation(done[row_start:], after[0])
            done += separator
            row_start = len(done) if has(run, "row") else row_start
    return done


def _check_continuation(row: Atoms, first: Atom) -> None:
    """The next row would go on from the last thing in this one, though it is meant for the first."""
    if first.kind in ("for", "entries", "and", "or") or row[-1].kind in ("for", "and", "or"):
        return
    start = next((index for index, atom in enumerate(row) if atom.kind == "relation"), len(row))
    if has(row, "for") or has(row[start:], ",", ";", "and"):
        advice = "give each statement its own display, and any condition as a hypothesis"
        raise two_readings(first.place, "more of what starts the row above", "more of what ends it", advice)


def _is_decimal_comma(before: Atom, comma: Atom, after: Atom) -> bool:
    is_between_digits = before.kind == after.kind == "number" and not before.has_scripts and after.text != "0"
    return comma.kind == "," and is_between_digits and after.place[2:] == (comma.place.line, comma.place.column + 1)


def _separator(before: Atoms, breaks: Atoms, after: Atoms) -> list[Atom]:
    """What a run of breaks and punctuation amounts to: nothing, a comma, or a semicolon between two statements."""
    first, is_broken = after[0], has(breaks, *_PARTING)
    if _is_decimal_comma(before[-1], breaks[0], first):
        raise Unreadable(breaks[0].place, "this comma is ambiguous: decimals take a point, and a list takes a space")
    if has(breaks, ".") and not is_broken:
        raise Unreadable(breaks[0].place, r"this point is out of place; write a product with \cdot")
    if not is_broken:
        return list(breaks)
    separator = [replace(breaks[0], kind="," if has(breaks, ",") and not has(breaks, "row") else ";", text="break")]
    if first.kind in ("relation", "for", "entries", "and", "or") or not before[-1].ends_operand:
        return []
    if first.starts_operand or has(breaks, ",", ";", "."):
        return separator
    if first.kind != "-" or not has(split(before, (",", ";"))[0][-1], "relation"):
        return []
    row = split(after, ("row",))[0][0]
    indent = split(breaks, ("row",))[0][-1]
    if not has(row, "relation") or (has(indent, "&") and has(indent, "gap") and has(breaks, "row")):
        return []
    if has(breaks, "row") and not has(breaks, "&") and has(split(row, ("relation",))[0][0], "&"):
        return separator
    advice = "end the first with a comma, or move the minus to the row before"
    raise two_readings(first.place, "a new statement that starts with a minus", "a subtraction", advice)


def _stripped(atoms: Atoms) -> Atoms:
    return atoms[:-1] if has(atoms[-1:], ",", ";") else atoms


def _starts_conditions(atoms: Atoms, index: int) -> bool:
    r"""Whether "for all" stands here, or a last bracket such as \qquad (x > 0)."""
    atom, rest = atoms[index], atoms[index + 1 : index + 3]
    is_last_bracket = atom.kind in (",", ";") and len(rest) == 1 and rest[0].is_bracket and is_formula(rest)
    return atom.kind == "for" or is_last_bracket


def _statements(atoms: Atoms) -> list[tuple[str, Atoms]]:
    """Each, with the kind of separator before it.

    A comma parts two statements if each has a relation, unless it stands between two names, as in 0 < p, q < 1.
    """
    if has(atoms, "or", "entries"):
        return [("", atoms)]
    (first, *runs), separators = split(atoms, (",", ";", "and"))
    found, kinds = [list(first)], [""]
    for index, (separator, run) in enumerate(zip(separators, runs, strict=True)):
        is_list = could_list(found[-1], runs[index:]) and separator.text != "break"
        is_whole = is_formula(found[-1]) and any(map(is_formula, runs[index:]))
        if separator.kind != "," or (is_whole and not is_list):
            found.append(list(run))
            kinds.append(separator.kind)
        else:
            found[-1] += [separator, *run]
    return list(zip(kinds, found, strict=True))


def _is_aside(atoms: Atoms) -> bool:
    """Whether it is a Markov chain or the like, or only bounds variables, or the likes of |x| or p + q."""
    varying = [side for side in split(atoms, ("relation", ","))[0] if any(map(_holds_name, side))]
    is_plain = all(map(lone_name, varying)) or (len(varying) == 1 and _is_plain(varying[0]))
    return has(atoms, "in", "->", "perp") or (has(atoms, "relation") and bool(varying) and is_plain)


def _is_plain(side: Atoms) -> bool:
    """Whether it has only letters, numbers, signs and bars."""
    bare = (it for it in everything_in(side) if (it.kind, it.text) != ("fence", "|") or it.sup)
    return all(it.kind in ("name", "number", "+", "-") and it.sup is None for it in bare)


def _holds_name(atom: Atom) -> bool:
    inner = (it for part in (*atom.parts, atom.sup or ()) for it in part)
    return (atom.kind == "name" and atom.text != "pi") or any(map(_holds_name, inner))


def links_of(claim: Atoms) -> list[tuple[Atom, Atoms]]:
    """Each relation of a chain, with its two sides. Anything but a chain stays whole."""
    sides, signs = split(claim, ("relation",))
    if len(signs) < 2 or has(claim, ",", ";", "and", "or", "entries"):
        return [((signs or claim)[0], claim)]
    return [(sign, [*sides[index], sign, *sides[index + 1]]) for index, sign in enumerate(signs)]


def label_at(atoms: Atoms, sign: Atom) -> str | None:
    """The label of the row that holds a relation sign, or of a row next to it that has no relation of its own."""
    rows = split([replace(it, kind="end") if (it.kind, it.text) == ("row", "outer") else it for it in atoms], ("end",))[
        0
    ]
    own = next((index for index, row in enumerate(rows) for atom in row if atom is sign), 0)
    later = next((index for index in range(own + 1, len(rows)) if has(rows[index], "relation")), len(rows))
    earlier = [] if any(has(row, "relation") for row in rows[:own]) else rows[:own]
    return next((atom.text for row in (*rows[own:later], *earlier) for atom in row if atom.kind == "label"), None)
