"""Whether the clusters add anything to the features, in words."""

from tocluster.followup.added_value import FOLDS, AddedValue
from tocluster.followup.result import FollowedUp
from tocluster.reporting.document import Block, Heading, Paragraph, Table
from tocluster.reporting.followup.parts import Parts


def added_sentence(added: AddedValue | None, parts: Parts) -> str:
    if added is None:
        return f"There is too little to tell whether the {parts.nouns} add to the features."
    ours, theirs = _figure(added.clusters), _figure(added.features)
    scores = "the features as continuous scores"
    if not added.predicts:
        return f"Neither the {parts.nouns} nor the features clearly predict it in new rows."
    if added.winner == "clusters":
        return f"The {parts.nouns} predict it better than {scores} do (R² {ours} against {theirs})."
    if added.adds:
        return (
            f"The {parts.nouns} add to what {scores} predict (R² {_figure(added.both)} with both, "
            f"{theirs} with the scores alone)."
        )
    if added.winner == "features":
        return (
            f"The {parts.nouns} add nothing clear: {scores} predict it better (R² {theirs} against "
            f"{ours})."
        )
    return (
        f"It is not clear that the {parts.nouns} add anything: they predict it with an R² of "
        f"{ours}, and {scores} with {theirs}."
    )


def added_blocks(result: FollowedUp, parts: Parts) -> list[Block]:
    each = [(name, one.added_value) for name, one in result.outcomes.items()]
    if timed := result.survival:
        each.append((f"{timed.time}, {timed.event}", timed.added_value))
    rows = [[name, *map(_figure, (x.clusters, x.features, x.both))] for name, x in each if x]
    if not rows:
        return []
    return [
        Heading(f"Do the {parts.nouns} add anything?"),
        Table(["R² in new rows", parts.nouns.capitalize(), "Features as scores", "Both"], rows),
        Paragraph(
            f"Each figure is from {FOLDS}-fold cross-validation; for categories and survival it is "
            "a pseudo-R², and at 0 or below a prediction is no better than the average. If the "
            f"scores do as well as the {parts.nouns}, the outcome may simply rise along the "
            "features, and is no evidence of types. The scores act in a straight line, so "
            f"{parts.nouns} can also win by following a curve."
        ),
    ]


def _figure(value: float) -> str:
    return f"{value:z.2f}"
