"""Small decision problems to start from, whose numbers are invented, and a short paper to check."""

from importlib.resources import files

from verify.errors import InputError

DESCRIPTIONS = {
    "umbrella.csv": "two kinds of weather and three choices, one of them safe in both",
    "triage.csv": "four conditions and four treatments, with counts for a prior and a forbidden pair",
    "thermostat.csv": "squared error on a scale of five temperatures",
    "hamming.json": "guessing a biased bit, whose frontier has a closed form",
    "paper.tex": "a short paper with one planted error, for `verify check`",
}


def file_name(name: str) -> str:
    """An example's file name, from that name or its stem."""
    for candidate in DESCRIPTIONS:
        if name.lower() in (candidate, candidate.partition(".")[0]):
            return candidate
    raise InputError(f"there is no example {name!r}; the examples are {', '.join(DESCRIPTIONS)}")


def example_text(name: str) -> str:
    return files(__name__).joinpath(file_name(name)).read_text(encoding="utf-8")
