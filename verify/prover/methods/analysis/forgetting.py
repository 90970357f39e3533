"""Smaller contexts: what the facts say with nothing said twice, and what of it is kept when a variable goes."""

from collections.abc import Iterable, Iterator

from verify.kernel.algebra import SignReader
from verify.kernel.syntax import Node
from verify.kernel.theorem import Theorem
from verify.prover.core import logic
from verify.prover.core.context import Context
from verify.prover.core.evidence import NONNEGATIVE, NONZERO, NULL, POSITIVE, Evidence, signing
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import Polynomial
from verify.prover.core.samples import is_leaf, leaves, sampled_signs
from verify.prover.core.solving import depends, replaced

_STEPS_FOR_A_FACT = 200


def essentials(context: Context) -> list[Theorem]:
    """The comparisons, free of solved variables. A product or quotient of strictly signed factors gives way to them."""
    if "essentials" not in context.memo:
        found: dict[object, Theorem] = {}
        for fact in context.facts:
            factors = [factor for factor, _ in fact.quotient.top.factors[1] if factor.free]
            factors += [factor for factor in fact.quotient.bottom if factor.free]
            signed = [factor for factor in factors if context.sign_of(factor).strict]
            if len(signed) < len(factors):
                found[fact.theorem.conclusion] = restated(context, fact.theorem)
            for factor in signed:
                if factor not in found and not _goes_without_saying(context, factor):
                    is_itself = factors == [factor] and fact.signs == POSITIVE
                    known = restated(context, fact.theorem) if is_itself else None
                    evidence = context.sign_of(factor) * context.sign_of(factor).direction
                    found[factor] = known or context.signing(
                        (factor * context.sign_of(factor).direction).node, evidence
                    )
        context.memo["essentials"] = list(found.values())
    return context.memo["essentials"]


def _goes_without_saying(context: Context, factor: Polynomial) -> bool:
    """Whether its sign shows in its shape, or it is a bound on a variable that has a better one."""
    if len(SignReader(()).of(factor.node)) == 1:
        return True
    if len(factor.atoms) > 1 or factor.degree() > 1 or not is_leaf(factor.atoms[0]):
        return False
    bound = context.bounds.get((factor.atoms[0], -context.sign_of(factor).direction))
    return bound is not None and bool(factor.at(factor.atoms[0], Polynomial.constant(bound.value)))


def restated(context: Context, comparison: Theorem) -> Theorem:
    """In normal form, unless that has the same leaves."""
    value = context.normal(logic.gap(comparison)).node
    if leaves(value) == leaves(comparison.conclusion):
        return comparison
    evidence = Evidence.of(comparison)
    return context.conclude(signing(value, evidence.signs), evidence)


def about(context: Context, leaf: Node) -> list[Theorem]:
    return [theorem for theorem in essentials(context) if depends(theorem.conclusion, leaf)]


def without(context: Context, leaf: Node, theorems: Iterable[Theorem]) -> Context:
    """A context that knows nothing of the leaf, and has these theorems instead."""
    kept = [it for it in (*context.integers, *essentials(context)) if not depends(it.conclusion, leaf)]
    apart = context.only([*context.universals, *context.indices, *kept, *theorems])
    apart.landmarks = ()
    return apart


def carried(goal: Goal, context: Context, leaf: Node, other: Node) -> Iterator[Theorem]:
    """The goal's facts about the leaf that hold of another term in this context, if need be in a weaker form."""
    for theorem in about(goal.context, leaf):
        if (signs := Evidence.of(theorem).signs) in (NULL, NONZERO):
            continue
        value = replaced(logic.gap(theorem), leaf, other)
        if (evidence := context.sign(value)).signs <= NONNEGATIVE:
            yield context.signing(value, evidence)
        elif context.normal(value).top.degree() > 1 and sampled_signs(context, value) == POSITIVE:
            with context.search.share(0.2, at_most=_STEPS_FOR_A_FACT):
                found = goal.prove(signing(value, signs), context)
            yield from filter(None, [found])
