"""A visitor never loses their work."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import em_core as em
from benchmarks.driver import Player, Visitor, await_workspace, choose, enter, serve, settle, upload
from tests.browser.actions import cut, download, go_to, open_tab, reconnect

DATA = Path(__file__).parents[1] / "data"


def box(page, label):
    boxes = [page.get_by_role(role, name=label) for role in ("combobox", "spinbutton", "textbox")]
    return boxes[0].or_(boxes[1]).or_(boxes[2]).first


def shows(page, values):
    for label, value in values.items():
        expect(box(page, label)).to_have_value(value)


def give(page, path):
    upload(page, path)
    shows(page, {"Data": path.name})
    page.keyboard.press("Escape")
    settle(page)


def do_some_work(page):
    give(page, DATA / "faithful.csv")
    for label, text in {"Components, K": "4", "less than ε₁": "0.003"}.items():
        enter(page, label, text)
        settle(page)
    open_tab(page, "Parameters")
    go_to(page, "Segments")
    enter(page, "Name of segment 2", "Long ones")
    settle(page)


def find_the_work(page):
    shows(page, {"Data": "faithful.csv", "Name of segment 2": "Long ones"})
    go_to(page, "Fit")
    shows(page, {"Components, K": "4", "less than ε₁": "0.003"})
    expect(page.get_by_role("tab", name="Parameters")).to_have_attribute("aria-selected", "true")


def reload(page):
    page.reload()
    await_workspace(page)


def await_new_session(page, old):
    page.wait_for_selector(f'body[data-workspace]:not([data-workspace="{old}"])', state="attached")
    settle(page)


def open_project(page, file):
    page.get_by_role("button", name="Project").click()
    page.locator(".st-key-project-contents input[type=file]").set_input_files(file)


def test_work_outlasts_a_reload_and_no_other_tab_or_visitor_sees_it(visit, page, app_url):
    do_some_work(page)
    reload(page)
    find_the_work(page)
    (next_person := page.context.new_page()).goto(app_url)
    for other in (next_person, visit("/")):
        await_workspace(other)
        shows(other, {"Data": "Three clusters", "Components, K": "3"})
        assert "faithful" not in other.content()
    assert page.evaluate("Object.keys(localStorage).filter((key) => key.startsWith('em-'))") == []


def test_work_outlasts_its_session_on_the_server_and_a_restart(browser, tmp_path):
    with serve(tmp_path / "log.txt", settings=["--server.disconnectedSessionTTL=1"]) as address:
        visitor = Visitor(browser, address, reduced_motion="reduce")
        do_some_work(page := visitor.open())
        session = page.locator("body").get_attribute("data-workspace")
        cut(page)
        expect(page.get_by_role("dialog")).to_contain_text("Connection error")
        reconnect(page)
        await_new_session(page, session)
        find_the_work(page)
        go_to(page, "Segments")
        shows(page, {"Name of segment 2": "Long ones"})
        settle(page)
        session = page.locator("body").get_attribute("data-workspace")
    with serve(tmp_path / "log.txt", port=int(address.rpartition(":")[2])):
        await_new_session(page, session)
        find_the_work(page)
        assert not visitor.leave()


def test_a_link_followed_in_the_same_tab_opens_and_leaves_the_tables(visit, page, app_url):
    choose(lecturer := visit("/"), "Data", "Two bumps")
    lecturer.wait_for_function("location.search.includes('two_bumps')")
    give(page, DATA / "faithful.csv")
    page.goto(lecturer.url)
    shows(page, {"Data": "Two bumps"})
    settle(page)
    choose(page, "Data", "faithful.csv")
    expect(Player(page).root).to_contain_text("eruptions")


def test_a_saved_project_opens_in_a_fresh_browser_beside_the_tables_there(visit, page):
    do_some_work(page)
    page.get_by_role("button", name="Project").click()
    saved = {"name": "a.emproject", "mimeType": "application/zip", "buffer": download(page, "Save the project")}
    give(fresh := visit("/segments"), DATA / "iris.csv")
    open_project(fresh, saved | {"buffer": saved["buffer"][:-40]})
    expect(fresh.get_by_role("alert").filter(has_text="or it is damaged")).to_be_visible()
    shows(fresh, {"Data": "iris.csv"})
    fresh.locator(".st-key-project-contents input[type=file]").set_input_files(saved)
    find_the_work(fresh)
    settle(fresh)
    choose(fresh, "Data", "iris.csv")
    shows(fresh, {"Data": "iris.csv"})


def test_the_first_formats_project_shows_its_names_and_starts(visit):
    open_project(page := visit("/segments"), DATA / "projects" / "version_1.emproject")
    shows(page, {"Data": "shops.csv", "Name of segment 2": "Regulars"})
    go_to(page, "Fit")
    shows(page, {"Components, K": "2", "Start": "Typed or dragged", "less than ε₁": "0.003"})


def test_a_table_too_large_to_keep_is_asked_for_again(page, tmp_path):
    rows = np.random.default_rng(0).normal(size=(220_000, 2))
    np.savetxt(large := tmp_path / "large.csv", rows, delimiter=",", header="a,b", comments="")
    enter(page, "less than ε₁", "1")
    settle(page)
    give(page, large)
    enter(page, "Components, K", "1")
    expect(page.get_by_text("too large to keep in your browser")).to_be_visible()
    settle(page)
    for _ in range(2):
        reload(page)
        expect(page.get_by_role("heading", name="Give “large.csv” again")).to_be_visible()
        expect(Player(page).root).to_have_count(0)
    page.locator("input[type=file]").set_input_files(DATA / "iris.csv")
    expect(page.get_by_role("alert")).to_contain_text("is another file")
    page.locator("input[type=file]").set_input_files(large)
    shows(page, {"Data": "large.csv", "Components, K": "1"})


def test_a_browser_with_no_room_says_so(page):
    page.evaluate("""() => { for (let size = 2 ** 22, n = 0; size > 1000; ) {
      try { sessionStorage.setItem(n++, "x".repeat(size)); } catch { size /= 2; }
    } }""")
    give(page, DATA / "blobs.csv")
    expect(page.get_by_text("too large to keep in your browser")).to_be_visible()
    shows(page, {"Data": "blobs.csv"})


def in_use(page, words):
    expect(page.get_by_text("In use:")).to_contain_text(words)
    settle(page)


def press(page, words):
    page.get_by_text(words, exact=True).first.click()
    settle(page)


def test_uploads_pastes_clicks_and_edited_presets_all_stay_and_can_be_taken_away(visit):
    page, pasted = visit("/data"), "u,v\n1,2\n3,5\n4,4.5"
    enter(page, "Dimensions", "3")
    in_use(page, "Three clusters, edited")
    press(page, "Upload")
    for name in ("faithful.csv", "iris.csv"):
        page.locator("input[type=file]").set_input_files(DATA / name)
        in_use(page, name)
    press(page, "Remove")
    in_use(page, "faithful.csv")
    press(page, "Paste")
    box(page, "Cells from a spreadsheet").fill(pasted)
    press(page, "Use these cells")
    in_use(page, "Pasted table")
    press(page, "Click")
    page.locator(".em-click-area").click()
    in_use(page, "Clicked points · 1 row")
    reload(page)
    expect(page.locator(".em-click-bar")).to_contain_text("1 point")
    press(page, "Clear")
    in_use(page, "Pasted table")
    expect(page.get_by_role("button", name="Fit this data")).to_be_disabled()
    press(page, "Paste")
    shows(page, {"Cells from a spreadsheet": pasted})
    others = ["Use “Three clusters, edited” again", "Use “faithful.csv” again"]
    expect(page.get_by_role("button", name="” again")).to_have_text(others)


@pytest.mark.parametrize("button", ["CSV", "Excel", "Save the model"])
def test_a_name_typed_without_enter_is_in_the_file(visit, button):
    page = visit("/segments")
    for name in ("First try", "Second try", "Third try"):
        box(page, "Name of segment 1").fill(name)
        content = download(page, button)
        assert name in (em.load_model(content).names if "model" in button else set(em.read_table(content)["segment"]))


def test_a_start_changes_no_other_setting_and_a_typed_one_stays_in_the_menu(page):
    choose(page, "Start", "Textbook start")
    settle(page)
    press(page, "Type a start")
    box(page, "Covariances").fill("1, 0.5; 0.5, 1")
    press(page, "Start from these")
    shows(page, {"Start": "Typed or dragged"})
    for start in ("Random points", "Typed or dragged"):
        with Player(page).new_run():
            choose(page, "Start", start)
        settle(page)
        reload(page)
    press(page, "Type a start")
    assert "0.5" in box(page, "Covariances").input_value()
    press(page, "More settings")
    assert "VVV" in page.get_by_role("combobox", name="Covariance").input_value()
    choose(page, "Covariance", "VVI")
    expect(page.get_by_text("The covariances were changed to suit")).to_be_visible()
    press(page, "More settings")
    expect(page.get_by_text("In force:")).to_contain_text("VVI")


def test_k_outlasts_another_seed_and_other_dimensions(page):
    enter(page, "Components, K", "5")
    settle(page)
    for label in ("Seed", "Dimensions"):
        go_to(page, "Data")
        enter(page, label, "4")
        settle(page)
        go_to(page, "Fit")
        shows(page, {"Components, K": "5"})


def test_a_chains_k_and_edits_outlast_its_dimensions_its_sequence_id_and_a_reload(visit, tmp_path):
    page = visit("/sequences", reduced_motion="reduce")
    enter(page, "States, K", "2")
    settle(page)
    press(page, "Edit the generator")
    page.locator(".st-key-sequences-transitions .dvn-scroller").dblclick(position={"x": 150, "y": 45}, delay=50)
    page.locator("#portal input").fill("0.7")
    with Player(page, "sequences").new_run():
        page.keyboard.press("Enter")
    for label in ("Dimensions", "Seed"):
        settle(page)
        with Player(page, "sequences").new_run():
            enter(page, label, "2")
    reload(page)
    press(page, "Edit the generator")
    shows(page, {"States, K": "2", "Dimensions": "2"})
    expect(page.locator(".st-key-sequences-transitions tbody")).to_contain_text("0.7")

    lines = [f"{'ab'[at // 30]},{y:.3f}" for at, y in enumerate(np.random.default_rng(0).normal(size=60))]
    (path := tmp_path / "wards.csv").write_text("\n".join(["ward,y", *lines]))
    give(page, path)
    enter(page, "States, K", "3")
    settle(page)
    choose(page, "Sequence id", "ward")
    expect(page.get_by_text("in 2 sequences")).to_be_visible()
    settle(page)
    reload(page)
    shows(page, {"States, K": "3", "Sequence id": "ward"})


def test_an_examples_settings_stay_with_it_and_the_visitors_own_follow_them(page):
    enter(page, "less than ε₂", "0.005")
    settle(page)
    go_to(page, "Starts")
    press(page, "Ways to fail")
    page.get_by_text("Stopping on a plateau").first.click()
    settle(page)
    page.get_by_role("button", name="in Fit").first.click()
    shows(page, {"less than ε₁": "0.02"})
    settle(page)
    choose(page, "Data", "Two bumps")
    shows(page, {"less than ε₁": "1e-4", "less than ε₂": "0.005"})
