"""What the tests of several pages do."""

from playwright.sync_api import expect

from benchmarks.driver import settle


def open_tab(page, name):
    """Gives the tab's panel."""
    page.get_by_role("tab", name=name).click()
    expect(page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
    settle(page)  # until then the last tab's elements are there too
    return page.get_by_role("tabpanel", name=name)


def download(page, button, within=None, **matching):
    """The bytes that a button hands over."""
    with page.expect_download() as started:
        (within or page).get_by_role("button", name=button, **matching).first.click()
    return started.value.path().read_bytes()


def go_to(page, name):
    page.get_by_test_id("stTopNavLink").filter(has_text=name).click()


def wait_until(page, condition):
    """For what happens on the server, where the page cannot show it."""
    for _ in range(3000):
        if condition():
            return
        page.wait_for_timeout(100)
    raise AssertionError("It never happened.")


def cut(page):
    """Going offline leaves open sockets as they are, so they are closed too."""
    page.context.set_offline(True)
    page.evaluate("sockets.forEach((socket) => socket.close())")
    expect(page.get_by_test_id("stApp")).not_to_have_attribute("data-test-connection-state", "CONNECTED")


def reconnect(page):
    page.context.set_offline(False)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
