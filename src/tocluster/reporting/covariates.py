"""What the features were adjusted for, and what they might need to be."""

from tocluster._core.errors import option
from tocluster.preparation.coincidence import Coincidence
from tocluster.reporting.document import Block, Caution
from tocluster.reporting.wording import listing
from tocluster.table.dataset import DataSummary
from tocluster.table.names import as_typed

_MOST_NAMED = 3


def adjusted_for(data: DataSummary) -> list[str]:
    return [column.name for column in data.left_out if column.role == "covariate"]


def coincidence_blocks(
    found: tuple[Coincidence, ...], nouns: str, data: DataSummary
) -> list[Block]:
    if not found:
        return []
    names = [one.name for one in found[:_MOST_NAMED]]
    offer = option("adjust", as_typed([*adjusted_for(data), names[0]]))
    return [
        Caution(
            f"The {nouns} largely coincide with {listing(names)}. If {names[0]} is a nuisance, as "
            f"a site or a batch is, {offer} takes it out and shows whether any groups remain."
        )
    ]


def adjustment_methods(data: DataSummary) -> str:
    """Sentences for a methods paragraph."""
    if not (names := adjusted_for(data)):
        return ""
    kinds = {feature.categorical for feature in data.features}
    ways = {
        False: "Measurements are adjusted by regression, estimated within any clear groups.",
        True: "A categorical answer is replaced by the one at the same quantile among all rows.",
    }
    return " ".join(
        [
            f"The features are first adjusted for {listing(names)}, with indicators for categories "
            "and restricted cubic splines for measurements.",
            *(ways[kind] for kind in sorted(kinds)),
        ]
    )
