"""What the classes leave unexplained."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tocluster._core.arrays import FloatArray, indicator
from tocluster.models.mixture import Fit
from tocluster.table.schema import Column

_MOST_COLUMNS = 1_000  # features and categories; past it there are too many pairs to read
_ROWS_AT_A_TIME = 5_000


@dataclass(frozen=True)
class Residual:
    """The association that remains between two features within the classes."""

    first: str
    second: str
    value: float
    """A chi-square for each of its degrees of freedom."""


@dataclass(frozen=True)
class PatternFit:
    """The counts of all response patterns against those that the classes expect."""

    g_squared: float
    chi_squared: float
    df: int
    sparse: bool
    """Whether there are under 5 cases for each possible pattern."""


def bivariate_residuals(fit: Fit, features: Sequence[Column]) -> tuple[Residual, ...]:
    """For each pair that the model takes to be independent within classes, largest first.

    For two categorical features it is Pearson's chi-square of their table (Vermunt and Magidson
    2005). For two numbers it is n times their squared correlation within the classes.
    """
    rows, mixture = fit.rows, fit.mixture
    categorical, numeric = list(mixture.categories), [*mixture.continuous, *mixture.counts]
    owners = np.array([*np.repeat(categorical, mixture.levels), *numeric], dtype=np.int64)
    if len(owners) > _MOST_COLUMNS:
        return ()
    means = (mixture.means - rows.centre) / rows.units
    shapes = mixture.shapes.diagonal(0, 1, 2) if mixture.shapes.ndim == 3 else mixture.shapes
    scatter = mixture.rates * (1 + mixture.dispersions * mixture.rates)
    centres = np.hstack([mixture.probabilities, means, mixture.rates])
    spreads = np.hstack([mixture.probabilities, np.broadcast_to(shapes, means.shape), scatter])
    left, expected = np.zeros((2, len(owners), len(owners)))
    for start in range(0, len(rows), _ROWS_AT_A_TIME):
        part = slice(start, start + _ROWS_AT_A_TIME)
        answers = zip(rows.answers, mixture.levels, strict=True)
        marks = [indicator(own[part], levels).T for own, levels in answers]
        counts = np.nan_to_num(rows.values[part, mixture.counts])
        numbers = np.hstack([*marks, rows.standardised[part], counts])
        seen = (~np.isnan(rows.values[part])).astype(np.float64)
        for j, members in enumerate(fit.memberships[part].T * rows.weights[part]):
            rest = (numbers - centres[j]) * seen[:, owners]
            left += rest.T * members @ rest
            pairs = seen.T * members @ seen
            expected += pairs[owners][:, owners] * np.outer(spreads[j], spreads[j])
    belongs = indicator(owners, len(features))
    df = np.maximum(belongs.sum(axis=1) - 1, 1)
    values = belongs @ (left**2 / np.maximum(expected, 1e-9)) @ belongs.T / np.outer(df, df)
    modelled = set(mixture.continuous if fit.form.structure.correlated else ())
    found = (
        Residual(features[f].name, features[g].name, float(values[f, g]))
        for f, g in combinations(range(len(features)), 2)
        if not {f, g} <= modelled
    )
    return tuple(sorted(found, key=lambda residual: -residual.value))


def pattern_fit(fit: Fit, design_effect: float) -> PatternFit | None:
    """For complete, unweighted categories."""
    rows, patterns = fit.rows, math.prod(fit.mixture.levels.tolist())
    categorical = len(fit.mixture.categories) == len(fit.mixture.kinds)
    if not categorical or np.isnan(rows.values).any() or design_effect > 1 or patterns > 1e6:
        return None
    observed = rows.weights
    ratios = observed / (rows.total * np.exp(fit.log_densities))
    return PatternFit(
        g_squared=max(float(2 * observed @ np.log(ratios)), 0.0),
        chi_squared=max(float(observed @ ratios - rows.total), 0.0),
        df=patterns - 1 - fit.n_parameters,
        sparse=rows.total < 5 * patterns,
    )


def average_posteriors(fit: Fit) -> tuple[FloatArray, FloatArray]:
    """The cases whose likeliest class each is, and their mean memberships, (k, k)."""
    assigned = indicator(fit.memberships.argmax(axis=1), fit.k) * fit.rows.weights
    sizes = assigned.sum(axis=1)
    return sizes, assigned @ fit.memberships / np.where(sizes > 0, sizes, np.nan)[:, None]
