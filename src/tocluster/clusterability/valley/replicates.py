"""Near-copies of a row, such as technical replicates, count once.

Among independent rows, m log(d[m + 1] / d[m]) has the same exponential distribution for every m,
where d[m] is the distance to the m-th neighbour (Levina and Bickel 2004). Replicates break that:
the step from a row's last replicate to the next row is far longer than the others.
"""

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster.clusterability.valley import constants

_NEIGHBOURS = 12
_DISTANCES_AT_ONCE = 100_000


def near_copies(columns: FloatArray, least: int) -> dict[int, BoolArray]:
    """Which rows lie very near an earlier one, with fewer than `least` rows together.

    `columns` are (sets, features, rows), and only the sets that have such rows are given.
    """
    n, most, found = columns.shape[2], min(least - 1, constants.MOST_REPLICATES), {}
    step = max(1, 2 * _DISTANCES_AT_ONCE // (constants.PROBES * n))
    for first in range(0, len(columns), step) if n > _NEIGHBOURS and most > 1 else ():
        for s, radius in _radii(columns[first : first + step], most).items():
            if (copies := _within(columns[first + s].T, radius, most)).any():
                found[first + s] = copies
    return found


def _within(scaled: FloatArray, radius: float, most: int) -> BoolArray:
    from sklearn.neighbors import radius_neighbors_graph

    n, copies = len(scaled), np.zeros(len(scaled), np.bool_)
    rows, others = radius_neighbors_graph(scaled, radius).nonzero()
    sizes = 1 + np.bincount(rows, minlength=n)
    copies[rows[others < rows]] = True
    # A few sets of four or five rows are the small groups of an experiment, and not its subjects.
    few = n - np.count_nonzero(copies) < constants.FEWEST_ROWS
    return copies & (sizes <= 4 * most) & ~(few and np.median(sizes) > 3)


def _radii(columns: FloatArray, most: int) -> dict[int, float]:
    """For the sets that show one, a distance that parts up to `most` near-copies from the rest."""
    probes = columns[..., :: -(-2 * columns.shape[2] // constants.PROBES)]
    squares = (-2 * probes).swapaxes(1, 2) @ columns
    squares += np.einsum("sji,sji->si", columns, columns)[:, None]
    squares.partition(_NEIGHBOURS)
    nearest = np.sort(squares[..., : _NEIGHBOURS + 1]).transpose(2, 0, 1).copy()
    logs = np.log(np.maximum(nearest[1:] - nearest[0], 1e-12)) / 2
    steps = (logs[1:] - logs[:-1]) * np.arange(1, _NEIGHBOURS)[:, None, None]
    means = np.add.reduce(steps, axis=2) / steps.shape[2]
    usual = np.sort(means, axis=0)[len(means) // 2]
    beyond_chance = max(constants.NEAR_COPY_JUMP / 1.5, 1 + 6 / steps.shape[2] ** 0.5)
    jumping = (means[: most - 1].max(axis=0) > usual * beyond_chance).nonzero()[0].tolist()
    radii = {s: _radius(logs[:, s].T, steps[:, s].T, usual[s], most) for s in jumping}
    return {s: radius for s, radius in radii.items() if radius is not None}


def _radius(logs: FloatArray, steps: FloatArray, usual: float, most: int) -> float | None:
    """From each probe's log distances to its neighbours, and the steps between them."""
    last, each = steps[:, : most - 1].argmax(axis=1), np.arange(len(steps))
    inner, outer = logs[each, last], logs[each, last + 1]
    clear = steps[each, last] > constants.NEAR_COPY_JUMP * usual
    clear &= inner - outer < np.log(constants.NEAR_COPY_RATIO)
    if clear.mean() < 0.15:
        return None
    inner, outer = inner[clear], outer[clear]
    # Between the two, but no farther than replicates spread.
    return float(np.exp(min(np.median(inner + outer) / 2, np.median(inner) + 1.5)))
