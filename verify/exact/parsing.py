"""Reading a typed expression or statement in real variables, as terms."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress

from verify.errors import InputError, Undecided
from verify.exact import balls, trees
from verify.exact.terms import Statement, Term
from verify.kernel.syntax import Node
from verify.limits import MAX_EXPONENT
from verify.notation.literals import quoted
from verify.notation.reading import raised_to_variable_power, read_expression, read_formula


def parse_expression(text: str, euler: Collection[str] = ()) -> Term:
    """The names in `euler` stand for Euler's number."""
    node = read_expression(text, euler)
    with _reading(text):
        return trees.term(node, _check_range)


def parse_statement(text: str, euler: Collection[str] = ()) -> Statement:
    """A comparison such as `x <= y`, or a chain such as `0 < p < 1`."""
    node = read_formula(text, euler)
    with _reading(text):
        return trees.statement(node, _check_range)


def used_as_euler(terms: Iterable[Term]) -> set[str]:
    """Which of the variables e and E is raised to a variable power."""
    return set(raised_to_variable_power(map(trees.tree, terms)))


def check_constants(*formulas: Node) -> None:
    """Raise `InputError` if a constant in these written trees has no value, as 1/0, or is past the limit, as 9^9^9."""
    pending, seen = list(formulas), set()
    while pending:
        if (node := pending.pop()) in seen:
            continue
        seen.add(node)
        if node.sort == "t" and not (node.free or node.loose):
            with suppress(trees.NoTerm, Undecided):
                trees.term(node, _check_range)
                continue
        if node.op not in ("if", "cases"):  # a branch that is not taken need have no value
            pending += node.args[node.op == "named" :]


@contextmanager
def _reading(text: str) -> Iterator[None]:
    try:
        yield
    except (InputError, Undecided) as error:
        raise InputError(f"cannot read {quoted(text)}: {error}") from None


def _check_range(term: Term) -> None:
    if term.op in ("number", "add", "neg") or not term.closed or term.infinite:
        return
    with balls.precision(128 + 4 * MAX_EXPONENT * (term.op in ("exp", "pow") and term.exact is None)):
        size, largest = abs(term.ball()), balls.ball(10) ** (MAX_EXPONENT + 1)
        if size > largest or 0 < size < 1 / largest or (term.op in ("exp", "pow") and not size.is_finite()):
            raise InputError(f"a number in it is past the limit of 1e±{MAX_EXPONENT}")
