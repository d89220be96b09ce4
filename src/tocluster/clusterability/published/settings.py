"""The options of the published tests, checked once."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from tocluster._core import checks
from tocluster._core.errors import InputError, option

VIEWS = ("distances", "pca", "sparse-pca", "curve", "curve-coordinate", "pooled")

GEOMETRIC = (
    "euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "seuclidean", "mahalanobis",
    "cosine", "correlation",
)  # fmt: skip
"""Distances between points in space, whose features are prepared as for any other view."""
BINARY = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
AS_RECORDED = ("braycurtis", "canberra", "jensenshannon", "hamming", *BINARY, "precomputed")
"""Distances to which zeros or equal values mean something, so the features are left as they are."""
DISTANCES = (*GEOMETRIC, "gower", *AS_RECORDED)
_R_NAMES = {
    "manhattan": "cityblock",
    "maximum": "chebyshev",
    "binary": "jaccard",
    "sqeuc": "sqeuclidean",
}
_PURPOSES = {
    "distance": ("distances", "the tests on distances"),
    "modes": ("silverman", "Silverman's test: the dip tests for one mode"),
    "simulate": ("dip", "the dip test"),
    "penalty": ("sparse-pca", "the tests on the first sparse component"),
    "exponent": ("hopkins", "the Hopkins test"),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """See `modality_test` and `hopkins` for what each means."""

    scale: bool = True
    ties: str = "spread"
    distance: str = "euclidean"
    modes: int = 1
    resamples: int = 999
    simulate: bool = False
    penalty: float | None = None
    exponent: float | None = None
    max_rows: int | None = None

    def __post_init__(self) -> None:
        checked = {
            "scale": checks.flag("scale", self.scale),
            "ties": checks.choice("ties", self.ties, ("spread", "keep")),
            "distance": _checked_distance(self.distance),
            "modes": checks.integer("modes", self.modes, low=1, high=50),
            "resamples": checks.integer("resamples", self.resamples, low=19, high=10_000_000),
            "simulate": checks.flag("simulate", self.simulate),
        }
        if self.penalty is not None:
            checked["penalty"] = checks.number("penalty", self.penalty, low=0)
        if self.exponent is not None:
            checked["exponent"] = checks.number("exponent", self.exponent, low=0, ends=False)
        if self.max_rows is not None:
            checked["max_rows"] = checks.integer("max_rows", self.max_rows, low=10)
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def check_suits(self, names: Collection[str]) -> None:
        """Refuse an option that none of the tests called `names` would heed."""
        for keyword, (part, purpose) in _PURPOSES.items():
            value = getattr(self, keyword)
            if value != getattr(Settings, keyword) and not any(part in name for name in names):
                raise InputError(f"{option(keyword, value)} is only for {purpose}.", option=keyword)
        resampled = self.simulate or any("silverman" in name for name in names)
        if self.resamples != Settings.resamples and not (resampled or "hopkins" in names):
            raise InputError(
                f"The dip's p-value comes from a table; {option('resamples')} needs "
                f"{option('simulate', True)}.",
                option="resamples",
            )
        if self.distance == "precomputed" and not all("distances" in name for name in names):
            raise InputError(
                "A distance matrix has no features, so only the tests on distances can use it.",
                option="distance",
            )

    @property
    def metric(self) -> str:
        """The distance's name without its power."""
        return self.distance.partition("(")[0]

    @property
    def power(self) -> float:
        """Of a Minkowski distance."""
        return float(self.distance.partition("(")[2].rstrip(")") or 2)


def _checked_distance(distance: object) -> str:
    if isinstance(distance, str):
        if re.fullmatch(r"minkowski\([1-9]\d?(\.\d+)?\)", distance):
            return distance
        if distance.startswith("minkowski("):
            checks.refuse("distance", "minkowski(p) with p from 1 to 99", distance)
        distance = _R_NAMES.get(distance, distance)
    return checks.choice("distance", distance, DISTANCES)
