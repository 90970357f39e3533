"""Han's inequality against a plain solve of the full elemental program.

Usage: python tests/bench/bench_entropies.py
"""

import itertools
import sys
import time
from pathlib import Path

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import coo_array

sys.path.insert(0, str(Path(__file__).parents[1]))

from prover.known_truths import Known

VARIABLES = 10


def han(count):
    names = [f"X{index}" for index in range(1, count + 1)]
    each_left_out = " + ".join(f"H({','.join(kept)})" for kept in itertools.combinations(names, count - 1))
    return Known("Han", "true", f"{count - 1}*H({','.join(names)}) <= {each_left_out}")


def han_in_floats(count):
    """The least value of its gap over Yeung's elemental inequalities. Column S stands for the entropy of the set S."""
    everything, bits = 2**count - 1, [2**index for index in range(count)]
    rows = [{everything: 1, everything - bit: -1} for bit in bits]
    for a, b in itertools.combinations(bits, 2):
        rows += [{a | c: 1, b | c: 1, a | b | c: -1, c: -1} for c in range(everything) if not c & (a | b)]
    values, *places = zip(*((-it, at, key) for at, row in enumerate(rows) for key, it in row.items()), strict=True)
    gap = np.zeros(everything + 1)
    gap[[everything - bit for bit in bits]], gap[everything] = 1, 1 - count
    bounds = [(0, 0)] + [(0, None)] * everything
    return linprog(gap, coo_array((values, places)), np.zeros(len(rows)), bounds=bounds, method="highs").fun


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def main():
    (verdict, ours), (least, plain) = timed(han(VARIABLES).verdict), timed(lambda: han_in_floats(VARIABLES))
    print(f"Han on {VARIABLES} variables: {verdict} in {ours:.2f} CPU seconds, with the lemmas proved on the way")
    print(f"HiGHS alone: {least:.1g} in {plain:.2f}; the ratio is {ours / plain:.2f} (target at most 1)")
    return 1 if verdict != "proved" or ours > plain else 0


if __name__ == "__main__":
    sys.exit(main())
