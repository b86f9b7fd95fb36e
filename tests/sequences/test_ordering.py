import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import em_core as em
from em_core.data.contents import Contents
from em_core.data.dataset import Dataset
from em_core.data.order_guess import guess_order
from em_core.data.ordering import order_rows
from em_core.data.own import own_dataset
from em_core.data.series import Series, guessed_series
from em_core.errors import InputError

GAP = np.nan


def ordered(times=None, ids=None):
    table = pd.DataFrame({name: cells for name, cells in {"when": times, "who": ids}.items() if cells is not None})
    return order_rows(table, None if times is None else "when", None if ids is None else "who")


def sequences_of(ordering):
    return [ordering.rows[ordering.sequences == number].tolist() for number in np.unique(ordering.sequences)]


def kinds(ordering):
    return [finding.kind for finding in ordering.findings]


def test_dates_order_as_dates_and_not_as_text(tmp_path):
    (tmp_path / "days.csv").write_text("day,x\n01/02/2024,3\n30/01/2024,1\n2/2/2024,4\n31/01/2024,2\n")
    ordering = order_rows(em.read_table(tmp_path / "days.csv"), "day")
    assert ordering.rows.tolist() == [1, 3, 0, 2]
    assert (ordering.step, ordering.findings) == ("1 day", ())


@pytest.mark.parametrize(
    ("times", "step"),
    [
        (pd.date_range("2020-01-01", periods=30, freq="MS"), "1 month"),
        (pd.date_range("2020-01-31", periods=30, freq="ME"), "1 month"),
        (pd.date_range("2020-01-01", periods=30, freq="QE"), "3 months"),
        (pd.date_range("2001-01-01", periods=30, freq="YS"), "1 year"),
        (pd.date_range("2020-01-01", periods=30, freq="W"), "1 week"),
        (pd.date_range("2020-01-01", periods=300, freq="15min"), "15 minutes"),
        (pd.date_range("2024-03-20", periods=30, tz="Europe/Paris").tz_convert(None), "1 day"),
        (pd.date_range("2020-01-20", periods=60).strftime("%Y%m%d").astype(int), "1 day"),
        (["9:00", "9:30", "10:00", "10:30"], "30 minutes"),
        (["11:30 AM", "12:00 PM", "12:30 pm", "1:00 p.m."], "30 minutes"),
        (["008", "009", "010"], ""),
        (np.round(1990 + np.arange(40) / 12, 3), ""),
    ],
)
def test_evenly_spaced_times_are_ordered_with_nothing_to_point_out(times, step):
    ordering = ordered(pd.Series(times)[::-1].reset_index(drop=True))
    assert ordering.rows.tolist() == list(range(len(times)))[::-1]
    assert (ordering.step, ordering.findings) == (step, ())


def test_repeated_times_keep_the_order_of_the_table_and_are_pointed_out():
    ordering = ordered([2, 1, 2, 3])
    assert ordering.rows.tolist() == [1, 0, 2, 3]
    assert kinds(ordering) == ["repeated_times"]
    assert "row 3" in str(ordering.findings[0])


def test_a_skipped_time_is_pointed_out_with_its_row_and_length():
    [finding] = ordered(pd.to_datetime(["2024-01-04", "2024-01-05", "2024-01-08", "2024-01-09"])).findings
    assert finding.kind == "uneven_times"
    assert "usual step is 1 day" in str(finding)
    assert "3 days before row 3" in str(finding)


def test_times_may_repeat_and_jump_between_sequences():
    ordering = ordered([2, 1, 1, 2, 50, 51], list("ababcc"))
    assert sequences_of(ordering) == [[2, 0], [1, 3], [4, 5]]
    assert not ordering.findings


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ([GAP, 2, 3, GAP, GAP, 6, GAP], [[0, 1, 2, 3, 4, 5, 6]]),
        ([GAP, 6, 5, GAP, GAP, 2, GAP], [[6, 5, 4, 3, 2, 1, 0]]),
        ([3, GAP, 1, 2, GAP], [[2, 3, 0], [1], [4]]),
    ],
)
def test_a_row_with_no_time_keeps_its_place_only_in_a_table_that_is_in_order(times, expected):
    ordering = ordered(times)
    assert sequences_of(ordering) == expected
    assert kinds(ordering) == ["missing_times"]


def test_a_row_with_no_time_keeps_its_place_among_repeated_times():
    assert ordered([1, 1, GAP, 1, 2]).rows.tolist() == [0, 1, 2, 3, 4]


def test_a_date_written_once_for_several_rows_covers_them_in_their_order():
    assert ordered([1, GAP, GAP, 2, GAP]).rows.tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["a", None, "a", None, "b", "b"], [[0, 1, 2], [4, 5], [3]]),
        (["a", None, None, "b", None], [[0, 1, 2], [3, 4]]),
        (["a", "b", "a", None, "a", "b"], [[0, 2, 4], [1, 5], [3]]),
        ([None, "a", "a"], [[1, 2], [0]]),
    ],
)
def test_a_row_with_no_id_joins_its_neighbours_only_where_they_leave_no_doubt(ids, expected):
    ordering = ordered(ids=ids)
    assert sequences_of(ordering) == expected
    assert set(kinds(ordering)) == {"missing_ids"}


@given(st.lists(st.tuples(st.none() | st.integers(0, 6), st.none() | st.integers(0, 3)), min_size=1, max_size=25))
def test_every_row_gets_one_step_and_no_sequence_mixes_ids_or_goes_back_in_time(rows):
    times, ids = np.array([*rows, (3, 1)], float).T
    ordering = ordered(times, ids)
    assert sorted(ordering.rows) == list(range(len(times)))
    assert set(np.diff(ordering.sequences, prepend=0)) <= {0, 1}
    for members in sequences_of(ordering):
        assert pd.Series(ids[members]).nunique() <= 1
        assert pd.Series(times[members]).dropna().is_monotonic_increasing


@pytest.mark.parametrize(
    ("by", "within", "cause"),
    [
        ("word", None, "“soon” is not a number or a date"),
        ("empty", None, "is empty"),
        (None, "empty", "is empty"),
        ("word", "word", "both"),
        ("other", None, "no column"),
    ],
)
def test_a_column_that_cannot_serve_is_refused_with_the_cause(by, within, cause):
    with pytest.raises(InputError, match=cause):
        order_rows(pd.DataFrame({"word": ["1", "soon"], "empty": GAP}), by, within)


NOISE = np.random.default_rng(0).normal(size=60)
DAYS = pd.date_range("2024-01-01", periods=60)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"taken": DAYS}, ("taken", None)),
        ({"taken": DAYS, "weather": ["dry", "wet"] * 30}, ("taken", None)),
        ({"taken": DAYS[:20].repeat(3), "shop": list("abc") * 20}, ("taken", "shop")),
        ({"Year": np.random.default_rng(0).permutation(60) + 1950}, ("Year", None)),
        ({"t": np.tile(np.arange(20), 3), "patient": np.repeat([7, 8, 9], 20)}, ("t", "patient")),
        ({"sequence": np.repeat([1, 2, 3], 20)}, (None, "sequence")),
        ({"id": np.arange(60)}, (None, None)),
        ({"time": np.exp(NOISE[::-1])}, (None, None)),
        ({"month": np.repeat([1, 2], 30), "day": np.tile(np.arange(1, 31), 2)}, (None, None)),
        ({"month": np.repeat(["Jan", "Feb"], 30), "day": np.tile(np.arange(1, 31), 2)}, (None, None)),
    ],
)
def test_times_and_ids_are_guessed_only_where_they_tell_the_rows_apart(columns, expected):
    by, within = guess_order(pd.DataFrame(columns | {"x": NOISE}))
    assert (" ".join(by) or None, within) == expected


def test_the_columns_of_times_and_ids_are_not_modelled_and_the_last_column_always_is():
    table = pd.DataFrame({"t": np.tile(np.arange(20), 3), "patient": np.repeat([7, 8, 9], 20), "x": NOISE})
    assert guessed_series(Dataset.from_frame("all", table)).dataset.columns == ("x",)
    calendar = pd.DataFrame({"Year": np.repeat([2020, 2021, 2022, 2023, 2024], 12), "Month": [*range(1, 13)] * 5})
    calendar["x"] = NOISE
    assert guessed_series(own_dataset("months", Contents(calendar, calendar))).dataset.columns == ("x",)
    assert guessed_series(Dataset.from_frame("one", table[["patient"]])).dataset.columns == ("patient",)


def test_shuffling_the_rows_leaves_the_likelihood_unchanged():
    table = pd.DataFrame({"t": np.tile(np.arange(20), 3), "who": np.repeat(list("abc"), 20), "x": NOISE})
    start = {"means": [[-1], [1]], "transitions": [[0.9, 0.1], [0.3, 0.7]], "covariances": 1}
    expected = em.run(em.HiddenMarkov(2), table[["x"]], start, max_iter=5, sequences=table["who"])
    series = Series(Dataset.from_frame("shuffled", table.sample(frac=1, random_state=1))).ordered("t", "who")
    result = em.run(em.HiddenMarkov(2), series.dataset.data, start, max_iter=5, sequences=series.sequences)
    assert result.log_likelihood == pytest.approx(expected.log_likelihood)
