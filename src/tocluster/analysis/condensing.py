"""Very wide data in about as many columns as rows, with every distance between rows unchanged."""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.axes import rotated

_WIDE, _MOST_KEPT = 1_000, 50


def is_very_wide(values: FloatArray) -> bool:
    rows, columns = values.shape
    return bool(columns > max(_WIDE, 2 * rows))


def condensed(values: FloatArray, labels: IntArray, rng: np.random.Generator) -> FloatArray:
    """The features that part the clusters beyond chance, then a random rotation of the others.

    A rotation of them all would hide a few telling features among the many.
    """
    from scipy.special import betainccinv

    (n, p), centred = values.shape, values - values.mean(axis=0)
    members = indicator(labels, k := int(labels.max()) + 1)
    between = ((members @ centred) ** 2 / members.sum(axis=1, keepdims=True)).sum(axis=0)
    explained = between / np.maximum(np.einsum("ij,ij->j", centred, centred), 1e-300)
    best = np.argsort(-explained, kind="stable")[:_MOST_KEPT]
    telling = best[explained[best] > betainccinv((k - 1) / 2, (n - k) / 2, 0.05 / p)]
    kept = centred[:, telling]
    centred[:, telling] = 0
    rotation = np.linalg.qr(rng.standard_normal((n, n))).Q
    others = rotated(centred) @ rotation
    return np.hstack([kept, others])
