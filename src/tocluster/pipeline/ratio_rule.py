"""The bootstrap likelihood-ratio test, as the rule that finds classes and counts them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.models.mixture.series import Series, last_significant


@dataclass(frozen=True, eq=False)
class RatioTests:
    """One data set's likelihood-ratio tests, each made when it is first asked for."""

    series: Series
    seed: int
    alpha: float
    nulls: Mapping[int, FloatArray] | None = None
    """For some k, `Series.null_ratios` that are known already, which spares the bootstrap."""
    _made: dict[int, float] = field(default_factory=dict)

    def pvalue(self, k: int) -> float:
        """Of k classes against k - 1."""
        if not self.series.sound(k):
            return 1.0
        if self.nulls and k in self.nulls:
            as_large = np.count_nonzero(self.nulls[k] >= self.series.ratio(k))
            return float((as_large + 1) / (len(self.nulls[k]) + 1))
        if k not in self._made:
            self._made[k] = self.series.test(k, self.seed, self.alpha).pvalue
        return self._made[k]

    @property
    def k(self) -> int:
        """The number of classes at which the tests stop."""
        return last_significant(self.pvalue, len(self.series.fits), self.alpha)
