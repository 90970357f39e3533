"""What a letter stands for at one place in a formula."""

from dataclasses import dataclass, field

from verify.notation.latex_in.atoms import Atom, Atoms
from verify.notation.latex_in.names import name_of, stem_of, subscript_letters, subscript_text
from verify.notation.latex_in.sums import entry_at
from verify.notation.latex_in.survey import Survey
from verify.notation.latex_in.tokens import Unreadable, two_readings
from verify.notation.latex_in.vocabulary import LETTER_NAMES

EULER = "exp(1)"
VARIABLE_PI = "π"


def _is_letter(text: str) -> bool:
    return (len(text) == 1 and text.isalpha()) or text in LETTER_NAMES


@dataclass(frozen=True)
class Scope:
    survey: Survey
    parameters: tuple[str, ...] = ()  # of the definition that is being read
    counters: tuple[str, ...] = ()  # the indices, of the sums around, that are numbers
    alphabet_indices: tuple[str, ...] = ()
    silent_index: str | None = None  # the one at which an entry is written as its vector's bare name
    takes_vectors: bool = False  # as the arguments of KL do
    free_indices: set[str] = field(default_factory=set)  # as the i of p_i > 0; one set serves a whole formula
    plain_letters: set[str] = field(default_factory=set)  # the free variables, and the letters in their subscripts

    def spelt(self, name: str) -> str:
        return VARIABLE_PI if name == "pi" else name

    def is_euler(self, atom: Atom) -> bool:
        is_e = atom.kind == "name" and name_of(atom) == "e"
        is_bound = "e" in (*self.parameters, *self.counters, *self.alphabet_indices)
        return atom.text == EULER or (is_e and not self.survey.e_is_variable and not is_bound)

    def entry(self, atoms: Atoms, place: int) -> tuple[str, int] | None:
        """If a vector's entry stands here: its text, and the number of its atoms."""
        atom = atoms[place]
        for index in reversed(self.alphabet_indices):
            if (found := entry_at(atoms, place, index)) and found[0] in (*self.survey.vectors, *self.parameters):
                if self.takes_vectors:
                    raise Unreadable(atom.place, f"a whole distribution belongs here, not an entry of {found[0]}")
                name = self.spelt(found[0])
                return (name if index == self.silent_index else f"{name}[{self.spelt(index)}]"), found[1]
        return self._free_entry(atoms, place)

    def _free_entry(self, atoms: Atoms, place: int) -> tuple[str, int] | None:
        """The p_i of p_i > 0, or the p(x) of p(x) > 0, which is said of every entry."""
        atom, survey = atoms[place], self.survey
        following = atoms[place + 1].parts[0] if place + 1 < len(atoms) and atoms[place + 1].is_bracket else ()
        for index in (subscript_text(atom), *(it.text for it in following[:1])):
            found = entry_at(atoms, place, index) if _is_letter(index) else None
            if not found or found[0] not in survey.vectors or (found[1] == 1 and self._is_own_name(atom)):
                continue
            self.free_indices.add(index)
            is_taken = index in (*survey.sizes, *survey.vectors, *survey.variables, *self.counters, *self.parameters)
            if self.alphabet_indices or self.takes_vectors or is_taken or len(self.free_indices) > 1:
                raise Unreadable(atom.place, f"no sum runs over this {index}, and one entry cannot be singled out")
            return self.spelt(found[0]), found[1]
        return None

    def _is_own_name(self, atom: Atom) -> bool:
        return atom.kind == "name" and name_of(atom) in (*self.survey.vectors, *self.survey.constants)

    def variable(self, atom: Atom) -> str:
        survey, name, place = self.survey, name_of(atom), atom.place
        varying = subscript_letters(atom) & {*self.counters, *self.alphabet_indices, *self.parameters}
        if varying and name not in self.parameters:
            raise Unreadable(place, f"{name} varies with {min(varying)}; define it as a function of that")
        if name in (*self.parameters, *self.counters):
            return self.spelt(name)
        if name in self.alphabet_indices:
            raise Unreadable(place, rf"{name} is an outcome, not a number; sum from {name}=1 to n, or use a vector")
        if name in survey.sizes:
            return self.size()
        if name in survey.vectors:
            return self._whole_vector(atom, name)
        is_label = not subscript_letters(atom) or subscript_text(atom) in ("max", "min", "star")
        if stem_of(atom) in survey.vectors and (subscript_text(atom).isdigit() or not is_label):
            raise Unreadable(place, f"one entry of the vector {stem_of(atom)} cannot be singled out")
        if name.endswith("_bb"):
            raise Unreadable(place, rf"\mathbb{{{name[0]}}} is not a number: it is outside the statement language")
        if self.is_euler(atom):
            return EULER
        self.plain_letters.update({name, *subscript_letters(atom)} if len(subscript_letters(atom)) < 2 else [name])
        return self.spelt(name) if survey.pi_is_variable else name

    def _whole_vector(self, atom: Atom, name: str) -> str:
        if not self.takes_vectors and (self.alphabet_indices or name in self.survey.undeclared_vectors):
            advice = "give the entry its index, or the number another name"
            raise two_readings(atom.place, f"an entry of the vector {name}", f"a number {name}", advice)
        return self.spelt(name)

    def size(self) -> str:
        return f"size({self.spelt(self.survey.vectors[0])})"
