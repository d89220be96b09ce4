"""Columns that are no measurements. A guess needs a name, and values that agree with it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.files.headings import COUNTER, ID, PERSON, THING, names_rows, tokens, words
from tocluster.table.schema import Kind, Role, are_whole

_KNOWN_GROUP = words(
    "group grp gruppe groupe grupo gruppo groep cluster class label labels truth target condition "
    "cond arm treatment site centre center hospital cohort batch study species variety cultivar "
    "diagnosis status outcome event"
)
_GROUP = _KNOWN_GROUP | words(
    "category type sex gender geschlecht sexe sexo sesso geslacht female male race ethnicity "
    "region country"
)
_SHARED = _GROUP - {"study"} | words(
    "school family fam household hh team ward clinic department plate run item question "
    "interviewer therapist doctor zip zipcode postcode plz fips"
)
_ALSO_MEASURED = THING - words("specimen donor") | words(
    "pid eid iid sid rid sub pat pt resp person individual user customer client student employee "
    "rat pp ppt vp child infant pupil volunteer hospital"
)
_QUALIFIER = words("true known assigned code no nr number")
_DATE = words("date datum dob timestamp datetime birthdate")
_TIME = _DATE | words(
    "visit day time when start end begin enrolled enrolment enrollment recorded collected created "
    "updated submitted born birth admission admitted discharge at on"
)
_MEASURE = words(
    "age alter height weight mass length width size dose score count total temp temperature speed "
    "price cost income salary level rate value amount points years days hours minutes ms per "
    "rank ranking ranked position place order standing finish rang platz x y z"
)
_WEIGHT = words("weight weights wt wgt wght gewicht gewichtung peso poids")
_DESIGN = words("sampling survey design case person final analysis probability raking post")
_WEIGHT_NAME = re.compile(
    r"(?i)[pa]weight|[dp]s?p?wght|dweight|(per|hh|samp|final)wg?t|wtssall|ipt?w|wt(mec|int).yr"
)
_TELLING = ID | PERSON | THING | COUNTER | _GROUP | _TIME | _WEIGHT
FEWEST_SUBJECTS = 3
"""Under a name such as "patient", fewer values than this stand for groups."""


class Guess(NamedTuple):
    reason: str
    kind: Kind | None = None
    """None for whatever the values make it."""
    role: Role = "unused"


IDENTIFIERS = Guess("identifiers", "identifier")
ROW_NUMBERS = Guess("row numbers", "identifier")
DATES = Guess("dates or times", "date")
RECORDS = Guess("information about the records, not measurements", "metadata")
GROUPS = Guess("codes for groups, which would pass for clusters", role="descriptor")
WEIGHTS = Guess("sampling weights", role="weight")


def is_suggestive(name: str) -> bool:
    """Whether a name alone is a reason to ask `guess`."""
    return not _TELLING.isdisjoint(tokens(name)) or bool(_WEIGHT_NAME.fullmatch(name))


def names_groups(name: str, among: frozenset[str] = _KNOWN_GROUP) -> bool:
    """Whether a column of this name would hold groups that are already known."""
    return not among.isdisjoint(tokens(name)) and {*tokens(name)} <= among | _QUALIFIER


def names_counts(name: str) -> bool:
    """Whether a column of this name could say how many cases each row stands for."""
    return tokens(name) in {("freq",), ("frequency",), ("count",), ("counts",), ("n",)}


def subject_rank(name: str) -> int:
    """2 for "patient", 1 for "id" or "cow_id", and 0 for what many subjects share, as "site_id"."""
    parts = {*tokens(name)}
    person = parts & PERSON - {"hospital"} and parts <= PERSON | COUNTER | ID
    if person or parts == {"hospital", "number"}:
        return 2
    return int(bool(parts & ID) and not is_shared(name))


def is_shared(name: str) -> bool:
    """Whether a column of this name says what many subjects have in common."""
    return not _SHARED.isdisjoint(tokens(name))


def guess(
    name: str, values: FloatArray, *, first: bool, item: bool, written: Sequence[str]
) -> Guess | None:
    """What a column of numbers is, if no measurement.

    `values` has no gaps, `first` says that no named column comes before this one, `item` that it
    is one of a series such as ID1 to ID5, and `written` holds some cells if they came as text.
    """
    parts = {*tokens(name)}
    if _are_weights(name, values):
        return WEIGHTS
    timed = parts and (parts <= _TIME or tokens(name)[-1] in ("at", "on"))
    dated = (parts & _DATE and values.min() > 10_000) or (timed and _are_moments(values))
    if dated and not parts & _MEASURE:
        return DATES
    if parts & _MEASURE and name != "X":
        return None
    if not are_whole(values):  # such as 1.9 and 1.10, of which hardly two are the same
        named = parts & (ID | PERSON) and subject_rank(name) and (parts & ID or len(parts) > 1)
        return IDENTIFIERS if named and 2 * len(np.unique(values)) > len(values) else None
    rising = bool((np.diff(values) > 0).all())
    distinct = values if rising else np.unique(values)
    most = max(5, min(50, len(values) // 3)) if names_groups(name, _GROUP) else 0
    if names_rows(name) and parts & PERSON:  # "patient" may be yes or no
        most = max(most, min(FEWEST_SUBJECTS, len(values)) - 1)
    if not item and len(distinct) <= most:
        return GROUPS
    if _are_codes(written, len(distinct) == len(values)):
        return IDENTIFIERS
    if not item and _identifies(name, values, distinct, leading=first or rising):
        return IDENTIFIERS
    if _are_calendar_days(distinct):
        return DATES
    return ROW_NUMBERS if first and rising and _count_rows(values) else None


def _identifies(name: str, values: FloatArray, distinct: FloatArray, *, leading: bool) -> bool:
    """Whether whole numbers say who or what each row is. `leading` ones come first, or rise."""
    parts, unique = tokens(name), len(distinct) == len(values)
    if not (names_rows(name) or names_groups(name) or name in ("X", "...1")):
        # An admission's number: all different, and all of the same length.
        long = unique and len(values) >= 20 and distinct[0] >= 10_000
        named = bool(parts) and parts[-1] in COUNTER - {"index"}
        return bool(named and long and distinct[-1] < 10 ** len(str(int(distinct[0]))))
    nouns = {*parts} & (ID | PERSON | THING)
    if nouns - _ALSO_MEASURED or (nouns and len(parts) > 1 and parts[0] not in COUNTER):
        return True
    # PT is also a clotting time, and "child" a count: then the values must tell rows apart.
    if unique or not nouns:
        return unique and leading
    in_runs = len(distinct) == np.count_nonzero(np.diff(values)) + 1
    uses = np.bincount(np.unique(values, return_counts=True)[1])
    evenly = uses[2:].max() >= max(10, 0.8 * len(distinct))
    return bool((in_runs and (leading or len(distinct) >= 10)) or evenly)


def numbers_an_array(values: FloatArray) -> bool:
    """Whether an array's first column is nothing but 1, 2, 3 and so on, or the same from 0."""
    return len(values) >= 10 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def labels_rows(name: str, values: FloatArray) -> bool:
    """Whether the first column of a small matrix only numbers its rows, as "group" 1, 2, 3 does."""
    rows = _GROUP | words("profile subgroup subtype component centroid feature variable item")
    named = names_rows(name) or names_groups(name, rows)
    return not name or bool(named and values[0] in (0, 1) and (np.diff(values) == 1).all())


def _are_weights(name: str, values: FloatArray) -> bool:
    parts = {*tokens(name)}
    if values.min() < 0 or not (parts & _WEIGHT or _WEIGHT_NAME.fullmatch(name)):
        return False
    designed = parts & _DESIGN - words("final post person") or not parts & _WEIGHT
    # A body has a weight too, but only sampling weights are scaled to a mean of 1.
    scaled = parts <= _WEIGHT | _DESIGN | THING and abs(values.mean() - 1) < 0.005
    return bool((designed and parts.isdisjoint(words("kg g lb lbs body birth"))) or scaled)


def _are_moments(values: FloatArray) -> bool:
    """Whether numbers are a spreadsheet's days, or Unix times, between 2000 and 2050."""
    ends = np.array([values.min(), values.max()])
    days = (ends - 25_569, ends / 86_400, ends / 86_400_000)
    return any(10_957 <= start <= end <= 29_220 for start, end in days)


def _are_calendar_days(distinct: FloatArray) -> bool:
    """Whether sorted whole numbers are all like 20240131, which hardly happens by chance."""
    if not 1900_00_00 < distinct[0] <= distinct[-1] < 2100_00_00 or len(distinct) < 3:
        return False
    month, day = distinct // 100 % 100, distinct % 100
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())


def _are_codes(written: Sequence[str], unique: bool) -> bool:
    """Whether cells have leading zeros, or more digits than a measurement."""
    if any(re.fullmatch(r"0\d{2,}", cell) for cell in written):
        return unique or min(map(len, written)) >= 5
    return bool(written) and all(re.fullmatch(r"\d{16,}", cell) for cell in written)


def _count_rows(rising: FloatArray) -> bool:
    """Whether rising numbers count up by one, but for dropped rows or a new series."""
    by_one = (np.diff(rising) == 1).mean()
    if by_one == 1 and rising[0] == 1:
        return len(rising) >= 5
    return bool(len(rising) >= 20 and by_one >= 0.5)


_DIGITS = re.compile(r"\d+")
_OURS = re.compile(r"(?i)(.*?)(cluster|certainty|cluster_note|membership(?=_\d+$))(_\d+)?")
_ANYWHERE = (
    r"filter_\$|QCL_\d+|_merge|level_0|redcap_\w+|FL_\d+_DO_?\w*"
    r"|(?i:.*(first.?click|last.?click|page.?submit|click.?count)|duration.{1,2}in.seconds.?)"
)
# Names that together give a survey tool away, and the columns that it adds.
_TOOLS = {
    ("response.?id", "(start|recorded).?date"): (
        r"(?i)status|progress|finished|location.?(latitude|longitude)|q_recaptchascore"
        r"|external.?reference|distribution.?channel|user.?language|\w+_DO_\w+"
    ),
    ("submitdate", "lastpage"): r"lastpage|seed|interviewtime|groupTime\d+",  # LimeSurvey
    ("questnnr", "started"): (  # SoSci Survey
        r"TIME(\d+|_SUM|_RSI)|DEG_TIME|FINISHED|Q_VIEWER|(LAST|MAX)PAGE|MISS(ING|REL)"
    ),
    ("level_0", "index"): "index",  # pandas
}


def bookkeeping(names: Sequence[str], numbers: FloatArray) -> set[int]:
    """The columns that a survey tool or a statistics program, this one too, has added."""
    listed = "\n".join({*_DIGITS.sub("0", "\n".join(names)).split("\n")})  # short, however wide

    def present(sign: str) -> bool:
        return bool(re.search(f"(?im)^(?:{sign})$", listed))

    patterns = [added for signs, added in _TOOLS.items() if all(map(present, signs))]
    patterns += [_ANYWHERE] * present(_ANYWHERE)
    found = {j for p in map(re.compile, patterns) for j, x in enumerate(names) if p.fullmatch(x)}
    if present(r"record_id|redcap_\w+"):  # a form is incomplete, unverified or complete
        forms = (j for j, name in enumerate(names) if name.endswith("_complete"))
        found |= {j for j in forms if np.isin(np.nan_to_num(numbers[:, j]), (0, 1, 2)).all()}
    ours: dict[str, dict[int, str]] = defaultdict(dict)
    for j, name in enumerate(names) if present(".*(cluster|certainty).*") else ():
        match = _OURS.fullmatch(name)
        if match and (
            "cluster" in match[2].lower() or not (np.abs(numbers[:, j] - 0.5) > 0.5).any()
        ):
            ours[match[1]][j] = match[2]
    for prefix, stems in ours.items():
        if len({*stems.values()}) > 1 or prefix.startswith("new_"):
            found |= stems.keys()
    return found
