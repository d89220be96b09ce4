"""A population like a pilot sample. All that is estimated or corrected is said in its notes."""

import math
from os import PathLike
from typing import Any

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster.simulation import correlations, geometry, inputs
from tocluster.simulation.population import Population
from tocluster.simulation.underlying import underlying_correlation, underlying_means
from tocluster.table.dataset import Dataset
from tocluster.table.reading import as_dataset, read

ORIGIN = "Estimated from a pilot"
MOST_CATEGORIES = 11
_SKEWED = 1.0
_LARGEST = 1e40
_REDUNDANT = 1e-3
"""A feature with less than this share of variance of its own repeats the others."""
_ESTIMATED = ("n_features", "correlation", "covariance", "sd", "strength", "factors", "names")
_FROM_LABELS = (
    "groups",
    "effects",
    "effect_rate",
    "centroids",
    "informative",
    "direction",
    "layout",
)


def from_pilot(data: Any, *, labels: Any = None, **options: Any) -> Population:
    """A population with a pilot sample's features, their kinds, and their covariance.

    Parameters
    ----------
    data
        A file, what `read` returns, an array or a frame.
    labels
        The column of known groups, or a label for each row. The groups' shares and means then
        come from the pilot too. Without labels, the groups are described by `options`.
    **options
        Further keywords of `Population`. With labels, `delta` stretches the pilot's pattern of
        differences.

    Examples
    --------
    >>> population = from_pilot("example:iris", labels="Species")
    >>> population.k, population.n_features
    (3, 4)
    """
    options = {name: value for name, value in options.items() if value is not None}
    inputs.unused("with a pilot, which supplies it", **{x: options.get(x) for x in _ESTIMATED})
    column = labels if isinstance(labels, str) else None
    is_file = isinstance(data, str | PathLike)
    dataset = as_dataset(read(data, labels=column) if is_file else data, labels=column)
    _check_units(dataset)
    notes = [f"{ORIGIN} of {len(dataset):,} rows ({dataset.source}).", *dataset.notes]
    if labels is None:
        notes.append(
            "The pilot is taken to be one group: any groups in it add to its correlations."
        )
        return like(dataset.values, dataset.columns, notes, **options)

    inputs.unused("with a labelled pilot", **{x: options.get(x) for x in _FROM_LABELS})
    values, groups = _labelled_rows(dataset, labels, notes)
    sizes = np.bincount(groups)
    means = np.array([values[groups == group].mean(axis=0) for group in range(len(sizes))])
    within = values - means[groups]
    flat = np.abs(within).max(axis=0) <= 1e-12 * np.ptp(values, axis=0)
    if flat.any():
        raise InputError(
            f"{dataset.columns[flat.argmax()]!r} does not vary within the pilot's groups, so it "
            f"repeats the labels. Leave it out with {option('exclude')}.",
            option="labels",
        )
    kept, centroids, settings = _features(values, groups, within, dataset.columns, notes)
    delta = options.pop("delta", None)
    settings = _with(settings | {"weights": sizes / len(values)}, options)
    population = Population(**settings, centroids=centroids)
    if delta is None:
        delta = _underlying_delta(population, means[:, kept], within[:, kept], sizes)
        shown = geometry.nearest(means[:, kept] / population.covariance().diagonal() ** 0.5)
        notes.append(
            f"The pilot's nearest groups are Δ = {shown:.2f} apart. Allowing for its "
            f"sampling error and the kinds of features, the population's are {delta:.2f} apart."
        )
    return population.with_delta(delta).replace(notes=notes)


def like(
    values: FloatArray, names: tuple[str, ...], notes: list[str], **options: Any
) -> Population:
    """The groups that `options` describe, each with features like those of `values`."""
    groups = np.zeros(len(values), np.int64)
    *_, settings = _features(values, groups, values - values.mean(axis=0), names, notes)
    return Population(**_with(settings, options), notes=notes)


def _check_units(dataset: Dataset) -> None:
    """A population holds variances, so the squares of the features must be ordinary numbers."""
    sizes = np.abs(dataset.values).max(axis=0)
    if (extreme := (sizes > _LARGEST) | (sizes < 1 / _LARGEST)).any():
        raise InputError(
            f"The pilot's {dataset.columns[extreme.argmax()]!r} has values of about "
            f"{sizes[extreme.argmax()]:.0e}, which are too extreme to simulate. Change its unit."
        )


def _with(settings: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    """What the user says outranks the pilot."""
    recut = {"distribution", "categories"} & options.keys()
    return settings | ({"answers": None} if recut else {}) | options


def _labelled_rows(dataset: Dataset, labels: Any, notes: list[str]) -> tuple[FloatArray, IntArray]:
    """The rows that have a label, and each one's group, counted from 0."""
    import pandas as pd

    if isinstance(labels, str):
        given = dataset.column(labels)
    else:
        given, rows = np.asarray(labels, dtype=object), len(dataset) + dataset.n_rows_left_out
        if given.shape not in ((rows,), (len(dataset),)):
            checks.refuse("labels", f"a column's name, or a label for each of {rows} rows", labels)
        given = given if len(given) == len(dataset) else given[dataset.rows]
    groups, names = pd.factorize(given)
    if missing := int((groups < 0).sum()):
        notes.append(f"Rows without a label are left out: {missing:,}.")
    sizes = np.bincount(groups[groups >= 0])
    if not 2 <= len(sizes) <= inputs.MOST_GROUPS:
        fault = f"must name from 2 to {inputs.MOST_GROUPS} groups, not {len(sizes):,}"
    elif sizes.min() < 3:
        fault = f"needs 3 rows in every group, and {names[sizes.argmin()]!r} has {sizes.min()}"
    else:
        return dataset.values[groups >= 0], groups[groups >= 0].astype(np.int64)
    raise InputError(f"{option('labels')} {fault}.", option="labels")


def _features(
    values: FloatArray,
    groups: IntArray,
    within: FloatArray,
    names: tuple[str, ...],
    notes: list[str],
) -> tuple[IntArray, FloatArray, dict[str, Any]]:
    """Which features carry information of their own, their underlying means, and their settings."""
    sizes = np.bincount(groups)
    p, freedom = values.shape[1], len(values) - len(sizes)
    if p > correlations.MOST_CORRELATED:
        raise InputError(
            f"A pilot may have {correlations.MOST_CORRELATED:,} features, not {p:,}: "
            f"choose some with {option('columns')}.",
            option="columns",
        )
    sd = np.sqrt((within**2).sum(axis=0) / freedom)
    z, own = within / sd, np.ones(p)
    if freedom >= 2 * p:  # with fewer rows, features repeat each other by chance
        own = np.diag(np.linalg.qr(z, mode="r")) ** 2 / freedom
    kept = np.flatnonzero(own > _REDUNDANT)
    if len(kept) < p:
        repeats = ", ".join(names[j] for j in np.flatnonzero(own <= _REDUNDANT))
        notes.append(f"Left out because they follow from the other features: {repeats}.")
    correlation, shrinkage = _shrunk_correlation(z[:, kept], freedom)
    if len(kept) > 1:
        notes.append(
            f"The correlations are shrunk towards zero by {shrinkage:.1%}, their estimated share "
            "of sampling error (Schäfer and Strimmer 2005)."
        )
    kinds, answers = map(list, zip(*(_kind(values[:, j], z[:, j]) for j in kept), strict=True))
    means = (values - within)[np.ix_(np.unique(groups, return_index=True)[1], kept)]
    if items := [j for j, shares in enumerate(answers) if shares]:
        ranks = np.array([np.unique(values[:, j], return_inverse=True)[1] for j in kept[items]]).T
        standard = np.zeros_like(means)
        standard[:, items] = underlying_means(ranks, groups, [answers[j] for j in items])
        means[:, items] = (standard * sd[kept])[:, items]
        correlation = underlying_correlation(correlation, answers, standard, sizes / len(values))
        notes.append(
            "Binary and Likert items keep the shares of their answers. Their underlying variables "
            "correlate more than they do, so that samples show the pilot's correlations."
        )
    settings = {
        "covariance": correlation * np.outer(sd[kept], sd[kept]),
        "distribution": kinds,
        "answers": answers if items else None,
        "names": [names[j] for j in kept],
    }
    return kept, means, settings


def _shrunk_correlation(z: FloatArray, freedom: int) -> tuple[FloatArray, float]:
    """Unshrunk, a small pilot has directions of almost no variance, in which anything is found."""
    n, p = z.shape
    correlation, squares = z.T @ z / freedom, z**2
    signal = float((correlation**2).sum() - p)
    products = float((squares.sum(axis=1) ** 2).sum() - (squares**2).sum())
    noise = (n * products / freedom**2 - signal) / freedom
    least = 1 / n if freedom < 2 * p else 0
    shrinkage = float(np.clip(noise / signal, least, 1)) if signal > 1e-12 else 1.0
    return (1 - shrinkage) * correlation + shrinkage * np.eye(p), shrinkage


def _kind(column: FloatArray, z: FloatArray) -> tuple[str, list[float]]:
    """The nearest of the distributions, and the shares of an item's answers."""
    counts = np.unique(column, return_counts=True)[1]
    if len(counts) <= min(MOST_CATEGORIES, len(column) // 3):
        return "binary" if len(counts) == 2 else "likert", (counts / len(column)).tolist()
    return "skewed" if abs(np.mean(z**3)) > _SKEWED else "normal", []


def _underlying_delta(
    pilot: Population, means: FloatArray, within: FloatArray, sizes: IntArray
) -> float:
    """The Δ at which a large sample would show the pilot's separation, less its sampling error.

    Error in the means adds p(1/n1 + 1/n2) to a squared distance. One factor has to serve both the
    plain and the Mahalanobis distance (Lachenbruch and Mickey 1968), so it is the smaller.
    """
    p, freedom = pilot.n_features, len(within) - len(sizes)
    one, other = np.triu_indices(len(sizes), 1)
    excess = p * (1 / sizes[one] + 1 / sizes[other])

    def corrected(points: FloatArray, estimated: int) -> float:
        squares = geometry.distances(points) ** 2 * (freedom - estimated - 1) / freedom - excess
        return math.sqrt(max(squares.min(), 0))

    scatter = within.T @ within / freedom
    # What the user says of reliability comes on top.
    exact = pilot.replace(reliability=1)
    shown, seen = corrected(means / np.sqrt(np.diag(scatter)), 1), exact.observed or exact
    if shown and freedom >= 2 * p + 2 and seen.mahalanobis:
        white = np.linalg.solve(np.linalg.cholesky(scatter), means.T).T
        shown = min(shown, seen.delta * corrected(np.asarray(white), p) / seen.mahalanobis)
    if not shown:
        raise InputError(
            "The pilot's nearest groups differ no more than chance would make them. "
            f"Say what separation you expect with {option('delta')}.",
            option="delta",
        )
    # Categories hide part of the separation.
    delta = shown * pilot.delta / seen.delta if seen.delta else shown
    for _ in range(4):
        if (observed := exact.with_delta(delta).observed) is not None and observed.delta:
            delta = min(delta * shown / observed.delta, max(2 * shown, pilot.delta))
    return delta
