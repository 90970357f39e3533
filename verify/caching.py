"""`functools.cached_property`, without the lock that it has in Python 3.11.

A thread that held that lock could wait for Arb's precision, while the thread that has the precision waits for the lock.
"""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    def cached_property(compute: Callable[[Any], Any]) -> functools.cached_property:
        attribute = functools.cached_property(compute)
        attribute.lock = nullcontext()
        return attribute
