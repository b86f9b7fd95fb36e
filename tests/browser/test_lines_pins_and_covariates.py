"""Lines, known labels and covariates, as a visitor reaches them."""

import pytest
from playwright.sync_api import expect

from benchmarks.driver import Player, choose, settle
from em_core.data import preset
from em_explorer.workspace.links import Link, write_link
from em_explorer.workspace.settings import Settings
from tests.browser.actions import go_to, open_tab

PIXEL_OF = """(panel, [x, y]) => {
  const { chart } = panel.emPanel;
  const { left, top } = chart.area.getBoundingClientRect();
  return [left + chart.pixelX(x), top + chart.pixelY(y)];
}"""


@pytest.fixture
def example(visit):
    def follow(label):
        page = visit("/glossary", reduced_motion="reduce")
        page.get_by_role("button", name=label).click()
        return page, Player(page), page.locator(".st-key-fit-status")

    return follow


def test_dragging_a_line_changes_the_optimum_and_starts_find_both(example):
    page, player, outcome = example("Watch two lines cross")
    expect(outcome).to_contain_text("L = −403.")
    expect(open_tab(page, "Effects")).to_contain_text("from the observed information")
    lines = player.panel("lines")
    with player.new_run():
        lines.get_by_role("button", name="Start of line 1").first.hover()
        page.mouse.down()
        page.mouse.move(*lines.evaluate(PIXEL_OF, [1.5, 9.5]))
        page.mouse.up()
    with player.new_run():
        lines.get_by_role("button", name="Place lines").click()
        for place in (1, 7), (9, 7), (1, 3), (9, 3):
            page.mouse.click(*lines.evaluate(PIXEL_OF, place))
    expect(outcome).to_contain_text("L = −688.")
    go_to(page, "Starts")
    expect(Player(page, "race").panel("lane_lines")).to_have_count(3)
    page.get_by_role("radio", name="Many starts").click()
    expect(page.locator(".st-key-starts-status")).to_contain_text("lower optima")
    page.get_by_role("radio", name="Basin map").click()
    expect(page.get_by_role("alert")).to_contain_text("needs a column that is modelled as Gaussian")


def test_three_pins_rescue_a_start_that_is_stuck_without_them(example):
    page, player, outcome = example("Watch three labels rescue a bad start")
    expect(outcome).to_contain_text("L = −1962.754")
    scatter = player.panel("scatter")
    scatter.get_by_role("button", name="Clear pins").click()
    expect(outcome).to_contain_text("L = −2183.")
    for component, place in (1, (0.5, -0.5)), (2, (1.0, 3.5)), (3, (3.5, 6.0)):
        scatter.get_by_role("combobox", name="pins a point to").select_option(f"Pin to {component}")
        with player.new_run():
            page.mouse.click(*scatter.evaluate(PIXEL_OF, place))
    expect(outcome).to_contain_text("L = −1962.754")
    expect(page.get_by_text("In force: 3 pins")).to_be_visible()


def test_a_link_carries_covariates_and_the_folded_settings_change_them(visit):
    query = write_link(Link(preset("groups_by_age"), Settings(k=3)))
    page = visit(f"/?{query}", reduced_motion="reduce")
    player = Player(page)
    expect(player.panel("shares")).to_contain_text("Weights by age")
    expect(page.get_by_role("tabpanel", name="Effects")).to_contain_text("odds against Component 1")
    page.get_by_text("More settings").click()
    page.get_by_text("Add a noise component").click()
    expect(page.get_by_role("alert")).to_contain_text("leaves no weight for noise")
    page.get_by_text("Add a noise component").click()
    settle(page)
    choose(page, "Fit lines", "y")
    expect(player.panel("lines")).to_be_visible()
    choose(page, "Known labels", "age")
    expect(page.get_by_role("alert")).to_contain_text("over 50 different labels")


def test_on_segments_a_column_of_labels_names_them_and_another_gives_their_odds(visit):
    page = visit("/segments")
    choose(page, "Data", "enguins")
    settle(page)
    page.get_by_text("More settings").click()
    choose(page, "Known labels", "species")
    expect(page.get_by_text("Three segments named by “species”")).to_be_visible()
    expect(page.get_by_text("In 10-fold cross-validation")).to_be_visible()
    expect(open_tab(page, "Covariates")).to_contain_text("odds against Adelie")
    page.get_by_role("button", name="Watch EM find these").click()
    expect(Player(page).panel("scatter")).to_be_visible()
