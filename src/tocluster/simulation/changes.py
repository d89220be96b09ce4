"""One population from another: stretched, with other features, or without its groups."""

from dataclasses import replace

import numpy as np

from tocluster._core import checks
from tocluster._core.errors import InputError, option
from tocluster.simulation import margins
from tocluster.simulation.model import MOST_DELTA, resolve
from tocluster.simulation.options import BY_GROUP, SEPARATIONS
from tocluster.simulation.process import Process, Settings

_GROUPS = ("weights", *SEPARATIONS, "informative", "direction", "layout")
ESTIMATED = ("uncertainty", "shares_from")
_PER_FEATURE = (
    *("centroids", "covariance", "effects", *BY_GROUP),
    *("reliability", "distribution", "categories", "missing"),
)
_SPREAD = ("correlation", "covariance", "strength", "factors", "sd")
_MOST_STRETCH = 30
"""Of log odds and log rates: past it, probabilities are as good as 0 and 1."""


def with_delta(process: Process, delta: float) -> Process:
    delta = checks.number("delta", delta, low=0, high=MOST_DELTA)
    if "delta" in process.settings:
        return resolve(process.chosen | {"delta": delta})
    if process.delta == 0:
        raise InputError("Two groups have the same centre, so there is no pattern to stretch.")
    if not process.margins:
        return _stretched(process, delta / process.delta)

    from scipy.optimize import brentq

    if (widest := _stretched(process, _MOST_STRETCH)).delta <= delta:
        return widest
    factor = brentq(lambda x: round(_stretched(process, x).delta, 9) - delta, 0, _MOST_STRETCH)
    return _stretched(process, factor)


def _stretched(process: Process, factor: float) -> Process:
    settings = process.chosen | margins.stretched(process.settings, factor)
    if "centroids" in settings:
        moved = process.centre + (process.centroids - process.centre) * factor
        settings["centroids"] = moved[:, : process.n_free]
    elif "effects" in settings:
        settings["effects"] = np.multiply(settings["effects"], factor)
    elif "effect_rate" in settings and factor:
        settings["effect_rate"] /= factor
    elif "effect_rate" in settings:
        settings |= {"effect_rate": None, "effects": 0}
    return resolve(settings)


def with_features(process: Process, n_features: int) -> Process:
    settings: Settings = process.chosen | {"n_features": n_features}
    if n_features != process.n_features:
        settings.pop("names", None)
        for name in _PER_FEATURE:
            if isinstance(settings.get(name), list):
                raise InputError(
                    f"The number of features cannot vary when {option(name)} lists them.",
                    option=name,
                )
    if "informative" in settings:
        share = settings["informative"] / process.n_features
        settings["informative"] = max(1, round(share * n_features))
    return resolve(settings)


def without_groups(process: Process) -> Process:
    settings = {name: x for name, x in process.settings.items() if name not in _GROUPS + ESTIMATED}
    if len(process.spread.matrices) > 1:
        settings = {name: x for name, x in settings.items() if name not in _SPREAD}
        if process.spread.correlated:
            settings["covariance"] = process.pooled.matrices[0]
        else:
            settings["sd"] = process.pooled.sd()[0]
    elif "correlation" in settings and not process.spread.correlated:
        settings["correlation"] = 0.0
    if process.n_free:
        given = "centroids" in process.settings
        centre = process.centre if given else np.zeros(process.n_features)
        settings["centroids"] = [centre[: process.n_free]]
    single = resolve(settings | margins.pooled(process.settings))
    return replace(single, counted=process.counted) if settings["sizes"] == "rounded" else single
