"""From a sweep to the generalisation certificate: the margin (34) at each setting, and what it means."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from verify.learning import bootstrap
from verify.learning.bootstrap import Interval
from verify.learning.codebook import Codebook
from verify.learning.faults import Fault, places
from verify.learning.recovery import Recovery, Setting, estimate, figure, recover_with_draws
from verify.learning.runs import Runs
from verify.learning.sweep import Learner, Outcome

POSITIVE_MARGIN = (
    "A positive margin is a measurement, not a guarantee. A learner that exactly optimises loss plus an "
    "f-information never has one on i.i.d. data, since it could always ignore its sample. A learner with one is not "
    "such an optimiser: its gap also holds a price for leaving its starting point, such as ridge's penalty, and that "
    "price happens to exceed its overfitting."
)
NEGATIVE_MARGIN = (
    "A negative margin says that the learner overfits by more than it hedges. An exact optimiser's margin is never "
    "positive either, so it does not show that the model is bad: compare the held-out losses for that."
)


@dataclass(frozen=True)
class AuditedSetting(Setting):
    """A setting with its held-out loss, its margin (certificate − held-out loss), and I(S; A) in nats."""

    held_out_loss: float
    held_out_loss_interval: Interval
    margin: float
    margin_interval: Interval
    shannon_information: float
    shannon_information_interval: Interval

    @property
    def covered(self) -> bool | None:
        """Whether the certificate covers the held-out loss. None if the margin's interval holds zero."""
        lower, upper = self.margin_interval
        return True if lower > 0 else False if upper < 0 else None


@dataclass(frozen=True)
class Margins(Recovery):
    """A learner's recovered path, set against its held-out loss."""

    settings: Sequence[AuditedSetting]
    learner: str
    control: str

    @property
    def best(self) -> AuditedSetting:
        """The setting with the least held-out loss."""
        return min(self.settings, key=lambda setting: setting.held_out_loss)

    @property
    def verdict(self) -> str:
        void = {Fault.BLIND, Fault.RISING_LOSS}
        judged = [setting for setting in self.settings if not void & set(setting.faults)]
        sentences = [] if self.admissible else [super().verdict]
        phrases = {
            True: "The certificate covers the held-out loss at",
            False: "The held-out loss exceeds the certificate at",
            None: "The margin cannot be told from zero at",
        }
        for covered, phrase in phrases.items():
            if names := [setting.setting for setting in judged if setting.covered is covered]:
                sentences.append(f"{phrase} {places(names, len(self.settings))}.")
        return " ".join([*sentences, f"The held-out loss is least at setting {self.best.setting}."])

    def table(self) -> tuple[list[str], list[list[str]]]:
        rows = [
            [
                it.setting,
                figure(it.loss, it.loss_interval),
                figure(it.certificate, it.certificate_interval),
                figure(it.held_out_loss, it.held_out_loss_interval),
                figure(it.margin, it.margin_interval),
                f"{it.shannon_information:.2f}",
            ]
            for it in self.settings
        ]
        return [self.control, "loss", "certificate", "held-out loss", "margin", "Shannon I (nats)"], rows

    def to_json(self) -> dict[str, Any]:
        settings = [asdict(setting) | {"covered": setting.covered} for setting in self.settings]
        return {"learner": self.learner, "control": self.control} | super().to_json() | {"settings": settings}


def pilot_predictions(outcomes: Sequence[Sequence[Outcome]], samples: int) -> np.ndarray:
    """The predictions of the pilots, which follow so many samples in a sweep's outcomes."""
    return np.array([outcome.predictions for at_setting in outcomes for outcome in at_setting[samples:]])


def measure_margins(
    learner: Learner, outcomes: Sequence[Sequence[Outcome]], samples: int, codebook: Codebook, seed: int
) -> Margins:
    # Padded, so that the labels sort as the samples do.
    labels = tuple(f"{sample:06}" for sample in range(samples))
    runs = Runs(
        (setting, scale, loss, label)
        for setting, at_setting in zip(learner.settings, outcomes, strict=True)
        for label, outcome in zip(labels, at_setting, strict=False)
        for scale, loss in zip(learner.scales, outcome.losses, strict=True)
    )
    recovery, statistics = recover_with_draws(runs, seed)
    weights = bootstrap.weights(labels, seed)
    settings = []
    for setting, recovered, at_setting in zip(recovery.settings, statistics, outcomes, strict=True):
        held_out = weights @ [outcome.held_out_errors.mean() for outcome in at_setting[:samples]]
        shannon = codebook.information(np.array([outcome.predictions for outcome in at_setting[:samples]]), weights)
        fields = estimate("held_out_loss", held_out) | estimate("margin", recovered["certificate"] - held_out)
        settings.append(AuditedSetting(**vars(setting), **fields, **estimate("shannon_information", shannon)))
    meanings = {True: POSITIVE_MARGIN, False: NEGATIVE_MARGIN}
    signs = {setting.margin > 0 for setting in settings if not setting.faults}
    notes = [*recovery.notes, *(meaning for sign, meaning in meanings.items() if sign in signs)]
    return Margins(settings, notes, learner.name, learner.control)
