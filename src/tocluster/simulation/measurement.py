"""The options that say how a population's features are recorded."""

from typing import Any

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import FloatArray
from tocluster._core.errors import option
from tocluster.simulation import inputs, margins
from tocluster.simulation.answers import ITEMS, check_answers
from tocluster.simulation.distributions import DISTRIBUTIONS, WITH_CATEGORIES
from tocluster.simulation.inputs import compact, or_else
from tocluster.simulation.margins import Margin
from tocluster.simulation.process import Settings

SIZES = ("fixed", "random", "rounded")
MOST_DISPERSION = 10


def measurement(
    given: Settings, p: int, items: list[FloatArray], rates: FloatArray, weights: tuple[float, ...]
) -> tuple[Settings, tuple[Margin, ...]]:
    """Their settings, and the margins of the last features: the `items`, then the counts."""
    free = p - len(items) - rates.shape[1]
    kinds = _kinds(or_else(given["distribution"], "normal"), p, free, items)
    reliability = inputs.one_or_each(
        "reliability", or_else(given["reliability"], 1), count=p, noun="feature", high=1
    )
    settings = {
        "distribution": compact(kinds),
        "reliability": compact(reliability),
        "sizes": checks.choice("sizes", or_else(given["sizes"], "fixed"), SIZES),
    }
    settings |= _answers(given, kinds[:free], p) | _missing(given["missing"], p)
    tables = [margins.of_item(x, kinds[j], weights) for j, x in enumerate(items, free)]
    if items:
        settings["probabilities"] = margins.as_probabilities(items)
    if counts := rates.shape[1]:
        each = or_else(given["dispersion"], 0)
        dispersion = inputs.one_or_each(
            "dispersion", each, count=counts, noun="count", low=0, high=MOST_DISPERSION
        )
        settings |= {"rates": rates.tolist(), "dispersion": compact(dispersion)}
        tables += map(margins.of_count, rates.T, dispersion)
    else:
        inputs.unused(f"without {option('rates')}", dispersion=given["dispersion"])
    for name in ("names", "notes"):
        if given[name] is not None:
            settings[name] = _texts(name, given[name])
    if "names" in settings and not len(set(settings["names"])) == len(settings["names"]) == p:
        checks.refuse("names", f"{p} different names", settings["names"])
    return settings, tuple(tables)


def _kinds(distribution: Any, p: int, free: int, items: list[FloatArray]) -> list[str]:
    """One name describes the features that it can; items of several answers are else nominal."""
    listed = inputs.per_feature("distribution", distribution, p)
    kinds = [checks.choice("distribution", kind, DISTRIBUTIONS) for kind in listed]
    kinds *= p // len(kinds)
    possible = [["binary"] if x.shape[1] == 2 else ["nominal", "likert"] for x in items]
    possible += [["count"]] * (p - free - len(items))
    for j, allowed in enumerate(possible, free):
        if kinds[j] not in allowed:
            if len(listed) > 1:
                checks.refuse(
                    "distribution", f"{' or '.join(allowed)} for feature {j + 1}", kinds[j]
                )
            kinds[j] = allowed[0]
    return kinds


def _answers(given: Settings, kinds: list[str], p: int) -> Settings:
    """For the items that are cut alike in every group."""
    if not set(ITEMS) & set(kinds):
        inputs.unused("without items whose groups differ by effects", answers=given["answers"])
    if given["answers"] is not None:
        for other in ("categories", "probabilities", "rates"):
            inputs.at_most_one(**{name: given[name] for name in ("answers", other)})
        return {"answers": check_answers(given["answers"], kinds)}
    if not set(WITH_CATEGORIES) & set(kinds):
        inputs.unused(f"without {option('distribution', 'likert')}", categories=given["categories"])
        return {}
    listed = inputs.per_feature("categories", or_else(given["categories"], 5), p)
    return {
        "categories": compact([checks.integer("categories", x, low=2, high=101) for x in listed])
    }


def _missing(given: Any, p: int) -> Settings:
    shares = inputs.one_or_each(
        "missing", or_else(given, 0), count=p, noun="feature", low=0, high=0.9
    )
    if p == 1 and shares.any():
        inputs.unused("with one feature: add for drop-out instead", missing=given)
    return {"missing": compact(shares)} if shares.any() else {}


def _texts(name: str, value: Any) -> list[str]:
    if np.ndim(np.asarray(value, dtype=object)) != 1:
        checks.refuse(name, "a list of texts", value)
    return [str(item) for item in value]
