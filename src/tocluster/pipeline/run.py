"""A pipeline applied to a stack of data sets. Each stage is computed when it is first needed."""

from collections.abc import Callable
from dataclasses import InitVar, dataclass
from typing import Generic, TypeVar

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.scaling import standardize
from tocluster._core.seeds import stream
from tocluster.clusterability.valley import Valley, min_group_rows, valley_test
from tocluster.pipeline.pipeline import Pipeline
from tocluster.pipeline.reducers import REDUCERS, from_transformer
from tocluster.pipeline.rules import RULES, Decisions
from tocluster.pipeline.scores import silhouettes
from tocluster.pipeline.steps import Partitions, Reduction, Request

T = TypeVar("T")

# Each stage has its own random stream, so that changing one leaves the others' draws alone.
_STAGES = ("valley", "rule", "reduce", "cluster", "score", "describe")


def useful_threads(pipeline: Pipeline, values: int) -> int | None:
    """The most threads that pay on data sets of so many values; None where any number does.

    On small data the valley test is mostly Python, and threads only queue for the interpreter.
    """
    valleys = pipeline.rule == "valley" or pipeline.clusterer.follows_valley
    return 1 + values // 2_500 if valleys and pipeline.reduce in (None, "pca") else None


class _stage(Generic[T]):
    """`cached_property` without the lock that, up to Python 3.11, all instances share."""

    def __init__(self, compute: "Callable[[Run], T]") -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, run: "Run", owner: type) -> T:
        if run is None:
            return self
        value = run.__dict__[self.compute.__name__] = self.compute(run)
        return value


@dataclass(frozen=True, eq=False)
class Run:
    pipeline: Pipeline
    stack: FloatArray
    """(sets, rows, features)."""
    seed: int
    also_k: int | None = None
    """A k to fit even if it is no candidate: in a simulation, the true one."""
    known_valleys: InitVar[tuple[Valley, ...] | None] = None
    """The valley tests, where the caller has run them. A copy, perhaps of other data, has none."""

    def __post_init__(self, known_valleys: tuple[Valley, ...] | None) -> None:
        if known_valleys is not None:
            self.__dict__["valleys"] = known_valleys

    def rng(self, stage: str) -> np.random.Generator:
        return stream(self.seed, _STAGES.index(stage))

    @property
    def rows(self) -> int:
        return int(self.stack.shape[1])

    @property
    def min_group(self) -> int | None:
        return min_group_rows(self.pipeline.min_group, self.rows)

    @_stage
    def candidates(self) -> list[int]:
        """The candidate k that so many rows allow."""
        wanted = self.pipeline.candidates
        allowed = [k for k in wanted if k < self.rows]
        if not allowed:
            raise InputError(
                f"{self.rows} rows are too few for {wanted[0]} clusters: lower {option('k')}.",
                option="k",
            )
        return allowed

    @_stage
    def prepared(self) -> FloatArray:
        return standardize(self.stack) if self.pipeline.scale else self.stack

    @_stage
    def valleys(self) -> tuple[Valley, ...]:
        rng, min_group = self.rng("valley"), self.min_group
        return tuple(valley_test(values, min_group=min_group, rng=rng) for values in self.stack)

    @_stage
    def decisions(self) -> Decisions:
        return RULES[self.pipeline.rule].decide(self)

    @_stage
    def reduction(self) -> Reduction:
        reducer = self.pipeline.reduce
        if reducer is None:
            return Reduction(self.prepared)
        reduce = REDUCERS[reducer] if isinstance(reducer, str) else from_transformer(reducer)
        return reduce(self.prepared, self.pipeline.dimensions, self.rng("reduce"))

    @_stage
    def fitted_ks(self) -> list[int]:
        """The candidates, then `also_k`."""
        if self.also_k is None or self.also_k in self.candidates:
            return self.candidates
        return [*self.candidates, self.also_k]

    @_stage
    def partitions(self) -> Partitions:
        """The solution for each of `fitted_ks`, or the one of a method that finds its own k."""
        pipeline, ks = self.pipeline, np.array(self.fitted_ks)
        request = Request(
            ks=np.sort(ks),
            rng=self.rng("cluster"),
            starts=pipeline.starts,
            covariance=pipeline.covariance,
            neighbors=pipeline.neighbors,
            min_group=self.min_group,
            alpha=pipeline.alpha,
            valleys=self.valleys if pipeline.clusterer.follows_valley else None,
        )
        found = pipeline.clusterer.load()(self.reduction.values, request)
        if pipeline.clusterer.finds_k or (request.ks == ks).all():
            return found
        return found.take(np.searchsorted(request.ks, ks))

    @_stage
    def silhouettes(self) -> FloatArray:
        """(sets, solutions); fuzzy where that is the score that selects k."""
        fuzzy = self.pipeline.selection == "fuzzy-silhouette"
        return silhouettes(self.reduction.values, self.partitions, self.rng("score"), fuzzy=fuzzy)

    @_stage
    def choice(self) -> IntArray:
        """Which solution each data set selects."""
        if self.pipeline.selection.endswith("silhouette"):
            scores = self.silhouettes
        elif self.partitions.support is not None:
            # The largest k that is supported, or else the smallest.
            scores = np.where(self.partitions.support >= 0, 1, -1) * np.array(self.fitted_ks)
        else:
            assert self.partitions.bic is not None
            scores = -self.partitions.bic
        best: IntArray = scores[:, : len(self.candidates)].argmax(axis=1)
        return best

    @_stage
    def labels(self) -> IntArray:
        """(sets, rows) of the selected solution, whatever the rule says."""
        return self.partitions.labels[np.arange(len(self.stack)), self.choice]

    @_stage
    def k(self) -> IntArray:
        """How many clusters the selected solution holds."""
        present = np.zeros((len(self.stack), self.labels.max() + 2), dtype=np.bool_)
        np.put_along_axis(present, self.labels + 1, True, axis=1)
        counts: IntArray = present[:, 1:].sum(axis=1)
        return counts

    @_stage
    def silhouette(self) -> FloatArray:
        """Of the selected solution."""
        return self.silhouettes[np.arange(len(self.stack)), self.choice]

    def labels_at(self, k: int) -> IntArray:
        """(sets, rows) of the solution with `k` clusters, for a method that can be told k."""
        index = 0 if self.pipeline.clusterer.finds_k else self.fitted_ks.index(k)
        return self.partitions.labels[:, index]
