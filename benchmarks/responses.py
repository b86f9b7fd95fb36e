"""A control to change on every page, and timing the answer inside the page, which leaves the driver's delays out."""

from collections.abc import Callable
from typing import NamedTuple

from playwright.sync_api import Page

from benchmarks.driver import COMPILING_MS, enter

_PLAYER = "[data-player][data-run]"


class Stop(NamedTuple):
    """A page. `drawn` matches once its picture is up, and `change` takes the number of the turn, from 0."""

    path: str
    drawn: str
    change: Callable[[Page, int], None]
    takes_data: bool = True

    @property
    def plays(self) -> bool:
        return self.drawn == _PLAYER


def typing(label: str, *texts: str) -> Callable[[Page, int], None]:
    return lambda page, turn: enter(page, label, texts[turn % len(texts)])


def pressing(role: str, *names: str) -> Callable[[Page, int], None]:
    return lambda page, turn: page.locator(f"[role={role}]", has_text=names[turn % len(names)]).first.click()


STOPS = {
    "Fit": Stop("/", _PLAYER, typing("Components, K", "4", "5")),
    "Data": Stop("/data", '[data-testid="stPlotlyChart"] .main-svg', pressing("tab", "Rows", "Columns")),
    "Starts": Stop("/starts", _PLAYER, typing("Components, K", "5", "2")),
    "Choose K": Stop("/choose-k", ".st-key-choose-grid .js-plotly-plot", typing("Try K from 1 up to", "5", "6")),
    "Segments": Stop("/segments", ".st-key-segments-result h3", pressing("tab", "Scatter matrix", "Profiles")),
    "Sequences": Stop("/sequences", _PLAYER, typing("States, K", "4", "2")),
    "Three coins": Stop("/three-coins", _PLAYER, typing("Start 2", "0.3, 0.6, 0.7", "0.4, 0.5, 0.7"), False),
    "Why EM works": Stop("/why-it-works", _PLAYER, pressing("tab", "Two parameters", "The lower bound"), False),
    "k-means and EM": Stop("/k-means", _PLAYER, pressing("radio", "Has one fixed variance", "Learns shapes"), False),
    "Glossary": Stop("/glossary", '[class*="st-key-term-"]', typing("Find a term", "likelihood", "start"), False),
}

# The clock starts at the last key, click or file before the server answers. It stops at the frame that shows a new
# run or, on a page without a player, at the frame after the server has finished.
_TIME_THE_NEXT_ANSWER = """(plays) => {
  const runs = () => [...document.querySelectorAll("[data-player][data-run]")].map((root) => root.dataset.run);
  const [app, before] = [document.querySelector('[data-testid="stApp"]'), runs()];
  const events = ["keydown", "click", "change"];
  let [began, ran] = [null, false];
  const begin = ({ timeStamp }) => ran || (began = timeStamp);
  for (const name of events) document.addEventListener(name, begin, true);
  window.answer = new Promise((resolve) => {
    const watcher = new MutationObserver(() => {
      if (began === null) return;
      ran ||= app.dataset.testScriptState === "running";
      const isOver = ran && app.dataset.testScriptState === "notRunning";
      if (!(plays ? runs().some((run) => !before.includes(run)) : isOver)) return;
      watcher.disconnect();
      for (const name of events) document.removeEventListener(name, begin, true);
      requestAnimationFrame(() => resolve(performance.now() - began));
    });
    watcher.observe(app, { attributeFilter: ["data-run", "data-test-script-state"], subtree: true });
  });
}"""
_AWAIT_THE_ANSWER = "(ms) => Promise.race([window.answer, new Promise((_, fail) => setTimeout(fail, ms, 'no answer'))])"


def start_timing(page: Page, plays: bool = True) -> None:
    page.evaluate(_TIME_THE_NEXT_ANSWER, plays)


def milliseconds_to_answer(page: Page) -> float:
    """Wait for the answer to what was done since `start_timing`."""
    return page.evaluate(_AWAIT_THE_ANSWER, COMPILING_MS / 4)
