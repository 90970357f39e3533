"""Writing a vector as a combination of others with nonnegative weights, exactly."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from flint import fmpq

Vector = Mapping[Any, fmpq]

# Past this many entries, floats choose the columns first.
_EXACT_UP_TO = 2500
_MAX_REFINEMENTS = 4
_PIVOTS_BEFORE_BLAND = 40


def nonnegative_weights(target: Vector, columns: Sequence[Vector]) -> dict[int, fmpq] | None:
    """The nonzero weights by column, or None if none are found."""
    useful = _useful(target, columns)
    if useful is None:
        return None
    rows = {key for index in useful for key in columns[index]}
    if len(rows) * len(useful) <= _EXACT_UP_TO or not any(target.values()):
        return _first_phase(target, {index: columns[index] for index in useful})
    # Floats overlook a tiny part of the target, so what their choice cannot make is put to them again, enlarged.
    chosen: list[int] = []
    short, missing = [index for index in useful if len(columns[index]) <= 2], target
    for _ in range(_MAX_REFINEMENTS):
        if not missing or (more := _support_in_floats(missing, columns, useful, set(chosen))) is None:
            return None
        chosen += more
        if (
            weights := _first_phase(target, {index: columns[index] for index in sorted({*chosen, *short})})
        ) is not None:
            return weights
        missing = _remainder(target, [columns[index] for index in chosen])
    return None


def _remainder(target: Vector, columns: Sequence[Vector]) -> Vector:
    """What elimination by the columns leaves of the target."""
    pending = [{key: value for key, value in vector.items() if value} for vector in (target, *columns)]
    while len(pending) > 1:
        if pivot := pending.pop():
            key = max(pivot, key=lambda it: abs(pivot[it]))
            for vector in pending:
                if key in vector:
                    _add_multiple(vector, -vector[key] / pivot[key], pivot)
    return pending[0]


def _useful(target: Vector, columns: Sequence[Vector]) -> list[int] | None:
    """Leave out each column with an entry that the target lacks and no other column can cancel."""
    alive = [index for index, column in enumerate(columns) if column]
    while True:
        offered = {(key, value > 0) for index in alive for key, value in columns[index].items()}
        if any((key, value > 0) not in offered for key, value in target.items() if value):
            return None
        offered.update((key, value < 0) for key, value in target.items() if value)
        kept = [index for index in alive if all((key, value < 0) in offered for key, value in columns[index].items())]
        if len(kept) == len(alive):
            return kept
        alive = kept


def _support_in_floats(
    target: Vector, columns: Sequence[Vector], useful: list[int], free: set[int]
) -> list[int] | None:
    """The columns that are needed beside the free ones, which may have any weight."""
    from scipy.optimize import linprog  # loads only for a large problem
    from scipy.sparse import coo_array

    keys = {key: row for row, key in enumerate(dict.fromkeys(key for index in useful for key in columns[index]))}
    entries = []
    for place, index in enumerate(useful):
        scale = max(map(abs, columns[index].values()))
        entries += [(float(value / scale), keys[key], place) for key, value in columns[index].items()]
    values, rows, places = zip(*entries, strict=True)
    scale = max(map(abs, target.values()))
    wanted = [float(target.get(key, fmpq(0)) / scale) for key in keys]
    matrix = coo_array((values, (rows, places)), shape=(len(keys), len(useful)))
    costs, bounds = zip(*((0, (None, None)) if index in free else (1, (0, None)) for index in useful), strict=True)
    found = linprog(costs, A_eq=matrix, b_eq=wanted, bounds=bounds, method="highs-ds")
    if found.status != 0:
        return None
    return [index for index, weight in zip(useful, found.x, strict=True) if weight > 0 and index not in free]


def _first_phase(target: Vector, columns: Mapping[int, Vector]) -> dict[int, fmpq] | None:
    """The simplex method on sparse rows. Entry −1 of a row is its right side; a row with no basic column is open."""
    by_key: dict[Hashable, dict[int, fmpq]] = {key: {-1: value} for key, value in target.items() if value}
    for index, column in columns.items():
        for key, value in column.items():
            by_key.setdefault(key, {})[index] = value
    rows = [{index: -value for index, value in row.items()} if row.get(-1, 0) < 0 else row for row in by_key.values()]
    shortfall: dict[int, fmpq] = {}
    for row in rows:
        _add_multiple(shortfall, fmpq(1), row)
    basis, pivots = [-1 - place for place in range(len(rows))], 0
    while -1 in shortfall:
        helpful = [index for index, gain in shortfall.items() if index >= 0 and gain > 0]
        if not helpful:
            return None
        pivots += 1
        entering = (
            min(helpful) if pivots > _PIVOTS_BEFORE_BLAND + len(rows) else max(helpful, key=shortfall.__getitem__)
        )
        limits = (
            (row.get(-1, 0) / row[entering], basis[at], at) for at, row in enumerate(rows) if row.get(entering, 0) > 0
        )
        leaving = min(limits)[2]
        pivot = rows[leaving][entering]
        rows[leaving], basis[leaving] = {index: value / pivot for index, value in rows[leaving].items()}, entering
        for row in (*rows, shortfall):
            if row is not rows[leaving] and entering in row:
                _add_multiple(row, -row[entering], rows[leaving])
    return {index: row[-1] for index, row in zip(basis, rows, strict=True) if index >= 0 and -1 in row}


def _add_multiple(row: dict[int, fmpq], multiple: fmpq, other: Mapping[int, fmpq]) -> None:
    for index, value in other.items():
        if result := row.get(index, 0) + multiple * value:
            row[index] = result
        else:
            del row[index]
