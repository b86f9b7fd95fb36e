import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.classroom import faults_of
from benchmarks.driver import Player, Visitor, enter, serve, server_at, settle, upload
from benchmarks.measure import groups
from benchmarks.pupils import Uploader
from tests.browser.actions import cut, go_to, reconnect, wait_until
from tests.browser.held_work import HeldWork


@pytest.fixture(scope="module")
def held_server(tmp_path_factory):
    work = HeldWork(tmp_path_factory.mktemp("held"))
    with serve(work.folder / "log.txt", work.command) as address:
        yield work, address


@pytest.fixture
def held(browser, held_server):
    """A visitor on the Glossary, whose next piece of work lasts until it is released."""
    work, address = held_server
    visitor = Visitor(browser, address, reduced_motion="reduce")
    page = visitor.open("/glossary")
    work.hold()
    yield work, page
    work.release()
    assert not visitor.leave()


def cancel(page):
    return page.get_by_role("button", name="Cancel")


@pytest.mark.parametrize("name", ["Fit", "Starts", "Choose K", "Segments", "Sequences"])
def test_long_work_stops_when_it_is_cancelled_and_can_be_started_again(held, name):
    work, page = held
    go_to(page, name)
    cancel(page).click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    wait_until(page, lambda: "stopped" in work.events)
    work.release()
    page.get_by_role("button", name="Start again").first.click()
    expect(page.get_by_text("Cancelled.")).to_have_count(0)


def test_long_work_stops_when_it_is_superseded_and_when_its_tab_is_left(held):
    work, page = held
    go_to(page, "Fit")
    expect(cancel(page)).to_be_visible()
    enter(page, "Components, K", "1")
    wait_until(page, lambda: sorted(work.events) == ["began", "began", "stopped"])
    page.goto("about:blank")
    wait_until(page, lambda: work.events.count("stopped") == 2)


def test_long_work_carries_on_through_a_cut(held):
    work, page = held
    go_to(page, "Fit")
    expect(cancel(page)).to_be_visible()
    cut(page)
    reconnect(page)
    wait_until(page, lambda: "watched" in work.events)
    work.release()
    expect(Player(page).root).to_be_visible()
    assert work.events == ["began", "watched"]


def test_visitors_whose_files_differ_only_in_their_column_names_are_sent_only_their_own(browser, app_url, tmp_path):
    pupils = [Uploader(browser, app_url, number, tmp_path) for number in range(2)]
    for step in (Uploader.act, Uploader.act, Uploader.collect):
        for pupil in pupils:
            step(pupil)
    (tmp_path / "log.txt").touch()
    faults = faults_of(pupils, tmp_path / "log.txt")
    for pupil in pupils:
        pupil.visitor.leave()
    assert not faults


def test_a_visitors_memory_returns_when_they_leave(browser, tmp_path):
    path, large = tmp_path / "small.csv", tmp_path / "large.csv"
    pd.DataFrame(groups(1000, 10, 3, apart=12)).add_prefix("x").to_csv(path, index=False)
    header, rows = path.read_text().split("\n", 1)
    with serve(tmp_path / "log.txt", settings=["--server.disconnectedSessionTTL=8"]) as address:
        visitor, server = Visitor(browser, address, reduced_motion="reduce"), server_at(address)
        page = visitor.open()
        with Player(page).new_run():
            upload(page, path)
        before = server.memory_info().rss
        large.write_text(f"{header}\n{rows * 400}")
        with Player(page).new_run():
            page.locator("input[type=file]").set_input_files(large)
        settle(page)
        taken = server.memory_info().rss - before
        assert taken > large.stat().st_size
        assert not visitor.leave()
        wait_until(browser.new_page(), lambda: server.memory_info().rss - before < taken / 4)
