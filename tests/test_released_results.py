"""A result that release 0.1.0 saved can still be read beside a new one, and be run again."""

import json
from pathlib import Path

import pytest

import tocluster as tc


def keys(value, path=""):
    if isinstance(value, dict):
        return {key for name, item in value.items() for key in keys(item, f"{path}.{name}")}
    if isinstance(value, list):
        records = [item for item in value if isinstance(item, dict)]
        return {path} | {key for item in records for key in keys(item, f"{path}[]")}
    return {path}


def assert_no_key_is_lost(old, new):
    today = keys(new)
    lost = {key for key in keys(old) if not any(other.startswith(key) for other in today)}
    assert new["kind"] == old["kind"] and not lost


@pytest.fixture
def stored(fixtures):
    return lambda name: json.loads((fixtures / "released" / f"{name}.json").read_text())


def test_an_analysis_is_repeated_from_its_own_settings(stored):
    old = stored("analyze")
    pipeline = tc.Pipeline(**old["pipeline"])
    new = tc.analyze(old["data"]["source"], pipeline=pipeline, resamples=3).to_dict()
    assert_no_key_is_lost(old, new)
    assert (new["k"], new["labels"], new["rows"]) == (old["k"], old["labels"], old["rows"])
    assert new["certainty"] == pytest.approx(old["certainty"], abs=0.2)
    for name in ("means", "sds", "standardized"):
        assert new["profiles"][name][0] == pytest.approx(old["profiles"][name][0])


def test_a_check_is_repeated(stored):
    old = stored("check")
    new = tc.checkup(old["data"]["source"]).to_dict()
    assert_no_key_is_lost(old, new)
    assert new["verdict"]["evidence"]["sizes"] == old["verdict"]["evidence"]["sizes"]
    statistics = [[test["statistic"] for test in one["published"]["tests"]] for one in (old, new)]
    assert statistics[1] == pytest.approx(statistics[0])


@pytest.mark.parametrize("name", ["plan", "power"])
def test_a_plan_and_a_grid_keep_their_keys(stored, fixtures, cli, name):
    new = json.loads(cli(name, fixtures / "studies" / f"{name}.toml", "--json").out)
    assert_no_key_is_lost(stored(name), new)


@pytest.mark.parametrize("name", ["default", "adjusted", "kmeans", "classes"])
def test_a_model_of_format_1_opens_and_assigns_as_it_did(name):
    folder = Path(__file__).parent / "fixtures" / "models"
    stored = json.loads((folder / "memberships.json").read_text())[name]
    found = tc.load_model(folder / f"{name}.json").predict_proba(folder / "new.csv")
    assert found[:, 0] == pytest.approx(stored, abs=1e-4)
