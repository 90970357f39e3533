"""Writing a file whole or not at all."""

import os
import shutil
from contextlib import suppress
from itertools import combinations
from pathlib import Path

from verify.errors import InputError


def check_writable(path: Path) -> None:
    """Refuse, before long work, a path that plainly cannot be written."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no directory {path.parent}")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}") from None


def check_outputs(source: Path | None, *outputs: Path | None) -> None:
    """Refuse, before long work, outputs that cannot be written, or that would replace the input or each other."""
    paths = [path for path in outputs if path is not None]
    for path in paths:
        check_writable(path)
        if source is not None and _same_file(path, source):
            raise InputError(f"{path} would overwrite the input itself; choose another name for the output")
    for first, second in combinations(paths, 2):
        if _same_file(first, second):
            raise InputError(f"two outputs would both be written to {second}; give each its own name")


def _same_file(first: Path, second: Path) -> bool:
    if os.path.exists(first) and os.path.exists(second):
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)


def write_whole(path: Path, content: str | bytes) -> None:
    """Write beside the target and rename, so that an error or Ctrl-C leaves the old file as it was.

    A file that is replaced keeps its permissions, which the draft has before anything is written to it.
    """
    check_writable(path)
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        try:
            replaces = target.exists()
            with open(
                draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600 if replaces else 0o666)
            ) as file:
                if replaces:
                    _copy_permissions(target, draft)
                file.write(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _copy_permissions(target: Path, draft: Path) -> None:
    owner = target.stat()
    # Only root may give a file away, and some systems have no owners or modes.
    for user, group in ((-1, owner.st_gid), (owner.st_uid, -1)):
        with suppress(OSError, AttributeError):
            os.chown(draft, user, group)
    with suppress(OSError):
        shutil.copymode(target, draft)
