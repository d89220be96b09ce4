"""One null distribution of the likelihood ratio for a design, in place of one for each data set."""

import math
from collections.abc import Callable

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.pipeline.pipeline import Pipeline
from tocluster.pipeline.run import Run
from tocluster.simulation.replicates import replicate

_FROM_EACH = 10
"""Draws from one data set's fit. Pooling several fits averages over how they differ."""
_FEWEST_BEYOND, _MOST = 5, 2_000
"""With fewer draws beyond the critical value, a bootstrap test loses power."""


def tests_ratios(pipeline: Pipeline) -> bool:
    return "blrt" in (pipeline.rule, pipeline.selection)


def as_far_as_needed(pipeline: Pipeline, k: int) -> Pipeline:
    """Tests that go past `k` classes have chosen wrongly, so one more candidate is enough."""
    if pipeline.selection != "blrt" or pipeline.fixed:
        return pipeline
    within = sum(candidate <= k for candidate in pipeline.candidates)
    return pipeline.replace(k=(1, *pipeline.candidates[: within + 1]))


def shared(
    one_set: Callable[[np.random.Generator], Run],
    alpha: float,
    sets: int,
    *,
    seed: int,
    key: tuple[int, ...],
    n_jobs: int,
) -> dict[int, FloatArray]:
    """For each k, about as many ratios under k - 1 classes as there are `sets` to be tested."""

    def draw(rng: np.random.Generator, count: int) -> FloatArray:
        series = one_set(rng).ratio_tests[0].series
        return np.array([series.null_ratios(k, rng, count) for k in range(2, len(series.fits) + 1)])

    # The test has its level exactly where alpha times one more than the draws is whole.
    beyond = max(math.ceil(alpha * min(sets, _MOST)), _FEWEST_BEYOND)
    draws = math.ceil(beyond / alpha) - 1
    batches = replicate(draw, draws, batch=_FROM_EACH, seed=seed, key=key, n_jobs=n_jobs)
    return dict(enumerate(np.hstack(list(batches)), 2))
