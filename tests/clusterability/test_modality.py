"""`modality_test` against R, on tied data, and on bad input."""

import numpy as np
import pandas as pd
import pytest

import tocluster as tc
from tocluster.clusterability.published.battery import RECOMMENDED


@pytest.fixture(scope="module")
def beside_r(fixtures):
    """R's results for each data set, scaling and view, with our dip and Silverman's test."""
    rows = list(pd.read_csv(fixtures / "r" / "r_results.csv").itertuples())
    data = {name: tc.read(f"example:{name}") for name in {r.dataset for r in rows}}
    assert len(rows) == 90

    def run(r, test):
        return tc.modality_test(data[r.dataset], test=test, view=r.view, scale=r.scale, ties="keep")

    return [(r, run(r, "dip"), run(r, "silverman")) for r in rows]


def test_dips_are_those_of_r(beside_r):
    for r, dip, _ in beside_r:
        on_curve = "curve" in r.view  # R's spline has fewer knots, and 5 degrees only roughly
        assert dip.n_values == r.n_values
        assert dip.statistic == pytest.approx(r.dip, abs=3e-4 if on_curve else 1e-9), r
        assert dip.pvalue == pytest.approx(r.dip_p, abs=0.01), r


def test_critical_bandwidths_are_those_of_r(beside_r):
    for r, _, silverman in beside_r:
        assert silverman.statistic == pytest.approx(r.critical_bandwidth, rel=0.01), r


def test_silvermans_pvalues_are_those_of_r_within_monte_carlo_error(beside_r):
    errors = []
    for r, _, ours in beside_r:
        rate = np.clip((r.silverman_p_raw + ours.raw_pvalue) / 2, 0.003, 0.997)
        error = np.sqrt(2 * rate * (1 - rate) / 999)
        errors.append((ours.raw_pvalue - r.silverman_p_raw) / error)
        assert ours.pvalue == pytest.approx(r.silverman_p_adjusted, abs=4.5 * error), r
    assert np.abs(errors).max() < 4 and np.std(errors) < 1.3 and abs(np.mean(errors)) < 0.5


def pvalues(values, **options):
    return [test.pvalue for test in tc.published_tests(values, **options).tests]


@pytest.mark.parametrize("seed", range(5))
def test_likert_answers_are_rejected_only_for_their_shape(seed):
    one_peak, two_peaks = (
        np.repeat(np.arange(1.0, 6), counts)
        for counts in ([10, 40, 100, 40, 10], [90, 15, 5, 15, 90])
    )
    assert min(pvalues(one_peak, rng=seed)) > 0.05
    assert max(pvalues(two_peaks, rng=seed)) < 0.01
    assert tc.modality_test(one_peak, view="pca", ties="keep").pvalue < 1e-6


def test_likert_items_driven_by_one_trait_are_not_rejected():
    rng = np.random.default_rng(0)
    latent = 0.8 * rng.normal(size=(40, 300, 1)) + 0.6 * rng.normal(size=(40, 300, 3))
    answers = np.digitize(latent, [-1.5, -0.5, 0.5, 1.5]) + 1.0
    rates = np.mean([np.less(pvalues(items, resamples=199), 0.05) for items in answers], axis=0)
    assert len(rates) == len(RECOMMENDED) and rates.max() <= 0.1


def test_the_spreading_is_seeded_and_recorded():
    data = tc.read("example:iris")
    first, again, other = (tc.modality_test(data, rng=seed) for seed in (1, 1, 2))
    assert first.statistic == again.statistic != other.statistic
    assert (first.ties, first.ties_spread, first.seed) == ("spread", True, 1)
    fresh = tc.modality_test(data, rng=None)
    assert tc.modality_test(data, rng=fresh.seed).statistic == fresh.statistic


def test_silverman_counts_modes():
    values = np.random.default_rng(0).normal(size=300) + 8 * (np.arange(300) % 3)
    two, three = (tc.modality_test(values, test="silverman", view="pca", modes=k) for k in (2, 3))
    assert two.pvalue < 0.01 and three.pvalue > 0.1
    assert "uncalibrated" in str(three)


def test_many_rows_are_sampled_and_the_output_says_so():
    values = np.random.default_rng(0).normal(size=(100_000, 2))
    values[50_000:] += 6  # the first rows alone would show nothing
    result = tc.modality_test(values)
    assert result.n_rows_used == 20_000 and result.pvalue < 1e-6
    assert "random sample of 20,000 of the 100,000 rows" in " ".join(str(result).split())
    assert tc.modality_test(values, view="pca").n_rows_used == 100_000
    assert tc.modality_test(values, max_rows=300).n_values == 300 * 299 // 2
    line = np.linspace(0, 1, 9000) ** 2  # a curve stores a number for each pair, so it has a limit
    assert tc.modality_test(line, view="curve", max_rows=9000).n_rows_used == 6000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": "silvermann"}, "Did you mean 'silverman'"),
        ({"view": "pcaa"}, "`view` must be one of"),
        ({"ties": "drop"}, "`ties` must be one of spread, keep"),
        ({"scale": "no"}, "`scale` must be True or False"),
        ({"modes": 2}, "only for Silverman's test"),
        ({"test": "silverman", "modes": 0}, "`modes` must be a whole number"),
        ({"test": "silverman", "resamples": 3}, "`resamples` must be"),
        ({"test": "silverman", "simulate": True}, "only for the dip"),
        ({"resamples": 5000}, "needs `simulate=True`"),
        ({"view": "pca", "distance": "cosine"}, "only for the tests on distances"),
        ({"penalty": 1}, "only for the tests on the first sparse component"),
        ({"max_rows": 2}, "`max_rows` must be"),
        ({"rng": -1}, "`rng` must be"),
    ],
)
def test_a_meaningless_option_is_named(options, message):
    with pytest.raises(tc.InputError, match=message):
        tc.modality_test(tc.read("example:cars"), **options)


@pytest.mark.parametrize("run", [tc.modality_test, tc.hopkins, tc.published_tests])
@pytest.mark.parametrize(
    "values",
    [[[1.5, 2], [3, 5], [4, 1]], np.ones((9, 2)), [[np.inf, 1.5], *np.eye(9, 2)], [["a"]] * 9],
    ids=["three rows", "constant", "infinite", "text"],
)
def test_unusable_data_are_refused(run, values):
    with pytest.raises(tc.InputError):
        run(np.array(values))


def test_values_too_large_to_square_need_scaling():
    values = np.random.default_rng(0).normal(size=(30, 2))
    expected = tc.modality_test(values).statistic
    assert tc.modality_test(values * 1e250).statistic == pytest.approx(expected)
    with pytest.raises(tc.InputError, match="too large or too small"):
        tc.modality_test(values * 1e250, scale=False)
