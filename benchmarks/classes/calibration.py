"""The bootstrap test's level and the standard errors' coverage.

`python -m benchmarks.classes.calibration level 400`, or `coverage 400`; the number counts samples.
"""

import sys
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.classes.samples import sample
from tocluster.latent.estimates import estimates
from tocluster.models.mixture import Form
from tocluster.models.mixture.cases import Cases
from tocluster.models.mixture.errors import standard_errors
from tocluster.models.mixture.series import Series

NULLS = [
    ("binary", "tied-diagonal", 200, 6, 1),
    ("binary", "tied-diagonal", 300, 8, 2),
    ("likert", "tied-diagonal", 200, 5, 1),
    ("continuous", "tied-diagonal", 150, 4, 1),
    ("continuous", "diagonal", 200, 4, 2),
    ("continuous", "full", 150, 3, 1),
    ("mixed", "tied-diagonal", 150, 6, 1),
]
MODELS = [
    ("binary", "tied-diagonal", 500, 8, 2, False),
    ("likert", "tied-diagonal", 1000, 8, 3, False),
    ("continuous", "tied-diagonal", 300, 5, 3, False),
    ("continuous", "full", 500, 4, 2, False),
    ("mixed", "tied", 500, 8, 2, False),
    ("mixed", "diagonal", 1000, 8, 2, True),
]


def _series(data, covariance, most, rng, starts=50, weights=None):
    cases = Cases.of(data.values, data.features, weights)
    return Series.fit(cases, Form(covariance), most, starts, rng)


def level(samples):
    """How often k + 1 classes are preferred to the k that there are."""
    for kind, covariance, n, p, k in NULLS:
        rng, alarms = np.random.default_rng(1), 0
        for seed in range(samples):
            series = _series(sample(kind, n, p, k, rng), covariance, k + 1, rng)
            alarms += series.sound(k + 1) and series.test(k + 1, seed).pvalue <= 0.05
        print(f"{kind}, {covariance}, {n} x {p}, k = {k}: {alarms / samples:.3f}", flush=True)


def coverage(samples):
    """How often an estimate lies within 1.96 standard errors of the true value."""
    for kind, covariance, n, p, k, weighted in MODELS:
        rng, hits = np.random.default_rng(1), {}
        large = sample(kind, 5000, p, k, rng)
        truth = _series(large, covariance, k, rng).fits[-1]
        for _ in range(samples):
            values, labels = truth.mixture.draw(n, rng)
            values[np.isnan(large.values[:n])] = np.nan
            weights = rng.lognormal(0, 0.6, n) if weighted else None
            series = _series(replace(large, values=values), covariance, k, rng, 12, weights)
            fit = series.fits[-1]
            agreement = np.eye(k)[labels].T @ fit.mixture.memberships(values)
            order = linear_sum_assignment(-agreement)[1]
            fit = replace(
                fit, model=fit.mixture.reordered(order).packed(fit.rows.centre, fit.rows.units)
            )
            found = estimates(fit, standard_errors(fit, series.cases), large.features)
            true = {
                (x.feature, x.parameter, x.level): x for x in estimates(truth, None, large.features)
            }
            for one in found:
                misses = np.subtract(one.values, true[one.feature, one.parameter, one.level].values)
                inside = np.abs(misses) <= 1.96 * np.array(one.errors)
                hits.setdefault(one.parameter, []).extend(inside[~np.isnan(one.errors)])
        rates = ", ".join(f"{name} {np.mean(own):.3f}" for name, own in hits.items())
        print(
            f"{kind}, {covariance}, {n} x {p}, k = {k}{', weighted' * weighted}: {rates}",
            flush=True,
        )


if __name__ == "__main__":
    {"level": level, "coverage": coverage}[sys.argv[1]](int(sys.argv[2]))
