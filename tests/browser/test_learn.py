import re

import numpy as np
from playwright.sync_api import expect
from scipy import stats

from benchmarks.driver import Player, choose, enter, settle, upload
from tests.browser.actions import open_tab
from tests.made_up import mixed_table, with_gaps


def headline(page):
    return page.locator('[class*="st-key-headline"]:visible')


def sheet_row(page, sheet, row):
    return page.locator(".em-sheet").nth(sheet).locator("tbody tr, tfoot tr").nth(row).locator("td")


def formula(page, latex):
    return page.locator("annotation").filter(has_text=latex)


def expect_typeset(page):
    expect(page.locator(".katex").first).to_be_attached()
    expect(page.locator(".katex-error")).to_have_count(0)


def test_three_coins_opens_on_two_equal_answers_and_more_tosses_decide_it(visit):
    page = visit("/three-coins")
    expect(headline(page)).to_contain_text("(0.5000, 0.6000, 0.6000), and start 2 at (0.4064, 0.5368, 0.6432)")
    expect(headline(page)).to_contain_text("Both have L = −6.730117")
    Player(page, "coins").rests_at(2)
    expect(Player(page, "coins").panel("table")).to_contain_text("0.4064")
    expect_typeset(page)
    enter(page, "Tosses of the chosen coin", "3")
    expect(headline(page)).to_contain_text("one point and its mirror image (1 − π, q, p)")
    expect(Player(page, "coins-repeated").panel("cube")).to_be_visible()


def test_two_tosses_that_never_differ_leave_one_point_and_its_mirror(visit):
    page = visit("/three-coins")
    enter(page, "Heads in each round", "0, 2, 0, 2, 2")
    expect(page.get_by_role("alert")).to_contain_text("Round 2 has 2 heads")
    enter(page, "Tosses of the chosen coin", "2")
    expect(headline(page)).to_contain_text("one point and its mirror image")
    expect(page.get_by_text("other parameters fit just as well")).to_have_count(0)
    enter(page, "Heads in each round", "0, 2, 0, 2, 2, 1")
    expect(headline(page)).to_contain_text("a whole curve of maxima")


def test_the_error_in_a_calculation_stays_until_it_is_put_right(page):
    player = Player(page)
    open_tab(page, "Show the work")
    page.get_by_text("Check a calculation of your own").click()
    page.get_by_role("textbox", name="Starting weights").fill("1/2, 1/3")
    page.get_by_role("button", name="Work it out").click()
    error = page.get_by_role("alert").filter(has_text="weights")
    expect(error).to_be_visible()
    player.finish()
    player.press("Step back")
    expect(page.get_by_role("spinbutton", name="Iteration")).to_have_value(str(player.last - 1))
    settle(page)
    expect(error).to_be_visible()
    page.get_by_role("textbox", name="Starting weights").fill("1/2, 1/2")
    with player.new_run():
        page.get_by_role("button", name="Work it out").click()
    expect(error).to_have_count(0)


def test_three_coins_shows_its_work_and_keeps_its_picture_after_bad_tosses(visit):
    page = visit("/three-coins")
    open_tab(page, "Show the work")
    # Heads under (0.4, 0.6, 0.7): 0.24 / (0.24 + 0.42) = 4/11.
    cells = ["1", "1", "0.6000", "0.7000", "0.2400", "0.4200", "0.6600", "0.3636", "0.6364"]
    expect(sheet_row(page, 0, 0)).to_have_text(cells)
    expect(formula(page, r"\frac{4.0642}{10.0000} = 0.4064")).to_be_attached()
    expect_typeset(page)
    enter(page, "Heads in each round", "1, 0, 7")
    expect(page.get_by_role("alert")).to_contain_text("Round 3 has 7 heads")
    expect(headline(page)).to_contain_text("−6.730117")
    enter(page, "Heads in each round", "HTTT")
    expect(headline(page)).to_contain_text("= 0.25 is a global maximum")


def test_dragging_the_start_across_the_valley_changes_the_peak_and_the_flowchart_follows(visit):
    page = visit("/why-it-works")
    player = Player(page, "why-bound")
    expect(headline(page)).to_contain_text("climbs the higher peak")
    lit = player.root.locator(".em-box[aria-current]")
    player.rewind()
    for box in "start", "E", "test", "E":
        expect(lit).to_have_attribute("data-box", box)
        player.press("Step forward")
    player.finish()
    expect(lit).to_have_attribute("data-box", "stop")
    area = player.panel("bound").locator(".em-plot-area")
    with player.new_run():
        player.panel("bound").locator(".em-handle").drag_to(area, target_position={"x": 60, "y": 200})
    expect(headline(page)).to_contain_text("climbs the lower peak")
    expect_typeset(page)


def test_the_map_the_visitors_run_and_the_rates_each_play(visit):
    page = visit("/why-it-works")
    open_tab(page, "Two parameters")
    player = Player(page, "why-map")
    expect(headline(page)).to_contain_text("higher summit")
    with player.new_run():
        player.panel("contours").locator(".em-plot-area").last.click(position={"x": 400, "y": 330})
    expect(headline(page)).to_contain_text("lower summit")

    open_tab(page, "Your own run")
    player = Player(page, "why-own")
    player.rewind()
    text = player.panel("step").inner_text()
    whole, of_q, of_kl = (float(re.search(f"{name} = ([0-9.]+)", text)[1]) for name in ("ΔL", "ΔQ", "KL"))
    assert abs(whole - of_q - of_kl) < 2e-4 < of_kl

    open_tab(page, "How fast")
    expect(Player(page, "why-speed").panel("density")).to_have_count(4)
    expect(headline(page)).to_contain_text("the slower EM goes")


def test_five_points_and_an_exact_start_are_worked_as_on_paper(page):
    open_tab(page, "Show the work")
    page.get_by_text("Check a calculation of your own").click()
    page.get_by_role("textbox", name="Starting weights").fill("1/3, 1/3")
    page.get_by_role("button", name="Work it out").click()
    expect(page.get_by_role("alert")).to_contain_text("must add up to 1")
    page.get_by_role("textbox", name="Starting weights").fill("1/3, 2/3")
    page.get_by_role("textbox", name="Starting variances").fill("1, 4")
    page.get_by_role("button", name="Work it out").click()

    x = np.array([1, 2, 4, 6, 7])
    densities = np.column_stack([stats.norm.pdf(x, 2, 1), stats.norm.pdf(x, 5, 2)])
    weighted = densities * [1 / 3, 2 / 3]
    shares = weighted / weighted.sum(axis=1, keepdims=True)
    third = [*densities[2], *weighted[2], weighted[2].sum(), *shares[2]]
    expect(sheet_row(page, 0, 2)).to_have_text(["3", "4", *(f"{value:.4f}" for value in third)])
    r = shares[:, 0]
    expect(formula(page, rf"\frac{{{r @ x:.4f}}}{{{r.sum():.4f}}} = {r @ x / r.sum():.4f}")).to_be_attached()
    expect(page.get_by_text("So the run goes on to iteration 2.")).to_be_visible()
    expect_typeset(page)

    player = Player(page)
    player.rewind()
    player.press("Step forward")
    player.press("Step forward")
    expect(page.get_by_text("So the run goes on to iteration 3.")).to_be_visible()
    page.get_by_role("spinbutton", name="Iteration").fill(str(player.last))
    page.keyboard.press("Enter")
    expect(page.get_by_text("So the run stops.")).to_be_visible()


def test_two_columns_on_paper_show_the_way_to_each_density_and_lose_neither_upload_nor_threshold(page, tmp_path):
    mixed_table(60)[["a", "b"]].to_csv(tmp_path / "mine.csv", index=False)
    with Player(page).new_run():
        upload(page, tmp_path / "mine.csv")
    page.keyboard.press("Escape")
    enter(page, "Stop when the parameters", "0.01")
    open_tab(page, "Show the work")
    page.get_by_text("Check a calculation of your own").click()
    page.get_by_role("textbox", name="Points").fill("(0, 0), (1, 0), (0, 2), (4, 4), (5, 3)")
    page.get_by_role("textbox", name="Starting means").fill("(1/2, 1/2), (3, 3)")
    page.get_by_role("textbox", name="Starting variances").fill("2, 1/2; 1/2, 1\n4")
    page.get_by_role("button", name="Work it out").click()
    # From (0, 0): (¼ − ¼ + ½) / 1.75 = 2/7 to the first mean, and 18/4 to the second.
    expect(sheet_row(page, 1, 0)).to_have_text(["1", "0.2857", "4.5000"])
    page.get_by_text("Inside each density").click()
    expect(sheet_row(page, 1, 0).last).to_be_visible()
    expect(sheet_row(page, 0, 0)).to_contain_text(["1", "0", "0", "0.1043", "0.0042"])
    expect(formula(page, r"= 1.7500 \qquad").filter(has_text="0.5714 & -0.2857")).to_be_attached()
    expect(page.get_by_text("below ε₁ = 0.01")).to_be_visible()
    expect_typeset(page)
    choose(page, "Data", "mine.csv")
    expect(page.get_by_text("The totals are over all 60")).to_be_visible()
    choose(page, "Data", "Your points")
    expect(page.locator(".em-sheet").first.locator("tbody tr")).to_have_count(5)


def test_a_link_to_the_work_lands_on_it(visit):
    page = visit("/why-it-works")
    page.get_by_role("button", name="Check a calculation of your own").press("Enter")
    expect(page.get_by_role("button", name="Work it out")).to_be_in_viewport()
    expect(page.get_by_role("tab", name="Show the work")).to_be_focused()
    page = visit("/glossary")
    page.get_by_role("button", name="Work it out for ten tosses").click()
    expect(page.get_by_text("For coin B, the weight")).to_be_in_viewport()
    page.go_back()
    page.get_by_role("button", name="Follow the derivation").click()
    expect(page.get_by_role("heading", name="The derivation")).to_be_in_viewport()


def test_both_panels_of_the_visitors_run_give_the_same_gain_while_it_plays(visit):
    page = visit("/why-it-works")
    open_tab(page, "Your own run")
    player = Player(page, "why-own")
    player.rewind()
    player.press("Step forward")
    player.rests_at(1)
    player.press("Play")
    texts = player.root.evaluate(
        """async (root) => {
          const texts = [];
          while (texts.length < 20) texts.push(await new Promise(requestAnimationFrame).then(() => root.innerText));
          return texts;
        }"""
    )
    for text in texts:
        assert re.search(r"ΔL = (\d[\d.e−-]*)", text)[1] == re.search(r"ΔL: (\d[\d.e−-]*)", text)[1]


def test_shrinking_the_variance_turns_em_into_k_means(visit):
    page = visit("/k-means")
    player = Player(page, "k-means")
    expect(player.panel("boundaries")).to_have_count(2)
    expect(headline(page)).to_contain_text(re.compile(r"k-means puts 6\d\.\d% .* EM 99\.\d%"))
    variants = page.locator(".st-key-k-means-variant")
    variants.get_by_text("Has one fixed variance").click()
    expect(headline(page)).to_contain_text("differently")
    page.get_by_role("slider", name="The fixed standard deviation").press("End")
    expect(headline(page)).to_contain_text("every label is the same, and their centres end at most 0.000 apart")
    variants.get_by_text("Starts where k-means ends").click()
    expect(headline(page)).to_contain_text("From k-means' groups")
    with player.new_run():
        page.get_by_role("button", name="Another start").click()
    expect_typeset(page)


def test_the_glossary_is_typeset_and_searched(visit):
    page = visit("/glossary")
    expect_typeset(page)
    enter(page, "Find a term", "overlap")
    expect(page.locator('[class*="st-key-term"]')).to_contain_text(["It can be slow"])
    expect(page.locator('[class*="st-key-term"]')).to_have_count(1)


def test_an_untidy_table_is_worked_with_its_names_as_text(page, tmp_path):
    name = "<b>$a$</b> *x*"
    table = with_gaps(mixed_table(60)[["a", "b", "colour"]], 0.1).rename(columns={"a": name, "colour": "_c_"})
    table.to_csv(tmp_path / "table.csv", index=False)
    open_tab(page, "Show the work")
    enter(page, "First row shown", "1991")
    expect(sheet_row(page, 0, 0).first).to_have_text("1,991")
    with Player(page).new_run():
        upload(page, tmp_path / "table.csv")
    page.keyboard.press("Escape")
    expect(page.locator(".em-sheet th").get_by_text(name, exact=True)).to_be_visible()
    expect(page.get_by_text(f"for {name}")).to_be_visible()
    page.get_by_text("More settings").click()
    page.get_by_text("MAP, not maximum likelihood").click()
    expect(page.get_by_text("Q also includes the log-prior")).to_be_visible()
    page.get_by_text("Add a noise component").click()
    expect(formula(page, "noise").first).to_be_attached()
    expect_typeset(page)
    page.get_by_text("Accelerate", exact=True).click()
    page.get_by_role("button", name="Run plain EM").click()
    expect(formula(page, "noise").first).to_be_attached()
