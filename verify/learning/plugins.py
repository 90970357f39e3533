"""A user's own learner, named as `module:callable`."""

import importlib
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.learning.checkpoints import source_digest

SIGNATURE = "train(X, y, setting, scale, seed)"

# The digest under which this process last imported each module. Workers outlive edits to it.
_imported: dict[str, tuple[str, str]] = {}


@dataclass(frozen=True)
class Plugin:
    """A training function that each worker imports for itself, from `directory` or from what is installed."""

    module: str
    name: str
    directory: str
    digest: str

    def __call__(self, *arguments: Any) -> Any:
        with _as_guest(self.directory):
            if _imported.get(self.module) != (self.directory, self.digest):
                _import_afresh(self.module, self.directory)
            model = getattr(sys.modules[self.module], self.name)(*arguments)
        predict = getattr(model, "predict", model)

        def quietly(rows: np.ndarray) -> Any:
            with _as_guest(self.directory):
                return predict(rows)

        return quietly if callable(predict) else model


def load_plugin(specification: str) -> tuple[Plugin, ModuleType]:
    module_name, _, name = specification.partition(":")
    module_name, directory = module_name.removesuffix(".py"), str(Path.cwd())
    if not (name.isidentifier() and all(part.isidentifier() for part in module_name.split("."))):
        raise InputError(f"{quoted(specification)} is not module:callable; for train in ./mine.py, write mine:train")
    try:
        with _as_guest(directory):
            module = _import_afresh(module_name, directory)
    except Exception as error:
        raise InputError(
            f"cannot import the learner's module {module_name}: {type(error).__name__}: {error}"
        ) from error
    if not callable(train := getattr(module, name, None)):
        raise InputError(f"the module {module_name} has no function {name}")
    check_signature(train, specification)
    return Plugin(module_name, name, *_imported[module_name]), module


def check_signature(train: Any, name: str) -> None:
    try:
        inspect.signature(train).bind(*range(5))
    except (TypeError, ValueError):
        raise InputError(f"the learner {name} must be a function {SIGNATURE} that returns a fitted model") from None


def _import_afresh(name: str, directory: str) -> ModuleType:
    if name in _imported:
        sys.modules.pop(name, None)
    importlib.invalidate_caches()
    module = importlib.import_module(name)
    _imported[name] = directory, source_digest(Path(inspect.getfile(module)))
    return module


@contextmanager
def _as_guest(directory: str) -> Iterator[None]:
    """Run the user's code so that it finds its neighbours, leaves no __pycache__, and cannot print into the JSON."""
    setting, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, directory)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.path.remove(directory)
        sys.dont_write_bytecode = setting
