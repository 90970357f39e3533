"""Reference values for other solvers to test against: optimal channels to 50 digits, and transitions to 20."""

from verify.channels.certify.solving import solve
from verify.channels.frontier.tracing import frontier
from verify.channels.frontier.transitions import TRANSITION_DIGITS
from verify.channels.problem import Problem
from verify.errors import Undecided
from verify.exact.numbers import exact_text
from verify.exact.quantity import Quantity
from verify.report.table import Cell, Table

_DIGITS = 50
# Solving to more digits than are printed makes the rounding the same on every machine.
_SOLVED_DIGITS = 60
_GENERATORS = (
    *("kl", "pearson", "hellinger", "reverse-kl", "neyman", "jensen-shannon", "triangular", "alpha:3"),
    *("total-variation", "hockey-stick:3/2"),
)
_ERASURE = Problem(["2/5", "3/5"], [[1, 0, "3/10"], [0, 1, "3/10"]], ["1", "2"], ["left", "right", "abstain"])
_TWO_ACTIONS = Problem(None, [[0, 2], [1, 0]], actions=["first", "second"])
_ERASURE_TEXT = (
    "The erasure problem of Berger, Rate Distortion Theory (1971), has the prior (2/5, 3/5) and three actions: left, "
    "with the losses (1, 0), right, with (0, 1), and abstain, with (3/10, 3/10)."
)


def tables() -> list[Table]:
    return [_reference_channels(), _transitions()]


def _reference_channels() -> Table:
    rows: list[list[Cell]] = []
    for name in _GENERATORS:
        solution = solve(_ERASURE, name, 2, digits=_SOLVED_DIGITS)
        values = {"F": solution.free_energy, "L": solution.loss, "I": solution.information}
        if solution.unique:
            values |= {
                f"W({_ERASURE.actions[action]} | {stimulus})": row[action]
                for stimulus, row in zip(_ERASURE.stimuli, solution.channel, strict=True)
                for action in solution.support
            }
        for index, (label, value) in enumerate(values.items()):
            rows.append([name * (index == 0), label, _text(value, _DIGITS)])
    caption = (
        f"{_ERASURE_TEXT} At β = 2, each value is exact or certified to {_DIGITS} digits, and I is in nats. "
        "The channel is given where it is unique, for the actions that it uses."
    )
    return Table("reference-channels", "Reference channels", caption, ["generator", "quantity", "value"], rows)


def _transitions() -> Table:
    rows: list[list[Cell]] = []
    for label, problem, names in (
        ("erasure", _ERASURE, ("kl", "pearson", "hellinger", "total-variation")),
        ("two actions", _TWO_ACTIONS, ("kl", "pearson")),
    ):
        for name in names:
            traced = frontier(problem, name, points=2, transitions=True)
            if not traced.reached:
                raise Undecided(f"the transitions of {name} were not all enclosed")
            rows += (
                [label, name, _text(it.beta, TRANSITION_DIGITS), "jump" if it.jump else "continuous", it.description]
                for it in traced.transitions or ()
            )
    caption = (
        f"Values of β at which the optimal channel's support changes, exact or enclosed to {TRANSITION_DIGITS} digits. "
        f"{_ERASURE_TEXT} The other has a uniform prior, and two actions with the losses (0, 1) and (2, 0)."
    )
    return Table("transitions", "Transitions", caption, ["problem", "generator", "β", "kind", "support"], rows)


def _text(value: Quantity, digits: int) -> str:
    if not value.reached:
        raise Undecided(f"a reference value was not enclosed to {digits} digits")
    return value.text(digits) if value.exact is None else exact_text(value.exact)
