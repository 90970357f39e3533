"""The vocabulary in which terms are written."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

from flint import arb

from verify.exact.caveats import RoundedFloat
from verify.exact.numbers import extended, looks_rounded
from verify.exact.terms import Name, Operand, Relation, Statement, Term, as_term, refuse_rounded

PI = Term("pi")


def number(value: object) -> Term:
    """An exact constant: `number("1/3")`, `number(0.1)` or `number("inf")`. A term is returned as it is."""
    refuse_rounded(value)
    return measured(value)


def measured(value: object) -> Term:
    """As `number`, for a calculation: a rounded float is the decimal that it prints as, and only a claim refuses it."""
    if isinstance(value, Term):
        return value
    if hasattr(value, "term"):
        return value.term()
    caveats = frozenset([RoundedFloat(str(value))] if looks_rounded(value) else [])
    return Term("number", exact=extended(value), caveats=caveats)


def variable(name: str) -> Term:
    return Term("variable", data=name)


def computed(enclosure: Callable[[], arb]) -> Term:
    """A finite real number with no formula, such as a root. `enclosure()` holds it, at the working precision."""
    return Term("computed", data=enclosure)


def named(label: str, value: Operand, *arguments: Operand, latex: str | None = None) -> Term:
    """The same value, printed as `label` or `label(arguments)`, so that a statement reads as it does on paper."""
    return Term("named", (as_term(value),), Name(label, latex, tuple(map(as_term, arguments))))


def log(x: Operand) -> Term:
    """The natural logarithm."""
    return Term("log", (as_term(x),))


def exp(x: Operand) -> Term:
    return Term("exp", (as_term(x),))


def sqrt(x: Operand) -> Term:
    return as_term(x) ** Fraction(1, 2)


def lambertw(x: Operand) -> Term:
    """The principal branch of Lambert's W, for x ≥ 0."""
    return Term("lambertw", (as_term(x),))


def minimum(first: Operand, *rest: Operand) -> Term:
    return Term("min", tuple(map(as_term, (first, *rest))))


def maximum(first: Operand, *rest: Operand) -> Term:
    return Term("max", tuple(map(as_term, (first, *rest))))


def total(terms: Iterable[Operand]) -> Term:
    """The sum, as one term."""
    parts = tuple(map(as_term, terms))
    return Term("add", parts) if parts else number(0)


def cases(*branches: tuple[Statement, Callable[[], Operand]], otherwise: Callable[[], Operand]) -> Term:
    """The value of the first branch whose condition holds. Values are callables, as the others may be undefined."""
    conditions: list[Statement] = []
    values: list[Term] = []
    for condition, value in branches:
        if not all(side.closed for side in condition.terms()):
            conditions.append(condition)
            values.append(as_term(value()))
        elif condition:
            otherwise = value
            break
    last = as_term(otherwise())
    return Term("cases", (*values, last), tuple(conditions)) if conditions else last


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """Put terms in place of variables. Raises `Undefined` if the result has no value."""
    done: dict[int, Term] = {}

    def in_relation(relation: Relation) -> Relation:
        return Relation(visit(relation.left), relation.op, visit(relation.right))

    def rebuilt(node: Term) -> Term:
        if node.op == "variable":
            return values.get(node.data, node)
        if node.op == "named":
            name = Name(node.data.text, node.data.latex, tuple(map(visit, node.data.arguments)))
            return Term("named", (visit(node.args[0]),), name, caveats=node.caveats)
        if node.op == "cases":
            *thunks, last = ((lambda arg=arg: visit(arg)) for arg in node.args)
            return cases(*zip((test.map(in_relation) for test in node.data), thunks, strict=True), otherwise=last)
        return Term(node.op, tuple(map(visit, node.args)), node.data)

    def visit(node: Term) -> Term:
        if id(node) not in done:
            done[id(node)] = node if node.closed else rebuilt(node)
        return done[id(node)]

    return visit(term)


def substitute_in(statement: Statement, values: Mapping[str, Term]) -> Statement:
    return statement.map(lambda it: Relation(substitute(it.left, values), it.op, substitute(it.right, values)))
