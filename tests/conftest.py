import json
import logging
import os
import shutil
import subprocess
import sys
from itertools import product

import pytest

from anas.data.demo import demo_rows
from anas.data.pairs import read_pairs
from harness.searching import Search
from tests.encoders import write_tiny_encoder


@pytest.fixture(scope="session", autouse=True)
def _private_cache_and_no_downloads(tmp_path_factory):
    os.environ["ANAS_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["ANAS_OFFLINE"] = "1"


# Playwright's event loop would get in the way of other modules' tests.
@pytest.fixture(scope="module")
def browser():
    """Chromium. Without it a test is skipped, or fails where ANAS_TEST_BROWSER is "required"."""
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        give_up = pytest.fail if os.environ.get("ANAS_TEST_BROWSER") == "required" else pytest.skip
        give_up("needs chromium on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(params=[390, 1280])
def page(request, browser):
    """At a phone's width and at a desktop's. It must end with no script error and nothing off the screen."""
    page = browser.new_page(viewport={"width": request.param, "height": 800})
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    width = page.evaluate("document.documentElement.scrollWidth")
    page.close()
    assert (errors, width) == ([], request.param)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """A cache folder for this test alone."""
    monkeypatch.setenv("ANAS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def notices(caplog, monkeypatch):
    """The package's log. The command line stops it from propagating, and other tests run that."""
    monkeypatch.setattr(logging.getLogger("anas"), "propagate", True)
    caplog.set_level(logging.INFO, "anas")
    return caplog


@pytest.fixture(scope="session")
def pairs_file(tmp_path_factory):
    """Synthetic, and easy enough to learn in seconds. Neither text alone says anything of the label."""
    path = tmp_path_factory.mktemp("pairs") / "pairs.jsonl"
    topics, units = ["Python", "chess", "Spanish", "cooking"], ["days", "weeks", "months", "years", "hours"]
    firsts = ["Is it time to quit {} after {} {}?", "How do I learn {} in {} {}?"]
    seconds = ["Why would anyone give up {} after {} {}?", "Can I master {} in {} {}?"]
    rows = [
        {"text1": firsts[a].format(*blanks), "text2": seconds[b].format(*blanks), "label": int(a == b)}
        for blanks in product(topics, range(2, 26), units)
        for a, b in product(range(2), repeat=2)
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="session")
def demo_pairs():
    return read_pairs(demo_rows(2000))


@pytest.fixture(scope="session")
def trained_run(tmp_path_factory, pairs_file):
    """The run folder of a small `anas train`."""
    folder = tmp_path_factory.mktemp("trained")
    config = folder / "config.json"
    config.write_text(json.dumps({"blocks": 1, "units": 64, "batch_size": 64, "both_orders": True}))
    command = ["train", "--data", pairs_file, "--config", config, "--epochs", "8", "--out", folder / "run"]
    subprocess.run([sys.executable, "-m", "anas", *command], check=True, capture_output=True)
    return folder / "run"


@pytest.fixture(scope="session")
def model_folder(trained_run):
    return trained_run / "model"


@pytest.fixture(scope="session")
def finished_search(tmp_path_factory, pairs_file):
    """A small search that nothing disturbed, with what it printed and what it said."""
    search = Search(tmp_path_factory.mktemp("search"), pairs_file)
    search.summary, search.said = search.finish()
    return search


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return write_tiny_encoder(tmp_path_factory.mktemp("encoder"))
