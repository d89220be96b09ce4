"""Groups of many shapes in two or three dimensions, each drawn with its labels."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

Labelled = tuple[np.ndarray, np.ndarray]


def _together(*parts: np.ndarray) -> Labelled:
    return np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def _arc(rng, n, radius=1.0, turns=(0, 1), noise=0.05, at=(0, 0)):
    angle = 2 * np.pi * rng.uniform(*turns, n)
    return radius * np.c_[np.cos(angle), np.sin(angle)] + rng.normal(at, noise, (n, 2))


def _box(rng, n, low, high):
    return rng.uniform(low, high, (n, len(low)))


def _disc(rng, n, radius, at):
    return at + np.sqrt(rng.random((n, 1))) * _arc(rng, n, radius, noise=0)


def spirals(rng, arms, each, turns, noise):
    def arm(start):
        along = np.sqrt(rng.uniform(0.03, 1, each))
        angle = 2 * np.pi * (turns * along + start)
        return along[:, None] * np.c_[np.cos(angle), np.sin(angle)]

    return _together(*(rng.normal(arm(i / arms), noise) for i in range(arms)))


def waves(rng, count, each, gap, noise):
    xs = rng.uniform(0, 10, (count, each))
    return _together(*(np.c_[x, rng.normal(np.sin(x) + gap * i, noise)] for i, x in enumerate(xs)))


def cigars(rng, each, length, gap):
    level = (rng.normal((0, gap * i), (length, 1), (each, 2)) for i in range(3))
    return _together(*(cigar @ [[0.8, 0.6], [-0.6, 0.8]] for cigar in level))


def _scattered(rng, k, sizes, sds, apart, p=2):
    """Normal groups of random size, spread and tilt, at least `apart` of their SDs apart."""
    centres, spreads = [], rng.uniform(*sds, k)
    while len(centres) < k:
        at, own = (
            rng.uniform(0, 2.2 * apart * np.mean(sds) * k ** (1 / p), p),
            spreads[len(centres)],
        )
        gaps = (
            np.linalg.norm(at - c) / (own + sd) for c, sd in zip(centres, spreads, strict=False)
        )
        centres += [at] if min(gaps, default=apart) > apart / 2 else []
    turned = (np.linalg.qr(rng.normal(size=(p, p)))[0] for _ in range(k))
    parts = (
        rng.normal(size=(rng.integers(*sizes), p)) * rng.uniform(0.4, 1, p) @ q for q in turned
    )
    return _together(*(c + sd * x for c, sd, x in zip(centres, spreads, parts, strict=True)))


def _with_noise(rng, drawn, share):
    values, labels = drawn
    noise = _box(rng, int(share * len(values)), values.min(axis=0), values.max(axis=0))
    return np.vstack([values, noise]), np.append(labels, np.full(len(noise), -1))


def _moons(rng, n, noise):
    return _together(_arc(rng, n, 1, (0, 0.5), noise), _arc(rng, n, 1, (0.5, 1), noise, (1, 0.5)))


def _links(rng, n):
    flat, upright = (np.c_[_arc(rng, n, noise=0.08), rng.normal(0, 0.08, n)] for _ in range(2))
    return _together(flat, upright[:, [0, 2, 1]] + [1, 0, 0])


def _shell(rng, n, radius):
    ways = rng.normal(size=(n, 3))
    return rng.normal(radius * ways / np.linalg.norm(ways, axis=1, keepdims=True), 0.1)


SHAPES: dict[str, Callable[[Generator], Labelled]] = {
    "two moons of 100": lambda r: _moons(r, 100, 0.06),
    "two thick moons of 500": lambda r: _moons(r, 500, 0.11),
    "two moons in 10% noise": lambda r: _with_noise(r, _moons(r, 400, 0.06), 0.1),
    "four rings": lambda r: _together(*(_arc(r, 150 * i, i, noise=0.08) for i in (1, 2, 3, 4))),
    "three rings of 100": lambda r: _together(*(_arc(r, 100, i, noise=0.1) for i in (1, 3, 5))),
    "rings side by side": lambda r: _together(*(_arc(r, 200, at=(2.7 * i, 0)) for i in range(3))),
    "two thin rings of 3,000": lambda r: _together(*(_arc(r, 3000, i, noise=0.01) for i in (1, 2))),
    "two spirals": lambda r: spirals(r, 2, 500, 2, 0.012),
    "three spirals": lambda r: spirals(r, 3, 200, 1, 0.02),
    "four waves": lambda r: waves(r, 4, 250, 1.6, 0.12),
    "five bars": lambda r: _together(*(_box(r, 120, (0, i), (10, i + 0.5)) for i in range(5))),
    "three tilted cigars": lambda r: cigars(r, 150, 12, 6),
    "a T and a disc": lambda r: _together(
        _box(r, 200, (0, 4.6), (5, 5.6)), _box(r, 120, (2, 0), (3, 4)), _disc(r, 80, 0.7, (4.6, 2))
    ),
    "a face": lambda r: _together(
        _arc(r, 500, 3, noise=0.08),
        _arc(r, 150, 1.8, (0.6, 0.9), 0.08),
        *(r.normal((x, 1), 0.2, (80, 2)) for x in (-1, 1)),
    ),
    "nine tiles": lambda r: _together(
        *(_box(r, 150, at, np.add(at, 0.75)) for at in np.ndindex(3, 3))
    ),
    "two discs on a neck": lambda r: _together(
        np.vstack([_disc(r, 300, 1, (0, 0)), _box(r, 12, (1, -0.08), (1.5, 0.08))]),
        _disc(r, 300, 1, (2.5, 0)),
    ),
    "a dense disc by a sparse one": lambda r: _together(
        _disc(r, 400, 0.5, (0, 0)), _disc(r, 120, 2, (3.2, 0))
    ),
    "6 unequal groups": lambda r: _scattered(r, 6, (20, 400), (0.4, 2), 7),
    "12 groups in 10% noise": lambda r: _with_noise(
        r, _scattered(r, 12, (60, 150), (1, 1), 8), 0.1
    ),
    "40 groups": lambda r: _scattered(r, 40, (25, 80), (0.7, 1.3), 6),
    "8 groups of about 12": lambda r: _scattered(r, 8, (10, 15), (1, 1), 9),
    "10 groups in three dimensions": lambda r: _scattered(r, 10, (30, 150), (0.5, 1.5), 6, 3),
    "two chain links": lambda r: _links(r, 250),
    "three shells": lambda r: _together(*(_shell(r, 150 * i * i, i) for i in (1, 2, 3))),
}
