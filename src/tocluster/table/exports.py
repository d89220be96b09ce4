"""The columns that survey platforms and statistics programs add to the measurements."""

import re
from collections.abc import Sequence

_QUALTRICS = (
    r"(?i)status|progress|duration.*seconds\W?|finished|location.?(latitude|longitude)"
    r"|q_recaptchascore|external.?reference|.*(first click|last click|page submit|click count)"
    r"|\w+_DO_\w+"
)
_REDCAP = r"redcap_\w+|\w+_complete"

# The names that give a program away, and a pattern for the columns that it adds.
_PROGRAMS = [
    *(
        ({response, date}, _QUALTRICS)
        for response in ("ResponseId", "ResponseID", "Response ID")
        for date in ("StartDate", "Start Date", "RecordedDate", "Recorded Date")
    ),
    ({"record_id"}, _REDCAP),
    ({"redcap_event_name"}, _REDCAP),
    ({"submitdate", "lastpage"}, r"lastpage|seed|interviewtime|groupTime\d+"),  # LimeSurvey
    (
        {"QUESTNNR", "STARTED"},  # SoSci Survey
        r"TIME(\d+|_SUM|_RSI)|DEG_TIME|FINISHED|Q_VIEWER|(LAST|MAX)PAGE|MISS(ING|REL)",
    ),
    ({"filter_$"}, r"filter_\$"),  # SPSS
    ({"QCL_1"}, r"QCL_\d+"),  # SPSS's k-means
    ({"_merge"}, "_merge"),  # Stata
    ({"level_0", "index"}, "level_0|index"),  # pandas
    ({"cluster", "certainty", "cluster_note"}, "certainty"),  # our own `analyze`
]


def added_columns(names: Sequence[str]) -> list[int]:
    """The positions of the columns that describe the records and not what was measured."""
    present = set(names)
    patterns = {pattern for signs, pattern in _PROGRAMS if signs <= present}
    return [
        j for pattern in patterns for j, name in enumerate(names) if re.fullmatch(pattern, name)
    ]
