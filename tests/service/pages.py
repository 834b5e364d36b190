from playwright.sync_api import expect


def idle(page):
    """Wait until the labelling page has drawn all that it asked for."""
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    return page
