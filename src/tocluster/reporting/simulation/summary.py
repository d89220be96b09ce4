"""What effects add up to, in words."""

from tocluster.reporting.document import (
    Block,
    Caution,
    Chart,
    Heading,
    Headline,
    Paragraph,
    charts,
    describe,
)
from tocluster.reporting.simulation.population import figure, population_blocks
from tocluster.reporting.simulation.profiles import profile_charts
from tocluster.reporting.wording import percent
from tocluster.simulation.summary import Separation

_NO_VALLEY = 2
_NOTABLY = 1.05


@describe.register
def _(result: Separation) -> list[Block]:
    groups = "groups" if result.population.k == 2 else "nearest groups"
    delta, mahalanobis = figure(result.population.delta), figure(result.mahalanobis)
    headline = f"The {groups} are Δ = {delta} standard deviations apart."
    if mahalanobis != delta:
        headline += f" With the correlations, that is worth {mahalanobis} (Mahalanobis separation)."
    blocks: list[Block] = [
        Headline(headline),
        Paragraph(
            "Someone who knew the population could tell two equal normal groups this far apart "
            f"with an accuracy of {percent(result.best_accuracy)}. A cluster analysis has to find "
            "them first: `tocluster plan` gives the sample size for that."
        ),
    ]
    alternating, same = (result.by_direction[name] for name in ("alternating", "same"))
    if max(alternating, same) > _NOTABLY * min(alternating, same):
        blocks.append(
            Paragraph(
                "As the features correlate, the signs of the effects matter: the Mahalanobis "
                f"separation is {figure(alternating)} if they alternate, and {figure(same)} if "
                "all go the same way, as with severity."
            )
        )
    if result.mahalanobis <= _NO_VALLEY:
        blocks.append(
            Caution(
                f"Up to a separation of {_NO_VALLEY}, two normal groups merge into "
                "one peak: no sample size will show a valley between them."
            )
        )
    return [*blocks, Heading("Assumptions"), *population_blocks(result.population)]


@charts.register
def _(result: Separation) -> list[Chart]:
    return profile_charts(result.population)
