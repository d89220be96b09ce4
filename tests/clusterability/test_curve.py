"""Principal curves against R's, and components against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import make_smoothing_spline
from sklearn.decomposition import PCA, SparsePCA

import tocluster as tc
from tocluster._core.scaling import standardize
from tocluster.clusterability.published import curve
from tocluster.clusterability.published.components import first_axis, sparse_axis


def test_curves_are_those_of_r(fixtures):
    points = pd.read_csv(fixtures / "r" / "r_principal_curve_points.csv")
    fits = pd.read_csv(fixtures / "r" / "r_principal_curve_fits.csv").query("converged")
    assert len(fits) == 17
    for r in fits.itertuples():
        values = tc.read(f"example:{r.dataset}").values
        ours = curve.principal_curve(standardize(values) if r.scale else values)
        assert ours.fit.converged
        assert ours.fit.total_squared_distance == pytest.approx(
            r.total_squared_distance, rel=0.002, abs=1e-9
        )
        theirs, kind = points[points.dataset == r.dataset], "scaled" if r.scale else "raw"
        first, arc = theirs[f"first_coordinate_{kind}"], theirs[f"arc_length_{kind}"]
        assert np.abs(ours.points[:, 0] - first).max() < 0.02 * first.std()
        assert abs(np.corrcoef(ours.arc_length, arc)[0, 1]) > 0.9999


def test_the_smoother_is_a_smoothing_spline_with_five_degrees_of_freedom():
    places = np.r_[0, np.sort(np.random.default_rng(0).random(38)), 1]
    hat, roughness = curve.smooth(places, np.eye(40), 1.0)
    assert np.trace(hat) == pytest.approx(5, abs=0.001)
    spline = make_smoothing_spline(places, np.sin(7 * places), lam=1 / roughness)
    assert hat @ np.sin(7 * places) == pytest.approx(spline(places), abs=1e-6)


def test_a_curve_that_does_not_converge_says_so(monkeypatch):
    monkeypatch.setattr(curve, "MOST_ITERATIONS", 2)
    result = tc.modality_test(tc.read("example:swiss"), view="curve")
    assert not result.curve.converged and "did not converge in 2 rounds" in str(result)


def test_skipping_the_turns_of_a_cycle_changes_nothing(monkeypatch):
    samples = (tc.scenario(1).sample(seed).values for seed in range(2000))
    values = next(v for v in samples if not curve.principal_curve(v).fit.converged)
    quick = curve.principal_curve(values)
    monkeypatch.setattr(curve, "_period", lambda history: 0)
    assert curve.principal_curve(values).points == pytest.approx(quick.points, abs=0.01)


@pytest.mark.parametrize("shape", [(50, 4), (20, 90), (610, 605)])
def test_the_first_axis_is_scikit_learns(shape):
    values = np.random.default_rng(0).normal(size=shape) * np.r_[3, np.ones(shape[1] - 1)]
    expected = PCA(1, svd_solver="full").fit(values).components_[0]
    assert first_axis(values - values.mean(axis=0)) == pytest.approx(expected, abs=1e-6)


def few_informative(n, p, informative, shift):
    values = np.random.default_rng(0).normal(size=(n, p))
    values[: n // 2, :informative] += shift
    return values


def test_the_sparse_axis_is_scikit_learns():
    values = standardize(few_informative(60, 30, 5, 3))
    expected = SparsePCA(1, alpha=2, tol=1e-12, random_state=0).fit(values).components_[0]
    assert np.abs(sparse_axis(values, 2)) == pytest.approx(np.abs(expected), abs=1e-4)


def test_the_sparse_component_finds_the_few_features_that_differ():
    result = tc.modality_test(few_informative(100, 1000, 10, 2.5), view="sparse-pca")
    assert set(result.features[:10]) == {f"x{i}" for i in range(1, 11)}
    assert len(result.features) < 20 and result.pvalue < 0.001
