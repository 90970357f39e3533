"""The prover on statements whose truth is known by construction, on every ground. No verdict may be wrong.

Usage: python tests/bench/bench_prover.py [COUNT [SEED [JOBS]]]
"""

import importlib
import os
import random
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from verify import InputError, prove

# Each ground, with the module that makes its statements and its share of them.
GROUNDS = {
    "reals": ("known_truths", 0.5),
    "reals, several": ("known_polynomials", 0.1),
    "sums": ("known_sums", 0.1),
    "entropies": ("known_entropies", 0.2),
    "integers": ("known_integers", 0.1),
}
SECONDS_EACH = 10
TYPICAL = [
    ("log(1+x) >= 2*x/(2+x)", "x >= 0"),
    ("x*log(x) >= -1/exp(1)", "x > 0"),
    ("-x*log(x) - (1-x)*log(1-x) >= 4*log(2)*x*(1-x)", "0 < x < 1"),
]
TYPICAL_SECONDS = 3


def main(count=10_000, seed=0, jobs=None):
    tasks = [(ground, known) for ground in GROUNDS for known in _statements(ground, count, seed)]
    with ProcessPoolExecutor(jobs) as pool:
        results = list(pool.map(_attempt, [known for _, known in tasks], chunksize=20))
    counts, seconds, wrong, missed = defaultdict(Counter), defaultdict(list), [], []
    for (ground, known), (verdict, trusts, spent) in zip(tasks, results, strict=True):
        decided = verdict in ("proved", "certified", "refuted")
        counts[ground].update(all=1, decidable=known.truth != "unacceptable", decided=decided, kernel=trusts == [])
        seconds[ground].append(spent)
        if decided and known.contradicts(verdict):
            wrong.append((verdict, known))
        if not decided and known.truth != "unacceptable":
            missed.append(known)

    print(f"{'ground':16}{'all':>7}{'true or false':>15}{'decided':>9}{'kernel alone':>14}{'median s':>10}{'most':>7}")
    for ground, found in counts.items():
        figures = f"{found['all']:7}{found['decidable']:15}{found['decided']:9}{found['kernel']:14}"
        print(f"{ground:16}{figures}{statistics.median(seconds[ground]):10.3f}{max(seconds[ground]):7.1f}")
    print(f"\ntrue or false, but not decided: {len(missed)}", *missed, sep="\n")
    print(f"\nwrong verdicts: {len(wrong)} of {len(tasks)} (target 0)", *wrong, sep="\n")

    slowest = max(_command_seconds(*typical) for typical in TYPICAL)
    print(f"verify prove, with start-up: at most {slowest:.2f} s (target {TYPICAL_SECONDS})")
    return 1 if wrong or slowest > TYPICAL_SECONDS else 0


def _statements(ground, count, seed):
    module, share = GROUNDS[ground]
    kinds, draw = importlib.import_module(f"prover.{module}").KINDS, random.Random(seed)
    return [kinds[index % len(kinds)](draw) for index in range(round(share * count))]


def _attempt(known):
    started = _cpu_seconds()
    try:
        outcome = prove(known.statement, known.hypotheses, unit=known.unit, seconds=SECONDS_EACH)
    except InputError:
        if known.truth != "unacceptable":
            raise
        return "undecided", None, 0.0  # an empty domain may be refused at once
    return outcome.verdict, outcome.trusts, _cpu_seconds() - started


def _cpu_seconds():
    """With those of Z3's processes."""
    return time.process_time() + os.times().children_user + os.times().children_system


def _command_seconds(statement, where):
    started = time.perf_counter()
    command = [sys.executable, "-m", "verify", "prove", "--where", where, "--", statement]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
