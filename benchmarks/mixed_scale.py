"""`analyze` on 100,000 rows of 50 mixed columns with gaps, and `predict` on a million.

Run `python -m benchmarks.mixed_scale`, twice if the kernels are not compiled yet.
"""

import resource
import time

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import tocluster as tc


def patients(n, seed, apart=1.0, categories=15):
    """Four groups in measurements (five of them skewed), items, yes-or-no and nominal columns."""
    rng, centres = (
        np.random.default_rng(seed),
        apart * np.random.default_rng(0).normal(size=(4, 50)),
    )
    group, columns = rng.choice(4, n, p=[0.4, 0.3, 0.2, 0.1]), {}
    for j in range(50):
        latent = centres[group, j] + rng.normal(size=n)
        if j < categories:
            names = ["no", "yes"] if j % 2 else ["north", "east", "south", "west"]
            codes = np.digitize(latent, [0] if j % 2 else [-1, 0, 1])
            column = pd.Series(pd.Categorical.from_codes(codes, names))
        elif j < categories + 10:
            column = pd.Series(np.digitize(latent, [-1.5, -0.5, 0.5, 1.5]) + 1.0)
        else:
            column = pd.Series(np.exp(latent) if j >= 45 else latent)
        columns[f"v{j}"] = column.mask(rng.random(n) < 0.1)
    return pd.DataFrame(columns), group


def main():
    models = {}
    for name, design in {
        "half measurements": {},
        "mostly categories": {"categories": 30},
        "one group": {"apart": 0},
    }.items():
        frame, truth = patients(100_000, 1, **design)
        start = time.perf_counter()
        found = tc.analyze(tc.read(frame, columns=list(frame)))
        seconds = time.perf_counter() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        index = adjusted_rand_score(truth, found.labels)
        print(f"{name}: k = {found.k}, index {index:.3f}, {seconds:.1f} s, peak {peak:.2f} GB")
        if found.k > 1:
            models[name] = found.model, design
    for name, (model, design) in models.items():
        frame, truth = patients(1_000_000, 2, **design)
        start = time.perf_counter()
        labels = model.predict(frame)
        seconds = time.perf_counter() - start
        print(f"{name}: predict {seconds:.1f} s, index {adjusted_rand_score(truth, labels):.3f}")


if __name__ == "__main__":
    main()
