"""What trees mean, by direct evaluation in fractions and mpmath. It calls nothing in the kernel."""

import math
import operator
from fractions import Fraction

import mpmath

MP = mpmath.MPContext()
MP.prec = 1600
# A difference quotient has a step far below the tolerance outside it, and far above the tolerance inside it.
TOLERANCES = [Fraction(1, 2**bits) for bits in (60, 400, 1400)]
STEPS = [Fraction(1, 2**bits) for bits in (130, 450)]
QUARTERS = [Fraction(k, 4) for k in range(-13, 14)]
INTEGERS = [Fraction(k) for k in range(-8, 9)]
ORDERS = {name: getattr(operator, name) for name in ("le", "lt", "eq", "ge", "gt", "ne")}


class OutOfReach(Exception):
    """The numbers are too large, or too small, for the model's tolerance."""


class Undefined(Exception):
    pass


def fraction(rational):
    return Fraction(int(rational.p), int(rational.q))


def by_mpmath(name, *args):
    if name == "exp" and abs(args[0]) > 12:
        raise OutOfReach
    result = getattr(MP, name)(*(MP.mpf(x.numerator) / x.denominator for x in args))
    return Fraction(*map(int, mpmath.libmp.to_rational(result._mpf_)))


class Total:
    """Every operation has a real value. `symbols` maps a name to a number or a function.

    "For all" runs over a grid, which is exact for the ranges and the piecewise linear functions that the tests draw.
    """

    def __init__(self, symbols, missing_slope=Fraction(5)):
        self.symbols, self.missing_slope, self.level = symbols, missing_slope, 0

    def __call__(self, node, bound=()):
        if node.op in ("var", "bound"):
            meant = self.symbols[node.data] if node.op == "var" else bound[-1 - node.data]
            return meant(*(self.argument(arg, bound) for arg in node.args)) if node.args else meant
        if hasattr(self, f"on_{node.op}"):
            return getattr(self, f"on_{node.op}")(node, bound)
        values = [self(arg, bound) for arg in node.args]
        return ORDERS[node.op](self.order(*values), 0) if node.op in ORDERS else self.operation(node.op, *values)

    def argument(self, node, bound):
        return self(node, bound)

    def order(self, x, y=0):
        return 0 if abs(x - y) <= TOLERANCES[self.level] else 1 if x > y else -1

    def whole(self, x):
        return self.order(x, round(x)) == 0

    def operation(self, op, *values):
        match op, values:
            case "add" | "mul", _:
                return (sum if op == "add" else math.prod)(values)
            case "neg" | "abs", [x]:
                return -x if op == "neg" else abs(x)
            case "min" | "max", _:
                return min(values) if op == "min" else max(values)
            case "div", [x, y]:
                return x / y if self.order(y) else Fraction(0)
            case "integer", [x]:
                return self.whole(x)
            case "floor", [x]:
                return Fraction(round(x) if self.whole(x) else math.floor(x))
            case "factorial" | "pow", [*_, y] if abs(y) > 12:
                raise OutOfReach
            case "factorial", [x]:
                return Fraction(math.factorial(round(x)) if self.whole(x) and x > 0 else 1)
            case "pow", [x, y] if self.whole(y):
                return x ** round(y) if self.order(x) else Fraction(round(y) == 0)
            case "pow" | "log" | "lambertw", [x, *_] if self.order(x) <= 0:
                return Fraction(0)
            case "pow", [x, y]:
                return by_mpmath("power", x, y)
        return by_mpmath(op, *values)

    def on_number(self, node, bound):
        return fraction(node.data)

    def on_lambda(self, node, bound):
        def function(first, *rest):
            result = self(node.args[0], (*bound, first))
            return result(*rest) if rest else result

        return function

    def on_if(self, node, bound):
        return self(node.args[1] if self(node.args[0], bound) else node.args[2], bound)

    def on_sum(self, node, bound):
        low, high, summand = (self(arg, bound) for arg in node.args)
        return sum(map(summand, self.integers(low, high)), Fraction(0))

    def integers(self, low, high):
        if max(abs(low), abs(high)) > INTEGERS[-1]:
            raise OutOfReach
        return [k for k in INTEGERS if self.order(low, k) <= 0 <= self.order(high, k)]

    def on_and(self, node, bound):
        return all(self(arg, bound) for arg in node.args)

    def on_or(self, node, bound):
        return any(self(arg, bound) for arg in node.args)

    def on_implies(self, node, bound):
        return not self(node.args[0], bound) or self(node.args[1], bound)

    def on_forall(self, node, bound):
        return all(self(node.args[0], (*bound, x)) for x in self.domain(node))

    def domain(self, node):
        assert node.data == 0
        first = node
        for op in ("implies", "and", "integer", "bound"):
            if not first.args or (first := first.args[0]).op != op:
                return QUARTERS
        return INTEGERS if first.data == 0 else QUARTERS

    def on_slope(self, node, bound):
        slope = self.derivative(node, bound)
        return self.missing_slope if slope is None else slope

    def on_differentiable(self, node, bound):
        return self.derivative(node, bound) is not None

    def derivative(self, node, bound):
        function, x = self(node.args[0], bound), self.argument(node.args[1], bound)
        if self.level == len(STEPS):
            raise OutOfReach
        if self.whole(4 * x):
            x = Fraction(round(4 * x), 4)
        step = STEPS[self.level]
        self.level += 1
        try:
            before, here, after = (function(x + k * step) for k in (-1, 0, 1))
        finally:
            self.level -= 1
        if any(isinstance(value, float) for value in (before, here, after)):
            return None
        left, right = (here - before) / step, (after - here) / step
        return right if self.order(left, right) == 0 else None


class Extended(Total):
    """A written tree: a term is a fraction or ±inf, and `Undefined` is raised where there is no value."""

    def argument(self, node, bound):
        return defined_if(abs(value := self(node, bound)) != math.inf, value)

    def order(self, x, y=0):
        return (x > y) - (x < y) if math.inf in (abs(x), abs(y)) else super().order(x, y)

    def operation(self, op, *values):
        if all(abs(value) != math.inf for value in values):
            return defined_if(self.in_domain(op, *values), super().operation(op, *values))
        signs = [self.order(value) for value in values]
        match op, values:
            case "add", _:
                infinite = {value for value in values if abs(value) == math.inf}
                return defined_if(len(infinite) == 1, max(infinite))
            case "div", [x, y] if abs(y) == math.inf:
                return defined_if(abs(x) != math.inf, Fraction(0))
            case "mul" | "div", _:
                return defined_if(all(signs), math.prod(signs) * math.inf)
            case "pow", [x, y]:
                return defined_if(x == math.inf and abs(y) != math.inf and signs[1], x if y > 0 else Fraction(0))
            case "exp", [x]:
                return max(x, Fraction(0))
            case "log" | "lambertw", [x]:
                return defined_if(x > 0, x)
            case "integer", _:
                return False
        defined_if(op in ("neg", "abs", "min", "max"), None)
        return super().operation(op, *values)

    def in_domain(self, op, *values):
        signs = [self.order(value) for value in values]
        match op:
            case "div":
                return signs[1] != 0
            case "log":
                return signs[0] > 0
            case "lambertw":
                return signs[0] >= 0
            case "factorial":
                return signs[0] >= 0 and self.whole(values[0])
            case "pow":
                return signs[1] >= 0 if signs[0] == 0 else signs[0] > 0 or self.whole(values[1])
        return True

    def holds(self, node, bound=(), lenient=False):
        """Defined and true."""
        try:
            if lenient and node.op in ("and", "or"):
                return (all if node.op == "and" else any)(self.holds(arg, bound, True) for arg in node.args)
            if lenient and node.op == "implies":
                return not self(node.args[0], bound) or self.holds(node.args[1], bound, True)
            if lenient and node.op == "forall":
                return all(self.holds(node.args[0], (*bound, x), True) for x in self.domain(node))
            return self(node, bound)
        except Undefined:
            return False

    def on_inf(self, node, bound):
        return math.inf

    def on_named(self, node, bound):
        return self(node.args[0], bound)

    def on_provided(self, node, bound):
        return defined_if(self(node.args[1], bound), self(node.args[0], bound))

    def on_cases(self, node, bound):
        passed = [self(condition, bound) for condition in node.args[:-1:2]]
        return self(node.args[2 * passed.index(True) + 1] if any(passed) else node.args[-1], bound)

    def on_sum(self, node, bound):
        low, high = (self.argument(end, bound) for end in node.args[:2])
        defined_if(self.whole(low) and self.whole(high), None)
        return self.operation("add", Fraction(0), *map(self(node.args[2], bound), self.integers(low, high)))

    def on_and(self, node, bound):
        return False not in [self(arg, bound) for arg in node.args]

    def on_or(self, node, bound):
        return True in [self(arg, bound) for arg in node.args]

    def on_forall(self, node, bound):
        return False not in [self(node.args[0], (*bound, x)) for x in self.domain(node)]

    def on_slope(self, node, bound):
        return defined_if((slope := self.derivative(node, bound)) is not None, slope)

    on_derivative = on_slope


def defined_if(condition, value):
    if not condition:
        raise Undefined
    return value
