"""Any table of awkward cells, short or long, in each format, comes back cell for cell."""

import csv
import io
from datetime import date, datetime, time, timedelta
from unittest import mock

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

import tocluster as tc
from tocluster.files import delimited

AWKWARD = ["007", "7", "1.1", "1.10", "250.10", "12E3", "1e5", "-0", "+5", "1,5", "3/4", "10%"]
AWKWARD += ["12345678901234567890123", "12345678901234567890124", "9007199254740993", "TRUE"]
AWKWARD += ["None", "N/A", "NA", "nan", "-999", "", " a", "b ", "Mary Ann", 'say "no"', "a;b", "é"]
AWKWARD += ["two\nlines", "tab\there", "2024-01-31", "1-2", "-ve test", "=see above", "_x000D_"]
AWKWARD += ["Total", "Mean", "Note: x", "(n)", "#5", "id"]


@st.composite
def tables(draw):
    """Rows of text: an identifier, two measurements, and columns whose cells may change late."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows = draw(st.sampled_from([8, 70]))
    columns = {"id": [f"P{i}" for i in range(n_rows)]}
    columns |= {name: [f"{x:.2f}" for x in rng.normal(50, 9, n_rows)] for name in "ab"}
    columns["a"][3] = draw(st.sampled_from(["", "NA", "51.50"]))
    for j in range(draw(st.integers(1, 3))):
        cells = draw(st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=5))
        plain = draw(st.sampled_from([0, n_rows - 4]))
        late = [cells[i] for i in rng.integers(len(cells), size=n_rows - plain)]
        columns[f"own  {j}"] = [*map(str, rng.integers(100, size=plain)), *late]
    if draw(st.booleans()):
        for name, cells in columns.items():
            cells[5] = "Mary Ann" * (name == "id")
    if draw(st.booleans()):  # the first or the last person gave no measurement
        row = draw(st.sampled_from([0, -1]))
        columns["a"][row] = columns["b"][row] = ""
    if draw(st.booleans()):
        columns = {name: columns[name] for name in ("own  0", "a", "b", *columns)}
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def saved(data, suffix):
    added = {"cluster": np.zeros(len(data), dtype=int), "certainty": np.full(len(data), 0.5)}
    return data.to_bytes(added, suffix)


def csv_rows(content, separator=",", encoding="utf-8-sig"):
    return list(csv.reader(io.StringIO(content.decode(encoding), newline=""), delimiter=separator))


def xlsx_rows(content):
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


def own(rows):
    return [row[:-2] for row in rows]


@settings(max_examples=60)
@given(
    tables(),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ",")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_text(rows, marks, encoding):
    separator, decimal = marks
    rows = [[i, *(x.replace(".", decimal) for x in (a, b)), *rest] for i, a, b, *rest in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    content = text.getvalue().encode(encoding)
    with mock.patch.multiple(delimited, FIRST_BLOCK=1, BLOCK=1, _LINES=10):
        data = tc.read(io.BytesIO(content), columns="a,b")
    out = saved(data, ".csv")
    back = csv_rows(out, separator, encoding)
    assert own(back) == rows and out[:3] == content[:3] and back[2][-1] == f"0{decimal}5"
    for row, cells in zip(rows, own(xlsx_rows(saved(data, ".xlsx"))), strict=True):
        for j, (written, cell) in enumerate(zip(row, cells, strict=True)):
            if isinstance(cell, float) and j in (1, 2):
                assert cell == float(written.replace(",", "."))
            else:
                shown = f"{cell:.15g}".replace(".", decimal) if isinstance(cell, float) else cell
                assert shown == written


def to_xlsx(frame, path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for i, row in enumerate([list(frame), *frame.to_numpy().tolist()]):
            for j, cell in enumerate(row):
                sheet.write_string(i, j, cell)


WRITERS = {
    "xlsx": to_xlsx,
    "ods": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": pd.DataFrame.to_parquet,
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
    "pandas": lambda frame, path: frame,
    "polars": lambda frame, path: pl.from_pandas(frame),
}


@pytest.mark.parametrize("kind", WRITERS)
@settings(max_examples=12)
@given(rows=tables())
def test_other_formats(tmp_path_factory, kind, rows):
    if kind in ("sav", "dta", "xpt"):  # they have no spaces in names, nor after text
        rows = [[x.replace("  ", "").rstrip() for x in row] for row in rows]
    path = tmp_path_factory.getbasetemp() / f"round_trip.{kind}"
    frame = WRITERS[kind](pd.DataFrame(rows[1:], columns=rows[0]), path)
    data = tc.read(path if frame is None else frame, columns="a,b")
    assert own(csv_rows(saved(data, ".csv"))) == rows
    assert own(xlsx_rows(saved(data, ".xlsx"))) == rows


def test_long_whole_numbers_beside_a_gap(tmp_path):
    ids = [2**62 + 1, None, 2**62 + 2, 2**62 + 3]
    table = pa.table({"card": ids, "a": [1.5, 2, 7, 3], "b": [2.5, 1, 4, 8]})
    parquet.write_table(table, tmp_path / "a.parquet")
    for source in tmp_path / "a.parquet", pl.from_arrow(table), table:
        data = tc.read(source)
        assert data.columns == ("a", "b")
        for rows in csv_rows(saved(data, ".csv")), xlsx_rows(saved(data, ".xlsx")):
            assert [row[0] for row in rows[1:]] == [str(x or "") for x in ids]


def test_cells_that_hold_lists_are_written_as_text():
    frame = pd.DataFrame({"a": [1.5, 2, 7], "b": [2.5, 1, 4], "own": [np.arange(2)] * 3})
    assert xlsx_rows(saved(tc.read(frame), ".xlsx"))[1][2] == "[0 1]"


def test_a_workbooks_cells_keep_their_types():
    book, file = openpyxl.Workbook(), io.BytesIO()
    cells = [1, "1", 2.5, True, datetime(2024, 1, 31, 10), date(2024, 2, 1), "#DIV/0!"]
    cells += [time(8, 30), timedelta(hours=30), None]
    for row in [("a", "b", "own"), *((i * i % 7, i % 3 + 0.5, x) for i, x in enumerate(cells))]:
        book.active.append(row)
    book.save(file)
    rows = xlsx_rows(saved(tc.read(file, columns="a,b"), ".xlsx"))
    assert [row[2] for row in rows[1:]] == [*cells[:-1], ""] and rows[4][2] is True


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_labels_and_declared_codes_come_back_and_are_read_again(inputs, suffix):
    data = tc.read(inputs / "labels.sav")
    again = tc.read(io.BytesIO(saved(data, suffix)))
    assert again.features == data.features and again.descriptors == data.descriptors
    np.testing.assert_allclose(again.values, data.values, rtol=1e-14)
    first = again.table().iloc[0]
    assert [first[x] for x in ("id", "income", "income_label")] == ["000", -99, "Refused"]
    assert str(first["when"]) == "2024-01-01" and first["sex_label"] == "Male"


def test_a_missing_code_without_a_label_is_still_missing_when_read_again(tmp_path):
    frame = pd.DataFrame({"a": [1, 2, 7, 4, 3, 8], "b": [2.5, 1, 4, 2, 3, 1]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", missing_ranges={"a": [7]})
    frame["a"] = [1, 2, "r", 4, 3, 8]
    pyreadstat.write_dta(frame, tmp_path / "a.dta", missing_user_values={"a": ["r"]})
    for name, written in ("a.sav", "7"), ("a.dta", ".r"):
        out = saved(tc.read(tmp_path / name), ".csv")
        assert csv_rows(out)[3][0] == written
        np.testing.assert_array_equal(
            tc.read(io.BytesIO(out)).values[:, 0], [1, 2, np.nan, 4, 3, 8]
        )


@pytest.mark.parametrize("name", ["codes.csv", "euro.csv", "dotid.xlsx", "adverse.xlsx"])
def test_the_files_whose_cells_were_changed(inputs, name):
    content, separator = (inputs / name).read_bytes(), ";" if name == "euro.csv" else ","
    data = tc.read(inputs / name, columns="a,b" if name == "codes.csv" else None)
    as_text = csv_rows(saved(data, ".csv"), separator)
    in_excel = own(xlsx_rows(saved(data, ".xlsx")))
    if name.endswith(".csv"):
        rows = csv_rows(content, separator)
        assert own(as_text) == rows
    else:
        rows = xlsx_rows(content)
        assert in_excel == rows and [row[:2] for row in as_text] == [row[:2] for row in rows]
    words = 5 if name == "codes.csv" else 2
    assert [row[:words] for row in in_excel] == [row[:words] for row in rows]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_our_own_columns_are_never_features(inputs, suffix):
    data, rng = tc.read(inputs / "one_group.csv"), np.random.default_rng(0)
    for _ in range(3):
        added = {"cluster": rng.integers(3, size=len(data)), "cluster_note": np.full(len(data), "")}
        added |= {x: rng.random(len(data)) for x in ("certainty", "membership_0", "membership_11")}
        data = tc.read(io.BytesIO(data.to_bytes(added, suffix)))
        assert data.columns == ("a", "b", "c")
    assert "new_new_membership_11" in data.header
    assert tc.read(data.table().drop(columns="new_cluster_note").add_prefix("t1_")).columns == (
        "t1_a",
        "t1_b",
        "t1_c",
    )


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("width", [1, 3])
def test_an_empty_row_keeps_its_place(tmp_path, suffix, width):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, width)).round(2))
    frame.iloc[[4, 5, 51]] = np.nan
    write = pd.DataFrame.to_csv if suffix == "csv" else pd.DataFrame.to_excel
    write(frame.add_prefix("v"), tmp_path / f"a.{suffix}", index=False)
    with mock.patch.multiple(delimited, FIRST_BLOCK=1, BLOCK=1, _LINES=10):
        data = tc.read(tmp_path / f"a.{suffix}")
    np.testing.assert_array_equal(frame.iloc[data.rows], data.values)
    np.testing.assert_array_equal(data.table(), frame)
    for out in ".csv", ".xlsx":
        back = (pd.read_csv if out == ".csv" else pd.read_excel)(io.BytesIO(saved(data, out)))
        np.testing.assert_array_equal(back.iloc[:, :width], frame)
        assert back.cluster.isna().equals(frame[0].isna().rename("cluster"))
