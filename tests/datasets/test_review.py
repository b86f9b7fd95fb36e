import numpy as np
import pandas as pd
import pytest

import em_core as em
from em_core.data.contents import Contents
from em_core.data.dataset import Dataset
from em_core.data.kinds import column_kind
from em_core.data.own import own_dataset
from em_core.data.reading.options import ReadOptions
from em_core.data.reading.reader import read_file
from em_core.data.review import review
from em_core.data.samples import sample
from em_core.data.series import guessed_series
from em_core.limits import MAX_COLUMNS

RANDOM = np.random.default_rng(0)
N = 200


def own(frame):
    return own_dataset("test", Contents(frame, frame))


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("height", RANDOM.normal(size=N), "measurement"),
        ("grams", RANDOM.integers(3000, 6000, N), "measurement"),
        ("fluid", RANDOM.integers(300, 600, N), "measurement"),
        ("visits", RANDOM.poisson(3, N), "count"),
        ("smokes", RANDOM.integers(2, size=N), "category"),
        ("region", RANDOM.choice(["north", "south", "far east"], N), "category"),
        ("n", np.arange(1, N + 1), "id"),
        ("customerId", RANDOM.integers(10**6, size=N), "id"),
        ("Order no.", RANDOM.integers(10**6, size=N), "id"),
        ("Employee", np.random.default_rng(1).permutation(np.arange(1000, 1300))[:N], "id"),
        ("Respondent", np.where(np.arange(N) == 7, np.nan, np.arange(N)), "id"),
        ("Account Number", np.random.default_rng(1).integers(10**8, size=N), "id"),
        ("income", np.sort(np.random.default_rng(1).integers(10**6, size=N)), "measurement"),
        ("chromosome number", np.arange(N) % 40 + 12, "measurement"),
        ("NO", RANDOM.integers(20, 90, N), "measurement"),
        ("Price index", RANDOM.integers(90, 140, N), "measurement"),
        ("ref", [f"A{row:05}" for row in range(N)], "id"),
        ("remark", [f"said thing {row}" for row in range(N)], "text"),
        ("seen", pd.date_range("2020", periods=N), "date"),
        ("Year", RANDOM.integers(2007, 2010, N), "date"),
        ("blank", [np.nan] * N, "empty"),
        ("few", [1, 2, 3, 4, 5], "count"),
        ("alternating", np.tile([0, 1, 2, 3, 4], 20_000), "count"),
        ("cycling", np.tile(["a", "b", "c", "d"], 25_000), "category"),
    ],
)
def test_a_columns_kind_is_guessed(name, cells, kind):
    assert column_kind(pd.Series(cells, name=name)) == kind


def test_ids_dates_and_free_text_start_unticked_but_can_be_chosen():
    frame = pd.DataFrame({"id": range(N), "x": RANDOM.normal(size=N), "when": pd.date_range("2020", periods=N)})
    dataset = own(frame)
    assert dataset.columns == ("x",)
    assert dataset.choose(["id", "x"]).data.shape == (N, 2)
    with pytest.raises(em.InputError, match="“when” holds dates"):
        dataset.choose(["when"])


def test_a_table_with_nothing_to_model_is_refused_with_its_cause():
    with pytest.raises(em.InputError, match="no numeric column"):
        own(pd.DataFrame({"name": ["Ann Lee", "Bo Chan", "Cy Roy"]}))


def test_a_wide_table_keeps_all_its_columns():
    dataset = own(pd.DataFrame(RANDOM.normal(size=(5, MAX_COLUMNS + 1))).add_prefix("c"))
    assert dataset.choose(dataset.columns).data.shape == (5, MAX_COLUMNS + 1)


def test_negative_weights_are_refused_by_row():
    dataset = Dataset.from_frame("test", pd.DataFrame({"x": [1.0, 2, 3], "w": [1, -2, 1]}))
    with pytest.raises(em.InputError, match="“w” has -2 in row 2"):
        dataset.choose(weight_column="w")


def test_the_review_counts_gaps_and_bins_as_pandas_and_numpy_do():
    dataset = sample("penguins")
    reviews = {column.name: column for column in review(dataset)}
    assert {name: column.gaps for name, column in reviews.items()} == dataset.values.isna().sum().to_dict()
    assert reviews["species"].histogram == (152, 124, 68)
    assert reviews["bill_length_mm"].histogram == tuple(np.histogram(dataset.values["bill_length_mm"].dropna(), 16)[0])
    assert reviews["body_mass_g"].summary == "2700 to 6300"


def test_a_missing_value_code_is_named_and_is_a_gap_until_it_is_restored():
    dataset = own(pd.DataFrame({"x": [*RANDOM.normal(size=50), -999, -999], "y": [*RANDOM.normal(size=51), 9999]}))
    coded, outlier = review(dataset)
    assert (coded.codes, coded.gaps, outlier.codes, outlier.gaps) == ((-999,), 2, (), 0)
    assert "−999" in coded.notes[0]
    assert review(dataset.choose(restore_codes=["x"]))[0].gaps == 0


def test_stray_words_and_infinities_are_named_and_leave_the_kind_alone():
    contents = read_file(b"x,y\n1.5,inf\noops,-1e308\n2.5,1e308\n3.5,2.5").contents
    stray, infinite = review(own_dataset("test", contents))
    assert (stray.kind, stray.gaps, infinite.kind) == ("measurement", 1, "measurement")
    assert "“oops”" in stray.notes[0]
    assert "infinite in row 1" in infinite.notes[0]


def test_choices_outlive_a_correction_that_keeps_the_columns():
    content = b"a;b;c\n1,5;1;4\n2,5;7;2\n3,5;3;9\nTotal;11;15"
    first = own_dataset("test", read_file(content).contents).choose(["b", "a"], families={"b": "poisson"})
    second = own_dataset("test", read_file(content, ReadOptions(totals="keep")).contents, earlier=first)
    assert (second.columns, second.families, len(second.data)) == (("b", "a"), {"b": "poisson"}, 4)


COUNTS = [3, 9, 30, 12, 4, 2, 8, 25, 11, 2, 1, 1]


@pytest.mark.parametrize(
    "cells",
    [
        {"length": range(20, 32)},
        {"mm": np.arange(12) / 2},
        {"hair": list("abc") * 4, "eyes": np.repeat(list("wxyz"), 3)},
    ],
)
def test_a_frequency_table_starts_with_its_counts_as_weights_except_as_a_series(cells):
    dataset = own(pd.DataFrame({**cells, "Count": COUNTS}))
    assert (dataset.columns, dataset.weights.tolist()) == (tuple(cells), COUNTS)
    assert sum(review(dataset)[0].histogram) == sum(COUNTS)
    assert "Count" in guessed_series(dataset).source.columns


@pytest.mark.parametrize(
    "cells",
    [
        {"year": range(2000, 2012)},
        {"Week": range(12)},
        {"shop_id": range(12)},
        {"shop": list("abcdefghijkl")},
        {"spend": np.sin(range(12))},
        {"recency": range(12), "spend": np.sin(range(12))},
    ],
)
def test_a_count_for_each_time_or_thing_is_modelled(cells):
    dataset = own(pd.DataFrame({**cells, "Frequency": COUNTS}))
    assert dataset.weights is None
    assert "Frequency" in dataset.columns


def test_a_category_that_follows_from_another_starts_unticked_and_so_makes_no_groups():
    random = np.random.default_rng(0)
    city = random.choice(list("ABCDEF"), N)
    others = {"city": city, "sex": random.choice(["m", "f"], N), "height": random.normal(size=N)}
    dataset = own(pd.DataFrame({"country": np.where(city < "D", "UK", "FR"), **others}))
    assert dataset.columns == tuple(others)
    assert "Follows from “city”" in review(dataset)[0].notes[0]
    assert em.select(dataset.data, k=range(1, 4)).verdict.n_groups == 1
