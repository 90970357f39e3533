"""The fast solver on large problems, and the commands on textbook ones. Exits with 1 if a target is missed.

The peers are one pass of `exp` over the loss, R's mixsqp (Debian's r-cran-mixsqp), and release 0.1.0, which is taken
from git. Times are CPU seconds on one thread, and ours include building the `Problem`. Every gap is recomputed here,
from the channel and λ alone. Name some of the groups below to run only those.
Install OpenBLAS for R (libopenblas0-serial): with the reference BLAS, mixsqp takes half as long again.
"""

import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")

import numpy as np

import verify

RELEASE = "5ea49c8"
GAP = 1e-10
# f and f*, typed apart from the product's own derivation, with (f*)′ and the edge of its domain.
FORMULAS = {
    "pearson": (
        lambda r: (r - 1) ** 2,
        lambda y: np.maximum(1 + y / 2, 0) ** 2 - 1,
        lambda y: np.maximum(1 + y / 2, 0),
        math.inf,
    ),
    "hellinger": (lambda r: (np.sqrt(r) - 1) ** 2, lambda y: y / (1 - y), lambda y: 1 / (1 - y) ** 2, 1),
}
MIXSQP = """
arguments <- commandArgs(TRUE)
rows <- as.integer(arguments[2]); columns <- as.integer(arguments[3])
kernel <- matrix(readBin(arguments[1], "double", rows * columns), rows, columns)
invisible(loadNamespace("mixsqp"))
spent <- system.time(fit <- mixsqp::mixsqp(kernel, control = list(verbose = FALSE)))
cat(spent[1] + spent[2], format(fit$x, digits = 17))
"""


def random(stimuli, actions):
    rng = np.random.default_rng(0)
    return rng.dirichlet(np.ones(stimuli)), rng.random((stimuli, actions))


def source(density, points, width):
    grid = np.linspace(-width, width, points)
    return density(grid) / density(grid).sum(), np.subtract.outer(grid, grid) ** 2


def gaussian(points, width):
    return source(lambda x: np.exp(-(x**2) / 2), points, width)


def laplace(points, width):
    return source(lambda x: np.exp(-abs(x)), points, width)


def mixture(draws, points):
    rng = np.random.default_rng(0)
    sample = rng.choice([-3.0, 0.0, 3.0], draws) + rng.normal(size=draws)
    loss = np.subtract.outer(sample, np.linspace(sample.min(), sample.max(), points))
    return np.full(draws, 1 / draws), np.square(loss, out=loss)


def timed(work, runs):
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def solved(prior, loss, generator, beta, runs):
    verify.solve_fast(verify.Problem(*random(3, 3)), generator, 8)
    return timed(lambda: verify.solve_fast(verify.Problem(prior, loss), generator, beta), runs)


def kl_gap(prior, kernel, marginal, beta):
    return math.log(((prior / (kernel @ marginal)) @ kernel).max()) / beta


def general_gap(prior, loss, generator, beta, solution):
    f, conjugate, ratio, edge = FORMULAS[generator]
    used = list(solution.support)
    channel, marginal = solution.channel[:, used], prior @ solution.channel[:, used]
    upper = prior @ (channel * loss[:, used]).sum(axis=1) + prior @ f(channel / marginal) @ marginal / beta
    gains = beta * (solution.multipliers[:, None] - loss)
    low, high = -gains.max(axis=0), np.minimum(-gains.min(axis=0), edge - gains.max(axis=0))
    for _ in range(32):
        middle = (low + high) / 2
        short = prior @ ratio(gains + middle) < 1
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    return upper - prior @ solution.multipliers + (prior @ conjugate(gains + low) - low).max() / beta


def by_mixsqp(kernel, folder):
    (path := folder / "kernel").write_bytes(kernel.tobytes(order="F"))
    command = ["Rscript", "-e", MIXSQP.strip().replace("\n", "; "), path, *map(str, kernel.shape)]
    seconds, *marginal = map(float, subprocess.run(command, check=True, capture_output=True).stdout.split())
    return seconds, np.array(marginal)


def by_release(folder, *case):
    if not (root := folder / "release").exists():
        root.mkdir()
        archive = subprocess.run(
            ["git", "archive", RELEASE], cwd=Path(__file__).parents[2], capture_output=True, check=True
        )
        subprocess.run(["tar", "-x", "-C", root], input=archive.stdout, check=True)
    command = [sys.executable, __file__, "--time", json.dumps(case)]
    child = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(root)}, check=True, capture_output=True)
    seconds, package = json.loads(child.stdout)
    assert package.startswith(str(root))
    return seconds


def kl(folder):
    for make, shape, beta in [
        (random, (2048, 2048), 8),
        (laplace, (1000, 4), 2),
        (mixture, (20_000, 200), 0.5),
        (mixture, (100_000, 400), 0.5),
    ]:
        prior, loss = make(*shape)
        name, exponents = f"kl, {make.__name__} {len(loss):,} × {loss.shape[1]:,}", -beta * loss
        kernel = np.exp(exponents)
        one_pass, _ = timed(lambda: np.exp(exponents, out=kernel), 3)  # noqa: B023
        seconds, solution = solved(prior, loss, "kl", beta, 3)
        gap = kl_gap(prior, kernel, solution.marginal, beta)
        assert gap <= GAP, gap
        yield f"{name}: passes of exp", seconds / one_pass, "≤", 25, f"{seconds:.3f} s, gap {gap:.0e}"
        if make is mixture:
            peer, marginal = by_mixsqp(kernel, folder)
            detail = f"{peer:.2f} s, gap {kl_gap(prior, kernel, marginal, beta):.0e}"
            yield f"{name}: × faster than mixsqp", peer / seconds, "≥", 5, detail


def against_release(folder, make, shape, generator, beta, runs, target):
    prior, loss = make(*shape)
    seconds, solution = solved(prior, loss, generator, beta, runs)
    kernel = np.exp(-beta * (loss - loss.min(axis=1, keepdims=True)))
    gap = (
        kl_gap(prior, kernel, solution.marginal, beta)
        if generator == "kl"
        else general_gap(prior, loss, generator, beta, solution)
    )
    assert gap <= GAP, gap
    then = by_release(folder, make.__name__, shape, generator, beta, runs)
    name = f"{generator}, {make.__name__} {len(loss)}², β = {beta}: × faster than 0.1.0"
    return name, then / seconds, "≥", target, f"{seconds:.3f} s against {then:.3f} s, {len(solution.support)} in use"


def large(folder):
    for generator in FORMULAS:
        yield against_release(folder, random, (2048, 2048), generator, 8, 2, 5)


def small(folder):
    rows = [against_release(folder, random, (128, 128), name, 8, 15, 0) for name in ("kl", *FORMULAS)]
    detail = ", ".join(f"{row[1]:.2f}" for row in rows)
    yield "128², three generators: × faster than 0.1.0", math.prod(row[1] for row in rows) ** (1 / 3), "≥", 1, detail


def dense(folder):
    for make, shape in ((random, (512, 512)), (laplace, (400, 4))):
        rows = [against_release(folder, make, shape, name, 1000, 2, 0) for name in ("kl", *FORMULAS)]
        mean, detail = math.prod(row[1] for row in rows) ** (1 / 3), ", ".join(f"{row[1]:.2f}" for row in rows)
        yield f"{make.__name__} {shape[0]}², β = 1000, three generators: × faster than 0.1.0", mean, "≥", 1, detail


def memory(_):
    for generator, draws in (("kl", 1_000_000), ("pearson", 100_000)):
        prior, loss = mixture(draws, 200)
        tracemalloc.start()
        seconds, solution = solved(prior, loss, generator, 0.5, 1)
        copies = tracemalloc.get_traced_memory()[1] / loss.nbytes
        tracemalloc.stop()
        assert solution.reached
        yield f"{generator}, mixture {draws:,} × 200: copies of the loss", copies, "≤", 4, f"{seconds:.1f} s"


def commands(folder):
    prices = np.arange(1, 11)
    posted = np.ones(10), -np.where(prices <= prices[:, None], prices, 0)
    for name, (prior, loss), (command, *flags), limit in [
        ("frontier, Gaussian on 32 points", gaussian(32, 4), ["frontier"], 10),
        ("total variation, Gaussian on 41, β = 1", gaussian(41, 10), ["solve", "--generator", "tv", "--beta", "1"], 5),
        ("the same at β = 1/2", gaussian(41, 10), ["solve", "--generator", "tv", "--beta", "1/2"], 5),
        ("posted prices, 10 × 10, β = 1e6", posted, ["solve", "--beta", "1e6"], 5),
    ]:
        (path := folder / "problem.json").write_text(json.dumps({"prior": prior.tolist(), "loss": loss.tolist()}))
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        subprocess.run([sys.executable, "-m", "verify", command, path, *flags], check=True, capture_output=True)
        spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
        yield f"{name}: seconds", spent, "≤", limit, f"{time.monotonic() - start:.1f} s by the clock"


def main(names):
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for group in [it for it in (kl, large, small, dense, memory, commands) if it.__name__ in names or not names]:
            for work, figure, relation, target, detail in group(Path(folder)):
                met = figure >= target if relation == "≥" else figure <= target
                missed |= not met
                print(
                    f"{work:<66}{figure:8.2f}  {relation} {target:<3} {'met' if met else 'MISSED':<7}{detail}",
                    flush=True,
                )
    return int(missed)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--time"]:
        maker, size, *arguments = json.loads(sys.argv[2])
        print(json.dumps([solved(*globals()[maker](*size), *arguments)[0], verify.__file__]))
    else:
        sys.exit(main(sys.argv[1:]))
