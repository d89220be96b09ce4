"""`tocluster reproduce clusterability`."""

import json

import pandas as pd
import pytest

from tocluster.papers.clusterability import reproduce


def test_table_2_is_reproduced():
    tables = reproduce(table=2, n_sims=150, n_jobs=1)
    assert len(tables.cells) == 81
    assert [cell for cell in tables.cells if not cell.agrees] == []


def test_table_1_shows_the_papers_findings():
    tables = reproduce(rows=[1, 5, 12, 26], n_sims=120, n_jobs=1)
    frame = tables.to_frame()
    assert (frame.value - frame.published.astype(float)).abs().max() < 0.15
    one_group = frame[frame.row == "1. 1 cluster 2D"].set_index("test")
    assert one_group.low["silverman-curve-coordinate"] > 0.2
    assert one_group.low["dip-curve-coordinate"] > 0.05 > one_group.high["dip-distances"]
    assert tables.plot().axes[0].get_xlabel() == "The paper"


def test_threads_and_other_rows_change_nothing():
    alone = reproduce(rows=[8], n_sims=25, n_jobs=1)
    assert reproduce(rows=[2, 8], n_sims=25, n_jobs=2).cells[9:] == alone.cells


def test_the_command_marks_differences_and_writes_the_cells(cli, tmp_path):
    arguments = "reproduce", "clusterability", "--rows", 29, "--sims", 10
    ran = cli(*arguments, "--out", tmp_path / "cells.csv")
    assert ran.status == 0 and "*0.000" in ran.out and "N/A" in ran.out
    assert len(pd.read_csv(tmp_path / "cells.csv")) == 9
    assert len(json.loads(cli(*arguments, "--no-curves", "--json").out)["cells"]) == 7


@pytest.mark.parametrize("words", ["--table 3", "--rows 32", "--sims 0", "--rows 1 --table 2"])
def test_a_bad_option_is_named(cli, words):
    ran = cli("reproduce", "clusterability", *words.split())
    assert ran.status == 2 and words.split()[0] in ran.err
