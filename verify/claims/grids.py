"""Checking that a claim treats every cell alike, so that a proof on one symbolic cell holds at any size.

The claim is run on one cell, and on a grid with a symbol for each cell. Each relation on the grid must be a relation of
the one cell, moved to another place. A count of the rows, a sum over them, or two cells in one relation would differ.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import product

from verify.claims.domains import Interval
from verify.claims.unknowns import Unknowns
from verify.errors import Undecided
from verify.exact.functions import variable
from verify.exact.terms import Junction, Relation, Statement, Term

UNEVEN = "the claim reads the size or singles out a cell, so a proof for one cell would not hold at every size"

# A formula with its indices erased, as a number, and the position that it has along each index.
Form = tuple[int, frozenset[tuple[str, int]]]


@dataclass
class Grid(Unknowns):
    """Symbols for `sizes[index]` positions along each index. Grids that share `numbers` number their formulas alike."""

    sizes: dict[str, int] = field(default_factory=dict)
    numbers: dict[Hashable, int] = field(default_factory=dict)
    _forms: dict[str, Form] = field(default_factory=dict)

    def size(self, index: str) -> int:
        return self.sizes[index]

    def forms(self, statements: Sequence[Statement]) -> set[Form]:
        return set(map(self._of_statement, statements))

    def everywhere(self, form: Form) -> set[Form]:
        """The same formula at every position."""
        ranges = ([(index, position) for position in range(self.size(index))] for index, _ in form[1])
        return {(form[0], frozenset(place)) for place in product(*ranges)}

    def _cell(self, name: str, domain: Interval, place: dict[str, int]) -> Term:
        return self._symbol((self._number(("cell", self._arrays)), frozenset(place.items())))

    def _mean(self, index: str, values: Sequence[Term]) -> Term:
        forms = set()
        for position, value in enumerate(values):
            formula, place = self._of_term(value)
            if dict(place).get(index, position) != position:
                raise Undecided(UNEVEN)
            forms.add((self._number(("mean", index, formula)), place - {(index, position)}))
        if len(forms) != 1:
            raise Undecided(UNEVEN)
        return self._symbol(*forms)

    def _symbol(self, form: Form) -> Term:
        self._forms[name := f"{form[0]} at {sorted(form[1])}"] = form
        return variable(name)

    def _number(self, key: Hashable) -> int:
        return self.numbers.setdefault(key, len(self.numbers))

    def _joined(self, head: Hashable, parts: Sequence[Form]) -> Form:
        place = frozenset().union(*(place for _, place in parts))
        if len(dict(place)) < len(place):
            raise Undecided(UNEVEN)
        return self._number((head, *(formula for formula, _ in parts))), place

    def _of_term(self, term: Term) -> Form:
        def combine(node: Term, form_of: Callable[[Term], Form]) -> Form:
            if node.op == "variable":
                return self._forms.get(node.data) or self._joined(("variable", node.data), [])
            # A value with no formula is known only by its enclosure.
            leaf = str(node.ball()) if node.op == "computed" else node.exact
            conditions = [self._of_statement(test, form_of) for test in node.data] if node.op == "cases" else []
            return self._joined((node.op, leaf), [*conditions, *map(form_of, node.args)])

        return term.reduce(combine)

    def _of_statement(self, statement: Statement, form_of: Callable[[Term], Form] | None = None) -> Form:
        if isinstance(statement, Junction):
            return self._joined(statement.op, [self._of_statement(part, form_of) for part in statement.parts])
        assert isinstance(statement, Relation)
        return self._joined(statement.op, [*map(form_of or self._of_term, statement.terms())])
