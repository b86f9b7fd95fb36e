"""Hard, stochastic and annealed EM."""

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import chisquare
from sklearn.cluster import KMeans

import em_core as em
from em_core.analysis import Sweep, basin_map, many_starts, onto_columns
from em_core.data import from_origin
from tests.engine.test_contract import CASES, ROWS

MIXTURES = {name: case for name, case in CASES.items() if case[0].independent_rows}
BLOBS = from_origin({"preset": "four_blobs"}).data


def log_scores(fitted, data):
    return np.log(fitted.params.weights) + fitted.component_log_densities(data)


@pytest.mark.parametrize(("model", "data", "options"), MIXTURES.values(), ids=MIXTURES)
def test_each_variant_keeps_the_contract_for_what_it_climbs(model, data, options):
    for variant in ("hard", "annealed") + ("stochastic",) * ("weights" not in options):
        result = em.run(model, data, max_iter=14, variant=variant, **options)
        trace = result.trace
        gains = (trace.q_after - trace.q_before)[1:]
        assert result.stop_reason != "decreased"
        assert (gains >= -1e-8).all()
        if variant != "stochastic":
            assert (np.diff(trace.tempered) >= gains - 1e-8)[np.diff(trace.powers) == 0].all()
        total = (result.log_density(data) * options.get("weights", 1)).sum()
        assert result.log_likelihood == pytest.approx(total, rel=1e-11)


def test_hard_em_with_one_round_covariance_and_equal_weights_is_k_means():
    start = {"means": ROWS[:3], "covariances": 1}
    ours = em.run(em.Mixture(3, "EII"), ROWS, start, fixed=["weights"], variant="hard")
    theirs = KMeans(3, init=ROWS[:3], n_init=1, tol=0).fit(ROWS)
    np.testing.assert_allclose(ours.params.means, theirs.cluster_centers_, atol=1e-10)
    assert ours.converged
    assert ours.trace.tempered[-1] == pytest.approx(log_scores(ours, ROWS).max(axis=1).sum())


def test_annealing_tempers_each_e_step_and_ends_as_plain_em():
    result = em.run(em.Mixture(3), ROWS, variant="annealed")
    trace = result.trace
    np.testing.assert_allclose(trace.powers[:12], [*np.linspace(0.2, 1, 11), 1])
    for i, power in enumerate(trace.powers[:12]):
        scores = power * log_scores(result.at(i), ROWS)
        shares = softmax(scores, axis=1)
        assert trace.tempered[i] == pytest.approx(logsumexp(scores, axis=1).sum() / power)
        np.testing.assert_allclose(trace.params.means[i + 1], shares.T @ ROWS / shares.sum(axis=0)[:, None])
    assert em.run(em.Mixture(3), ROWS, result.params).log_likelihood == pytest.approx(result.log_likelihood, abs=0.01)


def test_stochastic_em_wanders_on_whole_rows_and_then_climbs():
    result = em.run(em.Mixture(2), ROWS, eps1=10, variant="stochastic")
    sizes = result.trace.params.weights[1:101] * len(ROWS)
    np.testing.assert_allclose(sizes, sizes.round(), atol=1e-9)
    assert (np.diff(result.trace.log_likelihood[:101]) < 0).sum() > 20
    assert (result.n_iter, result.stop_reason) == (101, "eps1")


def test_labels_are_drawn_independently_from_the_responsibilities():
    """Identical components give every row the weights for responsibilities, so the sizes are multinomial."""
    weights, rows = np.array([0.2, 0.3, 0.5]), np.random.default_rng(0).normal(size=1000)
    start = {"weights": weights, "means": [0, 0, 0], "covariances": 1}
    runs = [em.run(em.Mixture(3), rows, start, max_iter=1, seed=seed, variant="stochastic") for seed in range(100)]
    statistics = [chisquare(1000 * run.params.weights, 1000 * weights).statistic for run in runs]
    assert np.mean(statistics) == pytest.approx(2, abs=0.6)


@pytest.mark.parametrize("variant", em.VARIANTS)
def test_each_of_many_starts_is_the_run_of_its_seed(variant):
    tried = many_starts(em.Mixture(4), BLOBS, 12, variant=variant)
    runs = [em.run(em.Mixture(4), BLOBS, method, seed=seed, variant=variant) for method, seed in tried.draws]
    np.testing.assert_allclose(tried.ends.objectives, [run.log_likelihood for run in runs])
    np.testing.assert_allclose(tried.ends.curves[:, 1], [run.trace.log_likelihood[min(1, run.n_iter)] for run in runs])
    assert tried.ends.reached_best.any()


def test_maps_of_several_variants_hold_the_run_of_each_cell():
    model = em.Mixture(4)
    begun = em.run(model, BLOBS, "random_points", max_iter=0)
    sweep = Sweep(begun.params, 0, onto_columns(2, [0, 1]), [[-1, 4], [0, 9]], 2)
    ends = basin_map(model, BLOBS, sweep, variants=list(em.VARIANTS))
    runs = [em.run(model, BLOBS, sweep.start_at(at), seed=at, variant=v) for v in em.VARIANTS for at in range(4)]
    np.testing.assert_allclose(ends.objectives, [run.log_likelihood for run in runs])


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (em.Mixture(2), {"variant": "soft"}, "must be one of plain, hard"),
        (em.HiddenMarkov(2), {"variant": "hard"}, "a chain's steps depend"),
        (em.Mixture(2), {"variant": "annealed", "accelerate": True}, "cannot be accelerated"),
        (em.Mixture(2), {"variant": "stochastic", "weights": np.arange(300) % 4}, "one label a row"),
        (em.Mixture(2, prior=em.Variational()), {"variant": "hard"}, "choose one"),
    ],
)
def test_what_a_variant_cannot_do_is_refused_with_the_reason(model, options, words):
    with pytest.raises(em.InputError, match=words):
        em.run(model, ROWS, **options)
