"""What a fitted pipeline leaves: a model that assigns new rows, and can be saved."""

from dataclasses import dataclass, field
from os import PathLike
from typing import Any, BinaryIO

import numpy as np

from tocluster._core import checks, progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.files import StrPath
from tocluster._core.result import UNSAVED, Result
from tocluster._core.version import __version__
from tocluster.models.mixture import Mixture
from tocluster.models.neighbours import Neighbours
from tocluster.pipeline import model_file
from tocluster.pipeline.assigned import Assigned, by_size
from tocluster.pipeline.outline import Outline
from tocluster.pipeline.pipeline import Pipeline
from tocluster.pipeline.placing import Placing
from tocluster.pipeline.steps import UNASSIGNED
from tocluster.preparation.adjustment import Adjustment, read_adjusted
from tocluster.table.dataset import Dataset
from tocluster.table.schema import Column

_FEWEST_HIDDEN = 2.5  # the mean and spread of two rows give both away


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Prediction(Assigned):
    """New rows, assigned by a model.

    Attributes
    ----------
    labels, memberships, certainty
        For each row: its cluster, or -1 for none; its membership of each; and that of its own.
    unlike
        Which rows lie far from every cluster. They get the nearest, which may mean little.
    names, sizes
        Each cluster's name, and how many of the new rows it got.
    fitted_shares
        The clusters' shares among the rows that the model was fitted to.
    """

    unlike: BoolArray
    names: tuple[str, ...]
    sizes: tuple[int, ...]
    fitted_shares: tuple[float, ...]
    n_empty: int
    """The rows with no value that the model could use."""
    standing: str

    def row_notes(self) -> list[tuple[BoolArray, str]]:
        return [*super().row_notes(), (self.unlike, "unlike any cluster")]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Model:
    """Assigns rows to the clusters of an analysis.

    Attributes
    ----------
    features
        The columns that new data need, each with its `name`, `kind` and `levels`.
    k, names, shares
        The clusters: how many, what each is called, and its share of the fitted rows.
    standing
        What the analysis could say of them: "clusters", "classes" that overlap, "segments" of a
        continuum, the user's "given" groups, or "none".
    """

    features: tuple[Column, ...]
    names: tuple[str, ...]
    sizes: tuple[int, ...]
    n_rows: int
    standing: str
    placing: Placing | None
    order: IntArray
    """For each cluster, its column among the placing's memberships."""
    outline: Outline | None
    adjustment: Adjustment | None = None
    """What was taken out of the features first, and is taken out of new rows too."""
    settings: tuple[tuple[str, Any], ...] = ()
    """The keywords of `pipeline`."""
    version: str = __version__
    source: str | None = field(default=None, metadata=UNSAVED)
    """The file that was analysed, which saving must not overwrite."""

    @classmethod
    def fit(
        cls, dataset: Dataset, placing: Placing, standing: str, names: tuple[str, ...] | None = None
    ) -> "tuple[Model, IntArray, FloatArray]":
        """The model, with the labels and memberships of the rows that it was fitted to.

        Clusters are numbered by falling size, unless they have `names` and so an order.
        """
        found, shares = placing.place(dataset.values)
        order = by_size(found, dataset.values) if names is None else np.arange(len(names))
        labels, memberships = _renumbered(found, shares, order)
        sizes = np.bincount(labels[labels != UNASSIGNED], minlength=len(order))
        if len(order) < 2:
            return cls.of_one_group(dataset)
        model = cls(
            features=dataset.features,
            names=names or tuple(map(str, range(len(order)))),
            sizes=tuple(sizes.tolist()),
            n_rows=len(dataset),
            standing=standing,
            placing=placing,
            order=order,
            outline=Outline.of(dataset.values, dataset.features, placing.logarithms, labels),
            source=dataset.path,
        )
        return model, labels, memberships

    @classmethod
    def of_one_group(cls, dataset: Dataset) -> "tuple[Model, IntArray, FloatArray]":
        """The same where there are no clusters: the model assigns no one."""
        model = cls(
            features=dataset.features,
            names=(),
            sizes=(),
            n_rows=len(dataset),
            standing="none",
            placing=None,
            order=np.zeros(0, np.int64),
            outline=None,
            source=dataset.path,
        )
        return model, *model.place(dataset.values)

    @property
    def k(self) -> int:
        return max(len(self.names), 1)

    @property
    def shares(self) -> tuple[float, ...]:
        return tuple(size / self.n_rows for size in self.sizes)

    @property
    def pipeline(self) -> Pipeline:
        """The pipeline that found the clusters."""
        return Pipeline(**dict(self.settings))

    def place(self, values: FloatArray) -> tuple[IntArray, FloatArray]:
        """The labels and memberships of values that are coded as `features` say, and adjusted."""
        if self.placing is None:
            return np.full(len(values), UNASSIGNED), np.ones((len(values), 1))
        labels, memberships = _renumbered(*self.placing.place(values), self.order)
        empty = np.isnan(values).all(axis=1)
        labels[empty], memberships[empty] = UNASSIGNED, self.shares
        return labels, memberships

    def assign(self, data: Any, **options: Any) -> Prediction:
        """Assign new rows, with all that there is to say about them.

        `data` is whatever `read` takes or returns, and `options` are those of `read`. Columns are
        matched by name, and every row gets an answer.
        """
        dataset = read_adjusted(data, self.features, self.adjustment, **options)
        labels, memberships = self.place(dataset.values)
        unlike = np.zeros(len(dataset), np.bool_)
        if self.outline is not None:
            unlike = self.outline.unlike(dataset.values)
        sizes = np.bincount(labels[labels != UNASSIGNED], minlength=len(self.names))
        return Prediction(
            labels=labels,
            memberships=memberships,
            unlike=unlike,
            names=self.names,
            sizes=tuple(sizes.tolist()),
            fitted_shares=self.shares,
            n_empty=int(np.isnan(dataset.values).all(axis=1).sum()),
            standing=self.standing,
            rows=dataset.rows,
            data=dataset.summary,
            dataset=dataset,
        )

    def predict(self, data: Any) -> IntArray:
        """Each new row's cluster, or -1 for none. Anything amiss is said on standard error."""
        return self._told(data).labels

    def predict_proba(self, data: Any) -> FloatArray:
        """Each new row's membership of each cluster, (rows, k)."""
        return self._told(data).memberships

    def draw(self, n: int, rng: np.random.Generator) -> tuple[FloatArray, IntArray]:
        """Values and labels of `n` rows from groups with the clusters' means and spread."""
        if self.outline is None:
            raise InputError("This model has no clusters to draw from.")
        return self.outline.draw(n, rng)

    @property
    def holds_rows(self) -> bool:
        """Whether anyone's row could be read from the model."""
        parts = list(model_file.parts(self))
        shares = [part.shares.min() for part in parts if isinstance(part, Mixture)]
        smallest = min((*self.sizes, *(share * self.n_rows for share in shares)), default=np.inf)
        return smallest < _FEWEST_HIDDEN or any(isinstance(part, Neighbours) for part in parts)

    def save(self, path: StrPath, *, include_rows: bool = False) -> None:
        """Write the model as JSON. One that `holds_rows` needs `include_rows=True`."""
        if not checks.flag("include_rows", include_rows) and self.holds_rows:
            raise InputError(
                "This model cannot be saved without rows of your data: it assigns new rows by "
                "their neighbours, or a part of it rests on one or two rows. If the file may hold "
                f"them, add {option('include_rows', True)}.",
                option="include_rows",
            )
        model_file.write(self, path, inputs=[self.source])

    def __repr__(self) -> str:
        return str(Result.presenter().model_text(self))

    def _told(self, data: Any) -> Prediction:
        prediction = self.assign(data)
        for text in Result.presenter().cautions(prediction):
            progress.notice(text)
        return prediction


def load_model(path: StrPath | BinaryIO) -> Model:
    """Read a model that `Model.save` or `analyze --save-model` wrote."""
    with model_file.reading(path, Model) as model:
        _ = model.pipeline
        trial = np.zeros((2, len(model.features)))
        trial[0, 0] = np.nan
        with np.errstate(all="ignore"):
            if model.adjustment is not None:
                model.adjustment.apply(trial, np.full((2, len(model.adjustment.columns)), np.nan))
            if model.place(trial)[1].shape != (2, model.k) or len(model.sizes) != len(model.names):
                raise ValueError("its clusters do not match their names")
        return model


def check_model(model: object) -> Model:
    """The model that a user passed, or the one in the file that they named."""
    if isinstance(model, str | PathLike):
        return load_model(model)
    if not isinstance(model, Model):
        checks.refuse("model", "a fitted model, or its file", model)
    return model


def _renumbered(
    found: IntArray, shares: FloatArray, order: IntArray
) -> tuple[IntArray, FloatArray]:
    """Only the columns in `order` are clusters; one that got no fitted row gives way."""
    kept = shares[:, order]
    if len(order) < shares.shape[1]:
        kept += 1e-300
        kept *= shares.sum(axis=1, keepdims=True) / kept.sum(axis=1, keepdims=True)
    numbers = np.full(shares.shape[1] + 1, UNASSIGNED)
    numbers[order] = np.arange(len(order))
    labels = numbers[found]
    if len(orphans := np.flatnonzero((labels == UNASSIGNED) & (found != UNASSIGNED))):
        labels[orphans] = kept[orphans].argmax(axis=1)
    return labels, kept
