"""Rules that answer "are there groups?" for each data set of a run."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from tocluster._core import checks, progress
from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._core.options import Option, number
from tocluster._core.seeds import resolve_seed
from tocluster.clusterability.continuum import Overlap
from tocluster.clusterability.published import battery
from tocluster.clusterability.valley import Valley
from tocluster.pipeline.one_group import OneGroup
from tocluster.pipeline.ratio_rule import RatioTests
from tocluster.pipeline.steps import Partitions


class Run(Protocol):
    """What a rule may ask of a pipeline at work on a stack."""

    @property
    def alpha(self) -> float: ...
    @property
    def candidates(self) -> list[int]: ...
    @property
    def fitted_ks(self) -> list[int]: ...
    @property
    def prepared(self) -> FloatArray: ...
    @property
    def valleys(self) -> tuple[Valley, ...]: ...
    @property
    def overlaps(self) -> tuple[Overlap | None, ...]: ...
    @property
    def partitions(self) -> Partitions: ...
    @property
    def silhouette(self) -> FloatArray: ...
    @property
    def ratio_tests(self) -> tuple[RatioTests, ...]: ...
    def rng(self, stage: str) -> np.random.Generator: ...
    def but(self, **keywords: object) -> "Run": ...
    def on(self, stack: FloatArray, seed: int) -> "Run": ...


@dataclass(frozen=True)
class Decisions:
    """For each data set, the answer and the number behind it."""

    detected: BoolArray
    statistic: FloatArray


@dataclass(frozen=True)
class Rule:
    title: str
    decide: Callable[..., Decisions]
    """Takes the run, and its own options."""
    statistic: str = "p-value"
    needs_clusters: bool = False


def _by_pvalue(run: Run, pvalues: list[float]) -> Decisions:
    statistic = np.array(pvalues, dtype=np.float64)
    return Decisions(statistic <= run.alpha, statistic)


def _valley(run: Run) -> Decisions:
    return _by_pvalue(run, [valley.pvalue for valley in run.valleys])


def _valley_or_classes(run: Run) -> Decisions:
    valley = _valley(run)
    overlapping = np.array([overlap is not None for overlap in run.overlaps])
    return Decisions(valley.detected | overlapping, valley.statistic)


def _published(name: str, run: Run) -> Decisions:
    # In a batch only the decision is read, so a bootstrap may stop once that is settled.
    settle_at = run.alpha if len(run.prepared) > 1 else None
    test = partial(battery.pvalue_of, name, rng=run.rng("rule"), settle_at=settle_at)
    return _by_pvalue(run, [test(values) for values in run.prepared])


def _silhouette(run: Run, *, threshold: float = 0.5) -> Decisions:
    return Decisions(run.silhouette >= threshold, run.silhouette)


def _calibrated_silhouette(run: Run) -> Decisions:
    rng = run.rng("rule")
    sets = zip(run.prepared, run.silhouette, strict=True)
    return _by_pvalue(run, [_silhouette_pvalue(run, values, score, rng) for values, score in sets])


def _silhouette_pvalue(
    run: Run, values: FloatArray, silhouette: float, rng: np.random.Generator
) -> float:
    """How often the pipeline does as well on one normal group with these data's covariance.

    Stops once the answer can no longer be yes (Besag and Clifford 1991).
    """
    references = math.ceil(5 / run.alpha) - 1
    step = max(1, min(10, 200_000 // values.size))
    one_group = OneGroup(values)
    drawn = as_good = 0
    with progress.task("Calibrating the silhouette", references) as advance:
        while drawn < references and as_good < 5:
            count = min(step, references - drawn)
            other = run.on(one_group.draw(count, rng), resolve_seed(rng))
            as_good += int((other.silhouette >= silhouette).sum())
            drawn += count
            advance(count)
    return (
        (as_good + 1) / (drawn + 1) if as_good < 5 else max(as_good / drawn, 6 / (references + 1))
    )


def _bic(run: Run) -> Decisions:
    """How much a Gaussian mixture's BIC improves on that of one component."""
    if run.partitions.bic_one_group is None:
        run = run.but(cluster="gmm", select=None)
    fits = run.partitions
    assert fits.bic is not None and fits.bic_one_group is not None
    best = fits.bic[:, np.isin(run.fitted_ks, run.candidates)].min(axis=1)
    gain = np.subtract(fits.bic_one_group, best, out=np.zeros_like(best), where=np.isfinite(best))
    return Decisions(gain > 0, gain)


def _blrt(run: Run) -> Decisions:
    return _by_pvalue(run, [tests.pvalue(2) for tests in run.ratio_tests])


FINDING = "valley-or-classes"
VERDICTS = (FINDING, "valley")
"""The rules whose answer is that of `check`: its finding, or its valley test alone."""
RULES = {
    FINDING: Rule("valley or classes", _valley_or_classes),
    "valley": Rule("valley rule", _valley),
    "silhouette": Rule("silhouette rule", _silhouette, "silhouette", needs_clusters=True),
    "calibrated-silhouette": Rule(
        "calibrated silhouette rule", _calibrated_silhouette, needs_clusters=True
    ),
    "bic": Rule("BIC rule", _bic, "gain in BIC", needs_clusters=True),
    "blrt": Rule("bootstrap likelihood-ratio rule", _blrt, needs_clusters=True),
    **{name: Rule(f"{name} rule", partial(_published, name)) for name in battery.NAMES},
}

OPTIONS = (
    Option(
        "threshold",
        "",
        "The silhouette that the silhouette rule asks for; 0.5 by default.",
        read=number,
        check=partial(checks.number, low=0, high=1, ends=False),
    ),
)
