"""From the options that describe a population to its means and covariances."""

from typing import Any

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError, option
from tocluster.simulation import correlations, effects, geometry, inputs, margins
from tocluster.simulation.inputs import or_else
from tocluster.simulation.measurement import measurement
from tocluster.simulation.options import BY_GROUP, SEPARATIONS, PopulationOptions
from tocluster.simulation.process import Process, Settings
from tocluster.simulation.spread import Spread

MOST_FEATURES = 100_000
MOST_DELTA = 1e6
MOST_UNCERTAINTY = 1.0
DEFAULT_DELTA = 4.0
_PLACING = ("layout", "direction", "informative")


def resolve(options: Settings) -> Process:
    """Check the options, and work out what follows from them."""
    given = vars(PopulationOptions(**options))
    inputs.at_most_one(**_pick(given, *SEPARATIONS))
    inputs.at_most_one(**_pick(given, "correlation", "covariance"))
    centroids, items, rates, weights = _by_group(given)
    k, structures = len(weights), correlations.per_group(given["correlation"], len(weights))
    stated = len(items) + rates.shape[1]
    p = _count_features(given, centroids, structures, k, stated)
    seed = checks.integer("structure_seed", or_else(given["structure_seed"], 0), low=0)
    spread_settings, spread = _spread(given, structures, k, p, seed)
    sd, free = spread.pooled(weights).sd(), p - stated
    if centroids is not None:
        inputs.unused("with given centroids", **_pick(given, *_PLACING))
        if centroids.shape != (k, free):
            allowed = f"{k} rows (groups) of {free} means (features)"
            checks.refuse("centroids", allowed, "{} x {}".format(*centroids.shape))
        mean_settings = {"centroids": centroids.tolist()}
    elif free:
        mean_settings, standard = _centroids(given, k, free, seed)
        centroids = standard * sd[:free]
    else:
        inputs.unused("when every feature has its own chances", **_pick(given, *_PLACING))
        mean_settings, centroids = {}, np.zeros((k, 0))
    measured, tables = measurement(given, p, items, rates, weights)
    centroids = np.column_stack(
        [centroids, *(x.location * sd[j] for j, x in enumerate(tables, free))]
    )
    centroids.flags.writeable = False
    settings = {"weights": list(weights), "n_features": p, **mean_settings, **spread_settings}
    if "strength" in settings or "effect_rate" in settings:
        settings["structure_seed"] = seed
    settings |= measured | _uncertainty(given)
    defaulted = frozenset(name for name in ("direction", "layout") if given[name] is None)
    return Process(settings, defaulted, centroids, spread, tables, weights)


def _by_group(
    given: Settings,
) -> tuple[FloatArray | None, list[FloatArray], FloatArray, tuple[float, ...]]:
    """What has a row for each group (centroids, items and rates), and the groups' shares."""
    centroids, items, rates, rows = None, [], None, {}
    if given["centroids"] is not None:
        allowed = "one row of feature means for each group"
        centroids = inputs.array("centroids", given["centroids"], dimensions=(2,), allowed=allowed)
        rows["centroids"] = len(centroids)
    if given["probabilities"] is not None:
        items = margins.item_shares(given["probabilities"])
        rows["probabilities"] = len(items[0])
    if given["rates"] is not None:
        rates = margins.count_rates(given["rates"])
        rows["rates"] = len(rates)
    implied = next(iter(rows.values()), None) if given["weights"] is None else None
    weights = inputs.shares(given["weights"], or_else(given["groups"], implied))
    for name in BY_GROUP:
        inputs.at_most_one(**_pick(given, name, "delta"))
        if rows.get(name, len(weights)) != len(weights):
            checks.refuse(name, f"{len(weights)} rows, one for each group", rows[name])
    return centroids, items, or_else(rates, np.zeros((len(weights), 0))), weights


def _uncertainty(given: Settings) -> Settings:
    error = checks.number(
        "uncertainty", or_else(given["uncertainty"], 0), low=0, high=MOST_UNCERTAINTY
    )
    settings: Settings = {"uncertainty": error} if error > 1e-4 else {}
    if given["shares_from"] is not None:
        settings["shares_from"] = checks.integer("shares_from", given["shares_from"], low=1)
    return settings


def _pick(given: Settings, *names: str) -> Settings:
    return {name: given[name] for name in names}


def _count_features(
    given: Settings, centroids: FloatArray | None, structures: list[Any], k: int, stated: int
) -> int:
    """The number asked for, or else the number that another option implies."""
    p, free = given["n_features"], _innermost_length(or_else(centroids, given["effects"]))
    others = any(given[name] is not None for name in SEPARATIONS)
    if stated and not others:
        if p not in (None, stated):
            checks.refuse("n_features", f"{stated}, as no effects are given for more", p)
        return stated
    if p is None:
        lists = (given["covariance"], *structures, given["names"])
        lengths = map(_innermost_length, (*lists, given["distribution"], given["reliability"]))
        wide = max(2, k - 1) if given["layout"] in (None, "equidistant") else 2
        implied = free + stated if free else next(filter(None, lengths), None)
        p = implied or (given["informative"] or wide) + stated
    return checks.integer("n_features", p, low=1 + stated, high=MOST_FEATURES)


def _innermost_length(value: Any) -> int:
    try:
        return (0, *np.shape(value))[-1]
    except ValueError:  # ragged: the option's own check will say so
        return 0


def _centroids(given: Settings, k: int, p: int, seed: int) -> tuple[Settings, FloatArray]:
    """Centroids in within-group SDs, from Δ or from effect sizes."""
    direction = checks.choice("direction", or_else(given["direction"], "same"), geometry.DIRECTIONS)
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
        settings |= {} if given["direction"] is None else {"direction": direction}
    else:
        m = checks.integer("informative", or_else(given["informative"], p), low=1, high=p)
        profile = np.zeros(p)
        if rate is not None:
            profile[:m] = effects.exponential(rate, m, seed)
            settings = {"effect_rate": rate}
        elif sizes is not None:
            profile[:m], settings = sizes, {"effects": float(sizes)}
        else:
            delta = or_else(given["delta"], DEFAULT_DELTA if k > 1 else 0)
            delta = checks.number("delta", delta, low=0, high=MOST_DELTA)
            profile[:m], settings = 1, {"delta": delta}
        profile = geometry.signed(profile, direction)
        settings |= {"informative": m, "direction": direction}
    delta = settings.get("delta", effects.separation(profile))
    if k == 1 and delta:
        raise InputError("One group has no separation: give two or more groups.", option="weights")
    # Only on a line do all groups differ by these effects in one direction. Δ alone claims neither.
    claimed = "delta" not in settings or given["direction"] is not None
    one_way = direction == "same" and not profile.min() < 0 < profile.max()
    usual = "line" if claimed and one_way and k > 2 else "equidistant"
    layout = checks.choice("layout", or_else(given["layout"], usual), geometry.LAYOUTS)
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
    strength = or_else(given["strength"], 0.6 if "factor" in named else 0.3)
    strength = checks.number("strength", strength, low=0.001, high=0.999)
    factors = checks.integer("factors", or_else(given["factors"], min(3, max(p // 2, 1))), low=1)
    settings = {"correlation": items[0] if len(items) == 1 else items}
    settings |= {"strength": strength} if named else {}
    settings |= {"factors": factors} if "factor" in named else {}
    if all(item == 0 for item in items):
        matrices = np.ones((1, p))
    else:
        matrices = correlations.build(items, p, strength=strength, factors=factors, seed=seed)
    sd = inputs.one_or_each("sd", or_else(given["sd"], 1), count=k, noun="group", high=1e6)
    sd = sd[:1] if np.ptp(sd) == 0 else sd
    settings["sd"] = inputs.compact(sd)
    return settings, Spread((matrices.T * sd**2).T)
