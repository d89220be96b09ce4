"""Classes, or one continuous group? docs/classes.md explains the comparison."""

from tocluster.clusterability.continuum.assigning import Classes, Overlap
from tocluster.clusterability.continuum.comparing import Comparison
from tocluster.clusterability.continuum.finding import classes_of, find_classes
from tocluster.clusterability.continuum.single import SingleGroup, single_group
from tocluster.clusterability.continuum.table import Table

__all__ = [
    "Classes",
    "Comparison",
    "Overlap",
    "SingleGroup",
    "Table",
    "classes_of",
    "find_classes",
    "single_group",
]
