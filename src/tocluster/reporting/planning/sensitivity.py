"""What could have been found, in a sentence."""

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
        delta = f"{result.delta:.{1 if result.delta >= 1 else 2}f}"
        text = (
            f"{size}, two equal groups are found {often} when Δ ≥ {delta} "
            "(the distance between their centres, in within-group SDs)."
        )
        if not 1 / _NOTABLY < result.mahalanobis / result.delta < _NOTABLY:
            text += (
                " That is for differences of alternating sign; as these features correlate, the "
                f"better guide is its Mahalanobis separation, {result.mahalanobis:.1f}."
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
    return f" That size keeps the simulation quick: {', and '.join(differences)} the Δ needed."
