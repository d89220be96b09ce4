"""The two columns of a time to an event."""

from dataclasses import dataclass

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import naming, quoted
from tocluster.files.cells import as_text, fold
from tocluster.files.options import Listed, items
from tocluster.table.answers import TRUTH
from tocluster.table.dataset import Dataset
from tocluster.table.names import find_column

_MEANS_EVENT = {"0": 0.0, "1": 1.0, **TRUTH}
_MEANS_EVENT |= dict.fromkeys(("alive", "living", "censored"), 0.0)
_MEANS_EVENT |= dict.fromkeys(("dead", "died", "death", "deceased", "event"), 1.0)


@dataclass(frozen=True)
class TimeToEvent:
    time: str
    event: str
    level: str | None
    """The value that means the event, if the user said which."""

    @classmethod
    def named(cls, dataset: Dataset, typed: Listed) -> "TimeToEvent":
        parts, level = items("survival", typed), None
        if len(parts) != 2:
            checks.refuse("survival", "a time and an event, such as days,died", typed)
        names = [*dict.fromkeys((*dataset.header, *dataset.columns))]
        time, event = parts
        if event not in names and "=" in event:
            event, _, level = map(str.strip, event.rpartition("="))
        time, event = (find_column(name, names, "survival") for name in (time, event))
        if time == event:
            checks.refuse("survival", "two columns, a time and an event", typed)
        return cls(time, event, level)

    def times(self, dataset: Dataset) -> FloatArray:
        column, values = dataset.variable(self.time, keyword="survival")
        worded = len(dataset.origin.word_rows(dataset.header.index(self.time))) > 0
        if worded or column.kind == "nominal" or (values < 0).any():
            raise InputError(
                f"{option('survival')} first needs the time until the event, as numbers from 0 up, "
                f"and {quoted(self.time)} has other values.",
                option="survival",
            )
        if subjects := dataset.subjects:
            each = dataset.origin.numbers(dataset.header.index(self.time))
            seen = ~np.isnan(each)
            if len(np.unique(subjects.paired(each)[seen])) > len(np.unique(subjects.of_row[seen])):
                raise InputError(
                    f"{quoted(self.time)} differs between the rows of one subject, and "
                    f"{option('survival')} needs one time for each: that of the event, or of the "
                    "last contact.",
                    option="survival",
                )
        return values

    def events(self, dataset: Dataset) -> tuple[FloatArray, str]:
        """1 for the event, 0 for a censored time and NaN for neither; and the event's value."""
        column, values = dataset.variable(self.event, keyword="survival")
        codes = np.unique(values[~np.isnan(values)]).tolist()
        worded = dict(zip(column.codes, column.levels, strict=True))
        levels = {worded.get(code) or as_text(code): code for code in codes}
        level = self._level(list(levels))
        return np.where(np.isnan(values), np.nan, values == levels.get(level)), level

    def _level(self, levels: list[str]) -> str:
        """Guessed only from a convention: the wrong guess would turn every curve upside down."""
        if self.level is not None:
            for level in levels:
                if fold(level) == fold(self.level):
                    return level
        elif levels == ["1", "2"]:  # as R's survival package has it
            return "2"
        elif all(fold(level) in _MEANS_EVENT for level in levels):
            events = [level for level in levels if _MEANS_EVENT[fold(level)]]
            if len(events) < 2:
                return events[0] if events else ""
        example = option("survival", f"{self.time},{self.event}={levels[-1] if levels else 1}")
        raise InputError(
            f"{quoted(self.event)} has the values {naming(levels) or 'of none'}. Say which of them "
            f"means the event, as in {example}; the others then count as censored.",
            option="survival",
        )
