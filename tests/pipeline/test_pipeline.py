"""`Pipeline`'s checks, and the rules."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture

import tocluster as tc
from tocluster.pipeline.rules import RULES
from tocluster.pipeline.run import Run


@pytest.mark.parametrize(
    "settings",
    [
        {"scale": "no"},
        {"reduce": "pac"},
        {"cluster": "k-means"},
        {"cluster": KMeans},
        {"k": 1},
        {"k": []},
        {"k": "2-5"},
        {"k": [2, 2.5]},
        {"rule": "elbow"},
        {"select": "bic"},
        {"alpha": 5},
        {"threshold": np.nan},
        {"min_group": 0.7},
        {"starts": 0},
        {"covariance": "none"},
    ],
    ids=str,
)
def test_a_meaningless_setting_is_refused_by_name(settings):
    with pytest.raises(tc.InputError) as caught:
        tc.Pipeline(**settings)
    assert [caught.value.option] == list(settings)


def test_saved_settings_are_resolved_and_rebuild_the_pipeline():
    saved = tc.Pipeline(cluster="gmm", k=range(1, 4)).to_dict()
    assert (saved["k"], saved["select"], saved["rule"]) == ([2, 3], "bic", "valley")
    assert tc.Pipeline(**saved).to_dict() == saved


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_finds_two_distant_groups(rule):
    stack, _ = tc.Population(delta=14).sample_stack(120, 2, np.random.default_rng(0))
    pipeline = tc.Pipeline(cluster="kmeans", k=[2, 3], rule=rule)
    assert Run(pipeline, stack, seed=0).decisions.detected.all()


def test_the_silhouette_rule_reads_scikit_learns_score_of_the_best_k():
    values = tc.Population(groups=3, delta=5).sample(90, rng=0).values
    pipeline = tc.Pipeline(scale=False, cluster="kmeans", k=range(2, 6), rule="silhouette")
    run = Run(pipeline, values[None], seed=0)
    expected = silhouette_score(values, KMeans(3, n_init=10, random_state=0).fit_predict(values))
    assert run.k[0] == 3 and run.decisions.statistic[0] == pytest.approx(expected)


def test_the_bic_rule_reads_scikit_learns_gain():
    values = tc.Population(delta=6).sample(200, rng=0).values
    one, two = (GaussianMixture(k, random_state=0).fit(values).bic(values) for k in (1, 2))
    run = Run(tc.Pipeline(scale=False, cluster="kmeans", k=2, rule="bic"), values[None], seed=0)
    assert run.decisions.statistic[0] == pytest.approx(one - two, abs=0.1)


def test_the_calibrated_silhouette_holds_its_level_where_the_threshold_does_not():
    population = tc.Population(delta=0, n_features=3, correlation=0.9)
    stack, _ = population.sample_stack(60, 200, np.random.default_rng(0))
    rates = [
        Run(tc.Pipeline(cluster="kmeans", k=2, rule=rule), stack, 0).decisions.detected.mean()
        for rule in ("calibrated-silhouette", "silhouette")
    ]
    assert 0.005 < rates[0] < 0.09 and rates[1] > 0.3


def test_a_choice_between_one_and_two_is_not_a_fixed_two():
    pipeline = tc.Pipeline(k=[1, 2])
    assert (pipeline.to_dict()["k"], pipeline.candidates) == ([1, 2], (2,))
    assert tc.Pipeline(**pipeline.to_dict()).k == (1, 2)
