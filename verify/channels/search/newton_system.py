"""The Newton system of the interior-point method, solved on the shorter side of the problem.

With G = p·(r − 1), and H = Σₐ m(a)·(diag(w) − wwᵀ/Σw) for w = p·(f*)″, the unknowns dλ, dm and a shift u satisfy

    H dλ + G dm = b,    Gᵀdλ − (z/m) dm + u = e,    Σ dm = 0.

G is centred, so that nothing cancels when β is tiny. A constant added to dλ changes nothing, and is fixed arbitrarily.
"""

import numpy as np

from verify.channels.program.arrays import (
    Array,
    full,
    holds_balls,
    midpoints,
    product,
    roundoff,
    solved,
    solved_definite,
)

# Up to this many stimuli, the square system is the quicker whatever the number of actions.
_FEW_STIMULI = 32


def directions(
    prior: Array, gradients: Array, slopes: Array, masses: Array, slacks: Array, damping: Array, b: Array, e: Array
) -> tuple[Array, Array]:
    """dλ and dm, with a column for each column of b and e. `damping` is added to the diagonal of H."""
    weights = slopes * prior[:, None]
    stiffness = prior @ slopes + roundoff(prior) ** 2
    few = len(prior) <= max(_FEW_STIMULI, 2 * len(masses))
    solver = _over_stimuli if few else _over_actions
    moves, changes = solver(prior, gradients, weights, stiffness, masses, midpoints(masses / slacks), damping, b, e)
    return midpoints(moves), midpoints(changes)


def _over_stimuli(
    prior: Array, gradients: Array, weights: Array, stiffness: Array, masses: Array, pull: Array, damping: Array,
    b: Array, e: Array,
) -> tuple[Array, Array]:  # fmt: skip
    share = pull / pull.sum()
    e = e - share @ e
    pulled = gradients - (gradients @ share)[:, None]
    right = b + pulled @ (e * pull[:, None])
    pulled *= np.sqrt(pull)
    weights *= np.sqrt(masses / stiffness)
    # H is a graph Laplacian: its diagonal comes from the other entries, with no cancellation.
    laplacian, diagonal = product(weights, weights.T), np.diag_indices(len(prior))
    laplacian[diagonal] = 0
    degrees = laplacian.sum(axis=1)
    matrix = product(pulled, pulled.T)
    matrix -= laplacian
    matrix[diagonal] = (matrix[diagonal] + degrees) * (1 + 8 * roundoff(prior)) + damping
    anchor = np.argmax(midpoints(matrix[diagonal]))
    matrix[anchor, anchor] *= 2
    if holds_balls(matrix):
        units = midpoints(1 / np.sqrt(matrix[diagonal]))[:, None]
        moves = solved(matrix * units * units.T, right * units) * units
    else:
        moves = solved_definite(matrix, right)
    return moves, (pulled.T @ moves) * np.sqrt(pull)[:, None] - e * pull[:, None]


def _over_actions(
    prior: Array, gradients: Array, weights: Array, stiffness: Array, masses: Array, pull: Array, damping: Array,
    b: Array, e: Array,
) -> tuple[Array, Array]:  # fmt: skip
    """Eliminate dλ, whose block is diagonal once the changes of the offsets are unknowns too."""
    count = len(masses)
    weights *= masses
    degrees = weights.sum(axis=1) + damping
    root = np.sqrt(degrees)[:, None]
    coupling = np.empty((len(prior), 2 * count), dtype=prior.dtype)
    np.multiply(weights, 1 / root, out=coupling[:, :count])
    np.multiply(gradients, 1 / root, out=coupling[:, count:])
    matrix = full(np.empty((2 * count + 1, 2 * count + 1), dtype=prior.dtype), 0)
    matrix[:-1, :-1] = -product(coupling.T, coupling)
    offsets, actions = np.arange(count), np.arange(count, 2 * count)
    matrix[offsets, offsets] = 0
    own = (damping / degrees) @ weights - matrix[:count, :count].sum(axis=1)
    matrix[offsets, offsets] = own + masses * stiffness * roundoff(prior)
    anchor = np.argmax(midpoints(own))
    matrix[anchor, anchor] += masses[anchor] * stiffness[anchor] if count == 1 else own[anchor]
    matrix[actions, actions] -= 1 / pull
    units = midpoints(1 / np.sqrt(abs(matrix.diagonal()[:-1])))
    units = np.append(units, 1 / units[actions].max())[:, None]
    matrix[actions, -1] = matrix[-1, actions] = 1
    right = np.vstack([-(coupling.T @ (b / root)), e[:1] * 0])
    right[actions] += e
    solution = solved(matrix * units * units.T, right * units) * units
    return (b / root - coupling @ solution[:-1]) / root, solution[actions]
