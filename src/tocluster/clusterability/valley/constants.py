"""Every tuned number of the valley test and of the default clusterer, with its reason.

`python -m benchmarks.valley fit` fits those that are marked as fitted. The others were chosen on
simulated populations and public benchmarks. `python -m benchmarks.valley rules` switches each rule
off and shows the population that then fails.
"""

import numpy as np

from tocluster._kernels.valley import Windows

# Rows and columns

FEWEST_ROWS = 10
"""With fewer distinct rows than this there is nothing to test."""
ENOUGH_ROWS = 60
"""So many rows can show a separation at any level that is in use."""
FEWEST_ANSWERS = 4
"""Fewer yes-or-no items cannot tell classes from a trait, which has a parameter for every cell."""
MOST_ROWS = 50_000
"""Past this, a random sample of the rows is tested."""
MOST_COLUMNS_COMPARED = 300
"""Past this, columns are not searched for totals, and only so many are for copied rows."""
MOST_TWINS_EXAMINED = 10
"""How many of the commonest rows tell whether rows repeat by chance."""
IN_PILES = 0.9
"""The share of the rows that piles of identical rows must hold to be the whole story."""
PROBES = 100
"""So many rows stand for all, where each needs its distance from every other."""
MOST_REPLICATES = 5
"""Tight sets of more rows than this are groups."""
NEAR_COPY_JUMP = 3.0
"""How many times the usual step the step to the next neighbour must be, on average."""
NEAR_COPY_RATIO = 0.8
"""A row's last near-copy is at most this share as far away as the next row."""

# Filled cells

ON_GRID = 0.6
"""The least share of a column's cells that must lie on a grid for the rest to count as filled."""
OCCUPIED = 0.8
"""More than this share of a grid's points must be in use, or any numbers would lie on one."""
AT_THE_MEAN = 0.006
"""How near to the mean, as a share of the range, a filled value lies once saved to two decimals."""

# Combs

MOST_TEETH = 40
"""Finer teeth than these are too narrow for any view to see."""
MOST_ROWS_COMBED = 3000
"""No peak counts for more than 300 rows, so more rows than this show no further comb."""
FALSE_COMBS = 0.25
"""The false discovery rate of the columns taken for combs. One that is missed is a false alarm."""
RIPPLE_ERRORS, LEAST_RIPPLE, FEWEST_CYCLES = 3.0, 0.11, 3.2
"""A period must stand out by so many standard errors, and more among many columns. To make a comb
by itself it also needs this strength and so many cycles, where a flat density rings at 0.09."""
FILLED_CELL, THIN_CELLS, IN_THIN_CELLS = 4, 8, 0.05
"""A cell of fewer rows than the first is thin. Teeth are groups unless they cross into so many
thin cells, which hold this share of the rows; the tails of a few groups make a few."""
MANY_COMBS, SHARP = 4, 6.0
"""Fewer combs than this need teeth so many SDs apart, as the shadows of a spiral are soft combs."""
PREDICTED = 0.65
"""Cohen's kappa between a row's tooth and its nearest neighbour's, past which the teeth are groups
that other columns show too. Groups 3 SDs apart reach 0.75; items that correlate at 0.8, 0.5."""
MOST_CENTRED = 10
"""Among more items that were centred by row, no view finds the comb of a difference."""
UNEVEN_GAPS, UNEVEN_SHARE = 1.3, 0.3
"""Levels are irregular where this share of the gaps are so many times wider, or narrower, than
the gaps on both sides. Gaps of random width do that about half of the time."""

# Items

MANY_FLOORS = 5
"""So many features with a pile at zero are a table of counts, whose ones and twos make peaks."""
DEEP = 1 / 3
"""Categories of uneven width can bring a count down to this share of the peaks on both sides."""
SWEEPS, MOST_DRAWS, MOST_FACTORS = 12, 30_000_000, 8
"""Of the stochastic EM behind items: its steps, the draws that they may take, and its factors."""
FURTHER_SWEEPS = 4
"""The steps from one draw to the next."""
SETTLED = ((1e-3, 0.9), (0.005, 0.3))
"""Undoing ties is random. After one draw and after three, two more follow unless all p-values lie
below the first bound or all above the second; one draw with a bridge settles no "no". The median
counts."""
MOST_VALUES_REDRAWN = 500_000
"""With more values than this, one draw is steady enough."""

# How small a group may be

A_FEW = 6
"""Fewer distant rows than this are outliers: so few can hardly show a valley."""
ROOTS_A_GROUP = 8
"""A group also needs the root of the sample over this, as a long tail holds chance clumps."""
FAR_OUT = 7.5
"""An outlier is so many quartile steps beyond the median radius: five SDs of a normal one."""

# The depth of a valley on a line

WINDOWS = Windows(
    # Half-widths that give two normal groups the most power: of a peak, in SDs times the root of
    # the separation; and of the valley, as a share of the distance between the peaks.
    peak=0.45,
    valley=0.27,
    # The valley of unequal normal groups lies towards the smaller, by about this factor on theory.
    shift=1.3,
    # No group counts as tighter than this share of that distance, or a tie would be infinite proof.
    tightest=0.05,
    # Each side's spread is drawn to the pooled one by so many rows.
    pooling=10.0,
    # No peak counts for more rows than this, so that no sample size makes a ripple a valley.
    full_peak=300.0,
    # Beside a far taller peak only the lower one has to be lucky, so a depth loses up to this.
    shelf=0.4,
)
MEAN, SMALL, SD = np.array([-0.45, -0.32]), np.array([3.39, 3.07]), np.array([0.93, 0.67])
"""Fitted, for the split and the scan. Among n uniform rows, the upper tail of a depth is that of
a normal distribution with mean MEAN + SMALL / √n and this SD."""
SHARES = np.array([0.88, 0.12])
"""Of a view's level, for the split and for the scan. Most groups are where the split looks."""

# The views, and each one's share of the level

ALL_FEATURES, ALL_FEATURES_IF_LONG = 24, 100
"""So many features are searched whole; the second number with ten rows for each."""
MOST_COMPONENTS = 12
"""Wider data are searched among at most so many components, and as many single features."""
MOST_VARIABLE = 0.05
"""And among the components of this share of their features, those that vary most."""
RIDGE = 2.0
"""Rows' worth of belief, for each dimension, that steadies a discriminant."""
ROWS_FOR_A_SEARCH = 30
"""With fewer rows a dimension, a search finds flat directions by chance, and weighs less."""
FEATURE_START = 1 / 3
"""The weight of a search that starts from a feature, which has a view of its own already."""
CELLS = {3: 1.2, 5: 0.6, 8: 0.4, 13: 0.4}
"""The numbers of k-means cells, and the weight that the boundaries between so many share."""
CELL_STARTS = 3
"""Of k-means, for those cells."""
ROWS_A_CELL = 12
"""With fewer rows to a cell, a boundary could show no valley."""
CELLS_RIDGE = 0.2
"""Of the ridge. Less is needed within cells, where the groups themselves add no variance."""
REACH = 1.1
"""A boundary's view ends so far from it, where the two cells' centres are at ±0.5."""
OFF_CENTRE = 0.7
"""A valley more than so many half-widths off the boundary is not the one that parts the cells."""
ALIKE, COPY_WEIGHT = 0.85, 0.1
"""A view that correlates so highly with a better one adds little, and keeps only this weight."""
BELL_SHAPED, FLAT = 0.2, 0.8
"""From normal (0) to uniform (1), where a view starts to use up the level, and uses all its share.
A bell-shaped view hardly ever shows a valley by chance."""
NARROWEST = {"combination": 0.2, "feature": 0.055}
"""The least half-width of a scanned valley, in SDs and in robust units. Shares of counts pile up
on simple fractions, with a narrow moat on either side."""
PILED = 0.7
"""Where every feature has this share of distinct values there are no such piles, and a single
feature's narrow valley counts."""

# Curves, which show two peaks when seen from the side

CHANCE, CERTAIN = 1.5, 6.0
"""The evidence at which a bridge starts to count against a valley, and at which it is certain."""
TOLERANCE = 0.03
"""Of that evidence, for each row in the valley, since no real group is exactly normal."""
NECK, ROWS_BY_A_NECK = 4.0, 10
"""A valley is a neck, and no bridge, where a fifth of each peak's middle rows, given so many, lie
this many of the valley's SDs off to either side. Two discs that touch have such a neck."""
SHADOW_FACTOR, MOST_SHADOWS = 10.0, 4
"""Where view after view has a bridge, the next may have an unseen one: each raises the bar."""

# The density tree

NEIGHBOURS = np.array([2, 5, 12, 30, 70])
"""The rows in a valley's ball. Few find a thin, empty gap, and many a wide, shallow one."""
ROWS_A_BALL = 6
"""A ball holds at most one row in so many, or there would be no room for two peaks."""
GAIN = np.array([0.15, 0.3, 0.4, 0.5, 0.5])
"""A valley that is w balls long is w to this power as deep. It would be 0.5 for a fixed valley;
small balls can thread a long path between the rows by chance."""
RIPPLE = 0.4
"""A valley one ball long must lie this share under its peaks, as a curve is denser at its bends."""
LINK_OFFSET = np.array([1.0, 3.0, 5.0, 5.5, 6.5])
"""Among n rows of a thin curve, a link is d deep with chance n exp(-d²/2 - offset). The fit gives
the most that evenly dense curves allow; these are lower, for curves that thin out in places."""
TREE_SHARE = 1 / 3
"""Of the level, for the tree. Only thin curves use it up."""
SHADOWS_TOGETHER, SHADOWS_SHARE = 3, 1e-3
"""Where the tree is blind, so many views with a bridge give it a space. They were picked for their
valleys, so that tree gets only this share of the level."""
TREE_VARIANCE = 0.9
"""The tree is built on the principal components that hold this share of the variance."""
TREE_DIMENSIONS = 6
"""In more dimensions than this, or than leave three rows to each, a ball hides a valley."""
RELATED, ROWS_FOR_RELATIONS = 60.0, 200
"""Two features are related past this chi-square on 16 degrees of freedom (p = 5e-7), given so
many rows; with fewer, a shape among noise would show no valley anyway."""
METRIC_NEIGHBOURS, METRIC_ROUNDS = 15, 2
"""Distances are rescaled, so many times, until so many neighbours lie evenly about a row."""

# The clusterer

TREE_LEVEL = 0.02
"""The p-value at which a link of the density tree is cut."""
THIN, ROWS_FOR_A_CURVE = 1.5, 80
"""So many rows that fill fewer dimensions than this are a curve, which only the tree may cut:
round components would find valleys between its windings."""
MOST_LINES = 10
"""Unless they are up to so many straight groups, plainly apart."""
CELL_LEVEL = 0.02
"""The same for the boundaries between components; it is shared out among all that were tried."""
BESIDE_AN_ITEM = 0.4
"""Of two components' squared distance, so much must be left without any one item. Within a cluster
a rare answer, or the arbitrary order of nominal categories, would otherwise be a valley."""
CLASS_LEVEL = 0.3
"""The same where the components are like classes, with a valley between every two. The
likelihood already speaks for them, and this only rules out a skewed or flat group."""
SHORTFALL = 3.5
"""That level halves where the best number of components has this much more log-likelihood."""
LAST_GAIN, PLAIN = 6.0, 1e-5
"""Beside a valley with a p-value under the second, the last class must gain this much
log-likelihood. Where some groups are plainly apart, a faint extra one is mostly chance."""
BELL = 0.9
"""Classes have at least this share of a normal group's kurtosis; pieces of a shape have less."""
DEGREES_OF_FREEDOM = 8.0
"""Of the Student components: tails heavy enough that stray rows need no component."""
LEAST_SHRINKAGE = 0.005
"""Of their correlations, past three features, or they would trace the curve of a derived one."""
PENALTY = 0.75
"""Of BIC's penalty: a spare component is joined to its neighbour, but a missing one is lost."""
CLEAR, CLOSE = 0.1, 2.0
"""Between these multiples of its level, a valley is in doubt and k is stated both ways."""
STRADDLING = 0.3
"""Clusters that mix this share of the smaller side of the test's valley do not follow it."""
DRAWS = 5
"""Where k is in doubt and values are tied, the middle k of so many draws of the ties counts."""
