from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import em_core as em
from benchmarks.driver import Player, choose, enter, settle, upload
from tests.browser.actions import download, open_tab


@pytest.fixture
def page(visit):
    return visit("/choose-k")


def verdict(page):
    return page.locator(".st-key-verdict")


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def use_faithful(page):
    choose(page, "Data", "Old Faithful")
    expect(verdict(page)).to_contain_text("Two separate groups")
    expect(page.get_by_text("K = 3, EEE · lowest BIC")).to_be_visible()
    settle(page)


def use_table(page, tmp_path, frame):
    frame.to_csv(tmp_path / "table.csv", index=False)
    upload(page, tmp_path / "table.csv")
    expect(page.get_by_text(f"{len(frame):,} rows, ")).to_be_visible()
    page.keyboard.press("Escape")


def fit_ends_at(page, k, log_likelihood):
    Player(page).finish()
    expect(page.get_by_role("spinbutton", name="Components, K")).to_have_value(str(k))
    expect(page.locator(".st-key-fit-status")).to_contain_text(log_likelihood)


def test_the_page_opens_on_a_verdict_and_pictures_within_the_first_screen(page):
    expect(verdict(page)).to_contain_text("Three")
    expect(page.locator(".st-key-choose-scores")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Open in Fit")).to_have_count(3)


def test_one_click_on_a_picture_the_chart_or_the_table_opens_that_fit(page):
    use_faithful(page)
    press(page, "Open in Fit")
    fit_ends_at(page, 3, "1126.3")

    page.get_by_role("link", name="Choose K").click()
    settle(page)
    page.locator(".st-key-choose-criteria .scatterlayer .trace").last.locator(".point").first.click(force=True)
    fit_ends_at(page, 1, "1289.")

    page.get_by_role("link", name="Choose K").click()
    settle(page)
    page.locator('[data-testid="stDataFrame"]').click(position={"x": 30, "y": 35 + 30 + 15}, delay=50)
    fit_ends_at(page, 4, "1120.8")


def test_one_click_takes_the_verdicts_groups_to_segments(page):
    use_faithful(page)
    press(page, "Describe and export the segments")
    expect(page.locator(".st-key-segments-lines .em-swatch")).to_have_count(2)


def test_a_largest_k_limits_neither_the_segments_nor_another_table(page):
    enter(page, "Try K from 1 up to", "2")
    expect(page.get_by_text("is the largest tried")).to_be_visible()
    expect(verdict(page)).to_contain_text("Three")
    use_faithful(page)
    expect(page.get_by_role("spinbutton", name="Try K from")).to_have_value("9")
    enter(page, "Try K from 1 up to", "2")
    press(page, "Try K up to 20")
    expect(page.get_by_text("K = 3, EEE · lowest BIC")).to_be_visible()


def test_the_test_and_the_resampling_run_on_request(page):
    use_faithful(page)
    open_tab(page, "Checks")
    press(page, "Resample")
    expect(page.get_by_role("row", name="Segment 2")).to_contain_text("stable")
    choose(page, "Segments, K", "1")
    expect(page.get_by_text("Do 2 components fit better than 1")).to_be_visible()
    press(page, "Run the test")
    expect(page.get_by_text("K = 2 fits better than K = 1 by more than chance explains (p = 0.01)")).to_be_visible()


def test_a_cancelled_test_runs_when_it_is_asked_for_again(page):
    open_tab(page, "Checks")
    choose(page, "Segments, K", "8")
    settle(page)
    for _ in range(2):
        press(page, "Run the test")
        expect(page.get_by_text("Cancelled.")).to_have_count(0)
        expect(page.get_by_test_id("stProgress")).to_contain_text("Testing")
        press(page, "Cancel")
        expect(page.get_by_text("Cancelled.")).to_be_visible()


def test_a_long_selection_draws_its_cells_as_they_finish_and_can_be_cancelled(page, tmp_path):
    use_table(page, tmp_path, pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 8)), columns=list("abcdefgh")))
    expect(verdict(page)).to_contain_text("No evidence")
    enter(page, "Try K from 1 up to", "50")
    expect(page.locator('[class*="st-key-choose-growing"] .scatterlayer').first).to_be_attached()
    press(page, "Cancel")
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    expect(page.get_by_role("button", name="Open in Fit")).to_have_count(0)


def test_a_latent_class_analysis_gets_the_figures_that_a_journal_asks_for(page, tmp_path):
    use_table(page, tmp_path, pd.read_csv(Path(__file__).parents[1] / "data" / "carcinoma.csv")[list("ABCDEFG")])
    expect(page.locator(".st-key-choose-leader-0 .js-line")).to_have_count(3)
    open_tab(page, "For a journal")
    enter(page, "Classes, up to", "3")
    expect(page.locator('[data-table="classes"] tbody tr')).to_have_count(3)
    settle(page)
    for k in "12":
        choose(page, "Describe the fit", k)
        settle(page)
    expect(page.locator('[data-table="residuals"]')).to_contain_text("B with E8.87")
    expect(page.locator(".st-key-journal-items .scatterlayer .js-line")).to_have_count(2)
    press(page, "Add the bootstrap tests")
    expect(page.locator('[data-table="classes"] tbody tr').last).to_contain_text("15.31040.01")
    settle(page)
    assert em.read_table(download(page, "The table")).bic.round(1).tolist() == [1082.3, 706.1, 697.1]
    page.get_by_text("Estimates and standard errors").click()
    assert em.read_table(download(page, "The estimates")).standard_error.max() < 0.1


def test_the_moons_show_contours_criteria_to_twenty_and_new_points(page):
    page.get_by_role("tab", name="density model").click()
    expect(page.get_by_text("these are MAP fits")).to_be_visible()
    for picture in "pair", "pieces":
        expect(page.locator(f".st-key-choose-moons-{picture} .contourlevel")).to_have_count(3)
    expect(page.locator(".st-key-choose-density-criteria .scatterlayer .point")).to_have_count(40)
    new = page.locator(".st-key-choose-moons-new .point")
    expect(new).to_have_count(200)
    before = new.first.get_attribute("transform")
    press(page, "Draw again")
    expect(new.first).not_to_have_attribute("transform", before)
