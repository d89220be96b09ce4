"""What kind of ties each feature has, and draws of the values that may lie behind them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.stacks import Sets, some, stacked
from tocluster.clusterability.ties import Levels, spread_columns
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.items import item_valleys
from tocluster.clusterability.valley.latent import Latent
from tocluster.clusterability.valley.tally import tallies
from tocluster.table.schema import is_item


@dataclass(eq=False, slots=True)
class Ties:
    """The ties of some features. Arrays are features by rows."""

    columns: FloatArray
    levels: Levels
    each_tied: list[bool]
    items: dict[int, tuple[float, float]] = field(default_factory=dict)
    """Each ordinal or two-valued feature's `item_valley`."""
    censored: dict[int, tuple[int, int]] = field(default_factory=dict)
    """For each feature with a floor or a ceiling, the range of the levels between them."""
    floors: list[int] = field(default_factory=list)
    """The features whose floor stands apart from their other values."""

    @property
    def tied(self) -> bool:
        return any(self.each_tied)

    def of(self, chosen: BoolArray) -> "Ties":
        """Of the `chosen` features alone."""
        if all(flags := chosen.tolist()):
            return self
        places = {j: i for i, j in enumerate(chosen.nonzero()[0].tolist())}
        return Ties(
            self.columns[chosen],
            self.levels[chosen],
            list(compress(self.each_tied, flags)),
            {places[j]: valley for j, valley in self.items.items() if j in places},
            {places[j]: between for j, between in self.censored.items() if j in places},
            [places[j] for j in self.floors if j in places],
        )

    def undo(self, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        """The first of its `Draws`."""
        joint, own = Draws([self], rng).next([0])
        return joint[0], own[0]


def find_ties(
    columns: FloatArray, levels: Levels, distinct: IntArray, kinds: Sequence[str]
) -> list[Ties]:
    """Tell items, floors and ceilings from plain rounding, in (sets, features, rows).

    `kinds` are those of the features, if they were declared.
    """
    n = columns.shape[2]
    tied = (distinct > 1) & (distinct < n)
    found = list(map(Ties, columns, levels, tied.tolist()))
    if not tied.any():
        return found
    declared = np.array(kinds or [""] * columns.shape[1])
    item = tied & ((declared == "ordinal") | is_item(distinct, n))
    unordered, valleys = tied & (declared == "nominal"), np.ones((*tied.shape, 2))
    low, high, floor = np.zeros((3, *tied.shape), np.bool_)
    for sets, features, tally in tallies(columns, levels, distinct, tied):
        at, values = (sets, features), tally.values
        valleys[sets, features, 1] = values[:, 0]
        if (ordered := item[at] & ~unordered[at]).any():
            valleys[sets[ordered], features[ordered]] = item_valleys(tally[ordered])
        if not ordered.all():
            # The order of irregular levels tells nothing.
            unordered[at] |= ~item[at] & tally.coarse() & tally.irregular()
            low[at], high[at] = tally.piled_ends()
            middle = values[np.arange(len(sets)), tally.sizes // 2]
            floor[at] = values[:, 1] - values[:, 0] > (middle - values[:, 1]) / 2
    item |= unordered
    for (s, j), (pvalue, cut) in zip(_places(item), valleys[item].tolist(), strict=True):
        found[s].items[j] = pvalue, cut
    censored = (low | high) & ~item
    for s, j in _places(censored):
        found[s].censored[j] = int(low[s, j]), int(distinct[s, j] - high[s, j])
    for s, j in _places(censored & low & floor):
        found[s].floors.append(j)
    return found


def _places(marked: BoolArray) -> Iterator[tuple[int, int]]:
    sets, features = marked.nonzero()
    return zip(sets.tolist(), features.tolist(), strict=True)


class Draws:
    """Draws of the measured values behind some `Ties` whose columns have one shape."""

    def __init__(self, ties: Sequence[Ties], rng: np.random.Generator) -> None:
        self._columns, self._rng = stacked([one.columns for one in ties]), rng
        self._tied, self._latent = [one.tied for one in ties], None
        if not any(self._tied):
            return
        self._levels, (sets, p, n) = stacked([one.levels for one in ties]), self._columns.shape
        item = np.zeros(sets * p, np.bool_)
        item[[s * p + j for s, one in enumerate(ties) for j in one.items]] = True
        self._rounded = ~item.reshape(sets, p)
        # The range of the levels that say something of a feature's shape.
        self._telling = np.zeros((sets, p, 2), np.int32)
        self._telling[self._rounded, 1], coarse = n, ~self._rounded
        for s, one in enumerate(ties):
            for j, between in one.censored.items():
                self._telling[s, j], coarse[s, j] = between, True
            if len(one.floors) >= constants.MANY_FLOORS:
                self._telling[s, one.floors], self._rounded[s, one.floors] = 0, False
        if coarse.any():
            self._latent = Latent(self._levels, coarse, rng)

    def next(self, sets: Sets) -> tuple[FloatArray, FloatArray]:
        """For these sets, the measured values and what each feature shows on its own.

        Both are (sets, features, rows). A value that says nothing of its feature's shape is
        infinite in the second.
        """
        columns = some(self._columns, sets)
        if not any(self._tied[s] for s in sets):
            return columns, columns
        joint, levels, telling = columns.copy(), some(self._levels, sets), some(self._telling, sets)
        if (rounded := some(self._rounded, sets)).any():
            spread_columns(joint, levels, self._rng, rounded, alike=False)
        if self._latent is None:  # no items, floors or ceilings
            return joint, joint
        own = np.where((levels >= telling[..., :1]) & (levels < telling[..., 1:]), joint, np.inf)
        self._latent.draw(np.asarray(sets), joint)
        return joint, own
