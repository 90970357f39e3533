"""The goal as it was written, before the normal form took its logarithms and roots apart."""

from collections.abc import Callable, Iterator, Sequence

from verify.kernel.syntax import ONE, Node, fresh, subtrees
from verify.prover.core import logic
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import Quotient
from verify.prover.core.samples import is_leaf
from verify.prover.core.solving import depends, replaced

_MAX_SIZE = 3000


def terms(node: Node, factor: Node = ONE) -> Iterator[Node]:
    """Those of a sum. A factor is carried into an inner sum if it is a constant, or if only the sum has roots."""
    match node.op, node.args:
        case "add", parts:
            for part in parts:
                yield from terms(part, factor)
        case "neg", (inner,):
            yield from terms(inner, -factor)
        case "mul", (inner, outer) if _is_carried(outer, inner):
            yield from terms(inner, factor * outer)
        case "mul", (outer, inner) if _is_carried(outer, inner):
            yield from terms(inner, factor * outer)
        case "div", (inner, divisor) if _is_carried(divisor, inner):
            yield from terms(inner, factor / divisor)
        case _:
            yield factor * node


def _is_carried(outer: Node, inner: Node) -> bool:
    return inner.op == "add" and (not outer.free or (_has_root(inner) and not _has_root(outer)))


def _has_root(node: Node) -> bool:
    powers = (it for it in subtrees(node) if it.op == "pow" and it.free and it.args[1].op == "number")
    return any(it.args[1].data.q > 1 for it in powers)


def innermost_waves(formula: Node) -> list[Node]:
    """The sines and cosines of a term with variables, and with no such wave in it."""
    found = [it for it in subtrees(formula) if it.op in ("sin", "cos") and it.free and not it.loose]
    return [it for it in found if set(found).isdisjoint(subtrees(*it.args))]


def outermost(goal: Goal, wanted: Callable[[Node], bool], *, within_powers: bool = False) -> list[Node]:
    """The wanted subterms that are not inside one, nor inside the condition of an `if`."""
    found, pending, seen = [], list(goal.formula.args if goal.formula.size <= _MAX_SIZE else ()), set()
    while pending:
        if (node := pending.pop()) not in seen and node.free and node.sort == "t" and not is_leaf(node):
            seen.add(node)
            if wanted(node):
                found.append(node)
            elif node.op in ("add", "mul", "neg", "div", "if") or (within_powers and node.op == "pow"):
                pending += node.args
    return found


def linear_in(goal: Goal, terms: Sequence[Node]) -> tuple[Node, list[Node]] | None:
    """The rest and the weights, if right − left is a sum of multiples of the terms and a rest."""
    gap, holes = logic.gap(goal.formula), list[Node]()
    for term in terms:
        holes.append(fresh(goal.formula, *holes, stem="hole"))
        gap = replaced(gap, term, holes[-1])
    whole, weights = goal.context.normal(gap), []
    rest = whole.top
    for hole in holes:
        rest, *weight = rest.coefficients(hole) or [rest]
        if len(weight) > 1:
            return None
        weights.append(Quotient(weight[0] if weight else rest * 0, whole.bottom).node)
    remainder = Quotient(rest, whole.bottom).node
    return None if any(depends(it, hole) for it in (remainder, *weights) for hole in holes) else (remainder, weights)
