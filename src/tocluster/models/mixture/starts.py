"""The search for the maximum of the likelihood, over many starts.

Short runs from every start, then the best to convergence (Biernacki, Celeux and Govaert 2003).
"""

from dataclasses import replace

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.seeds import sample_rows
from tocluster._kernels.mixture.elementary import EMPTY, HELD, SINGULAR
from tocluster.models.kmeans import kmeans_labels
from tocluster.models.mixture.fitting import STEPS, TOLERANCE, Fit, Fits, fit
from tocluster.models.mixture.form import Form
from tocluster.models.mixture.rows import Rows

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
    if k == 1:
        return fit(rows, form, np.ones((1, len(rows))), steps, tolerance)
    sample, few = _sampled(rows, rng)
    softened = replace(form, smoothing=form.smoothing + _SOFTENING * few.total / k)
    given = [] if partitions is None else [indicator(partitions[:, sample], k)]
    if fewer is not None and starts > 1:
        given.append(_splits(fewer.memberships[sample].T, few, -(-starts // 4), rng))
        starts -= len(given[-1])
    batches = [_started(few, softened, memberships) for memberships in given]
    for done in range(0, starts, _AT_A_TIME):
        batches.append(_started(few, softened, _fresh(few, k, min(starts - done, _AT_A_TIME), rng)))
    fits, faults = Fits.at(few, form, np.concatenate(batches)), EMPTY | SINGULAR | HELD
    finished = max(round(_FINISHED * len(fits)), 2)
    if finished < len(fits):
        trial = max(_TRIAL_STEPS, round(_TRIAL_PART * steps))
        fits = fits.run(trial, tolerance).best(finished, faults)
    found = fits.run(steps, tolerance).best(1, faults)[0]
    behind = np.abs(fits.likelihoods - found.log_likelihood)
    if few is not rows:
        found = found.continued(steps, tolerance, rows)
    reached = np.count_nonzero(behind < max(_SAME, 10 * tolerance * few.total))
    return replace(found, reached=int(reached), finished=len(fits))


def _started(rows: Rows, form: Form, memberships: FloatArray) -> FloatArray:
    """The kernel's models for memberships (starts, k, rows)."""
    return Fits.of(rows.stack, form, memberships, np.full(len(memberships), rows.place), -1).models


def _sampled(rows: Rows, rng: np.random.Generator) -> tuple[IntArray, Rows]:
    if len(rows) <= START_ROWS:
        return np.arange(len(rows)), rows
    if np.ptp(rows.weights) == 0:
        sample = sample_rows(len(rows), START_ROWS, rng)
        return sample, rows.like(rows.values[sample])
    draws = rng.multinomial(START_ROWS, rows.weights / rows.total)
    sample = np.flatnonzero(draws)
    return sample, rows.like(rows.values[sample], draws[sample].astype(np.float64))


def _fresh(rows: Rows, k: int, starts: int, rng: np.random.Generator) -> FloatArray:
    """Memberships (starts, k, rows) of four kinds in turn; each finds maxima that others miss.

    They are k-means; k-means on a few principal axes at one scale, which finds groups that lie
    along a strong correlation; the rows nearest to random rows; and chance.
    """
    scores, memberships = rows.scores, np.empty((starts, k, len(rows)))
    plain, sphered, seeded, blind = (memberships[kind::4] for kind in range(4))
    blind[:] = rng.standard_exponential(blind.shape)
    blind /= blind.sum(axis=1, keepdims=True)
    seeds = scores[rng.integers(len(rows), size=(len(seeded), k))]
    nearness = seeds @ scores.T - np.square(seeds).sum(axis=2, keepdims=True) / 2
    seeded[:] = indicator(nearness.argmax(axis=1), k)
    scales = np.ones((len(plain) + len(sphered), 1, scores.shape[1]))
    kept = np.arange(scores.shape[1]) < np.resize(_SPHERED, len(sphered))[:, None]
    scales[len(plain) :, 0] = kept / (scores.std(axis=0) + 1e-100)
    labels = kmeans_labels(scores * scales, np.array([min(k, len(rows))]), 1, rng)[:, 0]
    plain[:], sphered[:] = indicator(labels[: len(plain)], k), indicator(labels[len(plain) :], k)
    return memberships


def _splits(fewer: FloatArray, rows: Rows, starts: int, rng: np.random.Generator) -> FloatArray:
    """Memberships (starts, k, rows) that cut each of `fewer`'s k - 1 components in turn.

    The first cuts are across a continuous feature, and the others in random directions.
    """
    memberships = np.zeros((starts, len(fewer) + 1, len(rows)))
    memberships[:, :-1] = fewer
    places = rng.standard_normal((starts, rows.scores.shape[1])) @ rows.scores.T
    for start, (own, along) in enumerate(zip(memberships, places, strict=True)):
        cut = own[start % len(fewer)]
        weights = cut * rows.weights + 1e-100
        weights /= weights.sum()
        if start < len(fewer) and rows.standardised.size:
            along = _most_divided(rows.standardised, weights)
        own[-1] = cut * (along > weights @ along)
        cut -= own[-1]
    return memberships


def _most_divided(numbers: FloatArray, weights: FloatArray) -> FloatArray:
    """The feature nearest to having two values, at which kurtosis less squared skew is least."""
    centred = numbers - weights @ numbers
    squares = centred * centred
    second, third, fourth = weights @ squares, weights @ (squares * centred), weights @ squares**2
    varied = second > 1e-8
    excess = (fourth * second - third**2) / np.where(varied, second, 1) ** 3
    return numbers[:, np.where(varied, excess, np.inf).argmin()]
