"""Single groups that an analyst has prepared, and groups that look like them."""

import numpy as np
from scipy.stats import rankdata

from benchmarks.valley.populations import Draw, answers, apart, blobs, factor, shares

FIVE = [7, 24, 38, 24, 7]


def items(rng, n, p, counts=FIVE, loading=0.7):
    return answers(factor(rng, n, p, loading), counts)


def filled(rng, values, share, statistic=np.nanmean):
    lost = rng.random(values.shape) < share
    lost[0, 0] = True
    return np.where(lost, statistic(np.where(lost, np.nan, values), axis=0), values)


def fitted(design, values):
    design = np.c_[np.ones(len(values)), design]
    return design @ np.linalg.lstsq(design, values)[0]


def filled_by_regression(rng, values, share):
    guesses = [fitted(np.delete(values, j, axis=1), column) for j, column in enumerate(values.T)]
    return np.where(rng.random(values.shape) < share, np.transpose(guesses), values)


def residualised(rng, n, p, counts, related):
    latent = factor(rng, n, p, 0.7)
    covariate = related * latent[:, 0] + rng.normal(size=n)
    return (values := answers(latent, counts)) - fitted(covariate, values)


def by_site(rng, n, p, counts, sites, shift=0.0):
    site = rng.choice(sites, n, p=rng.dirichlet(np.full(sites, 8)))
    values = answers(factor(rng, n, p, 0.7) + rng.normal(0, shift, (sites, p))[site], counts)
    for one in range(sites):
        here = values[site == one]
        values[site == one] = (here - here.mean(axis=0)) / np.maximum(here.std(axis=0), 0.1)
    return values


def log_normalised(rng, n, p, depth_sd=0.3, rates=1.0):
    rate = rates * rng.lognormal(0, 1.3, p) * rng.lognormal(0, depth_sd, (n, 1))
    counts = rng.poisson(rate * rng.gamma(2, 1 / 2, (n, p)))
    return np.log1p(1e4 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def spending(rng, n, p, zeros, related=False):
    latent = factor(rng, n, p, 0.7)
    buying = latent > np.quantile(latent, zeros) if related else rng.random((n, p)) > zeros
    return np.log1p(np.exp(5 + latent) * buying)


def replicated(rng, n, p, times, noise):
    rows = np.repeat(factor(rng, n, p, 0.5), times, axis=0)
    return rows + rng.normal(0, noise, rows.shape)


def scale_means(rng, n, scales, each, missing):
    cells = items(rng, n, scales * each).reshape(n, scales, each)
    cells[:, :, 1:][rng.random((n, scales, each - 1)) < missing] = np.nan
    return np.nanmean(cells, axis=2)


def winsorised(values, share):
    return np.clip(values, *np.quantile(values, [share, 1 - share], axis=0))


def ipsatised(values, scale=False):
    centred = values - values.mean(axis=1, keepdims=True)
    return centred / np.maximum(centred.std(axis=1, keepdims=True), 0.1) if scale else centred


def jittered(rng, values, sd):
    return values + rng.normal(0, sd, values.shape)


ONE_GROUP: dict[str, Draw] = {
    "filled: one cell, 200 x 6": lambda r: filled(r, items(r, 200, 6), 0),
    "filled: 25% by the mean, 400 x 8": lambda r: filled(r, items(r, 400, 8), 0.25),
    "filled: yes or no, two decimals, 200 x 12": lambda r: filled(
        r, items(r, 200, 12, [1, 1]), 0.08
    ).round(2),
    "filled: by the median, 300 x 8": lambda r: filled(r, items(r, 300, 8), 0.15, np.nanmedian),
    "filled: by regression, 300 x 8": lambda r: filled_by_regression(r, items(r, 300, 8), 0.15),
    "filled: yes or no by regression, 400 x 8": lambda r: filled_by_regression(
        r, items(r, 400, 8, [2, 1]), 0.1
    ),
    "filled: rounded scores, 800 x 3": lambda r: filled(r, (3 * factor(r, 800, 3)).round(), 0.05),
    "filled: skewed measurements, 400 x 4": lambda r: filled(
        r, np.exp(factor(r, 400, 4, 0.7)), 0.2
    ),
    "filled: logged spending, 400 x 4": lambda r: filled(r, spending(r, 400, 4, 0.4), 0.1),
    "comb: jittered by 0.1, 300 x 4": lambda r: jittered(r, items(r, 300, 4), 0.1),
    "comb: jittered by 0.25, 600 x 8": lambda r: jittered(r, items(r, 600, 8), 0.25),
    "comb: jittered yes or no, 300 x 10": lambda r: jittered(r, items(r, 300, 10, [3, 1]), 0.1),
    "comb: jittered, two decimals, 2,000 x 6": lambda r: jittered(r, items(r, 2000, 6), 0.08).round(
        2
    ),
    "comb: jittered counts, 500 x 4": lambda r: jittered(r, r.poisson(6, (500, 4)), 0.1),
    "comb: jittered, 60 x 10": lambda r: jittered(r, items(r, 60, 10), 0.1),
    "comb: residualised, 300 x 8": lambda r: residualised(r, 300, 8, FIVE, 0),
    "comb: residualised on a correlate, 500 x 8": lambda r: residualised(r, 500, 8, FIVE, 0.4),
    "comb: residualised yes or no, 400 x 10": lambda r: residualised(r, 400, 10, [2, 1], 0.5),
    "comb: two sites, 300 x 8": lambda r: by_site(r, 300, 8, FIVE, 2),
    "comb: five sites, 500 x 8": lambda r: by_site(r, 500, 8, FIVE, 5),
    "comb: four unlike sites, 600 x 8": lambda r: by_site(r, 600, 8, FIVE, 4, 0.4),
    "comb: three sites, yes or no, 400 x 10": lambda r: by_site(r, 400, 10, [2, 1], 3, 0.2),
    "zeros: log-normalised counts, 300 x 40": lambda r: log_normalised(r, 300, 40),
    "zeros: log-normalised, even depth, 400 x 60": lambda r: log_normalised(r, 400, 60, 0.05),
    "zeros: log-normalised, uneven depth, 200 x 200": lambda r: log_normalised(r, 200, 200, 0.7),
    "zeros: logged spending, 1,000 x 3": lambda r: spending(r, 1000, 3, 0.3),
    "zeros: logged spending, 300 x 1": lambda r: spending(r, 300, 1, 0.5),
    "zeros: the keen buy, 400 x 6": lambda r: spending(r, 400, 6, 0.6, related=True),
    "zeros: logged counts, 500 x 5": lambda r: np.log1p(
        r.poisson(np.exp(1 + factor(r, 500, 5, 0.7)))
    ),
    "replicates: pairs, 80 x 3": lambda r: replicated(r, 40, 3, 2, 0.05),
    "replicates: threes, 90 x 6": lambda r: replicated(r, 30, 6, 3, 0.25),
    "replicates: fours, 48 x 500": lambda r: replicated(r, 12, 500, 4, 0.3),
    "replicates: fives, 150 x 2": lambda r: replicated(r, 30, 2, 5, 0.05),
    "replicates: one to four, 100 x 8": lambda r: replicated(r, 40, 8, r.integers(1, 5, 40), 0.15),
    "other: winsorised, 400 x 5": lambda r: winsorised(r.standard_t(3, (400, 5)), 0.1),
    "other: ranked items, 400 x 8": lambda r: rankdata(items(r, 400, 8), axis=0),
    "other: ranked measurements, 300 x 5": lambda r: rankdata(factor(r, 300, 5, 0.8), axis=0),
    "other: prorated scale means, 1,000 x 4": lambda r: scale_means(r, 1000, 4, 4, 0.08),
    "other: prorated, two decimals, 500 x 5": lambda r: scale_means(r, 500, 5, 3, 0.1).round(2),
    "other: ipsatised items, 500 x 6": lambda r: ipsatised(items(r, 500, 6)),
    "other: ipsatised items, 400 x 30": lambda r: ipsatised(items(r, 400, 30)),
    "other: items standardised by row, 400 x 8": lambda r: ipsatised(items(r, 400, 8), True),
    "other: ipsatised yes or no, 400 x 12": lambda r: ipsatised(items(r, 400, 12, [1, 1])),
    "other: items as shares of a row, 400 x 10": lambda r: shares(items(r, 400, 10)),
    "other: logs of counts, rounded, 1,000 x 3": lambda r: np.log(
        1 + r.poisson(8, (1000, 3))
    ).round(1),
}

SEVERAL_GROUPS: dict[str, Draw] = {
    "a 5 by 5 grid, 500 x 2": lambda r: blobs(r, [20] * 25, 8 * np.argwhere(np.ones((5, 5)))),
    "a 3 by 3 by 3 grid, 400 x 3": lambda r: blobs(r, [15] * 27, 8 * np.argwhere(np.ones([3] * 3))),
    "eight on a line, 200 x 2": lambda r: blobs(r, [25] * 8, np.outer(np.arange(8), [6, 6])),
    "20 groups of 25, 500 x 20": lambda r: blobs(r, [25] * 20, 7 * np.eye(20)),
    "4 groups of 5, 20 x 1,000": lambda r: blobs(r, [5] * 4, apart(r, 4, 1000, 42)),
    "2 groups in every feature, 100 x 60": lambda r: blobs(r, [50] * 2, np.outer([0, 4], [1] * 60)),
    "6 scattered groups, 300 x 10": lambda r: blobs(r, [50] * 6, r.normal(0, 4, (6, 10))),
    "two piles, 60 x 2": lambda r: np.repeat([[1.0, 2], [3, 5]], [20, 40], axis=0),
    "2 groups in triplicate, 180 x 4": lambda r: jittered(
        r, np.repeat(blobs(r, [30] * 2, apart(r, 2, 4, 6)), 3, axis=0), 0.1
    ),
    "2 groups in jittered items, 300 x 12": lambda r: jittered(
        r, answers(blobs(r, [150] * 2, np.outer([-0.7, 0.7], [1] * 12)), FIVE), 0.1
    ),
    "2 groups in filled items, 300 x 12": lambda r: filled(
        r, answers(blobs(r, [150] * 2, np.outer([-0.7, 0.7], [1] * 12)), FIVE), 0.05
    ),
    "2 cell types, 300 x 60": lambda r: log_normalised(
        r, 300, 60, rates=np.repeat(r.lognormal(0, 0.7, (2, 60)), 150, axis=0)
    ),
}
