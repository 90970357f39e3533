"""Sums of roots. Each root is bounded by a rational function, through AM–GM with a guess at its value.

The guess agrees with the root to first order at a point where the inequality is tight, so the bound loses only to
fourth order there. What is left is a rational inequality.
"""

from collections.abc import Callable

from flint import fmpq

from verify.kernel.calculus import Slopes
from verify.kernel.syntax import ONE, Node, le, lt, number, substituted, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import UNIT, Quotient, product_of, sum_of
from verify.prover.core.samples import Sample, leaves
from verify.prover.core.solving import replaced
from verify.prover.methods.analysis import written
from verify.prover.methods.polynomials.means import LEVELS

_MAX_DEGREE = 4

# A factor that is 1 where the ratios are, and has the shares as its slopes there.
Correction = Callable[[list[Node], list[fmpq]], Node]


def by_bounding_roots(goal: Goal) -> Theorem | None:
    context = goal.context
    if not goal.is_inequality or not any(atom.op == "pow" and atom.free for atom in goal.polynomial.atoms):
        return None
    difference = logic.gap(goal.formula)
    variables = leaves(context.normal(difference).node)
    if not 1 < len(variables) <= 6 or any(it.op != "var" or it.args for it in variables):
        return None
    terms = list(written.terms(difference))
    rooted = [term for term in terms if any(atom.op == "pow" and atom.free for atom in context.normal(term).atoms)]
    if (level := _tight_level(context, difference, variables)) is None:
        return None
    for correction in (None, _no_correction, _linear_correction, _ratio_correction):
        bounds = [_below(context, term, variables, level, correction) for term in rooted]
        if None not in bounds:
            known = [bound for bound in bounds if bound]
            rest = sum_of([*(term for term in terms if term not in rooted), *(it.conclusion.args[0] for it in known)])
            with context.search.share(0.4 if correction in (None, _no_correction) else 0.7):
                if found := goal.prove(Node(goal.formula.op, (number(0), rest))):
                    return context.conclude(goal.formula, Evidence.sum(map(Evidence.of, [found, *known])))
    return None


def _tight_level(context: Context, difference: Node, variables: list[Node]) -> fmpq | None:
    """A number at which the two sides meet, if every variable has that value."""
    for level in LEVELS:
        context.search.spend(5)
        sample = Sample(dict.fromkeys(variables, level))
        value = sample.at(context.normal(difference).node)
        if (
            value.is_finite()
            and 0 in value
            and all(sample.sign(it.quotient.node) in (*it.signs, None) for it in context.facts)
        ):
            return level
    return None


def _below(
    context: Context, term: Node, variables: list[Node], level: fmpq, correction: Correction | None
) -> Theorem | None:
    """That a rational function is at most the term, which is plus or minus a root of one.

    With no correction, the root alone is bounded by its tangent, and the rest is a weight, as in Jensen's inequality.
    """
    direction = (evidence := context.sign(term)).direction
    root = term if direction > 0 else -term
    weight = ONE if correction else _weight(context, root)
    powers = ((degree, _raised(context, root, degree)) for degree in range(2, _MAX_DEGREE + 1))
    degree, radicand = next(
        ((n, it) for n, it in powers if not any(a.op == "pow" and a.free for a in it.atoms)), (0, None)
    )
    if not evidence.strict or radicand is None:
        return None
    bare = context.normal(radicand.node / weight**degree).node
    guess = _guess(context, root / weight, bare, degree, variables, level, correction or _no_correction)
    if guess is None or (positive := context.check(lt(0, guess := product_of([weight, guess])))) is None:
        return None
    # With u = root/guess, AM–GM says that n·u ≤ uⁿ + n − 1. It bounds the root from above, or at 1/u from below.
    size, ratio = evidence * direction, radicand.node / guess**degree
    u = size / Evidence.of(positive) if direction < 0 else Evidence.of(positive) / size
    slack = _slack(u, degree)
    if direction < 0:
        bound = -(guess * (ratio + (degree - 1)) / degree)
        return context.conclude(le(bound, term), slack * Evidence.of(positive) * fmpq(1, degree))
    if correction is None:
        bound = guess * (degree + 1 - 1 / ratio) / degree
        return context.conclude(le(bound, term), _slack(u, degree + 1) * size * fmpq(1, degree))
    bound = degree * guess / (1 / ratio + (degree - 1))
    return context.conclude(le(bound, term), slack * size / (u**degree + Evidence.plain(degree - 1)))


def _slack(u: Evidence, degree: int) -> Evidence:
    """uⁿ + n − 1 − n·u."""
    return (u + Evidence.plain(-1)) ** 2 * Evidence.sum(u**power * (degree - 1 - power) for power in range(degree - 1))


def _weight(context: Context, root: Node) -> Node:
    """What is left of a product when its roots, as they were written, are taken out."""
    for power in subtrees(root):
        if power.op == "pow" and power.free and power.args[1].op == "number" and power.args[1].data.q > 1:
            root = replaced(root, power, ONE)
    return context.normal(root).node


def _raised(context: Context, root: Node, degree: int) -> Quotient:
    """Top and bottom apart, since a normal form keeps the powers of a root in its bottom."""
    whole = context.normal(root)
    return context.normal(
        context.normal(whole.top.node**degree).node
        / context.normal(Quotient(UNIT).over(whole.bottom).node ** degree).node
    )


def _guess(
    context: Context,
    root: Node,
    radicand: Node,
    degree: int,
    variables: list[Node],
    level: fmpq,
    correction: Correction,
) -> Node | None:
    """The root's value at the tight point, times a correction. It is as homogeneous as the root is."""
    tight = {(it.data, 0): number(level) for it in variables}

    def at_tie(node: Node) -> fmpq | None:
        return context.normal(substituted(node, tight)).value

    slopes = [at_tie(Slopes((it.data, 0)).of(radicand)[0] / radicand) for it in variables]
    if None in slopes:
        return None
    shares = [slope * level / degree for slope in slopes if slope is not None]
    value, order = substituted(context.normal(root).node, tight), sum(shares, fmpq(0))
    doubled = substituted(radicand, {(it.data, 0): 2 * it for it in variables})
    is_homogeneous = order.q == 1 and context.normal(doubled / radicand).value is not None
    scale = sum_of(variables) / len(variables) if is_homogeneous else number(level)
    value = value * (scale / level) ** int(order) if is_homogeneous else value
    shares = [share - order / len(shares) * int(is_homogeneous) for share in shares]
    return context.normal(value * correction([it / scale for it in variables], shares)).node


def _no_correction(*_: object) -> Node:
    return ONE


def _linear_correction(ratios: list[Node], shares: list[fmpq]) -> Node:
    return sum_of([ONE, *((ratio - 1) * share for ratio, share in zip(ratios, shares, strict=True))])


def _ratio_correction(ratios: list[Node], shares: list[fmpq]) -> Node:
    """The same to first order, as a quotient of two means, which stays positive."""
    rising = [max(share, fmpq(0)) for share in shares]
    falling = [max(-share, fmpq(0)) for share in shares]
    spare = (1 - max(sum(rising), sum(falling))) / sum(rising) if any(rising) else 0
    top = [share * (1 + spare) for share in rising]
    return _linear_correction(ratios, top) / _linear_correction(
        ratios, [a - b for a, b in zip(top, shares, strict=True)]
    )
