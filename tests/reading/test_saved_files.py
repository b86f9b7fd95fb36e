"""Penguins and airquality, saved in the ways that people and spreadsheets save them."""

import csv
import datetime
import io
import itertools
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import em_core as em
from em_core.data.own import own_dataset
from em_core.data.reading.delimited import all_encodings
from em_core.data.reading.options import ReadOptions
from em_core.data.reading.reader import read_file

ROOT = Path(__file__).parents[2]
TABLES = {
    "penguins": pd.read_csv(ROOT / "em_core/data/samples/penguins.csv"),
    "airquality": pd.read_csv(ROOT / "tests/data/airquality.csv"),
}


@pytest.fixture(params=TABLES)
def table(request):
    return TABLES[request.param]


def rows_of(table, gap="", number=lambda value: value):
    body = table.astype(object).to_numpy().tolist()
    spell = lambda cell: gap if pd.isna(cell) else cell if isinstance(cell, str) else number(cell)  # noqa: E731
    return [list(table.columns), *([spell(cell) for cell in row] for row in body)]


def as_text(rows, encoding="utf-8", **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(sheets):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "dd/mm/yyyy"}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for place, row in enumerate(rows):
                sheet.write_row(place, 0, row)
    return file.getvalue()


def as_ods(rows):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{escape(value)}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Data">'
            f"{body}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def untidy(rows, table, number=lambda value: value):
    """A title, an empty row, a repeated header, totals and a footnote."""
    totals = [number(round(column.sum(), 6)) if column.dtype.kind in "if" else "" for _, column in table.items()]
    return [
        ["Field survey, 2024"],
        [],
        *rows[:9],
        [],
        *rows[9:70],
        rows[0],
        *rows[70:],
        ["Total", *totals[1:]],
        ["Source: us"],
    ]


def assert_same(content, table):
    pd.testing.assert_frame_equal(read_file(content).contents.values, table, check_exact=True)


@pytest.mark.parametrize(("separator", "marks"), [*itertools.product(",;\t|", [".", ",", ".,", ",.", ",\xa0"])])
def test_every_separator_and_way_with_numbers_gives_the_same_table(table, separator, marks):
    def number(value):
        return f"{value:,.10g}".translate({ord("."): marks[0], ord(","): marks[1:]})

    for gap, quoting in [("", csv.QUOTE_MINIMAL), ("NA", csv.QUOTE_ALL), ("#N/A", csv.QUOTE_MINIMAL)]:
        rows = rows_of(table, gap, number)
        for version in (rows, untidy(rows, table, number)):
            assert_same(as_text(version, delimiter=separator, quoting=quoting), table)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_aligned_text_gives_the_same_table(table, line_end):
    assert_same(table.to_string(index=False).replace("\n", line_end).encode(), table)


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *(
            ("Adélie 企鹅", encoding)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        *((word, "cp1252") for word in ("Adélie", "Größe", "£5 €", "Pingüino año", "°C")),
        ("Größe", "mac-roman"),
        ("Długość", "cp1250"),
        ("Пингвин Адели", "cp1251"),
        ("阿德利企鹅", "gb18030"),
        ("南極の小さな種類", "cp932"),
    ],
)
def test_common_encodings_give_the_same_table(word, encoding):
    table = TABLES["penguins"].replace("Adelie", word)
    assert_same(as_text(rows_of(table), encoding), table)


@pytest.mark.parametrize("spelling", ["£{}", "¥{}", "{} €", "{} m³", "{} °C", "{} µg"])
def test_a_lone_sign_among_digits_is_read_as_western_european(spelling):
    prices = np.random.default_rng(0).normal(25, 5, 70).round(2)
    text = "\n".join(["x,price", *(f"{price / 7:.2f},{spelling.format(price)}" for price in prices)])
    assert em.read_table(text.encode("cp1252"))["price"].tolist() == prices.tolist()


def test_the_menu_of_encodings_has_every_text_codec_and_no_other():
    assert {"cp850", "koi8-r", "big5", "iso8859-15", "utf-8"} <= all_encodings().keys()
    assert not {"hex", "rot-13", "zlib"} & all_encodings().keys()


def test_an_encoding_can_be_given_and_a_wrong_one_is_named():
    content = "é,y\n1,2".encode("cp850")
    assert list(em.read_table(content, encoding="cp850")) == ["é", "y"]
    with pytest.raises(em.InputError, match="utf-8"):
        em.read_table(content, encoding="utf-8")


def test_workbooks_and_parquet_give_the_same_table(table):
    rows = rows_of(table)
    as_typed_text = rows_of(table, "n/a", lambda value: f"{value:g}".replace(".", ","))
    for version in (rows, untidy(rows, table), as_typed_text):
        assert_same(as_xlsx({"Data": version}), table)
        assert_same(as_ods(version), table)
    assert_same(table.to_parquet(), table)


def test_a_table_without_its_header_keeps_every_row(table):
    numbered = table.set_axis([f"column {place + 1}" for place in range(table.shape[1])], axis=1)
    assert_same(as_text(rows_of(table)[1:]), numbered)
    assert_same(as_xlsx({"Data": rows_of(table)[1:]}), numbered)


def test_the_first_sheet_with_a_table_is_read_unless_another_is_chosen():
    content = as_xlsx(
        {"Notes": [["Read me"], ["Version", 2]], "Empty": [], **{n: rows_of(t) for n, t in TABLES.items()}}
    )
    reading = read_file(content)
    assert (reading.understood.sheet, reading.sheets) == ("penguins", ("Notes", "Empty", "penguins", "airquality"))
    pd.testing.assert_frame_equal(em.read_table(content, sheet="airquality"), TABLES["airquality"])
    with pytest.raises(em.InputError, match="“Empty” is empty"):
        em.read_table(content, sheet="Empty")
    with pytest.raises(em.InputError, match=r"no sheet “Data”.*“Notes”"):
        em.read_table(content, sheet="Data")


def test_a_workbooks_cells_keep_their_own_types_for_export():
    day = datetime.datetime(2024, 1, 2)
    rows = [["id", "when", "x", "ok"], ["007", day, 1.234, True], ["008", day, "2,5", False], ["009", day, 3, True]]
    contents = read_file(as_xlsx({"Data": rows})).contents
    assert contents.written.to_numpy().tolist() == rows[1:]
    assert contents.values.to_numpy().tolist() == [
        ["007", day, 1.234, "true"],
        ["008", day, 2.5, "false"],
        ["009", day, 3, "true"],
    ]


def test_parquet_columns_of_every_type_are_read():
    frame = pd.DataFrame(
        {
            "small": np.float32([0.5, 1.5]),
            "count": pd.array([1, None], "Int64"),
            "kind": pd.Categorical(["a", "b"]),
            "when": pd.to_datetime(["2024-01-02 03:00+01:00"] * 2),
            "day": [datetime.date(2024, 1, 2)] * 2,
            "list": [[1], [2, 3]],
            "took": pd.to_timedelta([90, None], "s"),
            "month": pd.PeriodIndex(["2024-02", None], freq="M"),
            "bytes": [b"abc", b"\xff"],
        }
    )
    with pytest.warns(UserWarning, match="left out: “list”"):
        first = em.read_table(frame.to_parquet()).iloc[0].tolist()
    assert first == [
        0.5,
        1,
        "a",
        pd.Timestamp("2024-01-02 02:00"),
        pd.Timestamp("2024-01-02"),
        90,
        pd.Timestamp("2024-02-01"),
        "abc",
    ]


def test_a_text_files_cells_are_kept_as_written_for_export():
    written = read_file(b"id;x\n007;1,50\n008; n/a\n009;").contents.written
    assert written.fillna("").to_numpy().tolist() == [["007", "1,50"], ["008", " n/a"], ["009", ""]]


def test_the_digest_changes_with_any_cell_and_any_correction():
    versions = [(b"x,y\n1,2\n3,4", None), (b"x,y\n1,2\n3,5", None), (b"x,y\n1,2\n3,4", ReadOptions(header=0))]
    assert len({read_file(*version).contents.digest for version in versions * 2}) == 3


def test_an_untidy_file_is_fitted_as_the_clean_one_is(table):
    def number(value):
        return f"{value:.10g}".replace(".", ",")

    content = as_text(untidy(rows_of(table, "n/a", number), table, number), "cp1252", delimiter=";")
    dataset = own_dataset("untidy", read_file(content).contents)
    clean, read = (em.fit(em.Mixture(2), data) for data in (table[list(dataset.columns)], dataset.data))
    assert (read.log_likelihood, read.n_rows) == (clean.log_likelihood, len(table))


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_table_outlives_changes_to_its_file(tmp_path, kind):
    table, path = pd.DataFrame({"x": [1.5, 2.25, 3.0], "label": ["red", "green", "blue"]}), tmp_path / "table"
    if kind == "csv":
        table.to_csv(path, index=False)
    else:
        table.to_parquet(path, compression=None, use_dictionary=False)
    read = em.read_table(path)
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))
    pd.testing.assert_frame_equal(read, table)
