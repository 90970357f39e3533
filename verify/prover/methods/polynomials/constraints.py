"""Using a constraint such as a² + b² + c² = 3 to make the goal homogeneous, after which the constraint is dropped."""

from verify.kernel.syntax import le, lt
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.absorbing import Fact
from verify.prover.core.context import Context
from verify.prover.core.evidence import NONZERO, NULL, Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import UNIT, Polynomial, Quotient
from verify.prover.core.samples import sampled_signs
from verify.prover.methods import splitting
from verify.prover.methods.analysis import substitution


def by_homogenising(goal: Goal) -> Theorem | None:
    if not goal.is_inequality or len(parts := by_degree(goal.polynomial)) < 2:
        return None
    for fact in goal.context.facts:
        sides = by_degree(fact.quotient.top)
        if len(sides) != 2 or fact.signs == NONZERO or (fact.signs != NULL and not _binds_all(goal, fact)):
            continue
        step = max(sides) - min(sides)
        is_in_step = step == 2 or all((max(parts) - degree) % step == 0 for degree in parts)
        if is_in_step and (found := _homogenised(goal, parts, fact, sides)):
            return found
    return None


def _binds_all(goal: Goal, fact: Fact) -> bool:
    """Whether an inequality is a nonlinear one in all of the goal's variables. The cones take in a linear one."""
    atoms = fact.quotient.top.atoms
    is_polynomial = all(it.op == "var" for it in (*atoms, *goal.polynomial.atoms) if it.free)
    return (
        is_polynomial
        and len(atoms) > 1
        and fact.quotient.top.degree() > 1
        and fact.quotient.top.free == goal.polynomial.free
    )


def by_solving(goal: Goal) -> Theorem | None:
    """Split on the sign of a variable, if an equation such as abc = 1 can then be solved."""
    context = goal.context
    for fact in context.facts if goal.is_comparison else ():
        equation = fact.quotient.top
        for atom in equation.atoms if fact.signs == NULL and equation.free & goal.polynomial.free else ():
            slope = equation.coefficients(atom)[-1]
            if atom.op == "var" and equation.degree(atom) == 1 and len(slope) == 1:
                unsigned = (it for it in slope.atoms if it.op == "var" and not context.sign(it).strict)
                if (variable := next(unsigned, None)) is not None:
                    return splitting.on_sign(goal, variable)
    return None


def by_ratios(goal: Goal) -> Theorem | None:
    """Under abc = 1, write a = x/y, b = y/z and c = z/x. With c solved for and y = 1, that only inverts b."""
    context, atoms = goal.context, goal.polynomial.atoms
    if not goal.is_inequality or len(atoms) != 2 or not all(it.op == "var" and context.sign(it).strict for it in atoms):
        return None
    values = (context.normal(it) for it in context.solved)
    if not any(it.top.value and set(it.bottom) == set(map(Polynomial.atom, atoms)) for it in values):
        return None
    for atom in atoms:
        with context.search.share(0.6):
            if found := substitution.reciprocal(goal, atom):
                return found
    return None


def by_degree(polynomial: Polynomial) -> dict[int, Polynomial]:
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
    cofactor = (rest * fact.quotient.inverse()).node
    if fact.signs == NULL:
        weight = Evidence.plain(cofactor)
    elif signed := goal.prove(le(0, cofactor)):
        weight = Evidence.of(signed)
    else:
        return None
    constraint = Evidence(logic.gap(fact.theorem), (fact.theorem,)) * weight
    return Goal(goal.context.given(*divisor.facts), goal.formula, goal.depth).by(evidence + constraint)


def _without(context: Context, dropped: Fact) -> Context:
    return context.only(fact.theorem for fact in context.facts if fact is not dropped)
