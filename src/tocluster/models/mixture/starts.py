"""The search for the maximum of the likelihood, over many starts.

Short runs from every start, then the best to convergence (Biernacki, Celeux and Govaert 2003).
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.seeds import sample_rows
from tocluster._core.stacks import some
from tocluster._kernels.mixture.elementary import EMPTY, HELD, SINGULAR
from tocluster.models.kmeans import kmeans_labels
from tocluster.models.mixture.fitting import STEPS, TOLERANCE, Fit, Fits
from tocluster.models.mixture.form import Form
from tocluster.models.mixture.rows import Rows
from tocluster.models.mixture.stack import Stack

START_ROWS = 5_000
"""Past this many rows, starts compete on a random sample; the best then runs on all rows."""
_TRIAL_STEPS, _TRIAL_PART = 20, 0.03  # a short run: so many steps, or this part of a full one
_FINISHED = 0.2  # of the starts run to convergence, as in the advice for Mplus (STARTS = 100 20)
_SAME = 0.01  # log-likelihoods this close are one maximum
_SOFTENING = (
    0.1  # of a start's rows, spread over all categories: EM never leaves a probability of 0
)
_SPHERED = (2, 4, 1, 3, 6)  # how many principal axes a start sees at one scale
_AT_A_TIME = 100  # starts, which bounds the memory that their memberships take
_FAULTS = EMPTY | SINGULAR | HELD

Rngs = Sequence[np.random.Generator]


def search(
    rows: Rows,
    form: Form,
    k: int,
    rng: np.random.Generator,
    starts: int = 20,
    partitions: IntArray | None = None,
    steps: int = STEPS,
    tolerance: float = TOLERANCE,
    fewer: Fit | None = None,
) -> Fit:
    """The best fit from `starts` starts, and from `partitions` of the rows, (any, rows).

    Some of the starts split a component of `fewer`, the fit with k - 1. A fit in which a component
    has collapsed wins only if all have.
    """
    sets, settings = np.array([rows.place]), (steps, tolerance)
    if k == 1:
        return searches(rows.stack, sets, form, k, [rng], starts, *settings)[0]
    sample, few = _sampled(rows, rng)
    given = [] if partitions is None else [indicator(partitions[None, :, sample], k)]
    divided = None if fewer is None else fewer.memberships[sample].T[None]
    sets = np.array([few.place])
    fits = _finished(few.stack, sets, form, k, [rng], starts, *settings, divided, *given)
    found = fits.best(1, _FAULTS)[0]
    behind = np.abs(fits.likelihoods - found.log_likelihood)
    if few is not rows:
        found = found.continued(steps, tolerance, rows)
    reached = np.count_nonzero(behind < max(_SAME, 10 * tolerance * few.total))
    return replace(found, reached=int(reached), finished=len(fits))


def searches(
    stack: Stack,
    sets: IntArray,
    form: Form,
    k: int,
    rngs: Rngs,
    starts: int = 20,
    steps: int = STEPS,
    tolerance: float = TOLERANCE,
    fewer: Fits | None = None,
    partitions: IntArray | None = None,
) -> Fits:
    """What `search` finds for each of some rising `sets` of equal weight, with its own generator.

    Any `partitions` are (sets, any, rows).
    """
    if k == 1:
        return Fits.of(stack, form, np.ones((len(sets), 1, stack.rows)), sets, steps, tolerance)
    if stack.rows > START_ROWS:  # each set samples its own rows
        found = []
        for at, (place, rng) in enumerate(zip(sets.tolist(), rngs, strict=True)):
            own, less = None if partitions is None else partitions[at], fewer[at] if fewer else None
            found.append(
                search(Rows(stack, place), form, k, rng, starts, own, steps, tolerance, less)
            )
        return Fits.gathered(found)
    divided = None if fewer is None else fewer.report[..., : k - 1].mT
    given = [] if partitions is None else [indicator(partitions, k)]
    fits = _finished(stack, sets, form, k, rngs, starts, steps, tolerance, divided, *given)
    return fits.best(1, _FAULTS)


def _finished(
    stack: Stack,
    sets: IntArray,
    form: Form,
    k: int,
    rngs: Rngs,
    starts: int,
    steps: int,
    tolerance: float,
    fewer: FloatArray | None,
    *given: FloatArray,
) -> Fits:
    """Each set's most promising starts, at convergence. Some are `given`, (sets, any, k, rows)."""
    softened = replace(form, smoothing=form.smoothing + _SOFTENING * stack.totals[sets[0]] / k)

    def started(memberships: FloatArray) -> FloatArray:
        owners, flat = sets.repeat(memberships.shape[1]), memberships.reshape(-1, k, stack.rows)
        models = Fits.of(stack, softened, flat, owners, -1).models
        return models.reshape(len(sets), -1, *models.shape[1:])

    batches = [started(memberships) for memberships in given]
    if fewer is not None and starts > 1:
        batches.append(started(_splits(fewer, stack, sets, -(-starts // 4), rngs)))
        starts -= batches[-1].shape[1]
    for done in range(0, starts, _AT_A_TIME):
        count = min(starts - done, _AT_A_TIME)
        batches.append(started(_fresh(some(stack.scores, sets), k, count, rngs)))
    models = np.concatenate(batches, axis=1)
    owners, finished = sets.repeat(models.shape[1]), max(round(_FINISHED * models.shape[1]), 2)
    shrinkages = np.full(len(owners), float(form.shrinkage))
    fits = Fits(stack, form, models.reshape(-1, *models.shape[2:]), owners, shrinkages)
    trial = max(_TRIAL_STEPS, round(_TRIAL_PART * steps))
    if finished >= models.shape[1] or trial >= steps:
        return fits.run(steps, tolerance)
    fits = fits.run(trial, tolerance).best(finished, _FAULTS)
    fits.carry_on(np.flatnonzero(~fits.converged), steps, tolerance)
    return fits


def _sampled(rows: Rows, rng: np.random.Generator) -> tuple[IntArray, Rows]:
    if len(rows) <= START_ROWS:
        return np.arange(len(rows)), rows
    if np.ptp(rows.weights) == 0:
        sample = sample_rows(len(rows), START_ROWS, rng)
        return sample, rows.like(rows.values[sample])
    draws = rng.multinomial(START_ROWS, rows.weights / rows.total)
    sample = np.flatnonzero(draws)
    return sample, rows.like(rows.values[sample], draws[sample].astype(np.float64))


def _fresh(scores: FloatArray, k: int, starts: int, rngs: Rngs) -> FloatArray:
    """Memberships (sets, starts, k, rows) of four kinds in turn; each finds maxima of its own.

    They are k-means; k-means on a few principal axes at one scale, which finds groups that lie
    along a strong correlation; the rows nearest to random rows; and chance.
    """
    sets, n, width = scores.shape
    memberships = np.empty((sets, starts, k, n))
    plain, sphered, seeded, blind = (memberships[:, kind::4] for kind in range(4))
    if blind.size:
        blind[:] = [rng.standard_exponential(blind.shape[1:]) for rng in rngs]
        blind /= blind.sum(axis=2, keepdims=True)
    if seeded.size:
        rows = np.array([rng.integers(n, size=seeded.shape[1:3]) for rng in rngs])
        seeds = scores[np.arange(sets)[:, None, None], rows]
        nearness = seeds @ scores.mT[:, None] - np.square(seeds).sum(axis=3, keepdims=True) / 2
        seeded[:] = indicator(nearness.argmax(axis=2), k)
    first, more = plain.shape[1], sphered.shape[1]
    columns, scales = np.ascontiguousarray(scores.mT), np.ones((sets, first + more, width))
    kept = np.arange(width) < np.array((_SPHERED * more)[:more])[:, None]
    scales[:, first:] = kept / (np.sqrt(np.vecdot(columns, columns) / n)[:, None] + 1e-100)
    seen = (columns[:, None] * scales[..., None]).reshape(-1, width, n).mT
    labels = kmeans_labels(seen, np.array([min(k, n)]), 1, *rngs).reshape(sets, -1, n)
    plain[:], sphered[:] = indicator(labels[:, :first], k), indicator(labels[:, first:], k)
    return memberships


def _splits(fewer: FloatArray, stack: Stack, sets: IntArray, starts: int, rngs: Rngs) -> FloatArray:
    """Memberships (sets, starts, k, rows) that cut each of `fewer`'s k - 1 components in turn.

    The first cuts are across a continuous feature, and the others in random directions.
    """
    scores, count = some(stack.scores, sets), fewer.shape[1]
    directions = np.zeros((len(sets), starts, scores.shape[2]))
    for own, rng, axes in zip(directions, rngs, scores.any(axis=1).sum(axis=1), strict=True):
        own[:, :axes] = rng.standard_normal((starts, axes))
    along, turns = directions @ scores.mT, np.arange(starts)
    cut = fewer[:, turns % count]
    weights = cut * some(stack.weights, sets)[:, None] + 1e-100
    weights /= weights.sum(axis=2, keepdims=True)
    for start in range(min(starts, count) if stack.standardised.size else 0):
        along[:, start] = _most_divided(some(stack.standardised, sets), weights[:, start, None])
    memberships = np.empty((len(sets), starts, count + 1, stack.rows))
    memberships[:, :, :-1] = fewer[:, None]
    memberships[:, :, -1] = cut * (along > np.vecdot(weights, along)[..., None])
    memberships[:, turns, turns % count] -= memberships[:, :, -1]
    return memberships


def _most_divided(numbers: FloatArray, weights: FloatArray) -> FloatArray:
    """Each set's feature nearest to having two values: its kurtosis less squared skew is least."""
    centred = numbers - weights @ numbers
    squares = centred * centred
    second, third, fourth = weights @ squares, weights @ (squares * centred), weights @ squares**2
    varied = second > 1e-8
    excess = (fourth * second - third**2) / np.where(varied, second, 1) ** 3
    return numbers[np.arange(len(numbers)), :, np.where(varied, excess, np.inf)[:, 0].argmin(1)]
