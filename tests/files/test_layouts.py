"""One table, saved and typed in many ways, as text and as a workbook."""

import csv
import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import tocluster as tc

CLEAN = (Path(__file__).parents[1] / "fixtures/inputs/clean.csv").read_text(encoding="utf-8")
FRAME = pd.read_csv(io.StringIO(CLEAN))
BARE, VALUES = FRAME.iloc[:, 1:], FRAME.iloc[:, 1:].to_numpy()
HEAD, *BODY = CLEAN.splitlines()
BARE_LINES = BARE.to_csv(index=False).splitlines()
NAMES = [f"{chr(65 + i)}berg" for i in range(24)]


def lines(*parts):
    return "".join(f"{x}\n" for part in parts for x in ([part] if isinstance(part, str) else part))


def spelled(number, separator=",", quote="", first=0):
    """The table with each number written by `number`; from column 1 on, it has no header."""
    rows = [[i, *(quote + number(x) + quote for x in row)] for i, *row in FRAME.to_numpy()]
    return lines(separator.join(row[first:]) for row in [FRAME.columns] * (not first) + rows)


def german(x):
    return f"{x:,.2f}".translate(str.maketrans(",.", ".,"))


def summary(label, numbers):
    return ",".join([*([] if label is None else [label]), *(f"{x:.2f}" for x in numbers)])


def with_ids(name, ids):
    return lines(name + HEAD[2:], (f"{i}{row[3:]}" for i, row in zip(ids, BODY, strict=True)))


def with_column(name, cell):
    return lines(f"{HEAD},{name}", (f"{row},{cell(i)}" for i, row in enumerate(BODY)))


def statistics(rows):
    return [summary("Mean", rows.mean(0)), summary("SD", rows.std(0, ddof=1))]


SPELLINGS = {
    "bars": CLEAN.replace(",", "|"),
    "markdown": lines(f"| {x} |" for x in [HEAD, "---,---,---,---", *BODY]).replace(",", " | "),
    "spaces": CLEAN.replace(",", " "),
    "comma and space": CLEAN.replace(",", ", "),
    "aligned": FRAME.to_string(),
    "aligned names": FRAME.assign(id=[f"New {x}" for x in NAMES]).to_string(
        index=False, col_space=12
    ),
    "spaces and decimal commas": spelled(lambda x: str(x).replace(".", ","), " "),
    "semicolons, no header": spelled(german, ";", first=1),
    "tabs and decimal commas": spelled(german, "\t"),
    "quoted decimal commas": spelled(german, quote='"'),
    "quoted thousands": spelled("{:,.2f}".format, quote='"'),
    "last semicolons left off": lines(
        x.replace(",", ";").replace(".", ",") + {0: ";note", 1: ";late", 5: ";ill"}.get(i, "")
        for i, x in enumerate([HEAD, *BODY])
    ),
    "last tabs left off": lines(
        x.replace(",", "\t") + {0: "\tnote on 1 day", 5: "\tmoved 2 times"}.get(i, "")
        for i, x in enumerate([HEAD, *BODY])
    ),
    "French": spelled(lambda x: german(x).replace(".", "\u202f"), ";"),
    "Swiss": spelled(lambda x: f"{x:,.2f}".replace(",", "’"), ";"),
    "accounting": spelled(lambda x: f" ${x:,.2f} " if x > 0 else f" $({-x:,.2f})", quote='"'),
    "euros": spelled(lambda x: german(x) + " €", ";"),
    "percent": spelled("{}%".format),
    "units": spelled("{} kg".format),
    "typographic minus": CLEAN.replace("-", "−"),
    "scientific": spelled(lambda x: f"{x:+.8E}".replace(".", ","), ";"),
    "no leading zero": spelled(lambda x: str(x).replace("-0.", "-.").lstrip("0")),
    "kept as text": spelled('="{}"'.format),
    "one typed comma": CLEAN.replace(",", ";").replace("21.33", "21,33"),
    "numpy": "# größe cost score\n" + spelled("{:.18e}".format, " ", first=1),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title in spaces": "Results of spring clinic\n" + CLEAN.replace(",", " "),
    "footnote in spaces": CLEAN.replace(",", " ") + "\nExported on 12 March 2024 by 3 people\n",
    "carriage returns": CLEAN.replace("\n", "\r"),
    "double spacing": CLEAN.replace("\n", "\r\r\n"),
    "end-of-file mark": CLEAN + "\x1a",
    "whole lines quoted": lines(f'"{line}"' for line in [HEAD, *BODY]),
    "R": BARE.to_csv(index_label=False),
    "R with an id": FRAME.to_csv(index_label=False, sep=" "),
    "comma in a remark": lines(HEAD + ",note", BODY[0] + ",late, ill", BODY[1:]),
    "tabs and worded dates": with_column("Day of visit", lambda i: f"{i + 1} Jan 2024").replace(
        ",", "\t"
    ),
    "inch mark": lines(HEAD + ",note", BODY[0] + ",5'11\" tall", BODY[1:]),
    "NUL in a remark": lines(HEAD + ",note", BODY[0] + ",a\0b", BODY[1:]),
}
LAYOUTS = {
    "pandas index": FRAME.to_csv(),
    "pandas index twice": BARE.reset_index(names="Unnamed: 0").to_csv(),
    "R's row names read back": with_ids("X", [i * i + 2 for i in range(24)]),
    "shuffled index": BARE.set_axis([i * 37 % 100 for i in range(24)]).to_csv(),
    "comments": lines("# made by x, y, z, w", "# on 2024-01-01, 12 items", HEAD, BODY),
    "settings": lines("Instrument,X200", "Samples,24", "Gain,3.5", HEAD, BODY),
    "many settings": lines((f"Setting {i},{i * 3}" for i in range(40)), "", HEAD, BODY),
    "title with commas": lines("Clinic, spring, 2024", HEAD, BODY),
    "year as title": lines("2024", HEAD, BODY),
    "merged headings": lines(",Body,Money,", HEAD, BODY),
    "repeated headings": lines("Who,Body,Body,Body", HEAD, BODY),
    "units": lines(HEAD, "-,[cm],[EUR],[-]", BODY),
    "units that say so": lines(HEAD, "Units,cm,EUR,points", BODY),
    "1 as a unit": lines(HEAD, ",cm,1,%", BODY),
    "footnotes": lines(HEAD, BODY, "", "Source: clinic, 2024", "* estimated"),
    "long footnote": lines(HEAD, BODY, "Note: these are means, rounded, see text, page 3, table 2"),
    "row count": lines(HEAD, BODY, "(24 rows)"),
    "footnote under numbers": lines(BARE_LINES, "Source: clinic"),
    "second table": lines(HEAD, BODY, "", "statistic,value", "alpha,0.8"),
    "correlations below": lines(HEAD, BODY, "", "Correlations", BARE.corr().to_csv().splitlines()),
    "files joined, with units": lines(HEAD, ",cm,€,z", BODY[:9], HEAD, ",cm,€,z", BODY[9:]),
    "sections": lines(HEAD, "Group A", BODY[:12], "", "Group B", BODY[12:]),
    "files joined": lines(HEAD, BODY[:10], "", HEAD, BODY[10:]),
    "empty rows": lines(HEAD, BODY[:5], ",,,", BODY[5:], ",,,"),
    "empty columns": lines(f",,{line},," for line in ["Title,,,", HEAD, *BODY]),
    "trailing separators": lines(HEAD, (row + "," for row in BODY)),
    "remark without heading": lines(HEAD, BODY[0] + ",check this", BODY[1:]),
    "sums beside": lines(HEAD + ",,,", BODY[0] + ",,Mean,31.7", BODY[1:]),
    "total": lines(HEAD, BODY, summary("TOTAL:", VALUES.sum(0))),
    "total of one column": lines(HEAD, BODY, f"Total,,{VALUES[:, 1].sum():.2f},"),
    "total out of date": lines(HEAD, BODY, "Total,700,90000,41"),
    "total without label": lines(BARE_LINES, summary(None, VALUES.sum(0))),
    "total over numbers": lines(BARE_LINES, summary("Total", VALUES.sum(0)[1:])),
    "total in Finnish": lines(HEAD, BODY, summary("Yhteensä", VALUES.sum(0))),
    "total on top": lines(HEAD, summary("Total", VALUES.sum(0)), BODY),
    "total among names": with_ids("name", NAMES) + summary("Sum", VALUES.sum(0)),
    "mean under a Max": with_ids("name", ["Max", *NAMES[1:]]) + summary("Mean", VALUES.mean(0)),
    "total under row numbers": with_ids("no", range(1, 25)) + summary("Total", VALUES.sum(0)),
    "total, then more rows": lines(
        HEAD, BODY[:22], summary("Total", VALUES[:22].sum(0)), BODY[22:]
    ),
    "total among names, then more": with_ids("name", NAMES).replace(
        "Wberg", summary("Total", VALUES[:22].sum(0)) + "\nWberg"
    ),
    "mean without label": lines(BARE_LINES, summary(None, VALUES.mean(0))),
    "statistics": lines(HEAD, BODY, statistics(VALUES), summary("Range", np.ptp(VALUES, axis=0))),
    "extremes": lines(HEAD, BODY, summary("Min", VALUES.min(0)), summary("Max", VALUES.max(0))),
    "subtotals": lines(
        HEAD,
        BODY[:8],
        summary("Site A Total", VALUES[:8].sum(0)),
        BODY[8:],
        summary("Site B Total", VALUES[8:].sum(0)),
        summary("Grand Total", VALUES.sum(0)),
    ),
    "statistics by section": lines(
        HEAD, BODY[:8], statistics(VALUES[:8]), BODY[8:], statistics(VALUES[8:])
    ),
    "Qualtrics": lines(
        "StartDate,Progress,Duration (in seconds),ResponseId,LocationLatitude" + HEAD[2:],
        'Start Date,Progress,Duration (in seconds),Response ID,Latitude,"Size, cm?",Cost?,Score?',
        (
            f"2024-01-02 10:{i:02},{100 - i % 3},{i * i},R_{NAMES[i]},5{i}.3{BODY[i][3:]}"
            for i in range(24)
        ),
    ),
    "REDCap": lines(
        f"record_id,redcap_event_name{HEAD[2:]},form_complete",
        (f"{3 * i + 7},base_arm_1{BODY[i][3:]},{i % 3}" for i in range(24)),
    ),
    "boxes ticked": with_column("Q4", lambda i: ["1", '"1,3"', '"2,3,4"', "2", "3"][i % 5]),
    "our own output": with_column("cluster,certainty,cluster_note", lambda i: f"{i % 2},0.{i}1,"),
    "postcodes": with_column("home", lambda i: f"0{2100 + i % 5 * 7}"),
    "group codes": with_column("sex", lambda i: i % 2 + 1),
    "yes or no": with_column("smokes", lambda i: ["TRUE", "FALSE"][i % 2]),
    "dates as digits": with_column("seen", lambda i: f"202401{i + 1:02}"),
    "dates with points": with_column("seen", lambda i: f"{i + 1}.1.2024"),
    "dates as serial numbers": with_column("visit", lambda i: 45292 + 13 * i),
    "identifiers in two series": with_ids("who", [1001 + i + 1000 * (i > 11) for i in range(24)]),
    "identifiers, one with a letter": with_ids("id", [*range(100, 123), "122b"]),
    "identifiers that repeat": with_ids("school_id", [i * 7 % 5 for i in range(24)]),
    **{
        f"{name} is an observation": with_ids("name", [*NAMES[:-1], name])
        for name in ["Max", "Total", "SD", "N", "Sumner", "Total Recall", "All Saints"]
    },
}


# These rows could be observations, so they come back in the output.
DOUBTFUL = {"sections": 2, "total without label": 1, "mean without label": 1, "total in Finnish": 1}


def assert_clean(data, kind=""):
    assert len(data.table().dropna(how="all")) == 24 + DOUBTFUL.get(kind, 0)
    np.testing.assert_array_equal(data.values, VALUES)
    assert data.columns in [tuple(BARE), ("x1", "x2", "x3")]


@pytest.mark.parametrize("kind", [*SPELLINGS, *(f"{kind} " for kind in LAYOUTS)])
def test_text(read_text, kind):
    assert_clean(read_text(SPELLINGS.get(kind) or LAYOUTS[kind.strip()]), kind.strip())


def typed(cell):
    try:
        return cell if cell.startswith("02") else float(cell)
    except ValueError:
        return cell or None


@pytest.mark.parametrize("kind", LAYOUTS)
def test_workbook(kind):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in csv.reader(io.StringIO(LAYOUTS[kind])):
        book.active.append(list(map(typed, row)))
    book.save(file)
    assert_clean(tc.read(file), kind)


@pytest.mark.parametrize(
    ("header", "body", "names"),
    [
        ("400,410,420", BARE_LINES[1:], ("400", "410", "420")),
        ("0,1,2", BARE_LINES[1:], ("0", "1", "2")),
        (",400.5,410.2,420.1", BODY, ("400.5", "410.2", "420.1")),
        ("country,1990,2000,2010", with_ids("", NAMES).splitlines()[1:], ("1990", "2000", "2010")),
        ("who,age,2019,2020", with_ids("", NAMES).splitlines()[1:], ("age", "2019", "2020")),
        ('id,"size\n(cm)",Na,inf', BODY, ("size (cm)", "Na", "inf")),
        ("P00,1,2,3", BODY, None),
        ("1.5,2.5,3.5", BARE_LINES[1:], None),
    ],
)
def test_a_first_row_of_numbers_is_a_header_only_if_unlike_the_rest(read_text, header, body, names):
    data = read_text(lines(header, body))
    np.testing.assert_array_equal(data.values[-24:], VALUES)
    assert (data.columns == names and len(data) == 24) if names else len(data) == 25


@pytest.mark.parametrize(
    ("top", "number"),
    [
        ([], lambda x: f"{x:.2f}".replace(".", ",")),
        (["Cost, EUR"], lambda x: f"{x:.2f}".replace(".", ",")),
        (["Annual cost"], "{:,.2f}".format),
        (["Annual cost"], lambda x: german(x).replace(".", " ")),
        (["My data", "", "cost"], str),
    ],
)
def test_one_column_is_not_split(read_text, top, number):
    data = read_text(lines(top, map(number, VALUES[:, 1])))
    np.testing.assert_array_equal(data.values, VALUES[:, 1:2])


@pytest.mark.parametrize("top", [[], ["a,b"], ["Title", "a,b"], ["Rig,X", "Runs,24", "", "a,b"]])
def test_two_columns_of_whole_numbers_are_not_one_of_decimals(read_text, top):
    whole = VALUES[:, :2].astype(int)
    np.testing.assert_array_equal(
        read_text(lines(top, (f"{a},{b}" for a, b in whole))).values, whole
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (spelled(lambda x: str(x).replace(".", ",")), "Line 2 has 7 cells"),
        (spelled("{:,.2f}".format), "Line 2 has 5 cells"),
        (CLEAN.replace("21.33", "21,33"), "Line 3 has 5 cells"),
        (with_column("arm", lambda i: "a").replace("21.33", "21,33"), "Line 3 has 6 cells"),
        (CLEAN.replace("P03", '"P03'), "Line 4 has a quotation mark"),
        (CLEAN.replace("24.00", "oops"), "line 2 has 'oops'"),
        (CLEAN.replace("5358.76", "oops"), "line 25 has 'oops'"),
        (lines(BARE_LINES[1:]).replace("24.0", "oops"), "line 1 has 'oops'"),
        (lines("dose", ">9", "1.5", "2.5", "3.1"), "line 2 has '>9'"),
        (spelled("{} kg".format).replace("21.33 kg", "47 lb"), "mixes units.*'47 lb' in line 3"),
        (lines("a,b", "10%,1", "0.15,5", "20%,3"), "mixes units"),
        (lines("a;b", "1.234;1", "2.345;5", "3.456;3"), "thousands or decimals"),
        (CLEAN.replace(",", ":"), "separator"),
        ("<html><table><tr><td>1</td></tr>", "web page"),
        (HEAD, "no rows of data"),
        (" \n\n", "empty"),
    ],
    ids=lambda value: value[:25],
)
def test_what_could_be_misread_is_refused(read_text, text, message):
    with pytest.raises(tc.InputError, match=message):
        read_text(text)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ('a,b\n"1,234",1\n"2,345",5\n"3,456",3\n', 1234),
        ("a;b\n1,234;1\n2,345;5\n3,456;3\n", 1.234),
        ("a\tb\n1.234\t1\n2.345\t5\n3.456\t3\n", 1.234),
        ("a\tb\n1,234\t1.5\n2,345\t5\n3,456\t3\n", 1234),
        ("a;b\n1.234;1,5\n2.345;5\n3.456;3\n", 1234),
        ("a\tb\n1,234\t1\n987\t5\n3,456\t3\n", 1234),
        ("a\tb\n1,234\t1\n0,987\t5\n3,456\t3\n", 1.234),
    ],
)
def test_evidence_settles_three_digits_after_a_mark(read_text, text, first):
    assert read_text(text).values[0, 0] == first


def test_options_overrule_what_is_found(read_text):
    assert_clean(read_text(CLEAN.replace(",", ":"), separator=":"))
    assert read_text("24,5\n21,3\n22,8\n", decimal=",").values.tolist() == [[24.5], [21.3], [22.8]]
    assert_clean(read_text(lines("a,b,c,d", HEAD, BODY), header=2))
    assert len(read_text(lines("400,410,420", BARE_LINES[1:]), header=0)) == 25
    assert read_text(lines(BARE_LINES[1:]), header=1).columns == ("24.0", "2719.5", "-0.22")
    assert_clean(read_text(FRAME.T.to_csv(header=False), transpose=True))
    spectra = BARE.set_axis([400, 410, 420], axis=1).rename(index="s{}".format)
    data = read_text(spectra.T.to_csv(index_label="nm"), transpose=True)
    assert data.columns == ("400", "410", "420")
    assert list(data.column("nm")) == list(spectra.index)


@pytest.mark.parametrize(
    ("top", "names"),
    [
        (["id,Before,,After", ",size,cost,size"], ("Before size", "cost", "After size")),
        (["id,Rate these,,", ",size,cost,score"], ("size", "cost", "score")),
    ],
)
def test_two_rows_of_headings_make_one_name(read_text, top, names):
    data = read_text(lines(top, BODY))
    assert data.header == ("id", *names) and len(data) == 24


@pytest.mark.parametrize(
    "row",
    [
        "Maria de la Cruz van der Berg,,,",
        "(left) P9,,,",
        "#P9,20,3000,1",
        "Total,20,3000,1",
        "Ward 2: Hal,,,gone",
    ],
)
def test_a_row_that_could_be_someones_comes_back(read_text, row):
    data = read_text(lines(HEAD, BODY, row))
    assert len(data) == 24 and data.table()["id"].iloc[-1] == row.split(",")[0]


@pytest.mark.parametrize("at", [0, 24])
@pytest.mark.parametrize(
    "row", ["Ann,,,,Total", "Ann,,,,Mean", "Ann,absent,absent,absent,", "Ann,refused,absent,ill,"]
)
def test_someone_without_measurements_comes_back_from_either_end(read_text, row, at):
    head, *body = (f"{x},{x[0] * 9}" for x in with_ids("name", NAMES).splitlines())
    data = read_text(lines(head, body[:at], row, body[at:]))
    np.testing.assert_array_equal(data.values, VALUES)
    assert data.table()["name"].tolist() == [*NAMES[:at], "Ann", *NAMES[at:]]


def test_so_does_a_first_row_of_refusals_that_names_no_one(read_text):
    data = read_text(lines(BARE_LINES[0], "refused,absent,refused", BARE_LINES[1:]))
    np.testing.assert_array_equal(data.values, VALUES)
    assert data.table().iloc[0].tolist() == ["refused", "absent", "refused"]


def test_rows_that_leave_off_their_last_commas_are_not_one_column(read_text):
    rows = ["8,,-1.41,ill; see 3", "32,3", "39,0.32,0.25"]
    data = read_text(lines('id,Score 0,"Size 1, cm",comment', rows))
    assert data.columns == ("Score 0", "Size 1, cm")


def test_a_name_under_numbered_rows_comes_back(read_text):
    data = read_text(with_ids("id", range(101, 125)) + "Mary Ann,,,\n")
    assert len(data) == 24 and data.table()["id"].iloc[-1] == "Mary Ann"


def test_a_cell_of_two_lines_sets_off_no_footnote(read_text):
    rows = [f"{101 + i}{row[3:]},{i}" for i, row in enumerate(BODY)]
    text = lines(HEAD + ",room", rows[:-1], rows[-1][:-2] + '"7\nb"', "125,,,,gone")
    assert len(read_text(text, exclude="room").table()) == 25


def test_the_separator_is_found_where_most_rows_have_a_cell_of_two_lines(read_text):
    rows = [f'{row},flat,"High St\nLeeds"' for row in BODY]
    rows[2] = rows[2].replace("flat", '"Flat\nB"')
    head = f"part  0,{HEAD[3:]},home  1,home  2"
    data = read_text(lines(head, rows[:5], ",,,,Mary Ann,", rows[5:]))
    np.testing.assert_array_equal(data.values, VALUES)
