"""Each logarithm gives way to a bound that touches it at 1: a tangent or a Padé approximant. The rest is algebra."""

import functools
from collections.abc import Iterable

from flint import fmpq, fmpq_poly

from verify.kernel.syntax import ZERO, Node, forall, implies, le, lt, make, var
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.numeric import Numeric
from verify.prover.core.polynomials import power_of, scaled, sum_of
from verify.prover.core.samples import leaves, samples
from verify.prover.core.solving import replaced
from verify.prover.methods.analysis import written
from verify.prover.methods.analysis.forms import is_algebraic

_MAX_LOGARITHMS = 6
_ORDERS = (3, 5, 7)
_U = var("u")


def by_tangents_as_written(goal: Goal) -> Theorem | None:
    if len(leaves(*goal.polynomial.atoms)) < 2:
        return None
    has_roots = any(it.op == "pow" for it in goal.polynomial.atoms)
    return _by_bounds(goal, [_U - 1, 2 * (_U ** fmpq(1, 2) - 1)][: 1 + has_roots])


def by_approximants(goal: Goal) -> Theorem | None:
    """With one variable, derivatives do better."""
    return _by_bounds(goal, map(_convergent, _ORDERS)) if len(leaves(*goal.polynomial.atoms)) > 1 else None


@functools.cache
def _convergent(order: int) -> Node:
    """Of the continued fraction of log u. Those of odd order are above it for all positive u."""
    excess = fmpq_poly([-1, 1])
    top, bottom = fmpq_poly([order]), fmpq_poly([1])
    for level in reversed(range(1, order)):
        top, bottom = level * top + ((level + 1) // 2) ** 2 * excess * bottom, top

    def node(poly: fmpq_poly) -> Node:
        return sum_of(scaled(it, power_of(_U, power)) for power, it in enumerate(poly.coeffs()) if it)

    return (_U - 1) * node(bottom) / node(top)


def _by_bounds(goal: Goal, uppers: Iterable[Node]) -> Theorem | None:
    context = goal.context
    if not goal.is_inequality or not any(it.op == "log" and it.free for it in goal.polynomial.atoms):
        return None
    logarithms = written.outermost(goal, lambda node: node.op == "log")
    if not 0 < len(logarithms) <= _MAX_LOGARITHMS or (parts := written.linear_in(goal, logarithms)) is None:
        return None
    terms = [
        (log, weight, context.sign(weight))
        for log, weight in zip(logarithms, parts[1], strict=True)
        if weight is not ZERO
    ]
    if not terms or not all(
        it.direction and is_algebraic(weight) and is_algebraic(log.args[0]) for log, weight, it in terms
    ):
        return None
    if not is_algebraic(parts[0]) or not all(context.check(lt(0, log.args[0])) for log, _, _ in terms):
        return None
    # A logarithm with a positive weight is minus that of the reciprocal.
    arguments = [1 / log.args[0] if evidence.direction > 0 else log.args[0] for log, _, evidence in terms]
    for upper in uppers:
        bounded = (
            -it.direction * weight * replaced(upper, _U, u) for (_, weight, it), u in zip(terms, arguments, strict=True)
        )
        weaker = Node(goal.formula.op, (ZERO, sum_of([parts[0], *bounded])))
        truth = Numeric(context.search, context.without_solved(weaker))
        if not samples(context) or any(truth.at(sample) is False for sample in samples(context)):
            continue
        with context.search.share(0.6):
            found = goal.prove(weaker)
        if found and (lemma := _lemma(goal, upper)):
            bounds = (logic.apply(logic.instance(lemma, u), logic.sure(context.check(lt(0, u)))) for u in arguments)
            spare = (Evidence.of(bound) * it * it.direction for bound, (_, _, it) in zip(bounds, terms, strict=True))
            return context.conclude(goal.formula, Evidence.sum([Evidence.of(found), *spare]))
    return None


def _lemma(goal: Goal, upper: Node) -> Theorem | None:
    formula = forall(_U, implies(lt(0, _U), le(make("log", _U), upper)))
    found = goal.prove(formula, goal.context.only([]))
    return found and Theorem("lemma", "an upper bound for the logarithm", found)
