"""What a statement needs in order to be defined, beyond its formulas: r ≥ 0 in Pearson's f(r) = (r − 1)², for one.

A function records each need as a root or a logarithm, an argument of an empty name, where the prover does not look.
"""

from collections.abc import Iterator, Sequence

from verify.exact.terms import Statement, Term

Conditions = tuple[Statement, ...]


def requirements(statements: Sequence[Statement]) -> Iterator[tuple[Statement, Conditions]]:
    """Each requirement, with the conditions of the cases in which it arises."""
    pending: list[tuple[Term, Conditions]] = [(side, ()) for statement in statements for side in statement.terms()]
    seen: dict[tuple[int, int], Conditions] = {}  # the values keep the ids in the keys alive
    asked: set[tuple[int, str, int]] = set()
    while pending:
        node, conditions = pending.pop()
        if node.closed or (id(node), id(conditions)) in seen:
            continue
        seen[id(node), id(conditions)] = conditions
        if node.op == "named" and not node.data.text:
            for guard in node.data.arguments:
                amount = guard.args[0]
                if not guard.closed and (key := (id(amount), guard.op, id(conditions))) not in asked:
                    asked.add(key)
                    yield amount > 0 if guard.op == "log" else amount >= 0, conditions
        if node.op == "cases":
            for test, value in zip(node.data, node.args, strict=False):
                pending += [(value, (*conditions, test)), *((side, conditions) for side in test.terms())]
                conditions = (*conditions, ~test)
            pending.append((node.args[-1], conditions))
        else:
            pending += [(arg, conditions) for arg in node.args]
