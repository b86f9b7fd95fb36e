"""Reports, opened from disk with the network off."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import em_core as em
import em_explorer
from benchmarks.driver import choose, enter, settle
from tests.browser.actions import download, open_tab

SCRIPT, LINK = "</script><img src=x onerror=alert(1)>", '<a href="x">{{ 7*7 }}</a>'


@pytest.fixture
def read(browser, tmp_path):
    """Gives the page with its pictures drawn. A request, a dialog or a script error fails the test."""
    context, faults = browser.new_context(offline=True, viewport={"width": 390, "height": 800}), []

    def open_report(content):
        (path := tmp_path / "report.html").write_bytes(content)
        page = context.new_page()
        page.on("request", lambda request: faults.extend({request.url} - {path.as_uri()}))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", faults.append)
        page.goto(path.as_uri())
        expect(page.locator(".chart.js-plotly-plot")).to_have_count(page.locator(".chart").count())
        expect(page.locator("img, a")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        return page

    yield open_report
    context.close()
    assert [fault for fault in faults if not str(fault).startswith(("blob:", "data:"))] == []


def test_a_report_shows_names_as_text_and_accounts_for_every_row_and_column(read, tmp_path):
    random, labels = np.random.default_rng(0), np.arange(240) % 3 // 2
    table = pd.DataFrame(
        {
            "id": np.arange(240),
            SCRIPT: random.normal(10 + 8 * labels),
            LINK: random.normal(50 + 5 * labels),
            "kind": np.where(random.random(240) < 0.1 + 0.7 * labels, SCRIPT, LINK),
        }
    )
    table.loc[6, [SCRIPT, LINK, "kind"]] = np.nan
    found = em.segment(em.find_segments(table, seed=4), [SCRIPT, LINK])
    em_explorer.report(found, table, SCRIPT).save(saved := tmp_path / "saved.html")
    page = read(saved.read_bytes())

    assert page.title() == f"Segments of {SCRIPT}"
    expect(page.locator("h1")).to_have_text("Two separate groups.")
    expect(page.locator(".segment h3")).to_have_text([f"{SCRIPT} 159 rows, 67%", f"{LINK} 80 rows, 33%"])
    expect(page.locator(".legendtext")).to_have_text([SCRIPT, LINK])
    expect(page.locator(".segment .ytick").first).to_contain_text("</script><img")
    cell = page.locator('[data-table="profiles"]').get_by_role("row", name=SCRIPT).nth(1).locator("td").nth(1)
    mean, low, high = map(float, re.findall(r"[\d.]+", cell.inner_text()))
    own = table[SCRIPT][labels == 1]
    assert (mean, low, high) == pytest.approx(own.mean() + own.sem() * np.array([0, -1.96, 1.96]), abs=0.12)
    expect(page.locator('[data-table="columns"]').get_by_role("row", name="id Left out")).to_be_visible()
    for words in ("239 of the 240 rows got a segment", "Row 7. Not used", "with seed 4", "EM Explorer 0."):
        expect(page.locator("body")).to_contain_text(words)


def test_segments_and_sequences_each_hand_over_a_report(visit, read):
    page = visit("/segments")
    choose(page, "Data", "Old Faithful")
    expect(page.get_by_text("272 rows, ")).to_be_visible()
    settle(page)
    enter(page, "Name of segment 1", "Long")
    settle(page)
    expect(read(download(page, "Report")).locator(".segment h3").first).to_contain_text("Long 175 rows")

    page = visit("/sequences")
    open_tab(page, "Export")
    report = read(download(page, "Report"))
    expect(report.locator("h1")).to_contain_text("Three states over")
    expect(report.locator('[data-table="transitions"] td')).to_have_count(9)
    expect(report.locator("body")).to_contain_text("Baum-Welch")
