"""The valley test: one group, against groups with a valley of low density between them.

`run` holds the steps in order; docs/valley-test.md explains them.
"""

from tocluster.clusterability.valley.constants import FEWEST_ROWS
from tocluster.clusterability.valley.groups import (
    check_min_group,
    default_min_group,
    min_group_rows,
)
from tocluster.clusterability.valley.result import Valley
from tocluster.clusterability.valley.run import valley_test, valley_tests

__all__ = [
    "FEWEST_ROWS",
    "Valley",
    "check_min_group",
    "default_min_group",
    "min_group_rows",
    "valley_test",
    "valley_tests",
]
