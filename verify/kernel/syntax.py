"""Terms and formulas, as one immutable tree. Equal trees are the same object, so `is` compares them.

Every term is a real number, and every operation is total: x/0 = 0, log x = 0 for x ≤ 0, and so on, as listed in
`SIGNATURES`. Where a written formula has no value, or an infinite one, is the business of `meaning`.

A bound variable is a de Bruijn index. Build binders with `function`, `total` and `forall`, and look inside them with
`opened` or `applied`; then no index is ever seen.
"""

from __future__ import annotations

import itertools
import re
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NoReturn, TypeAlias

from flint import fmpq, fmpz

from verify.kernel.guards import Rejected as Rejected
from verify.kernel.guards import require, spend

MAX_DEPTH = 200
MAX_SIZE = 10**9  # nodes, were nothing shared; a long number counts once for each 64 bits
MAX_ARITY = 9  # of a function symbol that is bound

Operand: TypeAlias = "Node | int | Fraction | fmpq"
Symbol: TypeAlias = tuple[str, int]  # a name, and how many arguments it takes

# For each operation, the sorts of its arguments, its own sort, and the type of its `data`.
# t is a term, f a formula, and 1 a function of one term.
_NONE = type(None)
SIGNATURES: dict[str, tuple[str, str, type]] = {
    "number": ("", "t", fmpq),
    "pi": ("", "t", _NONE),
    "var": ("t*", "t", str),  # a variable, or a function symbol at its arguments
    "bound": ("t*", "t", int),
    "add": ("tt+", "t", _NONE),
    "mul": ("tt+", "t", _NONE),
    "div": ("tt", "t", _NONE),
    "pow": ("tt", "t", _NONE),  # exp(y·log x) for x > 0; a repeated product or its inverse for a whole y; else 0
    "min": ("tt", "t", _NONE),
    "max": ("tt", "t", _NONE),
    **dict.fromkeys(("neg", "abs", "exp", "log", "sin", "cos", "atan", "floor"), ("t", "t", _NONE)),
    "factorial": ("t", "t", _NONE),  # 1 except at 2, 3, 4, …
    "lambertw": ("t", "t", _NONE),  # 0 below 0
    "if": ("ftt", "t", _NONE),
    "sum": ("tt1", "t", _NONE),  # over the integers from the first term to the second
    "slope": ("1t", "t", _NONE),  # the derivative at a point, and some number or other if there is none
    "lambda": ("[t1-8]", "", _NONE),
    **dict.fromkeys(("le", "lt", "eq"), ("tt", "f", _NONE)),
    "integer": ("t", "f", _NONE),
    "differentiable": ("1t", "f", _NONE),
    "and": ("f*", "f", _NONE),
    "or": ("f*", "f", _NONE),
    "implies": ("ff", "f", _NONE),
    "forall": ("f", "f", int),  # over the reals if `data` is 0, and otherwise over functions of that many reals
}
# These occur in statements as they are written. `meaning` removes them, and no rule takes them.
WRITTEN_ONLY: dict[str, tuple[str, str, type]] = {
    "inf": ("", "t", _NONE),
    "cases": ("(ft)+t", "t", _NONE),  # the value after the first condition that holds; every condition must be defined
    "provided": ("tf", "t", _NONE),  # the term, which is undefined unless the formula holds
    "derivative": ("1t", "t", _NONE),
    **dict.fromkeys(("ge", "gt", "ne"), ("tt", "f", _NONE)),
    "named": ("[tf].*", "", str),  # its first argument, printed as a label and the other arguments
}
_PATTERNS = {op: (re.compile(takes), sort, data) for op, (takes, sort, data) in (SIGNATURES | WRITTEN_ONLY).items()}
_BINDERS = ("lambda", "forall")

_nodes: weakref.WeakValueDictionary[tuple[Any, ...], Node] = weakref.WeakValueDictionary()
_nodes_lock = threading.Lock()


class Frozen:
    """An object whose fields are set once."""

    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")


class Node(Frozen):
    __slots__ = ("__weakref__", "args", "data", "depth", "free", "loose", "op", "size", "sort", "written")
    op: str
    args: tuple[Node, ...]
    data: Any
    sort: str  # "t", "f", or a function's number of arguments
    free: frozenset[Symbol]
    loose: int  # how many binders it needs around it
    written: bool  # whether it holds an operation of `WRITTEN_ONLY`
    depth: int
    size: int

    def __new__(cls, op: str, args: tuple[Node, ...] = (), data: Any = None) -> Node:
        spend(10 + len(args) + (data.height_bits() // 256 if type(data) is fmpq else 0))
        # Numbers are keyed by their text, since integers with one hash are easy to write down.
        key = (op, args, f"{int(data.p):x}/{int(data.q):x}" if type(data) is fmpq else data, type(data))
        if (known := _nodes.get(key)) is not None:
            return known
        node = object.__new__(Node)
        for field, value in _fields(op, args, data).items():
            object.__setattr__(node, field, value)
        with _nodes_lock:
            return _nodes.setdefault(key, node)

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.op, self.args, self.data)

    def __repr__(self) -> str:
        if self.size > 10_000:
            return f"{self.op}(…)"
        head = self.op if self.data is None else f"{self.data}" if self.op in ("number", "var") else None
        head = head or f"{self.op}[{self.data}]"
        return f"{head}({', '.join(map(repr, self.args))})" if self.args else head

    def __add__(self, other: Operand) -> Node:
        return make("add", self, other)

    def __radd__(self, other: Operand) -> Node:
        return make("add", other, self)

    def __neg__(self) -> Node:
        return make("neg", self)

    def __sub__(self, other: Operand) -> Node:
        return make("add", self, make("neg", other))

    def __rsub__(self, other: Operand) -> Node:
        return make("add", other, -self)

    def __mul__(self, other: Operand) -> Node:
        return make("mul", self, other)

    def __rmul__(self, other: Operand) -> Node:
        return make("mul", other, self)

    def __truediv__(self, other: Operand) -> Node:
        return make("div", self, other)

    def __rtruediv__(self, other: Operand) -> Node:
        return make("div", other, self)

    def __pow__(self, other: Operand) -> Node:
        return make("pow", self, other)


def _fields(op: str, args: tuple[Node, ...], data: Any) -> dict[str, Any]:
    require(type(op) is str and op in _PATTERNS, "there is no such operation")
    pattern, sort, data_type = _PATTERNS[op]
    require(type(args) is tuple and all(type(arg) is Node for arg in args), "arguments must be trees")
    require(pattern.fullmatch("".join(arg.sort for arg in args)), f"{op} has the wrong arguments")
    negative = isinstance(data, int) and data < 0
    require(type(data) is data_type and not negative, f"{op} has the wrong data")
    require(op != "forall" or data <= MAX_ARITY, f"a bound function takes at most {MAX_ARITY} arguments")
    if op == "lambda":
        sort = "1" if args[0].sort == "t" else str(int(args[0].sort) + 1)
    free = union([arg.free for arg in args] + [frozenset([(data, len(args))])] * (op == "var"))
    loose, depth, written = data + 1 if op == "bound" else 0, 0, op in WRITTEN_ONLY
    size = 1 + (data.height_bits() // 64 if op == "number" else 0)
    for arg in args:
        loose, depth = max(loose, arg.loose), max(depth, arg.depth)
        size, written = size + arg.size, written or arg.written
    require(depth < MAX_DEPTH and size <= MAX_SIZE, "the formula is too large, or nested too deeply")
    loose = max(0, loose - (op in _BINDERS))
    measures = {"free": free, "loose": loose, "depth": depth + 1, "size": size, "written": written}
    return {"op": op, "args": args, "data": data, "sort": sort or args[0].sort, **measures}


def union(sets: list[frozenset[Any]]) -> frozenset[Any]:
    """One of the sets itself where that will do, which saves memory."""
    spend(sum(map(len, sets)) // 4)
    largest = max(sets, key=len, default=frozenset())
    return largest if all(it is largest or it <= largest for it in sets) else largest.union(*sets)


def number(value: int | Fraction | fmpq | fmpz) -> Node:
    exact = fmpq(value.numerator, value.denominator) if isinstance(value, Fraction) else fmpq(value)
    return Node("number", (), exact)


def term(value: Operand) -> Node:
    return value if isinstance(value, Node) else number(value)


def make(op: str, *args: Operand) -> Node:
    return Node(op, tuple(map(term, args)))


def var(name: str, *args: Operand) -> Node:
    return Node("var", tuple(map(term, args)), name)


ZERO, ONE, PI, INF = number(0), number(1), Node("pi"), Node("inf")
TRUE, FALSE = Node("and"), Node("or")


def le(left: Operand, right: Operand) -> Node:
    return make("le", left, right)


def lt(left: Operand, right: Operand) -> Node:
    return make("lt", left, right)


def eq(left: Operand, right: Operand) -> Node:
    return make("eq", left, right)


def ne(left: Operand, right: Operand) -> Node:
    return negation(eq(left, right))


def integer(value: Operand) -> Node:
    return make("integer", value)


def implies(premise: Node, conclusion: Node) -> Node:
    return Node("implies", (premise, conclusion))


def negation(formula: Node) -> Node:
    return implies(formula, FALSE)


def in_range(index: Operand, low: Operand, high: Operand) -> Node:
    return make("and", integer(index), le(low, index), le(index, high))


def function(parameter: Node, body: Operand) -> Node:
    """parameter ↦ body."""
    require(parameter.op == "var" and not parameter.args, "a parameter must be a plain variable")
    return Node("lambda", (_closed_over((parameter.data, 0), term(body)),))


def total(index: Node, low: Operand, high: Operand, body: Operand) -> Node:
    return make("sum", low, high, function(index, body))


def forall(bound: Node | Symbol, body: Node) -> Node:
    """For every value of a variable, or for every function in place of a symbol."""
    name, arity = (bound.data, len(bound.args)) if isinstance(bound, Node) else bound
    return Node("forall", (_closed_over((name, arity), body),), arity)


def for_each(index: Node, low: Operand, high: Operand, body: Node) -> Node:
    return forall(index, implies(in_range(index, low, high), body))


def range_of(formula: Node) -> tuple[Node, Node] | None:
    """The two ends, if the formula is `for_each(index, low, high, …)`."""
    if formula.op != "forall" or formula.data or formula.args[0].op != "implies":
        return None
    bound, guard = opened(Node("forall", formula.args[0].args[:1], 0))
    if [it.op for it in (guard, *guard.args)] != ["and", "integer", "le", "le"]:
        return None
    low, high = guard.args[1].args[0], guard.args[2].args[1]
    return (low, high) if guard is in_range(symbol(*bound), low, high) and bound not in low.free | high.free else None


def fresh(*avoided: Node, stem: str = "k") -> Node:
    """A variable whose name is free in none of the trees."""
    taken = {name for node in avoided for name, _ in node.free}
    spend(len(taken))
    return var(next(name for serial in itertools.count() if (name := f"{stem}#{serial}") not in taken))


def symbol(name: str, arity: int) -> Node:
    """A function symbol as a function; with no arguments, the variable."""
    value = Node("var", tuple(Node("bound", (), index) for index in reversed(range(arity))), name)
    for _ in range(arity):
        value = Node("lambda", (value,))
    return value


def opened(binder: Node, *avoided: Node) -> tuple[Symbol, Node]:
    """A fresh symbol, and the binder's body at it."""
    name, arity = fresh(binder, *avoided).data, binder.data or 0
    return (name, arity), applied(binder, symbol(name, arity))


def applied(binder: Node, *values: Operand) -> Node:
    """A function at its arguments, or a universal formula at the values of its first variables."""
    for value in map(term, values):
        require(binder.op in _BINDERS, "there is no variable left to give a value")
        require(value.sort == str(binder.data or "t"), "the value is of the wrong sort")
        binder = _instantiated(binder.args[0], value)
    return binder


def substituted(node: Node, values: Mapping[Symbol, Node]) -> Node:
    """Put terms in place of variables and functions in place of function symbols, all at once."""
    require(not any(value.loose for value in values.values()), "a value holds a bound variable")

    def replace(node: Node, args: tuple[Node, ...], _: int) -> Node | None:
        value = values.get((node.data, len(args))) if node.op == "var" else None
        return None if value is None else _called(value, args)

    symbols = frozenset(values)
    return mapped(node, lambda node, _: node.free.isdisjoint(symbols), replace)


def subtrees(*roots: Node) -> Iterator[Node]:
    """Each distinct node once, from the top down and from left to right. Those under a binder may be `loose`."""
    seen, stack = set(), list(reversed(roots))
    while stack:
        if (node := stack.pop()) not in seen:
            seen.add(node)
            yield node
            stack += reversed(node.args)


def mapped(
    root: Node, untouched: Callable[[Node, int], bool], replace: Callable[[Node, tuple[Node, ...], int], Node | None]
) -> Node:
    """Rebuild from the leaves up. `replace` gets a node, its new arguments, and the number of binders above it."""
    done: dict[tuple[Node, int], Node] = {}

    def visit(node: Node, level: int) -> Node:
        if untouched(node, level):
            return node
        if (result := done.get((node, level))) is None:
            spend(len(node.args))
            inner = level + (node.op in _BINDERS)
            args = tuple([visit(arg, inner) for arg in node.args])
            result = done[node, level] = replace(node, args, level) or Node(node.op, args, node.data)
        return result

    return visit(root, 0)


def _closed_over(bound: Symbol, body: Node) -> Node:
    require(not body.loose, "the body holds a bound variable")

    def replace(node: Node, args: tuple[Node, ...], level: int) -> Node | None:
        return Node("bound", args, level) if node.op == "var" and (node.data, len(args)) == bound else None

    return mapped(body, lambda node, _: bound not in node.free, replace)


def _instantiated(body: Node, value: Node) -> Node:
    def replace(node: Node, args: tuple[Node, ...], level: int) -> Node | None:
        if node.op != "bound" or node.data < level:
            return None
        return _called(_lifted(value, level), args) if node.data == level else Node("bound", args, node.data - 1)

    return mapped(body, lambda node, level: node.loose <= level, replace)


def _lifted(value: Node, binders: int) -> Node:
    def replace(node: Node, args: tuple[Node, ...], level: int) -> Node | None:
        return Node("bound", args, node.data + binders) if node.op == "bound" and node.data >= level else None

    return mapped(value, lambda node, level: node.loose <= level, replace) if value.loose and binders else value


def _called(value: Node, args: tuple[Node, ...]) -> Node:
    require(value.sort == str(len(args) or "t"), "a symbol has the wrong number of arguments")
    return applied(value, *args)
