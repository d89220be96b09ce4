"""Each format, as its own library writes it; damaged files; and the limits."""

import gzip
import io
import subprocess
import sys
import tracemalloc
import zipfile

import anndata
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from scipy import sparse
from sklearn.decomposition import PCA

import tocluster as tc
from tocluster.files import formats, limits, matrices, reduction
from tocluster.table.reading import read_like

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "xls": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),  # as instruments do
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "ods": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "por": pyreadstat.write_por,
    "dta": lambda frame, path: frame.to_stata(path),
    "xpt": pyreadstat.write_xport,
    "npy": lambda frame, path: np.save(path, frame.iloc[:, 1:]),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_formats_from_disk_memory_and_cut_short(frame, values, tmp_path, suffix):
    path = tmp_path / f"my dätä.{suffix}"
    WRITERS[suffix](frame.rename(columns={"größe": "size"}).rename(columns=str.upper), path)
    content = path.read_bytes()
    upload = io.BytesIO(gzip.compress(content) if suffix != "csv.gz" else content)
    upload.name = f"folder/{path.name}"
    for data in tc.read(path), tc.read(upload):
        np.testing.assert_allclose(data.values, values, rtol=1e-12)
        assert data.source == path.name
    if suffix not in ("csv", "xls"):
        path.write_bytes(content[: len(content) // 3])
        with pytest.raises(tc.InputError, match=r"damaged|no rows"):
            tc.read(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["größe", "é", "Ø µm", "coût (€)", "año ±"])
def test_encodings_are_found(frame, encoding, name):
    text = frame.rename(columns={"größe": name}).to_csv(index=False)
    assert tc.read(io.BytesIO(text.encode(encoding))).columns[0] == name


def test_other_encodings_can_be_named(frame):
    text = frame.rename(columns={"größe": "рост"}).to_csv(index=False)
    assert tc.read(io.BytesIO(text.encode("cp1251")), encoding="cp1251").columns[0] == "рост"


def test_standard_input(inputs, values, monkeypatch):
    content = gzip.compress((inputs / "german_excel.csv").read_bytes())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    np.testing.assert_array_equal(tc.read("-").values, values)


def test_the_sheet_with_the_data_is_read_unless_another_is_chosen(frame, tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Spring clinic", "Rows:", 24]}).to_excel(book, sheet_name="Notes")
        frame.to_excel(book, sheet_name="Spring", index=False)
        frame[:10].astype(str).to_excel(book, sheet_name="Autumn", index=False)
    assert "Read the sheet 'Spring', not 'Notes' and 'Autumn'" in tc.read(path).notes[0]
    assert [len(tc.read(path, sheet=sheet)) for sheet in (None, "autumn", 3, "3")] == [
        24,
        10,
        10,
        10,
    ]
    with pytest.raises(tc.InputError, match="Did you mean 'Spring'"):
        tc.read(path, sheet="Sprung")


def test_a_text_file_pasted_into_one_column(inputs, values, tmp_path):
    lines = (inputs / "clean.csv").read_text(encoding="utf-8").splitlines()
    pd.Series(lines).to_excel(tmp_path / "a.xlsx", index=False, header=False)
    np.testing.assert_array_equal(tc.read(tmp_path / "a.xlsx").values, values)


def test_a_number_that_excel_turned_into_a_date_is_named(frame, tmp_path):
    frame = frame.astype(object)
    frame.loc[2, "größe"] = pd.Timestamp("2024-05-01")
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    with pytest.raises(tc.InputError, match="row 4 has '2024-05-01'"):
        tc.read(tmp_path / "a.xlsx")


def test_declared_missing_values_are_honoured(tmp_path):
    frame = pd.DataFrame({"a": [1, 2, 7, 4, 3, 8], "b": [2.5, 1, 4, 2, 3, 1]})
    labels, ranges = {"a": {1: "never", 4: "always"}}, {"a": [{"lo": 7, "hi": 8}]}
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", missing_ranges=ranges, variable_value_labels=labels
    )
    frame["a"] = [1, 2, "a", 4, 3, "b"]
    pyreadstat.write_dta(frame, tmp_path / "a.dta", missing_user_values={"a": ["a", "b"]})
    for name in "a.sav", "a.dta":
        assert tc.read(tmp_path / name, incomplete="drop").values[:, 0].tolist() == [1, 2, 4, 3]


def test_anndata(values, tmp_path):
    path = tmp_path / "cells.h5ad"
    notes = pd.DataFrame({"leiden": pd.Categorical(["0", "1"] * 12), "genes": range(900, 300, -25)})
    cells = anndata.AnnData(sparse.csr_matrix(values), notes.rename(index=str))
    cells.obsm.update(X_pca=values[:, :2] * 2, X_umap=values[:, 1:] * 3)
    with anndata.settings.override(allow_write_nullable_strings=True):
        cells.write_h5ad(path)
    data = tc.read(path, labels="leiden")
    np.testing.assert_array_equal(data.values, cells.obsm["X_pca"])
    assert list(data.column("leiden")[:2]) == ["0", "1"]
    np.testing.assert_array_equal(tc.read(path, embedding="X_umap").values, cells.obsm["X_umap"])
    np.testing.assert_array_equal(tc.read(path, embedding="X").values, values)
    with pytest.raises(tc.InputError, match="'X_pca', 'X_umap' and 'X'"):
        tc.read(path, embedding="tsne")


def test_a_pickle_is_never_loaded(values, tmp_path):
    np.save(tmp_path / "a.npy", values.astype(object))
    pd.DataFrame(values).to_pickle(tmp_path / "a.pkl")
    for name in "a.npy", "a.pkl":
        with pytest.raises(tc.InputError, match=r"pickle|\.pkl"):
            tc.read(tmp_path / name)


@pytest.mark.parametrize("suffix", WRITERS)
def test_too_many_cells_are_refused(frame, tmp_path, monkeypatch, suffix):
    path = tmp_path / f"a.{suffix}"
    WRITERS[suffix](frame.rename(columns={"größe": "size"}).rename(columns=str.upper), path)
    monkeypatch.setattr(limits, "MAX_CELLS", 50)
    with pytest.raises(tc.InputError, match="limit of 50 cells"):
        tc.read(path)


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "xlsx"])
def test_too_many_bytes_are_refused(frame, tmp_path, monkeypatch, suffix):
    path = tmp_path / f"a.{suffix}"
    WRITERS[suffix](pd.concat([frame] * 20), path)
    monkeypatch.setattr(limits, "MAX_BYTES", path.stat().st_size - (suffix == "csv"))
    with pytest.raises(tc.InputError, match="has more" if suffix == "csv" else "unpacks to more"):
        tc.read(path)


def test_a_stray_cell_in_the_far_corner_is_named(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(tc.InputError, match="XFD1048576"):
        tc.read(tmp_path / "a.xlsx")


def test_other_files_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("a.txt", "1,2")
    (tmp_path / "a.csv").write_bytes(np.random.default_rng(0).bytes(5000))
    for name in "a.xlsx", "a.csv":
        with pytest.raises(tc.InputError, match=r"not (a table|workbook)"):
            tc.read(tmp_path / name)


@pytest.mark.parametrize(
    ("suffix", "shown", "number", "date"),
    [
        ("dta", "%tdnn/dd/CCYY", 21_915, "2020-01-01"),
        ("dta", "%tm", 721, "2020m2"),
        ("dta", "%tq", 241, "2020q2"),
        ("dta", "%tcHH:MM", 86_400_000 + 3_600_000, "1960-01-02 01:00:00"),
        ("sav", "MOYR8", 13_638_758_400, "2014-12-24"),
        ("sav", "TIME8", 3723, "1:02:03"),
        ("sav", "DATE11", 1e15, "1000000000000000.0"),
        ("xpt", "MONYY7.", 21_915, "2020-01-01"),
        ("xpt", "E8601DT19.", 86_401, "1960-01-02 00:00:01"),
    ],
)
def test_a_format_for_dates_is_trusted(values, tmp_path, suffix, shown, number, date):
    frame = pd.DataFrame(values, columns=[*"abc"]).assign(v=np.r_[number, np.arange(23) % 2 * 500])
    write = getattr(pyreadstat, f"write_{suffix.replace('xpt', 'xport')}")
    money = {"sav": "DOLLAR8", "dta": "%9.0gc", "xpt": "DOLLAR8."}[suffix]
    write(frame, tmp_path / f"a.{suffix}", variable_format={"v": shown, "b": money})
    data = tc.read(tmp_path / f"a.{suffix}")
    assert data.columns == ("a", "b", "c") and data.left_out[0].kind == "date"
    assert str(data.table().v[0]) == date


def test_a_long_utf16_file_and_a_note_on_any_other_encoding(frame):
    text = pd.concat([frame.iloc[:, 1:]] * 1500).to_csv(index=False, sep="\t")
    data = tc.read(io.BytesIO(text.encode("utf-16")))
    assert len(text) > 600_000 and data.values.shape == (36_000, 3) and not data.notes
    assert "Windows-1252" in tc.read(io.BytesIO(text.encode("cp1252"))).notes[0]


def test_what_a_workbook_hides_is_said_and_hidden_sheets_are_not_counted(frame, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="openpyxl") as book:
        frame[:10].to_excel(book, sheet_name="Old", index=False)
        frame.to_excel(book, sheet_name="New", index=False, startcol=1)
        book.sheets["Old"].sheet_state = "hidden"
        book.sheets["New"].row_dimensions[7].hidden = True
        book.sheets["New"].column_dimensions["D"].hidden = True
    data = tc.read(tmp_path / "a.xlsx", sheet=1)
    assert len(data) == 24 and "other: 7." in data.notes[0] and "other: 'cost'." in data.notes[1]
    old = tc.read(tmp_path / "a.xlsx", sheet="Old")
    assert len(old) == 10 and "hides" not in " ".join(old.notes)


def test_a_gzip_is_measured_before_it_is_kept(monkeypatch, inputs, values):
    monkeypatch.setattr(formats, "UNMEASURED", 100)
    content = (inputs / "clean.csv").read_bytes()
    with monkeypatch.context() as small:
        small.setattr(formats, "_PIECE", 64)
        np.testing.assert_array_equal(tc.read(io.BytesIO(gzip.compress(content))).values, values)
    monkeypatch.setattr(limits, "MAX_BYTES", 60_000_000)
    packed = io.BytesIO(gzip.compress(bytes(10_000_000)) * 7)
    tracemalloc.start()
    with pytest.raises(tc.InputError, match="unpacks to more"):
        tc.read(packed)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000_000


def test_anndata_in_memory_and_in_the_oldest_layout(values, tmp_path):
    cells = anndata.AnnData(values, obsm={"X_pca": values[:, :2] * 2})
    with h5py.File(tmp_path / "old.h5ad", "w") as file:  # tables were compound arrays
        file["X"] = values
        file["obs"] = np.array(
            [(b"c%d" % i, i % 2) for i in range(24)], [("index", "S4"), ("batch", "i1")]
        )
        file["var"] = np.array([(b"u",), (b"v",), (b"w",)], [("index", "S1")])
        file["obsm"] = np.array([(row,) for row in values[:, :2] * 2], [("X_pca", "f8", 2)])
        file["uns/batch_categories"] = np.array([b"early", b"late"])
    for source in cells, tmp_path / "old.h5ad":
        data = tc.read(source)
        np.testing.assert_array_equal(data.values, values[:, :2] * 2)
        assert data.components and not tc.read(source, embedding="X").components
    assert data.descriptors[0].levels == ("early", "late")


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(matrices, "MOST_DENSE_CELLS", 1000)
    monkeypatch.setattr(reduction, "_CELLS_AT_ONCE", 20_000)


def test_a_large_sparse_matrix_is_reduced_and_other_rows_cannot_be_matched(small_limit):
    matrix = sparse.random_array((150, 200), density=0.2, format="csc", rng=0)
    data = tc.read(matrix)
    expected = PCA(3, svd_solver="full").fit_transform(matrix.toarray())
    np.testing.assert_allclose(np.abs(data.values[:, :3]), np.abs(expected), atol=1e-3)
    assert data.components and "50 principal components" in data.notes[0]
    np.testing.assert_allclose(read_like(matrix.tocsr(), data.features).values, data.values)
    with pytest.raises(tc.InputError, match="cannot be put on them"):
        read_like(matrix[10:], data.features)


def test_the_depth_of_counts_makes_no_axis_but_groups_may_differ_in_it(small_limit):
    rng, groups = np.random.default_rng(0), np.arange(600) % 2
    rates, depths = rng.lognormal(-1, 1, 400), rng.lognormal(0, 0.6, 600)
    one = tc.read(sparse.csr_array(rng.poisson(np.outer(depths, rates)))).values
    assert abs(np.corrcoef(one[:, 0], np.log(depths))[0, 1]) < 0.4
    means = np.array([rates, 4 * rates * np.where(np.arange(400) < 30, 4, 1)])[groups]
    two = tc.read(sparse.csr_array(rng.poisson(means))).values
    assert abs(np.corrcoef(two[:, 0], groups)[0, 1]) > 0.9


def test_the_matrix_of_a_large_anndata_is_reduced_beside_its_annotations(small_limit):
    counts = np.random.default_rng(0).poisson(0.5, (120, 150))
    counts[7] = 0
    for matrix in counts, sparse.csr_matrix(counts):
        data = tc.read(anndata.AnnData(matrix, {"donor": ["x", "y"] * 60}))
        assert data.values.shape == (119, 50) and data.descriptors[0].name == "donor"


def test_a_long_text_file_is_read_without_importing_pandas(tmp_path):
    rows = (f"P{i},{i % 97}.5,{i % 89}.25\n" for i in range(20_000))
    (tmp_path / "a.csv").write_text("id,a,b\n" + "".join(rows))
    code = "import sys, tocluster; print(len(tocluster.read('a.csv')), 'pandas' in sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert said.split() == ["20000", "False"]
