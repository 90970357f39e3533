"""Weighted AM–GM with any rational weights: each negative term is a geometric mean of positive ones.

A linear program shares the positive terms out. The proof is u − 1 ≥ log u for the ratio u of each pair of terms, for
with the right weights the logarithms cancel.
"""

from typing import Any

from flint import fmpq

from verify.kernel.syntax import lt
from verify.kernel.theorem import Theorem
from verify.prover.core import atom_signs, signs
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import Monomial, Polynomial, monomial_node, scaled
from verify.prover.core.simplex import nonnegative_weights
from verify.prover.methods import splitting
from verify.prover.methods.polynomials.cones import in_roots, is_independent

# The common values of the variables at which a tie is looked for.
LEVELS = [fmpq(*pair) for pair in ((1, 1), (1, 3), (1, 2), (1, 4), (2, 1), (2, 3), (3, 1), (4, 1), (1, 5), (4, 3))]
_MAX_PAIRS = 1500


def by_means(goal: Goal) -> Theorem | None:
    context, polynomial = goal.context, in_roots(goal.context, goal.polynomial)
    if not goal.is_inequality or goal.strict or len(polynomial.atoms) < 2:
        return None
    if not all(is_independent(context, it) and context.sign(it).direction > 0 for it in polynomial.atoms):
        return None
    level = next((it for it in LEVELS if not sum(_at(polynomial, it).values())), LEVELS[0])
    sizes = _at(polynomial, level)
    gains, losses = ([it for it, size in sizes.items() if size * side > 0] for side in (1, -1))
    if sum(sizes.values()) < 0 or len(gains) * len(losses) > _MAX_PAIRS:
        return None
    pairs = [(gain, loss) for gain in gains for loss in losses]
    context.search.spend(5 + len(pairs) / 2)
    columns = [*(_transfer(*pair) for pair in pairs), *({gain: fmpq(1)} for gain in gains)]
    if (weights := nonnegative_weights(sizes, columns)) is None:
        return None
    if (vanishing := next((it for it in polynomial.atoms if not context.sign(it).strict), None)) is not None:
        return splitting.on(goal, lt(0, vanishing if vanishing.op != "pow" else vanishing.args[0]))
    parts = []
    for place, weight in weights.items():
        is_spare = place >= len(pairs)
        monomial = gains[place - len(pairs)] if is_spare else pairs[place][1]
        part = signs.of_monomial(context, monomial) * (weight / level ** _degree(monomial))
        parts.append(part if is_spare else part * _tangent(goal, *pairs[place], level))
    return goal.by(Evidence.sum(parts))


def _degree(monomial: Monomial) -> int:
    return sum(power for _, power in monomial)


def _at(polynomial: Polynomial, level: fmpq) -> dict[Monomial, fmpq]:
    return {it: coefficient * level ** _degree(it) for it, coefficient in polynomial.terms.items()}


def _transfer(gain: Monomial, loss: Monomial) -> dict[Any, fmpq]:
    """One term less the other, and the logarithm of their ratio, which has to cancel among those for the same loss."""
    column: dict[Any, fmpq] = {gain: fmpq(1), loss: fmpq(-1)}
    for atom in dict.fromkeys(atom for atom, _ in (*gain, *loss)):
        if excess := dict(gain).get(atom, 0) - dict(loss).get(atom, 0):
            column["logarithm", loss, atom] = fmpq(excess)
    return column


def _tangent(goal: Goal, gain: Monomial, loss: Monomial, level: fmpq) -> Evidence:
    ratio = scaled(level ** (_degree(loss) - _degree(gain)), monomial_node(gain) / monomial_node(loss))
    positive = goal.context.conclude(lt(0, ratio), goal.context.sign(ratio))
    return Evidence.of(atom_signs.logarithm_tangent(ratio, positive))
