"""SPSS, Stata and SAS files, and what they declare: labels, missing codes, measures and dates."""

import re
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from tocluster.files import limits
from tocluster.files.frames import from_frame
from tocluster.files.options import FileOptions
from tocluster.files.sheet import Declared, Sheet

if TYPE_CHECKING:
    from pandas import DataFrame

# For each program, its display formats for dates, and what their numbers count.
_SPSS = {r"D?TIME|MTIME": "clock", r"[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR": "seconds"}
_STATA = {r"%-?t[cC]": "ms", r"%-?t?d": "days", r"%-?tw": "weeks", r"%-?tm": "months"}
_STATA |= {r"%-?tq": "quarters", r"%-?th": "halves", r"%-?t": "own"}
_SAS = {
    r"DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]|[BE]8601D[NTXZ]|IS8601D[NTZ]|NLDATM|...DFDT": "seconds",
    r"TIME(AMPM)?\b|TOD\b|HHMM|HOUR\b|MMSS|[BE]8601[TL]|IS8601[TL]|NLTIM": "clock",
    r"DATE\b|DAY\b|DDMMYY|MMDDYY|MMYY|YY(MM|MON|Q|WEEK)|YEAR\b|MON(YY|TH\b|NAME)|QTRR?\b|JUL(DAY|IAN)"
    r"|DOWNAME|WEEK(DA|[UVW]\b)|WORDDAT|([BE]|IS)8601DA|NLDATE|...DF(DD|DE|MY|WDX|WKX)": "days",
}
_FORMATS = {"sav": _SPSS, "por": _SPSS, "dta": _STATA, "xport": _SAS, "sas7bdat": _SAS}
_SECONDS = {"ms": 0.001, "seconds": 1, "days": 86_400}
_PERIODS = {"weeks": (52, "w"), "months": (12, "m"), "quarters": (4, "q"), "halves": (2, "h")}


def read_statistics_file(stream: BinaryIO, kind: str, options: FileOptions) -> Sheet:
    """The table in a file of pyreadstat's `kind`."""
    import pyreadstat

    reader = getattr(pyreadstat, f"read_{kind}")
    settings: dict[str, Any] = {"disable_datetime_conversion": True}
    settings |= {"encoding": options.encoding} if options.encoding and kind != "por" else {}
    settings |= {"user_missing": True} if kind in ("sav", "dta", "sas7bdat") else {}
    _, about = reader(stream, metadataonly=True, **settings)
    limits.check_cells(about.number_rows or 0, about.number_columns)
    stream.seek(0)
    written, about = reader(stream, **settings)
    limits.check_cells(*written.shape)  # some formats do not say how many rows they have
    frame = written.copy(deep=False)
    for name, letters in about.missing_user_values.items():  # Stata's .a, and SAS's .A
        frame[name] = written[name].mask(written[name].isin(letters)).astype(float)
        written[name] = written[name].replace({letter: f".{letter}" for letter in letters})
    for name, ranges in about.missing_ranges.items():
        inside = [written[name].between(each["lo"], each["hi"]) for each in ranges]
        frame[name] = written[name].mask(np.any(inside, axis=0))
    sheet, dates = from_frame(frame), {}
    for j, name in enumerate(frame.columns):
        labels = about.variable_value_labels.get(name, {})
        measure = about.variable_measure.get(name, "unknown").replace("unknown", "")
        if frame[name].dtype.kind not in "iuf":
            sheet.declared[j] = Declared(labels=labels)
            continue
        shown = about.original_variable_types.get(name) or ""
        shown = shown if kind == "dta" else re.sub(r"[\d.]+$", "", shown.upper())
        for pattern, unit in _FORMATS[kind].items():
            if re.match(pattern, shown):
                measure, dates[name] = "date", unit
                break
        labels = {f".{x}" if isinstance(x, str) else x: label for x, label in labels.items()}
        if measure or labels or name in about.missing_ranges:
            sheet.declared[j] = Declared(measure, labels=labels, coded=name in about.missing_ranges)
    origin = datetime(1582, 10, 14) if _FORMATS[kind] is _SPSS else datetime(1960, 1, 1)
    sheet.written = partial(_written, written, dates, origin)
    return sheet


def _written(frame: "DataFrame", dates: dict[str, str], origin: datetime) -> "DataFrame":
    import pandas as pd

    columns: dict[Any, Any] = {}
    for name, cells in frame.items():
        if name in dates:
            cells = pd.Series([_date(x, dates[str(name)], origin) for x in cells], dtype=object)
        elif cells.dtype.kind == "f" and (cells.dropna() % 1 == 0).all():
            cells = cells.astype("Int64") if cells.abs().max() < 2**53 else cells
        columns[name] = cells
    return pd.DataFrame(columns)


def _date(number: Any, unit: str, origin: datetime) -> object:
    """A date as its program shows it. One that no calendar holds stays a number."""
    if isinstance(number, str) or np.isnan(number) or unit == "own":
        return number
    if unit in _PERIODS:
        in_year, letter = _PERIODS[unit]
        years, period = divmod(int(number), in_year)
        return f"{origin.year + years}{letter}{period + 1}"
    try:
        if unit == "clock":
            return str(timedelta(seconds=number))
        moment = origin + timedelta(seconds=number * _SECONDS[unit])
    except OverflowError:
        return number
    return moment.date() if moment.time() == origin.time() else moment
