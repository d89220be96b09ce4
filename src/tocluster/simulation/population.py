"""The population that a study will sample from."""

import hashlib
import inspect
import json
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError
from tocluster._core.result import Result, plain
from tocluster._core.seeds import Seed, resolve_seed, stream
from tocluster.simulation import changes, pilot
from tocluster.simulation.model import resolve
from tocluster.simulation.observed import Observed
from tocluster.simulation.options import PopulationOptions
from tocluster.simulation.process import Process, Settings
from tocluster.table.schema import Column

if TYPE_CHECKING:
    import pandas as pd

_NOTABLY = 0.1


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Population:
    """Groups, their shares, how far apart they lie, and what their features are like.

    Parameters
    ----------
    weights, groups
        Each group's share or percentage, or the number of equal groups; two by default.
    n_features
        By default what the other options imply, or else 2.
    delta
        The distance Δ between the nearest centres, in within-group SDs; 4 if nothing else is said.
    effects
        Instead of `delta`, Cohen's d between the first two groups: a list (signs are kept), one
        size for each informative feature, or a preset from `effects.PRESETS`.
    effect_rate
        Instead of `delta`, effects that are exponentially distributed with this rate λ.
    centroids
        Instead of `delta`, each group's means.
    probabilities
        For each group, the chance of a yes to each item, or a list with the chance of each answer.
        Such an item is nominal, unless `distribution` calls it "likert".
    rates, dispersion
        For each group, the mean of each count. Its variance is mean + dispersion x mean². The
        features of `effects` or `centroids` come first, then those of `probabilities`, then these.
    informative
        How many of the features differ between groups; by default all.
    direction
        "same" (the default) or "alternating": the signs of the differences.
    layout
        "line", the default for effects in one direction; else "equidistant"; or "planar".
    correlation
        Within groups: a number, "random", "factor" or a matrix; or a list with one for each group.
    strength, factors
        The size of random (0.3) or factor (0.6) correlations, and the number of factors (3).
    sd
        The features' SD, for all groups or for each.
    covariance
        Instead of `correlation` and `sd`, a matrix, or one for each group.
    distribution, categories
        "normal", "skewed", "heavy-tailed", "likert" or "nominal" (with 5 `categories`), "binary" or
        "count", for all features or for each. Separation and correlations describe the underlying
        normal variables; `observed` has the visible ones.
    answers
        Instead of even cuts, the share of each answer to the items, over all
        groups together: one list, or one for each feature (empty where that is no item).
    reliability
        The share of within-group variance that is not measurement error, for all features or for
        each. Separation and correlations describe the true scores.
    missing
        The share of cells that are missing completely at random, for all features or for each.
    uncertainty, shares_from
        The standard error of the separation, as a share of it; and the number of rows in which the
        `weights` were counted. Power is averaged over both. A pilot sets them.
    sizes
        "fixed" group sizes that sum to n; "random", as in recruitment; or "rounded", each
        round(n x share) as in Dalmaijer, Nord and Astle (2020), whatever their sum.
    structure_seed
        Chooses the random correlations and the order of exponential effects.
    names, notes
        The features' names, and remarks on where the numbers came from.

    Examples
    --------
    >>> population = Population(weights=(0.5, 0.5), delta=4, n_features=15, correlation=0.3)
    >>> round(population.mahalanobis, 1)
    1.8
    >>> population.sample(80).values.shape
    (80, 15)
    """

    __signature__ = inspect.signature(PopulationOptions)

    _process: Process

    def __init__(self, **options: Any) -> None:
        vars(self)["_process"] = resolve(options)

    @classmethod
    def _of(cls, process: Process) -> "Population":
        population = cls.__new__(cls)
        vars(population)["_process"] = process
        return population

    @classmethod
    def from_pilot(cls, data: Any, *, labels: Any = None, **options: Any) -> "Population":
        """A population with a pilot sample's features, their kinds, and their covariance.

        Parameters
        ----------
        data
            A file, what `read` returns, an array or a frame.
        labels
            The column of known groups, or a label for each row. The groups' shares and means then
            come from the pilot too. Without labels, the groups are described by `options`.
        **options
            Further keywords of `Population`. With labels, `delta` stretches the pilot's pattern of
            differences.

        Examples
        --------
        >>> population = Population.from_pilot("example:iris", labels="Species")
        >>> population.k, population.n_features
        (3, 4)
        """
        return cls._of(pilot.from_pilot(data, labels, options))

    @property
    def weights(self) -> tuple[float, ...]:
        return self._process.weights

    @property
    def centroids(self) -> FloatArray:
        """Groups by features: the means of the underlying variables."""
        return self._process.centroids

    @property
    def k(self) -> int:
        """The number of groups."""
        return len(self.weights)

    @property
    def n_features(self) -> int:
        return self._process.n_features

    @property
    def features(self) -> tuple[Column, ...]:
        """What each column of a sample is."""
        return self._process.features

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @property
    def delta(self) -> float:
        """The distance between the nearest two centres, in pooled within-group SDs."""
        return self._process.delta

    @property
    def mahalanobis(self) -> float:
        """The same with the correlations taken out: the separation that the best method sees."""
        return self._process.mahalanobis

    @property
    def accuracy_ceiling(self) -> float:
        """The share of rows that no method can better in putting in their group; 1 if not known."""
        return self._process.accuracy_ceiling

    @property
    def profiles(self) -> FloatArray:
        """Groups by features: how far each mean lies from the overall one, in within-group SDs."""
        return (self.centroids - self._process.centre) / self._process.pooled.sd()

    def mahalanobis_length(self, difference: FloatArray) -> float:
        """The Mahalanobis separation of two groups whose means differ by `difference`."""
        return float(np.linalg.norm(self._process.pooled.whiten(difference[None])))

    @property
    def observed(self) -> Observed | None:
        """The same as measured, where the kind of features or their reliability changes it."""
        return self._process.observed

    @property
    def uncertainty(self) -> float:
        """The standard error of the separation, as a share of it."""
        return float(self._process.settings.get("uncertainty", 0))

    @property
    def direction_is_assumed(self) -> bool:
        """Whether the groups differ the same way on all features because nothing else was said."""
        signs = np.sign(self._process.settings.get("effects", 1))
        placed = "layout" in self._process.settings and not signs.min() < 0 < signs.max()
        return placed and "direction" in self._process.defaulted

    @cached_property
    def other_direction(self) -> "Population | None":
        """With alternating signs, if no direction was chosen and it changes the separation."""
        if not self.direction_is_assumed:
            return None
        try:
            other = self.replace(direction="alternating")
        except InputError:  # too few features for equidistant groups
            other = self.replace(direction="alternating", layout="line")
        changed = abs(other.mahalanobis - self.mahalanobis) > _NOTABLY * self.mahalanobis
        return other if changed else None

    def covariance(self, group: int | None = None) -> FloatArray:
        """The underlying covariance matrix of one group, or the pooled one."""
        spread = self._process.pooled if group is None else self._process.spread
        matrix = spread.matrices[(group or 0) % len(spread.matrices)]
        return np.array(matrix if spread.correlated else np.diag(matrix))

    def settings(self) -> Settings:
        """Every option that applies, resolved: `Population(**settings)` is the same population."""
        return dict(plain(self._process.settings))

    @cached_property
    def digest(self) -> str:
        """The same for two populations only where their settings are."""
        return hashlib.sha256(json.dumps(self.settings(), sort_keys=True).encode()).hexdigest()

    def to_dict(self) -> dict[str, Any]:
        """The settings, with the separation that they come to."""
        derived = ("k", "delta", "mahalanobis", "observed")
        return self.settings() | {name: plain(getattr(self, name)) for name in derived}

    def replace(self, **changed: Any) -> "Population":
        """The same population with some options changed; None takes one away."""
        return Population(**self._process.chosen | changed)

    def with_delta(self, delta: float) -> "Population":
        """The same pattern of differences, stretched until the nearest groups are `delta` apart."""
        return self._of(changes.with_delta(self._process, delta))

    def with_features(self, n_features: int) -> "Population":
        """The same with another number of features, of which the same share differs."""
        return self._of(changes.with_features(self._process, n_features))

    def can_have(self, n_features: int) -> bool:
        """Several groups or factors need several features, and a list fixes their number."""
        try:
            self.with_features(n_features)
        except InputError:
            return False
        return True

    def without_groups(self) -> "Population":
        """One group with the pooled within-group covariance and the same kind of features."""
        return self._of(changes.without_groups(self._process))

    @cached_property
    def continuum(self) -> "Population":
        """One group whose features correlate, and whose items are answered, as in all together."""
        rows, rng = int(np.clip(2_000_000 // self.n_features, 1_000, 20_000)), stream(0)
        values = self._process.draw(rng.choice(self.k, rows, p=self.weights), rng)
        settings = pilot.like(values, self.features, groups=1)
        missing = np.broadcast_to(self._process.settings.get("missing", 0), self.n_features)
        kept = np.isin(self.names, settings["names"])
        return Population(**settings | {"missing": missing[kept]})

    def group_sizes(self, n: int) -> tuple[int, ...]:
        """The rows of each group in a sample of `n`; the expected rows, where sizes are random."""
        return self._process.group_sizes(n)

    def sample(self, n: int, rng: Seed = 0) -> "Sample":
        """One data set of `n` rows in random order, with each row's true group.

        Examples
        --------
        >>> np.bincount(Population(weights=(0.1, 0.9), delta=5).sample(50).labels).tolist()
        [5, 45]
        """
        seed = resolve_seed(rng)
        generator = stream(seed)
        (values,), (labels,) = self._process.stack(n, 1, generator, plausible=False)
        order = generator.permutation(len(labels))
        return Sample(values=values[order], labels=labels[order], population=self, seed=seed)

    def sample_stack(
        self, n: int, count: int, rng: np.random.Generator
    ) -> tuple[FloatArray, IntArray]:
        """`count` data sets (count, rows, features) and their labels, sorted by group.

        Where the separation or the shares are uncertain, each data set has its own.
        """
        return self._process.stack(n, count, rng, plausible=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Population) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self._process.settings.items()}
        parts = (f"{name}={text if len(text) < 60 else '[…]'}" for name, text in shown.items())
        separation = f"Δ {self.delta:.3g}, Mahalanobis {self.mahalanobis:.3g}"
        return f"Population({', '.join(parts)}; {separation})"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Sample(Result):
    """Rows drawn from a population. It can stand wherever a file or an array can."""

    population: Population
    seed: int
    values: FloatArray
    """NaN where a cell is missing."""
    labels: IntArray
    """Each row's true group, counted from 0."""

    @property
    def features(self) -> tuple[Column, ...]:
        return self.population.features

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> FloatArray:
        return np.array(self.values, dtype=dtype, copy=copy)

    def to_frame(self, *, labels: bool = True) -> "pd.DataFrame":
        """The features, and each row's group as text, so that nobody clusters on the answer."""
        import pandas as pd

        frame = pd.DataFrame(dict(map(_cells, self.features, self.values.T)))
        if labels:
            name = "group"
            while name in frame:
                name = f"true_{name}"
            frame[name] = [f"group {label + 1}" for label in self.labels]
        return frame


def _cells(feature: Column, values: FloatArray) -> tuple[str, Any]:
    import pandas as pd

    gaps = np.isnan(values)
    if feature.kind == "nominal":
        codes = np.where(gaps, -1, values).astype(np.int64)
        return feature.name, pd.Categorical.from_codes(codes.tolist(), pd.Index(feature.levels))
    if ((values == np.round(values)) & (np.abs(values) < 1e9) | gaps).all():
        return feature.name, pd.Series(values).astype("Int64" if gaps.any() else "int64")
    return feature.name, values
