"""A pipeline applied to a stack of data sets. Each stage is computed when it is first needed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.lazy import lazy
from tocluster._core.scaling import Scaling, standardize
from tocluster._core.seeds import stream
from tocluster._core.stacks import some, stacked
from tocluster.clusterability.continuum import Overlap
from tocluster.clusterability.valley import Valley, min_group_rows
from tocluster.clusterability.verdict import classes_after_each, valleys_of
from tocluster.models.assigner import Assigner
from tocluster.models.cluster_mixture import ClusterMixture
from tocluster.models.neighbours import Neighbours
from tocluster.models.projected import Projected
from tocluster.pipeline.classes_instead import with_classes
from tocluster.pipeline.pipeline import Pipeline
from tocluster.pipeline.placing import Placing, labels_of
from tocluster.pipeline.ratio_rule import RatioTests
from tocluster.pipeline.rules import RULES, VERDICTS, Decisions
from tocluster.pipeline.scores import silhouettes
from tocluster.pipeline.steps import UNASSIGNED, Partitions, Reduction, Request
from tocluster.preparation.encoding import Encoding, indicators
from tocluster.preparation.prepared import Prepared, together
from tocluster.preparation.skew import with_skew
from tocluster.table.schema import Column

# Each stage has its own random stream, so that changing one leaves the others' draws alone.
_STAGES = ("valley", "rule", "reduce", "cluster", "score", "describe", "classes")


def useful_threads(pipeline: Pipeline, values: int) -> int | None:
    """The most threads that pay on data sets of so many values; None where any number does.

    On small data a third of the default is Python, for which threads have to queue.
    """
    valleys = pipeline.rule in VERDICTS or pipeline.clusterer.follows_valley
    return 2 + values // 2_500 if valleys and pipeline.reduce in (None, "pca") else None


@dataclass(frozen=True, eq=False)
class Run:
    pipeline: Pipeline
    stack: FloatArray
    """(sets, rows, features) as recorded, with NaN for what is missing."""
    seed: int
    also_k: int | None = None
    """A k to fit even if it is no candidate: in a simulation, the true one."""
    features: tuple[Column, ...] | None = None
    """What each feature is; None for bare numbers."""
    nulls: Mapping[int, FloatArray] | None = None
    """For some k, likelihood ratios under k - 1 classes, which spare each set its bootstrap."""

    def knowing(self, valleys: tuple[Valley, ...], *overlaps: Overlap | None) -> "Run":
        """This run, spared the tests that the caller has made of the same data."""
        vars(self).update({"valleys": valleys} | ({"overlaps": overlaps} if overlaps else {}))
        return self

    def but(self, **keywords: object) -> "Run":
        """Another pipeline on the same data, sharing whatever it leaves as it is."""
        other = replace(self, pipeline=self.pipeline.replace(**keywords))
        shared = ["tested", "valleys", "overlaps"]
        if other.pipeline.clusterer.takes == self.pipeline.clusterer.takes or self._plain:
            shared += ["tables", "prepared", "reduction"]
        vars(other).update({name: vars(self)[name] for name in shared if name in vars(self)})
        return other

    def among(self, sets: IntArray) -> "Run":
        """This run on some of its data sets, sharing the tests that it has made of them."""
        other = replace(self, stack=self.stack[sets])
        for name in {"tested", "valleys", "overlaps"} & set(vars(self)):
            vars(other)[name] = tuple(vars(self)[name][index] for index in sets)
        return other

    def on(self, stack: FloatArray, seed: int) -> "Run":
        """The pipeline on other numbers like `prepared`."""
        return Run(self.pipeline.replace(transform=False), stack, seed)

    def rng(self, stage: str) -> np.random.Generator:
        return stream(self.seed, _STAGES.index(stage))

    @property
    def rows(self) -> int:
        return int(self.stack.shape[1])

    @property
    def alpha(self) -> float:
        return self.pipeline.alpha

    @property
    def min_group(self) -> int | None:
        return min_group_rows(self.pipeline.min_group, self.rows)

    @lazy
    def candidates(self) -> list[int]:
        """The candidate k that so many rows allow; none where the clusterer needs none."""
        if self.pipeline.k is None:
            return []
        wanted = self.pipeline.candidates
        allowed = [k for k in wanted if k < self.rows]
        if not allowed:
            raise InputError(
                f"{self.rows} rows are too few for {wanted[0]} clusters: lower {option('k')}.",
                option="k",
            )
        return allowed

    @lazy
    def tested(self) -> tuple[Prepared, ...]:
        """Each data set as the valley test takes it."""
        return self._prepare(self.pipeline.transform)

    @lazy
    def tables(self) -> tuple[Prepared, ...]:
        """Each data set as the clusterer takes it."""
        return self.tested if self._transforms == self.pipeline.transform else self._prepare(False)

    @lazy
    def prepared(self) -> FloatArray:
        """(sets, rows, numbers), complete."""
        if self._nominal:
            each = enumerate(together(self.tables))
            return np.array([self.encoding(i).apply(table.filled) for i, table in each])
        return standardize(self._filled) if self.pipeline.scale else self._filled

    def encoding(self, index: int) -> Encoding:
        """What turns one set's cells into `prepared`."""
        table = self.tables[index]
        if self.pipeline.clusterer.takes == "ranks" and self.pipeline.reduce is None:
            categories = table.ranked.categories
        else:
            categories = indicators(table.filled, self.features or ())
        return Encoding(categories, self._scaling[index] if self.pipeline.scale else None)

    @lazy
    def valleys(self) -> tuple[Valley, ...]:
        return tuple(valleys_of(self.tested, self.min_group, self.rng("valley"), self.alpha))

    @lazy
    def overlaps(self) -> tuple[Overlap | None, ...]:
        """Each set's classes, if they overlap or assign its rows better than a valley does."""
        return tuple(classes_after_each(self.valleys, self.tested, self.alpha, self.min_group))

    @lazy
    def decisions(self) -> Decisions:
        return self.pipeline.bound(RULES[self.pipeline.rule].decide)(self)

    @lazy
    def reduction(self) -> Reduction:
        if (reducer := self.pipeline.reducer) is None:
            return Reduction(self.prepared)
        return self.pipeline.bound(reducer)(self.prepared, self.rng("reduce"))

    @lazy
    def fitted_ks(self) -> list[int]:
        """The k of each solution; 0 for the clusterer's own choice."""
        if self.pipeline.clusterer.finds_k:
            return [0]
        own = [0] if self.pipeline.k is None else []
        return sorted({*own, *self.candidates, *([self.also_k] if self.also_k else [])})

    @lazy
    def partitions(self) -> Partitions:
        """The solution for each of `fitted_ks`."""
        if not self.pipeline.assigns_classes:
            return self._clustered(list(range(len(self.stack))))
        rng = self.rng("classes")
        return with_classes(self.tested, self.overlaps, self.fitted_ks, self._clustered, rng)

    def _clustered(self, sets: list[int]) -> Partitions:
        pipeline, clusterer = self.pipeline, self.pipeline.clusterer
        features = self.features if self._takes == "ranks" else None
        if self._takes == "cells":
            features = self.tables[0].features
        request = Request(
            ks=np.array([k for k in self.fitted_ks if k], dtype=np.int64),
            rng=self.rng("cluster"),
            open_ended=pipeline.k is None,
            features=features,
            min_group=self.min_group,
            alpha=pipeline.alpha,
            valleys=tuple(np.array(self.valleys)[sets]) if clusterer.follows_valley else None,
            classes=pipeline.assigns_classes,
        )
        if self._takes == "cells":
            stack = self.stack
        elif self._takes == "gaps" and not self._plain:
            stack = np.array([self.encoding(i).apply(x.cells) for i, x in enumerate(self.tables)])
        else:
            stack = self.reduction.values
        return pipeline.bound(clusterer.fit)(some(stack, sets), request)

    @lazy
    def ratio_tests(self) -> tuple[RatioTests, ...]:
        if self.pipeline.cluster != "classes":
            return self.but(cluster="classes", select=None, k=2).ratio_tests
        sets = enumerate(self.partitions.series or ())
        return tuple(RatioTests(one, self.seed + i, self.alpha, self.nulls) for i, one in sets)

    @lazy
    def silhouettes(self) -> FloatArray:
        """(sets, solutions); fuzzy where that is the score that selects k."""
        fuzzy = self.pipeline.selection == "fuzzy-silhouette"
        return silhouettes(self.reduction.values, self.partitions, self.rng("score"), fuzzy=fuzzy)

    @lazy
    def choice(self) -> IntArray:
        """Which solution each data set selects."""
        if not self.fitted_ks[0]:
            return np.zeros(len(self.stack), np.int64)
        if self.pipeline.selection.endswith("silhouette"):
            scores = self.silhouettes
        elif self.pipeline.selection == "blrt":
            ks, last = np.array(self.fitted_ks), [[tests.k] for tests in self.ratio_tests]
            scores = np.where(ks <= last, ks, -ks)
        elif self.partitions.support is not None:
            # The largest k that is supported, or else the smallest.
            scores = np.where(self.partitions.support >= 0, 1, -1) * np.array(self.fitted_ks)
        else:
            assert self.partitions.bic is not None
            scores = -self.partitions.bic
        eligible = np.flatnonzero(np.isin(self.fitted_ks, self.candidates))
        best: IntArray = eligible[scores[:, eligible].argmax(axis=1)]
        return best

    @lazy
    def labels(self) -> IntArray:
        """(sets, rows) of the selected solution, whatever the rule says."""
        return self._labels(self.choice)

    @lazy
    def k(self) -> IntArray:
        """How many clusters the selected solution holds."""
        present = np.zeros((len(self.stack), self.labels.max() + 2), dtype=np.bool_)
        np.put_along_axis(present, self.labels + 1, True, axis=1)
        counts: IntArray = present[:, 1:].sum(axis=1)
        return counts

    @lazy
    def silhouette(self) -> FloatArray:
        """Of the selected solution."""
        return self.silhouettes[np.arange(len(self.stack)), self.choice]

    def labels_at(self, k: int) -> IntArray:
        """(sets, rows) of the solution with `k` clusters, for a method that can be told k."""
        index = 0 if self.pipeline.clusterer.finds_k else self.fitted_ks.index(k)
        return self._labels(np.full(len(self.stack), index))

    def placing(self, index: int, solution: int) -> Placing:
        """How one solution of one set places any rows."""
        table, fitted = self.tables[index], self.partitions.model
        linear = self.pipeline.reduce is None or self.reduction.axes is not None
        if fitted is None or not linear:
            return self.placing_by_rows(index, self.partitions.labels[index, solution])
        assigner: Assigner = fitted(index, solution)
        if isinstance(assigner, Placing):
            return assigner
        if self._takes == "cells":
            return Placing((), Encoding(), assigner)
        if self.reduction.axes is not None:
            centre = self.prepared[index].mean(axis=0)
            assigner = Projected(centre, self.reduction.axes[index], assigner)
        # A mixture of the features themselves places a row by the likelihood of what it has.
        unprojected = isinstance(assigner, ClusterMixture) and assigner.projection is None
        filler = None if unprojected or self._takes == "gaps" else table.filler
        return Placing(table.logarithms, self.encoding(index), assigner, filler)

    def placing_by_rows(self, index: int, labels: IntArray) -> Placing:
        """How any labels of one set place other rows: by their neighbours."""
        table, encoding = self.tables[index], self.encoding(index)
        unassigned = bool(labels.min() == UNASSIGNED)
        rows, drawn = encoding.apply(table.filled), np.isnan(encoding.apply(table.cells))
        neighbours = Neighbours.of(rows, drawn, labels + unassigned, self.rng("describe"))
        return Placing(table.logarithms, encoding, neighbours, first_is_none=unassigned)

    def _labels(self, solutions: IntArray) -> IntArray:
        """A draw can put an incomplete row anywhere, so the model places it by what it has."""
        labels = self.partitions.labels[np.arange(len(self.stack)), solutions]
        if not self._complete and self.partitions.model is not None:
            placings = list(starmap(self.placing, enumerate(solutions.tolist())))
            labels[:] = labels_of(placings, self.stack)
        return labels

    def _prepare(self, transform: bool) -> tuple[Prepared, ...]:
        return tuple(
            Prepared(values, self.features, self.seed + i, transform and i in self._maybe_skewed)
            for i, values in enumerate(self.stack)
        )

    @lazy
    def _maybe_skewed(self) -> list[int]:
        """Many sets are screened at once, which spares each its own look."""
        return with_skew(self.stack, self.features) if len(self.stack) > 1 else [0]

    @property
    def _takes(self) -> str:
        return self.pipeline.clusterer.takes if self.pipeline.reduce is None else "numbers"

    @property
    def _transforms(self) -> bool:
        return self.pipeline.transform and self.pipeline.scale

    @lazy
    def _filled(self) -> FloatArray:
        """A stack of the `tables`, filled."""
        screened = self._maybe_skewed if self._transforms else []
        if self._complete and not any(self.tables[index].logarithms for index in screened):
            return self.stack
        return stacked([table.filled for table in together(self.tables)])

    @lazy
    def _scaling(self) -> Scaling:
        return Scaling.of(self._filled)

    @lazy
    def _complete(self) -> bool:
        return not np.isnan(self.stack).any()

    @property
    def _nominal(self) -> bool:
        return any(feature.kind == "nominal" for feature in self.features or ())

    @lazy
    def _plain(self) -> bool:
        """Whether the stack is complete numbers already."""
        return self._complete and not self._nominal
