"""Building formulas with the obvious left out, so that 1/2 brings no side condition. Each is classically the same."""

import operator
from collections.abc import Iterable

from verify.kernel.guards import spend
from verify.kernel.syntax import FALSE, TRUE, Node, Operand, Symbol, forall, implies, in_range, make, negation

COMPARISONS = {"le": operator.le, "lt": operator.lt, "eq": operator.eq}


def compared(op: str, left: Operand, right: Operand) -> Node:
    formula = make(op, left, right)
    if all(side.op == "number" for side in formula.args):
        return TRUE if COMPARISONS[op](*(side.data for side in formula.args)) else FALSE
    return formula


def whole(value: Node) -> Node:
    if value.op == "number":
        return TRUE if value.data.q == 1 else FALSE
    return make("integer", value)


def nonzero(value: Node) -> Node:
    return opposite(compared("eq", value, 0))


def all_of(*formulas: Node) -> Node:
    return _joined("and", formulas, absorbing=FALSE)


def any_of(*formulas: Node) -> Node:
    return _joined("or", formulas, absorbing=TRUE)


def _joined(op: str, formulas: Iterable[Node], absorbing: Node) -> Node:
    groups = [it.args if it.op == op else (it,) for it in formulas]
    spend(sum(map(len, groups)))
    parts = tuple(dict.fromkeys(part for group in groups for part in group))
    return absorbing if absorbing in parts else parts[0] if len(parts) == 1 else Node(op, parts)


def opposite(formula: Node) -> Node:
    if formula.op == "implies" and formula.args[1] is FALSE:
        return formula.args[0]
    return FALSE if formula is TRUE else TRUE if formula is FALSE else negation(formula)


def when(premise: Node, conclusion: Node) -> Node:
    if premise is FALSE or conclusion is TRUE or premise is conclusion:
        return TRUE
    return conclusion if premise is TRUE else opposite(premise) if conclusion is FALSE else implies(premise, conclusion)


def always(bound: Symbol, formula: Node) -> Node:
    return TRUE if formula is TRUE else forall(bound, formula)


def throughout(index: Node, low: Node, high: Node, formula: Node) -> Node:
    """The formula holds at each integer from low to high."""
    return TRUE if formula is TRUE else forall(index, implies(in_range(index, low, high), formula))


def chosen(condition: Node, then: Node, otherwise: Node) -> Node:
    """One of two terms, or one of two formulas."""
    if condition is TRUE or condition is FALSE or then is otherwise:
        return otherwise if condition is FALSE else then
    if then.sort == "t":
        return make("if", condition, then, otherwise)
    return all_of(when(condition, then), when(opposite(condition), otherwise))
