"""More facts about the atoms: their bounds, and how two values of one rising function compare."""

import itertools
from collections.abc import Iterator

from verify.kernel.syntax import ONE, ZERO, Node, le, lt, number
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, scanning
from verify.prover.core.atoms import angles
from verify.prover.core.context import Context
from verify.prover.core.evidence import Evidence
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import rank
from verify.prover.core.samples import Sample, is_leaf
from verify.prover.core.solving import replaced
from verify.prover.methods import products
from verify.prover.methods.analysis import order
from verify.prover.methods.analysis.forms import is_root

_MAX_ATOMS = 10


def by_comparing_atoms(goal: Goal) -> Theorem | None:
    context = goal.context
    near = [
        it.quotient for it in context.facts if not goal.is_comparison or it.quotient.top.free & goal.polynomial.free
    ]
    atoms = {*goal.polynomial.atoms, *(atom for quotient in near for atom in quotient.atoms)}
    ordered = sorted((it for it in atoms if not is_leaf(it)), key=rank)
    if not any(it.free for it in ordered) or len(ordered) > _MAX_ATOMS:
        return None
    for atom in ordered:
        context = context.given(*_bounds(context, atom))
    pairs = itertools.permutations(ordered, 2)
    context = context.given(*filter(None, (_compared(context, *pair) for pair in pairs)))
    if context is goal.context:
        return None
    richer = Goal(context, goal.formula, goal.depth)
    found = context.check(goal.formula) or products.by_tangents(richer) or products.by_products(richer)
    return found if found is None or found.conclusion is goal.formula else richer.by(Evidence.of(found))


def _compared(context: Context, low: Node, high: Node) -> Theorem | None:
    if low.op != high.op or not (low.free or high.free):
        return None
    return order.of_images(context, lt(low, high)) or order.of_images(context, le(low, high))


def _bounds(context: Context, atom: Node) -> Iterator[Theorem]:
    if atom.op in ("sin", "cos", "atan") and atom.free:
        yield from angles.bounds(atom)
    if not atom.free or not (atom.op in ("exp", "log") or is_root(context, atom)):
        return
    argument = context.normal(atom.args[0]).top
    for side in (-1, 1):
        candidates = [ZERO if atom.op == "exp" else ONE]
        if len(argument.atoms) == 1 and (bound := context.bound(argument.atoms[0], side)):
            candidates.insert(0, context.normal(replaced(atom.args[0], argument.atoms[0], number(bound.value))).node)
        for value in candidates:
            image = Node(atom.op, (value, *atom.args[1:]))
            if Sample({}).at(image).is_finite() and (
                found := _compared(context, *((atom, image) if side > 0 else (image, atom)))
            ):
                yield found
                yield from _rounded(found, image, side)
                break


def _rounded(bound: Theorem, image: Node, side: int) -> Iterator[Theorem]:
    """The same bound with a plain number for the image."""
    ball = Sample({}).at(image)
    if not ball.is_exact() and (value := scanning.rational(ball)):
        plain = scanning.plain_between(*sorted((value + side * abs(value) / 10**5, value + side * abs(value) / 10**3)))
        step = logic.evaluate(lt(image, plain) if side > 0 else lt(plain, image))
        atom = bound.conclusion.args[side < 0]
        formula = lt(atom, plain) if side > 0 else lt(plain, atom)
        yield logic.algebra(formula, logic.gap(bound) + logic.gap(step), [bound, step])
