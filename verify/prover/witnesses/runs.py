"""Closed formulas about long vectors with few distinct entries. Each run of equal entries is evaluated once."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator

from verify.kernel.evaluation import decided
from verify.kernel.syntax import (
    FALSE,
    ONE,
    ZERO,
    Node,
    applied,
    eq,
    fresh,
    function,
    in_range,
    make,
    mapped,
    negation,
    number,
    range_of,
    subtrees,
    total,
)
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, sums
from verify.prover.methods.integers.generalising import replaced

_LONG = 200
_BITS = 128

Ends = tuple[Node, Node]


def _long_range(node: Node) -> Ends | None:
    """The ends of a long sum or quantifier whose index is only compared with numbers."""
    ends = (node.args[0], node.args[1]) if node.op == "sum" else range_of(node)
    if ends is None or node.loose or node.free or any(it.op != "number" for it in ends):
        return None
    if ends[1].data - ends[0].data < _LONG:
        return None
    index, body = _opened(node)
    return ends if all(not value.free for *_, value in _runs(index, body, *ends)) else None


def _opened(node: Node) -> tuple[Node, Node]:
    index = fresh(node)
    return index, applied(node.args[2], index) if node.op == "sum" else applied(node, index).args[1]


def _threshold(index: Node, body: Node) -> Node | None:
    """The test of the largest choice by the index."""
    choices = (it for it in subtrees(body) if it.op == "if" and it.args[0].op == "le" and it.args[0].args[0] is index)
    by_number = [it for it in choices if it.args[0].args[1].op == "number"]
    return max(by_number, key=lambda it: it.depth).args[0] if by_number else None


def _choices(body: Node, test: Node) -> list[Node]:
    return [it for it in subtrees(body) if it.op == "if" and it.args[0] is test]


def _resolved(body: Node, test: Node, passed: bool) -> Node:
    for choice in _choices(body, test):
        body = replaced(body, choice, choice.args[2 - passed])
    return body


def _runs(index: Node, body: Node, low: Node, high: Node) -> Iterator[tuple[Node, Node, Node]]:
    """The ends of each run, and the body there."""
    if (test := _threshold(index, body)) is None:
        yield low, high, body
    else:
        yield from _runs(index, _resolved(body, test, True), low, test.args[1])
        yield from _runs(index, _resolved(body, test, False), number(test.args[1].data + 1), high)


def shortened(node: Node) -> Node:
    """A term or a formula with the same value, and with no long run. Nothing checks that."""

    def by_runs(part: Node, args: tuple[Node, ...], _: int) -> Node | None:
        if (ends := _long_range(part)) is None:
            return None
        runs = [(high.data - low.data + 1, shortened(it)) for low, high, it in _runs(*_opened(part), *ends)]
        if part.op == "forall":
            return make("and", *(it for _, it in runs))
        return make("add", ZERO, *(number(count) * it for count, it in runs))

    return mapped(node, lambda it, _: not it.args, by_runs) if _has_long_run(node) else node


@functools.lru_cache(1 << 8)
def _has_long_run(node: Node) -> bool:
    return any(map(_long_range, (it for it in subtrees(node) if it.op in ("sum", "forall"))))


class Runs:
    """Proofs of closed formulas. `confirmed` proves those that have no long run."""

    def __init__(self, confirmed: Callable[[Node], Theorem | None]) -> None:
        self.confirmed = confirmed

    def proved(self, formula: Node) -> Theorem | None:
        if not _has_long_run(formula):
            return self.confirmed(formula)
        if logic.is_comparison(formula) or formula.op == "integer":
            equation = self._simplification(formula)
            return equation and self._through(formula, equation)
        match formula.op, formula.args:
            case "and", parts:
                found = [self.proved(it) for it in parts]
                return logic.both(*filter(None, found)) if all(found) else None
            case "or", alternatives:
                one = next(filter(None, (self.proved(it) for it in alternatives if _truth(it) is not False)), None)
                return one and Theorem("either", formula, one)
            case "implies", (premise, conclusion) if _truth(premise) is False or conclusion is FALSE:
                absurd = self._absurd(logic.assume(premise))
                return absurd and logic.discharge(premise, logic.from_contradiction(conclusion, absurd))
            case "implies", (premise, conclusion):
                follows = self.proved(conclusion)
                return follows and logic.discharge(premise, follows)
            case "forall", _ if ends := range_of(formula):
                index, body = _opened(formula)
                each = self._at_each(index, body)
                return each and sums.for_all_indices(index, *ends, each)
        return None

    def _through(self, formula: Node, equation: Theorem) -> Theorem | None:
        old, new = equation.conclusion.args
        template = functools.partial(replaced, formula, old)
        found = self.proved(template(new))
        return found and logic.rewritten(found, logic.symmetric(equation), template)

    def _at_each(self, index: Node, body: Node) -> Theorem | None:
        if (test := _threshold(index, body)) is None:
            return self.proved(body)

        def in_case(case: Theorem) -> Theorem | None:
            equations = [Theorem("branch", it, case) for it in _choices(body, test)]
            stages = [body]
            for equation in equations:
                stages.append(replaced(stages[-1], *equation.conclusion.args))
            found = self._at_each(index, stages[-1])
            for stage, equation in reversed(list(zip(stages, equations, strict=False))):
                template = functools.partial(replaced, stage, equation.conclusion.args[0])
                found = found and logic.rewritten(found, logic.symmetric(equation), template)
            return found

        return logic.by_cases(logic.excluded_middle(test), in_case)

    def _absurd(self, assumed: Theorem) -> Theorem | None:
        """A contradiction from a formula that is false."""
        formula = assumed.conclusion
        if not _has_long_run(formula):
            denied = self.confirmed(negation(formula))
            return denied and logic.apply(denied, assumed)
        match formula.op, formula.args:
            case "and", _:
                return next((self._absurd(it) for it in logic.parts(assumed) if _truth(it.conclusion) is False), None)
            case "or", _:
                return logic.by_cases(assumed, self._absurd)
            case "implies", (premise, _):
                met = self.proved(premise)
                return met and self._absurd(logic.apply(assumed, met))
            case "forall", _ if ends := range_of(formula):
                failing = (low for low, _, body in _runs(*_opened(formula), *ends) if _truth(body) is False)
                members = (logic.evaluate(in_range(it, *ends)) for it in failing)
                instances = (logic.apply(logic.instance(assumed, it.conclusion.args[0].args[0]), it) for it in members)
                return next(map(self._absurd, instances), None)
        if (equation := self._simplification(formula)) is None:
            return None
        template = functools.partial(replaced, formula, equation.conclusion.args[0])
        return self._absurd(logic.rewritten(assumed, equation, template))

    def _simplification(self, comparison: Node) -> Theorem | None:
        """The value of one choice that depends on a long run, or else of one long sum."""
        for part in subtrees(comparison):
            if part.op == "if" and not part.loose and _has_long_run(test := part.args[0]):
                settled = self.proved(test if _truth(test) else negation(test))
                return settled and Theorem("branch", part, settled)
        return next((_by_runs(it) for it in subtrees(comparison) if it.op == "sum" and _long_range(it)), None)


def _truth(formula: Node) -> bool | None:
    return decided(shortened(formula), _BITS)


def _by_runs(node: Node) -> Theorem:
    """That a sum is that of its runs, each its length times its entry."""
    (low, high, summand), (index, body) = node.args, _opened(node)
    if (test := _threshold(index, body)) is None:
        return _of_a_constant(index, low, high, body)
    cut = test.args[1]
    split = _evaluated(logic.law("sum_splits", low, high, cut, summand))
    halves = []
    for half, ends in zip(split.conclusion.args[1].args, ((low, cut), (number(cut.data + 1), high)), strict=True):
        _, above, below = logic.parts(logic.assume(in_range(index, *ends)))
        case = below if ends[1] is cut else _denied(test, above)
        moved = logic.congruence(half, [logic.algebra(eq(half.args[0], ends[0])), None, None])
        simpler = sums.of_equals(index, *ends, _in_case(body, test, case))
        halves.append(logic.chained(moved, simpler, _by_runs(simpler.conclusion.args[1])))
    return logic.chained(split, logic.congruence(split.conclusion.args[1], halves))


def _denied(test: Node, above: Theorem) -> Theorem:
    """That the index is not at most a number, as it is at least the next."""
    passed = logic.assume(test)
    return logic.discharge(test, logic.algebra(FALSE, logic.gap(above) + logic.gap(test) + 1, [above, passed]))


def _in_case(term: Node, test: Node, case: Theorem) -> Theorem:
    """That a term equals itself with the test's choices made."""
    same = logic.reflexive(term)

    def template(right: Node, old: Node, new: Node) -> Node:
        return eq(term, replaced(right, old, new))

    for choice in _choices(term, test):
        so_far = functools.partial(template, same.conclusion.args[1], choice)
        same = logic.rewritten(same, Theorem("branch", choice, case), so_far)
    return same


def _of_a_constant(index: Node, low: Node, high: Node, value: Node) -> Theorem:
    linear = logic.law("sum_is_linear", low, high, value, function(index, ONE), function(index, ZERO))
    padded = sums.of_equals(index, low, high, logic.algebra(eq(value, value * ONE + ZERO)))
    rewrites = [padded, linear, _evaluated(logic.law("sum_of_ones", low, high)), logic.law("sum_of_zeros", low, high)]
    return logic.algebra(
        eq(total(index, low, high, value), number(high.data - low.data + 1) * value), rewrites=rewrites
    )


def _evaluated(law: Theorem) -> Theorem:
    """Its conclusion, where the premises are about numbers."""
    while law.conclusion.op == "implies":
        law = logic.apply(law, logic.evaluate(law.conclusion.args[0]))
    return law
