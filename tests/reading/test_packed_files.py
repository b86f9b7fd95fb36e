"""What workbooks, Parquet and statistical files hold beyond their cells, and small files that expand."""

import datetime
import io
import os
import subprocess
import sys
import uuid
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter

import em_core as em
from em_core import limits
from em_core.data.own import own_dataset
from em_core.data.reading.reader import read_file

ROWS = [["dose", "x"], [5, 1.5], [None, 2.5], [None, 3.5], [10, 4.5], [None, 5.5], [None, 6.5]]


def read(content):
    contents = read_file(content).contents
    return contents.values, {finding.kind: finding.message for finding in contents.findings}


def workbook(edit):
    book = openpyxl.Workbook()
    book.active["A1"] = "A cover sheet"
    sheet = book.create_sheet("Data")
    for row in ROWS:
        sheet.append(row)
    edit(sheet)
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(rows):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Data">'
            f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def parquet(table, **options):
    pq.write_table(table, file := io.BytesIO(), **options)
    return file.getvalue()


def test_a_merged_cell_holds_for_all_its_rows_and_no_others():
    values, findings = read(workbook(lambda sheet: [sheet.merge_cells(cells) for cells in ("A2:A4", "A5:A6")]))
    np.testing.assert_array_equal(values["dose"], [5, 5, 5, 10, 10, np.nan])
    assert "merged_cells" in findings


def test_a_merged_title_and_merged_names_stay_above_the_data():
    def edit(sheet):
        sheet.insert_rows(1, 3)
        sheet["A1"], sheet["A3"], sheet["B3"], sheet["A4"], sheet["C4"] = "Trial", "dose", "Size", None, "y"
        for row in range(5, 11):
            sheet[f"C{row}"] = row / 4
        for cells in ("A1:C2", "A3:A4", "B3:C3"):
            sheet.merge_cells(cells)

    values, _ = read(workbook(edit))
    assert (list(values), len(values)) == (["dose", "x", "y"], 6)


def test_hidden_rows_are_read_and_named():
    values, findings = read(workbook(lambda sheet: setattr(sheet.row_dimensions[3], "hidden", True)))
    assert len(values) == 6
    assert "row 3" in findings["hidden_rows"]


@pytest.mark.parametrize("result", [None, 0, 7])
def test_formulas_that_were_never_calculated_are_named_gaps_and_not_zeros(result):
    if result is None:
        content = workbook(lambda sheet: sheet.cell(3, 2, "=B2+1"))
    else:
        with xlsxwriter.Workbook(file := io.BytesIO()) as book:
            book.add_worksheet().write_column("A1", ["x", 1.5, None, 3.5, 4.5])
            book.worksheets()[0].write_formula("A3", "=A2+1", None, result)
        content = file.getvalue()
    values, findings = read(content)
    np.testing.assert_array_equal(values["x"][:3], [1.5, result or np.nan, 3.5])
    assert ("row 3" in findings.get("uncalculated", "")) == (not result)


def test_an_ods_sheets_merged_cells_hidden_rows_and_empty_formulas_are_found_too():
    number = '<table:table-cell office:value-type="float" office:value="{}" {}/>'.format
    rows = [
        ("", number(5, 'table:number-rows-spanned="2"') + number(1.5, "")),
        ('table:visibility="filter"', "<table:covered-table-cell/>" + number(2.5, "")),
        ("", number(7, "") + '<table:table-cell table:formula="of:=1+1"/>'),
    ]
    values, findings = read(ods("".join(f"<table:table-row {how}>{cells}</table:table-row>" for how, cells in rows)))
    assert values["column 1"].tolist() == [5, 5, 7]
    assert "row 2" in findings["hidden_rows"]
    assert "row 3" in findings["uncalculated"]


def test_a_workbooks_durations_are_seconds():
    def edit(sheet):
        for row, hours in enumerate([0.5, 1, 30, 2, 3, 4], 2):
            sheet.cell(row, 2, datetime.timedelta(hours=hours))

    assert read(workbook(edit))[0]["x"].tolist() == [1800, 3600, 108_000, 7200, 10_800, 14_400]


@pytest.mark.parametrize("kind", [pa.uuid(), pa.binary(16)])
def test_a_uuid_is_an_id(kind):
    keys = [uuid.UUID(bytes=np.random.default_rng(seed).bytes(16)) for seed in range(20)]
    table = pa.table({"order": pa.array([key.bytes for key in keys], kind), "x": np.arange(20) / 3})
    contents = read_file(parquet(table)).contents
    assert contents.values["order"].tolist() == list(map(str, keys))
    assert own_dataset("file", contents).columns == ("x",)


@pytest.mark.parametrize("name", [None, "customer"])
def test_pandas_index_and_periods_are_not_measurements(name):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=40), "q": pd.period_range("2001Q1", periods=40, freq="Q")})
    frame.index = pd.Index(random.choice(10**6, 40), name=name)
    contents = read_file(frame.to_parquet()).contents
    assert own_dataset("file", contents).columns == ("x",)
    assert contents.written[name or "index"].tolist() == frame.index.tolist()


def test_stata_and_spss_files_have_their_value_labels_and_missing_codes(tmp_path):
    frame = pd.DataFrame({"sex": [1, 2, 1], "trust": [1, 4, 7], "day": [datetime.date(2024, 1, 31)] * 3})
    labels = {"variable_value_labels": {"sex": {1: "man", 2: "woman"}, "trust": {1: "none", 7: "full"}}}
    pyreadstat.write_dta(
        frame.assign(bmi=[21.5, "a", 30.0]), tmp_path / "dta", missing_user_values={"bmi": ["a"]}, **labels
    )
    for name, how in {"sav": {}, "zsav": {"compress": True}}.items():
        pyreadstat.write_sav(
            frame.assign(bmi=[21.5, 99, 30]), tmp_path / name, missing_ranges={"bmi": [99]}, **labels, **how
        )
    expected = frame.assign(sex=["man", "woman", "man"], day=pd.Timestamp("2024-01-31"), bmi=[21.5, np.nan, 30])
    for name in ("dta", "sav", "zsav"):
        pd.testing.assert_frame_equal(em.read_table(tmp_path / name), expected)
        with pytest.raises(em.InputError, match="damaged"):
            em.read_table((tmp_path / name).read_bytes()[:200])


def test_sas_transport_files_and_old_stata_files_open(tmp_path):
    frame = pd.DataFrame({"name": ["Ann", "Bo"], "x": [1.5, np.nan], "n": [3, 4]})
    pyreadstat.write_xport(frame, tmp_path / "xpt")
    frame.to_stata(tmp_path / "dta", write_index=False, version=114)
    for name in ("xpt", "dta"):
        pd.testing.assert_frame_equal(em.read_table(tmp_path / name), frame)


def repeated_text(rows=200_000):
    return pa.table({"note": pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), ["long " * 2_000])})


def shared_string():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        book.add_worksheet().write_column("A1", ["long " * 6_000] * 20_000)
    return file.getvalue()


def merge_long_text(sheet):
    sheet["A8"], sheet["B2000"] = "long " * 6_000, 1
    sheet.merge_cells("A8:A2000")


EXPANDING = {
    "dictionary": lambda: parquet(repeated_text()),
    "one number": lambda: parquet(pa.table({name: np.zeros(10**6, np.int8) for name in "abcd"})),
    "shared string": shared_string,
    "repeated rows": lambda: ods(
        '<table:table-row table:number-rows-repeated="100000"><table:table-cell office:value-type="string">'
        f"<text:p>{'long ' * 2_000}</text:p></table:table-cell></table:table-row>"
    ),
    "merged text": lambda: workbook(merge_long_text),
    "short lines": lambda: b"x," * 2_000 + b"y\n" + b"1,2\n" * 2_000,
}


@pytest.mark.parametrize("make", EXPANDING.values(), ids=EXPANDING)
def test_a_small_file_that_would_expand_past_the_limit_is_refused(monkeypatch, make):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 40 * 2**20)
    with pytest.raises(em.InputError, match=r"Once expanded.* 20 MB"):
        em.read_table(make())


def test_repeated_text_within_the_limit_is_read():
    assert em.read_table(parquet(repeated_text(100)))["note"].str.startswith("long long").sum() == 100


def test_one_setting_scales_every_limit_on_memory():
    show = "from em_core import limits as l; print(l.MAX_FILE_BYTES, l.MAX_ROWS, l.MAX_CELLS, l.MAX_TRACE_BYTES)"
    printed = subprocess.check_output([sys.executable, "-c", show], env=os.environ | {"EM_VISITOR_MB": "1600"})
    assert list(map(int, printed.split())) == [50 * 2**20, 10**6, 2 * 10**7, 2**30 // 10]
