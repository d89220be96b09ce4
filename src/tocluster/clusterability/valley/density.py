"""Valleys of any shape, in few dimensions: the places where a density tree is thin."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.stacks import in_stacks, some
from tocluster._kernels.density import measure_links, reach_trees
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.nearest import distances_to_nearest, steps_to_nearest
from tocluster.clusterability.valley.space import noise_edge

_MOST_PROBES = 400
_MOST_COMPARED = 100


@dataclass(frozen=True)
class Links:
    """The trees of one set, one for each size of ball, with each link measured."""

    ends: IntArray
    surprise: FloatArray
    """Minus the logarithm of each link's p-value."""
    parts: IntArray
    """Of each row, once the significant links are cut."""

    def sides(self) -> BoolArray:
        """The rows on one side of the deepest link."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        n = self.parts.shape[1]
        tree, link = divmod(int(self.surprise.argmax()), n - 1)
        graph = coo_array((np.ones(n - 2), tuple(np.delete(self.ends[tree], link, 0).T)), (n, n))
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
    first: dict[int, FloatArray] = dict.fromkeys(hopeful.tolist(), np.eye(min(count, 3)))
    if count > 3 and first:
        variances, axes = principal_axes(some(scaled, hopeful), most + 1)
        needed = 1 + (variances.cumsum(axis=1) < held[hopeful]).sum(axis=1)
        if count > constants.ALL_FEATURES:
            standing = (variances > noise_edge(n, count)).sum(axis=1)
            needed = np.minimum(needed, np.where(standing, standing, needed))
        each = zip(first, axes, needed.tolist(), strict=True)
        first = {s: own[:, : max(d, 3)] for s, own, d in each if d <= most}
    evened = in_stacks(
        lambda alike: list(_evened(some(scaled, alike), np.array([first[s] for s in alike]))),
        list(first),
        lambda s: first[s].shape,
    )
    found: list[FloatArray | None] = [None] * sets
    for s, axes in zip(first, evened, strict=True):
        found[s] = everywhere = np.zeros((p, axes.shape[1]))
        everywhere[chosen[s]] = axes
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
    (sets, n, _), d = scaled.shape, axes.shape[2]
    ranks = 1 + np.arange(min(constants.METRIC_NEIGHBOURS, n // constants.ROWS_A_BALL))
    for _ in range(constants.METRIC_ROUNDS if d > 1 else 0):
        points = axes.mT @ scaled.mT
        steps = steps_to_nearest(points, points[:, :, :: n // _MOST_PROBES + 1], ranks)
        steps /= np.sqrt(np.einsum("sfir,sfir->si", steps, steps) + 1e-24)[:, None, :, None]
        probes, steps = steps.shape[2], steps.reshape(sets, d, 1, -1)
        shape = np.vecdot(steps, steps.swapaxes(1, 2)) * (d / probes) + 1e-3 * np.eye(d)
        axes = axes @ np.linalg.inv(np.linalg.cholesky(shape)).mT
    return axes


def links(
    points: Sequence[FloatArray], least: int, level: float, among: Sequence[int] | None = None
) -> list[Links]:
    """Each set's trees, cut where a link's p-value is `level`, `among` its own or so many rows."""
    sets = list(zip(points, among or map(len, points), strict=True))
    return in_stacks(
        lambda alike: _links(np.array([own.T for own, _ in alike]), least, level, alike[0][1]),
        sets,
        lambda one: (one[0].shape, one[1]),
    )


def _links(stack: FloatArray, least: int, level: float, among: int) -> list[Links]:
    """Of features by rows."""
    progress.stop_if_cancelled()
    sets, d, n = stack.shape
    scales = max(int(np.count_nonzero(n >= constants.ROWS_A_BALL * constants.NEIGHBOURS)), 1)
    counts, trees = constants.NEIGHBOURS[:scales], np.arange(sets * scales)[:, None]
    stack -= np.sort(stack)[:, :, n // 2, None]
    radii, singles = distances_to_nearest(stack, stack, counts), stack.astype(np.float32)
    ends, lengths = np.empty((len(trees), n - 1, 2), np.int64), np.empty((len(trees), n - 1))
    room = np.empty((d + 3, max(n, d)), np.float32)
    reach_trees(singles, radii, room, np.empty((2, n), np.int32), ends, lengths)
    order = lengths.argsort() + (n - 1) * trees
    ends, lengths = ends.reshape(-1, 2).take(order, axis=0), lengths.take(order)
    offsets = constants.LINK_OFFSET[:scales] - math.log(among)
    bars = np.sqrt(2 * np.maximum(-math.log(level) - offsets, 1.0))
    depths, parts = np.empty((len(trees), n - 1)), np.empty((len(trees), n), np.int64)
    settings, lists = (least, constants.RIPPLE, constants.GAIN, bars), np.empty((3, n), np.int64)
    measure_links(singles, radii, counts, ends, lengths, *settings, depths, parts, lists, room)
    depths = depths.reshape(sets, scales, -1)
    surprise = np.where(depths > 0, depths**2 / 2 + offsets[:, None], -np.inf)
    return list(map(Links, ends.reshape(sets, scales, -1, 2), surprise, parts.reshape(sets, -1, n)))


def dense_parts(
    points: Sequence[FloatArray], least: int, level: float
) -> list[tuple[list[IntArray], list[float]]]:
    """For each set, the rows of each part that no ball divides, and the valleys' p-values."""
    found = [(list[IntArray](), list[float]()) for _ in points]
    waiting = [(s, np.arange(len(own))) for s, own in enumerate(points)]
    fewest = 2 * max(least, constants.ROWS_A_BALL)
    while waiting:
        large = [(s, rows) for s, rows in waiting if len(rows) >= fewest]
        done, waiting = [(s, rows) for s, rows in waiting if len(rows) < fewest], []
        each = [points[s][rows] for s, rows in large]
        trees = links(each, least, level, [len(points[s]) for s, _ in large])
        for (s, rows), own in zip(large, trees, strict=True):
            # A few clear valleys count for more than one that is clearer still.
            best = np.log1p(np.maximum(own.surprise + math.log(level), 0)).sum(axis=1).argmax()
            part = own.parts[best]
            cut = np.not_equal(*part[own.ends[best]].T)
            if cut.any():
                found[s][1].extend(np.minimum(np.exp(-own.surprise[best, cut]), level).tolist())
                waiting += [(s, rows[part == one]) for one in np.bincount(part).nonzero()[0]]
            else:
                done.append((s, rows))
        for s, rows in done:
            found[s][0].append(rows)
    return found


def are_thin(points: Sequence[FloatArray]) -> list[bool]:
    """Whether each set's rows lie along a curve, going by how fast their neighbourhoods grow."""

    def of_a_stack(alike: list[FloatArray]) -> list[bool]:
        (n, d), thin = alike[0].shape, np.zeros(len(alike), np.bool_)
        if d < 2 or n < constants.ROWS_FOR_A_CURVE:
            return [False] * len(alike)
        stack, sampled = np.array([own.T for own in alike]), n // _MOST_PROBES + 1
        # A curve of many rows is a band from close by, so a sample of them is looked at too.
        for step in {1, sampled}:
            among, ranks = stack[:, :, ::step], np.array([4, 16])
            near, far = distances_to_nearest(among, stack[:, :, ::sampled], ranks).swapaxes(0, 1)
            thin |= np.median((far + 1e-12) / (near + 1e-12), axis=1) > 4 ** (1 / constants.THIN)
        return list(thin.tolist())

    return in_stacks(of_a_stack, points, np.shape)
