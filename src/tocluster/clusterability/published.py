"""The tests of Adolfsson, Ackerman and Brownstein (2017), by name."""

import numpy as np

from tocluster._core.arrays import FloatArray

NAMES = ("dip-distances", "dip-pca")


def pvalue_of(name: str, values: FloatArray, rng: np.random.Generator) -> float:
    """One test's p-value on values that are already prepared."""
    from scipy.spatial.distance import pdist

    from tocluster._kernels.dip import dip
    from tocluster.clusterability.dip import dip_pvalue
    from tocluster.clusterability.ties import spread_ties

    values = spread_ties(values, rng)
    values -= values.mean(axis=0)
    view = pdist(values) if name == "dip-distances" else np.linalg.svd(values, False)[0][:, 0]
    return dip_pvalue(dip(np.sort(view))[0], len(view))
