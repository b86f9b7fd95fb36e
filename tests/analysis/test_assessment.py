"""The figures of peers come from these calls, each with a tolerance of 1e-12.

poLCA 1.6.0.1: poLCA(cbind(A, B, C, D, E, F, G) ~ 1, carcinoma, nclass = K, nrep = 20, na.rm = FALSE), and poLCA.table
for the counts that it expects of a pair. StepMix 3.0.0: StepMix(K, measurement="binary", n_init=10).
mclust 6.0.0: Mclust(faithful, K, "EEE"), whose BIC and ICL have the other sign.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import em_core as em
from em_core.analysis import average_posteriors, bivariate_residuals

DATA = Path(__file__).parents[1] / "data"
CARCINOMA = pd.read_csv(DATA / "carcinoma.csv")[list("ABCDEFG")]
FAITHFUL = pd.read_csv(DATA / "faithful.csv")[["eruptions", "waiting"]]


@pytest.fixture(scope="module")
def classes():
    return em.enumerate_classes(em.Mixture(1), CARCINOMA, range(1, 4))


def check(table, expected, atol=1e-3):
    np.testing.assert_allclose(table[list(expected)].to_numpy(float).T, list(expected.values()), rtol=0, atol=atol)


def test_latent_classes_match_polca_and_stepmix(classes):
    polca = {
        "log_likelihood": [-317.256837, -293.704979],
        "n_parameters": [15, 23],
        "aic": [664.513675, 633.409958],
        "bic": [706.073944, 697.135704],
        "g_squared": [62.365429, 15.261712],
        "chi_squared": [92.648135, 20.503357],
        "smallest_class": [0.498788, 0.181708],
    }
    stepmix = {"caic": [721.073944, 720.135704], "entropy": [0.985508, 0.925665]}
    check(classes.table.loc[2:], polca | stepmix | {"degrees_of_freedom": [2**7 - 1 - 15, 2**7 - 1 - 23]})
    # StepMix takes the logarithm of n (n + 2) / 24, where Sclove and Mplus have (n + 2) / 24.
    check(classes.table.loc[2:], {"sabic": np.array([730.215513, 734.152776]) - np.array([15, 23]) * np.log(118)})


def test_average_posteriors_and_bivariate_residuals_match_polca(classes):
    posteriors = average_posteriors(classes.fits[3], CARCINOMA)
    np.testing.assert_allclose(np.sort(posteriors.diagonal()), [0.884613, 0.980445, 0.995392], atol=1e-4)
    np.testing.assert_allclose(posteriors.sum(axis=1), 1)
    residuals = bivariate_residuals(classes.fits[2], CARCINOMA).set_index(["first", "second"]).residual
    pairs = [("B", "E"), ("D", "F"), ("A", "B")]
    np.testing.assert_allclose(residuals[pairs], [8.869422, 6.849696, 1.677804], atol=1e-4)
    assert list(residuals.index[:2]) == pairs[:2]


def test_g_squared_takes_the_rows_without_gaps_as_polca_does():
    gappy = CARCINOMA.assign(A=CARCINOMA.A.mask(CARCINOMA.index % 10 == 0))
    table = em.enumerate_classes(em.Mixture(1), gappy, 2).table
    check(table, {"log_likelihood": [-314.204011], "g_squared": [57.759177], "chi_squared": [88.364188]})


def test_a_table_of_frequencies_gives_what_its_rows_do(classes):
    counts = CARCINOMA.value_counts().reset_index()
    weights = counts.pop("count")
    counted = em.enumerate_classes(em.Mixture(1), counts, range(1, 4), weights=weights)
    pd.testing.assert_frame_equal(counted.table, classes.table, atol=1e-3)
    residuals = bivariate_residuals(counted.fits[2], counts, weights).residual
    np.testing.assert_allclose(residuals, bivariate_residuals(classes.fits[2], CARCINOMA).residual, atol=1e-4)


def test_latent_profiles_match_mclust_and_each_k_is_tested_against_the_last():
    profiles = em.enumerate_classes(em.Mixture(1, "EEE"), FAITHFUL, range(1, 4))
    check(profiles.table.loc[2:], {"bic": [2325.21994, 2314.29568], "smallest_class": [0.359248, 0.168602]})
    check(profiles.table.loc[2:], {"icl": [2326.70939, 2358.38876]}, atol=0.05)
    assert "g_squared" not in profiles.table
    p_values = profiles.with_ratio_tests(FAITHFUL, draws=19).table.blrt_p
    np.testing.assert_allclose(p_values, [np.nan, 0.05, 0.05])


def test_a_k_that_the_rows_cannot_bear_gets_a_note_and_no_figures():
    table = em.enumerate_classes(em.Mixture(1), FAITHFUL.head(12), [1, 13]).table
    assert table.bic.notna().tolist() == [True, False]
    assert table.note[13]
