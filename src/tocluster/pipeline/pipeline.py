"""`Pipeline`: the analysis that is both simulated when planning and run on the real data."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from tocluster._core import checks
from tocluster._core.errors import InputError, option
from tocluster.clusterability.valley import check_min_group
from tocluster.pipeline.clusterers import CLUSTERERS, Clusterer
from tocluster.pipeline.reducers import REDUCERS
from tocluster.pipeline.rules import RULES

COVARIANCES = ("full", "tied", "diagonal", "spherical")
MOST_CLUSTERS = 200


@dataclass(frozen=True, kw_only=True)
class Pipeline:
    """Prepare, test, reduce, cluster and select, as one analysis.

    Parameters
    ----------
    scale
        Standardise each feature first.
    reduce
        None, "pca", "mds", "umap", "tsne", or a scikit-learn transformer.
    dimensions
        How many dimensions a named reducer keeps.
    cluster
        "valley-mixture", "kmeans", "ward", "average-cosine", "hdbscan", "cmeans", "gmm", or a
        scikit-learn clusterer.
    k
        The number of clusters, or the candidates to choose from. One group is always a
        candidate: `rule` decides on it. HDBSCAN finds its own k.
    rule
        Are there groups? "valley", "silhouette", "calibrated-silhouette", "bic", or a published
        test such as "dip-distances".
    select
        Which k? By default the clusterer's usual score; "silhouette" suits any.
    alpha
        The level of a rule that has a p-value.
    threshold
        The silhouette that the silhouette rule asks for.
    min_group
        The smallest group that counts, in rows or as a share; fewer distant points are outliers.
    starts
        Random starts of k-means, c-means and mixtures.
    covariance
        Of "gmm": "full", "tied", "diagonal" or "spherical".
    neighbors
        Let "ward" merge only along the graph of this many nearest neighbours.

    Examples
    --------
    >>> Pipeline(scale=False, cluster="kmeans", k=range(2, 6), rule="silhouette").title
    'k-means, silhouette rule'
    """

    scale: bool = True
    reduce: Any = None
    dimensions: int = 2
    cluster: Any = "valley-mixture"
    k: int | Iterable[int] = range(2, 9)
    rule: str = "valley"
    select: str | None = None
    alpha: float = 0.05
    threshold: float = 0.5
    min_group: float | None = None
    starts: int = 10
    covariance: str = "full"
    neighbors: int | None = None

    def __post_init__(self) -> None:
        checked = {
            "scale": checks.flag("scale", self.scale),
            "reduce": _checked_reducer(self.reduce),
            "dimensions": checks.integer("dimensions", self.dimensions, low=1),
            "k": _checked_candidates(self.k),
            "rule": checks.choice("rule", self.rule, RULES),
            "alpha": checks.number("alpha", self.alpha, low=0, high=1, ends=False),
            "threshold": checks.number("threshold", self.threshold, low=0, high=1, ends=False),
            "min_group": check_min_group(self.min_group),
            "starts": checks.integer("starts", self.starts, low=1, high=10_000),
            "covariance": checks.choice("covariance", self.covariance, COVARIANCES),
        }
        if self.neighbors is not None:
            checked["neighbors"] = checks.integer("neighbors", self.neighbors, low=1)
        if isinstance(self.cluster, str | type) or not hasattr(self.cluster, "fit"):
            checks.choice("cluster", self.cluster, CLUSTERERS)
        if self.select is not None:
            checks.choice("select", self.select, self.clusterer.selections)
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def candidates(self) -> tuple[int, ...]:
        """The numbers of clusters to try, ascending."""
        assert isinstance(self.k, tuple)
        return tuple(k for k in self.k if k > 1)

    @property
    def clusterer(self) -> Clusterer:
        if isinstance(self.cluster, str):
            return CLUSTERERS[self.cluster]
        return Clusterer.of_estimator(self.cluster)

    @property
    def selection(self) -> str:
        """The score that chooses k."""
        return self.select or self.clusterer.selections[0]

    @property
    def title(self) -> str:
        """A short label, for a table or a legend."""
        steps = [self.clusterer.title, RULES[self.rule].title]
        if self.reduce is not None:
            named = isinstance(self.reduce, str)
            name = self.reduce.upper() if named else type(self.reduce).__name__
            steps.insert(0, name.replace("TSNE", "t-SNE"))
        return ", ".join(steps)

    def to_dict(self) -> dict[str, Any]:
        """Every setting, resolved. A scikit-learn object is given as its description."""
        settings = {field.name: getattr(self, field.name) for field in fields(self)}
        for name in ("reduce", "cluster"):
            if not isinstance(settings[name], str | None):
                settings[name] = " ".join(repr(settings[name]).split())
        return settings | {"k": list(settings["k"]), "select": self.selection}


def check_pipeline(pipeline: object) -> Pipeline:
    """The pipeline that a user passed; by default the usual one."""
    if not isinstance(pipeline, Pipeline | None):
        checks.refuse("pipeline", "a Pipeline", pipeline)
    return pipeline or Pipeline()


def _checked_reducer(reduce: Any) -> Any:
    if reduce is None or (hasattr(reduce, "fit_transform") and not isinstance(reduce, type)):
        return reduce
    return None if checks.choice("reduce", reduce, ["none", *REDUCERS]) == "none" else reduce


def _checked_candidates(k: object) -> tuple[int, ...]:
    given = k if isinstance(k, Iterable) and not isinstance(k, str) else [k]
    candidates = {checks.integer("k", one, low=1, high=MOST_CLUSTERS) for one in given}
    if not candidates - {1}:
        raise InputError(
            f"{option('k')} needs a candidate of 2 or more; one group is always considered.",
            option="k",
        )
    # Beside one other candidate the 1 matters: without it, that k would be fixed.
    return tuple(sorted(candidates - {1} if len(candidates) > 2 else candidates))
