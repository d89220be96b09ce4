"""The valley test: one group, against groups with a valley of low density between them."""

from tocluster.clusterability.valley.groups import check_min_group, min_group_rows
from tocluster.clusterability.valley.search import Valley, valley_test

__all__ = ["Valley", "check_min_group", "min_group_rows", "valley_test"]
