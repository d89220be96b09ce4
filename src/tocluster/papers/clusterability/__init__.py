"""Tables 1 and 2 of Adolfsson, Ackerman and Brownstein (2017), computed afresh."""

from tocluster.papers.clusterability import wording  # registers the description
from tocluster.papers.clusterability.tables import ClusterabilityTables, reproduce

__all__ = ["ClusterabilityTables", "reproduce", "wording"]
