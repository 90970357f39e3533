"""Completing the square in one variable, which leaves a goal without it."""

from verify.kernel.syntax import Node, le, lt
from verify.kernel.theorem import Theorem
from verify.prover.core.evidence import NEGATIVE, Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.samples import leaves, sampled_signs
from verify.prover.methods import splitting

_MAX_TERMS = 150
_MAX_ATTEMPTS = 2


def by_completing_the_square(goal: Goal) -> Theorem | None:
    polynomial = goal.polynomial
    if not goal.is_inequality or len(polynomial) > _MAX_TERMS:
        return None
    usable = [atom for atom in polynomial.atoms if atom.free and polynomial.degree(atom) == 2 and _is_plain(goal, atom)]
    usable.sort(key=lambda atom: polynomial.coefficients(atom)[2].degree())
    for atom in usable[:_MAX_ATTEMPTS]:
        with goal.context.search.share(0.6):
            if found := _completed(goal, atom):
                return found
    return None


def _is_plain(goal: Goal, atom: Node) -> bool:
    """Whether the discriminant is free of it, and seems to be of the right sign."""
    constant, slope, curvature = goal.polynomial.coefficients(atom)
    if atom in leaves(*constant.atoms, *slope.atoms, *curvature.atoms):
        return False
    seen = (sampled_signs(goal.context, it.node) for it in (curvature, curvature * constant * 4 - slope**2))
    return all(signs.isdisjoint(NEGATIVE) for signs in seen)


def _completed(goal: Goal, atom: Node) -> Theorem | None:
    """4a·(ax² + bx + c) = (2ax + b)² + (4ac − b²)."""
    context, (constant, slope, curvature) = goal.context, goal.polynomial.coefficients(atom)
    if not context.sign_of(curvature).strict and context.sign_of(curvature).direction > 0:
        return splitting.on(goal, lt(0, curvature.node))
    rest = curvature * constant * 4 - slope**2
    convex = goal.prove(lt(0, curvature.node))
    least = convex and goal.prove((lt if goal.strict else le)(0, rest.node))
    if convex is None or least is None:
        return None
    square = Evidence.plain(goal.polynomial.derivative(atom).node) ** 2
    return goal.by((square + Evidence.of(least)) / (Evidence.of(convex) * 4))
