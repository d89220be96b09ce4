"""The options that describe a pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from tocluster._core import checks, parsing
from tocluster.pipeline.clusterers import CLUSTERERS

if TYPE_CHECKING:
    from tocluster.pipeline.pipeline import Pipeline

_LISTS = ("reduce", "cluster", "rule")


@Parameter(name="*", group="Pipeline")
@dataclass(frozen=True, kw_only=True)
class PipelineOptions:
    scale: bool | None = None
    """Standardise each feature first (the default)."""
    reduce: str | None = None
    """none (the default), pca, mds, umap or tsne."""
    dimensions: int | None = None
    """How many dimensions the reduction keeps; 2 by default."""
    cluster: Annotated[
        str | None, Parameter(help=f"{', '.join(CLUSTERERS)}; the first is the default.")
    ] = None
    k: str | None = None
    """The number of clusters, or the candidates; 2-8 by default."""
    rule: str | None = None
    """Are there groups? valley, silhouette, calibrated-silhouette, bic, or a published test
    such as dip-distances."""
    select: str | None = None
    """The score that chooses k; by default the clusterer's usual one."""
    alpha: float | None = None
    """The level of a rule that has a p-value; 0.05 by default."""
    threshold: float | None = None
    """The silhouette that the silhouette rule asks for; 0.5 by default."""
    min_group: float | None = None
    """The smallest group that counts, in rows or as a share."""
    starts: int | None = None
    """Random starts of k-means, c-means and mixtures; 10 by default."""
    mixture_covariance: str | None = None
    """Of gmm: full (the default), tied, diagonal or spherical."""
    neighbors: int | None = None
    """Let ward merge only along the graph of this many nearest neighbours."""

    def given(self) -> dict[str, Any]:
        """What was typed, as keywords of `Pipeline`; reduce, cluster and rule are lists."""
        from tocluster.pipeline.pipeline import COVARIANCES

        if self.mixture_covariance is not None:  # Pipeline would blame --covariance, another flag
            checks.choice("mixture_covariance", self.mixture_covariance, COVARIANCES)
        typed = {field.name: getattr(self, field.name) for field in fields(self)}
        typed["covariance"] = typed.pop("mixture_covariance")
        typed = {name: value for name, value in typed.items() if value is not None}
        if "k" in typed:
            typed["k"] = parsing.whole_numbers("k", typed["k"])
        return typed | {
            name: parsing.names(typed[name]) or [""] for name in _LISTS if name in typed
        }

    def pipelines(
        self, base: "Pipeline | None" = None, rules: Sequence[str] = ()
    ) -> "list[Pipeline]":
        """`base` with what was typed, for every combination; `rules` stand in for --rule."""
        from tocluster.pipeline.pipeline import Pipeline

        typed: dict[str, Any] = ({"rule": rules} if rules else {}) | self.given()
        if "cluster" in typed:
            typed.setdefault("select", None)  # the base's score may not suit another clusterer
        varied = {name: typed.pop(name) for name in _LISTS if name in typed}
        return [
            replace(base or Pipeline(), **typed, **dict(zip(varied, values, strict=True)))
            for values in product(*varied.values())
        ]

    def pipeline(self, base: "Pipeline | None" = None) -> "Pipeline":
        """The same, for a command that runs one pipeline."""
        for name, value in self.given().items():
            if name in _LISTS and len(value) > 1:
                checks.refuse(name, "one name for this command", ",".join(value))
        return self.pipelines(base)[0]
