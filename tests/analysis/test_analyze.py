import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score, silhouette_samples

import tocluster as tc
from tocluster._core.scaling import standardize
from tocluster.pipeline.clusterers import CLUSTERERS

GROUPS = tc.Population(weights=(0.2, 0.5, 0.3), delta=8, n_features=4).sample(150, rng=0)
CLOUD = np.random.default_rng(0).normal(size=(120, 3))


@pytest.fixture(scope="module")
def result():
    return tc.analyze(GROUPS.values * [1, 10, 100, 1000], resamples=10)


def test_clusters_are_the_groups_numbered_by_size(result):
    assert result.k == 3 and [cluster.size for cluster in result.clusters] == [75, 45, 30]
    assert adjusted_rand_score(GROUPS.labels, result.labels) == 1
    assert [candidate.k for candidate in result.evidence if candidate.selected] == [3]
    assert result.certainty.min() > 0.5 and not result.advice and not result.segments


def test_the_verdict_is_that_of_check(result):
    assert result.verdict.pvalue == tc.check(GROUPS.values * [1, 10, 100, 1000]).pvalue


def test_silhouettes_and_profiles_are_those_of_the_libraries(result):
    frame = pd.DataFrame(GROUPS.values * [1, 10, 100, 1000])
    widths = pd.Series(silhouette_samples(standardize(frame.to_numpy()), result.labels))
    assert result.silhouette == pytest.approx(widths.mean())
    by_cluster = widths.groupby(result.labels).mean().tolist()
    assert [cluster.silhouette for cluster in result.clusters] == pytest.approx(by_cluster)
    groups = frame.groupby(result.labels)
    assert result.profiles.means == pytest.approx(groups.mean().to_numpy())
    assert result.profiles.sds == pytest.approx(groups.std().to_numpy())
    explained = groups.transform("mean").var() / frame.var()
    assert result.profiles.explained == pytest.approx(explained.to_numpy())


def test_the_answer_does_not_depend_on_the_threads():
    one, two = (tc.analyze(GROUPS.values, resamples=6, n_jobs=n).to_dict() for n in (1, 2))
    assert one == two and json.loads(json.dumps(one, allow_nan=False))["k"] == 3


def test_one_group_gets_no_clusters():
    result = tc.analyze(CLOUD)
    assert result.k == 1 and set(result.labels) == {-1} and not result.clusters
    assert result.to_frame()["cluster"].isna().all()
    assert "o evidence of" in str(result) and "two equal groups" in str(result)


def test_a_fixed_k_partitions_a_continuum_no_more_stably_than_one_group():
    result = tc.analyze(CLOUD * [5, 1, 1], pipeline=tc.Pipeline(k=2, scale=False), resamples=120)
    assert result.k == 2 and result.segments and "partition of a continuum" in str(result)
    assert result.clusters[0].stability > 0.85 and result.stability.reference > 0.85
    assert result.pairs[0].apparent > 2.4 > result.pairs[0].separation


@pytest.mark.parametrize("cluster", [*CLUSTERERS, DBSCAN(0.9)], ids=str)
def test_every_clusterer_runs_the_whole_analysis(cluster):
    result = tc.analyze(GROUPS.values, pipeline=tc.Pipeline(cluster=cluster), resamples=2)
    assert result.k == 3 and adjusted_rand_score(GROUPS.labels, result.labels) > 0.9
    assigned = result.labels >= 0
    assert np.isnan(result.certainty[~assigned]).all() and result.certainty[assigned].mean() > 0.7
    assert min(cluster.stability for cluster in result.clusters) > 0.75


def test_a_poor_solution_says_what_to_try():
    result = tc.analyze(GROUPS.values, pipeline=tc.Pipeline(cluster="kmeans", k=7), resamples=10)
    assert all(words in " ".join(result.advice) for words in ("`k=6`", "Not stable", "compare"))
    capped = tc.analyze(
        tc.Population(groups=5, delta=9, n_features=5).sample(150, rng=0).values,
        pipeline=tc.Pipeline(k=[2, 3]),
        resamples=0,
    )
    assert "largest candidate" in " ".join(capped.advice)


def _said(result):
    return " ".join(result.details().split())


def test_more_groups_than_candidates_are_at_least_so_many():
    values = tc.Population(groups=10, delta=12, n_features=9).sample(300, rng=0).values
    capped = tc.analyze(values, pipeline=tc.Pipeline(k=range(2, 9)), resamples=3)
    assert _said(capped).startswith("The data hold at least 8 clusters, of 30 to")
    assert "fewer" not in " ".join(capped.advice) and "range further" in capped.advice[0]
    whole = tc.analyze(values, pipeline=tc.Pipeline(k=range(2, 13)), resamples=0)
    assert _said(whole).startswith("The data hold 10 clusters, of 30 rows each")
    named = {text.get_text() for text in whole.plot("projection").axes[0].texts}
    assert named == set("0123456789") and len(whole.plot("profiles").axes[0].texts) == 10 * 9


def test_rows_with_the_same_answers_do_not_hide_each_other():
    answers = np.random.default_rng(0).integers(1, 6, (60, 2))
    result = tc.analyze(answers, pipeline=tc.Pipeline(k=2), resamples=0)
    points = np.vstack([line.get_xydata() for line in result.plot("projection").axes[0].lines])
    assert len(np.unique(points, axis=0)) == 60
    assert sorted(points.round().tolist()) == sorted(answers.tolist())


WILD = np.vstack([GROUPS.values, [[-400, 300, 20, 500]]])


def test_an_outlier_keeps_its_row_but_not_its_hold_on_profiles_separations_and_axes():
    clean, wild = (tc.analyze(values, resamples=0) for values in (GROUPS.values, WILD))
    assert wild.outliers.tolist() == [150] and wild.to_frame()["cluster_note"][150] == "outlier"
    assert wild.profiles.means == pytest.approx(clean.profiles.means)
    assert wild.profiles.sds == pytest.approx(clean.profiles.sds)
    assert [p.apparent for p in wild.pairs] == pytest.approx([p.apparent for p in clean.pairs])
    assert np.abs(wild.drawn.projection.points).max() < 15
    assert "1 outlier is left out" in _said(wild)


def test_the_tests_p_value_is_not_lent_to_clusters_that_ignore_its_valley():
    result = tc.analyze(WILD, pipeline=tc.Pipeline(cluster="kmeans"), resamples=0)
    assert _said(result).startswith("The analysis finds 2 clusters, of 150 and 1 rows, with doubts")
    assert "do not follow the valley" in result.advice[0] and "only 1 row" in result.advice[1]
    assert result.profiles.means[1] == pytest.approx(WILD[-1])


def test_a_cluster_under_the_smallest_group_is_named():
    pipeline = tc.Pipeline(cluster="kmeans", min_group=40)
    assert "only 30 rows" in tc.analyze(GROUPS.values, pipeline=pipeline, resamples=0).advice[0]


def test_too_few_rows_are_not_called_no_evidence():
    said = _said(tc.analyze(CLOUD[:8], pipeline=tc.Pipeline(k=2), resamples=0))
    assert "too few rows to tell" in said and "p = 1" not in said


def test_a_frame_keeps_its_index_and_labels_in_another_order_are_refused():
    frame = pd.DataFrame(GROUPS.values, columns=list("abcd")).sample(frac=1, random_state=0)
    mine = pd.Series(GROUPS.labels)
    rows = tc.analyze(frame, resamples=0).to_frame()
    pd.testing.assert_frame_equal(rows[list("abcd")], frame)
    assert adjusted_rand_score(mine, rows["cluster"].sort_index()) == 1
    with pytest.raises(tc.InputError, match="in another order"):
        tc.analyze(frame, labels=mine)
    for data in (frame, frame.to_numpy()):
        assert tc.analyze(data, labels=mine[frame.index], resamples=0).agreement == 1


def test_one_group_stays_a_candidate_beside_a_single_other():
    assert tc.analyze(CLOUD, pipeline=tc.Pipeline(k=[1, 2], rule="silhouette")).k == 1


def test_a_rule_that_simulates_gives_its_data_sets_their_own_valleys():
    pipeline = tc.Pipeline(rule="calibrated-silhouette", alpha=0.2)
    assert tc.analyze(GROUPS.values, pipeline=pipeline, resamples=0).k == 3


def test_another_rule_decides_and_the_valley_test_dissents():
    skewed = np.exp(np.random.default_rng(0).normal(size=(200, 1)))
    pipeline = tc.Pipeline(cluster="kmeans", rule="silhouette")
    result = tc.analyze(skewed, pipeline=pipeline, resamples=0)
    assert result.k > 1 and not result.verdict.clusterable
    assert "finds no evidence of separated groups" in " ".join(str(result).split())


def test_compare_gives_each_clusterers_agreement():
    result = tc.analyze(CLOUD, pipeline=tc.Pipeline(k=3), compare=["ward"], resamples=0)
    ward = tc.analyze(CLOUD, pipeline=tc.Pipeline(cluster="ward", k=3), resamples=0)
    own, rival = result.comparison
    assert rival.agreement == pytest.approx((adjusted_rand_score(result.labels, ward.labels), 1))
    assert (own.silhouette, rival.silhouette) == pytest.approx((result.silhouette, ward.silhouette))


def test_labels_are_judged_from_a_column_or_a_list_and_are_no_feature():
    frame = pd.DataFrame(GROUPS.values, columns=list("abcd")).assign(mine=GROUPS.labels + 10.0)
    frame.loc[3, "a"] = frame.loc[5, "mine"] = np.nan
    named = tc.analyze(frame, labels="mine", resamples=0)
    listed = tc.analyze(frame.drop(columns="mine"), labels=frame["mine"], resamples=0)
    assert named.data.columns == tuple("abcd") and named.given and named.agreement > 0.95
    assert [cluster.name for cluster in named.clusters] == ["11", "12", "10"]
    assert named.labels.tolist() == listed.labels.tolist() and named.labels[5] == -1


def test_random_labels_are_judged_worthless():
    result = tc.analyze(GROUPS.values, labels=np.arange(150) % 2, resamples=0)
    assert result.pairs[0].separation < 1 and abs(result.agreement) < 0.1 and result.advice
    assert "rows each, overlap (" in _said(result) and "`k" not in " ".join(result.advice)


@pytest.mark.parametrize(
    "options",
    [
        {"labels": [0, 1]},
        {"labels": np.zeros(120)},
        {"labels": np.arange(120)},
        {"labels": "absent"},
        {"compare": "k-means"},
        {"compare": 3},
        {"resamples": -1},
        {"pipeline": "kmeans"},
        {"n_jobs": 0},
    ],
    ids=lambda options: next(iter(options)),
)
def test_a_bad_option_is_refused_by_name(options):
    with pytest.raises(tc.InputError) as caught:
        tc.analyze(CLOUD, **options)
    assert [caught.value.option] == list(options)


@settings(max_examples=25)
@given(
    st.integers(0, 10_000),
    st.integers(10, 30),
    st.integers(1, 12),
    st.sampled_from([2, 3, 1000]),
    st.sampled_from([1e-200, 1, 1e200]),
    st.sampled_from(list(CLUSTERERS)),
)
def test_any_small_table_gets_a_whole_result_or_a_message(seed, n, p, levels, unit, cluster):
    values = np.random.default_rng(seed).integers(levels, size=(n, p)) * unit
    pipeline = tc.Pipeline(cluster=cluster, k=3, rule="silhouette", scale=bool(seed % 2))
    try:
        result = tc.analyze(values, pipeline=pipeline, resamples=2, n_jobs=1)
    except tc.InputError:
        return
    assert sum(cluster.size for cluster in result.clusters) == np.sum(result.labels >= 0)
    assert not {"nan", "(nan)", "inf"} & set(str(result).split())
