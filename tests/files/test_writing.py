import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import tocluster as tc
from tocluster.files.sheet import Style
from tocluster.files.writing import csv_text, write_table, xlsx_bytes

FORMULAS = ["=1+1", "+1+1", "-2+3", "@SUM(A1)", " =1", "\u00a0=1", "\t=1"]
TEXT = ["<script>", "<r>x</r>", "{=1+1}", "https://example.org", "007", "-0,22", "a\rb", "😀"]


def test_no_csv_cell_can_run_and_other_cells_are_untouched():
    frame = pd.DataFrame({"=a": FORMULAS + TEXT, "x": -1.5})
    for source in frame, frame.astype({"=a": "category"}):
        header, *rows = csv.reader(io.StringIO(csv_text(source), newline=""))
        assert header == ["'=a", "x"]
        assert rows == [[cell, "-1.5"] for cell in [f"'{x}" for x in FORMULAS] + TEXT]
    assert list(frame["=a"]) == FORMULAS + TEXT


@pytest.mark.parametrize("style", [Style(), Style(";", ","), Style(",", ","), Style("\t")], ids=str)
def test_a_csv_file_is_what_pandas_writes(style):
    rng, words = np.random.default_rng(0), ["a,b", 'say "x"', "a;b\tc", "", None, "é\nü", " x", "7"]
    wide = rng.normal(size=64) * 10.0 ** rng.integers(-20, 20, 64)
    frame = pd.DataFrame(
        {
            "wide": wide,
            "single": wide.astype(np.float32),
            "round, or not": [0.0, -0.0, 1.0, -2.5, 1e-4, 12345678901.0, np.nan, np.inf] * 8,
            "whole": pd.array([1, None, -(2**62), 0] * 16, dtype="Int64"),
            "words": pd.Series(words * 8, dtype=object),
            "text": pd.array(words * 8, dtype="string"),
            "levels": pd.Categorical(words * 8),
            "anything": pd.Series([1, 1.0, True, None] * 16, dtype=object),
            "truth": wide > 0,
            "day": pd.to_datetime(["2024-01-31", None] * 32),
            "nothing": None,
        }
    )
    options = {"sep": style.separator, "decimal": style.decimal, "lineterminator": "\r\n"}
    for some in frame, frame[["words"]], frame[:0]:
        assert csv_text(some, style) == some.to_csv(index=False, **options)


def test_workbook_cells_keep_their_types():
    text = [cell for cell in FORMULAS + TEXT if cell != "a\rb"]
    others = [-1.5, 3, True, pd.Timestamp("2024-01-31 10:00"), None]
    frame = pd.DataFrame({"=a": [*text, *others, 2**60, np.inf]}, dtype=object)
    cells = openpyxl.load_workbook(io.BytesIO(xlsx_bytes(frame))).active["A"]
    assert [cell.value for cell in cells] == ["=a", *text, *others, str(2**60), "inf"]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


@pytest.mark.parametrize("suffix", [".csv", ".XLSX"])
def test_the_users_rows_survive_a_round_trip(read_text, tmp_path, suffix):
    data = read_text(
        "Title\n\nid;größe;=1+1;share;note;card\n"
        "007;2.719,50;-3;10%;1.50;12345678901234567\n"
        "008;NA;-999;20%;=A1;12345678901234568\n"
        "009;1,5;4;15%;x;12345678901234569\n"
        "010;2,5;6;12%;y;12345678901234570\n",
        missing=-999,
    )
    table = data.table()
    assert table.iloc[0].tolist() == ["007", 2719.5, -3, "10%", "1.50", "12345678901234567"]
    assert table.iloc[1, 2] == -999
    write_table(table.assign(cluster=[1, 0, 2, 2]), tmp_path / f"out{suffix}")
    again = tc.read(tmp_path / f"out{suffix}", missing=-999)
    assert again.columns == data.columns == ("größe", "=1+1", "share")
    np.testing.assert_array_equal(again.values, data.values)
    assert list(again.column("id")) == ["007", "008", "009", "010"]


def test_refusals_leave_files_as_they_were(frame, tmp_path):
    source = tmp_path / "in.xlsx"
    source.write_bytes(b"mine")
    with pytest.raises(tc.InputError, match="never overwritten"):
        write_table(frame, source, inputs=[source])
    with pytest.raises(tc.InputError, match=r"\.csv or \.xlsx"):
        write_table(frame, tmp_path / "out.txt")
    for too_large in pd.DataFrame({"a": np.zeros(2**20)}), pd.DataFrame({"a": ["x" * 40_000]}):
        with pytest.raises(tc.InputError, match=r"Write a \.csv"):
            write_table(too_large, source)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]
