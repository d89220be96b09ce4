"""A population estimated from a pilot sample, with how far that estimate can be trusted."""

from os import PathLike
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster.simulation import geometry, inputs, sampling_error
from tocluster.simulation.changes import with_delta
from tocluster.simulation.estimates import Estimates, estimate
from tocluster.simulation.model import MOST_UNCERTAINTY, resolve
from tocluster.simulation.options import BY_GROUP
from tocluster.simulation.process import Process, Settings
from tocluster.table.dataset import Dataset
from tocluster.table.reading import as_dataset, read
from tocluster.table.schema import Column

ORIGIN = "Estimated from a pilot"
_LARGEST = 1e40
_ESTIMATED = ("n_features", "correlation", "covariance", "sd", "strength", "factors", "names")
FROM_LABELS = (
    "groups",
    "effects",
    "effect_rate",
    "centroids",
    "informative",
    "direction",
    "layout",
)


def from_pilot(data: Any, labels: Any, options: Settings) -> Process:
    """See `Population.from_pilot`."""
    options = {name: value for name, value in options.items() if value is not None}
    supplied = {name: options.get(name) for name in (*_ESTIMATED, *BY_GROUP)}
    inputs.unused("with a pilot, which supplies it", **supplied)
    column = labels if isinstance(labels, str) else None
    is_file = isinstance(data, str | PathLike)
    dataset = as_dataset(read(data, labels=column) if is_file else data, labels=column)
    _check_units(dataset)
    dataset = dataset.as_cases()
    notes = [f"{ORIGIN} of {len(dataset):,} rows ({dataset.source}).", *dataset.notes]
    if dataset.weights is not None:
        notes.append("Its sampling weights are not used: the study is taken to sample as it did.")
    if labels is None:
        notes.append(
            "The pilot is taken to be one group: any groups in it add to its correlations."
        )
        found = estimate(dataset.values, dataset.features, np.zeros(len(dataset), np.int64))
        process = resolve(_with(found.settings, options))
        error = _error_from_correlations(process, found)
    else:
        inputs.unused("with a labelled pilot", **{x: options.get(x) for x in FROM_LABELS})
        values, groups = _labelled_rows(dataset, labels, notes)
        found = estimate(values, dataset.features, groups)
        process, error = _with_groups(found, options)
    uncertain = {"uncertainty": min(error, MOST_UNCERTAINTY)} if len(process.weights) > 1 else {}
    return resolve(uncertain | process.chosen | {"notes": notes + found.notes} | _kept(options))


def _kept(options: Settings) -> Settings:
    """An uncertainty of 0 is no setting, yet outranks the pilot's."""
    return {name: options[name] for name in ("uncertainty",) if name in options}


def like(values: FloatArray, features: tuple[Column, ...], **options: Any) -> Settings:
    """The groups that `options` describe, each with features like those of `values`."""
    return _with(estimate(values, features, np.zeros(len(values), np.int64)).settings, options)


def _check_units(dataset: Dataset) -> None:
    """A population holds variances, so the squares of the features must be ordinary numbers."""
    sizes = np.nanmax(np.abs(dataset.values), axis=0)
    if (extreme := (sizes > _LARGEST) | (sizes < 1 / _LARGEST)).any():
        raise InputError(
            f"The pilot's {dataset.columns[extreme.argmax()]!r} has values of about "
            f"{sizes[extreme.argmax()]:.0e}, which are too extreme to simulate. Change its unit."
        )


def _with(settings: Settings, options: Settings) -> Settings:
    """What the user says outranks the pilot."""
    recut = {"distribution", "categories"} & options.keys()
    return settings | ({"answers": None} if recut else {}) | options


def _labelled_rows(dataset: Dataset, labels: Any, notes: list[str]) -> tuple[FloatArray, IntArray]:
    """The rows that have a label, and each one's group, counted from 0."""
    groups, names, remarks = dataset.labels(labels)
    notes += remarks
    sizes = np.bincount(groups[groups >= 0])
    if not 2 <= len(sizes) <= inputs.MOST_GROUPS:
        fault = f"must name from 2 to {inputs.MOST_GROUPS} groups, not {len(sizes):,}"
    elif sizes.min() < 3:
        fault = f"needs 3 rows in every group, and {names[sizes.argmin()]!r} has {sizes.min()}"
    else:
        return dataset.values[groups >= 0], groups[groups >= 0]
    raise InputError(f"{option('labels')} {fault}.", option="labels")


def _with_groups(found: Estimates, options: Settings) -> tuple[Process, float]:
    """The pilot's own groups, and the relative standard error of their separation."""
    rows, delta = int(found.sizes.sum()), options.get("delta")
    shares = {} if "weights" in options else {"weights": found.sizes / rows, "shares_from": rows}
    settings = _with(found.settings | shares, options)
    process = resolve(settings | {"centroids": found.centroids, "delta": None})
    if delta is not None:
        return with_delta(process, delta), _error_from_correlations(process, found)
    delta, error = _underlying_delta(process, found)
    found.notes.append(
        f"The pilot's nearest groups are Δ = {geometry.nearest(found.means):.2f} apart. Allowing "
        f"for its sampling error and the kinds of features, the population's are {delta:.2f} apart."
    )
    return with_delta(process, delta), error


def _error_from_correlations(process: Process, found: Estimates) -> float:
    if not process.mahalanobis:
        return 0
    one, other = geometry.nearest_pair(process.pooled.whiten(process.centroids))
    effects = (process.centroids[one] - process.centroids[other]) / process.pooled.sd()
    return sampling_error.of_correlations(found, effects)


def _underlying_delta(pilot: Process, found: Estimates) -> tuple[float, float]:
    """The Δ at which a large sample would show the pilot's separation, less its sampling error.

    Also returns its relative standard error.
    """
    factor, error = sampling_error.of_means(found)
    if error >= MOST_UNCERTAINTY:
        raise InputError(
            "The pilot is too small to plan from: its nearest groups differ no more than chance "
            f"would make them. Say what separation you expect with {option('delta')}.",
            option="delta",
        )
    # What the user says of reliability comes on top.
    exact = resolve(pilot.chosen | {"reliability": 1})
    shown, seen = factor * geometry.nearest(found.means), exact.observed or exact
    # Categories hide part of the separation.
    delta = shown * pilot.delta / seen.delta if seen.delta else shown
    for _ in range(4):
        if (observed := with_delta(exact, delta).observed) is not None and observed.delta:
            delta = min(delta * shown / observed.delta, max(2 * shown, pilot.delta))
    return delta, error
