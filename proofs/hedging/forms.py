"""Closed forms worked out on paper, for the claims to compare with what the product derives from f alone."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from verify import Term, cases, exp, log, maximum, number, sqrt

INF = number("inf")
HALF = Fraction(1, 2)
GAMMA = Fraction(3, 2)


@dataclass(frozen=True)
class Forms:
    """`upper_tail(q, I)` holds below `saturation(q)`; it is None where the tail is only a root.

    If f′(∞) is finite, `at_the_edge(c)` is a ratio at which −ψ(r) exceeds c, for any c below its supremum.
    """

    conjugate: Callable[[Term], Term]
    psi: Callable[[Term], Term]
    saturation: Callable[[Term], Term]
    upper_tail: Callable[[Term, Term], Term] | None = None
    at_the_edge: Callable[[Term], Term] | None = None


def _step(r: Term, at: Fraction, below: Fraction, there: Fraction, above: Fraction) -> Term:
    return cases((r < at, lambda: below), (r == at, lambda: there), otherwise=lambda: above)


def _until(inside: object, value: Callable[[], Term]) -> Term:
    return cases((inside, value), otherwise=lambda: INF)  # type: ignore[arg-type]


FORMS = {
    "kl": Forms(lambda y: exp(y) - 1, lambda r: 1 - r, lambda q: -log(q)),
    "pearson": Forms(
        lambda y: cases((y <= -2, lambda: -1), otherwise=lambda: y + y**2 / 4),
        lambda r: 1 - r**2,
        lambda q: (1 - q) / q,
        lambda q, i: q + sqrt(i * q * (1 - q)),
    ),
    "hellinger": Forms(
        lambda y: _until(y < 1, lambda: y / (1 - y)),
        lambda r: 1 - sqrt(r),
        lambda q: 2 - 2 * sqrt(q),
        lambda q, i: ((1 - i / 2) * sqrt(q) + sqrt((i - i**2 / 4) * (1 - q))) ** 2,
        at_the_edge=lambda c: (abs(c) + 2) ** 2,
    ),
    "reverse-kl": Forms(
        lambda y: _until(y < 1, lambda: -log(1 - y)), lambda r: -log(r), lambda q: INF, at_the_edge=lambda c: exp(c + 1)
    ),
    "neyman": Forms(
        lambda y: _until(y <= 1, lambda: 2 - 2 * sqrt(1 - y)),
        lambda r: 2 / r - 2,
        lambda q: INF,
        lambda q, i: (2 * q + i + sqrt(i**2 + 4 * i * q * (1 - q))) / (2 + 2 * i),
        at_the_edge=lambda c: 4 / (2 - c),
    ),
    "total-variation": Forms(
        lambda y: _until(y <= HALF, lambda: maximum(y, -HALF)),
        lambda r: _step(r, Fraction(1), HALF, Fraction(0), -HALF),
        lambda q: 1 - q,
        lambda q, i: q + i,
        at_the_edge=lambda c: number(2),
    ),
    "jensen-shannon": Forms(
        lambda y: _until(y < log(2) / 2, lambda: -log(2 - exp(2 * y)) / 2),
        lambda r: log(2 / (1 + r)) / 2,
        lambda q: (log(4) + q * log(q) - (1 + q) * log(1 + q)) / 2,
        at_the_edge=lambda c: 2 * exp(2 * abs(c) + 1) - 1,
    ),
    "triangular": Forms(
        lambda y: cases((y <= -3, lambda: -1), (y <= 1, lambda: 4 - y - 4 * sqrt(1 - y)), otherwise=lambda: INF),
        lambda r: (1 - r) * (1 + 3 * r) / (1 + r) ** 2,
        lambda q: 2 * (1 - q) / (1 + q),
        lambda q, i: q + (i * (1 - 2 * q) + sqrt(i**2 + 8 * i * q * (1 - q))) / (2 + i),
        at_the_edge=lambda c: 8 / (3 - c),
    ),
    "hockey-stick:3/2": Forms(
        lambda y: _until(y <= 1, lambda: GAMMA * maximum(y, 0)),
        lambda r: _step(r, GAMMA, Fraction(0), Fraction(0), -GAMMA),
        lambda q: maximum(1 - GAMMA * q, 0),
        lambda q, i: GAMMA * q + i,
        at_the_edge=lambda c: number(2),
    ),
    "alpha:1/3": Forms(
        lambda y: _until(y < Fraction(3, 2), lambda: 3 / sqrt(1 - 2 * y / 3) - 3),
        lambda r: 3 - 3 * r ** Fraction(1, 3),
        lambda q: 9 * (1 - q ** Fraction(2, 3)) / 2,
        at_the_edge=lambda c: (abs(c) + 2) ** 3,
    ),
    "alpha:3": Forms(
        lambda y: (maximum(1 + 2 * y, 0) ** Fraction(3, 2) - 1) / 3,
        lambda r: (1 - r**3) / 3,
        lambda q: (1 / q**2 - 1) / 6,
    ),
}
