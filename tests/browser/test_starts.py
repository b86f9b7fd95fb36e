import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import em_core as em
from benchmarks.driver import Player, choose, enter, settle, upload
from em_core.data.samples import sample
from em_explorer.text import number
from em_explorer.views.starts.failures import FAILURES
from tests.made_up import groups

GALAXIES = sample("galaxies").data
STILL = {"reduced_motion": "reduce"}  # players open at their ends


def status(page):
    return page.locator(".st-key-starts-status")


def entry(page, name):
    return parse_qs(urlsplit(page.url).query)[name][0]


def path_of(page):
    return "/" + page.url.split("/", 3)[3]


def ends_at(result):
    return f"L = {number(result.log_likelihood, 2)}"


def click_within(locator, across, down):
    box = locator.bounding_box()
    locator.click(position={"x": across * box["width"], "y": down * box["height"]})


def test_the_page_opens_on_a_race_that_the_start_decides_and_leaves_fit_its_own_example(visit):
    page = visit("/starts", **STILL)
    race = Player(page, "race")
    expect(status(page)).to_contain_text("The start decides the result")
    lanes = race.panel("lane_scatter")
    expect(lanes.filter(has_text="Highest")).to_have_count(1)
    expect(lanes.filter(has_text="Stuck")).to_have_count(2)
    expect(race.panel("curve").locator(".em-key")).to_have_count(3)
    transport = race.root.locator(".em-transport").bounding_box()
    assert transport["y"] + transport["height"] <= 768
    race.rewind()
    expect(lanes.locator(".em-verdict:visible")).to_have_count(0)

    page.get_by_role("link", name="Data", exact=True).click()
    expect(page).to_have_url(re.compile("/data$"))
    page.get_by_role("link", name="Fit", exact=True).click()
    expect(page).to_have_url(re.compile("preset=three_clusters"))


def test_any_lane_may_win_a_race_whose_rivals_the_page_picked(visit):
    page, winners = visit("/starts?sample=galaxies&k=3&v=1", **STILL), set()
    race = Player(page, "race")
    for k in range(4, 13):
        winners |= set(re.findall(r"([ABC]) reaches", status(page).text_content()))
        if len(winners) > 1:
            break
        with race.new_run():
            enter(page, "Components, K", str(k))
    assert len(winners) > 1


def test_with_map_the_gaps_of_a_race_are_those_between_the_figures_shown(visit):
    page = visit("/starts?preset=four_blobs&k=4&prior=true&v=1", **STILL)
    lanes = Player(page, "race").panel("lane_scatter")
    expect(lanes.locator(".em-readout")).to_contain_text(["L + log-prior = −"] * 3)
    heights = [-float(text.rpartition("−")[2]) for text in lanes.locator(".em-readout").all_text_contents()]
    stuck = [re.match(r"Stuck ([\d.]+)", text) for text in lanes.locator(".em-verdict").all_text_contents()]
    assert any(stuck)
    assert [float(gap[1]) if gap else 0 for gap in stuck] == pytest.approx(max(heights) - np.array(heights), abs=0.06)


@pytest.mark.parametrize(("path", "mark"), [("/", "."), ("/starts", ")"), ("/", "),")])
def test_a_link_opens_with_the_punctuation_that_followed_it(visit, path, mark):
    page = visit(f"{path}?sample=galaxies&k=5&v=1{mark}")
    expect(page.get_by_role("spinbutton", name="Components, K")).to_have_value("5")
    expect(page.get_by_text("cannot be opened")).to_have_count(0)


def test_a_race_takes_drawn_typed_and_dragged_starts_and_its_link_reopens_it_cold(visit):
    page = visit('/starts?sample=galaxies&k=3&lanes=[["kmeans",0],["random_points",1]]&v=1', **STILL)
    race = Player(page, "race")
    lanes = race.panel("lane_density")
    with race.new_run():
        enter(page, "Seed B", "4")
    expect(lanes.nth(1)).to_contain_text(ends_at(em.run(em.Mixture(3), GALAXIES, "random_points", seed=4)))

    with race.new_run():
        page.get_by_role("button", name="Add a start").click()
    page.get_by_role("button", name="Edit C").click()
    for label, text in {"Weights": "1/3, 1/3, 1/3", "Means": "18, 21, 24", "Variances": "4"}.items():
        page.get_by_role("textbox", name=label).fill(text)
    with race.new_run():
        page.get_by_role("button", name="Start from these").click()
    typed = em.run(em.Mixture(3), GALAXIES, {"means": [18, 21, 24], "covariances": 4})
    expect(lanes.nth(2)).to_contain_text(ends_at(typed))
    status(page).click()

    with race.new_run():
        lanes.first.get_by_role("button", name="Start of mean 1").drag_to(lanes.first.locator(".em-plot-area"))
    expect(lanes.first).to_contain_text("A · Typed or dragged")
    expect(page).to_have_url(re.compile("means.*random_points.*means"))

    again = Player(visit(path_of(page), **STILL), "race")
    expect(again.root.locator(".em-header")).to_have_text(race.root.locator(".em-header").all_text_contents())
    assert again.last == race.last


def test_a_click_in_the_gallery_or_the_fan_plays_that_very_run_and_fit_knows_of_the_better_one(visit):
    page = visit("/starts?sample=galaxies&k=3&view=many&count=100&v=1", **STILL)
    many = Player(page, "many")
    expect(status(page)).to_contain_text("of 100 starts reach the best optimum, L = −203.179")
    expect(page.locator(".em-method")).to_have_count(4)

    def played():
        chosen = int(entry(page, "chosen"))
        method = ["kmeans", "kmeans++", "random_points", "random_responsibilities"][chosen % 4]
        result = em.run(em.Mixture(3), GALAXIES, method, seed=chosen // 4)
        expect(many.panel("lane_density")).to_contain_text(ends_at(result))
        assert many.last == result.n_iter
        return result

    expect(page).to_have_url(re.compile("chosen="))
    before = page.url
    with many.new_run():
        click_within(many.panel("fan").locator(".em-plot-area"), 0.2, 0.06)
    expect(page).not_to_have_url(before)
    played()

    before, card = page.url, many.root.locator(".em-card").filter(has_text="−212.08")
    with many.new_run():
        card.click()
    expect(card).to_have_attribute("aria-pressed", "true")
    expect(card).to_contain_text("8.90 below")
    expect(page).not_to_have_url(before)
    assert ends_at(played()) == "L = −212.08"

    assert many.save("Picture").path().read_bytes().startswith(b"\x89PNG")

    page.get_by_role("button", name="Open this run in Fit").click()
    expect(page.locator(".st-key-better-optimum")).to_contain_text("ended 8.90 below a better optimum")
    page.get_by_role("button", name="Show that run").click()
    expect(page.locator(".st-key-fit-status")).to_contain_text("L = −203.179")
    expect(page.locator(".st-key-better-optimum")).to_have_count(0)


@pytest.mark.parametrize(("name", "lane"), [("galaxies", "lane_density"), ("faithful", "lane_scatter")])
def test_a_click_on_the_map_plays_the_start_of_that_cell(visit, name, lane):
    page = visit(f'/starts?sample={name}&k=3&view=map&base=["random_points",1]&swept=0&v=1', **STILL)
    basins = Player(page, "map")
    expect(status(page)).to_contain_text("1,600 starts")
    area = basins.panel("basins").locator(".em-plot-area")
    with basins.new_run():
        click_within(area, 10.5 / 40, 1 - 30.5 / 40)
    expect(page).to_have_url(re.compile("cell=1210&"))
    tip = basins.panel("basins").locator(".em-tip")
    box = area.bounding_box()
    page.mouse.move(box["x"] + 10.4 / 40 * box["width"], box["y"] + 9.5 / 40 * box["height"])
    expect(tip).to_contain_text(f"{basins.last} iterations")
    expect(tip).to_contain_text(basins.panel(lane).locator(".em-title").text_content())
    expect(tip).to_contain_text(basins.panel(lane).locator(".em-readout").text_content())

    page.get_by_role("button", name="Colour by iterations").click()
    expect(basins.root.locator(".em-ramp")).to_be_visible()
    with basins.new_run():
        page.get_by_role("button", name="The start played").press("ArrowUp")
    expect(page).to_have_url(re.compile("cell=1250&"))
    with basins.new_run():
        choose(page, "Sweep", "Means 3" if name == "galaxies" else "Mean 3")
    expect(page).to_have_url(re.compile("swept=2&"))
    if name == "faithful":
        with basins.new_run():
            basins.panel("basins").get_by_role("button", name="Start of mean 1").drag_to(area)
        expect(page).to_have_url(re.compile("base=.*means.*swept=2&"))


def test_each_way_to_fail_is_one_click(visit):
    page = visit("/starts?view=fail&v=1", **STILL)
    verdicts = ["Stuck", "never separated", "Collapsed", "At the top after 5", "Stopped", "Stuck"]
    for failure, verdict in zip(FAILURES.values(), verdicts, strict=True):
        page.get_by_test_id("stRadio").get_by_text(failure.title).click()
        expect(status(page)).to_contain_text(failure.title)
        expect(Player(page, "failure").root.locator(".em-verdict")).to_contain_text([verdict, "At the top"])


def test_a_fit_link_opens_cold_and_the_best_start_is_found_and_shared(visit):
    page = visit("/?sample=galaxies&k=3&start=%7B%22means%22:%5B19,21,23%5D,%22covariances%22:20%7D&v=1", **STILL)
    stuck = em.run(em.Mixture(3), GALAXIES, {"means": [19, 21, 23], "covariances": 20}).log_likelihood
    assert stuck < -205
    outcome = page.locator(".st-key-fit-status")
    expect(outcome).to_contain_text(f"L = {number(stuck)}")
    page.get_by_role("button", name="Find the best start").click()
    expect(outcome).to_contain_text("L = −203.179")
    expect(page.locator(".st-key-fit-best")).to_contain_text("This start reaches the best of")
    page.get_by_role("button", name="Find the best start").click()
    expect(page.locator(".st-key-fit-best")).to_contain_text("already reaches")

    page.get_by_role("button", name="Share").click()
    expect(page).to_have_url(re.compile("weights"))
    expect(page.get_by_test_id("stCode")).to_have_text(page.url)
    expect(visit(path_of(page), **STILL).locator(".st-key-fit-status")).to_have_text(outcome.text_content())


@pytest.mark.parametrize(
    ("path", "cause", "default"),
    [
        ("/?sample=iris&k=999&v=1", "K must be a whole number", "preset=three_clusters"),
        ("/starts?sample=iris&k=3&view=many&count=5", "cut short", "preset=four_blobs.*view=race"),
    ],
)
def test_a_damaged_link_gets_a_message_and_the_defaults(visit, path, cause, default):
    page = visit(path, **STILL)
    expect(page.get_by_role("alert")).to_contain_text(cause)
    expect(page).to_have_url(re.compile(default))
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_large_uploaded_data_is_sampled_and_stays_out_of_the_address(visit, tmp_path):
    rows = groups(12_000, 2, 2, apart=6)[0]
    pd.DataFrame(np.round(rows, 5), columns=["salary", "bonus"]).to_csv(tmp_path / "pay.csv", index=False)
    page = visit("/starts?sample=faithful&view=many&count=20&v=1", **STILL)
    with Player(page, "many").new_run():
        upload(page, tmp_path / "pay.csv")
    expect(page.get_by_text("These runs use a random 5,000 rows")).to_be_visible()
    expect(page).to_have_url(re.compile("/starts$"))
    status(page).click()
    settle(page)
    page.get_by_text("Use all 12,000 rows").click()
    expect(status(page)).to_contain_text(number(em.fit(em.Mixture(2), np.round(rows, 5)).log_likelihood))
    page.get_by_role("button", name="Share").click()
    expect(page.get_by_text("A link never holds uploaded")).to_be_visible()


def test_a_long_map_shows_progress_and_can_be_cancelled(visit):
    page = visit("/starts?view=fail&v=1", **STILL)
    endless = 'preset=four_blobs&eps1=0&eps2=0&max_iter=100000&view=map&base=["random_points",1]&size=80&v=1'
    page.goto(page.url.split("?")[0] + "?" + endless)
    expect(status(page)).to_contain_text("Mapping: climbing from 6,400 starts")
    page.get_by_role("button", name="Cancel").click()
    expect(status(page)).to_contain_text("Cancelled")
    expect(page.get_by_role("combobox", name="Grid")).to_be_visible()
