"""What is known of any entropies, as vectors: each has a coefficient for some sets of variables, as masks of bits."""

import functools
import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from flint import fmpq


def members(mask: int) -> list[int]:
    return [index for index in range(mask.bit_length()) if mask >> index & 1]


def unions(blocks: Sequence[int]) -> list[int]:
    return functools.reduce(lambda found, block: found + [it | block for it in found], blocks, [0])


def vector(added: Sequence[int], taken: Sequence[int]) -> dict[int, int]:
    counts = Counter(added)
    counts.subtract(taken)
    return {mask: count for mask, count in counts.items() if mask and count}


class Information(NamedTuple):
    """I(first; second | given), which is never negative. With the same set twice, it is H(first | given)."""

    first: int
    second: int
    given: int

    @property
    def vector(self) -> dict[int, int]:
        first, second, given = self
        return vector([first | given, second | given], [first | second | given, given])


class Copy(NamedTuple):
    """New variables, distributed with those that they are `over` as the `copied` are, and else independent of all."""

    copied: int
    over: int
    before: int  # how many variables there are without the new ones

    @property
    def old(self) -> int:
        return (1 << self.before) - 1

    @property
    def everything(self) -> int:
        return (1 << self.before + self.copied.bit_count()) - 1

    def original(self, mask: int) -> int:
        """The set with each copy replaced by what it is a copy of."""
        originals = members(self.copied)
        return mask & self.old | sum(1 << originals[place] for place in members(mask >> self.before))

    @property
    def independence(self) -> dict[int, int]:
        return vector([self.everything, self.over], [self.old, self.copied | self.over])


def blocks_of(masks: Collection[int]) -> list[int]:
    """Variables that always stand together count as one."""
    blocks: dict[tuple[int, ...], int] = {}
    for index in range(max(masks, default=0).bit_length()):
        if any(pattern := tuple(mask >> index & 1 for mask in masks)):
            blocks[pattern] = blocks.get(pattern, 0) | 1 << index
    return list(blocks.values())


def elemental(blocks: Sequence[int]) -> Iterator[Information]:
    """Yeung's inequalities, from which all of Shannon's type follow."""
    for block in blocks:
        yield Information(block, block, sum(blocks) - block)
    for first, second in itertools.combinations(blocks, 2):
        for given in unions([block for block in blocks if block not in (first, second)]):
            yield Information(first, second, given)


def chain_sets(blocks: Sequence[int], masks: Collection[int]) -> set[int]:
    """What the chain rule makes of the given sets, with the blocks in this order."""
    prefixes = list(itertools.accumulate(blocks, initial=0))
    return {mask & prefix for mask in (*masks, prefixes[-1]) for prefix in prefixes}


def with_runs(blocks: Sequence[int], masks: Collection[int]) -> set[int]:
    """Each set, joined by any run of later blocks. Runs are what a long Markov chain speaks of."""
    return {
        mask | sum(blocks[start:end])
        for start, end in itertools.combinations(range(len(blocks) + 1), 2)
        for mask in masks
        if not mask & sum(blocks[start:])
    }


def among(blocks: Sequence[int], family: set[int]) -> Iterator[Information]:
    """Those about one block that need no other sets. They are far fewer than the elemental ones, and often enough."""
    ordered = sorted(family)
    for block in blocks:
        without = [mask for mask in ordered if not mask & block and mask | block in family]
        for given in without:
            yield Information(block, block, given)
            larger = [mask for mask in without if mask & given == given and mask != given]
            # By the chain rule, the steps to the nearest larger sets make all the others.
            for mask in larger:
                if not any(other & mask == other for other in itertools.takewhile(mask.__gt__, larger)):
                    yield Information(block, mask - given, given)


def merged(weights: dict[Information, fmpq]) -> dict[Information, fmpq]:
    """The same sum in fewer terms, by the chain rule I(A;B|C) + I(A;D|B,C) = I(A;B,D|C)."""
    weights = dict(weights)
    while found := next(_links(weights), None):
        early, late, whole = found
        weight = weights.pop(early)
        del weights[late]
        weights[whole] = weights.get(whole, 0) + weight
    return weights


def _links(weights: dict[Information, fmpq]) -> Iterator[tuple[Information, Information, Information]]:
    for early, late in itertools.permutations([it for it in weights if not it.first & it.second], 2):
        for (a, b), (same, d) in itertools.product(*(itertools.permutations(it[:2]) for it in (early, late))):
            if a == same and late.given == early.given | b and weights[early] == weights[late]:
                yield early, late, Information(a, b | d, early.given)
