import csv
import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

import em_core as em
from benchmarks.driver import Player, choose, enter, settle, upload
from tests.browser.actions import download, go_to, open_tab

WIDTH, HEIGHT = "![w](/leak.png) **width**", '<img src="/leak.png"> <a href="/leak">height</a>'
HEADER = ["id", WIDTH, HEIGHT, "segment", "remark"]
LINK = "[x](/leak) <b>b</b>"
EMPTY_ROW = 11


@pytest.fixture(scope="module")
def untidy(tmp_path_factory):
    """The file, its rows as written, and their groups."""
    random = np.random.default_rng(5)
    labels = np.arange(240) % 3
    points = random.normal(np.array([[10, 50], [20, 50], [30, 62]])[labels])
    rows = [
        [f"{at:05d}", *(f"{x:.2f}".replace(".", ",") for x in point), f"old {at}", f"=1+{at}" if at % 2 else LINK]
        for at, point in enumerate(points)
    ]
    for row in rows[::9]:
        row[2] = ""
    rows[4][2], rows[EMPTY_ROW][1:3] = "n/a", ["", ""]
    with (path := tmp_path_factory.mktemp("files") / "survey.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=";").writerows([["Survey of 2024"], [], HEADER, *rows])
    return path, rows, labels


def csv_rows(content, separator=";"):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=separator))


def table(page, name):
    return page.locator(f'[data-table="{name}"]')


def headline(page, words):
    expect(page.get_by_role("heading", name=words)).to_be_visible()
    settle(page)


def rename(page, number, name):
    enter(page, f"Name of segment {number}", name)
    settle(page)


def test_an_untidy_file_goes_from_the_data_page_to_an_export_that_keeps_every_row(visit, untidy):
    path, rows, labels = untidy
    page, requested = visit("/data"), []
    page.on("request", lambda request: requested.append(request.url))
    page.get_by_text("Upload", exact=True).click()
    page.locator("input[type=file]").set_input_files(path)
    expect(page.get_by_text("240 rows, 2 of 5 columns")).to_be_visible()
    page.get_by_role("button", name="Find segments").click()
    headline(page, "Three separate groups")
    rename(page, 1, LINK)
    for name in (WIDTH, HEIGHT, LINK):
        expect(table(page, "profiles")).to_contain_text(name)
    expect(page.locator(".g-ytitle")).to_have_text(HEIGHT)

    model = em.load_model(download(page, "Save the model"))
    scores = model.score(em.read_table(path))
    assert len(set(zip(labels, scores.labels, strict=True))) == 3 + 1  # and the empty row
    header, *exported = csv_rows(download(page, "CSV"))
    assert header[:6] == [*HEADER, "segment_2"]
    assert len(exported) == len(rows)
    for at, (row, original) in enumerate(zip(exported, rows, strict=True)):
        assert row[:5] == [*original[:4], f"'{original[4]}" if at % 2 else LINK]
        if at == EMPTY_ROW:
            assert row[5:] == [""] * 6 + ["Not used: no value in any modelled column."]
            continue
        assert row[5] == [LINK, "Segment 2", "Segment 3"][scores.labels[at]]
        expected = [scores.certainties[at], *scores.probabilities[at], scores.log_densities[at]]
        np.testing.assert_allclose([float(cell.replace(",", ".")) for cell in row[6:11]], expected, atol=1e-9)

    page.get_by_text("Fill in 28 gaps").click()
    settle(page)
    sheet = openpyxl.load_workbook(io.BytesIO(download(page, "Excel"))).active
    for at, (cells, original) in enumerate(zip(sheet.iter_rows(min_row=2), rows, strict=True)):
        assert [(cells[j].value, cells[j].data_type) for j in (0, 3, 4)] == [(original[j], "s") for j in (0, 3, 4)]
        was_filled = "," not in original[2] and at != EMPTY_ROW
        assert cells[-2].value == ("yes" if was_filled else "no")
        if was_filled:
            assert (cells[2].value, cells[-1].value) == pytest.approx(([50, 50, 62][labels[at]], 1), abs=0.7)

    for name, shown in (
        ("Columns", "Separates"),
        ("Scatter matrix", "has a gap"),
        ("Rows to check", "closest calls"),
        ("Compare", "Rand"),
    ):
        open_tab(page, name)
        expect(page.get_by_text(shown).first).to_be_visible()
        expect(page.locator('[href*="leak"], [src*="leak"]')).to_have_count(0)
    assert not [address for address in requested if "leak" in address]


def test_a_saved_model_scores_another_visitors_file_and_bad_files_are_explained(visit, tmp_path):
    page = visit("/segments")
    choose(page, "Data", "Old Faithful")
    headline(page, "Two separate groups")
    rename(page, 1, "Long")
    (saved := tmp_path / "model.json").write_bytes(download(page, "Save the model"))
    (damaged := tmp_path / "damaged.json").write_bytes(saved.read_bytes()[:300])
    (new := tmp_path / "new.csv").write_text("Waiting,who,eruptions\n85,a,4.5\n50,b,1.9\n,c,\n")

    page = visit("/segments")
    open_tab(page, "Score another file")
    page.get_by_role("tabpanel").locator("input[type=file]").first.set_input_files(new)
    expect(page.get_by_text("which the model needs")).to_be_visible()
    page.locator(".st-key-score-model-file input").set_input_files(damaged)
    expect(page.get_by_text("The model file is damaged")).to_be_visible()
    page.locator(".st-key-score-model-file input").set_input_files(saved)
    expect(page.get_by_text("2 of 3 rows placed")).to_be_visible()
    settle(page)
    rows = csv_rows(download(page, "CSV", page.locator(".st-key-score-export")), ",")
    assert [row[:4] for row in rows[1:]] == [
        ["85", "a", "4.5", "Long"],
        ["50", "b", "1.9", "Segment 2"],
        ["", "c", "", ""],
    ]


def test_the_next_best_number_is_one_click_and_names_wait_for_the_way_back(visit):
    page = visit("/segments")
    headline(page, "Three")
    rename(page, 1, "Mine")
    rename(page, 2, "mine")
    expect(page.get_by_text("cannot both be called")).to_be_visible()
    page.get_by_role("button", name="Try the next best number").click()
    expect(page.get_by_text("better described by 3 segments")).to_be_visible()
    settle(page)
    choose(page, "Segments, K", "7")
    headline(page, "Seven")
    page.get_by_role("button", name="Back to the best number, 3").click()
    headline(page, "Three")
    expect(table(page, "profiles").locator("thead")).to_have_text("MineSegment 2Segment 3All")
    page.get_by_text("More settings").click()
    page.get_by_text("Set outliers aside as noise").click()
    expect(page.get_by_role("textbox", name="Name of segment 4")).to_have_value("Noise")


def test_columns_can_be_set_aside_or_treated_otherwise_and_fit_plays_the_same_model(visit, tmp_path):
    random, labels = np.random.default_rng(0), np.arange(300) % 3 // 2
    columns = {"pay": random.lognormal(8 + 2 * labels, 0.4), "age": random.normal(40 + 20 * labels, 4)}
    pd.DataFrame({**columns, "plan": np.array(["basic", "gold"])[labels]}).to_csv(
        path := tmp_path / "a.csv", index=False
    )
    page = visit("/segments")
    upload(page, path)
    expect(page.get_by_text("300 rows, 3 columns")).to_be_visible()
    page.keyboard.press("Escape")
    headline(page, "Two separate groups")
    page.get_by_role("button", name="Set “plan” aside").click()
    expect(page.get_by_role("button", name="Undo your change to 1 column")).to_be_visible()
    settle(page)
    expect(table(page, "profiles")).to_contain_text("plan: gold")
    open_tab(page, "Columns")
    expect(table(page, "columns").get_by_role("row", name="plan")).to_contain_text("Describe only")
    expect(table(page, "columns").get_by_role("row", name="pay")).to_contain_text("Skewed")
    choose(page, "Change a column", "age")
    settle(page)
    choose(page, "Treat it as", "Left out")
    expect(table(page, "columns").get_by_role("row", name="age")).to_contain_text("Left out")
    settle(page)
    model = em.load_model(download(page, "Save the model"))

    page.get_by_role("button", name="Watch EM find these").click()
    Player(page).finish()
    expect(page.get_by_text("As Segments models it")).to_be_visible()
    reached = re.search(r"L = −([\d.]+\d)", page.locator(".st-key-fit-status").inner_text())[1]
    assert -float(reached) == pytest.approx(model.log_density(em.read_table(path)).sum(), abs=0.05)
    go_to(page, "Choose K")
    headline(page, "Two separate groups")
    expect(page.get_by_role("combobox", name="Data").first).to_have_value("a.csv")


def test_intervals_the_cross_table_and_the_script_are_a_click_away(visit, tmp_path, monkeypatch):
    page = visit("/segments")
    choose(page, "Data", "Penguins")
    expect(table(page, "profiles")).to_contain_text("body_mass_g")
    settle(page)
    page.get_by_text("95% intervals").click()
    expect(table(page, "profiles")).to_contain_text(re.compile(r"5,0\d\d 4,9\d\d to 5,1\d\d"))
    open_tab(page, "Compare")
    expect(page.get_by_text(re.compile(r"Adjusted Rand index: 0\.9"))).to_be_visible()
    open_tab(page, "Script")
    (tmp_path / "data.csv").write_bytes(download(page, "The data"))
    monkeypatch.chdir(tmp_path)
    exec(download(page, "The script"), {})
    ours, scripts = (
        csv_rows(download(page, "CSV"), ","),
        csv_rows((tmp_path / "Penguins-segments.csv").read_bytes(), ","),
    )
    at = ours[0].index("segment")
    assert [row[at] for row in ours] == [row[at] for row in scripts]


def test_a_large_workbook_is_prepared_first(visit, tmp_path):
    values = np.random.default_rng(0).normal(size=(900, 120))
    names = ["x", *(f"c{j} id" for j in range(119))]
    values[:, 1:] = np.arange(900)[:, None]
    np.savetxt(path := tmp_path / "wide.csv", values, "%g", ",", header=",".join(names), comments="")
    page = visit("/segments")
    upload(page, path)
    headline(page, "No evidence of more than one group")
    page.keyboard.press("Escape")
    assert em.read_table(download(page, "Excel"), sheet="Rows").shape[0] == 900
