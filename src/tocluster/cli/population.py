"""The options that describe a population."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from tocluster._core.errors import InputError, flag_for, option
from tocluster.cli.reading import ReadOptions

if TYPE_CHECKING:
    from tocluster.planning.study import Study
    from tocluster.simulation.population import Population

_Signed = Annotated[str | None, Parameter(allow_leading_hyphen=True)]
_MATRICES = ("centroids", "correlation", "covariance")


@Parameter(name="*", group="Population")
@dataclass(frozen=True, kw_only=True)
class PopulationOptions:
    groups: int | None = None
    """The number of equal groups; 2 by default."""
    weights: str | None = None
    """Each group's share, such as 0.1,0.9."""
    features: int | None = None
    """The number of features; 2 unless another option implies it."""
    delta: str | None = None
    """The distance between the nearest centres, in within-group SDs; 4 by default."""
    effects: _Signed = None
    """Instead of --delta, Cohen's d: one, a list (0.3x20,0.5x12) or a preset such as published."""
    effect_rate: float | None = None
    """Instead of --delta, effects that are exponentially distributed with this rate."""
    centroids: _Signed = None
    """Instead of --delta, each group's means, as "0,0;5,0" or a file."""
    informative: int | None = None
    """How many of the features differ between groups; all by default."""
    direction: str | None = None
    """The signs of the differences: alternating (the default) or same."""
    layout: str | None = None
    """Of three or more groups: equidistant (the default), line or planar."""
    correlation: _Signed = None
    """Within groups: a number, random or factor (or one for each group), "1,.5;.5,1" or a file."""
    strength: float | None = None
    """The size of random (0.3) or factor (0.6) correlations."""
    factors: int | None = None
    """The number of factors; 3 by default."""
    sd: str | None = None
    """The features' SD, for all groups or for each."""
    covariance: str | None = None
    """Instead of --correlation and --sd, a matrix."""
    distribution: str | None = None
    """normal (the default), skewed, heavy-tailed, likert or binary, for all features or each."""
    categories: str | None = None
    """The points of a Likert scale; 5 by default."""
    answers: str | None = None
    """The share of each answer to binary or Likert items: 0.9,0.1, or a list for each feature
    with ; between."""
    reliability: str | None = None
    """The share of variance that is not measurement error, for all features or for each."""
    sizes: str | None = None
    """Group sizes: fixed (the default), or random as in recruitment."""
    structure_seed: int | None = None
    """Chooses random correlations, and the order of exponential effects."""
    pilot: str | None = None
    """Take the features and their covariance from this data file."""
    labels: str | None = None
    """The pilot's column of known groups, whose shares and means are then taken too."""

    def population(
        self, reading: ReadOptions | None = None, study: "Study | None" = None
    ) -> "Population":
        """What was typed, laid over a study file's population."""
        from tocluster.simulation import typed
        from tocluster.simulation.population import Population
        from tocluster.table.reading import read_matrix

        given = {field.name: getattr(self, field.name) for field in fields(self)}
        given["n_features"] = given.pop("features")
        pilot, labels = given.pop("pilot"), given.pop("labels")
        for name in _MATRICES:
            if _names_a_file(given[name]):
                given[name] = read_matrix(given[name])
        keywords, reading = typed.keywords(given), reading or ReadOptions()
        if pilot is not None:
            return Population.from_pilot(
                reading.read(pilot, labels=labels), labels=labels, **keywords
            )
        for_pilot = [f.name for f in fields(reading) if getattr(reading, f.name) is not f.default]
        for name in for_pilot + ["labels"] * (labels is not None):
            raise InputError(f"{flag_for(name)} has no meaning without {option('pilot')}.")
        return Population(**keywords) if study is None else study.population_with(**keywords)

    def files(self) -> list[str]:
        """The files that these options read."""
        matrices = [getattr(self, name) for name in _MATRICES]
        return [*filter(_names_a_file, matrices), *filter(None, [self.pilot])]


def _names_a_file(text: str | None) -> bool:
    return text is not None and Path(text).suffix[1:].isalpha()
