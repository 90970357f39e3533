"""Pairing the bars that do not say whether they open or close."""

from dataclasses import replace

from verify.limits import MAX_NESTING
from verify.notation.latex_in.atoms import Atom, has, unbroken
from verify.notation.latex_in.tokens import Unreadable, two_readings

_ADVICE = r"write \lvert and \rvert"


def with_bars_paired(atoms: list[Atom]) -> list[Atom]:
    """A bar closes if one is open and an operand precedes it. One that is left over parts arguments, as in H(X|Y)."""
    if not has(atoms, "|", "||"):
        return atoms
    atoms = _with_doubles_joined(atoms)
    done: list[Atom] = []
    opened: list[int] = []
    could_have_opened = None  # the last bar, if it was taken to close though an operand follows it
    for atom, after in zip(atoms, [*atoms[1:], None], strict=True):
        follows_operand = bool(done) and done[-1].ends_operand
        if atom.kind not in ("|", "||"):
            could_have_opened = None if atom.kind in ("relation", ",", ";") else could_have_opened
            done.append(atom)
        elif opened and done[opened[-1]].kind == atom.kind and follows_operand:
            start = opened.pop()
            opening, inside = done[start], unbroken(done[start + 1 :])
            fence = replace(opening, kind="fence", text=atom.kind, parts=(inside,))
            done[start:] = [replace(fence, sub=atom.sub, sup=atom.sup, marks=atom.marks)]
            could_have_opened = atom if after and after.starts_operand and not atom.has_scripts else None
        elif could_have_opened and follows_operand:
            raise two_readings(could_have_opened.place, "abs(a)*b*abs(c)", "abs(a*abs(b)*c)", _ADVICE)
        elif atom.has_scripts or len(opened) >= MAX_NESTING:
            raise Unreadable(atom.place, f"this bar closes nothing; {_ADVICE}")
        else:
            opened.append(len(done))
            done.append(atom)
            could_have_opened = None
    return done


def _with_doubles_joined(atoms: list[Atom]) -> list[Atom]:
    """In (p||q), the only two bars are one sign."""
    bars = [index for index, atom in enumerate(atoms) if atom.kind == "|"]
    if len(bars) == 2 and bars[1] == bars[0] + 1:
        return [*atoms[: bars[0]], replace(atoms[bars[1]], kind="||"), *atoms[bars[1] + 1 :]]
    return atoms
