"""Exact counts at size 10⁶ and total 10⁴, beside python-flint's truncated polynomial power."""

import sys
import time

from flint import fmpz_poly

from verify.asf import Satisfactions

SIZE, TOTAL, CAPS = 10**6, 10**4, (1, 7, 1000)


def ours(cap):
    return Satisfactions(SIZE, TOTAL, cap=cap).count


def peer(cap):
    return int(fmpz_poly([1] * (cap + 1)).pow_trunc(SIZE, TOTAL + 1)[TOTAL])


def timed(route, cap):
    start = time.process_time()
    return route(cap), time.process_time() - start


def main():
    print("target: the same count, faster than the peer, and under 1 s (CPU time)")
    print(f"{'cap':>5} {'ours (s)':>9} {'flint (s)':>10} {'ratio':>8}")
    missed = False
    for cap in CAPS:
        (count, seconds), (expected, peer_seconds) = timed(ours, cap), timed(peer, cap)
        met = count == expected and seconds < min(1, peer_seconds)
        missed |= not met
        figures = f"{cap:>5} {seconds:>9.4f} {peer_seconds:>10.2f} {peer_seconds / seconds:>7.0f}×"
        print(figures, "met" if met else "MISSED", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
