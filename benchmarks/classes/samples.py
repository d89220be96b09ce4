"""Samples with known classes."""

import numpy as np

from tocluster.table.reading import from_features
from tocluster.table.schema import Column, item

KINDS = ("continuous", "binary", "likert", "mixed")


def sample(kind, n, p, k, rng, spread=0.8):
    """k equal classes whose centres are fixed, and lie about `spread` SDs out on each feature.

    A mixed sample has all the other kinds and a count, and lacks a tenth of its cells.
    """
    centres = np.random.default_rng(k).normal(size=(k, p)) * spread * (k > 1)
    hidden = centres[rng.integers(k, size=n)]
    values, features = hidden + rng.normal(size=(n, p)), []
    for f in range(p):
        own = KINDS[f % 3] if kind == "mixed" else kind
        cuts = {"binary": [0], "likert": [-1.2, -0.4, 0.4, 1.2]}.get(own)
        if kind == "mixed" and f == p - 1:
            values[:, f] = rng.poisson(rng.gamma(3, np.exp(hidden[:, f] / 2)))
            features.append(Column(f"x{f}", "count"))
        elif cuts:
            values[:, f] = np.digitize(values[:, f], cuts)
            features.append(item(f"x{f}", np.arange(len(cuts) + 1.0)))
        else:
            features.append(Column(f"x{f}", "continuous"))
    if kind == "mixed":
        values[rng.random(values.shape) < 0.1] = np.nan
    return from_features(values, features)
