"""Whether a few columns carry the whole verdict, as codes, dates or record numbers would."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tocluster._core.seeds import stream
from tocluster.clusterability.valley import Valley, valley_test
from tocluster.clusterability.valley.evidence import Carrier, evidence_of
from tocluster.preparation.prepared import Prepared

_ROOM_FOR_A_VALLEY = 2.0  # SDs between two sides, under which one feature shows no dip
_MOST = 3
_AGREEING = 0.3  # the correlation of two features' sides


@dataclass(frozen=True)
class SoleFeatures:
    """Features that each split the rows by themselves, while all the others show no valley."""

    names: tuple[str, ...]
    pvalue_without: float
    overlapping: bool
    """Whether classes describe the others far better than one group does."""


def sole_features(
    prepared: Prepared,
    valley: Valley,
    carriers: Sequence[Carrier],
    alpha: float,
    min_group: int | None,
    classes_after: Callable[[Valley, Prepared, float, int | None], object],
) -> SoleFeatures | None:
    """Take away in turn the `carriers` of the `valley`, until the others show no groups.

    Two measurements that split the rows alike bear each other out, and are not suspected.
    """
    numbers, features, seed = prepared.numbers, prepared.features, prepared.seed

    @cache
    def tested(*columns: int) -> Valley:
        chosen, kinds = np.take(numbers, columns, axis=1), tuple(features[j] for j in columns)
        return valley_test(chosen, min_group=min_group, rng=stream(seed), features=kinds)

    def splits(j: int, valley: Valley) -> bool:
        """Whether a feature has a valley of its own, or its few values say each row's side."""
        if features[j].categorical:
            values, sides = np.delete([numbers[:, j], valley.labels], valley.outliers, axis=1)
            if {*values[sides == 0].tolist()}.isdisjoint(values[sides == 1].tolist()):
                return True
        return tested(j).pvalue <= alpha

    names = [feature.name for feature in features]
    rest, taken = list(range(len(names))), list[int]()
    while len(taken) < min(_MOST, len(names) // 2):
        if taken:  # the valley is now that of the remaining features
            carriers = evidence_of(valley, numbers[:, rest], [names[j] for j in rest]).features
        suspects = (
            names.index(carrier.name)
            for carrier in carriers[:_MOST]
            if not (valley.straight and abs(carrier.difference) < _ROOM_FOR_A_VALLEY)
        )
        own = next((j for j in suspects if splits(j, valley)), None)
        if own is None:
            break
        taken.append(own)
        rest.remove(own)
        sides = [tested(j).labels == 1 for j in taken if not features[j].categorical]
        if len(sides) > 1 and np.abs(np.triu(np.corrcoef(sides), 1)).max() > _AGREEING:
            break
        if (valley := tested(*rest)).pvalue > alpha:
            others = replace(
                prepared, values=prepared.values[:, rest], declared=tuple(features[j] for j in rest)
            )
            overlapping = classes_after(valley, others, alpha, min_group) is not None
            return SoleFeatures(tuple(names[j] for j in sorted(taken)), valley.pvalue, overlapping)
    return None
