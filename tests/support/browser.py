"""Real Chromium. A console error, an uncaught exception or a CSP violation fails the test."""

import os
import re
import shutil

import pytest

MISSING = (
    "Chromium was not found. Install it (`apt install chromium`, or Google Chrome on macOS), "
    "or set CHROMIUM to its path."
)
NAMES = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]
REPORT_CSP_VIOLATIONS = """
addEventListener("securitypolicyviolation", (violation) =>
  console.error(`CSP violation: ${violation.violatedDirective} blocked ${violation.blockedURI}`));
"""
WAIT_MS = 15_000


def find_chromium() -> str | None:
    names = [os.environ["CHROMIUM"]] if os.environ.get("CHROMIUM") else NAMES
    return next(filter(None, map(shutil.which, names)), None)


class BrowserErrors:
    """Everything that went wrong in one test's pages."""

    def __init__(self):
        self.seen = []
        self.expected = []

    def watch(self, context):
        context.add_init_script(REPORT_CSP_VIOLATIONS)
        context.on("console", self._on_console)
        context.on("weberror", lambda failure: self.seen.append(f"Uncaught {failure.error}"))

    def expect(self, *failures):
        """Allow requests that fail on purpose: an HTTP status, or a pattern such as "net::ERR_"."""
        self.expected += [f"status of {one}" if isinstance(one, int) else one for one in failures]

    def unexpected(self):
        return [text for text in self.seen if not any(re.search(pattern, text) for pattern in self.expected)]

    def _on_console(self, message):
        if message.type == "error":
            self.seen.append(f"{message.text} ({message.location['url']})")


# While Playwright is open its event loop counts as running, and `asyncio.run` refuses to start.
# Closing it with each module keeps that from reaching any other file's tests.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    chromium = find_chromium()
    if chromium is None:
        pytest.skip(MISSING)
    expect.set_options(timeout=WAIT_MS)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield launched
        launched.close()


@pytest.fixture
def browser_errors():
    return BrowserErrors()


@pytest.fixture
def new_page(browser, browser_errors):
    """Opens a page with cookies of its own. Takes the options of Playwright's `new_context`."""
    contexts = []

    def open_page(**options):
        context = browser.new_context(**{"locale": "en-US", "timezone_id": "UTC"} | options)
        contexts.append(context)
        context.set_default_timeout(WAIT_MS)
        browser_errors.watch(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    if unexpected := browser_errors.unexpected():
        pytest.fail("The browser reported errors:\n" + "\n".join(unexpected), pytrace=False)


@pytest.fixture
def page(new_page):
    return new_page()
