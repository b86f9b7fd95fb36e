"""Each limit from both sides. The large ones are lowered, so that the tests stay quick."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import em_core as em
from em_core import limits


def saved(form, rows, columns):
    table = pd.DataFrame(np.arange(rows * columns).reshape(rows, columns) % 7 + 0.5).add_prefix("c")
    getattr(table, f"to_{form}")(file := io.BytesIO(), index=False)
    return file.getvalue()


def test_the_limits_are_above_what_analysts_bring():
    assert limits.MAX_FILE_BYTES >= 200 * 2**20
    assert limits.MAX_ROWS >= 5_000_000
    assert limits.MAX_CELLS >= 5_000_000 * 10


@pytest.mark.parametrize("form", ["csv", "excel", "parquet"])
@pytest.mark.parametrize(
    ("limit", "most", "within", "past", "cause"),
    [
        ("MAX_ROWS", 50, (50, 2), (51, 2), "at most 50 can"),
        ("MAX_TABLE_COLUMNS", 30, (3, 30), (3, 31), "31 columns"),
        ("MAX_CELLS", 200, (20, 10), (21, 10), "200 cells"),
    ],
)
def test_a_table_at_a_limit_is_read_and_one_past_it_refused(monkeypatch, form, limit, most, within, past, cause):
    monkeypatch.setattr(limits, limit, most)
    assert em.read_table(saved(form, *within)).shape == within
    with pytest.raises(em.InputError, match=cause):
        em.read_table(saved(form, *past))


def test_a_file_at_the_size_limit_is_read_and_one_byte_more_refused(monkeypatch, tmp_path):
    content = saved("csv", 20, 2)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", len(content))
    assert len(em.read_table(content)) == 20
    (path := tmp_path / "large.csv").write_bytes(content + b"\n")
    for source in (content + b"\n", path, io.BytesIO(content + b"\n")):
        with pytest.raises(em.InputError, match="MB"):
            em.read_table(source)


def test_a_refusal_never_gives_the_size_and_the_limit_as_equal(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(em.InputError, match=r"is 1\.1 MB, and at most 1 MB"):
        em.read_table(b"1" * (2**20 + 1))


def test_a_workbook_counts_by_its_expanded_size(monkeypatch):
    content = saved("excel", 200, 5)
    expanded = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", expanded)
    assert len(em.read_table(content)) == 200
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", expanded - 1)
    with pytest.raises(em.InputError, match="Once expanded"):
        em.read_table(content)


def test_a_sheet_at_its_limit_of_cells_is_read_and_one_past_it_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 100)
    assert len(em.read_table(saved("excel", 19, 5))) == 19
    with pytest.raises(em.InputError, match="100 cells"):
        em.read_table(saved("excel", 20, 5))


def with_far_corner(value):
    with xlsxwriter.Workbook(file := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column("A1", ["x", 1, 2])
        sheet.write("XFD1048576", value, workbook.add_format({"bold": True}))
    return file.getvalue()


def test_a_far_flung_cell_is_refused_before_the_sheet_is_loaded_but_a_far_flung_format_is_not():
    assert em.read_table(with_far_corner(None))["x"].tolist() == [1, 2]
    with pytest.raises(em.InputError, match="16,384 columns"):
        em.read_table(with_far_corner(1))


def test_too_many_lines_are_refused_before_they_are_parsed():
    with pytest.raises(em.InputError, match="rows"):
        em.read_table(b"x,y\n1,2\n" + b"\n" * (limits.MAX_ROWS + 2_000))
