"""The values of terms, and the truth of statements, on one cell. Every side condition is taken from the term."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from verify.errors import Undecided, Undefined
from verify.exact.terms import HOLDS_AT, Junction, Relation, Statement, Term
from verify.prover.cells import elementary
from verify.prover.cells.formulas import Formula, add_up
from verify.prover.cells.model import Cell, Fact, Split, Value
from verify.prover.cells.polynomials import CONSTANT_LEVEL

_ZERO = Formula.of(0)


class Reading:
    """Infinities follow the rules of closed terms. `Undefined` means undefined on the whole cell."""

    def __init__(self, cell: Cell, wider: "Reading | None" = None) -> None:
        """What was read on a `wider` cell with the same free variables stays true on this one."""
        self.cell = cell
        self.levels = {level.name: level for level in cell.chain()}
        self.values: dict[int, Value] = dict(wider.values) if wider else {}
        self.facts: list[Fact] = list(wider.facts) if wider else []
        self.signs: dict[Relation, set[int]] = {}  # those that left − right may have

    def require_defined(self, statement: Statement) -> None:
        for side in statement.terms():
            self.value(side)

    def require_side_conditions(self, statement: Statement) -> None:
        """As `require_defined`, but what is defined everywhere, such as a polynomial, is not multiplied out."""
        pending, seen = statement.terms(), set[int]()
        if any(node.infinite for side in pending for node in side.nodes()):
            self.require_defined(statement)
            return
        while pending:
            if (node := pending.pop()).closed or id(node) in seen:
                continue
            seen.add(id(node))
            if _is_total(node):
                pending += reversed(node.args)
            else:
                self.value(node)

    def holds(self, statement: Statement) -> bool:
        self.require_defined(statement)
        if isinstance(statement, Junction):
            return self._junction(statement)
        assert isinstance(statement, Relation)
        difference, allowed = self.difference(statement), HOLDS_AT[statement.op]
        if statement.op not in ("==", "!=") and isinstance(difference, Formula):
            weak = self.cell.weak_sign(difference)
            if (weak in allowed) == (0 in allowed):
                touches = any(power > 0 and power % 2 == 0 for _, power in difference.factors)
                self.signs[statement] = {weak, 0} if touches else {weak}
                return weak in allowed
        self.signs[statement] = {self.cell.sign(difference)}
        return self.signs[statement] <= allowed

    def _junction(self, junction: Junction) -> bool:
        decisive, obstacles = junction.op == "or", list[Exception]()
        for part in junction.parts:
            try:
                if self.holds(part) == decisive:
                    return decisive
            except (Split, Undecided) as obstacle:
                obstacles.append(obstacle)
        if obstacles:
            raise min(obstacles, key=_difficulty)
        return not decisive

    def difference(self, relation: Relation) -> Value:
        left, right = self.value(relation.left), self.value(relation.right)
        return _ZERO if isinstance(left, float) and left == right else _sum([left, -right])

    def value(self, term: Term) -> Value:
        if id(term) not in self.values:
            self.cell.workspace.budget.spend()
            self.values[id(term)] = self._node(term)
        return self.values[id(term)]

    def _node(self, node: Term) -> Value:
        cell = self.cell
        if node.exact is not None:
            return node.exact if isinstance(node.exact, float) else Formula.of(node.exact)
        match node.op:
            case "variable":
                level = self.levels[node.data]
                return elementary.resolved(Formula.of(level.variable), level)
            case "pi" | "computed":
                return Formula.of(cell.workspace.leaf("pi" if node.op == "pi" else id(node), node))
            case "cases":
                for test in node.data:
                    self.require_defined(test)
                return self.value(node.args[next((i for i, test in enumerate(node.data) if self.holds(test)), -1)])
        args = [self.value(arg) for arg in node.args]
        match node.op, *args:
            case "named" | "add", *_:
                return _sum(args)
            case "neg", _:
                return -args[0]
            case "abs", Formula() as value:
                return value * cell.weak_sign(value)
            case "min" | "max", *_:
                return reduce(lambda a, b: a if self._at_least(a, b) == (node.op == "max") else b, args)
            case "mul", Formula() as left, Formula() as right:
                return left * right
            case "div", Formula() as top, Formula() as bottom:
                return elementary.divide(top, bottom, cell)
            case "pow", Formula() as base, Formula() as exponent:
                return self._power(base, exponent)
            case "log" | "exp" | "lambertw", Formula() as value:
                return getattr(elementary, node.op)(value, cell)
        return self._with_infinity(node.op, args)

    def _at_least(self, first: Value, second: Value) -> bool:
        """True if first ≥ second throughout, and False if first ≤ second."""
        if isinstance(first, float) or isinstance(second, float):
            return first == math.inf or second == -math.inf
        return self.cell.weak_sign(first - second) >= 0

    def _power(self, base: Formula, exponent: Formula) -> Formula:
        cell = self.cell
        if isinstance(exponent.rational, Fraction):
            return elementary.power(base, exponent.rational, cell)
        if cell.sign(base) < 0:
            raise Undecided("a negative number has a power only if the exponent is plainly a whole number")
        if cell.sign(base):
            return elementary.exp(exponent * elementary.log(base, cell), cell)
        return elementary.power(_ZERO, Fraction(cell.sign(exponent)), cell)

    def _with_infinity(self, op: str, args: Sequence[Value]) -> Value:
        if op == "div" and isinstance(args[0], Formula):
            return _ZERO
        # One operand is infinite, so the result depends only on the sign of the other.
        stand_ins = (arg if isinstance(arg, float) else Fraction(self.cell.sign(arg)) for arg in args)
        result = Term(op, tuple(Term("number", exact=value) for value in stand_ins)).exact
        assert result is not None
        return result if isinstance(result, float) else Formula.of(result)


def _is_total(node: Term) -> bool:
    """Whether it has a value wherever its arguments have finite ones."""
    if node.op == "pow":
        exponent = node.args[1].exact
        return isinstance(exponent, Fraction) and exponent.denominator == 1 and exponent >= 0
    if node.op == "div":
        return bool(node.args[1].exact)
    return node.op in ("variable", "named", "add", "neg", "mul", "exp", "abs", "min", "max")


def _difficulty(obstacle: Exception) -> float:
    """A cut with few roots and logarithms leaves the plainest cells."""
    if not isinstance(obstacle, Split):
        return math.inf
    return sum(atom.term is None and atom.level != CONSTANT_LEVEL for atom in obstacle.cut.closure())


def _sum(values: Sequence[Value]) -> Value:
    infinities = {value for value in values if isinstance(value, float)}
    if len(infinities) > 1:
        raise Undefined("∞ − ∞ is undefined")
    return infinities.pop() if infinities else add_up(value for value in values if isinstance(value, Formula))
