"""From data to the values on a line that a test of modality sees."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.result import Result
from tocluster._core.scaling import standardize
from tocluster._core.seeds import Seed, resolve_seed, sample_rows, stream
from tocluster.clusterability.published import distances
from tocluster.clusterability.published.components import first_axis, sparse_axis
from tocluster.clusterability.published.curve import Curve, CurveFit, principal_curve
from tocluster.clusterability.published.line import Line
from tocluster.clusterability.published.settings import AS_RECORDED, GEOMETRIC, Settings
from tocluster.clusterability.ties import spread_ties
from tocluster.preparation.prepared import Prepared
from tocluster.preparation.record import Preparation
from tocluster.table.dataset import Dataset, DataSummary
from tocluster.table.reading import as_dataset

FEWEST_ROWS = 4

# Past these sizes a random sample of the rows stands in for them all, unless `max_rows` is given.
_MOST_VALUES = 5_000_000
_ROWS_ALWAYS_USED = 2000
_MOST_ROWS_PAIRED = 20_000
_MOST_ROWS_LISTED = 3000  # for distances that cannot be binned as they are computed
_MOST_ROWS_STORED = 6000  # whatever `max_rows` is, where a number is stored for each pair

_ORDER, _TIES, _BLUR, TEST = range(4)
"""Random streams: a test gives the same answer alone as it does among others."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PublishedTest(Result):
    """What the published tests' results share."""

    name: str
    statistic: float
    pvalue: float
    n_rows_used: int
    """Fewer than the data have where a random sample of the rows was tested."""
    scale: bool
    ties: str
    ties_spread: bool
    """Whether there were ties to spread."""
    seed: int
    data: DataSummary
    preparation: Preparation


@dataclass(frozen=True, eq=False)
class View:
    line: Line
    n_rows: int
    ties_spread: bool
    features: tuple[str, ...] = ()
    """Those that a sparse component keeps, or the categories that Gower's distance adds."""
    curve: CurveFit | None = None


@dataclass(eq=False)
class Subject:
    """One data set under test. It prepares the values, and works out each view, only once."""

    values: FloatArray
    settings: Settings
    seed: int
    summary: DataSummary
    dataset: Dataset | None = None
    preparation: Preparation = field(default_factory=Preparation)
    _views: dict[str, View] = field(default_factory=dict)

    @classmethod
    def of(cls, data: object, settings: Settings, rng: Seed) -> "Subject":
        """From what a user passes."""
        seed = resolve_seed(rng)
        if settings.distance == "precomputed":
            matrix, summary = _read_matrix(data)
            return cls(matrix, settings, seed, summary)
        dataset = as_dataset(data, min_rows=FEWEST_ROWS).as_cases()
        table = Prepared(dataset.values, dataset.features, seed, transform=False)
        values = table.numbers
        if not settings.scale and not 1e-100 < np.abs(values).max() < 1e100:
            raise InputError(
                f"The values are too large or too small to square: leave out "
                f"{option('scale', False)}, or change their unit.",
                option="scale",
            )
        return cls(values, settings, seed, dataset.summary, dataset, table.summary)

    @classmethod
    def of_values(cls, values: FloatArray, settings: Settings, seed: int) -> "Subject":
        """From simulated values, which need no checks."""
        columns = tuple(f"x{i + 1}" for i in range(values.shape[1]))
        summary = DataSummary(source="a simulation", n_rows=len(values), columns=columns)
        return cls(values, settings, seed, summary)

    def view(self, name: str) -> View:
        if name not in self._views:
            self._views[name] = _VIEWS[name](self)
        return self._views[name]

    def rng(self, *key: int) -> np.random.Generator:
        return stream(self.seed, *key)

    def most_rows(self, usual: int, *, stores_pairs: bool = False) -> int:
        """`max_rows` overrules the `usual` number of rows, as far as memory allows."""
        most = self.settings.max_rows or usual
        return min(most, _MOST_ROWS_STORED) if stores_pairs else most

    def rows(self, most: int) -> IntArray | slice:
        """All rows, or a random `most` of them."""
        n = len(self.values)
        return slice(None) if n <= most else sample_rows(n, most, self.rng(_ORDER))

    def prepared(self, most: int | None = None) -> tuple[FloatArray, bool]:
        """At most `most` rows with ties spread and features scaled, and whether any tie was."""
        values, spread = self._prepared
        if most is None or len(values) <= most:
            return values, spread
        return values[sample_rows(len(values), most, self.rng(_ORDER, 1))], spread

    @cached_property
    def _prepared(self) -> tuple[FloatArray, bool]:
        most = self.most_rows(max(_ROWS_ALWAYS_USED, _MOST_VALUES // self.values.shape[1]))
        values, spread = self.untied(self.values[self.rows(most)])
        return np.ascontiguousarray(standardize(values) if self.settings.scale else values), spread

    def untied(self, values: FloatArray) -> tuple[FloatArray, bool]:
        """`values` with their ties spread, if that was asked for, and whether there were any."""
        if self.settings.ties == "keep":
            return values, False
        columns = np.array(values.T, order="C")
        columns.sort()
        if not (columns[:, 1:] == columns[:, :-1]).any():
            return values, False
        return spread_ties(values, self.rng(_TIES)), True

    @cached_property
    def curve(self) -> Curve:
        most = self.most_rows(_ROWS_ALWAYS_USED, stores_pairs=True)
        return principal_curve(self.prepared(most)[0])


def _read_matrix(data: object) -> tuple[FloatArray, DataSummary]:
    if isinstance(data, np.ndarray) and data.dtype.kind in "iuf" and data.size:
        # The rules for features, such as leaving out a running number, do not suit distances.
        matrix, source, path = distances.checked_matrix(data.astype(float)), "an array", None
    else:
        dataset = as_dataset(data)
        matrix, source, path = (
            distances.checked_matrix(dataset.values),
            dataset.source,
            dataset.path,
        )
    if len(matrix) < FEWEST_ROWS:
        raise InputError(f"A distance matrix needs at least {FEWEST_ROWS} rows, not {len(matrix)}.")
    return matrix, DataSummary(source=source, path=path, n_rows=len(matrix), columns=())


def _distances(subject: Subject) -> View:
    settings, p = subject.settings, subject.values.shape[1]
    if settings.metric in GEOMETRIC:
        products = 6e10 if settings.metric == "euclidean" else 4e9  # about a second's worth
        most = min(_MOST_ROWS_PAIRED, max(_ROWS_ALWAYS_USED, math.isqrt(int(products / p))))
        values, spread = subject.prepared(subject.most_rows(most))
        return View(distances.geometric_line(values, settings), len(values), spread)
    rows = subject.rows(subject.most_rows(_MOST_ROWS_LISTED, stores_pairs=True))
    values = subject.values[rows]
    blur = subject.rng(_BLUR) if settings.ties == "spread" else None
    if settings.metric not in AS_RECORDED:
        names, codes = _categories(subject)
        values, spread = subject.untied(values)
        line = Line.of(distances.gower_distances(values, codes[rows], blur))
        return View(line, len(values), spread or bool(blur and names), names)
    if settings.metric == "precomputed":
        exact = values[:, rows][np.tri(len(values), k=-1, dtype=bool)]
    else:
        exact = distances.recorded_distances(values, settings)
    blurred = distances.spread_distances(exact, blur) if blur else exact
    return View(Line.of(blurred), len(values), blurred is not exact)


def _categories(subject: Subject) -> tuple[tuple[str, ...], IntArray]:
    """The columns of categories that the user did not leave out, coded from 0; -1 is missing."""
    import pandas as pd

    dataset = subject.dataset
    assert dataset is not None
    names = tuple(
        c.name for c in dataset.descriptors if c.kind in ("binary", "nominal") and not c.excluded
    )
    codes = [pd.factorize(dataset.column(name))[0] for name in names]
    return names, np.array(codes, np.int64).reshape(len(names), len(dataset)).T


def _pca(subject: Subject) -> View:
    values, spread = subject.prepared()
    centred = values - values.mean(axis=0)
    return View(Line.of(centred @ first_axis(centred)), len(values), spread)


def _sparse_pca(subject: Subject) -> View:
    values, spread = subject.prepared()
    centred = values - values.mean(axis=0)
    axis = sparse_axis(centred, subject.settings.penalty)
    kept = np.argsort(-np.abs(axis), kind="stable")[: np.count_nonzero(axis)]
    names = tuple(subject.summary.columns[i] for i in kept)
    return View(Line.of(centred @ axis), len(values), spread, names)


def _on_curve(subject: Subject, places: FloatArray) -> View:
    return View(Line.of(places), len(places), subject.prepared()[1], curve=subject.curve.fit)


def _pooled(subject: Subject) -> View:
    values, spread = subject.prepared()
    return View(Line.of(values), len(values), spread)


_VIEWS: dict[str, Callable[[Subject], View]] = {
    "distances": _distances,
    "pca": _pca,
    "sparse-pca": _sparse_pca,
    "curve": lambda subject: _on_curve(subject, subject.curve.arc_length),
    "curve-coordinate": lambda subject: _on_curve(subject, subject.curve.points[:, 0]),
    "pooled": _pooled,
}
