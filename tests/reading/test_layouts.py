"""Finding the table among whatever else a file holds."""

import io

import numpy as np
import pandas as pd
import pytest

import em_core as em
from em_core.data.reading.options import ReadOptions
from em_core.data.reading.reader import read_file

XY = {"x": [1.5, 2.5, 4.0], "y": [10, 20, 35]}
NAMED = {"name": ["Ann", "Bo", "Cy"], "y": [10, 20, 35]}


def read(text, **options):
    return read_file(text.encode(), ReadOptions(**options)).contents


def cells(text, **options):
    values = read(text, **options).values
    return values.astype(object).where(values.notna(), None).to_dict("list")


def numbered(*columns):
    return {f"column {place}": column for place, column in enumerate(columns, 1)}


@pytest.mark.parametrize(
    "text",
    [
        "x|y\n1.5|10\n2.5|20\n4|35",
        "| x | y |\n|---|--:|\n| 1.5 | 10 |\n| 2.5 | 20 |\n| 4 | 35 |\n",
        "  x    y\n1.5   10\n2.5   20  \n  4   35\n",
        '"x" "y"\r\n1.5 10\r\n2.5 20\r\n4 35\r\n',
        "x y\n1,5 10\n2,5 20\n4 35",
        'x, "y"\n1.5, "10"\n2.5, "20"\n4, "35"',
        "sep=;\nx;y\n1,5;10\n2,5;20\n4;35",
        "Sales, north, and south\nx;y\n1,5;10\n2,5;20\n4,0;35\nSource: us, them",
        "Sales, 2024\nx,y\n1.5,10\n2.5,20\n4,35",
        "Sales,\n,\nx,y\n1.5,10\n\n2.5,20\n4,35\n,\n,",
        "# made by a logger\n# rate: 5\nx,y\n1.5,10\n2.5,20\n4,35",
        "Site,Leeds\nRows,3\nExported,2024-01-31\n\nx,y\n1.5,10\n2.5,20\n4,35",
        "x,y\nmm,kg\n1.5,10\n2.5,20\n4,35",
        "Export,2024\nx,y\n1.5,10\n2.5,20\n4,35",
        "x,y\n-,-\n1.5,10\n2.5,20\n4,35",
        "Size,\nx,y\n1.5,10\n2.5,20\n4,35",
        "x,y\n1.5,10\nx,y\n2.5,20\n\nx,y\n4,35",
        "x,y\n1.5,10,\n2.5,20,\n4,35,",
        "x,y\n1.5,10\n2.5,20\n4,35\nTotal,65",
        "x,y\n1.5,10\n2.5,20\n4,35\n\nAll figures are provisional\n(and rounded)",
        "x,y\r\r\n1.5,10\r\r\n2.5,20\r\r\n4,35\r\r\n",
        "\n\n,,\n,x,y\n,1.5,10\n,2.5,20\n,4,35\n",
    ],
)
def test_the_same_table_is_found_in_any_surroundings(text):
    assert cells(text) == XY


@pytest.mark.parametrize(
    "foot", ["Total,65", "GRAND TOTAL:,65", "Summe,65\nMean,21.67", ",65", "\nTotal,65\n\nNote: all of it"]
)
def test_totals_at_the_foot_are_left_out_and_named(foot):
    text = f"name,y\nAnn,10\nBo,20\nCy,35\n{foot}"
    assert cells(text) == NAMED
    assert "totals" in [finding.kind for finding in read(text).findings]
    assert 65 in cells(text, totals="keep")["y"]


def test_subtotals_are_left_out():
    text = "name,y\nAnn,10\nBo,20\nNorth total,30\nCy,35\nDi,1\nSouth total,36\nTotal,66"
    assert cells(text)["name"] == ["Ann", "Bo", "Cy", "Di"]


def test_a_row_called_total_is_data_unless_it_adds_up():
    assert cells("firm,y\nShell,10\nTotal,20\nBP,35\nEni,7")["y"] == [10, 20, 35, 7]
    brands = np.random.default_rng(0).choice(["Total", "Shell", "BP"], 300)
    lines = [
        f"{brand},{stars}" for brand, stars in zip(brands, np.random.default_rng(1).integers(1, 6, 300), strict=True)
    ]
    assert len(cells("\n".join(["firm,stars", *lines, "Total,3"]))["stars"]) == 301
    last = "firm,y\nShell,10\nBP,35\nTotal,20"
    with pytest.raises(em.AmbiguousInput, match="Row 4 is labelled “Total”"):
        read(last)
    assert cells(last, totals="keep")["y"] == [10, 35, 20]
    assert cells(last, totals="drop")["y"] == [10, 35]


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("1\n2\n3", numbered([1, 2, 3])),
        ("1, 2, 4, 8, 9", numbered([1, 2, 4, 8, 9])),
        ("1 2 4.5", numbered([1, 2, 4.5])),
        ("1.5,2\n3,4", numbered([1.5, 3], [2, 4])),
        ("1, 2\n3, 4", numbered([1, 3], [2, 4])),
        ("1 2\n3 4\n5 7", numbered([1, 3, 5], [2, 4, 7])),
        ("0,1,2\n3,4,5", numbered([0, 3], [1, 4], [2, 5])),
        ("1,5;2,5\n3,5;4,5", numbered([1.5, 3.5], [2.5, 4.5])),
        ("a,1\nb,2\nc,3", numbered(["a", "b", "c"], [1, 2, 3])),
        ("1.5,,\n2,3,4\n5,6,7\n8,9,1", numbered([1.5, 2, 5, 8], [None, 3, 6, 9], [None, 4, 7, 1])),
        ("NA,1.5\n2,3\n4,5", numbered([None, 2, 4], [1.5, 3, 5])),
        ("yes,no\nno,no\nyes,yes", numbered(["yes", "no", "yes"], ["no", "no", "yes"])),
        ("smokes,drinks\nno,no\nyes,yes", {"smokes": ["no", "yes"], "drinks": ["no", "yes"]}),
        ("x\n1,5\n2,25\n3", {"x": [1.5, 2.25, 3]}),
        ("body mass\n1 234\n2 345\n950", {"body mass": [1234, 2345, 950]}),
        ("Weights\n\nx\n1\n2\n\n4\n5\n", {"x": [1, 2, None, 4, 5]}),
        ("Weights\nx\n1\n2\n3", {"x": [1, 2, 3]}),
        ("x\nkg\n1\n2\n3", {"x": [1, 2, 3]}),
        ("x\nNA\n1\n2\n3", {"x": [None, 1, 2, 3]}),
        ("Export;2024;Q1\nname;x;y\nAnn;1;2\nBo;3;4", {"name": ["Ann", "Bo"], "x": [1, 3], "y": [2, 4]}),
        ("Export;2024;Q1\nx;y\n1;2\n4;5\n7;8", {"x": [1, 4, 7], "y": [2, 5, 8]}),
        ("Export;2024;Q1\nx;y;\n1;2;\n4;5;\n7;8;", {"x": [1, 4, 7], "y": [2, 5, 8]}),
        ("x,\n1,\n2,\n4,check this\n5,", {"x": [1, 2, 4, 5], "column 2": [None, None, "check this", None]}),
        ("x,,\n1,,\n2,,\n4,,\n5,,\n,,7", {"x": [1, 2, 4, 5, None], "column 2": [None] * 4 + [7]}),
        ("Export,2024,1\nx,y,z\n1,2,3\n4,5,6", {"x": [1, 4], "y": [2, 5], "z": [3, 6]}),
        ("(1, 2)\n(3.5, -4)", numbered([1, 3.5], [2, -4])),
        ("(1,2), (3,4), (5,7)", numbered([1, 3, 5], [2, 4, 7])),
        ("[[1, 2, 3],\n [4, 5, 6]]", numbered([1, 4], [2, 5], [3, 6])),
        ("(1,05; 2)\n(3; 4,5)", numbered([1.05, 3], [2, 4.5])),
        ("x, y\n(1, 2)\n(3, 4)", {"x": [1, 3], "y": [2, 4]}),
        ("(12)\n(5)", numbered([-12, -5])),
        (
            "name,x,y\nAnn,absent,absent\nBo,1,2\nCy,3,4",
            {"name": ["Ann", "Bo", "Cy"], "x": [None, 1, 3], "y": [None, 2, 4]},
        ),
        (
            "Price,Close,Close\nTicker,A,B\nDay,,\n1,2.5,3\n2,4.5,5",
            {"Day": [1, 2], "Close A": [2.5, 4.5], "Close B": [3, 5]},
        ),
        ("Price,Close,High\nTicker,A,A\nDay,,\n1,2.5,3\n2,4.5,5", {"Day": [1, 2], "Close": [2.5, 4.5], "High": [3, 5]}),
        (",x,x\n,min,max\nname,,\nAnn,1,2\nBo,3,4", {"name": ["Ann", "Bo"], "x min": [1, 3], "x max": [2, 4]}),
        ("city\nNew York\nSan Jose\nNew York", {"city": ["New York", "San Jose", "New York"]}),
        ("x,y\n<1,<2\n3,4\n5,6\n7,8", {"x": [1, 3, 5, 7], "y": [2, 4, 6, 8]}),
        ("land,<18,>65\nPeru,3,4\nMali,5,6", {"land": ["Peru", "Mali"], "<18": [3, 5], ">65": [4, 6]}),
        (
            "item,hue\nPen,red\nInk,red\nNote book,blue",
            {"item": ["Pen", "Ink", "Note book"], "hue": ["red", "red", "blue"]},
        ),
        ("to,n\na,1\nb,2\nAll,3\na,4\nAll,4", {"to": ["a", "b", "All", "a", "All"], "n": [1, 2, 3, 4, 4]}),
        ("x,y\n1,2", {"x": [1], "y": [2]}),
        ("x,y\n1,2\n3,4", {"x": [1, 3], "y": [2, 4]}),
        ("Q1,2nd,3m\n1,2,3\n4,5,6", {"Q1": [1, 4], "2nd": [2, 5], "3m": [3, 6]}),
        ("land,2019,2020\nPeru,1.5,2\nMali,3,4", {"land": ["Peru", "Mali"], "2019": [1.5, 3], "2020": [2, 4]}),
        ("land,Jan-24,Feb-24\nPeru,1.5,2\nMali,3,4", {"land": ["Peru", "Mali"], "Jan-24": [1.5, 3], "Feb-24": [2, 4]}),
        (",x\n0,1.5\n1,2.5", {"column 1": [0, 1], "x": [1.5, 2.5]}),
        ("x,x,,x (2)\n1,2,3,4", {"x": [1], "x (3)": [2], "column 3": [3], "x (2)": [4]}),
        ('"x" "y"\n"1" 1.5 10\n"2" 2.5 20\n"3" 4 35', {"row": [1, 2, 3], **XY}),
        ("name,y\nAnn,absent\nBo,20\nCy,35\nDi,", {"name": ["Ann", "Bo", "Cy", "Di"], "y": [None, 20, 35, None]}),
        ("x,y,z\n1,2\n3,4,5\n6", {"x": [1, 3, 6], "y": [2, 4, None], "z": [None, 5, None]}),
        ('name,y\n"a, ""b""\nc",1\n5" pipe,2', {"name": ['a, "b"\nc', '5" pipe'], "y": [1, 2]}),
        ("tags,y\na;b,1\nc;d,2\ne;f,3", {"tags": ["a;b", "c;d", "e;f"], "y": [1, 2, 3]}),
        (
            "id,Bill,,Wing,\n,long,deep,long,deep\na,1,2,3,4\nb,5,6,7,8",
            {"id": ["a", "b"], "Bill long": [1, 5], "Bill deep": [2, 6], "Wing long": [3, 7], "Wing deep": [4, 8]},
        ),
    ],
)
def test_small_and_odd_tables_lose_nothing(text, table):
    assert cells(text) == table


@pytest.mark.parametrize(
    "further",
    [
        'Who?,How tall are you?,Your age\n"{""ImportId"":""a""}","{""ImportId"":""b""}","{""ImportId"":""c""}"',
        "Who?,How tall are you?,Your age\n,cm,years",
        "text,float,integer",
        ",-,-",
    ],
)
def test_further_header_rows_are_left_out_and_named(further):
    text = f"name,x,y\n{further}\nAnn,1.5,10\nBo,2.5,20\nCy,4,35"
    assert cells(text) == NAMED | XY
    assert "The header goes on in row" in str(read(text).findings[0])


def test_two_numbers_or_one_is_asked_about():
    with pytest.raises(em.AmbiguousInput, match="two numbers or one") as asked:
        read("1,5\n2,5")
    two, one = (cells("1,5\n2,5", separator=separator) for separator in asked.value.answers.values())
    assert (two, one) == (numbered([1, 2], [5, 5]), numbered([1.5, 2.5]))


def test_a_given_header_row_wins():
    assert cells("400,410\n1.5,2\n3,4", header=1) == {"400": [1.5, 3], "410": [2, 4]}
    assert cells("a,b\nc,d\ne,f", header=0) == numbered(["a", "c", "e"], ["b", "d", "f"])
    assert cells("1,2.5\n" * 300 + "x,y\n3,4", header=301) == {"x": [3], "y": [4]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b",,\n,,\n", "empty"),
        (b"\xef\xbb\xbf", "empty"),
        (b"x,y\n", "no rows"),
        (b"name,y\nAnn,1\nSmith, Bo,2\nCy,3", "Row 3 has 3 cells"),
        (b'name,y\nAnn,1\n"Bo,2\nCy,3\nDi,4', "quote.*line 3"),
        (b'y,name\n1,Ann\n2,"Bo\n3,Cy\n4,"Di"\n5,Ed\n', "quote.*line 3"),
        (b'y,name\r1,Ann\r2,"Bo\r3,Cy\r', "quote.*line 3"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b'[{"x": 1, "y": 2},\n{"x": 3, "y": 4}]', "JSON"),
        (b"<html><table><tr><td>1</td></tr></table></html>", "HTML"),
        (b"PK\x03\x04 cut short", "workbook cannot be opened"),
        (b"\xd0\xcf\x11\xe0 cut short", "workbook cannot be opened"),
        (b"PAR1\x15\x04\x00\x00 cut short after a few bytes", "Parquet"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, cause):
    with pytest.raises(em.InputError, match=cause):
        em.read_table(content)


@pytest.mark.parametrize(
    "option", [{"separator": "ab"}, {"header": -1}, {"header": 9}, {"encoding": "hex"}, {"decimal": ";"}]
)
def test_an_impossible_correction_is_refused(option):
    with pytest.raises(em.InputError):
        em.read_table(b"x,y\n1,2", **option)


def test_paths_bytes_and_open_files_are_read_alike(tmp_path):
    text = "x,é\n1.5,10\n2.5,20\n"
    (path := tmp_path / "table.TXT").write_bytes(text.encode())
    for source in (path, str(path), text.encode(), io.BytesIO(text.encode()), io.StringIO(text)):
        pd.testing.assert_frame_equal(em.read_table(source), pd.DataFrame({"x": [1.5, 2.5], "é": [10, 20]}))
    with pytest.raises(em.InputError, match="No such file"):
        em.read_table(tmp_path / "absent.csv")


def test_the_table_can_be_edited_in_place():
    table = em.read_table(b"x,y\n1.5,10\n2.5,20\n")
    table.loc[0, ["x", "y"]] = 7
    assert table.iloc[0].tolist() == [7, 7]


def test_a_long_file_keeps_its_rows_in_order_around_ragged_lines():
    numbers = np.arange(300_000)
    lines = [f"{number},{number}.25" if number % 99_999 else f"{number}" for number in numbers + 1]
    values = read("\n".join(["A title", "x,y", *lines, "Source: counting"])).values
    np.testing.assert_array_equal(values["x"], numbers + 1)
    np.testing.assert_array_equal(values["y"], np.where((numbers + 1) % 99_999, numbers + 1.25, np.nan))


STEPS = ["3,a", "1,b", "4,a", "1,b", "5,b", "2,a"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("empty", [",", " , ", '"",""'])
def test_a_row_of_empty_cells_is_a_step_and_a_blank_line_is_not(empty, ending):
    lines = ["x,y", *STEPS[:2], empty, *STEPS[2:4], "", *STEPS[4:], empty]
    assert cells(ending.join(lines)) == {"x": [3, 1, None, 4, 1, 5, 2], "y": ["a", "b", None, "a", "b", "b", "a"]}


@pytest.mark.parametrize("label", ["{}", "c{}", "2024-01-1{}"])
def test_an_empty_row_among_labelled_rows_is_only_space(label):
    lines = ["at,x,y", *(f"{label.format(at)},{step}" for at, step in enumerate(STEPS))]
    assert cells("\n".join([*lines[:3], ",,", *lines[3:]])) == cells("\n".join(lines))


def test_empty_rows_that_set_off_totals_or_a_repeated_header_or_every_row_are_only_space():
    clean = cells("\n".join(["x,y", *STEPS]))
    assert cells("\n".join(["x,y", *STEPS[:3], ",", "x,y", *STEPS[3:], ",", "16,Total"])) == clean
    assert cells("\n,\n".join(["x,y", *STEPS])) == clean
