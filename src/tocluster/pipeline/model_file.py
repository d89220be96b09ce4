"""A model as JSON: each part is an object of its fields, and `part` says which it is.

Nothing in a file is ever run, and only the parts listed here can be built from one. Their names and
fields are the format, so changing one takes a new `FORMAT` and a migration.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from os import PathLike
from typing import Any, BinaryIO, TypeVar

import numpy as np

from tocluster._core.errors import InputError
from tocluster._core.files import StrPath, atomic, expanded
from tocluster._core.scaling import Scaling
from tocluster._core.version import __version__
from tocluster.clusterability.continuum import Classes
from tocluster.models.cluster_mixture import ClusterMixture
from tocluster.models.kmeans import Centres
from tocluster.models.mixture import Mixture
from tocluster.models.neighbours import Neighbours
from tocluster.models.projected import Projected
from tocluster.pipeline.outline import Outline
from tocluster.pipeline.placing import Placing
from tocluster.preparation.adjustment import Adjustment
from tocluster.preparation.covariates import Covariate
from tocluster.preparation.effects import Effects
from tocluster.preparation.encoding import Categories, Encoding
from tocluster.preparation.filling import Factors, Filler
from tocluster.preparation.recoding import Recoding
from tocluster.preparation.skew import Logarithm
from tocluster.table.schema import Column

T = TypeVar("T")

KIND, FORMAT = "tocluster model", 1
_PARTS = (
    *(Column, Logarithm, Scaling, Categories, Encoding, Filler, Factors, Placing, Outline),
    *(Adjustment, Covariate, Effects, Recoding),
    *(Centres, Classes, ClusterMixture, Mixture, Neighbours, Projected),
)
_DTYPES = {"f": np.float64, "i": np.int64, "b": np.bool_}


def parts(value: Any) -> Iterator[Any]:
    """Every dataclass within `value`."""
    if is_dataclass(value):
        yield value
        value = tuple(_saved(value).values())
    for item in value if isinstance(value, tuple) else ():
        yield from parts(item)


def as_bytes(model: Any) -> bytes:
    content = {"kind": KIND, "format": FORMAT, "model": _plain(model)}
    return json.dumps(content, allow_nan=False).encode()


def write(model: Any, path: StrPath, *, inputs: Iterable[StrPath | None]) -> None:
    with atomic(path, inputs=inputs) as scratch:
        scratch.write_bytes(as_bytes(model))


@contextmanager
def reading(file: StrPath | BinaryIO, top: type[T]) -> Iterator[T]:
    """Yield the model in a file. An error within the block counts as damage to the file."""
    path = file if isinstance(file, str | PathLike) else getattr(file, "name", "the file")
    try:
        saved = expanded(file).read_bytes() if isinstance(file, str | PathLike) else file.read()
        content = json.loads(saved)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("kind") != KIND:
        raise InputError(f"{path} is not a model that tocluster saved, or it is not whole.")
    if content.get("format") != FORMAT:
        raise InputError(f"The model in {path} needs a newer tocluster than {__version__}.")
    try:
        model = _built(content["model"], {part.__name__: part for part in (top, *_PARTS)})
        if not isinstance(model, top):
            raise TypeError("it holds only a part of a model")
        if not all(isinstance(x.name, str) for x in parts(model) if isinstance(x, Column)):
            raise TypeError("a column has no name")
        yield model
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(f"The model in {path} is damaged: {error}") from error


def _saved(part: Any) -> dict[str, Any]:
    return {f.name: getattr(part, f.name) for f in fields(part) if f.metadata.get("saved", True)}


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {"part": type(value).__name__} | {x: _plain(y) for x, y in _saved(value).items()}
    if isinstance(value, np.ndarray):
        flat, kind = value.ravel(), value.dtype.kind
        items = [x if np.isfinite(x) else str(x) for x in flat.tolist()]  # JSON has no infinity
        return {"array": kind, "shape": value.shape, "items": items}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _built(value: Any, known: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return tuple(_built(item, known) for item in value)
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return np.array(value["items"], dtype=_DTYPES[value["array"]]).reshape(value["shape"])
    return known[value["part"]](**{x: _built(y, known) for x, y in value.items() if x != "part"})
