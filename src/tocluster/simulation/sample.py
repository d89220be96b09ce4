"""One simulated data set."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.result import Result
from tocluster.simulation.population import Population

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Sample(Result):
    """Rows drawn from a population. It can stand wherever an array of its values can."""

    population: Population
    seed: int
    values: FloatArray
    labels: IntArray
    """Each row's true group, counted from 0."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> FloatArray:
        return np.array(self.values, dtype=dtype, copy=copy)

    def to_frame(self, *, labels: bool = True) -> "pd.DataFrame":
        """The features, and each row's group as text, so that nobody clusters on the answer."""
        import pandas as pd

        frame = pd.DataFrame(self.values, columns=list(self.population.names))
        whole = (self.values == np.round(self.values)).all(axis=0) & (abs(self.values[0]) < 1e9)
        frame = frame.astype(dict.fromkeys(frame.columns[whole], np.int64))
        if labels:
            name = "group"
            while name in frame:
                name = f"true_{name}"
            frame[name] = [f"group {label + 1}" for label in self.labels]
        return frame
