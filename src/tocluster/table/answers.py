"""Answers that were saved as words."""

import re
from collections.abc import Collection

from tocluster.files.cells import fold

_NO_AND_YES = "no yes, false true, n y, f t, falsch wahr, nein ja, non oui, unchecked checked"
TRUTH = {word: float(x) for pair in _NO_AND_YES.split(",") for x, word in enumerate(pair.split())}

# The common ordered answers; those of any one scale stand here in their order.
_SCALES = (
    "very strongly disagree, strongly disagree, disagree strongly, completely disagree, "
    "totally disagree, disagree, mostly disagree, moderately disagree, somewhat disagree, "
    "disagree somewhat, slightly disagree, disagree a little, neither agree nor disagree, "
    "neither disagree nor agree, neither, neutral, undecided, not sure, unsure, "
    "agree a little, slightly agree, "
    "agree somewhat, somewhat agree, moderately agree, mostly agree, agree, totally agree, "
    "completely agree, agree strongly, strongly agree, very strongly agree",
    "never, almost never, very rarely, rarely, seldom, occasionally, sometimes, "
    "about half the time, fairly often, often, frequently, usually, very often, very frequently, "
    "most of the time, almost always, always",
    "never, less than monthly, monthly, weekly, daily or almost daily, daily",
    "none of the time, a little of the time, some of the time, a good bit of the time, "
    "most of the time, all of the time",
    "not at all, several days, more than half the days, nearly every day",
    "not at all, very little, a little, a little bit, slightly, somewhat, a moderate amount, "
    "moderately, quite a bit, a lot, very, very much, a great deal, extremely",
    "none, absent, minimal, very low, low, slight, mild, medium, moderate, high, very high, "
    "moderately severe, severe, very severe, extreme",
    "terrible, very poor, very bad, poor, bad, below average, fair, average, above average, good, "
    "very good, excellent",
    "much worse, worse, somewhat worse, about the same, no change, somewhat better, better, "
    "much better",
    "not at all important, not important, slightly important, somewhat important, "
    "moderately important, important, very important, extremely important",
    "not true, somewhat true, certainly true",
    "stimme überhaupt nicht zu, stimme gar nicht zu, stimme nicht zu, stimme eher nicht zu, "
    "teils/teils, weder noch, neutral, stimme eher zu, stimme zu, stimme voll zu, "
    "stimme voll und ganz zu",
    "nie, selten, manchmal, gelegentlich, oft, häufig, sehr oft, immer",
    *(
        f"extremely {bad}, very {bad}, {bad}, moderately {bad}, somewhat {bad}, slightly {bad}, "
        f"neutral, neither {good} nor {bad}, neither {bad} nor {good}, slightly {good}, "
        f"somewhat {good}, moderately {good}, {good}, very {good}, extremely {good}"
        for bad, good in [
            ("dissatisfied", "satisfied"),
            ("unsatisfied", "satisfied"),
            ("unlikely", "likely"),
            ("unimportant", "important"),
            ("inaccurate", "accurate"),
            ("difficult", "easy"),
            ("unhappy", "happy"),
        ]
    ),
)
SCALES = tuple(scale.split(", ") for scale in _SCALES)


def anchor_of(word: str) -> int | None:
    """The number in an answer such as "1 = never" or "Always (5)"."""
    match = re.fullmatch(r"(\d\d?) ?(?:= ?|[-:.)] |\()[^\W\d]\D*|\D+ \((\d\d?)\)", word)
    return int(match[1] or match[2]) if match else None


def are_ordered(words: Collection[str]) -> bool:
    """Whether most of these words are answers on one of the common scales."""
    folded = {*map(fold, words)}
    known = max(len(folded.intersection(scale)) for scale in SCALES)
    return known >= 2 and 2 * known > len(folded)


def key_of(word: str) -> str:
    """What two spellings of one category share. Case tells genotypes apart: aa, Aa and AA."""
    key = fold(word).removesuffix(".")
    return word.strip() if len(key) == 2 and key[0] == key[1] else key


def naturally(word: str) -> tuple[float, list[str]]:
    """A key that sorts numbers by size, and "T2" before "T10"."""
    size = float(word) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", word) else float("inf")
    return size, [re.sub(r"\d+", lambda digits: digits[0].zfill(12), word.casefold()), word]
