import shutil

import pytest
from playwright.sync_api import sync_playwright


# Playwright allows one instance at a time, and other modules start their own.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(params=[390, 1280])
def page(request, browser):
    """At a phone's width and at a desktop's. It must end with no script error and nothing off the screen."""
    page, errors = browser.new_page(viewport={"width": request.param, "height": 800}), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    width = page.evaluate("document.documentElement.scrollWidth")
    page.close()
    assert (errors, width) == ([], request.param)
