"""What covariates do to the features, estimated within whatever clear groups the rows form.

If one group is older than another, or commoner at one site, a plain regression takes part of their
difference for the covariate's effect. Taking that away shears the groups, or splits each by site.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.axes import principal_axes
from tocluster.models.kmeans import kmeans_labels
from tocluster.models.mixture import Fit, Form, Mixture, Rows, fit, search

_MOST_AXES, _ROWS_AN_AXIS = 10, 15
_MOST_GROUPS, _PATIENCE, _STARTS = 8, 2, 4
_CUT_AXES, _MOST_STRATA, _ROWS_A_STRATUM = 2, 12, 20
_ROUNDS, _SETTLED = 25, 1e-3
_FEWEST_ROWS = 5  # in a group, which would otherwise be somebody's row
_FORM = Form("tied", shrinkage=0.002)


@dataclass(frozen=True, eq=False)
class Effects:
    """On standardised features, in which NaN is missing."""

    slopes: FloatArray
    """(columns of the design, features)."""
    axes: FloatArray
    """(features, axes): where the rows differ most, through groups or covariates."""
    mixture: Mixture
    """Of the adjusted rows on those axes."""

    @classmethod
    def of(cls, scaled: FloatArray, design: FloatArray, rng: np.random.Generator) -> "Effects":
        slopes = _slopes(scaled, design, np.ones((len(scaled), 1)))
        filled = np.where(np.isnan(scaled), design @ slopes, scaled)
        most = min(_MOST_AXES, max(len(scaled) // _ROWS_AN_AXIS, 1), scaled.shape[1])
        variances, axes = principal_axes(filled - filled.mean(axis=0), most)
        axes = axes[:, variances >= 1e-8 * variances[0]]
        groups = _groups(filled @ axes, design, slopes @ axes, rng)
        if groups.k > 1:
            slopes = _slopes(scaled, design, groups.memberships)
        return cls(slopes, axes, groups.mixture)

    def log_density(self, scaled: FloatArray, design: FloatArray) -> FloatArray:
        """Of each row, were this its design."""
        return self.mixture.log_density(np.nan_to_num(scaled - design @ self.slopes) @ self.axes)


def _slopes(values: FloatArray, design: FloatArray, memberships: FloatArray) -> FloatArray:
    """Least squares with a mean for each group, from each feature's observed rows."""
    absent, slopes = np.isnan(values), np.empty((design.shape[1], values.shape[1]))
    incomplete = absent.any(axis=0)
    parts: list[tuple[Any, Any]] = [(slice(None), ~incomplete)] if not incomplete.all() else []
    for rows, columns in [*parts, *((~absent[:, j], [j]) for j in np.flatnonzero(incomplete))]:
        x, z, shares = values[rows][:, columns], design[rows], memberships[rows]
        within = z - shares @ (shares.T @ z / (shares.sum(axis=0)[:, None] + 1e-12))
        slopes[:, columns] = np.linalg.lstsq(within.T @ z, within.T @ x, rcond=1e-9)[0]
    return slopes


def _groups(
    scores: FloatArray, design: FloatArray, slopes: FloatArray, rng: np.random.Generator
) -> Fit:
    """The mixture of parallel regressions with the best integrated classification likelihood."""
    from scipy.special import xlogy

    def merit(fit: Fit) -> float:
        shares = fit.memberships
        if fit.degenerate or (fit.k > 1 and shares.sum(axis=0).min() < _FEWEST_ROWS):
            return -math.inf
        return float(xlogy(shares, shares).sum()) - fit.bic / 2

    # A trace of noise, for a feature that the covariates explain in full.
    scores = scores + 1e-4 * rng.standard_normal(scores.shape)
    rows = Rows.of(scores - design @ slopes)
    centred, strata = rows.values - rows.values.mean(axis=0), _strata(design, rng)
    along = (centred @ principal_axes(centred, min(_CUT_AXES, centred.shape[1]))[1]).T
    best = search(rows, _FORM, 1, rng, starts=1)
    for k in range(2, min(_MOST_GROUPS, len(scores) // (2 * _FEWEST_ROWS)) + 1):
        if k > best.k + _PATIENCE:
            break
        progress.stop_if_cancelled()
        searched = search(rows, _FORM, k, rng, starts=_STARTS, tolerance=_SETTLED)
        starts = [_started(scores, design, rows, cut) for cut in _cuts(along, strata, k, rng)]
        best = max(
            best, *(_settled(scores, design, start) for start in (searched, *starts)), key=merit
        )
    return best


def _strata(design: FloatArray, rng: np.random.Generator) -> IntArray:
    """A few sets of rows with much the same covariates."""
    distinct, strata = np.unique(design, axis=0, return_inverse=True)
    most = int(np.clip(len(design) // _ROWS_A_STRATUM, 2, _MOST_STRATA))
    if len(distinct) > most:
        strata = kmeans_labels(design[None], np.array([most]), 1, rng)
    return strata.ravel()


def _cuts(along: FloatArray, strata: IntArray, k: int, rng: np.random.Generator) -> IntArray:
    """Each line of `along` in k parts, counted upwards, and cut afresh in each stratum.

    A group that is commoner at one site lies elsewhere in that site's residuals, so that no one
    cut, and no mixture, finds it until the slopes are nearly right.
    """
    cuts = np.zeros(along.shape, np.int64)
    for stratum in np.flatnonzero(np.bincount(strata) > k).tolist():
        own = along[:, strata == stratum]
        labels = kmeans_labels(own[..., None], np.array([k]), 2, rng)[:, 0]
        members = indicator(labels, k)
        centres = (members @ own[..., None])[..., 0] / members.sum(axis=2).clip(1)
        cuts[:, strata == stratum] = np.take_along_axis(centres.argsort().argsort(), labels, 1)
    return cuts


def _started(scores: FloatArray, design: FloatArray, rows: Rows, labels: IntArray) -> Fit:
    members = indicator(labels, int(labels.max()) + 1) + 1e-6
    members /= members.sum(axis=0)
    adjusted = scores - design @ _slopes(scores, design, members.T)
    return fit(rows.like(adjusted), _FORM, members, steps=1)


def _settled(scores: FloatArray, design: FloatArray, found: Fit) -> Fit:
    """The slopes and the mixture, each fitted in turn."""
    for _ in range(_ROUNDS):
        adjusted = scores - design @ _slopes(scores, design, found.memberships)
        before, found = found, found.continued(2, rows=found.rows.like(adjusted))
        if found.log_likelihood - before.log_likelihood < _SETTLED * len(scores) / 10:
            break
    return found
