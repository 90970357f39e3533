"""Solving h(r) = y for r, where h is strictly monotone on an interval.

`sympy.solve` returns spurious roots and can hang. Each step here is an equivalence on the interval, and ends quickly.
"""

from collections.abc import Callable

import sympy

from verify.generators import algebra
from verify.generators.algebra import ONE, R
from verify.generators.rewriting import manageable, root_order, spellings, tidy

_MAX_REWRITES = 4


def invert(function: sympy.Expr, target: sympy.Expr, sign: Callable[[sympy.Expr], int]) -> sympy.Expr | None:
    """The r of an interval at which the function takes a value of its range. None if no closed form is found.

    `sign` gives the sign that an expression keeps on that interval, or 0.
    """
    return _Inverter(sign).solve(function, target, _MAX_REWRITES)


class _Inverter:
    def __init__(self, sign: Callable[[sympy.Expr], int]) -> None:
        self.sign = sign

    def solve(self, function: sympy.Expr, target: sympy.Expr, rewrites: int) -> sympy.Expr | None:
        while function != R and (inner := self.peel(function, target)):
            function, target = inner
        if function == R:
            return target
        if not rewrites or not function.has(R) or not manageable(function):
            return None
        for spelling in spellings(function):
            if spelling.count(R) == 1 and spelling != function:
                return self.solve(spelling, target, rewrites - 1)
        for rule in (self.as_quadratic, self.as_logarithm, self.as_lambert, self.as_square):
            if (step := rule(function, target)) and (found := self.solve(*step, rewrites - 1)) is not None:
                return found
        return None

    def peel(self, function: sympy.Expr, target: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr] | None:
        """Undo the outermost operation, if r is in only one of its operands."""
        if function.is_Add or function.is_Mul:
            constant, rest = function.as_independent(R, as_Add=function.is_Add)
            if rest == function:
                return None
            return rest, target - constant if function.is_Add else target / constant
        if isinstance(function, sympy.log):
            return function.args[0], sympy.exp(target)
        if isinstance(function, sympy.exp):
            return function.exp, sympy.log(target)
        if function.is_Pow and not function.base.has(R):
            return function.exp, sympy.log(target) / sympy.log(function.base)
        if function.is_Pow and not function.exp.has(R) and (sign := self.sign(function.base)):
            return function.base, sign * (target * sign**function.exp) ** (1 / function.exp)
        return None

    def as_quadratic(self, function: sympy.Expr, target: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr] | None:
        """A ratio of polynomials of degree at most two, in a power of r or in an exponential."""
        kernel, in_kernel = _kernel(function)
        if in_kernel is None or not in_kernel.is_rational_function(R):
            return None
        top, bottom = (part.as_poly(R) for part in sympy.fraction(sympy.cancel(in_kernel)))
        if max(top.degree(), bottom.degree()) > 2:
            return None

        def coefficients(value: sympy.Expr) -> list[sympy.Expr]:
            return [top.nth(power) - value * bottom.nth(power) for power in (2, 1, 0)]

        (a, b, c), (a_on_range, b_on_range, c_on_range) = coefficients(target), coefficients(function)
        if a == 0:
            return kernel, -c / b
        if not (branch := self.sign(2 * a_on_range * kernel + b_on_range)):
            return None
        root = branch * sympy.sqrt(tidy(b**2 - 4 * a * c))
        if self.sign(a_on_range):
            return kernel, (root - b) / (2 * a)
        return (kernel, -2 * c / (root + b)) if self.sign(c_on_range) else None

    def as_logarithm(self, function: sympy.Expr, target: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr] | None:
        """A sum of logarithms is the logarithm of a product."""
        constant, rest = sympy.expand_mul(function).as_independent(R, as_Add=True)
        parts = [part.as_independent(R, as_Add=False) for part in sympy.Add.make_args(rest)]
        if len(parts) < 2 or not all(isinstance(logarithm, sympy.log) for _, logarithm in parts):
            return None
        unit = abs(parts[0][0])
        product = sympy.Mul(*(logarithm.args[0] ** (weight / unit) for weight, logarithm in parts))
        return product, sympy.exp(sympy.expand_mul((target - constant) / unit))

    def as_lambert(self, function: sympy.Expr, target: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr] | None:
        """a·log u + b·u, where u is a power of r or an exponential, and a and b have one sign."""
        constant, rest = sympy.expand(function).as_independent(R, as_Add=True)
        parts = [part.as_independent(R, as_Add=False) for part in sympy.Add.make_args(rest)]
        for (weight, logarithm), (b, kernel) in (parts, parts[::-1]) if len(parts) == 2 else ():
            ratio = sympy.expand_log(sympy.log(kernel)) / logarithm
            if not ratio.has(R) and algebra.sign((a := weight / ratio) * b) > 0:
                return kernel, a / b * sympy.LambertW(b / a * sympy.exp((target - constant) / a))
        return None

    def as_square(self, function: sympy.Expr, target: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr] | None:
        """A product with a square root in it, such as x/√(1 + x²)."""
        factored = sympy.factor(function)
        radical = any(part.is_Pow and part.exp.is_Rational and part.exp.q == 2 for part in factored.args)
        return (factored**2, target**2) if factored.is_Mul and radical and self.sign(function) else None


def _kernel(function: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr | None]:
    """A monotone u(r), and the function with r written for u."""
    expanded = sympy.expand_power_exp(function)
    rates = [power.exp / R for power in expanded.atoms(sympy.exp) if power.has(R)]
    if not rates:
        order = root_order(function)
        return R ** (ONE / order), expanded.subs(R, R**order)
    if all(rate.is_Rational for rate in rates):
        rate = sympy.gcd(rates)
        return sympy.exp(rate * R), expanded.subs(R, sympy.log(R) / rate)
    return R, None
