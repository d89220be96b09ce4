"""What the clusters are: their profiles on the features, and on the columns that describe them."""

import math

import numpy as np

from tocluster.analysis.result import Analysis
from tocluster.followup.profiles import Profiles
from tocluster.reporting.analysis.tables import noun, nouns, outliers_text
from tocluster.reporting.document import Block, Caution, Heading, Paragraph, Table
from tocluster.reporting.followup.typical import typical_cells
from tocluster.reporting.wording import listing, percent

MOST_FEATURES = 20
_CLUSTERS_ACROSS, _MOST_CATEGORIES = 5, 8


def most_telling(profiles: Profiles | None) -> list[int]:
    """The columns that differ most between the clusters, most first."""
    assert profiles is not None
    return list(np.argsort(-profiles.explained, kind="stable")[:MOST_FEATURES])


def profile_blocks(result: Analysis) -> list[Block]:
    assert result.profiles is not None
    parts = nouns(result)
    many = len(result.profiles.columns) > MOST_FEATURES
    text = (
        f"{f'These {MOST_FEATURES} features differ most. ' if many else ''}“Between” is the share "
        f"of a feature's variance that lies between the {parts}. There are no p-values, on "
        "purpose: clusters are made to differ on the features that were clustered, so a test finds "
        "a difference even in pure noise. Test them on variables that took no part in the "
        "clustering."
    )
    blocks = [Heading(f"What the {parts} are"), *_tables(result, result.profiles)]
    blocks.append(Paragraph(text + outliers_text(result)))
    return blocks


def typical_value(profiles: Profiles, j: int, label: int, name: str, *, high: bool) -> str:
    """One cluster on one column, as in: high crp (median 12.5), or smoker: yes (80%)."""
    column = profiles.columns[j]
    if column.kind in _IN_PERCENT:
        shares = np.nan_to_num(profiles.shares[column.name])
        level = int(np.argmax(shares[label] - np.delete(shares, label, axis=0).mean(axis=0)))
        return f"{name}: {column.levels[level]} ({percent(shares[label, level])})"
    value = _rows(profiles, j)[0][1][label].split(" ")[0]
    median = "median " * (column.name in profiles.quartiles)
    return f"{'high' if high else 'low'} {name} ({median}{value})"


def uneven_gaps(result: Analysis) -> list[Block]:
    if (gaps := result.uneven_gaps) is None:
        return []
    shares, where = gaps.shares, f" in {listing(gaps.features)}" if gaps.features else ""
    most, least = int(np.argmax(shares)), int(np.argmin(shares))
    return [
        Caution(
            f"Missing values differ between the {nouns(result)}: {percent(shares[most])} "
            f"of the cells{where} are missing in {noun(result).lower()} {result.names[most]}, and "
            f"{percent(shares[least])} in {noun(result).lower()} {result.names[least]}. That did "
            "not make the clusters, but if values are missing because they are high or low, those "
            "profiles are biased."
        )
    ]


def _tables(result: Analysis, profiles: Profiles) -> list[Block]:
    rows: list[tuple[str, list[str], str]] = []
    for j in most_telling(profiles):
        between = percent(profiles.explained[j])
        for name, cells in _rows(profiles, j):
            rows.append((name, cells, between))
            between = ""
    plain = not profiles.quartiles and all(x.kind not in _IN_PERCENT for x in profiles.columns)
    prefix, tables = "" if result.given else f"{noun(result)} ", []
    for start in range(0, result.k, _CLUSTERS_ACROSS):
        some = slice(start, start + _CLUSTERS_ACROSS)
        names = [prefix + name for name in result.names[some]]
        header = ["Mean (SD)" if plain else "Mean (SD), or as said", *names, "Between"]
        tables.append(Table(header, [[name, *cells[some], end] for name, cells, end in rows]))
    return [*tables]


_IN_PERCENT = ("binary", "nominal")


def _rows(profiles: Profiles, j: int) -> list[tuple[str, list[str]]]:
    """A column's rows of the table: what each is called, and its cell for each cluster."""
    column = profiles.columns[j]
    if column.kind in _IN_PERCENT:
        shares = profiles.shares[column.name].T
        commonest = np.argsort(-np.nansum(shares, axis=1), kind="stable")[:_MOST_CATEGORIES]
        levels = [len(shares) - 1] if column.kind == "binary" else sorted(commonest)
        return [
            (
                f"{column.name}: {column.levels[level]}",
                [percent(share) if math.isfinite(share) else "–" for share in shares[level]],
            )
            for level in levels
        ]
    what = ", median (quartiles)" * (column.name in profiles.quartiles)
    return [(column.name + what, typical_cells([profiles], j))]
