from dataclasses import replace

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

import em_core as em
from em_core.analysis.starts import best_start as best_start_module
from em_core.analysis.starts import ends as ends_module
from em_core.analysis.starts.basins import Sweep, basin_map
from em_core.analysis.starts.best_start import best_start, stands_for_groups, start_toward
from em_core.analysis.starts.many_starts import many_starts
from em_core.analysis.views.projection import onto_columns, principal_components
from em_core.data.presets import preset
from em_core.data.samples import sample
from tests.made_up import groups, mixed_table, reference, with_gaps

BLOBS = preset("four_blobs").data.to_numpy()
GALAXIES = sample("galaxies").data.to_numpy()
FAITHFUL = reference("faithful")[["eruptions", "waiting"]].to_numpy()


def sweep_over(rows, model, size, seed=0):
    start = em.run(model, rows, "random_points", seed=seed, max_iter=0).params
    d = rows.shape[1]
    plane = principal_components(rows) if d > 2 else onto_columns(d, range(d))
    seen = plane.points(rows)
    return Sweep(start, 0, plane, np.column_stack([seen.min(axis=0), seen.max(axis=0)])[[0, -1]], size)


@pytest.mark.parametrize(
    ("model", "data", "more"),
    [
        (em.Mixture(4), BLOBS, {}),
        (em.Mixture(3, "VEV"), with_gaps(groups(120)[0]), {"max_iter": 30}),
        (em.Mixture(2, families={"visits": "poisson"}), mixed_table(100), {"eps1": 0.01}),
        (em.Mixture(3, prior=em.Prior()), GALAXIES, {"accelerate": True, "weights": np.arange(82) % 3}),
    ],
    ids=["blobs", "gaps", "mixed", "map"],
)
def test_each_of_many_starts_is_the_run_of_its_method_and_seed(model, data, more):
    tried = many_starts(model, data, 8, seed=5, **more)
    assert [seed for _, seed in tried.draws] == [5] * 4 + [6] * 4
    for at, (method, seed) in enumerate(tried.draws):
        alone = em.run(model, data, method, seed=seed, **more)
        assert tried.ends.iterations[at] == alone.n_iter
        expected = alone.trace.objective[np.minimum(tried.ends.marks, alone.n_iter)]
        np.testing.assert_allclose(tried.ends.curves[at], expected, rtol=1e-9)


def test_starts_that_climb_on_a_sample_mostly_end_as_they_do_on_all_rows():
    random = np.random.default_rng(0)
    rows = random.normal(size=(6000, 2)) + 9 * random.integers(4, size=(6000, 1))
    whole, part = (many_starts(em.Mixture(4), rows, 12, ["random_points"], max_iter=50, rows=n) for n in (None, 1000))
    assert part.ends.objectives == pytest.approx(whole.ends.objectives / 6, rel=0.15)
    assert 0 < whole.ends.reached_best.sum() < 12
    assert (part.ends.reached_best == whole.ends.reached_best).sum() >= 10


def test_a_batch_run_in_parts_ends_as_it_does_whole(monkeypatch):
    whole = many_starts(em.Mixture(3), GALAXIES, 30).ends
    monkeypatch.setattr(ends_module, "SECONDS_AN_ITERATION", 2e-5)
    parts = many_starts(em.Mixture(3), GALAXIES, 30).ends
    np.testing.assert_array_equal(parts.heading, whole.heading)
    np.testing.assert_allclose(parts.curves, whole.curves, rtol=1e-12)


def test_the_optima_are_distinct_and_led_by_that_of_fit():
    tried = many_starts(em.Mixture(3), GALAXIES, 200)
    heights = [optimum.log_likelihood for optimum in tried.ends.optima]
    assert heights[0] == pytest.approx(em.fit(em.Mixture(3), GALAXIES).log_likelihood, abs=1e-3)
    assert len(heights) > 1
    assert (np.diff(heights) < -0.1).all()
    assert sum(found.count for found in tried.ends.destinations) == 200
    for record in tried.by_method():
        ends = tried.ends.objectives[tried.drawn_by(record.method)]
        assert record.reached == (np.abs(ends - heights[0]) < 0.05).sum()


@pytest.mark.parametrize("rules", [{"max_iter": 2}, {"eps1": 0.3}])
def test_runs_that_stop_early_make_no_new_optima_and_do_not_count_as_reaching_the_best(rules):
    ends = many_starts(em.Mixture(2), FAITHFUL, 20, ["random_points"], **rules).ends
    assert np.ptp(ends.objectives) > 10
    assert len(ends.optima) <= 2
    assert ends.optima[0].log_likelihood == pytest.approx(-1130.264, abs=1e-3)
    np.testing.assert_array_equal(ends.reached_best, ends.objectives > -1130.264 - 0.053)


def test_collapses_and_spurious_ends_are_not_optima():
    rows, model = np.random.default_rng(0).normal(size=(40, 2)), em.Mixture(3)
    tried = many_starts(model, rows, 200)
    assert {"collapse", "spurious"} <= {found.kind for found in tried.ends.destinations}
    for found in tried.ends.destinations:
        method, seed = tried.draws[found.example]
        alone = em.run(model, rows, method, seed=seed, eps1=0, eps2=1e-9, max_iter=5000)
        assert (alone.stop_reason == "degenerate") == (found.kind == "collapse")
        assert found.kind == "collapse" or stands_for_groups(alone, rows) == (found.kind == "optimum")


@pytest.mark.parametrize("rows", [GALAXIES, FAITHFUL, groups(100)[0]], ids=["1d", "2d", "3d"])
def test_each_cell_of_a_map_is_the_run_from_its_start(rows):
    model = em.Mixture(3)
    sweep = sweep_over(rows, model, 3)
    ends = basin_map(model, rows, sweep)
    for cell in range(9):
        start = sweep.start_at(cell)
        np.testing.assert_allclose(sweep.plane.points(start["means"])[sweep.moving].ravel(), sweep.places[cell])
        np.testing.assert_array_equal(start["means"][2], sweep.start.means[2])
        alone = em.run(model, rows, start)
        assert (ends.iterations[cell], ends.objectives[cell]) == (alone.n_iter, pytest.approx(alone.log_likelihood))


def test_a_map_agrees_with_scikit_learn():
    sweep = sweep_over(GALAXIES, em.Mixture(3), 3)
    ends = basin_map(em.Mixture(3), GALAXIES, sweep)
    assert len(ends.destinations) > 1
    for cell in range(9):
        start = sweep.start_at(cell)
        given = {"weights_init": start["weights"], "precisions_init": np.linalg.inv(start["covariances"])}
        peer = GaussianMixture(3, tol=1e-9, reg_covar=0, max_iter=5000, means_init=start["means"], **given)
        theirs = peer.fit(GALAXIES).score(GALAXIES) * len(GALAXIES)
        assert ends.destinations[ends.heading[cell]].log_likelihood == pytest.approx(theirs, abs=0.01)


def test_in_one_dimension_the_diagonal_of_the_map_never_separates():
    rows = preset("two_bumps").data.to_numpy()
    ends = basin_map(em.Mixture(2), rows, sweep_over(rows, em.Mixture(2), 6))
    kinds = np.array([found.kind for found in ends.destinations])[ends.heading].reshape(6, 6)
    np.testing.assert_array_equal(kinds, np.where(np.eye(6), "saddle", "optimum"))


def test_a_map_reports_progress_and_can_be_cancelled(monkeypatch):
    monkeypatch.setattr("em_core.progress.SECONDS_BETWEEN_REPORTS", 0)
    sweep, shares = sweep_over(FAITHFUL, em.Mixture(2), 5), []
    basin_map(em.Mixture(2), FAITHFUL, sweep, progress=lambda share, _: shares.append(share))
    assert shares == sorted(shares)
    assert shares[0] < 0.1 < 0.7 < shares[-1] <= 1
    with pytest.raises(ZeroDivisionError):
        basin_map(em.Mixture(2), FAITHFUL, sweep, progress=lambda *_: 1 / 0)


def test_batches_past_their_limits_are_refused():
    assert len(many_starts(em.Mixture(2), GALAXIES, 1000, max_iter=0).draws) == 1000
    with pytest.raises(em.InputError, match="1 to 1,000"):
        many_starts(em.Mixture(2), GALAXIES, 1001)
    with pytest.raises(em.InputError, match="has room for"):
        many_starts(em.Mixture(10), groups(500, 60)[0], 1000)
    with pytest.raises(em.InputError, match="K must be 2 or more"):
        sweep_over(GALAXIES, em.Mixture(1), 40)


@pytest.mark.parametrize("rules", [{}, {"max_iter": 3}, {"eps1": 0.5}, {"accelerate": True}])
@pytest.mark.parametrize(("rows", "k"), [(BLOBS, 4), (GALAXIES, 4), (FAITHFUL, 3)], ids=["blobs", "galaxies", "geyser"])
def test_a_run_from_the_best_start_reaches_the_optimum_of_fit(rows, k, rules):
    found = best_start(em.Mixture(k), rows, **rules)
    reached = em.run(em.Mixture(k), rows, found.start, **rules).log_likelihood
    assert reached == pytest.approx(em.fit(em.Mixture(k), rows).log_likelihood, abs=0.06)


def test_a_start_that_leads_elsewhere_is_not_offered(monkeypatch):
    model, conclude = em.Mixture(4), best_start_module.conclude
    astray = em.run(model, BLOBS, {"means": [(-1, 0), (1, 1), (2, 3), (3, 7)], "covariances": 1})
    assert astray.log_likelihood < -2100

    def misleading(*arguments):
        result = conclude(*arguments)
        return replace(result, optima=(replace(result.optima[0], start=astray.params),))

    monkeypatch.setattr(best_start_module, "conclude", misleading)
    assert em.run(model, BLOBS, best_start(model, BLOBS).start).log_likelihood == pytest.approx(-1962.754, abs=0.01)


def test_a_start_that_leads_elsewhere_is_pulled_part_of_the_way_to_the_optimum():
    model = em.Mixture(4)
    astray = em.run(model, BLOBS, {"means": [(-1, 0), (1, 1), (2, 3), (3, 7)], "covariances": 1}).params
    best = em.fit(model, BLOBS).optima[0]
    start = start_toward(replace(best, start=astray), model, BLOBS)
    between = [astray.means + pull * (best.params.means - astray.means) for pull in (0.5, 0.9)]
    assert any(np.allclose(start.means, means) for means in between)
    assert em.run(model, BLOBS, start).log_likelihood == pytest.approx(-1962.754, abs=0.01)


def test_the_best_start_covers_a_dependent_column_that_run_keeps():
    rows, model = np.column_stack([FAITHFUL, FAITHFUL.sum(axis=1)]), em.Mixture(2, "diag")
    found = best_start(model, rows)
    assert em.run(model, rows, found.start).log_likelihood == pytest.approx(found.fit.log_likelihood, abs=0.05)
