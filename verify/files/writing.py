"""Writing a file whole or not at all."""

import os
from pathlib import Path

from verify.errors import InputError


def check_writable(path: Path) -> None:
    """Refuse, before long work, a path that plainly cannot be written."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_whole(path: Path, content: str | bytes) -> None:
    """Write beside the target and rename, so that an error or Ctrl-C leaves the old file as it was."""
    check_writable(path)
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
