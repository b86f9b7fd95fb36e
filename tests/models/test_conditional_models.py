"""Regressions, known labels and covariates, against likelihoods written out with scipy."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import log_expit, logsumexp
from scipy.stats import multivariate_normal, norm

import em_core as em
from tests.made_up import conditional_table, groups, reference, with_gaps

TABLE, TRUTH = conditional_table()
LINE = {"y": em.Regression(on=["x"])}
LINES = em.Mixture(2, families=LINE)


def test_one_line_is_least_squares():
    result = em.fit(em.Mixture(1, families={"y": em.Regression(["x", "region"])}), TABLE[["region", "y", "x"]])
    design = np.column_stack([np.ones(300), TABLE.x, TABLE.region == "north", TABLE.region == "west"])
    coefficients, squares = np.linalg.lstsq(design, TABLE.y)[:2]
    np.testing.assert_allclose(result.params.coefficients["y"][0], coefficients)
    np.testing.assert_allclose(result.params.deviations["y"], np.sqrt(squares / 300))
    assert (result.columns, result.n_parameters) == (("y",), 5)


def test_lines_and_covariates_reach_the_maximum_of_their_likelihood():
    def loss(t):
        logit = t[6] + t[7] * (TABLE.age - 40)
        first = log_expit(-logit) + norm.logpdf(TABLE.y, t[0] + t[1] * TABLE.x, np.exp(t[2]))
        return -np.logaddexp(first, log_expit(logit) + norm.logpdf(TABLE.y, t[3] + t[4] * TABLE.x, np.exp(t[5]))).sum()

    direct = minimize(loss, [1, 1, 0, 9, -0.8, 0, 0, 0])
    result = em.fit(em.Mixture(2, families=LINE, covariates=["age"]), TABLE[["x", "y", "age"]])
    assert (result.log_likelihood, result.n_parameters) == (pytest.approx(-direct.fun, abs=1e-5), 8)
    assert np.diff(result.params.log_odds[:, 0]) == pytest.approx(direct.x[7], rel=1e-3)
    weights = result.weights_given(TABLE[["age"]])
    np.testing.assert_allclose(weights.mean(axis=0), result.params.weights, atol=1e-5)
    joint = np.log(weights) + result.component_log_densities(TABLE)
    np.testing.assert_allclose(logsumexp(joint, axis=1), result.log_density(TABLE))


def test_shifting_and_scaling_the_inputs_changes_no_step():
    model, data = em.Mixture(2, families=LINE, covariates=["age"]), TABLE[["x", "y", "age"]]
    plain, moved = (em.run(model, each, TRUTH) for each in (data, data * [1e-6, 1, 1e4] + [1, 1e6, 1e9]))
    np.testing.assert_allclose(moved.trace.log_likelihood, plain.trace.log_likelihood, rtol=1e-8)
    np.testing.assert_allclose(moved.trace.step_norm[1:], plain.trace.step_norm[1:], rtol=1e-3)


def test_select_counts_crossing_lines_as_two_groups():
    choice = em.select(TABLE[["x", "y"]], k=range(1, 5), families=LINE)
    assert (choice.best.model.k, choice.verdict.n_groups) == (2, 2)


def test_a_row_without_its_input_says_nothing_and_a_missing_response_is_predicted():
    data = with_gaps(TABLE[["x", "y"]])
    result, complete = em.fit(LINES, data), em.fit(LINES, data.dropna())
    assert (result.log_likelihood, result.n_rows) == (pytest.approx(complete.log_likelihood), complete.n_rows)
    assert "input_gaps" in [finding.kind for finding in result.findings]
    filled = result.impute(pd.DataFrame({"x": [2.0], "y": [np.nan]}))[0]
    assert filled.y[0] == pytest.approx(result.params.weights @ result.params.coefficients["y"] @ [1, 2])


def test_a_line_through_two_rows_is_a_collapse():
    start = {"coefficients": {"y": [[5, 0], np.polyfit(TABLE.x[:2], TABLE.y[:2], 1)[::-1]]}}
    assert em.run(LINES, TABLE[["x", "y"]], start | {"deviations": {"y": [3, 1e-4]}}).stop_reason == "degenerate"


def test_with_every_label_known_the_fit_is_each_class_by_itself():
    iris = reference("iris").select_dtypes("number").iloc[:, :4].to_numpy()
    labels = np.repeat([2, 0, 1], 50)
    result, classes = em.fit(em.Mixture(3), iris, labels=labels), [iris[labels == k] for k in range(3)]
    np.testing.assert_allclose(result.params.means, [rows.mean(axis=0) for rows in classes])
    own = sum(multivariate_normal(rows.mean(axis=0), np.cov(rows.T, ddof=0)).logpdf(rows).sum() for rows in classes)
    assert result.log_likelihood == pytest.approx(own + 150 * np.log(1 / 3))
    assert (result.predict(iris) != labels).sum() == 3


def test_a_few_labels_among_many_rows_name_the_components():
    rows, truth = groups(30_000, 2, 4, apart=8)
    labels = np.where(np.arange(30_000) < 12, truth, -1)
    assert (em.fit(em.Mixture(4), rows, labels=labels).predict(rows) == truth).mean() > 0.95
    choice = em.select(rows[:900], k=range(1, 6), covariance="full", labels=labels[:900])
    assert sorted(choice.table.k) == [4, 5]
    assert (choice.best.predict(rows) == truth).mean() > 0.95


def test_a_saved_model_keeps_its_inputs_and_pins_rows_that_bring_a_label():
    model = em.Mixture(2, families=LINE | {"known": em.Known(("a", "b"))}, covariates=["age", "region"])
    result = em.fit(model, TABLE)
    loaded = em.load_model(em.save_model(result))
    assert (loaded.model, loaded.schema) == (result.model, result.schema)
    np.testing.assert_allclose(loaded.score(TABLE).probabilities, result.predict_proba(TABLE))
    assert (loaded.score(TABLE.assign(known="b")).labels == 1).all()
    assert (loaded.score(TABLE.drop(columns="known")).labels == TRUTH).mean() > 0.95
    assert len(loaded.score(with_gaps(TABLE)).least_likely(3)) == 3


@pytest.mark.parametrize(
    ("attempt", "why"),
    [
        (lambda: em.HiddenMarkov(2, covariates=["age"]), "A chain has transitions"),
        (lambda: em.Mixture(2, noise=True, covariates=["age"]), "no weight for noise"),
        (lambda: em.run(em.Mixture(2, covariates="age"), TABLE, fixed="weights"), "none can be fixed"),
        (lambda: em.fit(em.Mixture(2, covariates=["height"]), TABLE), "does not have"),
        (lambda: em.fit(em.Mixture(2, covariates=["age", "z"]), TABLE.assign(z=2 * TABLE.age)), "told apart"),
        (lambda: em.fit(em.Mixture(2, families=LINE, covariates=["y"]), TABLE), "given and not modelled"),
        (lambda: em.fit(em.Mixture(2, covariates=["age"]), TABLE[["age"]]), "nothing to fit"),
        (lambda: em.fit(em.Mixture(2), TABLE, labels=TRUTH + 1), "from 0 to 1, or −1"),
        (lambda: em.fit(em.Mixture(1, families={"known": em.Known(("a", "b"))}), TABLE), "K is only 1"),
        (lambda: em.fit(em.Mixture(3), TABLE, labels=TRUTH), "none is left for component 3"),
        (lambda: em.fit(LINES, TABLE.assign(y=2 * TABLE.x)), "follows exactly"),
        (lambda: em.run(LINES, TABLE).sample(3), "cannot draw"),
        (lambda: em.likelihood_ratio_test(em.run(LINES, TABLE), TABLE), "no inputs"),
        (lambda: em.run(LINES, TABLE).predict(TABLE.drop(columns="x")), "no column “x”"),
    ],
)
def test_what_has_no_meaning_is_refused_with_its_reason(attempt, why):
    with pytest.raises(em.InputError, match=why):
        attempt()
