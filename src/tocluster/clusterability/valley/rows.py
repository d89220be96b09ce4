"""Which rows and columns carry information of their own."""

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.scaling import standardize
from tocluster._core.stacks import some
from tocluster.clusterability.ties import Levels, levels_of_rows
from tocluster.clusterability.valley import constants
from tocluster.table.schema import MOST_LEVELS, is_item


def repeated_rows(
    stack: FloatArray, levels: Levels, keys: IntArray, order: IntArray, least: int
) -> tuple[dict[int, IntArray], dict[int, IntArray]]:
    """For some sets each row's pile; for some others, all rows but the copies, in that `order`.

    It sorts the `row_keys`. Rows that are equal by chance are no copies.
    """
    ordered, fresh, n = np.sort(keys), np.ones(keys.shape, np.bool_), keys.shape[1]
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=fresh[:, 1:])
    counts, piles = fresh.sum(axis=1), {}
    for s in (counts < constants.FEWEST_ROWS + (1 - constants.IN_PILES) * n).nonzero()[0].tolist():
        if levels[s].max() < n // 2 and (found := _piles(levels[s], keys[s], least)) is not None:
            piles[s], counts[s] = found, n
    sets = (counts < n - 2).nonzero()[0]  # a twin or two do no harm
    if not len(sets):
        return piles, {}
    # Each set's distinct rows, and how often they come. The shorter lists end on rows of no weight.
    starts = np.sort(np.where(fresh[sets], np.arange(n), n))[:, : counts[sets].max()]
    times, distinct = np.diff(starts, append=n), order[sets[:, None], np.minimum(starts, n - 1)]
    copied = _are_copies(some(stack, sets), some(levels, sets), distinct, times)
    rows = {int(sets[i]): distinct[i, times[i] > 0] for i in copied.nonzero()[0].tolist()}
    pasted = np.gcd.reduce(times, axis=1)  # a whole table, so many times
    for i in (~copied & (pasted > 1) & (counts[sets] > MOST_LEVELS)).nonzero()[0].tolist():
        rows[int(sets[i])] = order[sets[i], :: pasted[i]]
    return piles, rows


def _piles(levels: Levels, keys: IntArray, least: int) -> IntArray | None:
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


def _are_copies(
    stack: FloatArray, levels: Levels, distinct: IntArray, times: IntArray
) -> BoolArray:
    """Whether each set's `distinct` rows repeat, `times` each, though values are not so coarse."""
    counted = times > 0
    if levels.shape[1] == 1:
        each = zip(stack, distinct, times, counted, strict=True)
        return np.array([_off_grid(x[rows[own], 0], t[own]) for x, rows, t, own in each])
    levels = levels_of_rows(levels[:, : constants.MOST_COLUMNS_COMPARED], distinct)
    (sets, p, _), sizes, counts = levels.shape, levels.max(axis=2) + 1, counted.sum(axis=1)
    alike = np.empty((sets, p))
    for j, width in enumerate(sizes.max(axis=0).tolist()):
        places = levels[:, j] + np.arange(0, sets * width, width)[:, None]
        tally = np.bincount(places[counted], minlength=sets * width).reshape(sets, width)
        alike[:, j] = np.einsum("sl,sl->s", tally, tally) / counts**2
    copies: BoolArray = counts * alike.prod(axis=1) <= 0.1  # else independent features give twins
    if not copies.any():
        return copies
    if p > 3:  # the finest column may be a total, which no row can change alone
        levels[np.arange(sets), sizes.argmax(axis=1)] = 0
    # Where rows are equal by chance, other rows are a single step, or one answer, away.
    longest = np.where(is_item(sizes, counts[:, None]), 1, 2).astype(np.int32)[..., None]
    near, repeats, every = np.zeros(sets), np.zeros(sets), np.arange(sets)
    for rows in (-times).argsort(kind="stable")[:, : constants.MOST_TWINS_EXAMINED].T:
        steps = np.abs(levels - levels[every, :, rows, None])
        apart = np.minimum(steps, longest, out=steps).sum(axis=1, dtype=np.int32)
        weights = np.maximum(times[every, rows] - 1, 0)
        near, repeats = near + weights * (apart == 1).any(axis=1), repeats + weights
    return copies & (2 * near < repeats)


def _off_grid(values: FloatArray, times: IntArray) -> bool:
    """On a grid, the gaps on either side of a tied value are equal. Off it, they seldom are."""
    if len(values) < 20:
        return False
    rising = np.argsort(values)
    uneven = np.abs(np.diff(np.log(np.diff(values[rising] / 2)))) > 0.25
    return bool(np.average(uneven, weights=times[rising][1:-1] - 0.99) > 0.7)


def free_columns(columns: FloatArray, counts: IntArray) -> BoolArray:
    """Which of (sets, features, rows) vary and are not worked out from others, by `counts` levels.

    Of a total and its items the total goes, as it has the most levels. Of a measurement and the
    bands that it was cut into, the bands go.
    """
    (_, p, n), free = columns.shape, counts > 1
    tied = (counts.min(axis=1) < n).nonzero()[0]
    if not 1 < p <= min(constants.MOST_COLUMNS_COMPARED, n // 2) or not len(tied):
        return free
    columns, counts, own = some(columns, tied), counts[tied], free[tied]
    scaled = standardize(columns.swapaxes(1, 2), "K").swapaxes(1, 2)
    left = scaled @ scaled.swapaxes(1, 2) / (n - 1)
    finer = np.abs(left) * (counts[:, None] > counts[..., None])
    for s in (np.linalg.eigvalsh(left)[:, 0] < 1e-9).nonzero()[0].tolist():
        for j in counts[s].argsort(kind="stable").tolist():
            own[s, j] &= left[s, j, j] > 1e-10
            if own[s, j]:
                left[s] -= np.outer(left[s, j], left[s, j] / left[s, j, j])
    finer *= own[:, None]
    if (banded := (counts <= min(MOST_LEVELS, n // 10)) & (finer.max(axis=2) > 0.5)).any():
        sets, features = banded.nonzero()
        rising = columns[sets, finer[banded].argmax(axis=1)].argsort()
        steps = np.diff(scaled[sets[:, None], features[:, None], rising])
        own[banded] &= (np.abs(steps) > 1e-6).sum(axis=1) >= counts[banded]
    free[tied] = own
    return free
