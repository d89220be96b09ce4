"""What every result can do: print, turn into plain data, plot, and write a report."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import wraps
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, ParamSpec, TypeVar

from tocluster._core.files import StrPath
from tocluster._core.version import RESULT_FORMAT, __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

UNSAVED = {"saved": False}
"""`field(metadata=UNSAVED)` keeps bulk that only figures need out of `to_dict`."""


def plain(value: Any) -> Any:
    """Dataclasses, arrays and numpy scalars as what JSON can hold; NaN and infinity become None."""
    if not isinstance(value, Result) and hasattr(value, "to_dict"):
        return plain(value.to_dict())
    if is_dataclass(value):
        saved = (f.name for f in fields(value) if f.metadata.get("saved", True))
        return {name: plain(getattr(value, name)) for name in saved}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result:
    """Base of every result. Subclasses repeat this decorator, so that they keep the printing."""

    presenter: ClassVar[Callable[[], ModuleType]]

    version: str = field(default=__version__)
    call: tuple[str, dict[str, Any]] | None = field(default=None, compare=False, metadata=UNSAVED)
    """The function that gave this result, and the keywords that were not at their defaults."""

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain data, as `--json` prints them."""
        return {"kind": type(self).__name__, "format": RESULT_FORMAT, **plain(self)}

    def plot(self, name: str | None = None) -> "Figure":
        """The result's first figure, or the one called `name`; save it with `.savefig(path)`."""
        figure: Figure = Result.presenter().plot(self, name)
        return figure

    def report(self, path: StrPath) -> None:
        """Write one self-contained HTML file: the answer, the figures and the methods."""
        Result.presenter().write_report(self, path)

    def details(self) -> str:
        """The whole result as text: what printing it shows, then every table and the methods."""
        return str(Result.presenter().as_text(self, details=True))

    def __repr__(self) -> str:
        return str(Result.presenter().as_text(self))

    def _repr_html_(self) -> str:
        return str(Result.presenter().as_html(self))


P = ParamSpec("P")
R = TypeVar("R", bound=Result)
_NO_EFFECT = ("data", "n_jobs", "on_verdict", "on_clusters")


def recording_its_call(function: Callable[P, R]) -> Callable[P, R]:
    """For an analysis of `data`, so that its report can say how to reproduce it."""
    signature = inspect.signature(function)
    names, defaults = list(signature.parameters), signature.parameters

    @wraps(function)
    def recording(*arguments: P.args, **keywords: P.kwargs) -> R:
        result = function(*arguments, **keywords)
        given = dict(zip(names, arguments, strict=False)) | keywords
        given["rng"] = result.seed  # type: ignore[attr-defined]
        asked = {
            name: value
            for name, value in given.items()
            if name not in _NO_EFFECT
            and not (name in defaults and repr(value) == repr(defaults[name].default))
        }
        return replace(result, call=(function.__name__, asked))

    return recording
