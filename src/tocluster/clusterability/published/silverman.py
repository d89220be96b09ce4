"""The critical-bandwidth test of Silverman (1981), calibrated after Hall and York (2001).

A smoothed resample matters only through its counts on a fine grid, and those are multinomial:
drawing them directly makes the cost independent of the number of values.
"""

import math
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.intervals import Interval, rate_interval
from tocluster._kernels.modes import bin_linearly, count_draws, count_modes
from tocluster.clusterability.published.line import Line

# The bootstrap is conservative: rejecting at a nominal level (first) has the true level (second).
_NOMINAL, _TRUE = np.array([
    (0, 0), (0.02, 0.002), (0.05, 0.010), (0.08, 0.021), (0.09, 0.025), (0.10, 0.032),
    (0.13, 0.050), (0.15, 0.062), (0.20, 0.102), (0.25, 0.149), (0.30, 0.202), (0.35, 0.252),
    (0.40, 0.308), (0.50, 0.423), (1, 1),
]).T  # fmt: skip

_FINE = 16  # nodes to a bandwidth, for the data
_COARSE = 6  # and for a resample
_APART = 32  # bandwidths; a wider gap is narrowed to this, which changes no count of modes
_MOST_NODES = 2**16
_FIRST_LOOK = 50  # resamples


@dataclass(frozen=True)
class Silverman:
    bandwidth: float
    pvalue: float
    raw_pvalue: float
    interval: Interval
    """Where the p-value would lie with endless resamples."""


def silverman(
    line: Line,
    rng: np.random.Generator,
    *,
    modes: int = 1,
    resamples: int = 999,
    settle_at: float | None = None,
) -> Silverman:
    """Test for more than `modes` modes; the calibration covers one mode only.

    With `settle_at`, resampling stops once it is clear on which side of that level p lies.
    """
    bandwidth = critical_bandwidth(line, modes)
    if bandwidth == 0:
        return Silverman(0.0, 1.0, 1.0, (1.0, 1.0))
    nominal, true = (_NOMINAL, _TRUE) if modes == 1 else (np.arange(2.0), np.arange(2.0))
    level = None if settle_at is None else float(np.interp(settle_at, true, nominal))
    chances = _resampling_chances(line, bandwidth)
    batch = _FIRST_LOOK if level else max(1, 40_000 // chances.size)
    # Binning, and looking only at the nodes, each smooth by 1/12 of a squared step.
    slopes = _slopes(math.sqrt(_COARSE**2 - 1 / 6), line.n)
    drawn = more = 0
    with progress.task("Resampling", resamples) as advance:
        while drawn < resamples and not (level and _settled(more, drawn, level)):
            found = np.empty(min(batch, resamples - drawn))
            count_modes(_draw_counts(chances, line.n, found.size, rng), slopes, found)
            more += int(np.count_nonzero(found > modes))
            drawn += found.size
            advance(found.size)
    raw = (more + 1) / (drawn + 1)
    pvalue, low, high = np.interp([raw, *rate_interval(more, drawn)], nominal, true).tolist()
    return Silverman(bandwidth, pvalue, raw, (low, high))


def critical_bandwidth(line: Line, modes: int = 1) -> float:
    """The least bandwidth at which a Gaussian kernel estimate has at most `modes` modes.

    It is 0 where no bandwidth gives more, as with that few distinct values.
    """
    extent = float(line.points[-1] - line.points[0])
    least = max(1e-13 * float(np.abs(line.points[[0, -1]]).max()), 1e-300)
    found = np.empty(1)

    def too_many(grid: FloatArray, nodes_a_bandwidth: float) -> bool:
        count_modes(grid[None], _slopes(nodes_a_bandwidth, line.n), found)
        return bool(found[0] > modes)

    bandwidth = extent * 0.6  # half the range always leaves one mode
    while True:
        bandwidth /= 2
        step = bandwidth / _FINE
        if bandwidth < least or not (grid := _grid(line, step, 2 * _APART * bandwidth)).size:
            return 0.0
        if too_many(grid, _FINE):
            break
    low, high = float(_FINE), 2.0 * _FINE
    for _ in range(11):
        middle = (low + high) / 2
        low, high = (middle, high) if too_many(grid, middle) else (low, middle)
    return step * math.sqrt(((low + high) / 2) ** 2 + 1 / 6)  # linear binning smooths a little


def density(line: Line, bandwidth: float, at: FloatArray) -> FloatArray:
    """The Gaussian kernel estimate at the places `at`."""
    nodes, index = np.unique(np.round(line.points * (_FINE / bandwidth)), return_inverse=True)
    shares = np.bincount(index, line.weights) / (line.n * bandwidth * math.sqrt(2 * math.pi))
    return np.array([np.exp(-0.5 * (x / bandwidth - nodes / _FINE) ** 2) @ shares for x in at])


def _grid(line: Line, step: float, widest: float) -> FloatArray:
    grid = np.empty(_MOST_NODES)
    return grid[: bin_linearly(line.points, line.weights, step, widest, grid)]


def _offsets(width: float, n: int) -> FloatArray:
    """Nodes from a kernel's centre, in bandwidths, until `n` values there weigh nothing."""
    return np.arange(width * math.sqrt(2 * math.log(n) + 20)) / width


def _slopes(width: float, n: int) -> FloatArray:
    offsets = _offsets(width, n)
    return offsets * np.exp(-0.5 * offsets**2)


def _resampling_chances(line: Line, bandwidth: float) -> FloatArray:
    """The chance that a smoothed draw falls in each bin of the resamples' grid.

    Shrinking a resample back to the data's variance is the same as widening its kernel.
    """
    centred = (line.points - line.points @ line.weights / line.n) / bandwidth
    widening = math.sqrt(1 + (line.n - 1) / float(centred**2 @ line.weights))
    half = np.exp(-0.5 * _offsets(_FINE, line.n) ** 2)
    grid = _grid(line, bandwidth / _FINE, _APART * bandwidth * min(widening, 2))
    below = np.concatenate([[0], np.cumsum(np.convolve(grid, np.concatenate([half[:0:-1], half])))])
    step = widening * _FINE / _COARSE
    edges = np.arange(0, below.size + step, step)
    chances: FloatArray = np.maximum(np.diff(np.interp(edges, np.arange(below.size), below)), 0)
    return chances / float(chances.sum())


def _draw_counts(chances: FloatArray, n: int, count: int, rng: np.random.Generator) -> FloatArray:
    if n > 8 * chances.size:  # a binomial draw for a bin costs about as much as 8 single draws
        return rng.multinomial(n, chances, count).astype(np.float64)
    counts, cumulative = np.zeros((count, chances.size)), np.cumsum(chances)
    count_draws(rng.random((count, n)), cumulative / cumulative[-1], counts)
    return counts


def _settled(more: int, drawn: int, level: float) -> bool:
    """Whether a true rate of `level` would stray this far less than once in 1,000 (Chernoff)."""
    sides = (more, level), (drawn - more, 1 - level)
    return sum(k * math.log(k / (drawn * rate)) for k, rate in sides if k) > math.log(1000)
