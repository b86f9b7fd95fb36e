import numpy as np
import pandas as pd
import pytest
from scipy.special import multigammaln
from sklearn.mixture import BayesianGaussianMixture

import em_core as em
from em_core.data import from_origin
from em_core.lessons.worked import worked_step
from tests.made_up import groups, mixed_table, with_gaps

ROWS = groups(apart=1.5)[0]
MODEL = em.Mixture(6, prior=em.Variational())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("name", "given"), [("faithful", False), ("galaxies", False), ("iris", False), ("iris", True)])
def test_every_iteration_equals_scikit_learns_from_the_same_start_and_priors(name, given):
    rows = from_origin({"sample": name}).data.to_numpy(float)
    d = rows.shape[1]
    prior = em.Variational(2.0, 0.1, d + 3, np.eye(d) / 2, np.ones(d)) if given else em.Variational()
    peer = BayesianGaussianMixture(
        n_components=10,
        weight_concentration_prior_type="dirichlet_distribution",
        weight_concentration_prior=prior.concentration,
        mean_precision_prior=prior.shrinkage,
        degrees_of_freedom_prior=prior.dof,
        covariance_prior=prior.scale if given else None,
        mean_prior=prior.mean,
        reg_covar=0,
        tol=0,
        max_iter=1,
        warm_start=True,
        random_state=0,
    ).fit(rows)

    def theirs():
        return {"weights": peer.weights_, "means": peer.means_, "covariances": peer.covariances_}

    trace, bounds = em.run(em.Mixture(10, prior=prior), rows, theirs(), 0, 0, max_iter=30).trace, []
    for i in range(1, 31):
        bounds.append(peer.fit(rows).lower_bound_)
        for parameter, values in theirs().items():
            np.testing.assert_allclose(getattr(trace.params[i], parameter), values, rtol=1e-7, atol=1e-10)
    # Its bound leaves out constants, and is taken after the M-step, where ours has gained ΔQ.
    ours = trace.objective[:-1] + (trace.q_after - trace.q_before)[1:]
    assert np.ptp(ours - bounds) < 1e-7


def test_with_one_component_the_bound_is_the_evidence_itself():
    (n, d), covariance = ROWS.shape, np.cov(ROWS.T)
    evidence = (
        multigammaln((d + n) / 2, d)
        - multigammaln(d / 2, d)
        + (d * np.linalg.slogdet(covariance)[1] - (d + n) * np.linalg.slogdet(n * covariance)[1]) / 2
        - d / 2 * (n * np.log(np.pi) + np.log(1 + n))
    )
    assert em.run(em.Mixture(1, prior=em.Variational()), ROWS).trace.objective[-1] == pytest.approx(evidence)


@pytest.mark.parametrize("start", em.START_METHODS)
@pytest.mark.parametrize("accelerate", [False, True])
def test_the_bound_gains_at_least_what_q_gains_and_l_is_that_of_the_parameters(start, accelerate):
    weights = np.arange(300) % 4
    result = em.run(MODEL, ROWS, start, max_iter=60, weights=weights, accelerate=accelerate)
    gains = (result.trace.q_after - result.trace.q_before)[1:]
    assert result.stop_reason != "decreased"
    assert (gains >= -1e-8).all()
    assert (np.diff(result.trace.objective) >= gains - 1e-8).all()
    assert result.log_likelihood == pytest.approx(result.log_density(ROWS) @ weights, rel=1e-11)


def test_fit_keeps_old_faithfuls_two_groups_of_ten_and_the_model_can_be_saved(tmp_path):
    data = from_origin({"sample": "faithful"}).data
    result = em.fit(em.Mixture(10, prior=em.Variational()), data)
    assert (result.params.weights > 0.001).sum() == 2
    assert [str(finding)[:44] for finding in result.findings] == ["Variational Bayes keeps 2 of 10 components. "]
    em.save_model(result, tmp_path / "model.json")
    opened = em.load_model(tmp_path / "model.json")
    assert opened.model == result.model
    np.testing.assert_array_equal(opened.predict(data), result.predict(data))


def test_fit_on_more_rows_than_it_explores_keeps_the_true_groups():
    random = np.random.default_rng(0)
    rows = random.normal(size=(30_000, 2)) + 8 * np.eye(3, 2)[random.integers(3, size=30_000)]
    assert (np.array(em.fit(MODEL, rows).sizes) >= 1).sum() == 3


@pytest.mark.parametrize(
    ("work", "words"),
    [
        (lambda: em.run(MODEL, with_gaps(ROWS)), "gaps"),
        (lambda: em.run(MODEL, mixed_table()), "not Gaussian"),
        (lambda: em.run(em.Mixture(2, "tied", prior=MODEL.prior), ROWS), "constrained covariance"),
        (lambda: em.run(em.HiddenMarkov(2, prior=MODEL.prior), ROWS), "chain"),
        (lambda: em.run(MODEL, ROWS, fixed=["means"]), "none can be held"),
        (lambda: worked_step(em.run(MODEL, ROWS), pd.DataFrame(ROWS), 1), "only plain EM"),
        (lambda: em.select(pd.DataFrame(ROWS), prior=MODEL.prior), "chooses K itself"),
        (lambda: em.standard_errors(em.run(MODEL, ROWS), ROWS), "lower bound instead"),
    ],
)
def test_what_it_cannot_do_is_refused_with_the_reason(work, words):
    with pytest.raises(em.InputError, match=words):
        work()
