"""What the clusters are, in the units of the data."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.scaling import Scaling
from tocluster.table.schema import Column


@dataclass(frozen=True, kw_only=True, eq=False)
class Profiles:
    """Arrays of clusters by columns, from the observed cells; NaN where a cluster has none."""

    columns: tuple[Column, ...]
    means: FloatArray
    """NaN for a nominal column."""
    sds: FloatArray
    standardized: FloatArray
    """The means, in SDs of all rows from the mean of all rows. For a nominal column, those of
    being in its `telling` category."""
    explained: FloatArray
    """For each column, the share of its variance that lies between the clusters; for a nominal
    one, Goodman and Kruskal's tau."""
    observed: IntArray
    """How many cells each figure rests on."""
    quartiles: dict[str, FloatArray]
    """By the name of a skewed column, (clusters, 3): the lower quartile, median and upper one."""
    shares: dict[str, FloatArray]
    """By the name of a column of categories, (clusters, levels): the share in each."""
    telling: dict[str, str]
    """By the name of a nominal column, the category that differs most between the clusters."""


def profiles(
    values: FloatArray,
    columns: Sequence[Column],
    labels: IntArray,
    skewed: Collection[str],
    weights: FloatArray | None = None,
) -> Profiles:
    k, scaling = int(labels.max()) + 1, Scaling.of(values)
    weights = np.ones(len(values)) if weights is None else weights / weights.mean()
    mass, centres, spreads = _moments(scaling.apply(values), labels, weights)
    between, total = _between_and_total(mass, centres, spreads)
    means, sds = scaling.undo(centres), spreads * scaling.spread
    quartiles, shares, telling = {}, {}, {}
    for j, column in enumerate(columns):
        if column.name in skewed:
            own = ((labels == c) & ~np.isnan(values[:, j]) for c in range(k))
            quartiles[column.name] = np.array([_quartiles(values[x, j], weights[x]) for x in own])
        if not column.categorical:
            continue
        chosen = np.where(np.isnan(values[:, [j]]), np.nan, values[:, [j]] == column.codes)
        counts, shares[column.name], within = _moments(chosen, labels, weights)
        if column.kind == "nominal":
            apart, whole = _between_and_total(counts, shares[column.name], within)
            level, between[j], total[j] = int(apart.argmax()), apart.sum(), whole.sum()
            telling[column.name] = column.levels[level]
            centres[:, j] = Scaling.of(chosen).apply(shares[column.name])[:, level]
            means[:, j] = sds[:, j] = np.nan
    return Profiles(
        columns=tuple(columns),
        means=means,
        sds=sds,
        standardized=centres,
        explained=_share(between, total),
        observed=(indicator(labels, k) @ ~np.isnan(values)).astype(np.int64),
        quartiles=quartiles,
        shares=shares,
        telling=telling,
    )


def explained(values: FloatArray, labels: IntArray) -> FloatArray:
    """`Profiles.explained` of columns of numbers."""
    return _share(*_between_and_total(*_moments(values, labels, np.ones(len(values)))))


def _share(between: FloatArray, total: FloatArray) -> FloatArray:
    return np.divide(between, total, out=np.zeros_like(total), where=total > 1e-20)


def _moments(
    values: FloatArray, labels: IntArray, weights: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Of each cluster's observed cells: their weight, their means and their SDs."""
    shape = int(labels.max()) + 1, values.shape[1]
    mass, counts, means, variances = (np.empty(shape) for _ in range(4))
    for label in range(shape[0]):
        own, theirs = values[labels == label], weights[labels == label]
        gaps = np.isnan(own)
        own[gaps] = 0
        mass[label] = np.einsum("i,ij->j", theirs, ~gaps)
        counts[label] = np.count_nonzero(~gaps[theirs > 0], axis=0)
        divisor = np.where(mass[label] > 0, mass[label], np.nan)
        means[label] = theirs @ own / divisor
        own -= means[label]
        own[gaps] = 0
        variances[label] = theirs @ np.square(own, out=own) / divisor
    variances[variances < 1e-24] = 0  # what rounding leaves of equal values
    return mass, means, np.sqrt(variances * counts / np.where(counts > 1, counts - 1, np.nan))


def _between_and_total(
    counts: FloatArray, means: FloatArray, sds: FloatArray
) -> tuple[FloatArray, FloatArray]:
    overall = np.nansum(counts * means, axis=0) / np.maximum(counts.sum(axis=0), 1)
    between = np.nansum(counts * (means - overall) ** 2, axis=0)
    return between, between + np.nansum(np.maximum(counts - 1, 0) * sds**2, axis=0)


def _quartiles(cells: FloatArray, weights: FloatArray) -> FloatArray:
    if not weights.any():
        return np.full(3, np.nan)
    if np.ptp(weights) == 0:
        return np.quantile(cells, [0.25, 0.5, 0.75])
    return np.quantile(cells, [0.25, 0.5, 0.75], method="inverted_cdf", weights=weights)
