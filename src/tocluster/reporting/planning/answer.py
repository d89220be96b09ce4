"""A plan's answer in a sentence or two, and what would be enough where there is none."""

import numpy as np

from tocluster._core.errors import option
from tocluster.planning.enough import MOST_FEATURES, more_features_can_be_tried
from tocluster.planning.plan import Plan
from tocluster.reporting.planning.outcomes import LIMIT, estimate_text
from tocluster.reporting.simulation.population import figure, separation_text, sizes_text
from tocluster.reporting.wording import count
from tocluster.simulation.population import Population

SYMBOLS = {"n": "n", "delta": "Δ", "n_features": "number of features"}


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
    expected = "about " * (settings["sizes"] == "random" or "shares_from" in settings)
    return f"{count(plan.n, 'observation')} ({expected}{sizes_text(plan.group_sizes)})"


def headline(plan: Plan) -> str:
    """The answer, for both directions where the user has not chosen and it matters."""
    if (other := plan.other_direction) is None:
        return answer_text(plan)
    text = answer_text(plan)
    needs = f"no {SYMBOLS[plan.solved]} is enough"
    if other.answer is not None:
        needs = f"you need {_needed(other)}"
    return (
        f"If the groups differ in the same direction on all features, {text[0].lower()}{text[1:]} "
        f"If the differences alternate in sign, {needs}."
    )


def answer_text(plan: Plan) -> str:
    """For the plan's own population."""
    goal = goal_text(plan)
    if plan.answer is not None:
        if plan.solved == "n":
            return f"You need {_needed(plan)} for {goal}.{_interval(plan)}"
        return f"With {sample_text(plan)}, you need {_needed(plan)} for {goal}."
    none = f"No {SYMBOLS[plan.solved]} is enough"
    tried = f"{goal} is not reached up to {figure(plan.limit)}"
    if plan.too_uncertain:
        from_pilot = "notes" in plan.population.settings()
        cause = "pilot is too small" if from_pilot else "separation is too uncertain"
        return f"The {cause} to plan from: averaged over the doubt, {tried}.{_interval(plan)}"
    if not plan.usable:
        return (
            f"{none}: this rule reaches {goal}, if at all, only with a false-positive rate above "
            f"{LIMIT}, so it is unusable for this design."
        )
    if plan.needed_delta is not None:
        needed = _at_least(plan.population.with_delta(plan.needed_delta))
        instead = f", or about {plan.needed_features} such features" if plan.needed_features else ""
        return f"{none}; you would need {needed}{instead}, with n = {plan.needed_n:,}."
    if plan.solved == "n":
        return f"{none}, at any separation: {tried}."
    return f"{none} with {sample_text(plan)}: {tried}."


def shortfall(plan: Plan) -> str:
    """What goes with the separation that would be enough."""
    population = plan.population
    text = (
        f"At {separation_text(population)}, {goal_text(plan)} is not reached up to "
        f"n = {figure(plan.limit)}."
    )
    if plan.needed_features is None and more_features_can_be_tried(population):
        text += f" Up to {MOST_FEATURES} such features are not enough either"
        overlapping = population.mahalanobis < 0.95 * population.delta
        text += ", because correlated features largely repeat each other." if overlapping else "."
    return text


def by_classes(plan: Plan) -> str:
    """What a class model would need, and how often it errs."""
    tied = plan.pipeline.to_dict()["covariance"] == "tied"
    opening = f"A latent class model{' that allows for the correlations' * tied}, chosen by BIC,"
    if plan.n is None:
        return f"{opening} does not reach the target either, up to n = {figure(plan.limit)}."
    text = (
        f"{opening} would need about {count(plan.n, 'observation')}. It finds classes "
        f"{estimate_text(plan, 'false_positive_rate')} of the time in one such group"
    )
    if plan.continuum_rate is not None:
        text += (
            f", and {estimate_text(plan, 'continuum_rate')} of the time in one whose features "
            "correlate as much as your groups make them"
        )
    how = f"{option('cluster', 'classes')} and {option('rule', 'bic')}"
    return f"{text}. To plan for it, use {how}{', with a tied covariance' * tied}."


def _needed(plan: Plan) -> str:
    if plan.solved == "n":
        return sample_text(plan)
    if plan.solved == "delta":
        return _at_least(plan.population)
    return count(plan.population.n_features, "feature")


def _at_least(population: Population) -> str:
    separation = separation_text(population).replace("=", "≥")
    return f"{separation}, which is {own}" if (own := own_terms(population)) else separation


def own_terms(population: Population) -> str:
    """The separation as the user gave it; empty where that was Δ, or many numbers."""
    settings = population.settings()
    if "effect_rate" in settings:
        return f"a mean d of {1 / settings['effect_rate']:.2f}"
    if "effects" in settings and np.any(settings["effects"]):
        sizes = np.abs(np.ravel(settings["effects"]))
        ends = dict.fromkeys(map(figure, (sizes[sizes > 0].min(), sizes.max())))
        return f"d = {' to '.join(ends)}"
    if "probabilities" in settings and settings["distribution"] == "binary":
        chances = np.array(settings["probabilities"])
        widest = chances[:, np.ptp(chances, axis=0).argmax()]
        return f"chances of {widest.min():.2f} against {widest.max():.2f}"
    return ""


def _interval(plan: Plan) -> str:
    if plan.n_interval is None or (low := plan.n_interval[0]) is None:
        return ""
    high = f"{plan.n_interval[1]:,}" if plan.n_interval[1] else f"more than {figure(plan.limit)}"
    return f" At the true separation, the n needed may be from {low:,} to {high} (95% interval)."
