"""The families beyond the Gaussian, the Poisson and the categorical, against scipy.stats and direct maximisation."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

import em_core as em
from tests import textbook
from tests.made_up import FURTHER_FAMILIES, further_table, groups, with_gaps
from tests.textbook import DENSITIES

TABLE = further_table()


every_family = pytest.mark.parametrize("name", DENSITIES)


def alone(name, k=2, model=em.Mixture):
    return model(k, families={name: FURTHER_FAMILIES[name]})


def log_likelihood(name, weights, *arrays):
    own = [[array if np.shape(array) == (5,) else array[k] for array in arrays] for k in range(len(weights))]
    logs = [DENSITIES[name](TABLE[name].to_numpy(), *theta) for theta in own]
    return special.logsumexp(logs, axis=0, b=np.reshape(weights / weights.sum(), (-1, 1))).sum()


@every_family
def test_a_fit_has_scipys_likelihood_and_no_direct_maximisation_improves_on_it(name):
    result = em.fit(alone(name), TABLE[[name]])
    arrays = [array for _, array in result.params.items()]
    assert result.log_likelihood == pytest.approx(log_likelihood(name, *arrays), abs=1e-7)

    def loss(factors):
        parts = np.split(np.exp(factors), np.cumsum([array.size for array in arrays])[:-1])
        return -log_likelihood(name, *(a * part.reshape(a.shape) for a, part in zip(arrays, parts, strict=True)))

    with np.errstate(all="ignore"):
        direct = optimize.minimize(loss, np.zeros(sum(array.size for array in arrays)))
    assert -direct.fun < result.log_likelihood + 5e-3


@pytest.mark.parametrize(("name", "count"), [(name, 6 if name == "stars" else 5) for name in DENSITIES])
def test_the_free_parameters_are_counted(name, count):
    assert em.run(alone(name), TABLE[[name]], max_iter=0).n_parameters == count


def test_one_ordinal_component_is_the_observed_distribution():
    result = em.fit(alone("stars", 1), TABLE[["stars"]])
    np.testing.assert_allclose(result.moments("stars")[0][0], np.bincount(TABLE["stars"])[1:] / 300, atol=1e-6)
    assert result.n_parameters == 4


@pytest.mark.parametrize("model", [em.Mixture, em.HiddenMarkov])
def test_a_large_sample_gives_back_the_parameters_that_drew_it(model):
    source = em.run(model(2, families=FURTHER_FAMILIES), TABLE)
    again = em.run(source.model, source.sample(20_000), source.params)
    for name in TABLE:
        np.testing.assert_allclose(again.moments(name), source.moments(name), rtol=0.1, atol=0.03, err_msg=name)


@pytest.mark.parametrize("name", ["claims", "returns", "wait", "spend"])
def test_moments_and_filled_gaps_are_those_of_drawn_rows(name):
    result = em.fit(alone(name), TABLE[[name]])
    drawn, labels = result.sample_with_labels(200_000)
    by_label = drawn[name].groupby(labels)
    np.testing.assert_allclose(result.moments(name), [by_label.mean(), by_label.var()], rtol=0.04)
    filled, deviations = result.impute(pd.DataFrame({name: [np.nan, 2.0]}))
    np.testing.assert_allclose(filled[name], [drawn[name].mean(), 2.0], rtol=0.02)
    np.testing.assert_allclose(deviations[name], [drawn[name].std(), 0], rtol=0.02)


def test_a_gap_in_hours_around_midnight_is_filled_near_midnight():
    hours = pd.DataFrame({"hour": np.append(np.random.default_rng(0).normal(23.8, 1, 200) % 24, np.nan)})
    filled, deviations = em.fit(alone("hour", 1), hours).impute(hours)
    assert filled["hour"].iloc[-1] == pytest.approx(23.8, abs=0.19)
    assert deviations["hour"].iloc[-1] == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(("name", "factor"), [("wait", 1e-9), ("wait", 1e12)])
def test_the_units_of_a_gamma_column_change_only_its_means(name, factor):
    plain, scaled = (em.run(alone(name), TABLE[[name]] * by) for by in (1, factor))
    assert scaled.n_iter == plain.n_iter
    np.testing.assert_allclose(scaled.params.shapes[name], plain.params.shapes[name], rtol=1e-6)


@pytest.mark.parametrize("name", ["wait", "bearing"])
def test_a_component_on_one_repeated_value_collapses_and_is_never_the_fit(name):
    table = pd.DataFrame({name: np.append(TABLE[name], np.full(6, 30.0 if name == "wait" else -1.7))})
    narrow = (
        {"averages": [30, 5], "shapes": [1e5, 2]}
        if name == "wait"
        else {"directions": [-1.7, 1], "concentrations": [1e5, 1]}
    )
    result = em.run(alone(name), table, narrow)
    assert (result.stop_reason, result.findings[0].component) == ("degenerate", 0)
    assert em.fit(alone(name, 3), table).moments(name)[1].min() > 1e-3


@pytest.mark.parametrize(
    ("family", "cells", "message"),
    [
        ("gamma", [1, 0, 2], "above 0, but column “y” has 0 in row 2"),
        ("negative_binomial", [1, 2.5, 2], "whole number"),
        ("von_mises", [10, 350, 20], "has 350 in row 2"),
        ("ordinal", ["low", "high", "low"], "order of column “y”"),
        (em.BoxCox(0), [1, 0, 2], "needs a number above 0"),
        ("weibull", [1, 2, 3], "poisson, gamma"),
    ],
)
def test_cells_that_a_family_cannot_take_are_named(family, cells, message):
    with pytest.raises(em.InputError, match=message):
        em.run(em.Mixture(1, families={"y": family}), {"y": cells})


def test_words_in_a_given_order_are_the_same_rating_as_numbers():
    words = np.array(["awful", "poor", "fair", "good", "great"])
    table = pd.DataFrame({"stars": words[TABLE["stars"] - 1], "spend": TABLE["spend"]})
    ours = em.fit(em.Mixture(2, families={"stars": em.Ordinal(words)}), table)
    assert ours.log_likelihood == pytest.approx(em.fit(alone("stars"), TABLE[["stars", "spend"]]).log_likelihood)


def test_a_linear_transform_changes_no_likelihood():
    rows = with_gaps(groups()[0])
    plain, linear = (em.run(em.Mixture(3, families={1: each}), rows) for each in ("gaussian", em.BoxCox(1, 5, 3, 2)))
    np.testing.assert_allclose(linear.trace.log_likelihood, plain.trace.log_likelihood)
    np.testing.assert_allclose(linear.impute(rows), plain.impute(rows), atol=1e-8)


@pytest.fixture(scope="module")
def heavy():
    random, (rows, labels) = np.random.default_rng(1), groups(400, 3, 2, 5.0)
    means = np.array([rows[labels == k].mean(axis=0) for k in range(2)])[labels]
    return means + (rows - means) * np.sqrt(3 / random.chisquare(3, (400, 1)))


def test_t_densities_are_scipys_on_each_rows_observed_cells(heavy):
    rows = with_gaps(heavy, 0.3)
    result = em.run(em.Mixture(2, tails="student"), rows, max_iter=5)
    expected = textbook.log_densities(result, rows)
    np.testing.assert_allclose(result.component_log_densities(rows), expected, atol=1e-10)


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_no_small_change_to_a_t_fit_raises_its_likelihood(heavy, gaps):
    rows, random = with_gaps(heavy, gaps), np.random.default_rng(0)
    result = em.fit(em.Mixture(2, tails="student"), rows)
    assert result.n_parameters == 1 + 2 * (3 + 6 + 1)
    np.testing.assert_allclose(result.params.degrees_of_freedom, 3, atol=2)
    for name, value in result.params.as_dict().items():
        for _ in range(4):
            change = random.normal(0, 1e-3, value.shape)
            changed = value * (1 + change + (change.swapaxes(1, 2) if value.ndim == 3 else 0))
            nearby = em.run(result.model, rows, result.params.as_dict() | {name: changed}, max_iter=0)
            assert nearby.log_likelihood < result.log_likelihood + 1e-6


def test_a_t_fills_a_gap_as_its_own_draws_do(heavy):
    result = em.run(
        em.Mixture(1, tails="student"), heavy[:, :2], {"degrees_of_freedom": [6]}, fixed=["degrees_of_freedom"]
    )
    drawn = result.sample(2_000_000).to_numpy()
    at = np.quantile(drawn[:, 0], 0.97)
    near = drawn[np.abs(drawn[:, 0] - at) < 0.05 * drawn[:, 0].std(), 1]
    filled, deviations = result.impute([[at, np.nan]])
    assert filled.iloc[0, 1] == pytest.approx(near.mean(), abs=0.03 * near.std())
    assert deviations.iloc[0, 1] == pytest.approx(near.std(), rel=0.03)


def test_t_tails_on_gaussian_data_lose_nothing():
    rows = groups()[0]
    gaussian, student = (em.fit(em.Mixture(3, tails=tails), rows) for tails in ("gaussian", "student"))
    assert student.log_likelihood > gaussian.log_likelihood - 0.15
