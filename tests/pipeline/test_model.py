"""A fitted model: what it predicts, what it says of new rows, and what its file holds."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import tocluster as tc
from tocluster.pipeline.clusterers import CLUSTERERS


def patients(n, seed, missing=0.0):
    rng, group = np.random.default_rng(seed), np.arange(n) % 3
    frame = pd.DataFrame(rng.normal(size=(n, 4)) + 7 * np.eye(3, 4)[group], columns=list("abcd"))
    frame["e"] = frame["a"] - frame["b"] + rng.normal(size=n)
    frame["cost"] = np.exp(rng.normal(size=n) + group)
    frame["ward"] = np.array(["east", "west", "north"])[(group + (rng.random(n) < 0.1)) % 3]
    return frame.mask(rng.random(frame.shape) < missing), group


def analysed(frame, **settings):
    data = tc.read(frame, columns=list(frame))
    return tc.analyze(data, pipeline=tc.Pipeline(**settings), resamples=0)


class OnlyFitPredict:
    def fit_predict(self, values):
        return KMeans(3, random_state=0).fit_predict(values)


PIPELINES = [
    *({"cluster": name} for name in CLUSTERERS),
    {"cluster": "kmeans", "reduce": "pca"},
    {"cluster": "gmm", "reduce": "mds", "k": 3},
    {"reduce": "pca", "dimensions": 3},
    {"scale": False},
    {"k": 5},
    {"cluster": DBSCAN(1.2)},
    {"cluster": OnlyFitPredict()},
]


@pytest.mark.parametrize("missing", [0, 0.08])
@pytest.mark.parametrize("settings", PIPELINES, ids=lambda x: str(list(x.values()))[:25])
def test_a_saved_model_gives_its_rows_their_labels_and_new_rows_theirs(settings, missing, tmp_path):
    (frame, _), (new, truth) = patients(150, 0, missing), patients(90, 1, 0.05)
    found = analysed(frame, **settings)
    found.model.save(tmp_path / "model.json", include_rows=True)
    loaded = tc.load_model(tmp_path / "model.json")
    assert found.memberships.shape == (150, found.k) and found.k >= 3
    for model in (found.model, loaded):
        assert (model.predict(frame) == found.labels).all()
        assert model.predict_proba(frame) == pytest.approx(found.memberships)
    assert loaded.predict_proba(new) == pytest.approx(found.model.predict_proba(new))
    assert loaded.predict_proba(new[7:8]) == pytest.approx(loaded.predict_proba(new)[7:8])
    assert adjusted_rand_score(truth, loaded.predict(new[new.columns[::-1]])) > 0.6


def test_wide_data_with_gaps_keep_their_groups_and_their_model(tmp_path):
    rng, group = np.random.default_rng(0), np.arange(120) % 2
    values = rng.normal(size=(120, 150)) + np.outer(group, np.arange(150) < 80)
    values[rng.random(values.shape) < 0.15] = np.nan
    found = tc.analyze(values[:60], resamples=0)
    found.model.save(tmp_path / "model.json")
    labels = tc.load_model(tmp_path / "model.json").predict(values)
    assert (labels[:60] == found.labels).all() and adjusted_rand_score(group, labels) == 1


@pytest.mark.parametrize("cluster", ["valley-mixture", "kmeans", "gmm", "ward"])
def test_a_row_that_lacks_the_telling_feature_is_in_doubt(cluster):
    values = np.random.default_rng(0).normal(size=(400, 2))
    values[:200, 0] += 12
    model = tc.Clustering(tc.Pipeline(cluster=cluster, k=2, scale=False)).fit(values).model_
    new = np.column_stack([np.full(30, np.nan), np.linspace(-1, 1, 30)])
    assert model.predict_proba(new).max(axis=1).mean() < 0.7
    assert model.predict_proba([[12, np.nan]]).max() > 0.95


@pytest.mark.parametrize("cluster", ["valley-mixture", "kmeans", "cmeans", "gmm"])
def test_a_saved_model_holds_no_row(cluster, tmp_path):
    sizes = []
    for n in (150, 1500):
        analysed(patients(n, 0, 0.05)[0], cluster=cluster, k=3).model.save(tmp_path / "m.json")
        sizes.append((tmp_path / "m.json").stat().st_size)
    cells = patients(1500, 0)[0][list("abcde")].to_numpy().ravel()
    text = (tmp_path / "m.json").read_text()
    assert sizes[1] < 3 * sizes[0] and not any(repr(float(x))[:12] in text for x in cells)


@pytest.mark.parametrize("cluster", ["ward", "kmeans"])
def test_a_model_that_would_give_rows_away_is_saved_only_when_told_to(cluster, tmp_path):
    values = np.vstack([patients(90, 0)[0][list("abc")], [[900, -900, 900]]])
    model = tc.analyze(values, pipeline=tc.Pipeline(cluster=cluster, k=4), resamples=0).model
    with pytest.raises(tc.InputError, match="include_rows=True"):
        model.save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def found():
    return analysed(patients(150, 0)[0])


def test_what_is_amiss_in_new_rows_is_said(found, capsys):
    new = patients(6, 1)[0]
    with pytest.raises(tc.InputError, match="cost"):
        found.model.predict(new.drop(columns="cost"))
    found.model.predict(new)
    assert not capsys.readouterr().err
    new.loc[1, "ward"], new.loc[3, "a"], new.loc[5] = "south", 500, np.nan
    assert found.model.predict(new)[5] == -1
    said = capsys.readouterr().err
    assert "south" in said and "Unlike any cluster: data row 4." in said and "1 row" in said
    notes = found.model.assign(new).to_frame()["cluster_note"]
    assert (notes[3], notes[5]) == ("unlike any cluster", "in no cluster")


def test_ordinary_new_rows_are_hardly_ever_unlike_the_clusters(found):
    assert found.model.assign(patients(3000, 2, 0.1)[0]).unlike.mean() < 0.003


def test_equal_clusters_are_numbered_alike_in_any_order_of_rows(found):
    order = np.random.default_rng(0).permutation(150)
    assert [cluster.size for cluster in found.clusters] == [50, 50, 50]
    assert (analysed(patients(150, 0)[0].iloc[order]).labels == found.labels[order]).all()


def test_a_model_of_one_group_assigns_no_one(tmp_path):
    values = np.random.default_rng(0).normal(size=(80, 3))
    tc.Clustering().fit(values).model_.save(tmp_path / "model.json")
    assert set(tc.load_model(tmp_path / "model.json").predict(values)) == {-1}


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:-40], "not whole"),
        (lambda text: text.replace('"format": 1', '"format": 99'), "newer"),
        (lambda text: re.sub('"name": "[^"]*"', '"name": null', text), "no name"),
        (lambda text: text.replace('"part": "Scaling"', '"part": "eval"'), "damaged"),
        (lambda text: text.replace('"shape": [3]', '"shape": [1, 3]'), "damaged"),
        (lambda text: text.replace('"names": ["0", ', '"names": ['), "damaged"),
    ],
)
def test_a_damaged_file_is_refused(found, tmp_path, damage, words):
    found.model.save(path := tmp_path / "model.json")
    path.write_text(damage(path.read_text()))
    with pytest.raises(tc.InputError, match=words):
        tc.load_model(path)


def test_the_commands_save_a_model_and_assign_a_new_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients(150, 0, 0.05)[0].to_csv("old.csv", index=False)
    new, truth = patients(30, 1)
    new.assign(id=[f"{i:03}" for i in range(30)]).to_csv("new.csv", index=False)
    assert cli("analyze", "old.csv", "--resamples", 0, "--save-model", "m.json").status == 0
    ran = cli("predict", "m.json", "new.csv", "--out", "rows.csv", "--json")
    rows = pd.read_csv("rows.csv", dtype={"id": str})
    assert rows["cluster"].tolist() == json.loads(ran.out)["labels"] and rows["id"][7] == "007"
    assert adjusted_rand_score(truth, rows["cluster"]) == 1
    assert rows.filter(like="membership_").sum(axis=1).tolist() == pytest.approx([1] * 30, abs=1e-3)
    assert cli("predict", "m.json", "new.csv").out.startswith(
        "Assigned 30 rows to the model's 3 cl"
    )
    assert "never overwritten" in cli("analyze", "old.csv", "--save-model", "old.csv").err


@parametrize_with_checks([tc.Clustering()])
def test_the_estimator_passes_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or that check is skipped
    check(estimator)
