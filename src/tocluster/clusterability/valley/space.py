"""The few dimensions in which the valley test searches for directions."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.stacks import Sets, some
from tocluster.clusterability.valley import constants

_MOST_SCREENED = 2000


@dataclass(frozen=True)
class Space:
    """Of each set of a stack."""

    columns: FloatArray
    """Dimensions by rows, centred."""
    loadings: FloatArray | None
    """Features by dimensions; None where the dimensions are the features."""
    ridge: FloatArray
    """What steadies the diagonal of a scatter matrix."""

    @staticmethod
    def of(scaled: FloatArray, loadings: FloatArray | None) -> "Space":
        """For standardised features by rows."""
        columns = np.ascontiguousarray(scaled if loadings is None else loadings.mT @ scaled)
        _, d, n = columns.shape
        # The ridge follows what is a dimension's own, so that it spares thin directions.
        covariance = columns @ columns.mT / n + ((d / n) ** 2 + 1e-9) * np.eye(d)
        own = 1 / np.linalg.inv(covariance).diagonal(0, 1, 2)
        return Space(columns, loadings, constants.RIDGE * d * own)

    def __getitem__(self, sets: Sets) -> "Space":
        loadings = None if self.loadings is None else some(self.loadings, sets)
        return Space(some(self.columns, sets), loadings, some(self.ridge, sets))

    def among_features(self, axes: FloatArray) -> FloatArray:
        """Each set's axes, (sets, axes, dimensions), as weights of the features."""
        return axes if self.loadings is None else axes @ self.loadings.mT


def is_wide(rows: int, features: int) -> bool:
    return features > max(constants.ALL_FEATURES, min(constants.ALL_FEATURES_IF_LONG, rows // 10))


def spread_if_wide(values: FloatArray, rows: IntArray, free: BoolArray) -> FloatArray | None:
    """Each `free` feature's SD, up to one factor, if there are too many to search them all."""
    if not is_wide(len(rows), int(np.count_nonzero(free))):
        return None
    some = values[np.ix_(rows, free)]
    some /= max(some.max(), -some.min())
    spread: FloatArray = some.std(axis=0)
    return spread


def summary(scaled: FloatArray, promising: IntArray, spread: FloatArray | None) -> FloatArray:
    """For wide rows: the components that stand out of the noise, and a few telling features.

    `promising` lists the features, those nearest to having two modes first.
    """
    n, p = scaled.shape
    variances, axes = principal_axes(scaled, min(constants.MOST_COMPONENTS, n - 1))
    axes = axes[:, : max(3, int(np.count_nonzero(variances > noise_edge(n, p))))]
    # Features that tell the same groups apart correlate, however many others drown them.
    screened = promising[:_MOST_SCREENED]
    correlations = np.abs(scaled[:, screened].T @ scaled[:, screened]) / (n - 1)
    np.fill_diagonal(correlations, 0)
    chance = np.tanh(np.sqrt(2 * np.log(len(screened) ** 2 / 2) / (n - 3)))
    linked = screened[correlations.max(axis=1) > chance]
    few = len(linked) <= constants.MOST_COMPONENTS
    singles = np.union1d(promising[:2], linked if few else linked[:0])
    extra = np.zeros((p, len(singles) + (0 if few or len(linked) > p / 2 else 4)))
    extra[singles, np.arange(len(singles))] = 1
    if extra.shape[1] > len(singles):
        extra[linked, len(singles) :] = principal_axes(scaled[:, linked], 4)[1]
    return np.hstack([_most_variable(scaled, spread), axes, extra])


def _most_variable(scaled: FloatArray, spread: FloatArray | None) -> FloatArray:
    """The components of the features that vary most, if they stand above the noise.

    On a common scale, as of genes, groups add to the variance of the features that tell them apart.
    """
    n, p = scaled.shape
    count = max(int(constants.MOST_VARIABLE * p), constants.MOST_COMPONENTS)
    found = np.zeros((p, 0))
    while spread is not None and count >= constants.MOST_COMPONENTS and not found.size:
        chosen = np.argsort(-spread, kind="stable")[:count]
        variances, axes = principal_axes(scaled[:, chosen], 4)
        found = np.zeros((p, np.count_nonzero(variances > 1.1 * noise_edge(n, count))))
        found[chosen], count = axes[:, : found.shape[1]], count // 4
    return found


def noise_edge(rows: int, features: int) -> float:
    """The variance of the first component of pure noise: Marchenko and Pastur's edge."""
    return float(1 + np.sqrt(features / rows)) ** 2
