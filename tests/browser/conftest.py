import pytest
from playwright.sync_api import expect, sync_playwright

from tests.needs import missing
from tests.servers import Server, launch_chromium

PATIENCE_MS = 60_000
# An expander that is still opening moves the button below it, between a click's press and release.
NO_ANIMATION = """{
    const animate = Element.prototype.animate;
    Element.prototype.animate = function (frames, timing) {
        return animate.call(this, frames, {...timing, duration: 0});
    };
}"""
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def server(home, tmp_path):
    """Not yet running: call `server.start(**variables)`. It shares the test's data folder."""
    app = Server(tmp_path / "server.log")
    yield app
    if app.process:
        app.stop()
        print(app.log())


# Not for the whole session: Playwright keeps an event loop running in the tests' thread.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        if chromium is None:
            missing("Chromium", "install it, or run `playwright install chromium`")
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Makes pages that share no cookies, as on different people's machines."""

    def make(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(NO_ANIMATION)
        return context.new_page()

    yield make
    for context in browser.contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()
