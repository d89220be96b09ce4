"""Whether groups are largely those of a column that took no part, such as the site."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.scaling import standardize
from tocluster.table.aside import with_groups
from tocluster.table.choosing import REASONS
from tocluster.table.dataset import Dataset

_LARGELY = 0.5
_MOST_DESCRIPTORS, _ROWS_A_LEVEL = 50, 5
_BY_CHANCE = 0.001


@dataclass(frozen=True)
class Coincidence:
    name: str
    strength: float
    """Cramér's V squared for categories, and for a measurement the share of its variance between
    the groups; both less what chance gives."""


def coincidences(dataset: Dataset, labels: IntArray) -> tuple[Coincidence, ...]:
    """The descriptors that go closely with `labels`, the closest first."""
    found = []
    for listed in dataset.descriptors[:_MOST_DESCRIPTORS]:
        column, values = with_groups(dataset, listed.name)
        seen = ~np.isnan(values) & (labels >= 0)
        if 2 * seen.sum() < len(labels) or listed.reason == REASONS["descriptor"]:  # the labels
            continue
        strength = _strength(values[seen], column.categorical, labels[seen])
        if strength >= _LARGELY:
            found.append(Coincidence(column.name, strength))
    return tuple(sorted(found, key=lambda one: -one.strength))


def _strength(values: FloatArray, categorical: bool, labels: IntArray) -> float:
    """The mean squared canonical correlation of the groups with the column."""
    from scipy.special import chdtrc

    n, (groups, labels) = len(values), np.unique(labels, return_inverse=True)
    levels, codes = np.unique(values, return_inverse=True)
    width = len(levels) - 1 if categorical else 1
    if min(len(groups), len(levels)) < 2 or (width + 1) * _ROWS_A_LEVEL > n:
        return 0.0
    sizes = np.bincount(labels)
    if categorical:
        table = np.bincount(labels * len(levels) + codes, minlength=len(sizes) * len(levels))
        total = float(table**2 @ (1 / np.outer(sizes, np.bincount(codes))).ravel()) - 1
    else:
        sums = indicator(labels, len(sizes)) @ standardize(values[:, None])[:, 0]
        total = float(sums**2 @ (1 / sizes)) / n
    freedom = width * (len(sizes) - 1)
    if chdtrc(freedom, n * total) > _BY_CHANCE:
        return 0.0
    chance = freedom / (n - 1)
    return min((total - chance) / (min(width, len(sizes) - 1) - chance), 1.0)
