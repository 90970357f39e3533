"""The whole experiment on a table: resample, sweep, and set the certificate against held-out rows."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.learning.codebook import Codebook
from verify.learning.dataset import MAX_HELD_OUT_ROWS, PROBES, Dataset, Split
from verify.learning.estimators import MAX_KERNEL_ROWS
from verify.learning.faults import Fault
from verify.learning.learners import choose_learner
from verify.learning.margins import Margins, measure_margins, pilot_predictions
from verify.learning.runs import MAX_RUNS
from verify.learning.sweep import Learner, Outcome, Sweeper, Train

DEFAULT_REPLICATES = 20
MAX_REPLICATES = 1_000
MAX_STORED_NUMBERS = 100_000_000
PILOTS_PER_REPLICATE = 2
LISTED = 5

CONVENTION = (
    "Behaviour fixes the hedge only up to a constant for each sample, and other constants give another order. Here "
    "each training set, and each row, is credited with the area under its own loss-scaling curve. Its deficit is its "
    "held-out loss less that area."
)


@dataclass(frozen=True)
class DangerousSample:
    """A training set, numbered from 1 as drawn, with its hedge deficit E_W[Δ − C*] and its rows."""

    sample: int
    deficit: float
    rows: list[int]


@dataclass(frozen=True)
class DangerousRow:
    """A row's mean squared error when held out, its mean certificate when trained on, and their difference."""

    row: int
    deficit: float
    held_out_loss: float
    certificate: float


@dataclass(frozen=True)
class Audit(Margins):
    """The margins, and the samples and rows with the largest hedge deficits at the `best` setting."""

    replicates: int
    training_rows: int
    dangerous_samples: Sequence[DangerousSample]
    dangerous_rows: Sequence[DangerousRow]
    convention: str = CONVENTION

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "replicates": self.replicates,
            "training_rows": self.training_rows,
            "best_setting": self.best.setting,
            "dangerous_samples": [asdict(sample) for sample in self.dangerous_samples],
            "dangerous_rows": [asdict(row) for row in self.dangerous_rows],
            "convention": self.convention,
        }


def audit(
    features: Any,
    targets: Any,
    learner: str | Train = "ridge",
    *,
    settings: Sequence[Any] | None = None,
    scales: Sequence[float] | None = None,
    replicates: int = DEFAULT_REPLICATES,
    training_rows: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Audit:
    """Measure a learner's certificate against held-out rows, in mean squared error. NaN or a mask is a gap.

    `learner` is `ridge`, `kernel-ridge`, `mlp`, `mlp-adam`, `module:callable`, or a function
    `train(X, y, setting, scale, seed)` that minimises scale times its loss and returns a fitted model.
    """
    chosen, sweeper = choose_learner(learner, settings, scales), Sweeper(seed, jobs, scheduler)
    return audit_dataset(Dataset.of_arrays(features, targets), chosen, sweeper, replicates, training_rows)


def audit_dataset(
    dataset: Dataset, learner: Learner, sweeper: Sweeper, replicates: int, training_rows: int | None
) -> Audit:
    random = np.random.default_rng(sweeper.seed)
    probes = random.permutation(len(dataset.targets))[:PROBES]
    size = dataset.training_size(training_rows)
    _check_size(dataset, learner, replicates, size)
    splits, split_notes = dataset.splits(with_pilots(replicates), size, random)
    samples = [dataset.sample(split, probes) for split in splits]
    (outcomes,), sweep_notes = sweeper.sweep([learner], samples[:replicates], samples[replicates:])
    codebook = Codebook(pilot_predictions(outcomes, replicates), sweeper.seed)
    margins = measure_margins(learner, outcomes, replicates, codebook, sweeper.seed)
    notes = [*margins.notes, *dataset.notes, *dataset.leaks(), *split_notes, *sweep_notes]
    ranked = list(zip(splits, outcomes[margins.settings.index(margins.best)][:replicates], strict=False))
    if {Fault.BLIND, Fault.RISING_LOSS} & set(margins.best.faults):
        ranked = []
        notes.append("No samples are ranked: there is no hedge to set them against at the best setting.")
    dangers = _dangerous_samples(dataset, ranked), _dangerous_rows(dataset, ranked)
    return Audit(margins.settings, notes, learner.name, learner.control, replicates, size, *dangers)


def with_pilots(replicates: int) -> int:
    """The number of samples to draw: the replicates, and the pilots from which the codebook is made."""
    if not 2 <= replicates <= MAX_REPLICATES:
        raise InputError(f"replicates must be between 2 and {MAX_REPLICATES:,}, not {replicates}")
    return replicates * (1 + PILOTS_PER_REPLICATE)


def _check_size(dataset: Dataset, learner: Learner, replicates: int, size: int) -> None:
    if learner.name == "kernel-ridge" and size > MAX_KERNEL_ROWS:
        raise InputError(f"kernel-ridge takes training sets of at most {MAX_KERNEL_ROWS:,} rows")
    rows = min(len(dataset.targets), size + MAX_HELD_OUT_ROWS) + PROBES
    samples = with_pilots(replicates)
    stored = rows * (samples * (len(dataset.names) + len(learner.settings)) + 8 * len(learner.scales))
    if stored > MAX_STORED_NUMBERS or replicates * len(learner.settings) * len(learner.scales) > MAX_RUNS:
        raise InputError(
            f"the sweep is past the limit of {MAX_RUNS:,} runs or {MAX_STORED_NUMBERS:,} stored numbers; "
            "use fewer replicates, settings, training rows or columns"
        )


def _dangerous_samples(dataset: Dataset, runs: Sequence[tuple[Split, Outcome]]) -> list[DangerousSample]:
    samples = [
        DangerousSample(
            number,
            float(outcome.held_out_errors.mean() - outcome.row_certificates.mean()),
            dataset.row_numbers[split.training].tolist(),
        )
        for number, (split, outcome) in enumerate(runs, 1)
    ]
    return sorted(samples, key=lambda sample: -sample.deficit)[:LISTED]


def _dangerous_rows(dataset: Dataset, runs: Sequence[tuple[Split, Outcome]]) -> list[DangerousRow]:
    """Among the rows that were both trained on and held out."""
    sums, counts = np.zeros((2, 2, len(dataset.targets)))
    for split, outcome in runs:
        for side, values in enumerate((outcome.row_certificates, outcome.held_out_errors)):
            sums[side, split[side]] += values
            counts[side, split[side]] += 1
    rows = np.flatnonzero(counts.all(axis=0))
    certificates, held_out = sums[:, rows] / counts[:, rows]
    deficits = held_out - certificates
    return [
        DangerousRow(int(dataset.row_numbers[rows[it]]), *map(float, (deficits[it], held_out[it], certificates[it])))
        for it in np.argsort(-deficits, kind="stable")[:LISTED]
    ]
