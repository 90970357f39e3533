"""A checked proof in words."""

from verify.kernel.theorem import steps
from verify.kernel.verdict import Verdict


def steps_of(verdict: Verdict) -> list[str]:
    checked = list(steps(*verdict.theorems))
    cited = dict.fromkeys(step.arguments[0] for step in checked if step.rule == "lemma")
    return [*(f"It cites {name}." for name in cited), f"The kernel checked {len(checked):,} steps."]
