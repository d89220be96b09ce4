"""What a population's effects add up to."""

from dataclasses import dataclass
from statistics import NormalDist

from tocluster._core.errors import InputError
from tocluster._core.result import Result
from tocluster.simulation import geometry
from tocluster.simulation.population import Population


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Separation(Result):
    """How far apart a population's nearest two groups are.

    Attributes
    ----------
    delta, mahalanobis
        In within-group SDs, and the same with the correlations taken out.
    by_direction
        The Mahalanobis separation of the first two groups if their differences had the same
        sizes, with alternating signs or all with the same.
    best_accuracy
        How well someone who knew the population could tell two equal normal groups apart, that
        far from each other.
    """

    delta: float
    mahalanobis: float
    by_direction: dict[str, float]
    best_accuracy: float
    population: Population


def summarize(population: Population) -> Separation:
    """The separation of a population, as `tocluster effect` shows it.

    Examples
    --------
    >>> result = summarize(Population(delta=4, n_features=15, correlation=0.3))
    >>> round(result.by_direction["alternating"], 2), round(result.by_direction["same"], 2)
    (4.77, 1.75)
    """
    if population.k < 2:
        raise InputError("One group has no separation: give two or more groups.", option="weights")
    difference = population.centroids[1] - population.centroids[0]
    return Separation(
        delta=population.delta,
        mahalanobis=population.mahalanobis,
        by_direction={
            direction: population.mahalanobis_length(geometry.signed(difference, direction))
            for direction in geometry.DIRECTIONS
        },
        best_accuracy=NormalDist().cdf(population.mahalanobis / 2),
        population=population,
    )
