"""The flags that describe a population."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from tocluster._core.errors import InputError, flag_for, option
from tocluster._core.options import Option, declared
from tocluster.cli.flags import Flags, flags
from tocluster.cli.reading import ReadOptions
from tocluster.simulation.inputs import at_most_one
from tocluster.simulation.options import PopulationOptions

if TYPE_CHECKING:
    from tocluster.planning.study import Study
    from tocluster.simulation.population import Population

_MATRICES = ("centroids", "probabilities", "rates", "correlation", "covariance")
_SOURCES = (
    Option("pilot", "", "Take the features and their covariance from this data file."),
    Option("labels", "", "The pilot's column of known groups, for their shares and means too."),
    Option("model", "", "Take the groups from this saved model, to plan a replication."),
)


@flags("Population", (*declared(PopulationOptions), *_SOURCES))
class PopulationFlags(Flags):
    def typed(self) -> dict[str, str]:
        """The text of each flag that was given, by its keyword."""
        texts = {one.name: getattr(self, one.flag or one.name) for one in self.options}
        return {name: text for name, text in texts.items() if text is not None}

    def population(
        self, reading: ReadOptions | None = None, study: "Study | None" = None, **instead: Any
    ) -> "Population":
        """What was typed, or is given `instead`, laid over a study file's population."""
        from tocluster.simulation.population import Population
        from tocluster.simulation.typed import keywords
        from tocluster.table.reading import read_matrix

        given: dict[str, Any] = self.typed() | instead
        pilot, labels, model = (given.pop(source.name, None) for source in _SOURCES)
        given |= {name: read_matrix(path) for name, path in self._matrix_files().items()}
        reading = reading or ReadOptions()
        at_most_one(pilot=pilot, model=model)
        if pilot is not None:
            data = reading.read(pilot, labels=labels)
            return Population.from_pilot(data, labels=labels, **keywords(given))
        for_pilot = reading.given() | ({} if labels is None else {"labels": labels})
        if "missing" in for_pilot:  # no file, so no codes in it
            given.setdefault("missing", for_pilot.pop("missing"))
        for name in for_pilot:
            raise InputError(f"{flag_for(name)} has no meaning without {option('pilot')}.")
        chosen = keywords(given)
        if model is not None:
            from tocluster.planning.replication import population_from_model

            return population_from_model(model, **chosen)
        return Population(**chosen) if study is None else study.population_with(**chosen)

    def files(self) -> list[str | None]:
        """The files that these options read."""
        return [*self._matrix_files().values(), *map(self.typed().get, ("pilot", "model"))]

    def _matrix_files(self) -> dict[str, str]:
        typed = self.typed().items()
        return {name: x for name, x in typed if name in _MATRICES and Path(x).suffix[1:].isalpha()}
