"""What a few atoms look like on the page."""

import re
from dataclasses import replace

from verify.notation.latex_in.atoms import Atom, Atoms
from verify.notation.latex_in.names import subscript_text


def without_plus(atom: Atom) -> Atom | None:
    """If the atom is a positive part, (x)_+ or (x)^+, the same without that script."""
    if atom.kind != "fence" or atom.text not in ("(", "["):
        return None
    if subscript_text(atom) == "+":
        return replace(atom, sub=None)
    return replace(atom, sup=None) if [it.kind for it in atom.sup or ()] == ["+"] else None


def is_number(atoms: Atoms, pattern: str = r"\d+") -> bool:
    is_plain = all(atom.kind in ("number", "-") and not atom.has_scripts for atom in atoms)
    return is_plain and re.fullmatch(pattern, "".join(atom.text or atom.kind for atom in atoms)) is not None


def is_simple(atoms: Atoms) -> bool:
    return len(atoms) == 1 and atoms[0].kind in ("name", "number") and atoms[0].sup is None


def is_letter_like(atom: Atom) -> bool:
    return atom.kind == "name" or (atom.kind == "group" and is_simple(atom.parts[0]))


def is_derivative(atom: Atom) -> bool:
    match atom.kind, atom.parts:
        case "frac", ([Atom(text="d"), *_], [Atom(text="d"), Atom(kind="name", spaced=False), *_]):
            return True
    return False


def looks_whole(atoms: Atoms) -> bool:
    """Whether a power or a factorial, set after these atoms with no bracket, would be seen to apply to them all."""
    if len(atoms) == 1:
        return atoms[0].kind != "frac"
    is_call = atoms[0].kind in ("name", "function") and all(atom.is_bracket for atom in atoms[1:])
    return is_call or (len(atoms) == 2 and atoms[1].kind == "!")
