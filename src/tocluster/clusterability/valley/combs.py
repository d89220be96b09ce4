"""Items whose ties were blurred: jittered, residualised, or standardised site by site.

Such a column is a comb, with a tooth for each answer. Groups make combs too, but their teeth cross
into well-filled cells, as on a grid of blobs, or show in other columns as well. Items do neither.
"""

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.scaling import standardize
from tocluster.clusterability.ties import Levels, row_keys
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.depth import Depths, measure
from tocluster.table.schema import MOST_LEVELS

_BINS, _PADDING = 128, 4


def irregular(counts: IntArray, levels: FloatArray) -> bool:
    """Whether levels lie neither on a grid nor on one that a smooth function has bent."""
    if len(counts) < 4:
        return False
    change = np.diff(np.log(np.diff(levels) + 1e-300))
    turning = (change[:-1] * change[1:] < 0) & (
        np.minimum(np.abs(change[:-1]), np.abs(change[1:])) > np.log(constants.UNEVEN_GAPS)
    )
    beside = counts[1:-2] + counts[2:-1]
    return bool(beside @ turning > constants.UNEVEN_SHARE * beside.sum())


def gathered(levels: FloatArray) -> bool:
    """Whether a few levels gather on both sides of one gap, as those of a yes-or-no item do."""
    gaps = np.diff(levels)
    inner = len(gaps) > 2 and 0 < gaps.argmax() < len(gaps) - 1
    return bool(inner and gaps.max() > 2 * np.sort(gaps)[-2])


def uncentred(columns: FloatArray, levels: Levels) -> dict[int, FloatArray]:
    """Items from which each row's mean was taken, in whole answers again; else nothing.

    Each such column is on a fine grid, a p-th of an answer, but every difference is a comb.
    """
    p = len(columns)
    if not 3 <= p <= constants.MOST_CENTRED or levels.max(axis=1).min() <= MOST_LEVELS:
        return {}
    gaps = np.diff(np.sort(columns))
    steps = np.where(gaps > 1e-6, gaps, np.inf).min(axis=1, keepdims=True)
    places = np.round((columns - columns[:, :1]) / steps)
    # Yes-or-no items span under two answers, and stay plain combs.
    if np.ptp(places, axis=1).min() < 2.5 * p or ((places - places[0]) % p).any():
        return {}
    # Rounding every column at one place would move a row's answers together, and make a valley.
    whole = (places + np.arange(p)[:, None]) // p
    return dict(enumerate(columns[:, :1] + whole * p * steps))


def sharpened(
    columns: FloatArray, spread: FloatArray, suspects: BoolArray, least: int, depths: Depths | None
) -> dict[int, FloatArray]:
    """The blurred items among the `suspects` of features by rows, each value at its tooth's mean.

    `spread` are the columns with their rounding undone, and `least` rows count as a group.
    `depths` are those of the suspects, if they are known.
    """
    n = columns.shape[1]
    if np.count_nonzero(suspects) < 2:
        return {}
    sample = spread[:, :: -(-n // constants.MOST_ROWS_COMBED)]
    cuts = _find_teeth(sample, suspects.nonzero()[0], depths or measure(sample[suspects], least))
    teeth = {j: between.searchsorted(sample[j]) for j, between in cuts.items()}
    if _well_filled(list(teeth.values())):
        return {}
    # Either may show a column's groups: the other combs, or all the other columns.
    for among in (sorted(teeth), list(range(len(sample)))):
        teeth = {j: teeth[j] for j in _unpredicted(sample, among, teeth)}
    if len(teeth) < constants.MANY_COMBS:
        teeth = {j: tooth for j, tooth in teeth.items() if _sharp(sample[j], tooth)}
    if _well_filled(list(teeth.values())):
        return {}
    sharp = {}
    for j in teeth:
        tooth = cuts[j].searchsorted(columns[j])
        sharp[j] = _means(columns[j], tooth)[tooth]
    return sharp


def _means(column: FloatArray, tooth: IntArray) -> FloatArray:
    return np.bincount(tooth, column) / np.maximum(np.bincount(tooth), 1)


def _sharp(column: FloatArray, tooth: IntArray) -> bool:
    means = _means(column, tooth)
    spacing = np.diff(means[np.unique(tooth)]).min(initial=np.inf)
    return bool(np.std(column - means[tooth]) * constants.SHARP < spacing)


def _find_teeth(columns: FloatArray, suspects: IntArray, depths: Depths) -> dict[int, FloatArray]:
    """The cuts between the teeth of each column that has a valley or a period."""
    pvalues = depths.pvalues.min(axis=1)
    if pvalues.min() > constants.FALSE_COMBS:
        return {}
    some, n = columns[suspects], columns.shape[1]
    ordered = np.sort(pvalues)  # Benjamini and Hochberg (1995)
    passed = ordered[ordered <= constants.FALSE_COMBS * np.arange(1, len(some) + 1) / len(some)]
    deep = pvalues <= passed.max(initial=-1.0)
    if not deep.any():
        return {}

    cycles, ripples = _periods(some)
    periodic = ripples > np.sqrt((constants.RIPPLE_ERRORS**2 + 2 * np.log(len(some))) / n)
    fine = periodic & (ripples > constants.LEAST_RIPPLE) & (cycles > constants.FEWEST_CYCLES)
    cuts = {}
    for i in np.flatnonzero(deep | fine).tolist():
        between = _periodic_cuts(some[i], cycles[i]) if periodic[i] else np.empty(0)
        levels = np.unique(some[i])
        if len(levels) <= MOST_LEVELS and gathered(levels):  # so few levels have many periods
            between = levels[np.diff(levels).argmax() :][:2].mean(keepdims=True)
        elif len(between) < 2:
            between = depths.windows[i, depths.pvalues[i].argmin(), 1, :1]
        cuts[int(suspects[i])] = between
    return cuts


def _periods(columns: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each column's cycles over its range, and by how much its spectrum rebounds there."""
    (p, n), low = columns.shape, columns.min(axis=1, keepdims=True)
    bins = ((columns - low) * ((_BINS - 1) / np.ptp(columns, axis=1, keepdims=True))).round()
    flat = (bins.astype(np.int64) + _BINS * np.arange(p)[:, None]).ravel()
    shares = np.bincount(flat, minlength=p * _BINS).reshape(p, _BINS) / n
    spectrum = np.abs(np.fft.rfft(shares, _BINS * _PADDING)[:, : constants.MOST_TEETH * _PADDING])
    rebound = spectrum - np.minimum.accumulate(spectrum, axis=1)
    peaks = rebound[:, 1:-1] * (np.diff(np.sign(np.diff(spectrum))) < 0)
    # Sharp teeth ring as loudly at every multiple of their frequency.
    first = (peaks >= 0.75 * peaks.max(axis=1, keepdims=True)).argmax(axis=1)
    return (first + 1) * (_BINS - 1) / (_BINS * _PADDING), peaks[np.arange(p), first]


def _periodic_cuts(column: FloatArray, cycles: float) -> FloatArray:
    step = np.ptp(column) / cycles
    places = (column - column.min()) / step
    phase = np.angle(np.exp(2j * np.pi * places).sum()) / (2 * np.pi)
    # The tail of an end tooth is no tooth of its own.
    first, last = np.round(np.quantile(places - phase, [0.015, 0.985]))
    cuts: FloatArray = column.min() + step * (phase + np.arange(first, last) + 0.5)
    return cuts


def _well_filled(teeth: list[IntArray]) -> bool:
    """Whether nearly every row shares all its teeth with enough others."""
    if len(teeth) < 2:
        return True
    sizes = np.unique(row_keys(np.array(teeth, np.int32)), return_counts=True)[1]
    n = len(teeth[0])
    thin = sizes < max(constants.FILLED_CELL, n / 300)
    return bool(
        thin.sum() < constants.THIN_CELLS or sizes[thin].sum() < constants.IN_THIN_CELLS * n
    )


def _unpredicted(columns: FloatArray, among: list[int], teeth: dict[int, IntArray]) -> list[int]:
    """The combs in which a row's nearest neighbour, `among` the others, is on another tooth."""
    scaled = standardize(columns[among].T)
    n = len(scaled)
    probes = np.arange(0, n, -(-n // constants.PROBES))
    distances = np.einsum("ij,ij->i", scaled, scaled) - 2 * scaled[probes] @ scaled.T
    distances[np.arange(len(probes)), probes] = np.inf
    found = []
    for j, tooth in teeth.items():
        column = scaled[:, among.index(j)]
        own = column * (column - 2 * column[probes, None])
        differing = np.mean(tooth[(distances - own).argmin(axis=1)] != tooth[probes])
        by_chance = 1 - np.sum((np.bincount(tooth) / n) ** 2)
        if differing > (1 - constants.PREDICTED) * by_chance:
            found.append(j)
    return found
