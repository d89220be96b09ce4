"""What release 0.1.0 saved keeps its meaning. `samples.json` holds what that release drew."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import tocluster as tc

STUDIES = Path(__file__).parents[1] / "fixtures" / "studies"
SAMPLES = json.loads((STUDIES / "samples.json").read_text())


@pytest.mark.parametrize("name", SAMPLES)
def test_a_study_of_format_1_draws_the_same_rows(name, tmp_path):
    path = STUDIES / f"{name}.toml"
    if "=" in name:  # written by hand, so that it leans on the defaults
        path = tmp_path / "study.toml"
        path.write_text(f"format = 1\n[population]\n{name}")
    study = tc.load_study(path)
    assert study.population.sample(6, rng=1).values == pytest.approx(np.array(SAMPLES[name]))
    assert study.population.uncertainty == 0
    assert not any(pipeline.transform for pipeline in study.pipelines)
    assert study.settings["goal"] == "detection"


def test_it_is_saved_again_in_the_new_format_with_the_same_meaning(cli, tmp_path):
    old, new = STUDIES / "plan.toml", tmp_path / "new.toml"
    assert cli("plan", old, "--sims", 10, "--no-what-if", "--save-study", new).status == 0
    assert new.read_text().startswith("format = 2")
    before, after = tc.load_study(old), tc.load_study(new)
    assert (after.population, after.pipeline) == (before.population, before.pipeline)
    assert after.settings["goal"] == "detection"


def test_an_old_checkpoint_opens_keeps_its_lines_and_lends_no_cell_of_an_older_method(
    cli, tmp_path
):
    kept = Path(shutil.copy(STUDIES / "power.checkpoint", tmp_path))
    before, line = kept.read_text(), ("power", STUDIES / "power.toml", "--n", 40, "--json")
    resumed = cli(*line, "--checkpoint", kept)
    assert json.loads(resumed.out) == json.loads(cli(*line).out)
    assert kept.read_text().startswith(before)


def test_a_file_without_a_format_keeps_its_meaning_and_says_so(tmp_path, capsys):
    path, text = tmp_path / "study.toml", "[population]\neffects = 1\nn_features = 4\n"
    path.write_text(f"format = 1\n{text}")
    old = tc.load_study(path)
    assert not capsys.readouterr().err
    path.write_text(text)
    assert tc.load_study(path) == old
    assert "put format = 2 on its first line" in capsys.readouterr().err
    path.write_text("[population]\nprobabilities = [[0.8, 0.8], [0.2, 0.2]]")
    assert tc.load_study(path).population.k == 2
