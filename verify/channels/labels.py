"""The labels of pandas objects. What is labelled is matched by label, and never by position."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

from verify.errors import InputError
from verify.exact.numbers import quoted

Names: TypeAlias = tuple[str, ...] | None

_MOST_LISTED = 3


def is_labelled(data: Any) -> bool:
    """Whether it is a pandas series or frame. pandas itself is not needed."""
    return hasattr(data, "iloc") and hasattr(data, "axes")


def labels_of(data: Any, axis: int = 0) -> Names:
    """None without labels. The count 0, 1, 2, … that pandas puts in their place is not a set of labels."""
    if not is_labelled(data) or axis >= data.ndim or _is_count(data.axes[axis]):
        return None
    return tuple(map(str, data.axes[axis]))


def row_labels(table: Any, prior: Any = None) -> Names:
    """The table's own, or else the prior's. A frame that only counts its rows keeps its order."""
    own, offered = labels_of(table), labels_of(prior)
    if own or not offered or not is_labelled(table):
        return own or offered
    return tuple(map(str, table.axes[0]))


def column_labels(table: Any) -> Names:
    """Those of a frame, or of the first labelled row in a list."""
    if is_labelled(table) and table.ndim == 2:
        return labels_of(table, 1)
    rows = table if isinstance(table, (list, tuple)) or is_labelled(table) else ()
    return next(filter(None, map(labels_of, rows)), None)


def aligned(data: Any, names: Names, what: str, kind: str, axis: int = 0) -> Any:
    """The data in the order of these names, if both sides have labels. `kind` is what the names stand for."""
    if names is None or not is_labelled(data) or axis >= data.ndim:
        return data
    labels = tuple(map(str, data.axes[axis]))
    if labels == names or (_is_count(data.axes[axis]) and set(labels) != set(names)):
        return data
    check_distinct(names, kind)
    check_distinct(labels, f"{kind} of {what}")
    places, wanted = {label: place for place, label in enumerate(labels)}, set(names)
    if places.keys() != wanted:
        extra, missing = [it for it in labels if it not in wanted], [it for it in names if it not in places]
        faults = [f"{verb} {_listed(found)}" for verb, found in (("has", extra), ("lacks", missing)) if found]
        raise InputError(f"the labels of {what} are not those of the {kind}: it {' and '.join(faults)}")
    return data.take([places[name] for name in names], axis=axis)


def aligned_table(table: Any, stimuli: Names, actions: Names, what: str) -> Any:
    """A frame, or a list of rows, in the order of these stimuli and actions."""
    table = aligned(table, stimuli, what, "stimuli")
    if is_labelled(table) and table.ndim == 2:
        return aligned(table, actions, what, "actions", axis=1)
    if actions is None or not (isinstance(table, (list, tuple)) or is_labelled(table)):
        return table
    return [aligned(row, actions, f"row {index} of {what}", "actions") for index, row in enumerate(table, 1)]


def frame_rows(frame: Any) -> list[tuple[Any, ...]]:
    """Each cell in its column's own type. One type for all would round wide integers, and widen a float32."""
    return list(zip(*(column.to_numpy() for _, column in frame.items()), strict=True))


def check_distinct(names: Sequence[str], kind: str) -> None:
    for name, uses in Counter(names).most_common(1):
        if uses > 1:
            raise InputError(f"two {kind} are named {quoted(name)}")


def _is_count(index: Any) -> bool:
    return index.dtype.kind in "iu" and list(index) == list(range(len(index)))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:_MOST_LISTED])) + ", …" * (len(names) > _MOST_LISTED)
