"""A fit's parameters in the user's names and units, with their standard errors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._kernels.mixture.elementary import SHARE
from tocluster.models.mixture import Fit
from tocluster.models.mixture.layout import Layout
from tocluster.table.schema import Column


@dataclass(frozen=True)
class Estimate:
    """One parameter, in each class."""

    feature: str
    """Empty for the classes' shares."""
    parameter: str
    """share, mean, variance, covariance, probability or dispersion."""
    level: str
    """The category of a probability, or the other feature of a covariance."""
    values: tuple[float, ...]
    errors: tuple[float, ...]
    """Standard errors; NaN for a value that is at its bound, and where there are none."""


def estimates(
    fit: Fit, errors: FloatArray | None, features: Sequence[Column]
) -> tuple[Estimate, ...]:
    """The shares, then each feature's parameters; `errors` are laid out as `fit.model`."""
    errors = np.zeros(fit.model.shape) if errors is None else errors
    both = np.array([fit.model, np.where(errors > 0, errors, np.nan)])
    with np.errstate(over="ignore"):
        return tuple(
            Estimate(feature, parameter, level, *map(tuple, pair.tolist()))
            for feature, parameter, level, pair in _named(fit, both, features)
        )


def _named(
    fit: Fit, both: FloatArray, features: Sequence[Column]
) -> Iterator[tuple[str, str, str, FloatArray]]:
    """Each parameter with its values and errors, (2, k)."""
    mixture, layout, units = fit.mixture, Layout(fit.mixture, fit.form), fit.rows.units
    shapes = both[:, [0] * fit.k if fit.form.structure.shared else slice(None), layout.shape]
    shapes = shapes.reshape(2, fit.k, len(units), layout.width)
    yield "", "share", "", both[:, :, SHARE]
    for f, feature in enumerate(features):
        if f in mixture.categories:
            part, names = (
                mixture.categories[f],
                dict(zip(feature.codes, feature.levels, strict=True)),
            )
            shares = both[:, :, layout.probabilities][:, :, part]
            for level, code in enumerate(mixture.codes[part]):
                yield feature.name, "probability", names[code], shares[:, :, level]
        elif f in mixture.counts:
            count = mixture.counts.index(f)
            yield feature.name, "mean", "", both[:, :, layout.rates][:, :, count]
            if fit.form.overdispersed:
                yield feature.name, "dispersion", "", both[:, :, layout.dispersions][:, :, count]
        else:
            own = mixture.continuous.index(f)
            errors = both[1, :, layout.means][:, own] * units[own]
            yield feature.name, "mean", "", np.array([mixture.means[:, own], errors])
            variances = shapes[:, :, own, min(own, layout.width - 1)] * units[own] ** 2
            yield feature.name, "variance", "", variances
            for other in range(own if layout.width > 1 else 0):
                covariances = shapes[:, :, own, other] * units[own] * units[other]
                yield (
                    feature.name,
                    "covariance",
                    features[mixture.continuous[other]].name,
                    covariances,
                )
