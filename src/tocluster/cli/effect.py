"""`tocluster effect`."""

import re
from typing import Annotated, Any

from cyclopts import Parameter

from tocluster._core.errors import InputError
from tocluster.cli.output import Output
from tocluster.cli.population import PopulationFlags
from tocluster.cli.reading import ReadOptions
from tocluster.simulation.options import BY_GROUP, SEPARATIONS


def command(
    *sizes: Annotated[str, Parameter(name="D")],
    population: PopulationFlags | None = None,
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

    options, output = population or PopulationFlags(), output or Output()
    typed: dict[str, Any] = options.typed()
    if sizes:
        typed["effects"] = ",".join([*sizes, *filter(None, [typed.get("effects")])])
    if _is_number(typed.get("effects")) and not {
        "n_features",
        "informative",
        "pilot",
        *BY_GROUP,
    } & set(typed):
        # Here one effect is one feature, not the size of each of the default two.
        typed["n_features"] = 1
    if not {*SEPARATIONS, *BY_GROUP, "labels", "model"} & set(typed):
        raise InputError("Give the effect sizes, as in: tocluster effect 0.3x20 0.5x12 0.8x4")
    output.check(*options.files())
    output.show(summarize(options.population(reading, **typed)))


def _is_number(text: str | None) -> bool:
    return re.fullmatch(r"\s*[-+−]?[\d.]+(e[-+]?\d+)?\s*", text or "") is not None
