"""Columns of numbers that are no measurements: identifiers, group codes and dates."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.table.dataset import Kind


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ID = _words(
    "id ids uid uuid pid identifier mrn ssn seqn zip zipcode postcode plz fips eid iid sid rid "
    "barcode identifiant kennung idno idnum idnr pidp hhidpn lfdn pin"
)
_SUBJECT = _words(
    "participant subject subj sub patient pat respondent resp case record sample specimen person "
    "individual user customer client student employee animal mouse rat donor pp ppt ppn vp "
    "proband versuchsperson pt hh usubj fam teilnehmer matrikel patienten probanden sujet "
    "paciente account postal phone vpn chart tag probe"
)
# Alone, each is also a measurement: PT is a clotting time, PP a pulse pressure and IDS a scale.
_EITHER = _words(
    "ids pid iid sid rid pin sub pat resp case record sample person individual user customer "
    "client student employee rat pp ppt vp pt hh fam account phone chart tag probe"
)
_COUNTER = _words(
    "no nr num number nummer numero n° nº index idx row rownames rowname obs observation code key "
    "serial seq lfd unnamed name # sl sr roll nhs código codigo matricule"
)
_GROUP = _words(
    "group grp gruppe cluster class label labels category condition cond arm treatment site "
    "centre center cohort batch species variety cultivar sex gender geschlecht race ethnicity "
    "region country study diagnosis target type groupe grupo gruppo groep sexe sexo sesso "
    "geslacht female male"
)
_GROUP_QUALIFIER = _words("true known assigned code no nr number")
_ROW_OF_MATRIX = _words("profile subgroup subtype component centroid feature variable item")
_DATE = _words("date datum dob timestamp datetime birthdate")
_TIME = _words(
    "visit day when start end begin enrolled enrolment enrollment recorded collected created "
    "updated submitted born birth admission admitted discharge at on"
)
_MEASURE = _words(
    "age alter height weight mass length width size dose score rank count total temp temperature "
    "speed price cost income salary level rate value amount distance pressure iq bmi sbp dbp "
    "points years days hours minutes cm mm kg mg ms wage earnings revenue sales steps area volume"
)
_STEMS = _SUBJECT | _COUNTER | _GROUP | _words("child school family household merge unique")
_ANY = _ID | _SUBJECT | _COUNTER | _GROUP | _DATE | _TIME


@lru_cache(maxsize=4096)
def _tokens(name: str) -> tuple[str, ...]:
    """A name's words: "PatientID", "patient_id" and "patientid" have the same two."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    tokens = re.findall(r"n[°º]|[^\W\d_]+|\d\d+|#", spaced)
    if len(tokens) == 1 and (
        joined := re.fullmatch(r"(.+?)(id|no|nr|num|number|nummer)", tokens[0])
    ):
        return joined.groups() if joined[1] in _STEMS else tuple(tokens)
    return tuple(tokens)


def names_rows(name: str) -> bool:
    """Whether a column of this name would say who or what each row is."""
    return _is_id_name(name) or _is_counter_name(name)


def labels_rows(name: str, values: FloatArray) -> bool:
    """Whether the first column of a small matrix only numbers its rows, as "group" 1, 2, 3 does."""
    tokens = {*_tokens(name)}
    named = names_rows(name) or (tokens and tokens <= _GROUP | _GROUP_QUALIFIER | _ROW_OF_MATRIX)
    return not name or bool(named and values[0] in (0, 1) and (np.diff(values) == 1).all())


def is_suggestive(name: str) -> bool:
    """Whether a name alone is a reason to ask `find_role`."""
    return not _ANY.isdisjoint(_tokens(name))


def find_role(
    name: str, values: FloatArray, *, first: bool, item: bool, written: Sequence[str]
) -> tuple[Kind, str] | None:
    """The kind of a column that is no measurement, and the reason.

    `values` has no gaps, `first` says that no named column comes before this one, `item` that it
    is one of a series such as ID1 to ID5, and `written` holds some cells if they came as text.
    """
    tokens, steps = _tokens(name), np.diff(values)
    rising = bool((steps > 0).all())
    measured = name in ("x", "y", "z") or not _MEASURE.isdisjoint(tokens)
    if _DATE.intersection(tokens[:1] + tokens[-1:]) and values.min() > 10_000 and not measured:
        return "date", "dates or times"
    if (values % 1).any():
        return ("identifier", "identifiers") if rising and _is_id_name(name) else None
    distinct = values if rising else np.unique(values)
    unique = len(distinct) == len(values)
    if first and rising and name in ("X", "...1"):  # R's names for row names that it read back
        return "identifier", "row numbers"
    if not item:
        # Where the name leaves a doubt, the values must tell rows apart, or label runs of them.
        sure = not (len(tokens) == 1 and tokens[0] in _EITHER)
        grouped = len(distinct) == np.count_nonzero(steps) + 1 and (first or unique)
        if _is_id_name(name) and (sure or grouped):
            return "identifier", "identifiers"
        numbered = {*tokens} <= _COUNTER | _GROUP and not _COUNTER.isdisjoint(tokens)
        if numbered and unique and (first or rising):
            return "identifier", "identifiers"
        few = len(distinct) <= max(5, min(50, len(values) // 2))
        if few and _GROUP.intersection(tokens) and {*tokens} <= _GROUP | _GROUP_QUALIFIER:
            return "category", "codes for groups, which would pass for clusters"
    if measured:
        return None
    if _are_dates(distinct, timed=not _TIME.isdisjoint(tokens)):
        return "date", "dates or times"
    padded = any(re.fullmatch(r"0\d{2,}", cell) for cell in written)
    if (padded and (unique or min(map(len, written)) >= 5)) or _are_long_codes(written):
        return "identifier", "identifiers"
    if unique and (first or rising) and _count_rows(distinct, rising):
        return "identifier", "row numbers"
    return None


def numbers_an_array(values: FloatArray) -> bool:
    """Whether an array's first column is nothing but 1, 2, 3 and so on, or the same from 0."""
    return len(values) >= 10 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _is_id_name(name: str) -> bool:
    tokens = _tokens(name)
    only = {*tokens} <= _ID | _SUBJECT | _COUNTER
    tagged = bool(tokens) and (tokens[-1] in _ID or bool(re.match(r"(?i)id[_ .]", name)))
    return (only and not (_ID | _SUBJECT).isdisjoint(tokens)) or (
        tagged and _MEASURE.isdisjoint(tokens)
    )


def _is_counter_name(name: str) -> bool:
    return bool(_tokens(name)) and {*_tokens(name)} <= _COUNTER


def _are_dates(values: FloatArray, *, timed: bool) -> bool:
    """Whether sorted whole numbers are dates: a spreadsheet's days, Unix time, or 20240131."""
    # 2015 to 2032 is too narrow a band for a measurement; a `timed` name widens it to 2000 to 2050.
    first, last = (10_957, 29_220) if timed else (16_436, 22_645)  # days since 1970
    for origin, per_day in (25_569, 1), (0, 86_400), (0, 86_400_000):
        start, end = (values[[0, -1]] - origin) / per_day
        if first <= start <= end <= last and (timed or len(values) >= 10):
            return True
    if not 1900_00_00 < values[0] <= values[-1] < 2100_00_00 or len(values) < 3:
        return False
    month, day = values // 100 % 100, values % 100
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())


def _are_long_codes(written: Sequence[str]) -> bool:
    return bool(written) and all(re.fullmatch(r"\d{16,}", cell) for cell in written)


def _count_rows(distinct: FloatArray, rising: bool) -> bool:
    """Whether distinct sorted numbers count up by one, but for dropped rows or a new series."""
    by_one = (np.diff(distinct) == 1).mean()
    if rising and by_one == 1 and distinct[0] in (0, 1):
        return len(distinct) >= 5
    return bool(len(distinct) >= 10 and by_one >= (0.5 if rising and len(distinct) >= 20 else 0.8))
