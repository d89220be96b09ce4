"""Standard errors of a Gaussian mixture's parameters, by the sandwich (White 1982).

The observed information is that of complete data less what EM's slowness shows to be missing
(Meng and Rubin 1991). So it needs only EM steps from points near the maximum. They are taken along
directions in which the complete data's information is the identity.
"""

from collections.abc import Iterator

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.mixture.elementary import SHARE
from tocluster.models.mixture.cases import Cases
from tocluster.models.mixture.fitting import Fit, Fits
from tocluster.models.mixture.layout import Layout

MOST_PARAMETERS = 2_000
_STEP = 1e-3  # in standard errors of complete data
_FLAT = 1e-5  # of the complete data's information, under which a direction is not identified
_NO_ONE = 0.01  # expected cases, under which a probability or a rate is at its bound of 0
_POISSON = 1e-3  # a dispersion that is at its bound
_CELLS_AT_A_TIME = 4_000_000


def standard_errors(fit: Fit, cases: Cases) -> FloatArray | None:
    """Laid out as `fit.model`, with 0 for a parameter at its bound; None if they do not exist."""
    basis = _basis(fit)
    lengths = np.square(basis).sum(axis=1)
    near = fit.model + _STEP * np.vstack([0 * basis[:1], basis]).reshape(-1, *fit.model.shape)
    stepped = near.copy()
    Fits.at(fit.rows, fit.form, stepped).run(1, 0.0)
    lost = (stepped[1:] - stepped[0]).reshape(basis.shape) @ basis.T / (_STEP * lengths)
    information = np.eye(len(basis)) - (lost + lost.T) / 2
    if not np.linalg.eigvalsh(information)[0] > _FLAT:
        return None
    bread = np.linalg.solve(information, basis)
    variances = (bread * (_scatter(fit, cases, near) @ bread)).sum(axis=0)
    return np.asarray(np.sqrt(variances.clip(0)).reshape(fit.model.shape))


def _scatter(fit: Fit, cases: Cases, near: FloatArray) -> FloatArray:
    """The sum over cases of the products of their weighted scores."""
    scatter, chunk = np.zeros((len(near) - 1,) * 2), _CELLS_AT_A_TIME // len(near)
    for start in range(0, len(fit.rows), chunk):
        part = slice(start, start + chunk)
        rows = fit.rows.like(fit.rows.values[part])
        densities = np.empty((len(near), len(rows)))
        for model, own in zip(near, densities, strict=True):
            progress.stop_if_cancelled()
            own[:] = rows.stack.applied(fit.form, model[None])[0, :, -1]
        scores = (densities[1:] - densities[0]) / _STEP
        scores *= cases.weights[part] * np.sqrt(cases.counts[part])
        scatter += scores @ scores.T
    return scatter


def _basis(fit: Fit) -> FloatArray:
    """Orthogonal directions (free parameters, `fit.model.size`)."""
    directions = []
    for places, covariance in _complete_covariances(fit):
        variances, axes = np.linalg.eigh(covariance)
        kept = variances > 1e-12 * variances.max(initial=0)
        block = np.zeros((np.count_nonzero(kept), fit.model.size))
        block[:, places] = (axes[:, kept] * np.sqrt(variances[kept])).T
        directions.append(block)
    return np.vstack(directions)


def _complete_covariances(fit: Fit) -> Iterator[tuple[IntArray, FloatArray]]:
    """Sets of estimates that would be independent if classes were known, and their covariances."""
    rows, mixture, layout = fit.rows, fit.mixture, Layout(fit.rows.features, fit.form)
    places = np.arange(fit.model.size).reshape(fit.model.shape)
    members = fit.memberships.T * rows.weights
    sizes, seen = members.sum(axis=1), members @ ~np.isnan(rows.values)
    yield _of_shares(places[:, SHARE], mixture.shares, rows.total)
    for j, own in enumerate(places):
        shape = mixture.shapes[min(j, len(mixture.shapes) - 1)]
        yield own[layout.means], (shape if shape.ndim == 2 else np.diag(shape)) / sizes[j]
        if j < len(mixture.shapes):
            size = rows.total if len(mixture.shapes) == 1 else sizes[j]
            yield _of_shape(own[layout.shape], shape, size)
        for f, part in mixture.categories.items():
            at = own[layout.probabilities][part]
            yield _of_shares(at, mixture.probabilities[j, part], seen[j, f])
        rates, cases = mixture.rates[j], seen[j, mixture.counts]
        for c in np.flatnonzero(rates * cases > _NO_ONE).tolist():
            variance = rates[c] * (1 + mixture.dispersions[c] * rates[c]) / cases[c]
            yield own[layout.rates][[c]], np.array([[variance]])
    for c in np.flatnonzero(mixture.dispersions > _POISSON).tolist():
        variance = 1 / _dispersion_information(fit, members, c)
        yield places[:, layout.dispersions][:, c], np.full((fit.k, fit.k), variance)


def _of_shares(places: IntArray, shares: FloatArray, n: float) -> tuple[IntArray, FloatArray]:
    free = shares * n > _NO_ONE
    shares = shares[free] / shares[free].sum()
    return places[free], (np.diag(shares) - np.outer(shares, shares)) / n


def _of_shape(places: IntArray, shape: FloatArray, n: float) -> tuple[IntArray, FloatArray]:
    if shape.ndim == 1:
        return places, np.diag(2 * shape**2 / n)
    f, g = np.tril_indices(len(shape))
    products = shape[f][:, f] * shape[g][:, g] + shape[f][:, g] * shape[g][:, f]
    return places[f * len(shape) + g], products / n


def _dispersion_information(fit: Fit, members: FloatArray, count: int) -> float:
    from scipy.stats import nbinom

    values = fit.rows.values[:, fit.mixture.counts[count]]
    seen, rates = values >= 0, fit.mixture.rates[:, count, None] + 1e-100
    dispersion = fit.mixture.dispersions[count]
    below, at, above = (
        (members[:, seen] * nbinom.logpmf(values[seen], 1 / one, 1 / (1 + one * rates)).clip(-1e9))
        for one in dispersion * np.array([0.99, 1, 1.01])
    )
    return float((2 * at - below - above).sum() / (0.01 * dispersion) ** 2)
