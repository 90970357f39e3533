"""Checking a certificate about a channel, of either kind."""

from collections.abc import Mapping
from typing import Any

from verify.channels.certificate import capacity, free_energy


def recheck(certificate: Any) -> free_energy.Recheck | capacity.CapacityRecheck:
    """One that has no `kind` is about a free energy. Raises `InputError` if it is malformed."""
    is_capacity = isinstance(certificate, Mapping) and certificate.get("kind") == capacity.KIND
    return (capacity if is_capacity else free_energy).recheck(certificate)
