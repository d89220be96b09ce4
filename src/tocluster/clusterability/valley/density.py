"""Valleys of any shape, in few dimensions: the places where a density tree is thin."""

import math
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.stacks import in_stacks, some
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


def tree_axes(scaled: FloatArray) -> list[FloatArray | None]:
    """For each set, from standardised features to the space of the tree; None if it is blind."""
    if scaled.shape[1] < 2 * constants.ROWS_A_BALL:
        return [None] * len(scaled)
    related = _related(scaled)
    return in_stacks(
        lambda sets: _axes_among(some(scaled, sets), related[sets]),
        range(len(scaled)),
        related.sum(axis=1).tolist().__getitem__,
    )


def _axes_among(scaled: FloatArray, related: BoolArray) -> list[FloatArray | None]:
    """`tree_axes` of sets with equally many `related` features."""
    (sets, n, p), chosen = scaled.shape, related.nonzero()[1].reshape(len(related), -1)
    most, count = min(constants.TREE_DIMENSIONS, max(int(math.log(n, 3)), 3)), chosen.shape[1]
    if count < p:
        scaled = scaled.mT[np.arange(sets)[:, None], chosen].mT
    held = constants.TREE_VARIANCE * np.einsum("sij,sij->s", scaled, scaled)[:, None] / n
    hopeful = np.arange(sets)
    if 3 < count <= constants.ALL_FEATURES:  # which spares most sets their axes
        variances = np.linalg.eigvalsh(scaled.mT @ scaled)[:, -most:] / n
        hopeful = (variances.sum(axis=1) >= held[:, 0]).nonzero()[0]
    found: list[FloatArray | None] = [None] * sets
    for s in hopeful.tolist():
        axes = np.eye(min(count, 3))
        if count > 3:
            variances, axes = principal_axes(scaled[s], most + 1)
            needed = 1 + sum(variances.cumsum() < held[s])
            if count > constants.ALL_FEATURES:
                needed = min(needed, sum(variances > noise_edge(n, count)) or needed)
            if needed > most:
                continue
            axes = axes[:, : max(needed, 3)]
        found[s] = everywhere = np.zeros((p, axes.shape[1]))
        everywhere[chosen[s]] = _evened(scaled[s], axes)
    return found


def _related(scaled: FloatArray) -> BoolArray:
    """Each set's features that depend on another in any way; all, if there are few or none do.

    A feature that depends on none has no part in a shape, and only blurs the gaps.
    """
    (sets, n, p), orders = scaled.shape, np.arange(1, 5)
    if not 3 < p <= _MOST_COMPARED or n < constants.ROWS_FOR_RELATIONS:
        return np.ones((sets, p), np.bool_)
    waves = np.sqrt(2 / n) * np.cos(np.pi / n * np.outer(np.arange(n) + 0.5, orders))
    ranks, order = np.empty((sets, n, p), np.int64), np.ascontiguousarray(scaled.mT).argsort()
    np.put_along_axis(ranks.mT, order, np.arange(n), axis=2)
    terms = waves.astype(np.float32).take(ranks, axis=0).reshape(sets, n, -1)
    products = (terms.mT @ terms).reshape(sets, p, 4, p, 4)
    chi_squares = n * np.einsum("sfagb,sfagb->sfg", products, products) * (1 - np.eye(p))
    related: BoolArray = chi_squares.max(axis=2) > constants.RELATED
    related[~related.any(axis=1)] = True
    return related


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
