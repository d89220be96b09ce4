"""The finding of overlapping classes, in words."""

import numpy as np

from tocluster.clusterability.continuum import Comparison, Overlap
from tocluster.reporting.document import Block, Headline, Paragraph
from tocluster.reporting.wording import count, listing

_COMPARED = {
    "answers": "latent classes of the answers, with any measurements cut into quartiles",
    "features": "latent profiles of the measured features",
    "axes": "Gaussian mixtures on the leading principal components of the measured features",
}


def overlap_blocks(comparison: Comparison, classes: Overlap, test: str) -> list[Block]:
    """The headline and its evidence; `test` is the valley test's result, in brackets."""
    sizes = listing([f"{size:,}" for size in np.bincount(classes.labels, minlength=classes.k)])
    return [
        Headline(
            f"Overlapping classes describe the data better than one group does, but no valley "
            f"was found between them {test}."
        ),
        Paragraph(
            f"{_result(comparison)} {_joined(comparison, classes)}The classes hold {sizes} rows, "
            f"and a row's own class has a probability of "
            f"{classes.memberships.max(axis=1).mean():.0%} on average."
        ),
        Paragraph(
            "That does not show distinct kinds. The classes could still be stretches of a curved "
            "continuum, and rows near a boundary could belong to either side."
        ),
    ]


def overlap_methods(comparison: Comparison) -> str:
    """For a paper's methods."""
    return (
        f"We then compared {_COMPARED[comparison.on]}, with the best single group, in "
        f"{count(comparison.n_rows, 'observation')}. {_result(comparison)}"
    )


def _result(comparison: Comparison) -> str:
    rival = "whose features may have any skew, tails and correlations"
    if comparison.on == "answers":
        rival = "with independent answers, which continuous traits did not improve"
        if comparison.traits:
            rival = f"with {count(comparison.traits, 'continuous trait')} behind the answers"
    return (
        f"A model of {comparison.k} classes fits better than the best single group, {rival}. Its "
        f"log-likelihood is higher by {comparison.lead:,.0f} after allowing for its complexity, "
        f"where {comparison.needed:,.0f} was required."
    )


def _joined(comparison: Comparison, classes: Overlap) -> str:
    if classes.k == comparison.k:
        return ""
    return f"The rows are assigned to {classes.k} classes, which stand further apart. "
