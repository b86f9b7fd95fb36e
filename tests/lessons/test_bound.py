import numpy as np
import pytest
from scipy.special import logsumexp, rel_entr, xlogy

import em_core as em
from em_core.lessons import hills
from em_core.lessons.bound import Landscape, along_step, split_gains
from tests import textbook
from tests.engine.test_contract import FAMILIES, TABLE, every_model
from tests.made_up import groups

SHARES = np.arange(-4, 13) / 4


def landscape_of(result, data, options):
    return Landscape(result, data, options.get("weights"), options.get("sequences"))


@every_model
def test_the_bound_touches_l_and_is_nowhere_above_it(model, data, options):
    result = em.run(model, data, "random_points", max_iter=4, **options)
    elsewhere = em.run(model, data, "random_points", max_iter=1, seed=5, **options).params
    landscape, trace = landscape_of(result, data, options), result.trace
    for i in range(result.n_iter):
        for toward in trace.params[i + 1], elsewhere:
            points = landscape.line(trace.params[i], toward, SHARES)
            heights, bound = landscape.heights(points), landscape.bound(points, trace.params[i])
            sound = np.isfinite(heights)
            assert sound[(SHARES >= 0) & (SHARES < 1)].all()
            assert (bound[sound] <= heights[sound] + 1e-9 * np.abs(heights[sound])).all()
            assert [*bound[SHARES == 0], *heights[SHARES == 0]] == pytest.approx([trace.objective[i]] * 2, rel=1e-10)


@every_model
def test_along_a_step_b_gains_what_q_gains_and_l_the_rest(model, data, options):
    result = em.run(model, data, "random_points", max_iter=2, **options)
    whole, of_q, of_kl = split_gains(result)
    heights, bound = along_step(landscape_of(result, data, options), result, 2, np.ones(1))
    assert [*heights, *bound, *(heights - bound)] == pytest.approx([whole[2], of_q[2], of_kl[2]], abs=1e-7)


def test_the_bound_is_jensens_and_the_rest_of_a_gain_is_a_divergence():
    table = TABLE.head(40)
    result = em.run(em.Mixture(2, families=FAMILIES), table, "random_points", max_iter=1)
    joints = [textbook.log_densities(result.at(i), table) + np.log(result.trace.params.weights[i]) for i in (0, 1)]
    old, new = (np.exp(joint - logsumexp(joint, axis=1, keepdims=True)) for joint in joints)
    bound = along_step(Landscape(result, table), result, 1, np.ones(1))[1] + result.trace.log_likelihood[0]
    assert bound == pytest.approx((old * joints[1] - xlogy(old, old)).sum())
    assert split_gains(result)[2][1] == pytest.approx(rel_entr(old, new).sum())


def test_parameters_that_are_no_distribution_have_no_height():
    rows = groups(d=1)[0]
    start = {"weights": [0.5, 0.5], "means": [[-1], [1]], "covariances": 1}
    first, *others = (
        em.run(em.Mixture(2), rows, start | change, max_iter=0)
        for change in ({}, {"weights": [0.1, 0.9]}, {"covariances": 0.2})
    )
    landscape = Landscape(first, rows)
    for other in others:
        points = landscape.line(first.params, other.params, np.array([1.0, 2.0]))
        assert np.isnan(landscape.heights(points)).tolist() == [False, True]
        assert np.isnan(landscape.bound(points, first.params)).tolist() == [False, True]


@pytest.mark.parametrize("start", [-4, -0.5, 0.1, 4])
def test_each_m_step_jumps_to_the_top_of_its_bound(start):
    result = hills.climb_means(start)
    along = hills.along_first_mean(result)
    assert (along.bounds <= along.heights + 1e-9).all()
    assert along.means[along.bounds.argmax(axis=1)] == pytest.approx(result.trace.params.means[1:, 0, 0], abs=1e-6)


def test_the_curve_has_two_peaks_of_different_height_and_the_start_picks_one():
    left, right = hills.climb_means(-1), hills.climb_means(1)
    heights = hills.along_first_mean(left).heights
    peaks = heights[1:-1][(heights[1:-1] > heights[:-2]) & (heights[1:-1] > heights[2:])]
    assert peaks == pytest.approx([left.log_likelihood, right.log_likelihood], abs=0.01)
    assert peaks[1] - peaks[0] > 5
    assert hills.is_on_a_summit(left)


def test_on_the_map_the_ellipse_is_where_the_bound_equals_the_present_l():
    result = hills.climb_means(-0.7, -0.6)
    landscape, params = Landscape(result, hills.two_groups().data), result.trace.params
    circle = np.column_stack([np.cos(np.arange(7)), np.sin(np.arange(7))])
    for i, radii in enumerate(hills.safe_radii(result)):
        points = landscape.with_means(params[i], params.means[i + 1] + (circle * radii)[..., None])
        assert landscape.bound(points, params[i]) == pytest.approx([result.trace.log_likelihood[i]] * 7)


def test_the_map_has_the_first_mean_across():
    means, heights = hills.over_both_means()
    assert heights[60, 10] == pytest.approx(hills.climb_means(means[10], means[60]).trace.log_likelihood[0])


def test_the_measured_rate_is_the_largest_share_of_missing_information_and_grows_with_overlap():
    rates = []
    for distance in hills.DISTANCES:
        result, x = hills.overlapping_run(distance), hills.equal_groups(distance).data.to_numpy()
        (w, _), (r, s) = result.params.weights, result.predict_proba(x).T
        first, second = (x - result.params.means[:, 0]).T
        complete = np.diag([len(x) / w / (1 - w), r.sum(), s.sum()])
        contrast = np.array([np.full(len(x), 1 / w / (1 - w)), first, -second])
        missing = (contrast * r * s) @ contrast.T
        rates.append(hills.linear_rate(result))
        assert rates[-1] == pytest.approx(np.linalg.eigvals(np.linalg.solve(complete, missing)).real.max(), abs=1e-3)
    assert rates == sorted(rates)
