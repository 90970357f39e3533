"""More facts about the atoms: their bounds, and how two values of one rising function compare."""

import itertools
from collections.abc import Iterator

from verify.kernel.syntax import ONE, ZERO, Node, le, lt, number
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, scanning
from verify.prover.core.atoms import angles
from verify.prover.core.context import Context
from verify.prover.core.evidence import NONNEGATIVE, Evidence, signing
from verify.prover.core.goals import Goal
from verify.prover.core.polynomials import rank
from verify.prover.core.samples import Sample, is_leaf
from verify.prover.core.solving import replaced
from verify.prover.methods import products
from verify.prover.methods.analysis import order
from verify.prover.methods.analysis.forms import is_root

_MAX_ATOMS = 10


def by_lone_atom(goal: Goal) -> Theorem | None:
    """A function whose variables occur nowhere else gives way to its bound, if the goal is monotone in it."""
    context, polynomial = goal.context, goal.polynomial
    for atom in polynomial.atoms if goal.is_inequality and len(polynomial.atoms) > 1 else ():
        if atom.op not in ("exp", "log") or polynomial.degree(atom) != 1 or not _is_lone(goal, atom):
            continue
        rest, weight = polynomial.coefficients(atom)
        evidence = context.sign_of(weight)
        if not evidence.direction or (bound := next(_bounds_on_side(context, atom, -evidence.direction), None)) is None:
            continue
        image = bound.conclusion.args[evidence.direction < 0]
        spare = Evidence.of(bound) * evidence * evidence.direction
        wanted = NONNEGATIVE if spare.strict else goal.signs
        if found := goal.prove(signing(context.normal(rest.node + weight.node * image).node, wanted)):
            return goal.by(Evidence.of(found) + spare)
    return None


def _is_lone(goal: Goal, atom: Node) -> bool:
    if not atom.free or any(it.free & atom.free for it in goal.polynomial.atoms if it is not atom):
        return False
    facts = (it.theorem.conclusion.free for it in goal.context.facts)
    return all(free <= atom.free or free.isdisjoint(atom.free) for free in facts)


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
    for side in (-1, 1):
        yield from _bounds_on_side(context, atom, side)


def _bounds_on_side(context: Context, atom: Node, side: int) -> Iterator[Theorem]:
    """The value of a rising function at a bound of its argument, and then a plain number beyond that."""
    argument = context.normal(atom.args[0]).top
    candidates = [ZERO if atom.op == "exp" else ONE]
    if len(argument.atoms) == 1 and (bound := context.bound(argument.atoms[0], side)):
        candidates.insert(0, context.normal(replaced(atom.args[0], argument.atoms[0], number(bound.value))).node)
    for value in candidates:
        image = Node(atom.op, (value, *atom.args[1:]))
        pair = (atom, image) if side > 0 else (image, atom)
        if Sample({}).at(image).is_finite() and (found := _compared(context, *pair)):
            yield found
            yield from _rounded(found, image, side)
            return


def _rounded(bound: Theorem, image: Node, side: int) -> Iterator[Theorem]:
    """The same bound with a plain number for the image."""
    ball = Sample({}).at(image)
    if not ball.is_exact() and (value := scanning.rational(ball)):
        plain = scanning.plain_between(*sorted((value + side * abs(value) / 10**5, value + side * abs(value) / 10**3)))
        step = logic.evaluate(lt(image, plain) if side > 0 else lt(plain, image))
        atom = bound.conclusion.args[side < 0]
        formula = lt(atom, plain) if side > 0 else lt(plain, atom)
        yield logic.algebra(formula, logic.gap(bound) + logic.gap(step), [bound, step])
