"""The options that choose and tune the published tests."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from cyclopts import Parameter

from tocluster.clusterability.published.battery import NAMES

_Switch = Annotated[bool, Parameter(negative=())]


@Parameter(name="*", group="The published tests")
@dataclass(frozen=True, kw_only=True)
class PublishedOptions:
    all: _Switch = False
    """Run all nine tests of the paper, not just the four that it recommends."""
    test: Annotated[
        str | None, Parameter(help=f"Run these, with commas between them: {', '.join(NAMES)}.")
    ] = None
    scale: bool = True
    """Standardise each feature first. The paper did not."""
    ties: str = "spread"
    """spread tied values over their rounding interval, or keep them as the paper did."""
    distance: str = "euclidean"
    """Any of scipy's, such as cityblock or jaccard; gower, for numbers mixed with categories; or
    precomputed, if the file is a distance matrix."""
    modes: int = 1
    """Silverman's test is for more than this many modes."""
    resamples: int = 999
    """For p-values that are resampled."""
    simulate: _Switch = False
    """Simulate the dip's p-values instead of reading them from the table."""
    penalty: float | None = None
    """Of the sparse component; a higher one keeps fewer features."""
    exponent: float | None = None
    """Of the distances in the Hopkins test; the number of features by default, 1 in the paper."""
    max_rows: int | None = None
    """Test a random sample of this many rows; by default 20,000 for distances."""

    @property
    def precomputed(self) -> bool:
        """Whether the file is a distance matrix, which only the tests on distances can use."""
        return self.distance == "precomputed"

    def keywords(self) -> dict[str, Any]:
        """What was typed, as keywords of `published_tests`."""
        keywords = asdict(self)
        asked = ["all" if keywords.pop("all") else None, keywords.pop("test")]
        names = [name for name in asked if name is not None]
        return keywords | {"tests": ",".join(names) if names else None}
