"""Closed forms for the binary divergence, for its inverse (the tail), and for the point where the tail saturates.

The lower tail is the upper tail of the complement, since d_f(p‖q) = d_f(1 − p‖1 − q).
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from verify.errors import Undecided
from verify.generators import algebra
from verify.generators.algebra import INFINITY, ONE, ZERO, R, compare
from verify.generators.derivation import Derivation
from verify.generators.pieces import Piece
from verify.generators.rewriting import manageable, multiplied_out, size, tidy

P, Q, INFO = sympy.symbols("p q I")
# The work is done on symbols whose sign sympy knows. In the results it must not, or it would split √(Iq) in two.
_P, _Q, _INFO = sympy.symbols("p q I", positive=True)
_NOT_P, _NOT_Q, _STEP = sympy.symbols("p_ q_ step", positive=True)
_COMPLEMENTS = {_NOT_P: 1 - _P, _NOT_Q: 1 - _Q}


@dataclass(frozen=True)
class TailFormula:
    """One tail, in q and I, for 0 < q < 1. `value` holds for 0 < I < `saturation`. None is no closed form."""

    value: sympy.Expr | None
    saturation: sympy.Expr | None


def derive_tails(derivation: Derivation, closed_forms: bool = True) -> tuple[TailFormula, TailFormula]:
    """The upper tail and the lower."""
    saturation = _saturation(derivation)
    values = _upper_values(derivation.pieces) if closed_forms else None
    if not values:
        upper = lower = None
    else:
        upper = sympy.Min(*values, evaluate=False) if len(values) > 1 else values[0]
        mirrored = [_collected(1 - value.subs(_Q, 1 - _Q)) for value in values]
        lower = sympy.Max(*mirrored, evaluate=False) if len(values) > 1 else mirrored[0]
    mirrored_saturation = None if saturation is None else saturation.subs(_Q, 1 - _Q)
    return TailFormula(_result(upper), _result(saturation)), TailFormula(_result(lower), _result(mirrored_saturation))


def derive_binary(pieces: Sequence[Piece]) -> sympy.Expr | None:
    """d_f(p‖q) for 0 < p, q < 1. None if f has several pieces and some are curved."""
    if len(pieces) == 1:
        return _result(_binary(pieces[0], pieces[0]))
    if not all(piece.linear for piece in pieces):
        return None
    pairs = [pair for above, below in _regimes(pieces) for pair in ((above, below), (below, above))]
    return _result(_largest([_binary(*pair) for pair in pairs]))


def zero_set(pieces: Sequence[Piece]) -> tuple[sympy.Expr, sympy.Expr]:
    """The interval of ratios on which f is 0."""
    flat = [piece for piece in pieces if piece.linear and algebra.sign(piece.derivative) == 0]
    return (flat[0].low, flat[-1].high) if flat else (ONE, ONE)


def _result(node: sympy.Expr | None) -> sympy.Expr | None:
    """In the public symbols, with the square roots of a product under one sign, where they may fold to a rational."""
    if node is None or node.is_Atom:
        return {_P: P, _Q: Q, _INFO: INFO}.get(node, node)
    args = [_result(arg) for arg in node.args]
    if isinstance(node, (sympy.Min, sympy.Max)):
        return node.func(*args, evaluate=False)
    if node.is_Mul:
        roots, others = sympy.sift(args, lambda it: it.is_Pow and it.exp == ONE / 2, binary=True)
        return sympy.Mul(*others, sympy.sqrt(sympy.Mul(*(root.base for root in roots))))
    return node.func(*args)


def _regimes(pieces: Sequence[Piece]) -> list[tuple[Piece, Piece]]:
    """The pieces in which P/q and (1 − P)/(1 − q) can lie when P > q."""
    below = [piece for piece in pieces if compare(piece.low, ONE) < 0]
    return list(itertools.product(_above_one(pieces), below))


def _above_one(pieces: Sequence[Piece]) -> list[Piece]:
    return [piece for piece in pieces if compare(piece.high, ONE) > 0]


def _largest(expressions: Sequence[sympy.Expr]) -> sympy.Expr:
    distinct = list(dict.fromkeys(expressions))
    return distinct[0] if len(distinct) == 1 else sympy.Max(*distinct, evaluate=False)


def _perspective(piece: Piece, p: sympy.Expr, q: sympy.Expr) -> sympy.Expr:
    return q * piece.f.subs(R, p / q)


def _binary(first: Piece, second: Piece) -> sympy.Expr:
    whole = _perspective(first, _P, _Q) + _perspective(second, _NOT_P, _NOT_Q)
    forms, symbolic = [whole.subs(_COMPLEMENTS)], whole.has(algebra.Parameter) and not first.linear
    if manageable(whole):
        # The terms that are linear in the masses cancel, or leave a constant.
        parts = sympy.Add.make_args(
            multiplied_out(whole) if symbolic else sympy.expand(whole, log=False, power_exp=False)
        )
        linear, rest = sympy.sift(parts, lambda part: bool(part.is_polynomial(_P, _Q, _NOT_P, _NOT_Q)), binary=True)
        forms.append(sympy.expand(sympy.Add(*linear).subs(_COMPLEMENTS)) + sympy.Add(*rest).subs(_COMPLEMENTS))
        if symbolic:
            return tidy(sympy.cancel(sympy.Add(*linear).subs(_COMPLEMENTS)) + sympy.Add(*rest)).subs(_COMPLEMENTS)
        if whole.has(sympy.log):
            forms.append(_by_logarithms(sympy.Add(*linear), sympy.Add(*rest)))
        if forms[0].is_rational_function(_P, _Q):
            forms.append(_factored(forms[0]))
    return min(reversed(forms), key=size)


def _saturation(derivation: Derivation) -> sympy.Expr | None:
    """d_f(1‖q)."""
    if derivation.at_zero == INFINITY:
        return INFINITY
    above = _above_one(derivation.pieces)
    if len(above) > 1 and not all(piece.linear for piece in above):
        return None
    values = [_perspective(piece, ONE, _Q) + (1 - _Q) * derivation.at_zero for piece in above]
    return _largest([min(tidy(value), _with_split_logarithms(value), key=size) for value in values])


def _by_logarithms(linear: sympy.Expr, rest: sympy.Expr) -> sympy.Expr:
    """Each logarithm once, with its argument and its coefficient factored."""
    grouped = sympy.collect(rest, list(sympy.ordered(rest.atoms(sympy.log))), sympy.factor)
    grouped = grouped.replace(sympy.log, lambda argument: sympy.log(sympy.factor(argument)))
    return (sympy.expand(linear.subs(_COMPLEMENTS)) + grouped).subs(_COMPLEMENTS)


def _with_split_logarithms(expression: sympy.Expr) -> sympy.Expr:
    if not expression.has(sympy.log) or not manageable(expression):
        return expression
    split = sympy.expand(expression.replace(sympy.log, lambda it: sympy.expand_log(sympy.log(sympy.factor(it)))))
    return sympy.collect(split, list(sympy.ordered(split.atoms(sympy.log))), sympy.factor)


def _upper_values(pieces: Sequence[Piece]) -> list[sympy.Expr] | None:
    """Formulas whose least is the tail: a piecewise linear divergence is the largest of its lines."""
    regimes = [(above, below) for above, below in _regimes(pieces) if above.f != 0 or below.f != 0]
    if len(regimes) > 1 and not all(piece.linear for piece in pieces):
        return None
    try:
        values = [_solved(*regime) for regime in regimes]
    except Undecided:
        return None
    return None if None in values else list(dict.fromkeys(values))


def _solved(above: Piece, below: Piece) -> sympy.Expr | None:
    in_step = _Q * above.f.subs(R, 1 + _STEP / _Q) + _NOT_Q * below.f.subs(R, 1 - _STEP / _NOT_Q)
    if not (above.linear and below.linear) and (step := _pure_power(in_step)) is not None:
        return _Q + step
    if in_step.is_rational_function(_STEP) and manageable(in_step):
        from_q = compare(above.low, ONE) <= 0 <= compare(below.high, ONE)
        return _quadratic(in_step.subs(_COMPLEMENTS), from_q)
    return _on_circle(_binary(above, below))


def _pure_power(divergence: sympy.Expr) -> sympy.Expr | None:
    """c·(P − q)ᵏ = I."""
    scale, power = sympy.factor_terms(divergence).as_independent(_STEP, as_Add=False)
    base, exponent = power.as_base_exp()
    if base != _STEP:
        return None
    scale = scale.subs(_COMPLEMENTS)
    if scale.is_Add and not size(_factored(scale)) <= size(scale):
        return _INFO ** (1 / exponent) / scale ** (1 / exponent)
    return (_INFO / _factored(scale)) ** (1 / exponent)


def _quadratic(divergence: sympy.Expr, from_q: bool) -> sympy.Expr | None:
    """N/D = I, for polynomials of degree at most two in the step P − q."""
    top, bottom = (part.as_poly(_STEP) for part in sympy.fraction(sympy.cancel(divergence)))
    if max(top.degree(), bottom.degree()) > 2:
        return None
    a, b, c = (top.nth(power) - _INFO * bottom.nth(power) for power in (2, 1, 0))
    if a == 0:
        return tidy(sympy.cancel(_Q - c / b))
    if bottom.degree() > 0 and not from_q:
        return None
    # The divergence rises with the step, so at the root the quadratic's slope has the sign of D.
    side = algebra.sign(bottom.as_expr().subs({_Q: ONE / 2, _STEP: ZERO}))
    a, b, c = (side * coefficient for coefficient in (a, b, c))
    if _on_unit(a).is_positive or _on_unit(a).is_negative:
        return _Q + sympy.factor_terms((_root_of(b**2 - 4 * a * c) + _factored(-b)) / _factored(2 * a))
    return _Q - 2 * _factored(c) / (_root_of(b**2 - 4 * a * c) + _factored(b)) if from_q else None


def _on_circle(divergence: sympy.Expr) -> sympy.Expr | None:
    """k − a√P − b√(1 − P) = I: a line meets the circle on which (√P, √(1 − P)) lies."""
    cosine, sine = sympy.symbols("cosine sine", positive=True)
    line = divergence.subs({sympy.sqrt(1 - _P): sine}).subs({sympy.sqrt(_P): cosine}).as_poly(cosine, sine)
    if line is None or line.total_degree() != 1 or line.as_expr().has(_P):
        return None
    a, b, k = -line.coeff_monomial(cosine), -line.coeff_monomial(sine), line.coeff_monomial(1)
    if not (_on_unit(a).is_positive and _on_unit(b).is_positive):
        return None
    norm = sympy.sqrt(tidy(a**2 + b**2))
    distance = sympy.expand((k - _INFO) / norm)
    return (distance * a / norm + sympy.sqrt(tidy(1 - distance**2)) * b / norm) ** 2


def _on_unit(expression: sympy.Expr) -> sympy.Expr:
    """With q as 1/(1 + t), so that sympy sees the signs that 0 < q < 1 gives."""
    in_t = expression.subs(_Q, 1 / (1 + _STEP))
    return sympy.factor(sympy.bottom_up(in_t, sympy.together))


def _root_of(discriminant: sympy.Expr) -> sympy.Expr:
    content, primitive = sympy.expand(discriminant).as_content_primitive()
    by_info = sympy.collect(primitive, _INFO, _factored)
    return sympy.sqrt(content) * sympy.sqrt(min(by_info, _factored(primitive), key=size))


def _factored(expression: sympy.Expr) -> sympy.Expr:
    """Factored, with 1 − q in place of q − 1."""
    factored = sympy.factor(expression) if manageable(expression) else expression
    powers = [part.as_base_exp() for part in sympy.Mul.make_args(factored)]
    factors = []
    for base, exponent in powers:
        flip = base in (_Q - 1, _P - 1) and exponent.is_Integer
        factors += [(-base) ** exponent, (-1) ** exponent] if flip else [base**exponent]
    return sympy.Mul(*factors)


def _collected(expression: sympy.Expr) -> sympy.Expr:
    return tidy(expression) if expression.is_rational_function() else expression
