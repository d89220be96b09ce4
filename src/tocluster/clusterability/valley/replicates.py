"""Near-copies of a row, such as technical replicates, count once.

Among independent rows, m log(d[m + 1] / d[m]) has the same exponential distribution for every m,
where d[m] is the distance to the m-th neighbour (Levina and Bickel 2004). Replicates break that:
the step from a row's last replicate to the next row is far longer than the others.
"""

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster.clusterability.valley import constants

_NEIGHBOURS = 12


def near_copies(scaled: FloatArray, least: int) -> BoolArray:
    """Which rows lie very near an earlier one, in sets of fewer than `least` rows."""
    n, most = len(scaled), min(least - 1, constants.MOST_REPLICATES)
    copies = np.zeros(n, np.bool_)
    radius = _radius(scaled, most) if n > _NEIGHBOURS and most > 1 else None
    if radius is None:
        return copies
    from sklearn.neighbors import radius_neighbors_graph

    rows, others = radius_neighbors_graph(scaled, radius).nonzero()
    sizes = 1 + np.bincount(rows, minlength=n)
    copies[rows[others < rows]] = True
    # A few sets of four or five rows are the small groups of an experiment, and not its subjects.
    few = n - np.count_nonzero(copies) < constants.FEWEST_ROWS
    return copies & (sizes <= 4 * most) & ~(few and np.median(sizes) > 3)


def _radius(scaled: FloatArray, most: int) -> float | None:
    """A distance that parts near-copies from other rows, if sets of up to `most` show one."""
    probes = scaled[:: -(-2 * len(scaled) // constants.PROBES)]
    squares = (-2 * probes) @ scaled.T
    squares += np.einsum("ij,ij->i", scaled, scaled)
    squares.partition(_NEIGHBOURS)
    nearest = np.sort(squares[:, : _NEIGHBOURS + 1])
    logs = np.log(np.maximum(nearest[:, 1:] - nearest[:, :1], 1e-12)) / 2
    steps = (logs[:, 1:] - logs[:, :-1]) * np.arange(1, _NEIGHBOURS)
    means = (np.add.reduce(steps) / len(steps)).tolist()
    usual = sorted(means)[len(means) // 2]
    beyond_chance = max(constants.NEAR_COPY_JUMP / 1.5, 1 + 6 / len(steps) ** 0.5)
    if max(means[: most - 1]) <= usual * beyond_chance:
        return None
    last, each = steps[:, : most - 1].argmax(axis=1), np.arange(len(steps))
    inner, outer = logs[each, last], logs[each, last + 1]
    clear = steps[each, last] > constants.NEAR_COPY_JUMP * usual
    clear &= inner - outer < np.log(constants.NEAR_COPY_RATIO)
    if clear.mean() < 0.15:
        return None
    inner, outer = inner[clear], outer[clear]
    # Between the two, but no farther than replicates spread.
    return float(np.exp(min(np.median(inner + outer) / 2, np.median(inner) + 1.5)))
