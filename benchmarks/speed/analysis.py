"""The default clusterer beside the nearest thing in scikit-learn."""

from functools import partial

from sklearn.mixture import GaussianMixture

import tocluster as tc
from benchmarks.timing import Race
from tocluster._core.scaling import standardize
from tocluster.pipeline.run import Run


def _clustering(n: int, p: int) -> Race:
    values = tc.Population(groups=3, delta=6, n_features=p).sample(n, rng=0).values
    valleys = (tc.check(values).valley,)

    def peer():
        scaled = standardize(values)
        fits = [GaussianMixture(k, covariance_type="tied", random_state=0) for k in range(1, 9)]
        return min(fits, key=lambda fit: fit.fit(scaled).bic(scaled)).predict(scaled)

    return Race(
        "scikit-learn's tied mixture, one start, BIC over k from 1 to 8",
        lambda: Run(tc.Pipeline(), values[None], 0).knowing(valleys, None).labels,
        peer,
        target=2,
    )


RACES = {
    f"default clusterer, {n:,} x {p}": partial(_clustering, n, p)
    for n, p in ((200, 10), (2_000, 15), (100_000, 50))
}
