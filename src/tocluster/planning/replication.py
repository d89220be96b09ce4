"""The population that a fitted model describes, from which to plan a replication."""

from dataclasses import replace
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.files import StrPath
from tocluster._core.seeds import stream
from tocluster.models.mixture import Mixture
from tocluster.pipeline.model import Model, check_model
from tocluster.preparation.skew import transformed
from tocluster.simulation import inputs, margins, sampling_error
from tocluster.simulation.estimates import estimate
from tocluster.simulation.measurement import MOST_DISPERSION
from tocluster.simulation.model import MOST_UNCERTAINTY
from tocluster.simulation.population import Population
from tocluster.table.schema import Column

ORIGIN = "Taken from a model"
_VALUES = 4_000_000
_OPEN = ("weights", "delta", "missing", "sizes", "uncertainty")


def population_from_model(model: Model | StrPath, **options: Any) -> Population:
    """A population with a model's clusters: their shares, means, spread and answers.

    Their separation is corrected for the sampling error of the rows that the model was fitted to,
    and power is averaged over what is left of it.

    Parameters
    ----------
    model
        The `model` of a result, or the file in which one was saved.
    **options
        Of `Population`: `weights`, `missing`, `sizes`, `uncertainty`, and `delta`, which stretches
        the model's differences.

    Examples
    --------
    >>> import tocluster as tc
    >>> population_from_model(tc.analyze("example:faithful", resamples=0).model).k
    2
    """
    model = _checked(model)
    options = {name: value for name, value in options.items() if value is not None}
    supplied = {name: value for name, value in options.items() if name not in _OPEN}
    inputs.unused("with a model, which supplies it", **supplied)
    values, groups = _drawn(model)
    sizes, delta = np.array(model.sizes), options.pop("delta", None)
    shares = {"weights": np.bincount(groups) / len(groups), "shares_from": int(sizes.sum())}
    notes = [
        f"{ORIGIN} that was fitted to {model.n_rows:,} rows.",
        "Clusters look clearer in the sample in which they were found than in the next one, so "
        "this plan errs on the hopeful side.",
    ]
    described = _described(values, groups, model.features)
    population = Population(**described | ({} if "weights" in options else shares) | options)
    if delta is not None:
        return population.with_delta(delta).replace(notes=notes)
    found = estimate(values, model.features, groups)
    factor, error = sampling_error.of_means(
        replace(found, sizes=sizes, freedom=max(int(sizes.sum()) - model.k, 3))
    )
    if error >= MOST_UNCERTAINTY:
        raise InputError(
            "The model rests on too few rows to plan from. Say what separation you expect with "
            f"{option('delta')}.",
            option="delta",
        )
    uncertainty = options.get("uncertainty", error)
    stretched = population.with_delta(factor * population.delta)
    return stretched.replace(uncertainty=uncertainty, notes=notes)


def _checked(model: object) -> Model:
    model = check_model(model)
    if model.standing in ("none", "segments"):
        raise InputError(
            "The analysis behind this model found no groups, so there are none to find again.",
            option="model",
        )
    return model


def _drawn(model: Model) -> tuple[FloatArray, IntArray]:
    """Many rows, less any skew that the analysis took out and the next one will take out too."""
    assert model.placing is not None
    rows = int(np.clip(_VALUES // len(model.features), 5_000, 100_000))
    fitted, placing = model.placing.assigner, model.placing
    if isinstance(fitted, Mixture) and placing.encoding.scaling is None and fitted.k == model.k:
        # Its classes overlap, which the rows that were assigned to them do not.
        values, groups = fitted.reordered(model.order).draw(rows, stream(0))
        if values.shape[1] == len(model.features):
            return values, groups
    values, groups = model.draw(rows, stream(0))
    return transformed(values, placing.logarithms), groups


def _described(
    values: FloatArray, groups: IntArray, features: tuple[Column, ...]
) -> dict[str, Any]:
    """Keywords of `Population`: the measures, then the items, then the counts."""
    by_group = [values[groups == group] for group in range(groups.max() + 1)]
    whole = ((values == np.round(values)) & (values >= 0)).all(axis=0)
    small = np.max([rows.mean(axis=0) for rows in by_group], axis=0) <= margins.MOST_RATE
    items = [j for j, one in enumerate(features) if one.categorical]
    counts = [j for j, one in enumerate(features) if one.kind == "count" and whole[j] and small[j]]
    measures = [j for j in range(len(features)) if j not in items + counts]
    kinds = ["normal"] * len(measures) + [_kind(features[j]) for j in items]
    settings: dict[str, Any] = {
        "names": [features[j].name for j in measures + items + counts],
        "distribution": kinds + ["count"] * len(counts),
    }
    if m := len(measures):
        covariances = np.tile(np.eye(len(features)), (len(by_group), 1, 1))
        covariances[:, :m, :m] = [np.atleast_2d(np.cov(rows[:, measures].T)) for rows in by_group]
        centroids = [rows[:, measures].mean(axis=0) for rows in by_group]
        settings |= {"centroids": centroids, "covariance": covariances}
    if items:
        settings["probabilities"] = [
            [(rows[:, j, None] == features[j].codes).mean(axis=0) for j in items]
            for rows in by_group
        ]
    if counts:
        rates = np.array([rows[:, counts].mean(axis=0) for rows in by_group])
        excess = ((values[:, counts] - rates[groups]) ** 2 - rates[groups]).sum(axis=0)
        dispersion = (excess / (rates[groups] ** 2).sum(axis=0)).clip(0, MOST_DISPERSION)
        settings |= {"rates": rates, "dispersion": dispersion}
    return settings


def _kind(item: Column) -> str:
    if len(item.codes) == 2:
        return "binary"
    return "likert" if item.kind == "ordinal" else "nominal"
