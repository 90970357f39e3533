"""The tangent-line trick, for a sum of terms in one variable each, under a constraint Σ g(x) = c.

Each term is above a line in g(x), and the constraint adds the lines up. A product of the variables is a sum of their
logarithms. With no constraint, the variables' shares of their total add up to 1.
"""

from collections.abc import Iterator
from typing import NamedTuple

from verify.kernel.syntax import ONE, ZERO, Node, le, make, number
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, solving
from verify.prover.core.context import Context
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import sum_of
from verify.prover.core.samples import Sample, leaves
from verify.prover.core.solving import replaced, slope_of
from verify.prover.methods.analysis import unwrapping, written
from verify.prover.methods.analysis.substitution import for_the_term, plain_signs

_MIN_VARIABLES, _MAX_VARIABLES = 3, 12
_MAX_SIZE = 2000


class Constraint(NamedTuple):
    """In terms of one variable u, which stands for each of the `values` in turn."""

    values: dict[Node, Node]
    summand: Node
    balanced: Node  # it vanishes where every value is u
    alone: Node | None  # it vanishes where one value is u and the others are 0


def by_tangent_lines(goal: Goal) -> Theorem | None:
    if not goal.is_inequality or goal.formula.size > _MAX_SIZE:
        return None
    variables = leaves(goal.formula)
    if not _MIN_VARIABLES <= len(variables) <= _MAX_VARIABLES or any(it.op != "var" or it.args for it in variables):
        return None
    parts = list(written.terms(logic.gap(goal.formula)))
    if sum(bool(it.free) for it in parts) < len(variables) and any(it.op == "log" for it in goal.formula.args):
        parts = list(written.terms(goal.context.normal(logic.gap(goal.formula)).node))
    terms, constant = [it for it in parts if it.free], sum_of(it for it in parts if not it.free)
    if len(terms) < len(variables):
        return None
    u = goal.context.fresh(goal.formula, stem="u")
    for constraint in _constraints(goal.context, variables, u):
        if (curves := _separated(goal.context, terms, constraint, u)) is None:
            continue
        for touching in _contacts(goal.context, constraint, u):
            with goal.context.search.share(0.8):
                if found := _added_up(goal, constant, curves, constraint, u, touching):
                    return found
    return None


def _with_all(node: Node, variables: list[Node], value: Node) -> Node:
    for variable in variables:
        node = replaced(node, variable, value)
    return node


def _constraints(context: Context, variables: list[Node], u: Node) -> Iterator[Constraint]:
    free, themselves = context.only([]), {it: it for it in variables}
    stated = [logic.gap(it) for it in context.known if it.op in ("eq", "le", "lt") and leaves(it) == variables]
    for gap in stated:
        terms = [it for it in written.terms(gap) if it.free]
        balanced, polynomial = _with_all(gap, variables, u), free.normal(gap).top
        if all(len(leaves(it)) == 1 for it in terms):
            summand = replaced(sum_of(it for it in terms if leaves(it) == variables[:1]), variables[0], u)
            alone = _with_all(replaced(gap, variables[0], u), variables, ZERO)
            yield Constraint(themselves, summand, balanced, alone)
        elif len(polynomial) == 2 and () in polynomial.terms:
            yield Constraint(themselves, make("log", u), balanced, None)
    if not stated and context.sign(total := sum_of(variables)).strict:
        yield Constraint({it: it / total for it in variables}, u, len(variables) * u - 1, 1 - u)


def _separated(context: Context, terms: list[Node], constraint: Constraint, u: Node) -> dict[Node, Node] | None:
    """For each variable, the terms that depend on its value alone, in u."""
    curves: dict[Node, list[Node]] = {it: [] for it in constraint.values}
    for term in terms:
        if (found := next(_as_curve(context, term, constraint, u), None)) is None:
            return None
        curves[found[0]].append(found[1])
    return {it: sum_of(parts) for it, parts in curves.items()} if all(curves.values()) else None


def _as_curve(context: Context, term: Node, constraint: Constraint, u: Node) -> Iterator[tuple[Node, Node]]:
    """Under a + b + c = 1, the term a/(b + c) depends on a alone. So the others may share what is left evenly."""
    variables, held = list(constraint.values), leaves(term)
    if len(held) == 1 and constraint.values[held[0]] is held[0]:
        yield held[0], replaced(term, held[0], u)
    elif constraint.alone is not None and context.normal(slope_of(constraint.summand, u)).value:
        for total in solving.zeros(context, constraint.alone, u):
            for variable, value in constraint.values.items():
                context.search.spend(2)
                curve = _with_all(replaced(term, variable, u), variables, (total - u) / (len(variables) - 1))
                if context.normal(term - replaced(curve, u, value)).value == 0:
                    yield variable, curve


def _contacts(context: Context, constraint: Constraint, u: Node) -> Iterator[tuple[Node, Node]]:
    """Where a line may meet the curves: twice where all the values are equal, or else at 0 and at the far end."""
    positive = context.only([]).assuming(le(0, u))

    def positive_zeros(node: Node) -> list[Node]:
        found = [*solving.zeros(positive, node, u), *[ONE] * (positive.normal(replaced(node, u, ONE)).value == 0)]
        return [it for it in dict.fromkeys(found) if not it.free and Sample({}).at(it) > 0][:1]

    yield from ((level, level) for level in positive_zeros(constraint.balanced))
    if constraint.alone is not None:
        yield from ((number(0), end) for end in positive_zeros(constraint.alone))


def _line(context: Context, curve: Node, summand: Node, u: Node, touching: tuple[Node, Node]) -> Node | None:
    first, second = touching
    if first is second:
        rise, run = (replaced(slope_of(it, u), u, first) for it in (curve, summand))
    else:
        rise, run = (replaced(it, u, second) - replaced(it, u, first) for it in (curve, summand))
    if not Sample({}).at(rise / run).is_finite():
        return None
    height, slope = (context.normal(it).node for it in (replaced(curve, u, first), rise / run))
    return height + slope * (summand - replaced(summand, u, first))


def _added_up(
    goal: Goal, constant: Node, curves: dict[Node, Node], constraint: Constraint, u: Node, touching: tuple[Node, Node]
) -> Theorem | None:
    context = goal.context
    lines = {it: _line(context, curve, constraint.summand, u, touching) for it, curve in curves.items()}
    lower = {it: line for it, line in lines.items() if line is not None}
    if len(lower) < len(curves):
        return None
    rest = sum_of([constant, *(replaced(lower[it], u, value) for it, value in constraint.values.items())])
    if (enough := _from_the_constraint(goal, Node(goal.formula.op, (ZERO, rest)))) is None:
        return None
    bounds = []
    for variable, value in constraint.values.items():
        own = [it for it in context.known if it.op in ("le", "lt") and leaves(it) == [value]]
        limits = [u, *(replaced(logic.gap(it), value, u) for it in own), *filter(None, [constraint.alone])]
        facts = list(plain_signs(context, u, value, limits))
        alone = context.only(logic.assume(formula) for formula, _ in facts)
        if (bound := goal.prove(le(lower[variable], curves[variable]), alone)) is None:
            return None
        bounds.append(for_the_term(u, value, bound, facts))
    return context.conclude(goal.formula, Evidence.sum(map(Evidence.of, [enough, *bounds])))


def _from_the_constraint(goal: Goal, formula: Node) -> Theorem | None:
    return goal.context.check(formula) or unwrapping.by_exponentials(Goal(goal.context, formula, goal.depth))
