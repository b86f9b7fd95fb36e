"""The wheel, its command, and the first start."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.driver import ROOT, Player, Visitor, serve, settle
from tests.browser.actions import go_to

# The app as on its first start, with the compiler busy until standard input closes.
BUSY_COMPILER = """
import sys, threading, em_core
from numba.core.compiler_lock import global_compiler_lock as lock
from em_explorer.server.internals import streamlit_run
em_core.is_compiled = lambda: False
threading.Thread(target=lock(sys.stdin.read), daemon=True).start()
streamlit_run("app.py", sys.argv[1:])
"""


def files_under(folder):
    return {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built through a source distribution, so that it is complete too."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_engine_and_the_pages_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    app = {"app.py", ".streamlit/config.toml", *files_under("pages")}
    assert held == files_under("em_core") | files_under("em_explorer") | {f"em_explorer/{name}" for name in app}
    assert {Path(name).suffix for name in held} >= {".js", ".css", ".md", ".svg", ".csv"}


def test_the_installed_command_compiles_and_plays_outside_the_checkout(wheel, browser, tmp_path):
    site = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "-t", site, wheel], check=True)
    environment = os.environ | {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    with serve(tmp_path / "log.txt", [site / "bin" / "em-explorer"], cwd=tmp_path, env=environment) as address:
        visitor = Visitor(browser, address, reduced_motion="reduce")
        Player(page := visitor.open()).finish()
        expect(page.get_by_role("button", name="Deploy")).to_have_count(0)  # so its own settings were read
        assert not visitor.leave()
    assert any(str(site).encode() in path.read_bytes() for path in (tmp_path / "cache").rglob("*.nbc"))


def test_while_the_compiler_is_busy_a_newcomer_sees_the_data_and_progress_and_can_look_around(browser, tmp_path):
    held, release = os.pipe()
    with serve(tmp_path / "log.txt", [sys.executable, "-c", BUSY_COMPILER], stdin=held) as address:
        visitor = Visitor(browser, address, reduced_motion="reduce")
        (page := visitor.page).goto(address)
        notice = page.locator(".st-key-compiling")
        expect(notice).to_contain_text("functions compiled")
        expect(notice.locator(".point").first).to_be_visible()
        go_to(page, "Data")
        expect(page.get_by_text("In use:")).to_be_visible()
        settle(page)
        expect(notice).to_have_count(0)
        go_to(page, "Fit")
        expect(notice).to_be_visible()
        os.close(release)
        Player(page).finish()
        expect(notice).to_have_count(0)
        assert not visitor.leave()
    os.close(held)


def test_the_command_opens_the_app_on_a_file_unless_a_link_asks_for_other_data(browser, tmp_path):
    shutil.copy(ROOT / "em_core" / "data" / "samples" / "faithful.csv", file := tmp_path / "my geyser.csv")
    command = [sys.executable, "-c", "from em_explorer.server.command import main; main()", file]
    with serve(tmp_path / "log.txt", command) as address:
        for path, name, across in ("/", file.name, "eruptions"), ("/?sample=galaxies&v=1", "Galaxies", "velocity"):
            visitor = Visitor(browser, address, reduced_motion="reduce")
            page = visitor.open(path)
            expect(Player(page).root.locator(".xtitle").first).to_have_text(across)
            expect(page.get_by_role("combobox", name="Data").first).to_have_value(name)
            assert not visitor.leave()
