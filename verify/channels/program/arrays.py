"""Arrays of float64 or of Arb balls behind one set of operations, so that an algorithm is written once for both."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import arb, arb_mat, ctx, fmpq
from scipy.linalg import lapack
from threadpoolctl import ThreadpoolController

Array: TypeAlias = Any  # a numpy array of float64, or of `arb` objects
Scalar: TypeAlias = Any  # a float or an `arb`

_THREADED_CELLS = 1_000_000
_BLOCK_CELLS = 1 << 15
_POOLS, _LIMITING = ThreadpoolController(), threading.Lock()


class Singular(ArithmeticError):
    """A linear system could not be solved at the working precision."""


@contextmanager
def few_threads(cells: int) -> Iterator[None]:
    """numpy and scipy each keep threads spinning, and on small matrices the two pools starve one another."""
    # Only one caller at a time sets the limit, or a second could restore the first one's.
    if cells > _THREADED_CELLS or not _LIMITING.acquire(blocking=False):
        yield
        return
    try:
        with _POOLS.limit(limits=1, user_api="blas"):
            yield
    finally:
        _LIMITING.release()


def row_blocks(x: Array) -> Iterator[slice]:
    """Rows in blocks, small enough that a formula's temporaries stay in the cache."""
    height = max(_BLOCK_CELLS // x.shape[1], 1)
    return (slice(start, start + height) for start in range(0, len(x), height))


def elementwise(function: Callable[..., Any], arguments: int = 1) -> Callable[..., Array]:
    return np.frompyfunc(function, arguments, 1)


def holds_balls(x: Array) -> bool:
    return x.dtype == object


def to_balls(x: Array) -> Array:
    """Balls around floats, `fmpq`s or balls."""
    return elementwise(arb)(x)


def to_fmpq(number: Fraction) -> fmpq:
    return fmpq(number.numerator, number.denominator)


def to_fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def like(model: Array, value: Scalar) -> Scalar:
    """The value as a number of the array's kind."""
    return arb(value).mid() if holds_balls(model) else float(value)


def full(model: Array, value: Scalar) -> Array:
    return np.full(model.shape, like(model, value), dtype=model.dtype)


def midpoints(x: Array) -> Array:
    """Iterates keep only their midpoints: a radius would grow from step to step and mean nothing."""
    return elementwise(arb.mid)(x) if holds_balls(x) else x


def finite(x: Array) -> Array:
    return elementwise(arb.is_finite)(x).astype(bool) if holds_balls(x) else np.isfinite(x)


def roundoff(model: Array) -> Scalar:
    return arb(2) ** -ctx.prec if holds_balls(model) else 2.0**-53


def within(radius: Array) -> Array:
    """Balls around zero."""
    return elementwise(lambda size: arb(0, abs(size).upper()))(radius)


def nearest_rational(x: arb, places: int) -> fmpq:
    """The midpoint, rounded down to so many binary places."""
    mantissa, exponent = map(int, x.mid().man_exp())
    shift = exponent + places
    return fmpq(mantissa << shift if shift >= 0 else mantissa >> min(-shift, mantissa.bit_length() + 1), 1 << places)


def product(left: Array, right: Array) -> Array:
    if not holds_balls(left):
        return left @ right
    return _from_matrix(arb_mat(left.tolist()) * arb_mat(right.tolist()))


def solved(matrix: Array, right: Array, rigorous: bool = False) -> Array:
    """matrix⁻¹·right. If `rigorous`, the result holds the solution for every matrix and right side in the balls."""
    if holds_balls(matrix):
        try:
            algorithm = "precond" if rigorous else "approx"
            result = _from_matrix(arb_mat(matrix.tolist()).solve(arb_mat(right.tolist()), algorithm=algorithm))
        except ZeroDivisionError:
            raise Singular from None
    else:
        *_, result, failed = lapack.dgesv(matrix, right)
        if failed:
            raise Singular
    if not finite(result).all():
        raise Singular
    return result


def solved_definite(matrix: Array, right: Array) -> Array:
    """As `solved`, for a matrix that is positive definite but for rounding."""
    if not holds_balls(matrix):
        _, result, failed = lapack.dposv(matrix.T, right, lower=True)
        if not failed and np.isfinite(result).all():
            return result
    return solved(matrix, right)


def _from_matrix(matrix: arb_mat) -> Array:
    return np.fromiter(matrix.entries(), dtype=object).reshape(matrix.nrows(), matrix.ncols())
