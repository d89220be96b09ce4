"""Among mixtures of the same rows, the one whose components lie apart in the most groups."""

import math

from tocluster._core.arrays import FloatArray
from tocluster._core.lockstep import Search, together
from tocluster.clusterability.valley import constants
from tocluster.pipeline.clusterers.valley_mixture.boundaries import boundaries
from tocluster.pipeline.clusterers.valley_mixture.candidates import Candidate, Grouping, likeliest


def most_divided(
    values: FloatArray, fits: list[Candidate], least: int, share: float, items: tuple[int, ...]
) -> Search[tuple[Grouping, float]]:
    """The best grouping, and the margin by which one more group was missed.

    The rows are a `share` of all, and get as much of each level. `items` are as in `boundaries`.
    """
    top = likeliest(fits)
    if top.bell_shaped:
        fits = [one for one in fits if one.k <= top.k]
    strict = constants.CELL_LEVEL * share / max(sum(one.k - 1 for one in fits), 1)
    best, missed = Grouping(fits[0], [0]), [math.inf] * (fits[-1].k + 1)
    for one in fits[:0:-1]:
        if one.k <= len(best.margins):
            break
        links = yield from together(
            boundaries, values, one.labels, k=one.k, least=least, items=items
        )
        pvalues, shortfall = links.pvalues, top.score - one.score
        promising = sum(pvalue < constants.CLOSE * constants.CLASS_LEVEL for pvalue in pvalues)
        if promising < max(len(best.margins), 1):
            continue
        classes = one.k <= top.k and one.bell_shaped
        level, gain = strict, one.score - max(x.score for x in fits if x.k < one.k)
        all_faint = share == 1 and min(pvalues) > constants.PLAIN
        if classes and min(links.sizes) >= least and (all_faint or gain > constants.LAST_GAIN):
            level = constants.CLASS_LEVEL * share / (1 + shortfall / constants.SHORTFALL)
        # The likeliest classes are as small as any bend in the data, so a valley is no shadow.
        # Nor is it between classes of all the rows: one curve would not have passed the test.
        if not (classes and (one is top or share == 1)):
            under = constants.CLOSE * (level if sum(pvalues) < constants.CLOSE * level else strict)
            pvalues = yield from links.checked(under)
        group_of, kept, closest = links.joined(pvalues, strict, least)
        found = Grouping(one, group_of, [pvalue / strict for pvalue in kept])
        missed[len(kept) + 1] = min(missed[len(kept) + 1], closest / strict)
        if level > strict and sum(pvalues) <= level:
            found = Grouping(one, list(range(one.k)), [pvalue / level for pvalue in pvalues])
        elif level > strict:
            missed[one.k - 1] = min(missed[one.k - 1], sum(pvalues) / level)
        if len(found.margins) >= max(len(best.margins), 1):
            best = found
    return best, missed[len(best.margins) + 1]
