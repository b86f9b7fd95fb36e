"""Hard, stochastic and annealed EM, and variational Bayes."""

import re

from playwright.sync_api import expect

import em_core as em
from benchmarks.driver import Player, choose, settle
from em_core.data import from_origin
from em_explorer.text import number
from tests.browser.actions import open_tab
from tests.browser.test_starts import STILL, click_within, ends_at, entry, path_of, status

BLOBS = from_origin({"preset": "four_blobs"}).data


def test_the_cures_have_a_map_each_and_race_from_the_cell_clicked(visit):
    page = visit('/starts?preset=four_blobs&k=4&view=cures&base=["random_points",21]&swept=3&v=1', **STILL)
    cures = Player(page, "cures")
    maps = cures.panel("basins")
    expect(maps).to_contain_text([re.compile(rf"{each.title}\s*\d+% reach the best") for each in em.VARIANTS.values()])
    expect(status(page)).to_contain_text("annealed EM does better")
    expect(cures.panel("curve")).to_contain_text("Stochastic EM does not climb")
    with cures.new_run():
        click_within(maps.nth(2).locator(".em-plot-area"), 0.27, 0.82)
    expect(page).to_have_url(re.compile("small_cell=65"))
    heights = [text.rpartition(" ")[2] for text in cures.panel("curve").locator(".em-key").all_text_contents()]

    with cures.new_run():
        page.get_by_role("button", name="Race from this cell").click()
    expect(page).to_have_url(re.compile("racing=true"))
    again = Player(visit(path_of(page), **STILL), "cures")
    expect(again.panel("lane_scatter")).to_have_count(4)
    expect(again.panel("curve").locator(".em-key")).to_contain_text(heights)


def test_the_race_of_cures_shows_the_runs_of_the_engine(visit):
    page = visit("/starts?preset=four_blobs&k=4&view=cures&racing=true&v=1", **STILL)
    runs = [em.run(em.Mixture(4), BLOBS, variant=variant) for variant in ("plain", "annealed")]
    lanes = Player(page, "cures").panel("lane_scatter")
    expect(lanes).to_contain_text([ends_at(run) for run in runs])
    expect(status(page)).to_contain_text(re.compile("Hard EM ends [.0-9]+ lower.* annealed EM ends [.0-9]+ higher"))


def test_fit_plays_each_kind_of_em_and_says_what_it_climbs(visit):
    page = visit("/?preset=four_blobs&k=10&start=random_points&variational=true&v=2", **STILL)
    fit, outcome = Player(page), page.locator(".st-key-fit-status")
    bound = em.run(em.Mixture(10, prior=em.Variational()), BLOBS, "random_points").trace.objective[-1]
    expect(outcome).to_contain_text(re.compile(f"ELBO = {number(bound)}.* keeps 4 of 10 components"))
    expect(fit.panel("curve")).to_contain_text("Lower bound")
    for tab in "Parameters", "Trace", "Show the work":
        open_tab(page, tab)
    expect(page.get_by_role("button", name="Run plain EM")).to_be_visible()
    page.get_by_role("button", name="Find the best start").click()
    expect(page.get_by_text("This start already reaches")).to_be_visible()

    page.get_by_text("More settings").click()
    for variant, words in {"hard": "classification L", "stochastic": "does not climb", "annealed": "tempered"}.items():
        with fit.new_run():
            choose(page, "Kind of EM", em.VARIANTS[variant].title)
        expect(fit.panel("curve")).to_contain_text(words)
        expect(page).to_have_url(re.compile(f"variant={variant}"))
    assert entry(page, "v") == "2"
    page.get_by_text("Accelerate", exact=True).click()
    settle(page)
    expect(page.get_by_text("Annealed EM cannot be accelerated")).to_be_visible()
