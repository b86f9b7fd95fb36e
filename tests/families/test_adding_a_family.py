import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import em_core as em
from em_core.family_names import FAMILIES

LOGS = np.random.default_rng(0).normal(np.repeat([-6.0, -4.0], [300, 200]), np.repeat([0.8, 0.5], [300, 200]))
TABLE = pd.DataFrame({"y": np.exp(LOGS)})
MODEL = em.Mixture(2, families={"y": "log_normal"})


@pytest.fixture(autouse=True)
def log_normal():
    runpy.run_path(str(Path(__file__).with_name("log_normal.py")))
    yield
    del FAMILIES["log_normal"]


def test_it_takes_the_steps_of_a_gaussian_on_the_logarithms():
    labels = (LOGS > -5.5).astype(int)
    ours, theirs = em.run(MODEL, TABLE, labels, 0, 0, 20), em.run(em.Mixture(2), LOGS, labels, 0, 0, 20)
    np.testing.assert_allclose(ours.trace.log_likelihood, theirs.trace.log_likelihood - LOGS.sum())
    np.testing.assert_allclose(ours.trace.to_frame()["log-mean[2, y]"], theirs.trace.params.means[:, 1, 0])
    assert ours.n_parameters == 5


def test_acceleration_reaches_the_same_negative_log_means_in_fewer_steps():
    plain, accelerated = (em.run(MODEL, TABLE, eps1=0, eps2=1e-11, accelerate=flag) for flag in (False, True))
    assert accelerated.n_iter < plain.n_iter / 3
    np.testing.assert_allclose(accelerated.params.log_means["y"], plain.params.log_means["y"], atol=1e-4)
    np.testing.assert_allclose(em.fit(MODEL, TABLE).params.log_means["y"], [-6, -4], atol=0.2)


def test_it_saves_and_fixes_and_is_on_the_menu():
    result = em.run(MODEL, TABLE, {"log_means": [-7, -3]}, fixed=["log_means"])
    assert result.params.log_means["y"].tolist() == [-7, -3]
    assert result.n_parameters == 3
    np.testing.assert_array_equal(em.load_model(em.save_model(result)).log_density(TABLE), result.log_density(TABLE))
    assert em.family_titles()["log_normal"] == "Log-normal"
