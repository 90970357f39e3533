"""What a context says of entropies, as linear rows. The unknowns are sets of variables, and any other monomials."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from verify.kernel.algebra import Signs
from verify.kernel.meaning import value
from verify.kernel.syntax import Node, symbol
from verify.notation.definitions import group, joint_entropy
from verify.prover.core.context import Context
from verify.prover.core.evidence import NULL, Evidence
from verify.prover.core.linear import Signed
from verify.prover.core.polynomials import Polynomial, Quotient

LAW_SYMBOL = ("#law", 1)

Row: TypeAlias = dict[Any, fmpq]  # by the mask of a set, or by a monomial


@functools.lru_cache(1 << 12)
def variables_of(atom: Node) -> tuple[str, ...]:
    """Their names, if the atom is minus the entropy of some random variables."""
    if atom.op != "sum" or LAW_SYMBOL not in atom.free:
        return ()
    names = tuple(sorted(name for name, arity in atom.free - {LAW_SYMBOL} if arity == 1))
    return names if value(joint_entropy(group(*(symbol(name, 1) for name in names)))).real is -atom else ()


def has_entropies(polynomial: Polynomial) -> bool:
    return any(map(variables_of, polynomial.atoms))


def facts_of(context: Context) -> list[Signed]:
    """With the equations that were solved for an entropy. These need no evidence, as `conclude` applies them."""
    solved = [(Quotient(Polynomial.atom(it)) - context.normal(it)).top for it in context.solved if variables_of(it)]
    return [*context.signed, *(Signed(it, NULL, lambda: Evidence.plain(0)) for it in solved)]


class Fact(NamedTuple):
    row: Row
    signs: Signs
    evidence: Callable[[], Evidence]


class Unknowns:
    """The random variables in some polynomials. Each has the bit of its place among the `names`."""

    def __init__(self, polynomials: Iterable[Polynomial]) -> None:
        sets = {atom: found for it in polynomials for atom in it.atoms if (found := variables_of(atom))}
        self.names = sorted({name for names in sets.values() for name in names})
        self._masks = {((atom, 1),): sum(1 << self.names.index(it) for it in names) for atom, names in sets.items()}
        self.masks = list(self._masks.values())

    def row(self, polynomial: Polynomial) -> Row:
        terms = polynomial.terms.items()
        return dict((self._masks[it], -weight) if it in self._masks else (it, weight) for it, weight in terms)

    def fact(self, signed: Signed) -> Fact:
        return Fact(self.row(signed.polynomial), signed.signs, signed.evidence)
