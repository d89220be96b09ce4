"""The published tests, beside what a Python user would otherwise run."""

import warnings
from functools import partial

import numpy as np

import tocluster as tc
from benchmarks.timing import Race
from tocluster.clusterability.published.curve import principal_curve


def _normal(n: int, p: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(n, p))


def _binned_modes(values: np.ndarray, bandwidth: float) -> int:
    """As R's `density` does it: on 512 points, which is far quicker than `gaussian_kde`."""
    from scipy.ndimage import gaussian_filter1d

    span = values.min() - 3 * bandwidth, values.max() + 3 * bandwidth
    counts, edges = np.histogram(values, 512, span)
    smooth = gaussian_filter1d(counts.astype(float), bandwidth / (edges[1] - edges[0]))
    return int(np.count_nonzero(np.diff(np.sign(np.diff(smooth))) < 0))


def silverman(n: int, view: str, peer_resamples: int) -> Race:
    """Ours is the whole test; the peer only resamples, given the view and the bandwidth."""
    test = partial(tc.modality_test, _normal(n, 4), test="silverman", view=view)
    result, rng = test(), np.random.default_rng(0)
    values, h = result.line.points, result.statistic
    shrink = np.sqrt(1 + h**2 / values.var())

    def loop() -> None:
        for _ in range(peer_resamples):
            resample = rng.choice(values, values.size) + h * rng.standard_normal(values.size)
            _binned_modes(resample / shrink, h)

    return Race("numpy and scipy loop", test, loop, 20, our_units=999, peer_units=peer_resamples)


def dip_on_distances() -> Race:
    import diptest
    from scipy.spatial.distance import pdist

    values = _normal(10_000, 10)

    def peer() -> None:
        with warnings.catch_warnings(action="ignore"):  # its table ends at 72,000 values
            diptest.diptest(pdist(values))

    return Race("pdist and diptest", partial(tc.modality_test, values), peer, 20, rounds=3)


def hopkins(values: np.ndarray) -> Race:
    import hopkins_statistic

    peer = partial(hopkins_statistic.hopkins, values, rng=0)
    return Race("hopkins-statistic", partial(tc.hopkins, values), peer, 2, rounds=3)


def curve() -> Race:
    """Python has no peer, so this is against scipy's splines alone, without the projections."""
    from scipy.interpolate import make_smoothing_spline

    values = _normal(1000, 10)
    places, rounds = np.linspace(0, 1, 1000), principal_curve(values).fit.iterations

    def splines() -> None:
        for column in np.tile(values.T, (rounds, 1)):
            make_smoothing_spline(places, column, lam=0.1)(places)

    return Race("scipy's splines alone", partial(principal_curve, values), splines, 2)


RACES = {
    "Silverman, a resample: first component of 150 rows": partial(silverman, 150, "pca", 999),
    "Silverman, a resample: distances of 1,000 rows": partial(silverman, 1000, "distances", 20),
    "Dip on distances, 10,000 x 10": dip_on_distances,
    "Hopkins, 100,000 x 10, normal": lambda: hopkins(_normal(100_000, 10)),
    "Hopkins, 100,000 x 10, uniform": lambda: hopkins(
        np.random.default_rng(0).random((100_000, 10))
    ),
    "Principal curve, 1,000 x 10": curve,
}
