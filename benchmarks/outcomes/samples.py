"""Studies with a known truth. They share no code with tocluster's own simulation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Study:
    """Normal scores of `p` features, and how they are recorded."""

    n: int = 300
    p: int = 6
    shares: tuple[float, ...] = (1.0,)
    delta: float = 0.0
    """The Mahalanobis distance between any two groups."""
    kind: str = "normal"
    correlation: float = 0.0
    missing: float = 0.0
    sites: int = 0
    site_sd: float = 2.0
    """Of a site's shift in each feature."""
    uneven: float = 0.0
    """The share of rows whose site follows from their group."""
    age_slope: float = 0.0

    def scores(self, rng):
        """The scores before sites and recording, and each row's group."""
        k, r = len(self.shares), self.correlation
        groups = rng.choice(k, self.n, p=self.shares)
        waves = np.cos(np.pi * np.outer(np.arange(k), np.arange(self.p) + 0.5) / self.p)
        centres = waves / np.linalg.norm(waves, axis=1, keepdims=True) * self.delta / np.sqrt(2)
        if k == 2:  # every feature differs alike, half of them in each direction
            centres = np.outer([0, self.delta], (-1) ** np.arange(self.p)) / np.sqrt(self.p)
        root = np.linalg.cholesky((1 - r) * np.eye(self.p) + r)
        centres = centres - np.array(self.shares) @ centres
        return (rng.standard_normal((self.n, self.p)) + centres[groups]) @ root.T, groups

    def draw(self, rng):
        """A table, and each row's group."""
        scores, groups = self.scores(rng)
        others = {}
        if self.sites:
            site = rng.integers(self.sites, size=self.n)
            site = np.where(rng.random(self.n) < self.uneven, groups % self.sites, site)
            shifts = self.site_sd * rng.standard_normal((self.sites, self.p))
            scores = scores + (shifts - shifts.mean(axis=0))[site]
            others["site"] = [f"site {one}" for one in site]
        if self.age_slope:
            age = np.where(rng.random(self.n) < 0.5, 25, 70) + 6 * rng.standard_normal(self.n)
            scores = scores + self.age_slope * ((age[:, None] / 50) ** 2 - 1.1)
            others["age"] = age.round()
        return self.recorded(scores, rng).assign(**others), groups

    def recorded(self, scores, rng):
        values = {
            "normal": lambda: scores,
            "lognormal": lambda: np.exp(0.6 * scores),
            "score": lambda: (20 + 2.5 * scores).round(),
            "likert": lambda: np.digitize(scores, [-1.5, -0.5, 0.5, 1.5]) + 1.0,
            "binary": lambda: (scores > 0) * 1.0,
            "count": lambda: rng.poisson(np.exp(1.5 + 0.5 * scores)) * 1.0,
        }[self.kind]()
        values = np.where(rng.random(values.shape) < self.missing, np.nan, values)
        return pd.DataFrame(values, columns=[f"x{j + 1}" for j in range(self.p)])


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells):
    print_row(*cells)
    print("|" + "---|" * len(cells))
