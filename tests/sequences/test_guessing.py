"""The order and the sequence ids are found from the data, whatever the columns are called."""

import numpy as np
import pandas as pd
import pytest

import em_core as em
from em_core.data.order_guess import guess_order
from em_core.data.own import own_dataset
from em_core.data.reading.reader import read_file
from em_core.data.series import guessed_series

SEEDS = range(3)


def states(random, steps, stay=0.85):
    return (random.integers(2) + np.cumsum(random.random(steps) > stay)) % 2


def visits(seed, patients=120):
    """Shuffled visits at uneven dates, with two regimes of blood pressure that last about seven visits."""
    random, rows = np.random.default_rng(seed), []
    for patient in random.choice(9_000, patients, replace=False):
        ill, sex, site = states(random, count := random.integers(6, 14)), random.choice(["F", "M"]), random.integers(3)
        days = random.integers(1_500) + np.cumsum(random.integers(20, 200, count))
        columns = {
            "site_id": site + 1,
            "MRN": 400_000 + patient,
            "visit": pd.Timestamp("2018-01-01") + pd.to_timedelta(days, "D"),
            "sex": sex,
            "sbp": np.rint(random.normal(125 + 25 * ill, 8)).astype(int),
            "crp": random.normal(4 + 6 * ill, 2).round(1),
            "symptom": np.where(random.random(count) < 0.2 + 0.6 * ill, "severe", "mild"),
            "attacks": random.poisson(1 + 3 * ill),
        }
        rows.append(pd.DataFrame(columns))
    return pd.concat(rows).sample(frac=1, random_state=seed)


def series_of(table):
    return guessed_series(own_dataset("table", read_file(table.to_csv(index=False).encode()).contents))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["MRN", "patient_id", "who"])
def test_patients_are_found_beside_a_coarser_id_and_their_constant_columns_are_not_modelled(seed, name):
    series = series_of(visits(seed).rename(columns={"MRN": name}))
    assert (series.by, series.within, series.sequences[-1] + 1) == (("visit",), name, 120)
    assert series.dataset.columns == ("sbp", "crp", "symptom", "attacks")


def test_the_states_are_the_regimes_and_not_the_sexes():
    series = series_of(visits(0)[["MRN", "visit", "sex", "sbp"]])
    params = em.fit(em.HiddenMarkov(2), series.dataset.data, sequences=series.sequences).params
    np.testing.assert_allclose(np.sort(params.means.ravel()), [125, 150], atol=1.5)
    np.testing.assert_allclose(np.diag(params.transitions), 0.85, atol=0.05)
    assert series.unchanging == ["sex"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("name", "count"), [("patient_name", 20), ("Name", 20), ("Owner", 60)])
def test_named_people_are_sequences_though_their_dates_differ(seed, name, count):
    table = visits(seed, count).drop(columns="site_id")
    series = series_of(table.assign(**{name: "Name " + table.pop("MRN").astype(str)}))
    assert (series.within, series.sequences[-1] + 1) == (name, count)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("stay", [0.5, 0.95])
@pytest.mark.parametrize("longest_gap", [1, 9])
def test_one_series_is_not_split_by_a_category_or_a_measurement(seed, stay, longest_gap):
    random = np.random.default_rng(seed)
    wet = states(random, 600, stay)
    table = {
        "date": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(1, longest_gap + 1, 600).cumsum(), "D"),
        "weather": np.where(wet, "wet", "dry"),
        "sales": random.poisson(20 + 15 * wet),
        "price": random.normal(2 * wet),
        "season": np.repeat(["a", "b", "c"], 200),
    }
    assert guess_order(pd.DataFrame(table)) == (("date",), None)


def test_shops_on_the_same_dates_are_found_though_only_their_levels_differ():
    random = np.random.default_rng(0)
    shop = np.tile(np.arange(12), 50)
    table = {"day": np.repeat(np.arange(50), 12), "sold": random.poisson(100 + 9 * shop), "outlet": shop + 31}
    assert guess_order(pd.DataFrame(table)) == (("day",), "outlet")


HOURS = pd.date_range("2023-12-20", periods=24 * 20, freq="h")
DAYS = pd.date_range("2022-01-01", periods=700)
MONTHS = pd.date_range("2015-01-01", periods=60, freq="MS")


@pytest.mark.parametrize(
    ("columns", "step"),
    [
        ({"Date": HOURS.date, "Time": HOURS.strftime("%H:%M")}, "1 hour"),
        ({"Datum": HOURS.date, "Uhrzeit": HOURS.strftime("%H:%M:%S")}, "1 hour"),
        ({"Date": HOURS.date, "At": HOURS.strftime("%I:%M %p")}, "1 hour"),
        ({"date": HOURS.date, "hour": HOURS.hour + 1}, "1 hour"),
        ({"date": HOURS.date, "Time": 100 * HOURS.hour}, ""),
        ({"year": HOURS.year, "month": HOURS.month, "day": HOURS.day, "hour": HOURS.hour}, "1 hour"),
        ({"year": DAYS.year, "month": DAYS.month, "day": DAYS.day}, "1 day"),
        ({"Day": DAYS.day, "Month": DAYS.month_name(), "Year": DAYS.year}, "1 day"),
        ({"year": DAYS.year, "day": DAYS.dayofyear}, ""),
        ({"Year": MONTHS.year, "Month": MONTHS.strftime("%b")}, "1 month"),
        ({"year": MONTHS.year[::3], "quarter": MONTHS.quarter[::3]}, ""),
    ],
)
def test_a_time_spread_over_several_columns_orders_one_series(columns, step):
    table = pd.DataFrame(columns)
    table["load"] = np.sqrt(np.arange(len(table)) + 0.5)
    for rows in (table[::-1], table.sample(frac=1, random_state=0)):
        series = series_of(rows)
        assert (series.within, series.ordering.step, series.ordering.findings) == (None, step, ())
        np.testing.assert_allclose(series.dataset.data, table[["load"]])


def test_a_column_picked_by_mistake_returns_to_the_model():
    series = series_of(visits(0))
    for mistake in (series.ordered("crp", "MRN"), series.ordered("visit", "symptom"), series.ordered((), None)):
        assert mistake.source.columns != series.source.columns
        assert mistake.ordered(series.by, series.within).source.columns == series.source.columns
