"""`tail_fast` on a million KL pairs, against a loop over scipy's brentq; and the time of each derivation."""

import math
import subprocess
import sys
import time

import numpy as np
from scipy.optimize import brentq

import verify
from verify.generators.reading import NAMED

PAIRS, PEER_PAIRS = 1_000_000, 20_000
LEAST_SPEEDUP, TOLERANCE, MOST_SECONDS = 50, 1e-12, 2

DERIVE = """
import sys, time
from verify.generators.descriptions import describe
start = time.process_time()
describe(sys.argv[1])
print(time.process_time() - start)
"""


def kl_excess(p, q, info):
    rest = (1 - p) * math.log((1 - p) / (1 - q)) if p < 1 else 0
    return p * math.log(p / q) + rest - info


def by_brentq(q, info):
    pairs = zip(q.tolist(), info.tolist(), strict=True)
    return [1 if i >= -math.log(x) else brentq(kl_excess, x, 1, args=(x, i), xtol=TOLERANCE) for x, i in pairs]


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def tail_rows():
    random = np.random.default_rng(0)
    q, rare = random.uniform(0.001, 0.999, PAIRS), 10 ** random.uniform(-6, -0.3, PAIRS)
    inputs = {
        "q and I uniform": (q, random.uniform(0, 1, PAIRS)),
        "none saturated": (q, -np.log(q) * random.uniform(0.001, 0.999, PAIRS)),
        "rare events": (rare, 10 ** random.uniform(-4, -0.3, PAIRS)),
    }
    verify.tail_fast("kl", 0.5, 0.1)
    for name, (q, info) in inputs.items():
        ours, peers = [], []
        for _ in range(3):
            seconds, fast = timed(verify.tail_fast, "kl", q, info)
            peer_seconds, slow = timed(by_brentq, q[:PEER_PAIRS], info[:PEER_PAIRS])
            ours.append(seconds / PAIRS)
            peers.append(peer_seconds / PEER_PAIRS)
        speedup, gap = min(peers) / min(ours), np.max(np.abs(fast[:PEER_PAIRS] - slow))
        measured = f"{speedup:.0f}× ({min(ours) * 1e9:.0f} ns against {min(peers) * 1e6:.1f} µs a pair)"
        yield f"kl, {name}", measured, f"≥ {LEAST_SPEEDUP}×", speedup >= LEAST_SPEEDUP
        yield "  distance from brentq", f"{gap:.1e}", f"≤ {2 * TOLERANCE}", gap <= 2 * TOLERANCE


def derivation_rows():
    for name in [*NAMED, "hockey-stick:2", "alpha:1/3", "hockey-stick", "alpha"]:
        seconds = float(subprocess.run([sys.executable, "-c", DERIVE, name], capture_output=True, check=True).stdout)
        yield f"derive {name}", f"{seconds:.2f} s", f"< {MOST_SECONDS} s", seconds < MOST_SECONDS


if __name__ == "__main__":
    missed = False
    for rows in (tail_rows(), derivation_rows()):
        for name, measured, target, met in rows:
            print(f"{name:<28}{measured:<44}{target:<10}{'met' if met else 'MISSED'}", flush=True)
            missed |= not met
    sys.exit(int(missed))
