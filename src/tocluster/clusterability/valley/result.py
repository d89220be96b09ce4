"""What the valley test returns."""

from dataclasses import dataclass, field

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.result import UNSAVED
from tocluster.clusterability.valley.recording import Recording
from tocluster.clusterability.valley.views import STRAIGHT, Kind


@dataclass(frozen=True, kw_only=True, eq=False)
class Valley:
    """The most convincing valley that was found, whether or not it is significant.

    Attributes
    ----------
    view
        Where it lies: along a "feature", an ordinal "item" or a "combination" of features; between
        "neighbours", two adjacent parts of the data; along a curved "gap";
        or before a few "distant" rows. None where there are too few rows to look.
    direction
        A unit vector over the standardised features, from side 0 to side 1. Where the valley is
        not `straight`, no cut across it need give the labels.
    labels
        The side, 0 or 1, of every row.
    outliers
        The positions of the stray rows that were set aside.
    scores, cut
        The tested rows that are in the view, along it, and the bottom of the valley.
    unit
        For a feature or an item, the origin and the step that turn scores into its values.
    axes
        For wide data, the standardised features by the few dimensions that were searched.
    n_rows_tested, n_copies
        The rows that were tested, and those that were left out as copies or near-copies of others.
    min_group
        The fewest rows that count as a group.
    ties
        Whether there were ties to undo, which is where the seed comes in.
    derived, filled, blurred, floors
        The positions of the features that were left out because they follow from the others; that
        hold values off their grid, as filled cells are; that are items with blurred ties; and that
        have a pile at their lowest value, apart from the rest.
    bridged
        Whether a valley was set aside because a curved bridge of rows crosses it.
    items
        The positions of the ordinal, two-valued and nominal features without a valley of their own.
    recording
        The rows and columns that counted, for the steps that follow the test.
    """

    pvalue: float
    view: Kind | None
    direction: FloatArray
    labels: IntArray = field(metadata=UNSAVED)
    outliers: IntArray
    scores: FloatArray = field(metadata=UNSAVED)
    cut: float = field(metadata=UNSAVED)
    unit: tuple[float, float] = field(default=(0.0, 1.0), metadata=UNSAVED)
    axes: FloatArray | None = field(default=None, metadata=UNSAVED)
    n_rows_tested: int
    n_copies: int
    min_group: int
    ties: bool = False
    derived: tuple[int, ...] = ()
    filled: tuple[int, ...] = ()
    blurred: tuple[int, ...] = ()
    floors: tuple[int, ...] = ()
    bridged: bool = False
    items: tuple[int, ...] = field(default=(), metadata=UNSAVED)
    recording: Recording = field(metadata=UNSAVED, repr=False)

    @property
    def straight(self) -> bool:
        """Whether the labels are a cut across `direction`."""
        return self.view in STRAIGHT
