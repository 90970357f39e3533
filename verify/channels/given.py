"""A given channel: its marginal, loss, information, marginal correction, hedge and certificate."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from verify.caching import cached_property
from verify.channels.labels import aligned, aligned_table, column_labels, frame_rows, is_labelled, row_labels
from verify.errors import InputError, Undefined
from verify.exact.display import html_table
from verify.exact.functions import measured, named, total
from verify.exact.masses import without_rounding
from verify.exact.numbers import short_text
from verify.exact.quantity import Quantity, enclose
from verify.exact.terms import Term
from verify.generators.model import Generator
from verify.generators.reading import generator as read_generator
from verify.limits import DEFAULT_DIGITS

# An entry is None where it is undefined, as the hedge of an unused action is.
Matrix: TypeAlias = Sequence[Sequence[Any]]


class Channel:
    """A prior p(s) and a row W(·|s) for each stimulus. Each must sum to 1, floats within their rounding.

    The methods give exact terms, for use in claims or with `enclose`; `evaluate` gives them all as numbers. The
    formulas are reconstructed from the prose of the hedging paper, and carry its equation numbers. If the channel has
    pandas labels, then a labelled prior or loss is aligned with them, and results are in the channel's order.
    """

    def __init__(self, prior: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
        self.stimuli, self.actions = row_labels(rows, prior), column_labels(rows)
        prior, rows = aligned(prior, self.stimuli, "the prior", "stimuli"), self._in_order(rows, "the channel")
        self.prior = _distribution(prior, "the prior")
        self.rows = [_distribution(row, f"row {index} of the channel") for index, row in enumerate(rows, 1)]
        if len(self.rows) != len(self.prior):
            raise InputError(f"the channel has {len(self.rows)} rows, but the prior has {len(self.prior)} entries")
        if len({len(row) for row in self.rows}) > 1:
            raise InputError("the rows of the channel differ in length")

    def _in_order(self, matrix: Any, what: str) -> Any:
        matrix = aligned_table(matrix, self.stimuli, self.actions, what)
        return frame_rows(matrix) if is_labelled(matrix) and matrix.ndim == 2 else matrix

    def prior_mean(self, values: Sequence[Any]) -> Term:
        """Eₛ of one value for each stimulus."""
        return _weighted(self.prior, aligned(values, self.stimuli, "the values", "stimuli"))

    def marginal_mean(self, values: Sequence[Any]) -> Term:
        """The mean under m of one value for each action."""
        return _weighted(self.marginal, aligned(values, self.actions, "the values", "actions"))

    @cached_property
    def marginal(self) -> list[Term]:
        """m(a) = Eₛ W(a|s), equation (2)."""
        return [named("m", self.prior_mean(column)) for column in zip(*self.rows, strict=True)]

    @cached_property
    def ratios(self) -> Matrix:
        """r(s,a) = W(a|s)/m(a), and None for an unused action."""
        return [
            [None if mass.exact == 0 else named("r", w / mass) for w, mass in zip(row, self.marginal, strict=True)]
            for row in self.rows
        ]

    def cells(self, function: Callable[..., Any], *matrices: Matrix) -> Matrix:
        """`function(r, *entries)` at each cell of a used action."""
        return [
            [None if r is None else function(r, *entries) for r, *entries in zip(*rows, strict=True)]
            for rows in zip(self.ratios, *(self._in_order(matrix, "the table") for matrix in matrices), strict=True)
        ]

    def product_mean(self, function: Callable[..., Any], *matrices: Matrix) -> Term:
        """E⊗ of `function(r, *entries)`: the mean under the product law p·m."""
        columns = zip(self.marginal, zip(*self.cells(function, *matrices), strict=True), strict=True)
        return self.marginal_mean([None if mass.exact == 0 else self.prior_mean(column) for mass, column in columns])

    def joint_mean(self, matrix: Matrix) -> Term:
        """⟨·⟩: the mean under the joint law p·W. A cell of probability zero adds nothing, whatever it holds."""
        matrix = self._in_order(matrix, "the table")
        if [len(row) for row in matrix] != [len(row) for row in self.rows]:
            raise InputError(f"expected {len(self.rows)} rows of {len(self.rows[0])} entries, as the channel has")
        return self.product_mean(lambda r, entry: 0 if r.exact == 0 or entry is None else r * measured(entry), matrix)

    def information(self, generator: str | Generator) -> Term:
        """I = E⊗ f(r), equation (5)."""
        return named("I", self.product_mean(read_generator(generator).f))

    def correction(self, generator: str | Generator) -> list[Term | None]:
        """G(a) = Eₛ ψ(r), equation (10), and None for an unused action."""
        columns = zip(*self.cells(read_generator(generator).psi), strict=True)
        return [None if column[0] is None else named("G", self.prior_mean(column)) for column in columns]

    def hedge(self, generator: str | Generator, beta: object) -> Matrix:
        """C*(s,a) = (f′(r) + G(a))/β, equation (9). It is None for an unused action, and where it is ∞ − ∞.

        At a kink the hedge is an interval, and this is its point at the generator's default subgradient.
        """
        slope, rate = read_generator(generator).derivative, _rate(beta)

        def entry(r: Term, correction: Term) -> Term | None:
            try:
                return named("C*", (slope(r) + correction) / rate, latex="C^*")
            except Undefined:
                return None

        return self.cells(entry, [self.correction(generator)] * len(self.rows))

    def evaluate(
        self, loss: Matrix, generator: str | Generator, beta: object, digits: int = DEFAULT_DIGITS
    ) -> Evaluation:
        """Everything about this channel under a loss, each number enclosed to so many digits."""
        generator = read_generator(generator)
        losses = [
            [_entry(x, f"the loss in row {s}, column {a}") for a, x in enumerate(row, 1)]
            for s, row in enumerate(self._in_order(loss, "the loss"), 1)
        ]
        mean_loss, information = self.joint_mean(losses), self.information(generator)

        def enclosed(terms: Iterable[Term | None]) -> tuple[Any, ...]:
            return tuple(None if term is None else enclose(term, digits) for term in terms)

        return Evaluation(
            marginal=enclosed(self.marginal),
            loss=enclose(mean_loss, digits),
            information=enclose(information, digits),
            correction=enclosed(self.correction(generator)),
            hedge=tuple(map(enclosed, self.hedge(generator, beta))),
            certificate=enclose(mean_loss + information / _rate(beta), digits),
            notes=tuple(generator.notes),
            unit=generator.unit,
        )

    def __repr__(self) -> str:
        def vector(terms: Sequence[Term]) -> str:
            return f"({', '.join(repr(x) if x.exact is None else short_text(x.exact) for x in terms)})"

        return f"Channel(p = {vector(self.prior)}, W = ({', '.join(map(vector, self.rows))}))"


@dataclass(frozen=True)
class Evaluation:
    """A channel under a loss. `correction` is G, and `certificate` is L + I/β, equation (13)."""

    marginal: tuple[Quantity, ...]
    loss: Quantity
    information: Quantity
    correction: tuple[Quantity | None, ...]
    hedge: tuple[tuple[Quantity | None, ...], ...]
    certificate: Quantity
    notes: tuple[str, ...]
    unit: str | None = None

    def _repr_html_(self) -> str:
        unit = f" ({self.unit})" if self.unit else ""
        rows = [("loss L", self.loss), (f"information I{unit}", self.information), ("certificate", self.certificate)]
        return html_table(["quantity", "value"], rows, " ".join(self.notes))


def _weighted(weights: Sequence[Term], values: Sequence[Any]) -> Term:
    return total(weight * measured(x) for weight, x in zip(weights, values, strict=True) if weight.exact != 0)


def _entry(value: object, place: str) -> Term:
    try:
        return measured(value)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _rate(beta: object) -> Term:
    rate = _entry(beta, "β")
    if rate.closed and (rate.infinite or rate.sign() <= 0):
        raise InputError("β must be positive and finite")
    return rate


def _distribution(masses: Iterable[object], what: str) -> list[Term]:
    terms = [_entry(mass, f"entry {index} of {what}") for index, mass in enumerate(without_rounding(masses), 1)]
    for index, term in enumerate(terms, 1):
        if term.exact is not None and term.exact < 0:
            raise InputError(f"entry {index} of {what} is negative")
    # Masses that are not plainly rational, such as a solver's or a claim's symbols, are the caller's to vouch for.
    if (whole := total(terms).exact) is not None and whole != 1:
        raise InputError(f"{what} sums to {short_text(whole)}, not 1")
    return terms
