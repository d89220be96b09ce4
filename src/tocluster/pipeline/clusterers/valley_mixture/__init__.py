"""The default clusterer: clusters of any shape, parted by valleys or as overlapping classes."""

from tocluster.pipeline.clusterers.valley_mixture.searching import straddles
from tocluster.pipeline.clusterers.valley_mixture.step import valley_mixture

__all__ = ["straddles", "valley_mixture"]
