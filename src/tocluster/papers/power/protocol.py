"""What the paper's studies share: their populations, their pipelines and their sizes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.seeds import resolve_seed, stream
from tocluster.pipeline.pipeline import Pipeline
from tocluster.planning.power import PowerResult
from tocluster.simulation.population import Population

T = TypeVar("T")
Row: TypeAlias = dict[str, Any]

THRESHOLD = 0.5
FEATURES = 15
SHARES = {
    "10/90": (0.1, 0.9),
    "50/50": (0.5, 0.5),
    "33/34/33": (0.33, 0.34, 0.33),
    "25/25/25/25": (0.25, 0.25, 0.25, 0.25),
}


@dataclass(frozen=True, kw_only=True)
class Effort:
    """How to run a study."""

    full: bool
    """At the paper's size, or at a quick one."""
    n_sims: int | None
    seed: int
    n_jobs: int

    def sims(self, *, quick: int, full: int) -> int:
        """Data sets for each cell."""
        return self.n_sims or (full if self.full else quick)

    def each(self, label: str, cells: Sequence[T]) -> Iterator[tuple[T, int]]:
        """Each cell with a seed of its own, under one progress bar."""
        with progress.task(label, len(cells)) as advance:
            for index, cell in enumerate(cells):
                yield cell, resolve_seed(stream(self.seed, index))
                advance(1)


def pipeline(cluster: str, k: int | range, **steps: Any) -> Pipeline:
    """No scaling, and groups are found where the silhouette reaches 0.5."""
    return Pipeline(scale=False, cluster=cluster, k=k, rule="silhouette", **steps)


def planar(weights: Sequence[float], delta: float) -> Population:
    """Two uncorrelated features; four groups form a rhombus, and sizes need not sum to n."""
    return Population(
        weights=weights,
        delta=delta,
        n_features=2,
        direction="alternating",
        layout="planar",
        sizes="rounded",
    )


def recipe(factors: int, rng: np.random.Generator) -> FloatArray:
    """Correlations as the paper describes them: ±0.4 to 0.9 within a factor, up to ±0.3 between.

    With no factors all are of the weak kind. The result is almost never a correlation matrix.
    """
    shape = FEATURES, FEATURES
    drawn = rng.uniform(-0.3, 0.3, shape)
    if factors:
        factor = np.arange(FEATURES) * factors // FEATURES
        strong = rng.uniform(0.4, 0.9, shape) * rng.choice([-1, 1], shape)
        drawn = np.where(factor[:, None] == factor, strong, drawn)
    upper = np.triu(drawn, 1)
    return upper + upper.T + np.eye(FEATURES)


def repaired(matrix: FloatArray) -> FloatArray:
    """The paper's repair: add ten times the most negative eigenvalue's size to the diagonal.

    Rescaling to unit variances then shrinks every correlation by the same factor.
    """
    ridge = 10 * max(-np.linalg.eigvalsh(matrix)[0], 0)
    shrunk: FloatArray = (matrix + ridge * np.eye(len(matrix))) / (1 + ridge)
    return shrunk


def tidy(found: Mapping[str, Any], *names: str) -> Row:
    """Outcomes, by default all, each with the ends of its interval in columns of their own."""
    row = {}
    for name in names or [name for name in found if f"{name}_interval" in found]:
        row[name] = found[name]
        row[f"{name}_low"], row[f"{name}_high"] = found[f"{name}_interval"]
    return row


def estimates(result: PowerResult, *names: str) -> Row:
    return tidy(vars(result), *names)


def where(rows: Sequence[Row], **values: object) -> list[Row]:
    """The rows that have these values."""
    return [row for row in rows if all(row[name] == value for name, value in values.items())]


def column(rows: Sequence[Row], name: str) -> FloatArray:
    return np.array([row[name] for row in rows], dtype=np.float64)


def levels(rows: Sequence[Row], name: str) -> list[Any]:
    """The values that a column takes, in the order in which they appear."""
    return list(dict.fromkeys(row[name] for row in rows))
