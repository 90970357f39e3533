"""Reading a user's file as text."""

from pathlib import Path

from verify.errors import InputError

MAX_FILE_BYTES = 100_000_000


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
    return content


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, without its byte-order mark."""
    content = read_bytes(path)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f'{path}, line {line}: this is not UTF-8 text; save it as UTF-8 (in a spreadsheet, "CSV UTF-8")'
        ) from None
