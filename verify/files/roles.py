"""Which column of a problem's table is what. The user's word comes first, then the headings, then the cells.

A column that is probably not an action, and not certainly anything else, is refused. Where the signs may well be
chance, it is an action, with a note.
"""

from collections.abc import Sequence

import numpy as np

from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.files import headings, totals
from verify.files.cells import looks_numeric
from verify.files.layout import heading_key, listed
from verify.files.spreadsheet import Spreadsheet


class Roles:
    """The columns of `names`, `prior` and `actions`, those that are `ignored`, and `notes` on what was assumed."""

    def __init__(
        self, sheet: Spreadsheet, names: str | None, prior: str | None, actions: Sequence[str], drop: Sequence[str]
    ) -> None:
        self.sheet = sheet
        self.notes: list[str] = []
        self.names = None if names is None else sheet.column(names)
        self.prior = None if prior is None else sheet.column(prior)
        self.ignored = sorted({sheet.column(name) for name in drop})
        self._declared = {sheet.column(name) for name in actions}
        said = [column for column in (self.names, self.prior, *self.ignored, *self._declared) if column is not None]
        if twice := [column for column in said if said.count(column) > 1]:
            raise InputError(f"{sheet.source}: the column {sheet.title(twice[0])} is given two parts")
        spoken_for = set(said) - self._declared
        self.actions = [column for column in range(len(sheet.headings)) if column not in spoken_for]
        self._read_headings()
        self._find_names_in_words()
        self._find_prior_in_cells()
        self._ignore_indices()
        self._find_names_in_numbers()
        self._check_actions()

    def __str__(self) -> str:
        title = self.sheet.title
        parts = [
            "no names" if self.names is None else f"names in {title(self.names)}",
            "a uniform prior" if self.prior is None else f"prior in {title(self.prior)}",
            f"actions {listed([self.sheet.headings[column] for column in self.actions])}",
        ]
        return "; ".join(parts + [f"ignored {', '.join(map(title, self.ignored))}"] * bool(self.ignored))

    @property
    def _open(self) -> list[int]:
        """The columns that are actions for want of another part."""
        return [column for column in self.actions if column not in self._declared]

    def _take(self, column: int | None) -> int | None:
        if column is not None:
            self.actions.remove(column)
        return column

    def _ignore(self, column: int) -> None:
        self._take(column)
        self.ignored.append(column)
        if self.sheet.headings[column]:
            self.notes.append(f"the column {self.sheet.title(column)} was ignored")

    def _values(self, column: int) -> np.ndarray:
        return self.sheet.estimate(column)

    def _refusal(self, column: int, cause: str, flag: str) -> InputError:
        name = self.sheet.title(column).removeprefix("column ")
        return InputError(
            f"{self.sheet.source}: the column {name} {cause}; "
            f"give {flag} {name} if so, or --action {name} if it is an action"
        )

    def _doubt(self, column: int, cause: str, flag: str) -> None:
        name = self.sheet.title(column)
        self.notes.append(f"the column {name} {cause}, and was read as an action; otherwise give {flag} {name}")

    def _read_headings(self) -> None:
        sheet = self.sheet
        if self.prior is None:
            self.prior = self._take(sheet.find(*headings.PRIOR, among=self._open))
        if self.names is None:
            self.names = self._take(sheet.find(*headings.STIMULUS, among=self._open))
        for column in self._open:
            if column and heading_key(sheet.headings[column]) in headings.REMARKS and not sheet.numeric_share(column):
                self._ignore(column)

    def _find_names_in_words(self) -> None:
        if self.names is None:
            worded = [column for column in self._open if self._holds_words(column)]
            worded.sort(key=lambda column: headings.suggests_index(self.sheet.headings[column]))
            self.names = self._take(next(iter(worded), None))

    def _holds_words(self, column: int) -> bool:
        """Whether a column holds labels, and not losses in a form that we do not read, such as $5."""
        texts = filter(None, (cells[column] for cells in self.sheet.rows))
        worded = (any(map(str.isalpha, text)) and not looks_numeric(text) for text in texts)
        return bool(self.sheet.rows[0][column]) and all(worded)

    def _find_prior_in_cells(self) -> None:
        if self.prior is not None:
            return
        weights = [column for column in self._open if self._may_be_weights(column)]
        fractions = [column for column in weights if self._is_distribution(column)]
        for column in weights:
            if self._is_headed_like_weights(column):
                if column not in fractions and self._values(column).sum() != 100:
                    self.sheet.numbers(column)  # a slip in a cell is the likelier cause, and this names it
                    raise self._refusal(column, "is headed like a prior", "--prior")
                self.prior = self._take(column)
                return
        if len(fractions) == 1 and not self._sums_to_one_by_chance(fractions[0]):
            raise self._refusal(fractions[0], "sums to 1, and may be the prior", "--prior")
        if fractions:
            self._doubt(fractions[0], "sums to 1", "--prior")
        for column in self._open:
            if self._is_headed_like_weights(column):
                self._doubt(column, "is headed like a prior but holds no weights", "--prior")
        self.notes.append("there is no prior column, so the prior is uniform")

    def _may_be_weights(self, column: int) -> bool:
        values = self._values(column)
        return bool((values > 0).any() and not (values < 0).any() and not np.isinf(values).any())

    def _is_headed_like_weights(self, column: int) -> bool:
        heading = self.sheet.headings[column]
        among_letters = heading_key(heading) == "p" and "q" in map(heading_key, self.sheet.headings)
        return headings.suggests_weights(heading) and not among_letters and len(self.actions) > 1

    def _is_distribution(self, column: int) -> bool:
        """Whether it holds fractions that sum to 1 within their rounding, perhaps above a row of totals."""
        values = self._values(column)
        if "%" in self.sheet.headings[column] and np.nanmax(values) > 1:
            values = values / 100
        if values[-1] == 1 or np.isnan(values[-1]):
            values = values[:-1]
        if not len(values) or not values.max() < 1 or abs(values.sum() - 1) > 0.02:
            return False
        return bool(abs(values.sum() - 1) <= totals.rounding(self.sheet.texts(column)[: len(values)]).sum() + 1e-9)

    def _sums_to_one_by_chance(self, column: int) -> bool:
        others = [other for other in self.actions if other != column]
        if len(others) < 2:
            return True
        if column == self.actions[0] and not self._in_series(column):
            return False
        losses = self.sheet.estimates(others)
        among_fractions = ((losses >= 0) & (losses <= 1)).all() and ((losses > 0) & (losses < 1)).any()
        # An action with one loss for every stimulus is the usual way to abstain.
        return bool(among_fractions or (np.ptp(self._values(column)) == 0 and column != self.actions[0]))

    def _in_series(self, column: int) -> bool:
        """Whether it is headed as the next action is, like `a` before `b`."""
        place = self.actions.index(column)
        pair = [self.sheet.headings[it] for it in self.actions[place : place + 2]]
        if len(pair) == 2 and all(len(it) == 1 and it.isalpha() for it in pair):
            return abs(ord(pair[1]) - ord(pair[0])) == 1
        return len(pair) == 2 and headings.pattern(pair[0]) == headings.pattern(pair[1])

    def _ignore_indices(self) -> None:
        """Leave out row numbers and ids, where another column names the stimuli."""
        last = max((it for it in self.actions if not self._is_headed_like_index(it)), default=0)
        for column in self._open:
            heading = self.sheet.headings[column]
            if self.names is None:
                next_names = self.prior == column + 2 and column == self.actions[0]
                is_index = next_names and headings.suggests_index(heading) and self._counts_rows(column)
            elif column < self.names < last:
                leads = column == self.actions[0] and not self._in_series(column)
                is_index = headings.suggests_index(heading) or (leads and self._counts_rows(column))
            else:
                is_index = self._is_headed_like_index(column) and self._is_distinct(column)
            if is_index:
                self._ignore(column)

    def _is_headed_like_index(self, column: int) -> bool:
        """`no` and `row` may be actions too, so they count only as the first column, and if they count the rows."""
        heading = self.sheet.headings[column]
        if heading_key(heading) == "id":
            return True
        if column or not headings.suggests_index(heading):
            return False
        return self._counts_rows(column) and "yes" not in map(heading_key, self.sheet.headings)

    def _is_distinct(self, column: int) -> bool:
        texts = list(filter(None, self.sheet.texts(column)))
        return len(set(texts)) == len(texts)

    def _counts_rows(self, column: int) -> bool:
        values = self._values(column)
        numbered = values[:-1] if len(values) > 2 and np.isnan(values[-1]) else values
        return bool(numbered[0] in (0, 1) and (np.diff(numbered) == 1).all())

    def _find_names_in_numbers(self) -> None:
        if self.names is not None or not self.actions:
            return
        first, *others = self.actions
        heading, other_headings = self.sheet.headings[first], [self.sheet.headings[column] for column in others]
        if first in self._declared:
            return
        above_numbers = len(others) > 1 and not looks_numeric(heading) and all(map(looks_numeric, other_headings))
        named = self._is_headed_like_index(first) or headings.is_one_of(heading, headings.QUANTITY)
        before_prior = self.prior == first + 1 and bool(others)
        if before_prior or not heading or named or (above_numbers and first == 0):
            self.names = self._take(first)
        elif len(others) > 1 and not self._in_series(first) and self._looks_like_states(first, others):
            raise self._refusal(first, "may name the stimuli", "--stimuli")
        else:
            self.notes.append(f"no column names the stimuli, so {quoted(heading)} is an action")

    def _looks_like_states(self, column: int, others: list[int]) -> bool:
        """Whether its numbers are distinct, and it is unlike the other columns in its heading or its cells."""
        values, losses = self._values(column), self.sheet.estimates(others)
        if not np.isfinite(values).all() or len(values) < 2 or len(set(values)) < len(values):
            return False
        patterns = {headings.pattern(self.sheet.headings[other]) for other in others}
        if len(patterns) == 1 or headings.suggests_index(self.sheet.headings[column]):
            return True
        steps, is_best = np.diff(values), values < losses.min(axis=1)
        is_distance = values[0] == 0 and not losses[1:].diagonal().any()
        evenly_spaced = np.allclose(steps, steps[0]) and not is_distance
        never_best = (values > losses.min(axis=1)).all()
        if len(values) > 2 and evenly_spaced:
            return True
        return bool((steps > 0).all() and (is_best.all() or (len(values) > 2 and never_best)))

    def _check_actions(self) -> None:
        sheet = self.sheet
        if not self.actions:
            raise InputError(f"{sheet.source} has no column of losses; each action needs one")
        for column in self.actions:
            if not sheet.headings[column]:
                raise InputError(f"{sheet.source}: {sheet.title(column)} has no heading; name its action")
        for column in self._open:
            if headings.is_one_of(sheet.headings[column], headings.TOTAL):
                raise self._refusal(column, "is headed like a column of totals", "--drop")
            if headings.is_one_of(sheet.headings[column], headings.QUANTITY + headings.STIMULUS):
                raise self._refusal(column, "may describe the stimuli", "--drop")
            if headings.is_one_of(sheet.headings[column], headings.PRIOR) or (
                self._is_headed_like_weights(column) and self._may_be_weights(column) and self._is_distribution(column)
            ):
                raise self._refusal(column, "may be a second prior", "--drop")
        self._check_apart()
        self._check_summaries()

    def _check_apart(self) -> None:
        """Actions stand together, so a column that the names or the prior cut off from them is something else."""
        divide = max((it for it in (self.names, self.prior) if it is not None and it < self.actions[-1]), default=0)
        left = [column for column in self._open if column < divide]
        if not left or self.sheet.numeric_share(left[0]) == 0:
            return
        few_beyond = sum(column > divide for column in self.actions) <= len(left)
        if self._in_series(left[-1]) or (few_beyond and not self._is_distribution(left[0])):
            self._doubt(left[0], "stands apart from the other actions", "--drop")
        else:
            raise self._refusal(left[0], "stands apart from the actions, and may describe the stimuli", "--drop")

    def _check_summaries(self) -> None:
        for place in range(max(2, len(self.actions) - 3), len(self.actions)):
            column, before = self.actions[place], self.actions[:place]
            summary = None if column in self._declared else totals.column_summary(self.sheet, column, before)
            if summary is None:
                continue
            is_last, cause = column == self.actions[-1], f"holds the {summary} of the actions before it"
            by_design = summary == "sums" and totals.sums_by_design(self.sheet.estimates(before).T)
            if headings.suggests_summary(self.sheet.headings[column]) and len(self.sheet.headings[column]) > 1:
                raise self._refusal(column, cause, "--drop")
            if is_last and by_design and not self._in_series(before[-1]):
                raise self._refusal(column, cause, "--drop")
            if is_last and summary in ("sums", "means"):
                self._doubt(column, cause, "--drop")
