"""A goal as a linear combination of the facts, of Shannon's inequalities, and of what holds of copies."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from flint import fmpq

from verify.kernel.syntax import ONE, Node, applied, in_range, le, lt, make, subtrees
from verify.kernel.theorem import Theorem
from verify.notation.definitions import LAW, OUTCOMES
from verify.prover.core import linear, logic, sums
from verify.prover.core.context import Context
from verify.prover.core.evidence import NONNEGATIVE, NONZERO, NULL, POSITIVE, Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.linear import Signed
from verify.prover.core.numeric import Numeric
from verify.prover.core.polynomials import UNIT, Polynomial, monomial_node
from verify.prover.methods.entropies import inequalities
from verify.prover.methods.entropies.copying import MAX_WITH_COPIES, Plan, promising_plans
from verify.prover.methods.entropies.inequalities import Information
from verify.prover.methods.entropies.partitions import Law, X, is_law
from verify.prover.methods.entropies.spaces import Extension, Space
from verify.prover.methods.entropies.systems import LAW_SYMBOL, Fact, Unknowns, facts_of, has_entropies, variables_of
from verify.prover.methods.splitting import by_two_sides

MAX_VARIABLES = 10  # for all of Shannon's inequalities; variables that always stand together count as one
MAX_IN_CHAIN = 30  # for those along one chain rule
MAX_NONLINEAR = 3

_MANY_VARIABLES = 8
_MAX_FAMILY = 1000
_STEPS_FOR_AN_INSTANCE = 100
_PAUSE = object()  # the next attempt needs more steps than are left
_ENCLOSURE_BITS = 256
_IS_LAW = is_law(LAW, OUTCOMES)
_LOG_2 = Polynomial.atom(make("log", 2))


def by_shannon(goal: Goal) -> Theorem | None:
    context = goal.context
    if _IS_LAW.args[-1] not in context.known or goal.signs == NONZERO or context.questions(goal.polynomial.atoms):
        return None
    if goal.signs == NULL:
        return by_two_sides(goal) if has_entropies(goal.polynomial) else None
    if ("shannon", goal.formula) not in context.memo:
        context.memo["shannon", goal.formula] = _attempts(goal)
    for found in context.memo["shannon", goal.formula]:  # it goes on where a smaller allowance left it
        if isinstance(found, Theorem):
            return found
        if found is _PAUSE or context.search.exhausted:
            context.search.cut_short += 1
            break
    return None


def with_elemental_facts(goal: Goal) -> Theorem | None:
    """Where entropies are multiplied, or stand inside functions, the other methods are told Shannon's inequalities."""
    context = goal.context
    if _IS_LAW.args[-1] not in context.known:
        return None
    monomials = [
        it for polynomial in (goal.polynomial, *(it.polynomial for it in facts_of(context))) for it in polynomial.terms
    ]
    inner = [part for it in monomials if not variables_of(node := monomial_node(it)) for part in subtrees(node)]
    if not any(map(variables_of, inner)) or (law := _law(context)) is None:
        return None
    unknowns = Unknowns(map(Polynomial.atom, filter(variables_of, subtrees(*map(monomial_node, monomials)))))
    if len(blocks := inequalities.blocks_of(unknowns.masks)) > MAX_NONLINEAR:
        return None
    space, informations = Space(law, unknowns.names), list(inequalities.elemental(blocks))
    informations += [Information(mask, mask, 0) for mask in unknowns.masks]
    context.search.spend(_STEPS_FOR_AN_INSTANCE * len(informations))
    return goal.using(*map(space.nonnegative, informations))


def _attempts(goal: Goal) -> Iterator[object]:
    known = [fact for fact in facts_of(goal.context) if fact.signs != NONZERO]
    about_entropies = [fact for fact in known if has_entropies(fact.polynomial)]
    facts = list(known)
    if not (has_entropies(goal.polynomial) or about_entropies):
        return
    # In bits, what is said of a number R alone must meet what is said of R·log 2 and entropies.
    in_bits = any(_LOG_2.atoms[0] in it.atoms for it in (goal.polynomial, *(it.polynomial for it in about_entropies)))
    if in_bits:
        facts += [_times_log_2(goal.context, it) for it in known if not has_entropies(it.polynomial)]
    if (law := _law(goal.context)) is not None:
        for unit in (UNIT, _LOG_2) if in_bits and not has_entropies(goal.polynomial) else (UNIT,):
            yield from _Program(goal, law, facts, unit).attempts()


def _times_log_2(context: Context, fact: Signed) -> Signed:
    return Signed(fact.polynomial * _LOG_2, fact.signs, lambda: fact.evidence() * context.sign_of(_LOG_2))


def _law(context: Context) -> Law | None:
    whole, size, _, total = (context.known.get(part) for part in _IS_LAW.args)
    nonnegative = context.assuming(in_range(X, 1, OUTCOMES)).check(le(0, applied(LAW, X)))
    if not (whole and size and nonnegative and total):
        return None
    return Law(LAW, OUTCOMES, logic.both(whole, size, sums.for_all_indices(X, ONE, OUTCOMES, nonnegative), total))


def _enclosures(context: Context, polynomials: Iterable[Polynomial]) -> Iterator[Signed]:
    """Rational bounds on the constants, such as log 3."""
    for monomial in dict.fromkeys(it for polynomial in polynomials for it in polynomial.terms if it):
        node = monomial_node(monomial)
        if not node.free and (ball := Numeric(context.search, node)(bits=2 * _ENCLOSURE_BITS)).is_finite():
            mantissa, exponent = ball.mid().man_exp()
            middle = mantissa * fmpq(2) ** exponent
            for side in (-1, 1):
                bound = middle + side * abs(middle) / 2**_ENCLOSURE_BITS
                gap = (Polynomial.of_terms({monomial: fmpq(1)}) - bound) * -side
                yield Signed(gap, POSITIVE, functools.partial(_evaluated, lt(0, gap.node)))


def _evaluated(formula: Node) -> Evidence:
    return Evidence.of(logic.evaluate(formula, 2 * _ENCLOSURE_BITS))


class _Program:
    def __init__(self, goal: Goal, law: Law, facts: list[Signed], unit: Polynomial) -> None:
        self.goal, self.unit, self.search = goal, unit, goal.context.search
        polynomials = [goal.polynomial * unit, *(fact.polynomial for fact in facts)]
        unknowns = Unknowns(polynomials)
        self.target, self.masks = unknowns.row(polynomials[0]), unknowns.masks
        self.facts = list(map(unknowns.fact, (linear.ONE_IS_POSITIVE, *facts, *_enclosures(goal.context, polynomials))))
        self.space, self.blocks = Space(law, unknowns.names), inequalities.blocks_of(self.masks)
        self.others = {
            key for row in (self.target, *(it.row for it in self.facts)) for key in row if isinstance(key, tuple)
        }
        self.is_linear = not any(variables_of(part) for key in self.others for part in subtrees(monomial_node(key)))

    def attempts(self) -> Iterator[object]:
        """From the cheapest to the dearest."""
        count, plain = len(self.blocks), Plan(tuple(self.blocks))
        if self._has_no_other_method():
            self.goal.leave_to(by_shannon)
        for family in self._families():
            self.search.spend(len(family) ** 2 / 400)
            yield self._proof(plain, inequalities.among(self.blocks, family))
        if count > MAX_VARIABLES:
            self._remark(
                f"Shannon's inequalities are searched in full for at most {MAX_VARIABLES} variables, not {count}"
            )
            return
        while self.search.limit - self.search.steps < _steps_to_solve(count * count * 2**count // 8):
            yield _PAUSE
        yield self._proof(plain, inequalities.elemental(self.blocks))
        if not self.is_linear:
            return
        self._remark("it does not follow linearly from Shannon's inequalities, which does not make it false")
        if 4 <= count < MAX_WITH_COPIES:
            for plan in promising_plans(self.search, plain, self.target, self.facts):
                yield plan and self._proof(plan, inequalities.elemental(plan.blocks))

    def _has_no_other_method(self) -> bool:
        """Whether the facts are only the sample space, and linear comparisons of entropies and real variables."""
        context = self.goal.context
        moving = [[part for part in monomial if part[0].free] for monomial in self.others]
        return (
            has_entropies(self.goal.polynomial)
            and all(len(parts) <= 1 and all(it.op == "var" and power == 1 for it, power in parts) for parts in moving)
            and not context.clauses
            and all(it.conclusion.free <= _IS_LAW.free for it in (*context.universals, *context.integers))
            and not any(fact.signs == NONZERO or fact.unsettled for fact in context.facts)
            and not any(LAW_SYMBOL in lemma.claim.free for lemma in self.search.lemmas)
        )

    def _families(self) -> Iterator[set[int]]:
        if len(self.blocks) > MAX_IN_CHAIN:
            return
        in_order = sorted(self.blocks, key=lambda block: _natural_order(self.space.listed(block)))
        families = [inequalities.chain_sets(in_order, self.masks)]
        is_constrained = any(isinstance(key, int) for fact in self.facts for key in fact.row)
        if is_constrained and len(self.blocks) >= _MANY_VARIABLES:
            in_goal = inequalities.chain_sets(in_order, [key for key in self.target if isinstance(key, int)])
            families.append(families[0] | inequalities.with_runs(in_order, in_goal))
        yield from (family for family in families if len(family) <= _MAX_FAMILY)

    def _remark(self, remark: str) -> None:
        if self.goal.is_comparison and self.goal.depth <= 1:
            self.search.known[remark] = None

    def _proof(self, plan: Plan, candidates: Iterable[Information]) -> Theorem | None:
        informations, facts = list(candidates), list(self.facts)

        @functools.cache
        def extension(level: int) -> Extension:  # made only if the weights are found
            return Extension(extension(level - 1) if level else self.space, plan.copies[level])

        def of_copy(level: int, mask: int | None) -> Evidence:
            return Evidence.of(extension(level).as_original(mask) if mask else extension(level).independence())

        for level, copy in enumerate(plan.copies):
            facts.append(Fact(copy.independence, NONNEGATIVE, functools.partial(of_copy, level, None)))
            for mask in plan.mirrored(copy):
                row = inequalities.vector([copy.original(mask)], [mask])
                facts.append(Fact(row, NULL, functools.partial(of_copy, level, mask)))
        rows = [(fact.row, fact.signs) for fact in facts] + [(it.vector, NONNEGATIVE) for it in informations]
        self.search.spend(_steps_to_solve(len(rows)))
        if (weights := linear.multipliers(self.target, rows, strict=self.goal.strict)) is None:
            return None
        top = extension(len(plan.copies) - 1) if plan.copies else self.space
        shannon = {informations[at - len(facts)]: it for at, it in weights.items() if at >= len(facts)}
        parts = [facts[at].evidence() * weight for at, weight in weights.items() if at < len(facts)]
        parts += [Evidence.of(top.nonnegative(it)) * weight for it, weight in inequalities.merged(shannon).items()]
        self.search.spend(_STEPS_FOR_AN_INSTANCE * len(parts))
        theorem = self.goal.by(Evidence.sum(parts) / self.goal.context.sign_of(self.unit))
        return theorem and top.dropped(theorem)


def _steps_to_solve(rows: int) -> float:
    return 10 + rows**1.3 / 5


def _natural_order(name: str) -> list[Any]:
    """X2 comes before X10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", name))]
