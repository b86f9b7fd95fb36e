import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import em_core as em
from em_core.data.samples import sample
from tests.made_up import groups, reference, with_gaps


def kinds(result):
    return {finding.kind for finding in result.findings}


# The best sound optima known from many starts of scikit-learn and mclust.
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("name", "columns", "k", "log_likelihood", "smallest"),
    [
        ("faithful", 2, 3, -1114.4399, 8), ("iris", 4, 3, -180.1855, 10), ("wine", 13, 2, -2978.6966, 28),
        ("stretched", 2, 4, -1090.6423, 8), ("moons", 2, 6, -40.0279, 8), ("airquality", 4, 2, -2273.5146, 10),
    ],
)  # fmt: skip
def test_the_best_known_optimum_is_found(name, columns, k, log_likelihood, smallest, seed):
    result = em.fit(em.Mixture(k), reference(name).iloc[:, :columns], seed=seed)
    assert result.log_likelihood >= log_likelihood - 0.01
    assert min(result.sizes) >= smallest
    assert result.converged


def test_published_discrete_optima_are_found():
    counts = sample("earthquakes").values[["count"]]
    assert em.fit(em.Mixture(3), reference("carcinoma")).log_likelihood == pytest.approx(-293.705, abs=1e-3)
    for model, log_likelihood in (em.Mixture, -356.8489), (em.HiddenMarkov, -328.5275):
        assert em.fit(model(3, families={"count": "poisson"}), counts).log_likelihood == pytest.approx(
            log_likelihood, abs=1e-3
        )


def test_optima_are_distinct_ordered_and_reached_from_their_starts():
    rows = reference("faithful").iloc[:, :2]
    result = em.fit(em.Mixture(3), rows)
    values = [optimum.log_likelihood for optimum in result.optima]
    assert len(values) > 1
    assert values[0] == result.log_likelihood
    assert (np.diff(values) < -1e-3).all()
    assert (np.diff(result.params.means[:, 0]) > 0).all()
    assert ("found_once" in kinds(result)) == (result.optima[0].count == 1)
    again = em.run(em.Mixture(3), rows, result.optima[0].start, 0, 1e-9, 10_000)
    np.testing.assert_allclose(again.params.means, result.params.means, rtol=1e-3)


def test_seeds_and_units_give_the_same_components_in_the_same_order():
    rows, factors = groups(400, 3, 4)[0], np.array([1e-7, 1, 1e6])
    plain, scaled = em.fit(em.Mixture(4), rows), em.fit(em.Mixture(4), (rows + 1e3) * factors, seed=5)
    np.testing.assert_array_equal(plain.predict(rows), scaled.predict((rows + 1e3) * factors))


@pytest.mark.parametrize(("n", "size"), [(300, 5), (100_000, 12)])
def test_a_small_far_group_survives(n, size):
    rows = groups(n, 2, 2, apart=4, seed=1)[0]
    rows[:size] = np.random.default_rng(0).normal(60, 1, (size, 2))
    assert min(em.fit(em.Mixture(3), rows).sizes) == pytest.approx(size)


@pytest.mark.parametrize("seed", range(5))
def test_no_component_sits_on_a_few_rows_of_a_single_gaussian(seed):
    result = em.fit(em.Mixture(2), np.random.default_rng(seed).normal(size=(120, 2)))
    assert np.linalg.eigvalsh(result.params.covariances).min() > 2e-3


def test_many_groups_are_all_found():
    rows, labels = groups(3000, 4, 25, apart=12)
    assert adjusted_rand_score(labels, em.fit(em.Mixture(25), rows).predict(rows)) > 0.99


def test_large_data_ends_at_least_as_high_as_scikit_learn_and_the_truth():
    rows, labels = groups(60_000, 4, 5, apart=1.5)
    result = em.fit(em.Mixture(5), rows)
    assert result.log_likelihood >= 60_000 * GaussianMixture(5, random_state=0).fit(rows).score(rows)
    assert result.log_likelihood >= em.run(em.Mixture(5), rows, labels).log_likelihood - 0.01


def test_when_every_start_collapses_a_weak_prior_is_used_and_named():
    result = em.fit(em.Mixture(2), np.random.default_rng(0).normal(size=(12, 20)))
    assert result.model.prior is not None
    assert "weak_prior" in kinds(result)


def test_a_group_with_one_value_in_a_column_is_kept_if_the_others_set_it_apart():
    rows, labels = groups(400, 2, 2, apart=6, seed=1)
    children = np.where(labels == 0, 0, np.random.default_rng(0).integers(0, 6, 400))
    table = np.column_stack([rows, children])
    assert adjusted_rand_score(labels, em.fit(em.Mixture(2), table).predict(table)) > 0.97


def test_a_long_series_with_gaps_is_explored_in_stretches_and_fitted_whole():
    start = {"means": [0, 2, 5], "covariances": 1, "transitions": np.eye(3) * 30 + 1}
    truth = em.run(em.HiddenMarkov(3), np.arange(9.0), start, max_iter=0)
    series = with_gaps(truth.sample(30_000), 0.1)
    result = em.fit(em.HiddenMarkov(3), series)
    assert result.log_likelihood >= em.run(em.HiddenMarkov(3), series, truth.params).log_likelihood - 0.01


@pytest.mark.parametrize(("n", "d"), [(30, 3), (30, 7), (47, 6)])
def test_small_tables_are_not_cut_into_flat_pieces(n, d):
    rows = np.random.default_rng(d).lognormal(0, 0.3, (n, d)) @ (np.eye(d) + 0.5)
    table = em.select(rows, covariance=["EEE", "EEV", "VEV"]).table
    assert table.k[0] <= 2
    assert table.bic[table.k > 6].isna().all()


def test_a_small_group_is_real_beside_a_wide_neighbour_too():
    optima = em.fit(em.Mixture(3), reference("galaxies").velocity).optima
    assert [optimum.log_likelihood for optimum in optima[:2]] == pytest.approx([-203.179, -209.733], abs=1e-3)


@pytest.mark.parametrize("seed", [3, 20])
def test_two_close_groups_among_many_rows_are_not_merged(seed):
    random = np.random.default_rng(seed)
    centres = random.normal(size=(6, 5)) * 4
    centres[1] = centres[0] + [2.4, 0, 0, 0, 0]
    rows = centres[random.integers(6, size=200_000)] + random.normal(size=(200_000, 5))
    from_the_truth = em.run(em.Mixture(6), rows, {"means": centres, "covariances": 1}, max_iter=5)
    assert em.fit(em.Mixture(6), rows).log_likelihood >= from_the_truth.log_likelihood
