import json
import os
import subprocess
import sys
from itertools import product

import pytest

from tests.searching import Search


@pytest.fixture(scope="session", autouse=True)
def _private_cache_and_no_downloads(tmp_path_factory):
    os.environ["ANAS_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["ANAS_OFFLINE"] = "1"


@pytest.fixture(scope="session")
def pairs_file(tmp_path_factory):
    """Synthetic, and easy enough to learn in seconds: the second question's wording gives the label."""
    path = tmp_path_factory.mktemp("pairs") / "pairs.jsonl"
    topics, units = ["Python", "chess", "Spanish", "cooking"], ["days", "weeks", "months", "years", "hours"]
    wordings = ["Why would anyone give up {} after {} {}?", "Can I master {} in {} {}?"]
    rows = [
        {
            "text1": f"How do I learn {topic} in {count} {unit}?",
            "text2": wordings[label].format(topic, count, unit),
            "label": label,
        }
        for topic, unit, count, label in product(topics, units, range(2, 50), range(2))
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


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
