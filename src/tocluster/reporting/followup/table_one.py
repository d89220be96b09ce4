"""A paper's Table 1, for the report, as a frame and as a file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tocluster._core import checks
from tocluster._core.errors import InputError
from tocluster.files import writing
from tocluster.followup.profiles import Profiles
from tocluster.followup.result import FollowedUp
from tocluster.followup.table_one import Section, TableOne
from tocluster.reporting.covariates import adjusted_for
from tocluster.reporting.document import Block, Heading, Paragraph, Table
from tocluster.reporting.followup.markers import marker_blocks
from tocluster.reporting.followup.parts import Parts
from tocluster.reporting.followup.result import outcomes_in_brief, outcomes_in_full
from tocluster.reporting.followup.typical import typical_cells
from tocluster.reporting.wording import count, listing, p_number, percent
from tocluster.reporting.workbook import INDENT, workbook

if TYPE_CHECKING:
    from pandas import DataFrame

_IN_A_REPORT, _IN_A_FILE, _ACROSS = 20, 100, 5
_ROUGH = "†"


def table_one_blocks(result: FollowedUp) -> list[Block]:
    """For a page or a terminal, where only so many clusters fit side by side."""
    if not result.names:
        return []
    title, table, notes = _table_one(result, _IN_A_REPORT)
    k, tables = int(result.labels.max()) + 1, []  # a last class may be no row's likeliest
    for start in range(0, k, _ACROSS):
        shown = [0, *[1] * (not start), *range(2 + start, 2 + min(start + _ACROSS, k))]
        shown += range(2 + k, len(table.header)) if start + _ACROSS >= k else ()
        header, *rows = ([row[j] for j in shown] for row in (table.header, *table.rows))
        tables.append(Table(header, rows))
    return [title, *tables, notes]


def table_one_frame(result: FollowedUp) -> "DataFrame":
    from pandas import DataFrame

    table = _table_one(result, _IN_A_FILE)[1]
    rows = [[row[0].replace(INDENT, "  "), *row[1:]] for row in table.rows]
    return DataFrame(rows, columns=list(table.header))


def table_one_bytes(result: FollowedUp, suffix: str) -> bytes:
    if checks.choice("suffix", writing.suffix_of(suffix), (".xlsx", ".csv")) == ".csv":
        return writing.csv_bytes(table_one_frame(result))
    sheets: dict[str, list[Block]] = {
        "Table 1": list(_table_one(result, _IN_A_FILE)),
        "Outcomes": outcomes_in_brief(result) + full if (full := outcomes_in_full(result)) else [],
        "Markers": marker_blocks(result),
    }
    return workbook({name: blocks for name, blocks in sheets.items() if blocks})


def _table_one(result: FollowedUp, most: int) -> tuple[Heading, Table, Paragraph]:
    if not result.names:
        raise InputError("There are no clusters, and so there is no Table 1 by cluster.")
    found, parts = TableOne.of(result.recorded, result.labels), Parts.of(result)
    explained = found.features.clusters.explained
    shown = np.sort(np.argsort(-explained, kind="stable")[:most]).tolist()
    sizes = [f"{n:,} ({percent(x)})" for n, x in zip(found.sizes, found.shares, strict=True)]
    header = ["", "All", *map(parts.title, range(len(sizes))), "Missing", "p"]
    rows = [["Rows", f"{sum(found.sizes):,}", *sizes]]
    if found.others:
        rows += [["Not clustered on"]]
        rows += _section(found, found.others, range(len(found.others.pvalues)))
    rows += [["Clustered on"], *_section(found, found.features, shown)]
    rows = [[*row, *[""] * (len(header) - len(row))] for row in rows]
    used = [j for j in range(len(header)) if any(row[j] for row in rows)]
    table = Table([header[j] for j in used], [[row[j] for j in used] for row in rows])
    notes = _notes(result, found, parts, len(explained), len(shown))
    return Heading(f"Table 1. The sample by {parts.noun}"), table, Paragraph(notes)


def _section(found: TableOne, section: Section, shown: Sequence[int]) -> list[list[str]]:
    rows, both = [], (section.overall, section.clusters)
    for j in shown:
        column = section.overall.columns[j]
        missing = sum(found.sizes) - int(section.overall.observed[0, j])
        ends = [f"{missing:,}" if missing else "", ""]
        if section.pvalues and (pvalue := section.pvalues[j]) is not None:
            ends[1] = p_number(pvalue) + _ROUGH * section.sparse[j]
        if not column.categorical or (column.kind == "ordinal" and not section.pvalues):
            rows.append([INDENT + column.name, *typical_cells(both, j, "[{}, {}]"), *ends])
        elif column.kind == "binary":
            name = f"{INDENT}{column.name}: {column.levels[-1]}"
            rows.append([name, *_counted(both, j, -1, found.weighted), *ends])
        else:
            rows.append([INDENT + column.name, *[""] * (1 + len(found.sizes)), *ends])
            for level, name in enumerate(column.levels):
                rows.append([2 * INDENT + name, *_counted(both, j, level, found.weighted)])
    return rows


def _counted(each: Sequence[Profiles], j: int, level: int, weighted: bool) -> list[str]:
    cells = []
    for one in each:
        shares = one.shares[one.columns[j].name][:, level]
        for share, size in zip(shares.tolist(), one.observed[:, j].tolist(), strict=True):
            if not size:
                cells.append("–")
            else:
                cells.append(
                    percent(share) if weighted else f"{share * size:,.0f} ({percent(share)})"
                )
    return cells


def _notes(result: FollowedUp, found: TableOne, parts: Parts, features: int, shown: int) -> str:
    medians = any(x.overall.quartiles for x in (found.features, found.others) if x)
    notes = [
        f"Figures are mean (SD){', median [quartiles]' * medians} or "
        f"{'%' if found.weighted else 'n (%)'}, of the rows with a value. Each row is counted in "
        f"its likeliest {parts.noun}."
    ]
    if found.weighted:
        notes.append("All figures but the numbers of rows use the case weights.")
    if found.n_unassigned:
        notes.append(f"Left out: {count(found.n_unassigned, 'row')} in no {parts.noun}.")
    if covariates := adjusted_for(result.data):
        notes.append(f"Features are as recorded, before the adjustment for {listing(covariates)}.")
    if shown < features:
        notes.append(f"Of the {features:,} features, these {shown} differ most.")
    if found.others:
        notes.append(
            "The p-values are from Welch's test for measurements and ordered answers, and the "
            "chi-square test for other categories."
        )
        notes += [f"{_ROUGH} marks a rough one, from small counts."] * any(found.others.sparse)
    notes.append(f"The {parts.nouns} were made to differ on the features, so those have no test.")
    return " ".join(notes)
