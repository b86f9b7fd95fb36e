"""On a server that has also been given a family from outside, and no other change."""

import re
import runpy
import sys

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

import em_core as em
from benchmarks.driver import Player, choose, enter, serve, settle, upload
from em_core.data import Dataset, preset, sample
from em_core.family_names import FAMILIES
from em_explorer.text import number
from em_explorer.workspace.settings import Settings
from tests.browser.actions import open_tab
from tests.made_up import further_table

WITH_LOG_NORMAL = "import tests.families.log_normal; from em_explorer.server.command import main; main()"


@pytest.fixture(scope="module")
def app_url(tmp_path_factory):
    command = [sys.executable, "-c", WITH_LOG_NORMAL]
    runpy.run_module("tests.families.log_normal")  # here too, where the visitor's workspace is checked
    with serve(tmp_path_factory.mktemp("server") / "log.txt", command) as address:
        yield address
    del FAMILIES["log_normal"]


def ends_at(page, result, key="fit"):
    expect(page.locator(f".st-key-{key}-status")).to_contain_text(f"at L = {number(result.log_likelihood)}")
    settle(page)


def traces(panel):
    return panel.evaluate("(panel) => panel.emPanel.chart.traces")


def model_as(page, title, column=None):
    if column:
        choose(page, "Model the column", column)
        settle(page)
    choose(page, "Family", title)
    settle(page)


def close_menus(page):
    page.get_by_role("button", name="Upload, columns").click()
    expect(page.get_by_text("Model the column")).to_be_hidden()


def test_t_ellipses_hold_where_gaussian_ones_are_dragged_away(visit):
    page, dataset = visit("/glossary", reduced_motion="reduce"), preset("outliers")
    player = Player(page)

    def worst_miss():
        player.finish()
        means = traces(player.panel("scatter"))[-1]
        return np.abs(np.c_[means["x"], means["y"]] - dataset.truth.means[:3]).max()

    page.get_by_role("button", name="Watch t ellipses hold").click()
    expect(page.get_by_text("In force:")).to_contain_text("Student's t")
    assert worst_miss() < 0.3
    expect(page).to_have_url(re.compile("tails=student&v=2$"))

    start = dataset.starts["On the groups"].start | {"degrees_of_freedom": [4] * 3}
    params = em.run(em.Mixture(3, tails="student"), dataset.data, start, fixed=["degrees_of_freedom"]).params
    rings = traces(player.panel("scatter"))[0]
    offsets = np.array([rings["x"], rings["y"]], float).T - params.means[0]
    squared = (offsets @ np.linalg.inv(params.covariances[0]) * offsets).sum(axis=1)
    assert set(stats.f.cdf(squared[~np.isnan(squared)] / 2, 2, 4).round(2)) == {0.39, 0.86, 0.99}
    expect(open_tab(page, "Parameters")).to_contain_text("Degrees of freedom")
    expect(open_tab(page, "Show the work")).to_contain_text("Row weight, u")

    page.get_by_text("More settings").click()
    with player.new_run():
        choose(page, "Tails", "Gaussian")
    assert worst_miss() > 1.5


def test_each_family_of_counts_is_chosen_and_watched_on_fit_and_chosen_on_sequences(visit):
    page, quakes = visit("/?sample=earthquakes&k=2&v=1", reduced_motion="reduce"), sample("earthquakes")
    page.get_by_role("button", name="Upload, columns").click()
    for name in "zero_inflated_poisson", "gamma", "negative_binomial":
        model_as(page, em.family_titles()[name])
        ends_at(page, result := Settings().run(quakes.choose(families={"count": name})))
    close_menus(page)
    Player(page).finish()
    total, params = traces(Player(page).panel("column"))[-1], result.params
    size, rate = 1 / params.dispersions["count"], params.rates["count"]
    expected = stats.nbinom.pmf(np.c_[total["x"]], size, size / (size + rate)) @ params.weights
    np.testing.assert_allclose(total["y"], expected, rtol=1e-6)
    expect(open_tab(page, "Parameters")).to_contain_text("Dispersion of count")

    page.get_by_text("Type a start").click()
    page.get_by_role("textbox", name="Dispersions of count").fill("0.5, 1/4")
    with Player(page).new_run():
        page.get_by_role("button", name="Start from these").click()
    Player(page).rewind()
    expect(page.get_by_role("row", name="Dispersion of count")).to_contain_text("0.25")

    page.get_by_test_id("stTopNavLink").filter(has_text="Sequences").click()
    page.get_by_role("spinbutton", name="States, K").wait_for()
    settle(page)
    page.get_by_role("button", name="Upload, columns").click()
    model_as(page, "Gamma")
    ends_at(page, Settings(3).run(quakes.choose(families={"count": "gamma"}), kind=em.HiddenMarkov), "sequences")
    close_menus(page)
    expect(Player(page, "sequences").panel("column")).to_contain_text("Density")


def test_a_familys_settings_are_asked_for_and_survive_a_reload(visit, tmp_path):
    words, table = ["awful", "poor", "fair", "good", "great"], further_table()[["hour", "stars"]].round(3)
    table["stars"] = [words[stars - 1] for stars in table["stars"]]
    table.to_csv(tmp_path / "visits.csv", index=False)
    page = visit("/", reduced_motion="reduce")
    with Player(page).new_run():
        upload(page, tmp_path / "visits.csv")
    settle(page)
    model_as(page, "von Mises")
    enter(page, "A whole turn", "24")
    settle(page)
    model_as(page, "Ordinal", "stars")
    expect(page.get_by_role("alert")).to_contain_text("The order of column “stars” is not known")
    for word in words:
        choose(page, "The levels of", word)
        settle(page)
    families = {"hour": em.VonMises(24), "stars": em.Ordinal(words)}
    ends_at(page, result := Settings().run(Dataset.from_frame("", table, families=families)))
    page.reload()
    ends_at(page, result)
    expect(Player(page).panel("column")).to_contain_text("hour")
    expect(open_tab(page, "Parameters")).to_contain_text("Baseline (shared) of stars = great")
    expect(open_tab(page, "Show the work")).to_contain_text("r × cos hour")
    expect(page.locator(".katex-error")).to_have_count(0)


def test_a_family_from_outside_is_on_the_menu_and_plays(visit):
    page, velocities = visit("/?sample=galaxies&k=1&v=1", reduced_motion="reduce"), sample("galaxies").data["velocity"]
    page.get_by_role("button", name="Upload, columns").click()
    model_as(page, "Log-normal")
    shape, _, scale = stats.lognorm.fit(velocities, floc=0)
    height = number(stats.lognorm.logpdf(velocities, shape, scale=scale).sum())
    expect(page.locator(".st-key-fit-status")).to_contain_text(f"at L = {height}")
    close_menus(page)
    expect(Player(page).panel("column")).to_contain_text("velocity")
    expect(open_tab(page, "Parameters")).to_contain_text("Log-mean of velocity")
    expect(open_tab(page, "Show the work")).to_contain_text("M-step")
    page.get_by_test_id("stTopNavLink").filter(has_text="Data").click()
    expect(page.locator(".st-key-data-review")).to_contain_text("Log-normal")
