import json
from functools import cache

import numpy as np
import pandas as pd
import pytest

from tocluster.papers.agreement import same_rate
from tocluster.papers.power import protocol, reduction, reproduce, tables
from tocluster.papers.power.protocol import column, where
from tocluster.reporting import figures, present


@cache
def study(name, n_sims=None):
    return reproduce(name, n_sims=n_sims, n_jobs=1)


def draws(result):
    return [chart.name for chart in present.charts_of(result) if figures.draw(chart).axes]


def test_three_standard_errors():
    # At a pooled 50%, two rates from 100 runs each differ with a standard error of 0.0707.
    assert same_rate(0.60, 100, 0.40, 100) and not same_rate(0.61, 100, 0.39, 100)
    assert same_rate(0, 100, 0, 100) and not same_rate(1, 100, 0, 100)


def test_the_published_cells_are_the_papers():
    cells = tables.published()
    assert len(cells) == 600
    line = where(cells, cluster="kmeans", groups="50/50", delta=3)
    assert column(line, "published").tolist() == [0.58, 0.55, 0.38, 0.22, 0.22]


def test_tables_reproduce():
    rows = study("tables").studies["tables"]
    assert column(where(rows, cluster="kmeans"), "agrees").mean() >= 0.98
    assert column(rows, "agrees").mean() >= 0.97


def test_tables_show_the_false_positives_that_the_paper_leaves_out():
    result = study("tables")
    alarms = column(
        where(result.studies["tables"], cluster="hdbscan", n=160), "false_positive_rate"
    )
    assert 0.25 < alarms.mean() < 0.5
    assert "Table 3: fuzzy c-means" in repr(result) and "*100/0" in repr(result)
    assert draws(result) == ["tables"]


def test_the_repair_leaves_almost_no_correlation():
    drawn = protocol.recipe(3, np.random.default_rng(0))
    fixed = protocol.repaired(drawn)
    assert np.linalg.eigvalsh(drawn)[0] < 0 < np.linalg.eigvalsh(fixed)[0]
    assert np.triu(np.abs(drawn), 1).max() > 0.8 and np.triu(np.abs(fixed), 1).max() < 0.08
    np.testing.assert_allclose(np.diag(fixed), 1)


def change(rows, name, d):
    part = where(rows, reduce=name, d=d)
    return column(part, "separation_after") - column(part, "delta")


def test_mds_and_umap_change_separation_as_in_figure_6(monkeypatch):
    monkeypatch.setattr(reduction, "QUICK", (120, (0.5, 2.1), (15,)))  # Δ = 1.9 and 8.1
    monkeypatch.setattr(reduction, "GROUPS", ("50/50", "33/34/33"))
    monkeypatch.setattr(reduction, "COVARIANCES", ("mixed",))
    result = reproduce("reduction", n_jobs=1)
    rows = result.studies["reduction"]
    assert change(rows, "mds", 0.5).mean() > 0.5 and change(rows, "mds", 2.1).min() > 0
    assert change(rows, "umap", 0.5).mean() < 0 < change(rows, "umap", 2.1).mean()
    assert abs(change(rows, "none", 2.1).mean()) < 0.3
    assert draws(result) == [f"figure-{number}" for number in range(2, 7)]


def test_without_umap_the_rest_still_runs(monkeypatch):
    monkeypatch.setattr(reduction, "QUICK", (40, (1.3,), (5,)))
    monkeypatch.setattr(reduction, "find_spec", lambda name: None)
    result = reproduce("reduction", n_jobs=1)
    assert "UMAP was left out" in repr(result)
    assert "figure-3" not in [chart.name for chart in present.charts_of(result)]


def test_figures_7_to_9_show_good_recovery_from_delta_4():
    result = study("outcomes", 8)
    rows = where(result.studies["outcomes"], cluster="kmeans", groups="50/50", delta=4)[2:]
    assert column(rows, "correct_k").mean() > 0.8 and column(rows, "accuracy").min() > 0.9
    assert "right k" in repr(result)
    assert [chart.name for chart in present.charts_of(result)][-1] == "figure-9"
    assert len(result.plot("figure-8").axes) == 17


def test_the_fuzzy_silhouette_is_inflated_at_low_separation_only():
    result = study("fuzzy", 10)
    rows = result.studies["fuzzy"]
    low, high = (
        np.diff(column(where(rows, groups=3, k=3, delta=d), "silhouette")) for d in (3, 10)
    )
    assert low > 0.05 and abs(high) < 0.01
    assert "false-positive rate" in repr(result) and draws(result) == ["figure-11"]


def test_correlations_matter_once_they_are_not_shrunk():
    result = study("correlations", 20)
    by_name = {row["correlations"]: row for row in result.studies["correlations"]}
    assert by_name["3 factors, repaired"]["adjusted_rand"] > 0.85
    assert by_name["3 factors, 0.65"]["adjusted_rand"] < 0.65
    assert by_name["all pairs, 0.8"]["false_positive_rate"] > 0.6
    assert "Mahalanobis" in repr(result) and draws(result) == ["correlations"]


def test_threads_do_not_change_the_result():
    assert reproduce("fuzzy", n_sims=10, n_jobs=2).to_dict() == study("fuzzy", 10).to_dict()


def test_the_command_gives_json_a_table_and_figures(cli, tmp_path):
    files = "--out", tmp_path / "cells.csv", "--figures", tmp_path, "--figure-format", "svg"
    ran = cli("reproduce", "power", "--study", "examples", "--json", *files)
    blobs, iris, overlapping, hard, fuzzy = json.loads(ran.out)["studies"]["examples"]
    assert blobs["silhouette"] > iris["silhouette"] > 0.5 > overlapping["silhouette"]
    assert fuzzy["silhouette"] > hard["silhouette"]
    assert np.average(fuzzy["widths"], weights=fuzzy["weights"]) == pytest.approx(
        fuzzy["silhouette"]
    )
    assert pd.read_csv(tmp_path / "cells.csv").shape == (5, 6)
    assert {path.stem for path in tmp_path.glob("*.svg")} == {"figure-1", "figure-10"}


@pytest.mark.parametrize(
    ("flag", "value", "said"),
    [("--study", "table", "'tables'?"), ("--size", "big", "quick, full"), ("--sims", 0, "from 1")],
)
def test_bad_options_are_named(cli, flag, value, said):
    ran = cli("reproduce", "power", flag, value)
    assert ran.status == 2 and flag in ran.err and said in ran.err
