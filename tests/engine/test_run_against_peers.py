import warnings

import numpy as np
import pytest
from hmmlearn import hmm
from sklearn.mixture import GaussianMixture

import em_core as em
from em_core.data.presets import preset
from em_core.kernels.layout import BLOCK
from tests.made_up import groups, reference

AS_MATRICES = {
    "full": lambda c, k, d: c,
    "tied": lambda c, k, d: np.tile(c, (k, 1, 1)),
    "diag": lambda c, k, d: c[:, :, None] * np.eye(d),
    "spherical": lambda c, k, d: c[:, None, None] * np.eye(d),
}


@pytest.mark.parametrize("covariance", AS_MATRICES)
@pytest.mark.parametrize(("n", "d", "k"), [(203, 1, 2), (500, 2, 3), (900, 7, 4), (30_000, 13, 3), (4_000, 40, 8)])
def test_every_iteration_matches_scikit_learn(covariance, n, d, k):
    rows, _ = groups(n, d, k, apart=1.5)
    precisions = {"full": np.tile(np.eye(d), (k, 1, 1)), "tied": np.eye(d), "diag": np.ones((k, d))}
    peer = GaussianMixture(
        k,
        covariance_type=covariance,
        reg_covar=0,
        max_iter=1,
        warm_start=True,
        init_params="random_from_data",
        weights_init=np.full(k, 1 / k),
        means_init=rows[:k],
        precisions_init=precisions.get(covariance, np.ones(k)),
    )
    result = em.run(em.Mixture(k, covariance), rows, {"means": rows[:k], "covariances": 1}, 0, 0, max_iter=12)
    for iteration in range(1, 13):
        with warnings.catch_warnings(action="ignore"):
            peer.fit(rows)
        params = result.trace.params[iteration]
        np.testing.assert_allclose(params.weights, peer.weights_, rtol=0, atol=1e-8)
        np.testing.assert_allclose(params.means, peer.means_, rtol=0, atol=1e-8)
        np.testing.assert_allclose(params.covariances, AS_MATRICES[covariance](peer.covariances_, k, d), 0, 1e-8)
        assert result.trace.log_likelihood[iteration] == pytest.approx(n * peer.score(rows), rel=1e-11)
    np.testing.assert_allclose(result.predict_proba(rows), peer.predict_proba(rows), atol=1e-8)
    np.testing.assert_allclose(result.log_density(rows), peer.score_samples(rows), atol=1e-8)
    np.testing.assert_array_equal(result.predict(rows), peer.predict(rows))
    assert (result.bic, result.aic) == pytest.approx((peer.bic(rows), peer.aic(rows)))


def test_the_textbook_start_climbs_as_stated():
    curves = []
    for seed in range(200):
        dataset = preset("three_clusters", seed)
        start = dataset.starts["Textbook start"]
        result = em.run(em.Mixture(3, "diag"), dataset.data, start.start, 0, 0, max_iter=4)
        curves.append(result.trace.log_likelihood / result.n_rows)
    assert (np.abs(np.mean(curves, axis=0) - [-8.154, -4.714, -4.712, -4.711, -4.711]) < [0.03, *[0.006] * 4]).all()


def test_old_faithful_reaches_the_published_optimum():
    result = em.run(em.Mixture(2), reference("faithful")[["eruptions", "waiting"]])
    assert result.log_likelihood == pytest.approx(-1130.264, abs=5e-4)
    assert result.converged
    assert not result.findings


@pytest.mark.parametrize(
    ("start", "end"), [((0.5, 0.5, 0.5), (0.5, 0.6, 0.6)), ((0.4, 0.6, 0.7), (0.4064, 0.5368, 0.6432))]
)
def test_three_coins_end_where_the_textbook_says(start, end):
    model = em.Mixture(2, families={"toss": em.Binomial(1)})
    given = {"weights": [start[0], 1 - start[0]], "probabilities": {"toss": start[1:]}}
    result = em.run(model, {"toss": [1, 1, 0, 1, 0, 0, 1, 0, 1, 1]}, given)
    assert (result.params.weights[0], *result.params.probabilities["toss"]) == pytest.approx(end, abs=5e-5)
    assert result.log_likelihood == pytest.approx(-6.730117, abs=1e-6)
    assert "not_identifiable" in {finding.kind for finding in result.findings}


def _chain_peers(rows):
    counts, symbols = np.abs(rows[:, :1] * 2).astype(int), (np.abs(rows[:, :1] * 2) % 4).astype(int)
    gaussian = hmm.GaussianHMM(3, "full", min_covar=0, covars_prior=0, covars_weight=0, init_params="")
    gaussian.means_, gaussian.covars_ = rows[:3], np.tile(np.eye(2), (3, 1, 1))
    poisson, categorical = hmm.PoissonHMM(3, init_params=""), hmm.CategoricalHMM(3, init_params="")
    poisson.lambdas_ = np.array([[1.0], [3], [6]])
    categorical.emissionprob_ = np.random.default_rng(1).dirichlet(np.ones(4), 3)
    return {
        "gaussian": (gaussian, rows, {"means": rows[:3], "covariances": 1}),
        "poisson": (poisson, counts, {"rates": [1, 3, 6]}),
        "categorical": (categorical, symbols, {"probabilities": categorical.emissionprob_}),
    }


@pytest.mark.parametrize("family", ["gaussian", "poisson", "categorical"])
def test_baum_welch_matches_hmmlearn(family):
    peer, data, start = _chain_peers(groups(700, 2, 3, apart=2)[0])[family]
    lengths = [300, 1, 149, 250]
    peer.startprob_, peer.transmat_ = np.array([0.2, 0.3, 0.5]), np.random.default_rng(0).dirichlet(np.ones(3), 3)
    start |= {"initial": peer.startprob_, "transitions": peer.transmat_}
    sequences = np.repeat(range(4), lengths)
    result = em.run(em.HiddenMarkov(3, families={0: family}), data, start, 0, 0, 8, sequences=sequences)
    peer.n_iter = 1
    for iteration in range(1, 9):
        peer.fit(data, lengths)
        np.testing.assert_allclose(result.trace.params.transitions[iteration], peer.transmat_, atol=1e-8)
        np.testing.assert_allclose(result.trace.params.initial[iteration], peer.startprob_, atol=1e-8)
        assert result.trace.log_likelihood[iteration] == pytest.approx(peer.score(data, lengths), rel=1e-10)
    np.testing.assert_allclose(result.predict_proba(data, sequences), peer.predict_proba(data, lengths), atol=1e-8)
    if family == "gaussian":  # repeated symbols make paths tie
        np.testing.assert_array_equal(result.predict(data, sequences), peer.predict(data, lengths))


@pytest.mark.parametrize("covariance", ["full", "diag"])
@pytest.mark.parametrize("growth", [0.5, 3.9, 4.1, 1e6])
def test_a_mean_that_moves_far_from_block_to_block_costs_no_digits(covariance, growth):
    """Two blocks of light rows lie 1e9 away, and each later block outweighs all before it by `growth`."""
    random = np.random.default_rng(0)
    blocks = np.arange(5 * BLOCK) // BLOCK
    rows = random.normal(size=(len(blocks), 3)) + 1e9 * (blocks < 2)[:, None] * [1, -1, 0]
    weights = np.where(blocks < 2, 1e-20, (1 + growth) ** (blocks - 2.0))
    params = em.run(em.Mixture(1, covariance), rows, {"means": [[0, 0, 0]]}, max_iter=1, weights=weights).params
    expected = np.cov(rows.T, aweights=weights, bias=True)
    expected = expected if covariance == "full" else np.diag(expected.diagonal())
    np.testing.assert_allclose(params.covariances[0], expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("factor", [1e-3, 1, 1234.5])
def test_sampling_weights_set_the_shares_but_add_no_evidence(factor):
    random = np.random.default_rng(0)
    rows, weights = random.normal(size=(300, 2)), random.lognormal(0, 0.5, 300)
    best = em.select(rows, k=[1, 2, 3], covariance="VVV", weights=factor * weights).best
    assert best.model.k == 1
    assert best.n_rows == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
    assert best.params.means[0] == pytest.approx(np.average(rows, axis=0, weights=weights))
    assert "sampling_weights" in {finding.kind for finding in best.findings}
