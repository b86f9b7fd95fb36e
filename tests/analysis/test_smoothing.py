import numpy as np
import pytest
from scipy import stats

from em_core.analysis.views.smoothing import (
    bandwidth,
    histogram,
    jittered,
    kernel_density,
)

VALUES = np.random.default_rng(0).normal([0, 5], [1, 0.5], (300, 2)).ravel()


def test_the_kernel_estimate_is_scipys():
    grid, estimate = kernel_density(VALUES)
    peer = stats.gaussian_kde(VALUES, bandwidth(VALUES) / VALUES.std(ddof=1))
    np.testing.assert_allclose(estimate, peer(grid), atol=5e-4)


def test_weights_count_as_repeated_rows():
    weights = np.arange(len(VALUES)) % 3 + 1
    np.testing.assert_allclose(kernel_density(VALUES, weights), kernel_density(np.repeat(VALUES, weights)), atol=1e-12)


@pytest.mark.parametrize(
    "values", [VALUES, VALUES.round(), 1e9 + VALUES, 1e-9 * VALUES, np.full(2, 3.0), np.r_[0, 5e-324, 1]]
)
def test_a_histogram_holds_every_value_and_has_area_one(values):
    edges, heights = histogram(values)
    assert edges[0] <= values.min() <= values.max() <= edges[-1]
    assert heights @ np.diff(edges) == pytest.approx(1)


def test_rounded_values_leave_no_comb_in_the_histogram():
    _, heights = histogram(np.repeat(np.arange(100) / 10, 7))
    np.testing.assert_allclose(heights[:-1], heights[0])


def test_ratings_are_scattered_within_their_step_and_measurements_are_left_alone():
    ratings, measured = np.append(np.arange(200) % 5 + 1, np.nan), np.arange(200) / 7
    drawn = jittered(ratings, 0)
    assert len(np.unique(drawn)) == len(ratings)
    np.testing.assert_array_equal(drawn.round(), ratings)
    np.testing.assert_array_equal(jittered(measured, 0), measured)
