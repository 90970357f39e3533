"""Looking for partitions and masses whose entropies meet linear conditions. It steers, and proves nothing."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from verify.exact import balls
from verify.kernel.algebra import Signs
from verify.prover.core.context import Context
from verify.prover.core.evidence import NONNEGATIVE, NULL, POSITIVE
from verify.prover.core.numeric import Numeric
from verify.prover.core.polynomials import monomial_node
from verify.prover.methods.entropies.inequalities import members
from verify.prover.methods.entropies.systems import Row, Unknowns, facts_of
from verify.prover.witnesses.lattices import Lattice, Weights

_BITS = 1024
_TOLERANCE = 1e-12
_MARGIN = 1e-3  # by which the search would like a strict condition to hold
_DELICATE_BITS = 24  # with a longer coefficient, floats may take a difference for a tie
_MAX_CONDITIONS = 400
_MAX_LISTED = 60_000
_POPULATION = 600
_MAX_FROM_A_BATCH = 200


class Condition(NamedTuple):
    """Coefficients of entropies, by their masks; of 1, under the key (); and of the monomials in other unknowns."""

    terms: dict[Any, arb]
    signs: Signs


class Conditions:
    """What a context asks of the entropies alone. A choice gives each variable the place of its partition."""

    def __init__(self, context: Context) -> None:
        facts, self.search = facts_of(context), context.search
        unknowns = Unknowns(fact.polynomial for fact in facts)
        self.names, self.masks = unknowns.names, unknowns.masks
        rows = [(unknowns.row(fact.polynomial), fact.signs) for fact in facts]
        self.delicate = any(it.height_bits() > _DELICATE_BITS for row, _ in rows for it in row.values())
        with balls.precision(_BITS):
            conditions = _without_parameters([Condition(self._numeric(row), signs) for row, signs in rows])
            table = [[it.terms.get(key, arb(0)) for key in (*self.masks, ())] for it in conditions]
            table = [[value / max(abs(it.mid()) for it in row) for value in row] for row in table]
        self._precise = np.array(table, object).reshape(len(table), len(self.masks) + 1)
        self._rough = self._precise.astype(float)
        self._strict, self._equal = (np.array([it.signs == of for it in conditions], bool) for of in (POSITIVE, NULL))
        self.homogeneous = not self._rough[:, -1].any()
        self._random, self._seen = np.random.default_rng(0), set[float]()

    def _numeric(self, row: Row) -> dict[Any, arb]:
        terms: dict[Any, arb] = {}
        for key, coefficient in row.items():
            unknown, value = key, arb(coefficient)
            if isinstance(key, tuple):
                unknown = tuple(part for part in key if part[0].free)
                value *= Numeric(self.search, monomial_node(tuple(it for it in key if it not in unknown)))(bits=_BITS)
            terms[unknown] = terms.get(unknown, 0) + value
        return terms

    def _joint(self, lattice: Lattice, choices: Any) -> Any:
        """For each choice, a column with the partition of each set of variables."""
        self.search.spend(1 + (100 + choices.shape[1]) * sum(map(int.bit_count, self.masks)) / 8000)
        joint = [functools.reduce(lambda a, b: lattice.joint[a, b], choices[members(mask)]) for mask in self.masks]
        return np.array(joint, int).reshape(len(joint), choices.shape[1])

    def _values(self, entropies: Any) -> Any:
        return np.einsum("ij,jk->ki", self._rough[:, :-1], entropies) + self._rough[:, -1]

    def _shortfall(self, entropies: Any) -> Any:
        values = self._values(entropies)
        return np.where(self._equal, abs(values), np.maximum(_MARGIN * self._strict - values, 0)).sum(1).round(10)

    def _meeting(self, lattice: Lattice, weights: Weights, choices: Any, joint: Any) -> Iterator[Sequence[int]]:
        """The choices that seem to meet the conditions, with entropies that were not seen before."""
        entropies = lattice.entropies(weights)[joint]
        values = self._values(entropies)
        least = np.where(self._strict & (not self.delicate), _TOLERANCE, -_TOLERANCE)
        (near,) = ((values > least) & (~self._equal | (values < _TOLERANCE))).all(1).nonzero()
        marks = np.einsum("j,jk->k", np.sqrt(np.arange(len(joint)) + np.pi), entropies[:, near])
        marks, firsts = np.unique(marks.astype(np.float32), return_index=True)
        new = [(place, mark) for place, mark in sorted(zip(near[firsts], marks, strict=True)) if mark not in self._seen]
        precise = functools.cache(functools.partial(lattice.precise_entropy, weights))
        for place, mark in new[:_MAX_FROM_A_BATCH]:
            self._seen.add(mark)
            if not self.delicate or self._holds_precisely(map(precise, joint[:, place].tolist())):
                yield choices[:, place].tolist()

    def _holds_precisely(self, entropies: Iterator[arb]) -> bool:
        self.search.spend(0.2 + self._precise.size / 80)
        with balls.precision(_BITS):
            values = self._precise @ np.array([*entropies, arb(1)], object)
        return all(
            value > 0 if strict else not (value < 0 or (equal and value > 0))
            for value, strict, equal in zip(values, self._strict, self._equal, strict=True)
        )

    def candidates(self, lattice: Lattice, weights: Weights, *, tuned: bool) -> Iterator[tuple[Weights, Sequence[int]]]:
        """Among all choices if they are few, and else by mutating many at once. If `tuned`, the masses then move."""
        count, stock, entropies = len(self.names), len(lattice.partitions), lattice.entropies(weights)
        listed = stock**count <= _MAX_LISTED
        if listed:
            choices = np.indices((stock,) * count).reshape(count, stock**count)
        else:
            choices = self._random.integers(stock, size=(count, _POPULATION))
            choices *= self._random.random(choices.shape) < self._random.random(_POPULATION) + 0.2  # some constants
        joint = self._joint(lattice, choices)
        shortfall = self._shortfall(entropies[joint])
        yield from ((weights, it) for it in self._meeting(lattice, weights, choices, joint))
        for _ in range(0 if listed else count * min(stock, 12)):
            if self.search.exhausted:
                return
            mutants = self._mutated(lattice, choices)
            joint = self._joint(lattice, mutants)
            yield from ((weights, it) for it in self._meeting(lattice, weights, mutants, joint))
            found = self._shortfall(entropies[joint])
            choices, shortfall = np.where(found <= shortfall, mutants, choices), np.minimum(found, shortfall)
        if tuned:
            yield from self._tuned(lattice, weights, choices[:, np.argsort(shortfall, kind="stable")[:_POPULATION]])

    def _mutated(self, lattice: Lattice, choices: Any) -> Any:
        """One or two variables become a new partition, or a copy of another variable."""
        mutants, columns, draw = choices.copy(), np.arange(_POPULATION), self._random
        for chance in (1, 0.3):
            changed, other = draw.integers(len(choices), size=(2, _POPULATION))
            new = draw.integers(len(lattice.partitions), size=_POPULATION)
            new = np.where(draw.random(_POPULATION) < 0.25, mutants[other, columns], new)
            mutants[changed, columns] = np.where(draw.random(_POPULATION) < chance, new, mutants[changed, columns])
        return mutants

    def _tuned(self, lattice: Lattice, weights: Weights, choices: Any) -> Iterator[tuple[Weights, Sequence[int]]]:
        """Change one whole weight at a time by ever smaller factors, for as long as the best choice gains."""
        joint, scale = self._joint(lattice, choices), 1
        best = self._shortfall(lattice.entropies(weights)[joint]).min()
        for fineness in (1, 1, 4, 16, 64, 256, 4096, 65536):
            weights, scale = tuple(tuple(it * fineness // scale for it in odds) for odds in weights), fineness
            for _ in range(3):
                if self.search.exhausted:
                    return
                trials = list(_neighbours(weights, fineness))
                self.search.spend(len(trials) * (1 + joint.size / 5000))
                scores = [self._shortfall(lattice.entropies(it)[joint]).min() for it in trials]
                if min(scores) >= best:
                    break
                best, weights = min(scores), trials[int(np.argmin(scores))]
                yield from ((weights, it) for it in self._meeting(lattice, weights, choices, joint))

    def skewed(self, lattice: Lattice) -> Weights:
        """Masses that are mostly powers of 2 apart: some are close, and some very far."""
        spread = int(self._random.choice([2, 3, 6, 12, 60 // len(lattice.sizes)]))
        return tuple(tuple(2 ** int(it) for it in self._random.integers(spread, size=size)) for size in lattice.sizes)


def _neighbours(weights: Weights, fineness: int) -> Iterator[Weights]:
    for coordinate, odds in enumerate(weights):
        for place, weight in enumerate(odds):
            for moved in (weight + max(1, weight // fineness), max(1, weight - max(1, weight // (fineness + 1)))):
                yield (*weights[:coordinate], (*odds[:place], moved, *odds[place + 1 :]), *weights[coordinate + 1 :])


def _without_parameters(conditions: list[Condition]) -> list[Condition]:
    """By Fourier and Motzkin's elimination. What is not linear counts as a parameter, so this may ask too little."""
    for parameter in dict.fromkeys(key for it in conditions for key in it.terms if key and isinstance(key, tuple)):
        bounds = [it for it in conditions if it.terms.get(parameter, 0) != 0]
        bounds += [
            Condition({key: -value for key, value in it.terms.items()}, NULL) for it in bounds if it.signs == NULL
        ]
        conditions = [it for it in conditions if it.terms.get(parameter, arb(0)).contains(0)]
        below, above = ([it for it in bounds if it.terms[parameter] * side > 0] for side in (1, -1))
        for low, high in itertools.islice(itertools.product(below, above), max(0, _MAX_CONDITIONS - len(conditions))):
            terms = {
                key: low.terms.get(key, 0) / low.terms[parameter] - high.terms.get(key, 0) / high.terms[parameter]
                for key in {**low.terms, **high.terms}
            }
            conditions.append(Condition(terms, POSITIVE if POSITIVE in (low.signs, high.signs) else NONNEGATIVE))
    return [it for it in conditions if any(value != 0 for value in it.terms.values())]
