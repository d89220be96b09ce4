"""How small a group may be."""

import math
from numbers import Real

from tocluster._core import checks


def check_min_group(min_group: object) -> float | None:
    """None, a share below one half, or a whole number of rows."""
    if min_group is None:
        return None
    if isinstance(min_group, Real) and float(min_group) < 1:
        return checks.number("min_group", min_group, low=0, high=0.5, ends=False)
    return checks.integer("min_group", min_group, low=1)


def min_group_rows(min_group: float | None, n: int) -> int | None:
    """`min_group` in rows, for a data set of `n`."""
    if min_group is None:
        return None
    return max(1, math.ceil(min_group * n - 1e-9)) if min_group < 1 else int(min_group)
