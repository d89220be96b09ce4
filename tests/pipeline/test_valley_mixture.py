import numpy as np
import pytest
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import tocluster as tc
from tocluster.clusterability.valley.cells import Cells
from tocluster.pipeline.clusterers.valley_mixture import valley_mixture
from tocluster.pipeline.clusterers.valley_mixture.boundaries import boundaries
from tocluster.pipeline.run import Run
from tocluster.pipeline.steps import Request


def _run(values, **settings):
    return Run(tc.Pipeline(**settings), np.asarray(values)[None], seed=0)


def test_left_out_scores_equal_refitting_without_each_row():
    rng = np.random.default_rng(2)
    labels = np.arange(40) % 2
    values = rng.normal(size=(40, 4)) @ rng.normal(size=(4, 4)) + 2 * labels[:, None]
    lines = Cells(values.T.copy()[None], labels[None], 2)
    scores, apart = lines.links()[2][0, 0], np.sum(np.diff(lines.centres[0], axis=0) ** 2)

    def means_and_scatter(rows):
        means = np.array([values[rows][labels[rows] == j].mean(axis=0) for j in range(2)])
        residuals = values[rows] - means[labels[rows]]
        return means, residuals.T @ residuals

    target = lines.shrinkage * np.diag(np.diag(means_and_scatter(np.arange(40))[1]))
    assert np.isfinite(scores).sum() > 30
    for row in np.flatnonzero(np.isfinite(scores)):
        means, scatter = means_and_scatter(np.delete(np.arange(40), row))
        steps = values[row] - means
        squares = np.einsum(
            "cj,jc->c", steps, np.linalg.solve((1 - lines.shrinkage) * scatter + target, steps.T)
        )
        assert scores[row] == pytest.approx((squares[0] - squares[1]) / (2 * apart))


def test_a_cut_through_a_flat_group_has_no_valley_and_a_gap_has():
    values = np.random.default_rng(3).random((2000, 2))
    labels = 1 * (values[:, 0] > 0.5)
    assert boundaries(values[None], labels[None], k=2, least=6)[0].pvalues[0] > 0.05
    values[labels == 1, 0] += 0.2
    assert boundaries(values[None], labels[None], k=2, least=6)[0].pvalues[0] < 1e-10


@pytest.mark.parametrize("groups", [2, 3, 4, 5, 6])
def test_it_finds_the_number_of_well_separated_groups(groups):
    population = tc.Population(groups=groups, delta=6, n_features=10)
    assert tc.power(population, n=40 * groups, n_sims=20, null=False, n_jobs=1).found_k >= 0.85


def test_it_finds_groups_along_a_direction_of_low_variance():
    population = tc.Population(delta=3, n_features=10, correlation=0.6, direction="alternating")
    scores = [
        tc.power(population, n=200, pipeline=pipeline, n_sims=20, null=False).adjusted_rand
        for pipeline in (tc.Pipeline(), tc.Pipeline(cluster="kmeans"))
    ]
    assert scores[0] > 0.85 and scores[1] < 0.2


@pytest.mark.parametrize("distribution", ["skewed", "heavy-tailed", "likert"])
def test_a_group_that_is_not_normal_stays_one_cluster(distribution):
    population = tc.Population(delta=7, n_features=8, distribution=distribution)
    assert [_run(population.sample(600, rng=seed)).k[0] for seed in range(3)] == [2, 2, 2]


def test_a_small_group_survives_sampling_beside_two_large_ones():
    rng = np.random.default_rng(4)
    truth = rng.choice(3, 30_000, p=[0.59, 0.4, 0.01])
    values = rng.normal(size=(30_000, 12)) + np.array([0, 8, 11])[truth, None] * np.eye(12)[truth]
    assert adjusted_rand_score(truth, _run(values).labels[0]) > 0.99


def test_more_segments_than_groups_divide_the_groups_and_never_mix_them():
    sample = tc.Population(delta=4, n_features=10, correlation=0.7, direction="alternating").sample(
        300, rng=0
    )
    labels = _run(sample, k=5).labels[0]
    shares = [sample.labels[labels == label].mean() for label in range(5)]
    assert all(min(share, 1 - share) < 0.05 for share in shares)


def test_min_group_turns_a_small_cluster_into_part_of_its_neighbour():
    sample = tc.Population(weights=(0.46, 0.46, 0.08), delta=9, n_features=3).sample(300, rng=0)
    assert (_run(sample).k[0], _run(sample, min_group=0.15).k[0]) == (3, 2)


@pytest.mark.parametrize(
    ("values", "truth"),
    [
        make_circles(400, noise=0.05, factor=0.4, random_state=0),
        make_moons(600, noise=0.06, random_state=0),
    ],
    ids=["rings", "moons"],
)
def test_curved_groups_are_the_sides_of_the_valley(values, truth):
    result = tc.analyze(values, resamples=0)
    assert result.k == 2 and adjusted_rand_score(truth, result.labels) > 0.95
    assert result.curved and not result.advice


@pytest.mark.parametrize("features", [2, 6])
def test_each_set_of_a_stack_is_clustered_as_it_is_alone_and_as_its_model_says(features):
    kinds = [
        (2, 5, "normal"),
        (3, 6, "heavy-tailed"),
        (2, 6, "likert"),
        (3, 7, "skewed"),
        (2, 1, "normal"),
    ]
    stack = np.array(
        [
            tc.Population(
                groups=groups, delta=delta, n_features=features, distribution=shape
            ).sample(120, rng=seed)
            for groups, delta, shape in kinds
            for seed in range(3)
        ]
    )
    run = Run(tc.Pipeline(), stack, seed=0)

    def clustered(sets):
        request = Request(ks=np.array([3]), rng=None, open_ended=True, valleys=run.valleys[sets])
        return valley_mixture(run.prepared[sets], request)

    found = clustered(slice(None))
    assert len(set(found.labels[:, 0].max(axis=1))) > 1
    for s, values in enumerate(run.prepared):
        alone = clustered(slice(s, s + 1))
        np.testing.assert_array_equal(alone.labels[0], found.labels[s])
        np.testing.assert_allclose(alone.support[0], found.support[s], rtol=1e-6)
        for solution, labels in enumerate(found.labels[s]):
            assert (found.model(s, solution).memberships(values).argmax(axis=1) == labels).all()
