"""Exact optima, as examples of hypotheses that random values would never meet. The loss is fitted to the channel."""

import random
from fractions import Fraction
from typing import Any

from verify import Channel
from verify.lemmas.conjugates import CONJUGATED_PEARSON

# With one action, optimality is so plain that the kernel confirms it, and a proved claim needs such an example.
_FORCED = [["1"]], [["1"], ["1"]]
_CHOSEN = [["2/3", "1/3"], ["1/4", "3/4"]], [["1", "0"], ["1/5", "4/5"]]


def pearson_example(draw: random.Random, *wanted: str) -> dict[str, Any]:
    """A channel, with those wanted of: f′(r) as `y`, and a `beta`, `level` and `loss` at which it is optimal."""
    rows = draw.choice([*_FORCED, *_CHOSEN])
    prior = [Fraction(1)] if len(rows) == 1 else [share := Fraction(draw.randint(1, 4), 5), 1 - share]
    channel, beta, levels = Channel(prior, rows), draw.randint(1, 4), [draw.randint(-3, 3) for _ in rows]
    hedge = channel.hedge("pearson", beta)
    values = {
        "y": [[2 * (r.exact - 1) for r in row] for row in channel.ratios],
        "beta": beta,
        "level": levels,
        "loss": [[level - entry.exact for entry in row] for level, row in zip(levels, hedge, strict=True)],
    }
    sizes = {"S": len(rows), "A": len(rows[0])}
    return {"f": CONJUGATED_PEARSON, **sizes, "p": prior, "W": rows, **{name: values[name] for name in wanted}}
