"""The order of the settings along a path."""

import math
from collections.abc import Sequence
from contextlib import suppress

from verify.exact.numbers import Extended, extended


def by_value(settings: Sequence[object]) -> list[int] | None:
    """The indices of the settings from the least to the greatest, if they are all different numbers."""
    values: list[Extended] = []
    with suppress(ValueError):
        values = [extended(setting) for setting in settings]
    if not values or len(set(values)) < len(values):
        return None
    return sorted(range(len(values)), key=values.__getitem__)


def along_path(settings: Sequence[str], losses: Sequence[float]) -> list[int]:
    """Numbers in the order of their values, from the end that has the greater losses; other names as they came."""
    order = by_value(settings)
    if order is None:
        return list(range(len(settings)))
    trend = math.fsum((2 * place - len(order) + 1) * losses[index] for place, index in enumerate(order))
    return order[::-1] if trend > 0 else order
