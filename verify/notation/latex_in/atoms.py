"""A formula as it is laid out: a list of atoms, each with its scripts, as in TeX. Nothing has a meaning yet."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from verify.notation.latex_in.tokens import Token

Atoms: TypeAlias = Sequence["Atom"]

OPERANDS = {"name", "number", "infinity", "group", "fence", "frac", "binom", "root"}
BREAKS = ("row", "&", "gap")
BRACKETS = {"(", "[", "{", "(]", "[)"}


@dataclass
class Atom:
    """`kind` is one of `OPERANDS`, "function", "sum", "relation", "label", or a sign.

    `parts` are a fence's or group's inside, a fraction's two halves, or a root's radicand and degree. The subscript
    stays as tokens, since it may be a part of a name, a base or a range.
    """

    kind: str
    place: Token
    text: str = ""
    parts: tuple[Atoms, ...] = ()
    sub: list[Token] | None = None
    sup: Atoms | None = None
    marks: str = ""  # primes and stars
    spaced: bool = False  # whether a visible space comes before it
    braced: bool = False  # whether it stands alone in braces
    font: str = ""  # the command that set a name upright or in script

    @property
    def is_bracket(self) -> bool:
        return self.kind == "fence" and self.text in BRACKETS

    @property
    def has_scripts(self) -> bool:
        return self.sub is not None or self.sup is not None or bool(self.marks)

    @property
    def ends_operand(self) -> bool:
        return self.kind in OPERANDS or self.kind == "!"

    @property
    def starts_operand(self) -> bool:
        return self.kind in OPERANDS or self.kind in ("function", "sum")


def split(atoms: Atoms, kinds: Collection[str]) -> tuple[list[Atoms], list[Atom]]:
    """The runs between the atoms of these kinds, and those atoms."""
    runs: list[list[Atom]] = [[]]
    separators = []
    for atom in atoms:
        if atom.kind in kinds:
            separators.append(atom)
            runs.append([])
        else:
            runs[-1].append(atom)
    return list(runs), separators


def has(atoms: Atoms, *kinds: str) -> bool:
    return any(atom.kind in kinds for atom in atoms)


def unbroken(atoms: Atoms) -> Atoms:
    """Without the ends of rows and the wide spaces, which part nothing within brackets."""
    return [atom for atom in atoms if atom.kind not in (*BREAKS, "label")]


def lists_in(atoms: Atoms) -> Iterator[Atoms]:
    """This list, and every list within it but for subscripts."""
    yield atoms
    for atom in atoms:
        for inner in (*atom.parts, atom.sup or ()):
            if inner:
                yield from lists_in(inner)


def everything_in(atoms: Atoms) -> Iterator[Atom]:
    return (atom for inner in lists_in(atoms) for atom in inner)


def term_from(atoms: Atoms, start: int) -> Atoms:
    """The product that starts here: all up to the next plus, minus or separator."""
    for end in range(start, len(atoms)):
        atom = atoms[end]
        is_unary = atom.kind in ("+", "-") and (end == start or atoms[end - 1].kind in ("*", "/", "sum"))
        if not (atom.starts_operand or atom.kind in ("*", "/", "!") or is_unary):
            return atoms[start:end]
    return atoms[start:]
