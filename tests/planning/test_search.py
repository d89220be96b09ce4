"""The search, on curves whose crossing is known."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
import pytest

from tocluster._core.seeds import stream
from tocluster.planning.aim import N_SIMS
from tocluster.planning.logistic import logistic
from tocluster.planning.search import Search, ladder
from tocluster.planning.tally import Record, Tally

PHI = NormalDist().cdf


@dataclass
class Coin:
    """Stands in for a trial whose rates are known."""

    chance: float
    alarms: float
    rate: str = "power"

    def without_groups(self):
        return Coin(self.alarms, self.alarms, "false_positive_rate")

    def run(self, count, *, seed, key, n_jobs):
        record = Record()
        draws = stream(seed, self.rate == "power", *key).random(count)
        record.tallies[self.rate].add(draws < self.chance)
        return record


def searches(curve, target=0.8, alarms=lambda x: 0.02, count=30, budget=1500):
    return [
        Search(
            trial_at=lambda x: Coin(curve(x), alarms(x)),
            rungs=ladder(5, 2500, 1.5),
            target=target,
            budget=budget,
            seed=seed,
            n_jobs=1,
        )
        for seed in range(count)
    ]


def usual(x):
    return PHI(0.4 * math.sqrt(x) - 2)


def hump(x):
    return 0.88 * math.exp(-(math.log(x / 90) ** 2) / 2)


@pytest.mark.parametrize(
    ("curve", "target"),
    [
        (usual, 0.8),
        (usual, 0.95),
        (usual, 0.3),
        (lambda x: PHI((x - 300) / 30), 0.8),
        (lambda x: PHI(0.3 * math.log(x) - 0.8), 0.8),
        (lambda x: 0.83 * usual(x), 0.8),
        (hump, 0.8),
    ],
)
def test_the_true_power_at_the_answer_is_the_target(curve, target):
    answers = [search.solve() for search in searches(curve, target)]
    truths = np.array([curve(x) for x, _ in answers])
    assert np.quantile(np.abs(truths - target), 0.95) < 0.04
    assert abs(truths.mean() - target) < 0.015
    assert all(point.estimate >= target for _, point in answers)
    assert np.mean([p.interval[0] <= curve(x) <= p.interval[1] for x, p in answers]) >= 0.8


def test_a_hump_is_entered_from_below_and_its_far_side_is_reported():
    (search,) = searches(hump, count=1)
    x, _ = search.solve()
    assert x < 90 < search.falls_after(x)


def test_a_curve_that_stays_short_has_no_answer_and_costs_little():
    for search in searches(lambda x: 0.6 * usual(x), count=10):
        assert search.solve() is None
        assert sum(point.n_sims for point in search.points()) < 1000


def test_power_that_is_false_positives_is_passed_over():
    found = [search.solve()[0] for search in searches(lambda x: 0.95, alarms=lambda x: 2 / x)]
    assert np.mean(np.array(found) >= 20) > 0.9
    assert max(found) < 32
    (search,) = searches(lambda x: 1, alarms=lambda x: 0.2, count=1)
    assert search.solve() is None


def test_a_flat_curve_at_the_target_ends():
    for search in searches(lambda x: 0.8, count=10):
        search.solve()
        assert sum(point.n_sims for point in search.points()) < 30_000


def test_the_default_budget_keeps_the_promise_and_is_not_much_exceeded():
    each = searches(usual, count=60, budget=N_SIMS)
    truths = np.array([usual(search.solve()[0]) for search in each])
    assert np.abs(truths - 0.8).max() < 0.05
    assert np.mean([search.total().data_sets for search in each]) < 1.5 * N_SIMS


def test_a_ladder_on_which_nothing_is_found_is_leapt_but_its_top_is_tried():
    (search,) = searches(lambda x: 0, count=1)
    assert search.solve() is None
    tried = [point.setting for point in search.points()]
    assert tried[-1] == 2500
    assert len(tried) < len(search.rungs) / 2


@pytest.mark.parametrize("start", [30, 130, 400, 1100, 2400])
def test_no_leap_passes_the_first_setting_that_is_enough(start):
    (search,) = searches(lambda x: float(x >= start), count=1, budget=100)
    assert search.solve()[0] == pytest.approx(start, rel=0.05)


@pytest.mark.parametrize("guess", [20, 50, 150])
def test_a_few_data_sets_place_the_answer_from_a_guess_on_either_side(guess):
    found = [
        replace(search, rungs=ladder(guess, 2500, 1.5), floor=5, guarded=False).solve()[0]
        for search in searches(usual, count=40, budget=33)
    ]
    errors = np.log(np.array(found) / 50.5)
    assert abs(errors.mean()) < 0.1
    assert errors.std() < 0.22


def test_with_many_data_sets_the_curve_is_that_of_logistic_regression():
    from sklearn.linear_model import LogisticRegression

    settings, hits = np.array([20, 40, 80, 160]), np.array([900, 2400, 3900, 4700])
    tallies = [Tally(5_000, hit) for hit in hits]
    ours = logistic(settings, tallies, settings, slope=15, binomial=True)
    logs = np.log(np.tile(settings, 2))[:, None]
    peer = LogisticRegression(C=1e9, tol=1e-9).fit(
        logs, np.repeat([1, 0], 4), sample_weight=np.r_[hits, 5_000 - hits]
    )
    np.testing.assert_allclose(ours.fitted, peer.predict_proba(logs[:4])[:, 1], atol=1e-3)
