"""Further populations, written after the valley test's first design."""

import numpy as np
from scipy.special import expit, ndtr


def _traits(rng, n, p, factors=1, loading=0.7):
    own = rng.normal(size=(n, factors))[:, np.arange(p) % factors]
    return loading * own + np.sqrt(1 - loading**2) * rng.normal(size=(n, p))


def _cut(rng, latent, categories):
    """Items whose categories differ in width by up to 2.5 times."""
    widths = rng.uniform(1, 2.5, (categories - 1, 1, latent.shape[1])) * 2 / categories
    cuts = widths.cumsum(axis=0) - rng.uniform(1, 2.5, latent.shape[1])
    return 1.0 * (latent > cuts).sum(axis=0)


def _blood_pressure(rng, n):
    true = [128, 80, 72] + [17, 10, 11] * _traits(rng, n, 3)
    step = rng.choice([2, 5, 10], (n, 1), p=[0.4, 0.2, 0.4])
    return step * np.round(true / step)


def _clinic(rng, n):
    z = _traits(rng, n, 7, 2, 0.5)
    return np.c_[
        np.floor(18 + 62 * ndtr(z[:, 0])),
        np.round(np.exp(3.2 + 0.18 * z[:, 1]), 1),
        np.maximum(np.round(np.exp(z[:, 2]), 1), 0.5),
        z[:, 3] > 0,
        rng.poisson(np.exp(0.5 * z[:, 4])),
        np.minimum(np.round(28 + 2.5 * z[:, 5]), 30),
        np.digitize(z[:, 6], [-1, 0.2, 1.2]),
    ]


def _spiral(rng, n):
    t = rng.uniform(0, 3 * np.pi, n)
    return np.c_[np.cos(t), np.sin(t), t / 3] + 0.15 * rng.normal(size=(n, 3))


def _with_totals(values):
    return np.c_[values, values[:, :3].sum(axis=1), values[:, 3:].mean(axis=1), values[:, 0] * 2.54]


def _shift(rng, values, shares, delta, telling=None):
    (n, p), k = values.shape, len(shares)
    axes = np.linalg.qr(rng.normal(size=(telling or p, k)))[0].T if k > 2 else None
    if axes is None:
        axis = rng.normal(size=telling or p)
        axes = np.outer([-1, 1], axis / np.linalg.norm(axis)) / np.sqrt(2)
    groups = rng.choice(k, n, p=np.divide(shares, sum(shares)))
    values[:, : axes.shape[1]] += delta / np.sqrt(2) * axes[groups]
    return values


def _shells(rng, n):
    ways = rng.normal(size=(n, 3))
    radius = rng.choice([1, 3], n) + 0.2 * rng.normal(size=n)
    return ways * (radius / np.linalg.norm(ways, axis=1))[:, None]


ONE_GROUP = {
    "t with 2 df, 12 x 2": lambda r: r.standard_t(2, (12, 2)),
    "uniform, 30 x 20": lambda r: r.random((30, 20)),
    "triangle, 700 x 2": lambda r: np.sort(r.random((700, 2)), axis=1),
    "rotated box, 400 x 4": lambda r: r.random((400, 4)) @ r.normal(size=(4, 4)),
    "five factors, 50 x 2,000": lambda r: _traits(r, 50, 2000, 5),
    "gamma 0.3, 900 x 3": lambda r: r.gamma(0.3, size=(900, 3)),
    "lognormal with σ = 2, 150 x 8": lambda r: np.exp(2 * _traits(r, 150, 8)),
    "percentile ranks, 500 x 6": lambda r: np.ceil(100 * ndtr(_traits(r, 500, 6, 1, 0.85))),
    "sliders with both ends, 400 x 4": lambda r: np.clip(
        50 + 45 * _traits(r, 400, 4), 0, 100
    ).round(),
    "mostly zero spending, 800 x 5": lambda r: np.expm1(np.maximum(_traits(r, 800, 5) - 0.4, 0)),
    "blood pressures, 3,000 x 3": lambda r: _blood_pressure(r, 3000),
    "mixed clinic records, 600 x 7": lambda r: _clinic(r, 600),
    "mixed clinic records, 30,000 x 7": lambda r: _clinic(r, 30_000),
    "four-point items, 2,000 x 9": lambda r: _cut(r, _traits(r, 2000, 9, 1, 0.8), 4),
    "eleven-point items, 250 x 6": lambda r: _cut(r, _traits(r, 250, 6, 2), 11),
    "exam items, 1,200 x 20": lambda r: (
        1.0 * (r.random((1200, 20)) < expit(1.7 * (r.normal(size=(1200, 1)) - r.normal(size=20))))
    ),
    "sparse counts, 150 x 200": lambda r: 1.0 * r.poisson(0.3 * np.exp(0.7 * _traits(r, 150, 200))),
    "drawn with replacement, 300 x 4": lambda r: _traits(r, 80, 4)[r.integers(80, size=300)],
    "subtotals and a unit twice, 200 x 9": lambda r: _with_totals(
        (20 + 4 * _traits(r, 200, 6)).round()
    ),
    "rounded percentages, 400 x 4": lambda r: (100 * r.dirichlet([1, 2, 2, 4], 400)).round(),
    "dose and response, 300 x 2": lambda r: (
        lambda x: np.c_[x, expit(4 * x) + 0.05 * r.normal(size=300)]
    )(r.uniform(-2, 2, 300)),
    "a helix, 600 x 3": lambda r: _spiral(r, 600),
}

SEVERAL_GROUPS = {
    "2 groups, Δ = 6, 24 x 3": lambda r: _shift(r, r.normal(size=(24, 3)), [1, 1], 6),
    "30/70, Δ = 4, 250 x 8": lambda r: _shift(r, r.normal(size=(250, 8)), [3, 7], 4),
    "a 3% group, Δ = 6, 2,000 x 12": lambda r: _shift(r, r.normal(size=(2000, 12)), [3, 97], 6),
    "8 groups, Δ = 5.5, 400 x 12": lambda r: _shift(r, r.normal(size=(400, 12)), [1] * 8, 5.5),
    "3 factors, Δ = 3.5, 200 x 15": lambda r: _shift(r, _traits(r, 200, 15, 3), [1, 1], 3.5),
    "3 telling features, 150 x 60": lambda r: _shift(r, r.normal(size=(150, 60)), [1, 1], 5, 3),
    "logged scales, Δ = 5, 300 x 5": lambda r: np.exp(
        0.4 * _shift(r, r.normal(size=(300, 5)), [1, 1], 5)
    ),
    "with a floor, Δ = 5, 300 x 8": lambda r: np.maximum(
        _shift(r, r.normal(size=(300, 8)), [1, 2], 5), -0.5
    ),
    "uneven items, Δ = 5, 400 x 15": lambda r: _cut(
        r, _shift(r, r.normal(size=(400, 15)), [1, 1], 5), 5
    ),
    "yes or no, 3 classes, 500 x 20": lambda r: (
        1.0 * (r.random((500, 20)) < r.choice([0.15, 0.85], (3, 20))[r.integers(3, size=500)])
    ),
    "a tight group and a wide one, 250 x 3": lambda r: np.r_[
        0.4 * r.normal(size=(80, 3)), 1.5 * r.normal(size=(170, 3)) + 3.5
    ],
    "two shells, 500 x 3": lambda r: _shells(r, 500),
}
