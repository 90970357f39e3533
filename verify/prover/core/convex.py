"""Concrete functions to put in place of the symbols of `convex(f)` and `generator(f)`."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from flint import fmpq

from verify.kernel.syntax import ONE, ZERO, Node, Operand, Symbol, function, lt, make, number, symbol, term, var
from verify.notation.definitions import has_bounded_slope, slope_limit, slope_of

_R = var("r")


class Convex(NamedTuple):
    """A function of r that is convex on all the reals, with a slope, and the bound on its slopes if there is one."""

    value: Node
    slope: Node
    limit: Node | None


def _kinked(at: Operand, below: Operand, above: Operand) -> Convex:
    """Two lines that meet at a point, lowered to vanish at 1."""
    at, below, above = (term(it).data for it in (at, below, above))
    height = max(below * (1 - at), above * (1 - at))
    value = make("max", number(below) * (_R - at), number(above) * (_R - at)) - height
    return Convex(value, make("if", lt(_R, at), below, above), number(above))


# Its value and its slope at 1 and at 0 all differ, so that no coincidence misleads a guess.
GENERIC = Convex(3 * _R**2 - _R - 2, 6 * _R - 1, None)
# Every convex function is a mixture of lines and kinks, so these refute most of what is false.
_EXAMPLES = (
    Convex((_R - 1) ** 2, 2 * (_R - 1), None),
    Convex(_R - 1, ONE, ONE),
    Convex(1 - _R, number(-1), number(-1)),
    _kinked(1, -1, 1),
    _kinked(2, 0, 1),
    _kinked(fmpq(1, 2), -1, 0),
    _kinked(1, -1000, 1000),
    Convex(ZERO, ZERO, ZERO),
)
_NOT_GENERATORS = (Convex(ONE, ZERO, ZERO), Convex(number(-1), ZERO, ZERO))


def convex_names(symbols: Iterable[Symbol]) -> list[str]:
    """The function symbols that come with a slope."""
    listed = sorted(symbols)
    return [name for name, arity in listed if arity == 1 and slope_of(symbol(name, 1)).free <= set(listed)]


def values_for(name: str, example: Convex) -> dict[Symbol, Node]:
    f = symbol(name, 1)
    ((slope, _),), bounded = slope_of(f).free, has_bounded_slope(f).args[0]
    return {
        (name, 1): function(_R, example.value),
        (slope, 1): function(_R, example.slope),
        (slope_limit(f).data, 0): example.limit or ZERO,
        (bounded.data, 0): ZERO if example.limit is None else ONE,
    }


def choices(symbols: frozenset[Symbol]) -> Iterator[dict[Symbol, Node]]:
    """Values for all the convex functions among the symbols. With none, there is one choice."""
    names, examples = convex_names(symbols), _EXAMPLES + _NOT_GENERATORS
    for start in range(len(examples) if names else 1):
        chosen = (values_for(name, examples[(start + place) % len(examples)]) for place, name in enumerate(names))
        yield {key: value for values in chosen for key, value in values.items()}
