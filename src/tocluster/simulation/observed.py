"""The separation and correlations that show in the data, which can be less than those beneath."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.seeds import stream
from tocluster.simulation import geometry

_VALUES = 2_000_000
_MOST_FOR_MATRICES = 200


@dataclass(frozen=True)
class Observed:
    """Estimated from one large seeded sample, to about 1%."""

    delta: float
    mahalanobis: float | None
    """None past 200 features, as is the correlation."""
    correlation: float | None
    """The root mean square of the within-group correlations."""


def observe(
    draw: Callable[[IntArray, np.random.Generator], FloatArray], weights: tuple[float, ...], p: int
) -> Observed:
    """Measure a population's features as a very large study would."""
    k = len(weights)
    rows, rng = int(np.clip(_VALUES // (k * p), 200, 50_000)), stream(0)
    small = p <= _MOST_FOR_MATRICES
    means, variances, pooled = np.empty((k, p)), np.zeros(p), np.zeros((p, p) if small else 0)
    for group, share in enumerate(weights):
        values = draw(np.full(rows, group), rng)
        means[group] = values.mean(axis=0)
        variances += share * values.var(axis=0, ddof=1)
        if small:
            pooled += share * np.cov(values, rowvar=False)
    # A binary feature of far-apart groups may never vary within them.
    sd = np.sqrt(np.where(variances > 0, variances, 1 / rows))

    def unbiased(distance: float) -> float:
        """Sampling error adds to every squared distance."""
        return float(np.sqrt(max(distance**2 - 2 * p / rows, 0)))

    delta = unbiased(geometry.nearest(means / sd))
    if not small:
        return Observed(delta, None, None)
    correlation = pooled / np.outer(sd, sd)
    np.fill_diagonal(correlation, 1 + 1e-9)
    white = np.linalg.solve(np.linalg.cholesky(correlation), (means / sd).T).T
    squares = correlation[np.triu_indices(p, 1)] ** 2
    typical = float(np.sqrt(max(squares.mean() - 1 / (k * rows), 0))) if p > 1 else None
    return Observed(delta, unbiased(geometry.nearest(np.asarray(white, dtype=float))), typical)
