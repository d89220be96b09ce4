"""From an analysis's clusters to all that is compared across them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._core.seeds import stream
from tocluster.followup.added_value import (
    AddedValue,
    added_value,
    feature_scores,
    partial_likelihood,
)
from tocluster.followup.design import Design
from tocluster.followup.events import TimeToEvent
from tocluster.followup.markers import markers
from tocluster.followup.outcomes import Outcome, compare, unanswered
from tocluster.followup.probabilities import Probabilities
from tocluster.followup.survival import Survival, compare_survival
from tocluster.followup.weights import Weighting
from tocluster.models.regression import Loss, multinomial, squared
from tocluster.preparation.coincidence import coincidences

Source: TypeAlias = Callable[[], Probabilities | None]
"""Gives each row's probability of each cluster, or None if the labels are taken to be right."""

_KEY = 70  # a stream of the seed that nothing else uses
_MOST_LEVELS = 20


def follow_up(
    design: Design,
    labels: IntArray,
    k: int,
    probabilities: Source,
    seed: int,
    *,
    segments: bool = False,
) -> dict[str, Any]:
    """The fields of a `FollowedUp`.

    `segments` have no evidence of groups behind them. If an outcome too follows the features and
    not groups, there is nothing to correct for, and the labels are compared as they stand.
    """
    fields: dict[str, Any] = {"recorded": design.recorded}
    if k < 2:
        none = np.zeros(0, np.int64)
        columns = (design.recorded.variable(name)[0] for name in design.outcomes)
        fields["outcomes"] = {x.name: unanswered(x, none, 0, "no clusters") for x in columns}
        if timed := design.survival:
            fields["survival"] = Survival(time=timed.time, event=timed.event, problem="no clusters")
        return fields
    rows = _Rows(design, labels, k, probabilities, seed, segments)
    fields["coincides"] = coincidences(rows.dataset, rows.labels)
    fields["markers"] = markers(rows.dataset, rows.labels, k, stream(seed, _KEY, 2))
    if design.outcomes or design.survival:
        with progress.task("Comparing outcomes"):
            fields["misplaced"] = rows.weighting.misplaced
            fields["outcomes"] = {name: rows.outcome(name) for name in design.outcomes}
            fields["survival"] = design.survival and rows.survival(design.survival)
    return fields


class _Rows:
    """The cases that are in a cluster."""

    def __init__(
        self,
        design: Design,
        labels: IntArray,
        k: int,
        probabilities: Source,
        seed: int,
        segments: bool,
    ) -> None:
        dataset, self.seed, self.segments = design.dataset, seed, segments
        cases = dataset.cases(labels >= 0)
        self.dataset, self.labels = dataset.taking(cases), labels[cases]
        self.k, self._cases, self._probabilities = k, cases, probabilities

    @lazy
    def probabilities(self) -> Probabilities | None:
        found = self._probabilities()
        return None if found is None else found.of_rows(self._cases)

    @lazy
    def weighting(self) -> Weighting:
        weights = self.dataset.weights
        cases = np.ones(len(self.labels)) if weights is None else weights / weights.mean()
        if self.probabilities is None:
            return Weighting.plain(self.labels, self.k, cases)
        return Weighting.of(self.labels, self.probabilities, cases, stream(self.seed, _KEY, 1))

    @lazy
    def scores(self) -> FloatArray:
        return feature_scores(self.dataset)

    def outcome(self, name: str) -> Outcome:
        column, values = self.dataset.variable(name, keyword="outcomes")
        seen = ~np.isnan(values)
        if column.kind == "nominal" and len(column.levels) > _MOST_LEVELS:
            observed = np.bincount(self.labels[seen], minlength=self.k)
            return unanswered(column, observed, int(np.sum(~seen)), "too many levels")
        found = compare(column, values, self.weighting)
        if found.problem:
            return found
        loss: Loss = multinomial if found.in_shares else squared
        responses = values[seen, None] == column.codes if found.in_shares else values[seen, None]
        added = self._added(loss, responses.astype(np.float64), seen)
        if self.segments and added and added.graded:
            found = compare(column, values, self.weighting.uncorrected())
        return replace(found, added_value=added)

    def survival(self, timed: TimeToEvent) -> Survival:
        times, (events, level) = timed.times(self.dataset), timed.events(self.dataset)
        named = Survival(time=timed.time, event=timed.event, event_level=level)
        found = compare_survival(named, times, events, self.weighting)
        if found.problem:
            return found
        seen = ~np.isnan(times + events)
        responses = np.column_stack([np.unique(times[seen], return_inverse=True)[1], events[seen]])
        added = self._added(partial_likelihood, responses, seen)
        if self.segments and added and added.graded:
            found = compare_survival(named, times, events, self.weighting.uncorrected())
        return replace(found, added_value=added)

    def _added(self, loss: Loss, responses: FloatArray, seen: np.ndarray) -> AddedValue | None:
        members = np.eye(self.k)[self.labels[seen]]
        shares = members if self.probabilities is None else self.probabilities.values[seen]
        weights, rng = self.weighting.cases[seen], stream(self.seed, _KEY)
        return added_value(loss, responses, self.scores[seen], shares, weights, rng)
