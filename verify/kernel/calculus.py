"""The rules of differentiation, each with the condition under which it holds at a point."""

from verify.kernel.connectives import all_of, chosen, compared, nonzero, opposite, throughout, when
from verify.kernel.guards import spend
from verify.kernel.syntax import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Node,
    Symbol,
    eq,
    fresh,
    function,
    implies,
    make,
    number,
    opened,
    range_of,
    substituted,
    symbol,
    total,
    var,
)


def derivative(formula: Node, at: Node) -> Node:
    """If the conditions hold, the function is differentiable at the point, and its slope is the one calculated."""
    moving, body = opened(formula, at)
    slope, smooth = (substituted(part, {moving: at}) for part in Slopes(moving).of(body))
    return implies(smooth, make("and", make("differentiable", formula, at), eq(make("slope", formula, at), slope)))


class Slopes:
    """Derivatives in one variable."""

    def __init__(self, moving: Symbol) -> None:
        self._moving = moving
        self._known: dict[Node, tuple[Node, Node]] = {}
        self._steady: dict[Node, Node] = {}

    def of(self, node: Node) -> tuple[Node, Node]:
        """A term's derivative, and a condition under which it has that derivative."""
        if self._moving not in node.free:
            return ZERO, TRUE
        if node not in self._known:
            self._known[node] = self._differentiated(node)
        return self._known[node]

    def steady(self, formula: Node) -> Node:
        """A condition under which the formula keeps its truth near the point."""
        if self._moving not in formula.free:
            return TRUE
        if formula not in self._steady:
            self._steady[formula] = self._steadied(formula)
        return self._steady[formula]

    def _steadied(self, formula: Node) -> Node:
        if formula.op in ("le", "lt", "eq"):
            return all_of(*(self.of(side)[1] for side in formula.args), opposite(compared("eq", *formula.args)))
        if formula.op == "forall" and (ends := range_of(formula)) and self._moving not in ends[0].free | ends[1].free:
            (name, _), body = opened(formula)
            return throughout(var(name), *ends, self.steady(body.args[1]))
        if formula.op not in ("and", "or", "implies"):
            return FALSE
        condition = TRUE
        for part in reversed(formula.args):  # the later parts matter only if this one does not settle it
            condition = all_of(self.steady(part), when(opposite(part) if formula.op == "or" else part, condition))
        return condition

    def _differentiated(self, node: Node) -> tuple[Node, Node]:
        if node is symbol(*self._moving):
            return ONE, TRUE
        if node.op == "if":
            test, then, otherwise = node.args
            slope, smooth = (chosen(test, a, b) for a, b in zip(self.of(then), self.of(otherwise), strict=True))
            return slope, all_of(self.steady(test), smooth)
        if node.op == "sum":
            low, high, summand = node.args
            (name, _), body = opened(summand, node)
            slope, smooth = self.of(body)
            fixed_range = FALSE if self._moving in low.free | high.free else TRUE
            return total(var(name), low, high, slope), all_of(fixed_range, throughout(var(name), low, high, smooth))
        moving = [index for index, arg in enumerate(node.args) if self._moving in arg.free]
        if node.op in ("var", "slope") and (len(moving) > 1 or node.args[moving[0]].sort != "t"):
            return ZERO, FALSE
        terms, conditions = [], []
        for index in moving:
            (inner, smooth), (outer, domain) = self.of(node.args[index]), _partial(node, index)
            terms.append(outer if inner is ONE else inner if outer is ONE else outer * inner)
            conditions += [smooth, domain]
        return make("add", *terms) if len(terms) > 1 else terms[0], all_of(*conditions)


def _partial(node: Node, index: int) -> tuple[Node, Node]:
    """The partial derivative in one argument, and a condition under which the chain rule holds for it."""
    spend(len(node.args) // 100)
    x, others = node.args[index], node.args[:index] + node.args[index + 1 :]
    match node.op, index:
        case "add", _:
            return ONE, TRUE
        case "neg", _:
            return number(-1), TRUE
        case "mul", _:
            return make("mul", *others) if len(others) > 1 else others[0], TRUE
        case "div", 0:
            return 1 / others[0], nonzero(others[0])
        case "div", 1:
            return -(others[0] / x**2), nonzero(x)
        case "pow", 0 if others[0].op == "number" and others[0].data.q == 1:
            return others[0] * x ** (others[0].data - 1), TRUE if others[0].data > 0 else nonzero(x)
        case "pow", 0:
            return others[0] * node / x, compared("lt", 0, x)
        case "pow", 1:
            return node * make("log", others[0]), compared("lt", 0, others[0])
        case "exp", _:
            return node, TRUE
        case "log", _:
            return 1 / x, compared("lt", 0, x)
        case "sin", _:
            return make("cos", x), TRUE
        case "cos", _:
            return -make("sin", x), TRUE
        case "atan", _:
            return 1 / (1 + x**2), TRUE
        case "lambertw", _:
            return node / (x * (1 + node)), compared("lt", 0, x)
        case "abs", _:
            return chosen(compared("lt", 0, x), ONE, number(-1)), nonzero(x)
        case "min" | "max", _:
            wins = compared("lt", x, others[0]) if node.op == "min" else compared("lt", others[0], x)
            return chosen(wins, ONE, ZERO), opposite(compared("eq", *node.args))
        case "var" | "slope", _:
            parameter = fresh(node)
            section = function(parameter, Node(node.op, (*others[:index], parameter, *others[index:]), node.data))
            return make("slope", section, x), make("differentiable", section, x)
    return ZERO, FALSE
