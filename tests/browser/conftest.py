from base64 import b64decode

import pytest

from benchmarks.driver import Visitor, chromium, serve
from em_core.progress import silent
from em_explorer.views.project import read_declared
from em_explorer.workspace.project import DESCRIPTION, unzipped


@pytest.fixture(scope="session")
def app_url(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("server") / "log.txt") as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, app_url):
    """Open an address as a new visitor.

    A traceback, a script error, a request to elsewhere, or work that could not be brought back, fails the test.
    """
    visitors = []

    def open_page(path="/", **context_options):
        visitors.append(Visitor(browser, app_url, **context_options))
        return visitors[-1].open(path)

    yield open_page
    pages = [visitor.page for visitor in visitors if not visitor.page.is_closed() and "://" in visitor.page.url]
    copies = [page.evaluate(f"sessionStorage['em-explorer/{DESCRIPTION}']") for page in pages]
    faults = [fault for visitor in visitors for fault in visitor.leave()]
    assert not faults
    for copy in filter(None, copies):
        read_declared(unzipped(b64decode(copy), 2**30), silent)


@pytest.fixture
def page(visit):
    return visit("/")
