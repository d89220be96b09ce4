"""A population in the words of a methods section."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from tocluster.reporting.document import Block, Bullets, Paragraph
from tocluster.reporting.wording import count, listing
from tocluster.simulation.distributions import TAIL_DF
from tocluster.simulation.model import Settings
from tocluster.simulation.pilot import ORIGIN
from tocluster.simulation.population import Population

_KINDS = {
    "normal": "normal",
    "skewed": "skewed (lognormal)",
    "heavy-tailed": f"heavy-tailed (t with {TAIL_DF} degrees of freedom)",
    "likert": "Likert",
    "binary": "binary",
}
_LAYOUTS = {"equidistant": "equidistant", "line": "in a line", "planar": "in a plane"}
_DIRECTIONS = {"alternating": "with alternating signs", "same": "all in the same direction"}


def separation_text(population: Population) -> str:
    """Δ, never without the Mahalanobis separation."""
    return f"Δ = {figure(population.delta)} (Mahalanobis {figure(population.mahalanobis)})"


def figure(separation: float) -> str:
    """A separation to two decimals at most: "4", "4.8", "2.71"."""
    return f"{separation:,.2f}".rstrip("0").rstrip(".")


def sizes_text(sizes: Sequence[int]) -> str:
    """Group sizes: "40 per group", or "groups of 8 and 72"."""
    if len(set(sizes)) == 1 and len(sizes) > 1:
        return f"{sizes[0]:,} per group"
    return ("groups of " if len(sizes) > 1 else "one group of ") + listing(
        [f"{n:,}" for n in sizes]
    )


def population_blocks(population: Population, *, separation: bool = True) -> list[Block]:
    """What is assumed, and where a pilot's numbers came from."""
    notes = population.settings().get("notes")
    sentence = population_sentence(population, separation=separation)
    return [Paragraph(sentence), *([Bullets(notes)] if notes else [])]


def population_sentence(population: Population, *, separation: bool = True) -> str:
    """Every assumption, in a few sentences; `separation=False` where Δ varies."""
    settings, k = population.settings(), population.k
    shares = listing([f"{100 * share:.3g}%" for share in population.weights])
    groups = f"{k} equal groups" if len(set(population.weights)) == 1 else f"{k} groups ({shares})"
    parts = [f"The population has {groups if k > 1 else 'one group'} and {_features(settings)}."]
    if k > 1:
        apart = f"are {separation_text(population)} apart, in within-group SDs"
        centres = "The centres" if k == 2 else "The nearest centres"
        parts.append(f"{centres} {apart}." if separation else "")
        parts.append(_differences(settings, separation))
    parts += [_answers(settings), _spread(settings), _reliability(settings["reliability"])]
    if settings["sizes"] == "random" and k > 1:
        parts.append("Group sizes vary at random, as in recruitment.")
    parts.append(_observed(population, separation and k > 1))
    return " ".join(filter(None, parts))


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
    from_pilot = "".join(settings.get("notes", [])).startswith(ORIGIN)
    return "estimated from a pilot sample" if from_pilot else "as specified"


def _differences(settings: Settings, sized: bool) -> str:
    if "centroids" in settings:
        return f"The groups' means are {_source(settings)}."
    effects, p = settings.get("effects"), settings["n_features"]
    layout = f" The centres are {_LAYOUTS[settings['layout']]}." * (len(settings["weights"]) > 2)
    if isinstance(effects, list):
        span = f"from {min(effects):.2g} to {max(effects):.2g}" if sized else "in set proportions"
        return f"The features' effects (Cohen's d) are {span}.{layout}"
    m = settings["informative"]
    where = f"{m:,} of the features" if m < p else "every feature"
    if "effect_rate" in settings:
        rate = f" (rate {settings['effect_rate']:.3g})" * sized
        how = f"by exponentially distributed effects{rate}"
    else:
        how = f"by d = {abs(effects):.3g}" if effects is not None and sized else "equally"
    signs = f", {_DIRECTIONS[settings['direction']]}" * (m > 1)
    return f"Groups differ {how} on {where}{signs}.{layout}"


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
    if (observed := population.observed) is None:
        return ""
    shown = [f"Δ = {observed.delta:.2f}"] if separation else []
    if separation and observed.mahalanobis is not None:
        shown[0] += f" (Mahalanobis {observed.mahalanobis:.2f})"
    if observed.correlation is not None and observed.correlation >= 0.02:
        shown.append(f"correlations of about {observed.correlation:.2f} in size")
    seen = f"; the measured features show {listing(shown)}" if shown else ""
    return f"These figures describe the underlying variables{seen}."
