"""What could have been found, in a sentence."""

import math

from tocluster.planning.sensitivity import Sensitivity
from tocluster.reporting.document import Block, Paragraph, describe
from tocluster.reporting.wording import count, percent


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
        text = f"{size}, two equal groups are found {often} if they lie {result.mahalanobis:.1f} "
        if result.n_features == 1:
            text += "standard deviations apart."
        else:
            text += (
                "standard deviations apart on the score that best tells them apart. Differences "
                f"of d = {d:.2g} would do that, with a group higher on half of the features and "
                "lower on the rest."
            )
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
