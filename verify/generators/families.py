"""The families of generators that have a parameter, and their derivation with that parameter left as a symbol."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import sympy

from verify.exact.parsing import parse_expression
from verify.generators.algebra import Parameter
from verify.generators.derivation import Derivation, derive


@dataclass(frozen=True)
class Family:
    """`ranges` are the open intervals of the parameter on each of which the derivation takes one course."""

    f: str
    parameter: str
    ranges: tuple[tuple[float, float], ...]
    admits: Callable[[Fraction], bool]
    requirement: str

    def derivations(self) -> Iterator[tuple[Parameter, Derivation]]:
        for low, high in self.ranges:
            parameter = Parameter.between(self.parameter, sympy.S(low), sympy.S(high))
            yield parameter, derive(parse_expression(self.f), {self.parameter: parameter})


FAMILIES = {
    "hockey-stick": Family("max(r - gamma, 0)", "gamma", ((1, sympy.oo),), lambda gamma: gamma >= 1, "γ ≥ 1"),
    "alpha": Family(
        "(r^alpha - alpha*r + alpha - 1)/(alpha*(alpha - 1))",
        "alpha",
        ((1, sympy.oo), (0, 1), (-sympy.oo, 0)),
        lambda alpha: alpha not in (0, 1),
        "α other than 0 and 1, whose limits are reverse-kl and kl",
    ),
}
