"""Bounding an atom in the goal by something simpler: abs, min or max by a branch, and a wave by its amplitude."""

from flint import fmpq

from verify.kernel.syntax import ZERO, Node, lt, make, negation
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.atoms import choices
from verify.prover.core.context import Context
from verify.prover.core.evidence import NONNEGATIVE, Evidence, signing
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import UNIT, Polynomial
from verify.prover.core.samples import sampled_signs
from verify.prover.methods.analysis import written
from verify.prover.methods.analysis.forms import grouped


def by_branches(goal: Goal) -> Theorem | None:
    """|u| ≤ c is u ≤ c and −u ≤ c. Unlike a split on the sign of u, that brings in no hard fact."""
    context, polynomial = goal.context, goal.polynomial
    atoms = [it for it in polynomial.atoms if it.op in ("abs", "min", "max") and polynomial.degree(it) == 1]
    for atom in atoms[:1] if goal.is_inequality else ():
        rest, weight = polynomial.coefficients(atom)
        definition, evidence = logic.law(atom.op, *atom.args), context.sign_of(weight)
        choice = definition.conclusion.args[1]
        values = [rest.node + weight.node * it for it in choice.args[1:]]
        plausible = [sampled_signs(context, value) <= goal.signs for value in values]
        if evidence.direction == (-1 if atom.op == "min" else 1):
            for value, seems_true, bound in zip(values, plausible, choices.candidates(atom), strict=True):
                if seems_true and (found := goal.prove(signing(value, goal.signs))):
                    return goal.by(Evidence.of(found) + Evidence.of(bound) * evidence * evidence.direction)
        elif evidence.direction and all(plausible):
            branches = []
            for value, case in zip(values, (choice.args[0], negation(choice.args[0])), strict=True):
                if (found := goal.prove(signing(value, goal.signs))) is None:
                    return None
                taken = Theorem("branch", choice, logic.assume(case))
                branches.append(logic.algebra(goal.reduced, value, [found], [definition, taken]))
            return logic.cases(logic.excluded_middle(choice.args[0]), *branches)
    return None


def waves(polynomial: Polynomial) -> list[Node]:
    return [atom for atom in polynomial.atoms if atom.op in ("sin", "cos") and atom.free]


def envelope(context: Context, polynomial: Polynomial) -> tuple[Polynomial, Evidence] | None:
    """A lower bound without sines and cosines, and evidence that the rest is not negative."""
    lower, rest = Polynomial.constant(0), []
    for wave, amplitude in grouped(polynomial, waves(polynomial)).items():
        for monomial, coefficient in amplitude.terms.items():
            term = Polynomial.of_terms({monomial: coefficient})
            if not wave:
                lower += term
                continue
            size = context.sign_of(term)
            room = context.sign_of(UNIT + Polynomial.of_terms({wave: fmpq(size.direction or 1)}))
            if not size.direction or not room.signs <= NONNEGATIVE:
                return None
            lower -= term * size.direction
            rest.append(size * room * size.direction)
    return lower, Evidence.sum(rest)


def by_envelope(goal: Goal) -> Theorem | None:
    if not goal.is_inequality or not waves(goal.polynomial) or not (found := envelope(goal.context, goal.polynomial)):
        return None
    lower, rest = found
    if not sampled_signs(goal.context, lower.node) <= goal.signs:
        return None
    theorem = goal.prove(signing(lower.node, goal.signs))
    return theorem and goal.by(Evidence.of(theorem) + rest)


def by_amplitude(goal: Goal) -> Theorem | None:
    """A·sin + B·cos is at most √(A² + B²) in size."""
    context = goal.context
    if not goal.is_inequality or not waves(goal.polynomial):
        return None
    angles = {it.args[0] for it in written.outermost(goal, lambda node: node.op in ("sin", "cos"))}
    pair = [make(op, *angles) for op in ("sin", "cos")] if len(angles) == 1 else []
    if not pair or (parts := written.linear_in(goal, pair)) is None:
        return None
    (rest, (a, b)), (sine, cosine) = parts, pair
    needed = [lt(0, rest), signing(rest**2 - a**2 - b**2, goal.signs)]
    if ZERO in (a, b) or any(-1 in sampled_signs(context, context.normal(logic.gap(it)).node) for it in needed):
        return None
    positive = goal.prove(needed[0])
    if positive is None or (larger := goal.prove(needed[1])) is None:
        return None
    squares = (Evidence.plain(it) ** 2 for it in (rest + a * sine + b * cosine, a * cosine - b * sine))
    return context.conclude(goal.formula, Evidence.sum([*squares, Evidence.of(larger)]) / (Evidence.of(positive) * 2))
