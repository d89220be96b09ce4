"""The command, and the files that it writes."""

import json
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

import tocluster as tc


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample = tc.Population(weights=(0.6, 0.4), delta=8).sample(60, rng=0)
    frame = pd.DataFrame(sample.values.round(3), columns=["<script>", "=1+1"])
    frame.insert(0, "id", [f"{i:04d}" for i in range(60)])
    frame["cluster"] = np.where(sample.labels, "=2+2", "$x_{$")
    frame.loc[7, "=1+1"] = np.nan
    frame.to_csv("data.csv", index=False)
    return tmp_path / "data.csv"


def test_rows_come_back_whole_in_order_with_left_out_ones_marked(cli, file):
    ran = cli("analyze", file, "--out", "rows.csv", "--json", "--incomplete", "drop")
    rows, source = (pd.read_csv(path, dtype={"id": str}) for path in ("rows.csv", file))
    assert list(rows)[:5] == ["id", "<script>", "'=1+1", "cluster", "new_cluster"]
    assert rows["id"].equals(source["id"]) and rows["<script>"].equals(source["<script>"])
    assert set(rows["cluster"]) == {"'=2+2", "$x_{$"}
    assert rows["new_cluster"].dropna().tolist() == json.loads(ran.out)["labels"]
    assert rows["new_cluster_note"].dropna().to_dict() == {7: "left out: a missing value"}


def test_a_workbook_holds_no_formula(cli, file):
    cli("analyze", file, "--out", "rows.xlsx", "--labels", "cluster", "--resamples", 0)
    cells = [cell for row in openpyxl.load_workbook("rows.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value in ("=1+1", "=2+2")} == {"s"}


def test_the_report_is_one_file_that_leads_with_the_answer(cli, file, tmp_path):
    cli("analyze", file, "--labels", "cluster", "--report", "r.html", "--resamples", 2)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page and str(tmp_path) not in page
    assert {source[:5] for source in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:"}
    names = ["projection", "valley", "silhouettes", "profiles"]
    assert re.findall(r'alt="Figure \d: (\w+)', page) == names
    assert (
        page.index('class="headline">Your 2 clusters') < page.index("<img") < page.index("Methods")
    )
    assert "The 2 clusters, of 3" in page and "Hennig C (2007)" in page


@pytest.mark.parametrize(("suffix", "mark"), [("png", b"PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")])
def test_figures_are_saved(cli, file, tmp_path, suffix, mark):
    cli("analyze", file, "--figures", "f", "--figure-format", suffix, "--resamples", 0)
    assert mark in (tmp_path / "f" / f"profiles.{suffix}").read_bytes()[:400]


@pytest.mark.parametrize("flag", ["--out", "--report"])
def test_the_input_is_never_overwritten(cli, file, flag):
    before = file.read_bytes()
    ran = cli("analyze", file, flag, "./data.csv")
    assert ran.status == 2 and "never overwritten" in ran.err
    result = tc.analyze(tc.read(file), resamples=0)
    for write in (result.save, result.report):
        with pytest.raises(tc.InputError, match="never overwritten"):
            write("data.csv")
    assert file.read_bytes() == before


def test_a_study_file_from_planning_runs_unchanged(cli, file):
    design = "--n", 30, "--cluster", "ward", "--rule", "silhouette", "--k", "2-3", "--sims", 5
    planned = json.loads(cli("power", *design, "--save-study", "s.toml", "--json").out)
    analysed = json.loads(cli("analyze", file, "--study", "s.toml", "--json").out)
    assert analysed["pipeline"] == planned["pipeline"] and analysed["k"] == 2
