"""Latent class analysis against other programs' numbers, and against theory."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import approx_fprime
from scipy.special import logsumexp
from sklearn.metrics import adjusted_rand_score

import tocluster as tc
from tocluster.pipeline.run import Run
from tocluster.reporting import present

FIXTURES = Path(__file__).parents[1] / "fixtures"
PUBLISHED = pd.read_csv(FIXTURES / "classes" / "fits.csv")
MCLUST = {"EEI": "tied-diagonal", "VVI": "diagonal", "EEE": "tied", "VVV": "full"}


def read(name, **options):
    if name in ("iris", "faithful"):
        return tc.read(f"example:{name}")
    folder = "classes" if name in set(PUBLISHED.data) else "inputs"
    return tc.read(FIXTURES / folder / f"{name}.csv", **options)


def quick(data, k, **options):
    return tc.classes(data, k, blrt=False, n_jobs=1, **options)


def gapped(data):
    row, feature = np.indices(data.values.shape)
    return replace(data, values=np.where((3 * row + 5 * feature) % 11, data.values, np.nan))


def words(result):
    return " ".join(result.details().split())


@pytest.mark.parametrize(("name", "model"), PUBLISHED.groupby(["data", "model"]).groups)
def test_the_maxima_are_those_of_polca_and_mclust(name, model):
    theirs = PUBLISHED[(PUBLISHED.data == name) & (PUBLISHED.model == model)]
    ours = quick(read(name), theirs.k, covariance=MCLUST.get(model, "tied-diagonal")).to_frame()
    assert ours.n_parameters.tolist() == theirs.parameters.tolist()
    np.testing.assert_allclose(ours.log_likelihood, theirs.log_likelihood, atol=0.01)
    assert not ours.collapsed.any()


def test_with_missing_values_it_agrees_with_polca():
    # poLCA 1.6.0.1 with na.rm = FALSE
    found = quick(gapped(read("gss82")), 2)
    assert found.solution.log_likelihood == pytest.approx(-2538.7751, abs=0.01)
    assert "missing at random" in words(found)


@pytest.mark.parametrize(
    ("name", "k", "theirs"), [("gss82", 2, -2541.2164), ("iris", 3, -290.6945)]
)
def test_with_missing_values_and_weights_it_agrees_with_stepmix(name, k, theirs):
    # StepMix 3.0.0: n times its weighted score, of categorical_nan and continuous_nan
    data = gapped(read(name))
    found = quick(replace(data, weights=1.0 + np.arange(len(data)) % 4), k, covariance="diagonal")
    assert found.solution.log_likelihood == pytest.approx(theirs, abs=0.01)


def test_the_fit_of_the_patterns_is_polcas_and_three_classes_of_four_items_are_not_identified():
    found = quick(read("values"), range(1, 4))
    fit = found.pattern_fit
    assert (found.k, fit.df) == (2, 6)
    assert (fit.g_squared, fit.chi_squared) == pytest.approx((2.7199, 2.7198), abs=1e-3)
    assert [row.identified for row in found.table] == [True, True, False]
    forced = quick(read("values"), 3)
    assert "not identified" in words(forced) and forced.estimates_frame().se.isna().all()


def test_a_table_of_frequencies_gives_what_its_cases_give():
    cases = pd.read_csv(FIXTURES / "classes" / "cheating.csv")
    table = cases.value_counts().reset_index(name="people")
    one, other = (tc.classes(x, range(1, 3)) for x in (cases, tc.read(table, frequency="people")))
    pd.testing.assert_frame_equal(one.to_frame(), other.to_frame())
    pd.testing.assert_frame_equal(one.estimates_frame(), other.estimates_frame())
    assert len(other.labels) == len(table) and other.model.shares == one.model.shares


@pytest.mark.parametrize("name", ["lca_binary", "lca_nominal", "carcinoma"])
def test_three_classes_are_found_by_default(name):
    found = tc.classes(read(name), n_jobs=1)
    frame = found.to_frame()
    assert found.k == 3 and frame.k.tolist() == [1, 2, 3, 4, 5, 6]
    assert (frame.blrt_pvalue[1:4] <= 0.05).tolist() == [True, True, False]
    if name == "lca_binary":
        np.testing.assert_allclose(frame.bic[:4], [6339.0, 5652.7, 5424.7, 5461.3], atol=0.05)
        assert adjusted_rand_score(found.dataset.column("truth"), found.labels) > 0.7
        assert found.finding == "overlapping"


def test_sampling_weights_give_the_populations_shares():
    found = quick(read("weights_shares"), range(1, 4))
    assert found.shares == pytest.approx((0.9, 0.1), abs=0.01)


def test_very_unequal_weights_invent_no_classes():
    rng = np.random.default_rng(0)
    data = replace(tc.read(rng.normal(size=(400, 4))), weights=rng.lognormal(0, 1.3, 400))
    found = quick(data, range(1, 4))
    assert found.to_frame().bic.argmin() > 0 and found.k == 1
    assert (found.labels == -1).all() and "Weighted" in str(found)


def test_parallel_cigars_are_found():
    data = read("cigars")
    found = Run(tc.Pipeline(cluster="gmm", transform=False), data.values[None], 0)
    by_n = data.values.size * np.log(len(data) / (len(data) - 1))  # SDs divide by n - 1
    assert found.k[0] == 3 and found.partitions.bic.min() + by_n == pytest.approx(2032.2, abs=0.1)
    assert "covariance='full'" in words(quick(data, range(1, 5)))
    profiles = quick(data, range(1, 5), covariance="full")
    assert adjusted_rand_score(data.column("truth"), profiles.labels) > 0.95


def test_slices_of_one_trait_are_called_that():
    rng = np.random.default_rng(0)
    found = quick((rng.normal(size=(600, 1)) + rng.normal(size=(600, 8)) > 0) * 1.0, range(1, 5))
    assert found.k > 1 and found.finding == "none"
    assert "a continuum fits as well" in present.blocks_of(found)[0].text
    assert found.one_group.traits == 1 and found.one_group.bic < found.solution.bic


def test_the_continuum_is_the_best_by_the_criterion_that_chooses_the_classes():
    by_bic, by_aic = (quick(read("lca_binary"), 3, select=by).one_group for by in ("bic", "aic"))
    assert by_bic.bic < by_aic.bic and by_aic.aic < by_bic.aic


def test_the_first_screen_says_what_each_class_is_like():
    rng, high = np.random.default_rng(0), np.arange(400) < 100
    frame = pd.DataFrame(
        {
            "score": rng.normal(50 + 80 * high, 5),
            "pain": np.where(high, rng.integers(3, 6, 400), rng.integers(1, 3, 400)),
            "ward": np.where(high, "north", rng.choice(["east", "west"], 400)),
        }
    )
    text = " ".join(str(quick(tc.read(frame, columns=list(frame)), 2)).split())
    means = frame.score.groupby(high).mean()
    assert f"score mean {means[False]:.1f} {means[True]:.1f}" in text
    assert "pain 3 or above <1% 100%" in text and "ward north <1% 100%" in text
    assert "Bivariate" not in text


def test_a_class_on_one_value_is_named_and_not_chosen():
    values = np.random.default_rng(0).normal(size=(200, 2)).clip(0)
    data = tc.read(values, kinds=dict.fromkeys(["x1", "x2"], "continuous"))
    found = quick(data, range(1, 4), covariance="diagonal")
    assert found.table[2].collapsed and found.solution.sound and "collapsed" in words(found)


def test_standard_errors_are_the_sandwich_of_the_likelihood_written_out():
    rng = np.random.default_rng(0)
    truth, weights = rng.random(400) < 0.35, rng.uniform(0.3, 1.7, 400)
    frame = pd.DataFrame(
        {
            "x": rng.normal(2.5 * truth, 1),
            "yes": 1.0 * (rng.random(400) < 0.2 + 0.6 * truth),
            "visits": rng.poisson(rng.gamma(2, 1 + 2 * truth)),
        }
    ).mask(rng.random((400, 3)) < [0, 0.2, 0.1])
    data = replace(tc.read(frame, kinds={"visits": "count"}, columns=list(frame)), weights=weights)
    found = quick(data, 2).estimates_frame().iloc[[0, 2, 3, 4, 8, 9, 10, 11, 12]]
    x, yes, visits = frame.to_numpy().T[:, :, None]

    def densities(theta):
        share, means, variance, chances, rates, size = np.split(theta, [1, 3, 4, 6, 8])
        parts = (
            stats.norm.logpdf(x, means, np.sqrt(variance)),
            stats.bernoulli.logpmf(yes, chances),
            stats.nbinom.logpmf(visits, 1 / size, 1 / (1 + size * rates)),
        )
        return logsumexp(np.nansum(parts, axis=0) + np.log([*share, *1 - share]), axis=1)

    def scores(theta):
        return approx_fprime(theta, densities, 1e-6) * weights[:, None]

    theta = found.estimate.to_numpy()
    bread = np.linalg.inv(approx_fprime(theta, lambda at: scores(at).sum(axis=0), 1e-4))
    np.testing.assert_allclose(found.se, np.linalg.norm(scores(theta) @ bread, axis=0), rtol=0.01)


def test_for_one_class_errors_and_residuals_are_the_textbooks():
    iris, items = read("iris"), read("gss82")
    found = quick(iris, 1, covariance="full").estimates_frame().set_index("parameter")
    np.testing.assert_allclose(found.se["mean"], iris.values.std(axis=0) / 150**0.5, rtol=1e-3)
    centred = iris.values - iris.values.mean(axis=0)
    product = centred[:, 0] * centred[:, 1]
    first = found.loc["covariance"].iloc[0]
    assert (first.estimate, first.se) == pytest.approx(
        (product.mean(), product.std() / 150**0.5), rel=1e-3
    )
    largest = quick(iris, 1).residuals[0]
    assert largest.value == pytest.approx(150 * np.corrcoef(iris.values.T)[2, 3] ** 2)
    for one in quick(items, 1).residuals:
        table = pd.crosstab(items.column(one.first), items.column(one.second))
        test = stats.chi2_contingency(table, correction=False)
        assert one.value == pytest.approx(test.statistic / test.dof)


def test_entropy_and_average_posteriors_follow_from_the_memberships():
    found = quick(read("gss82"), 3)
    doubt = stats.entropy(found.memberships, axis=1).mean()
    assert found.solution.entropy == pytest.approx(1 - doubt / np.log(3))
    means = pd.DataFrame(found.memberships).groupby(found.labels).mean()
    np.testing.assert_allclose(found.average_posteriors, means, atol=1e-9)
    assert list(found.shares) == sorted(found.shares, reverse=True)


def test_neither_the_order_of_rows_nor_the_threads_matter():
    values = np.random.default_rng(0).normal(size=(700, 3))
    one = tc.classes(values, range(1, 3), starts=4, n_jobs=1)
    other = tc.classes(values[::-1], range(1, 3), starts=4, n_jobs=2)
    pd.testing.assert_frame_equal(one.to_frame(), other.to_frame(), check_exact=True)


def test_the_command_writes_rows_a_model_and_a_report(cli, tmp_path):
    source, out, saved = FIXTURES / "classes" / "gss82.csv", tmp_path / "o.csv", tmp_path / "m.json"
    files = "--out", out, "--save-model", saved, "--report", tmp_path / "r.html"
    ran = cli("classes", source, "--k", "1-3", "--draws", 19, "--select", "blrt", "--json", *files)
    result, rows = json.loads(ran.out), pd.read_csv(out)
    assert (ran.status, result["k"], result["table"][2]["blrt"]["pvalue"]) == (0, 3, 0.05)
    assert (
        rows.cluster.tolist() == result["labels"] == tc.load_model(saved).predict(source).tolist()
    )
    assert "McLachlan GJ" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    "options",
    [{"k": 0}, {"k": []}, {"k": 50}, {"covariance": "EEI"}, {"starts": 0}, {"blrt": "no"},
     {"select": "blrt", "blrt": False}, {"covariance": "tied"}],
    ids=str,
)  # fmt: skip
def test_what_cannot_be_fitted_is_refused_by_its_option(options):
    values = np.random.default_rng(0).normal(size=(30, 2))
    with pytest.raises(tc.InputError) as refusal:
        tc.classes(replace(tc.read(values), values=values[:, [0, 0]]), **options)
    assert refusal.value.option == next(iter(options))


@settings(max_examples=15)
@given(
    seed=st.integers(0, 999),
    n=st.integers(4, 60),
    p=st.integers(1, 5),
    covariance=st.sampled_from(list(MCLUST.values())),
    missing=st.sampled_from([0, 0.3]),
)
def test_any_small_table_gets_a_whole_result_or_a_message(seed, n, p, covariance, missing):
    rng = np.random.default_rng(seed)
    columns = [rng.normal(size=n), rng.integers(2, size=n), rng.geometric(0.1, n) - 1]
    values = np.column_stack([rng.permutation(columns[i]) for i in rng.integers(3, size=p)])
    try:
        data = np.where(rng.random((n, p)) < missing, np.nan, values)
        found = tc.classes(data, range(1, 5), covariance=covariance, starts=4, n_jobs=1)
    except tc.InputError:
        return
    np.testing.assert_allclose(found.memberships.sum(axis=1), 1)
    assert sum(found.shares) == pytest.approx(1) and found.solution.sound
    assert "nan" not in words(found).split() and json.loads(present.as_json(found))["k"] == found.k


def test_a_headline_does_not_rest_on_models_that_could_not_be_fitted():
    values = np.random.default_rng(5).normal(size=(200, 3))
    few = words(tc.classes(values[:7], k=[5, 6], blrt=False, starts=10))
    assert "its good fit means nothing" in few and "may fit better" not in few
    values[:, 0] = np.abs(values[:, 0]) * (np.arange(200) >= 60)
    collapsed = tc.classes(values, k=[1, 2], covariance="diagonal", blrt=False, starts=10)
    assert words(collapsed).startswith("Only one class could be fitted")
