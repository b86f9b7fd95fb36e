"""Serving the app and visiting it in Chromium, for the browser tests and the benchmarks alike."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import Browser, Download, Locator, Page, Route, expect, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeout

ROOT = Path(__file__).parents[1]
COMMAND = (sys.executable, "-c", "from em_explorer.server.command import main; main()")
LAPTOP = {"width": 1366, "height": 768}
PATIENCE_MS = 120_000  # spent only by a failure, or on a very busy machine
COMPILING_MS = 600_000

_WATCH_FOR_TRACEBACKS = """
new MutationObserver(() => {
  const shown = document.querySelector('[data-testid="stException"]');
  if (shown && !shown.reported) reportTraceback((shown.reported = shown.textContent));
}).observe(document, { childList: true, subtree: true });
"""
# Streamlit shows that it is running only once the server says so, which on a busy machine can be much later.
_WATCH_SOCKETS = """
const RERUN = 0x5a; // the first byte of that request
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    sockets.push(this);
    for (const name of ["message", "close"]) this.addEventListener(name, () => (window.heardAt = performance.now()));
  }
  send(bytes) {
    if (bytes[0] === RERUN) window.heardAt = Infinity;
    super.send(bytes);
  }
};
"""
# By the page's own clock, so that controls which send their value after a pause have done so.
_IS_ANSWERED = """(since) => performance.now() > Math.max(since + 250, (window.heardAt ?? 0) + 50)
  && document.querySelector('[data-testid="stApp"][data-test-script-state="notRunning"]') !== null"""


@contextmanager
def serve(
    log: Path, command: Sequence[str] = COMMAND, settings: Sequence[str] = (), port: int = 0, **process: Any
) -> Iterator[str]:
    """Run the app on this port or a free one, and give its address. `process` is for `subprocess.Popen`."""
    if not port:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    options = [f"--server.port={port}", "--server.headless=true", "--client.showErrorDetails=full", *settings]
    with log.open("w") as output:
        server = subprocess.Popen([*command, *options], stdout=output, stderr=output, **{"cwd": ROOT, **process})
    try:
        while not _listening(port):
            if server.poll() is not None:
                raise RuntimeError(f"The server did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def server_at(address: str) -> psutil.Process:
    """The process that `serve` started."""
    option = f"--server.port={address.rpartition(':')[2]}"
    return next(
        child for child in psutil.Process().children() if child.status() != "zombie" and option in child.cmdline()
    )


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def _listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium() -> Iterator[Browser]:
    """The system's Chromium, or else the one that Playwright installed."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


def settle(page: Page, timeout: float = COMPILING_MS) -> None:
    """Wait until the last action is answered, and the browser has fetched the code that draws the answer."""
    await_server(page, timeout)
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)


def await_workspace(page: Page) -> None:
    """After a page has been loaded: wait until the server has what the browser kept, and has drawn the page."""
    page.wait_for_selector("body[data-workspace]", state="attached", timeout=COMPILING_MS)
    settle(page)


def await_server(page: Page, timeout: float = COMPILING_MS) -> None:
    page.wait_for_function(_IS_ANSWERED, arg=page.evaluate("performance.now()"), timeout=timeout, polling=25)


def choose(page: Page, label: str, option: str) -> None:
    """Pick from one of Streamlit's menus, by the beginning of its label and a part of the option."""
    box = page.get_by_role("combobox", name=label).first
    # Long menus draw only the options in view. Scrolling closes a menu, as when a fold is still opening.
    for patience in 3_000, 10_000, PATIENCE_MS:
        box.click()
        box.fill(option)
        try:
            return page.get_by_role("option", name=option).first.click(timeout=patience)
        except PlaywrightTimeout:
            box.blur()
    raise AssertionError(f"The menu “{label}” does not offer “{option}”.")


def enter(page: Page, label: str, text: str) -> None:
    """Type into a box and press Enter."""
    box = page.get_by_role("textbox", name=label).or_(page.get_by_role("spinbutton", name=label)).first
    box.fill(text)
    box.press("Enter")


def upload(page: Page, path: Path) -> None:
    """Give a file to the data picker, which stays open."""
    page.get_by_role("button", name="Upload, columns").click()
    page.locator("input[type=file]").set_input_files(path)


class Player:
    """The player with this key, as `em_explorer.pictures.play` puts it on a page."""

    def __init__(self, page: Page, key: str = "fit") -> None:
        self.page = page
        self.root = page.locator(f'[data-player="{key}"][data-run]')

    def panel(self, kind: str) -> Locator:
        return self.root.locator(f'[data-panel="{kind}"]')

    def press(self, button: str) -> None:
        self.root.get_by_role("button", name=button, exact=True).click()

    def save(self, kind: str) -> Download:
        """As a "Picture", a "Video" or a "Web page"."""
        self.press("Save")
        with self.page.expect_download(timeout=COMPILING_MS) as started:
            self.root.get_by_role("dialog").get_by_role("button", name=kind).click()
        return started.value

    def rests_at(self, iteration: int | str) -> None:
        expect(self.root).to_have_attribute("data-iteration", str(iteration))
        expect(self.root).to_have_attribute("data-state", "resting")

    def rewind(self) -> None:
        self.press("Go to the start")
        self.rests_at(0)

    def finish(self) -> None:
        self.press("Go to the end")
        self.rests_at(self.last)

    @property
    def last(self) -> int:
        return int(self.root.get_attribute("data-last") or 0)

    @contextmanager
    def new_run(self) -> Iterator[None]:
        """After the block, wait until the player shows another run."""
        before = self.root.get_attribute("data-run") or ""
        yield
        expect(self.root).to_be_visible()
        expect(self.root).not_to_have_attribute("data-run", before)


class Visitor:
    """One browser session on a laptop's screen, which notes whatever must never happen."""

    def __init__(self, browser: Browser, address: str, **context_options: Any) -> None:
        self.address = address
        self.faults: list[str] = []
        options: dict[str, Any] = {"viewport": LAPTOP, **context_options}
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.route(lambda url: not url.startswith(f"{address}/"), self._refuse)
        self.context.expose_function("reportTraceback", lambda text: self.faults.append(f"traceback: {text}"))
        self.context.add_init_script(_WATCH_FOR_TRACEBACKS + _WATCH_SOCKETS)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(f"script error: {error.stack or error}"))

    def open(self, path: str = "/") -> Page:
        self.page.goto(self.address + path, timeout=COMPILING_MS)
        await_workspace(self.page)
        return self.page

    def leave(self) -> list[str]:
        self.context.close()
        return self.faults

    def _refuse(self, route: Route) -> None:
        self.faults.append(f"request to elsewhere: {route.request.url}")
        route.abort()
