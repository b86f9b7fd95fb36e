"""Behind a proxy that strips its path, as JupyterHub's does, the server never learns the app's address."""

import socket
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.driver import Player, Visitor, upload
from tests.browser.actions import download, open_tab
from tests.made_up import mixed_table

PATH = "/user/ada/proxy/8501"


def relay(receive, sink):
    with suppress(OSError):
        while chunk := receive(2**16):
            sink.sendall(chunk)
        sink.shutdown(socket.SHUT_WR)


class StripPath(StreamRequestHandler):
    def handle(self):
        head = []
        while (line := self.rfile.readline()).strip():
            # One request a connection, so that each has its path stripped.
            head.append(line.replace(b"keep-alive", b"close"))
        if head:
            with socket.create_connection(self.server.app) as app:
                app.sendall(b"".join([head[0].replace(PATH.encode(), b"", 1), *head[1:], b"\r\n"]))
                Thread(target=relay, args=(self.rfile.read1, app), daemon=True).start()
                relay(app.recv, self.connection)


@pytest.fixture
def visitor(browser, app_url):
    """To this visitor, any request outside the proxy's path is a fault."""
    with ThreadingTCPServer(("127.0.0.1", 0), StripPath) as proxy:
        proxy.app, proxy.daemon_threads = ("127.0.0.1", urlsplit(app_url).port), True
        proxy.socket.listen(64)
        Thread(target=proxy.serve_forever, daemon=True).start()
        visitor = Visitor(browser, f"http://127.0.0.1:{proxy.server_address[1]}{PATH}")
        yield visitor
        faults = visitor.leave()
        proxy.shutdown()
    assert not faults


def test_charts_links_uploads_and_downloads_work_behind_the_proxy(visitor, tmp_path):
    page = visitor.open("/")
    Player(page).finish()
    assert download(open_tab(page, "Trace").page, "Download the trace").startswith("\ufeffiteration".encode())
    page.get_by_role("button", name="Share").click()
    expect(page.get_by_test_id("stCode")).to_contain_text(f"{visitor.address}/?preset=three_clusters")
    page.keyboard.press("Escape")
    mixed_table(60).to_csv(tmp_path / "table.csv", index=False)
    with Player(page).new_run():
        upload(page, tmp_path / "table.csv")


def test_the_first_chart_may_come_on_another_page_than_the_one_opened_and_survives_a_reload(visitor):
    page = visitor.open("/glossary")
    page.get_by_role("link", name="Fit", exact=True).click()
    Player(page).finish()
    page.wait_for_url(f"{visitor.address}/?preset=*")
    page.reload()
    Player(page).finish()
