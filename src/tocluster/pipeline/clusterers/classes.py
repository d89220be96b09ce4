"""Latent classes and profiles: a mixture of the cells as they were recorded."""

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.models.mixture import Form
from tocluster.models.mixture.cases import Cases
from tocluster.models.mixture.series import QUICK, Series
from tocluster.pipeline.clusterers import soft
from tocluster.pipeline.steps import Partitions, Request

_UNSOUND = (
    "For some k the latent class model is not identified, or a class collapsed onto a few rows or "
    "one value. Such a k has no BIC."
)


def classes(
    stack: FloatArray, request: Request, *, starts: int = 20, covariance: str = "tied-diagonal"
) -> Partitions:
    """The classes of greatest likelihood for each k, with their BIC."""
    form, ks = Form(covariance), request.ks.tolist()
    series = tuple(
        Series.fit(Cases.of(values, request.features), form, ks[-1], starts, request.rng, QUICK)
        for values in stack
    )
    solutions = [
        np.array([one.fits[k - 1].memberships[one.cases.of_row].T for one in series]) for k in ks
    ]
    bic = np.array(
        [[one.fits[k - 1].bic if one.sound(k) else np.inf for k in ks] for one in series]
    )
    return Partitions(
        labels=soft.hardened(solutions),
        membership=soft.padded(solutions),
        bic=bic,
        bic_one_group=np.array([one.fits[0].bic for one in series]),
        model=lambda one, candidate: series[one].fits[ks[candidate] - 1].mixture,
        series=series,
        notes=(_UNSOUND,) if np.isinf(bic).any() else (),
    )
