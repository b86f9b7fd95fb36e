"""Seeded random tables come back as they went in, and damaged files give a table or a clear error."""

import contextlib
import csv
import io

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import em_core as em
from em_core.data.own import own_dataset
from em_core.data.reading.options import ReadOptions
from em_core.data.reading.reader import read_file

WORDS = ["red", "dark blue", "a,b", "c;d", 'say "hi"', "two\nlines", "é企", "x|y"]
PIECES = [
    *'01259,,;;\t\t\n\n\n\r"  .-+eE%$€()/:|\0é',
    *(
        "NA",
        "Total",
        "Mean",
        "x",
        "inf",
        "1e999",
        "2024-01-31",
        "31/12/99",
        "1,234",
        "1.234",
        "sep=",
        "---",
        "Jan",
        "mm",
        "date",
    ),
]
OPTIONS = st.builds(
    ReadOptions,
    separator=st.sampled_from([None, None, ",", ";", " "]),
    header=st.sampled_from([None, None, 0, 1, 2]),
    decimal=st.sampled_from([None, ".", ","]),
    day_first=st.sampled_from([None, True]),
    totals=st.sampled_from([None, "keep", "drop"]),
    types=st.sampled_from([{}, {}, {"column 1": "date"}, {"column 1": "number"}]),
)


def random_table(seed):
    random = np.random.default_rng(seed)
    n = random.integers(12, 300)
    makers = [
        lambda: random.normal(size=n) * 10.0 ** random.integers(-12, 12),
        lambda: random.normal(50, 30, n).round(2),
        lambda: random.integers(-5, 10**6, n),
        lambda: np.where(random.random(n) < 0.2, np.nan, random.normal(size=n)),
        lambda: random.choice(WORDS, n),
        lambda: [f"{number:07}" for number in random.integers(0, 10**5, n)],
        lambda: pd.Timestamp("2001-01-13") + pd.to_timedelta(random.integers(0, 9000, n), "D").as_unit("us"),
    ]
    kinds = [random.integers(2), *random.integers(len(makers), size=random.integers(1, 6))]
    return pd.DataFrame({f"name {place}": makers[kind]() for place, kind in enumerate(random.permutation(kinds))})


@settings(max_examples=150)
@given(
    st.integers(0, 10**6),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from(["", "NA", "-"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "A title\n", "A title, with a comma\n\n"]),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y"]),
)
def test_a_random_table_comes_back_exactly(seed, separator, decimal, gap, line_end, title, dates):
    table = random_table(seed)
    text = table.to_csv(
        index=False, sep=separator, decimal=decimal, na_rep=gap, lineterminator=line_end, date_format=dates
    )
    contents = read_file((title + text).encode()).contents
    pd.testing.assert_frame_equal(contents.values, table, check_exact=True)
    written = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))[1:]
    assert contents.written.fillna("").to_numpy().tolist() == written


def assert_table_or_clear_error(content, options=None):
    with contextlib.suppress(em.InputError):
        contents = read_file(content, options).contents
        assert contents.values.shape == contents.written.shape
        assert min(contents.values.shape) > 0
        assert contents.values.columns.is_unique
        assert own_dataset("fuzz", contents).columns


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join), OPTIONS)
def test_any_text_gives_a_table_or_a_clear_error(text, options):
    assert_table_or_clear_error(text.encode(), options)


@given(st.binary(max_size=200))
def test_any_bytes_give_a_table_or_a_clear_error(content):
    assert_table_or_clear_error(content)


def test_damaged_files_give_a_table_or_a_clear_error():
    table, random = random_table(1).head(12), np.random.default_rng(0)
    table.to_excel(workbook := io.BytesIO(), index=False)
    for content in (table.to_csv().encode(), workbook.getvalue(), table.to_parquet()):
        for _ in range(60 if content.startswith(b",") else 12):
            damaged = np.frombuffer(content, np.uint8).copy()
            damaged[random.integers(len(damaged), size=3)] = random.integers(256, size=3)
            assert_table_or_clear_error(damaged.tobytes())
            assert_table_or_clear_error(content[: random.integers(len(content))])


def test_numbers_are_rounded_exactly_as_python_rounds_them():
    random = np.random.default_rng(0)
    numbers = random.normal(size=20_000) * 10.0 ** random.integers(-25, 25, 20_000)
    cells = [format(number, form) for number in numbers.tolist() for form in ("", ".18e", ".17g", ".6f", ".21f")]
    cells += ["9007199254740993.0", "4503599627370496.5", "4503599627370497.5", "-0.0", "1e22", "1e23", "4.9e-324"]
    table = em.read_table("\n".join(["x", *cells]).encode())
    np.testing.assert_array_equal(table["x"], [float(cell) for cell in cells])
