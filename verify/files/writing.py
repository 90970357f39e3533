"""Writing a file whole or not at all."""

import os
from pathlib import Path

from verify.errors import InputError


def write_whole(path: Path, content: str | bytes) -> None:
    """Write beside the target and rename, so that an error or Ctrl-C leaves the old file as it was."""
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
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
