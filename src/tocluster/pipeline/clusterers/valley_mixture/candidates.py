"""Fitted mixtures, with what the search for clusters asks of them."""

import math
from dataclasses import dataclass, field

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.lazy import lazy
from tocluster._kernels.mixture.elementary import SHARE
from tocluster.clusterability.valley import constants
from tocluster.models.cluster_mixture import ClusterMixture
from tocluster.models.mixture import Fit, Fits


class Round:
    """A mixture of `k` components for each of some sets of a stack."""

    def __init__(self, fits: Fits) -> None:
        self.fits, self.k = fits, fits.models.shape[1]

    @lazy
    def labels(self) -> IntArray:
        """(sets, rows): each row's likeliest component."""
        labels: IntArray = self.fits.report[:, :, : self.k].argmax(axis=2)
        return labels

    @lazy
    def nearest(self) -> IntArray:
        """The same of its nearest one."""
        nearest: IntArray = self.fits.report[:, :, self.k : -1].argmin(axis=2)
        return nearest

    def squares(self, components: IntArray) -> FloatArray:
        """Each row's squared distance to one of the components."""
        report = self.fits.report
        firsts = np.arange(self.k, report.size, report.shape[2]).reshape(components.shape)
        return report.take(firsts + components)

    @lazy
    def bell_shaped(self) -> list[bool]:
        """For each set, whether the components are, as classes would be."""
        (_, n, p), squares = self.fits.stack.values.shape, self.squares(self.labels)
        kurtosis = np.vecdot(squares, squares) / (np.add.reduce(squares, axis=1) ** 2 + 1e-300)
        bells: list[bool] = (kurtosis > constants.BELL * (p + 2) / (n * p)).tolist()
        return bells

    @lazy
    def least_shares(self) -> list[float]:
        shares = self.fits.models[:, :, SHARE]
        least: list[float] = (shares.min(axis=1) / np.add.reduce(shares, axis=1)).tolist()
        return least

    def assigned(self, places: IntArray, values: FloatArray, group_of: IntArray) -> list[IntArray]:
        """Other rows' likeliest group of components, for the mixtures at these `places`."""
        fits = self.fits
        report = fits.stack.like(values, fits.owners[places]).applied(
            fits.form, fits.models[places]
        )
        return list((report[:, :, : self.k] @ indicator(group_of, self.k).mT).argmax(axis=2))


@dataclass(eq=False, slots=True)
class Candidate:
    """One set's mixture of a round."""

    round: Round
    place: int
    k: int
    score: float

    @property
    def fit(self) -> Fit:
        return self.round.fits[self.place]

    @property
    def labels(self) -> IntArray:
        labels: IntArray = self.round.labels[self.place]
        return labels

    @property
    def bell_shaped(self) -> bool:
        return self.round.bell_shaped[self.place]

    @property
    def least_share(self) -> float:
        return self.round.least_shares[self.place]


@dataclass(slots=True)
class Grouping:
    """Clusters that are each made of some of a mixture's components."""

    candidate: Candidate
    group_of: list[int]
    """Of each component."""
    margins: list[float] = field(default_factory=list)
    """Each valley's p-value, as a share of the level that it had to reach."""

    @property
    def model(self) -> ClusterMixture:
        return ClusterMixture(self.candidate.fit.mixture, np.array(self.group_of))


def scores(fits: Fits) -> list[float]:
    """The log-likelihoods, less a share of BIC's penalty, and AIC's for the correlations."""
    _, n, p = fits.stack.values.shape
    cost, each = penalty(fits.models.shape[1], n, p), (fits.likelihoods, fits.shrinkages)
    both = zip(*(part.tolist() for part in each), strict=True)
    return [fit - cost - (1 - shrinkage**2) * p * (p - 1) / 4 for fit, shrinkage in both]


def penalty(k: int, n: int, p: int) -> float:
    return constants.PENALTY * k * (p + 2) / 2 * math.log(n)


def likeliest(candidates: list[Candidate]) -> Candidate:
    return max(candidates, key=lambda one: one.score)
