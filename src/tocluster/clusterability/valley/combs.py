"""Items whose ties were blurred: jittered, residualised, or standardised site by site.

Such a column is a comb, with a tooth for each answer. Groups make combs too, but their teeth cross
into well-filled cells, as on a grid of blobs, or show in other columns as well. Items do neither.
"""

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.scaling import standardize
from tocluster._core.stacks import some
from tocluster.clusterability.ties import row_keys
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.depth import Depths, measure
from tocluster.table.schema import MOST_LEVELS

_BINS, _PADDING = 128, 4


def gathered(levels: FloatArray) -> BoolArray:
    """Whether a few levels gather on both sides of one gap, as those of a yes-or-no item do.

    They are (..., levels), rising, and NaN past the last.
    """
    gaps = np.fmax(levels[..., 1:] - levels[..., :-1], 0)
    widest, top = gaps.argmax(axis=-1), np.sort(gaps)[..., -2:]
    inner = (widest > 0) & (widest < (gaps > 0).sum(axis=-1) - 1)
    return np.asarray(inner & (top[..., -1] > 2 * top[..., 0]))


def uncentred(columns: FloatArray, suspects: BoolArray) -> dict[int, dict[int, FloatArray]]:
    """Of the `suspects` among sets, those of items less each row's mean, in whole answers again.

    Each such column is on a fine grid, a p-th of an answer, but every difference is a comb.
    """
    p, sets = columns.shape[1], suspects.nonzero()[0]
    if not 3 <= p <= constants.MOST_CENTRED or not len(sets):
        return {}
    columns = some(columns, sets)
    gaps = np.diff(np.sort(columns))
    steps = np.where(gaps > 1e-6, gaps, np.inf).min(axis=2, keepdims=True)
    places = np.rint((columns - columns[..., :1]) / steps)
    answers = (places - places[:, :1]) / p
    # Yes-or-no items span under two answers, and stay plain combs.
    long = np.ptp(places, axis=2).min(axis=1) >= 2.5 * p
    found = {}
    for i in (long & (answers == np.rint(answers)).all(axis=(1, 2))).nonzero()[0].tolist():
        # Rounding every column at one place would move a row's answers together, into a valley.
        whole = (places[i] + np.arange(p)[:, None]) // p
        found[int(sets[i])] = dict(enumerate(columns[i, :, :1] + whole * p * steps[i]))
    return found


def sharpened(
    columns: FloatArray, spread: FloatArray, suspects: BoolArray, least: int, depths: Depths | None
) -> dict[int, dict[int, FloatArray]]:
    """Each set's blurred items among its `suspects`, with each value at its tooth's mean.

    `spread` are the columns, (sets, features, rows), with their rounding undone. `least` rows count
    as a group. `depths` are those of all columns, if they are known and all are suspects.
    """
    suspects = suspects & (suspects.sum(axis=1, keepdims=True) > 1)
    if not suspects.any():
        return {}
    sample = spread[..., :: -(-columns.shape[2] // constants.MOST_ROWS_COMBED)]
    cuts = _find_teeth(sample, suspects, depths or measure(sample[suspects], least))
    return {s: sharp for s in cuts if (sharp := _on_teeth(columns[s], sample[s], cuts[s]))}


def _on_teeth(
    columns: FloatArray, sample: FloatArray, cuts: dict[int, FloatArray]
) -> dict[int, FloatArray]:
    teeth = {j: between.searchsorted(sample[j]) for j, between in cuts.items()}
    if _well_filled(list(teeth.values())):
        return {}
    # Either may show a column's groups: the other combs, or all the other columns.
    for among in (sorted(teeth), list(range(len(sample)))):
        teeth = {j: teeth[j] for j in _unpredicted(sample, among, teeth)}
        if len(teeth) < 2:
            return {}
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


def _find_teeth(
    columns: FloatArray, suspects: BoolArray, depths: Depths
) -> dict[int, dict[int, FloatArray]]:
    """For some sets, the cuts between the teeth of each column that has a valley or a period."""
    both, pvalues = depths.pvalues.reshape(-1, 2), np.full(suspects.shape, np.inf)
    pvalues[suspects] = np.minimum(both[:, 0], both[:, 1])
    ordered, tests = np.sort(pvalues), suspects.sum(axis=1, keepdims=True)
    # Benjamini and Hochberg (1995)
    levels = constants.FALSE_COMBS * np.arange(1, ordered.shape[1] + 1) / np.maximum(tests, 1)
    deep = pvalues <= np.where(ordered <= levels, ordered, -1.0).max(axis=1, keepdims=True)
    if not deep.any():
        return {}

    examined = suspects & deep.any(axis=1, keepdims=True)
    (sets, features), n = examined.nonzero(), columns.shape[2]
    cycles, ripples = _periods(columns[examined])
    periodic = ripples > np.sqrt((constants.RIPPLE_ERRORS**2 + 2 * np.log(tests[sets, 0])) / n)
    fine = periodic & (ripples > constants.LEAST_RIPPLE) & (cycles > constants.FEWEST_CYCLES)
    toothed = (deep[examined] | fine).nonzero()[0]
    toothed = toothed[np.bincount(sets[toothed])[sets[toothed]] > 1]
    if not len(toothed):
        return {}
    valleys = depths.windows.reshape(-1, 2, 3, 2)[np.arange(len(both)), both.argmin(axis=1), 1, :1]
    valleys = valleys[examined[suspects]][toothed]
    sets, features, periodic = sets[toothed], features[toothed], periodic[toothed]
    first, steps, counts = _periodic_cuts(columns[sets, features], cycles[toothed])
    counts = np.where(periodic, np.maximum(counts, 1), 1)
    # Teeth that cross into a few cells are `_well_filled`, wherever the rows lie.
    cells = np.exp2(np.minimum(np.bincount(sets, np.log2(counts + 1)), 64))
    cuts: dict[int, dict[int, FloatArray]] = {}
    for i in (cells[sets] > constants.THIN_CELLS - 0.5).nonzero()[0].tolist():
        s, j = int(sets[i]), int(features[i])
        between = first[i] + steps[i] * np.arange(counts[i]) if counts[i] > 1 else valleys[i]
        values = np.unique(columns[s, j])
        if len(values) <= MOST_LEVELS and gathered(values):  # so few levels have many periods
            between = values[np.diff(values).argmax() :][:2].mean(keepdims=True)
        cuts.setdefault(s, {})[j] = between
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


def _periodic_cuts(
    columns: FloatArray, cycles: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Each column's first cut, the step to the next, and the number of cuts."""
    low, steps = columns.min(axis=1), np.ptp(columns, axis=1) / cycles
    places = (columns - low[:, None]) / steps[:, None]
    phases = np.angle(np.exp(2j * np.pi * places).sum(axis=1)) / (2 * np.pi)
    # The tail of an end tooth is no tooth of its own.
    first, last = np.rint(np.quantile(places, [0.015, 0.985], axis=1) - phases)
    return low + steps * (phases + first + 0.5), steps, last - first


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
