"""Answers that were saved as words."""

import re
from collections.abc import Collection

from tocluster.files.cells import fold

TRUTH = {
    word: float(value)
    for pair in ("false true", "no yes", "falsch wahr", "nein ja", "unchecked checked")
    for value, word in enumerate(pair.split())
}

# The common ordered answers; those of any one scale stand here in their order.
_SCALES = (
    "strongly disagree, completely disagree, disagree, moderately disagree, somewhat disagree, "
    "slightly disagree, neither agree nor disagree, neither, neutral, undecided, slightly agree, "
    "somewhat agree, moderately agree, agree, completely agree, strongly agree",
    "never, almost never, rarely, seldom, occasionally, sometimes, about half the time, often, "
    "frequently, usually, very often, most of the time, almost always, always",
    "not at all, several days, more than half the days, nearly every day",
    "not at all, a little, a little bit, slightly, somewhat, moderately, quite a bit, a lot, very, "
    "very much, a great deal, extremely",
    "none, absent, minimal, very low, low, mild, medium, moderate, high, very high, severe, "
    "very severe, extreme",
    "very poor, very bad, poor, bad, fair, average, good, very good, excellent",
    "extremely dissatisfied, very dissatisfied, dissatisfied, somewhat dissatisfied, neutral, "
    "neither satisfied nor dissatisfied, somewhat satisfied, satisfied, very satisfied, "
    "extremely satisfied",
    "extremely unlikely, very unlikely, unlikely, somewhat unlikely, neutral, "
    "neither likely nor unlikely, somewhat likely, likely, very likely, extremely likely",
)


_NON_ANSWER = re.compile(
    r"(do not|don'?t) know|refus(ed|al)|no (answer|response)|not (answered|applicable|asked)"
    r"|prefer not to (say|answer)|missing|keine angabe|weiss nicht|ne sait pas|no sabe"
)


def is_non_answer(label: str) -> bool:
    """Whether a value's label says that the question was not answered."""
    return bool(_NON_ANSWER.fullmatch(fold(label)))


def anchor_of(word: str) -> int | None:
    """The number in an answer such as "1 = never" or "Always (5)"."""
    match = re.fullmatch(r"(\d\d?) ?(?:= ?|[-:.)] |\()[^\W\d]\D*|\D+ \((\d\d?)\)", word)
    return int(match[1] or match[2]) if match else None


def in_order(words: Collection[str], beside: Collection[str] = ()) -> list[str]:
    """The words from lowest to highest if most of them are ordered answers; otherwise nothing.

    Answers of the same scale that other columns hold, folded in `beside`, are included.

    Examples
    --------
    >>> in_order(["Often", "Never", "Sometimes"])
    ['never', 'sometimes', 'often']
    """
    folded = {fold(word) for word in words}
    if not 2 <= len(folded) <= 15:
        return []
    if None not in map(anchor_of, folded):
        return sorted(folded, key=lambda word: anchor_of(word) or 0)
    scale = max((scale.split(", ") for scale in _SCALES), key=lambda s: len(folded.intersection(s)))
    known = len(folded.intersection(scale))
    if known < 2 or 2 * known <= len(folded):
        return []
    return [answer for answer in scale if answer in folded or answer in beside]
