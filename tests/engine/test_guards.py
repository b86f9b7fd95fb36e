import numpy as np
import pandas as pd
import pytest

import em_core as em
from benchmarks.verdicts import data_set
from em_core.data.samples import sample


@pytest.mark.parametrize("step", [0.25, 0.6, 1.0])
@pytest.mark.parametrize("d", [1, 3])
def test_rounding_one_gaussian_adds_no_component(step, d):
    rows = np.random.default_rng(d).normal(size=(1500, d))
    assert em.select(np.round(rows / step) * step).best.model.k == 1


@pytest.mark.parametrize("seed", [11, 85])
def test_the_diagonals_of_two_rounded_correlated_columns_are_not_components(seed):
    assert em.select(data_set("gaussian", seed)[0]).best.model.k == 1


def test_parallel_groups_on_a_lattice_survive():
    random = np.random.default_rng(0)
    along = random.normal(0, 4, 600)
    rows = np.column_stack([along, along + np.tile([0, 8], 300) + random.normal(0, 0.2, 600)])
    choice = em.select(np.round(rows))
    assert (choice.best.model.k, choice.verdict.n_groups) == (2, 2)


@pytest.mark.parametrize(("apart", "k"), [(0, 1), (6, 2)])
def test_a_lopsided_rating_neither_adds_nor_hides_groups(apart, k):
    random = np.random.default_rng(0)
    rating = random.choice([1, 2, 3, 4, 5], 800, p=[0.15, 0.05, 0.1, 0.25, 0.45])
    table = pd.DataFrame({"x": random.normal(size=800) + np.tile([0, apart], 400), "rating": rating})
    choice = em.select(table)
    assert (choice.best.model.k, choice.verdict.n_groups) == (k, k)


def test_a_few_valued_column_with_two_plain_humps_is_two_groups():
    scores = np.random.default_rng(0).choice([0, 1, 2, 8, 9, 10], 600, p=[0.12, 0.26, 0.12, 0.12, 0.26, 0.12])
    choice = em.select(scores)
    assert (choice.best.model.k, choice.verdict.n_groups) == (2, 2)


def test_two_galaxies_that_happen_to_agree_are_no_component_but_three_far_ones_are():
    data = sample("galaxies").data
    choice = em.select(data, covariance="V")
    assert choice.best.sizes[-1] == pytest.approx(3, abs=0.1)
    for k in choice.table.dropna(subset="bic").k:
        params = choice.fitted(k, "V").params
        assert not ((params.weights * 82 < 2.5) & (params.covariances[:, 0, 0] < 0.1**2)).any()
        assert (params.weights * 82 > 1).all()


def test_a_wide_table_drops_the_structures_that_its_rows_cannot_support():
    random = np.random.default_rng(0)
    rows = random.normal(size=(300, 60)) + random.normal(size=(3, 60))[np.arange(300) % 3]
    choice = em.select(rows, k=range(1, 6))
    assert (choice.best.model.k, len(choice.table)) == (3, 5 * 14)
    assert "more parameters than rows" in choice.table.set_index(["k", "covariance"]).note[5, "VVE"]
