"""What a lecturer does in front of a class: one hand on the mouse, the other on the keys, and no scrolling."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.stats import poisson

from benchmarks.driver import Player, choose, settle
from em_core.data.samples import sample
from em_explorer.workspace.settings import Settings
from tests.browser.actions import open_tab

STILL = {"reduced_motion": "reduce"}


def test_after_a_click_the_keys_drive_the_player_and_after_tab_they_work_the_control(visit):
    page = visit("/", **STILL)
    player = Player(page)
    apart = player.root.get_by_role("button", name="E and M apart")
    player.rewind()
    apart.click()
    page.keyboard.press("Space")
    expect(player.root).to_have_attribute("data-state", "playing")
    expect(apart).to_have_attribute("aria-pressed", "true")

    player.root.get_by_label("Speed").click()
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(apart).to_have_attribute("aria-pressed", "false")

    for click in (
        lambda: player.root.get_by_role("button", name="Start of mean 1").click(),
        lambda: open_tab(page, "Parameters"),
        lambda: choose(page, "Start", "Random points"),
    ):
        click()
        settle(page)
        page.keyboard.press("Home")
        player.rests_at(0)
        page.keyboard.press("ArrowRight")
        player.rests_at(1)

    page.get_by_role("textbox", name="Stop when").click()
    for key in ("Home", "2"):
        page.keyboard.press(key)
    expect(page.get_by_role("textbox", name="Stop when")).to_have_value("21e-4")
    player.rests_at(1)


def test_an_opened_tab_and_the_run_from_a_typed_start_come_into_view(visit):
    page = visit("/", **STILL)
    player = Player(page)
    player.finish()
    open_tab(page, "Parameters")
    expect(page.get_by_role("row", name="Mean of y")).to_be_in_viewport()
    expect(player.root.get_by_role("slider")).to_be_in_viewport()

    page.get_by_text("Type a start").click()
    page.get_by_role("textbox", name="Weights").fill("1/2, 1/4, 1/4")
    with player.new_run():
        page.get_by_role("button", name="Start from these").click()
    expect(page.get_by_text("Converged after")).to_be_in_viewport()
    expect(player.root).to_be_in_viewport(ratio=1)


def test_the_class_can_vote_on_the_race_and_then_see_a_poor_optimum_cured_on_fit(visit):
    page = visit("/starts", **STILL)
    question, answer = page.get_by_text("Which start will end highest?"), page.get_by_text("The start decides")
    expect(answer).to_be_visible()
    expect(question).to_be_hidden()
    Player(page, "race").rewind()
    expect(question).to_be_visible()
    expect(answer).to_be_hidden()

    page.get_by_role("radio", name="Many starts").click()
    many = Player(page, "many")
    with many.new_run():
        many.root.locator(".em-card").nth(2).click()
    page.get_by_role("button", name="Open this run in Fit").click()
    expect(page.get_by_text("below a better optimum")).to_be_visible()
    with Player(page).new_run():
        page.get_by_role("button", name="Find the best start").click()
    expect(page.get_by_text(re.compile(r"This start reaches the (best|only)"))).to_be_visible()


def test_a_long_run_gives_its_first_iterations_room_and_a_click_lands_on_them(visit):
    player = Player(visit("/?preset=two_bumps&k=4&eps1=0&eps2=0&v=1", **STILL))
    curve = player.panel("curve")
    expect(player.root).to_contain_text("Iteration 1,000 of 1,000")
    area, tick = curve.locator(".em-plot-area").bounding_box(), curve.get_by_text("10", exact=True).bounding_box()
    across = tick["x"] + tick["width"] / 2 - area["x"]
    assert across > area["width"] / 4
    curve.locator(".em-plot-area").click(position={"x": across, "y": 50})
    player.rests_at(10)
    head = curve.locator(".em-head").bounding_box()
    assert head["x"] + head["width"] / 2 - area["x"] == pytest.approx(across, abs=2)

    player.press("Gap")
    expect(curve).not_to_contain_text("Iteration, on a log scale")


def test_a_column_of_counts_is_drawn_beneath_its_poisson_components(visit):
    player = Player(visit("/?sample=earthquakes&k=2&v=1", **STILL))
    player.finish()
    params = Settings(k=2).run(sample("earthquakes")).params
    counts, total = player.panel("column").evaluate("(p) => (({ x, y }) => [x, y])(p.emPanel.chart.traces.at(-1))")
    np.testing.assert_allclose(total, poisson.pmf(np.c_[counts], params.rates["count"]) @ params.weights)
    expect(player.panel("bars").last).to_contain_text(f"{params.rates['count'].max():.3f}")


def test_the_lanes_of_a_race_in_one_dimension_share_both_axes(visit):
    lanes = Player(visit("/starts?view=fail&failure=collapse&v=1", **STILL), "failure").panel("lane_density")
    expect(lanes.locator(".js-plotly-plot")).to_have_count(2)
    first, second = lanes.evaluate_all("(panels) => panels.map((p) => p.emPanel.chart.ranges)")
    assert first == second


def test_the_player_says_that_it_is_loading_until_its_library_arrives(visit):
    page = visit("/glossary")
    held = []
    page.route("**/plotly.min.js", lambda route: held.append(route))
    with page.expect_request("**/plotly.min.js"):
        page.get_by_role("link", name="Fit", exact=True).click()
    words = page.locator(".em-loading").first.evaluate("(root) => getComputedStyle(root, '::before').content")
    assert "Loading the chart" in words
    held[0].continue_()
    expect(Player(page).root).to_be_visible()
