"""The estimators keep scikit-learn's conventions, and MixtureModel answers as GaussianMixture does."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

import em_core as em
from em_core.data import sample
from em_core.sklearn import MixtureModel, Segmenter

FAITHFUL, PENGUINS = sample("faithful").data, sample("penguins")
ATTRIBUTES = ["weights_", "means_", "covariances_", "precisions_", "precisions_cholesky_"]
TYPES = ["full", "tied", "diag", "spherical"]


@parametrize_with_checks([MixtureModel(), MixtureModel(2), Segmenter()])
def test_scikit_learns_own_checks_pass(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [MixtureModel(), Segmenter()], ids=repr)
def test_columns_are_checked_by_name(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize("kind", TYPES)
def test_switching_from_gaussian_mixture_is_a_change_of_import(kind):
    arguments = {"covariance_type": kind, "n_init": 3, "tol": 1e-12, "reg_covar": 0, "max_iter": 999, "random_state": 0}
    ours, theirs = (Estimator(2, **arguments).fit(FAITHFUL) for Estimator in (MixtureModel, GaussianMixture))
    order = theirs.means_[:, 0].argsort()
    for name in ATTRIBUTES:
        expected = getattr(theirs, name)
        shared = kind == "tied" and name in ATTRIBUTES[2:]
        np.testing.assert_allclose(getattr(ours, name), expected if shared else expected[order], rtol=2e-3, strict=True)
    for method in "score", "bic", "aic", "score_samples":
        np.testing.assert_allclose(getattr(ours, method)(FAITHFUL), getattr(theirs, method)(FAITHFUL), rtol=1e-3)
    np.testing.assert_allclose(ours.predict_proba(FAITHFUL), theirs.predict_proba(FAITHFUL)[:, order], atol=1e-3)
    assert ours.lower_bound_ == pytest.approx(theirs.lower_bound_)
    assert [part.shape for part in ours.sample(7)] == [part.shape for part in theirs.sample(7)]


@pytest.mark.parametrize("kind", TYPES)
def test_from_a_given_start_the_steps_are_gaussian_mixtures(kind):
    precisions = {"full": [np.eye(2) / 9, np.eye(2)], "tied": np.eye(2) / 9, "diag": [[1, 0.1], [2, 0.2]]}
    start = {"weights_init": [0.3, 0.7], "means_init": [[4, 60], [2, 70]]}
    start["precisions_init"] = np.array(precisions.get(kind, [0.1, 0.2]))
    with pytest.warns(ConvergenceWarning) as warned:
        ours, theirs = (
            Estimator(2, covariance_type=kind, tol=0, reg_covar=0, max_iter=2, **start).fit(FAITHFUL)
            for Estimator in (MixtureModel, GaussianMixture)
        )
    assert len(warned) == 2
    for name in [*ATTRIBUTES, "n_iter_", "converged_"]:
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name))


def test_every_numeric_column_keeps_its_place_in_the_means():
    random = np.random.default_rng(0)
    table = FAITHFUL.assign(same=7.0, total=FAITHFUL.sum(axis=1) + 3, flag=random.integers(2, size=272), empty=np.nan)
    table.loc[:9, "eruptions"] = np.nan
    model = MixtureModel(2, covariance_type="tied", random_state=0).fit(table)
    for rows in model.means_, model.sample(50)[0]:
        assert rows.shape[1] == 6
        np.testing.assert_allclose(rows[:, 2], 7)
        np.testing.assert_allclose(rows[:, 3], rows[:, 0] + rows[:, 1] + 3)


def test_weights_that_sum_to_one_give_the_unweighted_fit():
    plain, weighted = (MixtureModel(2).fit(FAITHFUL, sample_weight=weights) for weights in (None, [1 / 272] * 272))
    np.testing.assert_allclose(weighted.covariances_, plain.covariances_, rtol=1e-2)


def test_a_grid_search_over_a_pipeline_with_gaps_finds_the_species():
    assert PENGUINS.data.isna().any(axis=None)
    pipeline = make_pipeline(StandardScaler(), MixtureModel(random_state=0))
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(pipeline, {"mixturemodel__n_components": [1, 3]}, cv=folds, error_score="raise")
    search.fit(PENGUINS.data, mixturemodel__sample_weight=np.ones(344))
    assert adjusted_rand_score(search.predict(PENGUINS.data), PENGUINS.true_labels) > 0.9


def test_text_and_counts_can_stand_beside_measurements():
    table = PENGUINS.values[["island", "bill_length_mm", "year"]].set_index(np.arange(344)[::-1])
    model = MixtureModel(3, families={"year": "categorical"}, random_state=0).fit(table)
    expected = em.fit(em.Mixture(3, families={"year": "categorical"}), table)
    np.testing.assert_array_equal(model.predict(table), expected.predict(table))
    assert model.means_.shape == (3, 1)
    assert set(model.sample(99)[0][:, 0]) == set(table["island"])


def test_the_segmenter_takes_a_table_as_it_was_read():
    table = PENGUINS.values.drop(columns="species").assign(
        id=[f"P{row}" for row in range(344)], seen=pd.date_range("2024-01-01", periods=344)
    )
    folds = KFold(2, shuffle=True, random_state=0)
    search = GridSearchCV(Segmenter(random_state=0), {"n_clusters": [1, 3]}, cv=folds, error_score="raise").fit(table)
    stored = pickle.loads(pickle.dumps(search.best_estimator_))
    assert stored.n_clusters_ == 3
    np.testing.assert_array_equal(stored.predict(table), em.find_segments(table, 3).score(table).labels)


def test_nothing_else_needs_scikit_learn():
    code = "import sys, em_core, em_explorer.server.command; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[1], check=True)
