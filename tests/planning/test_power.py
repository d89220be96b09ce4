"""`power` against theory, and what it promises of seeds, failures, memory and Ctrl-C."""

import _thread
import signal
import threading
import time
import tracemalloc

import numpy as np
import pytest
from scipy import stats
from sklearn.preprocessing import FunctionTransformer

import tocluster as tc
from tocluster.planning.tally import Tally

TWO = tc.Population(delta=4)
KMEANS = tc.Pipeline(scale=False, cluster="kmeans", k=2, rule="silhouette")


def test_accuracy_and_separation_are_those_of_theory():
    result = tc.power(tc.Population(delta=3), n=400, pipeline=KMEANS, n_sims=100)
    assert result.accuracy == pytest.approx(stats.norm.cdf(1.5), abs=0.005)
    assert result.separation_after == pytest.approx(3, abs=0.03)
    assert result.chance_accuracy == 0.5


def test_without_a_separation_power_is_the_false_positive_rate():
    result = tc.power(tc.Population(delta=0), n=10, pipeline=KMEANS, n_sims=2000)
    assert result.power == pytest.approx(result.false_positive_rate, abs=0.03)
    assert result.power != result.false_positive_rate  # the arms are drawn apart


def test_a_rule_that_invents_groups_is_marked_unusable():
    skewed = tc.Population(n_features=1, distribution="skewed")
    result = tc.power(skewed, n=60, pipeline=KMEANS, n_sims=40)
    assert result.false_positive_rate > 0.9
    assert not result.usable
    assert "Unusable" in str(result)


@pytest.mark.parametrize("pipeline", [KMEANS, tc.Pipeline()])
def test_the_answer_does_not_depend_on_the_threads(pipeline):
    runs = [tc.power(TWO, n=40, pipeline=pipeline, n_sims=30, n_jobs=j) for j in (1, 3)]
    assert runs[0].to_dict() == runs[1].to_dict()
    other_seed = tc.power(TWO, n=40, pipeline=pipeline, n_sims=30, rng=1)
    assert other_seed.silhouette != runs[0].silhouette


def test_the_valley_rules_power_is_the_same_for_every_clusterer():
    runs = [
        tc.power(TWO, n=50, pipeline=tc.Pipeline(cluster=name), n_sims=24, detection_only=quick)
        for name, quick in [("kmeans", False), ("ward", True)]
    ]
    assert 0 < runs[0].power == runs[1].power < 1
    assert runs[1].accuracy is None


def _fails_on_half(values):
    if values[0, 0] < values[1, 0]:
        raise FloatingPointError("no luck")
    return values


def test_failures_are_counted_as_misses_and_reported():
    step = FunctionTransformer(_fails_on_half)
    pipeline = tc.Pipeline(reduce=step, cluster="kmeans", k=2, rule="silhouette")
    result = tc.power(tc.Population(delta=20), n=20, pipeline=pipeline, n_sims=60, null=False)
    assert 15 < result.failures < 45
    assert result.power == result.accuracy == pytest.approx(1 - result.failures / 60)
    assert f"failed on {result.failures} data sets" in str(result)
    assert result.failure == "FloatingPointError: no luck"


def test_a_pipeline_that_always_fails_is_an_error():
    pipeline = tc.Pipeline(reduce=FunctionTransformer(np.linalg.inv), rule="silhouette")
    with pytest.raises(tc.InputError, match="failed on every data set"):
        tc.power(TWO, n=20, pipeline=pipeline, n_sims=4)


def test_memory_does_not_grow_with_the_simulations():
    def peak(n_sims):
        tracemalloc.start()
        tc.power(TWO, n=40, pipeline=KMEANS, n_sims=n_sims, n_jobs=1, detection_only=True)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(100)
    # Keeping one number for each further data set, with the groups and without, takes twice this.
    assert peak(20_000) - peak(2_000) < 2 * 18_000 * 8 / 2


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_the_work_within_a_second(n_jobs, request):
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # ignored in the background
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    tc.power(TWO, n=160, pipeline=KMEANS, n_sims=2)
    timer = threading.Timer(0.3, _thread.interrupt_main)
    start = time.perf_counter()
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        tc.power(TWO, n=160, pipeline=KMEANS, n_sims=10**6, n_jobs=n_jobs)
    assert time.perf_counter() - start < 1.3
    time.sleep(0.2)
    before = time.process_time()
    time.sleep(0.2)
    assert time.process_time() - before < 0.05


def test_a_rate_of_zero_is_not_shown_as_certain():
    result = tc.power(TWO, n=80, pipeline=KMEANS, n_sims=1000, detection_only=True)
    assert result.false_positive_rate == 0
    assert "0.0–0.4%" in str(result)


def test_intervals_are_those_of_scipy():
    values, tally = np.random.default_rng(0).random(400), Tally()
    for part in np.split(values, 4):
        tally.add(part)
    expected = stats.norm.interval(0.95, values.mean(), stats.sem(values))
    assert tally.interval("accuracy") == pytest.approx(expected)
    wilson = stats.binomtest(7, 40).proportion_ci(method="wilson")
    assert Tally(40, 7, 7).interval("power") == pytest.approx(tuple(wilson))


@pytest.mark.parametrize(
    ("population", "options", "cause"),
    [
        (tc.Population(groups=6), {"n": 5}, "more than the 6 groups"),
        (tc.Population(weights=(0.01, 0.99)), {"n": 20}, "no rows"),
        (TWO, {"n": 40.5}, "`n`"),
        (TWO, {"n": 10**12}, "`n`"),
        (TWO, {"n": 40, "n_sims": 0}, "n_sims"),
        (TWO, {"n": 40, "n_jobs": 0}, "n_jobs"),
        (TWO, {"n": 40, "pipeline": "kmeans"}, "a Pipeline"),
        (4, {"n": 40}, "a Population"),
    ],
)
def test_an_impossible_request_is_refused(population, options, cause):
    with pytest.raises(tc.InputError, match=cause):
        tc.power(population, **options)


def test_a_simulation_of_days_is_refused_before_it_starts():
    with pytest.raises(tc.InputError, match=r"roughly [\d,]+ days.*max_hours"):
        tc.power(tc.Population(), n=200, n_sims=10**9, detection_only=True)


def test_a_long_simulation_says_how_long_without_a_listener(monkeypatch, capsys):
    monkeypatch.setattr("tocluster.planning.duration.seconds_per_data_set", lambda *given: 0.3)
    pipeline = tc.Pipeline(cluster="kmeans", k=2, rule="silhouette")
    tc.power(tc.Population(), n=20, pipeline=pipeline, n_jobs=1)
    assert "takes roughly 10 minutes" in capsys.readouterr().err


def test_low_power_with_high_accuracy_is_explained_and_jargon_waits_for_the_details():
    items = tc.Population(probabilities=[[0.8] * 6, [0.2] * 6])
    result = tc.power(items, n=60, n_sims=6, null=False)
    opening = " ".join(str(result).split())
    assert "A latent class model does not" in opening
    assert "Rand" not in opening
    assert "Adjusted Rand index" in result.details()
