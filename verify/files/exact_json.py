"""Reading JSON without rounding: every number stays the text that was written."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.files.text import read_text

MAX_DEPTH = 20
MAX_VALUES = 5_000_000


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), str(path))


def parse_json(text: str, source: str) -> Any:
    if text.count(",") + text.count("[") + text.count("{") > MAX_VALUES:
        raise InputError(f"{source} has more than the limit of {MAX_VALUES:,} values")
    try:
        content = json.loads(text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_object)
        _check(content, MAX_DEPTH)
    except json.JSONDecodeError as error:
        raise InputError(f"{source}, line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{source} is nested deeper than the limit of {MAX_DEPTH}") from None
    except UnicodeEncodeError:
        raise InputError(f"{source}: a \\u escape in it is only half of a character") from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return content


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, uses in Counter(key for key, _ in pairs).items():
        if uses > 1:
            raise InputError(f"the key {quoted(key)} is given twice")
    return dict(pairs)


def _check(value: Any, depth_left: int) -> None:
    if isinstance(value, str):
        value.encode()  # JSON can spell a lone surrogate, which could never be printed
    elif isinstance(value, (list, dict)):
        if not depth_left:
            raise RecursionError
        for item in value if isinstance(value, list) else (*value, *value.values()):
            _check(item, depth_left - 1)
