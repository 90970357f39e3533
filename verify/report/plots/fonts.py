"""Finding an installed font for a label in any script."""

from contextlib import suppress
from functools import cache

from matplotlib.font_manager import FontProperties, findfont, findSystemFonts
from matplotlib.ft2font import FT2Font


def font_for(text: str) -> FontProperties | None:
    """The usual font if it has every character, or else the first installed one that has. None if there is none."""
    needed = set(map(ord, text))
    if needed <= _characters(str(findfont(FontProperties()))):
        return FontProperties()
    return next((FontProperties(fname=path) for path in _installed() if needed <= _characters(path)), None)


@cache
def _installed() -> list[str]:
    """Plain sans-serif faces first. A font of last resort has only a box for each character."""

    def rank(path: str) -> tuple[bool, bool, str]:
        return (
            any(style in path.lower() for style in ("bold", "italic", "oblique", "thin")),
            "sans" not in path.lower(),
            path,
        )

    return sorted((path for path in findSystemFonts() if "lastresort" not in path.lower()), key=rank)


@cache
def _characters(path: str) -> frozenset[int]:
    with suppress(OSError, RuntimeError):  # a damaged file, or a format that matplotlib cannot draw
        if (font := FT2Font(path)).scalable:
            return frozenset(font.get_charmap())
    return frozenset()
