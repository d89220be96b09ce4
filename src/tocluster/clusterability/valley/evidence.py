"""What a valley separates: how many rows, how far apart, and on which features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.scaling import standardize
from tocluster.clusterability.unmixing import unmixed_separation
from tocluster.clusterability.valley.result import Valley

_MOST_FEATURES = 8
_CARRIED = 0.9


@dataclass(frozen=True)
class Carrier:
    """A feature that carries the valley."""

    name: str
    means: tuple[float, float]
    difference: float
    """From the first side to the second, in SDs within the sides; infinite if those are 0."""


@dataclass(frozen=True)
class Evidence:
    sizes: tuple[int, int]
    """The rows on each side, outliers apart."""
    separation: float | None
    """Along the view, in within-group SDs; None for a view of distances from the centre."""
    features: tuple[Carrier, ...]


def evidence_of(valley: Valley, values: FloatArray, names: Sequence[str]) -> Evidence:
    """Describe the two sides of a valley in `values`."""
    inliers = np.delete(values, valley.outliers, axis=0)
    upper = np.delete(valley.labels, valley.outliers).astype(np.float64)
    sides = np.array([1 - upper, upper])
    sizes = sides.sum(axis=1)
    averaging = sides / np.maximum(sizes, 1)[:, None]
    low, high = averaging @ standardize(inliers)
    within = 1 + low * high * len(upper) / (len(upper) - 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        differences = (high - low) / np.sqrt(np.where(within > 1e-9, within, 0))

    # Each feature's part in the distance between the sides along the direction.
    parts = np.abs(valley.direction * (high - low))
    order = np.argsort(-parts, kind="stable")[:_MOST_FEATURES]
    order = order[parts[order].cumsum() - parts[order] < _CARRIED * parts.sum()]
    means = (averaging @ inliers[:, order]).T.tolist()
    features = (
        Carrier(names[j], (first, second), float(differences[j]))
        for j, (first, second) in zip(order, means, strict=True)
    )
    return Evidence(
        sizes=(int(sizes[0]), int(sizes[1])),
        separation=None if valley.view in ("gap", "distant") else _separation(valley),
        features=tuple(features),
    )


def _separation(valley: Valley) -> float:
    upper = valley.scores > valley.cut
    return unmixed_separation(valley.scores[~upper], valley.scores[upper])
