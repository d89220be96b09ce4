"""The population that a study will sample from."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from tocluster._core import checks
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.result import plain
from tocluster._core.seeds import Seed, resolve_seed, stream
from tocluster.simulation import geometry, model
from tocluster.simulation.answers import ITEMS, answered, cut_points
from tocluster.simulation.distributions import TAIL_DF, TRANSFORMS, columns_by_kind
from tocluster.simulation.observed import Observed, observe
from tocluster.simulation.sizes import apportion
from tocluster.simulation.spread import Spread

if TYPE_CHECKING:
    from tocluster.simulation.sample import Sample

MOST_VALUES = 200_000_000
"""In one data set: 1.6 GB."""
_GROUPS = (
    "weights",
    "delta",
    "effects",
    "effect_rate",
    "centroids",
    "informative",
    "direction",
    "layout",
)
_PER_FEATURE = ("centroids", "covariance", "effects", "reliability", "distribution", "categories")
_SPREAD = ("correlation", "covariance", "strength", "factors", "sd")


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Population:
    """Groups, their shares, how far apart they lie, and what their features are like.

    Parameters
    ----------
    weights, groups
        Each group's share, or the number of equal groups. By default two equal groups.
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
    informative
        How many of the features differ between groups; by default all.
    direction
        "alternating" (the default) or "same": the signs of the differences.
    layout
        "equidistant" (the default), "line" or "planar".
    correlation
        Within groups: a number, "random", "factor" or a matrix; or a list with one for each group.
    strength, factors
        The size of random (0.3) or factor (0.6) correlations, and the number of factors (3).
    sd
        The features' SD, for all groups or for each.
    covariance
        Instead of `correlation` and `sd`, a matrix, or one for each group.
    distribution, categories
        "normal", "skewed", "heavy-tailed", "likert" (with 5 `categories`) or "binary", for all
        features or for each. Separation and correlations describe the underlying normal
        variables; `observed` has the visible ones.
    answers
        Instead of even cuts, the share of each answer to the binary and Likert items, over all
        groups together: one list, or one for each feature (empty where that is no item).
    reliability
        The share of within-group variance that is not measurement error, for all features or for
        each. Separation and correlations describe the true scores.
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
    4.8
    >>> population.sample(80).values.shape
    (80, 15)
    """

    weights: tuple[float, ...]
    centroids: FloatArray
    _settings: model.Settings
    _spread: Spread
    _counted: tuple[float, ...]
    """The shares that decide the number of rows. Rounded ones outlast the groups themselves."""

    def __init__(
        self,
        *,
        weights: ArrayLike | None = None,
        groups: int | None = None,
        n_features: int | None = None,
        delta: float | None = None,
        effects: ArrayLike | None = None,
        effect_rate: float | None = None,
        centroids: ArrayLike | None = None,
        informative: int | None = None,
        direction: str | None = None,
        layout: str | None = None,
        correlation: Any = None,
        strength: float | None = None,
        factors: int | None = None,
        sd: ArrayLike | None = None,
        covariance: ArrayLike | None = None,
        distribution: str | Sequence[str] = "normal",
        categories: int | Sequence[int] | None = None,
        answers: Any = None,
        reliability: ArrayLike = 1.0,
        sizes: str = "fixed",
        structure_seed: int = 0,
        names: Sequence[str] | None = None,
        notes: Sequence[str] | None = None,
    ) -> None:
        settings, means, spread = model.resolve(locals())
        means.flags.writeable = False
        shares = tuple(settings["weights"])
        vars(self).update(
            weights=shares, centroids=means, _settings=settings, _spread=spread, _counted=shares
        )

    @staticmethod
    def from_pilot(data: Any, *, labels: Any = None, **options: Any) -> "Population":
        """A population like a pilot sample; see `tocluster.simulation.pilot.from_pilot`."""
        from tocluster.simulation.pilot import from_pilot

        return from_pilot(data, labels=labels, **options)

    @property
    def k(self) -> int:
        """The number of groups."""
        return len(self.weights)

    @property
    def n_features(self) -> int:
        return int(self.centroids.shape[1])

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._settings.get("names") or (f"x{i + 1}" for i in range(self.n_features)))

    @cached_property
    def delta(self) -> float:
        """The distance between the nearest two centres, in pooled within-group SDs."""
        return geometry.nearest(self.centroids / self._pooled.sd())

    @cached_property
    def mahalanobis(self) -> float:
        """The same with the correlations taken out: the separation that the best method sees."""
        return geometry.nearest(self._pooled.whiten(self.centroids))

    def mahalanobis_length(self, difference: FloatArray) -> float:
        """The Mahalanobis separation of two groups whose means differ by `difference`."""
        return float(np.linalg.norm(self._pooled.whiten(difference[None])))

    @cached_property
    def observed(self) -> Observed | None:
        """The same as measured, where the kind of features or their reliability changes it."""
        exact = self._settings["distribution"] == "normal" and self._settings["reliability"] == 1
        return None if exact else observe(self)

    def covariance(self, group: int | None = None) -> FloatArray:
        """The underlying covariance matrix of one group, or the pooled one."""
        matrices = (self._pooled if group is None else self._spread).matrices
        matrix = matrices[(group or 0) % len(matrices)]
        return np.array(matrix if self._spread.correlated else np.diag(matrix))

    def settings(self) -> model.Settings:
        """Every option that applies, resolved: `Population(**settings)` is the same population."""
        return dict(plain(self._settings))

    @cached_property
    def digest(self) -> str:
        """The same for two populations only where their settings are."""
        return hashlib.sha256(json.dumps(self.settings(), sort_keys=True).encode()).hexdigest()

    def to_dict(self) -> dict[str, Any]:
        """The settings, with the separation that they come to."""
        derived = ("k", "delta", "mahalanobis", "observed")
        return self.settings() | {name: plain(getattr(self, name)) for name in derived}

    def replace(self, **changes: Any) -> "Population":
        """The same population with some options changed; None takes one away."""
        return Population(**self._settings | changes)

    def with_delta(self, delta: float) -> "Population":
        """The same pattern of differences, stretched until the nearest groups are `delta` apart."""
        delta = checks.number("delta", delta, low=0, high=model.MOST_DELTA)
        if "delta" in self._settings:
            return self.replace(delta=delta)
        if self.delta == 0:
            raise InputError("Two groups have the same centre, so there is no pattern to stretch.")
        settings, stretch = dict(self._settings), delta / self.delta
        if "centroids" in settings:
            settings["centroids"] = self._centre + (self.centroids - self._centre) * stretch
        elif "effects" in settings:
            settings["effects"] = np.multiply(settings["effects"], stretch)
        elif delta:
            settings["effect_rate"] /= stretch
        else:
            settings |= {"effect_rate": None, "delta": 0}
        return Population(**settings)

    def with_features(self, n_features: int) -> "Population":
        """The same with another number of features, of which the same share differs."""
        settings: model.Settings = self._settings | {"n_features": n_features}
        for name in _PER_FEATURE:
            if isinstance(settings.get(name), list) and n_features != self.n_features:
                raise InputError(
                    f"The number of features cannot vary when {option(name)} lists them.",
                    option=name,
                )
        if n_features != self.n_features:
            settings.pop("names", None)
        if "informative" in settings:
            share = settings["informative"] / self.n_features
            settings["informative"] = max(1, round(share * n_features))
        return Population(**settings)

    def without_groups(self) -> "Population":
        """One group with the pooled within-group covariance and the same kind of features."""
        settings = {name: x for name, x in self._settings.items() if name not in _GROUPS}
        if len(self._spread.matrices) > 1:
            settings = {name: x for name, x in settings.items() if name not in _SPREAD}
            if self._spread.correlated:
                settings["covariance"] = self.covariance()
            else:
                settings["sd"] = self._pooled.sd()[0]
        elif "correlation" in settings and not self._spread.correlated:
            settings["correlation"] = 0.0
        centre = self._centre if "centroids" in self._settings else np.zeros(self.n_features)
        single = Population(**settings, centroids=[centre])
        if settings["sizes"] == "rounded":
            vars(single)["_counted"] = self._counted
        return single

    def group_sizes(self, n: int) -> tuple[int, ...]:
        """The rows of each group in a sample of `n`; the expected rows, where sizes are random."""
        n = checks.integer("n", n, low=1, high=MOST_VALUES // self.n_features)
        counts = apportion(n, self._counted, rounded=self._settings["sizes"] == "rounded")
        return counts if self.k > 1 else (sum(counts),)

    def sample(self, n: int, rng: Seed = 0) -> "Sample":
        """One data set of `n` rows in random order, with each row's true group.

        Examples
        --------
        >>> np.bincount(Population(weights=(0.1, 0.9), delta=5).sample(50).labels).tolist()
        [5, 45]
        """
        from tocluster.simulation.sample import Sample

        seed = resolve_seed(rng)
        generator = stream(seed)
        (values,), (labels,) = self.sample_stack(n, 1, generator)
        order = generator.permutation(len(labels))
        return Sample(values=values[order], labels=labels[order], population=self, seed=seed)

    def sample_stack(
        self, n: int, count: int, rng: np.random.Generator
    ) -> tuple[FloatArray, IntArray]:
        """`count` data sets (count, rows, features) and their labels, sorted by group."""
        sizes = self.group_sizes(n)
        if self._settings["sizes"] == "random":
            labels = np.sort(rng.choice(self.k, (count, sum(sizes)), p=self.weights), axis=1)
            return self.draw(labels, rng), labels
        labels = np.repeat(np.arange(self.k, dtype=np.int64), sizes)
        return self.draw(labels, rng, count), np.tile(labels, (count, 1))

    def draw(self, labels: IntArray, rng: np.random.Generator, *copies: int) -> FloatArray:
        """Features for rows of the given groups, shaped (*copies, *labels.shape, features)."""
        values = rng.standard_normal((*copies, *labels.shape, self.n_features))
        values = self._measured.spread_out(values, labels)
        kinds = self._kinds
        if (heavy := kinds.get(("heavy-tailed", 0))) is not None:
            values[..., heavy] /= np.sqrt(rng.chisquare(TAIL_DF, (*values.shape[:-1], 1)) / TAIL_DF)
        values += self.centroids[labels]
        for (kind, categories), columns in kinds.items():
            if kind in ITEMS and "answers" in self._settings:
                values[..., columns] = answered(values[..., columns], self._cuts[columns], kind)
            elif kind in TRANSFORMS:
                z = values[..., columns] - self._centre[columns]
                z /= self._measured.pooled(self.weights).sd()[columns]
                values[..., columns] = TRANSFORMS[kind](z, categories)
        return values

    @cached_property
    def _kinds(self) -> dict[tuple[str, int], IntArray]:
        settings = self._settings
        return columns_by_kind(
            settings["distribution"], settings.get("categories"), self.n_features
        )

    @cached_property
    def _cuts(self) -> FloatArray:
        sds = np.sqrt(self._measured.variances())
        return cut_points(self._settings["answers"], self.centroids, sds, self.weights)

    @cached_property
    def _centre(self) -> FloatArray:
        return np.asarray(np.average(self.centroids, axis=0, weights=self.weights))

    @cached_property
    def _pooled(self) -> Spread:
        return self._spread.pooled(self.weights)

    @cached_property
    def _measured(self) -> Spread:
        reliability = np.asarray(self._settings["reliability"])
        return self._spread.plus(self._pooled.sd() ** 2 * (1 / reliability - 1))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Population) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self._settings.items()}
        parts = (f"{name}={text if len(text) < 60 else '[…]'}" for name, text in shown.items())
        separation = f"Δ {self.delta:.3g}, Mahalanobis {self.mahalanobis:.3g}"
        return f"Population({', '.join(parts)}; {separation})"
