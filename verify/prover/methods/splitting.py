"""Case splits: on what an atom waits for, on the facts' alternatives, and on the signs of factors."""

from flint import fmpq

from verify.kernel.syntax import FALSE, Node, applied, le, lt, negation, symbol
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, signs
from verify.prover.core.evidence import NONZERO, NULL, Evidence, signing
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import Polynomial, rank
from verify.prover.core.samples import sampled_signs

_MAX_INTEGER_CASES = 64


def on(goal: Goal, formula: Node) -> Theorem | None:
    """Where the formula holds, and where it does not."""
    if formula.op in ("and", "or") or (formula.op == "implies" and not logic.is_comparison(formula)):
        context = goal.context
        open_parts = (it for it in formula.args if not context.check(it) and not context.absurd(logic.assume(it)))
        if (part := next(open_parts, None)) is not None:
            return on(goal, part)
    return goal.by_cases(logic.dichotomy(formula))


def on_sign(goal: Goal, value: Node) -> Theorem | None:
    """Where a term is negative, zero and positive."""
    return goal.by_cases(logic.law("trichotomy", value, 0))


def by_questions(goal: Goal) -> Theorem | None:
    """Settle what the goal's atoms wait for: the case of an `if`, a sign under abs or log, a divisor."""
    questions = goal.context.questions(goal.polynomial.atoms)
    return on(goal, questions[0]) if questions else None


def by_questions_in_facts(goal: Goal) -> Theorem | None:
    context = goal.context
    questions = context.questions(atom for fact in context.facts if fact.unsettled for atom in fact.quotient.atoms)
    return on(goal, _nearest(goal, questions)) if questions else None


def by_clauses(goal: Goal) -> Theorem | None:
    """Split on an alternative or an implication among the facts, or on the sign of a factor of a known product."""
    context = goal.context
    if context.clauses:
        clause = context.known[_nearest(goal, [it.conclusion for it in context.clauses])]
        return goal.by_cases(clause) if clause.conclusion.op == "or" else on(goal, clause.conclusion.args[0])
    for fact in context.facts:
        for factor in fact.open_factors:
            if not context.sign_of(factor).strict and (fact.signs != NULL or 0 in context.sign_of(factor).signs):
                return on(goal, signing(factor.node, NULL)) if fact.signs == NULL else on_sign(goal, factor.node)
    return None


def _nearest(goal: Goal, formulas: list[Node]) -> Node:
    return min(formulas, key=lambda it: (not it.free & goal.formula.free, rank(it)))


def by_few_integers(goal: Goal) -> Theorem | None:
    """Halve the range of an integer that has only a few values."""
    context = goal.context
    for atom in (fact.conclusion.args[0] for fact in context.integers):
        low, high = context.bounds.get((atom, -1)), context.bounds.get((atom, 1))
        if low and high and 0 < high.value - low.value <= _MAX_INTEGER_CASES and atom.free & goal.formula.free:
            return on(goal, le(atom, ((low.value + high.value) / 2).floor()))
    return None


def by_counterexample(goal: Goal) -> Theorem | None:
    """From a fact "not for all x, P(x)", name an x at which P fails."""
    context = goal.context
    for formula, denial in context.known.items():
        if logic.is_negation(formula) and (denied := formula.args[0]).op == "forall":
            if _is_named(goal, denied):
                continue
            bound = context.fresh(goal.formula, stem="c").data, denied.data
            instance = applied(denied, symbol(*bound))
            if (theorem := goal.using(logic.assume(negation(instance)))) is None:
                return None
            absurd = logic.apply(logic.assume(negation(goal.formula)), theorem)
            always = logic.generalize(bound, logic.by_contradiction(instance, absurd))
            return logic.by_contradiction(goal.formula, logic.apply(denial, always))
    return None


def _is_named(goal: Goal, denied: Node) -> bool:
    names = {name for formula in goal.context.known for name, _ in formula.free if name.startswith("c#")}
    return any(negation(applied(denied, symbol(name, denied.data))) in goal.context.known for name in names)


def by_factors(goal: Goal) -> Theorem | None:
    """Sign each factor on its own. If one is seen to change its sign, split there."""
    context = goal.context
    content, factors = signs.factors(context, goal.polynomial)
    if sum(power for _, power in factors) < 2:
        return None
    unknown = [(factor, power) for factor, power in factors if not _is_enough(goal, context.sign_of(factor) ** power)]
    if goal.signs == NULL:
        vanishing = (factor for factor, _ in factors if sampled_signs(context, factor.node) <= NULL)
        proved = next(filter(None, (goal.prove(signing(factor.node, NULL)) for factor in vanishing)), None)
        return proved and goal.using(proved)
    unknown.sort(key=lambda item: rank(item[0].atoms[0]))  # the factor with the most complex atom is left for last
    shown: list[Theorem] = []
    for place, (factor, power) in enumerate(unknown):
        wanted = _wanted_sign(goal, factor, power, content, factors, is_last=place == len(unknown) - 1, shown=shown)
        if wanted is None or (theorem := goal.prove(wanted)) is None:
            return on_sign(goal, factor.node) if len(unknown) > 1 else None
        shown.append(theorem)
    if found := context.given(*shown).check(goal.formula):
        return found
    # The normal form of a factor that was written in roots may be another polynomial.
    known = {factor: _of_factor(factor, theorem) for (factor, _), theorem in zip(unknown, shown, strict=True)}
    parts = (known.get(factor, context.sign_of(factor)) ** power for factor, power in factors)
    return goal.by(Evidence.product(parts) * content)


def _of_factor(factor: Polynomial, signed: Theorem) -> Evidence:
    evidence = Evidence.of(signed)
    return evidence if evidence.form is factor.node else -evidence


def _is_enough(goal: Goal, evidence: Evidence) -> bool:
    if goal.signs == NONZERO:
        return 0 not in evidence.signs
    return evidence.strict or (bool(evidence.direction) and not goal.strict)


def _wanted_sign(
    goal: Goal,
    factor: Polynomial,
    power: int,
    content: fmpq,
    factors: list[tuple[Polynomial, int]],
    *,
    is_last: bool,
    shown: list[Theorem],
) -> Node | None:
    """What to prove of one factor. The sign of the last is forced; the others' are guessed from the samples."""
    if goal.signs == NONZERO or power % 2 == 0:
        return signing(factor.node, NONZERO)
    if is_last:
        context = goal.context.given(*shown)
        rest = Evidence.product(context.sign_of(other) ** exponent for other, exponent in factors if other != factor)
        direction = (rest * content).direction
    else:
        seen = sampled_signs(goal.context, factor.node) - NULL
        direction = next(iter(seen)) if len(seen) == 1 else 0
    return (lt if goal.strict else le)(0, (factor * direction).node) if direction else None


def by_two_sides(goal: Goal) -> Theorem | None:
    """An equation by two inequalities, and a ≠ by one strict inequality or by a contradiction."""
    value = goal.polynomial.node
    if goal.signs == NULL:
        below = goal.prove(le(value, 0))
        above = below and goal.prove(le(0, value))
        return goal.by(Evidence(value, (below, above))) if below and above else None
    if goal.signs != NONZERO:
        return None
    if len(seen := sampled_signs(goal.context, value)) == 1:
        with goal.context.search.share(0.7):
            if one_side := goal.prove(signing(value, seen)):
                return goal.by(Evidence(value, (one_side,)))
    absurd = goal.prove(FALSE, goal.context.assuming(goal.formula.args[0]))
    return absurd and logic.discharge(goal.formula.args[0], absurd)


def by_contradiction(goal: Goal) -> Theorem | None:
    """Deny the goal, and see whether that is plainly absurd. It brings in what follows for integers."""
    if not goal.is_inequality:
        return None
    absurd = goal.context.assuming(logic.denial(goal.formula)).contradiction
    return absurd and from_denial(goal.formula, absurd)


def from_denial(formula: Node, absurd: Theorem) -> Theorem:
    """The formula, from a contradiction that may assume its denial."""
    cover = logic.dichotomy(formula)
    refuted = logic.from_contradiction(formula, absurd)
    return logic.cases(cover, *(logic.assume(case) if case is formula else refuted for case in cover.conclusion.args))
