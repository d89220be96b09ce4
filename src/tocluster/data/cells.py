"""What a column's cells hold."""

import numpy as np


def as_labels(cells):  # type: ignore[no-untyped-def]
    return np.array([None if c != c or c is None else str(c) for c in cells], dtype=object)
