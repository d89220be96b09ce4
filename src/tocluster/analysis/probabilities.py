"""How likely each row is to belong to each cluster, for methods that do not say."""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.axes import principal_axes
from tocluster.models.kmeans import Centres
from tocluster.models.mixture import Form, Rows, fit
from tocluster.models.neighbours import Neighbours
from tocluster.pipeline import model_file
from tocluster.pipeline.model import Model
from tocluster.pipeline.run import Run

_MOST_DIMENSIONS, _ROWS_A_DIMENSION = 10, 20
_FITTED_ROWS = 20_000
_SAME_CLUSTERS = 0.6  # of each cluster's rows, which normal groups must keep to stand for them


def probabilities(
    run: Run, model: Model, labels: IntArray, memberships: FloatArray
) -> FloatArray | None:
    """None where the labels must be taken as they stand."""
    if model.standing in ("given", "none"):
        return None
    if not any(isinstance(part, Centres | Neighbours) for part in model_file.parts(model.placing)):
        return memberships
    assigned, found = labels >= 0, np.zeros_like(memberships)
    own = labels[assigned]
    found[assigned] = _of_normal_groups(run.prepared[0, assigned], own)
    kept = np.bincount(own, found[assigned].argmax(axis=1) == own) / np.bincount(own)
    return found if kept.min() >= _SAME_CLUSTERS else None


def _of_normal_groups(values: FloatArray, labels: IntArray) -> FloatArray:
    """k-means and Ward cut overlapping groups cleanly, which flatters their certainty."""
    k, some = int(labels.max()) + 1, slice(None, None, len(values) // _FITTED_ROWS + 1)
    centred = values - values.mean(axis=0)
    centred /= np.abs(centred).max() or 1.0
    most = max(min(_MOST_DIMENSIONS, len(values) // _ROWS_A_DIMENSION), k - 1)
    variances, axes = principal_axes(centred[some], min(most, values.shape[1]))
    scores = centred @ axes[:, variances > 1e-10 * variances[0]]
    start = indicator(labels[some], k) + 1e-6
    rows = Rows.of(scores[some])
    return fit(rows, Form("tied"), start / start.sum(axis=0)).mixture.memberships(scores)
