"""A population in the words of a methods section."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.planning import replication
from tocluster.reporting.document import Block, Bullets, Paragraph
from tocluster.reporting.wording import count, listing, percent
from tocluster.simulation import uncertainty
from tocluster.simulation.distributions import TAIL_DF
from tocluster.simulation.options import BY_GROUP
from tocluster.simulation.pilot import ORIGIN
from tocluster.simulation.population import Population
from tocluster.simulation.process import Settings

_KINDS = {
    "normal": "normal",
    "skewed": "skewed (lognormal)",
    "heavy-tailed": f"heavy-tailed (t with {TAIL_DF} degrees of freedom)",
    "likert": "Likert",
    "binary": "binary",
    "nominal": "nominal",
    "count": "count",
}
_LAYOUTS = {"equidistant": "equally far apart", "planar": "in a plane", "line": "on a line"}
_MOST_LISTED = 12
_DELTA = "Δ is the distance between the nearest two groups' centres, in within-group SDs."


def separation_text(population: Population) -> str:
    """Δ, with the Mahalanobis separation wherever that differs."""
    delta, mahalanobis = figure(population.delta), figure(population.mahalanobis)
    return f"Δ = {delta}" + f" (Mahalanobis {mahalanobis})" * (mahalanobis != delta)


def figure(separation: float) -> str:
    """A separation to two decimals at most: "4", "4.8", "2.71"."""
    return f"{separation:,.2f}".rstrip("0").rstrip(".")


def sizes_text(sizes: Sequence[int], *, roughly: bool = False) -> str:
    """Group sizes: "40 per group", or "groups of 8 and 72"."""
    about = "about " * roughly
    if len(set(sizes)) == 1 and len(sizes) > 1:
        return f"{about}{sizes[0]:,} per group"
    groups = "groups" if len(sizes) > 1 else "one group"
    return f"{groups} of {about}{listing([f'{n:,}' for n in sizes])}"


def population_blocks(population: Population, *, separation: bool = True) -> list[Block]:
    """What is assumed, and where a pilot's numbers came from."""
    notes = population.settings().get("notes")
    sentence = population_sentence(population, separation=separation)
    return [Paragraph(sentence), *([Bullets(notes)] if notes else [])]


def population_sentence(population: Population, *, separation: bool = True) -> str:
    """Every assumption, in a few sentences; `separation=False` where Δ varies."""
    settings, k = population.settings(), population.k
    parts = [f"The population has {_groups(population)} and {_features(settings)}."]
    if k > 1:
        apart = f"are {separation_text(population)} apart, in within-group SDs"
        centres = "The centres" if k == 2 else "The nearest centres"
        parts.append(f"{centres} {apart}." if separation else "")
        parts.append(_differences(population, separation))
    parts += [
        _chances(settings),
        _answers(settings),
        _spread(settings),
        _reliability(settings["reliability"]),
    ]
    if settings["sizes"] == "random" and k > 1:
        parts.append("Group sizes vary at random, as in recruitment.")
    parts += [_observed(population, separation and k > 1), _missing(settings)]
    parts.append(_uncertainty(population, separation))
    return " ".join(filter(None, parts))


def _in_brief(population: Population, *, sized: bool) -> str:
    settings = population.settings()
    parts = [f"This assumes {_groups(population)} and {_features(settings)}."]
    if "notes" in settings and not {"delta", "effects", "effect_rate"} & settings.keys():
        return f"{parts[0]} Their profiles and spread are {_source(settings)}."
    if "delta" in settings and population.k > 2:
        layout = _LAYOUTS[settings["layout"]]
        parts.append(f"The groups lie {layout}" + f", Δ = {figure(population.delta)}" * sized + ".")
    else:
        parts.append(_differences(population, sized))
        if "delta" in settings and sized and population.k > 1:
            parts.append(f"That makes Δ = {figure(population.delta)}.")
    parts += [_chances(settings) * sized, _spread(settings), _reliability(settings["reliability"])]
    return " ".join(filter(None, [*parts, _missing(settings)]))


def assumed(population: Population, *, sized: bool = True, uses_delta: bool = False) -> str:
    """The main assumptions in the user's own terms, and what Δ is if it is used here or nearby."""
    text = _in_brief(population, sized=sized)
    return text + f" {_DELTA}" * (uses_delta or "Δ" in text)


def _groups(population: Population) -> str:
    k, shares = population.k, listing([f"{100 * share:.3g}%" for share in population.weights])
    if k == 1:
        return "one group"
    return f"{k} equal groups" if len(set(population.weights)) == 1 else f"{k} groups ({shares})"


def _features(settings: Settings) -> str:
    kinds, p = settings["distribution"], settings["n_features"]
    if isinstance(kinds, list):
        counts = [f"{number} {_KINDS[kind]}" for kind, number in Counter(kinds).items()]
        return f"{p:,} features: {listing(counts)}"
    points = settings.get("categories")
    scale = f" on a {points}-point scale" if isinstance(points, int) else ""
    return count(p, f"{_KINDS[kinds]} feature") + scale


def _answers(settings: Settings) -> str:
    distinct = {tuple(shares) for shares in settings.get("answers", ()) if shares}
    if len(distinct) == 1:
        shares = listing([f"{100 * share:.3g}%" for share in distinct.pop()])
        return f"The items' answers have shares of {shares}."
    return f"The shares of the items' answers are {_source(settings)}." if distinct else ""


def _source(settings: Settings) -> str:
    origin = "".join(settings.get("notes", []))
    if origin.startswith(replication.ORIGIN):
        return "taken from a fitted model"
    return "estimated from a pilot sample" if origin.startswith(ORIGIN) else "as specified"


def _differences(population: Population, sized: bool) -> str:
    """How the groups differ, read off their centroids."""
    settings, k = population.settings(), population.k
    stated = sum(len(settings[name][0]) for name in BY_GROUP if name in settings)
    profiles = population.profiles[:, : population.n_features - stated]
    if "centroids" in settings:
        sizes = np.ptp(profiles, axis=0)
        ends = " to ".join(dict.fromkeys(f"{x:.2g}" for x in (sizes.min(), sizes.max())))
        span = (
            f", and the farthest differ by d = {ends} on a feature"
            if k > 2
            else f", and differ by d = {ends}"
        )
        return f"The groups' means are {_source(settings)}{span if sized else ''}."
    if not profiles.any():
        return ""
    steps = np.diff(profiles, axis=0)
    how = _effects(steps[0], sized, settings, "measure" if stated else "feature")
    if k == 2:
        return f"Groups differ {how}."
    if np.allclose(steps, steps[0]):
        return f"The groups lie on a line, and neighbours differ {how}."
    one, other = np.triu_indices(k, 1)
    rest = (profiles[other] - profiles[one])[1:]
    span = f", from d = {rest.min():.2g} to {rest.max():.2g}" if sized else ""
    return (
        f"The first two groups differ {how}. The centres are {_LAYOUTS[settings['layout']]}, so "
        f"the other pairs differ in other ways{span}."
    )


def _effects(d: FloatArray, sized: bool, settings: Settings, noun: str) -> str:
    differing = d[~np.isclose(d, 0)]
    sizes, m = np.abs(differing), len(differing)
    if "effect_rate" in settings:
        how = (
            "by exponentially distributed effects"
            + f" (rate {settings['effect_rate']:.3g})" * sized
        )
    elif np.allclose(sizes, sizes[:1]):
        how = f"by d = {sizes[0]:.3g}" if sized and m else "equally"
    else:
        how = f"by d = {sizes.min():.2g} to {sizes.max():.2g}" if sized else "in set proportions"
    where = f"{m:,} of the {noun}s" if m < len(d) else f"every {noun}"
    turns = np.diff(differing > 0)
    signs = "some higher and some lower" if turns.any() else "all in the same direction"
    signs = "with alternating signs" if turns.all() else signs
    return f"{how} on {where}" + f", {signs}" * (m > 1)


def _chances(settings: Settings) -> str:
    """The probabilities and rates that were given for each group."""
    texts = []
    if "probabilities" in settings:
        rows = settings["probabilities"]
        if any(isinstance(item, list) for item in rows[0]):
            texts.append(f"Each group's chance of each answer is {_source(settings)}.")
        else:
            texts.append(f"The chance of a yes is {_in_each_group(rows)}.")
    if "rates" in settings:
        law = "negative binomial" if np.any(settings["dispersion"]) else "Poisson"
        texts.append(f"Counts are {law}, with means of {_in_each_group(settings['rates'])}.")
    return " ".join(texts)


def _in_each_group(rows: list[list[float]]) -> str:
    varied = any(min(row) < max(row) for row in rows)
    if varied and len(rows[0]) <= _MOST_LISTED:  # a range reads the same for opposite profiles
        each = (listing([f"{x:.3g}" for x in row]) for row in rows)
        return "; ".join(f"{text} in group {group}" for group, text in enumerate(each, 1))
    spans = [" to ".join(dict.fromkeys(f"{x:.3g}" for x in (min(row), max(row)))) for row in rows]
    return listing([f"{span} in group {group}" for group, span in enumerate(spans, 1)])


def _missing(settings: Settings) -> str:
    if "missing" not in settings:
        return ""
    share = percent(float(np.mean(settings["missing"])))
    return f"Of the values, {share} are missing, completely at random."


def _uncertainty(population: Population, sized: bool) -> str:
    if not population.uncertainty:
        return ""
    low, high = population.mahalanobis * uncertainty.factors(population.uncertainty, (0.025, 0.975))
    span = (
        f"95% interval {low:.1f} to {high:.1f}"
        if sized
        else f"by {percent(population.uncertainty)}"
    )
    shares = ", and so are the groups' shares" * ("shares_from" in population.settings())
    return (
        f"The Mahalanobis separation is uncertain ({span}){shares}; power is averaged over that "
        "uncertainty."
    )


def _spread(settings: Settings) -> str:
    if "covariance" in settings:
        return f"The covariance within groups is {_source(settings)}."
    correlation, sd = settings["correlation"], settings["sd"]
    matrix = isinstance(correlation, list) and all(_is_row(row) for row in correlation)
    items = correlation if isinstance(correlation, list) and not matrix else [correlation]
    described = listing([_correlation(item, settings) for item in items])
    order = ", respectively" * (len(items) > 1)
    text = f"Within groups, features are {described}{order}." if settings["n_features"] > 1 else ""
    if isinstance(sd, list):
        text += f" The groups' SDs are {listing([f'{one:g}' for one in sd])}."
    return text.strip()


def _is_row(item: Any) -> bool:
    return isinstance(item, list) and not isinstance(item[0], list)


def _correlation(item: Any, settings: Settings) -> str:
    if item == "factor":
        factors = count(settings["factors"], "factor")
        return f"correlated at ±{settings['strength']:g} within {factors}"
    if item == "random":
        return f"correlated at random (root mean square {settings['strength']:g})"
    if isinstance(item, list):
        return "correlated as in the given matrix"
    return f"correlated at {item:g}" if item else "uncorrelated"


def _reliability(reliability: Any) -> str:
    if isinstance(reliability, list):
        return f"Their reliabilities are from {min(reliability):g} to {max(reliability):g}."
    return "" if reliability == 1 else f"They are measured with a reliability of {reliability:g}."


def _observed(population: Population, separation: bool) -> str:
    if any(feature.kind == "nominal" for feature in population.features):  # no distance shows
        return "Separation and correlations describe the underlying variables."
    if (observed := population.observed) is None:
        return ""
    shown = [f"Δ = {observed.delta:.2f}"] if separation else []
    if separation and observed.mahalanobis is not None:
        shown[0] += f" (Mahalanobis {observed.mahalanobis:.2f})"
    if observed.correlation is not None and observed.correlation >= 0.02:
        shown.append(f"correlations of about {observed.correlation:.2f} in size")
    seen = f"; the measured features show {listing(shown)}" if shown else ""
    return f"Separation and correlations describe the underlying variables{seen}."
