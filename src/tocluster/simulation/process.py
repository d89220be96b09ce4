"""The numbers behind a population, and drawing rows from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import FloatArray, IntArray
from tocluster.simulation import geometry, uncertainty
from tocluster.simulation.answers import ITEMS, answered, cut_points
from tocluster.simulation.distributions import TAIL_DF, TRANSFORMS, column_of, columns_by_kind
from tocluster.simulation.margins import Margin
from tocluster.simulation.observed import Observed, observe
from tocluster.simulation.sizes import apportion
from tocluster.simulation.spread import Spread
from tocluster.table.schema import Column

MOST_VALUES = 200_000_000
"""In one data set: 1.6 GB."""

Settings: TypeAlias = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Process:
    """Normal variables in each group, which are then recorded as their kinds of features."""

    settings: Settings
    """Every option that applies, resolved."""
    defaulted: frozenset[str]
    """Those of them that were not chosen, and follow from the others."""
    centroids: FloatArray
    spread: Spread
    margins: tuple[Margin, ...]
    """Of the last features, whose probabilities or rates are given."""
    counted: tuple[float, ...]
    """The shares that decide the number of rows. Rounded ones outlast the groups themselves."""

    @property
    def chosen(self) -> Settings:
        """The settings from which to make a changed population."""
        return {name: x for name, x in self.settings.items() if name not in self.defaulted}

    @property
    def weights(self) -> tuple[float, ...]:
        return tuple(self.settings["weights"])

    @property
    def n_features(self) -> int:
        return int(self.centroids.shape[1])

    @property
    def n_free(self) -> int:
        """How many features come before those of the `margins`."""
        return self.n_features - len(self.margins)

    @cached_property
    def centre(self) -> FloatArray:
        return np.asarray(np.average(self.centroids, axis=0, weights=self.weights))

    @cached_property
    def pooled(self) -> Spread:
        return self.spread.pooled(self.weights)

    @cached_property
    def delta(self) -> float:
        return geometry.nearest(self.centroids / self.pooled.sd(), self._beyond)

    @cached_property
    def mahalanobis(self) -> float:
        return geometry.nearest(self.pooled.whiten(self.centroids), self._beyond)

    @cached_property
    def accuracy_ceiling(self) -> float:
        settings = self.settings
        own_shapes = self.margins or len(self.spread.matrices) > 1
        doubtful = "uncertainty" in settings or "shares_from" in settings
        if own_shapes or doubtful or ("heavy-tailed", 0) in self._kinds:
            return 1.0
        # Recording the underlying variables as answers, or not at all, can only lose by it.
        return geometry.bayes_accuracy(self._measured.whiten(self.centroids), self.weights)

    @cached_property
    def observed(self) -> Observed | None:
        exact = self.settings["distribution"] == "normal" and self.settings["reliability"] == 1
        return None if exact else observe(self.draw, self.weights, self.n_features)

    @cached_property
    def features(self) -> tuple[Column, ...]:
        settings, p = self.settings, self.n_features
        names = settings.get("names") or [f"x{j + 1}" for j in range(p)]
        kinds = np.broadcast_to(settings["distribution"], p).tolist()
        levels = np.broadcast_to(settings.get("categories", 2), p).tolist()
        if "answers" in settings:
            levels = [len(shares) for shares in settings["answers"]]
        levels[self.n_free :] = [len(margin.codes) for margin in self.margins]
        return tuple(map(column_of, names, kinds, levels))

    def group_sizes(self, n: int) -> tuple[int, ...]:
        n = checks.integer("n", n, low=1, high=MOST_VALUES // self.n_features)
        counts = apportion(n, self.counted, rounded=self.settings["sizes"] == "rounded")
        return counts if len(self.weights) > 1 else (sum(counts),)

    def stack(
        self, n: int, count: int, rng: np.random.Generator, *, plausible: bool
    ) -> tuple[FloatArray, IntArray]:
        """With `plausible`, each data set has its own draw of whatever is uncertain."""
        settings, sizes, k = self.settings, self.group_sizes(n), len(self.weights)
        stretch, at_random = None, settings["sizes"] == "random"
        if plausible and "uncertainty" in settings:
            # One from each slice of the distribution, which averages over it with less noise.
            levels = (rng.permutation(count) + rng.random(count)) / count
            stretch = uncertainty.factors(settings["uncertainty"], levels[:, None, None])
        if plausible and "shares_from" in settings:
            rows = np.multiply(self.weights, settings["shares_from"])
            labels = uncertainty.labels(rows, count, sum(sizes), rng, at_random=at_random)
            values = self.draw(labels, rng, stretch=stretch)
        elif at_random:
            labels = np.sort(rng.choice(k, (count, sum(sizes)), p=self.weights), axis=1)
            values = self.draw(labels, rng, stretch=stretch)
        else:
            each = np.repeat(np.arange(k, dtype=np.int64), sizes)
            values, labels = self.draw(each, rng, count, stretch=stretch), np.tile(each, (count, 1))
        if "missing" in settings:
            _lose_cells(values, settings["missing"], rng)
        return values, labels

    def draw(
        self,
        labels: IntArray,
        rng: np.random.Generator,
        *copies: int,
        stretch: FloatArray | None = None,
    ) -> FloatArray:
        """Complete rows of the given groups, shaped (*copies, *labels.shape, features)."""
        values = rng.standard_normal((*copies, *labels.shape, self.n_features))
        values = self._measured.spread_out(values, labels)
        if (heavy := self._kinds.get(("heavy-tailed", 0))) is not None:
            values[..., heavy] /= np.sqrt(rng.chisquare(TAIL_DF, (*values.shape[:-1], 1)) / TAIL_DF)
        if stretch is not None:
            values += (stretch - 1) * (self.centroids - self.centre)[labels]
        values[..., : self.n_free] += self.centroids[labels, : self.n_free]
        for (kind, categories), columns in self._kinds.items():
            if kind in ITEMS and "answers" in self.settings:
                values[..., columns] = answered(values[..., columns], self._cuts[columns], kind)
            elif kind in TRANSFORMS:
                z = values[..., columns] - self.centre[columns]
                z /= self._measured.pooled(self.weights).sd()[columns]
                values[..., columns] = TRANSFORMS[kind](z, categories)
        sds = np.sqrt(self._measured.variances())
        for group in range(len(self.weights) if self.margins else 0):
            rows = np.broadcast_to(labels == group, values.shape[:-1])
            for j, margin in enumerate(self.margins, self.n_free):
                column = values[..., j]
                column[rows] = margin.answered(column[rows] / sds[group % len(sds), j], group)
        return values

    @property
    def _beyond(self) -> FloatArray | float:
        return sum(margin.beyond for margin in self.margins)

    @cached_property
    def _kinds(self) -> dict[tuple[str, int], IntArray]:
        kinds = np.broadcast_to(self.settings["distribution"], self.n_features)
        categories = np.broadcast_to(self.settings.get("categories", 0), self.n_features)
        return columns_by_kind(kinds[: self.n_free], categories[: self.n_free])

    @cached_property
    def _cuts(self) -> FloatArray:
        sds = np.sqrt(self._measured.variances())
        return cut_points(self.settings["answers"], self.centroids, sds, self.weights)

    @cached_property
    def _measured(self) -> Spread:
        reliability = np.asarray(self.settings["reliability"])
        return self.spread.plus(self.pooled.sd() ** 2 * (1 / reliability - 1))


def _lose_cells(values: FloatArray, shares: Any, rng: np.random.Generator) -> None:
    """Completely at random. Someone who gave no answer at all is not among the n, so keeps one."""
    luck = rng.random(values.shape) - shares
    values[(luck < 0) & (luck < luck.max(axis=-1, keepdims=True))] = np.nan
