"""Standard errors against closed forms, a Hessian written out by hand, and the spread of repeated fits."""

import numpy as np
import pytest
from scipy.differentiate import hessian
from scipy.stats import norm

import em_core as em
import em_core.analysis.standard_errors as module
from tests.made_up import CODES, FURTHER_FAMILIES, conditional_table, further_table, groups, mixed_table, with_gaps


def test_one_component_has_the_textbook_errors():
    table = mixed_table()[["a", "b", "visits", "colour"]]
    result = em.fit(em.Mixture(1, families={"visits": "poisson"}), table)
    errors, params = em.standard_errors(result, table).params, result.params
    variances, shares = params.covariances[0].diagonal(), params.probabilities["colour"]
    np.testing.assert_allclose(errors.means[0], np.sqrt(variances / 300), rtol=1e-3)
    wishart = (np.outer(variances, variances) + params.covariances[0] ** 2) / 300
    np.testing.assert_allclose(errors.covariances[0], np.sqrt(wishart), rtol=1e-3)
    np.testing.assert_allclose(errors.rates["visits"], np.sqrt(params.rates["visits"] / 300), rtol=1e-3)
    np.testing.assert_allclose(errors.probabilities["colour"], np.sqrt(shares * (1 - shares) / 300), rtol=1e-3)


def test_two_lines_have_the_errors_of_their_hessian():
    table = conditional_table()[0][["x", "y"]]
    result = em.fit(em.Mixture(2, families={"y": em.Regression(["x"])}), table)

    def numbers(params):
        return np.concatenate([params.weights[:1], params.coefficients["y"].ravel(), params.deviations["y"]])

    def log_likelihood(theta):
        w, a, b, c, d, s, t = theta[..., None]
        x, y = table.to_numpy().T
        return np.log(w * norm.pdf(y, a + b * x, s) + (1 - w) * norm.pdf(y, c + d * x, t)).sum(axis=-1)

    curvature = hessian(log_likelihood, numbers(result.params), initial_step=0.01, maxiter=2, order=4).ddf
    errors = em.standard_errors(result, table)
    assert errors.information == "observed"
    np.testing.assert_allclose(errors.of(numbers), np.sqrt(np.linalg.inv(-curvature).diagonal()), rtol=1e-3)


@pytest.mark.parametrize("code", CODES)
def test_every_structure_gives_errors_near_those_of_the_empirical_information(code, monkeypatch):
    rows = em.fit(em.Mixture(2, code), groups(d=2, k=2, seed=1)[0]).sample(3000)
    result = em.fit(em.Mixture(2, code), rows)
    observed = em.standard_errors(result, rows)
    monkeypatch.setattr(module, "SECONDS_FOR_CURVATURE", 0)
    empirical = em.standard_errors(result, rows)
    assert (observed.information, empirical.information) == ("observed", "empirical")
    columns = (each.to_frame().standard_error for each in (observed, empirical))
    np.testing.assert_allclose(*columns, rtol=0.25, atol=1e-9, equal_nan=False)


def test_what_the_data_leave_open_has_no_error_and_its_contrasts_do():
    table = with_gaps(further_table())
    result = em.fit(em.Mixture(2, families=FURTHER_FAMILIES), table)
    errors = em.standard_errors(result, table)
    assert np.isnan(errors.params.tilts["stars"]).all()
    assert 0.1 < errors.of(lambda params: np.diff(params.tilts["stars"])) < 0.5
    assert errors.params.weights == pytest.approx(np.sqrt(0.24 / 300), rel=0.1)


def test_intervals_for_log_odds_cover_the_truth_as_often_as_they_claim():
    model, covered = em.Mixture(2, covariates=["age"]), 0
    for seed in range(100):
        table, truth = conditional_table(400, seed)
        table, truth = table.loc[table.region != "west", ["a", "age"]], truth[table.region != "west"]
        result = em.run(model, table, truth, 0, 1e-9, accelerate=True)
        low, high = em.standard_errors(result, table).interval(lambda params: np.diff(params.log_odds[:, 0]))
        covered += low < 0.1 < high
    assert 90 <= covered <= 99
