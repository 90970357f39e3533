"""Using a constraint such as a² + b² + c² = 3 to make the goal homogeneous, after which the constraint is dropped."""

from verify.kernel.syntax import le, lt
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.absorbing import Fact
from verify.prover.core.context import Context
from verify.prover.core.evidence import NULL, Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import UNIT, Polynomial, Quotient
from verify.prover.core.samples import sampled_signs


def by_homogenising(goal: Goal) -> Theorem | None:
    if not goal.is_inequality or len(parts := _by_degree(goal.polynomial)) < 2:
        return None
    for fact in goal.context.facts:
        sides = _by_degree(fact.quotient.top)
        usable = fact.signs == NULL and not fact.quotient.bottom and len(sides) == 2 and max(sides) - min(sides) <= 2
        if usable and (found := _homogenised(goal, parts, fact, sides)):
            return found
    return None


def _by_degree(polynomial: Polynomial) -> dict[int, Polynomial]:
    terms: dict[int, dict] = {}
    for monomial, coefficient in polynomial.terms.items():
        terms.setdefault(sum(power for atom, power in monomial if atom.free), {})[monomial] = coefficient
    return {degree: Polynomial.of_terms(part) for degree, part in terms.items()}


def _homogenised(goal: Goal, parts: dict[int, Polynomial], fact: Fact, sides: dict[int, Polynomial]) -> Theorem | None:
    """The constraint says that a homogeneous H is 1. If H has degree 2, the goal is A + B·√H, and is squared."""
    free = _without(goal.context, fact)
    low, step = sides[min(sides)], max(sides) - min(sides)
    if not free.sign_of(low).strict:
        return None
    unit, halves = Quotient(-sides[max(sides)]) * Quotient(low).inverse(), [Quotient(UNIT * 0)] * 2
    for degree, part in parts.items():
        count, odd = divmod(max(parts) - degree, step)
        halves[odd] += Quotient(part) * unit**count
    even, odd_part = halves
    reduced, divisor = even, Evidence.plain(1)
    if odd_part.top:
        seen = sampled_signs(free, (even - odd_part).node)
        direction = next(iter(seen)) if len(seen) == 1 else 0
        if not direction or (apart := goal.prove(lt(0, ((even - odd_part) * direction).node), free)) is None:
            return None
        reduced, divisor = (even**2 - odd_part**2 * unit) * direction, Evidence.of(apart)
    if (found := goal.prove((lt if goal.strict else le)(0, reduced.node), free)) is None:
        return None
    evidence = Evidence.of(found) / divisor
    rest = goal.context.given(*divisor.facts).normal(goal.polynomial.node - evidence.form)
    cofactor = Quotient(rest.top.divided(fact.quotient.top)[0], rest.bottom)
    equation = Evidence(logic.gap(fact.theorem), (fact.theorem,)) * Evidence.plain(cofactor.node)
    return Goal(goal.context.given(*divisor.facts), goal.formula, goal.depth).by(evidence + equation)


def _without(context: Context, dropped: Fact) -> Context:
    return context.only(fact.theorem for fact in context.facts if fact is not dropped)
