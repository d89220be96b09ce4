"""Rules that answer "are there groups?" for each data set of a run."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._core.seeds import resolve_seed
from tocluster.clusterability.published import battery
from tocluster.pipeline.one_group import OneGroup

if TYPE_CHECKING:
    from tocluster.pipeline.run import Run


@dataclass(frozen=True)
class Decisions:
    """For each data set, the answer and the number behind it."""

    detected: BoolArray
    statistic: FloatArray


@dataclass(frozen=True)
class Rule:
    title: str
    decide: "Callable[[Run], Decisions]"
    statistic: str = "p-value"
    needs_clusters: bool = False


def _by_pvalue(run: "Run", pvalues: list[float]) -> Decisions:
    statistic = np.array(pvalues, dtype=np.float64)
    return Decisions(statistic <= run.pipeline.alpha, statistic)


def _valley(run: "Run") -> Decisions:
    return _by_pvalue(run, [valley.pvalue for valley in run.valleys])


def _published(name: str, run: "Run") -> Decisions:
    # In a batch only the decision is read, so a bootstrap may stop once that is settled.
    settle_at = run.pipeline.alpha if len(run.stack) > 1 else None
    test = partial(battery.pvalue_of, name, rng=run.rng("rule"), settle_at=settle_at)
    return _by_pvalue(run, [test(values) for values in run.prepared])


def _silhouette(run: "Run") -> Decisions:
    return Decisions(run.silhouette >= run.pipeline.threshold, run.silhouette)


def _calibrated_silhouette(run: "Run") -> Decisions:
    rng = run.rng("rule")
    sets = zip(run.prepared, run.silhouette, strict=True)
    return _by_pvalue(run, [_silhouette_pvalue(run, values, score, rng) for values, score in sets])


def _silhouette_pvalue(
    run: "Run", values: FloatArray, silhouette: float, rng: np.random.Generator
) -> float:
    """How often the pipeline does as well on one normal group with these data's covariance.

    Stops once the answer can no longer be yes (Besag and Clifford 1991).
    """
    references = math.ceil(5 / run.pipeline.alpha) - 1
    step = max(1, min(10, 200_000 // values.size))
    one_group = OneGroup(values)
    drawn = as_good = 0
    with progress.task("Calibrating the silhouette", references) as advance:
        while drawn < references and as_good < 5:
            count = min(step, references - drawn)
            other = replace(run, stack=one_group.draw(count, rng), seed=resolve_seed(rng))
            as_good += int((other.silhouette >= silhouette).sum())
            drawn += count
            advance(count)
    return (
        (as_good + 1) / (drawn + 1) if as_good < 5 else max(as_good / drawn, 6 / (references + 1))
    )


def _bic(run: "Run") -> Decisions:
    """How much a Gaussian mixture's BIC improves on that of one component."""
    fits = run.partitions
    if fits.bic_one_group is None:
        fits = replace(run, pipeline=replace(run.pipeline, cluster="gmm", select=None)).partitions
    assert fits.bic is not None and fits.bic_one_group is not None
    best = fits.bic[:, : len(run.candidates)].min(axis=1)
    gain = np.subtract(fits.bic_one_group, best, out=np.zeros_like(best), where=np.isfinite(best))
    return Decisions(gain > 0, gain)


RULES = {
    "valley": Rule("valley rule", _valley),
    "silhouette": Rule("silhouette rule", _silhouette, "silhouette", needs_clusters=True),
    "calibrated-silhouette": Rule(
        "calibrated silhouette rule", _calibrated_silhouette, needs_clusters=True
    ),
    "bic": Rule("BIC rule", _bic, "gain in BIC", needs_clusters=True),
    **{name: Rule(f"{name} rule", partial(_published, name)) for name in battery.NAMES},
}
