"""Valleys of any shape, in few dimensions: the places where a density tree is thin."""

import math
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._kernels.density import measure_links, reach_tree
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.space import noise_edge

_MOST_PROBES = 400
_MOST_COMPARED = 100


@dataclass(frozen=True)
class Links:
    """The tree at one size of ball, with each link measured."""

    ends: IntArray
    surprise: FloatArray
    """Minus the logarithm of each link's p-value."""
    part: IntArray
    """Of each row, once the significant links are cut."""

    def sides(self) -> BoolArray:
        """The rows on one side of the deepest link."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        n, rest = len(self.part), np.delete(self.ends, self.surprise.argmax(), axis=0)
        graph = coo_array((np.ones(n - 2), tuple(rest.T)), shape=(n, n))
        sides: BoolArray = connected_components(graph, directed=False)[1] == 1
        return sides


def tree_axes(scaled: FloatArray) -> FloatArray | None:
    """From standardised features to the space of the tree; None where it would be blind."""
    n, p = scaled.shape
    most = min(constants.TREE_DIMENSIONS, max(int(math.log(n, 3)), 3))
    if n < 2 * constants.ROWS_A_BALL:
        return None
    chosen = _related(scaled)
    some, axes = scaled if len(chosen) == p else scaled[:, chosen], np.eye(min(len(chosen), 3))
    if 3 < len(chosen) <= constants.ALL_FEATURES:
        # Spares the axes: `most` of them hold at most this, by Cauchy and Schwarz.
        scatter = some.T @ some
        if most * np.vdot(scatter, scatter) < (constants.TREE_VARIANCE * scatter.trace()) ** 2:
            return None
    if len(chosen) > 3:
        variances, axes = principal_axes(some, most + 1)
        needed = 1 + sum(variances.cumsum() < constants.TREE_VARIANCE * np.vdot(some, some) / n)
        if len(chosen) > constants.ALL_FEATURES:
            needed = min(needed, sum(variances > noise_edge(*some.shape)) or needed)
        if needed > most:
            return None
        axes = axes[:, : max(needed, 3)]
    everywhere = np.zeros((p, axes.shape[1]))
    everywhere[chosen] = _evened(some, axes)
    return everywhere


def _related(scaled: FloatArray) -> IntArray:
    """The features that depend on another in any way; all, if there are few or none do.

    A feature that depends on none has no part in a shape, and only blurs the gaps.
    """
    (n, p), orders = scaled.shape, np.arange(1, 5)
    if not 3 < p <= _MOST_COMPARED or n < constants.ROWS_FOR_RELATIONS:
        return np.arange(p)
    waves = np.sqrt(2 / n) * np.cos(np.pi / n * np.outer(np.arange(n) + 0.5, orders))
    ranks = np.empty((n, p), np.int64)
    ranks[np.ascontiguousarray(scaled.T).argsort(), np.arange(p)[:, None]] = np.arange(n)
    terms = waves.astype(np.float32).take(ranks, axis=0).reshape(n, -1)
    chi_squares = n * ((terms.T @ terms) ** 2).reshape(p, 4, p, 4).sum(axis=(1, 3))
    np.fill_diagonal(chi_squares, 0)
    related = np.flatnonzero(chi_squares.max(axis=1) > constants.RELATED)
    return related if len(related) else np.arange(p)


def _evened(scaled: FloatArray, axes: FloatArray) -> FloatArray:
    """Stretch `axes` until neighbours lie evenly about a row (Art, Gnanadesikan, Kettenring 1982).

    Standardising squeezes the gaps between long groups, and this opens them again.
    """
    from scipy.spatial import KDTree

    n, d = len(scaled), axes.shape[1]
    count = min(constants.METRIC_NEIGHBOURS, n // constants.ROWS_A_BALL)
    for _ in range(constants.METRIC_ROUNDS if d > 1 else 0):
        points = scaled @ axes
        probes = points[:: n // _MOST_PROBES + 1]
        steps = points[KDTree(points).query(probes, count + 1)[1]] - probes[:, None]
        steps /= np.sqrt(np.einsum("ijk,ijk->i", steps, steps) + 1e-24)[:, None, None]
        steps = steps.reshape(-1, d)
        shape = steps.T @ steps * (d / len(probes)) + 1e-3 * np.eye(d)
        axes = axes @ np.linalg.inv(np.linalg.cholesky(shape)).T
    return axes


def links(points: FloatArray, least: int, level: float, among: int) -> list[Links]:
    """The tree at each size of ball, cut where a link's p-value `among` so many rows is `level`."""
    from scipy.spatial import KDTree

    n = len(points)
    counts = constants.NEIGHBOURS[: max(sum(n >= constants.ROWS_A_BALL * constants.NEIGHBOURS), 1)]
    radii = np.ascontiguousarray(KDTree(points).query(points, counts + 1)[0].T)
    singles = np.ascontiguousarray((points - np.median(points, axis=0)).T, np.float32)
    found = []
    for scale in range(len(counts)):
        progress.stop_if_cancelled()
        ends, lengths = np.empty((n - 1, 2), np.int64), np.empty(n - 1)
        reach_tree(singles, radii[scale], ends, lengths)
        order = np.argsort(lengths)
        ends, lengths = ends[order], lengths[order]
        offset = constants.LINK_OFFSET[scale] - math.log(among)
        bar = math.sqrt(2 * max(-math.log(level) - offset, 1.0))
        depths, part = np.empty(n - 1), np.empty(n, np.int64)
        settings = least, constants.RIPPLE, constants.GAIN[scale], bar
        measure_links(singles, radii, counts, scale, ends, lengths, *settings, depths, part)
        found.append(Links(ends, np.where(depths > 0, depths**2 / 2 + offset, -np.inf), part))
    return found


def dense_parts(points: FloatArray, least: int, level: float) -> tuple[list[IntArray], list[float]]:
    """The rows of each part that no size of ball divides further, and the valleys' p-values."""
    parts, kept, waiting = [], [], [np.arange(len(points))]
    while waiting:
        rows, part = waiting.pop(), None
        if len(rows) >= 2 * max(least, constants.ROWS_A_BALL):
            # A few clear valleys count for more than one that is clearer still.
            best = max(
                links(points[rows], least, level, len(points)),
                key=lambda one: np.log1p(np.maximum(one.surprise + math.log(level), 0)).sum(),
            )
            part = best.part
            cut = part[best.ends[:, 0]] != part[best.ends[:, 1]]
            kept += np.minimum(np.exp(-best.surprise[cut]), level).tolist()
        if part is None or part.min() == part.max():
            parts.append(rows)
        else:
            waiting += [rows[part == one] for one in np.unique(part)]
    return parts, kept


def is_thin(points: FloatArray) -> bool:
    """Whether the rows lie along a curve, going by how fast their neighbourhoods grow."""
    from scipy.spatial import KDTree

    n, d = points.shape
    if d < 2 or n < constants.ROWS_FOR_A_CURVE:
        return False
    probes = points[:: n // _MOST_PROBES + 1]
    # A curve of many rows is a band from close by, so a sample of them is looked at too.
    for step in {1, n // _MOST_PROBES + 1}:
        near, far = KDTree(points[::step]).query(probes, [5, 17])[0].T + 1e-12
        if np.median(far / near) > 4 ** (1 / constants.THIN):
            return True
    return False
