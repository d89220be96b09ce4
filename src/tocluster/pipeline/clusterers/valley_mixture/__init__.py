"""The default clusterer: a robust mixture whose clusters have a valley between every two."""

from tocluster.pipeline.clusterers.valley_mixture.solutions import straddles, valley_mixture

__all__ = ["straddles", "valley_mixture"]
