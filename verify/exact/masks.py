"""Masked arrays, whose masks numpy drops without a word when it converts them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from verify.errors import InputError


def has_mask(value: object) -> bool:
    """Whether it is a masked array, or a list with one in it."""
    if isinstance(value, (list, tuple)):
        return any(isinstance(item, np.ma.MaskedArray) for item in value)
    return isinstance(value, np.ma.MaskedArray)


def keeping_mask(function: Callable[..., Any], *arguments: Any) -> np.ma.MaskedArray:
    """An elementwise function where no argument is masked, and a mask elsewhere. What a mask hides is never read."""
    try:
        arrays = [np.ma.asarray(argument) for argument in arguments]
        mask = np.logical_or.reduce(np.broadcast_arrays(*map(np.ma.getmaskarray, arrays)))
    except ValueError as error:
        raise InputError(f"the arrays must broadcast together: {error}") from None
    values = np.full(mask.shape, np.nan)
    values[~mask] = function(*(np.broadcast_to(array.data, mask.shape)[~mask] for array in arrays))
    return np.ma.masked_array(values, mask)


def with_nan_for_mask(value: Any) -> np.ndarray:
    """A copy in floats, in which what was masked is NaN."""
    return np.array(np.ma.asarray(value, dtype=float).filled(np.nan) if has_mask(value) else value, dtype=float)
