"""The channel solvers against CVXPY with Clarabel, side by side. Exits with 1 if a target is missed.

Losses are uniform on [0, 1], priors are Dirichlet, and β is 8. Times are the least of a few runs, in CPU seconds on
one thread. Ours include building the `Problem` from numpy arrays; the peer's include building its model, and Clarabel
keeps its default tolerances of 1e-8. Neither includes imports, nor the first derivation of a generator.
"""

import math
import sys
import time
import tracemalloc

import numpy as np
import scipy.linalg  # noqa: F401  (its threads can be limited only once it is loaded)
from threadpoolctl import threadpool_limits

import verify

BETA = 8
GENERATORS = ("kl", "pearson", "hellinger")


def random_problem(stimuli, actions):
    rng = np.random.default_rng(0)
    return rng.dirichlet(np.ones(stimuli)), rng.random((stimuli, actions))


def grid_problems():
    """A wider grid puts more actions in use, which is harder."""
    for width in (1, 3):
        grid = np.linspace(0, width, 64)
        yield f"uniform on [0, {width}]", np.ones(64), np.subtract.outer(grid, grid) ** 2
    grid = np.linspace(-5, 5, 64)
    yield "Gaussian on [−5, 5]", np.exp(-(grid**2) / 2), np.subtract.outer(grid, grid) ** 2


def timed(function, *arguments, runs=3):
    """The least time, and the value of F."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        value = function(*arguments)
        times.append(time.process_time() - start)
    return min(times), value


def fast(prior, loss, generator):
    solution = verify.solve_fast(verify.Problem(prior, loss), generator, BETA)
    assert solution.reached
    return solution.free_energy


def certified(prior, loss, generator):
    solution = verify.solve(verify.Problem(prior, loss), generator, BETA)
    assert solution.reached and solution.unique and solution.channel
    return float(solution.free_energy)


def by_clarabel(model):
    value = model.solve(solver="CLARABEL", max_threads=1)
    assert model.status == "optimal", model.status
    return value


def over_joint_law(prior, loss, generator):
    import cvxpy as cp

    # With the marginal as a variable of its own, the model stays sparse.
    joint, marginal = cp.Variable(loss.shape, nonneg=True), cp.Variable((1, loss.shape[1]))
    product = prior[:, None] @ marginal
    constraints = [cp.sum(joint, axis=1) == prior, cp.sum(joint, axis=0, keepdims=True) == marginal]
    if generator == "kl":
        information = cp.sum(cp.rel_entr(joint, product))
    else:
        bound = cp.Variable(loss.shape)
        # Pearson bounds x²/q from above, and Hellinger √(xq) from below: each is a rotated cone u·v ≥ t².
        u, v, t = (bound, product, joint) if generator == "pearson" else (joint, product, bound)
        u, v, t = (cp.vec(it, order="F") for it in (u, v, t))
        constraints.append(cp.SOC(u + v, cp.vstack([2 * t, u - v]), axis=0))
        information = cp.sum(bound) - 1 if generator == "pearson" else 2 - 2 * cp.sum(bound)
    objective = cp.Minimize(cp.sum(cp.multiply(loss, joint)) + information / BETA)
    return by_clarabel(cp.Problem(objective, constraints))


def in_mixture_form(prior, loss, _):
    import cvxpy as cp

    marginal = cp.Variable(loss.shape[1], nonneg=True)
    objective = cp.Maximize(prior @ cp.log(np.exp(-BETA * loss) @ marginal))
    return -by_clarabel(cp.Problem(objective, [cp.sum(marginal) == 1])) / BETA


def race(ours, peer, size, generator):
    arguments = *random_problem(size, size), generator
    (our_time, our_value), (peer_time, peer_value) = timed(ours, *arguments), timed(peer, *arguments)
    assert math.isclose(our_value, peer_value, rel_tol=1e-4), (our_value, peer_value)
    return peer_time / our_time, f"{our_time:.3f} s against {peer_time:.3f} s"


def peak_allocation(*arguments):
    tracemalloc.start()
    fast(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measurements():
    """Rows of work, figure, how it must compare, target and detail."""
    ratios = []
    for generator in GENERATORS:
        ratio, detail = race(fast, over_joint_law, 128, generator)
        ratios.append(ratio)
        yield f"fast 128², {generator}: × faster than the joint law", ratio, "≥", 20, detail
    yield "fast 128², geometric mean", math.prod(ratios) ** (1 / 3), "≥", 50, ""
    ratio, detail = race(fast, in_mixture_form, 512, "kl")
    yield "fast 512², kl: × faster than the mixture form", ratio, "≥", 3, detail
    for generator in GENERATORS:
        ratio, detail = race(certified, over_joint_law, 64, generator)
        yield f"50 digits 64², {generator}: × faster than 8 digits", ratio, "≥", 1, detail
    for generator in GENERATORS:
        base, _ = timed(certified, *random_problem(64, 64), generator)
        for name, prior, loss in grid_problems():
            spent, _ = timed(certified, prior, loss, generator, runs=1)
            yield f"50 digits, grid {name}, {generator}: × random", spent / base, "≤", 30, f"{spent:.2f} s"
    small, large = ((*random_problem(stimuli, 100), "kl") for stimuli in (10_000, 100_000))
    (small_time, _), (large_time, _) = timed(fast, *small), timed(fast, *large)
    yield "fast 100,000 × 100, kl: × the time of 10,000", large_time / small_time, "≤", 15, f"{large_time:.2f} s"
    small_peak, large_peak = peak_allocation(*small), peak_allocation(*large)
    yield "fast 100,000 × 100, kl: × its memory", large_peak / small_peak, "≤", 15, f"{large_peak / 2**20:.0f} MiB"


def main():
    for generator in GENERATORS:
        certified(*random_problem(3, 3), generator)
    missed = False
    for work, figure, relation, target, detail in measurements():
        met = figure >= target if relation == "≥" else figure <= target
        missed |= not met
        print(f"{work:<62}{figure:8.2f}  {relation} {target:<3} {'met' if met else 'MISSED':<7}{detail}", flush=True)
    return int(missed)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
