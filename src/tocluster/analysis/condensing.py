"""Very wide data in about as many columns as rows, with every distance between rows unchanged."""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.axes import rotated
from tocluster.followup.profiles import explained

_WIDE, _MOST_KEPT = 1_000, 50


def is_very_wide(values: FloatArray) -> bool:
    rows, columns = values.shape
    return bool(columns > max(_WIDE, 2 * rows))


def condensed(values: FloatArray, labels: IntArray, rng: np.random.Generator) -> FloatArray:
    """The features that part the clusters beyond chance, then a random rotation of the others.

    A rotation of them all would hide a few telling features among the many.
    """
    from scipy.special import betainccinv

    (n, p), k, shares = values.shape, int(labels.max()) + 1, explained(values, labels)
    best = np.argsort(-shares, kind="stable")[:_MOST_KEPT]
    telling = best[shares[best] > betainccinv((k - 1) / 2, (n - k) / 2, 0.05 / p)]
    centred = values - values.mean(axis=0)
    kept = centred[:, telling]
    centred[:, telling] = 0
    rotation = np.linalg.qr(rng.standard_normal((n, n))).Q
    others = rotated(centred) @ rotation
    return np.hstack([kept, others])
