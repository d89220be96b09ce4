"""A model, and the rows that it assigned, in words."""

import numpy as np

from tocluster.pipeline.model import Model, Prediction
from tocluster.reporting.data import describe_data
from tocluster.reporting.document import Block, Caution, Headline, Paragraph, Table, describe
from tocluster.reporting.wording import count, listing, percent

_STANDINGS = {
    "clusters": "clusters",
    "classes": "overlapping classes",
    "segments": "segments of a continuum",
    "given": "groups that were given",
}
_DOUBTFUL = 0.8


def model_text(model: Model) -> str:
    what = f"{model.k} {_STANDINGS[model.standing]}" if model.names else "one group, no clusters"
    features = listing([feature.name for feature in model.features])
    return f"Model of {what}, fitted to {count(model.n_rows, 'row')} of {features}."


def cautions(prediction: Prediction) -> list[str]:
    """What whoever uses the labels must know."""
    found = list(prediction.data.cautions)
    if unlike := prediction.rows[prediction.unlike].tolist():
        found.append(
            f"Unlike any cluster: data row{'s' if len(unlike) > 1 else ''} "
            f"{listing([f'{row + 1:,}' for row in unlike])}. Such a row gets the nearest cluster, "
            "which may mean little. Check its values and their units."
        )
    if prediction.n_empty and prediction.names:
        found.append(f"In no cluster for want of any value: {count(prediction.n_empty, 'row')}.")
    return found


@describe.register
def _describe(prediction: Prediction) -> list[Block]:
    rows, data = len(prediction.labels), describe_data(prediction.data)
    if not prediction.names:
        return [Headline("No row is assigned: the model's analysis found no clusters."), *data]
    table, certainty = [], prediction.certainty
    for label, (name, size) in enumerate(zip(prediction.names, prediction.sizes, strict=True)):
        sure = f"{certainty[prediction.labels == label].mean():.2f}" if size else "–"
        shares = size / rows, prediction.fitted_shares[label]
        table.append([name, f"{size:,}", *map(percent, shares), sure])
    assigned, doubtful = sum(prediction.sizes), int(np.sum(certainty < _DOUBTFUL))
    how_many = count(rows, "row") if assigned == rows else f"{assigned:,} of {count(rows, 'row')}"
    return [
        Headline(
            f"Assigned {how_many} to the model's {len(prediction.names)} "
            f"{_STANDINGS[prediction.standing]}."
        ),
        *(Caution(text) for text in cautions(prediction) if text not in prediction.data.notes),
        Table(["Cluster", "Rows", "Share", "Share when fitted", "Certainty"], table),
        Paragraph(
            f"Certainty is a row's membership of its own cluster; it is under {_DOUBTFUL} for "
            f"{count(doubtful, 'row') if doubtful else 'no row'}. A model assigns rows whether or "
            "not they hold its clusters, so this is no evidence that they do."
        ),
        *data,
    ]
