"""Another cohort, read and adjusted so that it can be compared with a model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray, indicator
from tocluster._core.errors import InputError
from tocluster._core.prose import count, naming
from tocluster._core.scaling import Scaling
from tocluster.pipeline.model import Model
from tocluster.preparation.adjustment import adjusted, read_with_covariates
from tocluster.preparation.encoding import Encoding, indicators
from tocluster.preparation.skew import Logarithm, transformed
from tocluster.table.dataset import Dataset
from tocluster.table.reading import as_dataset, read_beside, read_like
from tocluster.table.variables import is_constant

_DRAWN_CELLS, _FEWEST_DRAWN, _MOST_DRAWN = 2_000_000, 2_000, 20_000
_UNSEEN = 0.1  # of the rows in a category that the model's adjustment does not know
_ALIGNMENTS = 10


@dataclass(frozen=True, eq=False)
class Space:
    """The features in SDs of the rows that a model was fitted to, and its clusters there."""

    logarithms: tuple[Logarithm, ...]
    encoding: Encoding
    centres: FloatArray
    noise: FloatArray
    """For each centre, its sampling variance as a multiple of its rows' variance."""

    @classmethod
    def of(cls, model: Model, rng: np.random.Generator) -> "Space":
        assert model.outline is not None
        n = int(np.clip(_DRAWN_CELLS // len(model.features), _FEWEST_DRAWN, _MOST_DRAWN))
        (values, labels), logarithms = model.draw(n, rng), model.outline.logarithms
        cells, members = transformed(values, logarithms), indicator(labels, model.k)
        encoding = Encoding(indicators(cells, model.features), Scaling.of(cells))
        drawn = np.maximum(members.sum(axis=1), 1)
        centres = members @ encoding.apply(cells) / drawn[:, None]
        return cls(logarithms, encoding, centres, 1 / drawn + 1 / np.maximum(model.sizes, 1))

    def apply(self, values: FloatArray) -> FloatArray:
        return self.encoding.apply(transformed(values, self.logarithms))


def cohort_for(model: Model, data: Any, space: Space, **options: Any) -> tuple[Dataset, Dataset]:
    """The cohort with the model's features; and the same less those that do not vary in it."""
    read = as_dataset(read_beside(data, model.features, **options)).as_cases()
    if model.adjustment is None:
        cohort = read_like(read, model.features)
    else:
        cohort, given = read_with_covariates(read, model.features, model.adjustment)
    # What reading made of the columns gives way to what the model needs.
    cohort = replace(cohort, notes=cohort.cautions)
    empty = np.asarray(np.isnan(cohort.values).all(axis=1))
    note = f"Left out {count(int(empty.sum()), 'row')} with none of the model's features."
    cohort = as_dataset(cohort.keeping(~empty, "too few values", note))
    flat = [
        x for x, cells in zip(cohort.columns, cohort.values.T, strict=True) if is_constant(cells)
    ]
    if len(flat) == len(cohort.columns):
        raise InputError(f"None of the model's features varies in {cohort.source}.")
    if model.adjustment is not None:
        cohort = _adjusted(model, cohort, given[~empty], flat, space)
    if not flat:
        return cohort, cohort
    note = f"The fresh analysis leaves out what does not vary in this cohort: {naming(flat)}."
    usable = cohort.without(flat, role="unused")
    return cohort, replace(usable, notes=(*cohort.notes, note), cautions=(*cohort.cautions, note))


def _adjusted(
    model: Model, cohort: Dataset, given: FloatArray, flat: list[str], space: Space
) -> Dataset:
    """By the model's own adjustment, unless the cohort comes from sites that it does not know."""
    assert model.adjustment is not None
    names = [column.name for column in model.adjustment.columns]
    own = np.column_stack([cohort.variable(name)[1] for name in names])
    unseen = (np.isnan(given) & ~np.isnan(own)).mean(axis=0) > _UNSEEN
    if not unseen.any():
        note = f"The features were adjusted for {naming(names)}, by the model's coefficients."
        values = model.adjustment.apply(cohort.values, given)
        return replace(cohort, values=values, notes=(*cohort.notes, note))
    varied = [name for name, cells in zip(names, own.T, strict=True) if not is_constant(cells)]
    values = cohort.values.copy()
    varying = np.isin(cohort.columns, flat, invert=True)
    values[:, varying] = adjusted(cohort.without(flat, role="unused"), varied)[0].values
    new = [name for name, is_new in zip(names, unseen, strict=True) if is_new]
    note = (
        f"The model does not know this cohort's categories of {naming(new)}. So the cohort was "
        "adjusted afresh, and its measurements were moved as a whole to the model's level."
    )
    kept = tuple(x for x in cohort.cautions if not x.startswith(tuple(map(repr, new))))
    notes = (*(x for x in cohort.notes if x in kept or x not in cohort.cautions), note)
    return replace(cohort, values=_aligned(model, values, space), notes=notes, cautions=kept)


def _aligned(model: Model, values: FloatArray, space: Space) -> FloatArray:
    """Moved until each cluster lies on the model's, so that other shares are no offset."""
    assert space.encoding.scaling is not None
    p, shares = values.shape[1], np.tile(model.shares, (len(values), 1))
    measured = np.array([feature.kind == "continuous" for feature in model.features])
    cells, scaled = transformed(values, space.logarithms), space.apply(values)[:, :p]
    for _ in range(_ALIGNMENTS):
        gaps = scaled - shares @ space.centres[:, :p]
        offset = np.nansum(gaps, axis=0) / np.maximum((~np.isnan(gaps)).sum(axis=0), 1)
        values = cells - offset * measured * space.encoding.scaling.spread
        for one in space.logarithms:
            values[:, one.feature] = one.undo(values[:, one.feature])
        shares = model.place(values)[1]
    return values
