"""Training learners on every sample, at every setting and scale."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from verify.errors import InputError
from verify.exact.masks import with_nan_for_mask
from verify.learning.checkpoints import Checkpoints
from verify.learning.curves import Curve
from verify.learning.runs import MAX_LOSS
from verify.parallel import run_tasks

# train(X, y, setting, scale, seed) returns a model with `predict`, or a function of X.
Train: TypeAlias = Callable[[np.ndarray, np.ndarray, Any, float, int], Any]

# Stands for scale 0: the integrand of (23) starts from L(0+), and a learner may then divide by the scale.
NEXT_TO_ZERO = 1e-12

# A task changes settings that the whole process shares, and a Dask worker may have several threads.
_ONE_TASK_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Learner:
    """A way to train, the settings of its control, and scales from 0 to 1 that resolve its response."""

    name: str
    train: Train
    control: str
    settings: Sequence[Any]
    scales: Sequence[float]


class Sample(NamedTuple):
    """A training set and what is held out from it. A predictor is told from others by its values at `probes`."""

    inputs: np.ndarray
    targets: np.ndarray
    held_out_inputs: np.ndarray
    held_out_targets: np.ndarray
    probes: np.ndarray


class Outcome(NamedTuple):
    """The runs of one sample at one setting. All but `losses` is for scale 1."""

    losses: np.ndarray  # the mean squared error on the training set, at each scale
    row_certificates: np.ndarray  # each training row's squared error, integrated over the scales
    held_out_errors: np.ndarray
    predictions: np.ndarray


class _Task(NamedTuple):
    train: Train
    sample: Sample
    setting: Any
    scales: Sequence[float]
    seed: int


@dataclass(frozen=True)
class Sweeper:
    """How sweeps are run. None of it but the seed, which every run shares, changes their results."""

    seed: int = 0
    jobs: int | None = None
    scheduler: str | None = None

    def sweep(
        self, learners: Sequence[Learner], samples: Sequence[Sample], pilots: Sequence[Sample]
    ) -> tuple[list[list[list[Outcome]]], list[str]]:
        """The outcomes by learner, setting and sample, with the pilots last, which run at scale 1 only; and notes."""
        controls = [(learner, setting) for learner in learners for setting in learner.settings]
        tasks = [
            _Task(learner.train, sample, setting, learner.scales if number < len(samples) else (1.0,), self.seed)
            for number, sample in enumerate([*samples, *pilots])
            for learner, setting in controls
        ]
        checkpoints = Checkpoints([learner.train for learner in learners], (learners, samples, pilots, self.seed))
        outcomes, resumed = self._finish(tasks, len(controls), checkpoints)
        by_control = (outcomes[start :: len(controls)] for start in range(len(controls)))
        notes = [f"Resumed an interrupted sweep: {resumed} of its {len(tasks)} parts were reused."] * bool(resumed)
        return [[next(by_control) for _ in learner.settings] for learner in learners], notes

    def _finish(self, tasks: Sequence[_Task], witnesses: int, checkpoints: Checkpoints) -> tuple[list[Outcome], int]:
        """Every task's outcome, and how many were reused.

        The first tasks, one at each setting, always run. Unless they come out as they were saved, something that the
        learner reads has changed, and nothing is reused.
        """
        done = dict(enumerate(self._run(tasks[:witnesses], "First sample")))
        if all(checkpoints.agrees(index, outcome) for index, outcome in done.items()):
            saved = {index: checkpoints.load(index, len(Outcome._fields)) for index in range(witnesses, len(tasks))}
            done |= {index: Outcome(*arrays) for index, arrays in saved.items() if arrays is not None}
        else:
            checkpoints.clear()
            for index, outcome in done.items():
                checkpoints.save(index, outcome)
        pending = [index for index in range(len(tasks)) if index not in done]
        for index, outcome in zip(pending, self._run([tasks[index] for index in pending], "Training"), strict=True):
            checkpoints.save(index, outcome)
            done[index] = outcome
        checkpoints.clear()
        return [done[index] for index in range(len(tasks))], len(tasks) - len(pending) - witnesses

    def _run(self, tasks: Sequence[_Task], description: str) -> Iterator[Outcome]:
        return run_tasks(_train_at_each_scale, tasks, description, self.jobs, self.scheduler)


def _train_at_each_scale(task: _Task) -> Outcome:
    sample = task.sample
    # With one thread, sums are taken in one order, whatever the number of workers.
    with _ONE_TASK_AT_A_TIME, threadpool_limits(1):
        errors = []
        for scale in task.scales:
            predict = _trained(task, scale)
            errors.append((predict(sample.inputs) - sample.targets) ** 2)
        held_out_errors = (predict(sample.held_out_inputs) - sample.held_out_targets) ** 2
        by_row = Curve(np.array(task.scales), np.transpose(errors))
        certificates = by_row.certificate() if by_row.complete else np.empty(0)
        return Outcome(np.mean(errors, axis=1), certificates, held_out_errors, predict(sample.probes))


def _trained(task: _Task, scale: float) -> Callable[[np.ndarray], np.ndarray]:
    """The predictor of one run. The learner gets copies, so that it cannot change the next run's data."""
    place = f"at setting {task.setting}, scale {scale:g}"

    def attempt(action: Callable[[], Any]) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # stopping short of convergence is the point of the control
                # scikit-learn's networks swallow Ctrl-C with this warning, and would come back half trained.
                warnings.filterwarnings("error", "Training interrupted")
                return action()
        except Exception as error:
            if isinstance(error.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise InputError(f"the learner failed {place}: {type(error).__name__}: {error}") from error

    inputs, targets = task.sample.inputs.copy(), task.sample.targets.copy()
    model = attempt(lambda: task.train(inputs, targets, task.setting, scale or NEXT_TO_ZERO, task.seed))
    function = getattr(model, "predict", model)
    if not callable(function):
        raise InputError(f"the learner must return a fitted model or a function of X, not {type(model).__name__}")

    def predict(rows: np.ndarray) -> np.ndarray:
        values = attempt(lambda: with_nan_for_mask(function(rows.copy())))
        if values.size != len(rows):
            raise InputError(f"{place}, the learner gave {values.size} predictions for {len(rows)} rows")
        if not (np.abs(values) < MAX_LOSS**0.5 / 2).all():
            raise InputError(f"{place}, the learner's predictions are not finite, or are huge: training diverged")
        return values.ravel()

    return predict
