"""What the steps of a pipeline take and give.

Every step works on a stack of data sets, shaped (sets, rows, features). The user's data are a
stack of one, so simulation and analysis run the same code. A step is a function, and its options
are its keyword-only parameters, with their defaults.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.clusterability.valley import Valley
from tocluster.models.assigner import Assigner
from tocluster.models.cluster_tree import ClusterTree
from tocluster.models.mixture.series import Series
from tocluster.table.schema import Column

UNASSIGNED = -1


@dataclass(frozen=True, kw_only=True)
class Request:
    """What any clusterer is asked for."""

    ks: IntArray
    """The candidate numbers of clusters, ascending; each is from 2 to rows - 1."""
    rng: np.random.Generator
    open_ended: bool = False
    """Whether the clusterer is to choose k itself, without a limit. Its choice is then the first
    solution, before those for `ks`, which may be empty."""
    features: tuple[Column, ...] | None = None
    """What each column is, for a clusterer that takes a column for each feature, if it is known."""
    min_group: int | None = None
    """The fewest rows that count as a group, where the user said so."""
    alpha: float = 0.05
    valleys: tuple[Valley, ...] | None = None
    """The valley test of each data set, for a clusterer that follows it."""
    classes: bool = False
    """Whether such a clusterer also counts overlapping classes between the valleys."""


@dataclass(frozen=True, kw_only=True)
class Partitions:
    """A clusterer's solutions for each data set and each candidate k."""

    labels: IntArray
    """(sets, candidates, rows): clusters count from 0, or `UNASSIGNED`. A method that finds its
    own k gives one candidate."""
    membership: FloatArray | None = None
    """(sets, candidates, rows, largest k) from a soft method, padded with zeros."""
    bic: FloatArray | None = None
    """(sets, candidates) from a model; lower is better, infinite where it cannot be fitted."""
    bic_one_group: FloatArray | None = None
    """(sets,): the same model with one component."""
    certainty: FloatArray | None = None
    support: FloatArray | None = None
    """(sets, candidates): at least 0 where a valley lies between every two clusters."""
    model: Callable[[int, int], Assigner] | None = None
    """What was fitted, for a set and a candidate. Without it, new rows go by their neighbours."""
    series: tuple[Series, ...] | None = None
    """For each set, the latent class models from one class up."""
    tree: Callable[[int], ClusterTree] | None = None
    """For a set, how the clusters of the clusterer's own choice nest."""
    parted: Callable[[int], int | None] | None = None
    """For a set in which a cluster was divided into classes, how many the valleys alone made."""
    notes: tuple[str, ...] = ()
    """What the user should know, such as that a sample was clustered and the rest assigned."""


@dataclass(frozen=True)
class Reduction:
    """A reducer's coordinates, shaped (sets, rows, dimensions)."""

    values: FloatArray
    notes: tuple[str, ...] = ()
    axes: FloatArray | None = None
    """(sets, features, dimensions), where the coordinates are the centred rows times these."""


def options_of(step: Callable[..., object]) -> Mapping[str, Any]:
    """A step's options, each with its default."""
    return getattr(step, "__kwdefaults__", None) or {}
