"""Terms and statements that only the kernel's trees can hold: sums of any length, function symbols, "for all"."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from verify.errors import InputError
from verify.exact.functions import variable
from verify.exact.terms import Compound, Junction, Operand, Statement, Term, as_term
from verify.exact.trees import tree
from verify.kernel import syntax
from verify.kernel.syntax import Node

_serial = itertools.count()


def built(build: Callable[..., Node], *parts: Operand) -> Term:
    """The term whose tree is `build` of the parts' trees."""
    return Term("tree", tuple(map(as_term, parts)), build)


def wrapped(node: Node) -> Term:
    return variable(node.data) if node.op == "var" and not node.args else built(lambda: node)


def stated(formula: Node) -> Statement:
    return Compound(lambda: formula, ())


def bound_variable() -> tuple[Node, Term]:
    """A variable that nothing else mentions, as a tree and as a term."""
    name = f"#{next(_serial)}"
    return syntax.var(name), variable(name)


def function_tree(function: Callable[..., Operand] | Node, arity: int) -> Node:
    """A Python function of so many terms, as the kernel's."""
    if isinstance(function, Node):
        return function
    parameters = [bound_variable() for _ in range(arity)]
    result = tree(as_term(function(*(parameter for _, parameter in parameters))))
    for parameter, _ in reversed(parameters):
        result = syntax.function(parameter, result)
    return result


def conjunction(statements: Statement | Iterable[Statement]) -> Statement:
    return statements if isinstance(statements, Statement) else Junction("and", tuple(statements))


@dataclass(frozen=True, eq=False)
class Indices:
    """The integers from `low` to `high`, which stand for a finite set."""

    low: Term
    high: Term

    @property
    def size(self) -> Term:
        return self.high if self.low.exact == 1 else self.high - self.low + 1

    def sum(self, summand: Callable[[Term], Operand]) -> Term:
        index, parameter = bound_variable()
        return built(partial(syntax.total, index), self.low, self.high, summand(parameter))

    def all(self, statement: Callable[[Term], Statement | Iterable[Statement]]) -> Statement:
        index, parameter = bound_variable()
        return Compound(partial(syntax.for_each, index), (self.low, self.high, conjunction(statement(parameter))))

    def any(self, statement: Callable[[Term], Statement]) -> Statement:
        return ~self.all(lambda index: ~statement(index))

    def has(self, index: Operand) -> Statement:
        return Compound(syntax.in_range, (as_term(index), self.low, self.high))

    def __len__(self) -> int:
        raise InputError("a set of any size has no length and cannot be listed; use its .size, .sum and .all")

    __iter__ = __len__


def indices(low: Operand, high: Operand) -> Indices:
    """The integers from `low` to `high`, to take a `.sum` over or to say what holds for `.all`."""
    return Indices(as_term(low), as_term(high))


@dataclass(frozen=True, eq=False)
class Function:
    """A function symbol. It is called with terms: `p(s)`, `W(s, a)`, `f(r)`. `over` lists the sets of its indices."""

    name: str
    arity: int
    over: Sequence[Indices] = ()

    def __call__(self, *arguments: Operand) -> Term:
        if len(arguments) != self.arity:
            raise InputError(f"{self.name} takes {self.arity} argument{'s' * (self.arity != 1)}")
        return built(partial(syntax.var, self.name), *arguments)

    @property
    def indices(self) -> Indices:
        """The set of its last index."""
        return self.over[-1]

    def __len__(self) -> int:
        raise InputError(f"{self.name} is of any size, so it cannot be listed; use {self.name}.indices.sum and .all")

    __iter__ = __len__


def for_all(statement: Callable[..., Statement | Iterable[Statement]], *, arity: int = 0) -> Statement:
    """For every real number; or with an `arity`, for every function of so many numbers."""
    bound, parameter = bound_variable()
    body = conjunction(statement(Function(bound.data, arity) if arity else parameter))
    return Compound(partial(syntax.forall, (bound.data, arity)), (body,))


def implies(premise: Statement | Iterable[Statement], conclusion: Statement | Iterable[Statement]) -> Statement:
    """The conclusion need only be defined where the premise holds."""
    return Compound(syntax.implies, (conjunction(premise), conjunction(conclusion)))


def is_integer(value: Operand) -> Statement:
    return Compound(syntax.integer, (as_term(value),))


def notation(build: Callable[..., Node], *arguments: Any) -> Term:
    """One of the statement language's notations, such as KL. A Python function among the arguments is a vector."""
    return wrapped(build(*(function_tree(it, 1) if callable(it) else tree(as_term(it)) for it in arguments)))
