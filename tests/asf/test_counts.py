import itertools
import math
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import fmpz_poly
from gmpy2 import mpz
from hypothesis import given
from hypothesis import strategies as st

from verify import InputError, enclose
from verify.asf import Satisfactions, counts, entropy_fast


def power(size, levels, length):
    base = fmpz_poly([int(level in levels) for level in range(max(levels) + 1)])
    series = base.pow_trunc(size, length)
    return [int(series[total]) for total in range(length)]


@given(st.integers(1, 4), st.sets(st.integers(0, 7), min_size=1, max_size=4), st.sampled_from([1, Fraction(2, 3)]))
def test_any_levels_against_brute_force(size, steps, scale):
    levels = sorted(step * scale for step in steps)
    everything = list(itertools.product(levels, repeat=size))
    for total in (index * scale for index in range(size * max(steps) + 2)):
        space, vectors = Satisfactions(size, total, levels=levels), [s for s in everything if sum(s) == total]
        assert space.count == len(vectors)
        assert list(space) == vectors
        assert all(s in space for s in vectors)
        if vectors:
            law = {v: Fraction(ways, len(vectors)) for v, ways in Counter(s[0] for s in vectors).items()}
            assert space.law() == law
            assert (space.highest, space.level_count) == (max(law), len(law))
            for u in (-1, *levels, levels[-1] - Fraction(1, 7), 99):
                assert space.tail(u).exact == sum(mass for v, mass in law.items() if v >= u)


@pytest.mark.parametrize(("size", "cap"), [(1, 5), (2, 9), (7, 1), (9, 3), (40, 2), (60, 7), (12, 30)])
def test_every_route_against_the_polynomial_power(size, cap):
    expected = power(size, range(cap + 1), size * cap + 1)
    totals = range(len(expected))
    assert [counts.count_vectors(size, total, range(cap + 1)) for total in totals] == expected
    assert counts.count_each(size, totals, range(cap + 1)) == expected
    assert [counts._inclusion_exclusion(size, total, cap, size - 1) for total in totals] == expected
    assert list(itertools.islice(counts._three_term_recurrence(size, cap, cap + 2), len(totals))) == expected
    assert list(itertools.islice(counts._miller_recurrence(size, range(cap + 1)), len(totals))) == expected
    assert [counts.count_at_most(size, total, cap) for total in totals] == list(itertools.accumulate(expected))
    others = [*power(size - 1, range(cap + 1), len(totals))]
    for total in totals[:: max(1, size // 4)]:
        ways = sum(others[total - v] for v in range(1, min(cap, total) + 1))
        assert Satisfactions(size, total, cap=cap).tail(1).exact == Fraction(ways, expected[total])


@pytest.mark.parametrize(("size", "levels"), [(500, (0, 1, 4, 5)), (6, (0, *range(2, 60), 300))])
def test_both_routes_with_gaps(size, levels):
    expected = power(size, levels, 701)[700]
    assert Satisfactions(size, 700, levels=levels).count == expected
    assert next(itertools.islice(counts._miller_recurrence(size, levels), 700, None)) == expected


def test_a_large_count_against_a_second_formula(cli):
    expected = next(itertools.islice(counts._miller_recurrence(10**6, range(8)), 10**4, None))
    found = cli("asf", "count", "--size", "1e6", "--total", 10**4, "--cap", 7, "--json").json
    assert found["count"] == str(expected)
    assert expected.bit_length() == 80_930
    with mpmath.workdps(70):
        assert (
            mpmath.mpf(found["entropy"]["lower"])
            <= mpmath.log(int(expected), 2)
            <= mpmath.mpf(found["entropy"]["upper"])
        )
    assert str(expected) in cli("asf", "count", "--size", "1e6", "--total", 10**4, "--cap", 7).out


def test_huge_arguments_with_short_answers():
    assert Satisfactions(10**100, 3, cap=2).count == math.comb(10**100 + 2, 3) - 10**100
    assert Satisfactions(3, 3 * 10**50, cap=2 * 10**50).count == 3 * 10**100 + 3 * 10**50 + 1
    assert Satisfactions(10**30, 7 * 10**30 - 1, cap=7).count == 10**30
    assert Satisfactions(10**30, 10**30 - 2, cap=1).tail(1).exact == 1 - Fraction(2, 10**30)
    assert Satisfactions(2, 10**9 + 2, levels=[1, 10**9 + 1]).count == 2


def test_fixed_width_integers_do_not_wrap():
    assert Satisfactions(np.int64(30), np.int64(105), cap=np.int64(7)).count == 39148801498253983505407152


def test_satisfactions_are_not_steps(cli):
    found = cli("asf", "count", "--size", 240000, "--total", 1, "--step", "1/3", "--cap", "2/3", "--json").json
    assert mpz(found["count"]) == math.comb(240000, 3) + 2 * math.comb(240000, 2)
    assert Satisfactions(3, 0.3, 0.1).count == 10


def test_entropy_units_and_edges(cli):
    assert Satisfactions(8, 1).entropy().exact == 3
    assert Satisfactions(8, 1).entropy("nats", 20).text() == "2.0794415416798359283"
    assert Satisfactions(8, 0).entropy().exact == 0
    empty = cli("asf", "count", "--size", 2, "--total", 5, "--cap", 2, "--json").json
    assert (empty["count"], empty["entropy"]) == ("0", None)
    between = cli("asf", "count", "--size", 3, "--total", 2, "--cap", 1.5, "--json").json
    assert between["count"] == "3"
    assert "top level is 1" in between["notes"][0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--size 3 --total 1 --step 0.3", "not a multiple"),
        ("--size 0 --total 1", "size"),
        ("--size 2.5 --total 1", "size"),
        ("--size x --total 1", "size"),
        ("--size 3 --total -1", "total"),
        ("--size 3 --total inf", "total"),
        ("--size 3 --total 1 --step 0", "step"),
        ("--size 3 --total 1 --cap -1", "cap"),
        ("--size 3 --total 1 --unit bytes", "unit"),
        ("--size 1e12 --total 1e12", "limit"),
        ("--size 1e12 --total 1e9 --cap 1", "limit"),
        ("--size 1e9 --total 1e9 --cap 7", "limit"),
        ("--size 1e9999 --total 1e9999 --cap 7", "limit"),
        ("--size 1e9999 --total 1e5", "limit"),
        ("--size 1e6 --total 1 --step 1e-9999", "limit"),
    ],
)
def test_bad_or_oversized_input(cli, options, cause):
    run = cli("asf", "count", *options.split())
    assert run.code == 2
    assert cause in run.err


def test_oversized_levels_and_listing_are_refused():
    with pytest.raises(InputError, match="limit"):
        Satisfactions(10**6, 10**9, levels=[0, 1, 10**6]).count  # noqa: B018
    with pytest.raises(InputError, match="too large to list"):
        list(Satisfactions(100, 100))


def test_a_count_does_not_load_sympy():
    program = (
        "import sys; from verify.cli.app import app; app(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    arguments = [sys.executable, "-c", program, "asf", "count", "--size", "30", "--total", "105", "--cap", "7"]
    loaded = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout.split()
    assert "verify.asf.counts" in loaded
    assert not {"sympy", "scipy", "matplotlib"} & set(loaded)


@pytest.mark.parametrize("size", [30, 1000, 10**6])
@pytest.mark.parametrize("cap", [1, 2, 7, 1000])
def test_the_estimate_cross_checks_the_entropy(size, cap):
    middle = size * cap // 2
    totals = [total for total in (0, 1, 20, 300, 3000, middle, middle - 7, middle + 9) if total <= 16_000]
    for total, estimate in zip(totals, entropy_fast(size, totals, cap, "nats"), strict=True):
        exact = Satisfactions(size, total, cap=cap).entropy("nats")
        if exact is None:
            assert estimate == -np.inf
        else:
            scale = max(1, min(size, total, size * cap - total))
            assert estimate == pytest.approx(float(exact), rel=1e-9, abs=0.1 / scale**2 if total > cap > 1 else 1e-12)


def test_the_estimate_broadcasts_and_refuses():
    assert entropy_fast([[4], [8]], [1, 0]) == pytest.approx(np.array([[2, 0], [3, 0]]))
    assert entropy_fast(30, 105, 7) == pytest.approx(85.01717, abs=1e-4)
    for arguments in [(0, 1), (3, -1), (3, 1.5), (3, np.nan), (np.inf, 1), (3, 1, -1)]:
        with pytest.raises(InputError):
            entropy_fast(*arguments)


def test_a_long_ratio_is_enclosed():
    space = Satisfactions(10**5, 9000, cap=3)
    ways = sum(counts.count_vectors(10**5 - 1, 9000 - v, range(4)) for v in (2, 3))
    assert space.tail(2).exact is None
    assert Fraction(ways, space.count) in enclose(space.tail(2), 80)
