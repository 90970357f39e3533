"""Whatever a rule accepts is true in random models, and each near miss is rejected."""

import copy
from fractions import Fraction

import pytest
from kernel.drawing import ELEMENTARY, NAMES, PIECEWISE, RATIONAL, TOTAL, VALUES, tally
from kernel.model import Total

from verify.kernel.guards import Rejected, limited
from verify.kernel.syntax import (
    FALSE,
    INF,
    ONE,
    TRUE,
    ZERO,
    Node,
    applied,
    eq,
    forall,
    function,
    implies,
    integer,
    le,
    lt,
    make,
    ne,
    negation,
    number,
    substituted,
    var,
)
from verify.kernel.theorem import RULES, Theorem, steps

x, y, z = map(var, "xyz")


def assume(formula):
    return Theorem("assume", formula)


def assumed(*formulas):
    return tuple(map(assume, formulas))


def algebra(goal, form=ZERO, facts=(), rewrites=(), powers=()):
    return Theorem("algebra", goal, form, assumed(*facts), assumed(*rewrites), assumed(*powers))


def evaluate(goal, lower=(), upper=(), bits=64):
    return Theorem("evaluate", goal, bits, assumed(*lower), assumed(*upper))


def logical_step(rule, draw):
    """Arguments that mostly fit, with formulas from so few that they often coincide."""
    p, q, r = formulas = [draw.formula(1, PIECEWISE) for _ in range(3)]

    def near(formula):
        return draw.choice([formula, formula, *formulas])

    def proof(formula):
        """From the formula itself, or from an implication and its premise."""
        return draw.choice([assume(formula), Theorem("apply", assume(implies(r, formula)), assume(r))])

    old, new = draw.term(0), draw.term(1, PIECEWISE)
    return {
        "assume": lambda: (p,),
        "discharge": lambda: (near(p), proof(p)),
        "apply": lambda: (proof(implies(p, q)), proof(near(p))),
        "generalize": lambda: (draw.choice(NAMES), 0, draw.choice([proof(p), Theorem("excluded_middle", p)])),
        "instance": lambda: (assume(forall(x, p)), (draw.term(0),)),
        "both": lambda: ((proof(p), proof(q)),),
        "part": lambda: (proof(make(draw.choice(["and", "and", "or"]), p, q)), draw.randint(-1, 2)),
        "either": lambda: (make(draw.choice(["and", "or", "or"]), p, q), proof(near(p))),
        "cases": lambda: (q, proof(make("or", r, q)), (proof(near(q)), proof(near(q)))),
        "excluded_middle": lambda: (p,),
        "rewrite": lambda: (forall(x, p), assume(eq(old, new)), proof(near(applied(forall(x, p), old)))),
        "branch": lambda: (make("if", p, old, new), proof(near(draw.choice([p, negation(p)])))),
        "whole": lambda: (draw.term(2, (*PIECEWISE, "pow")), assumed(integer(x), near(integer(y)))),
        "lemma": lambda: ("name", proof(p)),
    }[rule]()


def algebra_step(rule, draw):
    ops = (*RATIONAL, *RATIONAL, "abs", "exp", "pow", "factorial")
    a, b, c = (draw.term(depth, ops) for depth in (2, 1, 1))
    facts = [draw.choice([lt(0, it), le(0, it), le(it, 0), ne(it, 0), negation(le(it, 0))]) for it in (b, c, x, y)]
    facts = draw.sample(facts, draw.randint(0, 3))
    # Pairs that are equal, or would be but for a division by zero or a missing equation.
    left, right, rewrites, powers = draw.choice(
        [
            (a, a, [], []),
            (a, a * b / b, [], []),
            (a / b + 1 / c, (a * c + b) / (b * c), [], []),
            (a * b**-2 * b**3, b * a, [], []),
            ((a + b) ** 2, a**2 + 2 * a * b + b**2, [], []),
            (1 / (b / c), c / b, [], []),
            (a, substituted(a, {("x", 0): y}), [eq(x, y)], []),
            (x**5 * a, x * y**2 * a, [], [eq(x**2, y)]),
            (x**2 * c, y, [], [eq(x**2, y / c)]),
        ]
    )
    form = draw.choice([ZERO, b, b * c, b / c, b + c**2, -b, draw.term(2, ops)])
    goal = make(draw.choice(["le", "lt", "eq"]), left, right + form)
    goal = draw.choice([goal, goal, goal, negation(goal)])
    facts += [make(draw.choice(["le", "lt"]), 0, form)] * (form is not ZERO and draw.random() < 0.3)
    if draw.random() < 0.1:
        goal, form = FALSE, b + (y - x)
    return goal, form, assumed(*facts), assumed(*rewrites), assumed(*powers)


def derivative_step(rule, draw):
    return function(x, draw.term(draw.randint(1, 3), TOTAL, ("x", "x", "k#0"))), draw.term(0)


def evaluate_step(rule, draw):
    bounded, (low, high) = [x, y, x * y][: draw.randint(2, 3)], sorted(draw.sample(VALUES, 3))[::2]
    lower, upper = assumed(*(le(low, it) for it in bounded)), assumed(*(le(it, high) for it in bounded))
    return draw.formula(1, ELEMENTARY, ("x", "y")), 30, lower, upper


LOGICAL = "assume discharge apply generalize instance both part either cases excluded_middle rewrite branch whole lemma"
STEPS = dict.fromkeys(LOGICAL.split(), (logical_step, 80)) | {
    "algebra": (algebra_step, 450),
    "derivative": (derivative_step, 300),
    "evaluate": (evaluate_step, 200),
}
MODELS = {"derivative": 2, "generalize": 2, "instance": 2, "evaluate": 20}


def test_every_rule_has_a_test():
    assert set(RULES) == {*STEPS, "induction", "law", "oracle"}


@pytest.mark.parametrize("rule", STEPS)
def test_what_a_rule_accepts_is_true(rule):
    draw_step, times = STEPS[rule]

    def trial(draw):
        try:
            theorem = Theorem(rule, *draw_step(rule, draw))
        except Rejected:
            return False
        models = (Total(draw.symbols()) for _ in range(MODELS.get(rule, 8)))
        hypotheses = sorted(theorem.hypotheses, key=repr)
        met = [model for model in models if all(map(model, hypotheses))]
        assert all(model(theorem.conclusion) for model in met), theorem.arguments
        return met and (rule != "derivative" or any(model(theorem.conclusion.args[0]) for model in met))

    assert tally(trial, times) >= times // 10


def test_induction_is_true():
    def trial(draw):
        theorem = Theorem("induction", forall(x, draw.formula(1, PIECEWISE)), draw.term(0))
        model, (whole, rest) = Total(draw.symbols()), theorem.conclusion.args
        assert model(theorem.conclusion)
        return model(whole) and model(rest.args[0]) and model(rest.args[1].args[0])

    assert tally(trial, 200) > 20


def test_an_oracle_is_named_by_all_that_rests_on_it():
    guess = Theorem("oracle", "z3", FALSE, assumed(lt(x, 0)))
    theorem = Theorem("lemma", "name", Theorem("cases", le(1, 0), guess, ()))
    assert (theorem.trusts, theorem.hypotheses) == ({"z3"}, {lt(x, 0)})
    assert assume(FALSE).trusts == set()


def test_a_theorem_cannot_be_changed_or_copied():
    with pytest.raises(AttributeError):
        assume(FALSE).hypotheses = frozenset()
    with pytest.raises(TypeError):
        copy.copy(assume(FALSE))


def test_steps_come_once_and_after_their_premises():
    chain = [assume(TRUE)]
    for _ in range(1500):
        chain.append(Theorem("part", Theorem("both", (chain[-1], chain[-1])), 0))
    assert list(steps(chain[-1]))[::2] == chain


def test_a_common_factor_is_left_in_where_the_quotient_would_fill_the_memory():
    top, bottom = (x**1000 - 1) * (y**1000 - 1) * (z**1000 - 1), (x - 1) * (y - 1) * (z - 1)
    goal = eq(top / bottom * bottom, top)
    assert algebra(goal, facts=[ne(bottom, 0)]).conclusion is goal


P, Q = lt(x, 0), lt(y, 0)
WIDE = make("add", *(var(f"v{k}") for k in range(3000)))
NEAR_MISSES = {
    "an unknown rule": lambda: Theorem("believe", P),
    "a term as a formula": lambda: assume(x),
    "a written formula": lambda: assume(lt(x, INF)),
    "a loose index": lambda: assume(lt(Node("bound", (), 0), 0)),
    "a list that could change": lambda: Theorem("both", [assume(P)]),
    "another premise": lambda: Theorem("apply", assume(implies(P, Q)), assume(Q)),
    "generalizing what is assumed": lambda: Theorem("generalize", "x", 0, assume(P)),
    "generalizing an assumed function": lambda: Theorem("generalize", "f", 1, assume(lt(var("f", x), 0))),
    "a part of an alternative": lambda: Theorem("part", assume(make("or", P, Q)), 0),
    "a part past the end": lambda: Theorem("part", assume(make("and", P, Q)), 2),
    "another alternative": lambda: Theorem("either", make("or", P, FALSE), assume(Q)),
    "a case left out": lambda: Theorem("cases", P, assume(make("or", P, Q)), assumed(P)),
    "rewriting another theorem": lambda: Theorem("rewrite", forall(x, P), assume(eq(x, x)), assume(Q)),
    "another condition": lambda: Theorem("branch", make("if", P, 1, 2), assume(Q)),
    "a half": lambda: Theorem("whole", x * Fraction(1, 2), assumed(integer(x))),
    "an inverse": lambda: Theorem("whole", x**-1, assumed(integer(x))),
    "an unknown law": lambda: Theorem("law", "riemann"),
    "a form of unknown sign": lambda: algebra(le(0, x), x),
    "a square as positive": lambda: algebra(lt(0, x**2), x**2),
    "another form": lambda: algebra(le(1, 0), ONE),
    "x/x": lambda: algebra(eq(x / x, 1)),
    "an inequality as an equation": lambda: algebra(eq(x, y), rewrites=[le(x, y)]),
    "a goal that compares nothing": lambda: algebra(make("or", P, Q)),
    "rewrites in a circle": lambda: algebra(eq(x, 0), rewrites=[eq(x, y + 1), eq(y, x)]),
    "a zero divisor": lambda: algebra(eq(1 / (x - x), 1 / (x - x)), facts=[ne(x - x, 0)]),
    "a power of no atom": lambda: algebra(eq(x, 0), powers=[eq((x + 1) ** 2, 0)]),
    "a zeroth power": lambda: algebra(eq(x, 0), powers=[eq(x**0, 0)]),
    "a power that needs itself": lambda: algebra(eq(x**2, x), powers=[eq(x**2, x)]),
    "too many atoms": lambda: algebra(eq(wider := make("add", *(var(f"v{k}") for k in range(5001))), wider)),
    "too high a degree": lambda: algebra(eq((x**1000) ** 11, (x**1000) ** 11)),
    "a product that would fill the memory": lambda: algebra(eq(WIDE * WIDE, 0)),
    "a false goal": lambda: evaluate(lt(1, 0)),
    "an undecided goal": lambda: evaluate(P, [le(-1, x)], [le(x, 0)]),
    "one bound": lambda: evaluate(TRUE, [le(0, x)]),
    "bounds of two terms": lambda: evaluate(le(x, 1), [le(0, x)], [le(y, 1)]),
    "one bit": lambda: evaluate(TRUE, bits=1),
    "a billion bits": lambda: evaluate(TRUE, bits=10**9),
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_is_rejected(name):
    with pytest.raises(Rejected):
        NEAR_MISSES[name]()


def test_a_power_counts_as_the_work_of_multiplying_it_out():
    power = (x + y + z + number(1)) ** 20
    assert algebra(eq(power, power))
    with pytest.raises(Rejected), limited(10_000):
        algebra(eq(power, power))
