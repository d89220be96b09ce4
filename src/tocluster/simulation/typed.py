"""A population's options as people type them, on a command line or in a form."""

from collections.abc import Mapping
from typing import Any

from tocluster._core.options import declared
from tocluster.simulation.options import BY_GROUP, PopulationOptions
from tocluster.simulation.population import Population

OPTIONS = {option.name: option for option in declared(PopulationOptions)}
SEPARATIONS = {"effects", "effect_rate", "centroids", *BY_GROUP}
"""The ways to say how far apart the groups are, other than Δ."""
_REPLACES = {
    "groups": ("weights", "shares_from"),
    "weights": ("groups", "shares_from"),
    "effects": ("delta", "effect_rate", "centroids"),
    "effect_rate": ("delta", "effects", "centroids"),
    "centroids": ("delta", "effects", "effect_rate", "informative", "direction", "layout"),
    "correlation": ("covariance", "strength", "factors"),
    "covariance": ("correlation", "strength", "factors", "sd"),
    "distribution": ("categories", "answers"),
    "categories": ("answers",),
    "answers": ("categories",),
}


def keywords(typed: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords for `Population`. What is blank is dropped, and what is not text is passed on.

    Examples
    --------
    >>> keywords({"weights": "0.3,0.7", "centroids": "0,0; 5,0", "sd": "2", "layout": ""})
    {'weights': [0.3, 0.7], 'centroids': [[0.0, 0.0], [5.0, 0.0]], 'sd': 2.0}
    """
    given = {name: x.strip() if isinstance(x, str) else x for name, x in typed.items()}
    return {
        name: OPTIONS[name].read(name, value) if isinstance(value, str) else value
        for name, value in given.items()
        if value is not None and not (isinstance(value, str) and not value)
    }


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes`, less whatever of it those replace or make meaningless."""
    if "delta" in changes and SEPARATIONS & base.keys():
        rest = {name: value for name, value in changes.items() if name != "delta"}
        return Population(**overlay(base, rest)).with_delta(changes["delta"]).settings()
    dropped = {old for name in changes for old in _REPLACES.get(name, ())}
    if base.get("informative") == base.get("n_features"):
        dropped.add("informative")
    if isinstance(changes.get("effects"), list):
        dropped |= {"informative", "direction", "n_features"}
    return {name: value for name, value in base.items() if name not in dropped} | dict(changes)
