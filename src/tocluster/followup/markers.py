"""The features that mark each cluster; where components were clustered, the genes behind them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.scaling import Scaling
from tocluster._core.stacks import some
from tocluster.files.reduction import normalised
from tocluster.models.sampling import sample_keeping_groups
from tocluster.table.dataset import Dataset

MOST_MARKERS = 10
_LEAST_EFFECT = 0.4
_BY_CHANCE = 0.05  # that a feature which is alike in all clusters is among a cluster's markers
_ROWS = 20_000
_LEAST_SPREAD = 0.01  # of the variance over all rows, so that a perfect marker has a finite effect


@dataclass(frozen=True, kw_only=True)
class Marker:
    """One feature in one cluster, against all other rows."""

    name: str
    effect: float
    """Cohen's d."""
    mean: float
    mean_elsewhere: float
    detected: float | None = None
    detected_elsewhere: float | None = None
    """Of a column of a matrix with zeros: the share of rows in which it is not 0."""


@dataclass(frozen=True, kw_only=True)
class Markers:
    """`markers[c]` are those of cluster c, the strongest first."""

    by_cluster: tuple[tuple[Marker, ...], ...]
    n_columns: int
    of_matrix: bool = False
    """Whether they are columns of the matrix behind the components that were clustered."""
    logged: bool = False
    """Whether its counts were scaled to one total for each row, and logged."""

    def __getitem__(self, cluster: int) -> tuple[Marker, ...]:
        return self.by_cluster[cluster]


def markers(dataset: Dataset, labels: IntArray, k: int, rng: np.random.Generator) -> Markers:
    rows = sample_keeping_groups(labels, _ROWS, rng)
    members = indicator(labels[rows], k)
    if dataset.weights is not None:
        members *= dataset.weights[rows] / dataset.weights[rows].mean()
    load = dataset.origin.sheet.matrix
    if load is not None and dataset.components and not dataset.subjects:
        with progress.task("Finding marker genes"):
            if found := load():
                matrix, names = found
                return _of_matrix(matrix[dataset.origin.rows[dataset.kept[rows]]], names, members)
    return _of_features(dataset, some(dataset.values, rows), members)


def _of_features(dataset: Dataset, values: FloatArray, members: FloatArray) -> Markers:
    """A category counts as a feature of its own, with the share in it as its mean."""
    plain = [j for j, one in enumerate(dataset.features) if one.kind not in ("nominal", "binary")]
    names, blocks = [dataset.features[j].name for j in plain], []
    for j in sorted(set(range(values.shape[1])) - set(plain)):
        one, cells = dataset.features[j], values[:, [j]]
        shown = slice(-1 if one.kind == "binary" else 0, None)
        names += [f"{one.name}: {level}" for level in one.levels[shown]]
        blocks.append(np.where(np.isnan(cells), np.nan, cells == one.codes[shown]))
    cells = np.hstack([values[:, plain], *blocks]) if blocks else values
    scaling, gaps = Scaling.of(cells), np.isnan(cells)
    counts, scaled = members @ ~gaps, scaling.apply(cells)
    scaled[gaps] = 0
    moments = [counts, members @ scaled, members @ np.square(scaled, out=scaled)]
    effects, inside, outside = _against_the_rest(np.array(moments))
    figures = {"mean": scaling.undo(inside), "mean_elsewhere": scaling.undo(outside)}
    strongest = _strongest(names, effects, np.abs(effects), figures)
    return Markers(by_cluster=strongest, n_columns=len(dataset.features))


def _of_matrix(matrix: object, names: Sequence[str], members: FloatArray) -> Markers:
    """Only what is higher marks a cluster, as with genes."""
    logged, blocks = normalised(matrix)
    sums = np.zeros((3, len(members), len(names)))
    for rows, block in blocks:
        sums += [members[:, rows] @ x for x in (block, block.power(2), block != 0)]
    sizes = np.broadcast_to(members.sum(axis=1, keepdims=True), sums[0].shape)
    effects, inside, outside = _against_the_rest(np.array([sizes, *sums[:2]]))
    figures = {"mean": inside, "mean_elsewhere": outside}
    if sums[2].sum() < 0.9 * sizes.sum():
        others = (sums[2].sum(axis=0) - sums[2]) / (sizes.sum(axis=0) - sizes)
        figures |= {"detected": sums[2] / np.maximum(sizes, 1e-12), "detected_elsewhere": others}
    strongest = _strongest(names, effects, effects, figures)
    return Markers(by_cluster=strongest, n_columns=len(names), of_matrix=True, logged=logged)


def _against_the_rest(moments: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """From each cluster's counts, sums and squares, to its effects, its means and the others'.

    Among thousands of columns some differ by chance, and those get an effect of 0.
    """
    from scipy.special import ndtri

    total = moments.sum(axis=1, keepdims=True)
    (n, mean, variance), (others, other_mean, other_variance), (_, _, whole) = (
        (size, sums / size, (squares / size - (sums / size) ** 2).clip(0))
        for counts, sums, squares in (moments, total - moments, total)
        for size in [np.maximum(counts, 1e-12)]
    )
    spread = np.sqrt(np.maximum((variance + other_variance) / 2, _LEAST_SPREAD * whole) + 1e-300)
    error = np.sqrt(np.maximum(variance, other_variance) / n + other_variance / others)
    clear = np.abs(mean - other_mean) > -ndtri(_BY_CHANCE / 2 / moments.shape[2]) * error
    clear &= (whole > 1e-12 * (other_mean**2 + 1e-100)) & (np.minimum(n, others) > 1e-6)
    return np.where(clear, (mean - other_mean) / spread, 0), mean, other_mean


def _strongest(
    names: Sequence[str], effects: FloatArray, merits: FloatArray, figures: dict[str, FloatArray]
) -> tuple[tuple[Marker, ...], ...]:
    return tuple(
        tuple(
            Marker(
                name=str(names[j]),
                effect=float(effects[c, j]),
                **{name: float(each[c, j]) for name, each in figures.items()},
            )
            for j in np.argsort(-own, kind="stable")[:MOST_MARKERS].tolist()
            if own[j] >= _LEAST_EFFECT
        )
        for c, own in enumerate(merits)
    )
