"""What the data would look like if they were one group."""

import math

import numpy as np

from tocluster._core.arrays import FloatArray


class OneGroup:
    """The normal distribution with the mean and total covariance of `values`."""

    def __init__(self, values: FloatArray) -> None:
        self.rows = len(values)
        self.mean = values.mean(axis=0)
        # R of a QR is a square root of the scatter even for collinear or very wide data.
        self.root = np.asarray(np.linalg.qr(values - self.mean, mode="r")) / math.sqrt(
            self.rows - 1
        )

    def draw(self, count: int, rng: np.random.Generator) -> FloatArray:
        """A stack of `count` data sets of the same size."""
        noise = rng.standard_normal((count, self.rows, len(self.root)))
        stack: FloatArray = noise @ self.root + self.mean
        return stack
