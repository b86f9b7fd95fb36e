import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.driver import Player, choose, enter, settle, upload


@pytest.fixture
def page(visit):
    return visit("/choose-k")


def verdict(page):
    return page.locator(".st-key-choose-verdict")


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def use_faithful(page):
    choose(page, "Data", "Old Faithful")
    expect(verdict(page)).to_contain_text("Components 2 and 3 count as one group")
    settle(page)


def use_table(page, tmp_path, frame):
    frame.to_csv(tmp_path / "table.csv", index=False)
    upload(page, tmp_path / "table.csv")
    expect(page.get_by_text(f"{len(frame):,} rows, by")).to_be_visible()
    page.keyboard.press("Escape")


def fit_ends_at(page, k, log_likelihood):
    Player(page).finish()
    expect(page.get_by_role("spinbutton", name="Components, K")).to_have_value(str(k))
    expect(page.locator(".st-key-fit-status")).to_contain_text(log_likelihood)


def test_the_page_opens_on_a_verdict_and_pictures_within_the_first_screen(page):
    expect(verdict(page)).to_contain_text("Three groups.")
    expect(page.get_by_role("button", name="Open in Fit")).to_have_count(3)
    expect(page.get_by_role("button", name="Open in Fit").last).to_be_in_viewport()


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


def test_a_skewed_column_is_named_as_text_and_one_click_takes_its_logarithm(page, tmp_path):
    name = "**spend** <b>$x$</b>"
    use_table(page, tmp_path, pd.DataFrame({name: np.random.default_rng(0).lognormal(3, 0.8, 600)}))
    expect(verdict(page)).to_contain_text("No evidence of more than one group.")
    expect(verdict(page)).to_contain_text(f"Column “{name}” is skewed")
    press(page, "Use the logarithm of")
    expect(verdict(page)).to_contain_text("The best fit has 1 component.")
    press(page, "Undo the logarithm")
    expect(verdict(page)).to_contain_text("is skewed")


def test_a_best_k_at_the_edge_is_admitted_and_one_click_tries_more(page):
    choose(page, "Data", "Galaxies")
    expect(page.get_by_text("82 rows, by")).to_be_visible()
    settle(page)
    enter(page, "Try K from 1 up to", "2")
    expect(verdict(page)).to_contain_text("is the largest tried")
    press(page, "Try K up to 20")
    expect(page.get_by_role("spinbutton", name="Try K from")).to_have_value("20")
    expect(verdict(page)).to_contain_text("The best fit has 3 components")


def test_the_test_and_the_resampling_run_on_request(page):
    use_faithful(page)
    choose(page, "Test", "K = 1 against K = 2")
    settle(page)
    press(page, "Run the test")
    expect(page.get_by_text("K = 2 fits better than K = 1 by more than chance explains (p = 0.01)")).to_be_visible()
    press(page, "Resample")
    expect(page.get_by_role("row", name=re.compile(r"2 \+ 3"))).to_contain_text("stable")


def test_a_cancelled_test_runs_when_it_is_asked_for_again(page, tmp_path):
    enter(page, "Try K from 1 up to", "2")
    use_table(page, tmp_path, pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 12))).add_prefix("x"))
    settle(page)
    for _ in range(2):
        press(page, "Run the test")
        expect(page.get_by_text("Cancelled.")).to_have_count(0)
        expect(page.get_by_test_id("stProgress")).to_contain_text("Testing")
        press(page, "Cancel")
        expect(page.get_by_text("Cancelled.")).to_be_visible()


def test_a_long_selection_draws_its_cells_as_they_finish_and_can_be_cancelled(page, tmp_path):
    enter(page, "Try K from 1 up to", "50")
    use_table(page, tmp_path, pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 8)), columns=list("abcdefgh")))
    expect(page.locator('[class*="st-key-choose-growing"] .scatterlayer').first).to_be_attached()
    press(page, "Cancel")
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    expect(verdict(page)).to_have_count(0)


def test_answers_with_no_gaussian_column_get_a_verdict_and_profiles(page, tmp_path):
    random = np.random.default_rng(0)
    answers = random.random((300, 5)) < np.tile([[0.9], [0.1]], (150, 1))
    use_table(page, tmp_path, pd.DataFrame(np.where(answers, "yes", "no"), columns=list("abcde")))
    expect(verdict(page)).to_contain_text("Two groups.")
    expect(page.locator(".st-key-choose-leader-0 .js-line")).to_have_count(2)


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
