"""Whether a claim's Python code treats all the cells of a `generic` array alike.

No finite test can show that, so a proof that rests on it names it in `trusts`. These two find the usual slips.
"""

import dis
import math
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any

from verify.claims.formal import Formal, conjuncts, on_symbols
from verify.claims.unknowns import Unknowns
from verify.errors import Undecided
from verify.exact.terms import Statement
from verify.exact.trees import tree
from verify.kernel.syntax import Node

_WIDTH = 3
_COUNTING_NAMES = {"len", "__len__", "length_hint", "enumerate", "range", "count", "index", "shape", "size", "islice"}
_COUNTING_NAMES |= {"sum", "total", "reduce", "next", "getattr", "eval", "str", "repr", "Counter", "deque", "pop"}
_SLICES = {"BUILD_SLICE", "BINARY_SLICE"}


def treats_cells_alike(formal: Formal) -> bool:
    functions = [formal.claim.function, *filter(None, [formal.claim.where])]
    return not any(map(_may_count, _code_behind(functions))) and _reads_the_same_when_wider(formal)


def _may_count(code: CodeType) -> bool:
    steps = list(dis.get_instructions(code))
    in_place = any(step.opname == "BINARY_OP" and step.argrepr.endswith("=") for step in steps)
    sliced = any(step.opname in _SLICES or isinstance(step.argval, slice) for step in steps)
    return in_place or sliced or not _COUNTING_NAMES.isdisjoint(code.co_names)


def _code_behind(functions: Iterable[Callable[..., Any]]) -> Iterator[CodeType]:
    """The author's own code: these functions, and those that they name."""
    pending, seen = list(functions), set()
    while pending:
        function = pending.pop()
        if not isinstance(function, FunctionType) or function in seen:
            continue
        seen.add(function)
        codes = list(_nested(function.__code__))
        pending += [function.__globals__.get(name) for code in codes for name in code.co_names]  # type: ignore[misc]
        pending += [cell.cell_contents for cell in function.__closure__ or ()]
        module = function.__module__ or ""
        if not module.startswith("verify.") or module.startswith("verify.proofs"):
            yield from codes
        else:
            pending = [it for it in pending if not getattr(it, "__module__", "").startswith("verify.")]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _reads_the_same_when_wider(formal: Formal) -> bool:
    try:
        wide = on_symbols(formal.claim, formal.case, Unknowns(width=_WIDTH))
        shown, wanted = (_places(it.unknowns, [it.goal]) for it in (formal, wide))
        assumed, given = (_places(it.unknowns, [*it.unknowns.assumed, *it.stated_hypotheses]) for it in (formal, wide))
    except Undecided:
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
