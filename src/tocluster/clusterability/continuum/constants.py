"""The tuned numbers of the comparison of classes with one group.

`python -m benchmarks.overlapping` measures the populations that they answer to.
"""

# The decision

LEAD_OVER_TRAITS, LEAD_A_ROW_OVER_TRAITS = 4.0, 0.01
"""Classes must lead latent traits by this much log-likelihood, and this much more for each row.
The first covers chance; the second, traits whose link or shape the rival only comes close to."""

SHARP, SHARP_LEAD = 0.85, 12.0
"""Classes with this relative entropy may be scored by leaving one row out. That flatters them by
a little, so they need this lead, and twice as much for each row."""

FOLDS, SPLITS, CLEAR_GAIN = 5, 5, 25.0
"""Of the cross-validation that tells whether more classes than BIC's are real. It is repeated, on
up to so many splits, while the gain in log-likelihood could be the luck of one."""

LEAD, LEAD_A_ROW = 8.0, 0.02
"""The same for measurements, where classes have more ways to fit by chance."""

PLAIN_OVERLAP = 0.6
"""Classes that differ only in their means can patch up fewer shapes, and pay this share for their
overlap."""

SMALLEST_CLASS, SMALLEST_SHARE = 3.5, 0.12
"""A class is a few outliers if it has fewer rows than the first, or less than this share of what
it would have among the most classes that are tried."""

FEWEST_ROWS, MOST_ROWS = 30, 5000
"""With fewer rows nothing is compared, and of more a random sample is."""

MOST_CLASSES = 8
"""Of answers. More classes than this could win as slices of more traits than are tried."""

STARTS, TOLERANCE = 8, 1e-4
"""Of the search for each number of classes; the tolerance is for each row. Four to eight classes
of answers have many local maxima, and get twice the starts."""

SMOOTHING = 0.5
"""Rows added to each class, so that no answer is impossible in it."""

# The screen

SCREENED_AXES, SCREENED_ROWS = 12, 2000
"""The most principal axes and rows that it looks at."""

SCREEN_TWO, SCREEN_TWO_OF_ITEMS, SCREEN_MORE = 0.08, -0.03, -0.02
"""The gain for each row that a partition in two, or in more, must pass; one normal group gives
about -0.18. A flat margin explains most of what two classes of measurements gain, and classes of
items pay nothing for their overlap."""

# Answers

CATEGORICAL = 0.25
"""With this share of categorical features, all features are compared as answers."""

GRADED = 4
"""An ordered item with so many answers is also compared as a measurement, which takes far fewer
parameters."""

MOST_CATEGORIES, BINS = 7, 4
"""A feature with more ordered levels than the first is cut into so many bands."""

RARE = 5
"""A category of fewer rows costs traits more parameters than it is worth, and is pooled."""

MOST_INDICATORS, MOST_CELLS = 1500, 1_000_000
"""So many answers measure classes well enough to leave a valley. Fewer rows are compared where
rows times categories would pass the second."""

GRIDS = {1: (0.2, 4.0), 2: (0.55, 3.6), 3: (0.85, 3.3)}
"""For each number of traits, the step and the radius of the grid on which they are integrated."""

TRAITS, POINTS = (1, 2, 3, 4, 6), 256
"""The numbers of traits that are tried while they gain; past three, on so many Sobol points."""

SLOPE_SD = 8.0
"""A faint prior that keeps slopes finite. A slope of 8 is a loading of 0.98."""

MOST_SKEW = 0.8
"""A trait may be as skewed as a lognormal variable with this σ, whose skewness is 3.7."""

HOPELESS, RECENT = 0.04, 4
"""The search for traits gives up when its last so many evaluations closed under this share of the
gap to the classes."""

TRAIT_STEPS, TRAIT_TOLERANCE = 150, 2e-6
"""When the search for traits ends: after so many evaluations, or at so small a relative gain."""

# Measurements

SKEWS, TAILS = (-1.2, -0.7, -0.3, 0.0, 0.3, 0.7, 1.2), (0.3, 0.45, 0.7, 1.0, 1.5, 3.0)
"""The shapes that are tried for a margin, from nearly as heavy as Cauchy's to flat."""

ANCHORS = (0.05, 0.25)
"""A shape is placed by the quantiles this far from each end; the inner ones suit heavy tails."""

SLICES = 24
"""A margin's shape is chosen on the means of so many slices of its sorted values."""

DEGREES_OF_FREEDOM = (12.0, 5.0, 2.5)
"""The joint tails that are tried, for as long as heavier ones fit better."""

MOST_FACTORS, FACTOR_STEPS, FACTOR_TOLERANCE = 8, 12, 0.005
"""Of the factor models that stand in for a covariance with too many parameters; the tolerance is a
step's gain in log-likelihood."""

MOST_SOURCES, ROWS_A_SOURCE, SOURCE_STEPS = 12, 30, 15
"""So many features may be blends of skewed causes, if each has so many rows to show its cause's
direction; and the steps of the search for those."""

MOST_PROFILED, MOST_PROFILES = 60, 6
"""Classes are sought in the features themselves up to so many, and up to so many classes."""

MOST_AXES, MOST_ON_AXES = 4, 4
"""The principal axes on which correlated classes are sought, and how many classes."""

# Assigning

MOST_SEPARATED = 40
"""The most classes that are fitted to categorical data which hold separated groups."""

STANDS_APART = 0.77
"""Two classes stay apart where they explain this share of the variance along the line between
them. The halves of a flat density explain 0.75, and two normal groups 3.5 SDs apart 0.77."""

STAYING = 0.85
"""EM on all features may refine the classes that were found, if this share of the rows stay."""

MOVING = 10
"""A row that changes its class is taken to gain at most this much log-likelihood, or 1 for each
feature. A mixture that would not be the best even then is not refined."""
