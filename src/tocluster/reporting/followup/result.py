"""What `analyze` and `classes` say of outcomes: a sentence each at first, and the tables later."""

from tocluster.followup.result import FollowedUp
from tocluster.followup.weights import NEGLIGIBLE
from tocluster.reporting.document import Block, Bullets, Heading, Paragraph
from tocluster.reporting.followup.added_value import added_blocks
from tocluster.reporting.followup.outcomes import outcome_blocks, outcome_sentence
from tocluster.reporting.followup.parts import Parts
from tocluster.reporting.followup.survival import survival_blocks, survival_sentence
from tocluster.reporting.wording import percent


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
    parts, corrected = Parts.of(result), result.misplaced is not None
    blocks = [x for one in result.outcomes.values() for x in outcome_blocks(one, parts, corrected)]
    blocks += survival_blocks(result.survival, parts) if result.survival else []
    return blocks + added_blocks(result, parts)


def _compared(result: FollowedUp) -> int:
    return sum(not one.problem for one in (*result.outcomes.values(), result.survival) if one)


def _basis(result: FollowedUp, parts: Parts) -> str:
    if result.misplaced is None:
        said = ["The labels are taken as they stand; any that are wrong shrink a difference."]
    elif result.misplaced < NEGLIGIBLE:
        said = [f"Hardly any row is expected to be in the wrong {parts.noun}."]
    elif result.model.standing == "segments":
        said = [
            f"These figures are those of {len(parts.names)} overlapping groups behind the labels, "
            f"of which {percent(result.misplaced)} would be wrong. The data do not show that there "
            "are such groups: for the rows as they were labelled, see “By the labels”."
        ]
    else:
        said = [
            f"About {percent(result.misplaced)} of the rows are expected to be in the wrong "
            f"{parts.noun}. These figures allow for that; comparing exported labels would not."
        ]
    if result.model.adjustment is not None:
        said.append("The features were adjusted for the covariates, but the outcomes were not.")
    if _compared(result) > 1:
        said.append("Each p-value is for its own outcome, with no correction for their number.")
    return " ".join(said)


def outcome_methods(result: FollowedUp) -> str:
    """Sentences for a methods paragraph."""
    if not _compared(result):
        return ""
    parts = Parts.of(result)
    how, weighted = "by their labels", " and case weights" * (result.dataset.weights is not None)
    if result.misplaced is not None:
        how = (
            "by the three-step method of Bolck, Croon and Hagenaars (Bakk and Vermunt 2016), "
            f"which allows for the {percent(result.misplaced, 1)} of rows that are expected to be "
            "misplaced"
        )
    said = [
        f"Outcomes take no part in the clustering, and are compared across the {parts.nouns} "
        f"{how}, with robust standard errors{weighted}."
    ]
    if result.survival and not result.survival.problem:
        said.append(
            "Survival is described by Kaplan-Meier curves and Cox's hazard ratios with the same "
            "weights, and tested by the log-rank test."
        )
    if len(parts.names) > 2:
        said.append("Pairwise p-values and intervals are corrected by Šidák's method.")
    said.append(
        f"Cross-validated ridge regressions compare the {parts.nouns} with the features as "
        "continuous predictors."
    )
    return " ".join(said)
