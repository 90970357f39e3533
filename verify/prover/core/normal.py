"""The normal form of a term: a rational function of atoms that no law or known equation simplifies further."""

from __future__ import annotations

import functools
import operator
from typing import TYPE_CHECKING, NamedTuple

from verify.kernel.algebra import whole_exponent
from verify.kernel.syntax import ONE, Node, eq, ne
from verify.kernel.theorem import Theorem
from verify.prover.core import atoms, logic, signs
from verify.prover.core.polynomials import Polynomial, Quotient

if TYPE_CHECKING:
    from verify.prover.core.context import Context


class Entry(NamedTuple):
    """A normal form, with what the rule of algebra needs to be told about this very node."""

    quotient: Quotient
    questions: frozenset[Node] = frozenset()  # formulas that would simplify it if their truth were known
    rewrite: Theorem | None = None
    nonzero: Theorem | None = None  # for 1/x
    power: Theorem | None = None  # atomⁿ = value


def entry(context: Context, node: Node) -> Entry:
    found = context.settled.get(node) or context.unsettled.get(node)
    if found is None:
        context.search.spend(0.5)
        found = _worked_out(context, node)
        # Working it out may have met the node again, and what was built on that answer must stay consistent.
        found = context.settled.get(node) or context.unsettled.get(node) or found
        (context.unsettled if found.questions else context.settled)[node] = found
    return found


def _worked_out(context: Context, node: Node) -> Entry:
    if node.op == "number":
        return Entry(Quotient(Polynomial.constant(node.data)))
    if node.op == "div" and node.args[0] is ONE:
        return _inverse(context, node)
    exponent = whole_exponent(node)
    if exponent is not None:
        base = entry(context, node.args[0] if exponent >= 0 else 1 / node.args[0])
        return Entry(reduced(context, base.quotient ** abs(exponent)), base.questions)
    if node.op not in ("add", "mul", "neg", "div"):
        return _atom(context, node)
    parts = [entry(context, part) for part in ((node.args[0], 1 / node.args[1]) if node.op == "div" else node.args)]
    combine = operator.add if node.op == "add" else operator.mul
    quotient = functools.reduce(combine, (part.quotient for part in parts))
    questions = frozenset[Node]().union(*(part.questions for part in parts))
    return Entry(-quotient if node.op == "neg" else reduced(context, quotient), questions)


def reduced(context: Context, quotient: Quotient) -> Quotient:
    """With the high powers of roots, and of the like, replaced by their values."""
    for atom in quotient.top.atoms:
        if atom.op != "var" and quotient.top.degree(atom) > 1 and (power := entry(context, atom).power):
            degree = whole_exponent(power.conclusion.args[0]) or 1
            if quotient.top.degree(atom) >= degree:
                high, low = quotient.top.divided(Polynomial.atom(atom) ** degree)
                value = entry(context, power.conclusion.args[1]).quotient
                return reduced(context, Quotient(high, quotient.bottom) * value + Quotient(low, quotient.bottom))
    return quotient


def _inverse(context: Context, node: Node) -> Entry:
    divisor = entry(context, node.args[1])
    evidence = context.sign(node.args[1])
    if divisor.quotient.top and 0 not in evidence.signs:
        signs.learn_factors_are_nonzero(context, divisor.quotient.top, context.sign_of(divisor.quotient.top))
        inverse = reduced(context, divisor.quotient.inverse())
        return Entry(inverse, divisor.questions, nonzero=context.signing(node.args[1], evidence))
    found = _atom(context, node)
    if found.rewrite or not divisor.quotient.top:
        return found
    return found._replace(questions=found.questions | {ne(node.args[1], 0)})


def _atom(context: Context, node: Node) -> Entry:
    """First its arguments are put in normal form. Then a known equation or a law may replace it."""
    arguments = {} if node.op == "if" else {arg: entry(context, arg) for arg in node.args if arg.sort == "t"}
    questions = frozenset[Node]().union(*(argument.questions for argument in arguments.values()))
    changed = {arg: it.quotient.node for arg, it in arguments.items() if it.quotient.node is not arg}
    if changed:
        equations = [context.conclude(eq(arg, changed[arg])) if arg in changed else None for arg in node.args]
        step = atoms.Step(logic.congruence(node, equations))
    elif node in context.solved:
        step = atoms.Step(context.solved[node][0])
    else:
        step = atoms.simplified(context, node)
    questions |= frozenset(step.questions)
    if step.rewrite is None:
        return Entry(Quotient(Polynomial.atom(node)), questions, power=step.power)
    result = entry(context, step.rewrite.conclusion.args[1])
    return Entry(result.quotient, questions | result.questions, step.rewrite)
