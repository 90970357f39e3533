"""Proofs over means of any size accept what holds at every size, and nothing that holds only at small ones."""

import operator
from functools import partial

import pytest
from claims.cellwise import MATRICES, POSITIVE_CHANNELS
from hypothesis import strategies as st

from verify import check, claim, generator, number, sampled, total
from verify.claims.evenness import treats_cells_alike
from verify.claims.formal import on_symbols
from verify.errors import Undecided
from verify.prover.settling import settle

PEARSON = generator("pearson")


def verdict(function, where=None):
    """The prover's word alone, with none of the claim's own examples to warn it."""
    try:
        formal = on_symbols(claim(channel=POSITIVE_CHANNELS, c=MATRICES, where=where)(function), {})
    except Undecided:
        return "undecided"
    found = settle(formal.statement, effort=5000).verdict if treats_cells_alike(formal) else None
    return "proved" if found and found.proof else "undecided"


class Pairs:
    def of(self, first, second):
        return zip(first, second, strict=True)


def squares(c):
    for row in c:
        for x in row:
            square = x * x
            yield square >= 0


def mean(channel, function, c):
    return channel.product_mean(function, c)


@pytest.mark.parametrize(
    "function",
    [
        lambda channel, c: mean(channel, lambda r, x: 3 * r - 1, c) == 2,
        lambda channel, c: mean(channel, lambda r, x: 2 * r * x, c) <= mean(channel, lambda r, x: r * r + x * x, c),
        lambda channel, c: channel.joint_mean(c) == mean(channel, lambda r, x: x * (r - 1) + x, c),
        lambda channel, c: [
            x * r * x >= 0 for a, b in zip(c, channel.ratios, strict=True) for x, r in Pairs().of(a, b)
        ],
        lambda channel, c: squares(c),
    ],
)
def test_true_at_every_size(function):
    assert verdict(function) == "proved"


@pytest.mark.parametrize(
    "function",
    [
        lambda channel, c: channel.joint_mean(c) == mean(channel, lambda r, x: x, c),
        lambda channel, c: mean(channel, lambda r, x: x * x, c) == mean(channel, lambda r, x: x, c) ** 2,
        lambda channel, c: mean(channel, lambda r, x: 1 / r, c) == 1,
        lambda channel, c: channel.information(PEARSON) <= 2,
        lambda channel, c: channel.marginal_mean(channel.ratios[0]) == channel.ratios[0][0],
        lambda channel, c: mean(channel, lambda r, x: r / x, c) == mean(channel, lambda r, x: r / x, c),
        lambda channel, c: mean(channel, lambda r, x: r + 1, c) != mean(channel, lambda r, x: 2 * r, c),
    ],
)
def test_false_or_undefined_at_some_size(function):
    assert verdict(function) == "undecided"


@pytest.mark.parametrize(
    "function",
    [
        lambda channel, c: number(len(c)) == 1,
        lambda channel, c: channel.joint_mean(channel.cells(lambda r: r * 0 + 1)) + len(channel.rows) // 6 <= 1,
        lambda channel, c: number(sum(1 for _ in c) // 1000) == 0,
        lambda channel, c: [number(place // 50) == 0 for place, _ in enumerate(c)],
        lambda channel, c: [x == x + 1 for row in c[20:] for x in row] + [c[0][0] == c[0][0]],
        lambda channel, c: c[0][0] == c[-1][-1],
        lambda channel, c: total(c[0]) == c[0][0],
        lambda channel, c: [x == row[0] for row in c for x in row],
        lambda channel, c: mean(channel, lambda r, x: r / len(c), c) == 1,
    ],
)
def test_true_of_one_cell_alone(function):
    assert verdict(function) == "undecided"


LENGTH = len
TOOLS = {"length": partial(len)}


class Ruler:
    def measure(self, c):
        return len(c)


RULER = Ruler()


def by_a_loop(c):
    rounds = 0
    for _ in c:
        rounds = rounds + 1
    return rounds


def by_a_closure(c):
    rounds = 0
    return max([rounds := rounds + 1 for _ in c])


def by_a_list(c):
    rounds = [0]
    for _ in c:
        rounds.append(rounds[-1] + 1)
    return rounds[-1]


def by_an_error(c):
    try:
        return 8 * bool(c[7])
    except IndexError:
        return 0


def by_recursion(c):
    _, *rest = c
    return 1 + by_recursion(rest) if rest else 1


def by_a_pattern(c):
    match c:
        case [_, _, _, _, _, _, *_]:
            return 6
    return 0


def by_unpacking(c):
    (_,) = c
    return 1


@pytest.mark.parametrize(
    "rows",
    [
        lambda c: LENGTH(c),
        lambda c: TOOLS["length"](c),
        lambda c: RULER.measure(c),
        lambda c: operator.countOf([0 for _ in c], 0),
        lambda c, length=len: length(c),
        *(by_a_loop, by_a_closure, by_a_list, by_an_error, by_recursion, by_a_pattern, by_unpacking),
    ],
)
def test_no_way_to_count_the_rows_gives_a_proof(rows):
    assert verdict(lambda channel, c: [x * x + 1 > rows(c) // 6 for row in c for x in row]) == "undecided"


def test_a_generic_value_cannot_count():
    rows = sampled(
        st.just(1), "1", generic=lambda unknowns: len(unknowns.array("c", over="s")), generic_description="any"
    )
    assert not treats_cells_alike(on_symbols(claim(n=rows)(lambda n: number(n // 6) == 0), {}))


def test_a_hypothesis_on_one_cell_is_not_one_on_all():
    def verdict_where(hypothesis):
        return verdict(lambda channel, c: [x >= 0 for row in c for x in row], hypothesis)

    assert verdict_where(lambda c: [x >= 1 for row in c for x in row]) == "proved"
    assert verdict_where(lambda c: c[0][0] >= 1) == "undecided"
    assert verdict_where(lambda c: [x >= w for row in c for x, w in zip(row, [1] * 6, strict=False)]) == "undecided"


def test_two_channels_do_not_share_their_prior():
    def same_mean(one, other, c):
        return one.product_mean(lambda r, x: x, c) == other.product_mean(lambda r, x: x, c)

    with pytest.raises(Undecided, match="weights of their own"):
        on_symbols(claim(one=POSITIVE_CHANNELS, other=POSITIVE_CHANNELS, c=MATRICES)(same_mean), {})


def test_hypotheses_that_no_channel_meets_prove_nothing():
    @claim(channel=POSITIVE_CHANNELS, where=lambda channel: [r > 2 for row in channel.ratios for r in row])
    def every_ratio_is_large(channel):
        return [r > 1 for row in channel.ratios for r in row]

    assert check(every_ratio_is_large).verdict == "undecided"
