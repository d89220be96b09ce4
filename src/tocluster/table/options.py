"""The options of `read`, for Python, the command line and the page."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from tocluster._core import checks
from tocluster._core.errors import option
from tocluster._core.options import declare
from tocluster.files.cells import fold
from tocluster.files.options import FileOptions, Listed, items, missing_item, pairs
from tocluster.table.names import as_typed
from tocluster.table.schema import Role


@dataclass(frozen=True, kw_only=True)
class ColumnOptions:
    """What the columns are for. Names stay as typed until the file's own are known."""

    columns: Listed | None = declare(
        None,
        "Use these columns, with commas between them; first:last is a range. By default, the "
        "measurements, and the categories too if they are at least half of the columns.",
    )
    exclude: Listed | None = declare(
        None,
        "Do not cluster on these columns; they still describe the clusters.",
        label="Columns to leave out",
    )
    kinds: Listed | Mapping[str, str] | None = declare(
        None,
        "Overrule what a column is taken for, as in stage=ordinal,ward=nominal; the others are "
        "continuous, count and binary. A column named here is a feature.",
        label="Kinds of columns",
    )
    levels: Listed | None = declare(
        None,
        "Ordered answers, lowest first, to be scored 1, 2, 3 and so on: cold,mild,hot. A "
        "semicolon starts another scale. The common scales need no option.",
        label="Ordered answers",
    )
    subject: str | None = declare(
        None,
        'The column that says whose row it is, where people have several; "none" if the rows are '
        "independent though an identifier repeats.",
        label="Subject",
    )
    case_weight: str | None = declare(
        None, 'The column of sampling weights; "none" to use no weights.', label="Case weight"
    )
    frequency: str | None = declare(
        None, "The column that says how many cases each row stands for.", label="Frequency"
    )
    incomplete: str = declare(
        "keep",
        'Whether to "keep" (the default) or "drop" the rows that have a missing value.',
        label="Incomplete rows",
        choices={"": "Keep them", "drop": "Leave them out"},
    )
    labels: str | None = None
    """A column of known groups. Each command that takes it says what it is for."""
    aside: tuple[tuple[str, Role], ...] = ()
    """The outcomes and covariates of an analysis, by name."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions(FileOptions, ColumnOptions):
    """See `read`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.choice("incomplete", self.incomplete, ("keep", "drop"))
        for answers in self.scales:
            if len(answers) < 2 or len({*map(fold, answers)}) < len(answers):
                checks.refuse("levels", "two or more different answers, lowest first", self.levels)

    def adding(self, keyword: str, *more: str) -> str:
        """The option `exclude` or `missing`, spelled with what it already has and `more`."""
        given = getattr(self, keyword)
        if given is not None and keyword == "missing":
            given = [missing_item(value, column) for column, value in pairs(keyword, given)]
        own = [] if given is None else items(keyword, given)
        return option(keyword, as_typed(dict.fromkeys([*own, *more])))

    @cached_property
    def scales(self) -> list[list[str]]:
        """Each set of ordered answers that the user listed."""
        if self.levels is None:
            return []
        typed = self.levels.split(";") if isinstance(self.levels, str) else [self.levels]
        return [items("levels", scale) for scale in typed]
