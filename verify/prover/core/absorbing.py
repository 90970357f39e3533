"""Taking theorems into a context that is being built, with what follows from them at once."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from verify.kernel.algebra import ANY_SIGN, Signs, comparison
from verify.kernel.syntax import FALSE, Node, eq, in_range, integer, ne, range_of, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import linear, logic, signs
from verify.prover.core.atoms import choices
from verify.prover.core.evidence import NONZERO, NULL, POSITIVE, Evidence, signing
from verify.prover.core.polynomials import Polynomial, Quotient

if TYPE_CHECKING:
    from verify.prover.core.context import Context

_MAX_LISTED_INDICES = 12


class Fact(NamedTuple):
    """A comparison. Its right − left is `quotient`, and has one of the `signs`, which are never just negative."""

    theorem: Theorem
    quotient: Quotient
    signs: Signs
    unsettled: bool  # whether more facts may simplify its atoms
    open_factors: tuple[Polynomial, ...]  # if it is a product: the factors whose signs were not plain


def absorb(context: Context, theorems: Iterable[Theorem]) -> None:
    pending, touched = deque(theorems), frozenset[tuple[str, int]]()
    while pending and not context.contradiction:
        while pending and not context.contradiction:
            theorem = pending.popleft()
            if theorem.conclusion not in context.known:
                touched |= theorem.conclusion.free
                pending.extendleft(reversed(list(_absorbed(context, theorem))))
        if not context.contradiction:
            pending.extend(_revisited(context, touched))
            touched = frozenset()


def _absorbed(context: Context, theorem: Theorem) -> Iterator[Theorem]:
    """Take in one theorem, and yield its consequences."""
    formula = theorem.conclusion
    context.search.spend(1)
    if formula.op not in ("and", "or", "implies") or logic.is_comparison(formula) or formula is FALSE:
        context.contradiction = context.absurd(theorem)
    context.known[formula] = theorem
    if context.contradiction:
        return
    if logic.is_comparison(formula):
        yield from _comparison(context, theorem)
        return
    context.learned()
    if formula.op == "and":
        yield from logic.parts(theorem)
        if _range_in(formula):
            context.indices.append(theorem)
            yield from _instances(context, context.universals, [theorem])
    elif formula.op == "forall":
        context.universals.append(theorem)
        yield from _instances(context, [theorem], [*context.indices, *_members(formula)])
    elif formula.op == "integer":
        context.integers.append(theorem)
        if (simpler := context.normal(formula.args[0]).node) is not formula.args[0]:
            yield logic.rewritten(theorem, context.conclude(eq(formula.args[0], simpler)), integer)
    elif logic.is_negation(formula):
        if denied := context.check(formula.args[0]):
            yield logic.apply(theorem, denied)
        elif pushed := logic.pushed_negation(theorem):
            yield pushed
    elif formula.op in ("or", "implies"):
        context.clauses.append(theorem)


def _range_in(formula: Node) -> tuple[Node, Node, Node] | None:
    """The term and the two ends, if the formula says that a term is in a range."""
    if [part.op for part in formula.args] != ["integer", "le", "le"]:
        return None
    found = formula.args[0].args[0], formula.args[1].args[0], formula.args[2].args[1]
    return found if formula is in_range(*found) else None


def _members(universal: Node) -> list[Theorem]:
    """That each number of a short range is in it."""
    low, high = range_of(universal) or (universal, universal)
    if low.op != "number" or high.op != "number" or high.data - low.data >= _MAX_LISTED_INDICES:
        return []
    return [
        logic.evaluate(in_range(index, low, high)) for index in range(int(low.data.ceil()), int(high.data.floor()) + 1)
    ]


def _instances(context: Context, universals: list[Theorem], indices: list[Theorem]) -> Iterator[Theorem]:
    """What holds for each index of a range holds for the indices that are known to be in that range."""
    for universal in list(universals):
        if (ends := range_of(universal.conclusion)) is not None:
            for member in indices:
                index = member.conclusion.args[0].args[0]
                if member.conclusion is in_range(index, *ends):
                    yield logic.apply(logic.instance(universal, index), member)


def _revisited(context: Context, touched: frozenset[tuple[str, int]]) -> Iterator[Theorem]:
    """Simplify the facts and the clauses that mention a symbol about which there is news."""
    for fact in list(context.facts):
        if fact.theorem.conclusion.free & touched and _has_changed(context, fact):
            context.facts.remove(fact)
            yield _withdrawn(context, fact.theorem)
    for clause in list(context.clauses):
        if clause.conclusion.free & touched or not clause.conclusion.free:
            settled, consequence = _resolved(context, clause)
            if settled:
                context.clauses.remove(clause)
                yield from filter(None, [consequence])


def _has_changed(context: Context, fact: Fact) -> bool:
    if any(_can_be_stripped(context.sign_of(factor), fact.signs) for factor in fact.open_factors):
        return True
    return fact.unsettled and context.normal(logic.gap(fact.theorem)).node is not fact.quotient.node


def _can_be_stripped(factor: Evidence, whole: Signs) -> bool:
    return factor.strict or (whole == NULL and 0 not in factor.signs)


def _withdrawn(context: Context, theorem: Theorem) -> Theorem:
    """The theorem, ready to be taken in again."""
    context.known.pop(theorem.conclusion, None)
    return theorem


def _resolved(context: Context, clause: Theorem) -> tuple[bool, Theorem | None]:
    """Whether a clause has no more to give, and what it gave."""
    if clause.conclusion.op == "implies":
        premise = clause.conclusion.args[0]
        if holds := context.check(premise):
            return True, logic.apply(clause, holds)
        return context.absurd(logic.assume(premise)) is not None, None
    alternatives = clause.conclusion.args
    if any(map(context.check, alternatives)):
        return True, None
    refuted = {alternative: context.absurd(logic.assume(alternative)) for alternative in alternatives}
    left = [alternative for alternative in alternatives if refuted[alternative] is None]
    if len(left) > 1:
        return False, None
    goal = left[0] if left else FALSE
    branches = (
        logic.from_contradiction(goal, it) if (it := refuted[case]) else logic.assume(goal) for case in alternatives
    )
    return True, logic.cases(clause, *branches)


def _comparison(context: Context, theorem: Theorem) -> Iterator[Theorem]:
    difference, allowed = logic.gap(theorem), comparison(theorem.conclusion)[2]
    quotient, (polynomial, multiplier) = context.normal(difference), context.cleared(difference)
    if not polynomial.free:
        context.learned()
        return
    evidence = Evidence.of(theorem) * multiplier
    evidence = signs.merged(context, polynomial, evidence, context.sign_of(polynomial))
    stripped, stripped_evidence = _stripped(context, polynomial, evidence)
    stripped_evidence = signs.merged(context, stripped, stripped_evidence, context.sign_of(stripped))
    if not stripped_evidence.signs:
        context.contradiction = context.conclude(FALSE, stripped_evidence * 0)
        return
    factors = tuple(factor for factor, _ in stripped.factors[1])
    fact = Fact(theorem, quotient, allowed, bool(context.questions(quotient.atoms)), factors * (len(factors) > 1))
    consequences = [
        *_for_integers(context, stripped, stripped_evidence),
        *_for_extremes(context, stripped, stripped_evidence),
    ]
    solution = _solution(context, stripped, stripped_evidence) if stripped_evidence.signs == NULL else None
    context.facts.append(fact)
    for known, shown in {polynomial: evidence, stripped: stripped_evidence}.items():
        _enter(context, known, shown)
    context.learned()
    if 0 not in evidence.signs:
        signs.learn_factors_are_nonzero(context, polynomial, evidence)
        context.learned()
    yield from _eliminated(context, solution, theorem) if solution else consequences


def _stripped(context: Context, polynomial: Polynomial, evidence: Evidence) -> tuple[Polynomial, Evidence]:
    """Without the factors whose signs are plain."""
    parts = polynomial.factors[1]
    if len(parts) == 1 and parts[0][1] > 1 and evidence.signs == NULL:
        nonzero = logic.assume(ne(0, parts[0][0].node))
        power = Evidence.of(nonzero) ** parts[0][1] * polynomial.factors[0]
        vanishes = logic.by_contradiction(nonzero.conclusion.args[0], context.conclude(FALSE, power + -evidence))
        return parts[0][0], Evidence.of(vanishes)
    if len(parts) == 1 and parts[0][1] > 1 and parts[0][1] % 2 and evidence.strict:
        base, power = parts[0]
        signs.learn_factors_are_nonzero(context, polynomial, evidence)
        return base, evidence * (1 / polynomial.factors[0]) / context.sign_of(base) ** (power - 1)
    for factor, power in parts if len(parts) > 1 else ():
        plain = context.sign_of(factor) ** power
        if _can_be_stripped(plain, evidence.signs) and len(polynomial.factors[1]) > 1:
            polynomial, evidence = polynomial.divided(factor**power)[0], evidence / plain
    return polynomial, evidence


def _enter(context: Context, polynomial: Polynomial, evidence: Evidence) -> None:
    if evidence.signs == ANY_SIGN or not polynomial.atoms:
        return
    evidence = signs.learn(context, polynomial, evidence)
    if evidence.signs == NONZERO:
        return
    fact = linear.signed(polynomial, evidence)
    context.signed.append(fact)
    if len(polynomial.atoms) == 1 and polynomial.degree() == 1:
        constant, slope = (coefficient.node.data for coefficient in fact.polynomial.coefficients(polynomial.atoms[0]))
        context.tighten(
            polynomial.atoms[0], -1 if slope > 0 else 1, -constant / slope, fact.evidence() * (1 / abs(slope))
        )


def _for_extremes(context: Context, polynomial: Polynomial, evidence: Evidence) -> Iterator[Theorem]:
    """A bound above abs or max, or below min, is a bound on both of the values that it chooses between."""
    extremes = [atom for atom in polynomial.atoms if atom.op in ("abs", "min", "max")]
    if len(extremes) != 1 or polynomial.degree(extremes[0]) != 1 or evidence.signs == NULL:
        return
    weight = polynomial.coefficients(extremes[0])[1]
    side = context.sign_of(weight).direction
    if side * evidence.direction * (1 if extremes[0].op == "min" else -1) > 0:
        for bound in choices.candidates(extremes[0]):
            total = evidence * evidence.direction + Evidence.of(bound) * context.sign_of(weight * side)
            value = context.normal(polynomial.node * evidence.direction + (weight * side).node * logic.gap(bound)).node
            yield context.conclude(signing(value, total.signs), total)


def _for_integers(context: Context, polynomial: Polynomial, evidence: Evidence) -> Iterator[Theorem]:
    """An integer that is at least a fraction, or above an integer, is at least the next integer."""
    if not context.integers or not evidence.direction or evidence.signs == NULL:
        return
    polynomial, evidence = polynomial * evidence.direction, evidence * evidence.direction
    constant = polynomial.terms.get((), 0)
    scale = abs((polynomial - constant).primitive[0])
    varying, least = (polynomial - constant) * (1 / scale), -constant / scale
    if (least.q == 1 and evidence.signs != POSITIVE) or (whole := context.check(integer(varying.node))) is None:
        return
    apart = logic.law("integers_are_apart", least.floor(), varying.node)
    below = apart.conclusion.args[1].args[1].args[0]
    above = context.conclude(below, evidence * (1 / scale) + Evidence.plain(least - least.floor()))
    yield logic.apply(apart, logic.evaluate(integer(least.floor())), whole, above)


def _solution(context: Context, polynomial: Polynomial, evidence: Evidence) -> Theorem | None:
    """The equation solved for one atom, if it is linear in one that occurs nowhere else in it."""
    choices: list[tuple[tuple[bool, ...], int, Node, Polynomial, Polynomial]] = []
    for atom in polynomial.atoms:
        others = [other for other in polynomial.atoms if other is not atom]
        if atom.op not in ("var", "sum", "slope") or polynomial.degree(atom) != 1 or atom in subtrees(*others):
            continue
        constant, slope = polynomial.coefficients(atom)
        if 0 not in context.sign_of(slope).signs:
            is_index = any(member.conclusion.args[0].args[0] is atom for member in context.indices)
            cost = bool(slope.atoms), integer(atom) in context.known, not is_index
            choices.append((cost, len(choices), atom, constant, slope))
    if not choices:
        return None
    *_, atom, constant, slope = min(choices)
    signs.learn_factors_are_nonzero(context, slope, context.sign_of(slope))
    value = Quotient(-constant) * Quotient(slope).inverse()
    return context.conclude(eq(atom, value.node), -evidence / context.sign_of(slope))


def _eliminated(context: Context, solution: Theorem, source: Theorem) -> Iterator[Theorem]:
    """Put the value in place of the atom from now on, and take in again each fact that held the atom."""
    atom = solution.conclusion.args[0]

    def holds_it(*nodes: Node) -> bool:
        return any(atom.free <= node.free and atom in subtrees(node) for node in nodes)

    stale = [fact for fact in context.facts if holds_it(*fact.quotient.atoms)]
    again = [fact.theorem for fact in stale if fact.theorem is not source]
    again += [context.solved.pop(other)[1] for other in list(context.solved) if holds_it(other)]
    again += [it for it in context.integers if holds_it(it.conclusion)]
    context.facts = [fact for fact in context.facts if fact not in stale]
    context.signed = [fact for fact in context.signed if not holds_it(*fact.polynomial.atoms)]
    context.table = {known: evidence for known, evidence in context.table.items() if not holds_it(*known.atoms)}
    context.bounds = {key: bound for key, bound in context.bounds.items() if not holds_it(key[0])}
    context.solved[atom] = solution, source
    context.settled, context.signs = {}, {}
    context.learned()
    return (_withdrawn(context, theorem) for theorem in again)
