"""What the words in a heading or a row's label suggest. The cells have the last word, except where a list says so."""

import re
from collections.abc import Sequence

from verify.files.layout import heading_key, without_unit

# These settle a column's part by themselves.
PRIOR = ("prior", "priors", "probability", "probabilities", "prior probability", "prob", "probs", "prior prob")
STIMULUS = ("stimulus", "stimuli", "state", "states", "scenario", "scenarios", "state of nature")
REMARKS = ("note", "notes", "remark", "remarks", "comment", "comments", "description")
TOTAL = ("total", "totals", "sum", "grand total", "subtotal", "row total", "row sum", "σ", "∑")

# These only raise the question.
QUANTITY = ("demand", "outcome", "event", "temperature", "year", "theta", "θ", "truth", "true value", "signal")
_WEIGHT = re.compile(
    r"p|pr|pi|π|p [sx]|pmf|pct|percent(age)?|counts?|mass|share|odds|belief|proportion"
    r"|(.* )?(prior|prob|probabilit\w+|wahrscheinlichkeit|weights?|freq|frequency|likelihood|chance)( .*)?"
)
_INDEX = re.compile(r"|#|№|(.* )?id|idx|index|no|nr|num|number|row|row (no|number)|unnamed 0")
_SUMMARY = re.compile(
    r"(.* )?(totals?|totale|totaal|sums?|summe|gesamt|somme|suma|合計|合计|итого|mean|average|avg|expected|expectation"
    r"|overall)( .*)?|all|ev|emv|e|min|max|minimum|maximum|best|worst"
)


def is_one_of(heading: str, names: tuple[str, ...]) -> bool:
    return _words(heading) in names


def first_of(labels: Sequence[str], names: tuple[str, ...]) -> int | None:
    """The place of the first label that is one of the names. One quick search passes over most of a long column."""
    last_word = re.compile("|".join(name.split()[-1] for name in names))
    likely = (place for place, label in enumerate(labels) if last_word.search(label.casefold()))
    return next((place for place in likely if is_one_of(labels[place], names)), None)


def suggests_weights(heading: str) -> bool:
    return _WEIGHT.fullmatch(_words(heading)) is not None or heading == "%"


def suggests_index(heading: str) -> bool:
    return _INDEX.fullmatch(" ".join(re.split(r"[ .:]+", heading_key(heading))).strip()) is not None


def suggests_summary(label: str) -> bool:
    return _SUMMARY.fullmatch(_words(label)) is not None


def pattern(heading: str) -> str:
    """What the headings of one series have in common, as `a` and `b` do, or `order 10` and `order 20`."""
    return re.sub(r"[-−]?\d[\d.]*|\b[^\W\d]\b", lambda it: "a" if it[0].isalpha() else "0", heading_key(heading))


def _words(heading: str) -> str:
    return " ".join(re.findall(r"[\w∑]+", without_unit(heading)))
