import re
from dataclasses import replace

import numpy as np
import pytest

import em_core as em
from em_core.analysis.starts.best_start import stands_for_groups
from em_core.engine.acceleration import PASSES_A_SQUAREM_STEP
from em_explorer.views.starts.failures import FAILURES


def both(key):
    failure = FAILURES[key]
    return failure, failure.failing.run(failure.dataset), failure.cured.run(failure.dataset)


def best(failure):
    return pytest.approx(em.fit(failure.cured.model(failure.dataset), failure.dataset.data).log_likelihood, abs=0.01)


@pytest.mark.parametrize("key", FAILURES)
def test_each_is_explained_in_two_sentences_and_its_cure_reaches_the_best_fit(key):
    failure, _, cured = both(key)
    assert len(re.findall(r"\.(?: |$)", failure.explanation)) == 2
    assert cured.converged
    assert not cured.findings
    assert cured.log_likelihood == best(failure)


def test_annealing_loses_the_species_that_plain_em_keeps():
    failure, annealed, plain = both("cure")
    species = failure.dataset.true_labels
    assert annealed.converged
    assert annealed.log_likelihood < plain.log_likelihood - 5
    assert (plain.predict(failure.dataset.data) != species).sum() == 5
    assert (annealed.predict(failure.dataset.data) != species).sum() > 15


def test_the_local_optimum_is_a_true_one():
    failure, stuck, cured = both("local")
    assert stuck.log_likelihood < cured.log_likelihood - 200
    assert stands_for_groups(stuck, failure.dataset.data)
    assert (stuck.params.means[:, 1] < 1).sum() == 2
    assert max(stuck.sizes) == pytest.approx(350, abs=1)
    random = np.random.default_rng(0)
    for _ in range(10):
        nudged = stuck.params.as_dict() | {"means": stuck.params.means + random.normal(0, 0.01, (4, 2))}
        again = replace(failure.failing, start=nudged, eps1=0, eps2=1e-10, max_iter=5000).run(failure.dataset)
        assert again.log_likelihood == pytest.approx(stuck.log_likelihood, abs=1e-3)


def test_identical_components_stay_one_gaussian():
    failure, _, _ = both("identical")
    endless = replace(failure.failing, eps1=0, eps2=0, max_iter=500).run(failure.dataset)
    means = endless.trace.params.means
    np.testing.assert_allclose(means[:, 0], means[:, 1], rtol=1e-12)
    assert endless.log_likelihood == pytest.approx(em.run(em.Mixture(1), failure.dataset.data).log_likelihood)


def test_the_collapse_is_onto_one_point_and_map_finds_the_real_group():
    failure, collapsed, cured = both("collapse")
    assert collapsed.stop_reason == "degenerate"
    assert [finding.component for finding in collapsed.findings if finding.kind == "collapse"] == [1]
    assert collapsed.sizes[1] == pytest.approx(1, abs=0.1)
    assert (np.diff(collapsed.trace.params.covariances[:, 1, 0, 0]) < 0).all()
    assert (cured.predict(failure.dataset.data) == 1 - failure.dataset.truth.labels).mean() >= 0.9


def test_acceleration_reaches_the_same_top_in_a_fraction_of_the_work():
    _, slow, quick = both("slow")
    assert slow.converged
    assert slow.n_iter > 500
    assert PASSES_A_SQUAREM_STEP * quick.n_iter < slow.n_iter / 4
    assert quick.log_likelihood == pytest.approx(slow.log_likelihood, abs=0.01)


def test_a_loose_threshold_stops_on_the_plateau_that_a_tight_one_crosses():
    _, early, cured = both("plateau")
    assert early.stop_reason == "eps1"
    assert early.log_likelihood < cured.log_likelihood - 100
    np.testing.assert_array_equal(cured.trace.log_likelihood[: early.n_iter + 1], early.trace.log_likelihood)
    assert cured.trace.log_likelihood[early.n_iter + 5] < early.log_likelihood + 2
