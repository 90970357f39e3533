"""Whole commands, as a user runs them: how long they take, how they scale, and how fast they refuse.

Exits with 1 if a target is missed. Each run is a fresh process with 2 GiB of address space.
"""

import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

# A child's peak memory starts from its parent's, so this script does not import the package.
MEMORY_CAP = 2 << 30
GENERATORS = "kl pearson hellinger reverse-kl neyman total-variation jensen-shannon triangular hockey-stick alpha"
INEQUALITIES = [
    ("log(1+x) >= 2*x/(2+x)", "x >= 0"),
    ("log(1+x) <= x/sqrt(1+x)", "x >= 0"),
    ("(sqrt(r)-1)^2 <= r*log(r)-r+1", "r > 0"),
    ("(1+1/x)^x < exp(1)", "x > 0"),
    ("(exp(x)+exp(-x))/2 <= exp(x^2/2)", "x > 0"),
]
OVERSIZED = ["9^9^9^9", "1e-999999999999", "(" * 5000 + "1" + ")" * 5000]


def run(*arguments, code=0):
    """Seconds by the clock, and the peak memory in MiB."""
    start = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, "-m", "verify", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL if code else None,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode == code, (str(arguments)[:200], child.returncode)
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def saved(name, header, rows):
    np.savetxt(name, rows, "%.6f", ",", header=",".join(header), comments="")
    return name


def problem(stimuli, actions=10):
    cells = np.random.default_rng(0).random((stimuli, actions + 1))
    return saved("problem.csv", ["prior", *(f"a{it}" for it in range(actions))], cells)


def runs(replicates):
    penalty, scale, replicate = np.meshgrid(0.8 ** np.arange(10), np.linspace(0, 1, 17), np.arange(replicates))
    loss = (penalty / (penalty + scale)) ** 2 * (1 + np.sin(replicate) / 100)
    rows = np.stack([penalty, scale, replicate, loss], axis=-1).reshape(-1, 4)
    return saved("runs.csv", ["setting", "scale", "replicate", "loss"], rows)


def data(rows):
    columns = np.random.default_rng(0).normal(size=(rows, 11))
    columns[:, -1] += columns[:, :-1].sum(axis=1)
    return saved("data.csv", [*(f"x{it}" for it in range(10)), "y"], columns)


def claims(count):
    one = "@claim(x=POSITIVE)\ndef bound_{0}(x):\n    return log(x) <= x/{0} - 1 + log({0})\n"
    body = "".join(one.format(it + 1) for it in range(count))
    Path("paper.py").write_text(f"from verify import POSITIVE, claim, log\n{body}")
    return "paper.py"


def ramp(size, step=1):
    return ",".join(f"{it}/{size * (size + 1) // 2}" for it in range(1, size + 1)[::step])


def taylor(degree):
    return "exp(x) >= " + "+".join(f"x^{it}/{math.factorial(it)}" for it in range(degree + 1))


def certificate(stimuli):
    run("solve", problem(stimuli), "--beta", 8, "--certificate", "proof.json")
    return "proof.json"


def space(total):
    return "--size", 100 * total, "--total", total, "--cap", 7


# The command, the usual size of its input, what that counts, and its arguments at a size.
SCALING = [
    ("check", 10, "claims", lambda n: [claims(n), "--jobs", 1]),
    ("tables", 10, "claims", lambda n: [claims(n), "--jobs", 1]),
    ("report", 10, "claims", lambda n: [claims(n), "--jobs", 1, "--out", "report.html"]),
    ("prove", 3, "terms", lambda n: [taylor(n), "--where", "x > 0"]),
    ("derive", 3, "kinks", lambda n: ["+".join(f"max(r-{it + 2},0)" for it in range(n))]),
    ("divergence", 500, "outcomes", lambda n: ["kl", "--p", ramp(n), "--q", ramp(n, -1)]),
    ("tail", 1000, "digits", lambda n: ["kl", "--q", "0.1", "--info", "0.2", "--digits", n]),
    ("solve", 100, "rows of 10 actions", lambda n: [problem(n), "--beta", 8]),
    ("solve --fast", 10_000, "rows of 10 actions", lambda n: [problem(n), "--beta", 8]),
    ("recheck", 100, "rows of 10 actions", lambda n: [certificate(n)]),
    ("frontier", 10, "rows of 10 actions", lambda n: [problem(n)]),
    ("asf count", 1000, "total, at 100 times that size", lambda n: space(n)),
    ("asf bound", 1000, "total, at 100 times that size", lambda n: [*space(n), "--threshold", 2, "--info", 1]),
    ("asf famine", 50, "weights", lambda n: ["--weights", ramp(n), "--total", 1, "--threshold", f"1/{n}"]),
    ("recover", 20, "replicates of 170 runs", lambda n: [runs(n)]),
    ("audit", 400, "rows", lambda n: [data(n), "--target", "y", "--learner", "ridge", "--jobs", 1]),
]


def timings():
    """Rows of work, seconds and target."""
    yield "--help, least of 5", min(run("--help")[0] for _ in range(5)), 0.3
    yield "derive, slowest named generator or family", max(run("derive", it)[0] for it in GENERATORS.split()), 2
    yield "prove, slowest of five", max(run("prove", it, "--where", where)[0] for it, where in INEQUALITIES), 3
    refusals = [
        (["prove", f"{it} > 0"], ["derive", f"r-{it}"], ["tail", "kl", "--q=0", f"--info={it}"]) for it in OVERSIZED
    ]
    yield "refusing oversized input, slowest", max(run(*it, code=2)[0] for each in refusals for it in each), 3


def main():
    missed = False
    for work, seconds, target in timings():
        missed |= seconds > target
        print(f"{work:<45}{seconds:6.2f} s  ≤ {target:<4}{'met' if seconds <= target else 'MISSED'}", flush=True)
    for name, size, what, arguments in SCALING:
        (small_time, small_peak), (large_time, large_peak) = (
            run(*name.split(), *arguments(n)) for n in (size, 10 * size)
        )
        print(
            f"{name:<13}{size:>6,} → {10 * size:<8,}{what:<31}{small_time:5.1f} → {large_time:4.1f} s"
            f"{small_peak:6.0f} → {large_peak:.0f} MiB",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.exit(main())
