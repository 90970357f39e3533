"""Terms with the sign of a goal, chosen so that their derivatives are simpler than the goal."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from verify.kernel.syntax import Node
from verify.prover.core.context import Context
from verify.prover.core.evidence import Evidence
from verify.prover.core.polynomials import UNIT, Monomial, Polynomial
from verify.prover.core.samples import is_leaf
from verify.prover.core.solving import moving_atoms, slope_of

_MAX_FORMS = 6
# Those that a derivative removes.
_INTEGRALS = ("log", "atan")


class Form(NamedTuple):
    """The goal's polynomial over a divisor that the evidence shows to be positive."""

    value: Node
    divisor: Evidence


def is_algebraic(atom: Node) -> bool:
    if atom.op in ("add", "mul", "neg", "div") or (atom.op == "pow" and atom.args[1].op == "number"):
        return all(map(is_algebraic, atom.args))
    return is_leaf(atom) or not atom.free


def is_root(context: Context, atom: Node) -> bool:
    return atom.op == "pow" and atom.args[1].op == "number" and context.relation(atom) is not None


def grouped(polynomial: Polynomial, atoms: list[Node]) -> dict[Monomial, Polynomial]:
    """The coefficients, as a polynomial in these atoms."""
    groups: dict[Monomial, dict[Monomial, fmpq]] = {}
    for monomial, coefficient in polynomial.terms.items():
        outer, inner = (tuple(it for it in monomial if (it[0] in atoms) is wanted) for wanted in (True, False))
        groups.setdefault(outer, {})[inner] = coefficient
    return {monomial: Polynomial.of_terms(terms) for monomial, terms in groups.items()}


def forms(context: Context, polynomial: Polynomial, leaf: Node) -> list[Form]:
    found: dict[Polynomial, Form] = {}
    for candidate in _divisors(polynomial, leaf):
        divisor, evidence = _positive_part(context, candidate, leaf)
        if divisor not in found and len(found) < _MAX_FORMS:
            found[divisor] = Form(polynomial.node / divisor.node if divisor.atoms else polynomial.node, evidence)
    return list(found.values())


def _divisors(polynomial: Polynomial, leaf: Node) -> Iterator[Polynomial]:
    moving = moving_atoms(polynomial, leaf)
    integrals = [atom for atom in moving if atom.op in _INTEGRALS]
    for atom in integrals:
        yield polynomial.coefficients(atom)[-1]
    yield UNIT
    if not integrals and len(moving) > 1 and leaf in moving:
        yield polynomial.coefficients(leaf)[-1]
    special = [atom for atom in moving if not is_algebraic(atom)] or [atom for atom in moving if atom is not leaf]
    groups = list(grouped(polynomial, special).items())
    for monomial, coefficient in (groups[-1], groups[0], *groups[1:-1]):
        kept = Polynomial.of_terms({tuple(it for it in monomial if it[0] not in integrals): fmpq(1)})
        yield coefficient * kept
        yield kept


def _positive_part(context: Context, polynomial: Polynomial, leaf: Node) -> tuple[Polynomial, Evidence]:
    """The product of the factors that move with the leaf and whose signs are plain."""
    product, evidence = UNIT, []
    for factor, power in polynomial.factors[1]:
        if moving_atoms(factor, leaf) and (known := context.sign_of(factor)).strict:
            product = product * (factor * known.direction) ** power
            evidence.append((known * known.direction) ** power)
    return product, Evidence.product(evidence)


def difficulty(context: Context, form: Form, leaf: Node) -> tuple[int, ...]:
    """The complexity of its derivative."""
    if (key := ("difficulty", form.value, leaf)) not in context.memo:
        slope = context.normal(slope_of(form.value, leaf)).top
        context.search.spend(2 + len(slope) / 2)
        context.memo[key] = complexity(slope, leaf)
    return context.memo[key]


def complexity(polynomial: Polynomial, leaf: Node) -> tuple[int, ...]:
    """How far its factors of unknown sign are from being settled: first by logarithms, then by exponentials."""
    worst = (0, 0, 0, 0, 0)
    for factor, power in polynomial.factors[1]:
        moving = moving_atoms(factor, leaf)
        if power % 2 and len(factor) > 1 and moving:
            special = [atom for atom in moving if not is_algebraic(atom)]
            height = sum(factor.degree(atom) * atom.depth for atom in special if atom.op in _INTEGRALS)
            mixed = bool(special) and leaf in moving
            groups = grouped(factor, special)
            degrees = sum(1 + sum(it.degree(atom) for atom in moving) for it in groups.values())
            worst = max(worst, (height, mixed, len(groups), len(moving), degrees))
    return worst
