"""From the options that describe a population to its means and covariances."""

from typing import Any

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError, option
from tocluster.simulation import correlations, effects, geometry, inputs
from tocluster.simulation.answers import ITEMS, check_answers
from tocluster.simulation.distributions import DISTRIBUTIONS
from tocluster.simulation.spread import Spread

SIZES = ("fixed", "random", "rounded")
MOST_FEATURES = 100_000
MOST_DELTA = 1e6
DEFAULT_DELTA = 4.0

Settings = dict[str, Any]


def resolve(given: Settings) -> tuple[Settings, FloatArray, Spread]:
    """Check the options. Returns every setting that applies, the centroids and the spread."""
    inputs.at_most_one(**_pick(given, "delta", "effects", "effect_rate", "centroids"))
    inputs.at_most_one(**_pick(given, "correlation", "covariance"))
    groups, centroids = given["groups"], given["centroids"]
    if centroids is not None:
        allowed = "one row of feature means for each group"
        centroids = inputs.array("centroids", centroids, dimensions=(2,), allowed=allowed)
        groups = len(centroids) if groups is None and given["weights"] is None else groups
    weights = inputs.shares(given["weights"], groups)
    k, items = len(weights), correlations.per_group(given["correlation"], len(weights))
    p = _count_features(given, centroids, items, k)
    seed = checks.integer("structure_seed", given["structure_seed"], low=0)
    spread_settings, spread = _spread(given, items, k, p, seed)
    if centroids is None:
        mean_settings, standard = _centroids(given, k, p, seed)
        centroids = standard * spread.pooled(weights).sd()
    else:
        inputs.unused("with given centroids", **_pick(given, "layout", "direction", "informative"))
        if centroids.shape != (k, p):
            allowed = f"{k} rows (groups) of {p} means (features)"
            checks.refuse("centroids", allowed, "{} x {}".format(*centroids.shape))
        mean_settings = {"centroids": centroids.tolist()}
    settings = {"weights": list(weights), "n_features": p, **mean_settings, **spread_settings}
    if "strength" in settings or "effect_rate" in settings:
        settings["structure_seed"] = seed
    return settings | _measurement(given, p), centroids, spread


def _pick(given: Settings, *names: str) -> Settings:
    return {name: given[name] for name in names}


def _count_features(given: Settings, centroids: FloatArray | None, items: list[Any], k: int) -> int:
    """The number asked for, or else the number that another option implies."""
    p = given["n_features"]
    if p is None:
        lists = (centroids, given["effects"], given["covariance"], *items, given["names"])
        lists += (given["distribution"], given["reliability"])
        lengths = (_innermost_length(value) for value in lists)
        wide = max(2, k - 1) if given["layout"] in (None, "equidistant") else 2
        p = next(filter(None, lengths), None) or given["informative"] or wide
    return checks.integer("n_features", p, low=1, high=MOST_FEATURES)


def _innermost_length(value: Any) -> int:
    try:
        return (0, *np.shape(value))[-1]
    except ValueError:  # ragged: the option's own check will say so
        return 0


def _centroids(given: Settings, k: int, p: int, seed: int) -> tuple[Settings, FloatArray]:
    """Centroids in within-group SDs, from Δ or from effect sizes."""
    layout = checks.choice("layout", _or(given["layout"], "equidistant"), geometry.LAYOUTS)
    direction = checks.choice(
        "direction", _or(given["direction"], "alternating"), geometry.DIRECTIONS
    )
    sizes, rate = given["effects"], given["effect_rate"]
    if rate is not None:
        rate = checks.number("effect_rate", rate, low=0.01)
    if isinstance(sizes, str):
        sizes, rate = None, effects.PRESETS[checks.choice("effects", sizes, effects.PRESETS)]
    elif sizes is not None:
        sizes = effects.as_effects(sizes)
    settings: Settings
    if sizes is not None and sizes.ndim:
        inputs.unused("with an effect for each feature", informative=given["informative"])
        if len(sizes) != p:
            raise InputError(
                f"{option('effects')} lists {len(sizes)} effects for {p} features.",
                option="effects",
            )
        # Listed effects keep their own signs, unless a direction is asked for.
        profile = sizes if given["direction"] is None else geometry.signed(sizes, direction)
        settings = {"effects": profile.tolist()}
    else:
        m = checks.integer("informative", _or(given["informative"], p), low=1, high=p)
        profile = np.zeros(p)
        if rate is not None:
            profile[:m] = effects.exponential(rate, m, seed)
            settings = {"effect_rate": rate}
        elif sizes is not None:
            profile[:m], settings = sizes, {"effects": float(sizes)}
        else:
            delta = _or(given["delta"], DEFAULT_DELTA if k > 1 else 0)
            delta = checks.number("delta", delta, low=0, high=MOST_DELTA)
            profile[:m], settings = 1, {"delta": delta}
        profile = geometry.signed(profile, direction)
        settings |= {"informative": m, "direction": direction}
    delta = settings.get("delta", effects.separation(profile))
    if k == 1 and delta:
        raise InputError("One group has no separation: give two or more groups.", option="weights")
    return settings | {"layout": layout}, geometry.place(k, layout, profile, delta)


def _spread(
    given: Settings, items: list[Any], k: int, p: int, seed: int
) -> tuple[Settings, Spread]:
    named = [item for item in items if isinstance(item, str)]
    if not named:
        reason = f"unless {option('correlation')} is random or factor"
        inputs.unused(reason, strength=given["strength"])
    if "factor" not in named:
        inputs.unused(f"without {option('correlation', 'factor')}", factors=given["factors"])
    if given["covariance"] is not None:
        inputs.at_most_one(**_pick(given, "covariance", "sd"))
        matrices = correlations.covariances(given["covariance"], k, p)
        saved = matrices[0] if len(matrices) == 1 else matrices
        return {"covariance": saved.tolist()}, Spread(matrices)

    items = [0.0 if item is None else item for item in items]
    strength = _or(given["strength"], 0.6 if "factor" in named else 0.3)
    strength = checks.number("strength", strength, low=0.001, high=0.999)
    factors = checks.integer("factors", _or(given["factors"], min(3, max(p // 2, 1))), low=1)
    settings = {"correlation": items[0] if len(items) == 1 else items}
    settings |= {"strength": strength} if named else {}
    settings |= {"factors": factors} if "factor" in named else {}
    if all(item == 0 for item in items):
        matrices = np.ones((1, p))
    else:
        matrices = correlations.build(items, p, strength=strength, factors=factors, seed=seed)
    sd = inputs.one_or_each("sd", _or(given["sd"], 1), count=k, noun="group", high=1e6)
    sd = sd[:1] if np.ptp(sd) == 0 else sd
    settings["sd"] = _compact(sd)
    return settings, Spread((matrices.T * sd**2).T)


def _measurement(given: Settings, p: int) -> Settings:
    reliability = inputs.one_or_each(
        "reliability", given["reliability"], count=p, noun="feature", high=1
    )
    kinds = [
        checks.choice("distribution", kind, DISTRIBUTIONS)
        for kind in inputs.per_feature("distribution", given["distribution"], p)
    ]
    settings = {
        "distribution": kinds[0] if len(set(kinds)) == 1 else kinds,
        "reliability": _compact(reliability),
        "sizes": checks.choice("sizes", given["sizes"], SIZES),
    }
    if not set(ITEMS) & set(kinds):
        inputs.unused("without binary or Likert features", answers=given["answers"])
    if given["answers"] is not None:
        inputs.at_most_one(**_pick(given, "answers", "categories"))
        settings["answers"] = check_answers(given["answers"], kinds * (p // len(kinds)))
    elif "likert" in kinds:
        listed = inputs.per_feature("categories", _or(given["categories"], 5), p)
        counts = [checks.integer("categories", count, low=2, high=101) for count in listed]
        settings["categories"] = counts[0] if len(set(counts)) == 1 else counts
    else:
        inputs.unused(f"without {option('distribution', 'likert')}", categories=given["categories"])
    for name in ("names", "notes"):
        if given[name] is not None:
            settings[name] = _texts(name, given[name])
    if "names" in settings and not len(set(settings["names"])) == len(settings["names"]) == p:
        checks.refuse("names", f"{p} different names", settings["names"])
    return settings


def _texts(name: str, value: Any) -> list[str]:
    if np.ndim(np.asarray(value, dtype=object)) != 1:
        checks.refuse(name, "a list of texts", value)
    return [str(item) for item in value]


def _compact(values: FloatArray) -> Any:
    return values[0].item() if np.ptp(values) == 0 else values.tolist()


def _or(value: Any, default: Any) -> Any:
    return default if value is None else value
