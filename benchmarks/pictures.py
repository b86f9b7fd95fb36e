"""Take the manual's screenshots, docs/pictures/: `python -m benchmarks.pictures`, or with the names of some."""

import sys
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps
from playwright.sync_api import Locator, Page

from benchmarks.driver import ROOT, Player, Visitor, choose, chromium, serve, settle

FOLDER = ROOT / "docs" / "pictures"
SCREEN = {"width": 1200, "height": 720}
MARGIN = 12
PENGUINS = ROOT / "em_core" / "data" / "samples" / "penguins.csv"


def press(page: Page, button: str) -> None:
    page.get_by_role("button", name=button).first.click()
    settle(page)


def played(page: Page, key: str = "fit") -> Locator:
    player = Player(page, key)
    player.finish()
    return player.root


def data(page: Page) -> Locator:
    page.set_viewport_size({"width": 1280, "height": 1200})  # so that nothing has to be scrolled to
    page.get_by_text("Upload", exact=True).click()
    page.locator("input[type=file]").set_input_files(PENGUINS)
    page.get_by_text("344 rows").first.wait_for()
    return page.get_by_test_id("stMainBlockContainer")


def segments(page: Page) -> Locator:
    data(page)
    press(page, "Find segments")
    press(page, "Set “species” aside")
    page.get_by_role("button", name="Undo your change").wait_for()
    return page.locator(".st-key-page").get_by_test_id("stColumn").filter(has_text="Profiles").first


def choose_k(page: Page) -> Locator:
    choose(page, "Data", "Old Faithful")
    page.get_by_role("heading", name="Two").wait_for()
    return page.locator(".st-key-segments-result")


def sequences(page: Page) -> Locator:
    with Player(page, "sequences").new_run():
        choose(page, "Data", "Earthquakes")
    return played(page, "sequences")


def saving(page: Page) -> Locator:
    player = played(page)
    Player(page).press("Save")
    return player


def on_a_phone(page: Page) -> Locator:
    page.set_viewport_size({"width": 390, "height": 720})
    played(page)
    return page.get_by_test_id("stApp")


# For each page of the manual: an address in the app, and what leads from there to the part that is pictured.
PICTURES: dict[str, tuple[str, Callable[[Page], Locator]]] = {
    "fit": ("/", played),
    "data": ("/data", data),
    "segments": ("/data", segments),
    "choose-k": ("/choose-k", choose_k),
    "starts": ("/starts", lambda page: played(page, "race")),
    "given-columns": ("/?preset=crossing_lines&start=Tilted%20apart&v=1", played),
    "sequences": ("/sequences", sequences),
    "learn": ("/why-it-works", lambda page: Player(page, "why-bound").root),
    "taking-away": ("/?sample=faithful&v=1", saving),
    "serving": ("/?sample=faithful&v=1", on_a_phone),
}


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with TemporaryDirectory() as folder, serve(Path(folder) / "log.txt") as address, chromium() as browser:
        for name in sys.argv[1:] or PICTURES:
            path, lead = PICTURES[name]
            visitor = Visitor(browser, address, viewport=SCREEN, reduced_motion="reduce")
            part = lead(visitor.open(path))
            settle(visitor.page)
            visitor.page.mouse.move(0, 0)
            picture = ImageOps.expand(Image.open(BytesIO(part.screenshot())).convert("RGB"), MARGIN, "white")
            picture = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE)
            picture.save(file := FOLDER / f"{name}.png", optimize=True)
            print(f"{file}: {picture.width} × {picture.height}, {file.stat().st_size // 1000} KB", *visitor.leave())


if __name__ == "__main__":
    main()
