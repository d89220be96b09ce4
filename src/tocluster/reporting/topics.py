"""Loads the modules that word a result. They import the statistics, so only once one is shown."""

# ruff: noqa: F401

from tocluster._core.result import Result


def load(result: Result) -> None:
    """A module registers its descriptions, figures and methods when it is imported."""
    match type(result).__module__.split(".")[1]:
        case "simulation":
            from tocluster.reporting.simulation import sample, scenarios, summary
        case "clusterability":
            from tocluster.reporting.clusterability import hopkins, modality, published, verdict
        case "pipeline":
            import tocluster.reporting.model
        case "planning":
            from tocluster.reporting.planning import checkup, grid, plan, power, sensitivity
        case "latent":
            import tocluster.reporting.classes.result
        case "analysis":
            import tocluster.reporting.analysis.result
            import tocluster.reporting.followup.replication
