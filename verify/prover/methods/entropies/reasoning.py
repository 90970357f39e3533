"""Short steps for the lemmas about entropies, and the facts about real numbers that they use."""

import functools
from collections.abc import Callable, Iterable

from verify.kernel.guards import Rejected
from verify.kernel.syntax import ZERO, Node, Symbol, eq, integer, le, lt, make, negation, var
from verify.kernel.theorem import Theorem
from verify.prover.core import linear, logic
from verify.prover.core.context import Context
from verify.prover.core.evidence import Evidence
from verify.prover.core.polynomials import Polynomial
from verify.prover.core.search import Search
from verify.prover.core.sums import Ring


class _RewritingRing(Ring):
    def __init__(self, equations: Iterable[Theorem]) -> None:
        super().__init__()
        self.rewrites.update((equation.conclusion.args[0], equation) for equation in equations)

    def _worked_out(self, node: Node) -> Polynomial:
        if node in self.rewrites:
            return self.polynomial(self.rewrites[node].conclusion.args[1])
        return super()._worked_out(node)


def follows(goal: Node, *facts: Theorem | Evidence, rewriting: Iterable[Theorem] = ()) -> Theorem:
    """A comparison that is a linear combination of the facts, once sums are expanded and the equations applied."""
    ring = _RewritingRing(rewriting)
    reasons = [Evidence.of(fact) if isinstance(fact, Theorem) else fact for fact in facts]
    known = [linear.signed(ring.polynomial(reason.form), reason) for reason in reasons]
    evidence = linear.combination(ring.polynomial(logic.gap(goal)), known, strict=goal.op == "lt")
    if evidence is None:
        raise Rejected("the comparison is no linear combination of the facts")
    return ring.algebra(goal, evidence.form, evidence.facts)


def product(*facts: Theorem) -> Evidence:
    return Evidence.product(map(Evidence.of, facts))


def given(*theorems: Theorem) -> Context:
    return Context(Search()).given(*theorems)


def closed(symbols: Iterable[Node | Symbol], premises: Iterable[Theorem], theorem: Theorem) -> Theorem:
    """For all values of the symbols, the assumed premises imply the theorem, one after another."""
    for premise in reversed(list(premises)):
        theorem = logic.discharge(premise.conclusion, theorem)
    for bound in reversed(list(symbols)):
        theorem = logic.generalize(bound, theorem)
    return theorem


def under(template: Callable[[Node], Node], equation: Theorem) -> Theorem:
    """From a = b, that template(a) = template(b)."""
    start = template(equation.conclusion.args[0])
    return logic.rewritten(logic.reflexive(start), equation, lambda hole: eq(start, template(hole)))


def guarded_log(value: Node) -> Node:
    return make("if", lt(0, value), make("log", value), 0)


@functools.cache
def _wider_guard() -> Theorem:
    t, n = var("t"), var("n")
    whole, positive = logic.assume(integer(n)), lt(0, t)
    goal = eq(guarded_log(t), make("if", make("and", whole.conclusion, positive), make("log", t), 0))
    cases = (given(whole, logic.assume(case)).conclude(goal) for case in (positive, negation(positive)))
    return closed([t, n], [whole], logic.cases(logic.excluded_middle(positive), *cases))


def with_wider_guard(value: Node, whole: Theorem) -> Theorem:
    """The guard in the definition of an entropy also asks that the number of outcomes be whole."""
    return logic.apply(logic.instance(_wider_guard(), value, *whole.conclusion.args), whole)


def _zero_or_positive(nonnegative: Theorem, prove: Callable[[Context], Theorem]) -> Theorem:
    value = nonnegative.conclusion.args[1]
    zero = logic.algebra(eq(value, 0), -value, [nonnegative, logic.assume(le(value, 0))])
    return logic.cases(logic.law("order", value, 0), prove(given(zero)), prove(given(logic.assume(lt(0, value)))))


def _plain(context: Context, formula: Node) -> Theorem:
    if (theorem := context.check(formula)) is None:
        raise Rejected("the formula is not plain")
    return theorem


@functools.cache
def _inverse() -> Theorem:
    t = var("t")
    nonnegative = logic.assume(le(0, t))
    goal = make("and", le(0, 1 / t), le(t * (1 / t), 1))

    def prove(context: Context) -> Theorem:
        if eq(t, 0) not in context.known:
            return _plain(context, goal)
        vanishes = logic.chained(under(lambda it: 1 / it, context.known[eq(t, 0)]), logic.evaluate(eq(1 / ZERO, 0)))
        return logic.both(*(follows(part, rewriting=[vanishes]) for part in goal.args))

    return closed([t], [nonnegative], _zero_or_positive(nonnegative, prove))


def inverse(nonnegative: Theorem) -> list[Theorem]:
    """From 0 ≤ t, that 0 ≤ 1/t and t·(1/t) ≤ 1."""
    return logic.parts(logic.apply(logic.instance(_inverse(), nonnegative.conclusion.args[1]), nonnegative))


def _weighted(conclude: Callable[..., Theorem], goal: Node, weight: Node, *premises: Node) -> Theorem:
    """A lemma that is trivial at a weight of 0. Otherwise each premise a ≤ b shows in turn that b is positive."""
    nonnegative, assumed = logic.assume(le(0, weight)), [logic.assume(premise) for premise in premises]

    def prove(context: Context) -> Theorem:
        if eq(weight, 0) in context.known:
            return follows(goal, rewriting=[context.known[eq(weight, 0)]])
        positive = context.known[lt(0, weight)]
        above = [follows(lt(0, premise.args[1]), positive, *assumed) for premise in premises]
        return conclude(context.given(*above), positive, *assumed)

    symbols = [weight, *(premise.args[1] for premise in premises)]
    return closed(symbols, [nonnegative, *assumed], _zero_or_positive(nonnegative, prove))


def _at(lemma: Theorem, *premises: Theorem) -> Theorem:
    """A lemma whose variables are the right sides of its premises."""
    return logic.apply(logic.instance(lemma, *(premise.conclusion.args[1] for premise in premises)), *premises)


@functools.cache
def _cancelling() -> Theorem:
    p, t = var("p"), var("t")
    goal = eq(p * t * (1 / t), p)
    return _weighted(lambda context, *_: context.conclude(goal), goal, p, le(p, t))


def cancelling(*premises: Theorem) -> Theorem:
    """From 0 ≤ p and p ≤ t, that p·t/t = p."""
    return _at(_cancelling(), *premises)


@functools.cache
def _smaller_share() -> Theorem:
    p, s, t = var("p"), var("s"), var("t")
    goal = le(p * (1 / t), p * (1 / s))

    def conclude(context: Context, positive: Theorem, _: Theorem, ordered: Theorem) -> Theorem:
        return context.conclude(goal, product(positive, ordered) / context.sign(s * t))

    return _weighted(conclude, goal, p, le(p, s), le(s, t))


def smaller_share(*premises: Theorem) -> Theorem:
    """From 0 ≤ p, p ≤ s and s ≤ t, that p/t ≤ p/s."""
    return _at(_smaller_share(), *premises)


@functools.cache
def _log_of_ratio() -> Theorem:
    p, a, b, c, d = map(var, "pabcd")
    goal = le(
        p * (guarded_log(a) + guarded_log(b) - guarded_log(c) - guarded_log(d)), p * a * b * (1 / c) * (1 / d) - p
    )

    def conclude(context: Context, positive: Theorem, *_: Theorem) -> Theorem:
        tangent = logic.law("exp_tangent", make("log", a * b / (c * d)))
        return context.conclude(goal, product(positive, tangent))

    return _weighted(conclude, goal, p, *(le(p, it) for it in (a, b, c, d)))


def log_of_ratio(*premises: Theorem) -> Theorem:
    """From 0 ≤ p and p ≤ a, b, c, d, that p·log(ab/cd) ≤ p·(ab/cd − 1)."""
    return _at(_log_of_ratio(), *premises)
