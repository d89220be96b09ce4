"""From rows as they were recorded to their memberships: the fitted steps, one after another."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.stacks import in_stacks
from tocluster.models.assigner import Assigner
from tocluster.models.cluster_mixture import ClusterMixture
from tocluster.models.mixture import reports
from tocluster.preparation.encoding import Encoding
from tocluster.preparation.filling import Filler
from tocluster.preparation.skew import Logarithm, transformed
from tocluster.simulation.replicates import side_by_side

_CELLS_AT_ONCE = 500_000
_FIRST_DRAWS, _DRAWS = 2, 24
_SETTLED = 0.99  # a mean membership after the first draws that more of them would hardly change


@dataclass(frozen=True, eq=False)
class Placing:
    logarithms: tuple[Logarithm, ...]
    encoding: Encoding
    assigner: Assigner
    filler: Filler | None = None
    """For an assigner that needs complete rows."""
    first_is_none: bool = False
    """Whether the assigner's first column stands for the rows that are in no cluster."""

    def place(self, values: FloatArray) -> tuple[IntArray, FloatArray]:
        """Each row's cluster, or -1; and its memberships, (rows, clusters)."""
        step = max(_CELLS_AT_ONCE // values.shape[1], len(values) // 20, 1)
        blocks, parts = [values[at : at + step] for at in range(0, len(values), step)], []
        with progress.task("Assigning rows", len(values)) as advance:
            for part in side_by_side(self.memberships, blocks):
                parts.append(part)
                advance(len(part))
        shares = np.concatenate(parts)
        return shares.argmax(axis=1) - self.first_is_none, shares[:, int(self.first_is_none) :]

    def memberships(self, values: FloatArray) -> FloatArray:
        """With a filler, those of an incomplete row are a mean over draws of what it lacks."""
        cells = transformed(values, self.logarithms)
        if self.filler is None or not (incomplete := np.isnan(cells).any(axis=1)).any():
            return self.assigner.memberships(self.encoding.apply(cells))
        shares = self._over_draws(self.filler, cells, range(_FIRST_DRAWS))
        rows = np.flatnonzero(incomplete)
        if len(rows := rows[shares[rows].max(axis=1) < _SETTLED * _FIRST_DRAWS]):
            shares[rows] += self._over_draws(self.filler, cells[rows], range(_FIRST_DRAWS, _DRAWS))
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def _over_draws(self, filler: Filler, cells: FloatArray, draws: range) -> FloatArray:
        """Summed. All rows share the draws, so that a row's answer does not depend on the others.

        They come in opposite pairs, the first from the far ends of the components' shares.
        """
        normals = np.random.default_rng(0).standard_normal((_DRAWS // 2, filler.width))
        pair, odd = np.divmod(draws, 2)
        uniforms = 0.5 - (1 - 2 * odd) * (0.5 - (pair + 0.5) / _DRAWS)
        normals = (1 - 2 * odd)[:, None] * normals[pair]
        sums = []
        for part in np.array_split(
            cells, min(cells.size * len(draws) // _CELLS_AT_ONCE + 1, len(cells))
        ):
            n = len(part)
            copies = part.repeat(len(draws), axis=0)
            filled = filler.complete(copies, np.tile(uniforms, n), np.tile(normals, (n, 1)))
            each = self.assigner.memberships(self.encoding.apply(filled))
            sums.append(each.reshape(n, len(draws), -1).sum(axis=1))
        return np.concatenate(sums)


def labels_of(placings: Sequence[Placing], stack: FloatArray) -> list[IntArray]:
    """Where each set's own placing puts its rows. Small mixtures that are alike work at once."""
    models = {
        s: one.assigner
        for s, one in enumerate(placings)
        if isinstance(one.assigner, ClusterMixture) and one.filler is None
    }

    def kind(s: int) -> Hashable:
        if s not in models or (mixture := models[s].mixture).categories:
            return s
        return mixture.form, mixture.k, mixture.kinds

    def placed(sets: list[int]) -> list[IntArray]:
        if len(sets) == 1:
            return [placings[sets[0]].place(stack[sets[0]])[0]]
        cells = ((s, transformed(stack[s], placings[s].logarithms)) for s in sets)
        seen = np.array([models[s].seen(placings[s].encoding.apply(own)) for s, own in cells])
        k = models[sets[0]].mixture.k
        shares = reports([models[s].mixture for s in sets], seen, slice(k))
        summing = indicator(np.array([models[s].cluster_of for s in sets]), k)
        return list((shares @ summing.mT).argmax(axis=2))

    return in_stacks(placed, range(len(placings)), kind)
