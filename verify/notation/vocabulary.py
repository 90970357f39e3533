"""The names of the language, and what the names in one statement stand for."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from verify.kernel.syntax import INF, PI, Node, make, var
from verify.notation import definitions
from verify.notation.definitions import GeneratorTrees
from verify.notation.tokens import Token

Generators: TypeAlias = Callable[[str], GeneratorTrees]

# Inside sum(BODY) and "for every entry", a vector's name stands for its entry here.
ENTRY = var("#entry")

CONSTANTS = {"pi": PI, "π": PI, "inf": INF}
_ONE_ARGUMENT: dict[str, Callable[..., Node]] = {
    **{op: functools.partial(make, op) for op in ("log", "exp", "abs", "sin", "cos", "atan", "floor", "factorial")},
    **{
        it: definitions.NOTATIONS[it]
        for it in ("log2", "log10", "sinh", "cosh", "tanh", "tan", "asin", "acos", "ceil", "h")
    },
    "sqrt": definitions.sqrt,
    "ln": definitions.log,
}
# By name and number of arguments. `min` and `max` take any number from two.
FUNCTIONS: dict[tuple[str, int], Callable[..., Node]] = {
    **{(name, 1): build for name, build in _ONE_ARGUMENT.items()},
    ("log", 2): definitions.log_to_base,
    ("binomial", 2): definitions.binomial,
    ("kl", 2): definitions.binary_kl,
}
NEVER_VARIABLES = frozenset(["log", "ln", "exp", "sqrt", "abs", "min", "max"])
DECLARATIONS = frozenset(["distribution", "vector", "generator", "convex"])
PREDICATES = DECLARATIONS | {"integer", "independent"}
FUNCTION_NAMES = NEVER_VARIABLES | PREDICATES | {name for name, _ in FUNCTIONS} | {"sum", "size", "KL", "TV", "H", "I"}


class Definition(NamedTuple):
    parameters: tuple[str, ...]
    text: str
    start: int  # the first token of its body


@dataclass
class Scope:
    """What is known from the whole statement, its hypotheses and its definitions, while any one of them is read."""

    declared: dict[str, str] = field(default_factory=dict)  # the declaration of each vector and function
    bare: set[str] = field(default_factory=set)  # the names that occur with no bracket after them
    defined: dict[str, Definition] = field(default_factory=dict)
    euler: frozenset[str] = frozenset()
    variables: frozenset[str] = frozenset()  # names that are variables, though they spell a constant
    bits: bool = False
    generators: Generators | None = None
    random_variables: dict[str, None] = field(default_factory=dict)  # in the order in which they were met
    expansions: dict[tuple[str, tuple[Node, ...]], Node] = field(default_factory=dict)  # by definition and arguments
    borrowed: dict[str, set[str]] = field(default_factory=dict)  # the statement's names that each definition uses
    expanding: set[str] = field(default_factory=set)
    notes: dict[str, None] = field(default_factory=dict)

    def is_vector(self, name: str) -> bool:
        return self.declared.get(name) in ("distribution", "vector")

    @property
    def vectors(self) -> list[str]:
        return list(filter(self.is_vector, self.declared))

    def is_constant(self, name: str) -> bool:
        return name in self.euler or (name in CONSTANTS and name not in self.variables)


def bare_names(texts: Iterable[Sequence[Token]]) -> set[str]:
    return {
        it.text for found in texts for it, after in itertools.pairwise(found) if it.kind == "name" and after.kind != "("
    }


def declarations(found: Sequence[Token]) -> Iterator[tuple[str, Token]]:
    """Each declared name with its kind. They are needed first, since they decide how all else is read."""
    for place, token in enumerate(found):
        if token.kind == "name" and token.text in DECLARATIONS and found[place + 1].kind == "(":
            for name, after in zip(found[place + 2 :: 2], found[place + 3 :: 2], strict=False):
                if name.kind != "name" or after.kind not in (",", ")"):
                    break
                yield token.text, name
                if after.kind == ")":
                    break
