"""What every plot shares: its size, its colours, and how it is written to a file."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.errors import InputError
from verify.files.writing import write_whole

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness, and Tol's wine and indigo.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255", "#332288")
GREY = "#666666"
SEQUENTIAL, DIVERGING = "cividis", "RdBu_r"

# Without dates and version numbers, the same plot is the same file.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
    "svg": {"Creator": None, "Date": None},
}
_LONGEST_LABEL = 40


@contextmanager
def own_style() -> Iterator[None]:
    """Draw as if there were no matplotlibrc, whose `text.usetex` would send labels to TeX. It decorates every plot."""
    # Journals refuse Type 3 fonts, which are matplotlib's default in a PDF.
    with matplotlib.style.context(["default", {"svg.hashsalt": "verify", "pdf.fonttype": 42}]):
        yield


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] | None = None, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """A figure, `size` inches large, and its axes as a flat list. `sharing` is for `sharex` and `sharey`."""
    figure = Figure(figsize=size or (1.2 + 4.0 * columns, 0.4 + 3.2 * rows), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for axes in panels:
        axes.set_prop_cycle(color=PALETTE)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#E6E6E6", linewidth=0.6)
        axes.set_axisbelow(True)
        axes.tick_params(labelsize=9)
    return figure, panels


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def plain(label: object) -> str:
    """A user's label on one short line, in a form that matplotlib neither reads as mathtext nor hides in a legend."""
    text = " ".join("".join(c if c.isprintable() else " " for c in str(label)).split())
    if len(text) > _LONGEST_LABEL:
        text = text[: _LONGEST_LABEL - 1] + "…"
    return " " * text.startswith("_") + text.replace("$", r"\$")


def image_format(path: Path) -> str:
    """The format that the file's name asks for. Call it before long work, so that a wrong name costs nothing."""
    suffix = path.suffix.lower().lstrip(".")
    if suffix not in _METADATA:
        raise InputError(f"cannot write the plot {path}: its name must end in .png, .pdf or .svg")
    return suffix


def render(figure: Figure, kind: str) -> bytes:
    """The figure as `png`, `pdf` or `svg`."""
    buffer = io.BytesIO()
    with own_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(buffer, format=kind, dpi=200, metadata=_METADATA[kind])
    return buffer.getvalue()


def save_figure(figure: Figure, path: Path) -> None:
    write_whole(path, render(figure, image_format(path)))
