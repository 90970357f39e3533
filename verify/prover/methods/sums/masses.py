"""A question about one outcome's masses: each is zero or positive, and where all are, only their ratios matter."""

import itertools
from collections.abc import Sequence

from flint import fmpq

from verify.kernel.syntax import Node, eq, le, lt, make, subtrees, var
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.atom_signs import logarithm_tangent
from verify.prover.core.evidence import POSITIVE, Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import Polynomial
from verify.prover.core.samples import leaves
from verify.prover.methods.analysis.forms import grouped
from verify.prover.methods.sums.naming import within

_MAX_TERMS = 20


def by_masses(goal: Goal, entries: Sequence[Node]) -> Theorem | None:
    """The entries are plain variables."""
    memo, key = goal.context.memo, ("by masses", goal.formula)
    if not memo.get(key):
        memo[key] = goal.context.check(goal.formula) or _by_cases(goal, entries)
    return memo[key]


def _by_cases(goal: Goal, entries: Sequence[Node]) -> Theorem | None:
    context, parts = goal.context, list(subtrees(goal.formula))
    tested = [it for part in parts if part.op == "if" for it in leaves(part.args[0])]
    is_transcendental = any(it.op in ("exp", "log") and it.free for it in parts)
    for mass in entries:
        if le(0, mass) in context.known and len(context.sign(mass).signs) > 1 and (mass in tested or is_transcendental):
            positive = by_masses(within(goal, context.assuming(lt(0, mass))), entries)
            zero = positive and by_masses(within(goal, context.assuming(le(mass, 0))), entries)
            return positive and zero and logic.cases(logic.law("order", mass, 0), zero, positive)
    for entry in entries:
        if make("abs", entry) in parts and not context.sign(entry).direction:
            cover = logic.law("order", 0, entry)
            return logic.by_cases(cover, lambda it: by_masses(within(goal, context.given(it)), entries))
    if not goal.is_comparison:
        return goal.prove(goal.formula)
    masses = [it for it in entries if context.sign(it).signs == POSITIVE]
    return _by_one_tangent(goal, entries) or (_by_ratios(goal, masses) if len(masses) > 1 else goal.prove(goal.formula))


def _by_one_tangent(goal: Goal, entries: Sequence[Node]) -> Theorem | None:
    """The gap is u − c − c·log(u/c), for two of its terms u and −c. Most tangents of log and exp are."""
    context, polynomial = goal.context, goal.polynomial
    if goal.formula.op != "le" or len(polynomial) > _MAX_TERMS:
        return None
    if not any(it.op in ("exp", "log") for it in polynomial.atoms):
        return None
    plain = [it for it in polynomial.terms.items() if all(atom.op != "log" or not atom.free for atom, _ in it[0])]
    varying = [atom for atom in polynomial.atoms if any(it.free <= atom.free for it in entries)]
    groups = grouped(Polynomial.of_terms(dict(plain)), varying)
    alike = (Polynomial.of_terms({monomial: fmpq(1)}) * coefficient for monomial, coefficient in groups.items())
    terms = dict.fromkeys([*alike, *(Polynomial.of_terms(dict([it])) for it in plain)])
    signed = [(term, context.sign_of(term)) for term in terms]
    above, below = ([it for it in signed if it[1].strict and it[1].direction == side] for side in (1, -1))
    for (u, _), (c, negative) in itertools.product(above, below):
        ratio = context.normal(u.node / (-c).node).node
        if positive := context.check(lt(0, ratio)):
            evidence = Evidence.of(logarithm_tangent(ratio, positive)) * -negative
            if not context.normal(polynomial.node - evidence.form).top:
                return goal.by(evidence)
    return None


def _by_ratios(goal: Goal, masses: Sequence[Node]) -> Theorem | None:
    *others, unit = masses
    if all(it.op in ("var", "abs", "min", "max") for it in goal.polynomial.atoms):
        return goal.prove(goal.formula)
    ratios = {var(f"{mass.data}#ratio"): mass / unit for mass in others}
    scaled = goal.context.assuming(*itertools.starmap(eq, ratios.items()))
    if any(len(it) > 1 and unit.free <= it.free for it, _ in within(goal, scaled).polynomial.factors[1]):
        return goal.prove(goal.formula)
    found = goal.prove(goal.formula, scaled)
    for ratio, value in ratios.items():
        found = found and logic.defined_as(ratio, value, found)
    return found
