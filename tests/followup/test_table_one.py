"""Table 1, markers, and what the commands write."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse, stats

import tocluster as tc

FEATURES = ["crp", "eos", "fev", "ige"]


def test_table_one_has_the_recorded_values_and_tests_only_what_took_no_part(cohort):
    table, _ = cohort(shift=4)
    table["smokes"] = np.where(np.arange(240) % 4, "no", "yes")
    table.loc[:2, "crp"] = np.nan
    found = tc.analyze(table, adjust="site", resamples=0)
    one, first = found.table1().set_index(""), table[found.labels == 0]
    assert one.loc["  crp", "Cluster 0"] == f"{first['crp'].mean():.1f} ({first['crp'].std():.1f})"
    assert list(one.loc["  crp", ["Missing", "p"]]) == ["3", ""]
    assert one.loc["  smokes: yes", "All"] == "60 (25%)"
    expected = stats.chi2_contingency(pd.crosstab(found.labels, table["site"])).pvalue
    assert float(one.loc["  site", "p"]) == pytest.approx(expected, abs=0.005)


def test_the_command_writes_a_workbook_in_which_text_stays_text(patients, cli, tmp_path):
    data, book = tmp_path / "patients.csv", tmp_path / "table1.xlsx"
    patients.rename(columns={"crp": "=1+1", "bmi": "=2+2"}).to_csv(data, index=False)
    asked = ("--outcomes==2+2,admitted,drug", "--survival", "months,died", "--resamples", 0)
    ran = cli("analyze", data, *asked, "--table1", book)
    assert ran.status == 0 and "the hazard ratio is" in " ".join(ran.out.split())
    sheets = openpyxl.load_workbook(book)
    cells = [cell for sheet in sheets for row in sheet.iter_rows() for cell in row if cell.value]
    assert sheets.sheetnames == ["Table 1", "Outcomes"]
    assert {cell.data_type for cell in cells} == {"s"} and "=1+1" in [x.value for x in cells]
    assert cli("analyze", data, "--table1", data).status == 2


def test_the_figures_show_the_estimates(patients):
    found = tc.analyze(patients, outcomes="bmi,admitted,drug", survival="months,died", resamples=0)
    points = [x.get_xdata()[0] for x in found.plot("outcomes").axes[0].lines[1::2]]
    assert points == pytest.approx(found.outcomes["bmi"].means)
    steps = found.plot("survival").axes[0].lines[1].get_ydata()
    assert steps == pytest.approx(100 * found.survival.curves[1].survival)


def test_markers_are_the_features_that_differ_and_no_others(cohort):
    table, groups = cohort(n=120, delta=10)
    noise = pd.DataFrame(np.random.default_rng(5).standard_normal((120, 150))).add_prefix("v")
    found = tc.analyze(table[FEATURES].join(noise), labels=groups, resamples=0)
    assert {one.name for one in found.markers[1]} == set(FEATURES)
    assert [one.effect for one in found.markers[1]] == pytest.approx([5] * 4, abs=0.8)


@pytest.mark.parametrize("saved", [False, True])
def test_genes_mark_clusters_that_were_found_on_components(cohort, tmp_path, saved):
    import anndata

    table, groups = cohort(n=150)
    rates = np.full((150, 40), 0.5) * np.random.default_rng(0).uniform(1, 4, (150, 1))
    rates[groups == 1, :2] *= 12
    counts = sparse.csr_matrix(np.random.default_rng(1).poisson(rates))
    cells = anndata.AnnData(counts, obsm={"X_pca": table[FEATURES].to_numpy()})
    cells.var_names = [f"GENE{j}" for j in range(40)]
    if saved:
        cells.write_h5ad(cells := tmp_path / "cells.h5ad")
    found = tc.analyze(cells, resamples=0)
    assert {one.name for one in found.markers[1]} == {"GENE0", "GENE1"}
    assert found.markers[1][0].detected > 0.95 and "high GENE" in str(found)
