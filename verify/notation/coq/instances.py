"""From a verdict's example or witness to what Coq needs: the theorem's own formulas at that point.

The kernel puts the point into the statement and then works out its meaning, which drops whatever has become obvious,
such as 0 < 1/2. The steps that lead back are found here, and are kernel steps like any other.
"""

import contextlib
import functools
from collections.abc import Iterator

from verify.kernel.evaluation import decided, exact_value
from verify.kernel.guards import Rejected
from verify.kernel.meaning import reading
from verify.kernel.syntax import (
    FALSE,
    TRUE,
    ZERO,
    Node,
    Symbol,
    applied,
    eq,
    forall,
    fresh,
    mapped,
    negation,
    number,
    opened,
    substituted,
    subtrees,
    symbol,
)
from verify.kernel.theorem import Theorem, steps
from verify.kernel.verdict import Statement, Verdict

_LEAST_BITS = 64
_DETOURS = 3  # how often in a row a premise of something known may be taken as a new goal


def values_at(verdict: Verdict) -> dict[Symbol, Node]:
    return {(name, 0 if value.sort == "t" else int(value.sort)): value for name, value in verdict.point}


def at_the_point(verdict: Verdict) -> Theorem | None:
    """The statement's `assumption()`, or its `failure()` if it is refuted, with the point's values put in."""
    formula = verdict.statement.failure() if verdict.proof is None else verdict.statement.assumption()
    goal = substituted(formula, values_at(verdict))
    if goal is verdict.at_point.conclusion:
        return verdict.at_point
    bits = max([_LEAST_BITS, *(step.arguments[1] for step in steps(verdict.at_point) if step.rule == "evaluate")])
    return _Known(bits).learning(verdict.at_point).proof(goal, _DETOURS)


def claim(statement: Statement) -> Node:
    """With no hypotheses, there is no need to say that they hold."""
    return statement.claim().args[1] if statement.assumption() is TRUE else statement.claim()


def in_general(verdict: Verdict) -> Theorem | None:
    """The `claim`; or, if it is refuted, that the statement's `failure()` implies that the claim is false."""
    statement = verdict.statement
    if verdict.proof:
        return Theorem("apply", verdict.proof, Theorem("both", ())) if statement.assumption() is TRUE else verdict.proof
    failure, claimed = Theorem("assume", statement.failure()), Theorem("assume", claim(statement))
    holds = claimed if statement.assumption() is TRUE else Theorem("apply", claimed, Theorem("part", failure, 0))
    true = _Known(_LEAST_BITS).learning(holds).proof(reading(statement.goal).true, _DETOURS)
    absurd = true and Theorem("apply", Theorem("part", failure, 2), true)
    return absurd and Theorem("discharge", failure.conclusion, Theorem("discharge", claimed.conclusion, absurd))


class _Known:
    def __init__(self, bits: int, facts: dict[Node, Theorem] | None = None) -> None:
        self._bits, self._facts = bits, facts or {}

    def learning(self, *theorems: Theorem) -> "_Known":
        facts, pending = dict(self._facts), list(theorems)
        while pending:
            if (formula := (fact := pending.pop()).conclusion) not in facts:
                facts[formula] = fact
                if formula.op == "and":
                    pending += [Theorem("part", fact, index) for index in range(len(formula.args))]
                elif equation := self._simplification(formula):
                    pending.append(Theorem("rewrite", _template(formula, equation), equation, fact))
        return _Known(self._bits, facts)

    def proof(self, goal: Node, detours: int) -> Theorem | None:
        if goal in self._facts:
            return self._facts[goal]
        if goal.op == "and":
            parts = []
            for part in goal.args:
                if (found := self.proof(part, detours)) is None:
                    return None
                parts.append(found)
            return Theorem("both", tuple(parts))
        return self._evaluated(goal) or self._simplified(goal, detours)

    def _simplified(self, goal: Node, detours: int) -> Theorem | None:
        rewrites = []
        while equation := self._simplification(goal):
            rewrites.append((template := _template(goal, equation), _reversed(equation)))
            goal = applied(template, equation.conclusion.args[1])
        found = self._facts.get(goal) or self._by_shape(goal, detours) or self._by_detour(goal, detours)
        return found and functools.reduce(lambda proof, it: Theorem("rewrite", *it, proof), reversed(rewrites), found)

    def _by_shape(self, goal: Node, detours: int) -> Theorem | None:
        if goal.op == "implies":
            found = self.learning(Theorem("assume", goal.args[0])).proof(goal.args[1], detours)
            return found and Theorem("discharge", goal.args[0], found)
        if goal.op == "forall":
            bound, body = opened(goal, *self._facts, *(it for fact in self._facts.values() for it in fact.hypotheses))
            alike = [
                fact for formula, fact in self._facts.items() if formula.op == "forall" and formula.data == goal.data
            ]
            found = self.learning(*(Theorem("instance", it, (symbol(*bound),)) for it in alike)).proof(body, detours)
            return found and Theorem("generalize", *bound, found)
        for alternative in goal.args if goal.op == "or" else ():
            if found := self.proof(alternative, detours):
                return Theorem("either", goal, found)
        return None

    def _by_detour(self, goal: Node, detours: int) -> Theorem | None:
        """By way of the facts that are implications, alternatives or plainly false."""
        for formula, fact in self._facts.items():
            if (
                absurd := fact
                if formula is FALSE
                else (wrong := self._evaluated(negation(formula))) and Theorem("apply", wrong, fact)
            ):
                return Theorem("cases", goal, absurd, ())
        if not detours:
            return None
        if consequences := list(self._consequences(detours - 1)):
            return self.learning(*consequences).proof(goal, detours)
        for formula, fact in self._facts.items():
            if formula.op == "or" and not any(it in self._facts for it in formula.args):
                branches = [self.learning(Theorem("assume", it)).proof(goal, detours - 1) for it in formula.args]
                if all(branches):
                    return Theorem("cases", goal, fact, tuple(branches))
        return None

    def _consequences(self, detours: int) -> Iterator[Theorem]:
        rules = {
            formula: it
            for formula, it in self._facts.items()
            if formula.op == "implies" and formula.args[1] not in self._facts
        }
        direct = [rule for rule in rules if self._is_plain(rule.args[0])]
        for rule in direct or rules:
            others = _Known(self._bits, {formula: it for formula, it in self._facts.items() if formula is not rule})
            if premise := others.proof(rule.args[0], detours):
                yield Theorem("apply", rules[rule], premise)

    def _is_plain(self, formula: Node) -> bool:
        return formula in self._facts or (formula.op == "and" and all(map(self._is_plain, formula.args)))

    def _evaluated(self, goal: Node) -> Theorem | None:
        with contextlib.suppress(Rejected):
            for bits in sorted({_LEAST_BITS, self._bits}):
                if (truth := decided(goal, bits)) is not None:
                    return Theorem("evaluate", goal, bits, (), ()) if truth else None
        return None

    def _simplification(self, formula: Node) -> Theorem | None:
        """An equation that does a piece of arithmetic on numbers in the formula, or settles an `if`."""
        for node in subtrees(formula):
            if node.sort != "t" or node.loose or node.op == "var" or not node.args:
                continue
            if node.op == "if":
                if settled := self._evaluated(node.args[0]) or self._evaluated(negation(node.args[0])):
                    return Theorem("branch", node, settled)
            elif all(arg.op == "number" for arg in node.args):
                exact = exact_value(node.op, [arg.data for arg in node.args])
                if exact is not None:
                    return self._evaluated(eq(node, number(exact)))
        return None


def _template(formula: Node, equation: Theorem) -> Node:
    """The formula, as a predicate of the equation's left side."""
    old, hole = equation.conclusion.args[0], fresh(formula)

    def replace(node: Node, *_: object) -> Node | None:
        return hole if node is old else None

    return forall(hole, mapped(formula, lambda node, _: node.size < old.size, replace))


def _reversed(equation: Theorem) -> Theorem:
    old, hole = equation.conclusion.args[0], fresh(equation.conclusion)
    itself = Theorem(
        "instance", Theorem("generalize", hole.data, 0, Theorem("algebra", eq(hole, hole), ZERO, (), (), ())), (old,)
    )
    return Theorem("rewrite", forall(hole, eq(hole, old)), equation, itself)
