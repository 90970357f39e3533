"""Bounds on work: in steps, which are the same on every machine, and in seconds."""

import math
import time
from dataclasses import dataclass

from verify.timing import OutOfTime

# A step is about a tenth of a millisecond of work.
DEFAULT_EFFORT = 100_000


class OutOfSteps(Exception):
    """One method has used up its share of the effort."""


@dataclass
class Budget:
    """`deadline` is on the clock of `time.monotonic`."""

    steps: float
    deadline: float = math.inf

    def spend(self, steps: float = 1) -> None:
        self.steps -= steps
        if self.seconds_left() <= 0:
            raise OutOfTime
        if self.steps < 0:
            raise OutOfSteps

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()
