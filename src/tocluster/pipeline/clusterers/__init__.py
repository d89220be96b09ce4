"""The table of clusterers. A module loads on first use, so that help text can list them cheaply."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tocluster.pipeline.steps import Cluster


@dataclass(frozen=True)
class Clusterer:
    title: str
    source: Any
    """Its "module.function" in this package, or a scikit-learn clusterer."""
    selections: tuple[str, ...] = ("silhouette",)
    """The scores by which it can choose k; the first is its usual one."""
    finds_k: bool = False
    follows_valley: bool = False

    @classmethod
    def of_estimator(cls, estimator: Any) -> "Clusterer":
        from tocluster.pipeline.clusterers.estimator import k_parameter

        return cls(type(estimator).__name__, estimator, finds_k=k_parameter(estimator) is None)

    def load(self) -> "Cluster":
        if not isinstance(self.source, str):
            from tocluster.pipeline.clusterers.estimator import from_estimator

            return from_estimator(self.source)
        module, name = self.source.split(".")
        function: Cluster = getattr(import_module(f"{__name__}.{module}"), name)
        return function


CLUSTERERS = {
    "valley-mixture": Clusterer(
        "valley-guided mixture",
        "valley_mixture.valley_mixture",
        ("valleys", "silhouette"),
        follows_valley=True,
    ),
    "kmeans": Clusterer("k-means", "kmeans.kmeans"),
    "ward": Clusterer("Ward linkage", "linkage.ward"),
    "average-cosine": Clusterer("average linkage on cosine distance", "linkage.average_cosine"),
    "hdbscan": Clusterer("HDBSCAN", "hdbscan.hdbscan", finds_k=True),
    "cmeans": Clusterer("fuzzy c-means", "cmeans.cmeans", ("fuzzy-silhouette", "silhouette")),
    "gmm": Clusterer("Gaussian mixture", "mixture.gmm", ("bic", "silhouette", "fuzzy-silhouette")),
}
