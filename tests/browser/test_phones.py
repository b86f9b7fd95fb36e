"""Every page, with each of its tabs and views, on a phone and on a small laptop."""

import pytest
from playwright.sync_api import expect

from app import PAGES
from benchmarks.driver import Player, settle

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True, "reduced_motion": "reduce"}
SMALL_LAPTOP = {"viewport": {"width": 1024, "height": 768}, "reduced_motion": "reduce"}
PATHS = [f"/{address}" for pages in PAGES.values() for _, _, address in pages]
PICTURES = ".em-body, .js-plotly-plot"
FIELDS = (
    '[data-testid="stMain"] :is([data-testid="stSelectbox"], [data-testid="stNumberInput"], [data-testid="stSlider"])'
)
VIEWS = '[role="tab"]:visible, .st-key-starts-views-first [role="radio"], .st-key-data-way [role="radio"]'

# Wide tables, code and the gallery scroll sideways within their own frames.
FAULTS = """() => {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((part) => part.checkVisibility());
  const box = (part) => part.getBoundingClientRect();
  const scrolls = ".em-table, .em-numbers, .em-sheet, .em-gallery, .js-plotly-plot *, .katex-mathml, pre, .stDataFrame";
  const isCut = (part) => {
    let [left, right, bottom] = [0, innerWidth, Infinity];
    for (let frame = part.parentElement; !frame.matches('body, [data-testid="stMain"]'); frame = frame.parentElement) {
      if (getComputedStyle(frame).overflowX === "visible" && !frame.matches(".em-player")) continue;
      [left, right] = [Math.max(left, box(frame).left), Math.min(right, box(frame).right)];
      if (frame.matches('.em-player, [data-testid="stHorizontalBlock"]')) bottom = Math.min(bottom, box(frame).bottom);
    }
    return box(part).left < left - 3 || box(part).right > right + 3 || box(part).bottom > bottom + 3;
  };
  const parts = shown(
    'button:not(.em-handle), select, p, [role="tab"], .katex .base, .js-plotly-plot, .em-box, .em-count',
  );
  const phone = innerWidth < 700;
  const faults = {
    "cut off": parts.filter((part) => !part.closest(`${scrolls}, [data-testid="stSidebar"]`) && isCut(part)),
    shortened: shown(`.em-verdict, .em-readout ${phone ? ", .em-title, .em-note" : ""}`).filter(
      (part) => part.scrollWidth > part.clientWidth + 1,
    ),
    "not at full width": phone ? shown(".em-panel").filter((part) => box(part).width < 340) : [],
    "a narrow sentence": shown("p").filter((part) => part.textContent.length > 80 && box(part).width < 200),
    "not drawn": shown(".em-loading:empty, .em-body:empty"),
  };
  return Object.entries(faults).flatMap(([fault, found]) =>
    found.map((part) => `${fault}: ${part.textContent.slice(0, 60)}`),
  );
}"""


def expect_to_fit(page, view):
    settle(page)
    try:
        page.wait_for_function(f"!({FAULTS})().length")
    except Exception:
        pytest.fail(f"{view}: {page.evaluate(FAULTS)}")


def drag_by_touch(page, target, across, down):
    target.evaluate("(target) => target.scrollIntoView({ block: 'center' })")
    box, touch = target.bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for kind, share in (("touchStart", 0), ("touchMove", 0.3), ("touchMove", 0.6), ("touchMove", 1)):
        finger = {"x": x + share * across, "y": y + share * down}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("path", PATHS)
def test_on_a_phone_the_picture_comes_first_and_nothing_is_cut_off(visit, path):
    page = visit(path, **PHONE)
    expect_to_fit(page, path)
    if path != "/glossary":
        picture = page.locator(PICTURES).first
        expect(picture).to_be_in_viewport()
        assert all(field.bounding_box()["y"] > picture.bounding_box()["y"] for field in page.locator(FIELDS).all())
    for name in page.locator(VIEWS).all_inner_texts()[:0:-1]:  # inner tabs before those that hide them
        page.locator(VIEWS).get_by_text(name, exact=True).tap()
        expect_to_fit(page, name)


@pytest.mark.parametrize("path", PATHS)
def test_on_a_small_laptop_nothing_is_cut_off_and_the_players_controls_are_in_view(visit, path):
    page = visit(path, **SMALL_LAPTOP)
    expect_to_fit(page, path)
    for controls in page.locator(".em-transport, .st-key-contest button:visible").all():
        expect(controls).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ("/", "fit"),
        ("/starts", "race"),
        ("/sequences", "sequences"),
        ("/k-means", "k-means"),
        ("/why-it-works", "why-bound"),
    ],
)
def test_a_mean_is_dragged_by_touch_with_the_players_controls_in_view(visit, path, key):
    page = visit(path, **PHONE)
    player = Player(page, key)
    expect(player.root.locator(".em-transport")).to_be_in_viewport(ratio=0.99)
    with player.new_run():
        drag_by_touch(page, player.root.locator(".em-handle").first, -30, -30)


@pytest.mark.parametrize("button", ["Upload, columns", "Share", "Edit A", "More settings"])
def test_what_a_button_opens_fits_a_phone(visit, button):
    page = visit("/starts", **PHONE)
    page.get_by_role("button", name=button).tap()
    expect(page.get_by_test_id("stPopoverBody")).to_be_in_viewport(ratio=0.99)
    expect_to_fit(page, button)


def test_the_pages_are_reached_by_touch(visit):
    page = visit("/", **PHONE)
    page.get_by_test_id("stExpandSidebarButton").tap()
    page.get_by_role("link", name="Three coins").tap()
    expect(Player(page, "coins").panel("cube")).to_be_in_viewport()
    expect(page.get_by_role("link", name="Three coins")).not_to_be_in_viewport()
