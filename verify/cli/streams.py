"""The standard streams while a command runs: text cannot steer the terminal, and a failed write is no verdict."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO

# All but the tab and the line feed; and those that reverse the direction of the text after them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """Text in which each control character is spelt out, as \\x1b is."""
    return _CONTROLS.sub(lambda control: control[0].encode("unicode_escape").decode(), text)


class GuardedStream:
    """A stream that keeps its first `failure` and drops what follows, so that the command still writes its files."""

    def __init__(self, stream: TextIO | None, *, escapes: bool) -> None:
        self._stream, self._escapes = stream or io.StringIO(), escapes
        self.failure: OSError | None = None

    def write(self, text: str) -> int:
        self.write_styled(inert(text) if self._escapes else text)
        return len(text)

    def write_styled(self, text: str) -> None:
        """Write text of our own, with its colours."""
        with self._keeping_failure():
            self._stream.write(text)

    def flush(self) -> None:
        with self._keeping_failure():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _keeping_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = self.failure or error
            # Python flushes the stream again as it exits, and would fail again.
            with suppress(OSError), open(os.devnull, "w") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def guarded_streams() -> Iterator[GuardedStream]:
    """Guard both streams, and give standard output. Standard error keeps its controls, for progress bars."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    output, errors = GuardedStream(sys.stdout, escapes=True), GuardedStream(sys.stderr, escapes=False)
    with redirect_stdout(output), redirect_stderr(errors):
        try:
            yield output
        finally:
            output.flush()
            errors.flush()
