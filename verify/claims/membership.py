"""Whether a pinned witness is in its domain."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from verify.claims.domains import Sampled, value_text
from verify.claims.fuzzing import strategy_of
from verify.claims.model import Claim, Point
from verify.claims.searching import Found, search
from verify.claims.symbols import Symbolic

_DRAWS = 1000


def why_outside(claim: Claim, point: Point) -> str:
    """Empty if every value of the point was shown to be in its domain."""
    for name, domain in claim.domains.items():
        if isinstance(domain, Sampled) and domain.admits is None:
            if not _can_draw(strategy_of(domain, point), point[name]):
                return (
                    f"the pinned witness may be outside the domain of {name}: its strategy never drew that value; "
                    "if it belongs, say so with sampled(..., admits=...)"
                )
        elif not isinstance(domain, Symbolic) and domain.admits is not None and not domain.admits(point[name]):
            return f"the pinned witness is outside the domain of {name}"
    return ""


def _can_draw(strategy: st.SearchStrategy[Any], value: object) -> bool:
    wanted = value_text(value)

    def draws_it_among(sought: Callable[[Any], bool]) -> bool:
        seen = set()

        def visit(drawn: object) -> None:
            seen.add(value_text(drawn))
            if wanted in seen or sought(drawn):
                raise Found

        search(strategy, visit, _DRAWS, seed=0)
        return wanted in seen

    def beyond(drawn: object) -> bool:
        if not isinstance(value, (int, Fraction)) or not isinstance(drawn, (int, Fraction)):
            return False
        return drawn >= value if value >= 0 else drawn <= value

    # In a wide range, a number is hardly ever drawn by chance, but one beyond it shrinks to it.
    return (isinstance(value, (int, Fraction)) and draws_it_among(beyond)) or draws_it_among(lambda _: False)
