"""Odds ratios against a plain logistic regression, and the correction for misclassification against StepMix."""

import numpy as np
import pytest
from scipy.stats import ttest_ind
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_score
from stepmix.stepmix import StepMix

import em_core as em
from em_core.analysis import coefficients, corrected_means, cross_validated_accuracy, odds_ratios, weights_along
from tests.made_up import conditional_table, groups

TABLE, TRUTH = conditional_table(600)


def test_with_every_label_known_the_odds_ratios_are_a_logistic_regressions():
    data = TABLE[["a", "age", "region"]]
    result = em.fit(em.Mixture(2, covariates=["age", "region"]), data, labels=TRUTH)
    table = odds_ratios(result, em.standard_errors(result, data, labels=TRUTH))
    design = np.column_stack([TABLE.age, TABLE.region == "north", TABLE.region == "west"])
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10).fit(design, TRUTH)
    chances, design = peer.predict_proba(design)[:, 1], np.column_stack([design, np.ones(600)])
    errors = np.sqrt(np.linalg.inv((design.T * chances * (1 - chances)) @ design).diagonal())[:3]
    assert list(table.term) == ["age", "region = north", "region = west"]
    np.testing.assert_allclose(np.log(table.estimate), peer.coef_[0], atol=1e-5)
    np.testing.assert_allclose(np.log(table.high / table.estimate), 1.96 * errors, rtol=1e-3)
    at_thirty = peer.predict_proba([[30, *design[:, 1:3].mean(axis=0)]])
    np.testing.assert_allclose(weights_along(result, "age", np.array([30.0])), at_thirty, atol=1e-5)


def test_the_coefficients_intervals_hold_the_true_lines():
    result = em.fit(em.Mixture(2, families={"y": em.Regression(["x"])}), TABLE[["x", "y"]])
    table = coefficients(em.standard_errors(result, TABLE[["x", "y"]]))
    assert ((table.low < [1, 1, 9, -0.8]) & (table.high > [1, 1, 9, -0.8])).all()


def test_a_covariate_that_separates_the_components_has_no_interval():
    data = TABLE[["age"]].assign(a=TABLE.a + 30 * (TABLE.age > 40))
    result = em.fit(em.Mixture(2, covariates=["age"]), data)
    table = odds_ratios(result, em.standard_errors(result, data))
    assert not (table.low > 1).any()


@pytest.mark.filterwarnings("ignore")
def test_corrected_means_are_stepmixs_and_undo_the_blur_of_plain_ones():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=4000)
    measured, outcome = random.normal(2.0 * truth[:, None], 1.4, (4000, 2)), random.normal(10.0 * truth)
    steps = {"n_steps": 3, "correction": "BCH", "assignment": "modal", "random_state": 0, "progress_bar": 0}
    peer = StepMix(2, measurement="gaussian_diag", structural="gaussian_diag", **steps).fit(measured, outcome[:, None])
    probabilities = peer.predict_proba_class(measured)
    compared = corrected_means(outcome, probabilities)
    np.testing.assert_allclose(compared.means[0], peer.get_parameters()["structural"]["means"][:, 0], atol=1e-6)
    assert np.ptp(compared.means) == pytest.approx(10, abs=0.7)
    assert np.ptp([outcome[probabilities.argmax(axis=1) == k].mean() for k in (0, 1)]) < 7.5


def test_with_no_misclassification_the_test_is_welchs():
    values = np.random.default_rng(1).normal(0.15 * TRUTH)
    compared = corrected_means(values, np.eye(2)[TRUTH])
    assert compared.p_value == pytest.approx(ttest_ind(*(values[k == TRUTH] for k in (0, 1)), equal_var=False)[1], 0.05)
    twice = corrected_means(np.tile(values, 2), np.eye(2)[np.tile(TRUTH, 2)])
    assert corrected_means(values, np.eye(2)[TRUTH], np.full(600, 2.0)).p_value == pytest.approx(twice.p_value)


def test_leaving_one_out_scores_as_quadratic_discriminant_analysis_does():
    rows, labels = groups(120, 3, 3, apart=0.8)
    peer = cross_val_score(QuadraticDiscriminantAnalysis(), rows, labels, cv=LeaveOneOut()).mean()
    result = em.fit(em.Mixture(3), rows, labels=labels)
    accuracy = cross_validated_accuracy(result, rows, labels=labels, folds=120)
    assert accuracy == pytest.approx(peer, abs=0.01)
    assert accuracy < (result.predict(rows) == labels).mean()
