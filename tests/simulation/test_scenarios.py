"""The 31 scenarios of the clusterability paper."""

import numpy as np
import pytest

import tocluster as tc
from tocluster.simulation.scenarios import SCENARIOS

SHAPES = (
    "50x2 50x3 50x10 100x50 51x2 251x2 53x2 100x2 100x2 100x2 100x2 150x2 230x2 150x2 199x2 150x2 "
    "150x3 100x10 200x10 200x50 200x50 200x2 200x2 200x2 50x2 100x2 150x2 650x2 100x2 200x2 150x2"
)


def test_sizes():
    shapes = ["{}x{}".format(*one.sample().values.shape) for one in SCENARIOS.values()]
    assert shapes == SHAPES.split()


def test_the_papers_worked_example():
    samples = [tc.scenario(12).sample(seed) for seed in range(40)]
    groups = np.array([[s.values[s.labels == g] for s in samples] for g in range(3)])
    centres = np.array([(30, 20), (40, 20), (35, 30)])
    assert groups.mean(axis=(1, 2)) == pytest.approx(centres, abs=0.2)
    assert groups.std(axis=(1, 2)) == pytest.approx(2, abs=0.15)


def test_a_sample_is_seeded_labelled_and_shown():
    sample = tc.scenario("1 Cluster 2D with 3 outliers").sample(rng=3)
    assert np.array_equal(sample, tc.scenario("7").sample(rng=3))
    assert sample.to_frame().group.value_counts().to_dict() == {"group 1": 50, "stray": 3}
    assert sample.to_dict()["scenario"]["published"] is False and "reconstructed" in str(sample)
    assert len(sample.plot().axes[0].lines) == 2


@pytest.mark.parametrize("row", [0, 32, "32", "circles", 1.5, None])
def test_an_unknown_scenario_is_refused(row):
    with pytest.raises(tc.InputError, match="`scenario` must be"):
        tc.scenario(row)
