"""The valley test beside the usual way to ask whether there are clusters."""

import numpy as np

from benchmarks.timing import Race


def _race(delta: float) -> Race:
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    import tocluster as tc

    rng = np.random.default_rng(0)
    sets = rng.normal(size=(20, 200, 10)) + delta / 10**0.5 * rng.integers(0, 2, (20, 200, 1))

    def peer() -> None:
        for values in sets:
            for k in range(2, 6):
                silhouette_score(values, KMeans(k, n_init=10, random_state=0).fit_predict(values))

    return Race(
        "scikit-learn's k-means (10 starts) and silhouette, k from 2 to 5",
        ours=lambda: [tc.check(values) for values in sets],
        peer=peer,
        target=4,
        our_units=len(sets),
        peer_units=len(sets),
    )


RACES = {
    "check, 200 x 10, one group": lambda: _race(0),
    "check, 200 x 10, two groups": lambda: _race(4),
}
