"""Leaving the host program's stream of random numbers where it was."""

import random
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def random_state_kept() -> Iterator[None]:
    """For importing rich, or a library that imports it: it draws from `random` as it loads."""
    state = random.getstate()
    try:
        yield
    finally:
        random.setstate(state)
