"""Proving a formula: logic takes it apart, and the methods take turns at what is left."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from verify.caching import cached_property
from verify.kernel.algebra import Signs, comparison
from verify.kernel.syntax import FALSE, Node, Rejected, applied, negation, symbol
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.evidence import POSITIVE, Evidence, signing
from verify.prover.core.polynomials import Polynomial, TooLarge
from verify.prover.core.samples import Sample, fits, sampled_signs, samples

MAX_DEPTH = 24


@dataclass(frozen=True)
class Method:
    """One way to reach a goal. It returns a theorem of `goal.formula` or of `goal.reduced`, or None."""

    attempt: Callable[[Goal], Theorem | None]
    share: float = 0.5  # of the steps that are left when its turn comes
    scalar: bool = (
        True  # if so, it uses the comparisons alone, and is skipped where a sample shows that they fall short
    )


@dataclass(frozen=True)
class Goal:
    """A comparison, or a formula with no parts. The latter is read as 0 > 0, since a contradiction would prove it."""

    context: Context
    formula: Node
    depth: int

    @cached_property
    def _cleared(self) -> tuple[Polynomial, Evidence]:
        if not self.is_comparison:
            return Polynomial.constant(0), Evidence.plain(1)
        return self.context.cleared(logic.gap(self.formula))

    @property
    def is_comparison(self) -> bool:
        return logic.is_comparison(self.formula)

    @property
    def polynomial(self) -> Polynomial:
        """It has the sign of right − left."""
        return self._cleared[0]

    @property
    def signs(self) -> Signs:
        """Those that the polynomial may have: POSITIVE, NONNEGATIVE, NULL or NONZERO."""
        return comparison(self.formula)[2] if self.is_comparison else POSITIVE

    @property
    def is_inequality(self) -> bool:
        return self.is_comparison and self.formula.op in ("le", "lt")

    @property
    def strict(self) -> bool:
        return 0 not in self.signs

    @property
    def reduced(self) -> Node:
        return signing(self.polynomial.node, self.signs)

    def by(self, evidence: Evidence | None) -> Theorem | None:
        """The goal, if the evidence for its polynomial is enough."""
        if evidence is None or not evidence.signs <= self.signs:
            return None
        if self.is_comparison:
            return self.context.conclude(self.formula, evidence / self._cleared[1])
        return logic.from_contradiction(self.formula, self.context.conclude(FALSE, evidence))

    def prove(self, formula: Node, context: Context | None = None) -> Theorem | None:
        """A subgoal."""
        return prove(context or self.context, formula, self.depth + 1)

    def using(self, *theorems: Theorem) -> Theorem | None:
        """The same goal with more facts."""
        larger = self.context.given(*theorems)
        return None if larger is self.context else self.prove(self.formula, larger)

    def by_cases(self, cover: Theorem) -> Theorem | None:
        """The same goal under each alternative of the cover."""
        return logic.by_cases(cover, self.using)

    def leave_to(self, attempt: Callable[[Goal], Theorem | None]) -> None:
        """Spare the other methods this goal, since they could find nothing that this one does not."""
        self.context.memo["left to", self.formula] = attempt

    def seems_false(self) -> bool:
        """Whether it fails at a sample, so that the comparisons alone cannot prove it."""
        if sampled_signs(self.context, self.polynomial.node) <= self.signs:
            return False
        self.context.search.suspects.append(self.context)
        return True

    def add_sample(self, sample: Sample) -> None:
        """A point at which a method saw it fail. It warns the other methods, and may become a witness."""
        if fits(self.context, sample):
            samples(self.context).insert(0, sample)
            self.context.search.suspects.append(self.context)


def prove(context: Context, formula: Node, depth: int = 0) -> Theorem | None:
    """A theorem of the formula, whose hypotheses are among those of the context's theorems."""
    search = context.search
    if formula in context.known:
        return context.known[formula]
    if found := context.memo.get(("proved", formula)):
        return found
    allowance = search.limit - search.steps
    if search.exhausted or depth > MAX_DEPTH or ("hopeless", formula) in context.memo:
        return None
    if allowance <= 1.5 * context.memo.get(("failed", formula), -1):
        search.cut_short += 1
        return None
    context.memo["failed", formula], cuts = allowance, search.cut_short
    found = _guarded(lambda: context.check(formula)) or _guarded(lambda: _by_logic(context, formula, depth))
    context.memo["proved", formula] = found
    if found is None and search.cut_short == cuts:
        context.memo["hopeless", formula] = True
    return found


def prove_all(context: Context, formulas: Iterable[Node], depth: int = 0) -> list[Theorem] | None:
    """In order, each with the help of those before it."""
    proved: list[Theorem] = []
    for formula in formulas:
        if proved and (theorem := _guarded(functools.partial(context.check, formula))) is None:
            context = context.given(*proved)
        if (theorem := prove(context, formula, depth)) is None:
            return None
        proved.append(theorem)
    return proved


def _guarded(attempt: Callable[[], Theorem | None]) -> Theorem | None:
    """A step that the kernel rejects is a step not found. Set VERIFY_DEBUG to see it."""
    try:
        return attempt()
    except (Rejected, TooLarge, RecursionError):
        if os.environ.get("VERIFY_DEBUG"):
            raise
        return None


def _by_logic(context: Context, formula: Node, depth: int) -> Theorem | None:
    if formula.op == "and":
        parts = prove_all(context, formula.args, depth)
        return None if parts is None else logic.both(*parts)
    if formula.op == "forall":
        bound = context.fresh(formula).data, formula.data
        body = prove(context, applied(formula, symbol(*bound)), depth)
        return body and logic.generalize(bound, body)
    if logic.is_negation(formula) and formula.args[0].op in ("le", "lt"):
        denied = prove(context, logic.denial(formula.args[0]), depth)
        return denied and logic.algebra(formula, -logic.gap(denied), [denied])
    if formula.op == "implies" and not logic.is_comparison(formula):
        conclusion = prove(context.assuming(formula.args[0]), formula.args[1], depth)
        return conclusion and logic.discharge(formula.args[0], conclusion)
    if formula.op == "or" and formula.args:
        return _one_of(context, formula, depth)
    return _by_methods(Goal(context, formula, depth))


def _one_of(context: Context, formula: Node, depth: int) -> Theorem | None:
    """Prove one alternative where the others fail."""
    for place, chosen in enumerate(formula.args):
        others = [alternative for alternative in formula.args if alternative is not chosen]
        with context.search.share(1 / (len(formula.args) - place)):
            theorem = prove(context.assuming(*map(negation, others)), chosen, depth + 1)
        if theorem is not None:
            theorem = Theorem("either", formula, theorem)
            for other in others:
                if negation(other) in theorem.hypotheses:
                    instead = Theorem("either", formula, logic.assume(other))
                    theorem = logic.cases(logic.excluded_middle(other), instead, theorem)
            return theorem
    return None


def _by_methods(goal: Goal) -> Theorem | None:
    search, seems_false = goal.context.search, functools.cache(lambda _: goal.seems_false())
    if goal.formula not in goal.context.landmarks:
        goal.context.landmarks += (goal.formula,)
    for method in search.methods:
        if search.exhausted:
            return None
        if goal.context.memo.get(("left to", goal.formula), method.attempt) is not method.attempt:
            continue
        if method.scalar and seems_false(len(samples(goal.context))):
            continue
        with search.share(method.share):
            found = _guarded(functools.partial(method.attempt, goal))
        if found is not None:
            return found if found.conclusion is goal.formula else goal.by(Evidence.of(found))
    return None
