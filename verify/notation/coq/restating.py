"""From a theorem to a formula that differs from it only in the obvious, by kernel steps like any other."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator

from verify.kernel.algebra import comparison
from verify.kernel.connectives import all_of, always, any_of, chosen, when
from verify.kernel.evaluation import decided, exact_value
from verify.kernel.guards import Rejected, limited
from verify.kernel.syntax import (
    FALSE,
    TRUE,
    ZERO,
    Node,
    applied,
    eq,
    forall,
    fresh,
    function,
    in_range,
    make,
    mapped,
    negation,
    number,
    opened,
    subtrees,
    symbol,
    var,
)
from verify.kernel.theorem import Theorem

_LEAST_BITS = 64
_DETOURS = 3  # how often in a row the search may turn to something other than a part of its goal
_MAX_WORK = 200_000_000


def restated(theorem: Theorem, goal: Node, bits: int = 0) -> Theorem | None:
    with contextlib.suppress(Rejected), limited(_MAX_WORK):
        return _Known(_Simplifier(bits)).learning(theorem).proof(goal)
    return None


class _Simplifier:
    """Brings terms that differ in the obvious to one form, as the kernel does in working out a meaning."""

    def __init__(self, bits: int) -> None:
        self._precisions = sorted({_LEAST_BITS, max(bits, _LEAST_BITS)})
        self.simplest = functools.cache(self._simplest)
        self.evaluated = functools.cache(self._evaluated)
        self._equation = functools.cache(self._proved_equal)

    def _evaluated(self, goal: Node) -> Theorem | None:
        for bits in self._precisions:
            if (truth := decided(goal, bits)) is not None:
                return Theorem("evaluate", goal, bits, (), ()) if truth else None
        return None

    def _simplest(self, node: Node) -> Node:
        if node.op == "forall":
            bound, body = opened(node)
            return always(bound, self.simplest(body))
        if node.op == "sum":
            (name, _), body = opened(node.args[2], node)
            return make("sum", *map(self.simplest, node.args[:2]), function(var(name), self.simplest(body)))
        if node.op == "lambda":
            return node
        args = tuple(map(self.simplest, node.args))
        if node.op in _JOINED:
            return _JOINED[node.op](*args)
        if node.sort == "f":
            formula = Node(node.op, args)
            return TRUE if self.evaluated(formula) else FALSE if self.evaluated(negation(formula)) else formula
        is_arithmetic = args and node.op != "var" and all(arg.op == "number" for arg in args)
        exact = exact_value(node.op, [arg.data for arg in args]) if is_arithmetic else None
        return Node(node.op, args, node.data) if exact is None else number(exact)

    def step(self, formula: Node) -> Theorem | None:
        """An equation that simplifies a term of the formula, if one can be."""
        terms = (node for node in subtrees(formula) if node.sort == "t" and not node.loose)
        return next(filter(None, (self._equation(node) for node in terms if self.simplest(node) is not node)), None)

    def _proved_equal(self, term: Node) -> Theorem | None:
        """That the term equals its simplest form."""
        if self.simplest(term) is term:
            return _reflexive(term)
        if term.op == "if":
            return self._by_cases(term)
        so_far: Theorem | None = self._termwise(term) if term.op == "sum" else _reflexive(term)
        for index, arg in enumerate(term.args):
            if so_far and arg.sort == "t" and self.simplest(arg) is not arg:
                reached, hole = so_far.conclusion.args[1], fresh(term)
                right = Node(reached.op, (*reached.args[:index], hole, *reached.args[index + 1 :]), reached.data)
                equation = self._equation(arg)
                so_far = equation and Theorem("rewrite", forall(hole, eq(term, right)), equation, so_far)
        if so_far and (reached := so_far.conclusion.args[1]) is not self.simplest(term):
            return _chained(so_far, self.evaluated(eq(reached, self.simplest(term))))
        return so_far

    def _termwise(self, total: Node) -> Theorem | None:
        low, high, summand = total.args
        (name, _), body = opened(summand, total)
        if (equation := self._equation(body)) is None:
            return None
        each = Theorem("generalize", name, 0, Theorem("discharge", in_range(var(name), low, high), equation))
        values = low, high, summand, function(var(name), self.simplest(body))
        return Theorem("apply", Theorem("instance", Theorem("law", "sum_of_equals"), values), each)

    def _by_cases(self, choice: Node) -> Theorem | None:
        test, simplest, branches = choice.args[0], self.simplest(choice), []
        for holds, value in zip((True, False), choice.args[1:], strict=True):
            case = Theorem("assume", test if holds else negation(test))
            known, found = _Known(self).learning(case), _chained(Theorem("branch", choice, case), self._equation(value))
            if self.simplest(test) is (FALSE if holds else TRUE):
                absurd = known.proof(FALSE)
                found = absurd and Theorem("cases", eq(choice, simplest), absurd, ())
            elif self.simplest(value) is not simplest:
                settled = known.proof(simplest.args[0] if holds else negation(simplest.args[0]))
                found = _chained(found, settled and _reversed(Theorem("branch", simplest, settled)))
            if found is None:
                return None
            branches.append(found)
        return Theorem("cases", eq(choice, simplest), Theorem("excluded_middle", test), tuple(branches))


_JOINED: dict[str, Callable[..., Node]] = {"and": all_of, "or": any_of, "implies": when, "if": chosen}


class _Known:
    """Facts, each also in its simplest terms and taken apart, and a short search for what plainly follows."""

    def __init__(self, simplifier: _Simplifier, facts: dict[Node, Theorem] | None = None) -> None:
        self._simplifier, self._facts = simplifier, facts or {}

    def learning(self, *theorems: Theorem) -> "_Known":
        facts, pending = dict(self._facts), list(theorems)
        while pending:
            if (formula := (fact := pending.pop()).conclusion) not in facts:
                facts[formula] = fact
                if formula.op == "and":
                    pending += [Theorem("part", fact, index) for index in range(len(formula.args))]
                elif equation := self._step(formula):
                    pending.append(Theorem("rewrite", _template(formula, equation), equation, fact))
        return _Known(self._simplifier, facts)

    def _step(self, formula: Node) -> Theorem | None:
        """An equation that simplifies a term of the formula, or works out a derivative in it."""
        closed = (node for node in subtrees(formula) if not node.loose)
        return self._simplifier.step(formula) or next(filter(None, map(self._worked_out, closed)), None)

    def _worked_out(self, term: Node) -> Theorem | None:
        """The kernel reads a slope as "this formula if the function is smooth there, and otherwise the slope"."""
        if term.op == "slope" and (found := self._derivative(*term.args)):
            return Theorem("part", found, 1)
        if term.op == "if" and term.args[2].op == "slope" and (smooth := self.proof(term.args[0], 0)):
            return Theorem("branch", term, smooth)
        return None

    def _derivative(self, curve: Node, at: Node) -> Theorem | None:
        """That the function is differentiable there, and its slope, if it is plainly smooth."""
        rule = Theorem("derivative", curve, at)
        smooth = rule.conclusion.args[0]
        if make("differentiable", curve, at) in subtrees(smooth):  # nothing is known of a function symbol
            return None
        shown = self.proof(smooth, 0)
        return shown and Theorem("apply", rule, shown)

    def _by_signs(self, goal: Node) -> Theorem | None:
        """Such as x ≠ 0 from 0 < x."""
        with contextlib.suppress(Rejected):
            left, right, _ = comparison(goal)
            facts = tuple(fact for formula, fact in self._facts.items() if formula.op in ("le", "lt"))
            return Theorem("algebra", goal, right - left, facts, (), ())
        return None

    def _assuming(self, formula: Node) -> "_Known":
        """With the conclusion of each known implication that has this very premise."""
        if formula in self._facts:
            return self
        premise = Theorem("assume", formula)
        rules = [fact for rule, fact in self._facts.items() if rule.op == "implies" and rule.args[0] is formula]
        return self.learning(premise).learning(*(Theorem("apply", rule, premise) for rule in rules))

    def proof(self, goal: Node, detours: int = _DETOURS) -> Theorem | None:
        if goal in self._facts:
            return self._facts[goal]
        if goal.op == "and":
            parts = tuple(itertools.takewhile(bool, (self.proof(part, detours) for part in goal.args)))
            return Theorem("both", parts) if len(parts) == len(goal.args) else None
        return self._simplifier.evaluated(goal) or self._in_simplest_terms(goal, detours)

    def _in_simplest_terms(self, goal: Node, detours: int) -> Theorem | None:
        rewrites = []
        while equation := self._step(goal):
            rewrites.append((template := _template(goal, equation), _reversed(equation)))
            goal = applied(template, equation.conclusion.args[1])
        found = self._facts.get(goal) or self._simplifier.evaluated(goal) or self._by_shape(goal, detours)
        found = found or self._from_falsehood(goal) or (self._by_detour(goal, detours) if detours else None)
        return found and functools.reduce(lambda proof, it: Theorem("rewrite", *it, proof), reversed(rewrites), found)

    def _by_shape(self, goal: Node, detours: int) -> Theorem | None:
        if goal.op == "differentiable":
            found = self._derivative(*goal.args)
            return found and Theorem("part", found, 0)
        if found := self._by_signs(goal):
            return found
        if goal.op == "implies":
            found = self._assuming(goal.args[0]).proof(goal.args[1], detours)
            return found and Theorem("discharge", goal.args[0], found)
        if goal.op == "forall":
            bound, body = opened(goal, *self._facts, *(it for fact in self._facts.values() for it in fact.hypotheses))
            alike = [it for formula, it in self._facts.items() if formula.op == "forall" and formula.data == goal.data]
            found = self.learning(*(Theorem("instance", it, (symbol(*bound),)) for it in alike)).proof(body, detours)
            return found and Theorem("generalize", *bound, found)
        for alternative in goal.args if goal.op == "or" else ():
            if found := self.proof(alternative, 0):
                return Theorem("either", goal, found)
        return None

    def _from_falsehood(self, goal: Node) -> Theorem | None:
        for formula, fact in self._facts.items():
            if denial := self._simplifier.evaluated(negation(formula)):
                return Theorem("cases", goal, Theorem("apply", denial, fact), ())
        return None

    def _by_detour(self, goal: Node, detours: int) -> Theorem | None:
        """By way of the facts that are implications or alternatives, or else by contradiction."""
        if consequences := list(self._consequences(0)) or list(self._consequences(detours - 1)):
            return self.learning(*consequences).proof(goal, detours)
        alternatives = [it for formula, it in self._facts.items() if formula.op == "or"]
        for cover in [*alternatives, *[Theorem("excluded_middle", goal)] * (goal is not FALSE)]:
            cases = cover.conclusion.args
            if not any(case in self._facts for case in cases):
                branches = tuple(
                    itertools.takewhile(bool, (self._assuming(it).proof(goal, detours - 1) for it in cases))
                )
                if len(branches) == len(cases):
                    return Theorem("cases", goal, cover, branches)
        return None

    def _consequences(self, detours: int) -> Iterator[Theorem]:
        for rule, fact in self._facts.items():
            if rule.op == "implies" and rule.args[1] not in self._facts:
                others = {formula: it for formula, it in self._facts.items() if formula is not rule}
                if premise := _Known(self._simplifier, others).proof(rule.args[0], detours):
                    yield Theorem("apply", fact, premise)


def _template(formula: Node, equation: Theorem) -> Node:
    """The formula, as a predicate of the equation's left side."""
    old, hole = equation.conclusion.args[0], fresh(formula)
    return forall(
        hole, mapped(formula, lambda node, _: node.size < old.size, lambda it, *_: hole if it is old else None)
    )


def _reflexive(term: Node) -> Theorem:
    itself = Theorem("algebra", eq(var("x"), var("x")), ZERO, (), (), ())
    return Theorem("instance", Theorem("generalize", "x", 0, itself), (term,))


def _reversed(equation: Theorem) -> Theorem:
    left, hole = equation.conclusion.args[0], fresh(equation.conclusion)
    return Theorem("rewrite", forall(hole, eq(hole, left)), equation, _reflexive(left))


def _chained(first: Theorem | None, second: Theorem | None) -> Theorem | None:
    """From a = b and b = c, a = c."""
    if first is None or second is None:
        return None
    hole = fresh(first.conclusion)
    return Theorem("rewrite", forall(hole, eq(first.conclusion.args[0], hole)), second, first)
