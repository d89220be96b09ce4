"""The clusterers by name, and the options that they take."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from tocluster._core import checks
from tocluster._core.options import Option, number
from tocluster.pipeline.clusterers import (
    classes,
    cmeans,
    hdbscan,
    kmeans,
    linkage,
    mixture,
    valley_mixture,
)
from tocluster.pipeline.clusterers.estimator import from_estimator, k_parameter
from tocluster.pipeline.steps import Partitions


@dataclass(frozen=True)
class Clusterer:
    title: str
    fit: Callable[..., Partitions]
    """Takes the stack, a `Request`, and its own options."""
    selections: tuple[str, ...] = ("silhouette",)
    """The scores by which it can choose k; the first is its usual one."""
    takes: Literal["numbers", "gaps", "ranks", "cells"] = "numbers"
    """Complete numbers, with a nominal feature's categories equally far apart; the same with the
    missing cells left missing; complete numbers in one column for each feature; or the cells as
    they were given."""
    finds_k: bool = False
    """Whether it cannot be told k."""
    open_ended: bool = False
    """Whether it can choose k without candidates."""
    follows_valley: bool = False

    @classmethod
    def of_estimator(cls, estimator: Any) -> "Clusterer":
        finds_k = k_parameter(estimator) is None
        return cls(type(estimator).__name__, from_estimator(estimator), finds_k=finds_k)


DEFAULT = "valley-mixture"
CLUSTERERS = {
    DEFAULT: Clusterer(
        "valley-guided mixture",
        valley_mixture.valley_mixture,
        ("valleys", "silhouette"),
        takes="ranks",
        open_ended=True,
        follows_valley=True,
    ),
    "kmeans": Clusterer("k-means", kmeans.kmeans),
    "ward": Clusterer("Ward linkage", linkage.ward),
    "average-cosine": Clusterer("average linkage on cosine distance", linkage.average_cosine),
    "hdbscan": Clusterer("HDBSCAN", hdbscan.hdbscan, finds_k=True),
    "cmeans": Clusterer("fuzzy c-means", cmeans.cmeans, ("fuzzy-silhouette", "silhouette")),
    "gmm": Clusterer(
        "Gaussian mixture", mixture.gmm, ("bic", "silhouette", "fuzzy-silhouette"), takes="gaps"
    ),
    "classes": Clusterer(
        "latent classes", classes.classes, ("bic", "blrt", "silhouette"), takes="cells"
    ),
}

COVARIANCES = ("full", "tied", "diagonal", "tied-diagonal", "spherical")
OPTIONS = (
    Option(
        "starts",
        "",
        "Random starts of k-means, c-means and mixtures; 10 by default, and 20 for classes.",
        read=number,
        check=partial(checks.integer, low=1, high=10_000),
    ),
    Option(
        "covariance",
        "Covariance",
        f"Of a mixture: {', '.join(COVARIANCES)}. By default it is full for gmm, and "
        "tied-diagonal for classes.",
        choices={"": "the method's usual one"} | {name: name for name in COVARIANCES},
        flag="mixture_covariance",
        check=partial(checks.choice, allowed=COVARIANCES),
    ),
    Option(
        "neighbors",
        "",
        "Let ward merge only along the graph of this many nearest neighbours.",
        read=number,
        check=partial(checks.integer, low=1),
    ),
)
