"""Which rows and columns carry information of their own."""

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.scaling import standardize
from tocluster.clusterability.ties import Levels
from tocluster.clusterability.valley import constants
from tocluster.table.schema import MOST_LEVELS, is_item


def distinct_rows(values: FloatArray, levels: Levels, keys: IntArray) -> IntArray:
    """All rows but copies that chance does not explain, in the order of their `row_keys`."""
    order = keys.argsort()
    fresh = keys[order[1:]] != keys[order[:-1]]
    if np.count_nonzero(fresh) < len(fresh) - 2:  # a twin or two do no harm
        first = np.flatnonzero(np.append(True, fresh))
        times = np.diff(first, append=len(order))
        if _are_copies(values, levels, order[first], times):
            return order[first]
        if len(first) > MOST_LEVELS:  # a whole table, pasted in several times
            return order[:: np.gcd.reduce(times)]
    return order


def find_piles(levels: Levels, keys: IntArray, least: int) -> IntArray | None:
    """Each row's nearest pile, the largest first, if the rows are a few piles of identical ones.

    Items give identical rows too, but then other rows differ from a pile in one answer only.
    """
    (p, n), (_, firsts, sizes) = levels.shape, np.unique(keys, True, False, True)
    large = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= max(least, 2))]
    if not 1 < len(large) < constants.FEWEST_ROWS or sizes[large].sum() < constants.IN_PILES * n:
        return None
    piles = levels[:, firsts[large]]
    differences = np.array([(levels != pile[:, None]).sum(axis=0) for pile in piles.T])
    # The indicators of one category set each pile apart in a column of its own.
    indicators = 2 < len(large) == p and differences.max() == 2 and levels.max() == 1
    if indicators or (differences == 1).any():
        return None
    nearest: IntArray = differences.argmin(axis=0)
    return nearest


def _are_copies(values: FloatArray, levels: Levels, distinct: IntArray, times: IntArray) -> bool:
    """Whether the `distinct` rows repeat, `times` each, for a reason other than coarse values."""
    if len(levels) == 1:
        if len(distinct) < 20:
            return False
        # On a grid, the gaps on either side of a tied value are equal. Off it, they seldom are.
        rising = np.argsort(values[distinct, 0])
        gaps = np.diff(values[distinct[rising], 0] / 2)
        uneven = np.abs(np.diff(np.log(gaps))) > 0.25
        return bool(np.average(uneven, weights=times[rising][1:-1] - 0.99) > 0.7)
    some = levels[: constants.MOST_COLUMNS_COMPARED, distinct]
    shares = (np.bincount(column) / len(distinct) for column in some)
    if len(distinct) * np.prod([share @ share for share in shares]) > 0.1:
        return False  # even independent features would give twins
    if len(some) > 3:  # the finest column may be a total, which no row can change alone
        some = np.delete(some, some.max(axis=1).argmax(), axis=0)
    # Where rows are equal by chance, other rows are a single step, or one answer, away.
    commonest = np.argsort(-times, kind="stable")[: constants.MOST_TWINS_EXAMINED]
    longest = np.where(is_item(some.max(axis=1) + 1, len(distinct)), 1, 2)[:, None]
    steps = (np.minimum(np.abs(some - some[:, [row]]), longest).sum(axis=0) for row in commonest)
    near = [(apart == 1).any() for apart in steps]
    return bool(np.average(near, weights=times[commonest] - 1) < 0.5)


def free_columns(values: FloatArray, counts: IntArray) -> BoolArray:
    """The columns that vary and are not worked out from others; `counts` are their levels.

    Of a total and its items the total goes, as it has the most levels. Of a measurement and the
    bands that it was cut into, the bands go.
    """
    (n, p), free = values.shape, counts > 1
    if not 1 < p <= min(constants.MOST_COLUMNS_COMPARED, n // 2):
        return free
    scaled = standardize(values)
    left = scaled.T @ scaled / (n - 1)
    finer = np.abs(left) * (counts > counts[:, None])
    for j in counts.argsort(kind="stable") if np.linalg.eigvalsh(left)[0] < 1e-9 else ():
        free[j] &= left[j, j] > 1e-10
        if free[j]:
            left -= np.outer(left[j], left[j] / left[j, j])
    finer *= free
    for j in np.flatnonzero((counts <= min(MOST_LEVELS, n // 10)) & (finer.max(axis=1) > 0.5)):
        steps = np.diff(scaled[np.argsort(values[:, finer[j].argmax()]), j])
        free[j] &= np.count_nonzero(np.abs(steps) > 1e-6) >= counts[j]
    return free
