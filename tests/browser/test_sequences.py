import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import em_core as em
from benchmarks.driver import Player, await_workspace, choose, enter, settle, upload
from em_core.data.chains import Chain, generated
from tests.browser.actions import download, open_tab


@pytest.fixture
def page(visit):
    page = visit("/sequences")
    expect(player(page).root).to_be_visible()
    return page


def player(page):
    return Player(page, "sequences")


def outcome(page):
    return page.locator(".st-key-sequences-status")


def use_table(page, tmp_path, table, **options):
    table.to_csv(tmp_path / "series.csv", index=False, **options)
    with player(page).new_run():
        upload(page, tmp_path / "series.csv")
    page.keyboard.press("Escape")
    settle(page)


def bands(page, iteration):
    shares = "(panel, i) => [...panel.emPanel.data.shares.at(i)]"
    return np.array(player(page).panel("series").evaluate(shares, iteration))


def matrix(page):
    return [float(cell) for cell in player(page).panel("transitions").locator("td").all_inner_texts()]


def two_regimes(steps, seed=0):
    dataset = generated(Chain(((0.95, 0.05), (0.1, 0.9)), ((0, 1), (5, 1))), steps, seed).dataset
    return dataset.data["x"].round(3).to_numpy().copy(), dataset.truth.labels


def test_the_page_opens_playing_and_fits_the_first_screen(page):
    expect(player(page).root).not_to_have_attribute("data-iteration", "0")
    assert player(page).last >= 15
    for kind in ("series", "density", "transitions", "curve"):
        expect(player(page).panel(kind)).to_be_in_viewport(ratio=1)
    expect(player(page).root).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("textbox", name="ε₂")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Against the truth, Viterbi's path is right at 9")).to_be_visible()
    player(page).finish()
    player(page).panel("series").locator(".em-plot-area").hover()
    expect(player(page).panel("series").locator(".em-tip")).to_contain_text("Probabilities at iteration")
    expect(player(page).panel("transitions")).to_contain_text("from 3")
    assert player(page).save("Picture").path().stat().st_size > 50_000


def test_a_series_with_gaps_is_uploaded_played_and_exported_with_its_states(page, tmp_path):
    level = "**level** <b>m</b>"
    values, truth = two_regimes(240)
    values[[5, 50, 51, 52, 130]] = np.nan
    days = pd.date_range("2024-01-20", periods=120).strftime("%d/%m/%Y").tolist()
    clean = pd.DataFrame({"taken": days * 2, "site": np.repeat(["north", "=south"], 120), level: values})
    undated = pd.DataFrame({"taken": [None, days[3]], "site": ["north", None], level: [5.1, 0.2]})
    table = pd.concat([clean, undated], ignore_index=True).sample(frac=1, random_state=0)
    use_table(page, tmp_path, table, sep=";", decimal=",")
    expect(page.get_by_text("242 steps in 4 sequences, usually 1 day apart. Modelled: **level**")).to_be_visible()
    expect(page.get_by_text("Some rows have no “taken”")).to_be_visible()
    expect(page.get_by_text("Some rows have no “site”")).to_be_visible()

    in_order, sequences = table.sort_index()[[level]], [*clean["site"], "no day", "no site"]
    expected = em.fit(em.HiddenMarkov(2), in_order, sequences=sequences)
    expect(outcome(page)).to_contain_text(f"L = {expected.log_likelihood:.3f}".replace("-", "−"))
    player(page).rewind()
    player(page).press("Play")
    player(page).rests_at(player(page).last)
    assert matrix(page) == pytest.approx(expected.params.transitions.ravel(), abs=0.002)
    expect(player(page).panel("series")).to_contain_text("Steps with a gap (5)")

    open_tab(page, "Export")
    written = pd.read_csv(tmp_path / "series.csv", sep=";", dtype=str)
    exported = pd.read_excel(io.BytesIO(download(page, "Excel", exact=True)), engine="calamine")
    assert exported["site"].equals(written["site"])
    assert exported[level].tolist() == pytest.approx(table[level].tolist(), nan_ok=True)
    exported = exported.set_index(table.index).sort_index()
    path = expected.predict(in_order, sequences)
    assert exported["state"].tolist() == [f"State {state + 1}" for state in path]
    assert np.mean(path[:240] == truth) > 0.97
    assert exported["step_number"].tolist() == [*range(1, 121), *range(1, 121), 1, 1]
    posteriors = expected.predict_proba(in_order, sequences)
    assert exported["probability_State 2"].tolist() == pytest.approx(posteriors[:, 1], abs=0.002)
    assert len(em.read_table(download(page, "CSV", exact=True))) == 242
    saved = em.load_model(download(page, "Save the model", exact=True))
    assert saved.predict(in_order, sequences).tolist() == path.tolist()


def test_repeated_and_uneven_times_are_pointed_out_and_the_order_can_be_changed(page, tmp_path):
    times = np.r_[0, 0:40, 50:109]
    use_table(page, tmp_path, pd.DataFrame({"t": times, "x": two_regimes(100)[0]}))
    expect(page.get_by_text("Repeated times, uneven times: see below the player.")).to_be_in_viewport()
    expect(page.get_by_text("such as 11 before row 42")).to_be_visible()
    choose(page, "Order by", "x")
    expect(page.get_by_text("is the only one modelled")).to_be_visible()
    expect(page.locator(".st-key-sequences-by")).to_have_text("Order byt")


def test_a_column_picked_by_mistake_returns_and_a_constant_one_is_named(page, tmp_path):
    table = pd.DataFrame({"t": np.tile(np.arange(20), 4), "patient": np.repeat(list("abcd"), 20)})
    table = table.assign(age=np.repeat([31, 47, 52, 68], 20), x=two_regimes(80)[0], y=two_regimes(80)[0][::-1])
    use_table(page, tmp_path, table)
    expect(page.get_by_text("Modelled: x, y. Left out, being constant within a sequence: age.")).to_be_visible()
    choose(page, "Order by", "y")
    expect(page.get_by_text("Modelled: x. ")).to_be_visible()
    page.get_by_role("combobox", name="Order by").press("Backspace")
    expect(page.get_by_text("Modelled: x, y. ")).to_be_visible()


def test_a_long_series_is_fitted_whole_and_any_window_shows_the_whole_fits_probabilities(page, tmp_path):
    table = pd.DataFrame({"x": two_regimes(12_000)[0]})
    use_table(page, tmp_path, table)
    series = player(page).panel("series")
    expect(series).to_contain_text("All 12,000 steps are fitted; steps 1 to 1,000 are drawn.")
    series.get_by_role("slider", name="First step drawn").fill("7001")
    expect(series).to_contain_text("steps 7,001 to 8,000 are drawn.")
    posteriors = em.fit(em.HiddenMarkov(2), table).predict_proba(table)
    assert bands(page, player(page).last) == pytest.approx(posteriors[7000:8000].ravel(), abs=0.005)


def test_the_earthquakes_reach_the_published_optimum_and_their_order_matters(page):
    choose(page, "Data", "Earthquakes")
    expect(outcome(page)).to_contain_text("L = −328.527")
    expect(player(page).panel("column")).to_be_visible()
    expect(player(page).panel("series")).to_contain_text("1960")
    expect(open_tab(page, "States")).to_contain_text("State 1 lasts longest, 16.5 steps on average")
    expect(open_tab(page, "Does order matter?")).to_contain_text("Order matters")


def test_a_typed_start_that_fails_is_beaten_by_the_search_whose_best_can_be_played(page):
    choose(page, "Data", "casino")
    expect(player(page).panel("bars")).to_be_visible()
    page.get_by_text("Type a start").click()
    page.get_by_role("textbox", name="Transitions").fill("1/2 1/2\n1/2 1/2")
    page.get_by_role("textbox", name="Probabilities of roll").fill("1 1 1 1 1 1\n1 1 1 1 1 1")
    with player(page).new_run():
        page.get_by_role("button", name="Start from these").click()
    player(page).rewind()
    assert matrix(page) == [0.5] * 4
    expect(page.get_by_text("Another start does better than this run")).to_be_visible()
    open_tab(page, "Optima").get_by_role("button", name="Play").first.click()
    expect(player(page).root).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("This run reached the best optimum")).to_be_visible()


def test_editing_the_transition_matrix_draws_a_new_series(page):
    page.get_by_text("Edit the generator").click()
    with player(page).new_run():
        enter(page, "Dimensions", "2")
    expect(player(page).panel("scatter")).to_be_visible()
    settle(page)
    grid = page.locator(".st-key-sequences-transitions .dvn-scroller")
    grid.dblclick(position={"x": 90, "y": 49})
    with player(page).new_run():
        page.locator(".gdg-input").fill("0")
        page.keyboard.press("Enter")
    player(page).finish()
    assert min(np.reshape(matrix(page), (3, 3)).diagonal()) < 0.1


def test_the_closed_menu_of_counts_does_not_carry_its_choice_to_other_data(page):
    page.get_by_role("button", name="Upload, columns").click()
    expect(page.get_by_text("Model the column")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_text("Model the column")).to_be_hidden()
    choose(page, "Data", "Earthquakes")
    expect(outcome(page)).to_contain_text("L = −328.527")
    expect(open_tab(page, "States")).to_contain_text("lasts longest")
    settle(page)
    expect(outcome(page)).to_contain_text("L = −328.527")


def test_a_saved_chain_scores_a_shuffled_file_in_the_order_of_its_dates(visit, tmp_path):
    values = two_regimes(300)[0] + np.random.default_rng(0).normal(0, 2, 300).round(3)
    table = pd.DataFrame({"date": pd.date_range("2024", periods=300), "patient": np.arange(300) // 100, "x": values})
    fitted = em.fit(em.HiddenMarkov(2), table[["x"]], sequences=table["patient"])
    em.save_model(fitted, tmp_path / "model.json")
    shuffled = table.sample(frac=1, random_state=0)
    shuffled.to_csv(tmp_path / "new.csv", index=False)
    page = visit("/segments")
    tab = open_tab(page, "Score another file")
    expect(tab.locator("input[type=file]")).to_have_count(2)
    settle(page)
    tab.locator("input[type=file]").last.set_input_files(tmp_path / "model.json")
    expect(tab).to_contain_text("model.json: 2 states")
    tab.locator("input[type=file]").first.set_input_files(tmp_path / "new.csv")
    expect(tab).to_contain_text("300 of 300 rows placed")
    settle(page)
    scored = pd.read_csv(io.BytesIO(download(page, "CSV", tab, exact=True)))
    path = fitted.predict(table, table["patient"])
    assert scored["state"].tolist() == [f"State {state + 1}" for state in path[shuffled.index]]
    assert scored["log_density"].sum() == pytest.approx(fitted.log_likelihood)
    tab.get_by_role("button", name="Clear all").click()
    expect(tab.get_by_placeholder("The file's order")).to_be_visible()
    settle(page)
    tab.get_by_role("button", name="Clear value").click()
    expect(tab.get_by_role("combobox", name="Sequence id")).to_have_value("")
    settle(page)
    scored = pd.read_csv(io.BytesIO(download(page, "CSV", tab, exact=True)))
    assert scored["state"].tolist() == [f"State {state + 1}" for state in em.segment(fitted).predict(shuffled)]


def test_a_column_picked_by_mistake_returns_to_the_model_even_after_a_reload(page, tmp_path):
    days = pd.date_range("2024", periods=120)
    columns = {"year": days.year, "month": days.month, "day": days.day, "x": two_regimes(120)[0]}
    pd.DataFrame(columns | {"mood": ["low", "high", "fair"] * 40}).to_csv(tmp_path / "days.csv", index=False)
    upload(page, tmp_path / "days.csv")
    expect(page.get_by_text("1 day apart. Modelled: x, mood.")).to_be_visible()
    page.keyboard.press("Escape")
    settle(page)
    choose(page, "Sequence id", "mood")
    expect(page.get_by_text("120 steps in 3 sequences")).to_be_visible()
    settle(page)
    page.reload()
    await_workspace(page)
    expect(page.get_by_text("3 days apart. Modelled: x.")).to_be_visible()
    page.get_by_role("button", name="Clear value").click()
    expect(page.get_by_text("1 day apart. Modelled: x, mood.")).to_be_visible()
