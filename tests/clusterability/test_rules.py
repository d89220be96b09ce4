"""A rule stays only while some population fails without it."""

import numpy as np
import pytest

from benchmarks.valley.fit import on_a_line
from benchmarks.valley.rules import RULES
from tocluster.clusterability.valley import constants


@pytest.mark.parametrize("name", RULES)
def test_a_population_needs_the_rule(name):
    rule = RULES[name]
    assert rule.share(rule.runs, on=True) > rule.share(rule.runs, on=False)


def test_the_null_distributions_in_use_are_those_of_the_fit():
    fitted = on_a_line(8000, np.random.default_rng(1))
    in_use = np.array([constants.MEAN, constants.SMALL, constants.SD])
    at = np.array([[1, n**-0.5, z] for n in (20, 500) for z in (1.7, 2.3)])
    assert at @ fitted == pytest.approx(at @ in_use, abs=0.2)
