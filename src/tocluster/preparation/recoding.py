"""Adjust answers and categories, so that they stay answers and categories.

A residual would split each answer into one value for each site. Here a row keeps its place in the
distribution of answers at its covariates, and gets the answer at that place at the average ones.
So as few answers change as can; which of the rows with one answer do is left to chance.
"""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.models.regression import fit_ridge, multinomial, softmax

_PRIOR = 0.1  # only so that an answer that one site never gives has a finite coefficient


@dataclass(frozen=True, eq=False)
class Recoding:
    """Of the column `feature`. The regression also knows where the row's other features put it.

    Without that, the answers that change would be those of any row, and groups would blur.
    """

    feature: int
    codes: FloatArray
    ordered: bool
    coefficients: FloatArray

    @classmethod
    def of(
        cls, feature: int, values: FloatArray, ordered: bool, places: FloatArray, design: FloatArray
    ) -> "Recoding":
        seen = ~np.isnan(values)
        codes, predictors = np.unique(values[seen]), _predictors(places, design)[seen]
        chosen, weights = (values[seen, None] == codes).astype(np.float64), np.ones(seen.sum())
        penalties = np.full(predictors.shape[1], _PRIOR)
        full = fit_ridge(multinomial, predictors, chosen, weights, penalties, len(codes))
        return cls(feature, codes, ordered, full)

    def apply(
        self, values: FloatArray, places: FloatArray, design: FloatArray, uniforms: FloatArray
    ) -> FloatArray:
        have = softmax(_predictors(places, design) @ self.coefficients)
        want = softmax(_predictors(places, np.zeros_like(design)) @ self.coefficients)
        known, rows = np.isin(values, self.codes), np.arange(len(values))
        own = np.where(known, self.codes.searchsorted(values), 0)
        share = have[rows, own]
        if self.ordered:
            new = _at(want, have.cumsum(axis=1)[rows, own] - uniforms * share)
        else:  # the surplus of a category goes to those that lack rows
            surplus = share - want[rows, own]
            lacking = (want - have).clip(0)
            place = uniforms * share / np.maximum(surplus, 1e-300)
            new = np.where(place < 1, _at(lacking, place.clip(0, 1) * lacking.sum(axis=1)), own)
        return np.where(known, self.codes[new], values)


def _predictors(places: FloatArray, design: FloatArray) -> FloatArray:
    return np.column_stack([np.ones(len(design)), places, design])


def _at(shares: FloatArray, place: FloatArray) -> IntArray:
    found: IntArray = (shares.cumsum(axis=1)[:, :-1] < place[:, None]).sum(axis=1)
    return found
