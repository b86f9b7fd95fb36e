import numpy as np
import pandas as pd
import pytest
from scipy import stats

import em_core as em
from em_core.lessons.worked import worked_step
from tests import textbook
from tests.engine.test_contract import every_model


def worked(model, data, options, iteration=2, **shown):
    data = pd.DataFrame(data).rename(columns=str)
    result = em.run(model, data, "random_points", max_iter=2, **options)
    return result, data, worked_step(result, data, iteration, **shown, **options)


def next_value(params, quotient):
    if quotient.parameter.name == "weights":
        return np.append(params.weights, params.noise)[quotient.component]
    value = params.of(quotient.parameter)
    if quotient.parameter.symmetric:
        return value[quotient.component or 0] if np.ndim(quotient.value) else value[quotient.component or 0, 0, 0]
    return value if quotient.component is None else value[quotient.component]


@every_model
def test_the_quotients_reproduce_the_engines_next_parameters(model, data, options):
    result, _, step = worked(model, data, options)
    assert len(step.quotients) >= 2 * model.k
    for quotient in step.quotients:
        np.testing.assert_allclose(quotient.value, next_value(result.params, quotient), atol=1e-12)
        if quotient.rule == "held":
            np.testing.assert_allclose(quotient.value, next_value(result.trace.params[1], quotient))
        elif quotient.rule != "constrained" and quotient.top is not None:
            np.testing.assert_allclose(quotient.top / quotient.bottom, quotient.value, rtol=1e-8, atol=1e-12)


@every_model
def test_the_rows_add_up_to_the_totals(model, data, options):
    result, _, step = worked(model, data, options)
    trace = result.trace
    for terms in step.terms:
        for heading, (by_row, total) in terms.items():
            assert by_row.sum() == pytest.approx(total, rel=1e-8, abs=1e-9), heading
    assert step.l_terms.sum(axis=0) == pytest.approx(trace.log_likelihood[1:])
    assert np.sqrt(sum(step.squares.values())) == pytest.approx(trace.step_norm[2])
    if step.q_terms is not None:
        log_priors = (trace.objective - trace.log_likelihood)[1:]
        assert step.q_terms.sum(axis=0) + log_priors == pytest.approx([trace.q_before[2], trace.q_after[2]])


@every_model
def test_the_e_step_is_the_textbooks_on_any_stretch_of_rows(model, data, options):
    result, data, step = worked(model, data, options, first=100, count=6)
    scores, expected = step.before, textbook.log_densities(result.at(1), data.iloc[step.rows])
    assert len(step.rows) == 6
    assert step.rows.min() >= 100
    np.testing.assert_allclose(scores.log_densities[:, : model.k], expected, rtol=1e-8, atol=1e-10)
    if scores.log_weighted is not None:
        weighted = np.exp(scores.log_weighted)
        np.testing.assert_allclose(weighted.sum(axis=1), np.exp(scores.log_totals))
        np.testing.assert_allclose(weighted / weighted.sum(axis=1, keepdims=True), scores.responsibilities, atol=1e-12)


def test_five_points_come_out_as_on_paper():
    x = np.array([1.0, 2, 4, 6, 7])
    data, start = pd.DataFrame({"x": x}), {"weights": [1 / 3, 2 / 3], "means": [[2], [5]], "covariances": [1, 4]}
    step = worked_step(em.run(em.Mixture(2), data, start), data, 1)
    weighted = np.column_stack([stats.norm.pdf(x, 2, 1) / 3, 2 * stats.norm.pdf(x, 5, 2) / 3])
    r = weighted[:, 0] / weighted.sum(axis=1)
    mean = r @ x / r.sum()
    assert np.exp(step.before.log_weighted) == pytest.approx(weighted)
    assert [total for _, total in step.terms[0].values()] == pytest.approx([r.sum(), r @ x, r @ (x - mean) ** 2])
    values = [np.squeeze(quotient.value) for quotient in step.quotients if quotient.component == 0]
    assert values == pytest.approx([r.mean(), mean, r @ (x - mean) ** 2 / r.sum()])


def test_the_step_that_collapses_still_shows_its_e_step():
    data = pd.DataFrame({"x": [1.0, 2, 3, 4, 50]})
    result = em.run(em.Mixture(2), data, {"means": [[2], [50]], "covariances": 1})
    step = worked_step(result, data, 1)
    assert (result.stop_reason, result.n_iter, step.quotients) == ("degenerate", 0, ())
    assert step.counts == pytest.approx([4, 1])


def test_a_t_mixtures_rows_are_weighted_as_on_paper():
    x = np.array([1.0, 2, 4, 6, 17])
    data, start = pd.DataFrame({"x": x}), {"means": [[3]], "covariances": [4], "degrees_of_freedom": [5]}
    step = worked_step(em.run(em.Mixture(1, tails="student"), data, start), data, 1)
    u = 6 / (5 + (x - 3) ** 2 / 4)
    assert step.distances.row_weights[:, 0] == pytest.approx(u)
    assert [total for _, total in step.terms[0].values()] == pytest.approx(
        [5, u.sum(), u @ x, u @ (x - u @ x / u.sum()) ** 2]
    )
