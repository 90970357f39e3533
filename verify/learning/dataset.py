"""A user's table as numbers, and the training sets that are drawn from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from verify.errors import InputError
from verify.exact.masks import with_nan_for_mask
from verify.exact.numbers import quoted
from verify.learning.sweep import Sample

MIN_ROWS = 10
MAX_FEATURES = 500
MAX_VALUE = 1e40
DEFAULT_TRAINING_ROWS = 500
MAX_HELD_OUT_ROWS = 2_000
PROBES = 200

# With fewer distinct rows than this share, repeats are what a discrete population looks like, not copies.
_DISTINCT_SHARE = 0.2


class Split(NamedTuple):
    training: np.ndarray
    held_out: np.ndarray


@dataclass(frozen=True)
class Dataset:
    """Features, in which NaN is a missing value, and targets. `row_numbers` are what the user calls the rows."""

    features: np.ndarray
    targets: np.ndarray
    names: Sequence[str]
    row_numbers: np.ndarray
    notes: list[str] = field(default_factory=list)
    read_as: str | None = None

    @classmethod
    def of_arrays(cls, features: Any, targets: Any) -> "Dataset":
        try:
            features, targets = with_nan_for_mask(features), with_nan_for_mask(targets)
        except (TypeError, ValueError) as error:
            raise InputError(f"the features and the targets must be arrays of numbers: {error}") from None
        if features.ndim != 2 or targets.shape != features.shape[:1]:
            raise InputError(f"expected a row of features for each target, not {features.shape} and {targets.shape}")
        if np.isnan(targets).any():
            raise InputError(f"target {np.isnan(targets).argmax()} is NaN or masked; leave its row out")
        return cls(features, targets, [str(column) for column in range(features.shape[1])], np.arange(len(targets)))

    def __post_init__(self) -> None:
        rows, columns = self.features.shape
        if rows < MIN_ROWS:
            raise InputError(f"an audit needs at least {MIN_ROWS} rows with a target, and there are {rows}")
        if not 1 <= columns <= MAX_FEATURES:
            raise InputError(f"an audit needs 1 to {MAX_FEATURES} features besides the target, and there are {columns}")
        if not (np.abs(self.targets) <= MAX_VALUE).all():
            raise InputError(f"every target must be a number within ±{MAX_VALUE:g}")
        if (huge := (np.abs(self.features) > MAX_VALUE).any(axis=0)).any():
            raise InputError(f"the column {quoted(self.names[huge.argmax()])} has a value past ±{MAX_VALUE:g}")
        if np.ptp(self.targets) == 0:
            raise InputError("the target is the same in every row, so there is nothing to learn")

    def training_size(self, asked: int | None) -> int:
        rows = len(self.targets)
        size = min(rows // 2, DEFAULT_TRAINING_ROWS) if asked is None else asked
        if not 2 <= size < rows:
            raise InputError(f"a training set must have 2 to {rows - 1:,} rows, so that some are held out, not {size}")
        return size

    def splits(self, count: int, size: int, random: np.random.Generator) -> tuple[list[Split], list[str]]:
        """Random divisions into training and held-out rows, which never share a row or a copy of one; and notes."""
        groups, notes = self._groups()
        splits = []
        for _ in range(count):
            ranks = random.permutation(groups.max() + 1)[groups]
            order = np.argsort(ranks, kind="stable")
            rest = order[size:][ranks[order[size:]] > ranks[order[size - 1]]]
            if not rest.size:
                raise InputError(f"training sets of {size} rows leave only copies of their rows to hold out; use fewer")
            splits.append(Split(np.sort(order[:size]), np.sort(rest[:MAX_HELD_OUT_ROWS])))
        return splits, notes

    def sample(self, split: Split, probes: np.ndarray) -> Sample:
        """Features standardised, and gaps filled with the mean, by the training rows alone."""
        training = np.ma.masked_invalid(self.features[split.training])
        centre, spread = training.mean(axis=0).filled(0), training.std(axis=0).filled(0)
        varies = np.ma.ptp(training, axis=0).filled(0) > 0

        def standardised(rows: np.ndarray) -> np.ndarray:
            return np.nan_to_num((self.features[rows] - centre) / np.where(varies, spread, np.inf))

        return Sample(
            standardised(split.training),
            self.targets[split.training],
            standardised(split.held_out),
            self.targets[split.held_out],
            standardised(probes),
        )

    def leaks(self) -> list[str]:
        """Notes on features that all but repeat the target."""
        notes = []
        for name, column in zip(self.names, self.features.T, strict=True):
            values, targets = column[~np.isnan(column)], self.targets[~np.isnan(column)]
            varies = len(values) >= MIN_ROWS and values.std() > 0 and targets.std() > 0
            if varies and abs(np.corrcoef(values, targets)[0, 1]) > 1 - 1e-6:
                notes.append(f"The column {quoted(name)} repeats the target. If it gives the answer away, --drop it.")
        return notes

    def _groups(self) -> tuple[np.ndarray, list[str]]:
        """A number for each row, which copies share."""
        seen: dict[bytes, int] = {}
        table = np.column_stack([self.features, self.targets])
        groups = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in table])
        if len(seen) < _DISTINCT_SHARE * len(groups):
            return np.arange(len(groups)), [
                f"Only {len(seen):,} rows are distinct. Equal rows are taken as separate observations; if they are "
                "copies, remove them, or the held-out loss is too low."
            ]
        copies = len(groups) - len(seen)
        return groups, [f"Copies of a row ({copies:,} of them) are never held out against it."] * bool(copies)
