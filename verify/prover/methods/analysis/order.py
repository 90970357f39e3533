"""Lemmas on the order of the reals, and on the functions that keep it."""

import functools
import math

from verify.kernel.syntax import FALSE, Node, Rejected, eq, le, lt, make, var
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.evidence import Evidence
from verify.prover.methods.splitting import from_denial


@functools.cache
def _either_order() -> Theorem:
    x, y = var("x"), var("y")
    goal, cover = make("or", le(x, y), le(y, x)), logic.law("order", x, y)
    weak, strict = map(logic.assume, cover.conclusion.args)
    weakened = logic.algebra(le(y, x), logic.gap(strict), [strict])
    theorem = logic.cases(cover, Theorem("either", goal, weak), Theorem("either", goal, weakened))
    return Theorem("lemma", "the order is total", logic.generalize(x, logic.generalize(y, theorem)))


def either_way(x: Node, y: Node) -> Theorem:
    """x ≤ y or y ≤ x."""
    return logic.instance(_either_order(), x, y)


def of_images(context: Context, formula: Node) -> Theorem | None:
    """f(a) < f(b) or f(a) ≤ f(b), for an exponential, a logarithm or a root, if the same is plain of a and b."""
    low, high = formula.args
    if low.op != high.op or low.args[1:] != high.args[1:] or low.op not in ("exp", "log", "pow"):
        return None
    inner = context.check(Node(formula.op, (low.args[0], high.args[0])))
    return inner and kept(context, low, inner)


def kept(context: Context, image: Node, order: Theorem) -> Theorem | None:
    """From a < b or a ≤ b, the same of f(a) and f(b). The image is f(a)."""
    a, b = order.conclusion.args
    other = Node(image.op, (b, *image.args[1:]))
    if image.op == "pow":
        return _kept_by_root(context, image, other, order)
    if image.op == "exp":
        rule = logic.law("exp_rises", a, b)
    elif positive := context.check(lt(0, a)):
        rule = logic.apply(logic.law("log_rises", a, b), positive)
    else:
        return None
    if order.conclusion.op == "lt":
        return logic.apply(rule, order)
    cover = logic.law("order", b, a)
    tie, below = map(logic.assume, cover.conclusion.args)
    reverse = logic.algebra(le(logic.gap(order), 0), logic.gap(tie), [tie])
    same = logic.congruence(image, [logic.algebra(eq(a, b), logic.gap(order), [order, reverse])])
    return logic.cases(cover, *(_weakened(it) for it in (same, logic.apply(rule, below))))


def _weakened(theorem: Theorem) -> Theorem:
    return logic.algebra(le(*theorem.conclusion.args), logic.gap(theorem), [theorem])


def _kept_by_root(context: Context, low: Node, high: Node, order: Theorem) -> Theorem | None:
    """Were the roots in the other order, so would their powers be."""
    exponent = low.args[1]
    if exponent.op != "number" or exponent.data.p != 1 or not context.check(le(0, low.args[0])):
        return None
    goal, degree = Node(order.conclusion.op, (low, high)), int(exponent.data.q)
    denial, x, y = logic.assume(logic.denial(goal)), context.sign(low), context.sign(high)
    if not (x.direction > 0 and y.direction > 0):
        return None
    excess = Evidence.of(denial)
    powers = Evidence.sum(excess**it * y ** (degree - it) * math.comb(degree, it) for it in range(1, degree + 1))
    try:
        absurd = context.conclude(FALSE, powers + Evidence.of(order))
    except Rejected:  # the powers of the roots were not recognised
        return None
    return from_denial(goal, absurd)
