"""After a no: how far apart groups would have had to be, for data like these to show them."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from tocluster._core import checks, progress
from tocluster._core.result import Result
from tocluster._core.seeds import Seed, resolve_seed, sample_rows, stream
from tocluster.clusterability.valley import min_group_rows
from tocluster.pipeline.pipeline import Pipeline
from tocluster.planning.aim import FEWEST_ASIDE, STEEP
from tocluster.planning.outcomes import Trial
from tocluster.planning.search import Search, ladder
from tocluster.simulation import pilot
from tocluster.simulation.correlations import to_correlation
from tocluster.simulation.population import Population
from tocluster.table.dataset import DataSummary
from tocluster.table.reading import as_dataset

MOST_ROWS = 1_000
MOST_FEATURES = 100
MOST_VALUES = 20_000
"""Larger data are simulated at a smaller size, which bounds the time."""
_DEARER, _FEWEST_SIMULATED = 2.5, 150
"""Items and missing values take so many times as long, and get so many times fewer rows."""
_MAHALANOBIS_STEP = 0.02
_LEAST, _MOST = 2.0, 40.0
"""Two equal normal groups have no valley between them below 2."""
_STEEP_FROM = 200
"""With fewer rows power rises more slowly with the separation, so more data sets place it."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Sensitivity(Result):
    """The separation at which the valley test finds two equal groups `target` of the time.

    Attributes
    ----------
    delta, mahalanobis
        To within about 10%; None where no separation is enough.
    n, n_features
        The size that was simulated: that of the data, unless they are large.
    n_sims
        The data sets that were simulated.
    """

    delta: float | None
    mahalanobis: float | None
    target: float
    n: int
    n_features: int
    n_sims: int
    alpha: float
    min_group: float | None
    seed: int
    data: DataSummary


def what_could_be_found(
    data: Any,
    *,
    alpha: float = 0.05,
    min_group: float | None = None,
    target: float = 0.8,
    rng: Seed = 0,
    n_jobs: int = -1,
) -> Sensitivity:
    """How far apart two equal groups must be for `check` to find them in data like these.

    The groups have the data's correlations and kinds of features. They differ equally on every
    feature, in the direction in which the features vary together, where a difference is hardest to
    see. This is a quick estimate; `detectable_delta` gives a precise one.

    Parameters
    ----------
    data
        What `read` returns, an array or a frame.
    alpha, min_group
        As given to `check`.
    target
        The power to reach.
    rng, n_jobs
        The seed, and the number of threads, which does not change the result.

    Examples
    --------
    >>> values = np.random.default_rng(0).normal(size=(100, 2))
    >>> 2.5 < what_could_be_found(values).delta < 5
    True
    """
    dataset, seed = as_dataset(data), resolve_seed(rng)
    target = checks.number("target", target, low=0.1, high=1, ends=False)
    asked = Pipeline(alpha=alpha, min_group=min_group)
    rows, columns = dataset.values.shape
    p = min(columns, MOST_FEATURES)
    n = min(MOST_ROWS, MOST_VALUES // p)
    if any(x.kind != "continuous" for x in dataset.features) or np.isnan(dataset.values).any():
        n = max(round(n / _DEARER), _FEWEST_SIMULATED)
    n = min(n, rows)
    # The same share of a smaller sample; a group of more than half the rows cannot be found.
    smallest = min_group_rows(asked.min_group, rows)
    # Two equal normal groups show a valley before they show as classes, which are slow to seek.
    pipeline = Pipeline(
        rule="valley", alpha=alpha, min_group=smallest and math.ceil(smallest * n / rows)
    )

    picker = stream(seed, 2)
    chosen = sample_rows(rows, 5 * MOST_ROWS, picker), sample_rows(columns, p, picker)
    values, kept = dataset.values[np.ix_(*chosen)], chosen[1]
    varying = np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)
    if not varying.any():  # all but a few rows are the same
        values, kept, varying = dataset.values[:, :1], np.array([0]), np.array([True])
    values, features = values[:, varying], tuple(dataset.features[j] for j in kept[varying])
    # A population holds variances, which data in extreme units would overflow.
    measures = np.array([feature.kind == "continuous" for feature in features])
    values /= np.where(measures, np.nanmax(np.abs(values), axis=0), 1)
    population = _hardest_to_see(Population(**pilot.like(values, features)))
    delta_step = _MAHALANOBIS_STEP / population.mahalanobis

    @cache
    def trial_at(steps: int) -> Trial:
        return Trial(population.with_delta(steps * delta_step), n, pipeline)

    low, guess, high = (round(end / _MAHALANOBIS_STEP) for end in (_LEAST, _guess(n, p), _MOST))
    search = Search(
        trial_at=trial_at,
        rungs=ladder(guess, high, 1.25),
        floor=low,
        slope=STEEP,
        target=target,
        budget=FEWEST_ASIDE if n >= _STEEP_FROM else 2 * FEWEST_ASIDE,
        seed=seed,
        n_jobs=n_jobs,
        guarded=False,
    )
    with progress.task("Finding what could have been found"):
        answer = search.solve()
    return Sensitivity(
        delta=answer[0] * delta_step if answer else None,
        mahalanobis=answer[0] * _MAHALANOBIS_STEP if answer else None,
        target=target,
        n=n,
        n_features=p,
        n_sims=sum(point.n_sims for point in search.points()),
        alpha=asked.alpha,
        min_group=asked.min_group,
        seed=seed,
        data=dataset.summary,
    )


def _hardest_to_see(population: Population) -> Population:
    """Δ = 1, with the signs of the first principal axis, so that reversed items change nothing."""
    axis = np.linalg.eigh(to_correlation(population.covariance()))[1][:, -1]
    effects = np.where(axis * axis.sum() < 0, -1, 1) / math.sqrt(len(axis))
    return population.replace(delta=None, informative=None, effects=effects)


def _guess(n: int, p: int) -> float:
    """The Mahalanobis separation at which the search starts; only its time depends on this."""
    return min(2.5 + (14 + p / 5) / math.sqrt(n), _MOST / 2)
