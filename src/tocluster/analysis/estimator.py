"""The pipeline as a scikit-learn estimator."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.seeds import Seed, resolve_seed
from tocluster.analysis.solution import fitted
from tocluster.pipeline.model import Prediction
from tocluster.pipeline.pipeline import Pipeline, check_pipeline
from tocluster.pipeline.run import Run
from tocluster.table.reading import as_dataset


class Clustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Finds the clusters that `analyze` finds, without describing or validating them.

    Where there is no evidence of clusters, every label is -1.

    Parameters
    ----------
    pipeline, rng
        As for `analyze`.

    Attributes
    ----------
    labels_
        The cluster of every row that was passed to `fit`, or -1 for none.
    n_clusters_, model_
        The `k` and the `model` of the analysis.

    Examples
    --------
    >>> import tocluster as tc
    >>> values = tc.read("example:faithful").values
    >>> Clustering().fit(values).predict([[4.5, 85], [2.0, 50]]).tolist()
    [0, 1]
    """

    def __init__(self, pipeline: Pipeline | None = None, rng: Seed = 0) -> None:
        self.pipeline = pipeline
        self.rng = rng

    def fit(self, X: Any, y: object = None) -> "Clustering":
        """Fit to an array or a frame, which may have missing values and, a frame, categories."""
        table = self._checked(X, reset=True)
        dataset = as_dataset(table)
        pipeline = check_pipeline(self.pipeline).suited_to(dataset)
        run = Run(pipeline, dataset.values[None], resolve_seed(self.rng), None, dataset.features)
        self.model_, labels, _ = fitted(run, dataset, None)
        self.n_clusters_ = self.model_.k
        self.labels_ = np.full(len(table), -1)
        self.labels_[dataset.rows] = labels
        if len(dataset) < len(table):  # rows with too little to fit to can still be assigned
            self.labels_ = self.predict(X)
        return self

    def predict(self, X: Any) -> IntArray:
        """Each row's cluster, or -1 for none."""
        return self._assigned(X).labels

    def predict_proba(self, X: Any) -> FloatArray:
        """Each row's membership of each cluster."""
        return self._assigned(X).memberships

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _assigned(self, X: Any) -> Prediction:
        check_is_fitted(self)
        return self.model_.assign(self._checked(X, reset=False))

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """A frame keeps its columns' types; anything else gets scikit-learn's checks."""
        if hasattr(X, "columns"):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        fewest = 3 if reset else 1
        return validate_data(
            self, X, reset=reset, ensure_min_samples=fewest, ensure_all_finite="allow-nan"
        )
