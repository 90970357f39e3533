"""How hard claims are checked."""

import math
import time
from dataclasses import dataclass
from typing import Literal

from verify.errors import InputError
from verify.limits import DEFAULT_DIGITS, DEFAULT_EXAMPLES, checked_digits

MAX_EXAMPLES = 1_000_000
_LEAST_EXAMPLES_PER_CASE = 10


@dataclass(frozen=True)
class Settings:
    """`seconds` bounds each claim by the clock. Without it the work is bounded in steps, alike on every machine."""

    digits: int = DEFAULT_DIGITS
    examples: int = DEFAULT_EXAMPLES
    seed: int = 0
    seconds: float | None = None
    keep_proofs: bool = True  # whether an outcome holds the kernel's verdicts, which are large
    prose: Literal["none", "brief", "full"] = "brief"  # how much of them it holds in words

    def __post_init__(self) -> None:
        checked_digits(self.digits)
        if not 1 <= self.examples <= MAX_EXAMPLES:
            raise InputError(f"examples must be between 1 and {MAX_EXAMPLES:,}, not {self.examples}")
        if self.seconds is not None and not self.seconds > 0:
            raise InputError(f"the time limit must be positive, not {self.seconds}")

    def examples_per_case(self, asked: int, cases: int) -> int:
        wanted = math.ceil(asked * self.examples / DEFAULT_EXAMPLES)
        return max(math.ceil(wanted / cases), min(wanted, _LEAST_EXAMPLES_PER_CASE))


@dataclass(frozen=True)
class Allowance:
    """What one case of a claim may use. `deadline` is on the clock of `time.monotonic`."""

    examples: int
    deadline: float
    cases_left: int = 1

    def seconds(self, share: float) -> float | None:
        """For a search. The examples of the later cases must still have time, so that they can be tested."""
        if self.deadline == math.inf:
            return None
        return max(share * (self.deadline - time.monotonic()) / self.cases_left, 0.001)
