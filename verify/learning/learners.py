"""The learners that `audit` knows by name, and the user's own."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.learning.estimators import (
    MAX_STEPS,
    GaussianKernelRidge,
    Network,
    Standardised,
    require_scikit_learn,
    ridge,
)
from verify.learning.ordering import by_value
from verify.learning.plugins import check_signature, load_plugin
from verify.learning.sweep import NEXT_TO_ZERO, Learner, Train

MAX_SETTINGS = 100
MAX_SCALES = 200


def geometric_scales(smallest: float, count: int) -> tuple[float, ...]:
    """0, and so many scales in equal ratios up to 1: a learner's response is crowded near 0."""
    return (0.0, *np.geomspace(smallest, 1, count).tolist())


_PENALTIES = (10, 3, 1, 0.3, 0.1, 0.03, 0.01)
_KERNEL_PENALTIES = (0.3, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0003)
_STEPS = (3, 6, 12, 25, 50, 100)
_SCALES = geometric_scales(1e-4, 21)

NAMED = {
    learner.name: learner
    for learner in (
        Learner("ridge", ridge, "penalty", _PENALTIES, _SCALES),
        Learner("kernel-ridge", Standardised(GaussianKernelRidge()), "penalty", _KERNEL_PENALTIES, _SCALES),
        Learner("mlp", Standardised(Network(rate=0.5)), "steps", _STEPS, geometric_scales(1 / 256, 9)),
        Learner("mlp-adam", Standardised(Network(0.01, adam=True)), "steps", _STEPS, geometric_scales(1 / 256, 5)),
    )
}


def choose_learner(learner: str | Train, settings: Sequence[Any] | None, scales: Sequence[float] | None) -> Learner:
    require_scikit_learn()
    chosen = _with_defaults(learner)
    settings = tuple(chosen.settings if settings is None else settings)
    if not settings:
        raise InputError(
            f"the learner {chosen.name} needs the settings of its control: give --settings, such as 10,1,0.1, "
            "or a list SETTINGS in its module"
        )
    if len(settings) > MAX_SETTINGS or len(set(map(str, settings))) < len(settings):
        raise InputError(f"give at most {MAX_SETTINGS} settings, and none twice")
    for setting in settings:
        _check_setting(setting, chosen.control)
    if order := by_value(settings):
        rising = order.index(0) <= order.index(len(order) - 1)
        settings = tuple(settings[index] for index in (order if rising else reversed(order)))
    return replace(chosen, settings=settings, scales=chosen.scales if scales is None else _checked_scales(scales))


def _with_defaults(learner: str | Train) -> Learner:
    if not isinstance(learner, str):
        name = getattr(learner, "__name__", type(learner).__name__)
        check_signature(learner, name)
        return Learner(name, learner, "setting", (), _SCALES)
    if ":" in learner:
        plugin, module = load_plugin(learner)
        if not isinstance(settings := getattr(module, "SETTINGS", ()), (list, tuple, range, np.ndarray)):
            raise InputError(f"SETTINGS in {plugin.module} must be a list")
        return Learner(learner, plugin, "setting", tuple(settings), _SCALES)
    if learner not in NAMED:
        raise InputError(f"no learner is called {quoted(learner)}; choose {', '.join(NAMED)}, or module:callable")
    return NAMED[learner]


def _check_setting(setting: Any, control: str) -> None:
    positive = isinstance(setting, (int, float, np.number)) and 0 < setting < math.inf
    if control == "penalty" and not positive:
        raise InputError(f"a penalty must be a positive number, not {quoted(str(setting))}")
    if control == "steps" and not (positive and setting <= MAX_STEPS and setting == int(setting)):
        raise InputError(f"steps must be a whole number from 1 to {MAX_STEPS:,}, not {quoted(str(setting))}")


def _checked_scales(scales: Sequence[float]) -> tuple[float, ...]:
    for scale in scales:
        if isinstance(scale, str) or not (scale == 0 or NEXT_TO_ZERO < scale <= 1):
            raise InputError(f"a scale must be 0, or above {NEXT_TO_ZERO:g} and at most 1, not {quoted(str(scale))}")
    chosen = tuple(sorted({0.0, 1.0, *map(float, scales)}))
    if not 2 < len(chosen) <= MAX_SCALES:
        raise InputError(f"give at least one scale between 0 and 1, and at most {MAX_SCALES}")
    return chosen
