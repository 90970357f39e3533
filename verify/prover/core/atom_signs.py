"""The sign that an atom has by its nature, given the signs of its arguments."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from verify.kernel.algebra import ANY_SIGN
from verify.kernel.syntax import ONE, Node, Symbol, applied, le, lt, make, range_of, subtrees
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, sums
from verify.prover.core.atoms import angles, arctangents
from verify.prover.core.atoms.step import by_law
from verify.prover.core.evidence import Evidence

if TYPE_CHECKING:
    from verify.prover.core.context import Context


def of_atom(context: Context, atom: Node) -> Evidence:
    match atom.op:
        case "abs" | "pow":
            base = context.sign(atom.args[0])
            return Evidence(atom, () if base.signs == ANY_SIGN else (context.signing(atom.args[0], base),))
        case "log":
            return _of_logarithm(context, atom)
        case "sum":
            return _of_sum(context, atom)
        case "if" if all(value.op == "number" and value.data >= 0 for value in atom.args[1:]):
            return _of_indicator(atom)
        case "lambertw" if facts := by_law(context, "lambertw", *atom.args):
            nonnegative, product = logic.parts(facts)
            if positive := context.check(lt(0, atom.args[0])):
                return Evidence.of(
                    logic.algebra(
                        lt(0, atom), (atom.args[0] - logic.gap(product)) / make("exp", atom), [positive, product]
                    )
                )
            return Evidence.of(nonnegative)
        case "atan":
            return arctangents.sign_of(context, atom)
        case "sin" | "cos":
            return angles.sign_of(context, atom)
    return Evidence.plain(atom)


def logarithm_tangent(argument: Node, positive: Theorem) -> Theorem:
    """log x ≤ x − 1."""
    tangent = logic.law("exp_tangent", make("log", argument))
    undone = logic.apply(logic.law("exp_of_log", argument), positive)
    return logic.algebra(le(make("log", argument), argument - 1), logic.gap(tangent), [tangent], [undone])


def logarithm_chord(argument: Node, positive: Theorem) -> Theorem:
    """1 − 1/x ≤ log x."""
    logarithm = make("log", argument)
    tangent = logic.law("exp_tangent", -1 * logarithm)
    undone = logic.symmetric(logic.apply(logic.law("power", argument, -1), positive))
    return logic.algebra(le(1 - 1 / argument, logarithm), logic.gap(tangent), [tangent, positive], [undone])


def _of_indicator(atom: Node) -> Evidence:
    """A choice between two numbers that are not negative."""
    cover = logic.excluded_middle(atom.args[0])
    values = (Theorem("branch", atom, logic.assume(case)) for case in cover.conclusion.args)
    return Evidence.of(
        logic.cases(cover, *(logic.algebra(le(0, atom), it.conclusion.args[1], (), [it]) for it in values))
    )


def _of_logarithm(context: Context, atom: Node) -> Evidence:
    argument = atom.args[0]
    excess = context.sign(argument - ONE)
    if not excess.direction or (positive := context.check(lt(0, argument))) is None:
        return Evidence.plain(atom)
    if excess.direction < 0:
        return excess + -Evidence.of(logarithm_tangent(argument, positive))
    return excess / Evidence.of(positive) + Evidence.of(logarithm_chord(argument, positive))


def _of_sum(context: Context, atom: Node) -> Evidence:
    """Looking inside is dear, so a sign is kept for as long as the same facts are known about the entries."""
    about_entries = tuple(it for it in context.universals if _bounds_entries(it.conclusion, atom))
    if _has_a_free_factor(atom, frozenset().union(*(it.conclusion.free for it in about_entries))):
        return Evidence.plain(atom)
    key = atom, about_entries
    if (known := context.search.signs_of_sums.get(key)) is None or not all(map(context.may_use, known.facts)):
        tried = *key, *(it.theorem.conclusion for it in context.facts if it.theorem.conclusion.free <= atom.free)
        if tried in (context.search.unsigned_sums or ()):
            return Evidence.plain(atom)
        known = _from_inside(context, atom)
        if known.direction:
            context.search.signs_of_sums[key] = known
        elif context.search.unsigned_sums is not None and not context.search.sums_being_signed:
            context.search.unsigned_sums.add(tried)
    return known


def _bounds_entries(universal: Node, atom: Node) -> bool:
    return any(arity for _, arity in universal.free & atom.free) and _is_over_a_range(universal)


@functools.lru_cache(1 << 10)
def _is_over_a_range(universal: Node) -> bool:
    return range_of(universal) is not None


def _has_a_free_factor(node: Node, bounded: frozenset[Symbol]) -> bool:
    """Whether a factor of the summand is a function of the index of which nothing is said for each index."""
    if node.op == "var":
        return bool(node.loose) and (node.data, len(node.args)) not in bounded
    factors = node.args[2].args if node.op == "sum" else node.args if node.op == "mul" else ()
    return any(_has_a_free_factor(it, bounded) for it in factors if factors.count(it) % 2)


def _from_inside(context: Context, atom: Node) -> Evidence:
    (low, high, summand), around = atom.args, context.search.sums_being_signed
    # The facts about an index may speak of this very sum, so only a smaller one is signed on the way.
    if around and around[-1].size <= atom.size:
        return Evidence.plain(atom)
    if any(it.op == "if" and any(part.op == "sum" for part in subtrees(it.args[0])) for it in subtrees(summand)):
        return Evidence.plain(atom)  # a test on an inner sum is dear to settle, and seldom plain
    around.append(atom)
    try:
        index, inside = context.inside(low, high, atom)
        entry = applied(summand, index)
        evidence = inside.sign(entry)
    finally:
        around.pop()
    if inside.contradiction or not evidence.direction:
        return Evidence.plain(atom)
    total = sums.summed(sums.for_all_indices(index, low, high, inside.signing(entry, evidence)), context.check)
    found = Evidence.of(total)
    return -found if total.conclusion.args[0] is atom else found
