"""From a table to its overlapping classes, if it has any."""

from collections.abc import Iterator, Sequence

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.lockstep import Search, in_lockstep
from tocluster._core.scaling import standardize
from tocluster._core.stacks import in_stacks, stacked
from tocluster.clusterability.continuum import comparing
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.assigning import Found, Overlap, assigned
from tocluster.clusterability.continuum.latent_classes import ANSWERED, latent_classes
from tocluster.clusterability.continuum.screen import just_two, promising
from tocluster.clusterability.continuum.table import Table
from tocluster.clusterability.valley.recording import Recording
from tocluster.models.mixture import Form, Rows, search
from tocluster.table.schema import Column


def find_classes(
    cells: FloatArray,
    features: Sequence[Column],
    rng: np.random.Generator,
    *,
    recording: Recording | None = None,
    separated: bool = False,
    k: int | None = None,
    min_group: int | None = None,
) -> Overlap | None:
    """The classes, if they describe the cells far better than one group does.

    Parameters
    ----------
    recording
        Of the cells as the valley test takes them; it is needed where some are missing.
    separated
        A valley has shown groups. The answer is then the classes that assign the rows, or None
        where most features are measurements, the valley's two sides are all there is, or the
        answers correlate within the groups.
    k
        Fit so many classes, and compare nothing.
    min_group
        The fewest rows in a class.
    """
    table = Table(cells, features, lambda: rng, recording, separated)
    if k is None:
        return classes_of([table], min_group)[0]
    if len(cells) < 2 * k or not table.comparable(2 * k):
        return None
    return in_lockstep([assigned(table, list(_fixed(table, k)))])[0]


def classes_of(tables: Sequence[Table], min_group: int | None) -> list[Overlap | None]:
    """`find_classes` of each table."""
    worth = in_stacks(_screened, tables, lambda table: table.sort)
    asked = [
        table
        for table, passed in zip(tables, worth, strict=True)
        if passed and table.comparable(tuned.FEWEST_ROWS)
    ]
    found = in_lockstep(map(_compared, asked))
    overlaps = dict(zip(asked, in_lockstep(map(assigned, asked, found)), strict=True))
    return [_if_large(overlaps.get(table), min_group or 1) for table in tables]


def _screened(tables: list[Table]) -> list[bool]:
    """Whether each of these tables, which are alike, is worth the comparison."""
    first = tables[0]
    categorical = np.mean([feature.categorical for feature in first.features])
    kinds = {feature.kind for feature in first.features}
    if len(first.cells) < tuned.FEWEST_ROWS or (first.separated and categorical <= 0.5):
        return [False] * len(tables)
    if "nominal" in kinds:
        return [True] * len(tables)
    stack = stacked([table.numbers for table in tables])
    items = kinds != {"continuous"}
    return list(~just_two(stack) if first.separated else promising(stack, items=items))


def _compared(table: Table) -> Search[list[Found]]:
    """Leads over different rivals do not compare, so only the finer classes are kept."""
    found, separated = [], table.separated
    if (answered := table.answers()) is not None:
        classes = yield from latent_classes(answered[1], table.rng, separated=separated)
        if classes is not None:
            evidence = None if separated else classes.evidence
            found.append(Found(answered[0], classes.memberships, evidence, classes.class_of))
    if not separated and (measured := table.measurements()) is not None:
        profiles = yield from comparing.among_measurements(measured[1], table.rng)
        if profiles is not None:
            found.append(Found(measured[0], profiles.memberships, profiles.evidence))
    return sorted(found, key=lambda one: -one.k)[:1]


def _fixed(table: Table, k: int) -> Iterator[Found]:
    """`k` classes in each place where `_compared` looks."""

    def memberships(rows: Rows, form: Form) -> FloatArray:
        return search(rows, form, k, table.rng, tuned.STARTS, tolerance=tuned.TOLERANCE).memberships

    if (answered := table.answers()) is not None:
        rows, answers = answered
        patterns = Rows(answers.stack(answers.codes[None], answers.weights[None]))
        yield Found(rows, memberships(patterns, ANSWERED)[answers.pattern_of])
    if (measured := table.measurements()) is not None:
        rows, scaled = measured[0], standardize(measured[1])
        yield Found(rows, memberships(Rows.of(scaled), Form("tied-diagonal")))
        axes = Rows.of(comparing.on_axes(scaled))
        for covariance in ("tied", "full"):
            yield Found(rows, memberships(axes, Form(covariance)))


def _if_large(overlap: Overlap | None, least: int) -> Overlap | None:
    small = overlap and np.bincount(overlap.labels, minlength=overlap.k).min() < least
    return None if small else overlap
