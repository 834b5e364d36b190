import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(("setting", "status", "outcome"), [("", 0, "skipped"), ("required", 1, "error")])
def test_without_chromium_a_pages_test_is_skipped_unless_it_is_required(tmp_path, setting, status, outcome):
    test = "tests/service/test_labelling.py::test_a_token_guards_the_texts_and_the_page_asks_for_it"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"PATH": str(tmp_path), "ANAS_TEST_BROWSER": setting},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status and f"1 {outcome}" in done.stdout
