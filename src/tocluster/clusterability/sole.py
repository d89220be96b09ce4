"""Whether one column carries the whole verdict, as a code, a date or a record number would."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.seeds import stream
from tocluster.clusterability.valley import valley_test
from tocluster.table.schema import Column


@dataclass(frozen=True)
class SoleFeature:
    """A feature that shows a valley by itself, while all the others together show none."""

    name: str
    pvalue_without: float


def sole_feature(
    numbers: FloatArray,
    features: Sequence[Column],
    suspects: Sequence[str],
    *,
    alpha: float,
    min_group: int | None,
    seed: int,
) -> SoleFeature | None:
    """The first of the `suspects`, those that carry a valley, if it is such a feature."""
    if len(features) < 2 or not suspects:
        return None

    def pvalue(columns: list[int]) -> float:
        chosen, kinds = np.take(numbers, columns, axis=1), tuple(features[j] for j in columns)
        return valley_test(chosen, min_group=min_group, rng=stream(seed), features=kinds).pvalue

    own = [feature.name for feature in features].index(suspects[0])
    if pvalue([own]) > alpha:
        return None
    without = pvalue([j for j in range(len(features)) if j != own])
    return SoleFeature(suspects[0], without) if without > alpha else None
