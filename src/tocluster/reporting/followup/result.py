"""What `analyze` and `classes` say of outcomes: a sentence each at first, and the tables later."""

from tocluster.followup.outcomes import Outcome
from tocluster.followup.result import FollowedUp
from tocluster.followup.survival import Survival
from tocluster.followup.weights import NEGLIGIBLE
from tocluster.reporting.document import Block, Bullets, Heading, Paragraph
from tocluster.reporting.followup.added_value import added_blocks
from tocluster.reporting.followup.outcomes import outcome_blocks, outcome_sentence
from tocluster.reporting.followup.parts import Parts
from tocluster.reporting.followup.survival import survival_blocks, survival_sentence
from tocluster.reporting.wording import listing, percent


def was_asked(result: FollowedUp) -> bool:
    return bool(result.outcomes or result.survival)


def outcomes_in_brief(result: FollowedUp) -> list[Block]:
    if not was_asked(result):
        return []
    parts = Parts.of(result)
    sentences = [outcome_sentence(outcome, parts) for outcome in result.outcomes.values()]
    sentences += [survival_sentence(result.survival, parts)] if result.survival else []
    blocks: list[Block] = [Heading("Outcomes"), Bullets(sentences)]
    return [*blocks, Paragraph(_basis(result, parts))] if _compared(result) else blocks


def outcomes_in_full(result: FollowedUp) -> list[Block]:
    parts = Parts.of(result)
    blocks = [x for one in result.outcomes.values() for x in outcome_blocks(one, parts)]
    blocks += survival_blocks(result.survival, parts) if result.survival else []
    return blocks + added_blocks(result, parts)


def _compared(result: FollowedUp) -> dict[str, Outcome | Survival]:
    each: dict[str, Outcome | Survival] = dict(result.outcomes)
    if result.survival:
        each[f"the time until {result.survival.event}"] = result.survival
    return {name: one for name, one in each.items() if not one.problem}


def _allowance(result: FollowedUp, parts: Parts) -> list[str]:
    if result.misplaced is None:
        return ["The labels are taken as they stand; any that are wrong shrink a difference."]
    if result.misplaced < NEGLIGIBLE:
        return [f"Hardly any row is expected to be in the wrong {parts.noun}."]
    compared, wrong = _compared(result), percent(result.misplaced)
    plain = [name for name, one in compared.items() if not one.corrected]
    graded = [
        x for x, y in compared.items() if y.corrected and y.added_value and y.added_value.graded
    ]
    said = [
        f"For {listing(plain)} the {parts.nouns} are compared as they were labelled, since neither "
        "the features nor the outcome point to groups behind them."
    ] * bool(plain)
    if len(plain) == len(compared):
        return said
    if result.model.standing == "segments":
        said.append(
            f"The {'other ' * bool(plain)}figures are those of overlapping groups behind the "
            f"labels, of which {wrong} would be wrong. The data do not show that there are such "
            "groups: the details also give the figures by the labels."
        )
    else:
        said.append(
            f"About {wrong} of the rows are expected to be in the wrong {parts.noun}. These "
            "figures allow for that; comparing exported labels would not."
        )
    if graded:
        said.append(
            f"The features go with {listing(graded)} within a {parts.noun} too, which can make the "
            "correction overshoot: report the figures by the labels beside it."
        )
    return said


def _basis(result: FollowedUp, parts: Parts) -> str:
    said = _allowance(result, parts)
    if result.model.adjustment is not None:
        said.append("The features were adjusted for the covariates, but the outcomes were not.")
    if len(_compared(result)) > 1:
        said.append("Each p-value is for its own outcome, with no correction for their number.")
    return " ".join(said)


def outcome_methods(result: FollowedUp) -> str:
    """Sentences for a methods paragraph."""
    if not _compared(result):
        return ""
    parts = Parts.of(result)
    how, weighted = "by their labels", " and case weights" * (result.dataset.weights is not None)
    plain = [name for name, one in _compared(result).items() if not one.corrected]
    if result.misplaced is not None and len(plain) < len(_compared(result)):
        how = (
            "by the three-step method of Bolck, Croon and Hagenaars (Bakk and Vermunt 2016), "
            f"which allows for the {percent(result.misplaced, 1)} of rows that are expected to be "
            f"misplaced{f' ({listing(plain)} by the labels alone)' * bool(plain)}"
        )
    said = [
        f"Outcomes take no part in the clustering, and are compared across the {parts.nouns} "
        f"{how}, with robust standard errors{weighted}."
    ]
    if result.survival and not result.survival.problem:
        said.append(
            "Survival is described by Kaplan-Meier curves and Cox's hazard ratios, and tested by "
            "the log-rank test."
        )
    if len(parts.names) > 2:
        said.append("Pairwise p-values and intervals are corrected by Šidák's method.")
    said.append(
        f"Cross-validated ridge regressions compare the {parts.nouns} with the features as "
        "continuous predictors."
    )
    return " ".join(said)
