"""Exact Gram matrices from a semidefinite program in floats, by Peyrl and Parrilo's rounding.

Where the polynomial has zeros, every Gram matrix is singular, and rounding would leave it indefinite. An interior-point
method ends at one of the greatest rank, so its range is recognised in rationals and the program is solved again there.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from verify.prover.core.batches import Array
from verify.prover.core.polynomials import Monomial, Polynomial, weighted_sum
from verify.prover.core.scanning import simplest_between
from verify.prover.core.search import Search

_MAX_REDUCTIONS = 3
_MAX_BITS = 128  # floats see nothing of a longer number, and exact elimination would be slow
_DENOMINATORS = (2, 12, 120, 10**4, 10**6, 10**9)
_NEGLIGIBLE_EIGENVALUE = 1e-5
_ERRORS_OF_A_RANGE = (fmpq(1, 500), fmpq(1, 20_000))
_LEAST_PIVOT = 0.02

Squares = list[tuple[fmpq, Polynomial]]  # positive weights, each with the polynomial that is squared


class Block(NamedTuple):
    """It stands for the multiplier times a sum of squares of combinations of the basis."""

    multiplier: Polynomial
    basis: Sequence[Polynomial]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The upper triangle by columns, which is Clarabel's order."""
        return [(row, column) for column in range(len(self.basis)) for row in range(column + 1)]

    def columns(self) -> Iterator[Polynomial]:
        for row, column in self.pairs:
            yield self.multiplier * self.basis[row] * self.basis[column] * (1 if row == column else 2)


class Decomposition(NamedTuple):
    squares: list[Squares]  # for each block
    weights: list[fmpq]  # for each free term


def decomposition(
    search: Search, target: Polynomial, blocks: Sequence[Block], free: Sequence[Polynomial], reductions: int = 0
) -> Decomposition | None:
    """The target as a sum of the blocks and of any multiples of the free terms."""
    steps = 100 + sum(len(it.pairs) * (1 + len(it.pairs) / 80) for it in blocks) + len(free)
    if search.steps + steps > search.limit:
        search.cut_short += 1
        return None
    search.spend(steps)
    columns = [*(column for it in blocks for column in it.columns()), *free, target]
    if any(coefficient.height_bits() > _MAX_BITS for it in columns for coefficient in it.terms.values()):
        return None
    system = _system(columns)
    if (guess := _solved(system, blocks)) is None:
        return None
    for exact in _roundings(system, guess):
        matrices = list(_matrices(blocks, exact))
        if any(map(_seems_indefinite, matrices)):
            continue
        squares = [_squares(it.basis, matrix) for it, matrix in zip(blocks, matrices, strict=True)]
        if all(it is not None for it in squares):
            return Decomposition([it or [] for it in squares], exact[len(exact) - len(free) :])
    for smaller in _faces(blocks, guess) if reductions < _MAX_REDUCTIONS else ():
        if found := decomposition(search, target, smaller, free, reductions + 1):
            return found
    return None


def _system(columns: Sequence[Polynomial]) -> list[list[fmpq]]:
    """Independent equations in reduced echelon form, of which the last column is the right-hand side."""
    rows: dict[Monomial, list[fmpq]] = {}
    for place, column in enumerate(columns):
        for monomial, coefficient in column.terms.items():
            if monomial not in rows:
                rows[monomial] = [fmpq(0)] * len(columns)
            rows[monomial][place] = coefficient
    echelon, rank = fmpq_mat(list(rows.values())).rref()
    return echelon.tolist()[:rank]


def _solved(system: list[list[fmpq]], blocks: Sequence[Block]) -> Array | None:
    if not system or not any(system[-1][:-1]):
        return None
    import clarabel  # these load only when they are needed
    from scipy import sparse

    equations = np.array(system, dtype=float)
    unknowns = equations.shape[1] - 1
    scales = [1 if row == column else np.sqrt(2) for it in blocks for row, column in it.pairs]
    triangles = -sparse.diags_array(np.array(scales, dtype=float), shape=(len(scales), unknowns))
    cones = [clarabel.ZeroConeT(len(system)), *(clarabel.PSDTriangleConeT(len(it.basis)) for it in blocks if it.basis)]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.max_iter = False, 1, 50
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-11
    solution = clarabel.DefaultSolver(
        sparse.csc_matrix((unknowns, unknowns)),
        np.zeros(unknowns),
        sparse.csc_matrix(sparse.vstack([sparse.csc_array(equations[:, :-1]), triangles])),
        np.concatenate([equations[:, -1], np.zeros(len(scales))]),
        cones,
        settings,
    ).solve()
    guess = np.array(solution.x)
    return guess if "Infeasible" not in str(solution.status) and np.isfinite(guess).all() else None


def _roundings(system: list[list[fmpq]], guess: Array) -> Iterator[list[fmpq]]:
    """Exact solutions of the equations near the guess, the plainest first."""
    equations = [[(place, entry) for place, entry in enumerate(row[:-1]) if entry] for row in system]
    for denominator in _DENOMINATORS:
        exact = [fmpq(round(float(it) * denominator), denominator) for it in guess]
        for ((pivot, _), *others), row in zip(equations, system, strict=True):
            exact[pivot] = row[-1] - sum(entry * exact[place] for place, entry in others)
        yield exact


def _matrices(blocks: Sequence[Block], entries: Sequence[fmpq] | Array) -> Iterator[Array]:
    remaining = iter(entries)
    for block in blocks:
        matrix = np.zeros((len(block.basis),) * 2, dtype=object)
        for row, column in block.pairs:
            matrix[row, column] = matrix[column, row] = next(remaining)
        yield matrix


def _seems_indefinite(matrix: Array) -> bool:
    values = np.linalg.eigvalsh(matrix.astype(float))
    return bool((values < -1e-13 * values.max(initial=0)).any())


def _squares(basis: Sequence[Polynomial], matrix: Array) -> Squares | None:
    """By completing one square after another. None if the matrix is not positive semidefinite."""
    rows = []
    for place in range(len(basis)):
        row, pivot = matrix[place], matrix[place, place]
        if pivot < 0 or (pivot == 0 and any(row)):
            return None
        if pivot > 0:
            rows.append((pivot, row / pivot))
            matrix = matrix - np.outer(row, rows[-1][1])
    return [(pivot, weighted_sum(row, basis)) for pivot, row in rows]


def _faces(blocks: Sequence[Block], guess: Array) -> Iterator[list[Block]]:
    """The blocks, each with a basis of what seems to be the range of its matrix."""
    ranges = [_range(matrix.astype(float)) for matrix in _matrices(blocks, guess)]
    if sum(map(len, ranges)) == sum(len(it.basis) for it in blocks):
        return
    tried = []
    for error in _ERRORS_OF_A_RANGE:
        exact = [[[_plain(entry, error) for entry in row] for row in rows] for rows in ranges]
        # Any number is this close to some fraction, so only a plain one is a sign that the space is rational.
        if exact not in tried and all(2 * it.q**2 * error < 1 for rows in exact for row in rows for it in row):
            tried.append(exact)
            yield [
                Block(block.multiplier, [weighted_sum(row, block.basis) for row in rows])
                for block, rows in zip(blocks, exact, strict=True)
            ]


def _range(matrix: Array) -> Array:
    """Rows that span it, in echelon form, whose entries are rational if the space is."""
    values, vectors = np.linalg.eigh(matrix)
    rows, pivots = vectors[:, values > _NEGLIGIBLE_EIGENVALUE].T, list[int]()
    for column in range(len(matrix)):
        if len(pivots) < len(rows) and np.linalg.svd(rows[:, [*pivots, column]], compute_uv=False)[-1] > _LEAST_PIVOT:
            pivots.append(column)
    return np.linalg.solve(rows[:, pivots], rows) if len(pivots) == len(rows) else np.eye(len(matrix))


def _plain(value: float, error: fmpq) -> fmpq:
    exact = fmpq(*value.as_integer_ratio())
    return simplest_between(exact - error, exact + error)
