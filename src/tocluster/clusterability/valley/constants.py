"""Every tuned number of the valley test's geometry, with its reason."""

import numpy as np

# The density tree

NEIGHBOURS = np.array([2, 5, 12, 30, 70])
"""The rows in a valley's ball. Few find a thin, empty gap, and many a wide, shallow one."""
ROWS_A_BALL = 6
"""A ball holds at most one row in so many, or there would be no room for two peaks."""
GAIN = np.array([0.15, 0.3, 0.4, 0.5, 0.5])
"""A valley that is w balls long is w to this power as deep. It would be 0.5 for a fixed valley;
small balls can thread a long path between the rows by chance."""
LINK_OFFSET = np.array([1.0, 3.0, 5.0, 5.5, 6.5])
"""Fitted. Among n rows of a thin curve, a link is d deep with chance n exp(-d²/2 - offset)."""
RIPPLE = 0.4
"""A valley must fall under this share of its peaks: a curve is a little denser where it bends."""
TREE_SHARE = 1 / 3
"""Of the level, for the tree. Only thin curves use it up."""
TREE_VARIANCE = 0.9
"""The tree is built on the principal components that hold this share of the variance."""
TREE_DIMENSIONS = 6
"""In more dimensions than this, or than leave three rows to each, a ball hides a valley."""
METRIC_NEIGHBOURS, METRIC_ROUNDS = 15, 2
"""Distances are rescaled, so many times, until so many neighbours lie evenly about a row."""

SHARES = np.array([0.88, 0.12])
OFF_CENTRE = 0.7

# The clusterer

TREE_LEVEL = 0.02
CLASS_LEVEL = 0.3
CELL_LEVEL = 0.05
BELL = 0.9
SPARE_GAIN = 0.07
TOLERANCE = 0.03
CELL_TOLERANCE = 0.2
PINCH = 2.3
CELLS = (3, 5, 8, 13, 20)

CLOSE = 2.0
CLEAR = 0.1
DEGREES_OF_FREEDOM = 8.0
PENALTY = 0.75
STRADDLING = 0.3
