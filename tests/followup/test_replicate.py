"""A model's clusters in a second cohort."""

import numpy as np
import pandas as pd
import pytest

import tocluster as tc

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
