"""The wording that power, grids and plans share."""

import math
from collections.abc import Sequence

from tocluster._core.errors import option
from tocluster.pipeline.pipeline import Pipeline
from tocluster.planning.power import USABLE_FALSE_POSITIVE_RATE, Simulated
from tocluster.planning.tally import RATES
from tocluster.reporting.document import Block, Bullets, Caution
from tocluster.reporting.wording import DALMAIJER, count, listing, percent, percent_range

LIMIT = percent(USABLE_FALSE_POSITIVE_RATE)
DEFAULT = "default analysis"
NAMES = {
    "power": "Power",
    "false_positive_rate": "False positives",
    "continuum_rate": "On a continuum",
    "other_direction_power": "Power, alternating",
    "correct_k": "Right k",
    "found_k": "Found, with the right k",
    "accuracy": "Accuracy",
    "entropy": "Entropy",
    "adjusted_rand": "Adjusted Rand index",
    "silhouette": "Mean silhouette",
    "separation_after": "Separation as clustered",
    "unassigned": "Unassigned",
}
MEANINGS = {
    "power": "groups are found when they are there",
    "false_positive_rate": "groups are found when there are none",
    "continuum_rate": "groups are found in one with the same correlations",
    "other_direction_power": "the power if a group is higher on only half",
    "correct_k": "their number would be right, found or not",
    "found_k": "groups are found, and their number is right",
    "accuracy": "people put in their own group, given the number",
    "entropy": "how surely rows are assigned, from 0 to 1",
    "adjusted_rand": "accuracy beyond chance, from 0 to 1",
    "silhouette": "of the selected solution",
    "separation_after": "of the true centres, after scaling and reduction",
    "unassigned": "rows put in no cluster",
}
_SHARES = (*RATES, "accuracy", "unassigned")


def shown_outcomes(results: Sequence[Simulated]) -> list[str]:
    """Those that were estimated; that nothing was unassigned goes without saying."""
    return [
        name
        for name in NAMES
        if any(getattr(result, name, None) is not None for result in results)
        and (name != "unassigned" or any(getattr(result, name) for result in results))
    ]


def estimate_text(result: Simulated, name: str) -> str:
    """An estimate alone: "83%" or "0.52"."""
    value = getattr(result, name)
    if value is None:
        return "–"
    return percent(value) if name in _SHARES else f"{value:.2f}"


def interval_text(result: Simulated, name: str) -> str:
    """Its interval: "80–85%" or "0.51 to 0.53"."""
    interval = getattr(result, f"{name}_interval")
    if interval is None or math.isinf(interval[1]):
        return "–"
    low, high = interval
    digits = int(round(100 * low) == round(100 * high))  # "0–0%" would claim certainty
    if name in _SHARES:
        return percent_range(interval, digits)
    return f"{low:.{2 + digits}f} to {high:.{2 + digits}f}"


def with_interval(result: Simulated, name: str, label: str = "") -> str:
    """Both: "83% (80–85%)"."""
    if getattr(result, name) is None:
        return "–"
    return f"{estimate_text(result, name)} ({label}{interval_text(result, name)})"


def labels_of(pipelines: Sequence[Pipeline]) -> list[str]:
    """Their titles, with the settings that tell apart any two that share one."""
    labels = []
    for pipeline in pipelines:
        twins = [other.to_dict() for other in pipelines if other.title == pipeline.title]
        own = pipeline.to_dict().items()
        telling = [f"{name} {x}" for name, x in own if any(twin[name] != x for twin in twins)]
        label = pipeline.title + (f" ({', '.join(telling)})" if telling else "")
        labels.append(DEFAULT if pipeline == Pipeline() else label)
    return labels


def in_both_directions(same: str, alternating: str) -> str:
    """A sentence for groups that differ one way, and a clause for signs that alternate."""
    return (
        f"If the groups differ the same way on all features, {same[0].lower()}{same[1:]} "
        f"If a group is higher on half of them and lower on the rest, {alternating}."
    )


def class_model_options(covariance: str) -> str:
    """What to type for a class model that is chosen by BIC."""
    how = [option("cluster", "classes"), option("rule", "bic")]
    return listing(how + [option("mixture_covariance", "tied")] * (covariance == "tied"))


def remarks(results: Sequence[Simulated]) -> list[Block]:
    """Failures of the pipeline, how it fares on a continuum, and what its steps had to say."""
    blocks: list[Block] = []
    if failures := sum(result.failures for result in results):
        first = next(result.failure for result in results if result.failure)
        blocks.append(
            Caution(
                f"The pipeline failed on {count(failures, 'data set')}, each counted as finding "
                f"nothing. The first error was {first}"
            )
        )
    fooled = max((result.continuum_rate or 0 for result in results), default=0)
    if fooled > USABLE_FALSE_POSITIVE_RATE:
        blocks.append(
            Caution(
                "Finding classes will not show that there are groups. In one group whose features "
                "correlate as much as these groups make them, the same rule finds classes "
                f"{'up to ' * (len(results) > 1)}{percent(fooled)} of the time."
            )
        )
    notes = list(dict.fromkeys(note for result in results for note in result.notes))
    return [*blocks, *([Bullets(notes)] if notes else [])]


def simulation_sentence(data_sets: str, seed: int, version: str) -> str:
    """How the figures were made, and how to make them again."""
    return (
        f"Following {DALMAIJER}, we simulated {data_sets} with tocluster {version} (seed {seed}). "
        "False positives were measured on data from one group with the same within-group "
        "covariance and kind of features."
    )


def class_sentences(result: Simulated) -> list[str]:
    """What a grant should add about a class model."""
    sentences = []
    if result.entropy is not None:
        sentences.append(f"The expected entropy is {result.entropy:.2f}.")
    if result.continuum_rate is not None:
        sentences.append(
            "In a single group with the same total correlations, classes are found "
            f"{with_interval(result, 'continuum_rate')} of the time."
        )
    return sentences
