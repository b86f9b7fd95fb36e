import numpy as np
from scipy.spatial.distance import mahalanobis

from em_core.analysis.views.ellipses import factors, outline

COVARIANCE = np.array([[4.0, -1.5], [-1.5, 1.0]])


def test_an_outline_lies_at_one_mahalanobis_distance():
    mean = np.array([3.0, -2.0])
    distances = [mahalanobis(point, mean, np.linalg.inv(COVARIANCE)) for point in outline(mean, COVARIANCE, 2.5)]
    np.testing.assert_allclose(distances, 2.5)


def test_factors_are_choleskys_at_any_scale():
    stack = COVARIANCE * np.logspace(-100, 100, 5)[:, None, None]
    np.testing.assert_allclose(factors(stack), np.linalg.cholesky(stack))


def test_a_flattened_ellipse_still_has_a_factor():
    factor = factors(np.array([[1.0, 3.0], [3.0, 9.0]]))
    assert 0 < factor[1, 1] < 1e-6
