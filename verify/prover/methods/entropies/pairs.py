"""Numbering the pairs of outcomes, row by row, so that they are a sample space again."""

import functools

from verify.kernel.syntax import ONE, Node, eq, forall, in_range, integer, le, lt, make, number, total, var
from verify.kernel.theorem import Theorem
from verify.prover.core import logic, sums
from verify.prover.core.evidence import Evidence
from verify.prover.methods.entropies.reasoning import closed, follows, given, under

_SIZE, _ROWS, _PAIR, _ROW, _COLUMN = map(var, ("#N", "#rows", "#pair", "#row", "#column"))
_entry = functools.partial(var, "#h")


def row_of(pair: Node, size: Node) -> Node:
    return make("floor", (pair - 1) / size) + 1


def column_of(pair: Node, size: Node) -> Node:
    return pair - (row_of(pair, size) - 1) * size


def _at_pair(pair: Node) -> Node:
    return _entry(row_of(pair, _SIZE), column_of(pair, _SIZE))


def _by_rows(rows: Node) -> Node:
    by_rows = total(_ROW, 1, rows, total(_COLUMN, 1, _SIZE, _entry(_ROW, _COLUMN)))
    return eq(total(_PAIR, 1, rows * _SIZE, _at_pair(_PAIR)), by_rows)


@functools.cache
def sum_over_pairs() -> Theorem:
    """For each whole N ≥ 1 and each h: the sum of h(row, column) over 1 … N·N is the double sum of h."""
    whole, positive = logic.assume(integer(_SIZE)), logic.assume(le(1, _SIZE))
    reached, so_far = logic.assume(make("and", integer(_ROWS), le(0, _ROWS))), logic.assume(_by_rows(_ROWS))
    start = given().conclude(_by_rows(number(0)))
    step = closed([_ROWS], [reached, so_far], _next_row(so_far, whole, positive, *logic.parts(reached)))
    induction = Theorem("induction", forall(_ROWS, _by_rows(_ROWS)), number(0))
    always = logic.apply(induction, logic.evaluate(integer(0)), start, step)
    square = logic.apply(logic.instance(always, _SIZE), logic.both(whole, follows(le(0, _SIZE), positive)))
    return closed([_SIZE], [whole, positive], logic.generalize(("#h", 2), square))


def _next_row(so_far: Theorem, whole: Theorem, positive: Theorem, whole_rows: Theorem, some_rows: Theorem) -> Theorem:
    context, goal, done = given(whole, positive, whole_rows, some_rows), _by_rows(_ROWS + 1), _ROWS * _SIZE

    def split(node: Node, middle: Node) -> Theorem:
        low, high, summand = node.args
        above = follows(le(low, middle + 1), some_rows, Evidence.of(some_rows) * context.sign(_SIZE))
        premises = Theorem("whole", middle, (whole, whole_rows)), above, follows(le(middle, high), positive)
        return logic.apply(logic.law("sum_splits", low, high, middle, summand), *premises)

    pairs, rows = split(goal.args[0], done), split(goal.args[1], _ROWS)
    last_pairs, last_row = pairs.conclusion.args[1].args[1], rows.conclusion.args[1].args[1]
    shift = logic.law("sum_shifts", *last_pairs.args[:2], -done, last_pairs.args[2])
    shift = logic.apply(shift, Theorem("whole", -done, (whole, whole_rows)))
    low, high, _ = (shifted := shift.conclusion.args[1]).args
    ends = logic.congruence(shifted, [logic.algebra(eq(low, 1)), logic.algebra(eq(high, _SIZE)), None])
    pair = _COLUMN - -done
    row = _row_is_next(pair, whole_rows, positive)
    column = logic.algebra(eq(column_of(pair, _SIZE), _COLUMN), rewrites=[row])
    entries = sums.of_equals(_COLUMN, ONE, _SIZE, logic.congruence(_at_pair(pair), [row, column]))
    one_row = context.conclude(eq(last_row, entries.conclusion.args[1]))
    return logic.algebra(goal, rewrites=[pairs, rows, so_far, shift, ends, entries, one_row])


def _row_is_next(pair: Node, whole_rows: Theorem, positive: Theorem) -> Theorem:
    """For a pair that is so many whole rows and a column along."""
    quotient, size = (pair - 1) / _SIZE, Evidence.of(follows(lt(0, _SIZE), positive))
    from_first, to_last = map(Evidence.of, logic.parts(logic.assume(in_range(_COLUMN, 1, _SIZE)))[1:])
    context, floor = given(positive), make("floor", quotient)
    low = context.conclude(le(_ROWS, quotient), from_first / size)
    high = context.conclude(lt(quotient, _ROWS + 1), (to_last + Evidence.plain(1)) / size)
    facts, wholes = [low, high, *logic.parts(logic.law("floor", quotient))], {_ROWS: whole_rows}
    wholes[floor] = Theorem("whole", floor, ())

    def at_most(a: Node, b: Node) -> Theorem:
        apart, below = logic.law("integers_are_apart", a, b + 1), follows(lt(a, b + 1), *facts)
        return follows(le(0, b - a), logic.apply(apart, wholes[a], Theorem("whole", b + 1, (whole_rows,)), below))

    not_above = follows(le(_ROWS - floor, 0), at_most(_ROWS, floor))
    return under(lambda it: it + 1, logic.algebra(eq(floor, _ROWS), _ROWS - floor, [at_most(floor, _ROWS), not_above]))
