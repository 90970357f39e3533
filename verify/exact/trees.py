"""Between terms and the kernel's written trees."""

import functools
from collections.abc import Callable

from verify.errors import InputError, Undefined
from verify.exact import functions
from verify.exact.terms import Junction, Relation, Statement, Term
from verify.exact.translation import RELATIONS, Translation
from verify.kernel.syntax import FALSE, Node, Rejected
from verify.notation.definitions import label_of
from verify.notation.literals import quoted
from verify.notation.printing import text
from verify.notation.shapes import fraction

_SIGNS = {op: sign for sign, op in RELATIONS.items()}


class NoTerm(InputError):
    """A tree holds something that a term cannot, such as a sine or a sum."""


def tree(item: Term | Statement) -> Node:
    """The written tree, which is defined exactly where the term and every argument of a name in it are."""
    try:
        return Translation().of(item)
    except Rejected as error:
        raise InputError(str(error)) from None


def term(node: Node, check: Callable[[Term], None] | None = None) -> Term:
    """The term for a tree. Raises `NoTerm` if there is none, and `Undefined` if a closed part has no value.

    `check` sees each part before anything is built on it.
    """
    return _terms(check)(node)


def statement(formula: Node, check: Callable[[Term], None] | None = None) -> Statement:
    """The same for relations joined by `and` and `or`."""
    return _statement(formula, _terms(check))


def _terms(check: Callable[[Term], None] | None) -> Callable[[Node], Term]:
    @functools.cache
    def visit(node: Node) -> Term:
        built = _term(node, visit)
        if check:
            check(built)
        return built

    return visit


def _term(node: Node, visit: Callable[[Node], Term]) -> Term:
    match node.op, node.args:
        case "number", _:
            return functions.number(fraction(node))
        case "pi", _:
            return functions.PI
        case "inf", _:
            return functions.number("inf")
        case "var", ():
            return functions.variable(node.data)
        case "mul", factors:
            return functools.reduce(Term.__mul__, map(visit, factors))
        case "add" | "neg" | "div" | "pow" | "log" | "exp" | "abs" | "min" | "max" | "lambertw", args:
            return Term(node.op, tuple(map(visit, args)))
        case "named", (expansion, *arguments):
            label, latex = label_of(node)
            return functions.named(label, visit(expansion), *map(visit, arguments), latex=latex)
        case "if" | "cases", (*rows, last):
            tests = (_statement(test, visit) for test in rows[::2])
            values = (functools.partial(visit, it) for it in rows[1::2])
            return functions.cases(*zip(tests, values, strict=True), otherwise=functools.partial(visit, last))
        case "provided", (inner, condition):
            test = _statement(condition, visit)
            if all(side.closed for side in test.terms()):
                if not test:
                    raise Undefined(f"the value is undefined unless {test}")
                return visit(inner)
    raise NoTerm(f"{quoted(text(node))} may stand in a statement, but not in a formula such as this")


def _statement(formula: Node, visit: Callable[[Node], Term]) -> Statement:
    match formula.op, formula.args:
        case op, (left, right) if op in _SIGNS:
            return Relation(visit(left), _SIGNS[op], visit(right))
        case "and" | "or", parts if parts:
            return Junction(formula.op, tuple(_statement(part, visit) for part in parts))
        case "implies", (premise, conclusion) if conclusion is FALSE:
            return ~_statement(premise, visit)
    raise NoTerm(f"{quoted(text(formula))} is not a relation between numbers")
