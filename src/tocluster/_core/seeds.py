"""From the `rng` that users pass to a seed that a result can record, and what it draws."""

import secrets
from typing import TypeAlias

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import IntArray

Seed: TypeAlias = int | np.random.Generator | None


def resolve_seed(rng: Seed) -> int:
    """The whole number that reproduces a call: given, drawn from a generator, or fresh."""
    if rng is None:
        return secrets.randbits(32)
    if isinstance(rng, np.random.Generator):
        return int(rng.integers(2**32))
    return checks.integer("rng", rng, low=0)


def stream(seed: int, *key: int) -> np.random.Generator:
    """The random stream `key` of a seed, independent of the seed's other streams."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def sample_rows(rows: int, most: int, rng: np.random.Generator) -> IntArray:
    """All rows, or a random `most` of them, ascending."""
    return np.arange(rows) if rows <= most else np.sort(rng.choice(rows, most, replace=False))
