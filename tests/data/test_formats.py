"""Each format, as its own library writes it; damaged files; and the limits."""

import gzip
import io
import zipfile

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from scipy import sparse

import tocluster as tc
from tocluster.files import limits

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
