"""Linear combinations of the facts over a common denominator, of their products, and of plain squares."""

import functools
import itertools
from collections.abc import Iterator

from flint import fmpq

from verify.kernel.syntax import Node, lt
from verify.kernel.theorem import Theorem
from verify.prover.core import atom_signs, linear, logic, signs
from verify.prover.core.atoms import angles, choices
from verify.prover.core.context import Context
from verify.prover.core.evidence import NONNEGATIVE, NONZERO, NULL, POSITIVE, Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.linear import Signed
from verify.prover.core.polynomials import Monomial, Polynomial, Quotient, common_bottom, rank

FEW_TERMS = 24
_MAX_BOTTOM_DEGREE = 12
_MAX_COLUMNS = 1500


def by_linear_combination(goal: Goal, extra: tuple[Theorem, ...] = ()) -> Theorem | None:
    """Add up the facts as they were stated, denominators and all."""
    context = goal.context
    target = context.normal(logic.gap(goal.formula)) if goal.is_comparison else Quotient(goal.polynomial)
    stated = [fact.theorem for fact in context.facts if fact.signs != NONZERO] + list(extra)
    facts = [(theorem, context.normal(logic.gap(theorem))) for theorem in _related(context, target, stated)]
    bottom = common_bottom([target, *(quotient for _, quotient in facts)])
    if sum(bottom.values()) > _MAX_BOTTOM_DEGREE:
        facts = [(theorem, quotient) for theorem, quotient in facts if set(quotient.bottom) <= set(target.bottom)]
        bottom = common_bottom([target, *(quotient for _, quotient in facts)])
    bottom = {factor: power + (power % 2 and not context.sign_of(factor).strict) for factor, power in bottom.items()}
    multiplier = Evidence.product(context.sign_of(factor) ** power for factor, power in bottom.items())
    columns = [linear.signed(Quotient(Polynomial.constant(1)).over(bottom), multiplier)]
    columns += [linear.signed(quotient.over(bottom), Evidence.of(theorem) * multiplier) for theorem, quotient in facts]
    wanted = target.over(bottom) * multiplier.direction
    evidence = _combined(
        goal, wanted, signs.with_monomials(context, wanted, columns + (context.signed if bottom else []))
    )
    if evidence is None or not goal.is_comparison:
        return goal.by(evidence)
    return context.conclude(goal.formula, evidence / (multiplier * multiplier.direction))


def _related(context: Context, target: Quotient, theorems: list[Theorem]) -> list[Theorem]:
    """Those that share an atom with the target, or with one that does."""
    atoms = {theorem: set(context.normal(logic.gap(theorem)).atoms) for theorem in theorems}
    reached, size = set(target.atoms), -1
    while target.atoms and size != len(reached):
        size = len(reached)
        reached = reached.union(*(held for held in atoms.values() if held & reached))
    return [theorem for theorem in theorems if not target.atoms or atoms[theorem] & reached]


def _combined(goal: Goal, target: Polynomial, columns: list[Signed]) -> Evidence | None:
    goal.context.search.spend(3 + sum(len(column.polynomial) for column in columns) / 4)
    if goal.signs == NULL:
        equations = [column for column in columns if column.signs == NULL]
        evidence = linear.combination(target, equations, strict=False)
        return evidence if evidence and evidence.signs <= NULL else None
    return None if goal.signs == NONZERO else linear.combination(target, columns, strict=goal.strict)


def by_tangents(goal: Goal) -> Theorem | None:
    """Add what every logarithm, exponential and absolute value obeys."""
    atoms = [*goal.polynomial.atoms, *(atom for fact in goal.context.facts for atom in fact.quotient.atoms)]
    extra = tuple(theorem for atom in dict.fromkeys(atoms) for theorem in _obeyed(goal.context, atom))
    return by_linear_combination(goal, extra) if extra else None


def _obeyed(context: Context, atom: Node) -> Iterator[Theorem]:
    if atom.op == "exp":
        yield logic.law("exp_tangent", *atom.args)
    elif atom.op == "floor":
        yield from logic.parts(logic.law("floor", *atom.args))
    elif atom.op == "log" and (positive := context.check(lt(0, atom.args[0]))):
        yield atom_signs.logarithm_tangent(atom.args[0], positive)
        yield atom_signs.logarithm_chord(atom.args[0], positive)
    elif atom.op in ("abs", "min", "max"):
        yield from choices.candidates(atom)
    elif atom.op in ("sin", "cos", "atan"):
        yield from angles.bounds(atom)


def by_products(goal: Goal) -> Theorem | None:
    """Multiply each fact by the monomials that make it meet the goal, and then by other facts."""
    context, target = goal.context, goal.polynomial
    facts = _sharing_atoms(target, context.signed)
    atoms = sorted({atom for it in (target, *(fact.polynomial for fact in facts)) for atom in it.atoms}, key=rank)
    columns = list(facts)
    for stage in (_monomial_multiples, _monomial_multiples, _pairs):
        columns = list(
            {it.polynomial: it for it in (*columns, *stage(context, target, facts, columns, atoms))}.values()
        )
        if len(columns) > _MAX_COLUMNS or context.search.exhausted:
            return None
        if evidence := _combined(goal, target, signs.with_monomials(context, target, columns)):
            return goal.by(evidence)
    return None


def _sharing_atoms(target: Polynomial, facts: list[Signed]) -> list[Signed]:
    reached = set(target.atoms)
    for _ in range(2):
        reached = reached.union(*(fact.polynomial.atoms for fact in facts if reached & set(fact.polynomial.atoms)))
    usable = {
        fact.polynomial.primitive[1]: fact for fact in facts if not target or set(fact.polynomial.atoms) <= reached
    }
    return [fact for fact in facts if usable.get(fact.polynomial.primitive[1]) or not target]


def _monomial_multiples(
    context: Context, target: Polynomial, facts: list[Signed], columns: list[Signed], _: list[Node]
) -> Iterator[Signed]:
    present = dict.fromkeys(it for part in (target, *(column.polynomial for column in columns)) for it in part.terms)
    for fact in facts if len(present) * len(facts) <= 20 * _MAX_COLUMNS else ():
        own = [monomial for monomial in fact.polynomial.terms if monomial]
        cofactors = dict.fromkeys(_quotient(whole, part) for whole in present for part in own)
        for cofactor in filter(None, cofactors) if len(fact.polynomial) > 1 or fact.signs == NULL else ():
            context.search.spend(0.5)
            multiplier = signs.of_monomial(context, cofactor)
            if multiplier.direction or fact.signs == NULL:
                polynomial = Polynomial.of_terms({cofactor: fmpq(1)})
                if fact.signs == NULL:
                    yield product(fact, Signed(polynomial, NULL, functools.partial(Evidence.plain, polynomial.node)))
                else:
                    yield product(fact, linear.signed(polynomial, multiplier))


def _quotient(whole: Monomial, part: Monomial) -> Monomial | None:
    powers = dict(whole)
    for atom, power in part:
        powers[atom] = powers.get(atom, 0) - power
        if powers[atom] < 0:
            return None
    return tuple((atom, power) for atom, power in powers.items() if power)


def _pairs(
    context: Context, target: Polynomial, facts: list[Signed], columns: list[Signed], atoms: list[Node]
) -> Iterator[Signed]:
    degree = max(2, target.degree(), *(fact.polynomial.degree() for fact in facts))
    for count in range(2, min(degree, 4) + 1) if len(facts) <= 8 else (2,) if len(facts) <= 40 else ():
        for chosen in itertools.combinations_with_replacement(facts, count):
            if sum(fact.polynomial.degree() for fact in chosen) <= degree + (count == 2):
                context.search.spend(0.5)
                yield product(*chosen)
    for first, second in itertools.combinations(map(Polynomial.atom, atoms), 2) if len(atoms) <= 8 else ():
        for base in (first - second, first + second):
            yield linear.signed(base**2, Evidence.plain(base.node) ** 2)


def product(*facts: Signed) -> Signed:
    polynomial = facts[0].polynomial
    for fact in facts[1:]:
        polynomial = polynomial * fact.polynomial
    kinds = {fact.signs for fact in facts}
    shown = NULL if NULL in kinds else POSITIVE if kinds == {POSITIVE} else NONNEGATIVE
    return Signed(polynomial, shown, lambda: Evidence.product(fact.evidence() for fact in facts))
