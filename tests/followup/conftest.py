"""A small clinical table with a known truth."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def cohort():
    """Makes two groups `delta` SDs apart on four features, at sites that are `shift` SDs apart."""

    def make(seed=0, n=240, delta=6.0, shift=0.0, sites="ABC", share=0.4):
        rng = np.random.default_rng([seed, 1])
        groups, site = (rng.random(n) < share) * 1, rng.integers(len(sites), size=n)
        values = rng.standard_normal((n, 4)) + groups[:, None] * delta / 2
        values += shift * np.array([[0, 0, 0, 0], [1, -1, 1, 0], [-1, 0, 1, -1]])[site]
        table = pd.DataFrame(values, columns=["crp", "eos", "fev", "ige"])
        return table.assign(site=np.array(list(sites))[site]), groups

    return make


@pytest.fixture(scope="session")
def patients(cohort):
    """With outcomes that differ between the groups."""
    table, groups = cohort()
    rng, n = np.random.default_rng(1), len(table)
    lives, ends = rng.exponential(30 / (1 + 2 * groups)), rng.uniform(5, 60, n)
    return table.assign(
        bmi=25 + 3 * groups + 3 * rng.standard_normal(n),
        admitted=np.where(rng.random(n) < 0.2 + 0.4 * groups, "yes", "no"),
        drug=rng.choice(["none", "oral", "inhaled"], n),
        months=np.ceil(np.minimum(lives, ends)),
        died=(lives < ends) * 1,
    )
