"""A Coq file of machine-made sentences, in which whatever is met twice gets a name.

Terms are written so that the kernel's substitution is Coq's β-reduction, and no user's text appears.
"""

import copy
import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NewType

from flint import fmpq

from verify.kernel.syntax import Node, Symbol, subtrees

# A closed value of one of the library's inductive types. Equal values have the same number.
Data = NewType("Data", int)

FUNCTIONS = {"abs": "Rabs", "log": "ln", "min": "Rmin", "max": "Rmax", "if": "choose", "pi": "PI"}
_OPERATORS = FUNCTIONS | {"add": "Rplus", "mul": "Rmult", "div": "Rdiv", "neg": "Ropp", "pow": "power"}
_OPERATORS |= {"le": "Rle", "lt": "Rlt", "eq": "@eq R"}
_MAX_DECIMAL_BITS = 64  # Coq reads a longer number faster in hexadecimal
MAX_NESTING = 50  # what lies deeper is named first, so that neither Python nor Coq's parser recurses far


def call(head: str, *arguments: str) -> str:
    return f"({head} {' '.join(arguments)})" if arguments else head


def function_type(arity: int) -> str:
    return "R -> " * arity + "R"


def whole_number(value: int, scope: str = "Z") -> str:
    return f"({value})%{scope}" if value.bit_length() <= _MAX_DECIMAL_BITS else f"({value:#x})%{scope}"


def deep_parts(node: Node) -> list[Node]:
    """From the inside out."""
    return sorted((it for it in subtrees(node) if it.depth > MAX_NESTING), key=lambda it: it.depth)


@functools.lru_cache(1 << 16)
def loose_indices(node: Node) -> frozenset[tuple[int, int]]:
    """The indices that point out of the node, each with its number of arguments."""
    found = {it for arg in node.args if arg.loose for it in loose_indices(arg)}
    if node.op == "bound":
        found.add((node.data, len(node.args)))
    elif node.op in ("lambda", "forall"):
        found = {(index - 1, arity) for index, arity in found if index}
    return frozenset(found)


class Script:
    def __init__(self) -> None:
        self.sentences: list[str] = []
        self._serial = 0
        self._names: dict[Hashable, str] = {}
        self._met: set[Hashable] = set()
        self._data: dict[tuple[str, tuple[Data, ...]], Data] = {}
        self._shapes: list[tuple[str, tuple[Data, ...]]] = []
        self._heights: list[int] = []

    def continued(self) -> "Script":
        """A new file, which imports this one."""
        following = Script()
        vars(following).update({field: copy.copy(value) for field, value in vars(self).items() if field != "sentences"})
        return following

    def new_name(self, stem: str) -> str:
        self._serial += 1
        return f"{stem}{self._serial}"

    def knows(self, key: Hashable) -> bool:
        return key in self._names

    def once(self, key: Hashable, stem: str, sentence: Callable[[str], str]) -> str:
        """The name of a definition or a lemma, which is written when it is first asked for."""
        if key not in self._names:
            name = self.new_name(stem)
            self.sentences.append(sentence(name))
            self._names[key] = name
        return self._names[key]

    def label(self, key: Hashable, stem: str) -> str:
        """A name that needs no sentence."""
        return self._names.get(key) or self._names.setdefault(key, self.new_name(stem))

    def name_of(self, key: Hashable) -> str:
        return self._names[key]

    def variable(self, symbol: Symbol) -> str:
        """Its name, under which it is also bound. Where it is not bound, any value will do."""
        value = "fun _ => " * symbol[1] + "R0"
        return self.once(symbol, "v", lambda name: f"Definition {name} : {function_type(symbol[1])} := {value}.")

    def binder(self, symbol: Symbol) -> str:
        return f"({self.variable(symbol)} : {function_type(symbol[1])})"

    def binders(self, symbols: Iterable[Symbol]) -> str:
        return "".join(f" {self.binder(symbol)}" for symbol in sorted(symbols))

    def variables(self, symbols: Iterable[Symbol]) -> list[str]:
        return [self.variable(symbol) for symbol in sorted(symbols)]

    def term(self, node: Node, bound: Sequence[str] = ()) -> str:
        """A term or a formula. `bound` holds the names of the bound variables, the innermost last."""
        if node.op == "number":
            return self.once(node, "n", lambda name: f"Definition {name} := {_number(node.data)}.")
        if not node.args:
            return self._spelled(node, bound)
        indices = sorted(loose_indices(node))
        if node.depth > MAX_NESTING and node not in self._names:
            for part in deep_parts(node):
                self._defined(part)
        elif node not in self._names and (node not in self._met or node.size <= 2 + len(node.free) + len(indices)):
            self._met.add(node)
            return self._spelled(node, bound)
        return call(self._defined(node), *self.variables(node.free), *(bound[-1 - index] for index, _ in indices))

    def _defined(self, node: Node) -> str:
        """The name of the node as a function of its variables."""

        def definition(name: str) -> str:
            inner = [f"b{level}" for level in range(node.loose)]
            indices = sorted(loose_indices(node))
            loose = "".join(f" ({inner[-1 - index]} : {function_type(arity)})" for index, arity in indices)
            return f"Definition {name}{self.binders(node.free)}{loose} := {self._spelled(node, inner)}."

        return self.once(node, "t", definition)

    def terms(self, nodes: Iterable[Node]) -> list[str]:
        return [self.term(node) for node in nodes]

    def predicate(self, template: Node) -> str:
        """The formula "for all x, P(x)" as the function P."""
        return f"(fun b0 : R => {self.term(template.args[0], ['b0'])})"

    def _spelled(self, node: Node, bound: Sequence[str]) -> str:
        if node.op in ("lambda", "forall"):
            name = f"b{len(bound)}"
            body = self.term(node.args[0], [*bound, name])
            return (
                f"(forall {name} : {function_type(node.data)}, {body})"
                if node.op == "forall"
                else f"(fun {name} : R => {body})"
            )
        args = [self.term(arg, bound) for arg in node.args]
        match node.op:
            case "var":
                return call(self.variable((node.data, len(args))), *args)
            case "bound":
                return call(bound[-1 - node.data], *args)
            case "implies":
                return f"(forall _ : {args[0]}, {args[1]})"
            case "and" | "or" if not args:
                return "True" if node.op == "and" else "False"
            case "and" | "or":
                return "".join(f"({node.op} {arg} " for arg in args[:-1]) + args[-1] + ")" * (len(args) - 1)
            case "add" | "mul":
                return f"({_OPERATORS[node.op]} " * (len(args) - 1) + args[0] + "".join(f" {arg})" for arg in args[1:])
        return call(_OPERATORS.get(node.op, node.op), *args)

    def data(self, head: str, *parts: Data) -> Data:
        if (head, parts) not in self._data:
            data = self._data[head, parts] = Data(len(self._shapes))
            self._shapes.append((head, parts))
            self._heights.append(1 + max((self._heights[part] for part in parts), default=0))
            if self._heights[data] > MAX_NESTING:
                self._named(data)
                self._heights[data] = 0
        return self._data[head, parts]

    def data_list(self, kind: str, items: Sequence[Data]) -> Data:
        empty = self.data(f"@nil {kind}")
        return functools.reduce(lambda rest, it: self.data(f"@cons {kind}", it, rest), reversed(items), empty)

    def spell(self, data: Data) -> str:
        head, parts = self._shapes[data]
        if data in self._met and (parts or " " in head):
            return self._named(data)
        self._met.add(data)
        return self._spelled_data(data)

    def _named(self, data: Data) -> str:
        self._met.add(data)
        return self.once(data, "c", lambda name: f"Definition {name} := {self._spelled_data(data)}.")

    def _spelled_data(self, data: Data) -> str:
        head, parts = self._shapes[data]
        return f"({' '.join([head, *map(self.spell, parts)])})"


def term_list(kind: str, items: Sequence[str]) -> str:
    return "".join(f"(@cons {kind} {item} " for item in items) + f"(@nil {kind})" + ")" * len(items)


def _number(value: fmpq) -> str:
    top, bottom = (f"IZR {whole_number(int(part))}" for part in (value.p, value.q))
    return top if value.q == 1 else f"Rdiv ({top}) ({bottom})"
