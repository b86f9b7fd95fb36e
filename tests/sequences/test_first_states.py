"""A saved chain must not take the fitted series' beginning for that of every series."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hmmlearn.hmm import PoissonHMM

import em_core as em
from em_core.data.samples import sample

QUAKES = sample("earthquakes").data


@pytest.fixture(scope="module", params=[2, 3])
def fitted(request):
    return em.fit(em.HiddenMarkov(request.param, families={"count": "poisson"}), QUAKES)


@pytest.mark.parametrize("counts", [[36, 33, 35, 30, 14, 12], np.roll(QUAKES["count"], -43)], ids=["new", "same range"])
def test_a_series_that_begins_high_begins_in_the_active_state(fitted, counts):
    saved, table = em.load_model(em.save_model(fitted)), pd.DataFrame({"count": counts})
    scores, active = saved.score(table), fitted.params.rates["count"].argmax()
    assert scores.labels[0] == saved.predict(table)[0] == active
    assert scores.certainties[0] > 0.95


def test_a_doubtful_beginning_stays_doubtful_as_in_hmmlearn(fitted):
    params, counts = fitted.params, np.array([[18], [19], [17], [21]])
    peer = PoissonHMM(len(params.initial))
    peer.transmat_, peer.lambdas_ = params.transitions, params.rates["count"][:, None]
    peer.startprob_ = (params.initial + np.linalg.matrix_power(params.transitions, 1000)[0]) / 2
    scores = em.segment(fitted).score(pd.DataFrame({"count": counts.ravel()}))
    np.testing.assert_allclose(scores.probabilities, peer.predict_proba(counts), atol=1e-6)
    assert scores.certainties[0] < 0.99


def test_the_fitted_series_keeps_its_likelihood_even_if_its_beginning_is_doubtful():
    table = pd.DataFrame({"count": [19, 20, *QUAKES["count"]]})
    fitted = em.fit(em.HiddenMarkov(2, families={"count": "poisson"}), table)
    scores = em.load_model(em.save_model(fitted)).score(table)
    assert scores.log_densities.sum() == pytest.approx(fitted.log_likelihood, abs=1e-9)


def test_a_model_of_the_first_format_lets_any_state_come_first():
    saved = em.load_model(Path(__file__).parents[1] / "data/saved_models/version_1_hidden_markov.json")
    calm = pd.DataFrame({"a": [-2.5], "visits": [2], "colour": ["red"], "heads": [0], "b": [1.1]})
    assert saved.params.initial[0] < 1e-30
    assert saved.score(calm).probabilities[0, 0] > 0.99
