"""Small sample spaces, each with a stock of partitions that holds the joint partition of any two of them."""

import functools
import itertools
import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from flint import arb, fmpq

Labels = tuple[int, ...]  # the class of each outcome
Weights = tuple[tuple[int, ...], ...]  # for each independent coordinate of an outcome, the odds of its values


def _labelled(classes: Iterable[Hashable]) -> Labels:
    numbers: dict[Hashable, int] = {}
    return tuple(numbers.setdefault(it, len(numbers)) for it in classes)


class Lattice:
    """The outcomes are tuples with coordinates of these sizes. `joint[a, b]` is the place of the joint partition."""

    def __init__(self, sizes: tuple[int, ...], generators: Iterable[Labels]) -> None:
        import numpy as np  # loads only for random variables

        self.sizes, self.partitions = sizes, [(0,) * math.prod(sizes)]
        generators, places, steps, origins = list(dict.fromkeys(generators)), {self.partitions[0]: 0}, [], []
        for place, partition in enumerate(self.partitions):  # it grows on the way
            refined = [_labelled(zip(partition, generator, strict=True)) for generator in generators]
            for generator, finer in enumerate(refined):
                if places.setdefault(finer, len(places)) == len(self.partitions):
                    self.partitions.append(finer)
                    origins.append((place, generator))
            steps.append([places[finer] for finer in refined])
        step, columns = np.array(steps), [np.arange(len(places))]
        for place, generator in origins:
            columns.append(step[columns[place], generator])
        self.joint, self._labels = np.array(columns), np.array(self.partitions)

    @property
    def uniform(self) -> Weights:
        return tuple((1,) * size for size in self.sizes)

    def entropies(self, weights: Weights) -> Any:
        """Of each partition, in floats."""
        import numpy as np

        count, size = self._labels.shape
        mass = functools.reduce(np.outer, (np.array(it, float) / sum(it) for it in weights)).ravel()
        classes = self._labels + size * np.arange(count)[:, None]
        return -np.log(np.bincount(classes.ravel(), np.tile(mass, count))[classes]) @ mass

    def precise_entropy(self, weights: Weights, place: int) -> arb:
        classes: dict[int, fmpq] = {}
        for label, mass in zip(self.partitions[place], masses(weights), strict=True):
            classes[label] = classes.get(label, 0) + mass
        return -sum(arb(mass) * arb(mass).log() for mass in classes.values())


def masses(weights: Weights) -> Sequence[fmpq]:
    return [fmpq(math.prod(odds), math.prod(map(sum, weights))) for odds in itertools.product(*weights)]


@functools.cache
def all_partitions(size: int) -> Lattice:
    return Lattice((size,), map(_labelled, itertools.product((0, 1), repeat=size)))


@functools.cache
def linear_codes(modulus: int, length: int, *, parities: bool = True) -> Lattice:
    """Each variable is a list of linear forms in independent digits: or, without `parities`, of the digits alone."""
    words = list(itertools.product(range(modulus), repeat=length))
    coefficients = itertools.product(range(min(modulus, 5) if parities and length > 1 else 2), repeat=length)
    forms = [form for form in coefficients if parities or sum(form) == 1]
    values = ((sum(map(math.prod, zip(form, word, strict=True))) % modulus for word in words) for form in forms)
    return Lattice((modulus,) * length, (_labelled(it) for it in values))
