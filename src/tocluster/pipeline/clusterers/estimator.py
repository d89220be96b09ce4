"""Any scikit-learn clusterer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.pipeline.adapting import fresh_copy, settings_of
from tocluster.pipeline.steps import UNASSIGNED, Partitions, Request


def k_parameter(estimator: Any) -> str | None:
    """The parameter that tells `estimator` its k; None where it finds its own."""
    if steps := getattr(estimator, "steps", None):  # a scikit-learn pipeline ends in the clusterer
        step, last = steps[-1]
        name = k_parameter(last)
        return name and f"{step}__{name}"
    settings = settings_of(estimator)
    name = "n_clusters" if "n_clusters" in settings else "n_components"
    return None if settings.get(name) is None else name


def from_estimator(estimator: Any) -> Callable[..., Partitions]:
    """A clusterer that fits a fresh copy of `estimator` to each data set, for each k."""
    return partial(_cluster, estimator)


def _cluster(estimator: Any, stack: FloatArray, request: Request) -> Partitions:
    name = k_parameter(estimator)
    candidates = [{name: int(k)} for k in request.ks] if name else [{}]
    labels = np.empty((len(stack), len(candidates), stack.shape[1]), dtype=np.int64)
    for values, found in zip(stack, labels, strict=True):
        for candidate, settings in enumerate(candidates):
            with fresh_copy(estimator, request.rng, **settings) as copy:
                found[candidate] = _from_zero(np.asarray(copy.fit_predict(values.copy())))
    return Partitions(labels=labels)


def _from_zero(labels: IntArray) -> IntArray:
    """Clusters numbered without gaps; scikit-learn marks noise with any negative number."""
    return np.where(labels < 0, UNASSIGNED, np.searchsorted(np.unique(labels[labels >= 0]), labels))
