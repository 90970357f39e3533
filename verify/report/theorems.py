"""An outcome as a theorem and its proof, in LaTeX that can be pasted into an appendix."""

from collections.abc import Iterator, Sequence

from verify.claims.outcomes import Outcome
from verify.notation.prose import Formula, Line
from verify.report.formats import latex_text
from verify.report.table import breakable

PREAMBLE = r"% Needs \usepackage{amsmath,amssymb,amsthm} and \newtheorem{theorem}{Theorem}"
_DEEPEST_INDENT = 6


def theorem(outcome: Outcome) -> str:
    """A statement that is not proved is never set as a theorem."""
    given = [_set(part) for part in outcome.conditions]
    setting = f"Assume that {'; '.join(given)}. " if given else ""
    setting += f"Write {'; '.join(map(_set, outcome.names))}. " if outcome.names else ""
    statement = rf"\[ {outcome.latex} \]" if outcome.latex else latex_text(outcome.summary)
    if outcome.verdict not in ("proved", "certified"):
        place = f" at {latex_text(outcome.witness_text)}" if outcome.witness else ""
        found = f"is false{place}" if outcome.verdict == "refuted" else f"is not proved ({outcome.verdict})"
        return "\n".join([f"{setting}The statement {statement} {found}: {latex_text(outcome.reason)}.", ""])
    lines = [r"\begin{theorem}", f"{setting}{'Then' * bool(setting)} {statement}", r"\end{theorem}"]
    trusted = [latex_text(f"It rests on {' and '.join(outcome.trusts)}.")] if outcome.trusts else []
    return "\n".join([*lines, r"\begin{proof}", *_paragraphs(outcome.lines), *trusted, r"\end{proof}", ""])


def _paragraphs(lines: Sequence[Line]) -> Iterator[str]:
    for line in lines:
        indent = 1.5 * min(line.depth, _DEEPEST_INDENT)
        yield rf"{{\raggedright\leftskip={indent:g}em\relax {''.join(map(_set, line.parts))}\par}}"


def _set(part: object) -> str:
    if isinstance(part, Formula):
        return f"${breakable(part.latex)}$"
    words = getattr(part, "text", str(part))
    return " " * words.startswith(" ") + latex_text(words) + " " * (words.endswith(" ") and bool(words.strip()))
