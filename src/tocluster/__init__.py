"""Plan a cluster analysis, test whether there are clusters at all, and see how far to trust them.

The names of `_api` load on first use, so that `import tocluster` and `tocluster --help` stay
instant.
"""

from types import ModuleType
from typing import TYPE_CHECKING

from tocluster._core.errors import InputError as InputError
from tocluster._core.result import Result as Result
from tocluster._core.version import __version__ as __version__

if TYPE_CHECKING:
    from tocluster._api import *  # noqa: F403


def _presenter() -> ModuleType:
    import tocluster.reporting.present

    return tocluster.reporting.present


# Results are made in the lower layers and worded in `reporting`; this is where the two meet.
Result.presenter = staticmethod(_presenter)


def __getattr__(name: str) -> object:
    if name == "Clustering":
        from tocluster.analysis.estimator import Clustering

        return Clustering
    if name == "__all__" or not name.startswith("_"):
        import tocluster._api as api

        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module 'tocluster' has no attribute {name!r}")


def __dir__() -> list[str]:
    import tocluster._api as api

    return sorted(api.__all__)
