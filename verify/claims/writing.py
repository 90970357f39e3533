"""Written proofs: the author gives the steps that a paper would print, and the prover fills each gap."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from verify.claims.shortcuts import Abbreviations, added_up, assembled, conjuncts
from verify.errors import InputError, Undecided
from verify.exact.binders import Indices, conjunction, function_tree, wrapped
from verify.exact.terms import Statement, Term, as_term
from verify.exact.trees import tree
from verify.kernel.guards import Rejected
from verify.kernel.meaning import holds, reading, value
from verify.kernel.syntax import (
    ONE,
    Node,
    applied,
    forall,
    fresh,
    function,
    in_range,
    integer,
    le,
    make,
    mapped,
    opened,
    range_of,
    symbol,
    var,
)
from verify.kernel.theorem import Theorem
from verify.notation import text
from verify.notation.prose import Heading, introduce, remark
from verify.notation.prose.remarks import last_part
from verify.prover import strategy
from verify.prover.core import logic, sums
from verify.prover.core.context import Context
from verify.prover.core.samples import leaves, samples
from verify.prover.core.search import Lemma

STEP_EFFORT = 40_000


class StepFailed(Undecided):
    """A step of a written proof could not be shown. The message gives its line."""


class Proof:
    """What is known so far. Each step adds a fact and returns its theorem; the goal is proved from them at the end.

    A step need not show that its terms are defined. That is asked of the statement alone.
    """

    def __init__(
        self, context: Context, lemma_of: Callable[[Any, Mapping[str, Any]], tuple[Lemma, dict[str, Node]]]
    ) -> None:
        self.context, self._lemma_of = context, lemma_of
        self._last: Theorem | None = None
        self._remembers = True
        self._headings: tuple[Heading, ...] = ()

    def by_name(self) -> None:
        """From here on a step is used only where its theorem is named, or after `know`. Long proofs stay quick so."""
        self._remembers, self.context.search.unsigned_sums = False, set()

    @property
    def last(self) -> Theorem:
        """The theorem of the latest step, or of the block that has just ended."""
        if self._last is None:
            raise InputError(f"{_place()}: a block needs at least one step")
        return self._last

    def have(
        self,
        statement: Statement | list[Statement] | Node,
        *by: Theorem,
        only: bool = False,
        cases: Sequence[Statement] = (),
    ) -> Theorem:
        """Prove a statement. The theorems `by` are added for this step; with `only`, nothing else is used.

        It is proved apart where each of the `cases` holds and where it fails.
        """
        context = self.context.only(by) if only else self.context.given(*by)
        written = _written(statement)
        return self._step(self._in_cases(context, _formula(written), [*map(_formula, cases)]), written, ".")

    def calculate(
        self, statement: Statement | list[Statement] | Node, *by: Theorem, cases: Sequence[Statement] = ()
    ) -> Theorem:
        """Prove a statement from these theorems alone, with each sum taken as one number."""
        written, facts = _written(statement), logic.both(*by)
        formulas = facts.conclusion, _formula(written), *map(_formula, cases)
        abbreviations = Abbreviations(*formulas)
        premise, goal, *tests = map(abbreviations.shortened, formulas)
        general = logic.discharge(premise, self._in_cases(self.context.only([logic.assume(premise)]), goal, tests))
        return self._step(logic.apply(abbreviations.spelt_out(general), facts), written, ".")

    def add(self, comparison: Statement, *by: Theorem) -> Theorem:
        """Prove a comparison by adding multiples of these comparisons, with nothing but the linearity of sums."""
        written = _written(comparison)
        if (theorem := added_up(_formula(written), by)) is None:
            raise StepFailed(f"{_place()}: the comparisons do not add up to {text(written)}")
        return self._step(theorem, written, ".")

    def _in_cases(self, context: Context, formula: Node, cases: Sequence[Node]) -> Theorem:
        if not cases or context.contradiction:
            return self._shown(context, formula)
        found = logic.by_cases(
            logic.dichotomy(cases[0]), lambda it: self._in_cases(context.given(it), formula, cases[1:])
        )
        assert found is not None
        return found

    def say(self, words: str, theorem: Theorem | None = None) -> None:
        """Print a step, by default the last, after these words. A proof that says anything is brief about the rest."""
        introduce(theorem or self.last, self._headings, words)

    def know(self, theorem: Theorem, *more: Theorem) -> Theorem:
        """Add theorems to what is known."""
        self.context, self._last = self.context.given(theorem, *more), theorem
        return theorem

    def note(self, theorem: Theorem, *more: Theorem) -> Theorem:
        """Keep theorems for wherever those very formulas are asked for. Nothing is derived from them."""
        self.context, self._last = self.context.noting(theorem, *more), theorem
        return theorem

    def _step(self, theorem: Theorem, *words: str | Node, lemma: str | None = None) -> Theorem:
        """A step, with how it is printed: by default, as its conclusion."""
        remark(theorem, self._headings, *(words or (theorem.conclusion, ".")), lemma=lemma)
        self._last = theorem
        return self.know(theorem) if self._remembers else theorem

    def cite(self, claim: Any, /, **values: Any) -> Theorem:
        """Use another claim at these values; any other variable keeps its name. Its hypotheses are proved here."""
        lemma, given = self._lemma_of(claim, values)
        if (theorem := lemma.theorem()) is None:
            raise StepFailed(f"{_place()}: {lemma.name} is not proved, so it cannot be cited")
        symbols = sorted(lemma.claim.free)
        for bound in reversed(symbols):
            theorem = logic.generalize(bound, theorem)
        instance = logic.instance(theorem, *(given.get(name) or symbol(name, arity) for name, arity in symbols))
        cited = logic.apply(instance, self._shown(self.context, instance.conclusion.args[0]))
        return self._step(cited, last_part(cited.conclusion), ".", lemma=lemma.name)

    def use(self, fact: Theorem | Statement | Node, *values: Any) -> Theorem:
        """Give values to the variables of a fact that says "for all", and prove each premise on the way."""
        theorem = fact if isinstance(fact, Theorem) else self._shown(self.context, _formula(fact))
        pending = list(values)
        while True:
            formula = theorem.conclusion
            if formula.op == "forall" and pending:
                theorem = logic.instance(theorem, _value(pending.pop(0), formula.data))
            elif formula.op == "implies" and not logic.is_negation(formula):
                theorem = logic.apply(theorem, self._shown(self.context, formula.args[0]))
            elif pending:
                raise InputError(f"{_place()}: there are more values than variables")
            else:
                return self._step(theorem)

    def hypothesis(self, statement: Statement) -> Theorem:
        """One of the claim's hypotheses in full: that it is defined, as a derivative may not be, and true."""
        return self._shown(self.context, holds(_written(statement), lenient=True))

    def law(self, name: str, *values: Any) -> Theorem:
        """Use one of the kernel's laws."""
        return self.use(logic.law(name), *values)

    def sum(self, each: Theorem | None = None) -> Theorem:
        """Sum a comparison that holds for each index, or each pair of them: by default, that of the last block."""
        summed = sums.summed(each or self.last, self.context.check)
        return self._step(summed, "Summing, ", summed.conclusion, ".")

    def sum_each(
        self, over: Indices | Sequence[Indices], comparison: Callable[..., Statement], *by: Theorem, only: bool = False
    ) -> Theorem:
        """Prove a comparison at each index of a set, or of several with the outermost first, and sum it."""

        def for_each(sets: Sequence[Indices], *place: Term) -> Statement:
            return sets[0].all(lambda index: for_each(sets[1:], *place, index)) if sets else comparison(*place)

        context = self.context.only(by) if only else self.context.given(*by)
        return self.sum(self._shown(context, _formula(for_each([over] if isinstance(over, Indices) else over))))

    def scale(self, comparison: Theorem, factor: Any) -> Theorem:
        """Multiply both sides of an equation by a term, or those of an inequality by one that is not negative."""
        multiplier, op = _value(factor, 0), "eq" if comparison.conclusion.op == "eq" else "le"
        signs = [] if op == "eq" else [self._shown(self.context, le(0, multiplier))]
        scaled = make(op, *(multiplier * side for side in comparison.conclusion.args))
        return self._step(logic.algebra(scaled, multiplier * logic.gap(comparison), [comparison, *signs]))

    def both(self, *theorems: Theorem) -> Theorem:
        """Several theorems as one step, so that a block may end with them all."""
        return self._step(logic.both(*theorems))

    def parts(self, theorem: Theorem) -> list[Theorem]:
        """The parts of a theorem that says "and". If it says so for each index, then so does each part."""
        if (ends := range_of(theorem.conclusion)) is None:
            return logic.parts(theorem)
        index = fresh(theorem.conclusion, *theorem.hypotheses)
        at_index = logic.apply(logic.instance(theorem, index), logic.assume(in_range(index, *ends)))
        return [sums.for_all_indices(index, *ends, part) for part in self.parts(at_index)]

    def rewrite(self, theorem: Theorem, *equations: Theorem | Statement) -> Theorem:
        """Put the right side of each equation wherever its left side stands. One that is a statement is proved here."""
        for given in equations:
            equation = given if isinstance(given, Theorem) else self._shown(self.context, _formula(given))
            template = partial(_replaced, theorem.conclusion, equation.conclusion.args[0])
            theorem = logic.rewritten(theorem, equation, template)
        return self._step(theorem)

    def derivative(self, function: Callable[[Term], Any], at: Any) -> Term:
        """Show that the function is differentiable at the point. Returns its slope, whose formula is then known."""
        rule = Theorem("derivative", _value(function, 1), _value(at, 0))
        return wrapped(self.know(self.use(rule)).conclusion.args[1].args[0])

    def concluded(self, goal: Node) -> Theorem:
        """The goal, shown from the steps."""
        last = [*filter(None, [self._last])]
        at_hand = self.context.noting(*conjuncts(last))
        return assembled(at_hand, goal) or self._shown(self.context.given(*last), goal, "after the last step")

    @contextmanager
    def given(self, *theorems: Theorem) -> Iterator[None]:
        """The theorems are known within the block alone."""
        outside, self.context = self.context, self.context.given(*theorems)
        yield
        self.context = outside

    @contextmanager
    def suppose(self, *statements: Statement | Node) -> Iterator[None]:
        """After the block, it is known that the statements imply its last step."""
        formulas = [_formula(statement) for statement in statements]
        premise = formulas[0] if len(formulas) == 1 else make("and", *formulas)
        heading = ("Suppose that ", make("and", *map(_written, statements)), ".")
        with self._block(heading, self.context.assuming(premise), lambda last: logic.discharge(premise, last)):
            yield

    @contextmanager
    def fix(self, over: Indices | None = None, *, name: str = "k") -> Iterator[Term]:
        """Any index of a set, or else any real. The block's last step then holds for all."""
        variable = self.context.fresh(*self.context.landmarks, stem=name)
        if over is None:
            # Some fact must mention the variable, so that no other block takes its name.
            heading: Heading = ("For any real ", variable, ":")
            with self._block(
                heading, self.context.given(logic.reflexive(variable)), lambda it: logic.generalize(variable, it)
            ):
                yield wrapped(variable)
            return
        low, high = _value(over.low, 0), _value(over.high, 0)
        inside = self.context.assuming(in_range(variable, low, high))
        heading = ("For each ", variable, " from ", low, " to ", high, ":")
        with self._block(heading, inside, lambda last: sums.for_all_indices(variable, low, high, last)):
            yield wrapped(variable)

    @contextmanager
    def induction(self, statement: Callable[[Term], Statement], start: Any = ONE) -> Iterator[tuple[Term, Theorem]]:
        """Gives an integer n and the hypothesis at n. The statement at the start must follow from the steps before the
        block, and at n + 1 from those in it. Then it is known for each integer from the start."""
        n, first = self.context.fresh(*self.context.landmarks, stem="n"), _value(start, 0)
        at_n = _formula(statement(wrapped(n)))
        rule = Theorem("induction", forall(n, at_n), first)
        for _ in ("whole", "base"):
            rule = logic.apply(rule, self._shown(self.context, rule.conclusion.args[0]))
        reached, hypothesis = make("and", integer(n), le(first, n)), logic.assume(at_n)

        def concluded(last: Theorem) -> Theorem:
            return logic.apply(rule, logic.generalize(n, logic.discharge(reached, logic.discharge(at_n, last))))

        heading = ("By induction from ", first, ", where it is plain. Suppose that ", at_n, ".")
        with self._block(heading, self.context.given(logic.assume(reached), hypothesis), concluded):
            yield wrapped(n), hypothesis
            following = applied(forall(n, at_n), n + 1)
            self._step(self._shown(self.context.given(*filter(None, [self._last])), following))

    @contextmanager
    def _block(self, heading: Heading, inside: Context, concluded: Callable[[Theorem], Theorem]) -> Iterator[None]:
        outside, self.context, self._last = self.context, inside, None
        self._headings += (heading,)
        yield
        self.context, self._headings = outside, self._headings[:-1]
        try:
            closing = concluded(self.last)
            remark(closing, self._headings)  # its heading has said it
            self._step(closing)
        except Rejected as error:
            raise StepFailed(f"{_place()}: {error}") from None

    def _shown(self, context: Context, formula: Node, place: str = "") -> Theorem:
        if formula.op in ("forall", "implies") and (plain := assembled(context, formula)):
            return plain
        if formula.op == "and" and context.check(formula) is None:
            shown: list[Theorem] = []
            for part in formula.args:
                shown.append(
                    assembled(context, part) or context.check(part) or self._shown(context.given(*shown), part, place)
                )
            return logic.both(*shown)
        if theorem := strategy.with_rising_effort(context, formula, STEP_EFFORT):
            return theorem
        raise StepFailed(f"{place or _place()}: could not show {text(formula)}{_counterexample(context, formula)}")


def _counterexample(context: Context, formula: Node) -> str:
    """Numbers that meet the comparisons known so far, and at which the step fails."""
    if formula.op in ("le", "lt", "eq"):
        difference = context.normal(logic.gap(formula)).node
        for sample in samples(context):
            if sample.holds(make(formula.op, 0, difference)) is False:
                values = ", ".join(f"{text(leaf)} = {sample.value(leaf)}" for leaf in leaves(difference))
                return f"; the comparisons before it allow {values}, where it fails" if values else "; it is false"
    return ""


def _replaced(formula: Node, old: Node, new: Node) -> Node:
    return mapped(formula, lambda node, _: node.size < old.size, lambda node, *_: new if node is old else None)


def _written(statement: Statement | Iterable[Statement] | Node) -> Node:
    return statement if isinstance(statement, Node) else tree(conjunction(statement))


def _formula(statement: Statement | Iterable[Statement] | Node) -> Node:
    return reading(_written(statement)).true


def _value(given: Any, arity: int) -> Node:
    return in_reals(function_tree(given, arity) if arity or isinstance(given, Node) else tree(as_term(given)))


def in_reals(node: Node) -> Node:
    """A written term or function, in the kernel's total arithmetic."""
    if node.sort == "t":
        return value(node).real
    (name, _), body = opened(node)
    return function(var(name), in_reals(body))


def _place() -> str:
    """The file and the line of the author's step."""
    frame = inspect.currentframe()
    while frame and frame.f_globals["__name__"] in (__name__, logic.__name__, "contextlib"):
        frame = frame.f_back
    return f"{frame.f_code.co_filename.rpartition('/')[2]}:{frame.f_lineno}" if frame else "a step"
