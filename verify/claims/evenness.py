"""Whether a claim's Python code treats all the cells of a `generic` array alike.

No finite test can show that, so a proof that rests on it names it in `trusts`. A screen of the code, and a
run at a second size, find the usual slips.
"""

import math

from verify.claims.counting import may_count
from verify.claims.domains import Sampled
from verify.claims.formal import Formal, conjuncts, on_symbols
from verify.claims.unknowns import Unknowns
from verify.exact.terms import Statement
from verify.exact.trees import tree
from verify.kernel.syntax import Node

_WIDTH = 3


def treats_cells_alike(formal: Formal) -> bool:
    claim = formal.claim
    builders = [domain.generic for domain in claim.domains.values() if isinstance(domain, Sampled)]
    return not may_count([claim.function, claim.where, *builders, formal.case]) and _reads_the_same_when_wider(formal)


def _reads_the_same_when_wider(formal: Formal) -> bool:
    try:
        wide = on_symbols(formal.claim, formal.case, Unknowns(width=_WIDTH))
        shown, wanted = (_places(it.unknowns, [it.goal]) for it in (formal, wide))
        assumed, given = (_places(it.unknowns, [*it.unknowns.assumed, *it.stated_hypotheses]) for it in (formal, wide))
    except Exception:  # the author's code may fail in any way at a size that it does not expect
        return False

    def everywhere(places: set[tuple[tuple[str, str], ...]]) -> bool:
        return bool(places) and len(places) == math.prod(wide.unknowns.size(index) for index, _ in min(places))

    # A hypothesis on the one cell is used at all of them, so all of them must have it.
    return wanted.keys() <= shown.keys() and all(everywhere(given.get(formula, set())) for formula in assumed)


def _places(unknowns: Unknowns, statements: list[Statement]) -> dict[Node, set[tuple[tuple[str, str], ...]]]:
    """Each relation as it reads at the first cell, and the places at which it is stated."""
    found: dict[Node, set[tuple[tuple[str, str], ...]]] = {}
    for node in (tree(part) for statement in statements for part in conjuncts(statement)):
        place = unknowns.place_of(node)
        found.setdefault(unknowns.moved_to_first(node, place), set()).add(tuple(place.items()))
    return found
