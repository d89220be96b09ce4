"""`Pipeline`: the analysis that is both simulated when planning and run on the real data."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from tocluster._core import checks, parsing
from tocluster._core.errors import InputError, option
from tocluster._core.options import declare, declared, number
from tocluster.clusterability.valley import check_min_group
from tocluster.pipeline import clusterers, reducers, rules
from tocluster.pipeline.clusterers import CLUSTERERS, DEFAULT, Clusterer
from tocluster.pipeline.reducers import REDUCERS, Reduce, from_transformer
from tocluster.pipeline.rules import FINDING, RULES
from tocluster.pipeline.steps import options_of
from tocluster.table.dataset import Dataset

T = TypeVar("T")

MOST_CLUSTERS = 200
_USUAL_CANDIDATES = tuple(range(2, 9))


def _checked_reducer(name: str, reduce: Any) -> Any:
    if hasattr(reduce, "fit_transform") and not isinstance(reduce, type):
        return reduce
    return None if checks.choice(name, reduce, ["none", *REDUCERS]) == "none" else reduce


def _checked_clusterer(name: str, cluster: Any) -> Any:
    if hasattr(cluster, "fit_predict") and not isinstance(cluster, type):
        return cluster
    if hasattr(cluster, "fit") and not isinstance(cluster, type):
        checks.refuse(name, "a name, or a clusterer that has `fit_predict`", cluster)
    return checks.choice(name, cluster, CLUSTERERS)


def _checked_candidates(name: str, k: object) -> tuple[int, ...]:
    given = k if isinstance(k, Iterable) and not isinstance(k, str) else [k]
    candidates = {checks.integer(name, one, low=1, high=MOST_CLUSTERS) for one in given}
    if not candidates - {1}:
        raise InputError(
            f"{option(name)} needs a candidate of 2 or more; one group is always considered.",
            option=name,
        )
    # Beside one other candidate the 1 matters: without it, that k would be fixed.
    return tuple(sorted(candidates - {1} if len(candidates) > 2 else candidates))


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Pipeline:
    """Prepare, test, reduce, cluster and select, as one analysis.

    Parameters
    ----------
    scale
        Standardise each feature. With False, the clusterer sees the features in their own units.
    transform
        Take strong skew out of a feature first, by a shifted logarithm.
    reduce
        None, "pca", "mds", "umap", "tsne", or a scikit-learn transformer. A named one keeps
        `dimensions`, by default 2.
    cluster
        "valley-mixture", "kmeans", "ward", "average-cosine", "hdbscan", "cmeans", "gmm", "classes",
        or any object with `fit_predict`. Some take `starts`, `covariance` or `neighbors`.
    k
        The number of clusters, or the candidates to choose from. By default "valley-mixture"
        finds any number, and the others choose from 2 to 8. One group is always a candidate:
        `rule` decides on it. HDBSCAN finds its own k.
    rule
        Are there groups? "valley-or-classes", with which "valley-mixture" assigns overlapping
        classes too; "valley", the others' default; "silhouette", which takes a `threshold`;
        "calibrated-silhouette", "bic", "blrt", or a published test such as "dip-distances".
    select
        Which k? By default the clusterer's usual score; "silhouette" suits any.
    alpha
        The level of a rule that has a p-value.
    min_group
        The smallest group that counts, in rows or as a share; fewer distant points are outliers.

    Examples
    --------
    >>> Pipeline(scale=False, cluster="kmeans", k=range(2, 6), rule="silhouette").title
    'k-means, silhouette rule'
    """

    scale: bool = declare(
        True, "Standardise each feature (the default).", label="Standardise", check=checks.flag
    )
    transform: bool = declare(
        True,
        "Take strong skew out of a feature first (the default).",
        label="Reduce skew",
        check=checks.flag,
    )
    reduce: Any = declare(
        None, f"none (the default), {', '.join(REDUCERS)}.", check=_checked_reducer
    )
    cluster: Any = declare(
        DEFAULT,
        f"{', '.join(CLUSTERERS)}; the first is the default.",
        label="Clustering method",
        choices={"": f"{CLUSTERERS[DEFAULT].title} (recommended)"}
        | {name: one.title for name, one in CLUSTERERS.items() if name != DEFAULT},
        check=_checked_clusterer,
    )
    k: tuple[int, ...] | None = declare(
        None,
        "One number to fix it, or a range to choose from, such as 2-8. By default the "
        "recommended method finds any number.",
        label="Number of clusters",
        read=parsing.whole_numbers,
        check=_checked_candidates,
    )
    rule: Any = declare(
        None,
        "Are there groups? valley-or-classes (the default clusterer's), valley (the others'), "
        "silhouette, calibrated-silhouette, bic, blrt, or a published test such as dip-distances.",
        label="Test for groups",
        choices={"": "the method's usual one"} | {name: one.title for name, one in RULES.items()},
        check=partial(checks.choice, allowed=RULES),
    )
    select: str | None = declare(
        None, "The score that chooses k; by default the clusterer's usual one."
    )
    min_group: float | None = declare(
        None,
        "In rows, or as a share such as 0.05. Fewer distant points are outliers.",
        label="Smallest group",
        read=number,
        check=lambda name, value: check_min_group(value),
    )
    alpha: float = declare(
        0.05,
        "The level of a rule that has a p-value; 0.05 by default.",
        label="Significance level",
        read=number,
        check=partial(checks.number, low=0, high=1, ends=False),
    )
    given: Mapping[str, Any] = field(default_factory=dict)
    """The keywords that were passed, the steps' own among them."""

    def __init__(self, **keywords: Any) -> None:
        given, earlier = {}, keywords.pop("given", {})  # which `dataclasses.replace` passes
        for name, value in {**earlier, **keywords}.items():
            if name not in _BY_NAME:
                hint = checks.did_you_mean(name, _BY_NAME)
                raise TypeError(f"Pipeline has no option {name!r}.{hint}")
            if value is not None or _BY_NAME[name].default is not None:
                given[name] = _BY_NAME[name].check(name, value)
        vars(self).update({name: given[name] for name in _OWN if name in given}, given=given)
        if self.select is not None:
            checks.choice("select", self.select, self.clusterer.selections)
        if self.rule is None:
            usual = self.cluster in (DEFAULT, "classes") and self.reduce is None
            vars(self)["rule"] = FINDING if usual else "valley"
        if self.k is None and not (self.clusterer.open_ended and self.selection == "valleys"):
            vars(self)["k"] = _USUAL_CANDIDATES

    def replace(self, **changes: Any) -> "Pipeline":
        """This pipeline with some keywords changed."""
        return Pipeline(**{**self.given, **changes})

    def suited_to(self, dataset: Dataset) -> "Pipeline":
        """Principal components keep their spread, which says how much each of them matters."""
        if not dataset.components:
            return self
        return Pipeline(**{"scale": False, "transform": False, **self.given})

    def bound(self, step: Callable[..., T]) -> Callable[..., T]:
        """A step with those of its options that were given."""
        return partial(step, **{x: self.given[x] for x in options_of(step) if x in self.given})

    @property
    def candidates(self) -> tuple[int, ...]:
        """The numbers of clusters that may come out, ascending."""
        return tuple(k for k in self.k or range(MOST_CLUSTERS + 1) if k > 1)

    @property
    def fixed(self) -> bool:
        """Whether the user asked for one number of clusters, groups or no groups."""
        return self.k is not None and len(self.k) == 1 and not self.clusterer.finds_k

    @property
    def assigns_classes(self) -> bool:
        """Whether a class model takes the clusterer's place, where it suits the data better."""
        return bool(self.rule == FINDING and self.selection == "valleys" and self.reduce is None)

    @property
    def reducer(self) -> Reduce | None:
        if isinstance(self.reduce, str):
            return REDUCERS[self.reduce]
        return None if self.reduce is None else from_transformer(self.reduce)

    @property
    def clusterer(self) -> Clusterer:
        if isinstance(self.cluster, str):
            return CLUSTERERS[self.cluster]
        return Clusterer.of_estimator(self.cluster)

    @property
    def step_options(self) -> dict[str, Any]:
        """The options of this pipeline's steps, resolved."""
        steps = self.reducer, self.clusterer.fit, RULES[self.rule].decide
        defaults = {x: value for step in steps if step for x, value in options_of(step).items()}
        return {name: self.given.get(name, default) for name, default in defaults.items()}

    @property
    def selection(self) -> str:
        """The score that chooses k."""
        if self.rule == "blrt" and "blrt" in self.clusterer.selections:
            return self.select or "blrt"
        return self.select or self.clusterer.selections[0]

    @property
    def title(self) -> str:
        """A short label, for a table or a legend."""
        steps = [self.clusterer.title, RULES[self.rule].title]
        if self.reduce is not None:
            named = isinstance(self.reduce, str)
            name = self.reduce.upper() if named else type(self.reduce).__name__
            steps.insert(0, name.replace("TSNE", "t-SNE"))
        return ", ".join(steps)

    @property
    def settings(self) -> tuple[tuple[str, Any], ...]:
        """The keywords that were passed, less any scikit-learn object, which no file can hold."""
        plain = (str, int, float, tuple, type(None))
        return tuple((name, x) for name, x in self.given.items() if isinstance(x, plain))

    def to_dict(self) -> dict[str, Any]:
        """Every setting, resolved; None if no step takes it. A scikit-learn object is described."""
        settings = dict.fromkeys(_BY_NAME) | {name: getattr(self, name) for name in _OWN}
        for name in ("reduce", "cluster"):
            if not isinstance(settings[name], str | None):
                settings[name] = " ".join(repr(settings[name]).split())
        resolved = {"k": self.k and list(self.k), "select": self.selection}
        return settings | resolved | self.step_options

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pipeline) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(repr(self.to_dict()))

    def __repr__(self) -> str:
        return f"Pipeline({', '.join(f'{name}={x!r}' for name, x in self.given.items())})"

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            """A step's option, such as `starts`; None if no step takes it and it was not given."""
            if name not in _BY_NAME:
                raise AttributeError(f"'Pipeline' object has no attribute {name!r}")
            return self.step_options.get(name, self.given.get(name))


_OWN = tuple(one.name for one in declared(Pipeline))
OPTIONS = (*declared(Pipeline), *reducers.OPTIONS, *clusterers.OPTIONS, *rules.OPTIONS)
"""Every keyword of `Pipeline`: its own, and those of its steps."""
_BY_NAME = {one.name: one for one in OPTIONS}


def check_pipeline(pipeline: object) -> Pipeline:
    """The pipeline that a user passed; by default the usual one."""
    if not isinstance(pipeline, Pipeline | None):
        checks.refuse("pipeline", "a Pipeline", pipeline)
    return pipeline or Pipeline()
