import math
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb
from scipy.optimize import minimize_scalar

import verify
from verify import InputError, enclose, number
from verify.exact import balls
from verify.exact.functions import substitute, variable
from verify.exact.parsing import parse_expression
from verify.generators import budget, convexity, reading

HUBER = "min(abs(r-1),1/2)*(abs(r-1)-min(abs(r-1),1/2)/2)"
NAMED = [*reading.NAMED, "hockey-stick:2", "alpha:1/3", "alpha:3", "alpha:-2"]
TYPED = [
    "(r-1)*log(r)",
    "(r-1)^4",
    HUBER,
    "abs(r-1)^(3/2)",
    "exp(r-1)-r",
    "max(r^2-2,0)",
    "max(r^3+r-3,0)",
    "max(exp(r)-r-3,0)",
    "max((r-1)^2,abs(r-1)/2)",
    "max(-log(r),3*r/2)-3/2+2*abs(r-1)",
    "max(r*log(r+1)-sqrt(r+1),0)",
    "r^r-r",
    "abs(r-1)^pi",
    "sqrt(r^2-2*r+1)",
]


def at(text, **values):
    return substitute(parse_expression(text), {name: number(value) for name, value in values.items()})


def agree(left, right):
    with balls.precision(256):
        return left.exact == right.exact if left.infinite else bool(abs(left.ball() - right.ball()) < 1e-60)


@pytest.mark.parametrize(
    ("spec", "y", "expected"),
    [
        ("kl", "1/3", "exp(1/3)-1"),
        ("kl", "-inf", "-1"),
        ("pearson", "-3", "-1"),
        ("pearson", "2", "3"),
        ("hellinger", "1/2", "1"),
        ("hellinger", "1", "inf"),
        ("reverse-kl", "-3", "-log(4)"),
        ("reverse-kl", "-inf", "-inf"),
        ("neyman", "1", "2"),
        ("neyman", "1.000000000000000000000000000001", "inf"),
        ("total-variation", "-2", "-1/2"),
        ("total-variation", "1/2", "1/2"),
        ("jensen-shannon", "1/4", "-log(2-exp(1/2))/2"),
        ("jensen-shannon", "log(2)/2", "inf"),
        ("triangular", "-5", "-1"),
        ("triangular", "1", "3"),
        ("hockey-stick:3/2", "1", "3/2"),
        ("alpha:3", "4", "26/3"),
        ("alpha:-2", "1/3", "1/2"),
        ("max(r^2-2,0)", "1", "sqrt(2)"),
        ("exp(1/r-1)+r-2", "1", "2-exp(-1)"),
        ("log((exp(r-1)+exp(1-r))/2)", "1", "1+log(2)"),
        ("r*log(r)", "1", "exp(1)-1"),
        ("r-1", "1/2", "inf"),
    ],
)
def test_conjugate_on_each_kind_of_branch(spec, y, expected):
    assert agree(verify.generator(spec).conjugate(at(y)), at(expected))


@pytest.mark.parametrize("spec", NAMED + TYPED)
def test_conjugate_is_the_supremum_in_every_evaluator(spec):
    generator, typed = verify.generator(spec), reading.NAMED.get(spec, spec)
    if ":" not in spec:
        assert all(agree(generator.f(r), at(typed, r=r)) for r in ("1/7", "1", "5/4", "9"))
    for y in (-5, -0.875, -0.25, 0, 0.125, 0.3125):
        found = minimize_scalar(
            lambda r, y=y: generator.floats.f(r) - r * y, bounds=(0, 50), options={"xatol": 1e-12}, method="bounded"
        )
        supremum = pytest.approx(-found.fun, abs=1e-6)
        assert float(enclose(generator.conjugate(y), 20)) == supremum
        assert generator.floats.conjugate(y) == supremum
        assert float(generator.balls.conjugate(arb(y))) == supremum
        if y:
            assert generator.floats.ratio(y) == pytest.approx(found.x, abs=1e-4)
            assert float(enclose(generator.ratio(y), 20)) == pytest.approx(found.x, abs=1e-4)


@pytest.mark.parametrize("spec", NAMED + TYPED)
def test_derivatives_match_difference_quotients(spec):
    generator, step = verify.generator(spec), Fraction(1, 10**30)
    for r in (Fraction(2, 7), Fraction(13, 5)):
        for function, slope in ((generator.f, generator.derivative), (generator.derivative, generator.curvature)):
            quotient = (function(r + step) - function(r - step)) / (2 * step)
            assert abs(quotient - slope(r)) < "1e-50"
        assert agree(generator.psi(r), generator.f(r) - r * generator.derivative(r))
    floats, y = generator.floats, np.array([-0.2, 0.1])
    assert floats.ratio(y) == pytest.approx((floats.conjugate(y + 1e-6) - floats.conjugate(y - 1e-6)) / 2e-6, abs=1e-6)


def test_a_kink_has_an_interval_of_slopes():
    variation, hockey = verify.generator("total-variation"), verify.generator("hockey-stick:2")
    assert [variation.derivative(1, side).exact for side in ("left", None, "right")] == [-0.5, 0, 0.5]
    assert [hockey.psi(2, side).exact for side in ("left", None, "right")] == [0, 0, -2]
    assert (hockey.smooth, hockey.piecewise_linear, hockey.kinks[0].exact) == (False, True, 2)
    assert (verify.generator(HUBER).smooth, verify.generator(HUBER).strictly_convex) == (True, False)


def test_values_at_the_ends():
    kl, neyman = verify.generator("kl"), verify.generator("neyman")
    assert (kl.f(0).exact, kl.derivative(0).exact, kl.psi(0).exact) == (1, -math.inf, 1)
    assert (neyman.at_zero.exact, neyman.slope_at_infinity.exact) == (math.inf, 1)
    with pytest.raises(InputError, match="r ≥ 0"):
        kl.f(-1)


@pytest.mark.parametrize("spec", ["kl", "neyman", "total-variation", HUBER])
def test_a_term_with_variables_takes_the_same_branches(spec):
    generator = verify.generator(spec)
    for method, points in ((generator.f, "0 1/2 1 3"), (generator.psi, "0 1 3"), (generator.conjugate, "-9 1/2 1 2")):
        for point in points.split():
            assert agree(substitute(method(variable("x")), {"x": number(point)}), method(point))


@pytest.mark.parametrize("spec", ["kl", "hellinger", "total-variation", "abs(r-1)^(3/2)", "r^r-r"])
def test_wide_balls_hold_every_value(spec):
    generator = verify.generator(spec)
    for centre, radius in ((0, 0.25), (1, 0.25), (2, 1.5)):
        enclosure = generator.balls.f(arb(centre, radius))
        assert enclosure.is_finite()
        assert all(
            enclosure.overlaps(generator.f(r).ball()) for r in (max(centre - radius, 0), centre, centre + radius)
        )
    enclosure = generator.balls.conjugate(arb(-0.5, 0.75))
    assert enclosure.is_finite()
    assert all(enclosure.overlaps(generator.conjugate(y).ball()) for y in (-1.25, -0.5, 0, 0.25))
    assert not verify.generator("neyman").balls.conjugate(arb(1, 1e-20)).is_finite()


@pytest.mark.parametrize("spec", ["jensen-shannon", "alpha:1/3", "alpha:-2", "hellinger", "triangular"])
def test_the_float_conjugate_keeps_its_digits_up_to_its_edge(spec):
    generator = verify.generator(spec)
    edge = generator.floats.slope_at_infinity
    points = np.array([edge - 1e-3, edge - 1e-8, edge - 1e-13, np.nextafter(edge, 0), edge, np.nextafter(edge, 9)])
    exact = [float(enclose(generator.conjugate(Fraction(y)), 20)) for y in points]
    assert generator.floats.conjugate(points) == pytest.approx(exact, rel=1e-12)


def test_lambert_w_does_not_overflow_in_floats():
    jeffreys = verify.generator("(r-1)*log(r)")
    for y in (-5000, 600):
        assert jeffreys.floats.conjugate(y) == pytest.approx(float(enclose(jeffreys.conjugate(y))), rel=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        "min(r-1, 1)",
        "min((r-1)^2, abs(r-1))",
        "-r*log(r)",
        "log(r)^2",
        "abs(log(r))",
        "(r-1)^3",
        "sqrt(abs(r-1))",
        "min(r^2-1, 1)",
        "(r-1)^2 - 1e-30*(abs(r-3) - 2)",
        "(r-1)^2 - 1e-40*(r-1)^4",
        "(r-1)^2 + (exp(-1000*(r-1)^2) - 1)/100",
    ],
)
def test_a_concave_stretch_is_refused_with_a_chord(text):
    with pytest.raises(InputError, match="not convex") as refusal:
        verify.generator(text)
    middle, left, right = (part.split(")")[0] for part in str(refusal.value).split("witness")[1].split("f(")[1:])
    assert Fraction(left) + Fraction(right) == 2 * Fraction(middle)
    assert 2 * at(text, r=middle) > at(text, r=left) + at(text, r=right)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(r-1)^3/(r-1)", "undefined at r = 1"),
        ("(r-1)^2 + 0*log(r-2)", "undefined at r = 2"),
        ("(r-1)^2 + 0/(r^2-2)", r"undefined at r = sqrt\(2\)"),
        ("1/(r-2)^2 - 1", "undefined at r = 2"),
        ("1/abs(r-2) - 1", "undefined at r = 2"),
        ("sqrt(r-2)^4 - 1", "root of a negative"),
        ("r^2", r"f\(1\) must be 0, but it is 1"),
        ("x^2 - r", "only variable may be r"),
        ("helinger", "did you mean hellinger"),
        ("kl:2", "takes no parameter"),
        ("alpha", "needs a value"),
        ("alpha:1", "other than 0 and 1"),
        ("hockey-stick:1/2", "γ ≥ 1"),
        ("alpha:5000", "at most 1,000"),
        ("(((2*r)^999)^999)^999", "degree of at most"),
        ("hockey-stick:1e9000", "at most 1,000 digits"),
        ("max(r, inf)", "finite"),
        ("__import__('os')", "not allowed"),
        ("", "empty"),
    ],
)
def test_bad_generators_name_their_fault(text, message):
    with pytest.raises(InputError, match=message):
        verify.generator(text)


@pytest.mark.parametrize(("text", "name"), [("r*log(r)", "kl"), ("-log(r)", "reverse-kl"), ("r^2-1", "pearson")])
def test_a_slope_at_one_is_removed_and_noted(text, name):
    generator = verify.generator(text)
    assert agree(generator.f(3), verify.generator(name).f(3))
    assert "canonical form" in generator.notes[0]


def test_undecided_convexity_is_told_in_every_result(monkeypatch, cli):
    def undecided(_):
        raise verify.Undecided

    monkeypatch.setattr(convexity, "_prover_agrees", lambda _: False)
    monkeypatch.setattr(convexity, "_concave_point", undecided)
    text = "(r-1)^2*7"
    assert verify.generator(text).assumed_convex
    with pytest.warns(UserWarning, match="convexity is assumed"):
        verify.tail_fast(text, 0.5, 0.1)
    for command, *options in (
        ["derive"],
        ["tail", "--q", "1/2", "--info", "1"],
        ["divergence", "--p", "1", "--q", "1"],
    ):
        assert "convexity is assumed" in cli(command, text, *options).out
        assert cli(command, text, *options, "--json").json["convexity"] == "assumed"
    with pytest.raises(InputError, match="not convex"):
        verify.generator("(r-1)^3*7")


def test_a_derivation_that_takes_too_long_is_undecided(monkeypatch):
    monkeypatch.setattr(budget, "MAX_SECONDS", 0.001)
    with pytest.raises(verify.Undecided, match="not finished"):
        verify.generator("(r-1)^2*exp(r)/(1+r^3) + r*log(r)")


def test_names_are_canonical_and_generators_pickle():
    generator = verify.generator(" Hockey_Stick:1.50")
    assert repr(generator) == "hockey-stick:3/2"
    assert pickle.loads(pickle.dumps(generator)) is generator
    assert r"f^*(y) = e^{y} - 1" in verify.generator("KL")._repr_latex_()


def test_a_root_with_no_closed_form_has_all_its_digits():
    with mpmath.workdps(320):
        ratio = mpmath.findroot(lambda r: r**r * (mpmath.log(r) + 1) - 3, 1.5)
        assert 3 * ratio - ratio**ratio in enclose(verify.generator("r^r-r").conjugate(2), 250)
