"""Whether any separation, however large, could have been shown."""

from collections.abc import Sequence

from tocluster._core.arrays import FloatArray
from tocluster._core.scaling import standardize
from tocluster._core.seeds import stream
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.result import Valley
from tocluster.clusterability.valley.run import valley_test
from tocluster.table.schema import Column

_FAR = 1000.0  # SDs


def could_show(valley: Valley, values: FloatArray, alpha: float, min_group: int | None) -> bool:
    """Whether as many rows as were tested would give a yes, were their halves far apart."""
    if valley.view is None:
        return False
    if valley.n_rows_tested >= constants.ENOUGH_ROWS:
        return True
    rng, n = stream(0), valley.n_rows_tested + len(valley.outliers)
    apart = standardize(rng.normal(size=(n, values.shape[1])))
    apart[: n // 2] += _FAR
    return valley_test(apart, min_group=min_group, rng=rng).pvalue <= alpha


def too_few_items(valley: Valley, features: Sequence[Column]) -> bool:
    """Whether the features are so few categories that one trait can give any table of them."""
    free = [feature for j, feature in enumerate(features) if j not in valley.derived]
    if not all(feature.kind in ("binary", "nominal") for feature in free):
        return False
    return len(free) < (constants.FEWEST_ANSWERS if all(f.kind == "binary" for f in free) else 3)
