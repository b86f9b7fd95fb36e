import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.spatial.distance import mahalanobis

from benchmarks.driver import LAPTOP, Player, choose, enter
from em_core.data.presets import preset
from em_explorer.workspace.settings import Settings

DRAWN_ELLIPSE = """(panel, index) => {
  const { chart } = panel.emPanel;
  const path = chart.plot.querySelectorAll(".scatterlayer > .trace")[index].querySelector(".js-line");
  const { x, y } = path.getPointAtLength(0);
  return chart.valueAt([x, y]);
}"""


@pytest.fixture(scope="module")
def opening_run():
    return Settings(k=3, start="A poor start").run(preset())


@pytest.fixture
def page(visit):
    """Without playback, which would only keep the processor busy."""
    return visit("/", reduced_motion="reduce")


def pixel_of(panel, x, y):
    place = [float(x), float(y)]
    box = panel.locator(".em-plot-area").bounding_box()
    left, top = panel.evaluate("(p, [x, y]) => [p.emPanel.chart.pixelX(x), p.emPanel.chart.pixelY(y)]", place)
    return box["x"] + left, box["y"] + top


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def starting_means(panel):
    return np.reshape(panel.evaluate("(p) => [...p.emPanel.data.means.at(0)]"), (-1, 2))


def test_the_page_opens_playing_on_one_screen_and_plays_without_the_server(visit, opening_run):
    page = visit("/")
    player = Player(page)
    expect(player.root).not_to_have_attribute("data-iteration", "0")
    assert player.last == opening_run.n_iter
    for part in (player.root, page.get_by_text("More settings")):
        box = part.bounding_box()
        assert box["y"] + box["height"] <= LAPTOP["height"]

    player.rewind()
    page.evaluate("() => { window.sent = 0; WebSocket.prototype.send = window.fetch = () => window.sent++; }")
    player.root.get_by_label("Speed").select_option("4×")
    player.press("Play")
    player.rests_at(player.last)
    assert page.evaluate("window.sent") == 0


def test_keys_step_and_every_panel_follows(visit, opening_run):
    page = visit("/")
    player = Player(page)
    player.rewind()
    for key, iteration in [("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1), ("End", player.last), ("Home", 0)]:
        page.keyboard.press(key)
        player.rests_at(iteration)
        expect(player.panel("curve")).to_contain_text(f"L = −{-opening_run.trace.log_likelihood[iteration]:.3f}")

    player.root.get_by_role("slider").fill("5")
    player.rests_at(5)
    stopping = page.locator('[data-player="fit-stopping"]')
    stopping.scroll_into_view_if_needed()
    expect(stopping).to_contain_text(f"‖Δθ‖ = {opening_run.trace.step_norm[5]:.4f}")
    page.get_by_role("tab", name="Parameters").click()
    weights = page.get_by_role("row", name="Weight").get_by_role("cell")
    expect(weights).to_have_text([f"{weight:.4f}" for weight in opening_run.trace.params.weights[5]])
    player.rests_at(5)


@pytest.mark.parametrize(
    ("key", "name", "kind"), [("three_clusters", None, "scatter"), ("two_bumps", "Two bumps", "density")]
)
def test_the_browser_colours_points_as_the_engine_does(page, opening_run, key, name, kind):
    player, dataset = Player(page), preset(key)
    result = opening_run
    if name:
        with player.new_run():
            choose(page, "Data", name)
        result = Settings(k=2).run(dataset)
    for iteration in (0, 2, player.last):
        player.root.get_by_role("slider").fill(str(iteration))
        player.rests_at(iteration)
        shares = player.panel(kind).evaluate("(p) => [...p.emPanel.cloud.shares]")
        np.testing.assert_allclose(shares, result.at(iteration).predict_proba(dataset.data).ravel(), atol=1e-9)


def test_apart_the_points_recolour_and_then_the_ellipses_move(page, opening_run):
    player = Player(page)
    scatter, params = player.panel("scatter"), opening_run.trace.params
    player.press("E and M apart")
    scatter.get_by_label("Ellipses").select_option("95%")
    player.rewind()
    assert len(set(scatter.evaluate("(p) => [...p.emPanel.cloud.look.colours]"))) == 3  # one grey

    for phase, colours_from, ellipses_from in [("E-step", 0, 0), ("M-step", 0, 1), ("E-step", 1, 1)]:
        player.press("Step forward")
        expect(player.root).to_contain_text(phase)
        player.rests_at(ellipses_from)
        shares = scatter.evaluate("(p) => [...p.emPanel.cloud.shares]")
        np.testing.assert_allclose(shares, opening_run.at(colours_from).predict_proba(preset().data).ravel(), atol=1e-9)
        mean, covariance = params.means[ellipses_from, 0], params.covariances[ellipses_from, 0]
        distance = mahalanobis(scatter.evaluate(DRAWN_ELLIPSE, 0), mean, np.linalg.inv(covariance))
        assert distance == pytest.approx(2.4477, abs=0.01)


def test_an_ellipse_moved_during_playback_lies_where_plotly_would_draw_it(page):
    player = Player(page)
    scatter = player.panel("scatter")
    player.finish()
    scatter.get_by_label("Ellipses").select_option("95%")
    drawn = scatter.evaluate(DRAWN_ELLIPSE, 1)
    player.rewind()
    moved = scatter.evaluate(
        """async (panel, last) => {
          const source = [...document.querySelectorAll("link")].find((link) => link.href.endsWith("player.css")).href;
          const { glide } = await import(new URL("glide.js", source));
          return glide(panel.emPanel.chart, panel.emPanel.traces({ parameters: last }));
        }""",
        player.last,
    )
    assert moved
    np.testing.assert_allclose(scatter.evaluate(DRAWN_ELLIPSE, 1), drawn, atol=0.01)


def test_hovering_gives_a_rows_responsibilities(page, opening_run):
    player, data = Player(page), preset().data
    player.finish()
    row = int(data["x"].argmin())
    page.mouse.move(*pixel_of(player.panel("scatter"), *data.iloc[row]))
    shares = opening_run.predict_proba(data)[row]
    tip = player.panel("scatter").locator(".em-tip")
    expect(tip).to_contain_text(f"Row {row + 1}")
    expect(tip).to_contain_text("".join(f"Component {j + 1}{share:.3f}" for j, share in enumerate(shares)))


def test_means_can_be_dragged_nudged_and_clicked_into_place(page):
    player = Player(page)
    scatter = player.panel("scatter")
    player.finish()
    before = starting_means(scatter)
    with player.new_run():
        drag(page, pixel_of(scatter, *before[1]), pixel_of(scatter, 6, 2))
    np.testing.assert_allclose(starting_means(scatter), [before[0], (6, 2), before[2]], atol=0.1)

    with player.new_run():
        scatter.get_by_role("button", name="Start of mean 2").press("ArrowUp")
    assert starting_means(scatter)[1, 1] > 2.15

    places = [(1, 7), (0, 0), (5, 3)]
    with player.new_run():
        player.press("Place means")
        for place in places:
            page.mouse.click(*pixel_of(scatter, *place))
    np.testing.assert_allclose(starting_means(scatter), places, atol=0.1)


def test_escape_takes_back_the_means_being_placed_or_dragged(page):
    player = Player(page)
    scatter = player.panel("scatter")
    player.rewind()
    before, handle = starting_means(scatter), scatter.get_by_role("button", name="Start of mean 1")
    home = handle.bounding_box()
    player.press("Place means")
    page.mouse.click(*pixel_of(scatter, 1, 7))
    expect(scatter).to_contain_text("Click where mean 2")
    page.keyboard.press("Escape")
    expect(scatter.locator(".em-prompt")).to_be_hidden()
    assert handle.bounding_box() == home

    handle.hover()
    page.mouse.down()
    page.mouse.move(*pixel_of(scatter, 6, 8), steps=3)
    assert handle.bounding_box() != home
    page.keyboard.press("Escape")
    page.mouse.up()
    assert handle.bounding_box() == home

    with player.new_run():
        scatter.get_by_role("button", name="Start of mean 2").press("ArrowUp")
    np.testing.assert_allclose(starting_means(scatter)[[0, 2]], before[[0, 2]])


def test_zoom_survives_playback_and_a_new_run(page):
    player = Player(page)
    scatter = player.panel("scatter")
    player.rewind()

    def shown():
        return scatter.evaluate("(p) => p.querySelector('.js-plotly-plot').layout.xaxis.range")

    whole = shown()
    drag(page, pixel_of(scatter, 2, 6), pixel_of(scatter, 8, 0))
    zoomed = shown()
    assert np.ptp(zoomed) < np.ptp(whole) / 2
    with player.new_run():
        enter(page, "Components, K", "4")
    player.finish()
    assert shown() == zoomed
    player.press("Reset zoom")
    assert np.ptp(shown()) > 2 * np.ptp(zoomed)


def test_the_png_has_the_points_in_it(page):
    player = Player(page)
    player.finish()
    player.panel("scatter").get_by_label("Ellipses").select_option("No ellipses")
    player.press("Trails")
    download = player.save("Picture")
    assert re.fullmatch(r"em-iteration-\d+\.png", download.suggested_filename)
    pixels = np.asarray(Image.open(download.path()).convert("RGB"), int)
    assert (np.ptp(pixels, axis=2) > 80).sum() > 20_000


def test_with_reduced_motion_it_opens_still_on_the_result(page):
    player = Player(page)
    assert player.root.get_attribute("data-state") == "resting"
    assert player.root.get_attribute("data-iteration") == str(player.last)


def test_playback_holds_still_for_an_answer_and_every_panel_gets_the_new_run(visit):
    page = visit("/")
    player = Player(page)
    player.rewind()
    moved = player.root.evaluate(
        """async ({ emStage: { clock } }) => {
          const frame = () => new Promise(requestAnimationFrame);
          const { now } = performance;
          clock.seek(1);
          clock.play();
          performance.now = () => 0; // so that the answer is never overdue
          const enter = new KeyboardEvent("keydown", { key: "Enter" });
          document.querySelector(".st-key-fit-k input").dispatchEvent(enter);
          for (let count = 0; count < 5; count++) await frame();
          performance.now = now;
          return clock.position - 1;
        }"""
    )
    assert moved == 0
    expect(player.root).not_to_have_attribute("data-iteration", "1")

    with player.new_run():
        enter(page, "Components, K", "2")
    player.finish()
    assert player.panel("curve").evaluate("(p) => p.emPanel.data.lines[0].values.length") == player.last + 1
