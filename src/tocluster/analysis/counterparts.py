"""Each of a model's clusters, beside the clusters that another cohort has by its own evidence."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray, indicator
from tocluster.analysis.boundaries import Boundaries, hosts
from tocluster.analysis.cohort import Space
from tocluster.pipeline.model import Model

SAME_ROWS = 0.6
"""The Jaccard similarity below which Hennig (2007) takes a cluster not to be found again."""
SAME_PROFILE = 1 / 3
"""Of the distance to the nearest other cluster."""
_PRESENT = 0.25  # of its fitted share, from which a cluster's rows are there, parted or not
_BEYOND_CHANCE = 3.0  # SDs of a squared shift
_SPREAD_ROWS = 500
_WILD = 3.0  # times the span of a cluster's middle 80%, beyond that span


@dataclass(frozen=True, kw_only=True, eq=False)
class Match:
    name: str
    fitted_share: float
    share: float
    """Of the cohort's rows, as the model assigns them."""
    counterparts: tuple[int, ...]
    """The cohort's own clusters that have more rows in this cluster than in any other."""
    parted_from: tuple[str, ...] = ()
    """The clusters with which it shares a counterpart, and from which a valley parts it."""
    overlap: float | None = None
    """The Jaccard similarity of its rows and theirs."""
    shift: float | None = None
    """How far their centre lies from its own, beyond the whole cohort's offset and beyond chance,
    as a share of the distance to the nearest other cluster."""
    fitted_profile: FloatArray
    profile: FloatArray | None = None
    """Its mean on each feature when it was fitted, and its counterparts', in the fitted SDs."""

    @property
    def fault(self) -> str | None:
        if self.overlap is None or self.shift is None:
            return "missing" if self.share < _PRESENT * self.fitted_share else "merged"
        if self.overlap < SAME_ROWS:
            return "other rows"
        return "other profile" if self.shift > SAME_PROFILE else None


def matched(
    model: Model,
    space: Space,
    values: FloatArray,
    labels: IntArray,
    own: IntArray,
    tested: Boundaries,
) -> tuple[tuple[Match, ...], tuple[int, ...], FloatArray]:
    """The matches, the cohort's clusters that are new, and its offset on each feature.

    `labels` are the model's, and `own` are the cohort's. A cluster may have several counterparts,
    since a larger cohort can show finer groups within it. Where the boundary between two clusters
    was `tested`, that test decides whether they are apart.
    """
    assert model.outline is not None
    theirs, p = indicator(own, int(own.max()) + 1), len(model.features)
    far = 2 * (theirs @ model.outline.unlike(values)) > theirs.sum(axis=1)
    new = far & ~far.all()  # if all are, it is the whole cohort that lies apart
    home = np.where(new, -1, (theirs @ indicator(labels, model.k).T).argmax(axis=1))
    merged, compared = np.r_[home, -1][own], ~np.r_[new, False][own]
    host = hosts(labels, model.k, np.where(compared, own, -1))
    merged, sharing = _settled(merged, labels, own, host, tested)
    members = indicator(merged, model.k)
    numbers = _tamed(space.apply(values), members > 0)
    seen, sizes = members @ ~np.isnan(numbers), members.sum(axis=1)
    steps = (members @ np.nan_to_num(numbers) - seen * space.centres) / np.maximum(seen, 1)
    offset = sizes @ steps / max(sizes.sum(), 1)
    found = []
    for c, name in enumerate(model.names):
        here, there = (labels == c) & compared, merged == c
        evidence: dict[str, object] = {}
        counterparts = {*np.flatnonzero(home == c).tolist(), *[int(host[c])] * bool(sharing[c])}
        if there.any():
            noise = space.noise[c] + 1 / sizes[c]
            evidence = {
                "overlap": float((here & there).sum() / (here | there).sum()),
                "shift": _shift(space.centres, c, steps[c] - offset, numbers[there], noise),
                "profile": np.where(seen[c], space.centres[c] + steps[c], np.nan)[:p],
            }
        found.append(
            Match(
                name=name,
                fitted_share=model.shares[c],
                share=float(np.mean(labels == c)),
                counterparts=tuple(sorted(counterparts)) if there.any() else (),
                parted_from=tuple(model.names[other] for other in sharing[c]),
                fitted_profile=space.centres[c, :p],
                **evidence,  # type: ignore[arg-type]
            )
        )
    return tuple(found), tuple(np.flatnonzero(new).tolist()), offset[:p]


def _settled(
    merged: IntArray, labels: IntArray, own: IntArray, host: IntArray, tested: Boundaries
) -> tuple[IntArray, list[list[int]]]:
    """Each row's cluster, with slices joined and groups parted; and whom each was parted from."""
    merged, sizes = merged.copy(), indicator(labels, len(host)).sum(axis=1)
    sharing: list[list[int]] = [[] for _ in host]
    joined = [sorted(pair, key=sizes.__getitem__) for pair, x in tested.items() if x is None]
    slices = {smaller for smaller, _ in joined}
    for (a, b), astray in tested.items():
        if astray is not None and host[a] == host[b] >= 0 and slices.isdisjoint((a, b)):
            rows = np.isin(labels, (a, b)) & (own == host[a])
            merged[rows] = labels[rows]
            astray = astray[rows[astray]]
            merged[astray] = a + b - labels[astray]
            sharing[a].append(b)
            sharing[b].append(a)
    for smaller, larger in sorted(joined, key=lambda pair: sizes[pair[0]]):
        merged[merged == smaller] = larger
    return merged, sharing


def _tamed(numbers: FloatArray, members: BoolArray) -> FloatArray:
    """With wild values drawn in, so that a few typing errors move no profile."""
    for rows in members[members.any(axis=1)]:
        own = numbers[rows]
        seen = ~np.isnan(own).all(axis=0)
        low, high = np.nanquantile(np.where(seen, own, 0), [0.1, 0.9], axis=0)
        reach = np.where(high > low, _WILD * (high - low), np.inf)
        numbers[rows] = own.clip(low - reach, high + reach)
    return numbers


def _shift(centres: FloatArray, c: int, step: FloatArray, rows: FloatArray, noise: float) -> float:
    rows = rows[:: len(rows) // _SPREAD_ROWS + 1]
    means = np.nansum(rows, axis=0) / np.maximum((~np.isnan(rows)).sum(axis=0), 1)
    variances = np.linalg.svdvals(np.nan_to_num(rows - means)) ** 2 / max(len(rows) - 1, 1)
    chance = noise * (variances.sum() + _BEYOND_CHANCE * np.sqrt(2 * variances @ variances))
    nearest = np.delete(np.linalg.norm(centres - centres[c], axis=1), c).min()
    # Rings share their centre, so a cluster's own width is the least yardstick.
    yardstick = max(nearest, 2 * np.sqrt(variances[0]), 1e-12)
    return float(np.sqrt(max(step @ step - chance, 0)) / yardstick)
