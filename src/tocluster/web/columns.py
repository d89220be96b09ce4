"""The table of columns, and the options of `read` that its edits come to.

An entry names a column by its position and a value by a checksum, so that the page's address, which
the browser keeps in its history, spells out neither.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from tocluster._core.errors import InputError
from tocluster._core.prose import naming
from tocluster.files.options import items
from tocluster.table.names import as_typed
from tocluster.table.schema import KINDS, Column
from tocluster.table.survey import Glance
from tocluster.web.form import Form
from tocluster.web.memory import Upload

PAGE_LENGTH = 40
_SHORTEST_RANGE = 10

KIND_TITLES = {
    "continuous": "Measurement",
    "count": "Count",
    "ordinal": "Ordered answers",
    "binary": "Two values",
    "nominal": "Categories",
}
ROLE_TITLES = {
    "feature": "Cluster on it",
    "descriptor": "Only describe it",
    "outcome": "Outcome",
    "covariate": "Adjust for it",
    "time": "Survival time",
    "event": "Survival event",
    "labels": "Known groups",
    "subject": "Whose row it is",
    "weight": "Sampling weight",
    "frequency": "Number of cases",
    "unused": "Not used",
}
FOR_MANY = ("feature", "descriptor", "outcome", "covariate")
"""The roles that more than one column can have."""
_KEYWORDS = {"subject": "subject", "weight": "case_weight", "frequency": "frequency"}
_ROLES = {"exclude": "descriptor", "outcomes": "outcome", "adjust": "covariate", "labels": "labels"}
_ROLES |= {"survival": "event"} | {keyword: role for role, keyword in _KEYWORDS.items()}
_PLACES = {"levels": "“Values”", "kinds": "“Kind”", "columns": "“Role”"}


def spell(name: str, value: object) -> str | None:
    """How a message names an option that this table stands in for."""
    if name in _PLACES:
        return f"{_PLACES[name]} in the table of columns"
    if name not in _ROLES:
        return None
    role = f"the role “{ROLE_TITLES['descriptor' if value == 'none' else _ROLES[name]]}”"
    return f"{role} for {'that column' if value == 'none' else value}" if value is not ... else role


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):x}"


class Row(NamedTuple):
    key: str
    """What the names of its entries end with."""
    column: Column
    """As it is read if its kind and its role are left alone."""
    role: str
    glance: Glance
    values: Mapping[str, str]
    """Those that can be marked as missing or put in order, by what their entries end with."""
    words: bool


class Columns:
    def __init__(self, form: Form, upload: Upload, options: dict[str, Any]) -> None:
        self.form, self.upload = form, upload
        self._raw = upload.survey(options)
        self.names = [column.name for column in self._raw.columns]
        # Edits belong to a header: they wait during a look at another sheet, and fit a mended file.
        self.key = checksum("\n".join(self._raw.source.names))
        self._options = options | self._value_options(options.get("missing"))
        try:
            self._scored = upload.survey(self._options)
        except InputError:  # `options` raises it again, and the table stays to put it right
            self._scored = self._raw
        if [column.name for column in self._scored.columns] != self.names:
            self._scored = self._raw
        self.found = self._scored.columns
        sought = form.entries.get("find", "").strip().casefold()
        self.matching = [j for j, name in enumerate(self.names) if sought in name.casefold()]
        page = form.entries.get("page", "")
        last = max(len(self.matching) - 1, 0) // PAGE_LENGTH
        self.page = min(int(page), last) if re.fullmatch("[0-9]{1,9}", page) else 0
        self.listed = self.matching[self.page * PAGE_LENGTH :][:PAGE_LENGTH]
        self._kinds, self._roles = self._edits("kind", KINDS), self._edits("role", ROLE_TITLES)
        self.roles = [self._roles.get(j, column.role) for j, column in enumerate(self.found)]

    def rows(self) -> Iterator[Row]:
        for j in self.listed:
            glance, words = (
                self._scored.glance(self.names[j]),
                self._raw.glance(self.names[j]).words,
            )
            yield Row(
                f"{self.key}.{j}", self.found[j], self.roles[j], glance, self._values(j), words
            )

    def having(self, role: str) -> list[str]:
        """The names of the columns that have a role."""
        names = [name for name, own in zip(self.names, self.roles, strict=True) if own == role]
        if len(names) > 1 and role not in FOR_MANY:
            raise InputError(
                f"Only one column can have the role “{ROLE_TITLES[role]}”, and {naming(names)} do."
            )
        return names

    def values_of(self, name: str) -> dict[str, str]:
        """A column's values, by their checksums."""
        return {checksum(value): value for value in self._scored.glance(name).values}

    def options(self) -> dict[str, Any]:
        """The keywords with which `read` gives what the table shows."""
        if not self._roles and not self._kinds:
            return self._options
        options, own = dict(self._options), len(self._raw.source.names)
        if len(self.names) > own and "subject" in self.roles:  # long format made the features
            made = zip(self.names[own:], self.roles[own:], strict=True)
            options["exclude"] = as_typed(name for name, role in made if role != "feature")
        elif "feature" in self.roles[:own]:
            options["columns"] = as_typed(self._features(own))
        else:
            raise InputError(f"Give at least one column the role “{ROLE_TITLES['feature']}”.")
        options["kinds"] = as_typed(f"{self.names[j]}={kind}" for j, kind in self._kinds.items())
        for role, keyword in _KEYWORDS.items():
            if role in self.roles:
                options[keyword] = self.having(role)[0]
            elif role != "frequency" and any(column.role == role for column in self.found):
                options[keyword] = "none"
        return {name: value for name, value in options.items() if value != ""}

    def _features(self, n_columns: int) -> list[str]:
        """Their names, with "first:last" for a long run that is used without being named."""

        def in_a_range(j: int) -> bool:
            column = self.found[j]
            plain = column.kind not in ("binary", "nominal") and ":" not in column.name
            return plain and column.used and self.roles[j] == "feature"

        listed = []
        for ranged, run in groupby(range(n_columns), in_a_range):
            names = [self.names[j] for j in run if self.roles[j] == "feature"]
            long = ranged and len(names) >= _SHORTEST_RANGE
            listed += [f"{names[0]}:{names[-1]}"] if long else names
        return listed

    def _edits(self, what: str, allowed: Iterable[str]) -> dict[int, str]:
        """The kinds or roles that were overruled. Their entries are written anew, shortened."""
        entries, prefix = self.form.entries, f"{what}.{self.key}."
        edits: dict[int, str] = {}
        for key in [key for key in entries if key.startswith(prefix)]:
            span = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", key.removeprefix(prefix))
            if (choice := entries.pop(key)) in allowed and span:
                positions = range(len(self.names))[int(span[1]) : int(span[2] or span[1]) + 1]
                edits |= dict.fromkeys(positions, choice)
        if (choice := entries.pop(f"every_{what}", "")) in allowed:
            edits |= {j: choice for j in self.matching if self.found[j].kind in KINDS}
        edits = {j: x for j, x in sorted(edits.items()) if x != getattr(self.found[j], what)}
        entries |= {f"{prefix}{j}": edits[j] for j in self.listed if j in edits}
        others = enumerate(j for j in edits if j not in self.listed)
        for (_, choice), run in groupby(others, lambda x: (x[1] - x[0], edits[x[1]])):
            ends = [j for _, j in run]
            entries[f"{prefix}{ends[0]}-{ends[-1]}"] = choice
        return edits

    def _values(self, j: int) -> dict[str, str]:
        values = self._raw.glance(self.names[j]).values
        return {f"{self.key}.{j}.{checksum(value)}": value for value in values}

    def _value_options(self, codes: str | None) -> dict[str, str]:
        """The values that were marked as missing, after any `codes`, and those put in order."""
        entries, marked, scales = self.form.entries, [], []
        edited = re.findall(rf"(?m)^(?:gap|rank)\.{self.key}\.([0-9]{{1,9}})\.", "\n".join(entries))
        for j in sorted(j for j in {*map(int, edited)} if j < len(self.names)):
            values = self._values(j)
            gaps = [key for key in values if entries.get(f"gap.{key}")]
            marked += [f"{self.names[j]}={values[key]}" for key in gaps]
            ranks = {
                x: entries.get(f"rank.{key}", "") for key, x in values.items() if key not in gaps
            }
            if any(ranks.values()):
                scales.append(as_typed(_in_order(ranks)))
        missing = as_typed([*items("missing", codes or ""), *marked]) if marked else ""
        typed = {"missing": missing, "levels": ";".join(dict.fromkeys(scales))}
        return {name: text for name, text in typed.items() if text}


def _in_order(ranks: Mapping[str, str]) -> Sequence[str]:
    """Each answer at its rank; those that have none fill the other places."""
    placed = {answer: int(rank) for answer, rank in ranks.items() if rank.isdecimal()}
    order = [answer for answer in ranks if answer not in placed]
    for answer in sorted(placed, key=placed.__getitem__):
        order.insert(min(placed[answer] - 1, len(order)), answer)
    return order
