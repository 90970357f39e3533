"""Sums of binomial terms: a whole one by the binomial theorem, and a tail or one term by exponential tilting."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple

from verify.kernel.meaning import value
from verify.kernel.syntax import ONE, ZERO, Node, eq, le, lt, make, subtrees, total
from verify.kernel.theorem import Theorem
from verify.notation.definitions.elementary import binomial
from verify.prover.core import logic
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import UNIT, Polynomial, Quotient, common_bottom, product_of, rank
from verify.prover.core.samples import sampled_signs
from verify.prover.methods import splitting
from verify.prover.methods.citing import citing
from verify.prover.methods.integers import eliminating, recurrences
from verify.prover.methods.integers.exponentials import as_a_multiple
from verify.prover.methods.integers.telescoping import Summand, explicit_sums, open_question, with_value

_MAX_MISSING = 3  # terms at each end of a sum that counts as whole


class BinomialTerm(NamedTuple):
    """scale·weight(k)·C(n, k)·xᵏ·yⁿ⁻ᵏ, with a polynomial weight."""

    n: Node
    x: Node
    y: Node
    scale: Node
    weight: Polynomial


def _term(n: Node, x: Node, y: Node, k: Node) -> Node:
    return value(binomial(n, k) * x**k * y ** (n - k)).real


def _recognised(summand: Summand) -> BinomialTerm | None:
    k, context = summand.index, summand.interior
    tops = (context.normal(it.args[0] + k).node for it in _moving(summand, "factorial"))
    if (n := next((it for it in tops if not k.free <= it.free), None)) is None:
        return None
    coefficient = make("factorial", n) / (make("factorial", k) * make("factorial", n - k))
    rest, weight = context.normal(summand.entry) * context.normal(coefficient).inverse(), UNIT
    for factor, power in rest.top.factors[1]:
        if k in factor.atoms and recurrences.is_polynomial_in(factor, k):
            weight = weight * factor**power
    ratio = summand.ratio((rest * Quotient(weight).inverse()).node)
    if ratio is None or k.free <= ratio.node.free:
        return None
    falling = (it for it in _moving(summand, "pow") if not k.free <= context.normal(it.args[1] + k).node.free)
    y = context.normal(product_of(it.args[0] for it in falling)).node
    x = (ratio * context.normal(y)).node
    known = context.normal(weight.node * _term(n, x, y, k))
    scale = (context.normal(summand.entry) * known.inverse()).node if known.top else k
    return None if k.free <= scale.free else BinomialTerm(n, x, y, scale, weight)


def _moving(summand: Summand, op: str) -> list[Node]:
    return [it for it in subtrees(summand.entry) if it.op == op and summand.index.free <= it.free and not it.loose]


def by_binomial_sums(goal: Goal) -> Theorem | None:
    for atom in explicit_sums(goal):
        if any(it.op == "factorial" for it in subtrees(atom.args[2])):
            summand = Summand.of(goal.context, atom)
            if term := _recognised(summand):
                ends = [goal.context.normal(it).value for it in (summand.low, term.n - summand.high)]
                if all(it is not None and 0 <= it <= _MAX_MISSING for it in ends):
                    return _whole(goal, atom, summand, term)
                return _tail(goal, atom, summand, term)
    return None


def _whole(goal: Goal, atom: Node, summand: Summand, term: BinomialTerm) -> Theorem | None:
    """The weight is its mean, plus a part whose sum telescopes."""
    context, k, (n, x, y, scale, weight) = goal.context, summand.index, term
    plain, odds = _term(n, x, y, k), [context.normal(it) for it in (x, y)]
    bottom = common_bottom(odds)
    above, below = odds[0].over(bottom) * context.normal(n - k).top, odds[1].over(bottom) * Polynomial.atom(k)
    parts = [*recurrences.differences(above, below, k, weight.degree(k) + 1), UNIT]
    if (weights := recurrences.combination(weight, parts, k)) is None:
        return None
    mean, multiplier = weights[-1], recurrences.with_coefficients(weights[:-1], k) * Quotient(below)
    if (question := open_question(goal, summand, multiplier) or open_question(goal, summand, mean)) is not None:
        return splitting.on(goal, question)
    share = scale * mean.node
    antidifference = scale * multiplier.node * plain if multiplier.top else ZERO
    rest = summand.summed(goal, eq(summand.entry - share * plain, summand.difference(antidifference)), antidifference)
    if rest is None:
        return None

    def use(theorem: Theorem) -> Theorem | None:
        closed = eq(atom, rest.conclusion.args[1] + share * theorem.conclusion.args[1] + share * missing)
        form = Evidence.of(rest) + Evidence.plain(share) * Evidence.of(theorem)
        return with_value(goal, atom, context.conclude(closed, form))

    missing = total(k, summand.low, summand.high, plain) - total(k, 0, n, plain)
    return citing(goal, "binomial_theorem", use, n=n, x=x, y=y)


def _tail(goal: Goal, atom: Node, summand: Summand, term: BinomialTerm) -> Theorem | None:
    context, (n, x, y, scale, weight) = goal.context, term
    if weight.atoms or not goal.is_inequality or not eliminating.is_bounded_above(goal, atom):
        return None
    if not (context.check(lt(0, x)) and context.check(lt(0, y))):
        return next((_where_positive(goal, it) for it in (x, y) if _is_open(goal, lt(0, it))), None)
    if (use := as_a_multiple(goal, atom, summand, scale, _term(n, x, y, summand.index))) is None:
        return None
    ends = [it for it in (summand.low, summand.high) if context.normal(it).top and context.normal(n - it).top]
    return _tilted(goal, use, ends, n=n, x=x, y=y, low=summand.low, high=summand.high)


def _where_positive(goal: Goal, value: Node) -> Theorem | None:
    with goal.context.search.share(0.2):
        shown = None if goal.context.sign(value).direction else goal.prove(lt(0, value))
    return goal.using(shown) if shown else splitting.on(goal, lt(0, value))


def by_binomial_term(goal: Goal) -> Theorem | None:
    """A bound above C(n, k), as a tail of one term."""
    context, factorials = goal.context, eliminating.factorials(goal)
    if not goal.is_inequality or not 3 <= len(factorials) <= 4:
        return None
    for whole, first, second in itertools.permutations(factorials, 3):
        n, k = whole.args[0], min(first.args[0], second.args[0], key=rank)
        if not context.normal(n - first.args[0] - second.args[0]).top:
            atom = whole if whole in goal.polynomial.atoms else make("log", whole)
            if not eliminating.is_bounded_above(goal, atom):
                return None
            use = functools.partial(eliminating.by_bound, goal, atom)
            return _tilted(goal, use, [k], n=n, x=ONE, y=ONE, low=k, high=k)
    return None


def _is_open(goal: Goal, formula: Node) -> bool:
    return not goal.context.check(formula) and not goal.context.absurd(logic.assume(formula))


def _tilted(goal: Goal, use: Callable[[Theorem], Theorem | None], ends: list[Node], **tail: Node) -> Theorem | None:
    """No tilt; the one that has its mean at the tail's end; and those that would if the law were Poisson's."""
    context, (n, x, y) = goal.context, (tail[name] for name in "nxy")
    edges = (it for k in ends for it in (lt(0, k), lt(k, n)) if _is_open(goal, it))
    best = [(k, k * y / ((n - k) * x)) for k in ends]
    poisson = [(k, k * scale / (n * x)) for k in ends for scale in (x + y, y)]
    has_power_of_e = any(it.op == "exp" and it.args[0] in ends for it in goal.polynomial.atoms)  # as Poisson's bound
    for k, tilt in [(ZERO, ONE), *(poisson + best if has_power_of_e else best + poisson)]:
        if tilt is not ONE and (edge := next(edges, None)) is not None:
            return splitting.on(goal, edge)
        if context.check(lt(0, tilt)):
            with context.search.share(0.8):
                if found := citing(goal, "binomial_tail", use, k=k, t=context.normal(tilt).node, **tail):
                    return found
    sides = (le(n * x, k * (x + y)) for k in ends if tail["low"] is not tail["high"])
    changing = (it for it in sides if len(sampled_signs(context, logic.gap(it)) - {0}) > 1)
    return next((splitting.on(goal, it) for it in changing), None)
