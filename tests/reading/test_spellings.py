"""Cells as people type them."""

import pickle

import numpy as np
import pandas as pd
import pytest

import em_core as em
from em_core.data.reading.options import ReadOptions
from em_core.data.reading.reader import read_file

NAN = np.nan


def read(cells, name="v", separator="\t", **options):
    lines = [f"row{separator}{name}", *(f"{row}{separator}{cell}" for row, cell in enumerate(cells))]
    return read_file("\n".join(lines).encode(), ReadOptions(**options)).contents


def column(cells, name="v", **options):
    return read(cells, name, **options).values[name]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "-2,25", "3"], [1.5, -2.25, 3]),
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1.234.567", "2.500"], [1234567, 2500]),
        (["1\xa0234,5", "2\u202f000", "3 000"], [1234.5, 2000, 3000]),
        (["1'234.5", "2’000"], [1234.5, 2000]),
        (["1,23,456.5", "12,34,567"], [123456.5, 1234567]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["£31,712", "£950", "-£1,005"], [31712, 950, -1005]),
        (["$1,234", "$2,5"], [1.234, 2.5]),
        (["$1,200.50", "-$3", "$-4", "($5.00)", "$ -"], [1200.5, -3, -4, -5, 0]),
        (["12,50 €", "3 €", "4"], [12.5, 3, 4]),
        (["USD 5", "USD 6.5"], [5, 6.5]),
        (["12.5%", "50 %", "-3%"], [0.125, 0.5, -0.03]),
        (["12 mm", "13.5mm", "14 mm"], [12, 13.5, 14]),
        (["−1.5", "+2", "3-", ".5", "6."], [-1.5, 2, -3, 0.5, 6]),
        (["1,5E-3", "2E+2"], [0.0015, 200]),
        (["１２．５", " 3 "], [12.5, 3]),
        (["1", "NA", "n/a", "#N/A", "-", "?", "null", "None", ".", " ", "2"], [1, *[NAN] * 9, 2]),
        (["1.5", "inf", "-Infinity", "∞"], [1.5, np.inf, -np.inf, np.inf]),
        (["0", "0.5", "007.5"], [0, 0.5, 7.5]),
    ],
)
def test_numbers_are_read_in_their_usual_spellings(cells, numbers):
    contents = read(cells)
    np.testing.assert_array_equal(contents.values["v"].to_numpy(float), numbers)
    assert "stray_word" not in [finding.kind for finding in contents.findings]


@pytest.mark.parametrize(
    "cells",
    [
        ["00123", "00456", "12345"],
        ["12345678901234567890", "12345678901234567891"],
        ["9007199254740993", "9007199254740995"],
        [*map(str, range(1000, 1300)), "0450"],
        ["<=50K", ">50K", "<=50K"],
        ["0", "<5", ">5", "<5", "0", ">5"],
        ["<5", "<10", "<20"],
        ["<18", "18-65", ">65", "18-65"],
        ["1:20", "1:40", "1:80", "1:160", "1:80"],
        ["00:00", "01:00", "02:00", "03:00"],
        ["9:15", "17:42", "12:03"],
        ["09:15:07", "17:42:00", "12:03:59"],
        ["1,2,3", "2", "1,3", "4"],
        ["1, 2", "2", "1, 3"],
        ["0x1F", "0x20"],
        ["12A", "13B", "14C", "15A"],
        ["1.2.3", "1.10.2", "2.0.1"],
        ["1-5", "6-10", "11-15"],
        ["0", "1", "2", "3+", "3+", "1", "3+"],
        ["NA", "DE", "FR", "NA", "DE"],
        ["+", "-", "+", "-"],
        ["None", "Mild", "Severe", "None"],
        ["AA", "Aa", "aa", "Aa", "AA", "aa"],
        ["Jan 15", "Feb 20", "Mar 11"],
        ["Room 12", "Room 13", "Bay 14"],
        ["=1+1", "<b>x</b>", "![a](b)"],
    ],
)
def test_ids_and_labels_stay_as_written(cells):
    assert column(cells).tolist() == cells


@pytest.mark.parametrize("stray", ["about 3", "5k", "5 bn", "5%", "1,2,3", "12 kg", "2,5"])
def test_a_stray_cell_among_numbers_is_a_named_gap(stray):
    contents = read(["1.5", "2.5", stray, "4.5"])
    np.testing.assert_array_equal(contents.values["v"], [1.5, 2.5, NAN, 4.5])
    assert contents.written["v"][2] == stray
    assert f"“{stray}” in row 4" in str(contents.findings[0])


def test_a_stray_word_far_down_a_long_column_is_found_and_warned_of():
    cells = [f"{row}.5" for row in range(5000)]
    cells[4321] = "broken"
    with pytest.warns(UserWarning, match="“broken” in row 4,323"):
        table = em.read_table("\n".join(["v", *cells]).encode())
    assert table["v"].isna().tolist() == [row == 4321 for row in range(5000)]


def test_a_bare_number_among_percentages_is_not_guessed_at():
    np.testing.assert_array_equal(column(["50%", "12", "25%", "0", "10%"]), [0.5, NAN, 0.25, 0, 0.1])


def test_amounts_in_another_currency_are_not_taken_at_face_value():
    np.testing.assert_array_equal(column(["$1", "$2", "€3", "$4"]), [1, 2, NAN, 4])


@pytest.mark.parametrize(
    ("cells", "separator", "answers"),
    [
        (["1,234", "5,678"], "\t", {",": 1.234, ".": 1234}),
        (["1.234", "5.678"], ";", {".": 1.234, ",": 1234}),
        (["1.234", "950"], "\t", {".": 1.234, ",": 1234}),
    ],
)
def test_a_mark_that_may_be_decimal_or_thousands_is_asked_about(cells, separator, answers):
    with pytest.raises(em.AmbiguousInput, match=f"“v”.*{cells[0]}") as asked:
        read(cells, separator=separator)
    assert {
        mark: column(cells, separator=separator, decimal=mark)[0] for mark in asked.value.answers.values()
    } == answers


def test_another_column_settles_the_decimal_mark():
    assert em.read_table(b"a;b\n1,5;3.750\n2,5;4.100")["b"].tolist() == [3750, 4100]
    assert em.read_table(b"a;b\n1.5;3.750\n2.5;4.100")["b"].tolist() == [3.75, 4.1]
    assert em.read_table(b"a,b\n1,3.750\n2,4.100")["b"].tolist() == [3.75, 4.1]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%d-%m-%Y", "%m/%d/%y"),
        *("%d %b %Y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%b %d %Y", "%A, %d %B %Y", "%a, %b %d, %Y", "%Y年%m月%d日"),
        *("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%fZ", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M"),
        *("%Y-%m", "%b %Y", "%B %Y", "%m/%Y", "%b-%y", "%Y%m%d"),
    ],
)
def test_dates_are_read_in_their_usual_spellings(form):
    cells = pd.date_range("1999-11-28 00:05", periods=40, freq="77h").strftime(form)
    assert column(cells, "date").tolist() == pd.to_datetime(cells, format=form.removesuffix("Z"), exact=False).tolist()


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2024-03-31T03:30:00+02:00", "2024-03-31 01:30"),
        ("2024-03-31 03:30:00-0530", "2024-03-31 09:00"),
        ("1st March 2024", "2024-03-01"),
        ("3. März 2024", "2024-03-03"),
        ("3 de enero de 2024", "2024-01-03"),
        ("2024Q3", "2024-07-01"),
        ("Q2 2024", "2024-04-01"),
        ("45322", "2024-01-31"),
        ("1.2.2024", "2024-02-01"),
    ],
)
def test_rarer_dates_are_read_too(cell, moment):
    assert column([cell, "", cell], "Order date")[0] == pd.Timestamp(moment)


def test_the_order_of_day_and_month_is_asked_about_when_no_date_shows_it():
    cells = ["01/02/2024", "01/03/2024"]
    with pytest.raises(em.AmbiguousInput, match="01/02/2024"):
        read(cells)
    assert column(cells, day_first=True)[0] == pd.Timestamp("2024-02-01")
    assert column(cells, day_first=False)[0] == pd.Timestamp("2024-01-02")


def test_an_impossible_date_is_a_named_gap():
    contents = read(["2024-02-28", "2024-02-30", "2024-03-01"])
    assert contents.values["v"].isna().tolist() == [False, True, False]
    assert "2024-02-30" in str(contents.findings[0])


def test_one_category_typed_in_several_ways_is_one_category():
    contents = read(["Male", "Male", "male", " MALE ", "Male.", "Female", "Female", "N/A"])
    assert contents.values["v"].fillna("gap").tolist() == [*["Male"] * 5, "Female", "Female", "gap"]
    assert contents.written["v"][3] == " MALE "
    assert "“male”" in str(contents.findings[0])


def test_a_given_type_wins():
    assert column(["007", "010"], types={"v": "number"}).tolist() == [7, 10]
    assert column(["1", "NA", "a", "A"], types={"v": "text"}).tolist() == ["1", "NA", "a", "A"]
    assert column(["20240131", "20240201"], types={"v": "date"})[1] == pd.Timestamp("2024-02-01")
    with pytest.raises(em.InputError, match="no such column"):
        read(["1"], types={"w": "text"})


@pytest.mark.parametrize("spelling", ["%y/%m/%d", "%y-%m-%d", "%y.%m.%d", "%d/%m/%y", "%m/%d/%y", "%d.%m.%y"])
@pytest.mark.parametrize(
    "dates",
    [
        pd.date_range("2024-01-20", periods=20),
        pd.date_range("2015-01-01", periods=40, freq="ME")[::-1],
        pd.date_range("1998-03-01", periods=20),
        pd.DatetimeIndex(np.random.default_rng(0).permutation(pd.date_range("2020-01-01", periods=1500))[:200]),
    ],
    ids=["daily", "monthly", "last century", "shuffled"],
)
def test_a_two_digit_year_is_found_at_either_end(dates, spelling):
    assert column(dates.strftime(spelling)).tolist() == dates.tolist()


def test_a_two_digit_year_that_could_be_at_either_end_is_asked_about():
    cells = ["24/01/15", "23/03/20"]
    with pytest.raises(em.AmbiguousInput, match=r"24/01/15.*year_first"):
        read(cells)
    assert column(cells, year_first=True)[0] == pd.Timestamp("2024-01-15")
    assert column(cells, year_first=False)[0] == column(cells, day_first=True)[0] == pd.Timestamp("2015-01-24")


@pytest.mark.parametrize(
    ("cells", "numbers", "kind"),
    [
        (["<0.5", "0.7", "< 0.5", ">100", "≥ 100", "<=0.2"], [0.5, 0.7, 0.5, 100, 100, 0.2], "limits"),
        (["<0,5", "<0,5", "<0,5", "1,25"], [0.5, 0.5, 0.5, 1.25], "limits"),
        (["<1%", "12%", ">99%"], [0.01, 0.12, 0.99], "limits"),
        (["<5 mg/l", "12 mg/l"], [5, 12], "limits"),
        (["12.50 DR", "3.00 CR", "1,200.10DR", "£4 Dr.", "5 cr"], [-12.5, 3, -1200.1, -4, 5], "debits"),
        (["12,50 € DR", "3,00 €"], [-12.5, 3], "debits"),
        (["12.50", "3.00 CR", "1,200.10"], [-12.5, 3, -1200.1], "debits"),
        (["74.5 p", "55.7 bu", ": ", ": c", "41.8 ", "3 e"], [74.5, 55.7, NAN, NAN, 41.8, 3], "flags"),
        (["74.5 p", "1.5 p", "2.5 p", "3 ep"], [74.5, 1.5, 2.5, 3], "flags"),
        (["1.5*", "2.5 **", "3 (p)", "4[1]", "5†", "6"], [1.5, 2.5, 3, 4, 5, 6], "flags"),
        (["41:23", "1:15:02", "DNF", "59:59.5"], [2483, 4502, NAN, 3599.5], "durations"),
        (["3:45", "4:10", "12:30"], [225, 250, 750], "durations"),
        (["02:45:10", "03:12:00", "04:59:01"], [9910, 11520, 17941], "durations"),
        (["58.32", "1:02.11", "59.9"], [58.32, 62.11, 59.9], "durations"),
        (["1 day, 2:00:00", "0 days 00:00:30", "-0:10"], [93600, 30, -10], "durations"),
    ],
)
def test_limits_debits_flags_and_durations_are_numbers_and_are_mentioned(cells, numbers, kind):
    contents = read(cells)
    np.testing.assert_allclose(contents.values["v"].to_numpy(float), numbers, rtol=1e-15)
    assert kind in [finding.kind for finding in contents.findings]
    assert contents.written["v"].tolist() == cells


def test_a_flag_is_not_confused_with_another_unit():
    np.testing.assert_array_equal(column(["3 h", "4 h", "2 d", "5 h"]), [3, 4, NAN, 5])


def test_what_could_be_clock_times_are_durations_if_named_or_typed_so():
    cells = ["19:15", "22:42", "21:03"]
    assert column(cells, "Duration").tolist() == column(cells, types={"v": "number"}).tolist() == [1155, 1362, 1263]


def test_choices_ticked_together_are_text_unless_the_files_decimals_are_commas():
    assert em.read_table(b'x,q\n1.5,"1,2"\n2.5,3\n4.1,"2,5"')["q"].tolist() == ["1,2", "3", "2,5"]
    assert em.read_table(b"x\tq\n1.5\t2,1\n2.5\t3")["q"].tolist() == ["2,1", "3"]
    assert em.read_table(b"x;q\n1,05;1,2\n2,5;3")["q"].tolist() == [1.2, 3]
    rare = "\n".join(["x,q", *["0.5,1", "1.5,2"] * 300, '2.5,"1,2"', "0.5,3"])
    assert em.read_table(rare.encode())["q"][600] == "1,2"


@pytest.mark.parametrize("text", ['x,q\n7,"1,2"\n8,3', "x\tq\n7\t1,2\n7\t1,3\n7\t2,3\n8\t2,4\n8\t3,4\n9\t3"])
def test_choices_or_decimals_is_asked_about_where_no_column_shows_the_mark(text):
    with pytest.raises(em.AmbiguousInput, match="“1,2”") as asked:
        em.read_table(text.encode())
    assert [em.read_table(text.encode(), decimal=mark)["q"][0] for mark in asked.value.answers.values()] == ["1,2", 1.2]


def test_a_question_can_be_sent_to_another_process():
    with pytest.raises(em.AmbiguousInput) as asked:
        read(["1,234"])
    copy = pickle.loads(pickle.dumps(asked.value))
    assert (str(copy), copy.answers) == (str(asked.value), asked.value.answers)
