"""What `power` and `plan` share: a study file, the options laid over it, and saving the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Parameter

from tocluster.cli.output import File

if TYPE_CHECKING:
    from tocluster.pipeline.pipeline import Pipeline
    from tocluster.simulation.population import Population


@Parameter(name="*", group="Simulation")
@dataclass(frozen=True, kw_only=True)
class SimulationOptions:
    sims: int | None = None
    """Data sets to simulate: 1,000 for each cell of power, 500 near the answer of plan."""
    seed: int | None = None
    """The seed of the simulation; 0 by default."""
    jobs: int = -1
    """Threads; by default as many as pay, up to one for each core. The result does not change."""
    max_hours: float | None = None
    """Refuse work that would take longer; 12 by default."""
    save_study: Path | None = None
    """Write every setting to this study file, which power, plan and analyze can run."""

    def keywords(self, saved: dict[str, Any], **typed: Any) -> dict[str, Any]:
        """For the library: what was typed, or else what the study file says."""
        typed |= {"n_sims": self.sims, "seed": self.seed}
        given = {name: saved.get(name) if x is None else x for name, x in typed.items()}
        given |= {"rng": given.pop("seed"), "n_jobs": self.jobs, "max_hours": self.max_hours}
        return {name: value for name, value in given.items() if value is not None}

    def study_file(
        self, population: "Population", pipelines: "Sequence[Pipeline]", **settings: Any
    ) -> File:
        from tocluster.planning.study import save_study

        return self.save_study, lambda path: save_study(path, population, pipelines, **settings)
