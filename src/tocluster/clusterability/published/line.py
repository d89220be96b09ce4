"""Values on a line, as the dip and Silverman's test take them: each one, or finely binned."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._kernels.dip import dip, unimodal_band

_LIGHT = 8e-6  # a bin with a smaller share of the values is not worth a closer look


@dataclass(frozen=True)
class Dip:
    """The exact dip lies between `statistic` and `statistic + error`."""

    statistic: float
    modal_interval: tuple[float, float]
    error: float = 0.0


@dataclass(frozen=True, eq=False)
class Line:
    """Ascending `points` with the number of values at each; bins also have their `edges`."""

    points: FloatArray
    weights: FloatArray
    n: int
    edges: FloatArray | None = None

    @classmethod
    def of(cls, values: FloatArray) -> "Line":
        return cls(np.sort(values, axis=None), np.ones(values.size), values.size)

    @classmethod
    def of_bins(cls, edges: FloatArray, counts: FloatArray) -> "Line":
        """From a histogram. A run of empty bins becomes one, and none is left at either end."""
        filled = np.concatenate([[False], counts > 0, [False]])
        kept = np.flatnonzero(filled[1:] | filled[:-1])
        edges, counts = edges[kept], counts[kept[:-1]]
        return cls((edges[1:] + edges[:-1]) / 2, counts, int(counts.sum()), edges)

    def dip(self) -> Dip:
        """The dip of Hartigan and Hartigan (1985)."""
        if self.edges is None:
            statistic, low, high = dip(self.points)
            return Dip(statistic, (float(self.points[low]), float(self.points[high])))
        edges, below = self.edges, np.concatenate([[0], np.cumsum(self.weights)])
        width, low, high = unimodal_band(edges, below)
        statistic = max(width, 1) / (2 * self.n)
        mode = float(edges[low]), float(edges[high])
        return Dip(statistic, mode, _binning_error(edges, below / self.n, statistic, mode))


def _binning_error(
    edges: FloatArray, below: FloatArray, statistic: float, mode: tuple[float, float]
) -> float:
    """A bound on what bins hide, given the exact share of the values `below` each edge.

    Inside a bin the data stray from the best unimodal distribution by no more than either of the
    two rises there. The latter's slope is at most its mean slope from halfway to the mode.
    """
    shares = np.diff(below)
    heavy = np.flatnonzero(shares > _LIGHT)
    left, right = edges[heavy], edges[heavy + 1]
    nearest = np.clip(left, *mode)
    near_edge = np.where(left > nearest, left, right)
    halfway = (near_edge + nearest) / 2
    after = np.searchsorted(edges, halfway)
    passed = np.where(left > nearest, below[heavy] - below[after - 1], below[after] - below[heavy])
    outside = ((left > mode[1]) | (right < mode[0])) & (near_edge != halfway)
    rise = (passed + 2 * statistic) * (right - left)
    rise = np.divide(rise, np.abs(near_edge - halfway), out=np.ones_like(rise), where=outside)
    return float(np.minimum(shares[heavy], rise).max(initial=min(_LIGHT, shares.max())))
