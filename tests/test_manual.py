"""The manual's examples and the notebooks work as they are written."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from typer.main import get_command

from anas.cli import app
from harness import reference

ROOT = Path(__file__).parents[1]


def test_every_command_has_an_example_and_a_place_in_the_reference():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    for name, command in get_command(app).commands.items():
        assert f"Example: anas {name} " in command.help
        assert f"`anas {name}`" in page


def test_the_page_of_options_is_that_of_the_code():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page()


def test_the_benchmark_tables_are_those_of_the_result_files():
    subprocess.run([sys.executable, "-m", "benchmarks.tables", "--check"], cwd=ROOT, check=True)


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8").lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], (
                    page.name
                )


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    ["README.md", *(f"docs/{name}.md" for name in ("train", "similarity", "known-duplicates", "papers"))],
)
def test_a_pages_examples_with_brief_searches(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    text = (ROOT / page).read_text(encoding="utf-8")
    lines = re.findall(r"^    anas (.*)", text.partition("\n## ")[0], re.M)
    assert len(lines) >= 2
    for arguments in (shlex.split(line, comments=True) for line in lines):
        brief = ["--time", "none", "--candidates", "1", "--epochs", "2", "--workers", "1"]
        command = [sys.executable, "-m", "anas", *arguments, *brief * (arguments[0] == "search")]
        subprocess.run(command, cwd=tmp_path, check=True)
    for code in re.findall(r"```python\n(.*?)```", text, re.S):
        code = code.replace('time="3m"', 'time="none", candidates=1, workers=1, baselines=False')
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert notebook.cells[-1].outputs[-1].output_type == "execute_result"
