"""`tocluster effect`."""

import re
from dataclasses import replace
from typing import Annotated

from cyclopts import Parameter

from tocluster._core.errors import InputError
from tocluster.cli.output import Output
from tocluster.cli.population import PopulationOptions
from tocluster.cli.reading import ReadOptions


def command(
    *sizes: Annotated[str, Parameter(name="D")],
    population: PopulationOptions | None = None,
    reading: ReadOptions | None = None,
    output: Output | None = None,
) -> None:
    """The separation that per-feature effect sizes add up to.

    For twenty small effects, twelve medium and four large: tocluster effect 0.3x20 0.5x12 0.8x4

    Parameters
    ----------
    sizes
        Cohen's d of each feature; 0.3x20 is twenty of 0.3.
    """
    from tocluster.simulation.summary import summarize

    options, output = population or PopulationOptions(), output or Output()
    if sizes:
        options = replace(options, effects=",".join([*sizes, *filter(None, [options.effects])]))
    if _is_number(options.effects) and options.features is None and options.informative is None:
        # Here one effect is one feature, not the size of each of the default two.
        options = replace(options, features=1)
    stated = (
        options.effects,
        options.effect_rate,
        options.delta,
        options.centroids,
        options.labels,
    )
    if all(value is None for value in stated):
        raise InputError("Give the effect sizes, as in: tocluster effect 0.3x20 0.5x12 0.8x4")
    output.check(*options.files())
    output.show(summarize(options.population(reading)))


def _is_number(text: str | None) -> bool:
    return re.fullmatch(r"\s*[-+−]?[\d.]+(e[-+]?\d+)?\s*", text or "") is not None
