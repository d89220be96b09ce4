"""Any scikit-learn clusterer."""

from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.pipeline.steps import Cluster, Partitions, Request


def k_parameter(estimator: Any) -> str | None:
    """The parameter that tells `estimator` its k; None where it finds its own."""
    settings = estimator.get_params()
    return next((n for n in ("n_clusters", "n_components") if settings.get(n) is not None), None)


def from_estimator(estimator: Any) -> Cluster:
    """A clusterer that fits a fresh copy of `estimator` to each data set, for each k."""

    def cluster(stack: FloatArray, request: Request) -> Partitions:
        from sklearn.base import clone

        name = k_parameter(estimator)
        settings = [{name: int(k)} for k in request.ks] if name else [{}]
        labels = [
            [clone(estimator).set_params(**s).fit_predict(x) for s in settings] for x in stack
        ]
        return Partitions(labels=np.array(labels, dtype=np.int64))

    return cluster
