"""Among mixtures of the same rows, the one whose components lie apart in the most groups."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import IntArray
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.cells import Boundaries
from tocluster.models.mixture import Fit
from tocluster.pipeline.clusterers.valley_mixture.fits import score


@dataclass(frozen=True)
class Grouping:
    fit: Fit
    group_of: IntArray
    """Of each component."""
    margins: list[float]
    """Each valley's p-value, as a share of the level that it had to reach."""


def most_divided(
    fits: list[Fit], least: int, share: float, items: Sequence[int]
) -> tuple[Grouping, float]:
    """The best grouping, and the margin by which one more group was missed.

    The rows are a `share` of all, and get as much of each level. `items` are as in `Boundaries`.
    """
    scores = {one: score(one) for one in fits}
    likeliest = max(fits, key=scores.__getitem__)
    bell_shaped = _like_classes(likeliest)
    if bell_shaped:
        fits = [one for one in fits if one.k <= likeliest.k]
    strict = constants.CELL_LEVEL * share / max(sum(one.k - 1 for one in fits), 1)
    best, missed = Grouping(fits[0], np.zeros(1, np.int64), []), [math.inf] * (fits[-1].k + 1)
    columns = np.ascontiguousarray(fits[0].rows.values.T)
    for one in fits[:0:-1]:
        if one.k <= len(best.margins):
            break
        links = Boundaries(columns[None], one.memberships.argmax(axis=1)[None], one.k, least, items)
        pvalues, shortfall = links.pvalues[0].tolist(), scores[likeliest] - scores[one]
        promising = sum(pvalue < constants.CLOSE * constants.CLASS_LEVEL for pvalue in pvalues)
        if promising < max(len(best.margins), 1):
            continue
        classes = bell_shaped
        if one is not likeliest:
            classes = one.k < likeliest.k and _like_classes(one)
        level, gain = strict, scores[one] - max(scores[x] for x in fits if x.k < one.k)
        all_faint = share == 1 and min(pvalues) > constants.PLAIN
        if classes and links.sizes.min() >= least and (all_faint or gain > constants.LAST_GAIN):
            level = constants.CLASS_LEVEL * share / (1 + shortfall / constants.SHORTFALL)
        # The likeliest classes are as small as any bend in the data, so a valley is no shadow.
        # Nor is it between classes of all the rows: one curve would not have passed the test.
        if not (classes and (one is likeliest or share == 1)):
            under = constants.CLOSE * (level if sum(pvalues) < constants.CLOSE * level else strict)
            pvalues = links.checked(under)[0].tolist()
        group_of, kept, closest = links.joined(0, pvalues, strict)
        found = Grouping(one, group_of, [pvalue / strict for pvalue in kept])
        missed[len(kept) + 1] = min(missed[len(kept) + 1], closest / strict)
        if level > strict and sum(pvalues) <= level:
            found = Grouping(one, np.arange(one.k), [pvalue / level for pvalue in pvalues])
        elif level > strict:
            missed[one.k - 1] = min(missed[one.k - 1], sum(pvalues) / level)
        if len(found.margins) >= max(len(best.margins), 1):
            best = found
    return best, float(missed[len(best.margins) + 1])


def _like_classes(one: Fit) -> bool:
    """Whether the components are bell-shaped."""
    n, p = one.rows.values.shape
    squares = one.squared_distances[np.arange(n), one.memberships.argmax(axis=1)]
    kurtosis = n * (squares @ squares) / (np.add.reduce(squares) ** 2 + 1e-300) * p / (p + 2)
    return bool(kurtosis > constants.BELL)
