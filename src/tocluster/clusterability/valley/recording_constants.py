"""The tuned numbers with which the valley test undoes how data were recorded and prepared.

`python -m benchmarks.prepared` measures the populations that they answer to.
"""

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

SETTLED = ((1e-6, 0.99), (0.005, 0.3))
"""Undoing ties is random. After one draw and after three, two more follow unless all p-values lie
below the first bound or all above the second. The median counts."""

MOST_VALUES_REDRAWN = 500_000
"""With more values than this, one draw is steady enough."""
