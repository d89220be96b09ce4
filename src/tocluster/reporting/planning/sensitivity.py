"""What could have been found, in a sentence."""

import math

from tocluster.planning.sensitivity import Sensitivity
from tocluster.reporting.document import Block, Paragraph, describe
from tocluster.reporting.wording import count, percent

_NOTABLY = 1.15


@describe.register
def _(result: Sensitivity) -> list[Block]:
    return [Paragraph(sentence(result))]


def sentence(result: Sensitivity) -> str:
    """What data of this size and kind can show."""
    size = f"With {count(result.n, 'row')} and {count(result.n_features, 'feature')} like these"
    often = f"{percent(result.target)} of the time"
    if result.delta is None or result.mahalanobis is None:
        text = f"{size}, two equal groups are not found {often}, however far apart they are."
    else:
        d = result.delta / math.sqrt(result.n_features)
        text = f"{size}, two equal groups are found {often} if they differ by d = {d:.2g}"
        if result.n_features > 1:
            text += f" on every feature, or {result.delta:.1f} standard deviations in all"
        text += "."
        if result.delta > _NOTABLY * result.mahalanobis:
            text += " Less can be enough where the differences go against the correlations."
    return text + _at_full_size(result)


def _at_full_size(result: Sensitivity) -> str:
    """Which way the answer moves, where the data are larger than what was simulated."""
    rows, features = result.data.n_rows, len(result.data.columns)
    differences = [
        *([f"your {rows:,} rows lower"] if rows > result.n else []),
        *([f"your {features:,} features raise"] if features > result.n_features else []),
    ]
    if not differences:
        return ""
    moves = ", and ".join(differences)
    return f" That size keeps the simulation quick: {moves} the difference needed."
