"""A plan's answer in a sentence or two, and what would be enough where there is none."""

import numpy as np

from tocluster._core.errors import option
from tocluster.planning.enough import MOST_FEATURES, more_features_can_be_tried
from tocluster.planning.plan import Plan
from tocluster.reporting.planning.outcomes import (
    LIMIT,
    class_model_options,
    in_both_directions,
    with_interval,
)
from tocluster.reporting.simulation.population import figure, sizes_text
from tocluster.reporting.wording import count, listing
from tocluster.simulation.population import Population

SYMBOLS = {"n": "n", "delta": "Δ", "n_features": "number of features"}
NOUNS = {"n": "sample size", "delta": "separation", "n_features": "number of features"}


def goal_text(plan: Plan) -> str:
    target = f"{100 * plan.target:g}%"
    return {
        "detection": f"{target} power to detect the groups",
        "k": f"{target} power to find the groups and their number",
        "accuracy": f"a mean accuracy of {target}",
    }[plan.goal]


def sample_text(plan: Plan) -> str:
    assert plan.n is not None and plan.group_sizes is not None
    settings = plan.population.settings()
    roughly = settings["sizes"] == "random" or "shares_from" in settings
    return f"{count(plan.n, 'observation')} ({sizes_text(plan.group_sizes, roughly=roughly)})"


def headline(plan: Plan) -> str:
    """The answer, for both directions where the user has not chosen and it matters."""
    if (other := plan.other_direction) is None:
        return answer_text(plan)
    text = answer_text(plan)
    needs = f"no {NOUNS[plan.solved]} is enough"
    if other.answer is not None:
        needs = f"you need about {_needed(other)}"
    return in_both_directions(text, needs)


def answer_text(plan: Plan) -> str:
    """For the plan's own population."""
    goal = goal_text(plan)
    if plan.answer is not None:
        if plan.solved == "n":
            return f"You need {_needed(plan)} for {goal}."
        return f"With {sample_text(plan)}, you need {_needed(plan)} for {goal}."
    none = f"No {NOUNS[plan.solved]} is enough"
    tried = f"{goal} is not reached up to {figure(plan.limit)}"
    if plan.too_uncertain:
        if "notes" in plan.population.settings():
            return "The pilot is too small to plan from."
        return "The separation is too uncertain to plan from."
    if not plan.usable:
        return (
            f"{none}: this analysis is unusable here, because it reports groups in more than "
            f"{LIMIT} of samples that have none."
        )
    if plan.needed_delta is not None:
        needed = differences(plan.population.with_delta(plan.needed_delta))
        instead = f", or about {plan.needed_features} such features" if plan.needed_features else ""
        return f"{none}: with {plan.needed_n:,} observations you would need {needed}{instead}."
    if plan.solved == "n":
        return f"{none}, at any separation: {tried}."
    return f"{none} with {sample_text(plan)}: {tried}."


def shortfall(plan: Plan) -> str:
    """What goes with the separation that would be enough."""
    population = plan.population
    text = f"With these groups, {goal_text(plan)} is not reached up to n = {figure(plan.limit)}."
    if plan.needed_features is None and more_features_can_be_tried(population):
        text += f" Up to {MOST_FEATURES} such features are not enough either"
        overlapping = population.mahalanobis < 0.95 * population.delta
        text += ", because correlated features largely repeat each other." if overlapping else "."
    return text


def doubt(plan: Plan) -> str:
    """What an uncertain separation does to the sample size."""
    assert plan.n_interval is not None
    low, high = (f"{n:,}" if n else f"more than {figure(plan.limit)}" for n in plan.n_interval)
    text = (
        "How far apart the groups really are is uncertain, so the sample that they need could be "
        f"anything from {low} to {high} (95% interval)."
    )
    if plan.n is not None:
        return f"{text} The size above reaches the target on average over that uncertainty."
    return (
        f"{text} No reasonable size reaches the target on average. Collect a larger pilot, or "
        f"state the smallest separation that you would not want to miss, with {option('delta')}."
    )


def by_classes(plan: Plan) -> str:
    """What a class model would need, and how often it errs."""
    covariance = plan.pipeline.to_dict()["covariance"]
    tied = covariance == "tied"
    opening = f"A latent class model{' that allows for the correlations' * tied}, chosen by BIC,"
    if plan.n is None:
        return f"{opening} does not reach the target either, up to n = {figure(plan.limit)}."
    text = (
        f"{opening} would need about {count(plan.n, 'observation')}. It reports classes in "
        f"{with_interval(plan, 'false_positive_rate')} of samples from one such group"
    )
    if plan.continuum_rate is not None:
        text += (
            f", and in {with_interval(plan, 'continuum_rate')} of those from a continuum whose "
            "features correlate as much as your groups make them"
        )
    return f"{text}. To plan for it, use {class_model_options(covariance)}."


def _needed(plan: Plan) -> str:
    if plan.solved == "n":
        return sample_text(plan)
    if plan.solved == "delta":
        return differences(plan.population)
    return count(plan.population.n_features, "feature")


def differences(population: Population) -> str:
    """As `own_terms`, and for two groups what a Δ comes to on each feature."""
    text, settings = own_terms(population), population.settings()
    if "delta" not in settings:
        return f"a separation of {text}" if text.startswith("Δ") else text
    m = settings["informative"]
    each = f" (d = {figure(population.delta / m**0.5)} on each of {m:,} features)"
    return f"a separation of {text}" + each * (population.k == 2 and m > 1)


def own_terms(population: Population) -> str:
    """The separation as the user gave it, or as Δ where that was many numbers."""
    settings, parts = population.settings(), []
    if "effect_rate" in settings:
        parts.append(f"a mean d of {1 / settings['effect_rate']:.2f}")
    if "effects" in settings and np.any(settings["effects"]):
        sizes = np.abs(np.ravel(settings["effects"]))
        ends = dict.fromkeys(map(figure, (sizes[sizes > 0].min(), sizes.max())))
        parts.append(f"d = {' to '.join(ends)}")
    for name, noun in (("probabilities", "chances"), ("rates", "mean counts")):
        if name in settings:
            values = np.array([np.hstack(row) for row in settings[name]])
            widest = values[:, np.ptp(values, axis=0).argmax()]
            parts.append(f"{noun} of {widest.min():.2f} against {widest.max():.2f}")
    return (
        listing(parts)
        if parts and "centroids" not in settings
        else f"Δ = {figure(population.delta)}"
    )
