from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import em_core as em
from benchmarks.driver import Player, choose, enter, settle, upload
from benchmarks.measure import groups
from em_core.data.presets import preset
from em_core.data.samples import sample
from em_explorer.workspace.settings import Settings
from tests.browser.actions import open_tab

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture
def page(visit):
    """Without playback, which would only keep the processor busy."""
    return visit("/", reduced_motion="reduce")


def outcome(page):
    return page.locator(".st-key-fit-status")


def use_file(page, path):
    with Player(page).new_run():
        upload(page, path)
    page.keyboard.press("Escape")


def use_table(page, tmp_path, frame):
    frame.to_csv(tmp_path / "table.csv", index=False)
    use_file(page, tmp_path / "table.csv")


def type_start(page, **texts):
    if not page.get_by_role("button", name="Start from these").is_visible():
        page.get_by_text("Type a start").click()
    for label, text in texts.items():
        page.get_by_role("textbox", name=label).fill(text)
    page.get_by_role("button", name="Start from these").click()


def test_old_faithful_uploaded_reaches_the_published_likelihood(visit):
    page = visit("/")
    player = Player(page)
    with player.new_run():
        upload(page, DATA / "faithful.csv")
    columns = page.get_by_test_id("stMultiSelect").filter(has_text="Columns")
    expect(columns).to_contain_text("eruptions")
    with player.new_run():
        columns.get_by_role("combobox").press("Backspace")
    expect(columns).not_to_contain_text("start")
    outcome(page).click()
    enter(page, "Components, K", "2")
    expect(outcome(page)).to_contain_text("at L = −1130.264")
    expect(player.panel("curve")).to_contain_text("L = −1130.264")
    expect(player.panel("scatter")).to_contain_text("waiting")


def test_a_typed_start_is_run_exactly_and_a_bad_one_loses_nothing(page):
    player = Player(page)
    type_start(page, Weights="1/2, 1/3, 1/6", Means="(0, −1), (6, 0), (0, 9)", Covariances="1, 2; 2, 1")
    expect(page.get_by_role("alert")).to_contain_text("component 1 is not positive definite")
    type_start(page, Weights="-1, 1, 1")
    expect(page.get_by_role("alert")).to_contain_text("component 1 has -1")
    expect(page.get_by_role("textbox", name="Means")).to_have_value("(0, −1), (6, 0), (0, 9)")
    with player.new_run():
        type_start(page, Weights="1/2, 1/3, 1/6", Covariances="2, 1/2; 1/2, 1")
    start = {"weights": [1 / 2, 1 / 3, 1 / 6], "means": [[0, -1], [6, 0], [0, 9]], "covariances": [[2, 0.5], [0.5, 1]]}
    expected = em.run(em.Mixture(3), preset().data, start=start)
    player.rewind()
    expect(player.panel("curve")).to_contain_text(f"L = −{-expected.trace.log_likelihood[0]:.3f}")

    page.get_by_role("tab", name="Trace").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the trace").click()
    pd.testing.assert_frame_equal(pd.read_csv(download.value.path()), expected.trace.to_frame())


def test_the_sentence_names_the_rule_and_offers_to_keep_going(page):
    enter(page, "Stop when the parameters", "abc")
    expect(page.get_by_role("alert")).to_contain_text("It stays at 1e-4")
    enter(page, "Stop when the parameters", "0")
    expect(outcome(page)).to_contain_text("Q gained less than ε₂ = 1e-6")
    enter(page, "Stop when the parameters", "0.3")
    expect(outcome(page)).to_contain_text("The parameters moved less than ε₁ = 0.3")
    expect(outcome(page)).to_contain_text("still climbing")
    page.get_by_role("button", name="Keep going").click()
    expect(outcome(page)).to_contain_text("Converged")


def test_identical_starts_and_a_collapse_are_explained_and_map_cures_it(page):
    type_start(page, Means="1 1\n1 1\n5 5")
    expect(outcome(page)).to_contain_text("Components 1 and 2 are identical")
    x, y = preset().data.iloc[0]
    type_start(page, Means=f"{x} {y}\n1 1\n5 5", Covariances="1e-7\n1\n1")
    expect(outcome(page)).to_contain_text("Component 1 collapsed")
    page.get_by_role("button", name="Run it with MAP").click()
    expect(outcome(page)).not_to_contain_text("collapsed")
    expect(Player(page).panel("curve")).to_contain_text("L + log-prior")


def test_folded_settings_reach_the_engine_and_new_data_resets_the_start(page):
    player = Player(page)
    page.get_by_text("More settings").click()
    with player.new_run():
        choose(page, "Covariance", "(EEV)")
    for switch in ("Accelerate", "Add a noise component"):
        with player.new_run():
            page.get_by_text(switch, exact=True).click()
    with player.new_run():
        choose(page, "Hold at their starting values", "Weights")
    settings = Settings(3, "EEV", "A poor start", accelerate=True, noise=True, fixed={"weights": True})
    expect(outcome(page)).to_contain_text(f"L = −{-settings.run(preset()).log_likelihood:.3f}")

    page.keyboard.press("Escape")
    choose(page, "Data", "Iris")
    settings = Settings(3, "full", "kmeans++", accelerate=True, noise=True)
    expect(outcome(page)).to_contain_text(f"L = −{-settings.run(sample('iris')).log_likelihood:.3f}")


def test_too_large_a_k_is_named_and_the_data_stays(page, tmp_path):
    use_table(page, tmp_path, pd.DataFrame({"x": [1.5, 2.25, 3.1, 7.2, 8.9, 9.4]}))
    enter(page, "Components, K", "7")
    expect(page.get_by_role("alert")).to_contain_text("only 6 distinct rows")
    enter(page, "Components, K", "1")
    expect(Player(page).panel("density")).to_contain_text("Kernel density estimate")


def test_more_columns_show_principal_components_or_any_pair(page):
    player = Player(page)
    with player.new_run():
        choose(page, "Data", "Iris")
    scatter = player.panel("scatter")
    expect(scatter).to_contain_text("Principal component 1 (73% of the variance)")
    player.finish()
    scatter.get_by_label("Across").select_option("petal_length")
    scatter.get_by_label("Up").select_option("petal_width")
    expect(scatter.locator(".ytitle")).to_have_text("petal_width")
    player.rests_at(player.last)
    means = scatter.evaluate("(p) => [...p.emPanel.data.means.at(Infinity)]")
    np.testing.assert_allclose(means, Settings(k=3).run(sample("iris")).params.means[:, 2:].ravel())


def test_incomplete_points_move_to_their_expected_place_and_names_stay_text(page, tmp_path):
    names = ["<b>x</b> ![a](http://127.0.0.1:9/a.png)", "$y$ <img src=x>"]
    frame = preset().data.iloc[::10].set_axis(names, axis=1).reset_index(drop=True)
    frame.iloc[::9, 1] = np.nan
    use_table(page, tmp_path, frame)
    player, result = Player(page), em.run(em.Mixture(2), frame)
    scatter = player.panel("scatter")
    expect(scatter).to_contain_text("23 rows with gaps")
    expect(scatter.locator(".xtitle")).to_have_text(names[0])
    expect(scatter.locator(".ytitle")).to_have_text(names[1])
    for iteration in (0, 3):
        player.root.get_by_role("slider").fill(str(iteration))
        player.rests_at(iteration)
        places = scatter.evaluate("(p) => [...p.emPanel.cloud.places]")
        np.testing.assert_allclose(places, result.at(iteration).impute(frame)[0].to_numpy().ravel(), atol=1e-8)


@pytest.mark.parametrize("mixed", [False, True])
def test_categories_are_animated_as_bars(page, tmp_path, mixed):
    frame = pd.read_csv(DATA / "carcinoma.csv").iloc[:, :4].map(lambda rating: f"grade {rating}")
    if mixed:
        frame["size"] = np.random.default_rng(0).normal(size=len(frame))
    use_table(page, tmp_path, frame)
    player, result = Player(page), em.run(em.Mixture(2), frame)
    player.finish()
    expect(player.panel("density")).to_have_count(int(mixed))
    shown = player.panel("bars").evaluate("(p) => [...p.emPanel.exact]")
    expected = [result.params.weights, *(table[:, 1] for table in result.params.probabilities.values())]
    np.testing.assert_allclose(np.sort(np.reshape(shown, (-1, 2))), np.sort(expected), atol=1e-9)


def test_a_long_run_shows_its_start_meanwhile_and_keeps_it_when_cancelled(page, tmp_path):
    pd.DataFrame(groups(100_000, 10, 3, apart=8).round(3)).add_prefix("x").to_csv(tmp_path / "long.csv", index=False)
    player = Player(page)
    with player.new_run():
        upload(page, tmp_path / "long.csv")
    page.keyboard.press("Escape")
    open_tab(page, "Parameters")
    with player.new_run():
        enter(page, "Components, K", "40")
    expect(page.get_by_text("Running EM: iteration")).to_be_visible()
    assert player.last == 0
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    expect(player.panel("scatter")).to_be_visible()

    enter(page, "Stop when the parameters", "0.05")
    expect(page.get_by_text("The parameters moved less than")).to_be_visible()
    expect(player.root).not_to_have_attribute("data-last", "0")
    expect(player.root).to_have_css("filter", "none")


def test_a_run_stopped_early_is_not_said_to_lie_below_its_own_optimum(page):
    expect(page.locator(".st-key-fit-status")).to_contain_text("Converged")
    with Player(page).new_run():
        enter(page, "…or when Q gains less than ε₂", "0.5")
    expect(page.locator(".st-key-fit-status")).to_contain_text("stopped while L was still climbing")
    settle(page)
    expect(page.get_by_text("below a better optimum")).to_have_count(0)


@pytest.mark.parametrize(("query", "column", "threshold"), [("", 1, 1e-4), ("&eps1=0", 2, 1e-6)])
def test_the_trace_opens_on_the_crossing_of_the_threshold(visit, query, column, threshold):
    page = visit(f"/?preset=three_clusters&k=3{query}&v=1")
    table = open_tab(page, "Trace").get_by_test_id("stDataFrame")
    expect(table.locator("th")).to_contain_text(["iteration", "‖Δθ‖", "ΔQ"])
    last, before = (float(table.get_by_test_id(f"glide-cell-{column}-{row}").text_content()) for row in (0, 1))
    assert 0 < last < threshold < before
