"""The 31 scenarios of Adolfsson, Ackerman and Brownstein (2017), Table 1.

The paper gives the parameters of six. The others are reconstructed from their names, with
parameters fitted to the table's dip and Hopkins rates.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.result import UNSAVED, Result
from tocluster._core.seeds import Seed, resolve_seed, stream

if TYPE_CHECKING:
    from pandas import DataFrame

Part: TypeAlias = Callable[[np.random.Generator], FloatArray]

_PUBLISHED = (1, 2, 3, 4, 5, 12)


@dataclass(frozen=True)
class Scenario:
    """A population of fixed size: some groups, and perhaps strays (outliers or noise)."""

    row: int
    name: str
    published: bool
    """Whether the paper gives its parameters."""
    groups: tuple[Part, ...] = field(repr=False, metadata=UNSAVED)
    strays: tuple[Part, ...] = field(repr=False, metadata=UNSAVED)

    def draw(self, rng: np.random.Generator) -> tuple[FloatArray, IntArray]:
        """One data set, and each row's group from 0; strays have -1."""
        parts = [part(rng) for part in (*self.groups, *self.strays)]
        labels = [*range(len(self.groups)), *[-1] * len(self.strays)]
        return np.concatenate(parts), np.repeat(labels, [len(part) for part in parts])

    def sample(self, rng: Seed = 0) -> "ScenarioSample":
        """One data set, which can stand wherever an array of its values can."""
        seed = resolve_seed(rng)
        values, labels = self.draw(stream(seed))
        return ScenarioSample(scenario=self, seed=seed, values=values, labels=labels)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ScenarioSample(Result):
    """Rows drawn from a scenario; `labels` holds each one's group from 0, or -1 for a stray."""

    scenario: Scenario
    seed: int
    values: FloatArray
    labels: IntArray

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> FloatArray:
        return np.array(self.values, dtype=dtype, copy=copy)

    def to_frame(self, *, labels: bool = True) -> "DataFrame":
        """The features, and each row's group as text."""
        import pandas as pd

        frame = pd.DataFrame(self.values).rename(columns=lambda i: f"x{int(i) + 1}")
        if labels:
            frame["group"] = [f"group {g + 1}" if g >= 0 else "stray" for g in self.labels]
        return frame


def scenario(row: int | str) -> Scenario:
    """A scenario of Adolfsson, Ackerman and Brownstein (2017), by its row in Table 1 or its name.

    Examples
    --------
    >>> scenario(12).name, scenario("2 parallel lines").sample(rng=1).values.shape
    ('3 close clusters 2D', (200, 2))
    """
    if not isinstance(row, str) or row.strip().isdecimal():
        number = int(row) if isinstance(row, str) else row
        return SCENARIOS[checks.integer("scenario", number, low=1, high=len(SCENARIOS))]
    by_name = {one.name.casefold(): one for one in SCENARIOS.values()}
    if (name := row.strip().casefold()) not in by_name:
        allowed = f"a row from 1 to {len(SCENARIOS)}, or its name"
        checks.refuse("scenario", allowed, row, checks.did_you_mean(row, _GROUPS))
    return by_name[name]


def _normal(n: int, centre: float | tuple[float, float], *, p: int = 2, sd: float = 2) -> Part:
    return lambda rng: rng.normal(centre, sd, (n, p))


def _outlier(low: float, high: float) -> Part:
    return lambda rng: rng.normal(rng.uniform(low, high), 2, (1, 2))


def _noncentral_t(df: int) -> Part:
    return lambda rng: rng.normal(100, 1, (100, 2)) / np.sqrt(rng.chisquare(df, (100, 2)) / df)


def _t(df: int, centre: float) -> Part:
    return lambda rng: rng.standard_t(df, (100, 2)) + centre


def _circle(n: int, radius: float) -> Part:
    def draw(rng: np.random.Generator) -> FloatArray:
        angles = rng.uniform(0, 2 * np.pi, n)
        return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])

    return draw


def _line(x: float, mean: float = 50, sd: float = 25) -> Part:
    return lambda rng: rng.normal((x, mean), (0, sd), (100, 2))


_CORNERS = (30, 40), (70, 40), (50, 80)
_GROUPS: dict[str, list[Part]] = {
    "1 cluster 2D": [_normal(50, 100)],
    "1 cluster 3D": [_normal(50, 100, p=3)],
    "1 cluster 10D": [_normal(50, 2, p=10)],
    "1 cluster 50D": [_normal(100, 2, p=50)],
    "1 cluster 2D with outlier": [_normal(50, 50)],
    "1 large cluster 2D with outlier": [_normal(250, 50)],
    "1 cluster 2D with 3 outliers": [_normal(50, 50)],
    **{f"1 T-dist cluster with df={df}": [_noncentral_t(df)] for df in (5, 10, 15)},
    "2 separated clusters 2D": [_normal(50, 30), _normal(50, 50)],
    "3 close clusters 2D": [_normal(50, c) for c in ((30, 20), (40, 20), (35, 30))],
    "3 noisy clusters 2D": [_normal(50, c) for c in _CORNERS],
    "3 clusters, varied diameters 2D": [
        _normal(50, c, sd=sd) for c, sd in zip(_CORNERS, (1, 3, 5), strict=True)
    ],
    "3 clusters, varied density 2D": list(map(_normal, (100, 66, 33), _CORNERS)),
    "3 separated clusters 2D": [_normal(50, c) for c in _CORNERS],
    "3 separated clusters 3D": [_normal(50, c, p=3) for c in (20, 40, 60)],
    "2 separated clusters 10D": [_normal(50, c, p=10) for c in (10, 20)],
    "4 separated clusters 10D": [_normal(50, c, p=10) for c in (10, 20, 60, 80)],
    "2 close clusters 50D": [_normal(100, c, p=50) for c in (5, 10)],
    "2 partially overlapping 50D": [_normal(100, c, p=50) for c in (3, 6)],
    **{f"2 T-dist cluster with df={df}": [_t(df, 0), _t(df, 10)] for df in (5, 10, 15)},
    "SingleCircle": [_circle(50, 1)],
    "2 concentric circles": [_circle(50, r) for r in (1, 2)],
    "3 concentric circles": [_circle(50, r) for r in (1, 2, 3)],
    "5 concentric circles": [_circle(130, r) for r in (1, 2, 3, 4, 5)],
    "SingleLine": [_line(50)],
    "2 parallel lines": [_line(30), _line(60)],
    "Line+Circle": [_circle(50, 3), _line(5, 0, 2)],
}
_STRAYS = {
    5: [_outlier(60, 65)],
    6: [_outlier(60, 65)],
    7: [_outlier(40, 45), _outlier(60, 65), _outlier(65, 70)],
    13: [_normal(80, 50, sd=20)],
}

SCENARIOS = {
    row: Scenario(row, name, row in _PUBLISHED, tuple(groups), tuple(_STRAYS.get(row, ())))
    for row, (name, groups) in enumerate(_GROUPS.items(), start=1)
}
