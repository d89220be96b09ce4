"""The kind of mixture that is fitted."""

from dataclasses import dataclass
from typing import NamedTuple


class Structure(NamedTuple):
    """What the components' covariances have in common."""

    shared: bool
    correlated: bool


COVARIANCES = {
    "full": Structure(shared=False, correlated=True),
    "tied": Structure(shared=True, correlated=True),
    "diagonal": Structure(shared=False, correlated=False),
    "tied-diagonal": Structure(shared=True, correlated=False),
    "spherical": Structure(shared=False, correlated=False),
    "proportional": Structure(shared=True, correlated=True),
}


@dataclass(frozen=True)
class Form:
    """Continuous features may correlate within a component; the others are independent in it."""

    covariance: str = "full"
    """One of `COVARIANCES`. Proportional components have one shape, and each its own size."""
    df: float = 0.0
    """The degrees of freedom of Student components, above 2; 0 makes them Gaussian."""
    shrinkage: float = 0.0
    """How far correlations are drawn to 0, from 0 to 1."""
    smoothing: float = 0.0
    """So many rows, with the whole sample's categories and counts, are added to each component."""
    overdispersed: bool = True
    """Counts are negative binomial, with one dispersion for each feature; or else Poisson."""
    fixed_shares: bool = False
    """The components keep the shares that they start with."""

    @property
    def structure(self) -> Structure:
        return COVARIANCES[self.covariance]
