"""What covariates do to the features, estimated within whatever clear groups the rows form.

If one group is older than another, or commoner at one site, a plain regression takes part of their
difference for the covariate's effect. Taking that away shears the groups, or splits each by site.
"""

import math
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes
from tocluster.models.mixture import Fit, Form, Mixture, Rows, search

_MOST_AXES, _ROWS_AN_AXIS = 10, 15
_MOST_GROUPS, _PATIENCE, _STARTS = 8, 2, 4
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
        fit = _groups(filled @ axes, design, slopes @ axes, rng)
        if fit.k > 1:
            slopes = _slopes(scaled, design, fit.memberships)
        return cls(slopes, axes, fit.mixture)

    def log_density(self, scaled: FloatArray, design: FloatArray) -> FloatArray:
        """Of each row, were this its design."""
        return self.mixture.log_density(np.nan_to_num(scaled - design @ self.slopes) @ self.axes)


def _slopes(values: FloatArray, design: FloatArray, memberships: FloatArray) -> FloatArray:
    """Least squares with a mean for each group, from each feature's observed rows."""
    absent, slopes = np.isnan(values), np.empty((design.shape[1], values.shape[1]))
    incomplete = absent.any(axis=0)
    parts = [(slice(None), ~incomplete)] if not incomplete.all() else []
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
    best = search(rows, _FORM, 1, rng, starts=1)
    for k in range(2, min(_MOST_GROUPS, len(scores) // (2 * _FEWEST_ROWS)) + 1):
        if k > best.k + _PATIENCE:
            break
        progress.stop_if_cancelled()
        fit = search(rows, _FORM, k, rng, starts=_STARTS, tolerance=_SETTLED)
        for _ in range(_ROUNDS):
            adjusted = scores - design @ _slopes(scores, design, fit.memberships)
            before, fit = fit, fit.continued(2, rows=rows.like(adjusted))
            if fit.log_likelihood - before.log_likelihood < _SETTLED * len(scores) / 10:
                break
        if merit(fit) > merit(best):
            best = fit
    return best
