"""`tocluster plan`."""

from pathlib import Path

from tocluster._core import checks
from tocluster._core.errors import InputError, option
from tocluster.cli.output import Output
from tocluster.cli.pipeline import PipelineOptions
from tocluster.cli.population import PopulationFlags
from tocluster.cli.reading import ReadOptions
from tocluster.cli.running import compute
from tocluster.cli.study import SimulationOptions


def command(
    study: Path | None = None,
    *,
    solve: str | None = None,
    n: int | None = None,
    target: float | None = None,
    goal: str | None = None,
    max_n: int | None = None,
    max_features: int | None = None,
    what_if: bool | None = None,
    population: PopulationFlags | None = None,
    pipeline: PipelineOptions | None = None,
    simulation: SimulationOptions | None = None,
    reading: ReadOptions | None = None,
    output: Output | None = None,
) -> None:
    """The sample size, separation or number of features that a study needs.

    Parameters
    ----------
    study
        A study file; options that are typed outrank it.
    solve
        What to find: n, delta or features. By default n, or delta if --n is given.
    n
        The total sample size that you have.
    target
        The level to reach; 0.8 by default.
    goal
        What has to reach it: k (the default: the groups are found, and so is their number),
        detection or accuracy.
    max_n
        The largest sample size to try; 5,000 by default.
    max_features
        The most features to try; 500 by default.
    what_if
        Also find n for other values of the assumption that matters most (the default).
    """
    from tocluster.planning import solvers
    from tocluster.planning.study import Study, load_study
    from tocluster.simulation.inputs import unused

    options, steps = population or PopulationFlags(), pipeline or PipelineOptions()
    simulation, output = simulation or SimulationOptions(), output or Output()
    output.check(study, *options.files(), also=[simulation.save_study])

    saved = Study() if study is None else load_study(study)
    if solve is None:
        solve = saved.settings.get("solve", "n")
        solve = "delta" if solve == "n" and n is not None else solve
    solver, own = solvers.SOLVERS[checks.choice("solve", solve, solvers.SOLVERS)]
    typed = {"n": n, "max_n": max_n, "max_features": max_features, "what_if": what_if}
    unused(f"when solving for {solve}", **{x: typed[x] for x in typed if x not in own})
    if solve == "delta" and "delta" in options.typed():
        raise InputError(
            f"With both {option('n')} and {option('delta')} there is nothing left to find: "
            "leave one out, or use tocluster power."
        )
    keywords = simulation.keywords(
        saved.settings, target=target, goal=goal, **{name: typed[name] for name in own}
    )
    if "n" in own and "n" not in keywords:
        raise InputError(f"Solving for {solve} needs the sample size: give {option('n')}.")
    groups = options.population(reading, saved.without_deltas() if solve == "delta" else saved)
    analysis = steps.pipeline(saved.pipeline)
    plan = compute(lambda: solver(groups, pipeline=analysis, **keywords))
    limits = {name: round(plan.limit) for name in own if name.startswith("max_")}
    study_file = simulation.study_file(
        groups,
        [analysis],
        solve=solve,
        n=plan.n,
        target=plan.target,
        goal=plan.goal,
        n_sims=plan.n_sims,
        seed=plan.seed,
        what_if=what_if,
        **limits,
    )
    output.show(plan, also=[study_file])
