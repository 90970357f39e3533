"""The divergence between two distributions, as an enclosure."""

from collections.abc import Iterable
from itertools import islice

from verify.errors import InputError
from verify.exact.functions import number, total
from verify.exact.masses import without_rounding
from verify.exact.numbers import extended
from verify.exact.quantity import Quantity, enclose
from verify.exact.terms import Term
from verify.generators import reading
from verify.generators.model import Generator
from verify.limits import DEFAULT_DIGITS

MAX_OUTCOMES = 100_000


def divergence(
    generator: str | Generator, p: Iterable[object], q: Iterable[object], digits: int = DEFAULT_DIGITS
) -> Quantity:
    """D_f(p‖q) = Σ q·f(p/q). Each distribution must sum to 1: exactly or, if it holds floats, within their rounding."""
    masses = distribution(p, "p"), distribution(q, "q")
    return enclose(reading.for_result(generator).divergence(*masses), digits)


def distribution(given: Iterable[object], name: str) -> list[Term]:
    """Exact masses that sum to 1. `name` is for messages."""
    if isinstance(given, (str, dict, set)) or not isinstance(given, Iterable):
        raise InputError(f"{name} must be a list of probabilities")
    masses = []
    for index, value in enumerate(without_rounding(islice(given, MAX_OUTCOMES + 1)), 1):
        if index > MAX_OUTCOMES:
            raise InputError(f"{name} may have at most {MAX_OUTCOMES:,} entries")
        mass = value if isinstance(value, Term) else number(extended(value, f"entry {index} of {name}"))
        if mass.infinite or mass.sign() < 0:
            raise InputError(f"entry {index} of {name} is {mass}, which is not a probability")
        masses.append(mass)
    if (whole := total(masses)) != 1:
        side, gap = "more" if whole > 1 else "less", enclose(abs(whole - 1), 3).text()
        exact = whole.exact is not None and len(shown := str(number(whole.exact))) <= 24
        raise InputError(
            f"{name} sums to {shown if exact else f'{gap} {side} than 1'}, and must sum to exactly 1; "
            "nothing is rescaled, so write thirds as 1/3"
        )
    return masses
