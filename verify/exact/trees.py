"""Between terms and the kernel's written trees."""

import functools
from collections.abc import Callable, Iterator

from verify.errors import InputError, Undecided, Undefined
from verify.exact import functions
from verify.exact.terms import Compound, Junction, Name, Relation, Statement, Term
from verify.kernel.syntax import FALSE, INF, Node, Rejected, function, make, number, var
from verify.notation.definitions import label_of, named, provided, strict_in
from verify.notation.literals import quoted
from verify.notation.printing import text
from verify.notation.shapes import fraction, joined

# The label of a derivative, whose arguments are the formula, its variable and the point.
DERIVATIVE = "#derivative"

_RELATIONS = {"==": "eq", "!=": "ne", "<=": "le", "<": "lt", ">=": "ge", ">": "gt"}
_SIGNS = {op: sign for sign, op in _RELATIONS.items()}


class NoFormula(Undecided):
    """A term rests on a computed value, which is known only by its enclosures, and so has no tree."""


class NoTerm(InputError):
    """A tree holds something that a term cannot, such as a sine or a sum."""


def tree(item: Term | Statement) -> Node:
    """The written tree, which is defined exactly where the term and every argument of a name in it are."""
    try:
        return Translation().of(item)
    except Rejected as error:
        raise InputError(str(error)) from None


class Translation:
    """From terms to trees, without recursion: a term built in a loop can be very deep."""

    def __init__(self) -> None:
        self._trees: dict[int, Node] = {}

    def of(self, item: Term | Statement) -> Node:
        stack: list[tuple[Term | Statement, list[Term | Statement] | None]] = [(item, None)]
        while stack:
            current, parts = stack.pop()
            if parts is not None:
                self._trees[id(current)] = self.built(current, [self._trees[id(part)] for part in parts])
            elif id(current) not in self._trees:
                parts = self.parts(current)
                stack += [(current, parts), *((part, None) for part in reversed(parts))]
        return self._trees[id(item)]

    def parts(self, item: Term | Statement) -> list[Term | Statement]:
        if isinstance(item, Relation):
            return [item.left, item.right]
        if isinstance(item, (Junction, Compound)):
            return list(item.parts)
        assert isinstance(item, Term)
        if item.op == "named":
            return [*item.args, *item.data.arguments]
        if item.op == "cases":
            return [*(part for row in zip(item.data, item.args, strict=False) for part in row), item.args[-1]]
        return list(_operands(item) if item.op in ("add", "mul") else item.args)

    def built(self, item: Term | Statement, parts: list[Node]) -> Node:
        if isinstance(item, Relation):
            return make(_RELATIONS[item.op], *parts)
        if isinstance(item, Compound):
            return item.build(*parts)
        assert isinstance(item, (Term, Junction))
        match item:
            case Term(op="tree"):
                return item.data(*parts)
            case Term(op="number", exact=exact) if exact is not None:
                return (INF if exact > 0 else -INF) if isinstance(exact, float) else number(exact)
            case Term(op="variable"):
                return var(item.data)
            case Term(op="computed"):
                raise NoFormula("a value is known only by its enclosures, and has no formula")
            case Term(op="named"):
                return self.named(item, *parts)
        if item.op in ("and", "or", "min", "max"):
            return joined(item.op, parts)
        return parts[0] if item.op == "add" and len(parts) == 1 else make(item.op, *parts)

    def named(self, item: Term, expansion: Node, *arguments: Node) -> Node:
        name: Name = item.data
        if name.text == DERIVATIVE:
            formula, moving, point = arguments
            slope = make("derivative", function(moving, formula), point)
            # A substitution passes over a closed term, and leaves the variables in its arguments.
            return expansion if item.closed and slope.free else slope
        pending = [node for node, it in zip(arguments, name.arguments, strict=True) if not it.closed]
        if not name.text:
            guards = [make("gt" if guard.op == "log" else "ge", guard.args[0], 0) for guard in pending]
            return provided(expansion, *guards) if guards else expansion
        return named(name.text, strict_in(expansion, *pending), *arguments, latex=name.latex)


def _operands(root: Term) -> Iterator[Term]:
    """A chain such as ((a + b) + c) + d, flattened. A link that is used twice is kept, so that sharing survives."""
    stack, seen = list(reversed(root.args)), set()
    while stack:
        part = stack.pop()
        if part.op == root.op and id(part) not in seen:
            seen.add(id(part))
            stack += reversed(part.args)
        else:
            yield part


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
