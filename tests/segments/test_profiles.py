import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import em_core as em
from em_core.segments.agreement import cross_table
from em_core.segments.profiles import Measure
from em_core.segments.sentences import describe, written
from tests.made_up import groups, mixed_table, reference

FAMILIES = {"visits": "poisson", "heads": em.Binomial(5)}


def test_a_profile_is_the_table_averaged_with_each_rows_probabilities():
    table = mixed_table()
    model = em.segment(em.fit(em.Mixture(3, families=FAMILIES), table), groups=[[0, 1], [2]])
    profiles, chances = em.profile(model), model.score(table).probabilities
    for at, (kind, column, level) in enumerate(profiles.measures[1:], 1):
        cells = (table[column] == level if kind == "category" else table[column]).to_numpy(float)
        np.testing.assert_allclose(profiles.values[at], cells @ chances / chances.sum(axis=0), atol=2e-3)
        assert profiles.overall[at] == pytest.approx(cells.mean(), abs=1e-4)
    np.testing.assert_allclose(profiles.values[0], chances.mean(axis=0), atol=1e-3)
    np.testing.assert_allclose(profiles.rest, profiles.values[:, ::-1])
    assert profiles.to_frame().query("column == 'b'")["value"].tolist() == profiles.values[3].tolist()


def test_a_logged_column_is_profiled_in_its_own_units():
    pay = np.random.default_rng(0).lognormal(10, 1, 200)
    result = em.fit(em.Mixture(1), pd.DataFrame({"log(pay)": np.log(pay)}))
    profiles = em.profile(em.segment(result, logged={"log(pay)": "pay"}))
    assert profiles.measures[1] == Measure("geometric mean", "pay")
    assert profiles.values[1, 0] == pytest.approx(np.exp(np.log(pay).mean()))


@pytest.mark.parametrize("n", [400, 50_000])
def test_intervals_for_well_separated_groups_are_the_textbook_ones(n):
    random = np.random.default_rng(0)
    labels = (random.random(n) < 0.3).astype(int)
    rows = random.normal(20 * labels, 1 + labels)
    profiles = em.profile(em.run(em.Mixture(2), rows, start=labels)).with_intervals(rows, draws=300)
    share_error = np.sqrt(labels.var() / n)
    errors = [[share_error] * 2, [rows[labels == g].std() / np.sqrt((labels == g).sum()) for g in (0, 1)]]
    np.testing.assert_allclose(profiles.high - profiles.low, 2 * 1.96 * np.array(errors), rtol=0.15)
    assert ((profiles.low < profiles.values) & (profiles.values < profiles.high)).all()


def test_a_sentence_names_what_differs_and_nothing_else():
    random, second = np.random.default_rng(0), np.arange(600) >= 400
    table = pd.DataFrame({"same": random.normal(0, 1e6, 600), "spend": random.normal(100 + 50 * second, 2)})
    table["plan"] = np.where(second, "gold", "basic")
    first, other = describe(em.profile(em.run(em.Mixture(2), table, start=second.astype(int))))
    assert "uch lower “spend” (100 against 150" in first
    assert "lways “gold” in “plan” (100% against 0%" in other
    assert "same" not in first + other


def test_segments_with_one_centre_are_told_apart_by_their_spread():
    wide = np.arange(2000) % 2
    rows = np.random.default_rng(0).normal(0, 1 + 9 * wide)
    sentences = describe(em.profile(em.run(em.Mixture(2), rows, start=wide)))
    assert "more tightly packed" in sentences[0]
    assert "more spread out" in sentences[1]


@pytest.mark.parametrize(("shift", "unit"), [(0, 1), (1e9, 1), (0, 1e-9), (0, 1e20), (-2000, 1e-2)])
def test_written_means_differ_where_the_segments_do(shift, unit):
    rows = shift + unit * reference("faithful")["eruptions"]
    profiles = em.profile(em.fit(em.Mixture(2), rows))
    read = [float(written(profiles, 1, value).replace("−", "-").replace(",", "")) for value in profiles.values[1]]
    np.testing.assert_allclose(read, profiles.values[1], rtol=0, atol=0.1 * unit)


@pytest.fixture(scope="module")
def scores():
    rows = groups(d=2, apart=2)[0]
    rows[0] = np.nan
    return em.segment(em.fit(em.Mixture(3), rows)).score(rows)


@pytest.mark.parametrize("levels", [2, 3, 60, 300])
def test_the_adjusted_rand_index_is_scikit_learns_with_weights_as_repeats(scores, levels):
    random = np.random.default_rng(levels)
    codes = np.where(random.random(300) < 0.6, groups(d=2, apart=2)[1] % levels, random.integers(levels, size=300))
    column, weights = pd.Series(codes).astype("str").mask(np.arange(300) == 1), random.integers(4, size=300)
    found = cross_table(scores, column, weights.astype(float))
    repeated = (np.repeat(labels[2:], weights[2:]) for labels in (codes, scores.labels))
    assert found.adjusted_rand == pytest.approx(adjusted_rand_score(*repeated))
    assert (found.counts.sum(), found.left_out) == (weights[2:].sum(), 2)
    assert len(found.levels) == len(found.counts) <= 21


def test_the_cross_table_is_pandas_and_a_measurement_is_cut_in_quarters(scores):
    column = pd.Series(np.arange(300) % 4).astype("str")
    np.testing.assert_array_equal(cross_table(scores, column).counts, pd.crosstab(column[1:], scores.labels[1:]))
    quarters = cross_table(scores, pd.Series(np.arange(300.0)))
    assert quarters.levels == ("0 to 74", "75 to 149", "150 to 224", "225 to 299")
    assert quarters.counts.sum(axis=1).tolist() == [74, 75, 75, 75]
    days = pd.Series(pd.date_range("2020-01-01", periods=300)).mask(np.arange(300) == 299)
    assert cross_table(scores, days).levels[0] == "2020-01-01 to 2020-03-15"
