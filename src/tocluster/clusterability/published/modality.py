"""The dip test and Silverman's test, on a one-dimensional view of the data."""

from dataclasses import dataclass, field
from functools import partial

from tocluster._core import checks
from tocluster._core.intervals import Interval, rate_interval
from tocluster._core.result import UNSAVED
from tocluster._core.seeds import Seed, resolve_seed
from tocluster.clusterability.published.curve import CurveFit
from tocluster.clusterability.published.dip import count_greater_dips, dip_pvalue
from tocluster.clusterability.published.line import Line
from tocluster.clusterability.published.settings import GEOMETRIC, VIEWS, Settings
from tocluster.clusterability.published.silverman import silverman
from tocluster.clusterability.published.views import TEST, PublishedTest, Subject


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ModalityTest(PublishedTest):
    """The result of `modality_test`. What does not apply to a test or a view is None.

    Attributes
    ----------
    statistic
        The dip, or Silverman's critical bandwidth.
    pvalue_interval
        Of a resampled p-value: where it would lie with endless resamples, at 95%.
    raw_pvalue
        Silverman's p-value before the Hall-York calibration.
    dip_error
        The most by which the exact dip can exceed `statistic`; 0 unless distances were binned.
    modal_interval
        Where the closest unimodal distribution has its mode.
    features
        Those that the sparse component keeps, heaviest first, or the columns of categories that
        Gower's distance takes in.
    curve
        Whether the principal curve `converged`, its `iterations` and `total_squared_distance`.
    """

    test: str
    view: str
    n_values: int
    modes: int
    distance: str | None
    penalty: float | None
    features: tuple[str, ...]
    curve: CurveFit | None
    line: Line = field(metadata=UNSAVED)
    resamples: int | None = None
    pvalue_interval: Interval | None = None
    raw_pvalue: float | None = None
    dip_error: float | None = None
    modal_interval: Interval | None = None


def modality_test(
    data: object,
    *,
    test: str = "dip",
    view: str = "distances",
    scale: bool = True,
    ties: str = "spread",
    distance: str = "euclidean",
    modes: int = 1,
    resamples: int = 999,
    simulate: bool = False,
    penalty: float | None = None,
    max_rows: int | None = None,
    rng: Seed = 0,
) -> ModalityTest:
    """Test whether a one-dimensional view of the data has more than one mode.

    These are the tests of Adolfsson, Ackerman and Brownstein (2017), whose own settings were
    `scale=False, ties="keep"`.

    Parameters
    ----------
    data
        What `read` returns, an array or a data frame.
    test
        "dip", which ignores outliers, or "silverman", to which they are small clusters.
    view
        "distances" between all pairs of rows; "pca" or "sparse-pca", the first component; "curve",
        the arc length along a principal curve; "curve-coordinate", the first coordinate of that
        curve; or "pooled", all values together. The paper found the last two invalid.
    scale
        Standardise each feature first.
    ties
        "spread" tied values over their rounding interval, or "keep" them, so that each heap of
        equal values may count as a mode.
    distance
        Any of scipy's, such as "cityblock", "cosine", "jaccard" or "minkowski(3)"; "gower", which
        also takes in columns of categories; or "precomputed", if `data` is a distance matrix.
    modes
        Silverman's test is for more than this many. Only its p-value for one is calibrated.
    resamples
        For Silverman's test and a simulated dip p-value.
    simulate
        Simulate the dip's p-value instead of reading it from the table.
    penalty
        Of the sparse component, in standard deviations of a typical feature; √(2 log p) by default.
    max_rows
        Test a random sample of this many rows, if there are more. By default the view decides:
        20,000 for distances, 2,000 for a curve, and five million values otherwise.
    rng
        The seed of ties, samples and resamples.

    Examples
    --------
    >>> import tocluster as tc
    >>> result = tc.modality_test(tc.read("example:iris"), view="pca", ties="keep")
    >>> round(result.statistic, 6), result.pvalue < 0.0001
    (0.107841, True)
    """
    checks.choice("test", test, ("dip", "silverman"))
    checks.choice("view", view, VIEWS)
    settings = Settings(
        scale=scale,
        ties=ties,
        distance=distance,
        modes=modes,
        resamples=resamples,
        simulate=simulate,
        penalty=penalty,
        max_rows=max_rows,
    )
    settings.check_suits([f"{test}-{view}"])
    return run_modality_test(Subject.of(data, settings, rng), test, view)


def run_modality_test(
    subject: Subject, test: str, view: str, settle_at: float | None = None
) -> ModalityTest:
    """The same for a `Subject`. With `settle_at`, only p's side of that level is reliable."""
    settings, seen = subject.settings, subject.view(view)
    line, resamples = seen.line, settings.resamples
    result = partial(
        ModalityTest,
        name=f"{test}-{view}",
        test=test,
        view=view,
        n_values=line.n,
        n_rows_used=seen.n_rows,
        scale=settings.scale and (view != "distances" or settings.metric in GEOMETRIC),
        ties=settings.ties,
        ties_spread=seen.ties_spread,
        modes=settings.modes if test == "silverman" else 1,
        distance=settings.distance if view == "distances" else None,
        penalty=settings.penalty if view == "sparse-pca" else None,
        features=seen.features,
        curve=seen.curve,
        line=line,
        seed=subject.seed,
        data=subject.summary,
        preparation=subject.preparation,
    )
    if test == "silverman":
        found = silverman(
            line, subject.rng(TEST), modes=settings.modes, resamples=resamples, settle_at=settle_at
        )
        return result(
            statistic=found.bandwidth,
            pvalue=found.pvalue,
            pvalue_interval=found.interval,
            raw_pvalue=found.raw_pvalue,
            resamples=resamples,
        )
    dip = line.dip()
    result = partial(
        result, statistic=dip.statistic, dip_error=dip.error, modal_interval=dip.modal_interval
    )
    if not settings.simulate:
        return result(pvalue=dip_pvalue(dip.statistic, line.n))
    greater = count_greater_dips(dip.statistic, line.n, resamples, resolve_seed(subject.rng(TEST)))
    return result(
        pvalue=(greater + 1) / (resamples + 1),
        pvalue_interval=rate_interval(greater, resamples),
        resamples=resamples,
    )
