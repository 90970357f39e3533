"""Signs that are plain: from the facts, from factors, from each term, from bounds, and by a linear combination."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from flint import fmpq

from verify.exact import balls
from verify.kernel.algebra import whole_exponent
from verify.kernel.evaluation import Evaluator, Unknown, decided
from verify.kernel.syntax import FALSE, Node, eq, lt
from verify.prover.core import atom_signs, linear, logic
from verify.prover.core.evidence import NONNEGATIVE, POSITIVE, Evidence
from verify.prover.core.linear import Signed
from verify.prover.core.polynomials import Monomial, Polynomial

if TYPE_CHECKING:
    from verify.prover.core.context import Context

_PRECISIONS = (64, 256, 2048)
_BOUND_SCALE = 10**12
_MAX_SHIFTED_TERMS = 200


def of_polynomial(context: Context, polynomial: Polynomial) -> Evidence:
    if not polynomial.atoms:
        return Evidence.plain(polynomial.node)
    content, primitive = polynomial.primitive
    if primitive not in context.signs:
        # What is known so far answers any question about the same polynomial that comes up on the way.
        known = context.table.get(primitive) or Evidence.plain(primitive.node)
        context.signs[primitive] = known
        if not _is_final(known):
            context.search.spend(1)
            for evidence in _attempts(context, primitive):
                context.signs[primitive] = known = merged(context, primitive, known, evidence)
                if _is_final(known):
                    break
    return context.signs[primitive] * content


def _is_final(evidence: Evidence) -> bool:
    return len(evidence.signs) <= 1


def merged(context: Context, polynomial: Polynomial, old: Evidence, new: Evidence | None) -> Evidence:
    """Evidence for the signs that both allow."""
    if new is None or old.signs <= new.signs:
        return old
    if new.signs <= old.signs:
        return new
    return Evidence(polynomial.node, tuple(context.signing(polynomial.node, it) for it in (old, new)))


def _attempts(context: Context, polynomial: Polynomial) -> Iterator[Evidence | None]:
    if not polynomial.free:
        yield by_evaluation(context, polynomial)
        return
    if polynomial.node is polynomial.atoms[0]:
        yield atom_signs.of_atom(context, polynomial.node)
    elif len(polynomial) > 1:
        yield _term_by_term(context, polynomial)
    content, parts = factors(context, polynomial)
    if parts != [(polynomial, 1)]:
        yield Evidence.product(context.sign_of(factor) ** power for factor, power in parts) * content
    for direction in (1, -1):
        if context.signs[polynomial].direction != -direction:
            for attempt in (_by_combination, _by_bounds):
                evidence = attempt(context, polynomial * direction)
                yield evidence and evidence * direction


def by_evaluation(context: Context, polynomial: Polynomial) -> Evidence | None:
    for bits in _PRECISIONS:
        context.search.spend(2 + bits / 100)
        for formula, direction in (
            (lt(0, polynomial.node), 1),
            (lt(polynomial.node, 0), -1),
            (eq(0, polynomial.node), 1),
        ):
            if (truth := decided(formula, bits)) is None:
                break
            if truth:
                return Evidence.of(logic.evaluate(formula, bits)) * direction
    return None


def factors(context: Context, polynomial: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    """As `Polynomial.factors`, but x − 2√x + 1 is seen to be a square."""
    best = polynomial.factors
    for root in polynomial.atoms if len(polynomial) > 1 else ():
        if root.op == "pow" and (relation := context.relation(root)):
            base, degree = context.normal(root.args[0]), whole_exponent(relation.conclusion.args[0]) or 1
            for atom in base.top.atoms if not base.bottom else ():
                low, *high = base.top.coefficients(atom)
                if atom in polynomial.atoms and len(high) == 1 and high[0].value is not None:
                    polynomial = polynomial.at(atom, (Polynomial.atom(root) ** degree - low) * (1 / high[0].value))
                    best = max(best, polynomial.factors, key=lambda found: sum(power for _, power in found[1]))
                    break
    return best


def of_monomial(context: Context, monomial: Monomial) -> Evidence:
    return Evidence.product(context.sign_of(Polynomial.atom(atom)) ** power for atom, power in monomial)


def _term_by_term(context: Context, polynomial: Polynomial) -> Evidence | None:
    terms: list[Evidence] = []
    for monomial, coefficient in polynomial.terms.items():
        terms.append(of_monomial(context, monomial) * coefficient)
        if not terms[-1].direction or terms[-1].direction != terms[0].direction:
            return None
    return Evidence.sum(terms)


def with_monomials(context: Context, target: Polynomial, facts: list[Signed]) -> list[Signed]:
    """The facts, and the sign of each monomial in them or in the target that has one."""
    found = list(facts)
    for monomial in dict.fromkeys(it for part in (target, *(fact.polynomial for fact in facts)) for it in part.terms):
        is_variable = len(monomial) == 1 and monomial[0][1] == 1 and monomial[0][0].op == "var"
        if monomial and not is_variable and (evidence := of_monomial(context, monomial)).direction:
            found.append(linear.signed(Polynomial.of_terms({monomial: fmpq(1)}), evidence))
    return found


def _by_combination(context: Context, target: Polynomial) -> Evidence | None:
    facts = linear.connected(target.terms, context.signed)
    if not facts:
        return None
    context.search.spend(1 + len(facts) / 3)
    facts = with_monomials(context, target, facts)
    weak = linear.combination(target, facts, strict=False)
    if weak is None and (bounds := _bounds_of_constants(context, target, facts)):
        facts += bounds
        weak = linear.combination(target, facts, strict=False)
    if weak is None or weak.strict:
        return weak
    return linear.combination(target, facts, strict=True) or weak


def _bounds_of_constants(context: Context, target: Polynomial, facts: list[Signed]) -> list[Signed]:
    """Close fractions on either side of terms such as π, so that x < 3/2 is seen to give x < π/2."""
    monomials = dict.fromkeys(it for part in (target, *(fact.polynomial for fact in facts)) for it in part.terms)
    constants = [Polynomial.of_terms({it: fmpq(1)}) for it in monomials if it and not any(atom.free for atom, _ in it)]
    context.search.spend(2 * len(constants))
    return [_evaluated(margin) for constant in constants for margin in _margins(constant)]


def _margins(constant: Polynomial) -> list[Polynomial]:
    with balls.precision(_PRECISIONS[1]):
        try:
            found = Evaluator({}).value(constant.node)
        except Unknown:
            return []
        if isinstance(found, fmpq) or not -_BOUND_SCALE < found.low < found.high < _BOUND_SCALE:
            return []
        low, high = ((it * _BOUND_SCALE).mid().fmpq() for it in found)
    return [constant - fmpq(low.floor() - 1, _BOUND_SCALE), -constant + fmpq(high.ceil() + 1, _BOUND_SCALE)]


def _evaluated(positive: Polynomial) -> Signed:
    return Signed(positive, POSITIVE, lambda: Evidence.of(logic.evaluate(lt(0, positive.node), _PRECISIONS[1])))


def _by_bounds(context: Context, target: Polynomial) -> Evidence | None:
    """In each atom in turn, expand about its bounds, and see that no coefficient is negative."""
    if len(target) > _MAX_SHIFTED_TERMS or not any(
        it in context.bounds or it[0].op in ("sin", "cos") for it in _sides(target)
    ):
        return None
    return _expanded(context, target)


def _sides(polynomial: Polynomial) -> Iterator[tuple[Node, int]]:
    return ((atom, side) for atom in polynomial.atoms for side in (-1, 1))


def _expanded(context: Context, polynomial: Polynomial) -> Evidence | None:
    context.search.spend(0.5)
    content, primitive = polynomial.primitive
    if not polynomial.free or (primitive in context.table and context.table[primitive].direction * content > 0):
        evidence = context.sign_of(polynomial)
        return evidence if evidence.signs <= NONNEGATIVE else None
    atom = next(atom for atom in reversed(polynomial.atoms) if atom.free)
    terms = []
    for coefficient, weight in _basis(context, polynomial, atom):
        if coefficient:
            if not weight.signs <= NONNEGATIVE or (shown := _expanded(context, coefficient)) is None:
                return None
            terms.append((shown, weight))
    low, high = context.bound(atom, -1), context.bound(atom, 1)
    is_mixture = low and high and low.value < high.value and polynomial.degree(atom) == 1
    if low and high and is_mixture and [shown.strict for shown, _ in terms] == [True, True]:
        # A mixture of two positive terms is positive, though either weight may be zero.
        (first, one), (second, other) = terms
        return (first * second * (high.value - low.value) + first**2 * one + second**2 * other) / (first + second)
    return Evidence.sum(shown * weight for shown, weight in terms)


def _basis(context: Context, polynomial: Polynomial, atom: Node) -> Iterator[tuple[Polynomial, Evidence]]:
    """The polynomial as Σ coefficient · weight, each weight a product of the atom's distances to its bounds."""
    variable, degree = Polynomial.atom(atom), polynomial.degree(atom)
    low, high = context.bound(atom, -1), context.bound(atom, 1)
    if low and high and low.value < high.value:
        width = high.value - low.value
        shifted = polynomial.at(atom, variable * width + low.value).coefficients(atom)
        for power in range(degree + 1):
            parts = (shifted[index] * math.comb(degree - index, power - index) for index in range(power + 1))
            coefficient = sum(parts, Polynomial.constant(0)) * (1 / width**degree)
            yield coefficient, low.evidence**power * high.evidence ** (degree - power)
        return
    end = low or high
    from_end = polynomial.at(atom, variable * (1 if low else -1) + end.value) if end else polynomial
    for power, coefficient in enumerate(from_end.coefficients(atom)):
        yield coefficient, (end.evidence if end else Evidence.plain(atom)) ** power


def learn(context: Context, polynomial: Polynomial, evidence: Evidence) -> Evidence:
    """Enter a sign in the context's table. Returns all that the table then says of the polynomial."""
    content, primitive = polynomial.primitive
    known = context.table.get(primitive) or Evidence.plain(primitive.node)
    context.table[primitive] = merged(context, primitive, known, evidence * (1 / content))
    if primitive in context.signs:
        context.signs[primitive] = merged(context, primitive, context.signs[primitive], context.table[primitive])
    return context.table[primitive] * content


def learn_factors_are_nonzero(context: Context, polynomial: Polynomial, evidence: Evidence) -> None:
    """The evidence shows that the polynomial is not zero."""
    for factor, _ in polynomial.factors[1]:
        if 0 in context.sign_of(factor).signs:
            vanishes = logic.assume(eq(0, factor.node))
            rest = Evidence.plain(polynomial.divided(factor)[0].node)
            absurd = context.conclude(FALSE, evidence + -(Evidence.of(vanishes) * rest))
            learn(context, factor, Evidence.of(logic.discharge(vanishes.conclusion, absurd)))
