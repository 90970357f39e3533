"""Random small trees and models. Few values are drawn, so that ties, zeros and kinks are common."""

import contextlib
import math
import random
from fractions import Fraction

from kernel.model import OutOfReach

from verify.kernel.syntax import INF, PI, Node, for_each, function, make, negation, number, total, var

VALUES = [Fraction(k, 2) for k in (-4, -3, -2, -2, -1, 0, 0, 0, 1, 2, 2, 2, 3, 4, 4, 6)]
RATIONAL = ("add", "add", "mul", "mul", "div", "neg", "power")
PIECEWISE = (*RATIONAL, "abs", "min", "max", "if", "sum", "floor", "factorial")
ELEMENTARY = (*PIECEWISE, "pow", "exp", "log", "sin", "cos", "atan", "lambertw", "pi")
TOTAL = (*ELEMENTARY, "f", "h")
WRITTEN = (*TOTAL, "inf", "inf", "inf", "inf", "cases", "provided", "named")
# The name that the kernel takes first for a bound variable is also a free one here, to provoke a capture.
NAMES = ("x", "y", "k#0")


class Draw(random.Random):
    def term(self, depth, ops=TOTAL, names=NAMES):
        if depth == 0 or self.random() < 0.1:
            return var(self.choice(names)) if self.random() < 0.65 else number(self.choice(VALUES))

        def term():
            return self.term(depth - 1, ops, names)

        def formula():
            return self.formula(depth - 1, ops, names)

        match op := self.choice(ops):
            case "pi" | "inf":
                return PI if op == "pi" else self.choice([INF, INF, -INF])
            case "add" | "mul":
                return make(op, *(term() for _ in range(self.choice([2, 2, 3]))))
            case "div" | "pow" | "min" | "max":
                return make(op, term(), term())
            case "power":
                return term() ** self.randint(-2, 3)
            case "f" | "h":
                return var(op, *(term() for _ in range(1 if op == "f" else 2)))
            case "if":
                return make(op, formula(), term(), term())
            case "cases":
                return make(op, formula(), term(), formula(), term(), term())
            case "provided":
                return make(op, term(), formula())
            case "named":
                return Node(op, (term(), term()), "label")
            case "sum":
                return total(var(self.choice(names)), self.end(names), self.end(names), term())
            case "slope" | "derivative":
                return make(op, function(var(self.choice(names)), term()), self.term(0, ops, names))
        return make(op, term())

    def end(self, names):
        return number(self.randint(-1, 2)) if self.random() < 0.7 else var(self.choice(names))

    def comparison(self, depth, ops=TOTAL, names=NAMES):
        orders = ("le", "lt", "eq", "ge", "gt", "ne") if "inf" in ops else ("le", "lt", "eq")
        return make(self.choice(orders), self.term(depth, ops, names), self.term(self.randint(0, depth), ops, names))

    def formula(self, depth, ops=TOTAL, names=NAMES):
        match self.choice(["and", "or", "implies", "not", "forall", "integer", *[None] * 6]) if depth else None:
            case "and" | "or" | "implies" as op:
                return make(op, self.formula(depth - 1, ops, names), self.formula(depth - 1, ops, names))
            case "not":
                return negation(self.formula(depth - 1, ops, names))
            case "forall":
                return for_each(var(names[0]), self.end(names[1:]), self.end(names[1:]), self.comparison(depth, ops))
            case "integer":
                return make("integer", self.term(depth, ops, names))
        return self.comparison(depth, ops, names)

    def function(self):
        """Linear but for one break at a multiple of 1/2, where it may bend, jump, or have a value of its own."""
        at, height, left = (self.choice(VALUES) for _ in range(3))
        right = self.choice([left, self.choice(VALUES)])
        before, after = (self.choice([height, height, self.choice(VALUES)]) for _ in range(2))
        return lambda x: height if x == at else before + left * (x - at) if x < at else after + right * (x - at)

    def table(self):
        """Mostly zero, and constant between integers."""
        entries = {self.randint(-2, 3): self.choice(VALUES) for _ in range(self.randint(0, 3))}
        return lambda x: entries.get(math.floor(x), Fraction(0))

    def symbols(self):
        f, g = self.function(), self.function()
        return {name: self.choice(VALUES) for name in NAMES} | {"f": f, "h": lambda x, y: g(x) * y + x}


def tally(trial, times, seed=0):
    """Run a trial on seeded draws, and count those in which it says that it tested something."""
    count = 0
    for serial in range(times):
        with contextlib.suppress(OutOfReach):
            count += bool(trial(Draw(f"{seed} {serial}")))
    return count
