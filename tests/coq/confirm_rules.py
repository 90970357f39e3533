"""Coq accepts each law, and what each rule accepts; and it rejects the steps that the kernel must reject."""

import contextlib
import functools
from fractions import Fraction
from types import SimpleNamespace

import pytest
from kernel.drawing import ELEMENTARY, PIECEWISE, TOTAL, Draw
from kernel.test_rules import STEPS, algebra, assumed, evaluate

from verify.kernel.evaluation import decided
from verify.kernel.guards import Rejected
from verify.kernel.laws import LAWS
from verify.kernel.syntax import (
    FALSE,
    ONE,
    PI,
    TRUE,
    ZERO,
    eq,
    for_each,
    forall,
    function,
    integer,
    le,
    lt,
    make,
    ne,
    negation,
    number,
    substituted,
    total,
    var,
)
from verify.kernel.theorem import RULES, Theorem
from verify.notation.coq import computations
from verify.notation.coq.replay import Proofs
from verify.notation.coq.script import Script

x, y, k = map(var, "xyk")
HEADING = "From Hedgeproof Require Import Replay."


def drawn(rule, draw_arguments, times):
    for serial in range(times):
        with contextlib.suppress(Rejected):
            yield Theorem(rule, *draw_arguments(rule, Draw(f"coq {serial}")))


def closed_comparison(rule, draw):
    """A term between two numbers that are very near to it, so that a loose enclosure does not pass."""
    term = substituted(draw.term(3, ELEMENTARY, ("x",)), {("x", 0): number(Fraction(draw.randint(-9, 40), 7))})
    low, high = Fraction(-1000), Fraction(1000)
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (middle, high) if decided(le(middle, term), 64) else (low, middle)
    return make("and", le(low, term), lt(term, high)), 64, (), ()


def near(term, value, digits):
    return make("and", lt(Fraction(value), term), lt(term, Fraction(value) + Fraction(1, 10**digits)))


def unusual_steps():
    root, wide = x ** Fraction(1, 2), make("add", *(var(f"v{index}") for index in range(120)))
    yield algebra(eq(make("add", x, y, k), make("add", x, k, y)), rewrites=[eq(x + y, 1)])
    yield algebra(eq(x, 2), rewrites=[eq(x, 1), eq(x, 2)])
    yield algebra(eq(y / x, y * k), rewrites=[eq(1 / x, k)])
    yield algebra(eq(root**5, x**2 * root), powers=[eq(root**2, x)])
    yield algebra(eq(1 / (1 - x) + 1 / (x - 1), 0), facts=[ne(1 - x, 0), ne(x - 1, 0)])
    yield algebra(le(0, wide**2), wide**2)
    yield algebra(FALSE, ONE + (y - x), [le(x, y)], [eq(y, x - 1)])
    yield algebra(lt(0, 10**400 * x), 10**400 * x, [lt(0, x)])
    yield evaluate(near(make("lambertw", 1), "0.56714329040978387299996866221035554", 35), bits=160)
    yield evaluate(near(PI, "3.14159265358979323846264338327950288", 35), bits=160)
    yield evaluate(near(make("sin", 10**6), "-0.349993502171293", 15), bits=100)
    yield evaluate(eq(number(Fraction(8, 27)) ** Fraction(-2, 3), Fraction(9, 4)))
    yield evaluate(eq(make("factorial", 400) / make("factorial", 399), 400))
    yield evaluate(eq(total(k, 1, 300, 1 / (k * (k + 1))), Fraction(300, 301)))
    yield evaluate(eq(total(k, 1, 3, make("if", le(k, 3), k, var("p", k))), 6))
    yield evaluate(make("and", eq(make("floor", make("exp", 3)), 20), negation(integer(PI))))
    yield evaluate(make("or", forall(x, lt(x, y)), for_each(k, 1, 4, lt(make("log", k), make("log", 5)))))
    yield evaluate(make("and", le(0, x**y), le(x**y, 1)), [le(0, x), le(1, y)], [le(x, 1), le(y, 2)])
    yield evaluate(make("and", le(1, make("exp", x)), le(0, make("log", 1 + x))), [le(0, x)], [le(x, 1)])
    for test in (TRUE, FALSE, negation(negation(lt(x, y))), make("or", lt(x, 0), lt(y, 0), lt(1, make("log", x)))):
        yield Theorem("derivative", function(x, make("if", test, make("log", x), make("floor", x))), y)
    yield Theorem("derivative", function(x, make("slope", function(k, var("f", k)), x**2)), y)
    yield Theorem("whole", make("if", lt(x, y), x**2, -make("max", x, 3)) * 2 * x, assumed(integer(x)))
    deep = functools.reduce(lambda inner, _: 1 + inner / 2, range(97), x)
    yield algebra(eq(deep, 2 + (x - 2) / 2**97))
    yield evaluate(lt(deep, 2), [le(0, x)], [le(x, 1)], bits=128)
    yield Theorem("derivative", function(x, deep), y)
    chain = Theorem("assume", lt(x, y))
    for bound in range(300):
        chain = Theorem("part", Theorem("both", (chain, evaluate(le(0, bound)))), 0)
        chain = Theorem("generalize", "k", 0, chain) if bound % 5 == 0 else chain
    yield chain


SAMPLES = {
    "law": lambda: [Theorem("law", name) for name in LAWS],
    "logic": lambda: [it for rule, (draw, times) in STEPS.items() if times < 100 for it in drawn(rule, draw, 25)],
    "induction": lambda: drawn("induction", lambda _, draw: (forall(x, draw.formula(1, PIECEWISE)), draw.term(0)), 10),
    "algebra": lambda: drawn("algebra", STEPS["algebra"][0], 500),
    "derivative": lambda: drawn("derivative", lambda _, draw: (function(x, draw.term(2, TOTAL, "xxy")), y), 150),
    "boxes": lambda: drawn("evaluate", STEPS["evaluate"][0], 400),
    "numbers": lambda: drawn("evaluate", closed_comparison, 100),
    "unusual": unusual_steps,
}


def test_the_samples_hold_every_rule():
    assert {step.rule for sample in SAMPLES.values() for step in sample()} == set(RULES) - {"oracle"}


@pytest.mark.parametrize("name", SAMPLES)
def test_coq_accepts_what_the_kernel_accepts(name, folder, build):
    theorems, proofs, script = list(SAMPLES[name]()), Proofs(), Script()
    proofs.add(*theorems)
    proofs.replay(script, theorems)
    (folder / "Steps.v").write_text("\n".join([HEADING, *script.sentences]))
    made = build("Steps.vo")
    assert made.returncode == 0, made.stdout
    assert len(theorems) >= 10


def test_the_checkers_turn_down_wrong_steps(folder, build):
    def wrong_algebra(goal, form=ZERO, facts=(), powers=()):
        return computations.algebra, (goal, form, assumed(*facts), (), assumed(*powers)), len(facts) + len(powers)

    def wrong_evaluation(goal, lower=(), upper=()):
        return computations.evaluate, (goal, 64, assumed(*lower), assumed(*upper)), 2 * len(lower)

    wrong = [
        wrong_algebra(eq(x / x, 1)),
        wrong_algebra(le(0, x), x),
        wrong_algebra(lt(0, x**2), x**2),
        wrong_algebra(le(1, 0), ONE),
        wrong_algebra(eq(x, y), powers=[eq(x**2, y**2)]),
        wrong_evaluation(lt(make("exp", 1), Fraction("2.718281828459045"))),
        wrong_evaluation(lt(x, 0), [le(-1, x)], [le(x, 0)]),
        wrong_evaluation(eq(number(-8) ** Fraction(1, 3), -2)),
    ]
    script = Script()
    for write, arguments, premises in wrong:
        write(script, SimpleNamespace(arguments=arguments), ["_"] * premises)
    sentences = [it.replace("Qed.", "Fail Qed. Abort.") for it in script.sentences]
    assert sum("Fail Qed" in it for it in sentences) == len(wrong)
    (folder / "Steps.v").write_text("\n".join([HEADING, *sentences]))
    made = build("Steps.vo")
    assert made.returncode == 0, made.stdout
