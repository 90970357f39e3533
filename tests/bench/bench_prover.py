"""The prover on statements whose truth is known by construction. No verdict may be wrong.

Usage: python tests/bench/bench_prover.py [COUNT [SEED]]
"""

import os
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from prover.known_truths import statements

TYPICAL = [
    ("log(1+x) >= 2*x/(2+x)", "x >= 0"),
    ("x*log(x) >= -1/exp(1)", "x > 0"),
    ("-x*log(x) - (1-x)*log(1-x) >= 4*log(2)*x*(1-x)", "0 < x < 1"),
]
TYPICAL_SECONDS = 3


def main(count=2000, seed=0):
    verdicts, seconds, wrong = defaultdict(Counter), [], []
    for known in statements(count, seed):
        started = _cpu_seconds()
        verdict = known.verdict()
        seconds.append(_cpu_seconds() - started)
        verdicts[known.kind][verdict] += 1
        if known.contradicts(verdict):
            wrong.append((verdict, known))

    columns = ["proved", "certified", "refuted", "undecided"]
    print(f"{'kind':28}", *(f"{column:>10}" for column in columns))
    for kind, counts in sorted(verdicts.items()):
        print(f"{kind:28}", *(f"{counts[column]:10}" for column in columns))
    decidable = sum((verdicts[kind] for kind in verdicts.keys() - {"empty domain", "undefined somewhere"}), Counter())
    share = 1 - decidable["undecided"] / decidable.total()
    print(f"\nwrong verdicts: {len(wrong)} of {count} (target 0)", *wrong, sep="\n")
    print(f"decided: {share:.1%} of the {decidable.total()} that are true or false")
    print(f"CPU seconds each: median {statistics.median(seconds):.3f}, largest {max(seconds):.1f}")

    slowest = max(_command_seconds(*typical) for typical in TYPICAL)
    print(f"verify prove, with start-up: at most {slowest:.2f} s (target {TYPICAL_SECONDS})")
    return 1 if wrong or slowest > TYPICAL_SECONDS else 0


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
