"""Draw the values that lie behind ordinal, two-valued and censored features.

Under the null hypothesis, such a feature is a normal variable cut into categories. Drawing it
given the row's other features matters: were each drawn alone, the rows that answer everything
high or low would pile up into groups.
"""

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.stacks import some
from tocluster._kernels.latent import draw_between, refit_factors
from tocluster.clusterability.ties import Levels
from tocluster.clusterability.valley import constants


class Latent:
    """Normal values in the order of their `levels`, for the `coarse` features of each set.

    They come from a factor model of all features' normal scores, fitted by stochastic EM. Each
    further draw goes on from the last.
    """

    def __init__(self, levels: Levels, coarse: BoolArray, rng: np.random.Generator) -> None:
        from scipy.special import ndtri

        (sets, p, n), places = levels.shape, levels[coarse].astype(np.int64)
        width, self._most = int(places.max()) + 2, min(constants.MOST_FACTORS, p - 1, n)
        places += np.arange(0, len(places) * width, width)[:, None]
        counts = np.bincount(places.ravel() + 1, minlength=len(places) * width)
        cuts = ndtri(counts.reshape(-1, width).cumsum(axis=1).ravel() / n)
        self._bounds = np.empty((2, *places.shape))
        for side in (0, 1):
            cuts[side:].take(places, out=self._bounds[side], mode="clip")
        self._coarse, self._rng = coarse, rng
        self._normal: FloatArray = np.empty(levels.shape)
        self._places = np.array([*coarse.nonzero(), *np.arange(len(places))[None].repeat(2, 0)]).T
        self._loadings, self._unique = np.zeros((sets, p, self._most)), np.ones((sets, p))
        self._counts, self._started = np.zeros(sets, np.int64), np.zeros(sets, np.bool_)

    def draw(self, sets: IntArray, columns: FloatArray) -> None:
        """Put the next draw of these sets into their `columns`, whose other features are untied."""
        coarse, n = self._coarse[sets], columns.shape[2]
        cells, fresh = coarse.sum(axis=1) * n, ~self._started[sets]
        if len(starting := (fresh & (cells > 0)).nonzero()[0]):
            self._start(sets[starting], some(columns, starting))
        most = np.where(fresh, constants.SWEEPS, min(constants.SWEEPS, constants.FURTHER_SWEEPS))
        sweeps = np.minimum(np.maximum(constants.MOST_DRAWS // np.maximum(cells, 1), 1), most)
        sweeps, done = sweeps * (cells > 0), 0
        for until in sorted({*sweeps.tolist()}):
            self._sweep(sets[sweeps >= until], until - done)
            done = until
        np.copyto(columns, some(self._normal, sets), where=coarse[..., None])

    def _start(self, sets: IntArray, columns: FloatArray) -> None:
        """From each feature drawn alone, and the principal components of that."""
        from scipy.special import ndtri

        (_, p, n), fine = columns.shape, ~self._coarse[sets]
        if fine.any():
            own, features = fine.nonzero()
            rising = sets[own, None], features[:, None], columns[fine].argsort()
            self._normal[rising] = ndtri((np.arange(n) + 0.5) / n)
        self._between(self._places_of(sets), np.empty((0, n)))
        variances, axes = principal_axes(some(self._normal, sets).swapaxes(1, 2), self._most)
        kept = variances > 1 + (p / n) ** 0.5
        kept[:, :1] = True
        loadings = axes * (kept * np.sqrt(np.maximum(variances - 0.5, 0.01)))[:, None]
        self._loadings[sets], self._counts[sets] = loadings, kept.sum(axis=1)
        self._unique[sets] = np.maximum(1 - (loadings**2).sum(axis=2), 0.05)
        self._started[sets] = True

    def _sweep(self, sets: IntArray, times: int) -> None:
        n, most, places = self._normal.shape[2], self._most, self._places_of(sets)
        model = self._normal, self._loadings, self._unique, self._counts
        room = np.empty((most, most)), np.empty((most + 1, max(n, most)))
        factors = np.empty((self._counts[sets].sum(), n))
        for _ in range(times):
            progress.stop_if_cancelled()
            refit_factors(sets, *model, self._rng.standard_normal(out=factors), *room)
            self._between(places, factors)

    def _between(self, places: IntArray, factors: FloatArray) -> None:
        uniforms = self._rng.random((len(places), self._normal.shape[2]))
        model = self._loadings, self._unique, self._counts, factors
        draw_between(*model, places, self._bounds, uniforms, self._normal)

    def _places_of(self, sets: IntArray) -> IntArray:
        """The coarse features of these sets, as `draw_between` takes them."""
        firsts = np.full(len(self._counts), -1)
        firsts[sets] = self._counts[sets].cumsum() - self._counts[sets]
        self._places[:, 3] = firsts[self._places[:, 0]]
        return np.ascontiguousarray(self._places[self._places[:, 3] >= 0])
