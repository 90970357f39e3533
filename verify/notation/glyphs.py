"""Mathematical characters as LaTeX commands, so that pdflatex prints them with no package but amssymb."""

import re
import unicodedata

_SIGNS = dict(
    pair.split(" ", 1)
    for pair in re.split(
        r",\s+",
        r"""< <, > >, | |, * *, ≤ \le, ≥ \ge, ≠ \ne, ≈ \approx, − -, ± \pm, × \times, · \cdot, ∞ \infty, ′ {}',
        ″ {}'', ‖ \|, ⟨ \langle, ⟩ \rangle, ⊗ \otimes, √ \surd, ∫ \int, ∂ \partial, ∈ \in, → \to, ∝ \propto,
        ℓ \ell, ½ \tfrac12, ⅓ \tfrac13, ⅔ \tfrac23, ¼ \tfrac14, ¾ \tfrac34, 𝒰 \mathcal U, 𝒟 \mathcal D,
        ⌊ \lfloor, ⌋ \rfloor, ⌈ \lceil, ⌉ \rceil, ∑ \sum, ⇒ \Rightarrow, ∓ \mp""",
    )
)
# The other Greek letters look like Latin ones, and have no command.
GREEK = {
    letter: name.title() if letter.isupper() else name
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
    for name in [unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")]
}
VARIANT_LETTERS = ("varepsilon", "vartheta", "varkappa", "varpi", "varrho", "varsigma", "varphi", "Upsilon", "ell")


def glyph(character: str) -> str | None:
    """A sign, a Greek letter, or a raised or lowered character, in math mode. None for anything else."""
    if character in GREEK:
        return "\\" + GREEK[character]
    kind, _, code = unicodedata.decomposition(character).partition(" ")
    if character not in _SIGNS and kind in ("<super>", "<sub>") and " " not in code:
        base = chr(int(code, 16))
        inner = base if base.isascii() else glyph(base)
        return inner and "{}" + ("^" if kind == "<super>" else "_") + rf"{{\mathrm{{{inner}}}}}"
    return _SIGNS.get(character)


def code_points(text: str) -> str:
    """What stands for characters that have no glyph."""
    return "".join(f"(U+{ord(character):04X})" for character in text)
