"""Plan a cluster analysis, test whether there are clusters at all, and see how far to trust them.

Names load on first use, so that `import tocluster` and `tocluster --help` stay instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tocluster._core.errors import InputError
from tocluster._core.result import Result
from tocluster._core.version import __version__

if TYPE_CHECKING:
    from tocluster.analysis.analyze import analyze as analyze
    from tocluster.clusterability.hopkins import hopkins as hopkins
    from tocluster.clusterability.modality import modality_test as modality_test
    from tocluster.clusterability.published import published_tests as published_tests
    from tocluster.clusterability.verdict import check as check
    from tocluster.data.dataset import Dataset as Dataset
    from tocluster.data.reading import read as read
    from tocluster.pipeline.pipeline import Pipeline as Pipeline
    from tocluster.planning.checkup import checkup as checkup
    from tocluster.planning.grid import power_grid as power_grid
    from tocluster.planning.power import power as power
    from tocluster.planning.sensitivity import what_could_be_found as what_could_be_found
    from tocluster.planning.solvers import detectable_delta as detectable_delta
    from tocluster.planning.solvers import features_needed as features_needed
    from tocluster.planning.solvers import sample_size as sample_size
    from tocluster.planning.study import load_study as load_study
    from tocluster.simulation.effects import separation as separation
    from tocluster.simulation.population import Population as Population
    from tocluster.simulation.scenarios import scenario as scenario

_HOMES = {
    "Dataset": "data.dataset",
    "Pipeline": "pipeline.pipeline",
    "Population": "simulation.population",
    "analyze": "analysis.analyze",
    "check": "clusterability.verdict",
    "checkup": "planning.checkup",
    "detectable_delta": "planning.solvers",
    "features_needed": "planning.solvers",
    "hopkins": "clusterability.hopkins",
    "load_study": "planning.study",
    "modality_test": "clusterability.modality",
    "power": "planning.power",
    "published_tests": "clusterability.published",
    "power_grid": "planning.grid",
    "read": "data.reading",
    "sample_size": "planning.solvers",
    "scenario": "simulation.scenarios",
    "separation": "simulation.effects",
    "what_could_be_found": "planning.sensitivity",
}

__all__ = ["InputError", "Result", "__version__"]
__all__ += list(_HOMES)

# Results are made in the lower layers and worded in `reporting`; this is where the two meet.
Result.presenter = staticmethod(lambda: import_module("tocluster.reporting.present"))


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'tocluster' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"tocluster.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
