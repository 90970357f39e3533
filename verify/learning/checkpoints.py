"""The finished parts of a sweep, kept in the user's cache directory until the sweep is whole."""

import hashlib
import inspect
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from pickle import PicklingError
from zipfile import BadZipFile

import joblib
import numpy as np


class Checkpoints:
    """Arrays by number, for one plan of work.

    The directory is named by a digest of the plan, the code in and beside its learners, and every installed version. A
    learner with no name to import it by, such as a lambda, is never saved. Nor is anything if the cache is read-only.
    """

    def __init__(self, trainers: Sequence[Callable[..., object]], plan: object) -> None:
        self._directory: Path | None = None
        with suppress(PicklingError, TypeError, AttributeError, OSError, RuntimeError):
            versions = sorted({it.name for folder in sys.path for it in Path(folder).glob("*.dist-info")})
            code = [source_digest(file) for file in (Path(__file__), *map(_source_file, trainers))]
            cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
            self._directory = cache / "hedgeproof" / "sweeps" / joblib.hash((plan, code, versions), "sha1")

    def save(self, index: int, arrays: Sequence[np.ndarray]) -> None:
        if self._directory:
            with suppress(OSError):
                self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
                np.savez(self._directory / f"{index}.npz", *arrays)

    def load(self, index: int, count: int) -> list[np.ndarray] | None:
        """So many arrays; or None for a part that was not saved, or was cut off as it was written."""
        if self._directory:
            with (
                suppress(OSError, ValueError, EOFError, BadZipFile),
                open(self._directory / f"{index}.npz", "rb") as file,
            ):
                arrays = list(np.load(file).values())
                return arrays if len(arrays) == count else None
        return None

    def agrees(self, index: int, arrays: Sequence[np.ndarray]) -> bool:
        saved = self.load(index, len(arrays))
        return saved is not None and all(map(np.array_equal, saved, arrays))

    def clear(self) -> None:
        if self._directory:
            shutil.rmtree(self._directory, ignore_errors=True)


def source_digest(module_file: Path) -> str:
    """A digest of a module's file and the Python files beside it, where its helpers would be."""
    files = sorted({module_file, *filter(Path.is_file, module_file.parent.glob("*.py"))})
    return hashlib.sha256(repr([(file.name, file.read_bytes()) for file in files]).encode()).hexdigest()


def _source_file(train: Callable[..., object]) -> Path:
    function = getattr(train, "func", train)  # through functools.partial
    return Path(inspect.getfile(function if inspect.isroutine(function) else type(function)))
