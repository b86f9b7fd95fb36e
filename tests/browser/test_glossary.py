"""Each link of the Glossary shows its own example, playing and in view, whatever was done on its page before."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.driver import Player, choose, enter, settle
from em_explorer.views.learn.examples import EXAMPLES
from tests.browser.actions import open_tab

# For each page: the entries, the player that must play, what the page must say, and the tab to land on.
SHOWN = {
    "fit": [
        ("parameters log_likelihood", "fit", "Converged after 42 iterations", None),
        ("convergence", "fit", "Converged after 42 iterations", "Stopping rules"),
        ("component", "fit", "Converged", None),
        ("posterior responsibility simple", "fit", "Converged", "Show the work"),
        ("variational", "fit", "keeps 4 of 10 components", None),
        ("collapse", "fit", "collapsed", None),
        ("prior map gaps wrong_model family tails outliers regression labels covariates", "fit", "Converged", None),
    ],
    "why_it_works": [
        ("local_optimum", "why-bound", "climbs the lower peak", None),
        ("bound e_step m_step never_falls", "why-bound", "climbs the higher peak", None),
        ("stationary mle", "why-map", "Contours of L", None),
        ("kl q", "why-own", "Your run on Three clusters", None),
        ("slow", "why-speed", "the slower EM goes", None),
        ("complete_data", None, "Jensen", None),
    ],
    "three_coins": [
        ("latent_variable identifiability", "coins", "The model has 3 parameters, but", None),
        ("likelihood recovering", "coins", "The model has 3 parameters, but", "Show the work"),
    ],
    "starts": [
        ("local", "race", "The start decides the result", None),
        ("start", None, "200 starts", None),
        ("cures", "cures", "reach the best", None),
    ],
    "sequences": [
        ("hidden_markov transitions sequences", "sequences", "1,000 steps", None),
        ("viterbi", "sequences", "Viterbi", "Paths"),
        ("stay long_run", "sequences", "1,000 steps", "States"),
    ],
    "k_means": [("soft", "k-means", "k-means", None)],
    "choose_k": [("bic", None, "272 rows", None)],
    "segments": [("clustering", None, "flipper", None)],
}
DATA = {
    "component": "Two bumps",
    "gaps": "cells",
    "wrong_model": "moons",
    "family": "arthquakes",
    "tails": "utliers",
    "outliers": "utliers",
    "regression": "lines",
    "labels": "blobs",
    "covariates": "by age",
    "viterbi": "casino",
}
NOTE_WHAT_PLAYS = """() => new MutationObserver((changes) => {
  for (const { target: { dataset } } of changes) if (dataset.state === "playing") window.played.add(dataset.player);
}).observe(document.body, { subtree: true, attributeFilter: ["data-state"] })"""


def change_the_example(page, name):
    if name == "three_coins":
        enter(page, "Tosses of the chosen coin", "3")
    elif name == "k_means":
        page.get_by_role("radio", name="Has one fixed variance").click()
    elif name == "why_it_works":
        open_tab(page, "How fast")
    elif name == "sequences":
        choose(page, "Data", "Generated chain")
    else:
        choose(page, "Data", "Galaxies")
    settle(page)


def follow(page, entry):
    if not page.url.endswith("/glossary"):
        page.get_by_test_id("stTopNavSection").click()
        page.get_by_role("menuitem", name="Glossary").click()
        settle(page)
    page.evaluate("window.played = new Set()")
    page.locator(f".st-key-example-{entry} button").click()
    expect(page.locator('[class*="st-key-term"]')).to_have_count(0)
    settle(page)


def test_every_link_is_followed_here():
    followed = {entry: name for name, rows in SHOWN.items() for entries, *_ in rows for entry in entries.split()}
    assert followed == {entry: example.page for entry, example in EXAMPLES.items()}


@pytest.mark.parametrize("name", SHOWN)
def test_a_link_shows_its_own_example(visit, name):
    page = visit("/glossary")
    page.evaluate(NOTE_WHAT_PLAYS)
    main = page.get_by_test_id("stMain")
    follow(page, SHOWN[name][0][0].split()[0])
    chosen = main.locator('[role="radio"][aria-checked="true"]')
    opening = chosen.all_text_contents()
    change_the_example(page, name)
    for entries, player, words, tab in SHOWN[name]:
        for entry in entries.split():
            follow(page, entry)
            expect(main).to_contain_text(words)
            if entry in DATA:
                expect(page.get_by_role("combobox", name="Data").first).to_have_value(re.compile(DATA[entry]))
            if name == "k_means":
                expect(chosen).to_have_text(opening)
            if tab:
                expect(page.get_by_role("tab", name=tab, selected=True)).to_be_in_viewport()
            elif EXAMPLES[entry].lands_on:
                expect(page.locator(f".st-key-{EXAMPLES[entry].lands_on} p").first).to_be_in_viewport()
            else:
                assert main.evaluate("(main) => main.scrollTop") == 0
            if player:
                page.wait_for_function("(player) => window.played.has(player)", arg=player)
                Player(page, player).finish()
