"""Classes, or one continuous group? docs/classes.md explains the comparison."""

from tocluster.clusterability.continuum.assigning import Classes, Overlap, find_classes
from tocluster.clusterability.continuum.comparing import Comparison
from tocluster.clusterability.continuum.single import SingleGroup, single_group

__all__ = ["Classes", "Comparison", "Overlap", "SingleGroup", "find_classes", "single_group"]
