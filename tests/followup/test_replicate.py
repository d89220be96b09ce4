"""A model's clusters in a second cohort."""

import numpy as np
import pandas as pd
import pytest

import tocluster as tc
from tocluster.analysis.boundaries import _places, _valley_pvalue, boundaries

FEATURES = ["crp", "eos", "fev", "ige"]


@pytest.fixture(scope="module")
def model(cohort):
    return tc.analyze(cohort()[0], resamples=0).model


def test_the_same_groups_replicate_whatever_their_shares(model, cohort):
    found = tc.replicate(model, cohort(seed=1, share=0.75)[0])
    assert found.replicated and found.agreement > 0.95 and str(found).startswith("Replicated")
    assert [one.share for one in found.clusters] == pytest.approx([0.25, 0.75], abs=0.07)
    assert [one.counterparts for one in found.clusters] == [(1,), (0,)]


def test_one_group_of_the_same_spread_agrees_well_and_does_not_replicate(model, cohort):
    table, rng = cohort()[0][FEATURES], np.random.default_rng(0)
    one = pd.DataFrame(rng.multivariate_normal(table.mean(), table.cov(), 240), columns=FEATURES)
    found = tc.replicate(model, one, pipeline=tc.Pipeline(cluster="kmeans", k=2))
    assert (found.replicated, found.reason) == (False, "no groups")
    assert found.agreement > 0.3 and found.agreement_one_group > 0.5


def test_other_groups_do_not_replicate_and_a_further_one_does_no_harm(model, cohort):
    table, groups = cohort(seed=1)
    moved = table.assign(
        crp=table["crp"] + 5 * (groups - 0.4), eos=table["eos"] - 5 * (groups - 0.4)
    )
    assert tc.replicate(model, moved).reason == "other profile"
    across = table[groups == 0].assign(crp=lambda x: x["crp"] - 8 * (x.index % 2))
    assert "none of them corresponds to cluster 1" in " ".join(
        str(tc.replicate(model, across)).split()
    )
    further = tc.replicate(
        model,
        table.assign(
            crp=table["crp"]
            + 14 * (table.index < 50) * groups
            + 17 * (table.index < 50) * (1 - groups)
        ),
    )
    assert further.replicated and further.new


def test_new_sites_are_adjusted_afresh(cohort):
    model = tc.analyze(cohort(shift=4)[0], adjust="site", resamples=0).model
    table, groups = cohort(seed=1, shift=6, sites="XY", share=0.2)
    found = tc.replicate(model, table)
    assert found.replicated and np.mean(found.labels == groups) > 0.98
    assert np.abs(found.offset).max() < 0.1


def test_a_lacking_or_flat_column_gets_a_sentence(model, cohort):
    table = cohort(seed=1)[0]
    with pytest.raises(tc.InputError, match="The model needs 'ige', which"):
        tc.replicate(model, table.drop(columns="ige"))
    found = tc.replicate(model, table.assign(ige=np.nan))
    assert found.replicated and "does not vary in this cohort: 'ige'" in str(found)
    assert tc.replicate(model, table[:6]).reason == "undecided"


def test_a_model_of_one_group_has_nothing_to_replicate(cohort):
    table = cohort(delta=0)[0]
    with pytest.raises(tc.InputError, match="none to replicate"):
        tc.replicate(tc.classes(table, k=1).model, table)


def test_the_commands_keep_the_pipeline_and_draw(cohort, cli, tmp_path):
    first, second, saved = (tmp_path / name for name in ("a.csv", "b.csv", "model.json"))
    for seed, path in enumerate((first, second)):
        cohort(seed, shift=3)[0].to_csv(path, index=False)
    options = ("--adjust", "site", "--cluster", "kmeans", "--resamples", 0)
    assert cli("analyze", first, *options, "--save-model", saved).status == 0
    assert cli("replicate", saved, second).out.startswith("Replicated")
    found = tc.replicate(saved, second)
    assert found.fresh.pipeline.cluster == "kmeans" and len(found.plot().axes) == 2


def test_clusters_that_the_cohort_does_not_part_are_named():
    rng, thirds = np.random.default_rng(0), np.arange(300) % 3
    centres = np.array([[0, 0], [6, 0], [3, 14]])
    model = tc.analyze(rng.normal(centres[thirds]), resamples=0).model
    blurred = rng.normal(np.array([[3, 0], [3, 0], [3, 14]])[thirds], [2.5, 1])
    found = tc.replicate(model, blurred)
    assert (model.k, found.k, found.reason) == (3, 2, "merged")
    assert "apart from the others" in " ".join(str(found).split())


def three_groups(rng, n, apart=5.0):
    """Two groups `apart` SDs from each other, and a distant third."""
    centres = np.array([[0, 0, 0], [apart, 0, 0], [2, 12, 0]])
    return rng.normal(centres[np.arange(n) % 3])


@pytest.mark.parametrize("how", ["kmeans", "classes"])
def test_a_fixed_number_of_clusters_does_not_replicate_by_slicing(how):
    rng, pipeline = np.random.default_rng(0), tc.Pipeline(cluster=how, k=3)
    model = tc.analyze(three_groups(rng, 300), pipeline=pipeline, resamples=0).model
    assert tc.replicate(model, three_groups(rng, 300)).replicated
    blurred = three_groups(rng, 300)
    blurred[np.arange(300) % 3 < 2, 0] = rng.normal(2.5, 2.7, 200)
    found = tc.replicate(model, blurred)
    assert (found.k, found.reason) == (3, "merged")


def test_groups_that_the_fresh_analysis_joins_are_tested_where_the_model_parts_them():
    rng = np.random.default_rng(0)
    model = tc.analyze(three_groups(rng, 300), resamples=0).model
    found = tc.replicate(model, three_groups(rng, 150), pipeline=tc.Pipeline(k=2))
    assert found.k == 2 and found.replicated
    assert sorted(len(one.parted_from) for one in found.clusters) == [0, 1, 1]
    assert "finds it" in " ".join(str(found).split())


@pytest.mark.parametrize(
    ("line", "low", "high"),
    [
        (lambda rng: rng.normal(5.0 * (np.arange(80) % 2)), 0.9, 1),
        (lambda rng: rng.normal(2.5, 2.7, 80), 0, 0.05),
        (lambda rng: rng.uniform(-2, 7, 80), 0, 0.07),
        (lambda rng: rng.lognormal(0.6, 0.8, 80), 0, 0.05),
    ],
)
def test_a_boundary_is_confirmed_between_groups_and_not_within_one(line, low, high):
    rng, parted = np.random.default_rng(0), []
    for _ in range(60):
        cells = np.column_stack([line(rng), rng.normal(size=(80, 2))])
        parted.append(_valley_pvalue(_places(cells, (cells[:, 0] > 2.5) * 1, rng)) <= 0.05)
    assert low <= np.mean(parted) <= high


def test_a_continuum_in_place_of_two_clusters_does_not_replicate():
    rng = np.random.default_rng(0)

    def answers(line):
        third = np.arange(300) % 3 == 2
        scores = np.outer(np.where(third, 0, line), [1, -1] * 6) + (8 * third[:, None] - 3)
        return np.digitize(rng.normal(scores / 12**0.5), [-1.5, -0.5, 0.5, 1.5])

    apart = 6.0 * (np.arange(300) % 3) - 3
    model = tc.analyze(answers(apart), resamples=0).model
    assert model.k == 3 and tc.replicate(model, answers(apart)).replicated
    assert tc.replicate(model, answers(rng.uniform(-5, 5, 300))).reason == "merged"


def test_classes_that_overlap_need_no_valley():
    rng, chances = np.random.default_rng(0), np.repeat([[0.8, 0.8], [0.2, 0.2], [0.8, 0.2]], 5, 1)
    first, second = (rng.random((2, 800, 10)) < chances[np.arange(800) % 3]) * 1
    for found in (tc.analyze(first, resamples=0), tc.classes(first, k=3, starts=5, blrt=False)):
        assert found.k == 3 and tc.replicate(found.model, second).replicated


def test_typing_errors_move_no_profile(model, cohort):
    table, groups = cohort(seed=1)
    table.loc[np.flatnonzero(groups == 0)[:2], "crp"] = 300
    found = tc.replicate(model, table)
    assert found.replicated and np.abs(found.offset).max() < 0.2


def test_columns_that_the_model_does_not_use_stop_nothing(cohort, cli, tmp_path):
    first, second = (cohort(seed)[0].astype({"ige": object}) for seed in (0, 1))
    first.loc[:9, "ige"] = second.loc[:9, "ige"] = "<5"
    tc.analyze(tc.read(first, missing="<5"), resamples=0).model.save(tmp_path / "model.json")
    second["ferritin"] = [">900" if i % 9 == 0 else str(i % 97) for i in second.index]
    second.to_csv(tmp_path / "b.csv", index=False)
    files = tmp_path / "model.json", tmp_path / "b.csv"
    assert cli("replicate", *files).out.startswith("Replicated")
    assert cli("predict", *files).status == 0
    with pytest.raises(tc.InputError, match="The model needs 'crp'"):
        tc.replicate(files[0], second.drop(columns="crp"))


def test_a_cluster_too_small_for_the_tests_counts_where_the_default_sets_it_apart():
    rng, centres = np.random.default_rng(0), np.array([[0, 0], [12, 0], [0, 12]])
    model = tc.analyze(rng.normal(centres[np.arange(150) % 3]), resamples=0).model
    few = rng.normal(centres[np.repeat([0, 1, 2], [9, 9, 9])])
    labels = model.predict(few)
    assert len(boundaries(model, few, labels, 0 * labels, 0.05, 0)) == 3
    assert not boundaries(model, few, labels, labels, 0.05, 0)
    assert tc.replicate(model, few).replicated
