"""The probabilities behind an analysis's labels, by which outcomes are corrected.

A clusterer's own memberships serve to assign rows. Where clusters overlap they are too sure: it
cuts them cleanly, and takes the parts for the groups. So a mixture is fitted from its labels.
"""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import Scaling
from tocluster.followup.probabilities import ClassModel, Probabilities
from tocluster.followup.weights import NEGLIGIBLE
from tocluster.models.cluster_mixture import ClusterMixture
from tocluster.models.kmeans import Centres
from tocluster.models.mixture import Fit, Form
from tocluster.models.sampling import sample_keeping_groups
from tocluster.pipeline import model_file
from tocluster.pipeline.model import Model
from tocluster.pipeline.run import Run
from tocluster.preparation.prepared import Prepared
from tocluster.table.schema import Column

_COVARIANCES = ("tied-diagonal", "tied", "diagonal", "full")
_MOST_DIMENSIONS, _ROWS_A_DIMENSION = 20, 10
_FITTED_ROWS = 10_000
_SAME_CLUSTERS = 0.5  # of each cluster's rows, which its component must keep to stand for it


def probabilities(
    run: Run, model: Model, labels: IntArray, memberships: FloatArray, weights: FloatArray | None
) -> Probabilities | None:
    """None where the labels must be taken as they stand."""
    if model.standing in ("given", "none"):
        return None
    assigned = np.flatnonzero(labels >= 0)
    fuzzy = any(isinstance(x, Centres) and x.fuzzy for x in model_file.parts(model.placing))
    own = None if fuzzy else Probabilities(memberships)  # those of c-means are no probabilities
    if 1 - memberships[assigned, labels[assigned]].mean() < NEGLIGIBLE or _shaped(run, model):
        return own
    values, features = _described(run.tested[0], model.k, run.pipeline.scale)
    rows = assigned[sample_keeping_groups(labels[assigned], _FITTED_ROWS, run.rng("describe"))]
    start = (indicator(labels, model.k).T + 1e-6) / (1 + 1e-6 * model.k)
    cases = np.ones(len(labels)) if weights is None else weights / weights.mean()
    measured = sum(not feature.categorical for feature in features)
    fits = []
    for covariance in _COVARIANCES[: None if measured else 1]:
        candidate = ClassModel(Form(covariance, smoothing=0.1), values, features)
        if _stands_for(found := candidate.fitted(start, cases, rows), labels[rows]):
            fits.append((found, candidate))
    if not fits:
        return own
    found, best = min(fits, key=lambda pair: pair[0].bic)
    return Probabilities(found.mixture.memberships(values), best)


def _shaped(run: Run, model: Model) -> bool:
    """Whether the clusters are known to have shapes that one component each would not follow."""
    for part in model_file.parts(model.placing):
        if isinstance(part, ClusterMixture):
            return part.mixture.k > part.k
    return run.valleys[0].pvalue <= run.alpha and not run.valleys[0].straight


def _described(table: Prepared, k: int, scale: bool) -> tuple[FloatArray, tuple[Column, ...]]:
    """Categories as they are; and the measurements, or of too many their principal components."""
    items = np.array([feature.categorical for feature in table.features])
    most = max(min(_MOST_DIMENSIONS, len(table.values) // _ROWS_A_DIMENSION), k - 1)
    numbers = table.cells[:, ~items]
    if numbers.shape[1] > most:
        numbers, scaling = table.filled[:, ~items], Scaling.of(table.filled[:, ~items])
        numbers = scaling.apply(numbers) if scale else numbers - scaling.centre
        numbers = numbers @ principal_axes(numbers[:: len(numbers) // _FITTED_ROWS + 1], most)[1]
    features = [Column(str(j), "continuous") for j in range(numbers.shape[1])]
    features += [feature for feature in table.features if feature.categorical]
    return np.hstack([numbers, table.cells[:, items]]), tuple(features)


def _stands_for(fit: Fit, labels: IntArray) -> bool:
    kept = np.bincount(labels, fit.memberships.argmax(axis=1) == labels) / np.bincount(labels)
    return not fit.collapsed and bool(kept.min() > _SAME_CLUSTERS)
