"""Solving an inequality for one of its terms, by undoing the logarithms, exponentials and powers around it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TypeAlias

from flint import fmpq

from verify.kernel.syntax import FALSE, Node, le, lt, make
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, solving
from verify.prover.core.context import Context
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import Polynomial, power_of
from verify.prover.methods.analysis.forms import grouped
from verify.prover.methods.splitting import from_denial
from verify.prover.methods.sums.cells import is_refuted
from verify.prover.methods.sums.naming import within

# It returns a theorem of the goal's very formula.
Continuation: TypeAlias = Callable[[Goal], Theorem | None]


def provided(goal: Goal, conditions: Sequence[Node], then: Continuation) -> Theorem | None:
    """Go on where the conditions hold. Then each is proved, or else the goal is proved where it fails."""
    context = goal.context
    if context.contradiction:
        return context.check(goal.formula)
    if not conditions:
        return then(goal)
    condition, *rest = conditions
    if context.check(condition):
        return provided(goal, rest, then)
    if context.absurd(logic.assume(condition)):
        return None
    main = provided(within(goal, context.assuming(condition)), rest, then)
    if main is None or condition not in main.hypotheses:
        return main
    with context.search.share(0.5):
        if not is_refuted(context, condition) and (shown := goal.prove(condition)):
            return logic.apply(logic.discharge(condition, main), shown)
    return logic.by_cases(logic.dichotomy(condition), lambda it: main if it.conclusion is condition else goal.using(it))


def isolated(goal: Goal, leaf: Node, then: Continuation) -> Theorem | None:
    """`then` is given a goal of the form 0 ≤ ±leaf + the rest."""
    context, polynomial = goal.context, goal.polynomial
    atoms = solving.moving_atoms(polynomial, leaf)
    if not atoms or context.search.exhausted:
        return None
    if len(atoms) > 1:
        return _without_roots(goal, atoms, leaf, then)
    constant, *middle, top = polynomial.coefficients(atoms[0])
    if any(middle):
        return None
    sign = context.sign_of(top)
    if not sign.strict:
        direction = sign.direction or (1 if top.primitive[0] > 0 else -1)
        return provided(goal, [lt(0, (top * direction).node)], lambda it: isolated(it, leaf, then))
    level = context.normal(-constant.node / top.node).node
    sides = power_of(atoms[0], len(middle) + 1), level
    formula = make(goal.formula.op, *(sides[::-1] if sign.direction > 0 else sides))
    found = _undone(within(goal, context, formula), sides[0], level, leaf, then)
    return found and goal.by(Evidence.of(found) * sign * sign.direction)


def _without_roots(goal: Goal, atoms: list[Node], leaf: Node, then: Continuation) -> Theorem | None:
    """Two products that hold roots of the leaf are compared by their powers."""
    roots = [it.args[1].data.q for it in atoms if it.op == "pow" and it.args[1].op == "number"]
    groups = grouped(goal.polynomial, atoms)
    if not roots or len(groups) != 2 or any(it.op == "log" for it in atoms):
        return None
    parts = [(Polynomial.of_terms({monomial: fmpq(1)}) * it).node for monomial, it in groups.items()]
    larger, smaller = sorted(parts, key=lambda it: -goal.context.sign(it).direction)

    def raised(goal: Goal) -> Theorem | None:
        context, compared = goal.context, make(goal.formula.op, -smaller, larger)
        formula = make(compared.op, *(side ** int(roots[0]) for side in compared.args))
        if (found := isolated(within(goal, context, formula), leaf, then)) is None:
            return None
        nonnegative = context.check(le(0, larger))
        denied = nonnegative and _power_rises(int(roots[0]), nonnegative, logic.assume(logic.denial(compared)))
        absurd = denied and context.conclude(FALSE, Evidence.of(denied) + Evidence.of(found))
        return absurd and goal.by(Evidence.of(from_denial(compared, absurd)))

    return provided(goal, [le(0, larger)], raised)


def _undone(goal: Goal, outer: Node, level: Node, leaf: Node, then: Continuation) -> Theorem | None:
    """The goal compares `outer`, which holds the leaf, with the level."""
    if outer is leaf:
        return then(goal)
    if outer.op in ("exp", "log"):
        inverse: str | fmpq = "log" if outer.op == "exp" else "exp"
        conditions = [lt(0, level)] if outer.op == "exp" else [lt(0, outer.args[0])]
    elif outer.op == "pow" and outer.args[1].op == "number" and outer.args[1].data > 0:
        inverse, conditions = 1 / outer.args[1].data, [le(0, outer.args[0]), le(0, level)]
        if inverse.p == 1 and goal.context.sign(outer.args[0]).direction < 0 and inverse.q % 2 == 0:
            mirrored = (-outer.args[0]) ** outer.args[1]
            formula = make(goal.formula.op, *(mirrored if it is outer else it for it in goal.formula.args))
            found = _undone(within(goal, goal.context, formula), mirrored, level, leaf, then)
            return found and goal.context.conclude(goal.formula, Evidence.of(found))
    else:
        return None

    def inside(goal: Goal) -> Theorem | None:
        context, undone = goal.context, _applied(inverse, level)
        formula = make(goal.formula.op, *(outer.args[0] if it is outer else undone for it in goal.formula.args))
        if (found := isolated(within(goal, context, formula), leaf, then)) is None:
            return None
        if goal.strict:
            raised = _rises(context, outer.op if outer.op != "pow" else outer.args[1].data, found)
            return raised and context.conclude(goal.formula, Evidence.of(raised))
        raised = _rises(context, inverse, logic.assume(logic.denial(goal.formula)))
        return raised and from_denial(goal.formula, context.conclude(FALSE, Evidence.of(raised) + Evidence.of(found)))

    return provided(goal, conditions, inside)


def _applied(function: str | fmpq, node: Node) -> Node:
    return make(function, node) if isinstance(function, str) else node**function


def _rises(context: Context, function: str | fmpq, order: Theorem) -> Theorem | None:
    """From x < y, the same of exp, of log, or of a whole power or root."""
    x, y = order.conclusion.args
    if function == "exp":
        return logic.apply(logic.law("exp_rises", x, y), order)
    if function == "log":
        positive = context.check(lt(0, x))
        return positive and logic.apply(logic.law("log_rises", x, y), positive, order)
    assert isinstance(function, fmpq)
    if function.q == 1:
        nonnegative = context.check(le(0, x))
        return nonnegative and _power_rises(int(function), nonnegative, order)
    wanted = lt(x**function, y**function)
    if function.p > 1 or (nonnegative := context.check(le(0, y**function))) is None:
        return None
    raised = _power_rises(int(function.q), nonnegative, logic.assume(logic.denial(wanted)))
    return from_denial(wanted, context.conclude(FALSE, Evidence.of(raised) + Evidence.of(order)))


def _power_rises(exponent: int, nonnegative: Theorem, order: Theorem) -> Theorem:
    """From 0 ≤ x and x ≤ y, or x < y, the same order of their powers."""
    x, y = order.conclusion.args
    low, step = Evidence.of(nonnegative), Evidence.of(order)
    evidence = step * Evidence.sum((low + step) ** (exponent - 1 - power) * low**power for power in range(exponent))
    return logic.algebra(make(order.conclusion.op, x**exponent, y**exponent), evidence.form, evidence.facts)


def at_bounds(goal: Goal, bounds: Sequence[tuple[Node, Theorem]]) -> Theorem | None:
    """Prove the goal with each leaf at its bound: value ≤ leaf, leaf ≤ value, or value = leaf."""
    if not bounds or goal.context.contradiction:
        return goal.prove(goal.formula)
    (leaf, bound), *rest = sorted(bounds, key=lambda it: it[1].conclusion.op != "eq")
    if bound.conclusion.op == "eq":
        template = functools.partial(solving.replaced, goal.formula, leaf)
        found = at_bounds(within(goal, goal.context, template(bound.conclusion.args[0])), rest)
        return found and logic.rewritten(found, bound, template)
    atoms = solving.moving_atoms(goal.polynomial, leaf)
    if not atoms:
        return at_bounds(goal, rest)
    if atoms == [make("log", leaf)] and (logarithms := _logarithms(goal.context, bound)):
        return at_bound(atoms[0], logarithms[0], rest, within(goal, logarithms[1]))
    return isolated(goal, leaf, functools.partial(at_bound, leaf, bound, rest))


def _logarithms(context: Context, order: Theorem) -> tuple[Theorem, Context] | None:
    """From 0 < x ≤ y, that log x ≤ log y; and the context in which y is positive."""
    x, y = order.conclusion.args
    if (positive := context.check(lt(0, x))) is None:
        return None
    evidence = Evidence.of(positive) + Evidence.of(order)
    context = context.given(logic.algebra(lt(0, y), evidence.form, evidence.facts))
    wanted = le(make("log", x), make("log", y))
    denied = logic.apply(logic.law("exp_rises", *wanted.args[::-1]), logic.assume(logic.denial(wanted)))
    return from_denial(wanted, context.conclude(FALSE, Evidence.of(denied) + Evidence.of(order))), context


def at_bound(atom: Node, bound: Theorem, rest: Sequence[tuple[Node, Theorem]], goal: Goal) -> Theorem | None:
    """The goal is linear in the atom."""
    *lower, slope = goal.polynomial.coefficients(atom)
    side = 1 if bound.conclusion.args[1] is atom else -1
    weight = goal.context.sign_of(slope) * side
    if len(lower) != 1 or weight.direction <= 0:
        return None
    value = lower[0].node + slope.node * bound.conclusion.args[side < 0]
    found = at_bounds(within(goal, goal.context, make(goal.formula.op, 0, value)), rest)
    return found and goal.by(Evidence.of(found) + Evidence.of(bound) * weight)
