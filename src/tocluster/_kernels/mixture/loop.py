"""The loop itself, with the squared extrapolation of Varadhan and Roland (2008)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.jit import helper, kernel
from tocluster._kernels.lanes import LANES, zeros
from tocluster._kernels.mixture import continuous, discrete, gaps
from tocluster._kernels.mixture.elementary import (
    CONVERGED,
    EMPTY,
    HELD,
    MEANS,
    SHARE,
    SINGULAR,
    SIZE,
    TINY,
    exp,
    log,
)

_REACH = 4.0  # the factor by which the longest leap grows after a success, or shrinks
_KEPT = 0.1  # a leap leaves a share or a probability at least this part of its value


class Settings(NamedTuple):
    """The kind of mixture, in numbers."""

    shared: bool
    width: int
    proportional: bool
    fixed_shares: bool
    df: float
    smoothing: float


@ahead("f4 f3 f1 f2 f2", None, None, [Settings, "b i b b f f"], "i1 f1 f3 i f f3 f1 i1 f3")
@ahead(
    "f4 f3 f1 f2 f2",
    ["i3 i1 i"],
    ["u4 i1 i1 f1 i2 i"],
    [Settings, "b i b b f f"],
    "i1 f1 f3 i f f3 f1 i1 f3",
    rare=True,
)
@kernel
def improve(
    numbers: FloatArray,
    weights: FloatArray,
    totals: FloatArray,
    rounding: FloatArray,
    spheres: FloatArray,
    missing: tuple[IntArray, IntArray, int] | None,
    crossed: tuple[NDArray[np.uint32], IntArray, IntArray, FloatArray, IntArray, int] | None,
    settings: Settings,
    owners: IntArray,
    shrinkages: FloatArray,
    given: FloatArray,
    steps: int,
    tolerance: float,
    models: FloatArray,
    likelihoods: FloatArray,
    flags: IntArray,
    report: FloatArray,
) -> None:
    """Take up to `steps` steps from each of `models`, until a row gains under `tolerance`.

    The first five arrays count data sets, and `owners` says which of those each model is of. A
    set's total weight is infinite where a fitted model is applied, which lifts the guard.

    Memberships that are `given`, (models, k, rows), set the models first; with -1 steps, that is
    all. `report`, (models, rows, 2k + 1), receives the memberships, squared distances and log
    densities. Either may have no rows. Log densities lack the constant of their row, and their
    sums are added to `likelihoods`.

    For complete continuous data `missing` and `crossed` are None, which halves the time to compile.
    """
    (_, tiles, p, n), (_, k, length) = numbers.shape, models.shape
    shared, width, proportional, fixed_shares, df, smoothing = settings
    shapes, places = 1 if shared else k, length
    if crossed is not None:
        cells, bounds, spans, values, links, count = crossed
        places = max(length, len(values))
        fours = (k + 3) // 4, count + places + n, np.int64(4)
        table, tallies = zeros(fours), zeros(fours)
    if missing is not None:
        first, which, most = missing
        yes, no = k > 0, k < 0  # literals would each compile `gaps.mend`
        precisions = zeros((shapes, p, width if len(which) else 0))
        leanings, m = zeros((k, p)), min(most, width)
        room = (
            zeros((6, m, LANES)), zeros((m, m, LANES)), zeros((m, m, LANES)),
            zeros((width if m else 0, n)),
        )  # fmt: skip
    ready, sums, masses = zeros((k, places)), zeros((k, places)), zeros(k)
    joint, squares, pulls = zeros((k, n)), zeros((k, n)), zeros((k, n))
    square, spare, seen = zeros((p, width)), zeros((5, max(n, p))), zeros(n)
    trail = zeros((3, k, length))

    for start in range(len(models)):
        model, phase, reach, before, likelihood, state = models[start], 0, 1.0, -np.inf, 0.0, 0
        own, held = owners[start], min(given.shape[2], 1)
        hidden, total = rounding[own], totals[own]
        if missing is not None:
            gapped = len(which) > 0 and first[own, tiles - 1, n // LANES] > first[own, 0, 0]
            if gapped:  # missing cells start at the overall mean, and need steps to reach their own
                held *= 3
        for step in range(-held, steps + 1):
            likelihood, state, whole = 0.0, 0, 0.0
            for j in range(k):
                whole += model[j, SHARE]
            for j in range(k):
                ready[j, SHARE], masses[j] = math.log(model[j, SHARE] / whole), TINY
                state |= 0 if model[j, SHARE] * total > 0.5 else EMPTY
                for place in range(places):
                    sums[j, place] = 0.0
            state |= continuous.prepare(model, shapes, width, total, hidden, ready, square, spare)
            if missing is not None and gapped:
                gaps.prepare(ready, width, precisions, leanings)
            if crossed is not None and count:
                discrete.prepare(model, bounds, spans, values, links, count, table, tallies)

            for t in range(tiles):
                tile, offset = numbers[own, t], t * n
                for i in range(n):
                    seen[i] = p
                for j in range(k):
                    for i in range(n):
                        joint[j, i], pulls[j, i], squares[j, i] = ready[j, SHARE], 1.0, 0.0
                if missing is not None and gapped:
                    gaps.count(first[own, t], which, p, seen)
                if step < 0:
                    for j in range(k):
                        for i in range(n):
                            inside = offset + i < given.shape[2]
                            joint[j, i] = given[start, j, offset + i] if inside else 0.0
                            squares[j, i] = seen[i]
                else:
                    continuous.distances(tile, ready, shapes, width, spare[0], squares)
                    if missing is not None and gapped:
                        gaps.mend(
                            no, tile, first[own, t], which, ready, hidden, precisions,
                            leanings, room, squares, joint, pulls, sums,
                        )  # fmt: skip
                    continuous.add_densities(ready, df, seen, squares, pulls, joint)
                    if crossed is not None and count:
                        discrete.add_densities(cells[own, t], table, joint)
                    likelihood += _normalise(weights[own, t], joint, spare)
                for i in range(min(n, report.shape[1] - offset)):
                    report[start, offset + i, 2 * k] = spare[0, i]
                    for j in range(k):
                        report[start, offset + i, j] = joint[j, i]
                        report[start, offset + i, k + j] = squares[j, i]
                if step == steps >= 0:
                    continue
                for j in range(k):
                    members = mass = spread = 0.0
                    for i in range(n):
                        member = joint[j, i] * weights[own, t, i]
                        pull = pulls[j, i] * member
                        joint[j, i], pulls[j, i] = member, pull
                        members, mass = members + member, mass + pull
                        spread += pull * squares[j, i] + member * (p - seen[i])
                    sums[j, SHARE] += members + TINY
                    sums[j, SIZE] += spread
                    masses[j] += mass
                continuous.gather(tile, ready, shapes, width, pulls, spare, sums)
                if missing is not None and gapped:
                    gaps.mend(
                        yes, tile, first[own, t], which, ready, hidden, precisions,
                        leanings, room, squares, joint, pulls, sums,
                    )  # fmt: skip
                if crossed is not None and count:
                    discrete.gather(cells[own, t], joint, tallies)

            if phase == 1:
                state |= CONVERGED if abs(likelihood - before) < tolerance * total else 0
                before = likelihood
            elif step == 0:
                before = likelihood
            if step == steps >= 0 or state & CONVERGED:
                break
            undo = phase == 2 and not likelihood >= before
            # Where a leap has taken a variance past its floor, `gaps` computes rounding error.
            if missing is not None and gapped and state & (HELD | SINGULAR):
                undo = phase == 2
            for j in range(k):
                for place in range(length):
                    if undo:
                        model[j, place] = trail[2, j, place]
                    trail[phase, j, place] = model[j, place]
            if undo:
                phase, reach = 0, max(reach / (_REACH * _REACH), 1.0)
                continue
            for j in range(k if step < 0 or not fixed_shares else 0):
                model[j, SHARE] = sums[j, SHARE] / total
            shrinkage, sphere = shrinkages[start], spheres[own]
            continuous.maximise(
                sums, masses, shapes, width, proportional, shrinkage, hidden, sphere, model
            )
            if crossed is not None and count:
                discrete.maximise(
                    tallies, bounds, spans, values, links, count, smoothing, sums, model
                )
            phase = (phase + 1) % 3 if step >= 0 else 0
            if phase == 2:
                leap = _leap(
                    trail, model, MEANS + p + p * width, reach if step + 3 < steps else 1.0
                )
                phase, reach = 2 if leap > 1 else 0, reach * _REACH if leap == reach else reach
        likelihoods[start], flags[start] = likelihoods[start] + likelihood, state


@helper
def _normalise(weights: FloatArray, joint: FloatArray, spare: FloatArray) -> float:
    """Turn log densities into memberships, leave each row's in `spare[0]`, and return their sum."""
    k, n = joint.shape
    for i in range(n):
        spare[0, i], spare[1, i] = -np.inf, 0.0
    for j in range(k):
        for i in range(n):
            spare[0, i] = joint[j, i] if joint[j, i] > spare[0, i] else spare[0, i]
    for j in range(k):
        for i in range(n):
            joint[j, i] = density = exp(joint[j, i] - spare[0, i])
            spare[1, i] += density
    likelihood = 0.0
    for i in range(n):
        level = spare[0, i] + log(spare[1, i])
        spare[0, i], spare[1, i] = level, 1 / spare[1, i]
        likelihood += weights[i] * level
    for j in range(k):
        for i in range(n):
            joint[j, i] *= spare[1, i]
    return likelihood


@helper
def _leap(trail: FloatArray, model: FloatArray, discrete_at: int, reach: float) -> float:
    """Carry `model` on along its last two steps, and return how far; 1 leaves it as it is."""
    k, length = model.shape
    speed = bend = TINY
    for j in range(k):
        for place in range(length):
            first = trail[1, j, place] - trail[0, j, place]
            change = model[j, place] - trail[1, j, place] - first
            speed, bend = speed + first * first, bend + change * change
    leap = min(max(math.sqrt(speed / bend), 1.0), reach)
    for j in range(k if leap > 1 else 0):
        for place in range(length):
            trail[2, j, place] = now = model[j, place]
            first = trail[1, j, place] - trail[0, j, place]
            change = now - trail[1, j, place] - first
            value = trail[0, j, place] + 2 * leap * first + leap * leap * change
            signed = MEANS <= place < discrete_at
            model[j, place] = value if signed else max(value, _KEPT * now)
    return leap
