"""The pages on collections work as they are written."""

import re
import shlex
import shutil

import pytest

from anas.cli import main
from harness.manual import DOCS, read_page
from tests.samples import STORED_MODEL


@pytest.mark.parametrize("name", ["dedupe.md", "earlier-tickets.md", "intents.md", "link.md"])
def test_a_pages_examples(name, tmp_path, monkeypatch):
    shutil.copytree(DOCS.parent / "examples", tmp_path / "examples")
    shutil.copytree(STORED_MODEL, tmp_path / "MODEL")
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^    anas (.*)", page := read_page(name), re.M)
    assert commands
    for command in commands:
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(command))
        assert stop.value.code == 0, command
    for code in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(code, {})
