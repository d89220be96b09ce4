"""The kinds, means and covariance of a sample's features, from every cell that was observed."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.axes import principal_axes
from tocluster._core.errors import InputError, option
from tocluster.simulation import correlations
from tocluster.simulation.margins import telling_order
from tocluster.simulation.process import Settings
from tocluster.simulation.underlying import underlying_correlation, underlying_means
from tocluster.table.schema import Column

_SKEWED = 1.0
_REDUNDANT = 1e-3
"""A feature with less than this share of variance of its own repeats the others."""
_MOST_COUNTED = 20
"""A small sample has too few of each larger count to give its share, so it counts as a measure."""
_ITEMS = {"binary": "binary", "ordinal": "likert", "nominal": "nominal", "count": "count"}


@dataclass(frozen=True, kw_only=True)
class Estimates:
    """Of the features that carry information of their own."""

    settings: Settings
    centroids: FloatArray
    """Of the underlying variables, in the units of the covariance in `settings`."""
    means: FloatArray
    """As measured, in within-group SDs."""
    shrunk: FloatArray
    """The correlations within groups, as measured."""
    sizes: IntArray
    seen: float
    """The share of cells that were observed."""
    freedom: float
    notes: list[str]


def estimate(values: FloatArray, features: tuple[Column, ...], groups: IntArray) -> Estimates:
    """From rows with NaN in their gaps, and each one's group from 0."""
    if len(features) > correlations.MOST_CORRELATED:
        raise InputError(
            f"A pilot may have {correlations.MOST_CORRELATED:,} features, not {len(features):,}: "
            f"choose some with {option('columns')}.",
            option="columns",
        )
    sizes, notes = np.bincount(groups), []
    values, kinds = _ranked(values, features, groups)
    means, sd = _moments(values, groups, features)
    z = (values - means[groups]) / sd
    own = _has_own_variance(z, len(sizes))
    if not own.all():
        repeats = ", ".join(features[j].name for j in np.flatnonzero(~own))
        notes.append(f"Left out because they follow from the other features: {repeats}.")
    values, z, means, sd, kinds = values[:, own], z[:, own], means[:, own], sd[own], kinds[own]
    gaps = np.isnan(z)
    seen, residuals = 1 - float(gaps.mean()), np.where(gaps, 0, z)
    freedom = max(seen * len(z) - len(sizes), 1)
    measured = _pairwise_correlation(residuals, ~gaps)
    shrunk, shrinkage = shrink(measured, seen * freedom)
    if len(kinds) > 1:
        notes.append(
            f"The correlations are shrunk towards their mean by {shrinkage:.1%}, their estimated "
            "share of sampling error (Schäfer and Strimmer 2005)."
        )
    answers = [_shares(x) if kind else [] for x, kind in zip(values.T, kinds, strict=True)]
    centroids, correlation = means.copy(), shrunk
    if (items := kinds != "").any():
        standard = np.zeros_like(means)
        standard[:, items] = underlying_means(means[:, items], sizes, list(filter(None, answers)))
        centroids[:, items] = (standard * sd)[:, items]
        correlation = underlying_correlation(shrunk, answers, standard, sizes / len(z))
        notes.append(
            "Items keep the shares of their answers. Their underlying variables correlate more "
            "than they do, so that samples show the pilot's correlations."
        )
    skewed = np.abs(np.nanmean(z**3, axis=0)) > _SKEWED
    settings = {
        "covariance": correlation * np.outer(sd, sd),
        "distribution": np.where(items, kinds, np.where(skewed, "skewed", "normal")).tolist(),
        "answers": answers if items.any() else None,
        "missing": gaps.mean(axis=0).clip(max=0.9) if len(kinds) > 1 else None,
        "names": [features[j].name for j in np.flatnonzero(own)],
    }
    return Estimates(
        settings=settings,
        centroids=centroids,
        means=means / sd,
        shrunk=shrunk,
        sizes=sizes,
        seen=seen,
        freedom=freedom,
        notes=notes,
    )


def _ranked(
    values: FloatArray, features: tuple[Column, ...], groups: IntArray
) -> tuple[FloatArray, np.ndarray]:
    """Each item's answers counted from 0, and its distribution; "" for a measure."""
    ranked, kinds = values.copy(), np.array([_ITEMS.get(x.kind, "") for x in features])
    for j, (column, kind) in enumerate(zip(ranked.T, kinds, strict=True)):
        seen = ~np.isnan(column)
        if kind == "count" and column[seen].max() > _MOST_COUNTED:
            kinds[j] = ""
        elif kind and kind != "count":
            column[seen] = np.unique(column[seen], return_inverse=True)[1]
    nominal = kinds == "nominal"
    # Without groups, the halves of the sample along its first component show what goes together.
    telling = groups if groups.any() or not nominal.any() else _halves(ranked, nominal)
    for j in np.flatnonzero(nominal).tolist():
        seen = ~np.isnan(ranked[:, j])
        codes = ranked[seen, j].astype(np.int64)
        table = _members(telling[seen]) @ _members(codes).T + 1e-9
        totals = table.sum(axis=1)
        order = telling_order(table / totals[:, None], totals / totals.sum())
        ranked[seen, j] = np.argsort(order)[codes]
    return ranked, kinds


def _members(labels: IntArray) -> FloatArray:
    return indicator(labels, int(labels.max()) + 1)


def _halves(values: FloatArray, nominal: np.ndarray) -> IntArray:
    dummies = [x[:, None] == np.arange(np.nanmax(x) + 1) for x in values.T[nominal]]
    coded = np.column_stack([values[:, ~nominal], *dummies])
    z = np.nan_to_num((coded - np.nanmean(coded, axis=0)) / (np.nanstd(coded, axis=0) + 1e-300))
    return np.asarray(z @ principal_axes(z, 1)[1][:, 0] > 0, dtype=np.int64)


def _moments(
    values: FloatArray, groups: IntArray, features: tuple[Column, ...]
) -> tuple[FloatArray, FloatArray]:
    """Each group's means, and the pooled SDs."""
    members = _members(groups)
    counts = members @ ~np.isnan(values)
    means = members @ np.nan_to_num(values) / np.maximum(counts, 1)
    squares = np.nansum((values - means[groups]) ** 2, axis=0)
    span = np.fmax.reduce(values, axis=0) - np.fmin.reduce(values, axis=0)
    faults = {
        "has no value in one of the pilot's groups": ~counts.all(axis=0),
        "does not vary within the pilot's groups, so it repeats the labels": (
            np.sqrt(squares) <= 1e-12 * span
        ),
    }
    for fault, found in faults.items():
        if found.any():
            raise InputError(
                f"{features[found.argmax()].name!r} {fault}. "
                f"Leave it out with {option('exclude')}.",
                option="labels",
            )
    return means, np.sqrt(squares / (counts - 1).sum(axis=0))


def _has_own_variance(z: FloatArray, k: int) -> np.ndarray:
    complete = z[~np.isnan(z).any(axis=1)]
    if len(complete) - k < 2 * z.shape[1]:  # with fewer rows, features repeat each other by chance
        return np.ones(z.shape[1], dtype=bool)
    own = np.diag(np.linalg.qr(complete - complete.mean(axis=0), mode="r")) ** 2
    return np.asarray((own > _REDUNDANT * (len(complete) - k)) | (np.ptp(complete, axis=0) == 0))


def _pairwise_correlation(z: FloatArray, seen: np.ndarray) -> FloatArray:
    """Each pair's, from the rows that have both. Such pairs need not fit together."""
    squares = (z**2).T @ seen
    matrix = z.T @ z / np.sqrt(np.maximum(squares * squares.T, 1e-300))
    return matrix if seen.all() else correlations.floored(matrix)


def shrink(correlation: FloatArray, freedom: float) -> tuple[FloatArray, float]:
    """Unshrunk, a small pilot has directions of almost no variance, in which anything is found.

    Shrunk towards zero, it would understate what the features share, and so promise too much for
    groups that differ the same way on all of them.
    """
    p = len(correlation)
    mean = float(np.clip((correlation.sum() - p) / max(p * (p - 1), 1), -0.8 / max(p - 1, 1), 0.95))
    target = np.eye(p) + mean * (1 - np.eye(p))
    noise, signal = p * (p - 1) * (1 - mean**2) ** 2 / freedom, ((correlation - target) ** 2).sum()
    shrinkage = min(float(noise / signal), 1) if signal > 1e-12 else 1.0
    return (1 - shrinkage) * correlation + shrinkage * target, shrinkage


def _shares(ranks: FloatArray) -> list[float]:
    """A count that nobody happened to have is still possible."""
    counts = np.maximum(np.bincount(ranks[~np.isnan(ranks)].astype(np.int64)), 0.25)
    return list((counts / counts.sum()).tolist())
