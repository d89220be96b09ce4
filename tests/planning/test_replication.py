"""A saved model gives back the population that its data came from."""

import json

import numpy as np
import pytest

import tocluster as tc


@pytest.fixture(scope="module")
def truth():
    chances = [[0.9, [0.7, 0.2, 0.1]], [0.2, [0.1, 0.2, 0.7]]]
    return tc.Population(weights=(0.65, 0.35), effects=[4.0, 3.0, 3.0], probabilities=chances)


@pytest.fixture(scope="module")
def model(truth):
    return tc.analyze(truth.sample(1_500), resamples=0).model


def test_a_models_population_is_that_of_its_data(truth, model):
    found = tc.population_from_model(model)
    assert [x.kind for x in found.features] == [x.kind for x in truth.features]
    assert found.weights == pytest.approx(truth.weights, abs=0.02)
    assert found.mahalanobis == pytest.approx(truth.mahalanobis, rel=0.06)
    chances = [np.hstack(row) for row in found.settings()["probabilities"]]
    expected = [[0.9, 0.7, 0.2, 0.1], [0.2, 0.1, 0.2, 0.7]]
    assert np.array(chances) == pytest.approx(np.array(expected), abs=0.06)
    assert 0.005 < found.uncertainty < 0.04


def test_the_command_plans_from_the_file_and_never_overwrites_it(model, cli, tmp_path):
    model.save(path := tmp_path / "model.json")
    shown = json.loads(cli("effect", "--model", path, "--delta", 5, "--json").out)
    assert shown["delta"] == pytest.approx(5)
    assert "never overwritten" in cli("plan", "--model", path, "--report", path).err
    assert "no meaning with a model" in cli("plan", "--model", path, "--effects", 1).err


def test_a_model_without_groups_is_refused():
    model = tc.analyze(np.random.default_rng(0).normal(size=(60, 2)), resamples=0).model
    with pytest.raises(tc.InputError, match="found no groups"):
        tc.population_from_model(model)
