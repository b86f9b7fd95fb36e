import numpy as np
import pytest
from scipy import stats

import em_core as em
from em_core.analysis import column_densities, curve_places, measures
from tests.made_up import FURTHER_FAMILIES, further_table

SHARES = np.array([0.39, 0.86, 0.95, 0.99])


@pytest.fixture(scope="module")
def further():
    return em.run(em.Mixture(2, families=FURTHER_FAMILIES), further_table(), max_iter=3)


@pytest.fixture(scope="module", params=em.TAILS)
def measured(request):
    rows = np.random.default_rng(0).standard_t(3, (300, 3)) + 8 * (np.arange(300) % 2)[:, None]
    return em.run(em.Mixture(2, tails=request.param), rows, max_iter=10)


def test_ellipses_hold_their_shares_of_a_sample_in_any_two_columns(measured):
    rows, labels = measured.sample_with_labels(100_000)
    offsets = rows.to_numpy()[labels == 1, :2] - measured.params.means[1, :2]
    distances = np.sqrt((offsets @ np.linalg.inv(measured.params.covariances[1, :2, :2]) * offsets).sum(axis=1))
    np.testing.assert_allclose((distances[:, None] < measured.radii(SHARES)[1]).mean(axis=0), SHARES, atol=0.007)


def test_a_measurements_curves_are_scipys_marginals(measured):
    params, column = measured.params, measured.columns[1]
    places, degrees = curve_places(measured, column), getattr(params, "degrees_of_freedom", np.full(2, np.inf))
    expected = stats.t.pdf(places, degrees[:, None], params.means[:, 1:2], np.sqrt(params.covariances[:, 1, 1:2]))
    np.testing.assert_allclose(column_densities(measured, column, places), expected)


def test_a_transformed_columns_curves_are_normal_on_the_scale_of_its_means():
    result = em.run(em.Mixture(1, families={"y": em.BoxCox()}), {"y": np.exp(logs := np.linspace(-2, 3, 50))})
    places = curve_places(result, "y")
    np.testing.assert_allclose(column_densities(result, "y", places)[0], stats.norm.pdf(places, 0.5, logs.std()))


@pytest.mark.parametrize("column", [name for name in FURTHER_FAMILIES if name != "stars"])
def test_every_familys_curves_hold_nearly_all_of_each_component(further, column):
    curves = column_densities(further, column, places := curve_places(further, column))
    masses = curves.sum(axis=1) if further.schema.families[column].discrete else np.trapezoid(curves, places)
    assert ((masses > 0.95) & (masses < 1.01)).all()


def test_bars_of_every_family_follow_the_trace_and_fit_one_axis(further):
    found = measures(further, further.trace.params)
    assert {each.column for each in found} == set(FURTHER_FAMILIES) - {"spend"}
    assert {each.values.shape for each in found} == {(4, 2)}
    assert all(0 <= each.lengths.min() < each.lengths.max() <= 1 for each in found)
