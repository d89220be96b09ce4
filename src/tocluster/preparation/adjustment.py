"""Take the effects of age, sex, site or batch out of the features, each in the way of its kind.

Every feature keeps its kind and its unit, and is given as it would be at the average covariates.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.errors import InputError, option
from tocluster._core.prose import count, naming, quoted
from tocluster._core.scaling import Scaling
from tocluster._core.seeds import sample_rows, stream
from tocluster.files.options import Listed
from tocluster.preparation.covariates import Covariate
from tocluster.preparation.effects import Effects
from tocluster.preparation.encoding import Encoding, indicators
from tocluster.preparation.recoding import Recoding
from tocluster.preparation.skew import Logarithm, logarithms, transformed
from tocluster.table.aside import named, set_aside, with_groups
from tocluster.table.dataset import Dataset
from tocluster.table.reading import as_dataset, read_like
from tocluster.table.schema import Column, are_whole
from tocluster.table.variables import is_constant

_FITTED_ROWS = 10_000
_ROWS_A_COLUMN = 3  # of the design; with fewer, residuals are mostly zeros and mirror images
_PILED = 0.05  # of the rows on a measurement's lowest or highest value
_TIED = 0.2  # of the rows on the value of another
_PLACES = 3  # principal components, by which a row's other features inform a recoding
_REFITS = 2  # with draws for the missing covariates
_NOTHING_LEFT = 1e-6  # of a feature's variance


@dataclass(frozen=True, eq=False)
class Adjustment:
    """What `adjusted` did, kept for other rows."""

    covariates: tuple[Covariate, ...]
    logarithms: tuple[Logarithm, ...]
    """Effects multiply a skewed feature, a count, or the distance from a floor that holds rows."""
    steps: FloatArray
    """Of a feature with ties, the step in which it was recorded, and is again; otherwise 0."""
    limits: FloatArray
    """(2, features): a floor and a ceiling, or infinity."""
    pinned: BoolArray
    """Whether the rows on those limits stay there."""
    encoding: Encoding
    effects: Effects
    places: FloatArray
    """(numbers, axes): the principal axes of the adjusted rows."""
    recodings: tuple[Recoding, ...] = ()

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(covariate.column for covariate in self.covariates)

    def apply(self, values: FloatArray, given: FloatArray) -> FloatArray:
        """The features, adjusted for the covariates that are `given` for each row."""
        chance, p = _Chance(values, given), values.shape[1]
        cells = _cells(values, self.steps, self.logarithms, chance)
        scaled = self.encoding.apply(cells)
        design = _design(self.covariates, _completed(self, scaled, given, chance))
        assert self.encoding.scaling is not None
        shifts = design @ self.effects.slopes
        cells = cells - shifts[:, :p] * self.encoding.scaling.spread
        for one in self.logarithms:
            cells[:, one.feature] = one.undo(cells[:, one.feature])
        unit = np.where(self.steps > 0, self.steps, 1)
        cells = np.where(self.steps > 0, np.floor(cells / unit + 0.5) * unit, cells)
        cells = cells.clip(*self.limits)
        at_a_limit = (values <= self.limits[0]) | (values >= self.limits[1])
        cells = np.where(at_a_limit & self.pinned, values, cells)
        rest = _Rest(np.nan_to_num(scaled - shifts), self)
        for recoding in self.recodings:
            j = recoding.feature
            cells[:, j] = recoding.apply(values[:, j], rest.without(j), design, chance(j, 1))
        return cells


def cases_adjusted(data: object, adjust: Listed | None) -> Dataset:
    """Whatever `read` takes or returns, as cases that are adjusted for the columns named."""
    dataset = as_dataset(data)
    names = named(dataset, adjust, "adjust")
    return adjusted(set_aside(dataset, {"adjust": ("covariate", names)}).as_cases(), names)[0]


def adjusted(dataset: Dataset, names: Sequence[str]) -> tuple[Dataset, Adjustment | None]:
    """The data with these covariates, which are no features, taken out."""
    if not names:
        return dataset, None
    columns, each = zip(*(with_groups(dataset, x, "adjust") for x in names), strict=True)
    given = np.column_stack(each)
    for column, values in zip(columns, each, strict=True):
        if is_constant(values):
            raise InputError(
                f"{quoted(column.name)} does not vary, so there is nothing to adjust for.",
                option="adjust",
            )
    with progress.task("Adjusting"):
        adjustment = fit_adjustment(dataset.values, dataset.features, given, columns)
        values = adjustment.apply(dataset.values, given)
    before, after = (Scaling.of(x).spread for x in (dataset.values, values))
    flat = (np.fmin.reduce(values) == np.fmax.reduce(values)) | (
        after < _NOTHING_LEFT**0.5 * before
    )
    # An answer that only a row or two give may vanish, which costs nothing.
    if len(lost := np.flatnonzero(flat & [not x.categorical for x in dataset.features])):
        raise InputError(
            f"Nothing is left of {naming([dataset.columns[j] for j in lost])} once adjusted for "
            f"{naming(names)}. Leave it out with {option('exclude')}.",
            option="adjust",
        )
    notes = [f"The features were adjusted for {naming(names)} before anything else."]
    if lacking := int(np.isnan(given).any(axis=1).sum()):
        notes.append(
            f"A covariate is missing in {count(lacking, 'row')}. It was drawn from the values that "
            "suit the row's features."
        )
    return replace(dataset, values=values, notes=(*dataset.notes, *notes)), adjustment


def read_adjusted(
    data: Any, features: Sequence[Column], adjustment: Adjustment | None, **options: Any
) -> Dataset:
    """New rows with a model's features, adjusted as its own rows were."""
    if adjustment is None:
        return read_like(data, features, **options)
    dataset, given = read_with_covariates(data, features, adjustment, **options)
    return replace(dataset, values=adjustment.apply(dataset.values, given))


def read_with_covariates(
    data: Any, features: Sequence[Column], adjustment: Adjustment, **options: Any
) -> tuple[Dataset, FloatArray]:
    """New rows as they were recorded, and their covariates as the `adjustment` codes them."""
    both, p = read_like(data, (*features, *adjustment.columns), **options), len(features)
    dataset = replace(
        both,
        values=both.values[:, :p].copy(),
        features=tuple(features),
        left_out=(*both.left_out, *adjustment.columns),
    )
    return dataset, both.values[:, p:]


def fit_adjustment(
    values: FloatArray, features: Sequence[Column], given: FloatArray, columns: Sequence[Column]
) -> Adjustment:
    covariates = tuple(map(Covariate.of, columns, given.T))
    chance, rng = _Chance(values, given), stream(0)
    # In an order that only the values decide, so that a shuffled table is adjusted alike.
    rows = chance(0, 4).argsort()[sample_rows(len(values), _FITTED_ROWS, rng)]
    values, given = values[rows], given[rows]
    chance, design = _Chance(values, given), _design(covariates, given)
    if (design.shape[1] + 1) * _ROWS_A_COLUMN > len(values):
        raise InputError(
            f"{count(len(values), 'row')} are too few to adjust for "
            f"{naming([column.name for column in columns])}, which would take "
            f"{design.shape[1]:,} coefficients for each feature. Use fewer, or merge categories.",
            option="adjust",
        )
    sites = given[:, [column.categorical for column in columns]]
    steps, limits, logs = _scales(values, features, design, _steps(values, sites))
    pinned = np.array([feature.kind != "count" for feature in features])
    cells = _cells(values, steps, logs, chance)
    encoding = Encoding(indicators(np.nan_to_num(values), features), Scaling.of(cells))
    scaled, whole = encoding.apply(cells), ~np.isnan(given).any(axis=1)
    first = whole if whole.sum() >= (design.shape[1] + 1) * _ROWS_A_COLUMN else slice(None)
    effects = Effects.of(scaled[first], design[first], rng)
    found = Adjustment(covariates, logs, steps, limits, pinned, encoding, effects, effects.axes)
    for _ in range(0 if whole.all() else _REFITS):
        design = _design(covariates, _completed(found, scaled, given, chance))
        found = replace(found, effects=Effects.of(scaled, design, rng))
    items = [j for j, feature in enumerate(features) if feature.categorical]
    if not items:
        return found
    residuals = np.nan_to_num(scaled - design @ found.effects.slopes)
    places = principal_axes(residuals - residuals.mean(axis=0), min(_PLACES, len(features)))[1]
    found = replace(found, places=places)
    rest = _Rest(residuals, found)
    recodings = tuple(
        Recoding.of(j, values[:, j], features[j].kind != "nominal", rest.without(j), design)
        for j in items
    )
    return replace(found, recodings=recodings)


class _Chance:
    """Uniform numbers that a row's own values decide, so that it is always adjusted alike."""

    def __init__(self, values: FloatArray, given: FloatArray) -> None:
        import pandas as pd

        cells = np.nan_to_num(np.hstack([values, given]), nan=np.pi).astype(np.float64) + 0.0
        mixers = pd.util.hash_array(np.arange(cells.shape[1])) | np.uint64(1)
        mixed = pd.util.hash_array(cells.ravel()).reshape(cells.shape)
        keys = pd.Series((mixed * mixers).sum(axis=1))
        # Equal rows must not all change together.
        self.keys = keys.to_numpy() + keys.groupby(keys).cumcount().to_numpy(np.uint64)

    def __call__(self, column: int, use: int) -> FloatArray:
        from pandas.util import hash_array

        salt = hash_array(np.array([8 * column + use + 1]))
        return np.asarray(hash_array(self.keys ^ salt) / 2.0**64)


class _Rest:
    """Where a row lies by all of its features but one, and in which of any clear groups.

    By its place alone, each group's answers would be recoded as if a trait ran through it.
    """

    def __init__(self, residuals: FloatArray, adjustment: Adjustment) -> None:
        self.axes = np.hstack([adjustment.places, adjustment.effects.axes])
        self.residuals, self.scores = residuals, residuals @ self.axes
        self.groups, self.width = adjustment.effects.mixture, adjustment.places.shape[1]
        more = [(one.feature, one.numbers.shape[1] - 1) for one in adjustment.encoding.categories]
        extra = [feature for feature, width in more for _ in range(width)]
        self.owners: IntArray = np.array([*range(len(self.axes) - len(extra)), *extra])

    def without(self, feature: int) -> FloatArray:
        own = self.owners == feature
        scores = self.scores - self.residuals[:, own] @ self.axes[own]
        places, for_groups = np.hsplit(scores, [self.width])
        return np.hstack([places, self.groups.memberships(for_groups)[:, 1:]])


def _design(covariates: Sequence[Covariate], given: FloatArray) -> FloatArray:
    return np.hstack([one.design(x) for one, x in zip(covariates, given.T, strict=True)])


def _cells(
    values: FloatArray, steps: FloatArray, logs: tuple[Logarithm, ...], chance: _Chance
) -> FloatArray:
    """On the scale where effects add. Ties are spread, or each would be a group of its own."""
    cells = values.copy()
    for j in np.flatnonzero(steps).tolist():
        cells[:, j] += steps[j] * (chance(j, 0) - 0.5)
    return transformed(cells, logs)


def _steps(values: FloatArray, sites: FloatArray) -> FloatArray:
    """Of each feature with many ties, the usual least gap between its values within a site.

    Whole numbers less a small effect are a comb of narrow groups.
    """
    strata = np.unique(np.nan_to_num(sites, nan=-np.pi), axis=0, return_inverse=True)[1].ravel()
    blocks = (np.sort(values[strata == one], axis=0) for one in range(strata.max() + 1))
    gaps = np.vstack([np.diff(block, axis=0) for block in blocks])
    steps, tied = np.zeros(values.shape[1]), (gaps == 0).sum(axis=0)
    for j in np.flatnonzero((tied > _TIED * (gaps >= 0).sum(axis=0)) & (gaps > 0).any(axis=0)):
        steps[j] = float(f"{np.quantile(gaps[gaps[:, j] > 0, j], 0.1, method='lower'):.9g}")
    return steps


def _scales(
    values: FloatArray, features: Sequence[Column], design: FloatArray, steps: FloatArray
) -> tuple[FloatArray, FloatArray, tuple[Logarithm, ...]]:
    """Each feature's step, limits and logarithm."""
    p = len(features)
    limits = np.repeat([[-np.inf], [np.inf]], p, axis=1)
    skewed = logarithms(values, lambda j: not features[j].categorical)
    logs = {x.feature: x for x in skewed if _fits_better(x, values[:, x.feature], design)}
    ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    piles = np.array([np.count_nonzero(values == end, axis=0) for end in ends])
    piled = (piles > np.maximum(_PILED * len(values), 4)) & (ends[0] < ends[1])
    for j, feature in enumerate(features):
        if feature.categorical:
            steps[j] = (
                0 if feature.kind == "nominal" else np.diff(feature.codes).min(initial=np.inf)
            )
        elif feature.kind == "count" and are_whole(values[:, j]):
            steps[j], limits[0, j] = 1, ends[0, j]
            logs[j] = Logarithm(j, 1.0, ends[0, j] - 0.5, 1.0)
        elif piled[:, j].any():
            limits[piled[:, j], j] = ends[piled[:, j], j]
            end = int(piles[:, j].argmax())
            distances = np.abs(values[:, j] - ends[end, j])
            reach = float(np.median(distances[distances > 0])) / 4
            logs[j] = Logarithm(j, 1.0 - 2 * end, (1 - 2 * end) * ends[end, j], reach)
    return np.where(np.isfinite(steps), steps, 0), limits, tuple(logs[j] for j in sorted(logs))


def _fits_better(logarithm: Logarithm, values: FloatArray, design: FloatArray) -> bool:
    """By the likelihood (Box and Cox 1964): shifted sites alone can make a feature look skewed."""
    seen = ~np.isnan(values)
    values, design = values[seen], np.column_stack([np.ones(seen.sum()), design[seen]])
    both = np.column_stack([values, logarithm.apply(values)]) / logarithm.reach
    raw, logged = (both - design @ np.linalg.lstsq(design, both)[0]).std(axis=0)
    above = (logarithm.side * values - logarithm.floor).clip(0) / logarithm.reach
    return bool(logged * np.exp(np.log1p(above).mean()) < raw)


def _completed(
    adjustment: Adjustment, scaled: FloatArray, given: FloatArray, chance: _Chance
) -> FloatArray:
    """With a draw for each missing covariate, given the row's features.

    Left as they are, the rows of unknown site would be clusters of their own.
    """
    absent, given = np.isnan(given), given.copy()
    for sweep in range(min(int(absent.sum(axis=1).max(initial=0)), 2)):
        for c in np.flatnonzero(absent.any(axis=0)).tolist():
            covariate, rows = adjustment.covariates[c], absent[:, c]
            theirs, trial, fits = scaled[rows], given[rows], []
            for candidate in covariate.candidates:
                trial[:, c] = candidate
                design = _design(adjustment.covariates, trial)
                fits.append(adjustment.effects.log_density(theirs, design))
            odds = (covariate.shares[:, None] * np.exp(fits - np.max(fits, axis=0))).cumsum(axis=0)
            picked = (odds[:-1] < chance(c, 2 + sweep)[rows] * odds[-1]).sum(axis=0)
            given[rows, c] = covariate.candidates[picked]
    return given
