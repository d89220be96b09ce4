"""The test of Hopkins and Skellam (1954): are the rows spread uniformly over their box?"""

import math
import sys
from dataclasses import dataclass, field

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.intervals import Interval, rate_interval
from tocluster._core.result import UNSAVED
from tocluster._core.seeds import Seed
from tocluster.clusterability.published.neighbours import nearest_distances
from tocluster.clusterability.published.settings import Settings
from tocluster.clusterability.published.views import TEST, PublishedTest, Subject

_FEWEST_PROBES = 10  # or half the rows; with fewer, no shuffle could reach a small p-value
_MOST_PROBES = 10_000
_MOST_PRODUCTS = 10**10  # of probes, rows and features: a few seconds where no box can be skipped
_SHUFFLED_FREELY = 200  # probes


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Hopkins(PublishedTest):
    """The result of `hopkins`.

    Attributes
    ----------
    statistic
        Near 0.5 for uniform data, near 1 for clustered data, and near 0 for evenly spaced data.
    n_probes
        The number of uniform points, and of rows, whose nearest neighbours were found.
    resamples, pvalue_interval
        The shuffles behind the p-value, and its 95% interval; None for the paper's variant.
    """

    exponent: float
    n_probes: int
    resamples: int | None
    pvalue_interval: Interval | None
    probe_distances: FloatArray = field(metadata=UNSAVED)
    row_distances: FloatArray = field(metadata=UNSAVED)


def hopkins(
    data: object,
    *,
    scale: bool = True,
    exponent: float | None = None,
    ties: str = "spread",
    resamples: int = 999,
    max_rows: int | None = None,
    rng: Seed = 0,
) -> Hopkins:
    """Test whether rows lie nearer each other than uniform points in their box lie to them.

    This tests uniformity, not the presence of groups: one normal cloud also fails it.

    Parameters
    ----------
    data
        What `read` returns, an array or a data frame.
    scale, ties, max_rows, rng
        As for `modality_test`.
    exponent
        The power of the distances; by default the number of features, which makes them volumes.
        1 gives the variant of Adolfsson, Ackerman and Brownstein (2017), with its p-value from a
        beta distribution, which is conservative past one dimension.
    resamples
        Otherwise the p-value comes from this many shuffles of the two kinds of distance, which
        holds its level near the box's edges too.

    Examples
    --------
    >>> import tocluster as tc
    >>> result = tc.hopkins(tc.read("example:iris"))
    >>> result.statistic > 0.9, result.pvalue < 0.01
    (True, True)
    """
    settings = Settings(
        scale=scale, exponent=exponent, ties=ties, resamples=resamples, max_rows=max_rows
    )
    return run_hopkins(Subject.of(data, settings, rng))


def run_hopkins(subject: Subject) -> Hopkins:
    """The same for a `Subject`."""
    settings, rng = subject.settings, subject.rng(TEST)
    values, spread = subject.prepared()
    (n, p), as_in_paper = values.shape, settings.exponent == 1
    exponent = settings.exponent or float(p)
    m = min(math.ceil(n / 10), _MOST_PROBES, max(100, _MOST_PRODUCTS // values.size))
    low, high = values.min(axis=0), values.max(axis=0)
    if not as_in_paper:
        m = max(m, min(_FEWEST_PROBES, n // 2))
        margin = (high - low) / (n - 1)  # by which a uniform sample falls short of its box
        low, high = low - margin, high + margin
    probes, rows = rng.uniform(low, high, (m, p)), rng.choice(n, m, replace=False)
    distances = np.array(nearest_distances(values, probes, rows))
    # As shares of the greatest, so that no power overflows. Only a sample of equal rows has none.
    volumes = (distances / distances.max()) ** exponent if distances.any() else np.ones((2, m))
    of_probes, of_rows = volumes.sum(axis=1).tolist()
    statistic = of_probes / (of_probes + of_rows)
    if as_in_paper:
        from scipy.special import betainc

        share = of_rows / (of_probes + of_rows)
        pvalue, interval = max(float(betainc(m, m, share)), sys.float_info.min), None
    else:
        greater = _count_greater_shuffles(volumes, settings.resamples, rng)
        pvalue = (greater + 1) / (settings.resamples + 1)
        interval = rate_interval(greater, settings.resamples)
    return Hopkins(
        name="hopkins",
        statistic=statistic,
        pvalue=pvalue,
        pvalue_interval=interval,
        resamples=None if as_in_paper else settings.resamples,
        exponent=exponent,
        n_probes=m,
        probe_distances=distances[0],
        row_distances=distances[1],
        n_rows_used=n,
        scale=settings.scale,
        ties=settings.ties,
        ties_spread=spread,
        seed=subject.seed,
        data=subject.summary,
        preparation=subject.preparation,
    )


def _count_greater_shuffles(volumes: FloatArray, total: int, rng: np.random.Generator) -> int:
    """How often a random half of the `volumes` (2, m) sums to at least as much as the first.

    Many volumes are only swapped in pairs, which is as exact, as powerful there, and quicker.
    """
    m = volumes.shape[1]
    batch, greater = 1 + 100_000 // m, 0
    probe = np.repeat([1.0, 0.0], m)
    with progress.task("Shuffling", total) as advance:
        for start in range(0, total, batch):
            count = min(batch, total - start)
            if m <= _SHUFFLED_FREELY:
                gain = (rng.permuted(np.tile(probe, (count, 1)), axis=1) - probe) @ volumes.ravel()
            else:
                gain = rng.integers(2, size=(count, m), dtype=bool) @ (volumes[1] - volumes[0])
            greater += int(np.count_nonzero(gain >= 0))
            advance(count)
    return greater
