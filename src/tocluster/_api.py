"""The public names."""

from typing import TYPE_CHECKING

from tocluster._core.errors import InputError
from tocluster._core.result import Result
from tocluster._core.version import __version__
from tocluster.analysis.analyze import analyze
from tocluster.analysis.replicate import replicate
from tocluster.clusterability.published.battery import published_tests
from tocluster.clusterability.published.hopkins import hopkins
from tocluster.clusterability.published.modality import modality_test
from tocluster.clusterability.verdict import check
from tocluster.latent.analysis import classes
from tocluster.pipeline.model import load_model
from tocluster.pipeline.pipeline import Pipeline
from tocluster.planning.checkup import checkup
from tocluster.planning.grid import power_grid
from tocluster.planning.power import power
from tocluster.planning.replication import population_from_model
from tocluster.planning.sensitivity import what_could_be_found
from tocluster.planning.solvers import detectable_delta, features_needed, sample_size
from tocluster.planning.study import load_study
from tocluster.simulation.effects import separation
from tocluster.simulation.population import Population
from tocluster.simulation.scenarios import scenario
from tocluster.table.dataset import Dataset
from tocluster.table.reading import read

if TYPE_CHECKING:  # it needs scikit-learn, which takes a second to load
    from tocluster.analysis.estimator import Clustering

__all__ = [
    "Clustering",
    "Dataset",
    "InputError",
    "Pipeline",
    "Population",
    "Result",
    "__version__",
    "analyze",
    "check",
    "checkup",
    "classes",
    "detectable_delta",
    "features_needed",
    "hopkins",
    "load_model",
    "load_study",
    "modality_test",
    "population_from_model",
    "power",
    "power_grid",
    "published_tests",
    "read",
    "replicate",
    "sample_size",
    "scenario",
    "separation",
    "what_could_be_found",
]
